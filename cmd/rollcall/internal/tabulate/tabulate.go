// Package tabulate shows a table of rosters as text, Markdown, CSV or a web
// page. This file has the words that they share.
package tabulate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/compare"
)

// count is a bare number only if that is the whole truth.
func count(row *compare.Row) string {
	switch row.Status {
	case roster.Complete:
		return fmt.Sprint(len(row.Tools))
	case roster.Partial:
		return fmt.Sprintf("%d+", len(row.Tools))
	}
	return "?"
}

// layer returns the digest and size of the roster's layer, or empty strings.
func layer(row *compare.Row) (digest, size string) {
	if layer, ok := row.Layer(); ok {
		return layer.Digest, term.Size(layer.Size)
	}
	return "", ""
}

// An item is one thing that a step did.
type item struct {
	Kind roster.ChangeKind
	Name string
}

func items(row *compare.Row) []item {
	d := row.Difference
	if d == nil {
		return nil
	}
	var all []item
	add := func(kind roster.ChangeKind, listed, declared []string) {
		for _, name := range listed {
			all = append(all, item{kind, name})
		}
		for _, name := range declared {
			if d.Definitions[name].When != "" {
				all = append(all, item{kind, name + "(optional)"})
			}
		}
	}
	add(roster.Addition, row.Added, d.Added)
	add(roster.Removal, row.Removed, d.Removed)
	// A release that rewords everything must not bury what it added or removed.
	const mostChanged = 3
	if len(row.Changed) > mostChanged {
		all = append(all, item{roster.Edit, fmt.Sprintf("(%d tools)", len(row.Changed))})
	} else {
		add(roster.Edit, row.Changed, nil)
	}
	if d.Instructions != nil {
		all = append(all, item{roster.Edit, "(instructions)"})
	}
	return all
}

// remark says what a row's items do not.
func remark(row *compare.Row) string {
	var words []string
	if len(row.Breaking) > 0 {
		words = append(words, "breaking")
	}
	if row.Reading != roster.Static && row.Image.ManifestDigest != "" {
		words = append(words, string(row.Reading))
	}
	reason := ""
	if len(row.Gaps) > 0 {
		reason, _, _ = strings.Cut(": "+row.Gaps[0].Reason, "\n")
	}
	switch d := row.Difference; {
	case givenUp(row) != nil:
		return "not read"
	case row.Error != "":
		return "failed: " + row.Error
	case row.SameAs != "":
		words = append(words, "same digest as "+row.SameAs)
	case row.Status == roster.Absent:
		words = append(words, "no roster found"+reason)
	case row.Status == roster.Partial:
		words = append(words, "partial"+reason)
	case d == nil || d.Differs():
	case d.Same():
		words = append(words, "no change")
	default:
		words = append(words, "no change in what could be read")
	}
	return strings.Join(words, ", ")
}

func givenUp(row *compare.Row) error {
	if cause, ok := errors.AsType[*ociread.UnavailableError](row.Err); ok {
		return cause
	}
	return nil
}

// A note is a headline and its lines, which follow the table.
type note struct {
	Headline string
	Lines    []string
}

// notes say which tools were dropped, which steps may break a client, and what
// limits the answer.
func notes(t *compare.Table) []note {
	all := []note{drops(t)}
	var steps int
	var breaks []string
	for _, row := range t.Rows {
		steps += min(len(row.Breaking), 1)
		const most = 8
		for _, broken := range row.Breaking[:min(len(row.Breaking), most)] {
			breaks = append(breaks, fmt.Sprintf("in %s: %s %s", row.Tag, broken.Tool, changes.Break(broken)))
		}
		if len(row.Breaking) > most {
			breaks = append(breaks, fmt.Sprintf("in %s: %d more, which rollcall diff lists", row.Tag, len(row.Breaking)-most))
		}
	}
	if breaks != nil {
		all = append(all, note{term.Count(steps, "step") + " may break a client", breaks})
	}
	if lines := limits(t); lines != nil {
		all = append(all, note{"Limits", lines})
	}
	return all
}

// limits gives each limit once, after the tags that it holds for.
func limits(t *compare.Table) []string {
	var lines []string
	tags := map[string][]string{}
	for _, row := range t.Rows {
		own := slices.Concat(changes.Gaps(row.Gaps), row.Assumptions)
		if cause := givenUp(row); cause != nil {
			own = append(own, cause.Error())
		}
		if d := row.Difference; d != nil && row.Status == roster.Complete {
			own = append(own, changes.Doubts(d)...)
			own = append(own, changes.Scope(d))
		} else if row.Status == roster.Complete && row.Reading == roster.Static && !row.OptionalComplete {
			own = append(own, "there may be more optional tools")
		}
		for _, line := range own {
			if line != "" && tags[line] == nil {
				lines = append(lines, line)
			}
			tags[line] = append(tags[line], row.Tag)
		}
	}
	for i, line := range lines {
		if len(tags[line]) < len(t.Rows) {
			lines[i] = changes.Some(tags[line], 4) + ": " + line
		}
	}
	return lines
}

// drops says whether a tool was ever dropped, and which.
func drops(t *compare.Table) note {
	var headline string
	var names, lines []string
	for i, drop := range t.Dropped {
		name := drop.Tool
		if drop.BackIn != "" {
			name += " (back in " + drop.BackIn + ")"
		}
		names = append(names, name)
		if i+1 == len(t.Dropped) || t.Dropped[i+1].In != drop.In {
			lines, names = append(lines, "in "+drop.In+": "+strings.Join(names, ", ")), nil
		}
	}
	var unread []string
	for _, row := range t.Rows {
		if row.Status != roster.Complete {
			unread = append(unread, row.Tag)
		}
	}
	switch {
	case lines != nil:
		headline = "Dropped " + term.Count(len(t.Dropped), "tool")
	case unread != nil:
		headline = "No tool is known to have been dropped"
	case t.Tags > len(t.Rows):
		headline = "No tool was dropped in these tags"
	default:
		headline = "No tool was ever dropped"
	}
	if unread != nil {
		headline += "; not fully read: " + changes.Some(unread, 6)
	}
	return note{headline, lines}
}

// title says what the rows are, as in "example.org/server, 8 of 20 tags, linux/amd64".
func title(t *compare.Table) string {
	parts := []string{term.Count(len(t.Rows), "image")}
	if t.Repository != "" {
		parts = []string{t.Repository, term.Count(t.Tags, "tag")}
	}
	if t.Tags > len(t.Rows) {
		parts[1] = fmt.Sprintf("%d of %s", len(t.Rows), parts[1])
	}
	for _, row := range t.Rows {
		if platform := row.Image.Platform; platform != "" && !slices.Contains(parts, platform) {
			parts = append(parts, platform)
		}
	}
	return strings.Join(parts, ", ")
}

const legend = "x listed, ~ listed and changed, ! changed so that a call may fail, o optional, ? unknown, . not there"

func symbol(cell compare.Cell) string {
	switch {
	case cell.Presence == compare.Listed && cell.Breaks:
		return "!"
	case cell.Presence == compare.Listed && cell.Changed:
		return "~"
	case cell.Presence == compare.Listed:
		return "x"
	case cell.Presence == compare.Optional:
		return "o"
	case cell.Presence == compare.Uncertain:
		return "?"
	}
	return "."
}
