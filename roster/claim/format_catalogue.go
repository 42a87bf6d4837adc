package claim

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/document"
)

// entry reads a record with an image and tools at its top: ToolHive's
// spec.yaml, a member of its registry.json, or one of a home-made catalogue.
func (f file) entry(root *document.Node) ([]*Record, bool) {
	described := root.First("tools", "tool_definitions", "description") != nil
	remote := root.Get("url").Is(document.String) && root.Get("tools").Is(document.List)
	if !remote && (!root.Get("image").Is(document.String) || !described) {
		return nil, false
	}
	r := f.record(Entry, root.Line, root.Get("name").Text())
	if root.Get("transport") != nil {
		r.Format = ToolHive
	}
	r.addImage(root.Get("image").Text())
	r.addSummaries(root.Get("title"), root.Get("description"))
	r.addEntryFields(root)
	return []*Record{r}, true
}

func (r *Record) addEntryFields(node *document.Node) {
	r.Launch.addEntry(node)
	r.addLongText(node.Get("overview"))
	before := len(r.Claims)
	r.addTools(r.file, node.Get("tools"), Exact)
	if definitions := node.Get("tool_definitions"); len(definitions.Items()) > 0 {
		r.addTools(r.file, definitions, Exact)
	}
	// Two lists that agree are one claim.
	if lists := r.Claims[before:]; len(lists) == 2 && slices.Equal(sorted(lists[0].Names), sorted(lists[1].Names)) {
		lists[0].Definitions, r.Claims = lists[1].Definitions, r.Claims[:before+1]
		if names, definitions := lists[0].site, lists[1].site; names != nil && names.relist != nil {
			lists[0].site = r.file.site(site{relist: func(c correction) error {
				return errors.Join(names.relist(c), definitions.relist(c))
			}})
		}
	}
}

// addEntry reads ToolHive's args and env_vars, or an env as Compose writes one.
func (l *Launch) addEntry(node *document.Node) {
	if args := node.First("args", "command"); len(args.Items()) > 0 {
		l.args = args.Texts()
	}
	env := node.First("env_vars", "env", "environment")
	for _, item := range env.Items() {
		name, value, assigned := strings.Cut(item.Text(), "=")
		switch {
		case item.Is(document.Map):
			name = item.Get("name").Text()
			l.setInput(name, input{name: name, node: item})
		case assigned:
			l.setWritten(name, value)
		default:
			l.setWritten(name, "${"+name+"}")
		}
	}
	for _, field := range env.Fields() {
		if field.Value.Is(document.Map) {
			l.setInput(field.Key, input{name: field.Key, node: field.Value})
		} else {
			l.setWritten(field.Key, field.Value.Text())
		}
	}
}

func sorted(names []string) []string {
	return slices.Sorted(slices.Values(names))
}

// catalogue reads many records, in a list or by name: the official registry's
// answers, ToolHive's registry.json, and a list of any other format's records.
func (f file) catalogue(root *document.Node) ([]*Record, bool) {
	var members []document.Field
	for _, group := range []*document.Node{root.Get("servers"), root.Get("data", "servers"), root.Get("remote_servers"), root.Get("platforms")} {
		members = append(members, group.Fields()...)
		for _, item := range group.Items() {
			members = append(members, document.Field{Line: item.Line, Value: item})
		}
	}
	for _, item := range root.Items() {
		members = append(members, document.Field{Line: item.Line, Value: item})
	}

	// A member has no files of its own beside it.
	f.open = openNothing
	var records []*Record
	known := false
	for _, member := range members {
		found, ok := f.member(member.Value)
		known = known || ok
		if !ok {
			found = []*Record{f.record(Entry, member.Line, member.Value.Get("name").Text())}
			found[0].addImage(member.Value.Get("image").Text())
		}
		for _, r := range found {
			r.Name = cmp.Or(member.Key, r.Name)
			if len(found) == 1 {
				r.Line = member.Line
			}
		}
		records = append(records, found...)
	}
	return records, known
}

func (f file) member(node *document.Node) ([]*Record, bool) {
	// A client's remote server may have a "tools" too, which says what to allow.
	if node.Get("url") != nil && node.Get("description") == nil {
		return nil, false
	}
	// Docker's newer catalogues keep a copy of each server's entry.
	node = cmp.Or(node.Get("snapshot", "server"), node)
	return f.firstOf(node, file.savedRoster, file.serverJSON, file.dockerServer, file.entry)
}
