package tarwalk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/opencontainers/go-digest"

	"github.com/rollcall/rollcall/tarwalk/internal/blockfile"
)

const (
	// Small layers mostly wait on the network, so many are asked for at once.
	// Few layers of either size are read at once, since each takes memory.
	askedAtOnce = 32
	minAtOnce   = 4
	maxAtOnce   = 8

	// Layers that no open FS uses are kept for the next image, up to this weight.
	idleBudget = 128 << 20
	minIdle    = 4
)

// A Store reads layers for any number of images, each layer once. It is safe
// for concurrent use.
type Store struct {
	cache               *Cache
	asked, small, large lane
	inMemory            atomic.Int64

	mu         sync.Mutex
	layers     map[blobID]*shared
	idle       []*shared // oldest first
	idleWeight int64
	// streamed holds the outcome of each blob that was read to its end.
	streamed map[servedBlob]error
	// hosted holds the blobs that each [Layer.Host] has served intact.
	hosted map[servedBlob]bool
}

// A descriptor with the right digest and the wrong size names no blob.
type blobID struct {
	digest digest.Digest
	size   int64
}

type servedBlob struct {
	blobID
	origin string
}

// A shared layer is one that several images may use.
type shared struct {
	id      blobID
	users   int  // guarded by Store.mu
	turn    lane // held while current is replaced
	current atomic.Pointer[unpacked]
}

// NewStore returns a store that keeps layers in cache. If that is nil it keeps
// them in temporary files, until it is closed.
func NewStore(cache *Cache) *Store {
	atOnce := min(max(runtime.GOMAXPROCS(0), minAtOnce), maxAtOnce)
	return &Store{
		cache:    cache,
		asked:    make(lane, askedAtOnce),
		small:    make(lane, minAtOnce),
		large:    make(lane, atOnce),
		layers:   map[blobID]*shared{},
		streamed: map[servedBlob]error{},
		hosted:   map[servedBlob]bool{},
	}
}

// Close releases the store's files, and brings the cache within its limit.
// Close each [FS] first.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sh := range s.layers {
		sh.current.Load().close()
	}
	clear(s.layers)
	s.idle, s.idleWeight = nil, 0
	if s.cache != nil {
		s.cache.trim(0)
	}
	return nil
}

func (s *Store) acquire(layer Layer) *shared {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := blobID{layer.Digest, layer.Size}
	sh := s.layers[id]
	if sh == nil {
		sh = &shared{id: id, turn: make(lane, 1)}
		s.layers[id] = sh
	} else if i := slices.Index(s.idle, sh); i >= 0 {
		s.idle, s.idleWeight = slices.Delete(s.idle, i, i+1), s.idleWeight-sh.weight()
	}
	sh.users++
	return sh
}

func (s *Store) release(sh *shared) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if sh.users--; sh.users > 0 {
		return
	}
	if sh.current.Load() == nil {
		delete(s.layers, sh.id)
		return
	}
	s.idle, s.idleWeight = append(s.idle, sh), s.idleWeight+sh.weight()
	for s.idleWeight > idleBudget && len(s.idle) > minIdle {
		oldest := s.idle[0]
		s.idle, s.idleWeight = slices.Delete(s.idle, 0, 1), s.idleWeight-oldest.weight()
		delete(s.layers, oldest.id)
		oldest.current.Load().close()
	}
}

// weight counts memory in full, and an open file and its disk space in part.
func (sh *shared) weight() int64 {
	const perFile, diskShare = 256 << 10, 32
	u := sh.current.Load()
	weight := perFile + int64(len(u.index))
	if memory, ok := u.storage.(*memoryScratch); ok {
		weight += memory.size()
	} else if u.contents != nil {
		weight += u.contents.Size() / diskShare
	}
	return weight
}

// A request says what is wanted of a layer besides its tree.
type request struct {
	need extras
	// keep is taken too if the blob must be streamed anyway.
	keep extras
	// damaged, if set, is a copy that will not do.
	damaged *unpacked
}

// obtain returns a layer, from the nearest place that has it.
func (s *Store) obtain(ctx context.Context, sh *shared, layer Layer, r request) (*unpacked, error) {
	if err := layer.Digest.Validate(); err != nil {
		return nil, fmt.Errorf("layer %.150q: %w", layer.Digest, err)
	}
	if err := sh.turn.enter(ctx); err != nil {
		return nil, err
	}
	defer sh.turn.leave()

	served, atHost := servedBlob{sh.id, layer.Origin}, servedBlob{sh.id, layer.Host}
	s.mu.Lock()
	failure, streamed := s.streamed[served]
	hosted := s.hosted[atHost]
	s.mu.Unlock()
	if sh.current.Load() == nil && s.cache != nil {
		sh.current.Store(s.cache.open(layer))
	}
	u, recheck := sh.current.Load(), layer.Recheck && (!streamed || failure != nil)
	if recheck {
		r.need |= r.keep
	}
	enough := u != nil && u != r.damaged && r.need&^u.extras() == 0
	if enough && !recheck {
		return u, nil
	}
	if failure != nil {
		return nil, failure
	}

	var fresh *unpacked
	var err error
	if !enough || !hosted || layer.Held == nil || !layer.Held(ctx) {
		fresh, err = s.stream(ctx, layer, enough, r.need|r.keep|u.extras())
	}
	if fresh != nil {
		sh.current.Swap(fresh).close()
	}
	if err == nil || ctx.Err() == nil {
		s.mu.Lock()
		s.streamed[served], s.hosted[atHost] = err, hosted || err == nil
		s.mu.Unlock()
	}
	if err != nil {
		return nil, err
	}
	return sh.current.Load(), nil
}

// stream reads a blob once its turn comes, and unless onlyVerify unpacks it.
func (s *Store) stream(ctx context.Context, layer Layer, onlyVerify bool, want extras) (*unpacked, error) {
	queue := s.large
	if layer.Size < SmallLayer {
		queue, layer.Open = s.asked, s.small.afterOpen(layer.Open)
	}
	if err := queue.enter(ctx); err != nil {
		return nil, err
	}
	defer queue.leave()

	switch {
	case onlyVerify:
		return nil, withBlob(ctx, layer, func(io.Reader) error { return nil })
	case want&withContents == 0:
		u, err := unpack(ctx, layer, want, nil)
		if err == nil && s.cache != nil {
			s.cache.keepNames(layer, u)
		}
		return u, err
	}
	if s.cache != nil {
		if u, err := s.unpackToCache(ctx, layer, want); !errors.Is(err, blockfile.ErrWrite) {
			return u, err
		}
	}
	if file, err := tempScratch(); err == nil {
		if u, _, err := unpackTo(ctx, layer, want, file); !errors.Is(err, blockfile.ErrWrite) {
			return u, err
		}
	}
	u, _, err := unpackTo(ctx, layer, want, &memoryScratch{pages: map[int64][]byte{}, total: &s.inMemory})
	return u, err
}

func (s *Store) unpackToCache(ctx context.Context, layer Layer, want extras) (*unpacked, error) {
	draft, err := s.cache.draft()
	if err != nil {
		return nil, err
	}
	u, size, err := unpackTo(ctx, layer, want, draft)
	if err != nil {
		_ = os.Remove(draft.Name())
		return nil, err
	}
	if !s.cache.commit(draft, size, layer, wholeSuffix) {
		s.cache.keepNames(layer, u)
	}
	return u, nil
}

// unpackTo returns the layer, which owns storage, and how much of that it fills.
func unpackTo(ctx context.Context, layer Layer, want extras, storage scratch) (u *unpacked, size int64, err error) {
	w := blockfile.NewWriter(storage)
	if u, err = unpack(ctx, layer, want, w); err == nil {
		u.contents, size, err = u.finish(w)
	}
	if err != nil {
		_ = storage.Close()
		return nil, 0, err
	}
	u.storage = storage
	return u, size, nil
}
