package amd64

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

func bitRules() rules {
	return rules{
		x86.ROL:  rotation(rotateLeft),
		x86.ROR:  rotation(rotateRight),
		x86.RCL:  rotation(rotateLeftThroughCarry),
		x86.RCR:  rotation(rotateRightThroughCarry),
		x86.SHLD: shiftDouble,
		x86.SHRD: shiftDouble,
		x86.BT:   testBit(nil),
		x86.BTS:  testBit(func(a, mask uint64) uint64 { return a | mask }),
		x86.BTR:  testBit(func(a, mask uint64) uint64 { return a &^ mask }),
		x86.BTC:  testBit(func(a, mask uint64) uint64 { return a ^ mask }),
		x86.BSF:  scanBits(bits.TrailingZeros64),
		x86.BSR:  scanBits(func(v uint64) int { return bits.Len64(v) - 1 }),
		// Compilers emit TZCNT where BSF would do, whatever CPUID says.
		x86.TZCNT: countZeros(func(v uint64, _ engine.Width) int { return bits.TrailingZeros64(v) }),
		x86.LZCNT: countZeros(func(v uint64, w engine.Width) int { return bits.LeadingZeros64(v << w) }),
		x86.POPCNT: compute(func(c *engine.CPU, _, v uint64, _ engine.Width) uint64 {
			c.Flags().Set(engine.IsZero.When(v == 0))
			return uint64(bits.OnesCount64(v))
		}),
		x86.BSWAP: compute(func(_ *engine.CPU, v, _ uint64, w engine.Width) uint64 { return bits.ReverseBytes64(v) >> w }),
		x86.CRC32: checksum,
	}
}

func shiftCount(count uint64, w engine.Width) uint64 { return count & (w.Bits() - 1 | 31) }

func topBit(v uint64, w engine.Width) bool { return w.Signed(v) < 0 }

// rotation returns a rule that leaves the flags alone if the count is 0.
func rotation(rotate computation) func(*instruction) {
	return compute(func(c *engine.CPU, v, count uint64, w engine.Width) uint64 {
		if shiftCount(count, w) == 0 {
			return v
		}
		return rotate(c, v, shiftCount(count, w), w)
	})
}

func rotateLeft(c *engine.CPU, v, count uint64, w engine.Width) uint64 {
	count &= w.Bits() - 1
	v = v<<count | v>>(w.Bits()-count)
	c.Flags().SetCarryOverflow(v&1 != 0, topBit(v, w) != (v&1 != 0))
	return v
}

func rotateRight(c *engine.CPU, v, count uint64, w engine.Width) uint64 {
	count &= w.Bits() - 1
	v = v>>count | v<<(w.Bits()-count)
	c.Flags().SetCarryOverflow(topBit(v, w), topBit(v^v<<1, w))
	return v
}

func rotateLeftThroughCarry(c *engine.CPU, v, count uint64, w engine.Width) uint64 {
	carried := carry(c)
	for range count {
		v, carried = v<<1|carried, bit(topBit(v, w))
	}
	c.Flags().SetCarryOverflow(carried != 0, bit(topBit(v, w)) != carried)
	return v
}

func rotateRightThroughCarry(c *engine.CPU, v, count uint64, w engine.Width) uint64 {
	carried := carry(c)
	for range count {
		v, carried = v>>1|carried<<(w.Bits()-1), v&1
	}
	c.Flags().SetCarryOverflow(carried != 0, topBit(v^v<<1, w))
	return v
}

func shiftDouble(in *instruction) {
	counter, left := in.read(in.Args[2], tempExtra), in.Op == x86.SHLD
	compute(func(c *engine.CPU, v, fill uint64, w engine.Width) uint64 {
		count := shiftCount(c.R[counter], w)
		if count == 0 {
			return v
		}
		result, out := v>>count|fill<<(w.Bits()-count), v>>(count-1)
		if left {
			result, out = v<<count|fill>>(w.Bits()-count), v>>(w.Bits()-count)
		}
		c.Flags().SetResult(result, w)
		c.Flags().SetCarryOverflow(out&1 != 0, topBit(result^v, w))
		return result
	})(in)
}

// testBit returns a rule that copies a bit to the carry, and then may change it.
func testBit(change func(v, mask uint64) uint64) func(*instruction) {
	return func(in *instruction) {
		target, w := in.Args[0], in.width(in.Args[0])
		index := in.read(in.Args[1], tempSource)
		_, reachesAnyWord := in.Args[1].(x86.Reg)
		word := engine.Op{A: tempAddress, B: engine.Zero}
		value := tempTarget
		if isMemory(target) {
			in.Emit(in.access(engine.Address, tempAddress, target))
			if reachesAnyWord {
				in.Emit(engine.Op{Code: engine.ExtractSigned, D: tempExtra, A: index, Width: w, Shift: 3, Imm: -uint64(in.MemBytes)})
				word.B = tempExtra
			}
			word.Code, word.D = loads[in.MemBytes], value
			in.Emit(word)
		} else {
			value = in.read(target, value)
		}
		in.Call(func(c *engine.CPU) {
			mask := uint64(1) << (c.R[index] & (w.Bits() - 1))
			c.Flags().SetCarryOverflow(c.R[value]&mask != 0, false)
			if change != nil {
				c.R[tempTarget] = change(c.R[value], mask)
			}
		})
		switch {
		case change == nil:
		case isMemory(target):
			word.Code = stores[in.MemBytes]
			in.Emit(word)
		default:
			in.write(target, tempTarget)
		}
	}
}

// scanBits returns a rule that leaves its whole target alone if there is no bit to find.
func scanBits(find func(uint64) int) func(*instruction) {
	return func(in *instruction) {
		d, w := general(in.Args[0].(x86.Reg))
		source := in.read(in.Args[1], tempSource)
		in.Call(func(c *engine.CPU) {
			v := w.Unsigned(c.R[source])
			c.Flags().SetResult(v, w)
			if v != 0 {
				assign(c, d, w, uint64(find(v)))
			}
		})
	}
}

func countZeros(count func(uint64, engine.Width) int) func(*instruction) {
	return compute(func(c *engine.CPU, _, v uint64, w engine.Width) uint64 {
		zeros := min(uint64(count(v, w)), w.Bits())
		c.Flags().Set(engine.IsZero.When(zeros == 0) | engine.Carry.When(v == 0))
		return zeros
	})
}

func checksum(in *instruction) {
	table := crc32.MakeTable(crc32.Castagnoli)
	d, _ := general(in.Args[0].(x86.Reg))
	source, size := in.read(in.Args[1], tempSource), in.width(in.Args[1]).Bits()/8
	data := make([]byte, 8)
	in.Call(func(c *engine.CPU) {
		binary.LittleEndian.PutUint64(data, c.R[source])
		c.R[d] = uint64(^crc32.Update(^uint32(c.R[d]), table, data[:size]))
	})
}
