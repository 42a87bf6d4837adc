// Package verify holds what catalogues, READMEs and lock files say of MCP servers
// against their images, and rewrites what is false.
//
// [Run] pairs each record with its image, reads that image as the record says to
// start it, and returns a [Result] for each claim. [List] stops before it contacts
// anything.
package verify

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/roster/claim"
	"github.com/rollcall/rollcall/roster/extract"
)

// imagesInFlight overlaps the round trips of a catalogue.
const imagesInFlight = 8

// A Request says what to check, and how.
type Request struct {
	// Paths are files or folders of claims, and lock files.
	Paths []string
	// Targets are read in place of the images that the records name. If there are
	// any, no other image is contacted.
	Targets []Target
	// Claims are made of each target.
	Claims []claim.Claim

	// Platform is as [extract.Source.Read] takes it.
	Platform string
	// Options say how to read an image. Their Env and Args win over a record's. Set
	// Gate to have every blob hashed as its source serves it now.
	Options extract.Options
	// Strict makes a list false if its descriptions or parameters are stale.
	Strict bool
	// Fix rewrites false claims in their files. The results are then those of the
	// files as they are left.
	Fix bool
}

// A Target is an image, a saved roster or a hosted server.
type Target struct {
	// Name chooses the record that is called so, or names that image. If it is
	// empty, a file about one server is checked, and of a catalogue the record
	// that names Source.
	Name   string
	Source string
}

// Run checks the claims. A file or an image that cannot be read is a result of
// its own, and does not stop the rest.
func Run(ctx context.Context, reader *extract.Reader, req Request) (*Report, error) {
	p, err := newPlan(req)
	if err != nil {
		return nil, err
	}
	r := &run{Request: req, reader: reader, sources: map[string]*source{}}
	approvals, err := inParallel(ctx, p.pins, r.checkApproval)
	if err != nil {
		return nil, err
	}
	results, changes, err := r.checkImages(ctx, p)
	if err != nil {
		return nil, err
	}
	return newReport(slices.Concat(results, approvals, p.unchecked), changes, len(req.Paths)+len(req.Claims) > 0), nil
}

type run struct {
	Request
	reader *extract.Reader
	// sources keeps what was read of each, so that a fixed file is checked against
	// the same bytes.
	sources map[string]*source
}

// mostRounds bounds how often files are rewritten. A page's count bears on whether
// its list is whole, so fixing one can show that the other is false.
const mostRounds = 3

// checkImages checks, fixes and checks again. It leaves p as the files now are.
func (r *run) checkImages(ctx context.Context, p *plan) (results []Result, changes []claim.Change, err error) {
	for round := 0; ; round++ {
		for _, job := range p.jobs {
			if r.sources[job.source] == nil {
				r.sources[job.source] = &source{run: r, name: job.source}
			}
		}
		groups, err := inParallel(ctx, p.jobs, r.checkImage)
		results = slices.Concat(groups...)
		if err != nil || !r.Fix || round == mostRounds {
			return results, changes, err
		}
		made := fix(ctx, results)
		if len(made) == 0 {
			return results, changes, nil
		}
		again, err := newPlan(r.Request)
		if err != nil {
			return nil, nil, err
		}
		*p, changes = *again, append(changes, made...)
	}
}

// fix rewrites the false claims, and says in a result why one was left.
func fix(ctx context.Context, results []Result) []claim.Change {
	var cases []*claim.Case
	for _, result := range results {
		if result.judged != nil {
			cases = append(cases, result.judged)
		}
	}
	changes := claim.Fix(ctx, cases)
	for i, result := range results {
		if result.judged != nil && result.judged.Left != nil {
			results[i].NotFixed = result.judged.Left.Error()
		}
	}
	return changes
}

func inParallel[Job, Out any](ctx context.Context, jobs []Job, do func(context.Context, Job) Out) ([]Out, error) {
	outs := make([]Out, len(jobs))
	var group errgroup.Group
	group.SetLimit(imagesInFlight)
	for i := 0; i < len(jobs) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			outs[i] = do(ctx, jobs[i])
			return nil
		})
	}
	_ = group.Wait() // the jobs return no errors
	return outs, context.Cause(ctx)
}

// List returns the records that [Run] would check, and a result for each file
// that cannot be read or has none. It contacts nothing.
func List(req Request) (records []*claim.Record, problems []Result, err error) {
	req.Fix = false
	p, err := newPlan(req)
	if err != nil {
		return nil, nil, err
	}
	records = append([]*claim.Record{}, p.records...)
	for _, job := range p.pins {
		records = append(records, job.record())
	}
	if req.Claims != nil {
		records = append(records, &claim.Record{Format: "flags", Images: []claim.Image{}, Claims: req.Claims})
	}
	return records, slices.DeleteFunc(p.unchecked, func(r Result) bool { return r.Err == nil && r.Format != "" }), nil
}
