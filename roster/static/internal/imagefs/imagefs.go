// Package imagefs looks up files in an image the way a program inside it
// would, by absolute path, and leaves a stock base unread where it can.
//
// Lookups answer yes or no. One that fails for any reason but a missing file
// answers no and is remembered, so check [FS.Err] before trusting a result.
package imagefs

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
	"testing/fstest"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/memory"
)

const maxLinks = 40 // as in Linux

// Lazy is a filesystem whose stock base is read only on demand.
type Lazy interface {
	// Peek returns a view that has all that the publisher added, and reads no more.
	Peek() fs.FS
}

// FS is the root of an image. It is not safe for concurrent use.
type FS struct {
	// Memory counts the bytes that are read.
	Memory *memory.Meter

	mounts      fstest.MapFS
	touched     []string
	refused     *roster.Gap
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

// Mount lays files, by absolute path, over the image's.
func (f *FS) Mount(files map[string][]byte) {
	mounts := fstest.MapFS{}
	for name, data := range files {
		mounts[relative(f.Real(name))] = &fstest.MapFile{Data: data, Mode: 0o644}
	}
	f.mounts = mounts
}

// mounted returns the name among the mounts of a file, or a folder above one.
func (f *FS) mounted(name string) (string, bool) {
	if len(f.mounts) == 0 {
		return "", false
	}
	name = relative(f.PeekReal(name))
	_, err := f.mounts.Stat(name)
	return name, err == nil
}

// Stat describes name, following links. It opens the base only for a path that
// could be there and is not above it.
func (f *FS) Stat(name string) (fs.FileInfo, bool) {
	if info, ok := f.Peek(name); ok {
		return info, true
	}
	if !f.MayBeStock(name) {
		return nil, false
	}
	info, err := fs.Stat(f.root, relative(name))
	return info, f.ok(err)
}

// Peek is like [FS.Stat] for what no stock base has, such as a module of the
// server's, wherever it is looked for.
func (f *FS) Peek(name string) (fs.FileInfo, bool) {
	if f.isTouched(name) {
		_ = f.refuse(name, errTouched)
	}
	view, name := f.added, relative(name)
	if mounted, ok := f.mounted(name); ok {
		view, name = f.mounts, mounted
	}
	info, err := fs.Stat(view, name)
	return info, f.ok(err)
}

// MayBeStock reports whether name leads to where a stock base has files.
func (f *FS) MayBeStock(name string) bool { return isStockPath(relative(f.PeekReal(name))) }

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
	name = f.PeekReal(name)
	if _, err := fs.Lstat(f.added, relative(name)); err == nil || !isStockPath(relative(name)) {
		return name
	}
	return f.resolve(f.root, name)
}

// PeekReal is like [FS.Real], without the links of the base.
func (f *FS) PeekReal(name string) string { return f.resolve(f.added, name) }

func (f *FS) resolve(view fs.FS, name string) string {
	done, rest := "/", name
	for links := 0; rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		next := path.Join(done, element)
		target, ok := f.link(view, next)
		if !ok {
			done = next
			continue
		}
		links++
		if links > maxLinks {
			return Abs("/", name)
		}
		if path.IsAbs(target) {
			done = "/"
		}
		rest = target + "/" + rest
	}
	return done
}

// Link returns the target of name if the publisher made it a symbolic link.
func (f *FS) Link(name string) (string, bool) { return f.link(f.added, name) }

func (f *FS) link(view fs.FS, name string) (string, bool) {
	info, err := fs.Lstat(view, relative(name))
	if !f.ok(err) || info.Mode()&fs.ModeSymlink == 0 {
		return "", false
	}
	target, err := fs.ReadLink(view, relative(name))
	return target, f.ok(err)
}

// List returns the entries of a folder, sorted by name.
func (f *FS) List(dir string) ([]fs.DirEntry, bool) {
	if f.MayBeStock(dir) {
		return f.list(f.root, dir)
	}
	return f.PeekList(dir)
}

// PeekList is like [FS.List], without the base.
func (f *FS) PeekList(dir string) ([]fs.DirEntry, bool) { return f.list(f.added, dir) }

func (f *FS) list(view fs.FS, dir string) (entries []fs.DirEntry, found bool) {
	if mounted, ok := f.mounted(dir); ok {
		var err error
		entries, err = f.mounts.ReadDir(mounted)
		found = err == nil
	}
	if info, err := fs.Stat(view, relative(dir)); !f.ok(err) || !info.IsDir() {
		return entries, found
	}
	stored, err := fs.ReadDir(view, relative(dir))
	entries = append(entries, stored...)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), f.ok(err)
}
