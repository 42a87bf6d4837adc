package arm64

import "github.com/rollcall/rollcall/roster/live/internal/emulator/engine"

// move emits d = a + imm.
func (i instruction) move(d, a engine.Reg, imm uint64) {
	i.Emit(engine.Op{Code: engine.Move, D: d, A: a, Imm: imm})
}

// set emits d = value.
func (i instruction) set(d engine.Reg, value uint64) { i.move(d, zero, value) }

// moveVector emits d = a.
func (i instruction) moveVector(d, a engine.Reg) { i.Emit(engine.Op{Code: engine.Move128, D: d, A: a}) }

// quiet emits d = a code (b + imm), which leaves the flags alone.
func (i instruction) quiet(code engine.Code, w engine.Width, d, a, b engine.Reg, imm uint64) {
	i.Emit(engine.Op{Code: code, Width: w, D: d, A: a, B: b, Imm: imm, Quiet: 1})
}

// invert emits temp = ^a.
func (i instruction) invert(a engine.Reg) {
	i.quiet(engine.Xor, engine.W64, temp, a, allOnes, 0)
}

// addScaled emits d = a + b<<shift.
func (i instruction) addScaled(w engine.Width, d, a, b engine.Reg, shift uint64) {
	i.Emit(engine.Op{Code: engine.Address, Width: w, D: d, A: a, B: b, Shift: uint8(shift)})
}

// takeBits emits d = the count bits of a from low.
func (i instruction) takeBits(d, a engine.Reg, low, count uint64) {
	i.Emit(engine.Op{Code: engine.Extract, D: d, A: a, Shift: uint8(low), Imm: ones(count)})
}

// takeSigned is like takeBits, and extends the sign to a width.
func (i instruction) takeSigned(w engine.Width, d, a engine.Reg, low, count uint64) {
	top := engine.Width(64 - low - count)
	i.Emit(engine.Op{Code: engine.ExtractSigned, Width: top, D: d, A: a, Shift: uint8(low), Imm: ones(w.Bits())})
}

// putBits emits the replacement of the count bits of d from low with the lowest of a.
func (i instruction) putBits(d, a engine.Reg, low, count uint64) {
	i.Emit(engine.Op{Code: engine.Insert, D: d, A: a, Shift: uint8(low), Imm: ones(count) << low})
}

// choose emits d = a if the instruction's condition holds, and else b.
func (i instruction) choose(w engine.Width, d, a, b engine.Reg) {
	i.Emit(engine.Op{Code: engine.Select, Width: w, D: d, A: a, B: b, Imm: uint64(i.condition(12))})
}

// slowCall emits a call that takes about as long as many instructions, and counts
// them, so that a loop of such calls meets the budget in good time.
func (i instruction) slowCall(work int, f func(*engine.CPU)) {
	i.Call(func(c *engine.CPU) {
		c.Memory().Pool().Work += int64(work)
		f(c)
	})
}

// The work of one operation on a lane, in instructions.
const integerWork, floatWork = 2, 8

// compute emits d = f(Rn, Rm) as a call.
func (i instruction) compute(f func(w engine.Width, a, b uint64) uint64) {
	w, d, n, m := i.width(), i.target(rd), i.source(rn), i.source(rm)
	i.Call(func(c *engine.CPU) { c.R[d] = w.Unsigned(f(w, w.Unsigned(c.R[n]), w.Unsigned(c.R[m]))) })
}
