package amd64

import (
	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

func moveRules() rules {
	return rules{
		x86.MOV:        move,
		x86.MOVNTI:     move,
		x86.MOVZX:      move,
		x86.MOVSX:      moveSigned,
		x86.MOVSXD:     moveSigned,
		x86.LEA:        loadAddress,
		x86.CBW:        extendSign(x86.AX, engine.W8, 0),
		x86.CWDE:       extendSign(x86.EAX, engine.W16, 0),
		x86.CDQE:       extendSign(x86.RAX, engine.W32, 0),
		x86.CWD:        extendSign(x86.DX, engine.W16, 63),
		x86.CDQ:        extendSign(x86.EDX, engine.W32, 63),
		x86.CQO:        extendSign(x86.RDX, engine.W64, 63),
		x86.XCHG:       exchange,
		x86.XADD:       exchange,
		x86.CMPXCHG:    compareExchange,
		x86.CMPXCHG8B:  compareExchangePair(engine.W32),
		x86.CMPXCHG16B: compareExchangePair(engine.W64),
		x86.PUSH:       onStack(func(in *instruction) { in.push(in.source(in.Args[0])) }),
		x86.POP:        onStack(pop),
		x86.LEAVE: onStack(func(in *instruction) {
			in.move(rsp, rbp)
			in.pop(rbp)
		}),
	}
}

func move(in *instruction) {
	target, source := in.Args[0], in.Args[1]
	d, direct := whole(target)
	value, constant := source.(x86.Imm)
	switch {
	case constant && direct:
		in.set(d, in.width(target).Unsigned(uint64(value)))
	case constant && isMemory(target):
		op := in.access(stores[in.MemBytes], engine.Zero, target)
		op.Aux = int32(value)
		in.Emit(op)
	case direct && isMemory(source):
		in.read(source, d)
	case in.Op == x86.MOVZX:
		in.produce(engine.Op{Code: engine.Extract, A: in.read(source, tempSource), Imm: in.width(source).Unsigned(allBits)})
	default:
		in.write(target, in.read(source, tempSource))
	}
}

func moveSigned(in *instruction) {
	to, from := in.width(in.Args[0]), in.width(in.Args[1])
	if to == engine.W64 && from == engine.W32 && isMemory(in.Args[1]) {
		in.produce(in.access(engine.Load32Signed, 0, in.Args[1]))
		return
	}
	in.produce(engine.Op{Code: engine.ExtractSigned, A: in.read(in.Args[1], tempSource), Width: from, Imm: to.Unsigned(allBits)})
}

// extendSign returns a rule that fills target from the accumulator, or with its sign.
func extendSign(target x86.Reg, from engine.Width, shift uint8) func(*instruction) {
	return func(in *instruction) {
		in.Args[0] = target
		in.produce(engine.Op{Code: engine.ExtractSigned, A: rax, Width: from, Shift: shift, Imm: in.width(target).Unsigned(allBits)})
	}
}

func loadAddress(in *instruction) {
	op := in.offset(engine.Address, 0, in.Args[1].(x86.Mem))
	op.Width = in.width(in.Args[0])
	if op.B == engine.Zero && op.Width == engine.W64 {
		op.Code = engine.Move
	}
	in.produce(op)
}

// exchange needs no lock, since only one thread runs at a time.
func exchange(in *instruction) {
	first, second := in.Args[0], in.Args[1]
	in.move(tempTarget, in.read(first, tempTarget))
	in.move(tempSource, in.read(second, tempSource))
	if in.Op == x86.XADD {
		in.Emit(engine.Op{Code: engine.Add, D: tempSource, A: tempSource, B: tempTarget, Width: in.width(second)})
	}
	// Memory goes first as it may fault, and else last as both may be one register.
	if isMemory(first) {
		in.write(first, tempSource)
		in.write(second, tempTarget)
	} else {
		in.write(second, tempTarget)
		in.write(first, tempSource)
	}
}

func compareExchange(in *instruction) {
	target, w := in.Args[0], in.width(in.Args[1])
	old := in.read(target, tempTarget)
	in.Emit(engine.Op{Code: engine.Compare, A: rax, B: old, Width: w})
	in.Emit(engine.Op{Code: engine.Select, D: tempSource, A: in.read(in.Args[1], tempSource), B: old, Imm: uint64(engine.IfEqual)})
	// A register that is not replaced keeps even its upper half.
	d, direct := whole(target)
	if direct {
		in.Emit(engine.Op{Code: engine.Extract, D: tempSource, A: tempSource, Imm: w.Unsigned(allBits)})
		in.Emit(engine.Op{Code: engine.Select, D: d, A: tempSource, B: d, Imm: uint64(engine.IfEqual)})
	} else {
		in.write(target, tempSource)
	}
	in.Call(func(c *engine.CPU) {
		if !c.Flags().Holds(engine.IfEqual) {
			assign(c, rax, w, c.R[old])
		}
	})
}

func compareExchangePair(w engine.Width) func(*instruction) {
	const low, high = tempVector, tempVector + 1
	return func(in *instruction) {
		in.read(in.Args[0], low)
		in.write(in.Args[0], low)
		in.Call(func(c *engine.CPU) {
			if w == engine.W32 {
				c.R[low], c.R[high] = w.Unsigned(c.R[low]), c.R[low]>>32
			}
			equal := c.R[low] == w.Unsigned(c.R[rax]) && c.R[high] == w.Unsigned(c.R[rdx])
			setFlag(c, engine.IsZero, equal)
			if equal {
				c.R[low], c.R[high] = w.Unsigned(c.R[rbx]), c.R[rcx]
			} else {
				c.R[rax], c.R[rdx] = c.R[low], c.R[high]
			}
			if w == engine.W32 {
				c.R[low] |= c.R[high] << 32
			}
		})
		in.write(in.Args[0], low)
	}
}

// onStack returns a rule that refuses the 16-bit forms, which no compiler emits.
func onStack(rule func(*instruction)) func(*instruction) {
	return func(in *instruction) {
		if in.DataSize == 16 {
			in.refuse()
			return
		}
		in.MemBytes = 8
		rule(in)
	}
}

func (in *instruction) push(r engine.Reg, plus uint64) {
	in.Emit(engine.Op{Code: engine.Push, D: r, A: rsp, Imm: plus})
}

func (in *instruction) pop(d engine.Reg) { in.Emit(engine.Op{Code: engine.Pop, D: d, A: rsp}) }

func pop(in *instruction) { in.produce(engine.Op{Code: engine.Pop, A: rsp}) }
