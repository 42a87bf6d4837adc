package arm64

import (
	"math/bits"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/lanes"
)

// This file holds the vector instructions that move bits and work out nothing.

// eachHalf runs emit for each 64 bits that the instruction works on.
func (i instruction) eachHalf(emit func(d, n, m engine.Reg)) {
	for half := range engine.Reg(i.laneCount(engine.W64)) {
		emit(i.vector(rd)+half, i.vector(rn)+half, i.vector(rm)+half)
	}
	i.clearUnused(i.vector(rd))
}

func (i instruction) vectorLogical() bool {
	const w = engine.W64
	opcode := i.field(29, 29)<<2 | i.field(23, 22)
	if opcode == 0b010 && i.isFull() && i.vector(rn) == i.vector(rm) { // MOV
		i.moveVector(i.vector(rd), i.vector(rn))
		return true
	}
	blend := func(d, mask, ifSet, ifClear engine.Reg) {
		i.quiet(engine.Xor, w, temp, ifSet, ifClear, 0)
		i.quiet(engine.And, w, temp, temp, mask, 0)
		i.quiet(engine.Xor, w, d, temp, ifClear, 0)
	}
	i.eachHalf(func(d, n, m engine.Reg) {
		switch opcode {
		case 0b101: // BSL
			blend(d, d, n, m)
		case 0b110: // BIT
			blend(d, m, n, d)
		case 0b111: // BIF
			blend(d, m, d, n)
		case 0b001, 0b011: // BIC, ORN
			i.invert(m)
			m = temp
			fallthrough
		default:
			i.quiet([...]engine.Code{engine.And, engine.Or, engine.Xor}[opcode/2], w, d, n, m, 0)
		}
	})
	return true
}

// vectorImmediate translates MOVI, MVNI, ORR, BIC and FMOV.
func (i instruction) vectorImmediate() bool {
	imm, mode := i.field(18, 16)<<5|i.field(9, 5), i.field(15, 12)
	inverts, combines := i.bit(29) && mode < 0b1110, i.bit(12) && mode < 0b1100
	var value uint64
	switch {
	case mode < 0b1000:
		value = repeat(imm<<(mode/2*8), 32)
	case mode < 0b1100:
		value = repeat(imm<<(mode/2%2*8), 16)
	case mode < 0b1110: // ones are shifted in
		value = repeat((imm+1)<<(8+mode%2*8)-1, 32)
	case mode == 0b1110 && !i.bit(29):
		value = repeat(imm, 8)
	case mode == 0b1110: // each bit becomes a byte
		value = lanes.Build(engine.W8, func(k int) uint64 { return -(imm >> k & 1) }).Low
	case !i.bit(29):
		value = repeat(expandFloat(engine.W32, imm), 32)
	case i.isFull():
		value = expandFloat(engine.W64, imm)
	default:
		return false
	}
	if inverts {
		value = ^value
	}
	i.eachHalf(func(d, _, _ engine.Reg) {
		switch {
		case !combines:
			i.set(d, value)
		case inverts:
			i.quiet(engine.And, engine.W64, d, d, zero, value)
		default:
			i.quiet(engine.Or, engine.W64, d, d, zero, value)
		}
	})
	return true
}

// locate returns the register that holds a lane of a vector, and the lane's lowest bit.
func locate(v engine.Reg, w engine.Width, index uint64) (engine.Reg, uint64) {
	return v + engine.Reg(index*w.Bits()/64), index * w.Bits() % 64
}

// takeLane emits d = a lane of v.
func (i instruction) takeLane(d, v engine.Reg, w engine.Width, index uint64) {
	r, low := locate(v, w, index)
	i.takeBits(d, r, low, w.Bits())
}

// duplicate emits the filling of v with a value that has no bits beyond w.
func (i instruction) duplicate(v, value engine.Reg, w engine.Width) {
	i.quiet(engine.Multiply, engine.W64, v, value, zero, repeat(1, w.Bits()))
	if i.isFull() {
		i.move(v+1, v, 0)
	}
	i.clearUnused(v)
}

// copyLane translates DUP, INS, SMOV and UMOV.
func (i instruction) copyLane() bool {
	size := uint64(bits.TrailingZeros64(i.field(20, 16)))
	if size > 3 {
		return false
	}
	w, index, d, n := sized(size), i.field(20, 16)>>(size+1), i.vector(rd), i.vector(rn)
	general := sized(2 + i.field(30, 30))
	switch opcode := i.field(14, 11); {
	case i.isScalar(): // DUP
		i.takeLane(d, n, w, index)
		i.clearUnused(d)
	case i.bit(29): // INS from a lane
		r, low := locate(d, w, index)
		i.takeLane(temp, n, w, opcode>>size)
		i.putBits(r, temp, low, w.Bits())
		return i.isFull()
	case opcode == 0b0011 && i.isFull(): // INS
		r, low := locate(d, w, index)
		i.putBits(r, i.source(rn), low, w.Bits())
	case opcode == 0b0000 && i.laneCount(w) > 1: // DUP from a lane
		i.takeLane(temp, n, w, index)
		i.duplicate(d, temp, w)
	case opcode == 0b0001 && i.laneCount(w) > 1: // DUP
		i.takeBits(temp, i.source(rn), 0, w.Bits())
		i.duplicate(d, temp, w)
	case opcode == 0b0101 && w.Bits() < general.Bits(): // SMOV
		r, low := locate(n, w, index)
		i.takeSigned(general, i.target(rd), r, low, w.Bits())
	case opcode == 0b0111 && (w == engine.W64) == (general == engine.W64): // UMOV
		i.takeLane(i.target(rd), n, w, index)
	default:
		return false
	}
	return true
}

// shuffle emits the filling of each lane of Vd with one of those of Vn and Vm.
func (i instruction) shuffle(w engine.Width, from func(k int) int) {
	d, source := i.vector(rd), i.concatenate()
	i.slowCall(lanes.Count(w)*integerWork, func(c *engine.CPU) {
		lanes.Build(w, func(k int) uint64 { return element(&c.State, source, w, from(k)) }).Put(&c.State, d)
	})
	i.clearUnused(d)
}

func (i instruction) permute() bool {
	w, second := sized(i.field(23, 22)), int(i.field(14, 14))
	count := i.laneCount(w)
	switch i.field(13, 12) {
	case 0b01: // UZP1, UZP2
		i.shuffle(w, func(k int) int { return 2*k + second })
	case 0b10: // TRN1, TRN2
		i.shuffle(w, func(k int) int { return k&1*count + k&^1 + second })
	case 0b11: // ZIP1, ZIP2
		i.shuffle(w, func(k int) int { return k&1*count + (k+second*count)/2 })
	default:
		return false
	}
	return count > 1
}

// reverse translates REV64, REV32 and REV16.
func (i instruction) reverse() bool {
	size, group := i.field(23, 22), 3-int(i.field(12, 12)<<1|i.field(29, 29))
	if int(size) >= group {
		return false
	}
	last := 1<<group>>size - 1
	i.shuffle(sized(size), func(k int) int { return k ^ last })
	return true
}

// extractVector translates EXT.
func (i instruction) extractVector() bool {
	offset := i.field(14, 11)
	from, low := locate(i.concatenate(), engine.W8, offset)
	i.eachHalf(func(d, _, _ engine.Reg) {
		i.takeBits(d, from, low, 64-low)
		from++
		if low != 0 {
			i.addScaled(engine.W64, d, d, from, 64-low)
		}
	})
	return int(offset) < i.laneCount(engine.W8)
}

// tableLookup translates TBL and TBX.
func (i instruction) tableLookup() bool {
	d, m, registers, keeps := i.vector(rd), i.vector(rm), i.field(14, 13)+1, i.field(12, 12)
	for k := range registers {
		i.moveVector(scratch+2*engine.Reg(k), vectorAt(i.field(9, 5)+k))
	}
	i.slowCall(16*integerWork, func(c *engine.CPU) {
		lanes.Build(engine.W8, func(k int) uint64 {
			if index := element(&c.State, m, engine.W8, k); index < 16*registers {
				return element(&c.State, scratch, engine.W8, int(index))
			}
			return element(&c.State, d, engine.W8, k) * keeps
		}).Put(&c.State, d)
	})
	i.clearUnused(d)
	return true
}
