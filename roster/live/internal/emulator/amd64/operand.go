package amd64

import (
	"math/bits"

	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

const allBits = ^uint64(0)

// general returns the register that holds r, and r's width.
func general(r x86.Reg) (engine.Reg, engine.Width) {
	switch {
	case r == 0:
		return engine.Zero, engine.W64
	case r <= x86.BL:
		return engine.Reg(r - x86.AL), engine.W8
	case r <= x86.R15B:
		return engine.Reg(r - x86.AH), engine.W8
	case r <= x86.R15W:
		return engine.Reg(r - x86.AX), engine.W16
	case r <= x86.R15L:
		return engine.Reg(r - x86.EAX), engine.W32
	}
	return engine.Reg(r - x86.RAX), engine.W64
}

func isHighByte(r x86.Reg) bool { return x86.AH <= r && r <= x86.BH }

func isMemory(arg x86.Arg) bool {
	_, ok := arg.(x86.Mem)
	return ok
}

// width returns that of an integer operand.
func (in *instruction) width(arg x86.Arg) engine.Width {
	if r, ok := arg.(x86.Reg); ok {
		_, w := general(r)
		return w
	}
	return engine.WidthOf(in.MemBytes)
}

// offset returns an operation on the address of m within its segment.
func (in *instruction) offset(code engine.Code, d engine.Reg, m x86.Mem) engine.Op {
	op := engine.Op{Code: code, D: d, A: engine.Zero, Imm: uint64(m.Disp)}
	op.B, _ = general(m.Index)
	if m.Scale > 1 {
		op.Shift = uint8(bits.TrailingZeros8(m.Scale))
	}
	if m.Base == x86.RIP || m.Base == x86.EIP {
		op.Imm += in.next()
	} else {
		op.A, _ = general(m.Base)
	}
	if in.AddrSize == 32 {
		op.Code, op.D, op.Width = engine.Address, tempAddress, engine.W32
		in.Emit(op)
		op = engine.Op{Code: code, D: d, A: tempAddress, B: engine.Zero}
	}
	return op
}

// access returns an operation on the address of a memory operand.
func (in *instruction) access(code engine.Code, d engine.Reg, arg x86.Arg) engine.Op {
	m := arg.(x86.Mem)
	op := in.offset(code, d, m)
	switch {
	case m.Segment != x86.FS:
	case op.A == engine.Zero:
		op.A = fsBase
	default:
		in.Emit(engine.Op{Code: engine.Address, D: tempAddress, A: op.A, B: fsBase})
		op.A = tempAddress
	}
	return op
}

// loads and stores are by size in bytes.
var (
	loads  = [...]engine.Code{1: engine.Load8, 2: engine.Load16, 4: engine.Load32, 8: engine.Load64, 16: engine.Load128}
	stores = [...]engine.Code{1: engine.Store8, 2: engine.Store16, 4: engine.Store32, 8: engine.Store64, 16: engine.Store128}
)

// read returns a register that holds an operand in its low bits. Unless that is the
// operand itself it is temp, and the other bits are zero.
func (in *instruction) read(arg x86.Arg, temp engine.Reg) engine.Reg {
	switch arg := arg.(type) {
	case x86.Reg:
		r, _ := general(arg)
		if !isHighByte(arg) {
			return r
		}
		in.Emit(engine.Op{Code: engine.Extract, D: temp, A: r, Shift: 8, Imm: 0xff})
	case x86.Imm:
		in.set(temp, uint64(arg))
	default:
		in.Emit(in.access(loads[in.MemBytes], temp, arg))
	}
	return temp
}

// source is like read, and returns a register and a constant to add to it.
func (in *instruction) source(arg x86.Arg) (engine.Reg, uint64) {
	if value, ok := arg.(x86.Imm); ok {
		return engine.Zero, uint64(value)
	}
	return in.read(arg, tempSource), 0
}

// write gives an operand the low bits of a register.
func (in *instruction) write(arg x86.Arg, from engine.Reg) {
	r, ok := arg.(x86.Reg)
	if !ok {
		in.Emit(in.access(stores[in.MemBytes], from, arg))
		return
	}
	d, w := general(r)
	switch {
	case w == engine.W64:
		in.move(d, from)
	case w == engine.W32:
		in.Emit(engine.Op{Code: engine.Extract, D: d, A: from, Imm: w.Unsigned(allBits)})
	case isHighByte(r):
		in.Emit(engine.Op{Code: engine.Insert, D: d, A: from, Shift: 8, Imm: 0xff00})
	default:
		in.Emit(engine.Op{Code: engine.Insert, D: d, A: from, Imm: w.Unsigned(allBits)})
	}
}

// whole returns the register that an operand names, if a write replaces all of it.
func whole(arg x86.Arg) (engine.Reg, bool) {
	r, ok := arg.(x86.Reg)
	d, w := general(r)
	return d, ok && w <= engine.W32
}

// produce emits op, whose result has been cut to size, into the first operand.
func (in *instruction) produce(op engine.Op) {
	d, direct := whole(in.Args[0])
	if !direct {
		d = tempTarget
	}
	op.D = d
	in.Emit(op)
	if !direct {
		in.write(in.Args[0], d)
	}
}

func (in *instruction) move(d, from engine.Reg) { in.Emit(engine.Op{Code: engine.Move, D: d, A: from}) }

func (in *instruction) set(d engine.Reg, value uint64) {
	in.Emit(engine.Op{Code: engine.Move, D: d, A: engine.Zero, Imm: value})
}

// A computation gives the new value of the first operand from the first two.
type computation func(c *engine.CPU, a, b uint64, w engine.Width) uint64

// compute returns the rule for an instruction that the engine has no operation for.
func compute(f computation) func(*instruction) {
	return func(in *instruction) {
		target, w := in.Args[0], in.width(in.Args[0])
		b := engine.Zero
		if in.Args[1] != nil {
			b = in.read(in.Args[1], tempSource)
		}
		a := in.read(target, tempTarget)
		if isMemory(target) {
			in.write(target, a) // so that any fault comes before f changes the state
		}
		in.Call(func(c *engine.CPU) { c.R[tempTarget] = f(c, w.Unsigned(c.R[a]), w.Unsigned(c.R[b]), w) })
		in.write(target, tempTarget)
	}
}

// assign writes a general register as an instruction of that width does.
func assign(c *engine.CPU, r engine.Reg, w engine.Width, value uint64) {
	if w > engine.W32 {
		c.R[r] ^= w.Unsigned(c.R[r] ^ value)
	} else {
		c.R[r] = w.Unsigned(value)
	}
}

func bit(cond bool) uint64 {
	if cond {
		return 1
	}
	return 0
}

// alike gives several mnemonics one rule.
func (r rules) alike(rule func(*instruction), mnemonics ...x86.Op) {
	for _, mnemonic := range mnemonics {
		r[mnemonic] = rule
	}
}
