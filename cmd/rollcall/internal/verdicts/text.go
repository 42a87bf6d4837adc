package verdicts

import (
	"fmt"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/claim"
	"github.com/rollcall/rollcall/roster/verify"
)

// fixed labels a change as an outcome labels a result.
const fixed claim.Outcome = "fixed"

var styles = map[claim.Outcome]term.Style{
	claim.Holds: term.Green, claim.False: term.Red, verify.Error: term.Red, claim.Unknown: term.Yellow, claim.Skipped: term.Dim, fixed: term.Cyan,
}

// Text prints the failures first. The totals are the last line, and the first too
// if the report is long.
func Text(p *term.Printer, report *verify.Report) error {
	const indent = "           "
	label := func(outcome claim.Outcome) term.Styled { return p.Paint(styles[outcome], fmt.Sprintf("%-8s", outcome)) }
	l, totals := layOut(report), p.Paint(styles[report.Verdict], summary(report))
	if l.long {
		p.Printf("%s\n\n", totals)
	}
	printChanges := func() {
		for _, change := range report.Fixed {
			p.Paragraph("  ", term.Sprintf("%s %s", label(fixed), changeTitle(change)))
			changes.TextFields(p, indent, changeDetails(change))
		}
		if len(report.Fixed) > 0 {
			p.Printf("\n")
		}
	}
	if !l.long {
		printChanges()
	}
	for _, g := range l.groups {
		if image := g.image(); image.Reference != "" {
			p.Paragraph("", term.Sprintf("%s  %s", p.Paint(term.Bold, image.Reference), image.Platform))
			for _, f := range append([]fact{{"index", image.IndexDigest}, {"manifest", image.ManifestDigest}}, g.facts(mostLimits)...) {
				if f.text != "" {
					p.Printf("  %s\n", p.Paint(term.Dim, fmt.Sprintf("%-8s %s", f.label, f.text)))
				}
			}
		}
		for _, r := range g.results {
			p.Paragraph("  ", term.Sprintf("%s %s", label(r.Outcome), title(r)))
			p.Paragraph(indent, sentence(r))
			if r.Difference != nil {
				changes.Text(p, indent, r.Difference, changes.Full)
			}
			changes.TextFields(p, indent, details(r))
		}
		p.Printf("\n")
	}
	if l.long {
		printChanges()
	}
	for _, g := range l.holding {
		p.Printf("  %s %s  %s  %s\n", label(claim.Holds), title(g.results[0]), p.Paint(term.Dim, g.shortImage()), g.line())
	}
	for _, r := range l.skipped {
		p.Printf("  %s %s  %s\n", label(r.Outcome), title(r), sentence(r))
	}
	if len(l.holding)+len(l.skipped) > 0 {
		p.Printf("\n")
	}
	p.Printf("%s\n", totals)
	return p.Flush()
}
