// Package lanes treats 128 bits as a row of integers, for vector instructions.
package lanes

import (
	"encoding/binary"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// A Vector is the value of a vector register.
type Vector struct{ Low, High uint64 }

// Get returns the vector that starts at a register.
func Get(s *engine.State, r engine.Reg) Vector { return Vector{s.R[r], s.R[r+1]} }

// Put stores v at a register.
func (v Vector) Put(s *engine.State, r engine.Reg) { s.R[r], s.R[r+1] = v.Low, v.High }

// Count returns how many lanes of a width a vector has.
func Count(w engine.Width) int { return 128 / int(w.Bits()) }

// Lane returns lane i, counted from the low end.
func (v Vector) Lane(w engine.Width, i int) uint64 {
	bit := uint64(i) * w.Bits()
	if bit >= 64 {
		return w.Unsigned(v.High >> (bit & 63))
	}
	return w.Unsigned(v.Low >> bit)
}

// With returns v with lane i replaced.
func (v Vector) With(w engine.Width, i int, value uint64) Vector {
	bit := uint64(i) * w.Bits()
	change := w.Unsigned(v.Lane(w, i)^value) << (bit & 63)
	if bit >= 64 {
		return Vector{v.Low, v.High ^ change}
	}
	return Vector{v.Low ^ change, v.High}
}

// Build returns the vector whose lane i is f(i), cut to the width.
func Build(w engine.Width, f func(i int) uint64) Vector {
	var v Vector
	half := Count(w) / 2
	for i := range half {
		bit := uint64(i) * w.Bits() & 63
		v.Low |= w.Unsigned(f(i)) << bit
		v.High |= w.Unsigned(f(half+i)) << bit
	}
	return v
}

// Bytes returns v as it lies in memory.
func (v Vector) Bytes() (b [16]byte) {
	binary.LittleEndian.PutUint64(b[:], v.Low)
	binary.LittleEndian.PutUint64(b[8:], v.High)
	return b
}

// FromBytes reads a vector from the first 16 bytes of b.
func FromBytes(b []byte) Vector {
	return Vector{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])}
}

// Mask returns a lane of ones if cond holds, and else of zeros.
func Mask(cond bool) uint64 {
	if cond {
		return ^uint64(0)
	}
	return 0
}

// SaturateSigned returns the nearest value to v that a signed lane can hold.
func SaturateSigned(w engine.Width, v int64) uint64 {
	highest := int64(w.Unsigned(^uint64(0)) >> 1)
	return uint64(min(max(v, -highest-1), highest))
}

// SaturateUnsigned is like [SaturateSigned], for an unsigned lane of up to 32 bits.
func SaturateUnsigned(w engine.Width, v int64) uint64 {
	return min(uint64(max(v, 0)), w.Unsigned(^uint64(0)))
}
