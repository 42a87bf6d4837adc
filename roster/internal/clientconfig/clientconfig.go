// Package clientconfig reads the servers that an MCP client is set up to use.
// It starts and contacts none of them.
package clientconfig

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/roster/internal/document"
)

// sections are where clients keep their servers.
var sections = [][]string{
	{"mcpServers"},      // Claude, Cursor, Windsurf, Gemini; as a list, Continue
	{"servers"},         // VS Code's mcp.json
	{"mcp", "servers"},  // VS Code's settings
	{"mcp.servers"},     // the same, as a flat key
	{"context_servers"}, // Zed
	{"mcp_servers"},     // Codex; as a list, Vibe
	{"amp.mcpServers"},  // Amp

	{"settings", "mcp", "servers"},                  // a VS Code workspace
	{"customizations", "vscode", "mcp", "servers"},  // a dev container
	{"experimental", "modelContextProtocolServers"}, // Continue's older config.json
}

// An Entry is one server. Any of its values may be a secret.
type Entry struct {
	Name string
	// Project is the folder that the entry is limited to, if any.
	Project string
	Line    int
	// Command is the program and its arguments, as written.
	Command []string
	// Env is the environment of that program.
	Env []Setting
	// URL is the address of a remote server.
	URL      string
	Disabled bool
	// Tools is what the client does with the server's tools.
	Tools Tools
	// Node is the whole entry, for the fields that only one client has.
	Node *document.Node

	// command and args are the nodes that spell Command.
	command, args *document.Node
}

// A Setting is a name with its value.
type Setting struct{ Name, Value string }

// Entries returns the servers of a client config, section by section. It
// reports false for any other document; a config may well have no servers.
func Entries(root *document.Node) (entries []Entry, ok bool) {
	read := func(section *document.Node, project string) {
		ok = true
		for _, field := range section.Fields() {
			entries = append(entries, newEntry(field, project))
		}
		for i, item := range section.Items() {
			name := cmp.Or(item.First("name", "uses").Text(), fmt.Sprint("server ", i+1))
			entries = append(entries, newEntry(document.Field{Key: name, Line: item.Line, Value: item}, project))
		}
	}
	for _, path := range sections {
		section := root.Get(path...)
		// Catalogues have a "servers" too, whose records name an image.
		if section.Is(document.Map) && (path[0] != "servers" || len(section.Fields()) == 0 || hasEntry(section, true)) ||
			section.Is(document.List) && path[0] != "servers" && !slices.ContainsFunc(section.Items(), isScalar) {
			read(section, "")
		}
	}
	// Goose lists its own built-in extensions among the servers.
	for _, field := range root.Get("extensions").Fields() {
		if field.Value.First("cmd", "uri") != nil {
			entries, ok = append(entries, newEntry(field, "")), true
		}
		ok = ok || slices.Contains([]string{"builtin", "platform"}, field.Value.Get("type").Text())
	}
	for i := range entries {
		entries[i].Tools.addVibe(root, entries[i].Name)
	}
	// Claude Code keeps the servers of each project in one file.
	for _, project := range root.Get("projects").Fields() {
		if section := project.Value.Get("mcpServers"); section.Is(document.Map) {
			read(section, project.Key)
		}
	}
	// OpenCode's "mcp" and a plugin's .mcp.json hold their entries directly.
	for _, section := range []*document.Node{root.Get("mcp"), root} {
		if !ok && hasEntry(section, section != root) {
			read(section, "")
		}
	}
	return entries, ok
}

func isScalar(node *document.Node) bool { return !node.Is(document.Map) }

// hasEntry reports whether a member of a map is a client's entry. Many other
// things have a "url", so that counts only if asked, or beside a transport.
func hasEntry(section *document.Node, anyURL bool) bool {
	return slices.ContainsFunc(section.Fields(), func(field document.Field) bool {
		entry := newEntry(field, "")
		remote := anyURL || slices.Contains([]string{"http", "sse"}, field.Value.Get("type").Text())
		return field.Value.Get("image") == nil && (entry.Command != nil || remote && entry.URL != "")
	})
}

func newEntry(field document.Field, project string) Entry {
	node := field.Value
	entry := Entry{
		Name: field.Key, Project: project, Line: field.Line, Node: node, Tools: toolsOf(node),
		Disabled: node.Get("disabled").Text() == "true" || node.Get("enabled").Text() == "false",
	}
	if transport := node.Get("transport"); transport.Is(document.Map) && node.First("command", "url") == nil { // Continue's older form
		node = transport
	}
	entry.URL = node.First("url", "serverUrl", "httpUrl", "uri").Text()
	entry.command = node.First("command", "cmd")
	if entry.command.Is(document.Map) { // Zed's older form
		node, entry.command = entry.command, entry.command.Get("path")
	}
	if entry.Command = entry.command.Texts(); entry.Command != nil {
		entry.args = node.Get("args")
		entry.Command = append(entry.Command, entry.args.Texts()...)
	}
	for _, variable := range node.First("env", "environment", "envs").Fields() {
		if !variable.Value.Is(document.Null) {
			entry.Env = append(entry.Env, Setting{variable.Key, variable.Value.Text()})
		}
	}
	return entry
}
