package arm64

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

const instructionSize = 4

var le = binary.LittleEndian

// An instruction is a word that is being translated into a block.
type instruction struct {
	*engine.Builder
	word uint32
}

// An encoding is a group of instructions. Its translate reports whether it knew the form.
type encoding struct {
	pattern
	translate func(instruction) bool
}

// encodings are tried in order. Each gives its leading bits, and "." is any bit.
var encodings = []encoding{
	{match("0000 0000 0000 0000"), raises(engine.ErrIllegal)}, // UDF

	{match("... 10000"), instruction.relativeAddress},
	{match("... 100010"), instruction.addImmediate},
	{match("... 100100"), instruction.logicalImmediate},
	{match("... 100101"), instruction.moveWide},
	{match("... 100110"), instruction.bitfield},
	{match(".00 100111 .0"), instruction.extract},

	{match("... 01010"), instruction.logicalShifted},
	{match("... 01011 ..0"), instruction.addShifted},
	{match("... 01011 001"), instruction.addExtended},
	{match("... 11010 000 ..... 000000"), instruction.addWithCarry},
	{match("..1 11010 010 ..... .... .0 ..... 0"), instruction.conditionalCompare},
	{match("..0 11010 100 ..... .... 0"), instruction.conditionalSelect},
	{match(".00 11010 110 ..... 0010"), instruction.shiftVariable},
	{match(".00 11010 110 ..... 00001"), instruction.divide},
	{match(".10 11010 110 00000 000"), instruction.oneSource},
	{match("100 11011 .10 ..... 0"), instruction.multiplyHigh},
	{match("100 11011 .01"), instruction.multiplyAdd},
	{match(".00 11011 000"), instruction.multiplyAdd},

	{match(".00101"), instruction.branch},
	{match("0101010 0 ................... 0"), instruction.branchConditional},
	{match(".01101"), instruction.branchOnBits},
	{match("1101011 00.. 11111 000000 ..... 00000"), instruction.branchRegister},
	{match("11010100 000 ................ 00001"), raises(engine.ErrSystemCall)}, // SVC
	{match("11010100 001 ................ 00000"), raises(engine.ErrBreakpoint)}, // BRK
	{match("11010100 010 ................ 00000"), raises(engine.ErrIllegal)},    // HLT
	{match("1101010100 0 00 011 0010 .... ... 11111"), nothing},                  // hints, as BTI and PACIASP are on ARMv8.0
	{match("1101010100 0 00 011 0011 .... 010 11111"), instruction.clearExclusive},
	{match("1101010100 0 00 011 0011 .... 10. 11111"), nothing}, // DSB, DMB
	{match("1101010100 0 00 011 0011 .... 110 11111"), nothing}, // ISB
	{match("1101010100 0 01 011 0111 .... 001"), instruction.cacheOperation},
	{match("1101010100 1 11 000 0000 0"), instruction.readIdentity},
	{match("1101010100 . 11 011"), instruction.systemRegister},

	{match(".. 111.01"), instruction.loadStoreScaled},
	{match(".. 111.00 .. 0"), instruction.loadStoreUnscaled},
	{match(".. 111.00 .. 1 ..... .1. . 10"), instruction.loadStoreIndexed},
	{match(".. 101.0"), instruction.loadStorePair},
	{match(".. 011.00"), instruction.loadLiteral},
	{match(".. 001000 1.0 11111 1 11111"), instruction.loadStoreOrdered},
	{match(".. 001000 0.0 ..... . 11111"), instruction.loadStoreExclusive},
	{match("1. 001000 0.1"), instruction.loadStoreExclusive},
	{match("0. 001100 0.0 00000"), instruction.loadStoreStructures},
	{match("0. 001100 1.0"), instruction.loadStoreStructures},
	{match("0. 001101 0.. 00000"), instruction.loadStoreLane},
	{match("0. 001101 1"), instruction.loadStoreLane},

	{match("100 11110 101 01 11. 000000"), instruction.floatMoveGeneral},
	{match(".00 11110 0.1 00 11. 000000"), instruction.floatMoveGeneral},
	{match(".00 11110 0.1 .. ... 000000"), instruction.convertInteger},
	{match(".00 11110 0.0"), instruction.convertFixed},
	{match("000 11110 ..1 0001 .. 10000"), instruction.convertPrecision},
	{match("000 11110 0.1 00 .... 10000"), instruction.floatOneSource},
	{match("000 11110 0.1 ..... 001000 ..... ..000"), instruction.floatCompare},
	{match("000 11110 0.1 ........ 100 00000"), instruction.floatImmediate},
	{match("000 11110 0.1 ..... .... 01"), instruction.floatConditionalCompare},
	{match("000 11110 0.1 ..... .... 10"), instruction.floatTwoSource},
	{match("000 11110 0.1 ..... .... 11"), instruction.floatSelect},
	{match("000 11111 0"), instruction.floatMultiplyAdd},

	{match("0.. 01110 ..1 ..... 000111"), instruction.vectorLogical},
	{match("0.. 01110 ..1 0000 0000. 10"), instruction.reverse},
	{match("0.. 01110 000 ..... 0 .... 1"), instruction.copyLane},
	{match("010 11110 000 ..... 0 0000 1"), instruction.copyLane},
	{match("0.0 01110 000 ..... 0 ... 00"), instruction.tableLookup},
	{match("0.0 01110 ..0 ..... 0 ... 10"), instruction.permute},
	{match("0.1 01110 000 ..... 0 .... 0"), instruction.extractVector},
	{match("0.. 01111 00000 ... .... 01"), instruction.vectorImmediate},
	// Each of these has vector forms, and then scalar ones.
	{match("0.. 01110 ..1 ..... ..... 1"), instruction.threeSame},
	{match("01. 11110 ..1 ..... ..... 1"), instruction.threeSame},
	{match("0.. 01110 ..1 ..... .... 00"), instruction.threeDifferent},
	{match("01. 11110 ..1 ..... .... 00"), instruction.threeDifferent},
	{match("0.. 01110 ..1 0000 ..... 10"), instruction.twoRegister},
	{match("01. 11110 ..1 0000 ..... 10"), instruction.twoRegister},
	{match("0.. 01110 ..1 1000 ..... 10"), instruction.acrossLanes},
	{match("01. 11110 ..1 1000 ..... 10"), instruction.acrossLanes},
	{match("0.. 01111 0 ....... ..... 1"), instruction.shiftImmediate},
	{match("01. 11111 0 ....... ..... 1"), instruction.shiftImmediate},
	{match("0.. 01111 ........ ..... 0"), instruction.byElement},
	{match("01. 11111 ........ ..... 0"), instruction.byElement},
}

// groups holds the encodings that can match each value of bits 28 to 24.
var groups = func() (groups [32][]encoding) {
	for key := range groups {
		for _, e := range encodings {
			if (uint32(key)^e.value>>24)&(e.mask>>24)&31 == 0 {
				groups[key] = append(groups[key], e)
			}
		}
	}
	return groups
}()

func translate(b *engine.Builder, code []byte) int {
	if b.PC%instructionSize != 0 {
		b.Unsupported("that is not aligned")
		return 1
	}
	i := instruction{b, le.Uint32(code)}
	switch {
	case i.translate():
	case slices.Contains(probes, i.word):
		b.Raise(engine.ErrIllegal)
	default:
		b.Unsupported(fmt.Sprintf("%08x", i.word))
	}
	return instructionSize
}

func (i instruction) translate() bool {
	for _, e := range groups[i.field(28, 24)] {
		if e.matches(i.word) {
			return e.translate(i)
		}
	}
	return false
}

// A pattern fixes some bits of a word.
type pattern struct{ mask, value uint32 }

// match reads a pattern from its top bit down. Spaces are for the reader.
func match(text string) (p pattern) {
	bit := uint32(1) << 31
	for _, c := range text {
		switch c {
		case ' ':
			continue
		case '1':
			p.mask, p.value = p.mask|bit, p.value|bit
		case '0':
			p.mask |= bit
		}
		bit >>= 1
	}
	return p
}

func (p pattern) matches(word uint32) bool { return word&p.mask == p.value }

// ones returns a mask of the low n bits.
func ones(n uint64) uint64 { return 1<<n - 1 }

func bitOf(cond bool) uint64 {
	if cond {
		return 1
	}
	return 0
}

func (i instruction) bit(n int) bool { return i.word>>n&1 != 0 }

// field returns the bits from high to low, both included.
func (i instruction) field(high, low int) uint64 {
	return uint64(i.word << (31 - high) >> (31 - high + low))
}

func (i instruction) signedField(high, low int) uint64 {
	return uint64(int32(i.word) << (31 - high) >> (31 - high + low))
}

// The lowest bits of the fields that name registers.
const rd, rn, ra, rm = 0, 5, 10, 16

// orSP returns a register for which 31 means the stack pointer.
func (i instruction) orSP(low int) engine.Reg { return engine.Reg(i.field(low+4, low)) }

// source returns a register to read, for which 31 means zero.
func (i instruction) source(low int) engine.Reg {
	if r := i.orSP(low); r != sp {
		return r
	}
	return zero
}

// target returns a register to write, for which 31 means none.
func (i instruction) target(low int) engine.Reg {
	if r := i.orSP(low); r != sp {
		return r
	}
	return discard
}

// vector returns a SIMD and floating-point register.
func (i instruction) vector(low int) engine.Reg { return vectorAt(i.field(low+4, low)) }

func vectorAt(number uint64) engine.Reg { return v0 + 2*engine.Reg(number%32) }

// width is that of an integer instruction.
func (i instruction) width() engine.Width {
	if i.bit(31) {
		return engine.W64
	}
	return engine.W32
}

// sized returns the width of 1<<size bytes.
func sized(size uint64) engine.Width { return engine.WidthOf(1 << size) }
