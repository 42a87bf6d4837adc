package amd64

import (
	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// conditions holds the jump, the set and the move on each condition, and on its opposite.
var conditions = map[engine.Condition][2][3]x86.Op{
	engine.IfOverflow:     {{x86.JO, x86.SETO, x86.CMOVO}, {x86.JNO, x86.SETNO, x86.CMOVNO}},
	engine.IfBelow:        {{x86.JB, x86.SETB, x86.CMOVB}, {x86.JAE, x86.SETAE, x86.CMOVAE}},
	engine.IfEqual:        {{x86.JE, x86.SETE, x86.CMOVE}, {x86.JNE, x86.SETNE, x86.CMOVNE}},
	engine.IfBelowOrEqual: {{x86.JBE, x86.SETBE, x86.CMOVBE}, {x86.JA, x86.SETA, x86.CMOVA}},
	engine.IfNegative:     {{x86.JS, x86.SETS, x86.CMOVS}, {x86.JNS, x86.SETNS, x86.CMOVNS}},
	engine.IfLess:         {{x86.JL, x86.SETL, x86.CMOVL}, {x86.JGE, x86.SETGE, x86.CMOVGE}},
	engine.IfLessOrEqual:  {{x86.JLE, x86.SETLE, x86.CMOVLE}, {x86.JG, x86.SETG, x86.CMOVG}},
}

func controlRules() rules {
	r := rules{
		x86.JMP:  jumpOrCall,
		x86.CALL: jumpOrCall,
		x86.RET:  onStack(returnNear),
		x86.JRCXZ: func(in *instruction) {
			in.BranchIfAny(rcx, allBits, in.next(), in.target())
		},
		x86.JECXZ: func(in *instruction) {
			in.BranchIfAny(rcx, engine.W32.Unsigned(allBits), in.next(), in.target())
		},
		x86.LOOP: func(in *instruction) {
			in.Emit(engine.Op{Code: engine.Address, D: rcx, A: rcx, B: engine.Zero, Imm: allBits, Width: engine.WidthOf(in.AddrSize / 8)})
			in.BranchIfAny(rcx, allBits, in.target(), in.next())
		},
	}
	for holds, opposites := range conditions {
		for i, c := range []engine.Condition{holds, ^holds} {
			r[opposites[i][0]] = func(in *instruction) { in.BranchIf(c, in.target(), in.next()) }
			r[opposites[i][1]] = setIf(c)
			r[opposites[i][2]] = moveIf(c)
		}
	}
	addParityRules(r, true, x86.JP, x86.SETP, x86.CMOVP)
	addParityRules(r, false, x86.JNP, x86.SETNP, x86.CMOVNP)
	return r
}

func (in *instruction) target() uint64 { return in.next() + uint64(in.Args[0].(x86.Rel)) }

func jumpOrCall(in *instruction) {
	// Linkers pad the call of __tls_get_addr with size prefixes, which REX.W overrides.
	if in.DataSize == 16 {
		in.refuse()
		return
	}
	_, direct := in.Args[0].(x86.Rel)
	target := tempTarget
	if !direct {
		in.MemBytes = 8
		target = in.read(in.Args[0], tempTarget)
	}
	if target == rsp {
		in.move(tempTarget, rsp)
		target = tempTarget
	}
	if in.Op == x86.CALL {
		in.push(engine.Zero, in.next())
	}
	if direct {
		in.Jump(in.target())
	} else {
		in.JumpTo(target)
	}
}

func returnNear(in *instruction) {
	in.pop(tempTarget)
	if size, ok := in.Args[0].(x86.Imm); ok {
		in.Emit(engine.Op{Code: engine.Move, D: rsp, A: rsp, Imm: uint64(uint16(size))})
	}
	in.JumpTo(tempTarget)
}

func setIf(c engine.Condition) func(*instruction) {
	return func(in *instruction) {
		op := engine.Op{Code: engine.SetIf, Imm: uint64(c)}
		if r, ok := in.Args[0].(x86.Reg); ok && !isHighByte(r) {
			op.D, _ = general(r)
			in.Emit(op)
		} else {
			in.produce(op)
		}
	}
}

func moveIf(c engine.Condition) func(*instruction) {
	return func(in *instruction) {
		d, w := general(in.Args[0].(x86.Reg))
		in.produce(engine.Op{Code: engine.Select, A: in.read(in.Args[1], tempSource), B: d, Width: w, Imm: uint64(c)})
	}
}

// addParityRules covers the one flag that the engine's conditions leave out.
func addParityRules(r rules, even bool, jump, set, move x86.Op) {
	holds := func(c *engine.CPU) bool { return c.Flags().Status().Has(engine.Parity) == even }
	test := func(c *engine.CPU) { c.R[tempExtra] = bit(holds(c)) }
	r[jump] = func(in *instruction) {
		in.Call(test)
		in.BranchIfAny(tempExtra, 1, in.target(), in.next())
	}
	r[set] = func(in *instruction) {
		in.Call(test)
		in.write(in.Args[0], tempExtra)
	}
	r[move] = compute(func(c *engine.CPU, old, source uint64, _ engine.Width) uint64 {
		if holds(c) {
			return source
		}
		return old
	})
}
