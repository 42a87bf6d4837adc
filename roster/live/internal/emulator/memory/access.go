package memory

import (
	"encoding/binary"
	"fmt"
)

const tlbSize = 4096

// A TLB remembers recent pages. An entry's Tag is the page's last address, so a
// zero entry matches nothing.
type TLB [tlbSize]TLBEntry

// A TLBEntry is one page of a [TLB].
type TLBEntry struct {
	Tag  uint64
	Page *Page
}

// Entry returns the only entry that could hold address.
func (t *TLB) Entry(address uint64) *TLBEntry { return &t[address/PageSize%tlbSize] }

// Holds reports whether size bytes at address all lie in the entry's page. Testing
// Page spares the caller a nil check, which would read the page's first line.
func (e TLBEntry) Holds(address, size uint64) bool {
	return e.Tag == (address+size-1)|(PageSize-1) && e.Page != nil
}

// forget drops a page from both TLBs.
func (s *Space) forget(address uint64) {
	s.Reads.Entry(address).Tag = 0
	s.Writes.Entry(address).Tag = 0
}

// A Fault is an access that the guest may not make.
type Fault struct {
	Address uint64
	Access  Protection
	// Mapped is set if the page exists, and PastEnd if it lies beyond its file.
	Mapped, PastEnd bool
}

func (f *Fault) Error() string { return fmt.Sprintf("bad access to address %#x", f.Address) }

// resolve returns the frame for an access, and makes or copies it as needed.
func (s *Space) resolve(address uint64, access Protection) (*frame, error) {
	const missWork = 20
	s.pool.Work += missWork
	r, mapped := s.Find(address)
	if r.Protection != 0 {
		r.Protection |= Read // as on the processors themselves
	}
	if r.Protection&access == 0 {
		return nil, &Fault{Address: address, Access: access, Mapped: mapped}
	}
	slot := s.slot(address)
	if *slot == nil {
		switch {
		case r.File == nil:
			*slot = s.pool.zero
		case r.Offset >= uint64(r.File.size):
			return nil, &Fault{Address: address, Access: access, Mapped: true, PastEnd: true}
		default:
			*slot = r.File.frame(int64(r.Offset / PageSize))
		}
		(*slot).refs++
	}
	switch {
	case access != Write:
	case r.Shared:
		(*slot).aliased = true
	case (*slot).refs > 1:
		private := s.pool.allocate()
		copy(private.page[:PageSize], (*slot).page[:])
		s.replace(slot, r.Start, private)
	}
	return *slot, nil
}

// Readable returns up to size bytes at address, as far as the page goes.
func (s *Space) Readable(address, size uint64) ([]byte, error) {
	entry := s.Reads.Entry(address)
	if !entry.Holds(address, 1) {
		f, err := s.resolve(address, Read)
		if err != nil {
			return nil, err
		}
		*entry = TLBEntry{address | (PageSize - 1), f.page}
	}
	return entry.Page.window(address, size), nil
}

// Writable is like [Space.Readable], for bytes that the caller is about to change.
func (s *Space) Writable(address, size uint64) ([]byte, error) {
	entry := s.Writes.Entry(address)
	if entry.Holds(address, 1) {
		return entry.Page.window(address, size), nil
	}
	f, err := s.resolve(address, Write)
	if err != nil {
		return nil, err
	}
	window := f.page.window(address, size)
	if f.code&lines(address, len(window)) != 0 {
		f.dropCode()
	}
	// Each write to a page of translated code must come this way.
	if f.code == 0 {
		*entry = TLBEntry{address | (PageSize - 1), f.page}
	}
	return window, nil
}

func (p *Page) window(address, size uint64) []byte {
	rest := p[address%PageSize : PageSize]
	return rest[:min(size, uint64(len(rest)))]
}

// Read fills p from the guest's memory, or returns a [*Fault].
func (s *Space) Read(address uint64, p []byte) error {
	for len(p) > 0 {
		window, err := s.Readable(address, uint64(len(p)))
		if err != nil {
			return err
		}
		p = p[copy(p, window):]
		address += uint64(len(window))
	}
	return nil
}

// Write copies p to the guest's memory, or returns a [*Fault]. A store that
// spans two pages changes both or neither, so that it can be restarted.
func (s *Space) Write(address uint64, p []byte) error {
	if next := RoundDown(address) + PageSize; next-address < uint64(len(p)) {
		if _, err := s.Writable(next, 1); err != nil {
			return err
		}
	}
	for len(p) > 0 {
		window, err := s.Writable(address, uint64(len(p)))
		if err != nil {
			return err
		}
		p = p[copy(window, p):]
		address += uint64(len(window))
	}
	return nil
}

// Load reads an integer of up to 8 bytes.
func (s *Space) Load(address, size uint64) (uint64, error) {
	var buffer [8]byte
	err := s.Read(address, buffer[:size])
	return binary.LittleEndian.Uint64(buffer[:]), err
}

// Store writes an integer of up to 8 bytes.
func (s *Space) Store(address, size, value uint64) error {
	var buffer [8]byte
	binary.LittleEndian.PutUint64(buffer[:], value)
	return s.Write(address, buffer[:size])
}

// Decode reads a C structure into data, as [binary.Decode] does.
func (s *Space) Decode(address uint64, data any) error {
	buffer := make([]byte, binary.Size(data))
	if err := s.Read(address, buffer); err != nil {
		return err
	}
	_, err := binary.Decode(buffer, binary.LittleEndian, data)
	return err
}

// Encode writes data as a C structure, as [binary.Append] does.
func (s *Space) Encode(address uint64, data any) error {
	buffer, err := binary.Append(nil, binary.LittleEndian, data)
	if err != nil {
		return err
	}
	return s.Write(address, buffer)
}
