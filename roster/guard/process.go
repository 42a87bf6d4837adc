package guard

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"github.com/rollcall/rollcall/roster/internal/secret"
)

const (
	// killDelay is how long a server has to end once it is told to.
	killDelay = 2 * time.Second
	// maxLogLine is where a line of the server's stderr is cut in two.
	maxLogLine = 1 << 20
)

// A process is a server that the guard started, and speaks to over stdio.
type process struct {
	lineWriter
	cmd   *exec.Cmd
	stdin io.Closer
	// gone is closed once it has exited, and all that it wrote is passed on.
	gone chan struct{}
}

func startProcess(command []string, r *relay, stderr io.Writer) (upstream, error) {
	p := &process{cmd: exec.Command(command[0], command[1:]...), gone: make(chan struct{})}
	p.cmd.SysProcAttr = tiedToParent()
	stdin, inErr := p.cmd.StdinPipe()
	// Wait would close the pipes of StdoutPipe before they are read to their end.
	stdout, childOut, outErr := os.Pipe()
	logs, childLogs, logErr := os.Pipe()
	defer childOut.Close()
	defer childLogs.Close()
	if err := errors.Join(inErr, outErr, logErr); err != nil {
		return nil, err
	}
	p.w, p.stdin, p.cmd.Stdout, p.cmd.Stderr = stdin, stdin, childOut, childLogs

	started := make(chan error)
	go func() {
		defer close(p.gone)
		defer stdout.Close()
		defer logs.Close()
		// Linux signals the child when the thread that started it ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		started <- err
		if err == nil {
			r.end(p.serve(r, stdout, logs, stderr))
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("cannot start the server: %w", err)
	}
	return p, nil
}

// serve relays the server's output until it has ended, and returns why it did.
func (p *process) serve(r *relay, stdout, logs *os.File, stderr io.Writer) error {
	var readers sync.WaitGroup
	readers.Go(func() {
		if err := readMessages(stdout, r.fromServer); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			r.end(fmt.Errorf("from the server: %w", err))
		}
		// Its exit says more, and usually follows.
		time.AfterFunc(killDelay, func() { r.end(errors.New("the server has closed its output")) })
	})
	readers.Go(func() { copyMasked(cmp.Or(stderr, io.Discard), logs, r.secrets) })
	err := p.cmd.Wait()
	// What it started may hold the pipes open, in its group or outside.
	signalGroup(p.cmd.Process, os.Kill)
	deadline := time.Now().Add(killDelay)
	_, _ = stdout.SetReadDeadline(deadline), logs.SetReadDeadline(deadline) // Windows has none for pipes
	readers.Wait()
	return fmt.Errorf("the server has ended: %w", cmp.Or(err, errors.New("exit status 0")))
}

func copyMasked(w io.Writer, r io.Reader, secrets *secret.Masker) {
	lines := bufio.NewReaderSize(r, maxLogLine)
	for {
		line, err := lines.ReadSlice('\n')
		_, _ = io.WriteString(w, secrets.Text(string(line))) // a full log must not stop the server
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
	}
}

func (p *process) stop(ctx context.Context, grace time.Duration) {
	p.stdin.Close()
	select {
	case <-p.gone:
		return
	case <-ctx.Done():
	case <-time.After(grace):
	}
	for _, signal := range []os.Signal{terminate, os.Kill} {
		signalGroup(p.cmd.Process, signal)
		select {
		case <-p.gone:
			return
		case <-time.After(killDelay):
		}
	}
}
