package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/lock"
)

const imagesAtOnce = 4

// A Request says what to review.
type Request struct {
	// Sources are as [extract.Reader.Open] takes them, and Configs are paths.
	Sources, Configs []string
	// Platform and Options apply to every image, but for how a config launches its own.
	Platform string
	Options  extract.Options
	// Lock may be nil.
	Lock *lock.File
}

// Read gathers what [Review] needs. Of a config's entries it reads only images.
// The servers' files last as long as the reader.
//
// It fails only if there is nothing to report: one image that cannot be read does
// not stop the rest.
func Read(ctx context.Context, reader *extract.Reader, req Request) ([]Server, error) {
	var wanted []Server
	for _, source := range req.Sources {
		wanted = append(wanted, Server{Name: extract.Name(source), Lock: req.Lock})
	}
	for _, path := range req.Configs {
		launches, err := ReadConfig(path)
		if err != nil {
			return nil, err
		}
		for _, launch := range launches {
			wanted = append(wanted, Server{Name: launch.Name, Launch: launch, Lock: req.Lock})
		}
	}
	var group errgroup.Group
	group.SetLimit(imagesAtOnce)
	read := make([][]Server, len(wanted))
	for i, server := range wanted {
		group.Go(func() error {
			if server.Launch == nil {
				read[i] = server.read(ctx, reader, req.Sources[i], req.Platform, req.Options)
			} else {
				read[i] = server.readLaunch(ctx, reader, req)
			}
			return nil
		})
	}
	_ = group.Wait()
	if len(read) == 1 && len(req.Sources) == 1 && read[0][0].Err != nil {
		return nil, suggestConfig(req.Sources[0], read[0][0].Err)
	}
	return slices.Concat(read...), ctx.Err()
}

// suggestConfig adds a hint if a source that could not be read is a client's config.
func suggestConfig(source string, err error) error {
	if _, notConfig := ReadConfig(source); notConfig != nil {
		return err
	}
	return &ociread.Error{Err: fmt.Errorf("%s is a client's config, not an image or a saved roster", source), Advice: "write --config " + source}
}

func (s Server) readLaunch(ctx context.Context, reader *extract.Reader, req Request) []Server {
	l := s.Launch
	switch {
	case l.Disabled:
	case l.Kind == Image && l.Err == nil:
		opts := req.Options
		opts.Env = slices.Concat(l.Env, opts.Env)
		opts.Args, opts.Entrypoint, opts.WorkingDir = l.Args, l.Entrypoint, l.WorkingDir
		return s.read(ctx, reader, l.Target, cmp.Or(req.Platform, l.Platform), opts)
	case l.Kind == Image:
		s.Err = l.Err
	case l.guard != nil && s.Lock != nil:
		// Whatever the server lists, the guard lets through only what was approved.
		if approved, err := s.Lock.One(l.guard.Server); err == nil {
			s.Roster = approved.Roster()
			if l.Kind == Remote && approved.IsHosted() {
				l.Target = l.reach(approved.Image.Reference)
			}
		}
	}
	return []Server{s}
}

// read returns a copy of s for each platform, or one with an error.
func (s Server) read(ctx context.Context, reader *extract.Reader, name, platform string, opts extract.Options) []Server {
	var found []*extract.Server
	source, err := reader.Open(ctx, name, opts)
	if err == nil {
		found, err = source.Read(ctx, platform, opts)
	}
	if err != nil {
		s.Err = err
		return []Server{s}
	}
	servers := slices.Repeat([]Server{s}, len(found))
	for i, one := range found {
		server := &servers[i]
		server.Roster = one.Roster
		if len(found) > 1 {
			server.Name += " (" + one.Roster.Image.Platform + ")"
		}
		if one.Image == nil {
			continue
		}
		server.Config = &one.Config.Config
		if files, err := one.Files(ctx); err == nil {
			server.Files = files
		} else {
			server.Err = err
		}
	}
	return servers
}
