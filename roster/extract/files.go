package extract

import (
	"context"
	"errors"
	"io"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/tarwalk"
)

// FileOptions say how to read the files of an image. With the zero value each
// layer is read when a lookup first needs it.
type FileOptions struct {
	// Gate and AllLayers are those of [Options].
	Gate, AllLayers bool
	// NamesOnly and ReadAhead are those of [tarwalk.Options].
	NamesOnly, ReadAhead bool
}

// Files returns the merged filesystem of an image whose config has been
// verified. It works until ctx ends, and should be closed after use.
func (r *Reader) Files(ctx context.Context, img *ociread.Image, opts FileOptions) (*tarwalk.FS, error) {
	return r.files(ctx, img, opts, false)
}

// files reads, for a roster, all but a stock base. The top layer is never that,
// so it is read while the config is on its way.
func (r *Reader) files(ctx context.Context, img *ociread.Image, opts FileOptions, forRoster bool) (*tarwalk.FS, error) {
	layers := make([]tarwalk.Layer, len(img.Manifest.Layers))
	for i, desc := range img.Manifest.Layers {
		layers[i] = r.layer(img, desc, opts.Gate)
	}
	fsys := r.store.Merge(ctx, layers, tarwalk.Options{
		NamesOnly: opts.NamesOnly,
		ReadAhead: opts.ReadAhead,
		// A gate often follows a roster, and then finds all it needs in the cache.
		DiffIDs: opts.Gate || forRoster,
	})
	loaded := make(chan error)
	go func() {
		switch {
		case opts.Gate || opts.AllLayers:
			loaded <- fsys.Load()
		case forRoster:
			loaded <- fsys.LoadFrom(max(len(layers)-1, 0))
		default:
			loaded <- nil
		}
	}()
	config, err := img.Config(ctx)
	if err != nil {
		_ = fsys.Close()
	} else if forRoster {
		err = fsys.LoadFrom(stockLayers(config.History, len(layers)))
	}
	if err = Gravest(err, <-loaded); err == nil && opts.Gate {
		err = checkDiffIDs(ctx, layers, fsys.Layers(), config.RootFS.DiffIDs)
	}
	if err != nil {
		_ = fsys.Close()
		return nil, err
	}
	return fsys, nil
}

// recheck does a gate's checks. It fetches only the blobs that this reader has not.
func (r *Reader) recheck(ctx context.Context, img *ociread.Image) error {
	fsys, err := r.Files(ctx, img, FileOptions{Gate: true})
	if err != nil {
		return err
	}
	return fsys.Close()
}

func (r *Reader) layer(img *ociread.Image, desc v1.Descriptor, gate bool) tarwalk.Layer {
	return tarwalk.Layer{
		Digest:   desc.Digest,
		Size:     desc.Size,
		Verifies: true,
		// A local blob costs little to hash, and is easily changed.
		Recheck: gate || img.Root.Source.Local(),
		Origin:  img.Root.Reference.Repository(),
		Host:    img.Root.Reference.Registry(),
		Held:    func(ctx context.Context) bool { return img.Root.Source.Holds(ctx, desc) },
		Open: func(ctx context.Context) (io.ReadCloser, error) {
			stream, err := img.Blob(ctx, desc)
			if err != nil || r.config.Track == nil {
				return stream, err
			}
			return r.config.Track(desc.Digest.Encoded()[:12], desc.Size, stream), nil
		},
	}
}

// checkDiffIDs matters because a runtime knows a layer by its diff ID, and may
// use one that it has in place of the blob that was read here.
func checkDiffIDs(ctx context.Context, layers []tarwalk.Layer, infos []tarwalk.LayerInfo, want []digest.Digest) error {
	for i, info := range infos {
		actual := info.DiffID
		if algorithm := want[i].Algorithm(); algorithm != actual.Algorithm() {
			var err error
			if actual, err = tarwalk.DiffID(ctx, layers[i], algorithm); err != nil {
				return err
			}
		}
		if actual != want[i] {
			return &ociread.IntegrityError{
				What:     "the tar in layer " + info.Digest.String() + ", which the config names in diff_ids,",
				Expected: want[i], Actual: actual, ExpectedSize: -1, ActualSize: info.TarSize,
			}
		}
	}
	return nil
}

// Gravest returns the first failure of integrity, or else the first of any kind.
func Gravest(errs ...error) error {
	var first error
	for _, err := range errs {
		if _, ok := errors.AsType[*ociread.IntegrityError](err); ok {
			return err
		}
		if first == nil {
			first = err
		}
	}
	return first
}
