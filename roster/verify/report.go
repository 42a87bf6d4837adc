package verify

import (
	"errors"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim"
)

// Error is the outcome of a file or an image that could not be read.
const Error claim.Outcome = "error"

// The formats of results that are not about a record.
const (
	LockFormat      claim.Format = "lock"
	SignatureFormat claim.Format = "signature"
)

// A Result is the verdict on one claim or approval, or else why a file or a record
// got none.
type Result struct {
	claim.Verdict
	// Server is the name that the record goes by.
	Server string       `json:"server,omitempty"`
	Format claim.Format `json:"format,omitempty"`
	Path   string       `json:"path,omitempty"`
	Line   int          `json:"line,omitempty"`

	Claimed string       `json:"claimed,omitempty"`
	Claim   *claim.Claim `json:"claim,omitempty"`

	// Image, Launch and Reading say what was read, and how. Gaps and Assumptions are
	// those of its roster.
	Image       roster.Image   `json:"image,omitzero"`
	Launch      claim.Launch   `json:"launch,omitzero"`
	Reading     roster.Reading `json:"reading,omitempty"`
	Gaps        []roster.Gap   `json:"gaps,omitempty"`
	Assumptions []string       `json:"assumptions,omitempty"`

	// Reason stands in for Found where there is no Claim.
	Reason string `json:"reason,omitempty"`
	// Difference leads from an approved interface to the image's.
	Difference *roster.Difference `json:"difference,omitempty"`
	// NotFixed says why [Request.Fix] left a false claim as it is.
	NotFixed string   `json:"notFixed,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Hint     string   `json:"hint,omitempty"`
	// Err is why a file or an image could not be read.
	Err error `json:"-"`

	record *claim.Record
	judged *claim.Case
	// own is set for what the image says of itself.
	own bool
}

// Record returns the record that the result is about, or nil.
func (r Result) Record() *claim.Record { return r.record }

func resultOf(record *claim.Record) Result {
	return Result{Server: record.Name, Format: record.Format, Path: record.Path, Line: record.Line, Notes: record.Notes, record: record}
}

func (r Result) because(outcome claim.Outcome, reason string) Result {
	r.Outcome, r.Reason = outcome, reason
	return r
}

func (r Result) failed(err error) Result {
	r.Outcome, r.Reason, r.Err = Error, err.Error(), err
	r.Hint = roster.Hint(err)
	return r
}

func isIntegrity(err error) bool {
	_, ok := errors.AsType[*ociread.IntegrityError](err)
	return ok
}

// A Report is the outcome of a whole run. It marshals to the document that
// "rollcall verify --format json" prints.
type Report struct {
	Format int `json:"format"`
	// Verdict is [claim.Holds] only if something was checked, and nothing failed.
	Verdict claim.Outcome         `json:"verdict"`
	Counts  map[claim.Outcome]int `json:"counts"`
	Results []Result              `json:"results"`
	// Fixed holds the changes that were made to files.
	Fixed []claim.Change `json:"fixed,omitempty"`
	// Empty says that nothing was checked.
	Empty bool `json:"-"`
}

// newReport sums up. Where the caller brought claims, an image that only agrees
// with its own labels is no pass.
func newReport(results []Result, changes []claim.Change, brought bool) *Report {
	report := &Report{
		Format: roster.Format, Results: append([]Result{}, results...), Fixed: changes, Empty: true,
		Counts: map[claim.Outcome]int{claim.Holds: 0, claim.False: 0, claim.Unknown: 0, claim.Skipped: 0, Error: 0},
	}
	tampered := false
	for i, r := range results {
		report.Results[i].judged = nil
		report.Counts[r.Outcome]++
		tampered = tampered || isIntegrity(r.Err)
		if r.Outcome != claim.Skipped && (r.Outcome != claim.Holds || !r.own || !brought) {
			report.Empty = false
		}
	}
	switch {
	case report.Counts[claim.False] > 0 && !tampered:
		report.Verdict = claim.False
	case report.Counts[Error] > 0:
		report.Verdict = Error
	case report.Counts[claim.Unknown] > 0 || report.Empty:
		report.Verdict = claim.Unknown
	default:
		report.Verdict = claim.Holds
	}
	return report
}
