// Package approvals shows the approvals of a lock file, and the calls of a record.
package approvals

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/lock"
)

// Step shows what a new approval would change.
func Step(p *term.Printer, name string, previous, next *lock.Approval) {
	p.Printf("%s\n", p.Paint(term.Bold, fmt.Sprintf("%s, since %s approved it on %s", name, previous.Approver, day(previous.ApprovedAt))))
	printChanges(p, "  ", previous, next)
	p.Printf("\n")
}

// printChanges shows what changed in the record, the interface and the
// decisions about each tool.
func printChanges(p *term.Printer, indent string, previous, next *lock.Approval) {
	compare := func(field, was, is string) {
		if was != is {
			p.Paragraph(indent, term.Sprintf("%s %s → %s", p.Paint(term.Dim, field+":"), cmp.Or(was, "(none)"), cmp.Or(is, "(none)")))
		}
	}
	was := facts(previous)
	for i, is := range facts(next) {
		compare(is.label, was[i].value, is.value)
	}
	decided := map[string]string{}
	for _, tool := range slices.Backward(previous.Tools) {
		decided[tool.Name] = decisionWords(tool)
	}
	for _, tool := range next.Tools {
		if was, known := decided[tool.Name]; known {
			compare(tool.Name, was, decisionWords(tool))
			delete(decided, tool.Name)
		}
	}
	d := roster.Diff(previous.Roster(), next.Roster())
	if previous.Covers(next.Image.Digest) {
		d.Unknown = nil // what could not be read of the same bytes is the same
	}
	changes.Text(p, indent, d, changes.Full)
	if d.Same() {
		p.Paragraph(indent, "the interface is the same")
	}
}

type fact struct{ label, value string }

// facts lists the same labels for every approval.
func facts(a *lock.Approval) []fact {
	r, image, endpoint := a.Reading, a.Image.Reference, ""
	if a.IsHosted() {
		image, endpoint = "", image
	}
	var guard []string
	if a.ClientConfirms {
		guard = append(guard, "the client confirms by itself")
	}
	if a.CallsPerMinute > 0 {
		guard = append(guard, term.Count(a.CallsPerMinute, "call")+" a minute")
	}
	return []fact{
		{"image", image},
		{"url", endpoint},
		{"digest", a.Image.Digest},
		{"source", strings.TrimSpace(a.Image.Source + " " + a.Image.Revision)},
		{"signer", a.Image.Signer},
		{"reading", join(string(r.Kind), r.Platform, labelled("variables", r.Env), labelled("mounts", r.Mounts), r.Marker, r.File)},
		{"arguments", term.Command(r.Args)},
		{"headers", join(r.Headers...)},
		{"transport", a.Transport},
		{"trust", fmt.Sprintf("%s, reviewed every %s", a.Trust, term.Count(a.ReviewEveryDays, "day"))},
		{"checks", fmt.Sprintf("publisher %s, artefact %s, endpoint %s", a.Publisher, a.Artefact, a.Endpoint)},
		{"credentials", a.Credentials},
		{"backs", strings.Join(a.Endpoints, ", ")},
		{"guard", join(guard...)},
	}
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), "; ")
}

func labelled(label string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return label + ": " + strings.Join(names, ", ")
}

func day(t time.Time) string {
	return t.UTC().Format(time.DateOnly)
}

// decisionWords returns "read, exposed, private data".
func decisionWords(t lock.Tool) string {
	words := []string{string(t.Class), "exposed"}
	if t.ClassFrom != lock.ByReviewer {
		words[0] += " by " + string(t.ClassFrom)
	}
	if !t.Exposed {
		words[1] = "not exposed"
	}
	for _, mark := range []struct {
		word  string
		value *bool
	}{{"private data", t.PrivateData}, {"outside content", t.OutsideContent}, {"egress", t.Egress}} {
		switch {
		case mark.value == nil:
		case *mark.value:
			words = append(words, mark.word)
		default:
			words = append(words, "no "+mark.word)
		}
	}
	return strings.Join(words, ", ")
}

func exposure(a *lock.Approval) string {
	exposed := 0
	for _, tool := range a.Tools {
		if tool.Exposed {
			exposed++
		}
	}
	return fmt.Sprintf("%s, %d exposed", term.Count(len(a.Tools), "tool"), exposed)
}

// Pinned shows an approval that has been written.
func Pinned(p *term.Printer, path, name string, a *lock.Approval) {
	p.Printf("%s\n", p.Paint(term.Bold, fmt.Sprintf("pinned %s in %s: %s", name, path, exposure(a))))
	table := &term.Table{Indent: "  ", Columns: []term.Column{{}, {Fit: term.Wrap}}}
	for _, tool := range a.Tools {
		table.Row(tool.Name, toolRemark(tool))
	}
	p.Table(table)
	p.Printf("\n")
	printApproval(p, "", a)
}

func toolRemark(t lock.Tool) string {
	remark := decisionWords(t)
	if t.When != "" {
		remark += "; optional, when " + t.When
	}
	if len(t.Definition.Unread) > 0 {
		remark += "; not fully read"
	}
	return remark
}

func printApproval(p *term.Printer, indent string, a *lock.Approval) {
	sheet := p.Facts()
	sheet.Indent = indent
	for _, f := range facts(a) {
		sheet.Add(f.label, f.value)
	}
	sheet.Add("note", a.Note)
	sheet.Add("approved", fmt.Sprintf("by %s on %s; the next review is due on %s", a.Approver, day(a.ApprovedAt), day(a.Due())))
	p.Table(&sheet.Table)
}
