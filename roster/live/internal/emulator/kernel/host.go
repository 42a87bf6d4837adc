package kernel

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

// ErrWouldBlock says that a [Conn] has nothing to read until the guest runs again.
var ErrWouldBlock = errors.New("nothing to read yet")

// A Conn is the host's end of the guest's standard streams, or of a connection
// to it. None of its methods waits or runs the guest.
type Conn struct {
	k   *Kernel
	end *endpoint
}

func (k *Kernel) newConn(e *endpoint) *Conn {
	e.in.changed = func() { k.news = true }
	return &Conn{k, e}
}

// Read returns what the guest has written, [ErrWouldBlock] or [io.EOF].
func (c *Conn) Read(p []byte) (int, error) {
	n, err := c.end.read(p)
	switch {
	case err != nil:
		return 0, ErrWouldBlock
	case n == 0 && len(p) > 0:
		return 0, io.EOF
	}
	return n, nil
}

// Write queues all of p for the guest.
func (c *Conn) Write(p []byte) (int, error) {
	if c.end.out == nil || c.end.out.readers == 0 {
		return 0, io.ErrClosedPipe
	}
	if err := halt.Catch(func() { c.end.out.put(p) }); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Pending reports whether the guest has yet to read something that was written.
func (c *Conn) Pending() bool { return c.end.out != nil && c.end.out.hasData() }

// Close ends both directions.
func (c *Conn) Close() error {
	if c.end.in != nil {
		c.end.in.changed = nil
	}
	return halt.Catch(c.end.close)
}

func (p *process) connectStdio() {
	stdin, stdout := p.k.newChannel(), p.k.newChannel()
	p.k.stdio = p.k.newConn(newEndpoint(stdout, stdin))
	p.installStream(newEndpoint(stdin, nil), overlay.Pipe, openReadOnly)
	p.installStream(newEndpoint(nil, stdout), overlay.Pipe, openWriteOnly)
	p.installStream(&device{take: func(text []byte) { _, _ = p.k.config.Stderr.Write(text) }}, overlay.Pipe, openWriteOnly)
}

// Stdio returns the guest's stdin and stdout.
func (k *Kernel) Stdio() *Conn { return k.stdio }

// Listeners returns the TCP ports on which the guest listens, in the order that it bound them.
func (k *Kernel) Listeners() (ports []uint16) {
	for _, s := range k.bound {
		if port := s.local.ip.Port(); s.listening && port != 0 && !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	return ports
}

// Dial connects to one of [Kernel.Listeners] from the guest's own loopback.
func (k *Kernel) Dial(port uint16) (conn *Conn, err error) {
	i := slices.IndexFunc(k.bound, func(s *socket) bool { return s.listening && s.local.isInternet() && s.local.ip.Port() == port })
	if i < 0 {
		return nil, fmt.Errorf("the server does not listen on port %d: %w", port, errno.ECONNREFUSED)
	}
	s := k.bound[i]
	err = halt.Catch(func() { conn = k.newConn(s.enqueue(loopback(s.local, k.freePort()), loopback(s.local, port))) })
	return conn, err
}

// Attempts returns the names that the guest looked up, and the addresses that it
// could not connect to.
func (k *Kernel) Attempts() []string { return slices.Clone(k.attempts) }
