package amd64

import (
	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/lanes"
)

func shuffleRules() rules {
	type vector = lanes.Vector
	r := rules{
		x86.PSHUFB: combine(shuffleBytes),
		x86.PSHUFD: combineBy(func(_, b vector, order uint64) vector { return shuffleSingles(b, b, order) }),
		x86.SHUFPS: combineBy(shuffleSingles),
		x86.SHUFPD: combineBy(func(a, b vector, order uint64) vector {
			return vector{Low: a.Lane(engine.W64, int(order&1)), High: b.Lane(engine.W64, int(order>>1&1))}
		}),
		x86.PSHUFLW:  combineBy(func(_, b vector, order uint64) vector { return vector{Low: shuffleWords(b.Low, order), High: b.High} }),
		x86.PSHUFHW:  combineBy(func(_, b vector, order uint64) vector { return vector{Low: b.Low, High: shuffleWords(b.High, order)} }),
		x86.MOVSLDUP: combine(func(_, b vector) vector { return shuffleSingles(b, b, 0b10_10_00_00) }),
		x86.MOVSHDUP: combine(func(_, b vector) vector { return shuffleSingles(b, b, 0b11_11_01_01) }),
		x86.PALIGNR:  combineBy(func(a, b vector, start uint64) vector { return window(b, a, start) }),
		x86.PSRLDQ:   combine(func(a, count vector) vector { return window(a, vector{}, count.Low&0xff) }),
		x86.PSLLDQ:   combine(func(a, count vector) vector { return window(vector{}, a, 16-min(count.Low&0xff, 16)) }),
		x86.INSERTPS: insertSingle,
		x86.PACKSSWB: pack(engine.W16, engine.W8, lanes.SaturateSigned),
		x86.PACKSSDW: pack(engine.W32, engine.W16, lanes.SaturateSigned),
		x86.PACKUSWB: pack(engine.W16, engine.W8, lanes.SaturateUnsigned),
		x86.PACKUSDW: pack(engine.W32, engine.W16, lanes.SaturateUnsigned),
	}
	r.forWidths(byWidth{x86.PUNPCKLBW, x86.PUNPCKLWD, x86.PUNPCKLDQ}, interleave(false))
	r.forWidths(byWidth{x86.PUNPCKHBW, x86.PUNPCKHWD, x86.PUNPCKHDQ, x86.PUNPCKHQDQ}, interleave(true))
	r.forWidths(byWidth{2: x86.UNPCKLPS}, interleave(false))
	r.forWidths(byWidth{2: x86.UNPCKHPS, 3: x86.UNPCKHPD}, interleave(true))
	r.forWidths(byWidth{0, x86.PBLENDW, x86.BLENDPS, x86.BLENDPD}, blend)
	r.forWidths(byWidth{x86.PBLENDVB, 0, x86.BLENDVPS, x86.BLENDVPD}, blendBySigns)
	r.forWidths(byWidth{0, x86.PMOVZXBW, x86.PMOVZXBD, x86.PMOVZXBQ}, widen(engine.W8, false))
	r.forWidths(byWidth{0, x86.PMOVSXBW, x86.PMOVSXBD, x86.PMOVSXBQ}, widen(engine.W8, true))
	r.forWidths(byWidth{2: x86.PMOVZXWD, 3: x86.PMOVZXWQ}, widen(engine.W16, false))
	r.forWidths(byWidth{2: x86.PMOVSXWD, 3: x86.PMOVSXWQ}, widen(engine.W16, true))
	r.forWidths(byWidth{3: x86.PMOVZXDQ}, widen(engine.W32, false))
	r.forWidths(byWidth{3: x86.PMOVSXDQ}, widen(engine.W32, true))
	return r
}

func shuffleBytes(v, order lanes.Vector) lanes.Vector {
	source, result := v.Bytes(), order.Bytes()
	for i, index := range result {
		result[i] = source[index%16] &^ byte(int8(index)>>7)
	}
	return lanes.FromBytes(result[:])
}

// shuffleSingles takes two lanes from a and two from b.
func shuffleSingles(a, b lanes.Vector, order uint64) lanes.Vector {
	pair := func(v lanes.Vector, order uint64) uint64 {
		return v.Lane(engine.W32, int(order&3)) | v.Lane(engine.W32, int(order>>2&3))<<32
	}
	return lanes.Vector{Low: pair(a, order), High: pair(b, order>>4)}
}

func shuffleWords(half, order uint64) (result uint64) {
	for i := range 4 {
		result |= half >> (order >> (2 * i) & 3 * 16) & 0xffff << (16 * i)
	}
	return result
}

// window returns 16 bytes from start, of low followed by high and then zeros.
func window(low, high lanes.Vector, start uint64) lanes.Vector {
	words := [7]uint64{low.Low, low.High, high.Low, high.High}
	i, shift := min(start/8, 4), start%8*8
	return lanes.Vector{Low: words[i]>>shift | words[i+1]<<(64-shift), High: words[i+1]>>shift | words[i+2]<<(64-shift)}
}

func interleave(upper bool) func(engine.Width) func(*instruction) {
	return func(w engine.Width) func(*instruction) {
		return combine(func(a, b lanes.Vector) lanes.Vector {
			first, second := a.Low, b.Low
			if upper {
				first, second = a.High, b.High
			}
			if w == engine.W64 {
				return lanes.Vector{Low: first, High: second}
			}
			return lanes.Vector{Low: spread(first, w) | spread(second, w)<<w.Bits(), High: spread(first>>32, w) | spread(second>>32, w)<<w.Bits()}
		})
	}
}

// spread puts a lane of zeros after each lane in the low 32 bits.
func spread(v uint64, w engine.Width) uint64 {
	v = engine.W32.Unsigned(v)
	if w >= engine.W16 {
		v = (v | v<<16) & 0x0000ffff0000ffff
	}
	if w == engine.W8 {
		v = (v | v<<8) & 0x00ff00ff00ff00ff
	}
	return v
}

func pack(from, to engine.Width, saturate func(engine.Width, int64) uint64) func(*instruction) {
	return combine(func(a, b lanes.Vector) lanes.Vector {
		return lanes.Build(to, func(i int) uint64 { return saturate(to, from.Signed(laneOfPair(from, a, b, i))) })
	})
}

func widen(from engine.Width, signed bool) func(engine.Width) func(*instruction) {
	return func(to engine.Width) func(*instruction) {
		return combine(func(_, v lanes.Vector) lanes.Vector {
			return lanes.Build(to, func(i int) uint64 {
				if signed {
					return uint64(from.Signed(v.Lane(from, i)))
				}
				return v.Lane(from, i)
			})
		})
	}
}

// choose takes the lanes of b whose bit is set, and the rest of a.
func choose(w engine.Width, a, b lanes.Vector, chosen uint64) lanes.Vector {
	return lanes.Build(w, func(i int) uint64 { return laneOfPair(w, a, b, i+int(chosen>>i&1)*lanes.Count(w)) })
}

func blend(w engine.Width) func(*instruction) {
	return combineBy(func(a, b lanes.Vector, chosen uint64) lanes.Vector { return choose(w, a, b, chosen) })
}

func blendBySigns(w engine.Width) func(*instruction) {
	return func(in *instruction) {
		a, b := vectorOf(in.Args[0]), in.readVector(in.Args[1])
		in.Call(func(c *engine.CPU) {
			var chosen uint64
			for i := range lanes.Count(w) {
				chosen |= bit(topBit(lanes.Get(&c.State, xmm0).Lane(w, i), w)) << i
			}
			choose(w, lanes.Get(&c.State, a), lanes.Get(&c.State, b), chosen).Put(&c.State, a)
		})
	}
}

func insertSingle(in *instruction) {
	control := in.immediate()
	from := int(control >> 6)
	if isMemory(in.Args[1]) {
		from = 0
	}
	combine(func(a, b lanes.Vector) lanes.Vector {
		return choose(engine.W32, a.With(engine.W32, int(control>>4&3), b.Lane(engine.W32, from)), lanes.Vector{}, control)
	})(in)
}
