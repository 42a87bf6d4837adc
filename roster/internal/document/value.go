package document

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
)

// An Object is a map to write, with its keys in order.
type Object []Member

// A Member is one key of an [Object]. Its value is a string, a number, a bool,
// nil, a []string, a []any, a map[string]any or an Object.
type Member struct {
	Key   string
	Value any
}

func (o Object) values() []any {
	values := make([]any, len(o))
	for i, member := range o {
		values[i] = member.Value
	}
	return values
}

// normal makes every list a []any, and every map an Object.
func normal(value any) any {
	items, members := []any{}, Object{}
	switch value := value.(type) {
	case []string:
		for _, item := range value {
			items = append(items, item)
		}
		return items
	case []any:
		for _, item := range value {
			items = append(items, normal(item))
		}
		return items
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			members = append(members, Member{key, normal(value[key])})
		}
		return members
	case Object:
		for _, member := range value {
			members = append(members, Member{member.Key, normal(member.Value)})
		}
		return members
	}
	return value
}

// literal is a number, a bool or a null, as it is written.
type literal string

func literalOf(value any) literal {
	text, _ := json.Marshal(value) // what cannot be written fails the proof in Bytes
	return literal(text)
}

// plain returns a value, with the file's changes made, in a form that compares.
func (f *File) plain(value any) any {
	items, members := []any{}, map[string]any{}
	switch value := value.(type) {
	case *Node:
		if wanted, changed := f.wanted[value]; changed {
			return f.plain(wanted)
		}
		switch value.Kind {
		case Null:
			return literalOf(nil)
		case Bool, Number:
			return literal(value.text)
		case String:
			return value.text
		case List:
			for _, item := range value.items {
				items = append(items, f.plain(item))
			}
			return items
		}
		for _, field := range value.fields {
			members[field.Key] = f.plain(field.Value)
		}
	case []any:
		for _, item := range value {
			items = append(items, f.plain(item))
		}
		return items
	case Object:
		for _, member := range value {
			members[member.Key] = f.plain(member.Value)
		}
	case map[string]any:
		for key, member := range value {
			members[key] = f.plain(member)
		}
	case string:
		return value
	default:
		return literalOf(value)
	}
	return members
}

// A writer spells values as a neighbour in the file is spelled.
type writer struct {
	syntax Syntax
	// quote is the mark around strings, or 0 for none where none is needed.
	quote byte
	// spread puts each member of JSON on its own line, one unit further in.
	spread bool
	unit   string
}

func (f *File) writerLike(model *Node) writer {
	w := writer{syntax: f.syntax, unit: "  "}
	if model == nil {
		return w
	}
	if children := model.children(); len(children) > 0 {
		first := children[0].entry
		if w.spread = f.syntax == JSON && startsLine(f.Text, first); w.spread {
			w.unit = strings.TrimPrefix(indentAt(f.Text, first), indentAt(f.Text, model.start))
		}
		model = children[0]
	}
	if model.Is(String) && model.start < model.end && strings.IndexByte(`"'`, f.Text[model.start]) >= 0 {
		w.quote = f.Text[model.start]
	}
	return w
}

// flow returns a scalar, or a list or map in brackets, for a line with that indent.
func (w writer) flow(value any, indent string) string {
	var parts []string
	brackets, padding := "[]", ""
	switch value := value.(type) {
	case string:
		return w.text(value)
	case []any:
		for _, item := range value {
			parts = append(parts, w.flow(item, indent+w.unit))
		}
	case Object:
		for _, member := range value {
			parts = append(parts, w.flowMember(Map, member, indent+w.unit))
		}
		brackets = "{}"
		if w.syntax == TOML && parts != nil {
			padding = " "
		}
	default:
		return string(literalOf(value))
	}
	if inner := "\n" + indent + w.unit; w.spread && parts != nil {
		return brackets[:1] + inner + strings.Join(parts, ","+inner) + "\n" + indent + brackets[1:]
	}
	return brackets[:1] + padding + strings.Join(parts, ", ") + padding + brackets[1:]
}

func (w writer) flowMember(parent Kind, member Member, indent string) string {
	switch value := w.flow(member.Value, indent); {
	case parent == List:
		return value
	case w.syntax == TOML:
		return w.key(member.Key) + " = " + value
	default:
		return w.key(member.Key) + ": " + value
	}
}

// blockValue returns what follows the colon of a key in YAML at that indent.
func (w writer) blockValue(value any, indent string) string {
	if items, _ := value.([]any); len(items) > 0 {
		return w.blockItems(items, indent+w.unit)
	}
	if members, _ := value.(Object); len(members) > 0 {
		return w.blockMembers(members, indent+w.unit)
	}
	return " " + w.flow(value, indent)
}

func (w writer) blockMembers(members Object, indent string) string {
	var out strings.Builder
	for _, member := range members {
		out.WriteString("\n" + indent + w.key(member.Key) + ":" + w.blockValue(member.Value, indent))
	}
	return out.String()
}

func (w writer) blockItems(items []any, indent string) string {
	var out strings.Builder
	for _, item := range items {
		out.WriteString("\n" + indent + "- " + strings.TrimLeft(w.blockValue(item, indent), "\n "))
	}
	return out.String()
}

var (
	bareKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]+$`) })
	// bareText matches what is a string without quotes in any place of YAML, but
	// for the words that some version of it takes for a bool or a null.
	bareText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(--?)?[A-Za-z/]([:@ ]?[\w./=()'-])*$`) })
	keywords = strings.Fields("y n yes no on off true false null")
)

func (w writer) key(key string) string {
	if w.syntax == TOML && bareKey().MatchString(key) {
		return key
	}
	w.quote = 0
	return w.text(key)
}

// text spells out each character that a reviewer could not see.
func (w writer) text(text string) string {
	switch {
	case w.syntax == YAML && w.quote == 0 && bareText().MatchString(text) && !slices.Contains(keywords, strings.ToLower(text)):
		return text
	case w.quote == '\'' && !strings.Contains(text, "'") && !strings.ContainsFunc(text, IsUnseen):
		return "'" + text + "'"
	}
	var out strings.Builder
	for _, r := range text {
		switch i := strings.IndexRune("\"\\\n\t", r); {
		case i >= 0:
			out.WriteString(`\` + `"\nt`[i:i+1])
		case !IsUnseen(r):
			out.WriteRune(r)
		case r > 0xffff && w.syntax != JSON:
			fmt.Fprintf(&out, `\U%08x`, r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		}
	}
	return `"` + out.String() + `"`
}
