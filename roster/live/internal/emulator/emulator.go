// Package emulator runs a Linux program from an image's files, in pure Go and on
// any host. It knows nothing of MCP.
//
// The guest reaches nothing of the host. Its changes to files stay in memory, its
// network is its own loopback, and its clock and random numbers are virtual, so the
// same input gives the same output everywhere. README.md describes the parts.
package emulator

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/amd64"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/arm64"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/kernel"
)

// architectures holds the guests, by their names in an image's config.
var architectures = map[string]*engine.Architecture{
	"amd64": &amd64.Architecture,
	"arm64": &arm64.Architecture,
}

// Supports reports whether programs for an architecture can be run.
func Supports(architecture string) bool { return architectures[architecture] != nil }

type (
	// A Machine is a guest. It runs only inside its Run method, on the caller's
	// goroutine, and should be closed after use.
	Machine = kernel.Kernel
	// A Conn is the host's end of a stream to the guest.
	Conn = kernel.Conn
	// Limits are a machine's budgets. A zero field takes its default.
	Limits = kernel.Limits

	// A StartError says why the command could not be started.
	StartError = kernel.StartError
	// An ExitError says how the command ended.
	ExitError = kernel.ExitError
	// A LimitError names a budget that was spent.
	LimitError = halt.LimitError
	// An UnsupportedError names what the guest needed, and the emulator lacks.
	UnsupportedError = halt.UnsupportedError
)

// ErrWouldBlock says that a [Conn] has nothing to read until the guest runs again.
var ErrWouldBlock = kernel.ErrWouldBlock

// A Spec says what to run.
type Spec struct {
	// Files is the root. It should be an [fs.ReadLinkFS] whose files are [io.ReaderAt].
	Files        fs.FS
	Architecture string
	// Args[0] is looked for on the PATH in Env.
	Args, Env []string
	Dir       string
	UID, GID  int
	// Mounts holds files to add, by absolute path.
	Mounts map[string][]byte
	Stderr io.Writer
	Limits Limits
	// Reserve, if set, is told the bytes in use as they grow. It may wait, and its
	// error ends the machine.
	Reserve func(total int64) error
}

// New loads a command, and runs none of it.
func New(spec Spec) (*Machine, error) {
	if !Supports(spec.Architecture) {
		return nil, &UnsupportedError{What: fmt.Sprintf("the architecture %q", spec.Architecture)}
	}
	if len(spec.Args) == 0 {
		return nil, errors.New("there is no command to run")
	}
	// docs/limits.md lists these.
	limits := Limits{
		Instructions: cmp.Or(spec.Limits.Instructions, 80_000_000_000),
		Memory:       cmp.Or(spec.Limits.Memory, 768<<20),
		Written:      cmp.Or(spec.Limits.Written, 1<<30),
		Translated:   cmp.Or(spec.Limits.Translated, 30_000_000),
		Threads:      cmp.Or(spec.Limits.Threads, 512),
		Processes:    cmp.Or(spec.Limits.Processes, 128),
		Time:         cmp.Or(spec.Limits.Time, time.Hour),
	}
	return kernel.New(kernel.Config{
		Architecture: architectures[spec.Architecture],
		Files:        spec.Files,
		Mounts:       spec.Mounts,
		Args:         spec.Args,
		Env:          spec.Env,
		Dir:          spec.Dir,
		UID:          uint32(spec.UID),
		GID:          uint32(spec.GID),
		Stderr:       cmp.Or(spec.Stderr, io.Discard),
		Limits:       limits,
		Reserve:      spec.Reserve,
	})
}
