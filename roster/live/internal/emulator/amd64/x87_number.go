package amd64

import (
	"math"
	"math/big"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// An extended is an 80-bit float, whose significand shows its leading bit.
type extended struct {
	Significand  uint64
	SignExponent uint16
}

const (
	extendedSign    = 1 << 15
	extendedSpecial = extendedSign - 1 // the exponent of infinities and NaNs
	extendedBias    = 16383
	leadingBit      = 1 << 63
	quietBit        = 1 << 62
	// bigWork is what an operation on big.Floats costs, in instructions.
	bigWork = 300
)

var (
	extendedFormat = &format{precision: 64, maxExponent: extendedBias + 1}
	// indefinite is the NaN that an invalid operation gives.
	indefinite = extended{leadingBit | quietBit, extendedSign | extendedSpecial}
)

func (e extended) negative() bool { return e.SignExponent&extendedSign != 0 }
func (e extended) exponent() int  { return int(e.SignExponent & extendedSpecial) }
func (e extended) isNaN() bool    { return e.exponent() == extendedSpecial && e.Significand<<1 != 0 }
func (e extended) isInf() bool    { return e.exponent() == extendedSpecial && e.Significand<<1 == 0 }
func (e extended) isZero() bool   { return e.exponent() != extendedSpecial && e.Significand == 0 }

// value must not be called on a NaN.
func (e extended) value() *big.Float {
	x := new(big.Float).SetUint64(e.Significand)
	x.SetMantExp(x, max(e.exponent(), 1)-extendedBias-63)
	if e.isInf() {
		x.SetInf(false)
	}
	if e.negative() {
		x.Neg(x)
	}
	return x
}

// kind returns a double of e's sign and class, on which an operation is invalid
// exactly if it is on e.
func (e extended) kind() float64 {
	magnitude := float64(bit(!e.isZero()))
	if e.isInf() {
		magnitude = math.Inf(1)
	}
	if e.negative() {
		return -magnitude
	}
	return magnitude
}

// extendedOf takes a number that needs no rounding.
func extendedOf(x *big.Float) extended {
	e := extended{SignExponent: uint16(bit(x.Signbit())) * extendedSign}
	if x.IsInf() {
		return extended{leadingBit, e.SignExponent | extendedSpecial}
	}
	exponent := max(x.MantExp(nil)+extendedBias-1, 1)
	scaled := new(big.Float).SetMantExp(x, extendedBias+63-exponent)
	e.Significand, _ = scaled.Abs(scaled).Uint64()
	if e.Significand&leadingBit != 0 {
		e.SignExponent |= uint16(exponent)
	}
	return e
}

// extend converts a single or a double. A NaN keeps its payload.
func (f *format) extend(bits uint64) extended {
	value := f.value(bits)
	if !math.IsNaN(value) {
		return extendedOf(big.NewFloat(value))
	}
	return extended{leadingBit | bits<<(64-f.precision), uint16(bit(bits&f.sign() != 0))*extendedSign | extendedSpecial}
}

// quieted returns e, unless it is a signalling NaN.
func (e extended) quieted() extended {
	e.Significand |= bit(e.isNaN()) * quietBit
	return e
}

// narrow converts to a single or a double.
func (e extended) narrow(f *format, mode big.RoundingMode) uint64 {
	if e.isNaN() {
		return bit(e.negative())*f.sign() | f.infinity() | f.quiet() | e.Significand>>(64-f.precision)
	}
	value, _ := f.round(e.value(), mode).Float64()
	return f.bits(value)
}

// integral rounds to a whole number.
func (e extended) integral(mode big.RoundingMode) extended {
	if e.exponent() >= extendedBias+63 || e.isZero() {
		return e.quieted()
	}
	return extendedOf(roundBeside(powerOfTwo(63, e.value()), e.value(), 64, mode))
}

// integer gives the lowest integer for whatever is out of range.
func (e extended) integer(w engine.Width, mode big.RoundingMode) uint64 {
	if !e.isNaN() {
		if n, accuracy := e.integral(mode).value().Int64(); accuracy == big.Exact && w.Signed(uint64(n)) == n {
			return uint64(n)
		}
	}
	return 1 << (w.Bits() - 1)
}

// propagate returns the result of an operation on a NaN: the one with the larger
// significand, and of equals the positive one.
func propagate(a, b extended) (result extended, isNaN bool) {
	if b.isNaN() && (!a.isNaN() || b.Significand > a.Significand || b.Significand == a.Significand && a.negative()) {
		a = b
	}
	return a.quieted(), a.isNaN()
}

func compareExtended(a, b extended) engine.Status {
	if a.isNaN() || b.isNaN() {
		return unordered
	}
	return order(float64(a.value().Cmp(b.value())), 0)
}

// remainder returns what is left of a after a whole number of b, and the size of that number.
func remainder(a, b extended, nearest bool) (extended, uint) {
	if result, isNaN := propagate(a, b); isNaN {
		return result, 0
	}
	if a.isInf() || b.isZero() {
		return indefinite, 0
	}
	if a.isZero() || b.isInf() {
		return a, 0
	}
	scale := max(min(a.exponent(), b.exponent()), 1)
	whole := func(e extended) *big.Int {
		n := new(big.Int).SetUint64(e.Significand)
		return n.Lsh(n, uint(max(e.exponent(), 1)-scale))
	}
	quotient, rest := new(big.Int).QuoRem(whole(a), whole(b), new(big.Int))
	if half := new(big.Int).Lsh(rest, 1).Cmp(whole(b)); nearest && (half > 0 || half == 0 && quotient.Bit(0) == 1) {
		quotient.Add(quotient, big.NewInt(1))
		rest.Sub(rest, whole(b))
	}
	x := exact().SetInt(rest)
	result := extendedOf(x.SetMantExp(x, scale-extendedBias-63))
	result.SignExponent ^= a.SignExponent & extendedSign
	return result, quotient.Bit(2)<<2 | quotient.Bit(1)<<1 | quotient.Bit(0)
}
