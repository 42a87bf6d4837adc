// Package imagefs looks up files in an image the way a program inside it
// would, by absolute path, and leaves a stock base unread where it can.
//
// Lookups answer yes or no. One that fails for any reason but a missing file
// answers no and is remembered, so check [FS.Err] before trusting a result.
package imagefs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

const (
	// MaxFileSize is the most that [FS.Read] returns.
	MaxFileSize = 64 << 20
	maxLinks    = 40 // as in Linux
)

// ErrTooLarge is returned for a file over [MaxFileSize].
var ErrTooLarge = fmt.Errorf("file is larger than %d MiB", MaxFileSize>>20)

// Lazy is a filesystem whose stock base is read only on demand.
type Lazy interface {
	// Peek returns a view that has all that the publisher added, and reads no more.
	Peek() fs.FS
}

// FS is the root of an image. It is not safe for concurrent use.
type FS struct {
	root, added fs.FS
	err         error
	texts       map[string]*ir.File
}

// New wraps root, which may be [Lazy].
func New(root fs.FS) *FS {
	f := &FS{root: root, added: root, texts: map[string]*ir.File{}}
	if lazy, ok := root.(Lazy); ok {
		f.added = lazy.Peek()
	}
	return f
}

// Err returns the first I/O or integrity error that a lookup met.
func (f *FS) Err() error { return f.err }

// Added returns what the publisher added, and perhaps more.
func (f *FS) Added() fs.FS { return f.added }

// Abs resolves name against the folder dir.
func Abs(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join("/", dir, name)
}

// relative spells an absolute path as io/fs does.
func relative(name string) string {
	if name = Abs("/", name)[1:]; name != "" {
		return name
	}
	return "."
}

// ok reports whether err is nil, and remembers one that says more than that a
// path leads nowhere.
func (f *FS) ok(err error) bool {
	if err == nil {
		return true
	}
	for _, missing := range []error{fs.ErrNotExist, fs.ErrInvalid, syscall.ENOTDIR, syscall.ELOOP, syscall.ENAMETOOLONG} {
		if errors.Is(err, missing) {
			return false
		}
	}
	if f.err == nil {
		f.err = err
	}
	return false
}

// lstat describes name, which is on the way to goal.
func (f *FS) lstat(name, goal string) (fs.FileInfo, error) {
	info, err := fs.Lstat(f.added, relative(name))
	if err != nil && mayBeStock(relative(goal)) {
		return fs.Lstat(f.root, relative(name))
	}
	return info, err
}

// Stat describes name, following links. It opens the base only for a path that
// could be there and is not above it.
func (f *FS) Stat(name string) (fs.FileInfo, bool) {
	if info, ok := f.Peek(name); ok {
		return info, true
	}
	if name = f.Real(name); !mayBeStock(relative(name)) {
		return nil, false
	}
	info, err := fs.Stat(f.root, relative(name))
	return info, f.ok(err)
}

// Peek is like [FS.Stat] for what no stock base has, such as a module of the
// server's, wherever it is looked for.
func (f *FS) Peek(name string) (fs.FileInfo, bool) {
	info, err := fs.Stat(f.added, relative(name))
	return info, f.ok(err)
}

// First returns the first candidate that the publisher added or, if there is
// none, the first in the base. A candidate that ends in a slash must be a
// folder, and any other a regular file.
func (f *FS) First(candidates ...string) (string, bool) {
	if name, ok := first(f.Peek, candidates); ok {
		return name, true
	}
	return first(f.Stat, candidates)
}

// PeekFirst is like [FS.First], without the base.
func (f *FS) PeekFirst(candidates ...string) (string, bool) { return first(f.Peek, candidates) }

func first(stat func(string) (fs.FileInfo, bool), candidates []string) (string, bool) {
	for _, name := range candidates {
		info, ok := stat(name)
		if folder := strings.HasSuffix(name, "/"); ok && (folder && info.IsDir() || !folder && info.Mode().IsRegular()) {
			return name, true
		}
	}
	return "", false
}

// Upward returns each of names in dir and then in every folder above it, as
// candidates for [FS.First].
func Upward(dir string, names ...string) []string {
	var candidates []string
	for dir = Abs("/", dir); ; dir = path.Dir(dir) {
		for _, name := range names {
			candidates = append(candidates, strings.TrimSuffix(dir, "/")+"/"+name)
		}
		if dir == "/" {
			return candidates
		}
	}
}

// Real returns name with every link resolved.
func (f *FS) Real(name string) string {
	done, rest := "/", name
	for links := 0; rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		next := path.Join(done, element)
		info, err := f.lstat(next, path.Join(next, rest))
		if !f.ok(err) || info.Mode()&fs.ModeSymlink == 0 {
			done = next
			continue
		}
		target, ok := f.Link(next)
		if links++; !ok || links > maxLinks {
			return name
		}
		if path.IsAbs(target) {
			done = "/"
		}
		rest = target + "/" + rest
	}
	return done
}

// Link returns the target of name if it is a symbolic link.
func (f *FS) Link(name string) (string, bool) {
	info, err := f.lstat(name, name)
	if !f.ok(err) || info.Mode()&fs.ModeSymlink == 0 {
		return "", false
	}
	target, err := fs.ReadLink(f.root, relative(name))
	return target, f.ok(err)
}

// Read returns the content of a regular file of at most [MaxFileSize] bytes.
func (f *FS) Read(name string) ([]byte, error) {
	if info, ok := f.Stat(name); ok && info.Size() > MaxFileSize {
		return nil, ErrTooLarge
	}
	return f.Head(name, MaxFileSize)
}

// Head returns the first n bytes of a regular file, or all if it has fewer.
func (f *FS) Head(name string, n int64) ([]byte, error) {
	info, ok := f.Stat(name)
	if !ok || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	file, err := f.root.Open(relative(name))
	if !f.ok(err) {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data := make([]byte, min(n, info.Size()))
	if _, err := io.ReadFull(file, data); !f.ok(err) {
		return nil, err
	}
	return data, nil
}

// Text returns a file that is read as data. It is the same each time, so that a
// name in it leads back to its line.
func (f *FS) Text(name string) (*ir.File, error) {
	if f.texts[name] == nil {
		data, err := f.Read(name)
		if err != nil {
			return nil, err
		}
		f.texts[name] = &ir.File{Path: name, Text: string(data)}
	}
	return f.texts[name], nil
}

// List returns the entries of a folder, sorted by name.
func (f *FS) List(dir string) ([]fs.DirEntry, bool) {
	if mayBeStock(relative(f.Real(dir))) {
		return f.list(f.root, dir)
	}
	return f.PeekList(dir)
}

// PeekList is like [FS.List], without the base.
func (f *FS) PeekList(dir string) ([]fs.DirEntry, bool) { return f.list(f.added, dir) }

func (f *FS) list(view fs.FS, dir string) ([]fs.DirEntry, bool) {
	if info, err := fs.Stat(view, relative(dir)); !f.ok(err) || !info.IsDir() {
		return nil, false
	}
	entries, err := fs.ReadDir(view, relative(dir))
	return entries, f.ok(err)
}

// ReadAt calls use with the content of a regular file, unless that would mean
// holding more than [MaxFileSize] bytes in memory.
func (f *FS) ReadAt(name string, use func(io.ReaderAt)) {
	file, err := f.root.Open(relative(name))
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
