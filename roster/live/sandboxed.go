package live

import (
	"cmp"
	"context"
	"io"
	"net/netip"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/live/internal/sandbox"
)

// Available returns an [*UnavailableError] if it is plain, before any layer is
// fetched, that an image for the platform cannot run in a sandbox here.
func Available(platform v1.Platform) error {
	return sandbox.Check(platform.OS, platform.Architecture)
}

// ReadImage starts the image's command in a sandbox, and asks it. When it returns,
// nothing is left of the sandbox. The roster's Image is for the caller to fill in.
func ReadImage(ctx context.Context, img Image, opts Options) (*roster.Roster, error) {
	if err := Available(img.Config.Platform); err != nil {
		return nil, err
	}
	return img.read(ctx, roster.Live, opts, func(ctx context.Context, p process, stderr io.Writer) (guest, error) {
		running, err := sandbox.Start(ctx, sandbox.Spec{
			Files: img.Files, Mounts: img.Mounts,
			Args: p.Args, Env: p.Env, Dir: p.Dir, UID: p.UID, GID: p.GID,
			Memory: cmp.Or(opts.Memory, DefaultMemory), Disk: cmp.Or(opts.Disk, DefaultDisk),
			Stderr: stderr,
		})
		return &sandboxed{realTime: newRealTime(), process: running}, err
	})
}

// sandboxed is a guest under bubblewrap.
type sandboxed struct {
	*realTime
	process *sandbox.Process
	// written is set once anything was.
	written bool
}

func (g *sandboxed) write(line []byte) {
	// The pipe is full only if the server does not read. If it has gone, stdout says why.
	_ = g.process.Stdin.SetWriteDeadline(time.Now().Add(time.Second))
	_, err := g.process.Stdin.Write(line)
	g.written = g.written || err == nil
}

func (g *sandboxed) pending() bool { return !g.written || sandbox.Unread(g.process.Stdin) }

func (g *sandboxed) stdout() io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		n, err := g.process.Stdout.Read(p)
		if err == nil {
			return n, nil
		}
		err = g.process.Wait()
		if is[sandbox.ExitError](err) {
			err = exitError{err}
		}
		return n, err
	})
}

func (g *sandboxed) listeners() []netip.AddrPort { return g.process.Listeners() }

func (g *sandboxed) dial(ctx context.Context, address netip.AddrPort) (io.ReadWriteCloser, error) {
	conn, err := g.process.Dial(ctx, address)
	if err == nil {
		context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
	return conn, err
}

func (g *sandboxed) attempts() []string { return nil }

func (g *sandboxed) close() {
	g.process.Close()
	g.stop()
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
