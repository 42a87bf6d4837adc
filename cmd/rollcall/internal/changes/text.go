package changes

import (
	"cmp"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
)

// Sign returns "+", "-" or "~".
func Sign(kind roster.ChangeKind) string {
	switch kind {
	case roster.Addition:
		return "+"
	case roster.Removal:
		return "-"
	}
	return "~"
}

// Paint returns text in the colour of a kind of change.
func Paint(p *term.Printer, kind roster.ChangeKind, text string) term.Styled {
	switch kind {
	case roster.Addition:
		return p.Paint(term.Green, text)
	case roster.Removal:
		return p.Paint(term.Red, text)
	}
	return p.Paint(term.Yellow, text)
}

// Text prints a difference, and then what it leaves open.
func Text(p *term.Printer, indent string, d *roster.Difference, detail Detail) {
	textEntries(p, indent, Entries(d, detail))
	textDoubts(p, indent, Doubts(d))
	if d.Scope != "" {
		p.Paragraph(indent, p.Paint(term.Dim, Scope(d)))
	}
}

func textEntries(p *term.Printer, indent string, entries []Entry) {
	for _, entry := range entries {
		p.Paragraph(indent, term.Sprintf("%s  %s", entry.title(p), p.Paint(term.Dim, entry.Remark)))
		TextFields(p, indent+"    ", entry.Fields)
	}
}

func (e Entry) title(p *term.Printer) term.Styled {
	return Paint(p, e.Kind, Sign(e.Kind)+" "+cmp.Or(e.Tool, "the server"))
}

func textDoubts(p *term.Printer, indent string, doubts []string) {
	for _, doubt := range doubts {
		p.Paragraph(indent, term.Sprintf("%s %s", p.Paint(term.Yellow, "?"), doubt))
	}
}

// TextFields prints fields, with changed words marked as by git diff
// --word-diff, so that they show without colour too.
func TextFields(p *term.Printer, indent string, fields []Field) {
	for _, field := range fields {
		var words strings.Builder
		for _, span := range field.Words {
			if !field.Fact {
				span.Text = bracket(span)
			}
			words.WriteString(string(textSpan(p, span)))
		}
		first, rest, more := strings.Cut(words.String(), "\n")
		p.Paragraph(indent, term.Sprintf("%s %s", p.Paint(term.Dim, field.Name+":"), term.Styled(first)))
		if more {
			p.Paragraph(indent+"  ", term.Styled(rest))
		}
	}
}

func bracket(span roster.Span) string {
	switch span.Kind {
	case roster.Addition:
		return "{+" + span.Text + "+}"
	case roster.Removal:
		return "[-" + span.Text + "-]"
	}
	return span.Text
}

func textSpan(p *term.Printer, span roster.Span) term.Styled {
	lines := strings.Split(span.Text, "\n")
	for i, line := range lines {
		if span.Kind == "" {
			lines[i] = string(term.Sprintf("%s", line))
		} else {
			lines[i] = string(Paint(p, span.Kind, line))
		}
	}
	return term.Styled(strings.Join(lines, "\n"))
}
