package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/lock"
)

// decisionFlags are what a reviewer says of a server and its tools. What they
// leave out stays as it was approved before.
type decisionFlags struct {
	approver, note, credentials, date   string
	reviewEvery                         string
	backs                               []string
	trust, transport                    *string
	publisher, artefact, endpoint       *string
	classes, expose, hide               []string
	privateData, outsideContent, egress []string

	changed func(flag string) bool
}

func (f *decisionFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.changed = flags.Changed
	flags.StringVar(&f.approver, "approver", "", "the `name` of the person who approves")
	flags.StringVar(&f.date, "date", "", "record an approval that was given on this earlier `day`, as 2027-03-15")
	f.trust = choiceFlag(cmd, "trust", "who stands behind the server:", string(lock.Community), string(lock.Vendor), string(lock.FirstParty))
	flags.StringVar(&f.reviewEvery, "review-every", "", "the approval lasts this many `days` (default 90, 180 or 365, by --trust)")
	standings := []string{string(lock.Deferred), string(lock.Confirmed)}
	f.publisher = choiceFlag(cmd, "publisher", "the check of who publishes it is", standings...)
	f.artefact = choiceFlag(cmd, "artefact", "the check that the image is theirs is", standings...)
	f.endpoint = choiceFlag(cmd, "endpoint", "the check of what it connects to is", standings...)
	f.transport = choiceFlag(cmd, "transport", "clients reach it by", lock.UnknownTransport, "stdio", "http", "sse")
	flags.StringVar(&f.credentials, "credentials", "", "`text` on which credentials it holds, where, and what they reach")
	flags.StringSliceVar(&f.backs, "backs", nil, "the `endpoints` or agents that it backs")
	flags.StringVar(&f.note, "note", "", "any other `text` to keep with this approval")
	flags.StringSliceVar(&f.classes, "class", nil, "class tools, as `TOOL=CLASS`: read, write or destructive; TOOL may be a pattern such as 'get_*'")
	flags.StringSliceVar(&f.expose, "expose", nil, "let agents have these `tools`")
	flags.StringSliceVar(&f.hide, "hide", nil, "keep these `tools` from agents, even if --expose matches them")
	flags.StringSliceVar(&f.privateData, "private-data", nil, "mark `tools` that read private data; TOOL=no says that one does not")
	flags.StringSliceVar(&f.outsideContent, "outside-content", nil, "mark `tools` that return what outsiders wrote; TOOL=no likewise")
	flags.StringSliceVar(&f.egress, "egress", nil, "mark `tools` that can send data out; TOOL=no likewise")
}

// check finds what is wrong with the flags before any image is read.
func (f *decisionFlags) check(cmd *cobra.Command) error {
	if strings.TrimSpace(f.approver) == "" {
		return usageErrorf(cmd, "missing --approver NAME")
	}
	if _, err := f.moment(); err != nil {
		return usageErrorf(cmd, "%w", err)
	}
	if _, err := f.days(); err != nil && f.changed("review-every") {
		return usageErrorf(cmd, "--review-every %q is not a number of days", f.reviewEvery)
	}
	if _, err := f.toolEdits(); err != nil {
		return usageErrorf(cmd, "%w", err)
	}
	return nil
}

func (f *decisionFlags) days() (int, error) {
	return strconv.Atoi(strings.TrimSuffix(f.reviewEvery, "d"))
}

// moment returns the time of the approval.
func (f *decisionFlags) moment() (time.Time, error) {
	now := time.Now().UTC().Truncate(time.Second)
	if f.date == "" {
		return now, nil
	}
	from, to, err := parseDay("--date", f.date)
	switch {
	case err != nil:
		return now, err
	case from.After(now):
		return now, fmt.Errorf("--date %s is in the future, by UTC", f.date)
	case to.After(now):
		return now, nil
	}
	return from, nil
}

// A toolEdit is one decision about the tools that match a pattern.
type toolEdit struct {
	flag, pattern string
	apply         func(*lock.Tool)
}

func (f *decisionFlags) toolEdits() ([]toolEdit, error) {
	var edits []toolEdit
	for _, value := range f.classes {
		pattern, word, _ := strings.Cut(value, "=")
		class := roster.Class(strings.ToLower(word))
		if class.Rank() < 0 {
			return nil, fmt.Errorf("--class %q does not end in =read, =write or =destructive", value)
		}
		edits = append(edits, toolEdit{"--class", pattern, func(t *lock.Tool) { t.Class, t.ClassFrom = class, lock.ByReviewer }})
	}
	for _, pattern := range f.expose {
		edits = append(edits, toolEdit{"--expose", pattern, func(t *lock.Tool) { t.Exposed = true }})
	}
	for _, pattern := range f.hide {
		edits = append(edits, toolEdit{"--hide", pattern, func(t *lock.Tool) { t.Exposed = false }})
	}
	for _, mark := range []struct {
		flag   string
		values []string
		set    func(*lock.Tool, *bool)
	}{
		{"--private-data", f.privateData, func(t *lock.Tool, to *bool) { t.PrivateData = to }},
		{"--outside-content", f.outsideContent, func(t *lock.Tool, to *bool) { t.OutsideContent = to }},
		{"--egress", f.egress, func(t *lock.Tool, to *bool) { t.Egress = to }},
	} {
		for _, value := range mark.values {
			pattern, word, _ := strings.Cut(value, "=")
			answer, known := map[string]bool{"": true, "yes": true, "true": true, "no": false, "false": false}[strings.ToLower(word)]
			if !known {
				return nil, fmt.Errorf("%s %q does not end in =yes or =no", mark.flag, value)
			}
			edits = append(edits, toolEdit{mark.flag, pattern, func(t *lock.Tool) { mark.set(t, &answer) }})
		}
	}
	return edits, nil
}

// apply completes a draft. The flags have passed check.
func (f *decisionFlags) apply(a *lock.Approval) error {
	a.Approver, a.Note = strings.TrimSpace(f.approver), f.note
	a.ApprovedAt, _ = f.moment()
	if f.changed("trust") && a.Trust != lock.Trust(*f.trust) {
		a.Trust = lock.Trust(*f.trust)
		a.ReviewEveryDays = a.Trust.ReviewEveryDays()
	}
	for flag, set := range map[string]func(){
		"review-every": func() { a.ReviewEveryDays, _ = f.days() },
		"publisher":    func() { a.Publisher = lock.Standing(*f.publisher) },
		"artefact":     func() { a.Artefact = lock.Standing(*f.artefact) },
		"endpoint":     func() { a.Endpoint = lock.Standing(*f.endpoint) },
		"transport":    func() { a.Transport = *f.transport },
		"credentials":  func() { a.Credentials = f.credentials },
		"backs":        func() { a.Endpoints = append([]string{}, f.backs...) },
	} {
		if f.changed(flag) {
			set()
		}
	}
	edits, _ := f.toolEdits()
	for _, edit := range edits {
		if err := a.Edit(strings.TrimSpace(edit.pattern), edit.apply); err != nil {
			return withHint(fmt.Errorf("%s: %w", edit.flag, err), "rollcall tools %s lists them", a.Image.Reference)
		}
	}
	return nil
}
