package tarwalk

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Tree is like [Plan], but reads the layers that a folder needs all at once.
func (f *FS) Tree(name string) (*Tree, error) {
	info, err := f.Stat(name)
	if err == nil && info.IsDir() {
		err = f.Load()
	}
	if err != nil {
		return nil, err
	}
	return Plan(f.ctx, f, name)
}

// Extract copies the tree into dir, which it creates if need be. It writes nothing
// outside dir, whatever the links and names. If a name at the top of the tree is
// taken there, it writes nothing at all, and fails with [fs.ErrExist].
//
// Files appear under their names only once all are written. They keep their
// permissions and times, but not their owners.
func (t *Tree) Extract(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	tops := t.topNames()
	for _, name := range tops {
		if err := vacant(root, name); err != nil {
			return err
		}
	}
	stage := ".rollcall-" + rand.Text()
	if err := root.Mkdir(stage, 0o700); err != nil {
		return err
	}
	err = t.writeThrough(ctx, root, stage, tops)
	if err := cmp.Or(err, root.RemoveAll(stage)); err != nil {
		return err
	}
	// A folder may forbid writing to it, so children come first.
	for _, f := range slices.Backward(t.folders[1:]) {
		err := root.Chtimes(f.name, f.info.ModTime(), f.info.ModTime())
		if err := cmp.Or(err, root.Chmod(f.name, f.info.Mode()&(fs.ModePerm|fs.ModeSticky))); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) writeThrough(ctx context.Context, root *os.Root, stage string, tops []string) error {
	staged, err := root.OpenRoot(stage)
	if err != nil {
		return err
	}
	if err := cmp.Or(t.Write(ctx, staged), staged.Close()); err != nil {
		return err
	}
	for _, name := range tops {
		// The name may have been taken meanwhile.
		if err := vacant(root, name); err != nil {
			return err
		}
		if err := root.Rename(path.Join(stage, name), name); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) topNames() []string {
	var names []string
	for _, info := range t.folders[0].entries {
		names = append(names, info.Name())
	}
	for _, f := range t.folders[1:] {
		names = append(names, f.name)
	}
	for _, link := range t.links {
		names = append(names, link[1])
	}
	return slices.DeleteFunc(names, func(name string) bool { return path.Dir(name) != "." })
}

func vacant(root *os.Root, name string) error {
	_, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return cmp.Or(err, pathError("extract to", filepath.Join(root.Name(), name), fs.ErrExist))
}
