// Package halt stops a whole machine from wherever it is: when a budget is spent,
// when the guest needs what is not emulated, or when the image cannot be read.
//
// No guest may see such a failure or recover from it, so it unwinds as a panic
// to [Catch], and the code between has no error to pass on.
package halt

import (
	"fmt"
	"runtime/debug"
)

type halted struct{ err error }

// With stops the machine.
func With(err error) { panic(halted{err}) }

// Catch runs f, and returns the error that stopped it. A bug that a guest sets
// off becomes an error too.
func Catch(f func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case halted:
			err = cause.err
		default:
			err = &UnsupportedError{What: fmt.Sprintf("something that it failed on (%v)", cause), Stack: debug.Stack()}
		}
	}()
	f()
	return nil
}

// An UnsupportedError names what the guest needed.
type UnsupportedError struct {
	What string
	// Stack is set if the cause is a bug in the emulator.
	Stack []byte
}

func (e *UnsupportedError) Error() string { return "the emulator does not support " + e.What }

// Unsupported stops the machine with an [*UnsupportedError].
func Unsupported(format string, args ...any) {
	With(&UnsupportedError{What: fmt.Sprintf(format, args...)})
}

// A LimitError names a budget that was spent.
type LimitError struct {
	Limit int64
	Unit  string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("the server passed the emulator's limit of %d %s", e.Limit, e.Unit)
}

// A Budget counts the use of one resource.
type Budget struct {
	Limit int64
	Unit  string
	Used  int64
}

// Spend stops the machine with a [*LimitError] if n more would pass the limit.
func (b *Budget) Spend(n int64) {
	if n > b.Limit-b.Used {
		With(&LimitError{Limit: b.Limit, Unit: b.Unit})
	}
	b.Used += n
}

// Refund gives back what was spent.
func (b *Budget) Refund(n int64) { b.Used -= n }
