package memory

import (
	"slices"
	"sort"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
)

// Protection holds Linux's PROT_ bits.
type Protection uint8

// The kinds of access.
const (
	Read Protection = 1 << iota
	Write
	Execute
)

// The addresses that a guest may map.
const (
	Bottom = 0x10000
	Top    = 1 << 47
)

// maxRegions is Linux's own default, vm.max_map_count.
const maxRegions = 65530

// A Region is a range of pages that were mapped alike.
type Region struct {
	Start, End uint64
	Protection Protection
	// File is nil for private zeros. Offset is where Start lies in it.
	File   *File
	Offset uint64
	// Shared sends writes to the file, rather than to a copy.
	Shared bool
	// Name is what /proc/self/maps shows.
	Name string
}

// from returns the part of r that starts at address.
func (r Region) from(address uint64) Region {
	if r.File != nil {
		r.Offset += address - r.Start
	}
	r.Start = address
	return r
}

// Regions returns the mappings in order. The caller must not change them.
func (s *Space) Regions() []Region { return s.regions }

// search returns the index of the first region that ends above address.
func (s *Space) search(address uint64) int {
	return sort.Search(len(s.regions), func(i int) bool { return s.regions[i].End > address })
}

// Find returns the region that holds address.
func (s *Space) Find(address uint64) (Region, bool) {
	if i := s.search(address); i < len(s.regions) && s.regions[i].Start <= address {
		return s.regions[i].from(RoundDown(address)), true
	}
	return Region{}, false
}

// IsFree reports whether a range may be mapped without replacing anything.
func (s *Space) IsFree(start, end uint64) bool {
	i := s.search(start)
	return Bottom <= start && start < end && end <= Top && (i == len(s.regions) || s.regions[i].Start >= end)
}

// IsMapped reports whether every page of a range is mapped.
func (s *Space) IsMapped(start, end uint64) bool {
	for i := s.search(start); i < len(s.regions) && s.regions[i].Start <= start && start < end; i++ {
		start = s.regions[i].End
	}
	return start >= end
}

// FindFree returns the highest free range of a size below limit.
func (s *Space) FindFree(size, limit uint64) (start uint64, ok bool) {
	for _, r := range slices.Backward(s.regions) {
		if r.End <= limit && limit-r.End >= size {
			break
		}
		limit = min(limit, r.Start)
	}
	return limit - size, limit >= size && limit-size >= Bottom
}

// split makes address a boundary, and returns the index of the first region above it.
func (s *Space) split(address uint64) int {
	s.pool.Work += int64(len(s.regions))
	i := s.search(address)
	if i == len(s.regions) || s.regions[i].Start >= address {
		return i
	}
	s.insert(i+1, s.regions[i].from(address))
	s.regions[i].End = address
	return i + 1
}

func (s *Space) insert(i int, r Region) {
	if len(s.regions) >= maxRegions {
		halt.With(&halt.LimitError{Limit: maxRegions, Unit: "memory mappings"})
	}
	s.regions = slices.Insert(s.regions, i, r)
	s.chargeRegions()
}

func (s *Space) chargeRegions() {
	const regionSize = 64
	size := int64(cap(s.regions)) * regionSize
	s.pool.Budget.Spend(size - s.regionBytes)
	s.regionBytes = size
}

// join merges the region at i into the one before, if it only continues it.
func (s *Space) join(i int) {
	if i == 0 || i >= len(s.regions) {
		return
	}
	continued := s.regions[i-1].from(s.regions[i-1].End)
	continued.End = s.regions[i].End
	if continued == s.regions[i] {
		s.regions[i-1].End = continued.End
		s.regions = slices.Delete(s.regions, i, i+1)
	}
}

// Map adds a region in place of whatever was there.
func (s *Space) Map(r Region) {
	s.Unmap(r.Start, r.End)
	i := s.search(r.Start)
	s.insert(i, r)
	s.join(i + 1)
	s.join(i)
}

// Unmap removes a range.
func (s *Space) Unmap(start, end uint64) {
	first := s.split(start)
	last := s.split(end)
	if first < last {
		s.regions = slices.Delete(s.regions, first, last)
		s.Discard(start, end)
	}
}

// Protect changes the protection of a range.
func (s *Space) Protect(start, end uint64, p Protection) {
	first := s.split(start)
	last := s.split(end)
	for i := first; i < last; i++ {
		s.regions[i].Protection = p
	}
	s.join(last)
	s.join(first)
	for address, slot := range s.slots(start, end) {
		s.forget(address)
		if p&Execute == 0 {
			s.unwatch(*slot, address)
		}
	}
}

// Move takes the pages of a range, which lies in one region, to the start of a
// new region of its kind.
func (s *Space) Move(start, end, newStart, newEnd uint64) {
	r, _ := s.Find(start)
	r.Start, r.End = newStart, newEnd
	s.Map(r)
	for address, slot := range s.slots(start, end) {
		(*slot).refs++
		*s.slot(address - start + newStart) = *slot
	}
	s.Unmap(start, end)
}
