package changes

import (
	"cmp"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/roster"
)

// Markdown prints a difference as a list, and then what it leaves open.
func Markdown(p *markdown.Printer, d *roster.Difference, detail Detail) {
	for _, entry := range Entries(d, detail) {
		p.Printf("%s", entry.markdown())
	}
	for _, doubt := range Doubts(d) {
		p.Printf("- **unknown** %s\n", doubt)
	}
	if d.Scope != "" {
		p.Printf("- %s\n", Scope(d))
	}
}

// MarkdownFields prints fields as items of a list.
func MarkdownFields(p *markdown.Printer, indent markdown.Safe, fields []Field) {
	p.Printf("%s", markdownFields(indent, fields))
}

func (e Entry) markdown() markdown.Safe {
	title := markdown.Sprintf("- **%s** %s", e.Kind, cmp.Or(markdown.Code(e.Tool), "the server"))
	if e.Remark != "" {
		title += markdown.Sprintf(", %s", e.Remark)
	}
	return title + "\n" + markdownFields("  ", e.Fields)
}

func markdownFields(indent markdown.Safe, fields []Field) markdown.Safe {
	var out strings.Builder
	for _, field := range fields {
		out.WriteString(string(markdown.Sprintf("%s- %s: ", indent, markdown.Code(field.Name))))
		for _, span := range field.Words {
			out.WriteString(string(markdownSpan(span, field.Fact)))
		}
		out.WriteString("\n")
	}
	return markdown.Safe(out.String())
}

func markdownSpan(span roster.Span, fact bool) markdown.Safe {
	lines := strings.Split(span.Text, "\n")
	for i, line := range lines {
		// Escaping drops the spaces that a text starts with.
		text := strings.TrimLeft(line, " ")
		lines[i] = line[:len(line)-len(text)] + string(markdown.Sprintf("%s", text))
	}
	words := markdown.Safe(strings.Join(lines, "<br>"))
	switch {
	case span.Kind == "":
		return words
	case fact:
		return markdown.Code(span.Text)
	case span.Kind == roster.Addition:
		return "<ins>" + words + "</ins>"
	}
	return "<del>" + words + "</del>"
}
