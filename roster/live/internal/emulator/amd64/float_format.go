package amd64

import (
	"math"
	"math/big"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// A format is one of IEEE 754's.
type format struct {
	width engine.Width
	// precision counts the bits of the significand, and 2^maxExponent is too large.
	precision   uint
	maxExponent int
}

var (
	single = &format{engine.W32, 24, 128}
	double = &format{engine.W64, 53, 1024}
)

// These describe the bits of a single or a double.
func (f *format) sign() uint64     { return 1 << 63 >> f.width }
func (f *format) quiet() uint64    { return 1 << (f.precision - 2) }
func (f *format) infinity() uint64 { return f.sign() - 2*f.quiet() }

func (f *format) value(bits uint64) float64 {
	if f.width == engine.W32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (f *format) bits(value float64) uint64 {
	if f.width == engine.W32 {
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

// roundingOf reads the two bits that name a rounding mode, in MXCSR or the x87.
func roundingOf(bits uint64) big.RoundingMode {
	return [4]big.RoundingMode{big.ToNearestEven, big.ToNegativeInf, big.ToPositiveInf, big.ToZero}[bits&3]
}

// exactBits holds any sum or product of two extended numbers without rounding.
const exactBits = 1 << 16

func exact() *big.Float { return new(big.Float).SetPrec(exactBits) }

// powerOfTwo returns 2^exponent with the sign of x.
func powerOfTwo(exponent int, x *big.Float) *big.Float {
	return new(big.Float).SetMantExp(big.NewFloat(math.Copysign(1, float64(x.Sign()))), exponent)
}

func (f *format) isTiny(x *big.Float) bool { return x.MantExp(nil) <= 2-f.maxExponent }

// round returns x in the format's precision and range.
func (f *format) round(x *big.Float, mode big.RoundingMode) *big.Float {
	if f.isTiny(x) {
		return roundBeside(powerOfTwo(2-f.maxExponent, x), x, f.precision, mode)
	}
	z := new(big.Float).SetPrec(f.precision).SetMode(mode).Set(x)
	if z.MantExp(nil) <= f.maxExponent {
		return z
	}
	if mode == big.ToNearestEven || mode == big.ToNegativeInf && x.Signbit() || mode == big.ToPositiveInf && !x.Signbit() {
		return z.SetInf(x.Signbit())
	}
	return z.Sub(powerOfTwo(f.maxExponent, x), powerOfTwo(f.maxExponent-int(f.precision), x))
}

// roundBeside rounds x to the last place of a larger power of two of its sign.
func roundBeside(larger, x *big.Float, precision uint, mode big.RoundingMode) *big.Float {
	z := new(big.Float).SetPrec(precision).SetMode(mode).Add(larger, x)
	z.Abs(z.Sub(z, larger))
	if x.Signbit() {
		z.Neg(z)
	}
	return z
}

// An operation is one of those that IEEE 754 rounds correctly.
type operation uint8

const (
	plus operation = iota
	minus
	times
	over
	root // of the second operand
)

// quickly rounds to the nearest double.
func (op operation) quickly(a, b float64) float64 {
	switch op {
	case plus:
		return a + b
	case minus:
		return a - b
	case times:
		return a * b
	case over:
		return a / b
	}
	return math.Sqrt(b)
}

// exactly returns a result that rounds as the true one does, which must be a number.
// The mode gives the sign of a sum that is zero.
func (op operation) exactly(a, b *big.Float, mode big.RoundingMode) *big.Float {
	// No quotient or root comes this close to a tie without being one.
	const ampleBits = 256
	switch op {
	case minus:
		return plus.exactly(a, new(big.Float).Neg(b), mode)
	case plus:
		sum := exact().SetMode(mode).Add(a, b)
		if a.Sign() == 0 && b.Sign() == 0 && mode == big.ToNegativeInf && a.Signbit() != b.Signbit() {
			sum.Neg(sum.Abs(sum))
		}
		return sum
	case times:
		return exact().Mul(a, b)
	case over:
		return new(big.Float).SetPrec(ampleBits).Quo(a, b)
	}
	return new(big.Float).SetPrec(ampleBits).Sqrt(b)
}
