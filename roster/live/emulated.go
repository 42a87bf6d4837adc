package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/netip"
	"slices"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/mcp"
	"github.com/rollcall/rollcall/roster/live/internal/emulator"
)

const (
	// longestRun lets progress show, and is about a fifth of a second's work.
	longestRun = 20 * time.Millisecond
	// decodedSize is about how many times its bytes a message takes in memory.
	decodedSize = 16
)

// Emulate runs the image's command in the emulator, and asks it. The same image
// and options give the same result on every host, and so the same [*Error] if the
// server gives no answer. Any other error is the host's, such as a file that cannot
// be read. The roster's Image is for the caller to fill in.
func Emulate(ctx context.Context, img Image, opts Options) (*roster.Roster, error) {
	if err := CanEmulate(img.Config.Platform); err != nil {
		return nil, err
	}
	opts.Timeout = 0
	var g *emulated
	r, err := img.read(ctx, roster.Emulated, opts, func(_ context.Context, p process, stderr io.Writer) (guest, error) {
		g = &emulated{opts: opts}
		g.machine, g.ended = emulator.New(emulator.Spec{
			Files: img.Files, Mounts: img.Mounts, Architecture: cmp.Or(img.Config.Architecture, "amd64"),
			Args: p.Args, Env: p.Env, Dir: p.Dir, UID: p.UID, GID: p.GID,
			Stderr: stderr, Limits: emulator.Limits{Memory: opts.Memory},
			Reserve: func(total int64) error {
				g.held = total
				return g.reserve()
			},
		})
		if g.ended != nil {
			return nil, &Error{Err: g.ended, Advice: adviceCommand}
		}
		return g, nil
	})
	if g != nil && g.ended != nil && !isGuestsDoing(g.ended) {
		return nil, g.ended
	}
	return r, err
}

func isGuestsDoing(err error) bool {
	return is[*emulator.ExitError](err) || is[*emulator.StartError](err) || is[*emulator.LimitError](err) ||
		is[*emulator.UnsupportedError](err) || errors.Is(err, errFlood)
}

// CanEmulate returns an error if the emulator cannot run images for the platform.
func CanEmulate(platform v1.Platform) error {
	if system, arch := cmp.Or(platform.OS, "linux"), cmp.Or(platform.Architecture, "amd64"); system != "linux" || !emulator.Supports(arch) {
		return &Error{Err: fmt.Errorf("it does not run %.40s/%.40s images", system, arch), Advice: "choose another image with --platform"}
	}
	return nil
}

// emulated is a guest in the emulator. Its tasks are coroutines, which run in turn
// and only while the machine does not, so that no timing of the host reaches it.
type emulated struct {
	machine *emulator.Machine
	opts    Options
	// held is the bytes that the machine takes, and received those read from it.
	held, received int64
	tasks          []*task
	current        *task
	posted         bool
	// ended is why the machine has stopped.
	ended error
}

type task struct {
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	done   bool
}

func (g *emulated) reserve() error {
	if g.opts.Reserve == nil {
		return nil
	}
	return g.opts.Reserve(g.held + decodedSize*min(g.received, mcp.MaxMessageSize))
}

// read never blocks.
func (g *emulated) read(conn *emulator.Conn, p []byte) (int, error) {
	n, err := conn.Read(p)
	if n > 0 {
		g.received += int64(n)
		_ = g.reserve() // it fails only with the context, which step looks at
	}
	return n, err
}

func (g *emulated) now() time.Duration { return g.machine.Now() }

func (g *emulated) spawn(run func()) {
	t := &task{}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		t.yield = yield
		run()
	})
	g.tasks = append(g.tasks, t)
}

// pause lets the others run, and reports false once the guest is closed.
func (g *emulated) pause() bool { return g.current.yield(struct{}{}) }

func (g *emulated) post(f func()) {
	f()
	g.posted = true
	g.pause()
}

func (g *emulated) step(ctx context.Context, until time.Duration) error {
	for ctx.Err() == nil {
		g.posted = false
		for i := 0; i < len(g.tasks); i++ { // a task may spawn another
			g.current = g.tasks[i]
			_, alive := g.current.resume()
			g.tasks[i].done = !alive
		}
		g.tasks = slices.DeleteFunc(g.tasks, func(t *task) bool { return t.done })
		switch {
		case g.posted:
			return nil
		case g.ended != nil:
			return g.ended
		case g.now() >= until:
			return errSilence
		}
		g.ended = g.machine.Run(ctx, min(until, g.now()+longestRun))
		if is[*emulator.ExitError](g.ended) {
			g.ended = exitError{g.ended}
		} else if is[*emulator.LimitError](g.ended) || is[*emulator.UnsupportedError](g.ended) {
			g.ended = &Error{Err: g.ended, Advice: "on Linux, --live runs the server in a sandbox instead"}
		}
		if g.opts.Progress != nil {
			g.opts.Progress(g.machine.Instructions())
		}
	}
	return context.Cause(ctx)
}

func (g *emulated) write(line []byte) {
	_, _ = g.machine.Stdio().Write(line) // if the server has gone, stdout says why
}

func (g *emulated) pending() bool { return g.machine.Stdio().Pending() }

func (g *emulated) stdout() io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		for {
			if n, _ := g.read(g.machine.Stdio(), p); n > 0 {
				return n, nil
			}
			if g.ended != nil || !g.pause() {
				return 0, cmp.Or(g.ended, io.ErrClosedPipe)
			}
		}
	})
}

func (g *emulated) listeners() []netip.AddrPort {
	var addresses []netip.AddrPort
	for _, port := range slices.Sorted(slices.Values(g.machine.Listeners())) {
		addresses = append(addresses, netip.AddrPortFrom(netip.IPv4Unspecified(), port))
	}
	return addresses
}

func (g *emulated) dial(ctx context.Context, address netip.AddrPort) (io.ReadWriteCloser, error) {
	conn, err := g.machine.Dial(address.Port())
	if err != nil {
		return nil, err
	}
	read := func(p []byte) (int, error) {
		for {
			if n, err := g.read(conn, p); !errors.Is(err, emulator.ErrWouldBlock) {
				return n, err
			}
			if !g.pause() || ctx.Err() != nil {
				return 0, io.ErrClosedPipe
			}
		}
	}
	return struct {
		io.Reader
		io.WriteCloser
	}{readerFunc(read), conn}, nil
}

func (g *emulated) attempts() []string { return g.machine.Attempts() }

func (g *emulated) close() {
	for i := 0; i < len(g.tasks); i++ {
		g.current = g.tasks[i]
		g.current.stop()
	}
	g.machine.Close()
}
