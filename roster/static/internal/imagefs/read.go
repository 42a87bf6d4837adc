package imagefs

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"unsafe"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// MaxFileSize is the most that [FS.Read] returns.
const MaxFileSize = 64 << 20

// ErrTooLarge is returned for a file over [MaxFileSize].
var ErrTooLarge = fmt.Errorf("file is larger than %d MiB", MaxFileSize>>20)

// Refused returns a gap for the first file that was wanted and is not known: it is
// past a limit, or a start-up script changes it.
func (f *FS) Refused() *roster.Gap { return f.refused }

func (f *FS) refuse(name string, err error) error {
	f.refused = cmp.Or(f.refused, &roster.Gap{Path: name, Reason: err.Error()})
	return err
}

// Read returns the content of a regular file of at most [MaxFileSize] bytes.
func (f *FS) Read(name string) ([]byte, error) {
	if info, ok := f.Stat(name); ok && info.Size() > MaxFileSize {
		return nil, f.refuse(name, ErrTooLarge)
	}
	return f.Head(name, MaxFileSize)
}

// Head returns the first n bytes of a regular file, or all if it has fewer.
func (f *FS) Head(name string, n int64) ([]byte, error) {
	info, ok := f.Stat(name)
	if !ok || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	n = min(n, info.Size())
	if err := f.Memory.Take(n); err != nil {
		return nil, f.refuse(name, err)
	}
	file, err := f.open(name)
	if !f.ok(err) {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data := make([]byte, n, n+1) // a parser may add an end mark
	if _, err := io.ReadFull(file, data); !f.ok(err) {
		return nil, err
	}
	return data, nil
}

func (f *FS) open(name string) (fs.File, error) {
	if mounted, ok := f.mounted(name); ok {
		return f.mounts.Open(mounted)
	}
	return f.root.Open(relative(name))
}

// Text returns a file that is read as data. It is the same each time, so that a
// name in it leads back to its line.
func (f *FS) Text(name string) (*ir.File, error) {
	if f.texts[name] == nil {
		data, err := f.Read(name)
		if err != nil {
			return nil, err
		}
		f.texts[name] = &ir.File{Path: name, Text: unsafe.String(unsafe.SliceData(data), len(data))}
	}
	return f.texts[name], nil
}

// Parse reads a source file and lowers it with parse. It does not wait for the
// parser once the reading must stop.
func (f *FS) Parse(name string, parse func(name string, text []byte) (*ir.File, error)) (*ir.File, error) {
	text, err := f.Read(name)
	if err != nil {
		return nil, err
	}
	if err := f.Memory.Take(treeSize(text)); err != nil {
		return nil, f.refuse(name, err)
	}
	var file *ir.File
	var failure error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				failure = fmt.Errorf("the parser failed: %v", cause)
			}
		}()
		file, failure = parse(name, text)
	}()
	select {
	case <-done:
		return file, failure
	case <-f.Memory.Done():
		return nil, f.Memory.Take(0)
	}
}

// treeSize estimates a syntax tree, which has about a node for each punctuation
// mark. A node weighs 60 bytes in real code, and up to 170 in contrived code.
func treeSize(text []byte) int64 {
	const nodeBytes = 120
	size := int64(len(text))
	for _, mark := range []byte("!%&()*+,-./:;<=>?[]^{|}~\n") {
		size += nodeBytes * int64(bytes.Count(text, []byte{mark}))
	}
	return size
}

// ReadAt calls use with the content of a regular file, unless that would mean
// holding more than [MaxFileSize] bytes in memory.
func (f *FS) ReadAt(name string, use func(io.ReaderAt)) {
	file, err := f.open(name)
	if !f.ok(err) {
		return
	}
	defer func() { _ = file.Close() }()
	if content, ok := file.(io.ReaderAt); ok {
		use(content)
	} else if data, err := f.Read(name); err == nil {
		use(bytes.NewReader(data))
	}
}
