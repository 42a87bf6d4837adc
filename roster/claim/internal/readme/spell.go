package readme

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim/internal/prose"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// This file writes a new tool as the page writes another.

var (
	itemMarker    = lazy(`^[ \t>]*([-*+]|\d+[.)])[ \t]+`)
	headingMarker = lazy(`^#+[ \t]+(\d+[.)][ \t]+)?`)
	numberPattern = lazy(`\d+`)
	// separatorPattern matches what stands between a name and its description.
	separatorPattern = lazy(`^[ \t]*[:\-–—→]*[ \t]*`)
	linkPattern      = lazy(`^\[|\]\([^()]*\)|^\([^()]*\)`)
	sentenceEnd      = lazy(`[a-z0-9)]{2}[.!?]\s+[A-Z]|\n\s*\n|\n\s*[-*#]`)
	descriptionWords = prose.NewSet("description descriptions purpose does summary what use details function")
)

// mark puts a name in the markup of a model, less its link and its signature.
func (e *editor) mark(model prose.Edit, name string) string {
	written := e.source[model.Start:model.End]
	opening, closing, found := strings.Cut(written, model.Text)
	if !found { // it has escapes
		opening, closing, _ = strings.Cut(strings.ReplaceAll(written, `\_`, "_"), model.Text)
		name = strings.ReplaceAll(name, "_", `\_`)
	}
	return strings.ReplaceAll(opening, "[", "") + name + linkPattern().ReplaceAllString(closing, "")
}

func (e *editor) marked(model prose.Edit, tools []*roster.Tool) []string {
	var names []string
	for _, tool := range tools {
		names = append(names, e.mark(model, tool.Name))
	}
	return names
}

// spell returns the lines of a tool, written like an entry whose first name is at
// member. They have the number if the entries have one.
func (e *editor) spell(model entry, member prose.Edit, tool *roster.Tool, number int) string {
	name, description := e.mark(member, tool.Name), ""
	if e.describes && tool.Knows(roster.PartDescription) {
		description = escape(summary(tool.Description))
	}
	if model.form == asCell {
		return e.row(model, e.cells(model, name, description, tool))
	}
	line := e.line(model.text.line)
	marker := cmp.Or(itemMarker().FindString(line), headingMarker().FindString(line))
	marker = numberPattern().ReplaceAllString(marker, strconv.Itoa(number))
	rest := strings.TrimRight(e.source[member.End:max(member.End, e.starts[model.text.line])], " \n")
	separator := separatorPattern().FindString(rest)
	text := marker + name
	switch isBelow := model.last > model.text.line; {
	case description == "":
	case model.form == asHeading && isBelow:
		text += "\n\n" + description
	case rest != "" && strings.TrimSpace(separator) == "" && !strings.Contains(name, ":"):
		text += ": " + description
	case rest != "":
		text += separator + description
	case model.form == asItem && isBelow:
		text += "\n" + strings.Repeat(" ", len(marker)) + "- " + description
	case isBelow:
		text += "\n" + description
	}
	if model.form == asHeading || model.form == asLabel {
		text = "\n" + text
	}
	return text + "\n"
}

// cells fills the columns whose titles say what they hold.
func (e *editor) cells(model entry, name, description string, tool *roster.Tool) map[int]string {
	cells := map[int]string{model.column: name}
	described := slices.IndexFunc(model.header, func(title inline) bool { return descriptionWords.In(title.text) })
	if described < 0 && len(model.header) == 2 && model.column == 0 && cellNames(model.cells[1]) == nil {
		described = 1
	}
	for i, title := range model.header {
		switch {
		case i == model.column:
		case parameterWords.In(title.text) && !strings.Contains(strings.ToLower(title.text), "re"): // not "Returns" or "Required"
			var names []string
			for _, parameter := range tool.Parameters {
				if identifier().FindString(parameter) == parameter {
					names = append(names, "`"+parameter+"`")
				}
			}
			cells[i] = strings.Join(names, ", ")
		case i == described:
			cells[i] = description
		}
	}
	return cells
}

var cellPattern = lazy(`(\\.|[^|\\])*\|`)

// cellsOf returns the cells of a line as they are written.
func (e *editor) cellsOf(line int) []string {
	text := strings.TrimSuffix(strings.TrimPrefix(strings.TrimLeft(strings.TrimSpace(e.line(line)), "> "), "|"), "|")
	cells := cellPattern().FindAllString(text+"|", -1)
	for i, cell := range cells {
		cells[i] = strings.TrimSuffix(cell, "|")
	}
	return cells
}

// row returns a line of the model's table, padded if the table is.
func (e *editor) row(model entry, cells map[int]string) string {
	line, titles := e.line(model.last), e.cellsOf(model.header[0].line)
	isAligned := len(titles[0]) == len(e.cellsOf(model.last)[0]) && strings.Contains(line, "  |")
	text := line[:len(line)-len(strings.TrimLeft(line, " \t>"))]
	for i := range model.header {
		cell := " " + cells[i] + " "
		if isAligned && i < len(titles) {
			cell += strings.Repeat(" ", max(0, utf8.RuneCountInString(titles[i])-utf8.RuneCountInString(cell)))
		}
		text += "|" + cell
	}
	return text + "|\n"
}

// summary returns the first sentence of a description, on one line.
func summary(description string) string {
	description = strings.TrimSpace(description)
	if at := sentenceEnd().FindStringIndex(description); at != nil {
		description = description[:at[0]+strings.IndexFunc(description[at[0]:], unicode.IsSpace)]
	}
	const longest = 200
	text := []rune(strings.Join(strings.Fields(description), " "))
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return string(text)
}

// markupPattern matches what could be markup, a link or a mention.
var markupPattern = lazy("[\\\\`*\\[\\]<>~&#$|@!{}]|\\b_|_\\b|^[-+=]|:/|^\\d+[.)]|(?i:www)\\.")

// escape keeps an image's text from being anything but text on the page.
func escape(text string) string {
	text = strings.Map(func(r rune) rune {
		if document.IsUnseen(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	return markupPattern().ReplaceAllStringFunc(text, func(mark string) string {
		last := len(mark) - 1
		if mark == "@" {
			return "@<!---->"
		}
		return mark[:last] + `\` + mark[last:]
	})
}
