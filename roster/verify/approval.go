package verify

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim"
	"github.com/rollcall/rollcall/roster/lock"
)

// A pinJob is one approval, and the image to try in place of its own.
type pinJob struct {
	path      string
	file      *lock.File
	server    *lock.Server
	candidate *ociread.Reference
}

// checkApproval holds an approval against its image, read as it was read then.
func (r *run) checkApproval(ctx context.Context, job pinJob) Result {
	a, now := &job.server.Approval, time.Now()
	result := Result{
		Server: job.server.Name, Format: LockFormat, Path: job.path, Line: job.server.Line,
		Claimed: approvalWords(a), Image: roster.Image{Reference: a.Image.Reference},
	}
	if a.Withdrawn(now) {
		result = result.because(claim.Skipped, "the approval was withdrawn on "+day(a.WithdrawnAt))
		if job.candidate != nil {
			result.Outcome = claim.False
		}
		return result
	}
	res := job.file.Check(ctx, a, lock.Query{Candidate: job.candidate, Reader: r.reader, Options: r.Options, Platform: r.Platform, Now: now})
	result.Image, result.Difference, result.Notes = res.Image, res.Difference, res.Notes
	result.Image.Layers = nil
	switch {
	case res.Err != nil:
		result = result.failed(res.Err)
	case r.Options.Verify != nil:
		result.Notes = append(result.Notes, "its signature is verified")
	case a.Image.Signer != "" && job.candidate != nil:
		result.Notes = append(result.Notes, "the approved image was signed by "+a.Image.Signer+", but this one's signature was not asked for")
	}
	switch {
	case res.Failures != nil && !isIntegrity(res.Err):
		if res.Err != nil {
			result.Notes = append(result.Notes, result.Reason)
		}
		result.Hint = "review the change, and approve it with rollcall pin"
		return result.because(claim.False, strings.Join(res.Failures, "; "))
	case res.Err != nil:
		return result
	case res.Doubts != nil:
		return result.because(claim.Unknown, strings.Join(res.Doubts, "; "))
	}
	return result.because(claim.Holds, "the interface is as approved; the next review is due on "+day(a.Due()))
}

// record shows an approval as the claims that it makes.
func (job pinJob) record() *claim.Record {
	s := job.server
	record := &claim.Record{
		Format: LockFormat, Path: job.path, Line: s.Line, Name: s.Name,
		Images: []claim.Image{{Reference: s.Image.Reference}}, Claims: []claim.Claim{}, Notes: []string{approvalWords(&s.Approval)},
	}
	if !s.WithdrawnAt.IsZero() {
		record.Notes = []string{"withdrawn on " + day(s.WithdrawnAt)}
		return record
	}
	if !s.IsHosted() {
		record.Claims = append(record.Claims, claim.Claim{Kind: claim.Digest, Value: s.Image.Digest})
	}
	var names []string
	for _, tool := range s.Tools {
		names = append(names, tool.Name)
	}
	record.Claims = append(record.Claims, claim.NewList(claim.Exact, names))
	for i := range record.Claims {
		record.Claims[i].Path, record.Claims[i].Line = job.path, s.Line
	}
	return record
}

func approvalWords(a *lock.Approval) string {
	return fmt.Sprintf("%s, approved by %s on %s", english.Plural(len(a.Tools), "tool", ""), a.Approver, day(a.ApprovedAt))
}

func day(t time.Time) string {
	return t.UTC().Format(time.DateOnly)
}
