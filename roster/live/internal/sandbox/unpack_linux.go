package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/rollcall/rollcall/tarwalk"
)

// A tree is the plan of an unpacking.
type tree struct {
	*tarwalk.Tree
	files fs.FS
	// size is the room that the files take in a tmpfs.
	size int64
}

// survey leaves out what the sandbox mounts, and devices, sockets and FIFOs.
func survey(ctx context.Context, files fs.FS) (*tree, error) {
	plan, err := tarwalk.Plan(ctx, files, ".", "proc", "dev")
	if err != nil {
		return nil, err
	}
	plan.As, plan.Mode = asOwner, ownersMode
	t := &tree{Tree: plan, files: files}
	page := int64(os.Getpagesize())
	for info := range plan.Files() {
		if info.Size() > maxImageSize-t.size {
			return nil, fmt.Errorf("the image is past the limit of %d GiB, unpacked, for a live reading", maxImageSize>>30)
		}
		t.size += (info.Size() + page - 1) / page * page
	}
	return t, nil
}

// ownersMode suits the one user who owns every file, and who has no capability
// to override its own modes.
func ownersMode(mode fs.FileMode) fs.FileMode {
	if mode&0o111 != 0 {
		return mode | 0o700
	}
	return mode | 0o600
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
	if err := t.Write(ctx, staged); err != nil {
		return err
	}
	_, noWorkingDir := fs.Stat(t.files, path.Join(".", spec.Dir))
	return asOwner(func() error {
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
