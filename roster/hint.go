package roster

import "errors"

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
