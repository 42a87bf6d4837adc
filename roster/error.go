package roster

import "errors"

// An Error is a failure, with what to try.
type Error struct {
	Err    error
	Advice string
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Hint says what to try.
func (e *Error) Hint() string { return e.Advice }

// Hint returns what a user can try about an error from any of rollcall's
// packages, or "". The outermost hint wins.
func Hint(err error) string {
	type hinter interface {
		error
		Hint() string
	}
	if hinted, ok := errors.AsType[hinter](err); ok {
		return hinted.Hint()
	}
	return ""
}
