package amd64

import (
	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/lanes"
)

// A laneFunc makes one lane from two.
type laneFunc func(w engine.Width, a, b uint64) uint64

// byWidth holds the mnemonics for lanes of 8, 16, 32 and 64 bits, or 0 where there is none.
type byWidth [4]x86.Op

func (r rules) forWidths(mnemonics byWidth, rule func(engine.Width) func(*instruction)) {
	for i, mnemonic := range mnemonics {
		if mnemonic != 0 {
			r[mnemonic] = rule(engine.WidthOf(1 << i))
		}
	}
}

func add(_ engine.Width, a, b uint64) uint64      { return a + b }
func subtract(_ engine.Width, a, b uint64) uint64 { return a - b }

func addSaturated(w engine.Width, a, b uint64) uint64 {
	return lanes.SaturateSigned(w, w.Signed(a)+w.Signed(b))
}

func subtractSaturated(w engine.Width, a, b uint64) uint64 {
	return lanes.SaturateSigned(w, w.Signed(a)-w.Signed(b))
}

// laneFuncs holds the instructions that treat each lane alike.
var laneFuncs = map[byWidth]laneFunc{
	{x86.PADDB, x86.PADDW, x86.PADDD, x86.PADDQ}: add,
	{x86.PSUBB, x86.PSUBW, x86.PSUBD, x86.PSUBQ}: subtract,
	{x86.PADDSB, x86.PADDSW}:                     addSaturated,
	{x86.PSUBSB, x86.PSUBSW}:                     subtractSaturated,

	{x86.PADDUSB, x86.PADDUSW}: func(w engine.Width, a, b uint64) uint64 { return lanes.SaturateUnsigned(w, int64(a+b)) },
	{x86.PSUBUSB, x86.PSUBUSW}: func(w engine.Width, a, b uint64) uint64 { return lanes.SaturateUnsigned(w, int64(a-b)) },
	{x86.PAVGB, x86.PAVGW}:     func(_ engine.Width, a, b uint64) uint64 { return (a + b + 1) >> 1 },

	{0, x86.PCMPEQW, x86.PCMPEQD, x86.PCMPEQQ}:           func(_ engine.Width, a, b uint64) uint64 { return lanes.Mask(a == b) },
	{x86.PCMPGTB, x86.PCMPGTW, x86.PCMPGTD, x86.PCMPGTQ}: func(w engine.Width, a, b uint64) uint64 { return lanes.Mask(w.Signed(a) > w.Signed(b)) },

	{x86.PMINUB, x86.PMINUW, x86.PMINUD}: func(_ engine.Width, a, b uint64) uint64 { return min(a, b) },
	{x86.PMAXUB, x86.PMAXUW, x86.PMAXUD}: func(_ engine.Width, a, b uint64) uint64 { return max(a, b) },
	{x86.PMINSB, x86.PMINSW, x86.PMINSD}: func(w engine.Width, a, b uint64) uint64 { return uint64(min(w.Signed(a), w.Signed(b))) },
	{x86.PMAXSB, x86.PMAXSW, x86.PMAXSD}: func(w engine.Width, a, b uint64) uint64 { return uint64(max(w.Signed(a), w.Signed(b))) },
	{x86.PABSB, x86.PABSW, x86.PABSD}:    func(w engine.Width, _, b uint64) uint64 { return uint64(max(w.Signed(b), -w.Signed(b))) },
	{x86.PSIGNB, x86.PSIGNW, x86.PSIGND}: func(w engine.Width, a, b uint64) uint64 { return a * uint64(min(max(w.Signed(b), -1), 1)) },

	{0, x86.PMULLW, x86.PMULLD}: func(_ engine.Width, a, b uint64) uint64 { return a * b },
	{1: x86.PMULHUW}:            func(_ engine.Width, a, b uint64) uint64 { return a * b >> 16 },
	{1: x86.PMULHW}:             func(w engine.Width, a, b uint64) uint64 { return uint64(w.Signed(a) * w.Signed(b) >> 16) },
	{1: x86.PMULHRSW}:           func(w engine.Width, a, b uint64) uint64 { return uint64((w.Signed(a)*w.Signed(b) + 1<<14) >> 15) },
	{3: x86.PMULUDQ}:            func(_ engine.Width, a, b uint64) uint64 { return uint64(uint32(a)) * uint64(uint32(b)) },
	{3: x86.PMULDQ}:             func(_ engine.Width, a, b uint64) uint64 { return uint64(int64(int32(a)) * int64(int32(b))) },
	{1: x86.PMADDUBSW}: func(w engine.Width, a, b uint64) uint64 {
		return lanes.SaturateSigned(w, int64(a&0xff)*int64(int8(b))+int64(a>>8)*int64(int8(b>>8)))
	},
	{2: x86.PMADDWD}: func(_ engine.Width, a, b uint64) uint64 {
		return uint64(int64(int16(a))*int64(int16(b)) + int64(int16(a>>16))*int64(int16(b>>16)))
	},
	{3: x86.PSADBW}: func(_ engine.Width, a, b uint64) uint64 { return distance(a, b, 8) },
}

// pairFuncs holds those that work on neighbouring lanes.
var pairFuncs = map[byWidth]laneFunc{
	{0, x86.PHADDW, x86.PHADDD}: add,
	{0, x86.PHSUBW, x86.PHSUBD}: subtract,
	{1: x86.PHADDSW}:            addSaturated,
	{1: x86.PHSUBSW}:            subtractSaturated,
}

// shiftFuncs holds the shifts, whose count is the same for all lanes.
var shiftFuncs = map[byWidth]laneFunc{
	{0, x86.PSLLW, x86.PSLLD, x86.PSLLQ}: func(_ engine.Width, a, count uint64) uint64 { return a << count },
	{0, x86.PSRLW, x86.PSRLD, x86.PSRLQ}: func(_ engine.Width, a, count uint64) uint64 { return a >> count },
	{0, x86.PSRAW, x86.PSRAD}:            func(w engine.Width, a, count uint64) uint64 { return uint64(w.Signed(a) >> count) },
}

func packedRules() rules {
	r := rules{
		x86.PCMPEQB: combine(func(a, b lanes.Vector) lanes.Vector {
			return lanes.Vector{Low: equalBytes(a.Low, b.Low), High: equalBytes(a.High, b.High)}
		}),
		x86.PTEST:      testVector,
		x86.PHMINPOSUW: combine(minimumPosition),
		x86.MPSADBW: combineBy(func(a, b lanes.Vector, control uint64) lanes.Vector {
			return lanes.Build(engine.W16, func(i int) uint64 {
				return distance(window(a, a, control&4+uint64(i)).Low, b.Lane(engine.W32, int(control&3)), 4)
			})
		}),
	}
	r.alike(combine(func(a, b lanes.Vector) lanes.Vector { return lanes.Vector{Low: b.Low &^ a.Low, High: b.High &^ a.High} }),
		x86.PANDN, x86.ANDNPS, x86.ANDNPD)
	for mnemonics, f := range laneFuncs {
		r.forWidths(mnemonics, func(w engine.Width) func(*instruction) {
			return combine(func(a, b lanes.Vector) lanes.Vector { return zip(w, a, b, f) })
		})
	}
	for mnemonics, f := range pairFuncs {
		r.forWidths(mnemonics, func(w engine.Width) func(*instruction) {
			return combine(func(a, b lanes.Vector) lanes.Vector { return zip(w, alternate(w, a, b, 0), alternate(w, a, b, 1), f) })
		})
	}
	for mnemonics, f := range shiftFuncs {
		r.forWidths(mnemonics, func(w engine.Width) func(*instruction) {
			return combine(func(a, count lanes.Vector) lanes.Vector {
				return zip(w, a, a, func(w engine.Width, a, _ uint64) uint64 { return f(w, a, count.Low) })
			})
		})
	}
	return r
}

// zip returns the vector of f's results for the lanes of a and b.
func zip(w engine.Width, a, b lanes.Vector, f laneFunc) (v lanes.Vector) {
	mask := w.Unsigned(allBits)
	for at := uint64(0); at < 64; at += w.Bits() {
		v.Low |= f(w, a.Low>>at&mask, b.Low>>at&mask) & mask << at
		v.High |= f(w, a.High>>at&mask, b.High>>at&mask) & mask << at
	}
	return v
}

// alternate returns every other lane of a and then of b, from the first or the second.
func alternate(w engine.Width, a, b lanes.Vector, first int) lanes.Vector {
	return lanes.Build(w, func(i int) uint64 { return laneOfPair(w, a, b, 2*i+first) })
}

func laneOfPair(w engine.Width, a, b lanes.Vector, i int) uint64 {
	if i < lanes.Count(w) {
		return a.Lane(w, i)
	}
	return b.Lane(w, i-lanes.Count(w))
}

const topBits = 0x8080808080808080

// equalBytes compares eight bytes at once, as every strlen and memchr does.
func equalBytes(a, b uint64) uint64 {
	differ := a ^ b
	same := ^(differ&^topBits + ^uint64(topBits) | differ) & topBits
	return same >> 7 * 0xff
}

// distance sums the differences of the first n bytes.
func distance(a, b uint64, n int) (sum uint64) {
	for range n {
		sum += max(a&0xff, b&0xff) - min(a&0xff, b&0xff)
		a, b = a>>8, b>>8
	}
	return sum
}

func minimumPosition(_, v lanes.Vector) lanes.Vector {
	best := 0
	for i := range lanes.Count(engine.W16) {
		if v.Lane(engine.W16, i) < v.Lane(engine.W16, best) {
			best = i
		}
	}
	return lanes.Vector{Low: uint64(best)<<16 | v.Lane(engine.W16, best)}
}

func testVector(in *instruction) {
	first, second := vectorOf(in.Args[0]), in.readVector(in.Args[1])
	in.Call(func(c *engine.CPU) {
		a, b := lanes.Get(&c.State, first), lanes.Get(&c.State, second)
		c.Flags().Set(engine.IsZero.When(a.Low&b.Low|a.High&b.High == 0) | engine.Carry.When(b.Low&^a.Low|b.High&^a.High == 0))
	})
}
