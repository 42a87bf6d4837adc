// Package sandbox runs an image's command under bubblewrap.
//
// The sandbox's root is a tmpfs of fixed size, which is filled from outside
// while the command waits to start. So the image never touches the host's disk,
// and the kernel discards it when the last process ends, however that comes.
package sandbox

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync"
)

// A Spec says what to run.
type Spec struct {
	// Files is the root. It should implement [fs.ReadLinkFS].
	Files fs.FS
	// Mounts holds the content of files to add, by absolute path.
	Mounts    map[string][]byte
	Args, Env []string
	Dir       string
	UID, GID  int
	// Memory bounds what the processes hold together, and Disk what they write,
	// in bytes.
	Memory, Disk int64
	Stderr       io.Writer
}

// docs/limits.md lists these.
const (
	// maxImageSize is held in memory for as long as the server runs.
	maxImageSize = 8 << 30
	// maxTasks counts processes and their threads.
	maxTasks     = 1024
	maxOpenFiles = 4096
	maxNewFiles  = 100_000
)

// A Process is a running sandbox.
type Process struct {
	Stdin, Stdout *os.File

	stop context.CancelCauseFunc
	done chan struct{}
	err  error

	// pid is that of the first process, and spare holds sockets in its network, by
	// family.
	pid   int
	mu    sync.Mutex
	spare map[int][]*os.File
}

// Wait returns once every process in the sandbox has ended. The error is an
// [ExitError], or else why the sandbox was stopped.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Close stops the sandbox and waits until nothing is left of it.
func (p *Process) Close() {
	p.stop(nil)
	<-p.done
	p.Stdin.Close()
	p.Stdout.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, sockets := range p.spare {
		for _, socket := range sockets {
			socket.Close()
		}
	}
}

// An ExitError is the status with which the command ended by itself.
type ExitError int

func (e ExitError) Error() string {
	return fmt.Sprintf("the server exited with status %d", int(e))
}

// An UnavailableError says why no sandbox can be had on this machine.
type UnavailableError struct {
	Reason, Remedy string
}

func (e *UnavailableError) Error() string { return "no sandbox to run the server in: " + e.Reason }

// Hint says what to try.
func (e *UnavailableError) Hint() string { return e.Remedy }

// Check reports, without starting anything, whether an image for the platform
// could run here. Either word may be empty for unknown.
func Check(imageOS, arch string) error {
	if _, err := findBubblewrap(); err != nil {
		return err
	}
	if imageOS != "" && imageOS != "linux" || arch != "" && arch != runtime.GOARCH {
		return &UnavailableError{
			Reason: fmt.Sprintf("the image is for %s/%s, and this machine is linux/%s", imageOS, arch, runtime.GOARCH),
			Remedy: "choose this machine's image with --platform linux/" + runtime.GOARCH + ", or leave out --live",
		}
	}
	return nil
}
