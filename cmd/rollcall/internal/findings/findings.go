// Package findings shows a review as text, Markdown or SARIF.
package findings

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/sarif"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/lock"
	"github.com/rollcall/rollcall/roster/review"
)

// A group is findings that differ only in their tools.
type group struct {
	review.Finding
	tools []string
}

func groups(report *review.Report) []group {
	var all []group
	index := map[review.Finding]int{}
	for _, finding := range report.Findings {
		key := finding
		key.Tool = ""
		if finding.Quote == "" {
			key.Source = roster.Source{}
		}
		i, seen := index[key]
		if !seen {
			i, index[key], all = len(all), len(all), append(all, group{Finding: finding})
		} else if finding.Source != all[i].Source {
			all[i].Source = roster.Source{}
		}
		if finding.Tool != "" {
			all[i].tools = append(all[i].tools, finding.Tool)
		}
	}
	return all
}

func places(f review.Finding) []string {
	var all []string
	for _, source := range []roster.Source{f.Source, f.Config} {
		if source.Path != "" {
			all = append(all, term.Place(source.Path, source.Line))
		}
	}
	return all
}

// tally returns "3 findings: 1 high, 2 low", and how many servers were not read.
func tally(report *review.Report) string {
	counts := map[review.Severity]int{}
	for _, finding := range report.Findings {
		counts[finding.Severity]++
	}
	var parts []string
	for _, severity := range []review.Severity{review.High, review.Medium, review.Low} {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[severity], severity))
		}
	}
	line := "no findings"
	if parts != nil {
		line = term.Count(len(report.Findings), "finding") + ": " + strings.Join(parts, ", ")
	}
	if report.Unread > 0 {
		line += fmt.Sprintf("; the tools of %d of %s were not read", report.Unread, term.Count(report.Enabled, "server"))
	}
	return line
}

// describe says what a server is, and what was read of it.
func describe(s review.Summary) (what, tools string) {
	what = s.Image.Reference
	if l := s.Launch; l != nil {
		what = strings.TrimSpace(fmt.Sprint(l.Kind, " ", l.Target))
		if l.Project != "" {
			what += ", in " + l.Project
		}
		if l.Guarded {
			what += ", guarded"
		}
	}
	if s.ApprovedAs != "" {
		what += ", in the lock file as " + s.ApprovedAs
	}
	switch {
	case s.Launch != nil && s.Launch.Disabled:
		return what, "disabled"
	case s.Launch != nil && s.Launch.Kind != review.Image && s.Status == "":
		return what, "not an image, so not started or contacted"
	case s.Status == "":
		return what, "could not be read"
	case s.Status == roster.Absent:
		return what, "no roster found"
	}
	tools = term.Count(len(s.Tools), "tool")
	if s.Status == roster.Partial {
		tools += " found"
	}
	optional := 0
	for _, tool := range s.Tools {
		if tool.Optional {
			optional++
		}
	}
	if optional > 0 {
		tools += fmt.Sprintf(" (%d optional)", optional)
	}
	tools += fmt.Sprintf(": %d read, %d write, %d destructive", s.Counts.Read, s.Counts.Write, s.Counts.Destructive)
	if s.Counts.Guessed > 0 {
		tools += fmt.Sprintf(" (%d guessed)", s.Counts.Guessed)
	}
	return what, tools
}

// abilities returns a tool's class and its marks. A guess ends in a question mark.
func abilities(t review.Tool) (class, marks string) {
	guessed := map[lock.Origin]string{review.ByGuess: "?"}
	var words []string
	for _, mark := range []struct {
		word string
		from lock.Origin
	}{{"runs code", t.RunsCode}, {"private data", t.PrivateData}, {"outside content", t.OutsideContent}, {"egress", t.Egress}} {
		if mark.from != "" {
			words = append(words, mark.word+guessed[mark.from])
		}
	}
	if t.Optional {
		words = append(words, "optional")
	}
	return string(t.Class) + guessed[t.ClassFrom], strings.Join(words, ", ")
}

// remarks returns the closing remarks: of each agent without a dangerous
// combination, what it lacks.
func remarks(report *review.Report) []string {
	var lines []string
	anyTools := slices.ContainsFunc(report.Servers, func(s review.Summary) bool { return len(s.Tools) > 0 })
	for _, agent := range report.Agents {
		var lacks []string
		for i, marks := range [][]review.Mark{agent.PrivateData, agent.OutsideContent, agent.Egress} {
			if len(marks) == 0 {
				lacks = append(lacks, []string{"read private data", "take in outside content", "send data out"}[i])
			}
		}
		if lacks == nil || !anyTools {
			continue
		}
		line := "No tool seems to " + term.List(lacks, "or")
		if agent.Project != "" {
			line += " in " + agent.Project
		}
		if agent.Unread != nil {
			line += ", but those of " + changes.Some(agent.Unread, 6) + " are unknown"
		}
		lines = append(lines, line+".")
	}
	if anyTools {
		lines = append(lines, "A question mark ends a guess from a tool's wording.")
	}
	return lines
}

const mostTools = 40 // in one group; JSON and SARIF have them all

// Text prints the findings, and then what was reviewed.
func Text(p *term.Printer, report *review.Report) error {
	styles := map[review.Severity]term.Style{review.High: term.Red, review.Medium: term.Yellow, review.Low: term.Cyan}
	p.Printf("%s\n", p.Paint(term.Bold, tally(report)))
	for _, g := range groups(report) {
		const indent = "        "
		title := term.Sprintf("%s  %s", p.Paint(styles[g.Severity], fmt.Sprintf("%-6s", g.Severity)), p.Paint(term.Bold, g.Rule))
		if g.Server != "" && (len(report.Servers) > 1 || g.Config.Path != "") {
			title = term.Sprintf("%s  %s", title, g.Server)
		}
		p.Printf("\n%s\n", title)
		if g.tools != nil {
			p.Paragraph(indent, term.Sprintf("%s", changes.Some(g.tools, mostTools)))
		}
		p.Paragraph(indent, term.Sprintf("%s", g.Message))
		if g.Quote != "" {
			p.Paragraph(indent+"> ", term.Sprintf("%s", g.Quote))
		}
		if at := places(g.Finding); at != nil {
			p.Paragraph(indent, p.Paint(term.Dim, "at "+strings.Join(at, ", ")))
		}
	}
	for _, server := range report.Servers {
		what, tools := describe(server)
		p.Printf("\n%s\n", p.Paint(term.Bold, server.Name))
		if what != server.Name && what != "" {
			p.Paragraph("  ", term.Sprintf("%s", what))
		}
		p.Paragraph("  ", term.Sprintf("%s", tools))
		if image := server.Image; image.IndexDigest != "" {
			p.Printf("  %s %s\n", p.Paint(term.Dim, "index   "), image.IndexDigest)
		}
		if image := server.Image; image.ManifestDigest != "" {
			p.Printf("  %s %s\n", p.Paint(term.Dim, "manifest"), image.ManifestDigest)
		}
		table := &term.Table{Indent: "    ", Columns: []term.Column{{}, {}, {Fit: term.Wrap}}}
		for _, tool := range server.Tools {
			class, marks := abilities(tool)
			table.Row(tool.Name, class, marks)
		}
		p.Table(table)
	}
	p.Printf("\n")
	for _, line := range remarks(report) {
		p.Paragraph("", term.Sprintf("%s", line))
	}
	p.Paragraph("", report.Caveat)
	return p.Flush()
}

// Markdown prints what [Text] does.
func Markdown(p *markdown.Printer, report *review.Report) error {
	p.Printf("## Review: %s\n\n", tally(report))
	if len(report.Findings) > 0 {
		p.Header("Severity", "Rule", "Server", "Tool", "Finding", "Place")
		for _, g := range groups(report) {
			message := markdown.Sprintf("%s", g.Message)
			if g.Quote != "" {
				message = markdown.Sprintf("%s<br>%s", message, markdown.Code(g.Quote))
			}
			p.Row(g.Severity, g.Rule, markdown.Code(g.Server), markdown.Code(g.tools...), message, markdown.Code(places(g.Finding)...))
		}
		p.Printf("\n")
	}
	p.Header("Server", "What", "Tools", "Digest")
	for _, server := range report.Servers {
		what, tools := describe(server)
		p.Row(markdown.Code(server.Name), what, tools, markdown.Code(cmp.Or(server.Image.IndexDigest, server.Image.ManifestDigest)))
	}
	for _, server := range report.Servers {
		if len(server.Tools) == 0 {
			continue
		}
		p.Printf("\n### Tools of %s\n\n", markdown.Code(server.Name))
		p.Header("Tool", "Class", "Marks")
		for _, tool := range server.Tools {
			class, marks := abilities(tool)
			p.Row(markdown.Code(tool.Name), class, marks)
		}
	}
	for _, line := range append(remarks(report), report.Caveat) {
		p.Printf("\n%s\n", line)
	}
	return p.Flush()
}

// SARIF places a finding in the client config if it has one, since a scanning
// service can show only the files of a repository.
func SARIF(w io.Writer, report *review.Report, version string) error {
	var rules []sarif.Rule
	for _, rule := range review.Rules() {
		rules = append(rules, sarif.Rule{ID: rule.ID, Summary: rule.Summary, Help: rule.Reason + " " + report.Caveat})
	}
	images := map[string]roster.Image{}
	for _, server := range report.Servers {
		images[server.Name] = server.Image
	}
	levels := map[review.Severity]sarif.Level{review.High: sarif.Error, review.Medium: sarif.Warning, review.Low: sarif.Note}
	results := make([]sarif.Result, len(report.Findings))
	for i, f := range report.Findings {
		message := strings.TrimPrefix(strings.TrimSpace(f.Server+" "+f.Tool)+": "+f.Message, ": ")
		if f.Quote != "" {
			message += `: "` + f.Quote + `"`
		}
		place := roster.Source{Path: strings.TrimPrefix(f.Source.Path, "/"), Line: f.Source.Line}
		if f.Config.Path != "" {
			place = f.Config
		}
		properties := map[string]any{"severity": f.Severity}
		for name, value := range map[string]string{
			"server": f.Server, "tool": f.Tool, "source": term.Place(f.Source.Path, f.Source.Line), "layer": f.Source.Layer,
			"indexDigest": images[f.Server].IndexDigest, "manifestDigest": images[f.Server].ManifestDigest,
		} {
			if value != "" {
				properties[name] = value
			}
		}
		results[i] = sarif.Result{Rule: f.Rule, Level: levels[f.Severity], Message: message, Path: place.Path, Line: place.Line, Properties: properties}
		results[i].Subject = cmp.Or(f.Server, report.Servers[0].Name)
	}
	return sarif.Write(w, version, rules, results)
}
