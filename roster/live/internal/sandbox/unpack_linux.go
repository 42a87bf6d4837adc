package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/tarwalk"
)

// A tree is the plan of an unpacking.
type tree struct {
	files fs.FS
	// folders has parents before their children.
	folders []folder
	// links has each further name of a file, after the name that is written.
	links [][2]string
	// size is the room that the files take in a tmpfs.
	size int64
}

type folder struct {
	name string
	// entries are its regular files and symbolic links.
	entries []fs.FileInfo
}

// survey leaves out what the sandbox mounts, and devices, sockets and FIFOs.
func survey(ctx context.Context, files fs.FS) (*tree, error) {
	t := &tree{files: files, folders: []folder{{name: "."}}}
	page := int64(os.Getpagesize())
	written := map[tarwalk.ContentID]string{}
	for i := 0; i < len(t.folders); i++ {
		entries, err := fs.ReadDir(files, t.folders[i].name)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return nil, err
		}
		for _, entry := range entries {
			info, err := entry.Info()
			if err != nil {
				return nil, err
			}
			var content tarwalk.ContentID
			if known, ok := info.(*tarwalk.Entry); ok {
				content = known.ContentID()
			}
			switch name := path.Join(t.folders[i].name, entry.Name()); {
			case name == "proc" || name == "dev":
			case entry.IsDir():
				t.folders = append(t.folders, folder{name: name})
			case written[content] != "":
				t.links = append(t.links, [2]string{written[content], name})
			case info.Size() > maxImageSize-t.size:
				return nil, fmt.Errorf("the image is past the limit of %d GiB, unpacked, for a live reading", maxImageSize>>30)
			case entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink:
				t.folders[i].entries = append(t.folders[i].entries, info)
				t.size += (info.Size() + page - 1) / page * page
				if content != (tarwalk.ContentID{}) {
					written[content] = name
				}
			}
		}
	}
	return t, nil
}

// unpack writes the tree into the stage, where it cannot run, and then moves it
// to the top. Bubblewrap starts the command if we die, and must then find none.
// Every write goes through an [os.Root], so none can leave the sandbox.
func (t *tree) unpack(ctx context.Context, root *os.Root, stage string, spec Spec) error {
	staged, err := root.OpenRoot(stage)
	if err != nil {
		return err
	}
	defer staged.Close()
	if err := t.write(ctx, staged); err != nil {
		return err
	}
	_, noWorkingDir := fs.Stat(t.files, path.Join(".", spec.Dir))
	return asOwner(func() error {
		for _, link := range t.links {
			if err := staged.Link(link[0], link[1]); err != nil {
				return err
			}
		}
		// A runtime provides these. A link in their way only leaves them out.
		_ = staged.Mkdir("tmp", 0o777)
		_ = staged.Mkdir("etc", 0o755)
		_ = staged.Remove("etc/hosts")
		_ = staged.WriteFile("etc/hosts", []byte("127.0.0.1 localhost\n::1 localhost\n"), 0o644)
		if errors.Is(noWorkingDir, fs.ErrNotExist) {
			_ = staged.MkdirAll(path.Join(".", spec.Dir), 0o755)
		}
		for name, content := range spec.Mounts {
			if err := mount(staged, name, content); err != nil {
				return fmt.Errorf("mounting %s: %w", name, err)
			}
		}
		top, err := fs.ReadDir(staged.FS(), ".")
		for _, entry := range top {
			err = cmp.Or(err, root.Rename(stage+"/"+entry.Name(), entry.Name()))
		}
		return cmp.Or(err, root.Remove(stage))
	})
}

// mount writes a file where a process in root would find it. An [os.Root] refuses
// absolute links, such as /var/run, so they are followed here.
func mount(root *os.Root, name string, content []byte) error {
	const maxLinks = 40
	at, rest := "/", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(at, rest[0])
		target, err := root.Readlink("." + next)
		if err != nil {
			at, rest = next, rest[1:]
			continue
		}
		links++
		if links > maxLinks {
			return syscall.ELOOP
		}
		if path.IsAbs(target) {
			at = "/"
		}
		rest = append(strings.Split(target, "/"), rest[1:]...)
	}
	if err := root.MkdirAll("."+path.Dir(at), 0o755); err != nil {
		return err
	}
	_ = root.Remove("." + at) // it may be a hard link, or not there
	return root.WriteFile("."+at, content, 0o644)
}

func (t *tree) write(ctx context.Context, root *os.Root) error {
	err := asOwner(func() error {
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
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(t.folders, 16) {
		group.Go(func() error {
			buffer := make([]byte, 128<<10)
			for _, f := range batch {
				if err := t.writeFolder(ctx, root, f, buffer); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (t *tree) writeFolder(ctx context.Context, root *os.Root, f folder, buffer []byte) error {
	dir, err := root.OpenRoot(f.name)
	if err != nil {
		return err
	}
	defer dir.Close()
	for _, info := range f.entries {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if name := path.Join(f.name, info.Name()); info.Mode().IsRegular() {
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

func (t *tree) writeLink(dir *os.Root, name string) error {
	target, err := fs.ReadLink(t.files, name)
	if err != nil {
		return err
	}
	return asOwner(func() error { return dir.Symlink(target, path.Base(name)) })
}

func (t *tree) writeFile(dir *os.Root, name string, info fs.FileInfo, buffer []byte) error {
	from, err := t.files.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	// One user owns every file, and has no capability to override its own modes.
	mode := info.Mode().Perm() | 0o600
	if mode&0o111 != 0 {
		mode |= 0o100
	}
	var to *os.File
	err = asOwner(func() (err error) {
		to, err = dir.OpenFile(info.Name(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		return err
	})
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(struct{ io.Writer }{to}, from, buffer) // ReadFrom would ignore the buffer
	// Python trusts its compiled files only while their sources keep their times.
	return cmp.Or(err, to.Close(), dir.Chtimes(info.Name(), info.ModTime(), info.ModTime()))
}
