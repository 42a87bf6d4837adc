package review

import (
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/clientconfig"
	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// A leak is a setting that holds a secret.
type leak struct {
	where string
	line  int
}

// findSecrets looks at every value of an entry, since each client has fields of
// its own. It also returns what must not be shown.
func findSecrets(entry clientconfig.Entry, commands [][]string) (leaks []leak, values []secret.Value) {
	seen := map[string]bool{}
	look := func(where string, line int, name, value string) {
		before := len(values)
		for _, found := range secret.Find(name, value) {
			if !seen[found] {
				seen[found], values = true, append(values, secret.Value{Text: found, Known: true})
			}
		}
		if len(values) > before {
			leaks = append(leaks, leak{where, line})
		}
	}
	var walk func(where, name string, node *document.Node)
	walk = func(where, name string, node *document.Node) {
		// Codex maps each header to the name of a variable.
		if name == "env_http_headers" {
			name, node = "", nil
		}
		if node == nil {
			return
		}
		look(where, node.Line, name, node.Text())
		for _, field := range node.Fields() {
			walk(shorten(strings.TrimPrefix(where+"."+field.Key, ".")), field.Key, field.Value)
		}
		flag := ""
		for i, item := range node.Items() {
			walk(shorten(fmt.Sprintf("%s[%d]", where, i)), flag, item)
			flag = flagName(item.Text())
		}
	}
	walk("", "", entry.Node)
	for _, argv := range commands {
		for i := 1; i < len(argv); i++ {
			look("command", entry.Line, flagName(argv[i-1]), argv[i])
		}
	}
	// Any variable may be a secret that its name does not give away.
	for _, setting := range entry.Env {
		if !secret.Harmless(setting.Name, setting.Value) {
			values = append(values, secret.Value{Name: setting.Name, Text: setting.Value})
		}
	}
	return leaks, values
}

// flagName returns the name of a flag that may take the next argument, or "".
func flagName(arg string) string {
	if !strings.HasPrefix(arg, "--") || strings.ContainsAny(arg, "= ") {
		return ""
	}
	return arg
}
