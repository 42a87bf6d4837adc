package lock

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rollcall/rollcall/roster/internal/document"
)

// Open reads a lock file that is about to be changed. It returns an empty one
// if there is none, and refuses one that [Update] could not write without loss.
func Open(path string) (*File, error) {
	f, commentLine, err := load(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &File{Kind: Kind, Format: Format, Servers: []*Server{}, path: path}, nil
	case commentLine > 0:
		return nil, &Error{path, fmt.Errorf("line %d has a comment, which writing the file would lose", commentLine),
			`move it to the server's "note"`}
	}
	return f, err
}

// Update lets change alter the lock file at path, which need not exist, and
// writes the result unless change fails.
//
// Other updates of that file wait their turn, in this process or any other.
// Whenever the process dies, the file is whole: either as it was or as changed.
func Update(ctx context.Context, path string, change func(*File) error) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	release, err := acquire(ctx, filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".lock"))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer release()
	f, err := Open(path)
	if err != nil {
		return err
	}
	if err := change(f); err != nil {
		return err
	}
	data, err := f.encode()
	if err == nil {
		// A file that is past a limit could never be opened again.
		_, _, err = decode(string(data))
	}
	if err == nil {
		clearLeftovers(target)
		err = document.WriteFile(target, data)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// acquire locks a file that exists only while it is held, so that nothing is
// left in the user's repository. The system frees it if the process dies.
func acquire(ctx context.Context, path string) (release func(), err error) {
	for {
		mutex := flock.New(path, flock.SetPermissions(0o644))
		if _, err := mutex.TryLockContext(ctx, 5*time.Millisecond); err != nil {
			return nil, err
		}
		held, err := mutex.Stat()
		if err != nil {
			return nil, errors.Join(err, mutex.Close())
		}
		if named, err := os.Stat(path); err == nil && os.SameFile(held, named) {
			return func() {
				// Windows removes only a file that nobody has open. Elsewhere it must
				// go while it is held. One that stays does no harm.
				if runtime.GOOS == "windows" {
					mutex.Close()
				}
				os.Remove(path)
				mutex.Close()
			}, nil
		}
		mutex.Close() // the last holder removed it
	}
}

// clearLeftovers removes the temporary files of writers that were killed. No
// other is at work while the lock is held.
func clearLeftovers(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // they do no harm
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), document.TemporaryPrefix(path)) {
			os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

// encode writes each definition once for as long as it stays the same, so that
// a pull request shows the words that changed.
func (f *File) encode() ([]byte, error) {
	f.sort()
	written := *f
	written.Servers = make([]*Server, len(f.Servers))
	for i, s := range f.Servers {
		written.Servers[i] = s.withoutRepeats()
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(written); err != nil {
		return nil, err
	}
	data := document.EscapeUnseen(text.String())
	if len(data) > document.MaxSize {
		return nil, fmt.Errorf("it would be %w of %d MiB", document.ErrLimit, document.MaxSize>>20)
	}
	return data, nil
}

func (s *Server) withoutRepeats() *Server {
	written := *s
	written.History = slices.Clone(s.History)
	for i, next := range s.Approvals()[1:] {
		a := &written.History[i]
		shared := a.definitionsIn(next)
		a.Tools = slices.Clone(a.Tools)
		for j, t := range a.Tools {
			if shared[t.Fingerprint] != nil {
				a.Tools[j].Definition = nil
			}
		}
	}
	return &written
}
