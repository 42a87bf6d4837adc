package readme

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim/internal/prose"
	"github.com/rollcall/rollcall/roster/internal/document"
)

func unsafe(why string) error {
	return fmt.Errorf("%w: %s", document.ErrUnsafe, why)
}

// Relist returns the edits that take some tools off the page and put others on
// it, written like their neighbours. It proves them by reading the result.
func (p *Page) Relist(remove []string, add []*roster.Tool) ([]prose.Edit, error) {
	wanted := map[string]bool{}
	for _, name := range p.Tools {
		wanted[name] = true
	}
	e := &editor{Page: p, removed: map[string]bool{}}
	for _, name := range remove {
		e.removed[name] = true
		delete(wanted, name)
	}
	for _, tool := range add {
		if identifier().FindString(tool.Name) != tool.Name {
			return nil, unsafe(fmt.Sprintf("%q does not read as a name on a page", tool.Name))
		}
		wanted[tool.Name] = true
	}
	offset := 0
	for line := range strings.Lines(p.source) {
		e.starts, offset = append(e.starts, offset), offset+len(line)
	}
	e.starts = append(e.starts, offset)
	// A description could read as a claim of its own.
	for _, e.describes = range []bool{true, false} {
		e.edits = nil
		if err := e.relist(add); err != nil {
			return nil, err
		}
		text, ok := prose.Apply(p.source, e.edits)
		after, err := Read(text)
		if ok && err == nil && (len(after.Tools) == len(wanted) || p.Partial) && after.doubted == p.doubted && len(after.Counts) <= len(p.Counts) &&
			!slices.ContainsFunc(after.Tools, func(name string) bool { return !wanted[name] }) {
			return e.edits, nil
		}
	}
	return nil, unsafe("the page would not read as the right list afterwards")
}

type editor struct {
	*Page
	removed map[string]bool
	// describes says whether to give a new tool its description.
	describes bool
	// starts holds the offset of each line, and the page's size.
	starts []int
	edits  []prose.Edit
}

// A group is the entries of one category.
type group struct {
	entries []entry
	section *section
	// isSeries says that its one entry has the names side by side.
	isSeries bool
	added    []*roster.Tool
}

// isOfOptional reports whether the group is no place for a tool that is on by default.
func (g *group) isOfOptional() bool {
	return optionalWords.In(g.section.title.text) || slices.ContainsFunc(g.entries[0].header, func(title inline) bool { return optionalWords.In(title.text) })
}

var optionalWords = prose.NewSet("optional opt when experimental")

func (e *editor) relist(add []*roster.Tool) error {
	groups := e.groups()
	// A page may sum up its tools in a table, and then give each a section.
	seen := map[string]bool{}
	categories := slices.DeleteFunc(slices.Clone(groups), func(g *group) bool {
		if g != groups[0] && g.isOfOptional() {
			return true
		}
		known := len(seen)
		for _, entry := range g.entries {
			for _, name := range entry.names {
				seen[name] = true
			}
		}
		return len(seen) == known
	})
	last := categories[len(categories)-1]
	others := assign(categories, add)
	if others != nil && !e.addCategory(last, others) {
		last.added = append(last.added, others...)
	}
	for _, g := range groups {
		if err := e.editGroup(g); err != nil {
			return err
		}
	}
	return nil
}

// groups makes one of each run, or of each row where rows are categories.
func (e *editor) groups() []*group {
	var groups []*group
	for _, r := range e.runs {
		if !hasSeries(r.entries) {
			groups = append(groups, &group{entries: r.entries, section: r.section})
			continue
		}
		for i := range r.entries {
			groups = append(groups, &group{entries: r.entries[i : i+1], section: r.section, isSeries: true})
		}
	}
	return groups
}

// hasSeries reports whether the entries are categories that each hold some names.
func hasSeries(entries []entry) bool {
	first := entries[0]
	isCategorised := first.form == asCell && first.column > 0 && !slices.ContainsFunc(entries, func(e entry) bool { return e.column != first.column })
	return first.form == asSeries || isCategorised && slices.ContainsFunc(entries, func(e entry) bool { return len(e.names) > 1 })
}

// assign gives each tool to the group whose names alone share the most words with
// its own, and returns those for which there is no such group.
func assign(groups []*group, tools []*roster.Tool) (others []*roster.Tool) {
	users := map[string][]*group{}
	for _, g := range groups {
		for _, e := range g.entries {
			for _, word := range nameWords(strings.Join(e.names, " ")) {
				if known := users[word]; len(known) == 0 || known[len(known)-1] != g {
					users[word] = append(known, g)
				}
			}
		}
	}
	for _, tool := range tools {
		votes := map[*group]int{}
		for _, word := range nameWords(tool.Name) {
			if len(users[word]) == 1 {
				votes[users[word][0]]++
			}
		}
		if len(groups) == 1 {
			votes[groups[0]]++
		}
		if len(votes) != 1 {
			others = append(others, tool)
			continue
		}
		for g := range votes {
			g.added = append(g.added, tool)
		}
	}
	return others
}

var humpPattern = lazy(`([a-z0-9])([A-Z])`)

func nameWords(name string) []string {
	words := prose.Words(humpPattern().ReplaceAllString(name, "$1 $2"))
	for i, word := range words {
		words[i] = strings.TrimSuffix(word, "s")
	}
	return words
}

// addCategory puts tools under "Other" after the last category, so that the page
// does not say that they are of a kind that they may not be.
func (e *editor) addCategory(last *group, tools []*roster.Tool) bool {
	model := last.entries[len(last.entries)-1]
	members, err := e.members(model)
	if err != nil {
		return false
	}
	if last.isSeries {
		series := strings.Join(e.marked(members[0], tools), ", ")
		if model.form == asCell {
			e.insert(model.last, e.row(model, map[int]string{0: "Other", model.column: series}))
			return true
		}
		marker := itemMarker().FindString(e.line(model.text.line))
		if marker == "" {
			marker = "\n"
		}
		e.insert(model.last, marker+"Other: "+series+"\n")
		return true
	}
	s := last.section
	if s.parent == nil || s.level >= detailsLevel || !strings.HasPrefix(e.line(s.title.line), "#") || isOverAllTools(s.title.text, e.Title) {
		return false
	}
	text := "\n" + strings.Repeat("#", s.level) + " More tools\n"
	switch model.form {
	case asCell:
		text += "\n" + e.line(model.header[0].line) + e.line(model.header[0].line+1)
	case asItem:
		text += "\n"
	}
	for i, tool := range tools {
		text += e.spell(model, members[0], tool, i+1)
	}
	e.insert(s.lastLine(), text)
	return true
}

func (e *editor) editGroup(g *group) error {
	var names, added []string
	tools := map[string]*roster.Tool{}
	for _, tool := range g.added {
		added, tools[tool.Name] = append(added, tool.Name), tool
	}
	for i, entry := range g.entries {
		names = append(names, entry.names[0])
		if !slices.ContainsFunc(entry.names, func(name string) bool { return e.removed[name] }) && (!g.isSeries || added == nil) {
			continue
		}
		members, err := e.members(entry)
		if err != nil {
			return err
		}
		var inline []string
		if g.isSeries {
			inline, added = e.marked(members[0], g.added), nil
		}
		edits, emptied := prose.EditSeries(e.source, members, e.removed, inline)
		if emptied {
			edits = e.withoutEntry(g.entries, i)
		}
		e.edits = append(e.edits, edits...)
	}
	if added == nil {
		return nil
	}
	model := g.entries[len(g.entries)-1]
	members, err := e.members(model)
	if err != nil {
		return err
	}
	if model.form == asHeading && !strings.HasPrefix(e.line(model.text.line), "#") {
		return unsafe("its tools' headings are not written with #")
	}
	number, _ := strconv.Atoi(numberPattern().FindString(e.source[e.starts[model.text.line-1]:members[0].Start]))
	after, isFirst := g.entries[0].text.line-1, true
	for _, place := range prose.Merge(names, added) {
		if place.Added == "" {
			after, isFirst = g.entries[place.Index].last, false
			continue
		}
		number++
		text := e.spell(model, members[0], tools[place.Added], number)
		if isFirst && strings.HasPrefix(text, "\n") {
			text = text[1:] + "\n"
		}
		e.insert(after, text)
	}
	return nil
}

// withoutEntry removes the lines of an entry that has no names left. Where its row
// says more than that, only its cell is emptied.
func (e *editor) withoutEntry(entries []entry, i int) []prose.Edit {
	gone := entries[i]
	if gone.form == asCell {
		staysFilled := func(other entry) bool {
			return other.last == gone.last && slices.ContainsFunc(other.names, func(name string) bool { return !e.removed[name] })
		}
		row := entries[max(0, i-len(gone.cells)):min(len(entries), i+len(gone.cells))]
		switch cells := e.cellsOf(gone.last); {
		case slices.ContainsFunc(row, staysFilled):
			start := e.starts[gone.last-1] + strings.Index(e.line(gone.last), strings.Join(cells, "|")) + len(strings.Join(cells[:gone.column+1], "|")) - len(cells[gone.column])
			return []prose.Edit{{Start: start, End: start + len(cells[gone.column]), Text: " "}}
		case i > 0 && entries[i-1].last == gone.last:
			return nil // its row is gone
		case gone.column > 0 && gone.cells[0].text != "" && i+1 < len(entries) && entries[i+1].cells[0].text == "":
			// The row gives the category of those below.
			return []prose.Edit{{Start: e.starts[gone.last-1], End: e.starts[gone.last], Text: e.row(gone, map[int]string{0: strings.TrimSpace(cells[0])})}}
		}
	}
	first := gone.text.line
	if gone.form == asHeading && strings.Contains(e.line(first), "<summary") {
		if first > 1 && !strings.Contains(e.line(first), "<details") {
			first--
		}
		for gone.last+1 < len(e.starts) && !strings.Contains(e.line(gone.last), "</details>") {
			gone.last++
		}
	}
	// Of the blank lines before and after a block, one goes with it.
	isBlank := func(line int) bool { return line >= len(e.starts) || line > 0 && strings.TrimSpace(e.line(line)) == "" }
	if isBlank(first-1) && isBlank(gone.last+1) {
		first--
	}
	return []prose.Edit{{Start: e.starts[first-1], End: e.starts[gone.last]}}
}

func (e *editor) line(number int) string {
	if number < 1 || number >= len(e.starts) {
		return ""
	}
	return e.source[e.starts[number-1]:e.starts[number]]
}

// insert adds lines after a line.
func (e *editor) insert(after int, lines string) {
	at := e.starts[after]
	if at > 0 && e.source[at-1] != '\n' {
		lines = "\n" + strings.TrimSuffix(lines, "\n")
	}
	e.edits = append(e.edits, prose.Edit{Start: at, End: at, Text: lines})
}

var (
	openingMarkup = lazy("(\\[|[`*]|<code>|<b>|<strong>)*$")
	closingMarkup = lazy("^(\\([^()`|\n]*\\))?(:?([`*]|</code>|</b>|</strong>|\\]\\([^()\n]*\\)))*")
)

// members returns the range of each name of an entry with its markup, and the name.
func (e *editor) members(entry entry) ([]prose.Edit, error) {
	if entry.text.line < 1 || entry.last < entry.text.line || entry.last >= len(e.starts) {
		return nil, unsafe("a tool's lines are not known")
	}
	var members []prose.Edit
	at := 0
	for _, name := range entry.names {
		// A label may hold the name too, but not as code.
		found := slices.IndexFunc(entry.text.spans, func(s span) bool { return s.start >= at && strings.HasPrefix(entry.text.text[s.start:], name) })
		if found >= 0 && (entry.form == asSeries || strings.HasPrefix(entry.text.text[entry.text.spans[found].start:], name+")")) {
			at = entry.text.spans[found].start
		}
		at += strings.Index(entry.text.text[at:], name)
		start, last := entry.text.locate(e.source, at, at+1), entry.text.locate(e.source, at+len(name)-1, at+len(name))
		if start < 0 || last < 0 {
			return nil, unsafe("the name " + name + " has markup within it")
		}
		const longestMarkup = 256
		opening := openingMarkup().FindString(e.source[max(0, start-longestMarkup):start])
		end := last + 1
		if opening != "" {
			end += len(closingMarkup().FindString(e.source[end:min(end+longestMarkup, len(e.source))]))
		}
		members, at = append(members, prose.Edit{Start: start - len(opening), End: end, Text: name}), at+len(name)
	}
	return members, nil
}
