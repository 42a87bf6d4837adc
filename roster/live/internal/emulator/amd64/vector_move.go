package amd64

import (
	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/lanes"
)

func vectorMoveRules() rules {
	r := rules{
		x86.MOVSS:     moveScalar(engine.W32),
		x86.MOVSD_XMM: moveScalar(engine.W64),
		x86.MOVD:      moveInteger(engine.W32),
		x86.MOVQ:      moveInteger(engine.W64),
		x86.MOVLHPS:   moveHalf(1, 0),
		x86.MOVHLPS:   moveHalf(0, 1),
		x86.MOVDDUP: func(in *instruction) {
			d, source := vectorOf(in.Args[0]), in.readVector(in.Args[1])
			in.move(d, source)
			in.move(d+1, source)
		},
		x86.PEXTRB:    extractLane(engine.W8),
		x86.PEXTRW:    extractLane(engine.W16),
		x86.PEXTRD:    extractLane(engine.W32),
		x86.EXTRACTPS: extractLane(engine.W32),
		x86.PEXTRQ:    extractLane(engine.W64),
		x86.PINSRB:    insertLane(engine.W8),
		x86.PINSRW:    insertLane(engine.W16),
		x86.PINSRD:    insertLane(engine.W32),
		x86.PINSRQ:    insertLane(engine.W64),
		x86.PMOVMSKB:  gatherSigns(byteSigns),
		x86.MOVMSKPS:  gatherSigns(func(v lanes.Vector) uint64 { return v.Low>>31&1 | v.Low>>63<<1 | v.High>>31&1<<2 | v.High>>63<<3 }),
		x86.MOVMSKPD:  gatherSigns(func(v lanes.Vector) uint64 { return v.Low>>63 | v.High>>63<<1 }),
	}
	r.alike(moveVector, x86.MOVAPS, x86.MOVAPD, x86.MOVUPS, x86.MOVUPD, x86.MOVDQA, x86.MOVDQU, x86.LDDQU,
		x86.MOVNTPS, x86.MOVNTPD, x86.MOVNTDQ, x86.MOVNTDQA)
	r.alike(moveHalf(0, 0), x86.MOVLPS, x86.MOVLPD)
	r.alike(moveHalf(1, 1), x86.MOVHPS, x86.MOVHPD)
	r.alike(moveHalf(1, 0), x86.PUNPCKLQDQ, x86.UNPCKLPD)
	r.alike(bitwise(engine.And), x86.PAND, x86.ANDPS, x86.ANDPD)
	r.alike(bitwise(engine.Or), x86.POR, x86.ORPS, x86.ORPD)
	r.alike(bitwise(engine.Xor), x86.PXOR, x86.XORPS, x86.XORPD)
	return r
}

func isVector(arg x86.Arg) bool {
	r, ok := arg.(x86.Reg)
	return ok && x86.X0 <= r && r <= x86.X15
}

func vectorOf(arg x86.Arg) engine.Reg { return xmm0 + 2*engine.Reg(arg.(x86.Reg)-x86.X0) }

// readVector returns the registers that hold an operand, as far as its size goes.
func (in *instruction) readVector(arg x86.Arg) engine.Reg {
	if isVector(arg) {
		return vectorOf(arg)
	}
	return in.read(arg, tempVector)
}

// immediate returns the last operand, where that is a constant byte.
func (in *instruction) immediate() uint64 {
	for _, arg := range in.Args {
		if value, ok := arg.(x86.Imm); ok {
			return uint64(uint8(value))
		}
	}
	return 0
}

// combine returns the rule for an instruction that makes its first vector from both.
func combine(f func(a, b lanes.Vector) lanes.Vector) func(*instruction) {
	return func(in *instruction) {
		a, b := vectorOf(in.Args[0]), in.readVector(in.Args[1])
		in.Call(func(c *engine.CPU) { f(lanes.Get(&c.State, a), lanes.Get(&c.State, b)).Put(&c.State, a) })
	}
}

// combineBy is like combine, for an instruction that also has a constant.
func combineBy(f func(a, b lanes.Vector, control uint64) lanes.Vector) func(*instruction) {
	return func(in *instruction) {
		control := in.immediate()
		combine(func(a, b lanes.Vector) lanes.Vector { return f(a, b, control) })(in)
	}
}

func moveVector(in *instruction) {
	switch target, source := in.Args[0], in.Args[1]; {
	case isMemory(target):
		in.write(target, vectorOf(source))
	case isMemory(source):
		in.read(source, vectorOf(target))
	default:
		in.Emit(engine.Op{Code: engine.Move128, D: vectorOf(target), A: vectorOf(source)})
	}
}

// moveScalar returns a rule that keeps the other lanes, unless it loads.
func moveScalar(w engine.Width) func(*instruction) {
	return func(in *instruction) {
		if isVector(in.Args[0]) && isVector(in.Args[1]) {
			in.Emit(engine.Op{Code: engine.Insert, D: vectorOf(in.Args[0]), A: vectorOf(in.Args[1]), Imm: w.Unsigned(allBits)})
		} else {
			moveInteger(w)(in)
		}
	}
}

// moveInteger returns a rule that clears the other lanes.
func moveInteger(w engine.Width) func(*instruction) {
	return func(in *instruction) {
		target, source := in.Args[0], in.Args[1]
		if !isVector(target) {
			in.write(target, vectorOf(source))
			return
		}
		d := vectorOf(target)
		if isMemory(source) {
			in.read(source, d)
		} else {
			in.Emit(engine.Op{Code: engine.Extract, D: d, A: in.readVector(source), Imm: w.Unsigned(allBits)})
		}
		in.set(d+1, 0)
	}
}

// moveHalf takes the halves, 0 for the low one, of the target and the source.
func moveHalf(to, from engine.Reg) func(*instruction) {
	return func(in *instruction) {
		switch target, source := in.Args[0], in.Args[1]; {
		case isMemory(target):
			in.write(target, vectorOf(source)+from)
		case isMemory(source):
			in.Emit(in.access(engine.Load64, vectorOf(target)+to, source))
		default:
			in.move(vectorOf(target)+to, vectorOf(source)+from)
		}
	}
}

func bitwise(code engine.Code) func(*instruction) {
	return func(in *instruction) {
		a, b := vectorOf(in.Args[0]), in.readVector(in.Args[1])
		if a == b && code == engine.Xor {
			// Zero is the last register, so it has no second half to copy.
			in.set(a, 0)
			in.set(a+1, 0)
			return
		}
		in.Emit(engine.Op{Code: code, D: a, A: a, B: b, Quiet: 1})
		in.Emit(engine.Op{Code: code, D: a + 1, A: a + 1, B: b + 1, Quiet: 1})
	}
}

// lane returns the register and the bit at which the chosen lane of a vector starts.
func (in *instruction) lane(vector x86.Arg, w engine.Width) (engine.Reg, uint8) {
	start := in.immediate() * w.Bits() % 128
	return vectorOf(vector) + engine.Reg(start/64), uint8(start % 64)
}

func extractLane(w engine.Width) func(*instruction) {
	return func(in *instruction) {
		half, shift := in.lane(in.Args[1], w)
		in.produce(engine.Op{Code: engine.Extract, A: half, Shift: shift, Imm: w.Unsigned(allBits)})
	}
}

func insertLane(w engine.Width) func(*instruction) {
	return func(in *instruction) {
		half, shift := in.lane(in.Args[0], w)
		in.Emit(engine.Op{Code: engine.Insert, D: half, A: in.read(in.Args[1], tempSource), Shift: shift, Imm: w.Unsigned(allBits) << shift})
	}
}

func gatherSigns(signs func(lanes.Vector) uint64) func(*instruction) {
	return func(in *instruction) {
		d, _ := general(in.Args[0].(x86.Reg))
		source := vectorOf(in.Args[1])
		in.Call(func(c *engine.CPU) { c.R[d] = signs(lanes.Get(&c.State, source)) })
	}
}

// byteSigns multiplies to bring the top bit of each byte into the top byte.
func byteSigns(v lanes.Vector) uint64 {
	const gather = 0x0002040810204081
	return (v.Low&topBits)*gather>>56 | (v.High&topBits)*gather>>56<<8
}
