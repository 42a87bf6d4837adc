// Package listing prints rosters, as the tools command shows them.
package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
)

// mostGaps keeps a list of gaps from burying the tools. --long shows them all.
const mostGaps = 10

// Text prints the roster of each platform, and then how they differ.
func Text(p *term.Printer, report *roster.Platforms, long bool) {
	var platforms []string
	for i, r := range report.Platforms {
		if i > 0 {
			p.Printf("\n")
		}
		if len(report.Platforms) > 1 {
			p.Printf("%s\n", p.Paint(term.Bold, "== "+r.Image.Platform))
		}
		printRoster(p, r, long)
		platforms = append(platforms, r.Image.Platform)
	}
	for _, d := range report.Differences {
		p.Heading("from %s to %s: %s", d.From, d.To, cmp.Or(d.Summary(), "no difference in what could be read"))
		changes.Text(p, "  ", d.Difference, changes.Brief)
	}
	if len(platforms) > 1 && len(report.Differences) == 0 {
		p.Heading("%s have the same roster", term.List(platforms, "and"))
	}
}

// Unknowns words what a roster leaves open besides its gaps.
func Unknowns(r *roster.Roster) []string {
	var open []string
	if r.Status != roster.Absent && !r.OptionalComplete {
		open = append(open, "other settings may switch on more tools")
	}
	if parts, tools := Unread(slices.Concat(r.Tools, r.OptionalTools)); tools > 0 {
		open = append(open, fmt.Sprintf("%s not fully read: %s", term.Count(tools, "definition"), strings.Join(parts, ", ")))
	}
	if len(r.Server.Unread) > 0 {
		open = append(open, "the server's instructions")
	}
	return open
}

// Unread returns the parts that some tool leaves unread, and how many tools do.
func Unread(tools []roster.Tool) (parts []string, count int) {
	for _, tool := range tools {
		for _, part := range tool.Unread {
			parts = append(parts, string(part))
		}
		count += min(1, len(tool.Unread))
	}
	slices.Sort(parts)
	return slices.Compact(parts), count
}

// printRoster prints the tools, what is open about them, and their bytes.
func printRoster(p *term.Printer, r *roster.Roster, long bool) {
	p.Printf("%s\n", p.Paint(term.Bold, "tools "+toolCount(r)))
	printTools(p, r.Tools, long)
	if len(r.PossibleTools) > 0 {
		p.Heading("possibly also %d", len(r.PossibleTools))
		printTools(p, r.PossibleTools, long)
	}
	if len(r.OptionalTools) > 0 {
		atLeast := ""
		if !r.OptionalComplete {
			atLeast = " or more"
		}
		p.Heading("switched off %d%s", len(r.OptionalTools), atLeast)
		printTools(p, r.OptionalTools, long)
	}
	printGaps(p, r, long)
	printNamedList(p, r)
	printDisagreements(p, r.Live)
	if long && r.Server.Instructions != "" {
		p.Heading("instructions")
		p.Paragraph("  ", strings.TrimSpace(r.Server.Instructions))
	}
	p.Printf("\n")
	p.Table(origin(p, r))
}

// toolCount is a bare number only if that is the whole truth, since scripts
// look for a line such as "tools 15".
func toolCount(r *roster.Roster) string {
	switch r.Status {
	case roster.Complete:
		return fmt.Sprint(len(r.Tools))
	case roster.Partial:
		return fmt.Sprintf("at least %d (partial)", len(r.Tools))
	}
	return "unknown (no roster found)"
}

func printTools(p *term.Printer, tools []roster.Tool, long bool) {
	table := &term.Table{Indent: "  ", Columns: []term.Column{{}, {}, {Fit: term.Wrap}}}
	for _, tool := range tools {
		place, when := p.Paint(term.Dim, term.Place(tool.Source.Path, tool.Source.Line)), ""
		if tool.When != "" {
			when = "when " + tool.When
		}
		if long {
			p.Paragraph("  ", term.Sprintf("%s  %s  %s", p.Paint(term.Cyan, tool.Name), place, when))
			changes.TextFields(p, "      ", changes.Definition(tool, changes.Full))
		} else {
			table.Row(tool.Name, place, when)
		}
	}
	p.Table(table)
}

func printGaps(p *term.Printer, r *roster.Roster, long bool) {
	if len(r.Gaps) > 0 {
		p.Heading("gaps %d", len(r.Gaps))
	}
	for i, gap := range r.Gaps {
		switch {
		case i == mostGaps && !long:
			p.Printf("  and %d more, which --long shows\n", len(r.Gaps)-i)
			return
		case gap.Path == "":
			// Further lines, such as a server's log, must not pass for gaps.
			first, rest, more := strings.Cut(gap.Reason, "\n")
			p.Paragraph("  ", first)
			if more {
				p.Paragraph("    | ", rest)
			}
		default:
			p.Paragraph("  ", term.Sprintf("%s: %s", term.Place(gap.Path, gap.Line), gap.Reason))
		}
	}
}

// printNamedList shows where a named list and the registrations part ways.
func printNamedList(p *term.Printer, r *roster.Roster) {
	if r.NamedList == nil {
		return
	}
	declared := roster.Names(slices.Concat(r.Tools, r.OptionalTools, r.PossibleTools))
	unlisted, undeclared := without(roster.Names(r.Tools), r.NamedList.Names), without(r.NamedList.Names, declared)
	if len(unlisted)+len(undeclared) == 0 {
		return
	}
	p.Heading("%s names %d", r.NamedList.Marker, len(r.NamedList.Names))
	if len(undeclared) > 0 {
		p.Paragraph("  ", term.Sprintf("only in the list: %s", strings.Join(undeclared, ", ")))
	}
	if len(unlisted) > 0 {
		p.Paragraph("  ", term.Sprintf("not in the list: %s", strings.Join(unlisted, ", ")))
	}
}

func without(names, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return found
	})
}

// origin says which bytes the roster is from.
func origin(p *term.Printer, r *roster.Roster) *term.Table {
	facts := p.Facts()
	facts.Add("server", strings.TrimSpace(r.Server.Name+" "+r.Server.Version))
	facts.Add("package", strings.TrimSpace(r.Server.Package+" "+r.Server.PackageVersion))
	facts.Add("sdk", r.Server.SDK)
	if list := r.NamedList; list != nil {
		facts.Add("list", strings.TrimSuffix(list.Marker+" at "+term.Place(list.Source.Path, list.Source.Line), " at "))
	}
	if extract.KindOf(r.Image.Reference) == extract.Hosted {
		facts.Add("endpoint", r.Image.Reference)
	} else {
		facts.Add("image", r.Image.Reference)
	}
	facts.Add("platform", r.Image.Platform)
	facts.Add("index", r.Image.IndexDigest)
	facts.Add("manifest", r.Image.ManifestDigest)
	facts.Add("layer", declaringLayers(r)...)
	facts.Add("read", layersRead(r.Image.Layers))
	addSession(facts, r)
	facts.Add("unknown", Unknowns(r)...)
	facts.Add("assumed", r.Assumptions...)
	return &facts.Table
}

// declaringLayers lists the layers that hold a tool's declaration.
func declaringLayers(r *roster.Roster) []string {
	var digests []string
	for _, tool := range slices.Concat(r.Tools, r.OptionalTools, r.PossibleTools) {
		if !slices.Contains(digests, tool.Source.Layer) {
			digests = append(digests, tool.Source.Layer)
		}
	}
	return digests
}

// layersRead returns "layers 3 and 4 of 4, 2.1 MB of 80.3 MB".
func layersRead(layers []roster.Layer) string {
	var numbers []string
	var read, total int64
	for i, layer := range layers {
		total += layer.Size
		if layer.Read {
			numbers = append(numbers, fmt.Sprint(i+1))
			read += layer.Size
		}
	}
	switch len(numbers) {
	case 0:
		return ""
	case len(layers):
		return fmt.Sprintf("%s of %d, %s", term.Count(len(layers), "layer"), len(layers), term.Size(total))
	case 1:
		return fmt.Sprintf("layer %s of %d, %s of %s", numbers[0], len(layers), term.Size(read), term.Size(total))
	}
	return fmt.Sprintf("layers %s of %d, %s of %s", term.List(numbers, "and"), len(layers), term.Size(read), term.Size(total))
}

func printDisagreements(p *term.Printer, s *roster.Session) {
	if s == nil || len(s.Disagreements) == 0 {
		return
	}
	p.Heading("disagreements %d", len(s.Disagreements))
	for _, d := range s.Disagreements {
		if d.Tool == "" {
			p.Paragraph("  ", term.Sprintf("%s", d.Message))
		} else {
			p.Paragraph("  ", term.Sprintf("%s: %s", d.Tool, d.Message))
		}
	}
}

// addSession tells how a running server was asked.
func addSession(facts *term.Facts, r *roster.Roster) {
	s := r.Live
	if s == nil {
		return
	}
	over := map[string]string{"http": ", over Streamable HTTP", "sse": ", over HTTP+SSE"}[s.Transport]
	took := fmt.Sprint("; first answer after ", time.Duration(s.FirstAnswerMillis)*time.Millisecond)
	switch {
	case r.Reading == roster.Emulated:
		facts.Add("emulated", "inside rollcall, with no network"+over)
	case s.Network == "none":
		facts.Add("live", "in a sandbox with no network"+over+took)
	default:
		facts.Add("live", "hosted"+over+took)
	}
	facts.Add("protocol", s.ProtocolVersion+", by "+s.Handshake)
	var others []string
	count := func(list []map[string]any, noun string) {
		if len(list) > 0 {
			others = append(others, term.Count(len(list), noun))
		}
	}
	count(s.Prompts, "prompt")
	count(s.Resources, "resource")
	count(s.ResourceTemplates, "resource template")
	facts.Add("offers", strings.Join(others, ", "))
	facts.Add("source", map[roster.Status]string{
		roster.Complete: "read in full, and compared",
		roster.Partial:  "read in part, and compared that far",
		roster.Absent:   "no roster found to compare",
	}[s.StaticStatus])
	facts.Add("note", s.Notes...)
}
