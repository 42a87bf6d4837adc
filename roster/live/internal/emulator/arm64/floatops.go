package arm64

import (
	"cmp"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
)

// This file holds the floating-point operations on one lane.

// negated leaves a NaN as it is.
func (n number) negated() number {
	n.negative = n.negative == n.isNaN()
	return n
}

func fadd(l lane, a, b uint64) uint64  { return l.pack(l.sum(l.unpack(a), l.unpack(b))) }
func fsub(l lane, a, b uint64) uint64  { return l.pack(l.sum(l.unpack(a), l.unpack(b).negated())) }
func fmul(l lane, a, b uint64) uint64  { return l.pack(l.product(l.unpack(a), l.unpack(b))) }
func fdiv(l lane, a, b uint64) uint64  { return l.pack(l.quotient(l.unpack(a), l.unpack(b))) }
func fsqrt(l lane, a, _ uint64) uint64 { return l.pack(l.unpack(a).squareRoot()) }
func fabs(l lane, a, _ uint64) uint64  { return a &^ l.signBit() }
func fneg(l lane, a, _ uint64) uint64  { return a ^ l.signBit() }
func fabd(l lane, a, b uint64) uint64  { return fsub(l, a, b) &^ l.signBit() }
func fnmul(l lane, a, b uint64) uint64 { return fmul(l, a, b) ^ l.signBit() }
func fmla(l lane, a, b uint64) uint64 {
	return l.pack(l.fused(l.unpack(a), l.unpack(b), l.unpack(l.old)))
}
func fmls(l lane, a, b uint64) uint64 { return fmla(l, a^l.signBit(), b) }

func fmulx(l lane, a, b uint64) uint64 {
	if zeroTimesInfinity(l.unpack(a), l.unpack(b)) {
		return l.pack(halves(4)) | (a^b)&l.signBit()
	}
	return fmul(l, a, b)
}

// newtonStep returns FRECPS or FRSQRTS, which is constant - a*b*2^scale.
func newtonStep(constant number, scale int) laneFunc {
	return func(l lane, a, b uint64) uint64 {
		x, y := l.unpack(a^l.signBit()), l.unpack(b)
		if zeroTimesInfinity(x, y) {
			return l.pack(constant)
		}
		x.exponent += scale
		return l.pack(l.fused(x, y, constant))
	}
}

// order compares two numbers that are not NaN.
func order(a, b number) int {
	sign := 1 - 2*int(bitOf(a.negative))
	switch {
	case a.isZero() && b.isZero():
		return 0
	case a.negative != b.negative:
		return sign
	}
	return sign * cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.exponent, b.exponent), cmp.Compare(a.mantissa, b.mantissa))
}

// The values of NZCV after a comparison.
const less, equal, greater, unordered = flagN, flagZ | flagC, flagC, flagC | flagV

// compare returns NZCV. A quiet comparison raises nothing for a quiet NaN.
func (l lane) compare(a, b uint64, quiet bool) uint64 {
	x, y := l.unpack(a), l.unpack(b)
	if nan := firstNaN(x, y); nan.isNaN() {
		l.raise(invalid * bitOf(!quiet || nan.class == signalingNaN))
		return unordered
	}
	return [...]uint64{less, equal, greater}[order(x, y)+1]
}

func fcmeq(l lane, a, b uint64) uint64 { return -bitOf(l.compare(a, b, true) == equal) }
func fcmgt(l lane, a, b uint64) uint64 { return -bitOf(l.compare(a, b, false) == greater) }
func fcmge(l lane, a, b uint64) uint64 { return -bitOf(l.compare(a, b, false)&^flagZ == greater) }
func facgt(l lane, a, b uint64) uint64 { return fcmgt(l, a&^l.signBit(), b&^l.signBit()) }
func facge(l lane, a, b uint64) uint64 { return fcmge(l, a&^l.signBit(), b&^l.signBit()) }

var (
	fmax, fmaxnm = extreme(1, false), extreme(1, true)
	fmin, fminnm = extreme(-1, false), extreme(-1, true)
)

// extreme returns the operation that picks the number furthest in a direction.
func extreme(direction int, ignoresQuietNaN bool) laneFunc {
	return func(l lane, a, b uint64) uint64 {
		x, y := l.unpack(a), l.unpack(b)
		switch {
		case ignoresQuietNaN && x.class == quietNaN && !y.isNaN():
			return l.pack(y)
		case ignoresQuietNaN && y.class == quietNaN && !x.isNaN():
			return l.pack(x)
		case x.isNaN() || y.isNaN():
			return l.pack(firstNaN(x, y))
		case order(x, y) == direction || order(x, y) == 0 && x.negative == (direction < 0):
			return l.pack(x)
		}
		return l.pack(y)
	}
}

// integral rounds a number to an integer, and reports whether that changed it.
func (n number) integral(mode rounding) (number, bool) {
	if n.class != finite || n.exponent >= 63 {
		return n, false
	}
	kept, lost := n.shorten(63-n.exponent, mode)
	return normalized(n.negative, 63, kept), lost
}

func frint(mode rounding) laneFunc {
	return func(l lane, a, _ uint64) uint64 {
		n, _ := l.unpack(a).integral(mode)
		return l.pack(n)
	}
}

func frinti(l lane, a, _ uint64) uint64 { return frint(l.rounding())(l, a, 0) }

func frintx(l lane, a, _ uint64) uint64 {
	n, lost := l.unpack(a).integral(l.rounding())
	l.raise(inexact * bitOf(lost))
	return l.pack(n)
}

// toInteger returns the integer of the lane's width and sign that is closest to n * 2^scale.
func (l lane) toInteger(n number, scale int, mode rounding) uint64 {
	n.exponent += scale
	n, lost := n.integral(mode)
	limit, magnitude := l.limit(n.negative), n.mantissa>>max(63-n.exponent, 0)
	if n.class != finite || n.exponent > 63 || magnitude > negateIf(n.negative, limit) {
		l.raise(invalid)
		return limit * bitOf(!n.isNaN())
	}
	l.raise(inexact * bitOf(lost))
	return negateIf(n.negative, magnitude)
}

// fcvt returns a conversion to an integer with -b bits of fraction.
func fcvt(mode rounding) laneFunc {
	return func(l lane, a, b uint64) uint64 { return l.toInteger(l.unpack(a), -int(b), mode) }
}

// cvtf converts from an integer with -b bits of fraction.
func cvtf(l lane, a, b uint64) uint64 {
	negative := l.high(a) != 0
	return l.pack(normalized(negative, 63+int(b), negateIf(negative, a)))
}

// convert changes the precision of a float to that of the lane.
func (l lane) convert(from engine.Width, a uint64, mode rounding) uint64 {
	if l.cpu.R[fpcr]&alternativeHalf != 0 && max(from, l.w) == engine.W16 {
		halt.Unsupported("Arm's alternative format for half precision")
	}
	return l.round(lane{cpu: l.cpu, w: from}.unpack(a), mode)
}

func fcvtl(l lane, a, _ uint64) uint64  { return l.convert(halved(l.w), a, toNearest) }
func fcvtn(l lane, a, _ uint64) uint64  { return l.convert(doubled(l.w), a, l.rounding()) }
func fcvtxn(l lane, a, _ uint64) uint64 { return l.convert(doubled(l.w), a, toOdd) }
