package memory

import (
	"iter"
	"maps"
	"slices"
)

// A table holds the frames of a run of pages.
type table [tableSpan / PageSize]*frame

const (
	tableSpan = 1 << 21
	tableSize = tableSpan / PageSize * 8
	tlbBytes  = 2 * tlbSize * 16
	// entryWork is the cost of visiting a page, in instructions.
	entryWork = 4
)

// A Space is the address space of a process.
type Space struct {
	// Reads and Writes hold pages that may be accessed without any check.
	Reads, Writes TLB
	// CodeChanged is told the page of watched code that is no longer what it was.
	CodeChanged func(page uint64)

	pool        *Pool
	regions     []Region
	regionBytes int64
	tables      map[uint64]*table
}

// NewSpace returns a space with nothing mapped.
func (p *Pool) NewSpace() *Space {
	p.Budget.Spend(tlbBytes)
	p.Work += tlbBytes / 16
	s := &Space{pool: p, tables: map[uint64]*table{}}
	p.spaces = append(p.spaces, s)
	return s
}

// Pool returns the pool that the space draws on.
func (s *Space) Pool() *Pool { return s.pool }

// Fork returns a copy that shares each private page until it is written.
func (s *Space) Fork() *Space {
	child := s.pool.NewSpace()
	child.regions = slices.Clone(s.regions)
	child.chargeRegions()
	for address, slot := range s.slots(0, Top) {
		(*slot).refs++
		*child.slot(address) = *slot
	}
	clear(s.Writes[:])
	return child
}

// Release returns all of the space to its pool.
func (s *Space) Release() {
	s.Discard(0, Top)
	s.pool.Budget.Refund(tlbBytes + s.regionBytes + int64(len(s.tables))*tableSize)
	s.pool.spaces = slices.DeleteFunc(s.pool.spaces, func(other *Space) bool { return other == s })
}

// Discard returns the pages of a range to what they held when they were mapped.
func (s *Space) Discard(start, end uint64) {
	for address, slot := range s.slots(start, end) {
		s.replace(slot, address, nil)
	}
}

func (s *Space) replace(slot **frame, address uint64, f *frame) {
	s.forget(address)
	s.unwatch(*slot, address)
	s.pool.release(*slot)
	*slot = f
}

// slot returns the place of a page's frame.
func (s *Space) slot(address uint64) **frame {
	t := s.tables[address/tableSpan]
	if t == nil {
		s.pool.Budget.Spend(tableSize)
		t = new(table)
		s.tables[address/tableSpan] = t
	}
	return &t[address%tableSpan/PageSize]
}

// slots yields, in order, the pages of a range that have a frame.
func (s *Space) slots(start, end uint64) iter.Seq2[uint64, **frame] {
	return func(yield func(uint64, **frame) bool) {
		for _, index := range s.tablesIn(start, end) {
			t := s.tables[index]
			last := min(end, (index+1)*tableSpan)
			for address := max(start, index*tableSpan); address < last; address += PageSize {
				s.pool.Work += entryWork
				slot := &t[address%tableSpan/PageSize]
				if *slot != nil && !yield(address, slot) {
					return
				}
			}
		}
	}
}

// tablesIn takes no longer for the terabytes that runtimes reserve.
func (s *Space) tablesIn(start, end uint64) []uint64 {
	first, last := start/tableSpan, (end-1)/tableSpan
	var indexes []uint64
	if last-first > uint64(len(s.tables)) {
		indexes = slices.Sorted(maps.Keys(s.tables))
	} else {
		for index := first; index <= last; index++ {
			indexes = append(indexes, index)
		}
	}
	s.pool.Work += int64(len(indexes)) * 16 * entryWork
	return slices.DeleteFunc(indexes, func(index uint64) bool {
		return index < first || index > last || s.tables[index] == nil
	})
}
