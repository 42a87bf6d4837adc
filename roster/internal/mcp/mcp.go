// Package mcp holds what the recorder and the guard both know of the protocol:
// its revisions, and its two HTTP transports. Messages are raw bytes, so
// that nothing of them is lost.
package mcp

import "fmt"

// Revisions are dates, so they sort as text.
const (
	// FirstModern is the revision that replaced initialize with server/discover.
	FirstModern = "2026-07-28"
	// LastLegacy is the last revision that has initialize.
	LastLegacy = "2025-11-25"
)

// MetaPrefix starts the protocol's own keys in _meta.
const MetaPrefix = "io.modelcontextprotocol/"

// MaxMessageSize bounds one message.
const MaxMessageSize = 32 << 20

// ErrLongMessage reports a message past [MaxMessageSize].
var ErrLongMessage = fmt.Errorf("a message is past the limit of %d MiB", MaxMessageSize>>20)

// An Error is a failed exchange, with what to try.
type Error struct {
	Err    error
	Advice string
	// Status is that of the HTTP answer, if there was one.
	Status int
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Hint says what to try.
func (e *Error) Hint() string { return e.Advice }
