package amd64

import (
	"math/bits"

	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

func arithmeticRules() rules {
	return rules{
		x86.ADD:  binaryOp(engine.Add),
		x86.SUB:  binaryOp(engine.Subtract),
		x86.AND:  binaryOp(engine.And),
		x86.OR:   binaryOp(engine.Or),
		x86.XOR:  binaryOp(engine.Xor),
		x86.CMP:  binaryOp(engine.Compare),
		x86.TEST: binaryOp(engine.Test),
		x86.SHL:  binaryOp(engine.ShiftLeft),
		x86.SHR:  binaryOp(engine.ShiftRight),
		x86.SAR:  binaryOp(engine.ShiftRightSigned),
		x86.INC:  unaryOp(engine.Op{Code: engine.Increment, Imm: 1}),
		x86.DEC:  unaryOp(engine.Op{Code: engine.Increment, Imm: allBits}),
		x86.NOT:  unaryOp(engine.Op{Code: engine.Xor, Imm: allBits, Quiet: 1}),
		x86.NEG: func(in *instruction) {
			in.produce(engine.Op{Code: engine.Subtract, A: engine.Zero, B: in.read(in.Args[0], tempTarget), Width: in.width(in.Args[0])})
		},
		x86.ADC:  compute(addWithCarry),
		x86.SBB:  binaryOp(engine.SubtractBorrow),
		x86.MUL:  onAccumulator(multiplyUnsigned),
		x86.IMUL: multiply,
		x86.DIV:  onAccumulator(divideUnsigned),
		x86.IDIV: onAccumulator(divideSigned),
	}
}

func binaryOp(code engine.Code) func(*instruction) {
	return func(in *instruction) {
		op := engine.Op{Code: code, Width: in.width(in.Args[0])}
		op.B, op.Imm = in.source(in.Args[1])
		op.A = in.read(in.Args[0], tempTarget)
		if code == engine.SubtractBorrow && isMemory(in.Args[0]) {
			in.write(in.Args[0], op.A) // so that any fault comes before the carry is lost
		}
		if code == engine.Compare || code == engine.Test {
			in.Emit(op)
		} else {
			in.produce(op)
		}
	}
}

func unaryOp(template engine.Op) func(*instruction) {
	return func(in *instruction) {
		op := template
		op.A, op.B, op.Width = in.read(in.Args[0], tempTarget), engine.Zero, in.width(in.Args[0])
		in.produce(op)
	}
}

func carry(c *engine.CPU) uint64 { return bit(c.Flags().Holds(engine.IfBelow)) }

func setFlag(c *engine.CPU, flag engine.Status, on bool) {
	c.Flags().Set(c.Flags().Status()&^flag | flag.When(on))
}

func addWithCarry(c *engine.CPU, a, b uint64, w engine.Width) uint64 {
	// Ones beneath a pass the carry up to the operands.
	sum, carried := bits.Add64(^(^a << w), b<<w, carry(c))
	sum >>= w
	c.Flags().SetResult(sum, w)
	c.Flags().SetCarryOverflow(carried != 0, w.Signed((a^sum)&(b^sum)) < 0)
	return sum
}

func multiply(in *instruction) {
	if in.Args[1] == nil {
		onAccumulator(multiplySigned)(in)
		return
	}
	a, b := in.Args[0], in.Args[1]
	if in.Args[2] != nil {
		a, b = in.Args[1], in.Args[2]
	}
	op := engine.Op{Code: engine.Multiply, A: in.read(a, tempTarget), Width: in.width(in.Args[0])}
	op.B, op.Imm = in.source(b)
	in.produce(op)
}

// onAccumulator returns the rule for an instruction that works on DX:AX, or on
// AH:AL for bytes.
func onAccumulator(f func(c *engine.CPU, high, low, operand uint64, w engine.Width) (uint64, uint64, error)) func(*instruction) {
	return func(in *instruction) {
		operand, w := in.read(in.Args[0], tempSource), in.width(in.Args[0])
		in.Call(func(c *engine.CPU) {
			high := c.R[rdx]
			if w == engine.W8 {
				high = c.R[rax] >> 8
			}
			high, low, err := f(c, w.Unsigned(high), w.Unsigned(c.R[rax]), w.Unsigned(c.R[operand]), w)
			switch {
			case !c.Check(err):
			case w == engine.W8:
				assign(c, rax, engine.W16, high<<8|w.Unsigned(low))
			default:
				assign(c, rax, w, low)
				assign(c, rdx, w, high)
			}
		})
	}
}

func multiplyUnsigned(c *engine.CPU, _, a, b uint64, w engine.Width) (high, low uint64, err error) {
	high, low = bits.Mul64(a<<w, b)
	c.Flags().SetCarryOverflow(high != 0, high != 0)
	return high, low >> w, nil
}

func multiplySigned(c *engine.CPU, _, a, b uint64, w engine.Width) (uint64, uint64, error) {
	high, low := engine.MultiplySigned(int64(a<<w), w.Signed(b))
	overflow := high != int64(low)>>63
	c.Flags().SetCarryOverflow(overflow, overflow)
	return uint64(high), low >> w, nil
}

func divideUnsigned(_ *engine.CPU, high, low, divisor uint64, w engine.Width) (remainder, quotient uint64, err error) {
	if high >= divisor {
		return 0, 0, engine.ErrDivide
	}
	if w != engine.W64 {
		high, low = 0, high<<w.Bits()|low
	}
	quotient, remainder = bits.Div64(high, low, divisor)
	return remainder, quotient, nil
}

func divideSigned(c *engine.CPU, high, low, divisor uint64, w engine.Width) (remainder, quotient uint64, err error) {
	negativeDividend, negativeDivisor := w.Signed(high) < 0, w.Signed(divisor) < 0
	if negativeDividend {
		high, low = w.Unsigned(^high+bit(low == 0)), w.Unsigned(-low)
	}
	if negativeDivisor {
		divisor = w.Unsigned(-divisor)
	}
	remainder, quotient, err = divideUnsigned(c, high, low, divisor, w)
	negative := negativeDividend != negativeDivisor
	if quotient > w.Unsigned(allBits)>>1+bit(negative) {
		return 0, 0, engine.ErrDivide
	}
	if negative {
		quotient = -quotient
	}
	if negativeDividend {
		remainder = -remainder
	}
	return remainder, quotient, err
}
