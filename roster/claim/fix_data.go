package claim

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim/internal/prose"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// This file rewrites the claims in JSON, YAML and TOML.

// site returns nil unless the file was loaded to be fixed.
func (f file) site(s site) *site {
	if f.editor == nil {
		return nil
	}
	s.file = f.editor
	return &s
}

// proseSite is that of a count in a string, or in the whole file if node is nil.
func (f file) proseSite(node *document.Node, recount func(n int) (prose.Rewrite, error)) *site {
	return f.site(site{recount: func(n int) (string, error) {
		rewrite, err := recount(n)
		for _, e := range rewrite.Edits {
			if node == nil {
				f.editor.Splice(e.Start, e.End, e.Text)
			} else if err == nil {
				err = f.editor.SetText(node, e.Start, e.End, e.Text)
			}
		}
		return strings.Join(strings.Fields(rewrite.Quote), " "), err
	}})
}

// numberSite is that of a count which is a value of its own.
func (f file) numberSite(node *document.Node) *site {
	return f.site(site{recount: func(n int) (string, error) {
		var value any = n
		if node.Is(document.String) {
			value = strconv.Itoa(n)
		}
		return strconv.Itoa(n), f.editor.Set(node, value)
	}})
}

// listSite is that of a list of names or definitions. A new one has the keys that
// the others have, or else those given, or else is a name alone.
func (f file) listSite(list *document.Node, keys []string) *site {
	return f.site(site{relist: func(c correction) error {
		shape := shapeOf(list, keys)
		removed, stale := setOf(c.remove), map[string][]string{}
		for _, d := range c.stale {
			stale[d.Tool] = append(stale[d.Tool], d.Field)
		}
		var names []string
		var items []any
		for _, item := range list.Items() {
			if name := nameOf(item); !removed[name] {
				names, items = append(names, name), append(items, item)
			}
		}
		var added []string
		values := map[string]any{}
		for _, tool := range c.add {
			added, values[tool.Name] = append(added, tool.Name), shape.spell(tool)
		}
		var merged []any
		for _, place := range prose.Merge(names, added) {
			if place.Added == "" {
				merged = append(merged, items[place.Index])
			} else {
				merged = append(merged, values[place.Added])
			}
		}
		if err := f.editor.SetItems(list, merged); err != nil {
			return err
		}
		for _, item := range list.Items() {
			if fields := stale[nameOf(item)]; fields != nil && item.Is(document.Map) {
				if err := shape.reword(f.editor, item, c.reword[nameOf(item)], fields); err != nil {
					return err
				}
			}
		}
		return nil
	}})
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func nameOf(item *document.Node) string {
	return cmp.Or(item.Text(), item.Get("name").Text())
}

// A shape is how a list spells a tool.
type shape struct {
	// keys is nil for a name alone.
	keys []string
	// namesOnly says that parameters are listed by name alone.
	namesOnly bool
	// describes is the key of a parameter's description.
	describes string
}

var definitionKeys = strings.Fields("name title description arguments parameters inputSchema input_schema annotations")

func shapeOf(list *document.Node, keys []string) shape {
	s := shape{describes: "desc"}
	if len(list.Items()) == 0 {
		s.keys = keys
	}
	for _, item := range list.Items() {
		for _, field := range item.Fields() {
			isSchema := field.Key == "parameters" && field.Value.Is(document.Map)
			if slices.Contains(definitionKeys, field.Key) && !slices.Contains(s.keys, field.Key) && !isSchema {
				s.keys = append(s.keys, field.Key)
			}
		}
		for _, parameter := range item.First("arguments", "parameters").Items() {
			s.namesOnly = parameter.Is(document.String)
			if parameter.Get("description") != nil {
				s.describes = "description"
			}
		}
	}
	return s
}

func (s shape) spell(tool *roster.Tool) any {
	if s.keys == nil {
		return tool.Name
	}
	var object document.Object
	for _, key := range s.keys {
		if value := s.value(tool, key); value != nil {
			object = append(object, document.Member{Key: key, Value: value})
		}
	}
	return object
}

// reword rewrites the stale fields of an item. A parameter that the tool still has
// keeps the author's words.
func (s shape) reword(editor *document.File, item *document.Node, tool *roster.Tool, fields []string) error {
	if slices.Contains(fields, "description") {
		if err := editor.Set(item.Get("description"), cmp.Or(s.value(tool, "description"), any(""))); err != nil {
			return err
		}
	}
	if !slices.Contains(fields, "parameters") {
		return nil
	}
	if schema := item.First("inputSchema", "input_schema"); schema.Is(document.Map) {
		wanted, isKnown := s.value(tool, "inputSchema").(map[string]any)
		if !isKnown {
			return errors.New("the schema of " + tool.Name + " was not read in full")
		}
		return rewordSchema(editor, schema, wanted, tool.Parameters)
	}
	list := item.First("arguments", "parameters")
	has, written := setOf(tool.Parameters), map[string]bool{}
	var kept []any
	for _, parameter := range list.Items() {
		if name := nameOf(parameter); has[name] {
			kept, written[name] = append(kept, parameter), true
		}
	}
	return editor.SetItems(list, append(kept, s.parameters(tool, written)...))
}

func rewordSchema(editor *document.File, schema *document.Node, wanted map[string]any, parameters []string) error {
	changes := document.Object{{Key: "required", Value: document.Remove}}
	if required, has := wanted["required"]; has {
		changes[0].Value = required
	}
	properties, _ := wanted["properties"].(map[string]any)
	written := schema.Get("properties")
	if !written.Is(document.Map) {
		return editor.Update(schema, append(changes, document.Member{Key: "properties", Value: properties}))
	}
	var members document.Object
	for _, field := range written.Fields() {
		if properties[field.Key] == nil {
			members = append(members, document.Member{Key: field.Key, Value: document.Remove})
		}
	}
	for _, name := range parameters {
		if written.Get(name) == nil {
			members = append(members, document.Member{Key: name, Value: properties[name]})
		}
	}
	return errors.Join(editor.Update(written, members), editor.Update(schema, changes))
}

// value returns nil for what the tool lacks, or what was not read in full.
func (s shape) value(tool *roster.Tool, key string) any {
	switch key {
	case "name":
		return tool.Name
	case "title", "description":
		text := tool.Title
		if key == "description" && slices.Contains(s.keys, "arguments") {
			text = beforeArgs(tool.Description)
		} else if key == "description" {
			text = tool.Description
		}
		if text != "" && tool.Knows(roster.PartDescription) {
			return text
		}
	case "annotations":
		if len(tool.Annotations) > 0 && tool.Knows(roster.PartAnnotations) {
			return tool.Annotations
		}
	case "arguments", "parameters":
		if tool.Parameters != nil {
			return s.parameters(tool, nil)
		}
	default:
		if tool.Knows(roster.PartSchema) {
			return tool.Served()["inputSchema"]
		}
	}
	return nil
}

// parameters spells them as Docker's tools.json does, but for those in written.
func (s shape) parameters(tool *roster.Tool, written map[string]bool) []any {
	properties, _ := tool.Schema()["properties"].(map[string]any)
	required := map[string]bool{}
	switch names := tool.Schema()["required"].(type) {
	case []any:
		for _, name := range names {
			if name, ok := name.(string); ok {
				required[name] = true
			}
		}
	case []string:
		required = setOf(names)
	}
	list := []any{}
	for _, name := range tool.Parameters {
		if written[name] {
			continue
		}
		if s.namesOnly {
			list = append(list, name)
			continue
		}
		property, _ := properties[name].(map[string]any)
		object := document.Object{{Key: "name", Value: name}}
		if kind, ok := property["type"].(string); ok {
			object = append(object, document.Member{Key: "type", Value: kind})
		}
		if items, _ := property["items"].(map[string]any); items["type"] != nil {
			object = append(object, document.Member{Key: "items", Value: map[string]any{"type": items["type"]}})
		}
		description, _ := property["description"].(string)
		object = append(object, document.Member{Key: s.describes, Value: description})
		if !required[name] && tool.Knows(roster.PartSchema) {
			object = append(object, document.Member{Key: "optional", Value: true})
		}
		list = append(list, object)
	}
	return list
}
