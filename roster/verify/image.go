package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim"
	"github.com/rollcall/rollcall/roster/extract"
)

// A source is opened once, and read once for each way that it is started.
type source struct {
	*run
	name string

	opened *extract.Source
	// config is that of one platform, or empty if there is none to be had.
	config   v1.ImageConfig
	err      error
	readings map[string]*reading
}

// A reading is what one launch gives, for each platform.
type reading struct {
	launch  claim.Launch
	servers []*extract.Server
	err     error
}

func (s *source) open(ctx context.Context) {
	if s.readings != nil {
		return
	}
	s.readings = map[string]*reading{}
	s.opened, s.err = s.reader.Open(ctx, s.name, s.Options)
	if s.err != nil || s.opened.Root == nil {
		return
	}
	platform := s.Platform
	if platform == extract.AllPlatforms {
		platform = ""
	}
	image, err := s.opened.Root.Image(ctx, platform)
	var config *v1.Image
	if err == nil {
		config, err = image.Config(ctx)
	}
	if err == nil {
		s.config = config.Config
	} else if s.Platform != extract.AllPlatforms {
		s.err = err
	}
}

// read starts the server as a record says, unless the caller says otherwise.
func (s *source) read(ctx context.Context, launch claim.Launch) *reading {
	if s.err != nil {
		return &reading{err: s.err}
	}
	opts := s.Options
	if s.opened.Kind == extract.Image {
		launch = launch.With(opts.Env, opts.Args)
		opts.Env, opts.Args = launch.Env, launch.Args(s.config.Cmd)
		opts.Public = slices.Concat(opts.Public, launch.Public())
		if opts.Entrypoint == nil {
			opts.Entrypoint = launch.Entrypoint
		}
		if opts.WorkingDir == "" {
			opts.WorkingDir = launch.WorkingDir
		}
	} else {
		launch = claim.Launch{}
	}
	key := fmt.Sprintf("%#v", []any{opts.Env, opts.Args, opts.Entrypoint, opts.WorkingDir, opts.Public})
	if s.readings[key] == nil {
		servers, err := s.opened.Read(ctx, s.Platform, opts)
		s.readings[key] = &reading{servers: servers, err: err}
	}
	return &reading{launch, s.readings[key].servers, s.readings[key].err}
}

// checkImage judges the claims of the caller, of the records and of the image itself.
func (r *run) checkImage(ctx context.Context, job *imageJob) []Result {
	s := r.sources[job.source]
	s.open(ctx)
	if !r.Fix {
		defer func() { *s = source{} }()
	}
	var results []Result
	var read *reading
	check := func(base Result, claims []claim.Claim, launch claim.Launch) {
		read = s.read(ctx, launch)
		results = append(results, s.judge(base, claims, read)...)
	}
	if job.asked && r.Claims != nil {
		check(Result{}, r.Claims, claim.Launch{})
	} else if job.records == nil {
		check(Result{}, nil, claim.LaunchOfImage(s.config.Labels))
	}
	for _, record := range job.records {
		if claims := record.All(); len(claims) > 0 || s.err != nil {
			check(resultOf(record), claims, s.launchOf(ctx, record))
			continue
		}
		results = append(results, resultOf(record).because(claim.Skipped, "it claims nothing about tools"))
	}
	// An image of which nothing is claimed is not fetched.
	if read == nil && (job.asked || claim.OfImage(s.config.Labels) != nil) {
		check(Result{}, nil, job.records[0].LaunchOf(job.source))
	}
	if read == nil || read.err != nil {
		return results
	}
	var signed []Result
	for _, server := range read.servers {
		if s.opened.Signer != "" {
			signed = append(signed, Result{Format: SignatureFormat, Image: imageOf(server.Roster), own: true}.because(claim.Holds, "signed by "+s.opened.Signer))
		}
	}
	return slices.Concat(signed, results, s.checkOwn(ctx, read))
}

// launchOf returns how to start the server for a record. A page's examples may show
// one mode of a server that it describes in general, so they alone refute nothing.
func (s *source) launchOf(ctx context.Context, record *claim.Record) claim.Launch {
	launch := record.LaunchOf(s.name)
	isFalse := func(r Result) bool { return r.Outcome == claim.False }
	if record.Format != claim.Readme || !slices.ContainsFunc(s.judge(Result{}, record.Claims, s.read(ctx, launch)), isFalse) {
		return launch
	}
	isIncomplete := func(server *extract.Server) bool { return server.Roster.Status != roster.Complete }
	if bare := s.read(ctx, launch.Bare()); bare.err != nil || slices.ContainsFunc(bare.servers, isIncomplete) {
		return launch
	}
	return launch.Bare()
}

// checkOwn judges what an image says of itself. That is about no record's launch,
// so one that does not bear it out refutes nothing.
func (s *source) checkOwn(ctx context.Context, read *reading) []Result {
	judge := func(read *reading) []Result {
		if read.err != nil {
			return s.judge(Result{}, nil, read)
		}
		var results []Result
		for _, server := range read.servers {
			claims := claim.OfImage(labelsOf(server))
			if c, _, wrong := claim.CheckNamedList(server.Roster); wrong {
				claims = append(claims, c)
			}
			results = append(results, s.judge(Result{own: true}, claims, &reading{launch: read.launch, servers: []*extract.Server{server}})...)
		}
		return results
	}
	results := judge(read)
	if slices.ContainsFunc(results, func(r Result) bool { return r.Outcome != claim.Holds }) {
		return judge(s.read(ctx, claim.LaunchOfImage(s.config.Labels)))
	}
	return results
}

// judge returns a result like base for each claim and platform.
func (s *source) judge(base Result, claims []claim.Claim, read *reading) []Result {
	base.Launch = read.launch
	if read.err != nil {
		base.Image.Reference = extract.Name(s.name)
		return []Result{base.failed(read.err)}
	}
	var results []Result
	for _, server := range read.servers {
		found := server.Roster
		judge := claim.Judge{Roster: found, Labels: labelsOf(server), Strict: s.Strict, Unsure: read.launch.Unread != nil}
		for i, v := range judge.Check(claims) {
			c, result := &claims[i], base
			result.Path, result.Line, result.Claim, result.Claimed, result.Verdict = c.Path, c.Line, c, c.String(), v
			result.Image, result.Reading = imageOf(found), found.Reading
			if c.Kind == claim.Count || c.Kind == claim.List {
				result.Gaps, result.Assumptions = found.Gaps, found.Assumptions
			}
			if v.Outcome == claim.Unknown {
				result.Hint = hintFor(found, read.launch)
			}
			if s.Fix {
				result.judged = &claim.Case{Record: base.record, Claim: *c, Verdict: v, Judge: judge}
			}
			results = append(results, result)
		}
	}
	return results
}

func hintFor(found *roster.Roster, launch claim.Launch) string {
	switch {
	case found.Hint != "":
		return found.Hint
	case launch.Unread != nil:
		return strings.Join(launch.Unread, " and ") + " could not be applied"
	case found.Status == roster.Complete && !found.OptionalComplete:
		return "if a setting switches more tools on, give it with --env or after --"
	}
	return ""
}

func labelsOf(server *extract.Server) map[string]string {
	if server.Config == nil {
		return nil
	}
	return server.Config.Config.Labels
}

func imageOf(r *roster.Roster) roster.Image {
	image := r.Image
	image.Layers = nil
	return image
}
