package arm64

import (
	"math/bits"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// shifts are LSL, LSR, ASR and ROR.
var shifts = [4]engine.Code{engine.ShiftLeft, engine.ShiftRight, engine.ShiftRightSigned, engine.RotateRight}

// shifted returns a register that holds Rm, shifted as the instruction says.
func (i instruction) shifted() engine.Reg {
	amount := i.field(15, 10)
	if amount == 0 {
		return i.source(rm)
	}
	i.quiet(shifts[i.field(23, 22)], i.width(), temp, i.source(rm), zero, amount)
	return temp
}

func (i instruction) shiftVariable() bool {
	i.quiet(shifts[i.field(11, 10)], i.width(), i.target(rd), i.source(rn), i.source(rm), 0)
	return true
}

// The values of bits 30 and 29 in a logical instruction.
const opAND, opORR, opEOR, opANDS = 0, 1, 2, 3

func (i instruction) logicalShifted() bool {
	m := i.shifted()
	if i.bit(21) {
		i.invert(m)
		m = temp
	}
	i.logical(i.target(rd), i.source(rn), m, 0)
	return i.field(15, 10) < i.width().Bits()
}

// logicalImmediate decodes a run of ones, rotated within an element that repeats.
func (i instruction) logicalImmediate() bool {
	size := uint64(1) << bits.Len64(i.field(22, 22)<<6|i.field(15, 10)^63) >> 1
	run := i.field(15, 10)&(size-1) + 1
	if run >= size || size > i.width().Bits() {
		return false
	}
	imm := bits.RotateLeft64(repeat(ones(run), size), -int(i.field(21, 16)))
	i.logical(i.targetOrSP(i.field(30, 29) == opANDS), i.source(rn), zero, i.width().Unsigned(imm))
	return true
}

// repeat fills 64 bits with copies of an element of size bits.
func repeat(element, size uint64) uint64 { return element * (ones(64) / ones(size)) }

// logical emits AND, ORR, EOR or ANDS of a and b + imm.
func (i instruction) logical(d, a, b engine.Reg, imm uint64) {
	switch w, opcode := i.width(), i.field(30, 29); {
	case opcode == opANDS:
		i.logicalWithFlags(d, a, b, imm)
	case opcode == opORR && a == zero && (w == engine.W64 || b == zero):
		i.move(d, b, imm)
	case opcode == opORR && a == zero:
		i.takeBits(d, b, 0, 32)
	case opcode == opAND && b == zero:
		i.Emit(engine.Op{Code: engine.Extract, D: d, A: a, Imm: imm})
	default:
		i.quiet([...]engine.Code{opAND: engine.And, opORR: engine.Or, opEOR: engine.Xor}[opcode], w, d, a, b, imm)
	}
}

func (i instruction) logicalWithFlags(d, a, b engine.Reg, imm uint64) {
	// A Shift of 1 sets the engine's Carry, and so clears C.
	op := engine.Op{Code: engine.And, Width: i.width(), D: d, A: a, B: b, Imm: imm, Shift: 1}
	if d == discard {
		op.Code = engine.Test
	}
	i.Emit(op)
}

func (i instruction) moveWide() bool {
	w, d, shift := i.width(), i.target(rd), 16*i.field(22, 21)
	imm := i.field(20, 5) << shift
	switch i.field(30, 29) {
	case 0b00: // MOVN
		i.set(d, w.Unsigned(^imm))
	case 0b10: // MOVZ
		i.set(d, imm)
	case 0b11: // MOVK
		i.Emit(engine.Op{Code: engine.Extract, D: d, A: d, Imm: w.Unsigned(^(ones(16) << shift))})
		i.move(d, d, imm)
	default:
		return false
	}
	return shift < w.Bits()
}

// bitfield translates SBFM, BFM and UBFM, and so the shifts and extensions.
func (i instruction) bitfield() bool {
	const signed, keeps, unsigned = 0, 1, 2
	w, d, n := i.width(), i.target(rd), i.source(rn)
	opcode, rotation, top := i.field(30, 29), i.field(21, 16), i.field(15, 10)
	if opcode > unsigned || i.bit(22) != i.bit(31) || max(rotation, top) >= w.Bits() {
		return false
	}
	// The field either comes down to bit 0, or goes up from it.
	from, to := rotation, uint64(0)
	if top < rotation {
		from, to = 0, w.Bits()-rotation
	}
	count := top + 1 - from
	field := temp
	if to == 0 && opcode != keeps {
		field = d
	}
	switch {
	case to != 0 && (opcode == keeps || to+count == w.Bits()):
		field = n // the bits above the field will be dropped
	case opcode == signed:
		i.takeSigned(w, field, n, from, count)
	default:
		i.takeBits(field, n, from, count)
	}
	switch {
	case opcode == keeps:
		i.putBits(d, field, to, count)
		if w == engine.W32 {
			i.takeBits(d, d, 0, 32)
		}
	case to != 0:
		i.addScaled(w, d, zero, field, to)
	}
	return true
}

// extract translates EXTR, and so ROR.
func (i instruction) extract() bool {
	w, d, n, m, low := i.width(), i.target(rd), i.source(rn), i.source(rm), i.field(15, 10)
	if i.bit(22) != i.bit(31) || low >= w.Bits() {
		return false
	}
	if n == m || low == 0 {
		i.quiet(engine.RotateRight, w, d, m, zero, low)
		return true
	}
	i.takeBits(temp, m, low, w.Bits()-low)
	i.addScaled(w, d, temp, n, w.Bits()-low)
	return true
}

func (i instruction) oneSource() bool {
	opcode := i.field(12, 10)
	if int(opcode) >= len(oneSourceOperations) || opcode == 0b011 && i.width() == engine.W32 {
		return false
	}
	i.compute(oneSourceOperations[opcode])
	return true
}

var oneSourceOperations = [...]func(w engine.Width, a, _ uint64) uint64{
	func(w engine.Width, a, _ uint64) uint64 { return bits.Reverse64(a << w) },                        // RBIT
	func(_ engine.Width, a, _ uint64) uint64 { return swapBytes(a) },                                  // REV16
	func(_ engine.Width, a, _ uint64) uint64 { return bits.RotateLeft64(bits.ReverseBytes64(a), 32) }, // REV32
	func(_ engine.Width, a, _ uint64) uint64 { return bits.ReverseBytes64(a) },                        // REV
	func(w engine.Width, a, _ uint64) uint64 { return leadingZeros(w, a) },                            // CLZ
	func(w engine.Width, a, _ uint64) uint64 { return leadingSigns(w, a) },                            // CLS
}

func swapBytes(a uint64) uint64 {
	const even = 0x00ff00ff00ff00ff
	return a&even<<8 | a>>8&even
}

func leadingZeros(w engine.Width, a uint64) uint64 {
	return w.Bits() - uint64(bits.Len64(w.Unsigned(a)))
}

func leadingSigns(w engine.Width, a uint64) uint64 {
	return leadingZeros(w, a^uint64(w.Signed(a)>>63)) - 1
}
