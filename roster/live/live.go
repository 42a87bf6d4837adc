// Package live asks a running MCP server for its tools: an image's server, in the
// emulator or in a sandbox, or a hosted one.
//
// It records definitions as they are sent, and never calls a tool. Its errors
// have a Hint method where there is something to try. They may quote the
// server, so a caller should escape them.
package live

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/roster/live/internal/sandbox"
)

// The defaults of [Options].
const (
	DefaultSettle  = time.Second
	DefaultTimeout = time.Minute
	DefaultMemory  = 2 << 30
	DefaultDisk    = 512 << 20
)

// docs/limits.md lists these.
const (
	// maxOutput bounds all that a server sends on one stream.
	maxOutput     = 256 << 20
	maxStrayLines = 1_000_000
	// maxReplies bounds the bytes sent in answer to a server's own requests.
	maxReplies = 32 << 10
	// maxPages and maxEntries bound one listing.
	maxPages   = 10_000
	maxEntries = 100_000
)

// Options configure a reading. The zero value is safe to use.
type Options struct {
	// Settle is how long the server must announce no change before its list is
	// taken as final. If negative, there is no wait.
	Settle time.Duration
	// Timeout bounds the whole conversation. By default it is [DefaultTimeout], and
	// leaves time for a long Settle. The emulator always takes the default, on its
	// own clock, so that its answer is the same on every host.
	Timeout time.Duration
	// Memory bounds what a server holds, and Disk what a sandboxed one writes, in
	// bytes.
	Memory, Disk int64

	// Reserve, if set, is called with the bytes that the emulator holds whenever
	// they have grown. It may block, and its error ends the reading.
	Reserve func(total int64) error
	// Progress, if set, is called often with the instructions emulated so far.
	Progress func(instructions uint64)
}

// An UnavailableError says why no sandbox can be had on this machine. An
// image's code never runs without one.
type UnavailableError = sandbox.UnavailableError

// An Error is a failed reading, with what to try.
type Error struct {
	Err    error
	Advice string
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Hint says what to try.
func (e *Error) Hint() string { return e.Advice }

// newServer begins the time limit of a conversation.
func newServer(clock scheduler, masker *secret.Masker, opts Options) *server {
	settle := max(0, cmp.Or(opts.Settle, DefaultSettle))
	limit := cmp.Or(opts.Timeout, DefaultTimeout+2*max(0, settle-DefaultSettle))
	late := &Error{Err: fmt.Errorf("the server did not list its tools within %s", limit), Advice: "allow longer with --timeout"}
	if _, virtual := clock.(*emulated); virtual {
		late = &Error{Err: fmt.Errorf("%w of virtual time", late)}
	}
	return &server{scheduler: clock, masker: masker, settle: settle, deadline: limit, late: late}
}
