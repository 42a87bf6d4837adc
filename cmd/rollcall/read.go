package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/progress"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/signature"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/tarwalk"
)

// A reader reads images as a command's flags say. It holds the connections,
// the cache and the progress bars of one run, so close it after use.
type reader struct {
	client   *ociread.Client
	extract  *extract.Reader
	platform string
	options  extract.Options
	// verifier, unless nil, says whose signature an image must have.
	verifier *signature.Verifier

	cmd  *cobra.Command
	bars *progress.Bars
}

// newReader returns a reader of files. Of the commands that need no roster, only
// inspect is a gate.
func (f *sourceFlags) newReader(cmd *cobra.Command) *reader {
	return f.open(cmd, cmd.Name() == "inspect")
}

func (f *sourceFlags) open(cmd *cobra.Command, gate bool) *reader {
	r := &reader{platform: strings.ToLower(f.platform), cmd: cmd, bars: progress.New(cmd.ErrOrStderr())}
	var config extract.Config
	client := ociread.Options{Insecure: f.insecure, CAFile: f.caFile, UserAgent: "rollcall/" + version(), TrustCache: !gate}
	if !f.noCache {
		if cache, err := extract.UserCache(); err == nil {
			config.Cache, client.Cache = cache, extract.WithoutSecrets(cache)
		} else if !errors.Is(err, extract.ErrNoCacheFolder) {
			warnf(cmd, "going without the cache: %v", err)
		}
	}
	if term.IsTerminal(cmd.ErrOrStderr()) && os.Getenv("TERM") != "dumb" {
		config.Track, config.Emulating = r.bars.Track, r.bars.Emulating
	}
	r.client = ociread.NewClient(client)
	r.extract = extract.New(r.client, config)
	return r
}

// newReader returns a reader of rosters. A gate hashes every blob as the source
// serves it now, and resolves paths against all layers.
func (f *rosterFlags) newReader(cmd *cobra.Command, gate bool) *reader {
	r := f.open(cmd, gate)
	r.options = extract.Options{
		Gate:      gate,
		AllLayers: f.allLayers,
		Reading:   f.reading(),
		Mounts:    f.mounts,
		Session:   f.live.options,
		Headers:   f.live.headers,
		Env:       f.env,
		Args:      f.args,
		Marker:    f.marker,
		File:      f.file,
	}
	return r
}

// Close releases only what was read, so no error of it could change a result.
func (r *reader) Close() {
	r.bars.Stop()
	_ = r.extract.Close()
	_ = r.client.Close()
}

// rosters reads an image or a saved roster, for each platform that was asked for.
func (r *reader) rosters(ctx context.Context, source string) ([]*roster.Roster, error) {
	return r.extract.Rosters(ctx, source, r.platform, r.options)
}

// resolve reads the index or manifest that an IMAGE argument names.
func (r *reader) resolve(ctx context.Context, source string) (*ociread.Root, error) {
	ref, err := ociread.ParseReference(source)
	if err != nil {
		return nil, err
	}
	return r.client.Resolve(ctx, ref)
}

// files opens the merged filesystem of one platform. Close it after use.
func (r *reader) files(ctx context.Context, source string, opts extract.FileOptions) (*ociread.Image, *tarwalk.FS, error) {
	if err := r.needOnePlatform(); err != nil {
		return nil, nil, err
	}
	root, err := r.resolve(ctx, source)
	if err != nil {
		return nil, nil, err
	}
	image, err := root.Image(ctx, r.platform)
	if err != nil {
		return nil, nil, err
	}
	fsys, err := r.extract.Files(ctx, image, opts)
	return image, fsys, err
}

func (r *reader) needOnePlatform() error {
	if r.platform != extract.AllPlatforms {
		return nil
	}
	return withHint(fmt.Errorf("%s reads one platform at a time", r.cmd.Name()), "name one, as in --platform linux/arm64")
}
