package tarwalk

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A Tree is the plan of a copy to disk: folders, regular files and links.
type Tree struct {
	// Skipped names the devices, pipes and hard links to nothing, which are left out.
	Skipped []string
	// Mode, if set, gives a file other permissions than its own.
	Mode func(fs.FileMode) fs.FileMode
	// As, if set, wraps each call that creates something, so that another user may own it.
	As func(create func() error) error

	files fs.FS
	// from is the folder of files that all other names are relative to.
	from string
	// folders has parents before their children.
	folders []plannedFolder
	// links has each further name of a file, after the name that is written.
	links [][2]string
}

type plannedFolder struct {
	name string
	info fs.FileInfo
	// entries are its regular files and symbolic links.
	entries []fs.FileInfo
}

// Plan surveys the contents of a folder, or a single file. It passes over the
// paths in omit, which are relative to the folder.
func Plan(ctx context.Context, files fs.FS, name string, omit ...string) (*Tree, error) {
	t := &Tree{files: files, from: name, folders: []plannedFolder{{name: "."}}}
	written := map[ContentID]string{}
	info, err := fs.Stat(files, name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		t.from = path.Dir(name)
		return t, t.add(0, info, written)
	}
	for i := 0; i < len(t.folders); i++ {
		entries, err := fs.ReadDir(files, path.Join(t.from, t.folders[i].name))
		if err := cmp.Or(context.Cause(ctx), err); err != nil {
			return nil, err
		}
		for _, entry := range entries {
			info, err := entry.Info()
			if err == nil && !slices.Contains(omit, path.Join(t.folders[i].name, entry.Name())) {
				err = t.add(i, info, written)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

func (t *Tree) add(parent int, info fs.FileInfo, written map[ContentID]string) error {
	name := path.Join(t.folders[parent].name, info.Name())
	// On Windows a name may hold a separator, or stand for a device.
	if filepath.Base(info.Name()) != info.Name() || !filepath.IsLocal(info.Name()) {
		return fmt.Errorf("%.200q cannot name a file on this system", name)
	}
	entry, _ := info.(*Entry)
	switch content := contentOf(entry); {
	case info.IsDir():
		t.folders = append(t.folders, plannedFolder{name: name, info: info})
	case written[content] != "":
		t.links = append(t.links, [2]string{written[content], name})
	case info.Mode().IsRegular() || info.Mode().Type() == fs.ModeSymlink:
		t.folders[parent].entries = append(t.folders[parent].entries, info)
		if content != (ContentID{}) {
			written[content] = name
		}
	default:
		t.Skipped = append(t.Skipped, path.Join("/", t.from, name))
	}
	return nil
}

// Files yields each regular file and symbolic link, but of hard links only one.
func (t *Tree) Files() iter.Seq[fs.FileInfo] {
	return func(yield func(fs.FileInfo) bool) {
		for _, folder := range t.folders {
			for _, info := range folder.entries {
				if !yield(info) {
					return
				}
			}
		}
	}
}

// Write copies the tree into root. It creates every name anew, and so follows no
// link and replaces nothing. Folders get mode 0755, and no file is set-user-ID.
func (t *Tree) Write(ctx context.Context, root *os.Root) error {
	err := t.create(func() error {
		for _, f := range t.folders[1:] {
			if err := cmp.Or(context.Cause(ctx), root.Mkdir(f.name, 0o755)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(t.folders, 16) {
		group.Go(func() error {
			buffer := make([]byte, 128<<10)
			for _, f := range batch {
				if err := t.writeFolder(groupCtx, root, f, buffer); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return t.create(func() error {
		for _, link := range t.links {
			if err := cmp.Or(context.Cause(ctx), root.Link(link[0], link[1])); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *Tree) create(call func() error) error {
	if t.As == nil {
		return call()
	}
	return t.As(call)
}

func (t *Tree) writeFolder(ctx context.Context, root *os.Root, f plannedFolder, buffer []byte) error {
	if len(f.entries) == 0 {
		return nil
	}
	dir, err := root.OpenRoot(f.name)
	if err != nil {
		return err
	}
	defer dir.Close()
	for _, info := range f.entries {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if name := path.Join(t.from, f.name, info.Name()); info.Mode().IsRegular() {
			err = t.writeFile(dir, name, info, buffer)
		} else {
			err = t.writeLink(dir, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) writeLink(dir *os.Root, name string) error {
	target, err := fs.ReadLink(t.files, name)
	if err != nil {
		return err
	}
	return t.create(func() error { return dir.Symlink(target, path.Base(name)) })
}

func (t *Tree) writeFile(dir *os.Root, name string, info fs.FileInfo, buffer []byte) error {
	from, err := t.files.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	mode := info.Mode().Perm()
	if t.Mode != nil {
		mode = t.Mode(mode)
	}
	var to *os.File
	err = t.create(func() (err error) {
		to, err = dir.OpenFile(info.Name(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		return err
	})
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(struct{ io.Writer }{to}, from, buffer) // ReadFrom would ignore the buffer
	// Python trusts its compiled files only while their sources keep their times.
	return cmp.Or(err, to.Chmod(mode), to.Close(), dir.Chtimes(info.Name(), info.ModTime(), info.ModTime()))
}
