package memory

import "slices"

// lineSize is the grain at which writes to code are noticed. It is finer than a
// page because a JIT appends to the page that it is running.
const lineSize = PageSize / 64

// A watcher is a place at which a frame's code was translated.
type watcher struct {
	space *Space
	page  uint64
}

// lines returns a bit for each line that size bytes at address touch.
func lines(address uint64, size int) uint64 {
	first := address % PageSize / lineSize
	last := (address%PageSize + uint64(size) - 1) / lineSize
	return (2<<last - 1) &^ (1<<first - 1)
}

// Fetch returns the code from address to the end of its page, and whether the guest may write it.
func (s *Space) Fetch(address uint64) (code []byte, writable bool, err error) {
	f, err := s.resolve(address, Execute)
	if err != nil {
		return nil, false, err
	}
	r, _ := s.Find(address)
	return f.page.window(address, PageSize), r.Protection&Write != 0, nil
}

// Watch has CodeChanged called when fetched bytes, all of one page, change.
func (s *Space) Watch(address uint64, size int) {
	f := *s.slot(address)
	f.code |= lines(address, size)
	if w := (watcher{s, RoundDown(address)}); !slices.Contains(f.watchers, w) {
		f.watchers = append(f.watchers, w)
	}
	s.Writes.Entry(address).Tag = 0
	if f.aliased {
		f.aliased = false
		for _, other := range s.pool.spaces {
			s.pool.Work += tlbSize
			clear(other.Writes[:])
		}
	}
}

// unwatch drops what one space translated from a frame.
func (s *Space) unwatch(f *frame, page uint64) {
	s.pool.Work += int64(len(f.watchers))
	if i := slices.Index(f.watchers, watcher{s, page}); i >= 0 {
		f.watchers = slices.Delete(f.watchers, i, i+1)
		s.CodeChanged(page)
	}
	if len(f.watchers) == 0 {
		f.code = 0
	}
}

// dropCode drops all that was translated from a frame.
func (f *frame) dropCode() {
	for _, w := range f.watchers {
		w.space.CodeChanged(w.page)
	}
	f.code, f.watchers = 0, nil
}
