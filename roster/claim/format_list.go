package claim

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim/internal/prose"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// savedRoster reads what "rollcall tools --format json" prints.
func (f file) savedRoster(root *document.Node) ([]*Record, bool) {
	if root.Get("reading") == nil || root.Get("status") == nil || !root.Get("format").Is(document.Number) {
		return nil, false
	}
	r := f.record(SavedRoster, root.Line, root.Get("server", "name").Text())
	r.addImage(root.Get("image", "reference").Text())
	if format := root.Get("format").Text(); format != "1" {
		r.notef("it is in format %s, and this rollcall reads format %d", format, roster.Format)
	} else {
		// Its fingerprints and digests would be left stale by a fix.
		r.addTools(file{path: f.path}, root.Get("tools"), boundIf(root.Get("status").Text() != string(roster.Complete)))
	}
	return []*Record{r}, true
}

// toolsIn returns the list in a document that is one, or an answer to tools/list.
func toolsIn(root *document.Node) *document.Node {
	return cmp.Or(root.Get("result", "tools"), root.Get("tools"), root)
}

// toolList reads a list of names or definitions, or an answer to tools/list.
func (f file) toolList(root *document.Node) ([]*Record, bool) {
	list := toolsIn(root)
	isTool := func(item *document.Node) bool {
		return isName(item.Text()) || item.Get("name").Text() != "" && item.First("version", "url", "image", "hosts") == nil
	}
	if !list.Is(document.List) || root.Get("name") != nil || len(list.Items()) > 0 && !slices.ContainsFunc(list.Items(), isTool) {
		return nil, false
	}
	r := f.record(ToolList, root.Line, root.Get("serverInfo", "name").Text())
	if filepath.Base(f.path) == dockerToolsFile {
		if _, server, err := f.open(f.beside(dockerServerFile)); err == nil && isDockerServer(server) {
			r.Format, r.Name = DockerServer, server.Get("name").Text()
			r.addImage(server.Get("image").Text())
			r.Launch = dockerLaunch(server)
			r.addDockerTools(f, list, server, dockerKeys...)
			return []*Record{r}, true
		}
	}
	// Only an absent or null cursor ends a list.
	paged := !cmp.Or(root.Get("result"), root).Get("nextCursor").Is(document.Null)
	if paged {
		r.notef("the answer has further pages")
	}
	var keys []string
	if root.Get("result") != nil {
		keys = []string{"name", "description", "inputSchema"}
	}
	r.addTools(f, list, boundIf(paged), keys...)
	return []*Record{r}, true
}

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
				lines := indent + strings.Join(added, "\n"+indent) + "\n"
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
