package lock

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
)

// Decisions are what a reviewer says of a server and its tools. The approver and
// the time are required. What is left empty stays as it was approved before, but
// for the note.
type Decisions struct {
	Approver string
	At       time.Time
	Note     string

	// These are the fields of [Approval].
	Trust                           Trust
	Publisher, Artefact, Endpoint   Standing
	Transport                       string
	Credentials                     *string
	Endpoints                       []string
	ReviewEveryDays, CallsPerMinute *int
	ClientConfirms                  *bool

	// These name tools, or patterns as [Approval.Edit] takes them. Classes holds
	// TOOL=CLASS. A mark is TOOL, or TOOL=no. Hide wins over Expose.
	Classes, Expose, Hide               []string
	PrivateData, OutsideContent, Egress []string
}

// Check finds what is wrong with the decisions before any server is read.
func (d Decisions) Check() error {
	_, err := d.toolEdits()
	return err
}

func (d Decisions) apply(a *Approval) error {
	a.Approver, a.ApprovedAt, a.Note = d.Approver, d.At, d.Note
	if d.Trust != "" && d.Trust != a.Trust {
		a.Trust, a.ReviewEveryDays = d.Trust, d.Trust.ReviewEveryDays()
	}
	a.Publisher, a.Artefact, a.Endpoint = cmp.Or(d.Publisher, a.Publisher), cmp.Or(d.Artefact, a.Artefact), cmp.Or(d.Endpoint, a.Endpoint)
	a.Transport = cmp.Or(d.Transport, a.Transport)
	a.Credentials = *cmp.Or(d.Credentials, &a.Credentials)
	a.ReviewEveryDays = *cmp.Or(d.ReviewEveryDays, &a.ReviewEveryDays)
	a.CallsPerMinute = *cmp.Or(d.CallsPerMinute, &a.CallsPerMinute)
	a.ClientConfirms = *cmp.Or(d.ClientConfirms, &a.ClientConfirms)
	if d.Endpoints != nil {
		a.Endpoints = d.Endpoints
	}
	edits, err := d.toolEdits()
	for _, edit := range edits {
		if err := a.Edit(strings.TrimSpace(edit.pattern), edit.change); err != nil {
			return &ociread.Error{Err: fmt.Errorf("%s: %w", edit.flag, err), Advice: "rollcall tools " + a.Image.Reference + " lists them"}
		}
	}
	return err
}

// A toolEdit is one decision about the tools that match a pattern.
type toolEdit struct {
	// flag is the one of "rollcall pin" that gives it.
	flag, pattern string
	change        func(*Tool)
}

func (d Decisions) toolEdits() ([]toolEdit, error) {
	var edits []toolEdit
	for _, value := range d.Classes {
		pattern, word, _ := strings.Cut(value, "=")
		class := roster.Class(strings.ToLower(word))
		if class.Rank() < 0 {
			return nil, fmt.Errorf("--class %q does not end in =read, =write or =destructive", value)
		}
		edits = append(edits, toolEdit{"--class", pattern, func(t *Tool) { t.Class, t.ClassFrom = class, ByReviewer }})
	}
	for _, pattern := range d.Expose {
		edits = append(edits, toolEdit{"--expose", pattern, func(t *Tool) { t.Exposed = true }})
	}
	for _, pattern := range d.Hide {
		edits = append(edits, toolEdit{"--hide", pattern, func(t *Tool) { t.Exposed = false }})
	}
	for _, mark := range []struct {
		flag   string
		values []string
		set    func(*Tool, *bool)
	}{
		{"--private-data", d.PrivateData, func(t *Tool, to *bool) { t.PrivateData = to }},
		{"--outside-content", d.OutsideContent, func(t *Tool, to *bool) { t.OutsideContent = to }},
		{"--egress", d.Egress, func(t *Tool, to *bool) { t.Egress = to }},
	} {
		for _, value := range mark.values {
			pattern, word, _ := strings.Cut(value, "=")
			answer, known := map[string]bool{"": true, "yes": true, "true": true, "no": false, "false": false}[strings.ToLower(word)]
			if !known {
				return nil, fmt.Errorf("%s %q does not end in =yes or =no", mark.flag, value)
			}
			edits = append(edits, toolEdit{mark.flag, pattern, func(t *Tool) { mark.set(t, &answer) }})
		}
	}
	return edits, nil
}

// Edit calls edit for each tool whose name is pattern, or else matches it as
// in [path.Match]. It fails if there is none, since a typo would otherwise
// leave a tool as it was without a word.
func (a *Approval) Edit(pattern string, edit func(*Tool)) error {
	var named, matched []*Tool
	for i := range a.Tools {
		tool := &a.Tools[i]
		if tool.Name == pattern {
			named = append(named, tool)
		} else if ok, _ := path.Match(pattern, tool.Name); ok || pattern == "*" { // a bad pattern matches nothing
			matched = append(matched, tool)
		}
	}
	if named != nil {
		matched = named
	}
	if matched == nil {
		return fmt.Errorf("no tool matches %q", pattern)
	}
	for _, tool := range matched {
		edit(tool)
	}
	return nil
}

// ParseDay returns the first and last moment of a day in UTC, or one moment twice.
func ParseDay(text string) (from, to time.Time, err error) {
	if from, err = time.Parse(time.DateOnly, text); err == nil {
		return from, from.AddDate(0, 0, 1).Add(-time.Nanosecond), nil
	}
	if from, err = time.Parse(time.RFC3339, text); err == nil {
		return from.UTC(), from.UTC(), nil
	}
	return from, to, fmt.Errorf("%q is not a day such as 2027-03-15, or a time such as 2027-03-15T09:30:00Z", text)
}

// Moment returns the time to record for a decision of that day, which is as
// [ParseDay] takes it, or "" for now.
func Moment(day string) (time.Time, error) {
	now := time.Now().UTC().Truncate(time.Second)
	if day == "" {
		return now, nil
	}
	from, to, err := ParseDay(day)
	switch {
	case err != nil:
		return now, err
	case from.After(now):
		return now, fmt.Errorf("%s is in the future, by UTC", day)
	case to.After(now):
		return now, nil
	}
	return from, nil
}
