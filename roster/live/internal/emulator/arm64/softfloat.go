package arm64

import (
	"math"
	"math/bits"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// This file is IEEE 754 arithmetic done with integers, so that results and
// exceptions are the same on every host and in every rounding mode.

// The bits of FPCR. Those that enable traps read as zero, as on most processors.
const (
	roundingShift   = 22
	flushToZero     = 1 << 24
	useDefaultNaN   = 1 << 25
	alternativeHalf = 1 << 26
	fpcrBits        = 3<<roundingShift | flushToZero | useDefaultNaN | alternativeHalf
)

// The bits of FPSR.
const (
	invalid = 1 << iota
	divisionByZero
	overflow
	underflow
	inexact
	flushedInput = 1 << 7
	saturated    = 1 << 27
	fpsrBits     = inexact<<1 - 1 | flushedInput | saturated
)

// A rounding is a mode, numbered as in FPCR.
type rounding uint8

const (
	toNearest rounding = iota
	toPositive
	toNegative
	toZero
	tiesAway
	toOdd
)

// away reports whether a directed mode makes a number of this sign larger.
func (r rounding) away(negative bool) bool {
	return r == toPositive && !negative || r == toNegative && negative
}

type class uint8

const (
	finite class = iota
	infinite
	quietNaN
	signalingNaN
)

// A number is mantissa * 2^(exponent-63). Unless it is zero, the top bit of its
// mantissa is set. The mantissa of a NaN is its payload.
type number struct {
	class    class
	negative bool
	exponent int
	mantissa uint64
}

// zeroExponent makes zero smaller than any product.
const zeroExponent = -1 << 16

func normalized(negative bool, exponent int, mantissa uint64) number {
	if mantissa == 0 {
		return number{negative: negative, exponent: zeroExponent}
	}
	shift := bits.LeadingZeros64(mantissa)
	return number{finite, negative, exponent - shift, mantissa << shift}
}

func signedZero(negative bool) number { return normalized(negative, 0, 0) }
func infinity(negative bool) number   { return number{class: infinite, negative: negative} }

// halves returns n/2.
func halves(n uint64) number { return normalized(false, 62, n) }

func (n number) isZero() bool { return n.class == finite && n.mantissa == 0 }
func (n number) isNaN() bool  { return n.class >= quietNaN }

// format returns how many bits the fraction has, and the bias of the exponent.
func (l lane) format() (fraction uint64, bias int) {
	switch l.w {
	case engine.W16:
		return 10, 15
	case engine.W32:
		return 23, 127
	}
	return 52, 1023
}

func (l lane) signBit() uint64    { return 1 << (l.w.Bits() - 1) }
func (l lane) raise(flags uint64) { l.cpu.R[fpsr] |= flags }
func (l lane) rounding() rounding { return rounding(l.cpu.R[fpcr] >> roundingShift & 3) }
func (l lane) flushes() bool      { return l.cpu.R[fpcr]&flushToZero != 0 && l.w != engine.W16 }

func (l lane) unpack(v uint64) number {
	fraction, bias := l.format()
	negative, biased, mantissa := v&l.signBit() != 0, int(v&(l.signBit()-1)>>fraction), v<<(64-fraction)
	switch {
	case 0 < biased && biased <= 2*bias:
		return number{finite, negative, biased - bias, 1<<63 | mantissa>>1}
	case biased == 0 && mantissa != 0 && l.flushes():
		l.raise(flushedInput)
		return signedZero(negative)
	case biased == 0:
		return normalized(negative, -bias, mantissa)
	case mantissa == 0:
		return infinity(negative)
	}
	return number{signalingNaN - class(mantissa>>63), negative, 0, mantissa}
}

// pack rounds as FPCR says.
func (l lane) pack(n number) uint64 { return l.round(n, l.rounding()) }

// round encodes a number whose lowest bit is set if any below it were.
func (l lane) round(n number, mode rounding) uint64 {
	fraction, bias := l.format()
	sign, biased := l.signBit()*bitOf(n.negative), n.exponent+bias
	infinityBits := uint64(2*bias+1) << fraction
	switch {
	case n.class == signalingNaN:
		l.raise(invalid)
		fallthrough
	case n.class == quietNaN:
		if l.cpu.R[fpcr]&useDefaultNaN != 0 {
			sign, n.mantissa = 0, 0
		}
		return sign | infinityBits | (1<<63|n.mantissa)>>(64-fraction)
	case n.class == infinite:
		return sign | infinityBits
	case n.isZero():
		return sign
	case biased < 1 && l.flushes():
		l.raise(underflow)
		return sign
	}
	kept, lost := n.shorten(63-int(fraction)+max(1-biased, 0), mode)
	// The mantissa's top bit adds one to the exponent, and so does a carry out of it.
	magnitude := uint64(min(max(biased-1, 0), 2*bias))<<fraction + kept
	switch {
	case magnitude >= infinityBits:
		l.raise(overflow | inexact)
		return sign | (infinityBits - bitOf(mode != toNearest && !mode.away(n.negative)))
	case lost:
		l.raise(inexact | underflow*bitOf(biased < 1))
	}
	return sign | magnitude
}

// shorten rounds off the low bits of the mantissa, and reports whether any was set.
func (n number) shorten(count int, mode rounding) (kept uint64, lost bool) {
	const half = 1 << 63
	kept, rest := shiftSticky(n.mantissa, 0, count)
	up := rest != 0 && mode.away(n.negative)
	switch mode {
	case toNearest:
		up = rest > half || rest == half && kept&1 != 0
	case tiesAway:
		up = rest >= half
	case toOdd:
		up = rest != 0 && kept&1 == 0
	}
	return kept + bitOf(up), rest != 0
}

// shiftSticky shifts 128 bits right, and sets the lowest if a one falls off.
func shiftSticky(high, low uint64, count int) (uint64, uint64) {
	if count >= 64 {
		high, low, count = 0, high|bitOf(low != 0), min(count-64, 64)
	}
	return high >> count, high<<(64-count) | low>>count | bitOf(low<<(64-count) != 0)
}

// invalidNaN is the result of an operation that has none. Like any signaling NaN, it
// raises the exception as it is packed.
var invalidNaN = number{class: signalingNaN}

// firstNaN returns the NaN that an operation passes on: a signaling one comes first.
func firstNaN(a, b number) number {
	if b.class > a.class {
		return b
	}
	return a
}

func zeroTimesInfinity(a, b number) bool {
	return a.isZero() && b.class == infinite || a.class == infinite && b.isZero()
}

// fused returns a*b + c, before any rounding.
func (l lane) fused(a, b, c number) number {
	negative, nan := a.negative != b.negative, firstNaN(c, firstNaN(a, b))
	switch {
	case zeroTimesInfinity(a, b) && c.class != signalingNaN:
		return invalidNaN
	case nan.isNaN():
		return nan
	case a.class == infinite || b.class == infinite:
		if c.class == infinite && c.negative != negative {
			return invalidNaN
		}
		return infinity(negative)
	case c.class == infinite:
		return c
	}
	// Both terms become 128 bits with room for a carry, times 2^(exponent-125).
	exponent := max(a.exponent+b.exponent, c.exponent)
	high, low := bits.Mul64(a.mantissa>>1, b.mantissa)
	high, low = shiftSticky(high, low, exponent-a.exponent-b.exponent)
	otherHigh, otherLow := shiftSticky(c.mantissa, 0, 2+exponent-c.exponent)
	if high < otherHigh || high == otherHigh && low < otherLow {
		high, low, otherHigh, otherLow = otherHigh, otherLow, high, low
		negative, c.negative = c.negative, negative
	}
	var carry uint64
	if negative == c.negative {
		low, carry = bits.Add64(low, otherLow, 0)
		high += otherHigh + carry
	} else {
		low, carry = bits.Sub64(low, otherLow, 0)
		high -= otherHigh + carry
	}
	if high|low == 0 && negative != c.negative {
		return signedZero(l.rounding() == toNegative)
	}
	excess := bits.Len64(high)
	_, low = shiftSticky(high, low, excess)
	return normalized(negative, exponent-62+excess, low)
}

func (l lane) product(a, b number) number { return l.fused(a, b, signedZero(a.negative != b.negative)) }

func (l lane) sum(a, b number) number { return l.fused(b, halves(2), a) }

func (l lane) quotient(a, b number) number {
	switch negative := a.negative != b.negative; {
	case a.isNaN() || b.isNaN():
		return firstNaN(a, b)
	case a.class == infinite && b.class == infinite || a.isZero() && b.isZero():
		return invalidNaN
	case a.class == infinite || b.isZero():
		l.raise(divisionByZero * bitOf(a.class == finite))
		return infinity(negative)
	case b.class == infinite:
		return signedZero(negative)
	default:
		quotient, rest := bits.Div64(a.mantissa>>1, 0, b.mantissa)
		return normalized(negative, a.exponent-b.exponent, quotient|bitOf(rest != 0))
	}
}

func (n number) squareRoot() number {
	switch {
	case n.isNaN() || n.isZero() || n == infinity(false):
		return n
	case n.negative:
		return invalidNaN
	}
	// The root of high * 2^64 has 63 bits. The host gives 53 of them, and a step of
	// Newton's method gives the rest, or one too many.
	high := n.mantissa >> (3 - n.exponent&1)
	root := uint64(math.Sqrt(float64(high)) * (1 << 32))
	quotient, _ := bits.Div64(high, 0, root)
	root = (root + quotient) / 2
	squareHigh, squareLow := bits.Mul64(root, root)
	exact := squareHigh == high && squareLow == 0
	if !exact && squareHigh >= high {
		root--
	}
	return normalized(false, n.exponent>>1+1, root|bitOf(!exact))
}
