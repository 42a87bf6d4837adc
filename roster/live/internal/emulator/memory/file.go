package memory

import (
	"errors"
	"io"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
)

// A File is contents that reads, writes and mappings all agree on. It holds only
// the pages that were written or mapped.
type File struct {
	pool *Pool
	// base gives the first baseSize bytes, wherever frames has no page.
	base     io.ReaderAt
	baseSize int64
	size     int64
	frames   map[int64]*frame
}

// NewFile returns a file that starts as size bytes of base, or as zeros if base is nil.
func (p *Pool) NewFile(base io.ReaderAt, size int64) *File {
	f := &File{pool: p, base: base, size: size, frames: map[int64]*frame{}}
	if base != nil {
		f.baseSize = size
	}
	return f
}

// Size returns the file's length.
func (f *File) Size() int64 { return f.size }

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	length := int(max(0, min(int64(len(p)), f.size-offset)))
	for done := 0; done < length; {
		at := offset + int64(done)
		part := p[done:length]
		if len(f.frames) > 0 {
			part = part[:min(len(part), int(PageSize-at%PageSize))]
		}
		if held := f.frames[at/PageSize]; held != nil {
			copy(part, held.page[at%PageSize:])
		} else {
			f.readBase(part, at)
		}
		done += len(part)
	}
	if length < len(p) {
		return length, io.EOF
	}
	return length, nil
}

func (f *File) readBase(p []byte, offset int64) {
	length := max(0, min(int64(len(p)), f.baseSize-offset))
	clear(p[length:])
	if length == 0 {
		return
	}
	if _, err := f.base.ReadAt(p[:length], offset); err != nil && !errors.Is(err, io.EOF) {
		halt.With(err)
	}
}

// Write stores p at offset, and extends the file as needed.
func (f *File) Write(p []byte, offset int64) {
	for len(p) > 0 {
		held := f.frame(offset / PageSize)
		held.dropCode()
		n := copy(held.page[offset%PageSize:PageSize], p)
		p = p[n:]
		offset += int64(n)
		f.size = max(f.size, offset)
	}
}

// Truncate sets the file's length.
func (f *File) Truncate(size int64) {
	f.size = size
	f.baseSize = min(f.baseSize, size)
	f.pool.Work += int64(len(f.frames)) * entryWork
	for index, held := range f.frames {
		if index*PageSize >= size {
			delete(f.frames, index)
			f.pool.release(held)
		} else if index == size/PageSize {
			clear(held.page[size%PageSize : PageSize])
		}
	}
}

func (f *File) frame(index int64) *frame {
	held := f.frames[index]
	if held == nil {
		held = f.pool.allocate()
		f.readBase(held.page[:PageSize], index*PageSize)
		f.frames[index] = held
	}
	return held
}
