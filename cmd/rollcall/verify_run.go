package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/lock"
)

// imagesInFlight overlaps the round trips of a catalogue, and bounds its memory.
const imagesInFlight = 8

// run reads the images. A failure is the result of that image alone.
func (p *verifyPlan) run(ctx context.Context, r *reader) (*verifyReport, error) {
	results := make([][]checkResult, len(p.jobs)+len(p.pins))
	var group errgroup.Group
	group.SetLimit(imagesInFlight)
	for i := range results {
		group.Go(func() error {
			if i < len(p.jobs) {
				results[i] = p.checkImage(ctx, r, p.jobs[i])
			} else {
				results[i] = []checkResult{p.pins[i-len(p.jobs)].check(ctx, r)}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return newVerifyReport(append(slices.Concat(results...), p.unchecked...), p.hasFiles || p.given != nil), nil
}

// A specimen is one platform of an image.
type specimen struct {
	roster *roster.Roster
	labels map[string]string
	signer string
}

// platformImages opens the image of a platform, or of each.
func platformImages(ctx context.Context, root *ociread.Root, platform string) ([]*ociread.Image, error) {
	if platform != extract.AllPlatforms {
		image, err := root.Image(ctx, platform)
		return []*ociread.Image{image}, err
	}
	children, err := root.Platforms(ctx)
	if err != nil {
		return nil, err
	}
	if len(children) == 0 {
		return nil, &ociread.PlatformError{Reference: root.Reference, Wanted: ociread.DefaultPlatform}
	}
	images := make([]*ociread.Image, len(children))
	for i, child := range children {
		if images[i], err = root.Open(ctx, child); err != nil {
			return nil, err
		}
	}
	return images, nil
}

// specimens reads each platform that was asked for. If nothing is claimed, it
// reads the layers only of an image whose labels claim something.
func (r *reader) specimens(ctx context.Context, source string, claimed bool) ([]specimen, error) {
	var specimens []specimen
	ref, err := ociread.ParseReference(source)
	if err != nil {
		if r.verifier != nil {
			return nil, withHint(err, "only an image has a signature to verify")
		}
		// A saved roster has no labels.
		rosters, err := r.rosters(ctx, source)
		for _, one := range rosters {
			specimens = append(specimens, specimen{roster: one})
		}
		return specimens, err
	}
	root, err := r.client.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	signer, err := r.signer(ctx, root)
	if err != nil {
		return nil, err
	}
	images, err := platformImages(ctx, root, r.platform)
	if err != nil {
		return nil, err
	}
	for _, image := range images {
		if !claimed {
			if config, err := image.Config(ctx); err == nil && claim.OfImage(config.Config.Labels) == nil {
				continue
			}
		}
		one, err := r.extract.Read(ctx, image, r.options)
		if err != nil {
			return nil, err
		}
		config, err := image.Config(ctx)
		if err != nil {
			return nil, err
		}
		specimens = append(specimens, specimen{one, config.Config.Labels, signer})
	}
	return specimens, nil
}

func (p *verifyPlan) checkImage(ctx context.Context, r *reader, job *imageJob) []checkResult {
	claimed := job.asked || slices.ContainsFunc(job.records, func(record *claim.Record) bool { return len(record.All()) > 0 })
	specimens, err := r.specimens(ctx, job.image, claimed)
	var results []checkResult
	if err != nil {
		for _, record := range job.records {
			results = append(results, resultOf(record).failed(err))
		}
		if results == nil {
			results = append(results, checkResult{}.failed(err))
		}
		for i := range results {
			results[i].Image.Reference = job.image
		}
		return results
	}
	for _, s := range specimens {
		results = append(results, s.check(p.given, job.records)...)
	}
	for _, record := range job.records {
		if len(record.All()) == 0 {
			result := resultOf(record)
			result.Outcome, result.Reason = claim.Skipped, "it claims nothing about tools"
			results = append(results, result)
		}
	}
	return results
}

// check judges the claims of flags, of files and of the image itself.
func (s specimen) check(given []claim.Claim, records []*claim.Record) []checkResult {
	var results []checkResult
	add := func(result checkResult, c claim.Claim, v claim.Verdict) {
		result.Path, result.Line, result.Claim, result.Claimed, result.Verdict = c.Path, c.Line, &c, c.String(), v
		result.Image = s.roster.Image
		result.Image.Layers = nil
		if v.Outcome == claim.Unknown {
			result.Hint = s.roster.Hint
		}
		results = append(results, result)
	}
	if s.signer != "" {
		results = append(results, signedResult(s.roster.Image, s.signer))
	}
	for _, c := range given {
		add(checkResult{}, c, claim.Check(c, s.roster, s.labels))
	}
	for _, record := range records {
		for _, c := range record.All() {
			result, v := resultOf(record), claim.Check(c, s.roster, s.labels)
			if v.Outcome == claim.False && c.Kind != claim.Name && record.HasArgs {
				result.Hint = "the record starts the server with arguments; to apply them, give them after --"
			}
			add(result, c, v)
		}
	}
	for _, c := range claim.OfImage(s.labels) {
		add(checkResult{own: true}, c, claim.Check(c, s.roster, s.labels))
	}
	if c, v, wrong := claim.CheckNamedList(s.roster); wrong {
		add(checkResult{own: true}, c, v)
	}
	return results
}

// check holds an approval against its image, read as it was read then.
func (job pinJob) check(ctx context.Context, r *reader) checkResult {
	a, now := &job.server.Approval, time.Now()
	result := checkResult{
		Server: job.server.Name, Format: lockFormat, Path: job.path, Line: job.server.Line,
		Claimed: approvalWords(a), Image: roster.Image{Reference: a.Image.Reference},
	}
	if a.Withdrawn(now) {
		result.Outcome, result.Reason = claim.Skipped, "the approval was withdrawn on "+day(a.WithdrawnAt)
		if job.candidate != nil {
			result.Outcome = claim.False
		}
		return result
	}
	options := r.options
	if r.verifier != nil {
		options.Verify = r.verifier.Signer
	}
	res := job.file.Check(ctx, a, lock.Query{Candidate: job.candidate, Reader: r.extract, Options: options, Platform: r.platform, Now: now})
	result.Image, result.Difference, result.Notes = res.Image, res.Difference, res.Notes
	result.Image.Layers = nil
	switch {
	case res.Err != nil:
		result = result.failed(res.Err)
	case r.verifier != nil:
		result.Notes = append(result.Notes, "its signature is verified")
	case a.Image.Signer != "" && job.candidate != nil:
		result.Notes = append(result.Notes, "the approved image was signed by "+a.Image.Signer+", but this one's signature was not asked for")
	}
	switch {
	case res.Failures != nil && result.code != exitIntegrity:
		if res.Err != nil {
			result.Notes = append(result.Notes, result.Reason)
		}
		result.Outcome, result.code, result.Reason = claim.False, exitOK, strings.Join(res.Failures, "; ")
		result.Hint = "review the change, and approve it with rollcall pin"
	case res.Err != nil:
	case res.Doubts != nil:
		result.Outcome, result.Reason = claim.Unknown, strings.Join(res.Doubts, "; ")
	default:
		result.Outcome, result.Reason = claim.Holds, "the interface is as approved; the next review is due on "+day(a.Due())
	}
	return result
}

func approvalWords(a *lock.Approval) string {
	return fmt.Sprintf("%s, approved by %s on %s", term.Count(len(a.Tools), "tool"), a.Approver, day(a.ApprovedAt))
}

func day(t time.Time) string {
	return t.UTC().Format(time.DateOnly)
}
