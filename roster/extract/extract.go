// Package extract reads the roster of an image. It is the one place that joins
// the image reader, the merged filesystem and the readers of rosters.
package extract

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"slices"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/live"
	"github.com/rollcall/rollcall/roster/static"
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

func (o Options) static() static.Options {
	return static.Options{Env: o.Env, Args: o.Args, Marker: o.Marker, File: o.File}
}

// A Reader reads images, and fetches a layer that they share once. It is safe
// for concurrent use.
type Reader struct {
	client *ociread.Client
	config Config
	store  *tarwalk.Store
	// sandboxes holds a token for each that is running.
	sandboxes chan struct{}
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

// ReadRoot is going: use [Reader.Open] and [Source.Read].
func (r *Reader) ReadRoot(ctx context.Context, root *ociread.Root, platform string, opts Options) ([]*roster.Roster, error) {
	servers, err := (&Source{Root: root, reader: r}).Read(ctx, platform, opts)
	return RostersOf(servers), err
}

// Read returns the roster of one platform's image.
func (r *Reader) Read(ctx context.Context, img *ociread.Image, opts Options) (*roster.Roster, error) {
	if opts.Reading == roster.Live {
		if err := canRun(ctx, img); err != nil {
			return nil, err
		}
	}
	fsys, err := r.files(ctx, img, FileOptions{AllLayers: opts.Gate || opts.AllLayers || opts.Reading == roster.Live}, true)
	if err != nil {
		return nil, err
	}
	defer fsys.Close()
	config, err := img.Config(ctx)
	if err != nil {
		return nil, err
	}
	config = opts.apply(*config)
	// Cached layers were verified once, so their source is read while a gate hashes
	// the blobs again. No code runs, and nothing is returned, until it has.
	var gate errgroup.Group
	if opts.Gate {
		gate.Go(func() error { return r.recheck(ctx, img) })
	}
	var result *roster.Roster
	if opts.Reading != roster.Live {
		result, err = static.Read(ctx, forStatic(fsys), config.Config, opts.static())
	} else if gate.Wait() == nil {
		result, err = r.readLive(ctx, img.Root.Reference, fsys, config, opts)
	}
	if err := Gravest(gate.Wait(), err); err != nil {
		return nil, err
	}
	nameLayers(result, fsys)
	if result.Image, err = describe(ctx, img, fsys); err != nil {
		return nil, err
	}
	return result, nil
}

// exactFS is an FS that is not a [static.LazyFS].
type exactFS interface {
	fs.StatFS
	fs.ReadDirFS
	fs.ReadFileFS
	fs.ReadLinkFS
}

// forStatic offers the static reader shortcuts only while some layer is unread.
func forStatic(fsys *tarwalk.FS) fs.FS {
	if slices.ContainsFunc(fsys.Layers(), func(layer tarwalk.LayerInfo) bool { return !layer.Read }) {
		return static.LazyFS(fsys)
	}
	return struct{ exactFS }{fsys}
}

func describe(ctx context.Context, img *ociread.Image, fsys *tarwalk.FS) (roster.Image, error) {
	platform, err := img.Platform(ctx)
	image := roster.Image{
		Reference:      img.Root.Reference.String(),
		IndexDigest:    img.Root.IndexDigest().String(),
		ManifestDigest: img.Descriptor.Digest.String(),
		Platform:       platform,
	}
	for _, layer := range fsys.Layers() {
		image.Layers = append(image.Layers, roster.Layer{Digest: layer.Digest.String(), Size: layer.Size, Read: layer.Read})
	}
	return image, err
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
