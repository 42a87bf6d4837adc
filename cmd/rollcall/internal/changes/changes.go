// Package changes shows how two rosters or images differ. It lays a difference
// out as a list of entries, which each format then only has to print.
package changes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
)

// Detail says how much to show of a tool that was added.
type Detail int

// The levels of detail.
const (
	Brief Detail = iota // the start of its description, and its parameters' names
	Full                // every word that the model will see
)

// An Entry is what happened to one tool, or to the instructions.
type Entry struct {
	Kind roster.ChangeKind
	// Tool is empty for the instructions.
	Tool string
	// Remark says where the tool is declared, and when it is listed.
	Remark string
	Fields []Field
}

// A Field is one value, with the words that changed in it marked.
type Field struct {
	Name  string
	Words []roster.Span
	// Fact is set if the words have signs of their own, as in "+country -zip".
	Fact bool
}

// Entries lists what was added, then removed, then changed.
func Entries(d *roster.Difference, detail Detail) []Entry {
	var entries []Entry
	for _, name := range d.Added {
		tool := d.Definitions[name]
		entries = append(entries, Entry{roster.Addition, name, remark(tool.When, tool.Source), Definition(tool, detail)})
	}
	for _, name := range d.Removed {
		entries = append(entries, Entry{roster.Removal, name, remark(d.Definitions[name].When, roster.Source{}), nil})
	}
	for _, tool := range d.Changed {
		entries = append(entries, Entry{roster.Edit, tool.Name, remark("", tool.Source), Fields(tool.Changes...)})
	}
	if d.Instructions != nil {
		entries = append(entries, Entry{Kind: roster.Edit, Fields: Fields(*d.Instructions)})
	}
	return entries
}

func remark(when string, source roster.Source) string {
	place := term.Place(source.Path, source.Line)
	if when == "" {
		return place
	}
	return strings.TrimSpace(place + " (optional, when " + when + ")")
}

// Fields states each change to a schema as a fact, and marks the words that any
// other adds or removes.
func Fields(changes ...roster.Change) []Field {
	fields := make([]Field, len(changes))
	for i, c := range changes {
		fields[i].Name = c.Field
		_, wasText := c.Old.(string)
		_, isText := c.New.(string)
		switch {
		case isFact(c):
			fields[i].Words, fields[i].Fact = facts(c), true
		case c.Kind == roster.Addition:
			fields[i].Words = []roster.Span{{Kind: c.Kind, Text: spell(c.New)}}
		case c.Kind == roster.Removal:
			fields[i].Words = []roster.Span{{Kind: c.Kind, Text: spell(c.Old)}}
		case wasText && isText:
			fields[i].Words = elide(roster.DiffWords(spell(c.Old), spell(c.New)))
		default: // "1" and 1 must not look alike
			fields[i].Words = elide(roster.DiffWords(asJSON(c.Old), asJSON(c.New)))
		}
	}
	return fields
}

// Definition lays out a tool.
func Definition(tool roster.Tool, detail Detail) []Field {
	var fields []Field
	add := func(name, text string) {
		if text != "" {
			fields = append(fields, Field{Name: name, Words: []roster.Span{{Text: text}}})
		}
	}
	if detail == Brief {
		add("description", opening(tool.Description))
		add("parameters", strings.Join(tool.Parameters, ", "))
		return fields
	}
	addEach := func(prefix string, values map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			add(prefix+key, spell(values[key]))
		}
	}
	add("title", tool.Title)
	add("description", strings.TrimSpace(tool.Description))
	parameters, rest := tool.SplitSchema()
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		add("parameters."+name, notation(parameters[name]))
	}
	if rest["type"] == "object" {
		delete(rest, "type") // as in every tool
	}
	addEach("schema.", rest)
	addEach("annotations.", tool.Annotations)
	addEach("served.", tool.Extra)
	addEach("served.", tool.Displaced)
	for _, part := range tool.Unread {
		add("not fully read", string(part))
	}
	return fields
}

// Doubts words what a difference leaves open. Tools that are in doubt for one
// reason share a line.
func Doubts(d *roster.Difference) []string {
	var reasons []string
	tools := map[string][]string{}
	for _, doubt := range d.Unknown {
		reason := doubt.Reason
		if doubt.Part != "" {
			reason = fmt.Sprintf("%s: %s", doubt.Part, reason)
		}
		if _, seen := tools[reason]; !seen {
			reasons, tools[reason] = append(reasons, reason), nil
		}
		if doubt.Tool != "" {
			tools[reason] = append(tools[reason], doubt.Tool)
		}
	}
	for i, reason := range reasons {
		if names := tools[reason]; names != nil {
			reasons[i] = fmt.Sprintf("%s (%s)", reason, Some(names, 12))
		}
	}
	return reasons
}

// Scope words what a comparison left out, or is empty.
func Scope(d *roster.Difference) string {
	if d.Scope == "" {
		return ""
	}
	return "This compares " + d.Scope + "."
}

// Gaps words why a roster is not complete.
func Gaps(gaps []roster.Gap) []string {
	const most = 3
	var lines []string
	for _, gap := range gaps[:min(len(gaps), most)] {
		lines = append(lines, strings.TrimPrefix(term.Place(gap.Path, gap.Line)+": "+gap.Reason, ": "))
	}
	if len(gaps) > most {
		lines = append(lines, fmt.Sprintf("and %d more, which rollcall tools lists", len(gaps)-most))
	}
	return lines
}

// Break words a breaking change, without its tool.
func Break(b roster.Break) string {
	if b.Field == roster.FieldListed || b.Tool == "" {
		return b.Reason
	}
	return b.Field + " " + b.Reason
}

// Some lists at most limit names, and counts the rest.
func Some(names []string, limit int) string {
	if len(names) <= limit+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

func spell(value any) string {
	text, _ := value.(string)
	return cmp.Or(text, asJSON(value))
}

func asJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a roster holds only JSON values
	return strings.TrimSuffix(text.String(), "\n")
}

// opening returns the start of a description, and shows that there is more.
func opening(text string) string {
	const limit = 100
	text = strings.TrimSpace(text)
	first, _, _ := strings.Cut(text, "\n")
	if start := head(first, limit); start != text {
		return start + " …"
	}
	return text
}

// elide shortens long runs of words that did not change.
func elide(spans []roster.Span) []roster.Span {
	const context = 60
	for i, span := range spans {
		if span.Kind != "" || len(span.Text) < 3*context {
			continue
		}
		var start, end string
		if i > 0 {
			start = head(span.Text, context) + " "
		}
		if i < len(spans)-1 {
			end = " " + tail(span.Text, context)
		}
		spans[i].Text = start + "…" + end
	}
	return spans
}

// head returns at most limit bytes of text, in whole words if it can.
func head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if space := strings.LastIndexByte(text[:limit], ' '); space > 0 {
		return text[:space]
	}
	return strings.ToValidUTF8(text[:limit], "")
}

func tail(text string, limit int) string {
	text = text[len(text)-limit:]
	if space := strings.IndexByte(text[:limit-1], ' '); space >= 0 {
		return text[space+1:]
	}
	return strings.ToValidUTF8(text, "")
}
