package approvals

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/guard"
	"github.com/rollcall/rollcall/roster/lock"
)

// History shows approvals, and then calls. For a day or a tool it shows whole
// definitions and every call, and otherwise changes and the latest calls.
func History(p *term.Printer, h *guard.History) error {
	if len(h.Servers) == 0 {
		p.Printf("%s\n", strings.TrimSuffix("nothing was approved on "+h.At, " on "))
	}
	whole := h.At != "" || h.Tool != ""
	for i, server := range h.Servers {
		if i > 0 {
			p.Printf("\n")
		}
		p.Printf("%s\n", p.Paint(term.Bold, server.Name))
		for _, t := range server.Approvals {
			p.Paragraph("  ", term.Sprintf("%s  %s  %s", p.Paint(term.Cyan, termWords(t)), t.Approver, exposure(t.Approval)))
			switch {
			case h.Tool != "":
			case whole || t.Previous == nil:
				printApproval(p, "    ", t.Approval)
			default:
				printChanges(p, "    ", t.Previous, t.Approval)
				if t.Note != "" {
					p.Paragraph("    ", term.Sprintf("%s %s", p.Paint(term.Dim, "note:"), t.Note))
				}
			}
			if !t.WithdrawnAt.IsZero() {
				p.Paragraph("    ", term.Sprintf("%s", withdrawalWords(t.Approval)))
			}
			if whole {
				printDefinitions(p, t.Approval, h.Tool)
			}
		}
	}
	if h.Record != nil {
		printRecord(p, h.Record, whole)
	}
	return p.Flush()
}

func printRecord(p *term.Printer, entries []*guard.Entry, whole bool) {
	const latest, longest = 20, 200
	counts := map[guard.Decision]int{}
	for _, e := range entries {
		counts[e.Decision]++
	}
	p.Printf("\n%s\n", p.Paint(term.Bold, fmt.Sprintf("calls: %d allowed, %d refused", counts[guard.Allowed], counts[guard.Refused])))
	if !whole && len(entries) > latest {
		p.Printf("  the latest %d follow; --at DAY or --tool NAME shows others\n", latest)
		entries = entries[len(entries)-latest:]
	}
	for _, e := range entries {
		decision := p.Paint(term.Green, e.Decision)
		if e.Decision != guard.Allowed {
			decision = p.Paint(term.Red, cmp.Or(string(e.Decision), string(e.Event)))
		}
		p.Printf("  %s  %s#%d  %s  %s  %s\n", e.Time.UTC().Format("2006-01-02 15:04:05Z"), e.Session, e.Seq, decision, e.Server, cmp.Or(e.Tool, "(instructions)"))
		arguments := fmt.Sprintf("%.*s", longest, e.Arguments)
		if len(arguments) < len(e.Arguments) {
			arguments += "…"
		}
		for _, detail := range []string{arguments, e.Reason, outcomeWords(e)} {
			if detail != "" {
				p.Paragraph("      ", term.Sprintf("%s", detail))
			}
		}
	}
}

func outcomeWords(e *guard.Entry) string {
	var words []string
	if e.ConfirmedBy != "" {
		words = append(words, "confirmed by the "+string(e.ConfirmedBy))
	}
	if result := e.Result; result != nil {
		kind := "result"
		if result.IsError {
			kind = "error"
		}
		words = append(words, fmt.Sprintf("untrusted %s of %s", kind, term.Size(int64(result.Size))))
		for _, f := range result.Findings {
			words = append(words, fmt.Sprintf("%s %s: %s", f.Severity, f.Rule, f.Message))
		}
	} else if e.Decision == guard.Allowed {
		words = append(words, "no result")
	}
	return join(words...)
}

func termWords(t lock.Term) string {
	const minute = "2006-01-02 15:04Z"
	if t.Until.IsZero() {
		return "since " + t.ApprovedAt.UTC().Format(minute)
	}
	return t.ApprovedAt.UTC().Format(minute) + " to " + t.Until.UTC().Format(minute)
}

func withdrawalWords(a *lock.Approval) string {
	words := "withdrawn on " + day(a.WithdrawnAt)
	if a.WithdrawnBy != "" {
		words += " by " + a.WithdrawnBy
	}
	return strings.TrimSuffix(words+": "+a.WithdrawnFor, ": ")
}

func printDefinitions(p *term.Printer, a *lock.Approval, only string) {
	p.Printf("\n")
	if a.Instructions != "" && only == "" {
		p.Printf("    %s\n", p.Paint(term.Cyan, "instructions"))
		p.Paragraph("        ", strings.TrimSpace(a.Instructions))
	}
	for _, tool := range a.Tools {
		if only != "" && tool.Name != only {
			continue
		}
		p.Paragraph("    ", term.Sprintf("%s  %s", p.Paint(term.Cyan, tool.Name), toolRemark(tool)))
		changes.TextFields(p, "        ", changes.Definition(*tool.Definition, changes.Full))
	}
}
