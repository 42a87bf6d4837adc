// Package memory gives guests their address spaces, and files their contents.
// Pages are made on first use, and shared until they are written.
package memory

import (
	"slices"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
)

// PageSize is the same on every guest.
const PageSize = 4096

// A Page runs on into its neighbour, so that the compiler can see that an
// access of up to 16 bytes at any offset is in bounds. Only the first PageSize
// bytes are its own.
type Page [PageSize + 16]byte

// pagesPerSlab is how many pages are taken from the host at once.
const pagesPerSlab = 256

// A frame is one page of physical memory.
type frame struct {
	page *Page
	refs int32
	// aliased is set while a TLB may allow writes through a shared mapping.
	aliased bool
	// code has a bit for each line that was translated, at the places in watchers.
	code     uint64
	watchers []watcher
}

// A Pool is the physical memory of one machine.
type Pool struct {
	// Budget counts pages, and whatever else a guest makes the host hold.
	Budget halt.Budget
	// Work grows, in instructions, with the time that mappings and faults take.
	Work int64

	free   []*frame
	zero   *frame
	spaces []*Space
}

// NewPool returns a pool of limit bytes.
func NewPool(limit int64) *Pool {
	return &Pool{
		Budget: halt.Budget{Limit: limit, Unit: "bytes of memory"},
		zero:   &frame{page: new(Page), refs: 1},
	}
}

// allocate returns a frame of zeros.
func (p *Pool) allocate() *frame {
	const faultWork = 500
	p.Work += faultWork
	if len(p.free) == 0 {
		p.grow()
	}
	f := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	clear(f.page[:PageSize])
	f.refs = 1
	return f
}

func (p *Pool) grow() {
	const frameSize = 64
	p.Budget.Spend(pagesPerSlab * (PageSize + frameSize))
	slab := make([]byte, (pagesPerSlab-1)*PageSize+len(Page{}))
	frames := make([]frame, pagesPerSlab)
	for i := range slices.Backward(frames) {
		frames[i].page = (*Page)(slab[i*PageSize:])
		p.free = append(p.free, &frames[i])
	}
}

func (p *Pool) release(f *frame) {
	f.refs--
	if f.refs == 0 {
		*f = frame{page: f.page}
		p.free = append(p.free, f)
	}
}

// RoundUp returns the first page boundary at or above address.
func RoundUp(address uint64) uint64 { return RoundDown(address + PageSize - 1) }

// RoundDown returns the start of the page that holds address.
func RoundDown(address uint64) uint64 { return address &^ (PageSize - 1) }
