package amd64

import (
	"math"
	"math/big"

	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/lanes"
)

// A conversion turns a lane of one width into a lane of another.
type conversion struct {
	from, to engine.Width
	apply    func(modes, v uint64) uint64
}

func convertRules() rules {
	return rules{
		x86.CVTSS2SD:  betweenFloats(single, double).scalar,
		x86.CVTSD2SS:  betweenFloats(double, single).scalar,
		x86.CVTPS2PD:  betweenFloats(single, double).packed,
		x86.CVTPD2PS:  betweenFloats(double, single).packed,
		x86.CVTDQ2PS:  fromInteger(engine.W32, single).packed,
		x86.CVTDQ2PD:  fromInteger(engine.W32, double).packed,
		x86.CVTPS2DQ:  toInteger(single, engine.W32, false).packed,
		x86.CVTPD2DQ:  toInteger(double, engine.W32, false).packed,
		x86.CVTTPS2DQ: toInteger(single, engine.W32, true).packed,
		x86.CVTTPD2DQ: toInteger(double, engine.W32, true).packed,
		x86.CVTSI2SS:  func(in *instruction) { fromInteger(in.width(in.Args[1]), single).scalar(in) },
		x86.CVTSI2SD:  func(in *instruction) { fromInteger(in.width(in.Args[1]), double).scalar(in) },
		x86.CVTSS2SI:  func(in *instruction) { toInteger(single, in.width(in.Args[0]), false).general(in) },
		x86.CVTSD2SI:  func(in *instruction) { toInteger(double, in.width(in.Args[0]), false).general(in) },
		x86.CVTTSS2SI: func(in *instruction) { toInteger(single, in.width(in.Args[0]), true).general(in) },
		x86.CVTTSD2SI: func(in *instruction) { toInteger(double, in.width(in.Args[0]), true).general(in) },
	}
}

func (k conversion) scalar(in *instruction) {
	d, source := vectorOf(in.Args[0]), in.readVector(in.Args[1])
	in.Call(func(c *engine.CPU) { c.R[d] ^= k.to.Unsigned(c.R[d] ^ k.apply(c.R[mxcsr], c.R[source])) })
}

func (k conversion) general(in *instruction) {
	d, _ := whole(in.Args[0])
	source := in.readVector(in.Args[1])
	in.Call(func(c *engine.CPU) { c.R[d] = k.to.Unsigned(k.apply(c.R[mxcsr], c.R[source])) })
}

func (k conversion) packed(in *instruction) {
	combineFloats(func(modes uint64, _, source lanes.Vector) (result lanes.Vector) {
		for i := range min(lanes.Count(k.from), lanes.Count(k.to)) {
			result = result.With(k.to, i, k.apply(modes, source.Lane(k.from, i)))
		}
		return result
	})(in)
}

func betweenFloats(from, to *format) conversion {
	return conversion{from.width, to.width, func(modes, v uint64) uint64 {
		value := from.operand(modes, v)
		switch {
		case math.IsNaN(value):
			return from.extend(v).narrow(to, big.ToNearestEven)
		case modes&unusualModes != 0:
			return to.output(modes, big.NewFloat(value))
		}
		return to.bits(value)
	}}
}

func fromInteger(from engine.Width, to *format) conversion {
	return conversion{from, to.width, func(modes, v uint64) uint64 {
		n := from.Signed(v)
		if exact := -1<<53 < n && n < 1<<53; exact && modes&unusualModes == 0 {
			return to.bits(float64(n))
		}
		return to.output(modes, new(big.Float).SetInt64(n))
	}}
}

// toInteger gives the lowest integer for whatever is out of range, as x86 does.
func toInteger(from *format, to engine.Width, truncate bool) conversion {
	lowest := uint64(1) << (to.Bits() - 1)
	return conversion{from.width, to, func(modes, v uint64) uint64 {
		value := from.operand(modes, v)
		if !truncate {
			value = integral(value, modes>>mxcsrRounding)
		}
		if math.Abs(value) < float64(lowest) {
			return uint64(int64(value))
		}
		return lowest
	}}
}
