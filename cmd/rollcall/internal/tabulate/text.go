package tabulate

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/compare"
)

// Text prints a row for each tag and, if asked, the matrix of tools by tags.
func Text(p *term.Printer, t *compare.Table, matrix bool) error {
	p.Paragraph("", p.Paint(term.Bold, title(t)))
	p.Printf("\n")
	printRows(p, t)
	if matrix {
		printMatrix(p, t)
	}
	for _, note := range notes(t) {
		p.Printf("\n")
		p.Paragraph("", p.Paint(term.Bold, note.Headline))
		for _, line := range note.Lines {
			p.Paragraph("  ", term.Sprintf("%s", line))
		}
	}
	return p.Flush()
}

func printRows(p *term.Printer, t *compare.Table) {
	const (
		fixed    = len("  tools  0123456789ab  0123456789ab  999.9 kB  ")
		shortest = 24 // of a column of steps that is still easy to read
	)
	tagWidth, stepWidth := len("tag"), shortest
	for _, row := range t.Rows {
		tagWidth = max(tagWidth, len(row.Tag))
		for _, item := range items(row) {
			stepWidth = max(stepWidth, 1+len(item.Name))
		}
	}
	// Where a step does not fit beside its row, the steps follow the table.
	beside := p.Width == 0 || tagWidth+fixed+stepWidth <= p.Width
	rows := &term.Table{Columns: []term.Column{{Title: "tag", Fit: term.Cut}, {Title: "tools", Right: true}, {Title: "digest"}, {Title: "layer"}, {Title: "size", Right: true}}}
	steps := &term.Table{Columns: []term.Column{{Fit: term.Cut}, {Fit: term.Wrap}}}
	if beside {
		rows.Columns[0].Fit = term.Whole
		rows.Columns = append(rows.Columns, term.Column{Title: "step", Fit: term.Wrap})
	}
	stepped := false
	for _, row := range t.Rows {
		digest, size := layer(row)
		cells := []any{row.Tag, count(row), term.ShortDigest(row.Digest()), term.ShortDigest(digest), size}
		if step := stepText(p, row); beside {
			cells = append(cells, step)
		} else if step != "" {
			steps.Row(row.Tag, step)
			stepped = true
		}
		rows.Row(cells...)
	}
	p.Table(rows)
	if stepped {
		p.Printf("\n")
		p.Table(steps)
	}
}

func stepText(p *term.Printer, row *compare.Row) term.Styled {
	var words []string
	for _, item := range items(row) {
		if p.Width > 0 {
			item.Name = strings.ReplaceAll(item.Name, " ", "\u00a0") // to keep it on one line
		}
		words = append(words, string(changes.Paint(p, item.Kind, changes.Sign(item.Kind)+item.Name)))
	}
	// Each word is painted alone, since a line may end after any of them.
	style := term.Dim
	if row.Error != "" || len(row.Breaking) > 0 {
		style = term.Red
	}
	for word := range strings.FieldsSeq(string(term.Sprintf("%s", remark(row)))) {
		words = append(words, string(p.Paint(style, term.Styled(word))))
	}
	return term.Styled(strings.Join(words, " "))
}

// printMatrix cuts the columns into as many blocks as the terminal needs.
func printMatrix(p *term.Printer, t *compare.Table) {
	lines := t.Matrix()
	nameWidth := len("tool")
	for _, line := range lines {
		nameWidth = max(nameWidth, min(len(line.Tool), p.Width/2))
	}
	for start, end := 0, 0; start < len(t.Rows); start = end {
		block := &term.Table{Columns: []term.Column{{Title: "tool", Fit: term.Cut}}}
		for used := nameWidth; end < len(t.Rows); end++ {
			if used += 2 + len(t.Rows[end].Tag); p.Width > 0 && used > p.Width && end > start {
				break
			}
			block.Columns = append(block.Columns, term.Column{Title: t.Rows[end].Tag})
		}
		for _, line := range lines {
			block.Row(slices.Insert(symbols(line.Cells[start:end]), 0, any(line.Tool))...)
		}
		p.Printf("\n")
		p.Table(block)
	}
	p.Paragraph("", p.Paint(term.Dim, legend))
}

func symbols(cells []compare.Cell) []any {
	all := make([]any, len(cells), len(cells)+1)
	for i, cell := range cells {
		all[i] = symbol(cell)
	}
	return all
}
