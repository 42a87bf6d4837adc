package clientconfig

import (
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/document"
)

// Tools is what a client does with a server's tools.
type Tools struct {
	// Only is nil unless the client offers the model just some. Off are those that
	// it withholds, and Unasked those that it runs without asking the user.
	Only, Off, Unasked []Mention
	// Asked are exceptions to Unasked.
	Asked []Mention
}

// A Mention is a tool's name, or a pattern, in one of an entry's lists.
type Mention struct {
	// Key names the list.
	Key, Name string
	Line      int
}

// Matches reports whether the mention is of that tool.
func (m Mention) Matches(tool string) bool {
	matched, _ := path.Match(m.Name, tool) // a bad pattern matches nothing
	return matched || m.Name == tool || m.Name == "*"
}

func mentioned(list []Mention, tool string) bool {
	return slices.ContainsFunc(list, func(m Mention) bool { return m.Matches(tool) })
}

// Offers reports whether the client passes a tool on to the model.
func (t Tools) Offers(tool string) bool {
	return (t.Only == nil || mentioned(t.Only, tool)) && !mentioned(t.Off, tool)
}

// RunsUnasked reports whether the client runs a tool without asking the user.
func (t Tools) RunsUnasked(tool string) bool {
	return t.Offers(tool) && mentioned(t.Unasked, tool) && !mentioned(t.Asked, tool)
}

func toolsOf(entry *document.Node) Tools {
	t := Tools{
		Only:    mentions(entry, "enabled_tools", "includeTools", "available_tools", "tools"),
		Off:     mentions(entry, "disabled_tools", "disabledTools", "excludeTools"),
		Unasked: mentions(entry, "autoApprove", "alwaysAllow"),
	}
	// An empty list offers no tool in Codex and Gemini, and every tool in Goose.
	if t.Only == nil && entry.First("enabled_tools", "includeTools").Is(document.List) {
		t.Only = []Mention{}
	}
	for _, all := range [][2]string{{"trust", "true"}, {"autoApprove", "true"}, {"default_tools_approval_mode", "approve"}} {
		if node := entry.Get(all[0]); node.Text() == all[1] {
			t.Unasked = append(t.Unasked, Mention{all[0], "*", node.Line})
		}
	}
	for _, tool := range entry.Get("tools").Fields() { // Codex
		switch mention := (Mention{"tools", tool.Key, tool.Line}); tool.Value.Get("approval_mode").Text() {
		case "":
		case "approve":
			t.Unasked = append(t.Unasked, mention)
		default:
			t.Asked = append(t.Asked, mention)
		}
	}
	return t
}

func mentions(node *document.Node, keys ...string) []Mention {
	var all []Mention
	for _, key := range keys {
		for _, item := range node.Get(key).Items() {
			if item.Text() != "" {
				all = append(all, Mention{key, item.Text(), item.Line})
			}
		}
	}
	return all
}

// addVibe takes in the settings that Vibe keeps at the top of its file, where a
// tool goes by SERVER_TOOL.
func (t *Tools) addVibe(root *document.Node, server string) {
	if !root.Get("mcp_servers").Is(document.List) {
		return
	}
	own := func(list []Mention) []Mention {
		kept := []Mention{}
		for _, m := range list {
			if name, found := strings.CutPrefix(m.Name, server+"_"); found {
				kept = append(kept, Mention{m.Key, name, m.Line})
			} else if strings.HasSuffix(m.Name, "*") && m.Matches(server+"_") {
				kept = append(kept, Mention{m.Key, "*", m.Line})
			}
		}
		return kept
	}
	enabled := mentions(root, "enabled_tools")
	// What a pattern of another form matches is not worked out, so it may be any tool.
	if enabled != nil && !slices.ContainsFunc(enabled, func(m Mention) bool {
		return strings.HasPrefix(m.Name, "re:") || strings.ContainsAny(strings.TrimSuffix(m.Name, "*"), "*?[")
	}) {
		t.Only = own(enabled)
	}
	if enabled == nil {
		t.Off = append(t.Off, own(mentions(root, "disabled_tools"))...)
	}
	for _, tool := range root.Get("tools").Fields() {
		if tool.Value.Get("permission").Text() == "always" {
			t.Unasked = append(t.Unasked, own([]Mention{{"tools", tool.Key, tool.Line}})...)
		}
	}
}
