package claim

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/rollcall/rollcall/roster/claim/internal/prose"
)

// plainList reads names on lines of their own or between commas, with comments.
func (f file) plainList(text string) ([]*Record, bool) {
	var names []string
	var rows [][]prose.Edit // the place of each name, by line
	line, start, offset := 0, 0, 0
	for whole := range strings.Lines(text) {
		line++
		row, _, _ := strings.Cut(whole, "#")
		row, _, _ = strings.Cut(row, "//")
		var places []prose.Edit
		at := 0
		for field := range strings.FieldsFuncSeq(row, func(r rune) bool { return r == ',' || r == ';' || r == '\t' }) {
			field = strings.TrimSpace(field)
			at += strings.Index(row[at:], field) + len(field)
			switch name := strings.Trim(field, `"'`); {
			case name == "":
			case !isName(name):
				return nil, false
			default:
				names, start = append(names, name), cmp.Or(start, line)
				places = append(places, prose.Edit{Start: offset + at - len(field), End: offset + at, Text: name})
			}
		}
		if places != nil {
			rows = append(rows, places)
		}
		offset += len(whole)
	}
	c := NewList(Exact, names)
	c.Path, c.Line, c.site = f.path, start, f.plainSite(text, rows)
	r := f.record(ToolList, start, "")
	r.Claims = append(r.Claims, c)
	return []*Record{r}, names != nil
}

// plainSite is that of a plain list. New names go at its end.
func (f file) plainSite(text string, rows [][]prose.Edit) *site {
	return f.site(site{relist: func(c correction) error {
		last := rows[len(rows)-1]
		end := last[len(last)-1]
		quote := text[end.Start : end.Start+strings.Index(text[end.Start:], end.Text)]
		var added []string
		for _, tool := range c.add {
			if !isName(tool.Name) || strings.Contains(tool.Name, "//") {
				return fmt.Errorf("the name %q cannot stand in a plain list", tool.Name)
			}
			added = append(added, quote+tool.Name+quote)
		}
		if c.count == 0 {
			return errors.New("an empty file would claim nothing")
		}
		removed := setOf(c.remove)
		for i, row := range rows {
			isLast := i == len(rows)-1
			var inline []string
			if isLast && len(row) > 1 {
				inline, added = added, nil
			}
			edits, emptied := prose.EditSeries(text, row, removed, inline)
			start, end := prose.Lines(text, row[0].Start, row[len(row)-1].End)
			indent := text[start:row[0].Start]
			if emptied && strings.ContainsAny(text[start:end], "#") {
				edits = []prose.Edit{{Start: row[0].Start, End: start + strings.Index(text[start:], "#")}}
			} else if emptied {
				edits = []prose.Edit{{Start: start, End: end}}
			}
			if isLast && added != nil {
				ending := "\n"
				if strings.HasPrefix(text[row[0].End:], ",") {
					ending = ",\n"
				}
				lines := indent + strings.Join(added, ending+indent) + ending
				if !strings.HasSuffix(text[:end], "\n") && (!emptied || edits[0].End != end) {
					lines = "\n" + strings.TrimSuffix(lines, "\n")
				}
				edits = append(edits, prose.Edit{Start: end, End: end, Text: lines})
			}
			for _, e := range edits {
				f.editor.Splice(e.Start, e.End, e.Text)
			}
		}
		return nil
	}})
}

// isName reports whether the text is spelled as tools' names are.
func isName(text string) bool {
	const longest = 128
	return len(text) <= longest && strings.ContainsFunc(text, unicode.IsLetter) && !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, ":") &&
		!strings.ContainsFunc(text, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:", r)
		})
}
