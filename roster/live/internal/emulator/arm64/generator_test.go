package arm64

import (
	"math/rand/v2"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
)

// A generator makes trials that favour the edges of each type.
type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) fill(p pattern) uint32 { return p.value | g.Uint32()&^p.mask }

var (
	memoryAccess = match(".... 1.0")
	// Most system registers differ between processors, or outlast a trial.
	systemRegister = match("1101010100 . 1")
)

func (g generator) word() uint32 {
	for {
		word := g.fill(pick(g, encodings...).pattern)
		switch g.IntN(12) {
		case 0:
			word = g.Uint32()
		case 1:
			word ^= 1 << g.IntN(32)
		case 2, 3, 4: // the last groups hold most operations
			word = g.fill(pick(g, encodings[len(encodings)-12:]...).pattern)
		case 5:
			word |= 31 << pick(g, rd, rn, ra, rm)
		case 6: // a small offset
			word &^= 0x7f << 15
		case 7:
			word = word&^(31<<rd) | word>>pick(g, rn, rm)&31
		}
		if !systemRegister.matches(word) {
			return word
		}
	}
}

func (g generator) code() [2]uint32 {
	switch g.IntN(20) {
	case 0: // the engine fuses these
		compare := pick(g, match(".11 01011 ..0"), match(".11 01010"), match("..1 100010"), match(".11 100100"))
		return [2]uint32{g.fill(compare) | 31, g.fill(match("01010100 0000000000 0001..... 0"))}
	case 1:
		load := g.fill(pick(g, match(".. 001000 010 11111 . 11111"), match("1. 001000 011 11111")))
		return [2]uint32{load, load&^(1<<22|31<<rm|31<<rd) | g.Uint32()&(31<<rm|31<<rd)}
	case 2: // NZCV, FPCR and FPSR
		return [2]uint32{g.fill(pick(g, match("1101010100 . 11 011 0100 0010 000"), match("1101010100 1 11 011 0100 0100 00.")))}
	case 3: // a literal in the data page
		return [2]uint32{g.fill(match(".. 011.00 0000000000000000000")) | ((dataPage-codeStart)/4+g.Uint32N(1000))<<5}
	}
	return [2]uint32{g.word()}
}

func (g generator) integer(size uint64) uint64 {
	edge := uint64(1) << g.Uint64N(size)
	return ones(size) & pick(g, g.Uint64(), g.Uint64(), 0, ones(64), 1<<(size-1), ones(size-1),
		edge, edge-1, -edge, g.Uint64N(edge), -g.Uint64N(edge), g.Uint64N(140)-70)
}

func (g generator) float(size uint64) uint64 {
	fraction, bias := lane{w: sized(size)}.format()
	exponent := pick(g, 0, 1, 2*bias, 2*bias+1, g.IntN(2*bias), bias/2+g.IntN(3), bias-2+g.IntN(4), bias+g.IntN(4), bias+g.IntN(66))
	return g.Uint64()<<(8<<size-1)&ones(8<<size) | uint64(min(exponent, 2*bias+1))<<fraction | g.integer(fraction)
}

// lanes returns 64 bits of integers or floats of 1<<size bytes.
func (g generator) lanes(size uint64, floats bool) (value uint64) {
	for bit := 0; bit < 64; bit += 8 << size {
		if floats && size > 0 {
			value |= g.float(size) << bit
		} else {
			value |= g.integer(8<<size) << bit
		}
	}
	return value
}

func (g generator) trial() trial {
	tr := trial{Code: g.code()}
	m := &tr.Machine
	*m = machineContext{PC: codeStart, PState: g.Uint64N(16) << nzcvShift, Magic: vectorMagic, Size: vectorSize}
	m.FPCR = pick(g, 0, g.Uint32()&(fpcrBits&^alternativeHalf))
	m.FPSR = pick(g, 0, 0, g.Uint32()&fpsrBits)
	for r := range m.General {
		m.General[r] = pick(g, g.integer(64), g.lanes(2, false))
	}
	size, floats := pick[uint64](g, 0, 1, 2, 2, 3, 3), g.IntN(3) > 0
	for r := range m.Vectors {
		m.Vectors[r] = g.lanes(size, floats)
	}
	if word := tr.Code[0]; memoryAccess.matches(word) || word>>22 == 0b1101010100 {
		m.General[word>>rm%32] = g.Uint64N(64) - 32
		m.General[word>>rn%32] = dataPage + pick(g, 1024+16*g.Uint64N(128), g.Uint64N(memory.PageSize))
		if !memoryAccess.matches(word) {
			m.General[word>>rd%32] = pick(g, g.Uint64(), dataPage+g.Uint64N(memory.PageSize))
		}
		for k := 0; k < len(tr.Data); k += 8 {
			le.PutUint64(tr.Data[k:], g.Uint64())
		}
	}
	return tr
}
