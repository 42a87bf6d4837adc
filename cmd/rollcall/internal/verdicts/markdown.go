package verdicts

import (
	"cmp"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/roster/verify"
)

// Markdown prints the totals, the failures, the changes and then the rest.
func Markdown(p *markdown.Printer, report *verify.Report) error {
	l := layOut(report)
	p.Printf("## rollcall verify: %s\n", summary(report))
	for _, g := range l.groups {
		markdownGroup(p, g)
	}
	if len(report.Fixed) > 0 {
		p.Printf("\n### Fixed\n\n")
	}
	for _, change := range report.Fixed {
		p.Printf("- **fixed** %s\n", markdown.Code(changeTitle(change)))
		changes.MarkdownFields(p, "  ", changeDetails(change))
	}
	if len(l.holding)+len(l.skipped) > 0 {
		p.Printf("\n<details><summary>What holds or was skipped</summary>\n\n")
		for _, g := range l.holding {
			p.Printf("- **holds** %s, %s: %s\n", markdown.Code(title(g.results[0])), markdown.Code(g.shortImage()), g.line())
		}
		for _, r := range l.skipped {
			p.Printf("- **skipped** %s: %s\n", markdown.Code(title(r)), sentence(r))
		}
		p.Printf("\n</details>\n")
	}
	return p.Flush()
}

func markdownGroup(p *markdown.Printer, g *group) {
	image := g.image()
	p.Printf("\n### %s\n\n", cmp.Or(markdown.Code(image.Reference), "Not checked"))
	if image.ManifestDigest != "" {
		p.Printf("%s, manifest %s", image.Platform, markdown.Code(image.ManifestDigest))
		if image.IndexDigest != "" {
			p.Printf(", index %s", markdown.Code(image.IndexDigest))
		}
		p.Printf("\n\n")
	}
	for _, f := range g.facts(mostLimits) {
		if f.label == "launch" {
			p.Printf("- launch: %s\n", markdown.Code(f.text))
		} else {
			p.Printf("- %s: %s\n", f.label, f.text)
		}
	}
	for _, r := range g.results {
		p.Printf("- **%s** %s: %s\n", r.Outcome, markdown.Code(title(r)), sentence(r))
		changes.MarkdownFields(p, "  ", details(r))
		if r.Difference != nil {
			changes.Markdown(p, r.Difference, changes.Full)
		}
	}
}
