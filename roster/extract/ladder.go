package extract

import (
	"context"
	"errors"
	"fmt"
	"slices"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/live"
	"github.com/rollcall/rollcall/roster/static"
	"github.com/rollcall/rollcall/tarwalk"
)

// sandboxesAtOnce is small because each holds its whole image in memory.
const sandboxesAtOnce = 2

// A job is the reading of one platform's image.
type job struct {
	*Reader
	opts   Options
	image  *ociread.Image
	config *v1.Image
	files  *tarwalk.FS
	// gate hashes the blobs again. Cached layers were verified once, so their source
	// is read meanwhile. No code runs, and nothing is returned, until it has passed.
	gate errgroup.Group
	// recalled is set if the answer rests on all layers, as an earlier run read them.
	recalled bool
}

// Read returns the roster of one platform's image, by the reading that
// [Options.Reading] chooses.
func (r *Reader) Read(ctx context.Context, img *ociread.Image, opts Options) (*roster.Roster, error) {
	j := &job{Reader: r, opts: opts, image: img}
	// A registry is trusted still to hold what is cached, except by a gate. A local
	// blob costs little to hash, and is easily changed.
	trusting := !opts.Gate && !img.Root.Source.Local() && opts.Reading != roster.Live
	finished := []any{opts.Reading, opts.Marker, opts.File, opts.AllLayers, img.Root.Reference.Tag}
	result := &roster.Roster{}
	var err error
	if !trusting || !j.recall(result, finished) {
		if result, err = j.read(ctx); err != nil {
			return nil, err
		}
		// A static gap may come of a limit on time, which another run need not reach.
		if trusting && result.Status == roster.Complete {
			j.remember(result, finished)
		}
	}
	image := &result.Image
	image.Reference, image.IndexDigest, image.ManifestDigest = img.Root.Reference.String(), img.Root.IndexDigest().String(), img.Descriptor.Digest.String()
	if image.Platform, err = img.Platform(ctx); err != nil {
		return nil, err
	}
	return result, nil
}

func (j *job) read(ctx context.Context) (*roster.Roster, error) {
	isLive := j.opts.Reading == roster.Live
	if isLive {
		// This spares the download of an image that there is no sandbox for.
		config, err := j.image.Config(ctx)
		if err == nil {
			err = live.Available(config.Platform)
		}
		if err != nil {
			return nil, err
		}
	}
	var err error
	if j.files, err = j.Reader.files(ctx, j.image, FileOptions{AllLayers: j.opts.Gate || j.opts.AllLayers || isLive}, true); err != nil {
		return nil, err
	}
	defer j.files.Close()
	config, err := j.image.Config(ctx)
	if err != nil {
		return nil, err
	}
	j.config = j.opts.apply(*config)
	if j.opts.Gate {
		j.gate.Go(func() error { return j.recheck(ctx, j.image) })
	}
	result, err := j.climb(ctx)
	if err := Gravest(j.gate.Wait(), err); err != nil {
		return nil, err
	}
	nameLayers(result, j.files)
	for _, layer := range j.files.Layers() {
		result.Image.Layers = append(result.Image.Layers, roster.Layer{Digest: layer.Digest.String(), Size: layer.Size, Read: layer.Read || j.recalled})
	}
	return result, nil
}

func (j *job) climb(ctx context.Context) (*roster.Roster, error) {
	if j.opts.Reading == roster.Live {
		return j.readLive(ctx)
	}
	declared, err := j.readSource(ctx)
	switch {
	case err != nil:
		return nil, err
	case j.opts.Reading == roster.Static:
		if declared.Hint != "" && !slices.ContainsFunc(declared.Gaps, needsNetwork) {
			declared.Hint = "without --static, the server is run in the emulator and asked"
		}
		return declared, nil
	case j.opts.Reading == "" && declared.Status == roster.Complete && !j.restsOnList(declared):
		return declared, nil
	case j.opts.Reading == "" && declared.Status == roster.Absent && slices.ContainsFunc(declared.Gaps, needsNetwork):
		return declared, nil // it only relays another server
	}
	if err := j.gate.Wait(); err != nil {
		return nil, err
	}
	answer, err := j.emulate(ctx)
	if err != nil {
		return nil, err
	}
	if answer.Served == nil && j.opts.Reading == "" && j.restsOnList(declared) {
		return declared, nil
	}
	if answer.Served == nil {
		declared.Gaps = append(declared.Gaps, roster.Gap{Reason: "the emulator got no answer: " + answer.Failure})
		declared.Hint = answer.Hint
		return declared, nil
	}
	live.Compare(answer.Served, declared, j.image.Root.Reference.Tag)
	adopt(answer.Served, declared)
	return answer.Served, nil
}

// restsOnList reports whether a roster is a named list that the user did not ask
// for. That is the author's word, so a server that answers is believed instead.
func (j *job) restsOnList(r *roster.Roster) bool {
	return r.IsNamedList() && j.opts.Marker == "" && j.opts.File == ""
}

func (j *job) readSource(ctx context.Context) (declared *roster.Roster, err error) {
	err = j.memory.spend(ctx, func(reserve func(int64) error) error {
		declared, err = static.Read(ctx, j.files, j.config.Config, static.Options{
			Env: j.opts.Env, Args: j.opts.Args, Marker: j.opts.Marker, File: j.opts.File,
			Mounts: j.opts.Mounts, Public: j.opts.Public, Reserve: reserve,
		})
		return err
	})
	return declared, err
}

func (j *job) server() live.Image {
	return live.Image{Files: j.files, Config: j.config, Env: j.opts.Env, Args: j.opts.Args, Mounts: j.opts.Mounts, Public: j.opts.Public}
}

// readLive runs the server in the sandbox, and meanwhile reads its source.
func (j *job) readLive(ctx context.Context) (*roster.Roster, error) {
	if err := j.gate.Wait(); err != nil {
		return nil, err
	}
	select {
	case j.sandboxes <- struct{}{}:
		defer func() { <-j.sandboxes }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	var served, declared *roster.Roster
	var unread error
	group, both := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		served, err = live.ReadImage(both, j.server(), j.opts.Session)
		return err
	})
	group.Go(func() error {
		declared, unread = j.readSource(both)
		return context.Cause(ctx)
	})
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("%s: %w", j.image.Root.Reference, err)
	}
	if unread != nil {
		served.Live.Notes = append(served.Live.Notes, "the source could not be read: "+unread.Error())
		declared = roster.New(roster.Static)
	}
	live.Compare(served, declared, j.image.Root.Reference.Tag)
	return served, nil
}

// An answer is what came of an emulation: a roster, or why there is none.
type answer struct {
	Served        *roster.Roster
	Failure, Hint string
}

// emulate returns an error only for what says nothing of the server, such as a
// layer that cannot be had.
func (j *job) emulate(ctx context.Context) (answer, error) {
	if err := live.CanEmulate(j.config.Platform); err != nil {
		return failure(err), nil
	}
	var result answer
	j.recalled = j.recall(&result, "emulated")
	if !j.recalled || j.image.Root.Source.Local() {
		if err := j.files.Load(); err != nil {
			return answer{}, err
		}
	}
	if j.recalled {
		return result, nil
	}
	err := j.memory.spend(ctx, func(reserve func(int64) error) (err error) {
		opts := j.opts.Session
		opts.Reserve = reserve
		if j.Reader.config.Emulating != nil {
			var done func()
			opts.Progress, done = j.Reader.config.Emulating(j.image.Root.Reference.String())
			defer done()
		}
		result.Served, err = live.Emulate(ctx, j.server(), opts)
		if _, unanswered := errors.AsType[*live.Error](err); unanswered && ctx.Err() == nil {
			result, err = failure(err), nil
		}
		return err
	})
	if err == nil {
		j.remember(result, "emulated")
	}
	return result, err
}

func failure(err error) answer {
	known, _ := errors.AsType[*live.Error](err)
	return answer{Failure: err.Error(), Hint: known.Advice}
}

// adopt adds to an emulated roster what only the source can tell.
func adopt(served, declared *roster.Roster) {
	served.NamedList, served.Server.Source, served.Server.Libraries = declared.NamedList, declared.Server.Source, declared.Server.Libraries
	if served.NamedList != nil {
		served.NamedList.Adopted = false
	}
	listed := nameSet(served.Tools, served.PossibleTools)
	for _, tool := range declared.OptionalTools {
		if !listed[tool.Name] {
			served.OptionalTools = append(served.OptionalTools, tool)
		}
	}
	certain := nameSet(declared.Tools)
	isUncertain := func(tool roster.Tool) bool { return !certain[tool.Name] }
	agree := declared.Status == roster.Complete && len(listed) == len(certain) && !slices.ContainsFunc(served.Tools, isUncertain)
	served.OptionalComplete = agree && declared.OptionalComplete

	remote := slices.DeleteFunc(slices.Clone(declared.Gaps), func(gap roster.Gap) bool { return !needsNetwork(gap) })
	if len(remote) == 0 {
		return
	}
	// What was served for want of a network may not be served with one.
	served.Status, served.Gaps = roster.Partial, append(served.Gaps, remote...)
	served.Hint = "its tools depend on a network, which no reading of an image has; name the URL of the running server instead"
	for _, tool := range served.Tools {
		if isUncertain(tool) {
			served.PossibleTools = append(served.PossibleTools, tool)
		}
	}
	served.Tools = slices.DeleteFunc(served.Tools, isUncertain)
	for _, tool := range slices.Concat(declared.Tools, declared.PossibleTools) {
		if !listed[tool.Name] {
			served.PossibleTools = append(served.PossibleTools, tool)
		}
	}
}

func needsNetwork(gap roster.Gap) bool { return gap.Network }

func nameSet(lists ...[]roster.Tool) map[string]bool {
	names := map[string]bool{}
	for _, tool := range slices.Concat(lists...) {
		names[tool.Name] = true
	}
	return names
}
