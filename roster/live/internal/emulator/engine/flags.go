package engine

import "math/bits"

// Flags are the condition flags, kept as values that are cheap to store and
// worked out when they are read.
type Flags struct {
	// zero is 0 if the result was. sign has its sign, and in the low byte its parity.
	zero uint64
	sign int64
	// Carry and overflow are the borrow and the overflow of left - right.
	left, right uint64
}

// A Status holds the flags as bits.
type Status uint8

// The flags. After a subtraction, Carry tells of a borrow, as on x86.
const (
	IsZero Status = 1 << iota
	Negative
	Carry
	Overflow
	Parity // the low byte has an even number of ones
)

// When returns s if cond holds, and else no flag.
func (s Status) When(cond bool) Status {
	if cond {
		return s
	}
	return 0
}

// Has reports whether any of the flags is set.
func (s Status) Has(flags Status) bool { return s&flags != 0 }

// Status returns all the flags.
func (f *Flags) Status() Status {
	return f.conditional() | Parity.When(bits.OnesCount8(uint8(f.sign))%2 == 0)
}

// conditional returns the flags that a [Condition] can test.
func (f *Flags) conditional() Status {
	difference, borrow := bits.Sub64(f.left, f.right, 0)
	overflow := (f.left ^ f.right) & (f.left ^ difference) >> 63
	return IsZero.When(f.zero == 0) | Status(uint64(f.sign)>>63<<1|borrow<<2|overflow<<3)
}

// Set replaces all the flags.
func (f *Flags) Set(s Status) {
	f.zero = uint64(^s & IsZero)
	f.sign = int64(s&Negative)<<62 | int64(^s&Parity)
	f.SetCarryOverflow(s.Has(Carry), s.Has(Overflow))
}

// SetResult sets the flags that describe a result.
func (f *Flags) SetResult(v uint64, w Width) {
	f.zero = v << (w & 63)
	f.sign = w.Signed(v)
}

// SetDifference sets the flags as a comparison of a with b does.
func (f *Flags) SetDifference(a, b uint64, w Width) { f.subtract(a<<w, b<<w, w) }

// SetCarryOverflow sets those two flags.
func (f *Flags) SetCarryOverflow(carry, overflow bool) {
	f.setCarryOverflow(uint64(IsZero.When(carry)), uint64(IsZero.When(overflow)))
}

// setCarryOverflow takes each as 0 or 1, and finds a subtraction that gives both.
func (f *Flags) setCarryOverflow(carry, overflow uint64) {
	f.left = (overflow &^ carry) << 63
	f.right = (overflow&carry)<<63 | (overflow ^ carry)
}

// A Condition is a truth table, with a bit for each [Status] without parity.
type Condition uint16

// The conditions. Below is unsigned and Less is signed, and ^c is the opposite of c.
const (
	IfEqual        Condition = 0xaaaa
	IfNegative     Condition = 0xcccc
	IfBelow        Condition = 0xf0f0
	IfOverflow     Condition = 0xff00
	IfBelowOrEqual           = IfBelow | IfEqual
	IfLess                   = IfNegative ^ IfOverflow
	IfLessOrEqual            = IfLess | IfEqual
	Always         Condition = 0xffff
)

// Holds reports whether the flags meet a condition.
func (f *Flags) Holds(c Condition) bool { return c>>(f.conditional()&15)&1 != 0 }
