package tabulate

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/compare"
)

// Markdown prints what [Text] does.
func Markdown(p *markdown.Printer, t *compare.Table, matrix bool) error {
	p.Printf("## %s\n\n", title(t))
	p.Header("Tag", "Tools", "Digest", "Layer", "Size", "Step")
	for _, row := range t.Rows {
		var step []string
		for _, item := range items(row) {
			step = append(step, changes.Sign(item.Kind)+item.Name)
		}
		words := markdown.Safe(strings.TrimSpace(string(markdown.Sprintf("%s %s", markdown.Code(step...), remark(row)))))
		digest, size := layer(row)
		p.Row(markdown.Code(row.Tag), count(row), markdown.Code(term.ShortDigest(row.Digest())), markdown.Code(term.ShortDigest(digest)), size, words)
	}
	if matrix {
		header := []any{"Tool"}
		for _, row := range t.Rows {
			header = append(header, markdown.Code(row.Tag))
		}
		p.Printf("\n")
		p.Header(header...)
		for _, line := range t.Matrix() {
			p.Row(slices.Insert(symbols(line.Cells), 0, any(markdown.Code(line.Tool)))...)
		}
		p.Printf("\n%s\n", legend)
	}
	for _, note := range notes(t) {
		p.Printf("\n**%s**\n", note.Headline)
		for i, line := range note.Lines {
			if i == 0 {
				p.Printf("\n")
			}
			p.Printf("- %s\n", line)
		}
	}
	return p.Flush()
}
