package tarwalk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/tarwalk/internal/blockfile"
)

// Options tune an [FS] for its use. They change no answer.
type Options struct {
	// NamesOnly saves keeping the bytes of files. To read one then streams its
	// layer a second time.
	NamesOnly bool
	// ReadAhead suits a search from the top. Once that has passed the first layer,
	// it fetches those beneath the one it needs, up to as many bytes again.
	ReadAhead bool
	// DiffIDs hashes each tar too, for [LayerInfo].
	DiffIDs bool
}

func (o Options) request() (r request) {
	if !o.NamesOnly {
		r.keep = withContents
	}
	if o.DiffIDs {
		r.need = withDiffID
	}
	return r
}

// An FS is the merged filesystem of a stack of layers. It reads them from the
// top, each when a lookup has no answer above it. It is safe for concurrent use.
//
// It is an [fs.StatFS], [fs.ReadDirFS], [fs.ReadFileFS] and [fs.ReadLinkFS].
// Links resolve inside it, names need not be UTF-8, every [fs.FileInfo] and
// [fs.DirEntry] is an [*Entry], and open files are [io.ReaderAt] and [io.Seeker].
type FS struct {
	view
	store *Store
	opts  Options
	slots []slot // from the base up
	// ctx is kept because the methods of io/fs take none.
	ctx    context.Context
	cancel context.CancelCauseFunc

	unread atomic.Int64
	tally  tally
	// busy is read-locked by all work on layers, so that Close can wait for it.
	busy   sync.RWMutex
	closed sync.Once
}

type slot struct {
	Layer
	shared *shared
	// read is set once this FS has asked for the layer. What is merely at hand,
	// from a cache or another image, must not change what Peek answers.
	read     atomic.Pointer[unpacked]
	fetching atomic.Bool // ahead of need
}

// Merge stacks layers, given from the base up, and reads none of them yet. The
// result works until ctx ends, and should be closed after use.
func (s *Store) Merge(ctx context.Context, layers []Layer, opts Options) *FS {
	f := &FS{store: s, opts: opts, slots: make([]slot, len(layers))}
	f.view = view{fsys: f, height: len(layers)}
	f.ctx, f.cancel = context.WithCancelCause(ctx)
	f.unread.Store(int64(len(layers)))
	for i, layer := range layers {
		f.slots[i].Layer, f.slots[i].shared = layer, s.acquire(layer)
		f.tally.packed += min(layer.Size, maxUnpacked)
	}
	return f
}

// Close stops all reading, and lets the store release the layers.
func (f *FS) Close() error {
	f.closed.Do(func() {
		f.cancel(fs.ErrClosed)
		f.busy.Lock()
		defer f.busy.Unlock()
		for i := range f.slots {
			f.store.release(f.slots[i].shared)
		}
	})
	return nil
}

// Layers describes the layers, from the base up.
func (f *FS) Layers() []LayerInfo {
	infos := make([]LayerInfo, len(f.slots))
	for i := range f.slots {
		infos[i] = LayerInfo{Digest: f.slots[i].Digest, Size: f.slots[i].Size}
		if u := f.slots[i].read.Load(); u != nil {
			infos[i] = u.info
		}
		if !f.opts.DiffIDs {
			infos[i].DiffID = "" // whatever the cache happens to know
		}
	}
	return infos
}

// Load reads every layer, several at a time, and stops at the first failure.
func (f *FS) Load() error {
	return f.load(func(int) bool { return true })
}

// LoadFrom is like [FS.Load], but leaves the lowest n layers unread.
func (f *FS) LoadFrom(n int) error {
	return f.load(func(i int) bool { return i >= n })
}

func (f *FS) load(wanted func(layer int) bool) error {
	var layers []int
	for i := range f.slots {
		if wanted(i) && f.slots[i].read.Load() == nil {
			layers = append(layers, i)
		}
	}
	// The largest takes longest, so it starts first.
	slices.SortStableFunc(layers, func(i, j int) int { return cmp.Compare(f.slots[j].Size, f.slots[i].Size) })
	group, ctx := errgroup.WithContext(f.ctx)
	for _, i := range layers {
		group.Go(func() error { return f.read(ctx, i) })
	}
	return cmp.Or(group.Wait(), f.tally.check())
}

// Peek returns a view that answers from the layers read so far, and reads no
// more. An unread layer may add to, replace or delete what it shows.
func (f *FS) Peek() fs.FS {
	return view{fsys: f, height: len(f.slots), peek: true}
}

// At returns the filesystem as it stood once a layer was applied, with the files
// that later layers delete or replace. Layers count from 0 at the base.
func (f *FS) At(layer int) (fs.FS, error) {
	if layer < 0 || layer >= len(f.slots) {
		return nil, fmt.Errorf("no layer %d among %d", layer, len(f.slots))
	}
	return view{fsys: f, height: layer + 1}, nil
}

// layer returns a layer, and reads it if it must.
func (f *FS) layer(i int) (*unpacked, error) {
	if f.slots[i].read.Load() == nil {
		if f.opts.ReadAhead && i < len(f.slots)-1 {
			f.fetchBeneath(i)
		}
		if err := f.read(f.ctx, i); err != nil {
			return nil, err
		}
	}
	return f.slots[i].read.Load(), nil
}

func (f *FS) fetchBeneath(i int) {
	budget := max(f.slots[i].Size, SmallLayer)
	for i--; i >= 0 && f.slots[i].Size <= budget; i-- {
		budget -= f.slots[i].Size
		if !f.slots[i].fetching.Swap(true) {
			// A failure matters only to a lookup that gets this far, and meets it again.
			go func(i int) { _, _ = f.obtain(f.ctx, i, f.opts.request()) }(i)
		}
	}
}

func (f *FS) read(ctx context.Context, i int) error {
	if err := f.tally.check(); err != nil {
		return err
	}
	u, err := f.obtain(ctx, i, f.opts.request())
	if err != nil {
		return err
	}
	if f.slots[i].read.CompareAndSwap(nil, u) {
		f.tally.add(u)
		f.unread.Add(-1)
	}
	return f.tally.check()
}

func (f *FS) obtain(ctx context.Context, i int, r request) (*unpacked, error) {
	f.busy.RLock()
	defer f.busy.RUnlock()
	u, err := f.store.obtain(ctx, f.slots[i].shared, f.slots[i].Layer, r)
	if err != nil {
		return nil, layerError{err}
	}
	return u, nil
}

// fill reads from the contents of a layer, and unpacks it again if its copy
// turns out to be missing or damaged.
func (f *FS) fill(i int, p []byte, offset int64) error {
	if f.ctx.Err() != nil {
		return context.Cause(f.ctx)
	}
	// A second copy may be replaced in turn, for another image that wants more of it.
	const copies = 3
	u := f.slots[i].shared.current.Load()
	for tried := 1; ; tried++ {
		err := blockfile.ErrDamaged
		if u.contents != nil {
			err = u.contents.Fill(p, offset)
		}
		if err == nil {
			return nil
		} else if tried == copies {
			return layerError{fmt.Errorf("layer %s: %w", u.info.Digest, err)}
		}
		if u, err = f.obtain(f.ctx, i, request{need: withContents, damaged: u}); err != nil {
			return err
		}
	}
}

// A layerError is a failure to read a layer. A missing blob, or a loop of links
// among its entries, must not pass for a path that leads nowhere.
type layerError struct{ err error }

func (e layerError) Error() string { return e.err.Error() }

func (e layerError) As(target any) bool { return errors.As(e.err, target) }

func (e layerError) Is(target error) bool {
	return !slices.Contains(leadsNowhere, target) && errors.Is(e.err, target)
}
