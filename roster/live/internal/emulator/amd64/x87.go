package amd64

import (
	"math"
	"math/big"

	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// x87Rules leaves out the transcendental instructions, whose last bits differ
// between processors, and which only the long double functions of libm use.
func x87Rules() rules {
	r := rules{
		x86.FLD:     pushOperand(false),
		x86.FILD:    pushOperand(true),
		x86.FST:     storeFloat(0),
		x86.FSTP:    storeFloat(1),
		x86.FIST:    storeInteger(0, false),
		x86.FISTP:   storeInteger(1, false),
		x86.FISTTP:  storeInteger(1, true),
		x86.FLDZ:    onFPU(func(f fpu) { f.push(extended{}) }),
		x86.FLD1:    onFPU(func(f fpu) { f.push(extended{leadingBit, extendedBias}) }),
		x86.FCHS:    onFPU(func(f fpu) { f.R[st0+1] ^= extendedSign }),
		x86.FABS:    onFPU(func(f fpu) { f.R[st0+1] &^= extendedSign }),
		x86.FSQRT:   onFPU(func(f fpu) { f.put(0, f.apply(root, f.get(0), f.get(0))) }),
		x86.FRNDINT: onFPU(func(f fpu) { f.put(0, f.get(0).integral(f.rounding())) }),
		x86.FSCALE:  onFPU(scale),
		x86.FPREM:   onFPU(reduce(false)),
		x86.FPREM1:  onFPU(reduce(true)),
		x86.FXAM:    onFPU(examine),
		x86.FTST:    onFPU(func(f fpu) { f.setOrder(compareExtended(f.get(0), extended{})) }),
		x86.FINCSTP: onFPU(func(f fpu) { f.rotate(1) }),
		x86.FDECSTP: onFPU(func(f fpu) { f.rotate(7) }),
		x86.FFREE:   onRegister(func(f fpu, i int) { f.R[x87Valid] &^= 1 << i }),
		x86.FFREEP: onRegister(func(f fpu, i int) {
			f.R[x87Valid] &^= 1 << i
			f.pop(1)
		}),
		x86.FXCH: onRegister(func(f fpu, i int) {
			top := f.get(0)
			f.put(0, f.get(i))
			f.put(i, top)
		}),
		x86.FICOM:  compareTop(true, 0, fpu.setOrder),
		x86.FICOMP: compareTop(true, 1, fpu.setOrder),
	}
	toFlags := func(f fpu, status engine.Status) { f.Flags().Set(status) }
	r.alike(compareTop(false, 0, fpu.setOrder), x86.FCOM, x86.FUCOM)
	r.alike(compareTop(false, 1, fpu.setOrder), x86.FCOMP, x86.FUCOMP)
	r.alike(compareTop(false, 2, fpu.setOrder), x86.FCOMPP, x86.FUCOMPP)
	r.alike(compareTop(false, 0, toFlags), x86.FCOMI, x86.FUCOMI)
	r.alike(compareTop(false, 1, toFlags), x86.FCOMIP, x86.FUCOMIP)
	// The mnemonics are the plain one, that which pops, and that for an integer.
	for mnemonics, a := range map[[3]x86.Op]x87Arithmetic{
		{x86.FADD, x86.FADDP, x86.FIADD}:    {operation: plus},
		{x86.FMUL, x86.FMULP, x86.FIMUL}:    {operation: times},
		{x86.FSUB, x86.FSUBP, x86.FISUB}:    {operation: minus},
		{x86.FDIV, x86.FDIVP, x86.FIDIV}:    {operation: over},
		{x86.FSUBR, x86.FSUBRP, x86.FISUBR}: {operation: minus, reversed: true},
		{x86.FDIVR, x86.FDIVRP, x86.FIDIVR}: {operation: over, reversed: true},
	} {
		r[mnemonics[0]], r[mnemonics[1]], r[mnemonics[2]] = a.rule(false, 0), a.rule(false, 1), a.rule(true, 0)
	}
	for flags, opposites := range map[engine.Status][2]x86.Op{
		engine.Carry:                 {x86.FCMOVB, x86.FCMOVNB},
		engine.IsZero:                {x86.FCMOVE, x86.FCMOVNE},
		engine.Carry | engine.IsZero: {x86.FCMOVBE, x86.FCMOVNBE},
		engine.Parity:                {x86.FCMOVU, x86.FCMOVNU},
	} {
		for n, mnemonic := range opposites {
			r[mnemonic] = onRegister(func(f fpu, i int) {
				value := f.get(i)
				if f.Flags().Status().Has(flags) == (n == 0) {
					f.put(0, value)
				}
			})
		}
	}
	return r
}

func onFPU(do func(fpu)) func(*instruction) {
	return always(func(c *engine.CPU) {
		c.Fuel -= bigWork
		do(fpu{c})
	})
}

// last returns the last operand, which is ST(1) where none is spelled out.
func (in *instruction) last() x86.Arg {
	for _, arg := range []x86.Arg{in.Args[1], in.Args[0]} {
		if arg != nil {
			return arg
		}
	}
	return x86.F1
}

func stackIndex(arg x86.Arg) int { return int(arg.(x86.Reg) - x86.F0) }

func onRegister(do func(f fpu, i int)) func(*instruction) {
	return func(in *instruction) {
		i := stackIndex(in.last())
		onFPU(func(f fpu) { do(f, i) })(in)
	}
}

var formatsBySize = map[int]*format{4: single, 8: double}

// eightyBits emits the two accesses of an extended in memory.
func (in *instruction) eightyBits(significand, signExponent engine.Code) {
	in.Emit(in.access(significand, tempVector, in.Args[0]))
	rest := in.access(signExponent, tempVector+1, in.Args[0])
	rest.Imm += 8
	in.Emit(rest)
}

// readFloat loads the last operand, and returns what gives its value.
func (in *instruction) readFloat(integer bool) func(fpu) extended {
	arg, size := in.last(), in.MemBytes
	switch {
	case !isMemory(arg):
		return func(f fpu) extended { return f.get(stackIndex(arg)) }
	case integer:
		in.read(arg, tempVector)
		return func(f fpu) extended {
			return extendedOf(new(big.Float).SetInt64(engine.WidthOf(size).Signed(f.R[tempVector])))
		}
	case formatsBySize[size] != nil:
		in.read(arg, tempVector)
		return func(f fpu) extended { return formatsBySize[size].extend(f.R[tempVector]) }
	}
	in.eightyBits(engine.Load64, engine.Load16)
	return func(f fpu) extended { return extended{f.R[tempVector], uint16(f.R[tempVector+1])} }
}

func pushOperand(integer bool) func(*instruction) {
	return func(in *instruction) {
		operand, converts := in.readFloat(integer), formatsBySize[in.MemBytes] != nil
		onFPU(func(f fpu) {
			value := operand(f)
			if converts {
				value = value.quieted()
			}
			f.push(value)
		})(in)
	}
}

func storeFloat(pops int) func(*instruction) {
	return func(in *instruction) {
		switch narrow := formatsBySize[in.MemBytes]; {
		case !isMemory(in.Args[0]):
			onRegister(func(f fpu, i int) { f.put(i, f.get(0)) })(in)
		case narrow != nil:
			onFPU(func(f fpu) { f.R[tempVector] = f.get(0).narrow(narrow, f.rounding()) })(in)
			in.write(in.Args[0], tempVector)
		default:
			in.Emit(engine.Op{Code: engine.Move128, D: tempVector, A: st0})
			in.eightyBits(engine.Store64, engine.Store16)
		}
		in.Call(func(c *engine.CPU) { fpu{c}.pop(pops) })
	}
}

func storeInteger(pops int, truncate bool) func(*instruction) {
	return func(in *instruction) {
		w := in.width(in.Args[0])
		onFPU(func(f fpu) {
			mode := f.rounding()
			if truncate {
				mode = big.ToZero
			}
			f.R[tempVector] = f.get(0).integer(w, mode)
		})(in)
		in.write(in.Args[0], tempVector)
		in.Call(func(c *engine.CPU) { fpu{c}.pop(pops) })
	}
}

type x87Arithmetic struct {
	operation operation
	reversed  bool
}

func (a x87Arithmetic) rule(integer bool, pops int) func(*instruction) {
	return func(in *instruction) {
		operand, target := in.readFloat(integer), 0
		if !isMemory(in.Args[0]) {
			target = stackIndex(in.Args[0])
		}
		onFPU(func(f fpu) {
			x, y := f.get(target), operand(f)
			if a.reversed {
				x, y = y, x
			}
			f.put(target, f.apply(a.operation, x, y))
			f.pop(pops)
		})(in)
	}
}

// apply rounds to the precision that the control word asks for.
func (f fpu) apply(op operation, a, b extended) extended {
	if result, isNaN := propagate(a, b); isNaN {
		return result
	}
	if math.IsNaN(op.quickly(a.kind(), b.kind())) {
		return indefinite
	}
	limited := *extendedFormat
	limited.precision = [4]uint{24, 64, 53, 64}[f.R[x87Control]>>8&3]
	return extendedOf(limited.round(op.exactly(a.value(), b.value(), f.rounding()), f.rounding()))
}

func compareTop(integer bool, pops int, report func(fpu, engine.Status)) func(*instruction) {
	return func(in *instruction) {
		operand := in.readFloat(integer)
		onFPU(func(f fpu) {
			report(f, compareExtended(f.get(0), operand(f)))
			f.pop(pops)
		})(in)
	}
}

func (f fpu) setOrder(s engine.Status) {
	f.setCondition(s.Has(engine.IsZero), s.Has(engine.Parity), false, s.Has(engine.Carry))
}

func examine(f fpu) {
	e := f.peek(0)
	if f.isEmpty(0) {
		f.setCondition(true, false, e.negative(), true)
		return
	}
	f.setCondition(e.exponent() == 0, !e.isNaN() && !e.isZero(), e.negative(), e.exponent() == extendedSpecial)
}

// reduce finishes in one step what the processor may take several for. Programs
// repeat it until C2 is clear, so they cannot tell.
func reduce(nearest bool) func(fpu) {
	return func(f fpu) {
		rest, quotient := remainder(f.get(0), f.get(1), nearest)
		f.put(0, rest)
		f.setCondition(quotient&2 != 0, false, quotient&1 != 0, quotient&4 != 0)
	}
}

func scale(f fpu) {
	a, b := f.get(0), f.get(1)
	result, isNaN := propagate(a, b)
	switch {
	case isNaN:
	case b.isInf() && b.negative():
		result = f.apply(times, a, extended{})
	case b.isInf():
		result = f.apply(times, a, b)
	default:
		power, _ := b.value().Int64()
		scaled := exact().SetMantExp(a.value(), int(min(max(power, -exactBits), exactBits)))
		result = extendedOf(extendedFormat.round(scaled, f.rounding()))
	}
	f.put(0, result)
}
