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
	style := map[compare.Verdict]term.Style{compare.Identical: term.Green, compare.Changed: term.Red}[r.Verdict]
	p.Paragraph("", term.Sprintf("%s: %s", p.Paint(term.Bold, p.Paint(cmp.Or(style, term.Yellow), r.Verdict)), r.headline()))
	if outcome := r.outcome(); outcome != "" {
		p.Paragraph("", term.Sprintf("%s", outcome))
	}
	if len(r.Breaking) > 0 {
		p.Heading("breaking")
		table := &term.Table{Indent: "  ", Columns: []term.Column{{}, {Fit: term.Wrap}}}
		for _, broken := range r.Breaking {
			table.Row(p.Paint(term.Red, "! "+cmp.Or(broken.Tool, broken.Field)), Break(broken))
		}
		p.Table(table)
	}
	if entries := r.overview(); entries != nil {
		p.Heading("summary")
		table := &term.Table{Indent: "  ", Columns: []term.Column{{}, {Fit: term.Cut}}}
		for _, entry := range entries {
			table.Row(entry.title(p), entry.Remark)
		}
		p.Table(table)
	}
	if doubts := r.doubts(); doubts != nil {
		p.Heading("unknown")
		textDoubts(p, "  ", doubts)
	}

	for _, s := range sections(r, "interface", interfaceOf) {
		p.Heading("%s", s.title)
		textEntries(p, "  ", s.items)
	}
	for _, s := range sections(r, "layers", layersOf) {
		p.Heading("%s", s.title)
		table := &term.Table{Indent: "  ", Columns: []term.Column{{}, {}, {Right: true}}}
		for _, layer := range s.items {
			table.Row(Paint(p, layer.kind, fmt.Sprint(Sign(layer.kind), " ", layer.Number)), layer.Digest, term.Size(layer.Size))
		}
		p.Table(table)
	}
	for _, s := range sections(r, "config", configOf) {
		p.Heading("%s", s.title)
		TextFields(p, "  ", s.items)
	}
	for _, s := range sections(r, "files", filesOf) {
		p.Heading("%s", filesTitle(s))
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
	facts := p.Facts()
	facts.Add("old", r.Old.Reference, r.Old.Digest)
	facts.Add("new", r.New.Reference, r.New.Digest)
	for _, platform := range r.Platforms {
		facts.Add(cmp.Or(platform.Platform, "rosters"), r.platformWords(platform))
	}
	for _, platform := range r.RemovedPlatforms {
		facts.Add(platform, "only in the old image")
	}
	for _, platform := range r.AddedPlatforms {
		facts.Add(platform, "only in the new image")
	}
	facts.Add("limits", r.assumptions()...)
	p.Table(&facts.Table)
}
