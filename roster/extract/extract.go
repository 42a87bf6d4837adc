// Package extract reads the roster of an image, a saved file or a hosted server.
// It is the one place that opens a source, and that chooses between reading an
// image's code and running it.
package extract

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/live"
	"github.com/rollcall/rollcall/tarwalk"
)

// AllPlatforms asks for every platform that an image offers.
const AllPlatforms = "all"

// Config holds what lasts for a whole run. The zero value uses no cache.
type Config struct {
	Cache *tarwalk.Cache
	// Track, if set, wraps the stream of each layer, as a progress bar does. It is
	// called concurrently.
	Track func(name string, size int64, stream io.ReadCloser) io.ReadCloser
	// Emulating, if set, is called as the emulator starts on an image, and returns
	// functions to call with the instructions run so far, and at the end. It is
	// called concurrently.
	Emulating func(name string) (progress func(instructions uint64), done func())
}

// Options say how to read a roster.
type Options struct {
	// Gate verifies every blob as the source serves it now, cached or not, checks
	// the config's diff IDs and resolves paths against all layers. Without it, a
	// large layer is read only when a lookup has no answer above it.
	Gate bool
	// AllLayers reads every layer, but trusts a registry still to hold those that
	// are cached.
	AllLayers bool
	// Reading chooses how an image is read. If it is empty, the source is read, and
	// the server is emulated unless that gives a complete roster. [roster.Static]
	// never runs code, [roster.Emulated] always emulates, and [roster.Live] runs
	// the server in a sandbox.
	Reading roster.Reading
	// Verify, if set, must accept an image before anything of it is read or run.
	Verify Verifier
	// Session is for a server that is asked, in the sandbox or hosted.
	Session live.Options
	// Headers holds, by URL, what to send to a hosted server.
	Headers map[string]http.Header

	// Env, Args, Marker and File are those of [static.Options].
	Env, Args    []string
	Marker, File string
	// Mounts holds the content of files that the server is given, by absolute path.
	// See [ReadMounts].
	Mounts map[string][]byte
	// Public holds those values of Env, and those arguments, that are known to be no
	// secret, such as a catalogue's examples. They are not masked, and do not keep
	// a reading out of the cache.
	Public []string
	// Entrypoint, unless it is nil, and WorkingDir replace the image's, as the flags
	// of "docker run" do.
	Entrypoint []string
	WorkingDir string
}

// apply returns the config that the server starts with.
func (o Options) apply(config v1.Image) *v1.Image {
	if o.Entrypoint != nil {
		config.Config.Entrypoint, config.Config.Cmd = o.Entrypoint, nil
	}
	config.Config.WorkingDir = cmp.Or(o.WorkingDir, config.Config.WorkingDir)
	return &config
}

// A Reader reads images, and fetches a layer that they share once. It is safe
// for concurrent use, and keeps all its readings within one budget of memory.
type Reader struct {
	client *ociread.Client
	config Config
	store  *tarwalk.Store
	// sandboxes holds a token for each that is running.
	sandboxes chan struct{}
	memory    budget
}

// New returns a reader, which should be closed after use.
func New(client *ociread.Client, config Config) *Reader {
	return &Reader{client: client, config: config, store: tarwalk.NewStore(config.Cache), sandboxes: make(chan struct{}, sandboxesAtOnce)}
}

// Close releases the reader's files. It leaves the client open.
func (r *Reader) Close() error { return r.store.Close() }

// Roster reads a source of any [Kind]. The platform "" is the default, as
// [ociread.Root.Select] takes it.
func (r *Reader) Roster(ctx context.Context, source, platform string, opts Options) (*roster.Roster, error) {
	if platform == AllPlatforms {
		return nil, errors.New("this needs one platform, not all")
	}
	rosters, err := r.Rosters(ctx, source, platform, opts)
	if err != nil {
		return nil, err
	}
	return rosters[0], nil
}

// Rosters is like [Reader.Roster], and also takes [AllPlatforms]. It returns at
// least one roster, or an error.
func (r *Reader) Rosters(ctx context.Context, source, platform string, opts Options) ([]*roster.Roster, error) {
	opened, err := r.Open(ctx, source, opts)
	if err != nil {
		return nil, err
	}
	servers, err := opened.Read(ctx, platform, opts)
	return RostersOf(servers), err
}

// nameLayers adds to each place in a roster the layer that holds its file.
func nameLayers(r *roster.Roster, fsys *tarwalk.FS) {
	sources := []*roster.Source{&r.Server.Source}
	if r.NamedList != nil {
		sources = append(sources, &r.NamedList.Source)
	}
	for _, tools := range [][]roster.Tool{r.Tools, r.OptionalTools, r.PossibleTools} {
		for i := range tools {
			sources = append(sources, &tools[i].Source)
		}
	}
	for _, source := range sources {
		if source.Path == "" {
			continue
		}
		// The reader has read the file, so its layer has been read. A path that is
		// no file, as for a script given on the command line, has no layer.
		if info, err := fs.Stat(fsys.Peek(), tarwalk.Name(source.Path)); err == nil {
			source.Layer = info.(*tarwalk.Entry).Digest.String()
		}
	}
}
