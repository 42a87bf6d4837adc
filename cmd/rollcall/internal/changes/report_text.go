package changes

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/compare"
)

// Text prints the verdict and a line for each change, and then the details.
func (r Report) Text(p *term.Printer) error {
	heading := func(title string) { p.Printf("\n%s\n", p.Paint(term.Bold, title)) }
	style := map[compare.Verdict]term.Style{compare.Identical: term.Green, compare.Changed: term.Red}[r.Verdict]
	p.Paragraph("", term.Sprintf("%s: %s", p.Paint(term.Bold, p.Paint(cmp.Or(style, term.Yellow), r.Verdict)), r.headline()))
	if outcome := r.outcome(); outcome != "" {
		p.Paragraph("", term.Sprintf("%s", outcome))
	}
	if len(r.Breaking) > 0 {
		heading("breaking")
		table := &term.Table{Indent: "  ", Columns: []term.Column{{}, {Fit: term.Wrap}}}
		for _, broken := range r.Breaking {
			table.Row(p.Paint(term.Red, "! "+cmp.Or(broken.Tool, broken.Field)), Break(broken))
		}
		p.Table(table)
	}
	if entries := r.overview(); entries != nil {
		heading("summary")
		table := &term.Table{Indent: "  ", Columns: []term.Column{{}, {Fit: term.Cut}}}
		for _, entry := range entries {
			table.Row(entry.title(p), entry.Remark)
		}
		p.Table(table)
	}
	if doubts := r.doubts(); doubts != nil {
		heading("unknown")
		textDoubts(p, "  ", doubts)
	}

	for _, s := range sections(r, "interface", interfaceOf) {
		heading(s.title)
		textEntries(p, "  ", s.items)
	}
	for _, s := range sections(r, "layers", layersOf) {
		heading(s.title)
		table := &term.Table{Indent: "  ", Columns: []term.Column{{}, {}, {Right: true}}}
		for _, layer := range s.items {
			table.Row(Paint(p, layer.kind, fmt.Sprint(Sign(layer.kind), " ", layer.Number)), layer.Digest, term.Size(layer.Size))
		}
		p.Table(table)
	}
	for _, s := range sections(r, "config", configOf) {
		heading(s.title)
		TextFields(p, "  ", s.items)
	}
	for _, s := range sections(r, "files", filesOf) {
		heading(filesTitle(s))
		textFiles(p, s.items)
	}
	p.Printf("\n")
	r.textOrigin(p)
	return p.Flush()
}

func textFiles(p *term.Printer, lines []fileLine) {
	kinds := map[byte]roster.ChangeKind{'+': roster.Addition, '-': roster.Removal}
	for _, file := range lines {
		p.Paragraph("  ", term.Sprintf("%s %s  %s", Paint(p, file.kind, Sign(file.kind)), file.path, p.Paint(term.Dim, file.size)))
		for line := range strings.Lines(file.patch) {
			span := roster.Span{Kind: kinds[line[0]], Text: strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")}
			p.Printf("      %s\n", textSpan(p, span))
		}
	}
}

// textOrigin says which bytes were compared, and how.
func (r Report) textOrigin(p *term.Printer) {
	table := &term.Table{Columns: []term.Column{{}, {Fit: term.Wrap}}}
	add := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				table.Row(p.Paint(term.Dim, label), value)
				label = ""
			}
		}
	}
	add("old", r.Old.Reference, r.Old.Digest)
	add("new", r.New.Reference, r.New.Digest)
	for _, platform := range r.Platforms {
		add(cmp.Or(platform.Platform, "rosters"), r.platformWords(platform))
	}
	for _, platform := range r.RemovedPlatforms {
		add(platform, "only in the old image")
	}
	for _, platform := range r.AddedPlatforms {
		add(platform, "only in the new image")
	}
	add("limits", r.assumptions()...)
	p.Table(table)
}
