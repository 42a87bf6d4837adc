package arm64

import "github.com/rollcall/rollcall/roster/live/internal/emulator/engine"

// precision is that of a scalar floating-point instruction.
func (i instruction) precision() engine.Width { return sized(2 + i.field(22, 22)) }

// scalar emits a call that leaves one value in Vd, and clears the rest.
func (i instruction) scalar(w engine.Width, f func(lane) uint64) bool {
	d := i.vector(rd)
	i.slowCall(floatWork, func(c *engine.CPU) { c.R[d], c.R[d+1] = w.Unsigned(f(lane{cpu: &c.State, w: w})), 0 })
	return true
}

// scalarOperation emits Vd = f(Vn, Vm), if there is such a function.
func (i instruction) scalarOperation(f laneFunc) bool {
	n, m := i.vector(rn), i.vector(rm)
	return f != nil && i.scalar(i.precision(), func(l lane) uint64 { return f(l, l.cpu.R[n], l.cpu.R[m]) })
}

var (
	floatOneSourceOperations = [16]laneFunc{
		1: fabs, fneg, fsqrt,
		8: frint(toNearest), frint(toPositive), frint(toNegative), frint(toZero), frint(tiesAway), nil, frintx, frinti,
	}
	floatTwoSourceOperations = [16]laneFunc{fmul, fdiv, fadd, fsub, fmax, fmin, fmaxnm, fminnm, fnmul}
)

func (i instruction) floatOneSource() bool {
	if opcode := i.field(18, 15); opcode != 0 {
		return i.scalarOperation(floatOneSourceOperations[opcode])
	}
	i.moveScalar(i.vector(rn)) // FMOV
	return true
}

func (i instruction) moveScalar(from engine.Reg) {
	i.takeBits(i.vector(rd), from, 0, i.precision().Bits())
	i.set(i.vector(rd)+1, 0)
}

func (i instruction) floatTwoSource() bool {
	return i.scalarOperation(floatTwoSourceOperations[i.field(15, 12)])
}

// floatMultiplyAdd translates FMADD, FMSUB, FNMADD and FNMSUB.
func (i instruction) floatMultiplyAdd() bool {
	n, m, addend := i.vector(rn), i.vector(rm), i.vector(ra)
	negateAddend, negateProduct := i.field(21, 21), i.field(21, 21)^i.field(15, 15)
	return i.scalar(i.precision(), func(l lane) uint64 {
		l.old = l.cpu.R[addend] ^ l.signBit()*negateAddend
		return fmla(l, l.cpu.R[n]^l.signBit()*negateProduct, l.cpu.R[m])
	})
}

// comparison returns the function that gives NZCV for Vn and m.
func (i instruction) comparison(m engine.Reg) func(*engine.State) uint64 {
	w, n, quiet := i.precision(), i.vector(rn), !i.bit(4)
	return func(s *engine.State) uint64 { return lane{cpu: s, w: w}.compare(s.R[n], s.R[m], quiet) }
}

func (i instruction) floatCompare() bool {
	m := i.vector(rm)
	if i.bit(3) {
		m = zero
	}
	compare := i.comparison(m)
	i.Call(func(c *engine.CPU) { setNZCV(&c.State, compare(&c.State)) })
	return true
}

func (i instruction) floatConditionalCompare() bool {
	i.compareIf(i.comparison(i.vector(rm)))
	return true
}

func (i instruction) floatSelect() bool {
	i.choose(i.precision(), i.vector(rd), i.vector(rn), i.vector(rm))
	i.set(i.vector(rd)+1, 0)
	return true
}

func (i instruction) floatImmediate() bool {
	i.set(i.vector(rd), expandFloat(i.precision(), i.field(20, 13)))
	i.set(i.vector(rd)+1, 0)
	return true
}

// expandFloat decodes a sign, 3 bits of exponent and 4 of fraction.
func expandFloat(w engine.Width, imm uint64) uint64 {
	fraction, bias := lane{w: w}.format()
	return imm>>7<<(w.Bits()-1) | (uint64(bias-3)<<4+(imm&127^64))<<(fraction-4)
}

// floatMoveGeneral translates FMOV to or from a general register.
func (i instruction) floatMoveGeneral() bool {
	switch toVector, upper := i.bit(16), i.bit(19); {
	case upper && toVector:
		i.move(i.vector(rd)+1, i.source(rn), 0)
	case upper:
		i.move(i.target(rd), i.vector(rn)+1, 0)
	case i.width() != i.precision():
		return false
	case toVector:
		i.moveScalar(i.source(rn))
	default:
		i.takeBits(i.target(rd), i.vector(rn), 0, i.width().Bits())
	}
	return true
}

// convertPrecision translates FCVT.
func (i instruction) convertPrecision() bool {
	const reserved = engine.W8
	widths := [4]engine.Width{engine.W32, engine.W64, reserved, engine.W16}
	from, to, n := widths[i.field(23, 22)], widths[i.field(16, 15)], i.vector(rn)
	return from != to && from != reserved && to != reserved &&
		i.scalar(to, func(l lane) uint64 { return l.convert(from, l.cpu.R[n], l.rounding()) })
}

func (i instruction) convertInteger() bool {
	switch mode, opcode := rounding(i.field(20, 19)), i.field(18, 17); {
	case opcode == 0b00: // FCVTNS, FCVTPS, FCVTMS, FCVTZS and the unsigned ones
		return i.toGeneral(0, mode)
	case opcode == 0b01 && mode == 0: // SCVTF, UCVTF
		return i.fromGeneral(0)
	case opcode == 0b10 && mode == 0: // FCVTAS, FCVTAU
		return i.toGeneral(0, tiesAway)
	}
	return false
}

func (i instruction) convertFixed() bool {
	switch scale, opcode := 64-i.field(15, 10), i.field(20, 17); {
	case scale > i.width().Bits():
	case opcode == 0b11_00:
		return i.toGeneral(scale, toZero)
	case opcode == 0b00_01:
		return i.fromGeneral(scale)
	}
	return false
}

// toGeneral emits the conversion of Vn to an integer with scale bits of fraction.
func (i instruction) toGeneral(scale uint64, mode rounding) bool {
	from, to, signed, d, n := i.precision(), i.width(), !i.bit(16), i.target(rd), i.vector(rn)
	i.Call(func(c *engine.CPU) {
		value := lane{cpu: &c.State, w: from}.unpack(c.R[n])
		c.R[d] = to.Unsigned(lane{cpu: &c.State, w: to, signed: signed}.toInteger(value, int(scale), mode))
	})
	return true
}

func (i instruction) fromGeneral(scale uint64) bool {
	from, signed, n := i.width(), !i.bit(16), i.source(rn)
	return i.scalar(i.precision(), func(l lane) uint64 {
		l.signed = signed
		return cvtf(l, l.extend(from, l.cpu.R[n]), -scale)
	})
}
