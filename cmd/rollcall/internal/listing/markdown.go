package listing

import (
	"cmp"
	"io"
	"regexp"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
)

// Markdown prints tables for a README. Unless long, a description is cut to its
// first paragraph.
func Markdown(w io.Writer, report *roster.Platforms, long bool) error {
	p := markdown.NewPrinter(w)
	for i, r := range report.Platforms {
		if i > 0 {
			p.Printf("\n")
		}
		if len(report.Platforms) > 1 {
			p.Printf("## %s\n\n", r.Image.Platform)
		}
		markdownRoster(p, r, long)
	}
	for _, d := range report.Differences {
		p.Printf("\n## From %s to %s\n\n", d.From, d.To)
		changes.Markdown(p, d.Difference, changes.Brief)
	}
	return p.Flush()
}

func markdownRoster(p *markdown.Printer, r *roster.Roster, long bool) {
	switch r.Status {
	case roster.Complete:
		p.Printf("This server has %s.\n", term.Count(len(r.Tools), "tool"))
	case roster.Partial:
		p.Printf("This server has at least %s: its roster is partial.\n", term.Count(len(r.Tools), "tool"))
	default:
		p.Printf("No roster was found, so this server's tools are unknown.\n")
	}
	markdownTools(p, "", r.Tools, long)
	markdownTools(p, "It may also have these:", r.PossibleTools, long)
	markdownTools(p, "These are optional, and switched off by default:", r.OptionalTools, long)

	p.Printf("\nRead from %s", markdown.Code(r.Image.Reference))
	if r.Image.ManifestDigest != "" {
		p.Printf(", %s, manifest %s", r.Image.Platform, markdown.Code(r.Image.ManifestDigest))
	}
	p.Printf(" (%s reading).\n", r.Reading)
	var limits []string
	for _, gap := range r.Gaps {
		limits = append(limits, "Gap: "+strings.TrimPrefix(term.Place(gap.Path, gap.Line)+": "+oneLine(gap.Reason), ": "))
	}
	for _, open := range Unknowns(r) {
		limits = append(limits, "Unknown: "+open)
	}
	for _, assumption := range r.Assumptions {
		limits = append(limits, "Assumed: "+assumption)
	}
	for i, limit := range limits {
		if i == 0 {
			p.Printf("\n")
		}
		p.Printf("- %s\n", limit)
	}
}

var emptyLine = regexp.MustCompile(`\n\s*\n`)

func markdownTools(p *markdown.Printer, lead string, tools []roster.Tool, long bool) {
	if len(tools) == 0 {
		return
	}
	if lead != "" {
		p.Printf("\n%s\n", lead)
	}
	p.Printf("\n")
	titles := []any{"Tool", "Description", "Parameters", "When"}
	if tools[0].When == "" {
		titles = titles[:3]
	}
	p.Header(titles...)
	for _, tool := range tools {
		description := strings.TrimSpace(cmp.Or(tool.Description, tool.Title))
		if !long {
			description = emptyLine.Split(description, 2)[0]
		}
		if description == "" && !tool.Knows(roster.PartDescription) {
			description = "(not read)"
		}
		parameters := markdown.Code(tool.Parameters...)
		if tool.Parameters == nil {
			parameters = "(not read)"
		}
		p.Row([]any{markdown.Code(tool.Name), oneLine(description), parameters, tool.When}[:len(titles)]...)
	}
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}
