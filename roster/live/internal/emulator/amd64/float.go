package amd64

import (
	"math"
	"math/big"

	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/lanes"
)

// Fields of MXCSR.
const (
	denormalsAreZero = 1 << 6
	mxcsrRounding    = 13 // the first of two bits
	flushToZero      = 1 << 15
	unusualModes     = denormalsAreZero | 3<<mxcsrRounding | flushToZero
)

// A floatFunc makes one lane from two, under the modes of MXCSR. Lanes are kept as
// bits, since hosts differ in what they do to a NaN.
type floatFunc func(f *format, modes, a, b uint64) uint64

func floatRules() rules {
	r := rules{}
	// The mnemonics are for a single, a double, and vectors of each.
	for mnemonics, f := range map[[4]x86.Op]floatFunc{
		{x86.ADDSS, x86.ADDSD, x86.ADDPS, x86.ADDPD}:     plus.apply,
		{x86.SUBSS, x86.SUBSD, x86.SUBPS, x86.SUBPD}:     minus.apply,
		{x86.MULSS, x86.MULSD, x86.MULPS, x86.MULPD}:     times.apply,
		{x86.DIVSS, x86.DIVSD, x86.DIVPS, x86.DIVPD}:     over.apply,
		{x86.SQRTSS, x86.SQRTSD, x86.SQRTPS, x86.SQRTPD}: func(f *format, modes, _, b uint64) uint64 { return root.apply(f, modes, b, b) },
		{x86.MINSS, x86.MINSD, x86.MINPS, x86.MINPD}:     extreme(func(a, b float64) bool { return a < b }),
		{x86.MAXSS, x86.MAXSD, x86.MAXPS, x86.MAXPD}:     extreme(func(a, b float64) bool { return a > b }),
	} {
		r.forFormats(mnemonics, func(uint64) floatFunc { return f })
	}
	r.forFormats([4]x86.Op{x86.CMPSS, x86.CMPSD_XMM, x86.CMPPS, x86.CMPPD}, predicate)
	r.forFormats([4]x86.Op{x86.ROUNDSS, x86.ROUNDSD, x86.ROUNDPS, x86.ROUNDPD}, roundToIntegral)
	r.alike(compareFloats(single), x86.COMISS, x86.UCOMISS)
	r.alike(compareFloats(double), x86.COMISD, x86.UCOMISD)
	for f, mnemonics := range map[*format][4]x86.Op{
		single: {x86.HADDPS, x86.HSUBPS, x86.ADDSUBPS, x86.DPPS},
		double: {x86.HADDPD, x86.HSUBPD, x86.ADDSUBPD, x86.DPPD},
	} {
		r[mnemonics[0]], r[mnemonics[1]] = horizontal(f, plus), horizontal(f, minus)
		r[mnemonics[2]], r[mnemonics[3]] = addSubtract(f), dotProduct(f)
	}
	return r
}

// combineFloats is like combine, and also gives f the modes.
func combineFloats(f func(modes uint64, a, b lanes.Vector) lanes.Vector) func(*instruction) {
	return func(in *instruction) {
		a, b := vectorOf(in.Args[0]), in.readVector(in.Args[1])
		in.Call(func(c *engine.CPU) { f(c.R[mxcsr], lanes.Get(&c.State, a), lanes.Get(&c.State, b)).Put(&c.State, a) })
	}
}

// forFormats adds the scalar and packed forms of the function that a constant chooses.
func (r rules) forFormats(mnemonics [4]x86.Op, choose func(control uint64) floatFunc) {
	for i, f := range []*format{single, double} {
		w := f.width
		r[mnemonics[i]] = func(in *instruction) {
			a, b, apply := vectorOf(in.Args[0]), in.readVector(in.Args[1]), choose(in.immediate())
			in.Call(func(c *engine.CPU) {
				c.R[a] ^= w.Unsigned(c.R[a] ^ apply(f, c.R[mxcsr], w.Unsigned(c.R[a]), w.Unsigned(c.R[b])))
			})
		}
		r[mnemonics[2+i]] = func(in *instruction) {
			apply := choose(in.immediate())
			combineFloats(func(modes uint64, a, b lanes.Vector) lanes.Vector { return zipFloats(f, modes, a, b, apply) })(in)
		}
	}
}

func zipFloats(f *format, modes uint64, a, b lanes.Vector, apply floatFunc) lanes.Vector {
	return zip(f.width, a, b, func(_ engine.Width, a, b uint64) uint64 { return apply(f, modes, a, b) })
}

// input returns a lane as arithmetic sees it.
func (f *format) input(modes, v uint64) uint64 {
	if modes&denormalsAreZero != 0 && v&f.infinity() == 0 {
		return v & f.sign()
	}
	return v
}

// operand returns the value of a lane as arithmetic sees it.
func (f *format) operand(modes, v uint64) float64 { return f.value(f.input(modes, v)) }

// output returns the lane for an exact result, under unusual modes.
func (f *format) output(modes uint64, exact *big.Float) uint64 {
	mode := roundingOf(modes >> mxcsrRounding)
	rounded, _ := f.round(exact, mode).Float64()
	if modes&flushToZero != 0 && f.isTiny(new(big.Float).SetPrec(f.precision).SetMode(mode).Set(exact)) {
		rounded = math.Copysign(0, rounded)
	}
	return f.bits(rounded)
}

// apply is a floatFunc. A double is so much wider that rounding a single twice does no harm.
func (op operation) apply(f *format, modes, a, b uint64) uint64 {
	x, y := f.operand(modes, a), f.operand(modes, b)
	result := op.quickly(x, y)
	switch {
	case math.IsNaN(x):
		return a | f.quiet()
	case math.IsNaN(y):
		return b | f.quiet()
	case math.IsNaN(result):
		return f.sign() | f.infinity() | f.quiet()
	case modes&unusualModes != 0:
		return f.output(modes, op.exactly(big.NewFloat(x), big.NewFloat(y), roundingOf(modes>>mxcsrRounding)))
	}
	return f.bits(result)
}

func extreme(beats func(a, b float64) bool) floatFunc {
	return func(f *format, modes, a, b uint64) uint64 {
		if beats(f.operand(modes, a), f.operand(modes, b)) {
			return f.input(modes, a)
		}
		return f.input(modes, b)
	}
}

// order returns the flags that a comparison of floats sets.
func order(a, b float64) engine.Status {
	if math.IsNaN(a) || math.IsNaN(b) {
		return unordered
	}
	return engine.IsZero.When(a == b) | engine.Carry.When(a < b)
}

const unordered = engine.IsZero | engine.Carry | engine.Parity

func predicate(control uint64) floatFunc {
	return func(f *format, modes, a, b uint64) uint64 {
		status := order(f.operand(modes, a), f.operand(modes, b))
		equal, less := status == engine.IsZero, status == engine.Carry
		holds := [4]bool{equal, less, less || equal, status == unordered}[control&3]
		return lanes.Mask(holds != (control&4 != 0))
	}
}

func compareFloats(f *format) func(*instruction) {
	return func(in *instruction) {
		a, b := vectorOf(in.Args[0]), in.readVector(in.Args[1])
		in.Call(func(c *engine.CPU) {
			c.Flags().Set(order(f.operand(c.R[mxcsr], c.R[a]), f.operand(c.R[mxcsr], c.R[b])))
		})
	}
}

// integral rounds to a whole number, by the two bits that name a rounding mode.
func integral(v float64, mode uint64) float64 {
	return [4]func(float64) float64{math.RoundToEven, math.Floor, math.Ceil, math.Trunc}[mode&3](v)
}

func roundToIntegral(control uint64) floatFunc {
	const useMXCSR = 4
	return func(f *format, modes, _, b uint64) uint64 {
		v, mode := f.operand(modes, b), control
		if math.IsNaN(v) {
			return b | f.quiet()
		}
		if control&useMXCSR != 0 {
			mode = modes >> mxcsrRounding
		}
		return f.bits(integral(v, mode))
	}
}

func horizontal(f *format, op operation) func(*instruction) {
	return combineFloats(func(modes uint64, a, b lanes.Vector) lanes.Vector {
		return zipFloats(f, modes, alternate(f.width, a, b, 0), alternate(f.width, a, b, 1), op.apply)
	})
}

func addSubtract(f *format) func(*instruction) {
	return combineFloats(func(modes uint64, a, b lanes.Vector) lanes.Vector {
		return choose(f.width, zipFloats(f, modes, a, b, minus.apply), zipFloats(f, modes, a, b, plus.apply), 0b1010)
	})
}

func dotProduct(f *format) func(*instruction) {
	return func(in *instruction) {
		control := in.immediate()
		combineFloats(func(modes uint64, a, b lanes.Vector) lanes.Vector {
			sums := choose(f.width, lanes.Vector{}, zipFloats(f, modes, a, b, times.apply), control>>4)
			for range lanes.Count(f.width) / 2 {
				sums = zipFloats(f, modes, alternate(f.width, sums, sums, 0), alternate(f.width, sums, sums, 1), plus.apply)
			}
			return choose(f.width, lanes.Vector{}, sums, control)
		})(in)
	}
}
