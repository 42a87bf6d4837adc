package arm64

import (
	"slices"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// at returns an operation that has only its address.
func at(base engine.Reg, offset uint64) engine.Op { return engine.Op{A: base, B: zero, Imm: offset} }

// A transfer is what a load or store does with one register.
type transfer struct {
	// size is the power of two of the bytes.
	size         uint64
	load, vector bool
	// A signed load extends its sign to width.
	signed bool
	width  engine.Width
}

var (
	loads  = [...]engine.Code{engine.Load8, engine.Load16, engine.Load32, engine.Load64, engine.Load128}
	stores = [...]engine.Code{engine.Store8, engine.Store16, engine.Store32, engine.Store64, engine.Store128}
)

// transferred returns the register that a transfer loads or stores.
func (i instruction) transferred(t transfer, low int) engine.Reg {
	switch {
	case t.vector:
		return i.vector(low)
	case t.load:
		return i.target(low)
	}
	return i.source(low)
}

// access emits a transfer between a register and the address in op.
func (i instruction) access(t transfer, r engine.Reg, op engine.Op) {
	op.Code, op.D = stores[t.size], r
	if t.load {
		op.Code = loads[t.size]
	}
	if t.signed && t.size == 2 {
		op.Code, t.signed = engine.Load32Signed, false
	}
	i.Emit(op)
	switch {
	case t.signed:
		i.takeSigned(t.width, r, r, 0, 8<<t.size)
	case t.load && t.vector && t.size < 4:
		i.set(r+1, 0)
	}
}

// access128 emits a load or store of any two registers.
func (i instruction) access128(code engine.Code, low, high engine.Reg, op engine.Op) {
	op.Code, op.D, op.Aux = code, low, int32(high-low-1)
	i.Emit(op)
}

// single decodes the transfer that the forms of LDR and STR share.
func (i instruction) single() (t transfer, ok bool) {
	t = transfer{size: i.field(31, 30), load: i.bit(22), vector: i.bit(26)}
	switch {
	case !i.bit(23):
		return t, true
	case t.vector:
		t.size += 4
		return t, t.size == 4
	case i.bit(22):
		return transfer{size: t.size, load: true, signed: true, width: engine.W32}, t.size < 2
	}
	return transfer{size: t.size, load: true, signed: true, width: engine.W64}, t.size < 3
}

var prefetch = match("11 111 0 0. 10")

// loadStore emits a single transfer, or nothing for PRFM.
func (i instruction) loadStore(address func(size uint64) engine.Op) bool {
	t, ok := i.single()
	if ok {
		i.access(t, i.transferred(t, rd), address(t.size))
	}
	return ok || prefetch.matches(i.word)
}

func (i instruction) loadStoreScaled() bool {
	return i.loadStore(func(size uint64) engine.Op { return at(i.orSP(rn), i.field(21, 10)<<size) })
}

func (i instruction) loadStoreIndexed() bool {
	return i.loadStore(func(size uint64) engine.Op {
		return engine.Op{A: i.orSP(rn), B: i.extended(), Shift: uint8(size * i.field(12, 12))}
	})
}

// The addressing modes that change the base register.
const postIndex, preIndex = 0b01, 0b11

// indexed returns the offset of an access in an addressing mode.
func indexed(mode, imm uint64) uint64 {
	if mode == postIndex {
		return 0
	}
	return imm
}

// writeBack emits any change of the base register. It reports false if that was also
// loaded, which processors handle in different ways.
func (i instruction) writeBack(t transfer, mode, imm uint64, registers ...engine.Reg) bool {
	if mode != postIndex && mode != preIndex {
		return true
	}
	base := i.orSP(rn)
	i.move(base, base, imm)
	return !t.load || !slices.Contains(registers, base)
}

func (i instruction) loadStoreUnscaled() bool {
	const unprivileged = 0b10 // which changes nothing in a user program
	mode := i.field(11, 10)
	t, ok := i.single()
	if !ok || mode == unprivileged && t.vector {
		return mode == 0 && prefetch.matches(i.word)
	}
	r, imm := i.transferred(t, rd), i.signedField(20, 12)
	i.access(t, r, at(i.orSP(rn), indexed(mode, imm)))
	return i.writeBack(t, mode, imm, r)
}

func (i instruction) loadLiteral() bool {
	t := transfer{size: 2 + i.field(31, 30), load: true, vector: i.bit(26)}
	switch {
	case t.size == 5:
		return !t.vector // PRFM
	case t.size == 4 && !t.vector: // LDRSW
		t.size, t.signed = 2, true
	}
	i.access(t, i.transferred(t, rd), at(zero, i.relative(23, 5)))
	return true
}

func (i instruction) loadStorePair() bool {
	t := transfer{size: 2 + i.field(31, 30), load: i.bit(22), vector: i.bit(26)}
	if !t.vector {
		t.size, t.signed = 2+i.field(31, 31), i.bit(30) // LDPSW
	}
	mode, base := i.field(24, 23), i.orSP(rn)
	first, second := i.transferred(t, rd), i.transferred(t, ra)
	if i.field(31, 30) == 0b11 || t.signed && (!t.load || mode == 0) || t.load && first == second && first != discard {
		return false
	}
	imm := i.signedField(21, 15) << t.size
	offset := indexed(mode, imm)
	low, high := at(base, offset), at(base, offset+1<<t.size)
	switch {
	case t.size == 3 && !t.load:
		i.access128(engine.Store128, first, second, low)
	case t.size == 3 && !t.vector:
		i.access128(engine.Load128, first, second, low)
	case t.load && first == base:
		i.access(t, second, high)
		i.access(t, first, low)
	default:
		i.access(t, first, low)
		i.access(t, second, high)
	}
	return i.writeBack(t, mode, imm, first, second)
}
