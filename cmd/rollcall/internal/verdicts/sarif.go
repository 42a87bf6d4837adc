package verdicts

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/sarif"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim"
	"github.com/rollcall/rollcall/roster/verify"
)

var rules = []sarif.Rule{
	{ID: "false-claim", Summary: "A claim about a server is not true of its image.", Help: "The image declares other tools than are claimed. rollcall verify --fix rewrites counts and lists."},
	{ID: "approval-lapsed", Summary: "An approval no longer holds.", Help: "The image or its tools have changed, or the review is overdue. Review it, and approve it again with rollcall pin."},
	{ID: "undecided", Summary: "A claim could be neither confirmed nor refuted.", Help: "The image's tools are not all known, or the claim leads to no image."},
	{ID: "not-read", Summary: "A file or an image could not be read."},
	{ID: "definition-differs", Summary: "A claim words a tool otherwise than the image does.", Help: "This fails a run only under --strict."},
}

// SARIF leaves out the claims that hold, as scanning services expect.
func SARIF(w io.Writer, report *verify.Report, version string) error {
	var findings []sarif.Result
	if report.Empty {
		findings = append(findings, sarif.Result{Rule: "undecided", Level: sarif.Warning, Message: summary(report)})
		if last := len(report.Results) - 1; last >= 0 {
			findings[0].Path, findings[0].Subject = report.Results[last].Path, report.Results[last].Image.Reference
		}
	}
	for _, r := range report.Results {
		findings = append(findings, findingsOf(r)...)
	}
	return sarif.Write(w, version, rules, findings)
}

func findingsOf(r verify.Result) []sarif.Result {
	var findings []sarif.Result
	subject := cmp.Or(r.Image.Reference, r.Server)
	add := func(rule string, level sarif.Level, parts ...string) {
		message := strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "; ")
		finding := sarif.Result{Rule: rule, Level: level, Message: strings.TrimPrefix(subject+": "+message, ": "), Path: r.Path, Line: r.Line, Subject: subject}
		if r.Image.ManifestDigest != "" {
			finding.Properties = map[string]any{"image": r.Image}
			if !r.Launch.IsZero() {
				finding.Properties["launch"] = r.Launch
			}
		}
		findings = append(findings, finding)
	}
	parts := []string{sentence(r)}
	if r.Path == "" && r.Claim != nil {
		parts[0] = place(r) + " " + parts[0]
	}
	for _, f := range names(r) {
		parts = append(parts, f.Name+": "+f.Words[0].Text)
	}
	switch {
	case r.Outcome == claim.False && r.Format == verify.LockFormat:
		add("approval-lapsed", sarif.Error, parts[0], changedTools(r.Difference))
	case r.Outcome == claim.False:
		add("false-claim", sarif.Error, parts...)
	case r.Outcome == claim.Unknown:
		add("undecided", sarif.Warning, parts...)
	case r.Outcome == verify.Error:
		add("not-read", sarif.Error, parts...)
	}
	for _, d := range r.Differences {
		add("definition-differs", sarif.Note, fmt.Sprintf("%s of %s: claimed %q, found %q", d.Field, d.Tool, d.Claimed, d.Found))
	}
	return findings
}

func changedTools(d *roster.Difference) string {
	if d == nil {
		return ""
	}
	var parts []string
	for _, entry := range changes.Entries(d, changes.Brief) {
		parts = append(parts, fmt.Sprint(entry.Kind, " ", cmp.Or(entry.Tool, "instructions")))
	}
	return strings.Join(parts, ", ")
}
