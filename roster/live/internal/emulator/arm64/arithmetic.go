package arm64

import (
	"math/bits"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// relativeAddress translates ADR and ADRP.
func (i instruction) relativeAddress() bool {
	base, offset := i.PC, i.signedField(23, 5)<<2|i.field(30, 29)
	if i.bit(31) {
		base, offset = base&^ones(12), offset<<12
	}
	i.set(i.target(rd), base+offset)
	return true
}

// The forms of ADD and SUB share these two bits.
func (i instruction) subtracts() bool { return i.bit(30) }
func (i instruction) setsFlags() bool { return i.bit(29) }

// targetOrSP returns Rd, which can be the stack pointer unless flags are set.
func (i instruction) targetOrSP(setsFlags bool) engine.Reg {
	if setsFlags {
		return i.target(rd)
	}
	return i.orSP(rd)
}

func (i instruction) addImmediate() bool {
	w, d, n := i.width(), i.targetOrSP(i.setsFlags()), i.orSP(rn)
	imm := i.field(21, 10) << (12 * i.field(22, 22))
	if i.subtracts() {
		imm = -imm
	}
	switch {
	case !i.setsFlags() && w == engine.W64:
		i.move(d, n, imm)
	case !i.setsFlags():
		i.quiet(engine.Address, w, d, n, zero, imm)
	case imm == 0:
		i.add(d, n, zero, 0)
	default:
		// To add any other number sets the same flags as to subtract its negative.
		i.subtractWithFlags(d, n, zero, -imm)
	}
	return true
}

func (i instruction) addShifted() bool {
	kind, amount := i.field(23, 22), i.field(15, 10)
	switch {
	case shifts[kind] == engine.RotateRight || amount >= i.width().Bits():
		return false
	case shifts[kind] == engine.ShiftLeft:
		i.add(i.target(rd), i.source(rn), i.source(rm), amount)
	default:
		i.add(i.target(rd), i.source(rn), i.shifted(), 0)
	}
	return true
}

func (i instruction) addExtended() bool {
	amount := i.field(12, 10)
	i.add(i.targetOrSP(i.setsFlags()), i.orSP(rn), i.extended(), amount)
	return amount <= 4
}

// extended returns a register that holds Rm, extended as bits 15 to 13 say.
func (i instruction) extended() engine.Reg {
	switch count := sized(i.field(14, 13)).Bits(); {
	case count == 64:
		return i.source(rm)
	case i.bit(15):
		i.takeSigned(engine.W64, temp, i.source(rm), 0, count)
	default:
		i.takeBits(temp, i.source(rm), 0, count)
	}
	return temp
}

// add emits ADD, ADDS, SUB or SUBS of a and b<<shift.
func (i instruction) add(d, a, b engine.Reg, shift uint64) {
	w := i.width()
	if !i.subtracts() && !i.setsFlags() {
		i.addScaled(w, d, a, b, shift)
		return
	}
	if shift != 0 {
		i.addScaled(w, temp, zero, b, shift)
		b = temp
	}
	switch {
	case !i.setsFlags():
		i.quiet(engine.Subtract, w, d, a, b, 0)
	case i.subtracts():
		i.subtractWithFlags(d, a, b, 0)
	default:
		i.logicalWithFlags(discard, zero, zero, 0) // clears C
		i.withCarry(d, a, b)
	}
}

func (i instruction) subtractWithFlags(d, a, b engine.Reg, imm uint64) {
	op := engine.Op{Code: engine.Subtract, Width: i.width(), D: d, A: a, B: b, Imm: imm}
	if d == discard {
		op.Code = engine.Compare
	}
	i.Emit(op)
}

func (i instruction) addWithCarry() bool {
	i.withCarry(i.target(rd), i.source(rn), i.source(rm))
	return true
}

// withCarry emits ADC, ADCS, SBC or SBCS. The sum a + b + C is a - ^b - borrow.
func (i instruction) withCarry(d, a, b engine.Reg) {
	if !i.subtracts() {
		i.invert(b)
		b = temp
	}
	i.Emit(engine.Op{Code: engine.SubtractBorrow, Width: i.width(), D: d, A: a, B: b, Quiet: uint8(bitOf(!i.setsFlags()))})
}

// conditionalCompare translates CCMP and CCMN.
func (i instruction) conditionalCompare() bool {
	w, n, m, imm := i.width(), i.source(rn), i.source(rm), uint64(0)
	if i.bit(11) {
		m, imm = zero, i.field(20, 16)
	}
	if !i.subtracts() && imm == 0 {
		i.compareIf(func(s *engine.State) uint64 { return flagsOfSum(s.R[n]<<w, s.R[m]<<w) })
		return true
	}
	if !i.subtracts() {
		imm = -imm
	}
	otherwise := uint8(status(i.field(3, 0)))
	i.Emit(engine.Op{Code: engine.CompareIf, Width: w, A: n, B: m, Imm: imm, Aux: int32(i.condition(12)), Shift: otherwise})
	return true
}

func flagsOfSum(a, b uint64) uint64 {
	sum, carry := bits.Add64(a, b, 0)
	return flagN*(sum>>63) | flagZ*bitOf(sum == 0) | flagC*carry | flagV*((a^sum)&(b^sum)>>63)
}

// conditionalSelect translates CSEL, CSINC, CSINV and CSNEG.
func (i instruction) conditionalSelect() bool {
	m, otherwise := i.source(rm), temp
	switch inverts, increments := i.bit(30), i.bit(10); {
	case inverts && increments:
		i.quiet(engine.Subtract, engine.W64, temp, zero, m, 0)
	case inverts && m == zero:
		otherwise = allOnes
	case inverts:
		i.invert(m)
	case increments && m == zero:
		otherwise = one
	case increments:
		i.move(temp, m, 1)
	default:
		otherwise = m
	}
	i.choose(i.width(), i.target(rd), i.source(rn), otherwise)
	return true
}

// multiplyAdd translates MADD and MSUB, and their long forms.
func (i instruction) multiplyAdd() bool {
	w, d, n, m, addend := i.width(), i.target(rd), i.source(rn), i.source(rm), i.source(ra)
	switch long, unsigned := i.bit(21), i.bit(23); {
	case long && unsigned:
		i.takeBits(scratch, n, 0, 32)
		i.takeBits(temp, m, 0, 32)
		n, m = scratch, temp
	case long:
		i.takeSigned(w, scratch, n, 0, 32)
		i.takeSigned(w, temp, m, 0, 32)
		n, m = scratch, temp
	}
	switch subtracts := i.bit(15); {
	case subtracts:
		i.quiet(engine.Multiply, w, temp, n, m, 0)
		i.quiet(engine.Subtract, w, d, addend, temp, 0)
	case addend == zero:
		i.quiet(engine.Multiply, w, d, n, m, 0)
	default:
		i.quiet(engine.Multiply, w, temp, n, m, 0)
		i.addScaled(w, d, addend, temp, 0)
	}
	return true
}

// multiplyHigh translates UMULH and SMULH.
func (i instruction) multiplyHigh() bool {
	if i.bit(23) {
		i.quiet(engine.MultiplyHigh, engine.W64, i.target(rd), i.source(rn), i.source(rm), 0)
		return true
	}
	i.compute(func(_ engine.Width, a, b uint64) uint64 {
		high, _ := engine.MultiplySigned(int64(a), int64(b))
		return uint64(high)
	})
	return true
}

// divide translates UDIV and SDIV, which never trap.
func (i instruction) divide() bool {
	signed := i.bit(10)
	i.compute(func(w engine.Width, a, b uint64) uint64 {
		switch {
		case b == 0:
			return 0
		case signed:
			return uint64(w.Signed(a) / w.Signed(b))
		}
		return a / b
	})
	return true
}
