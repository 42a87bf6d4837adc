package arm64

import (
	"math/bits"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// This file holds the integer operations on one lane.

// A lane is the place of one result.
type lane struct {
	cpu *engine.State
	w   engine.Width
	// signed tells how the operands were extended to 64 bits.
	signed bool
	// old is what the lane holds now.
	old uint64
}

// A laneFunc works out a lane. Bits beyond the lane's width are dropped.
type laneFunc func(l lane, a, b uint64) uint64

func doubled(w engine.Width) engine.Width { return w - engine.Width(w.Bits()) }
func halved(w engine.Width) engine.Width  { return w + engine.Width(w.Bits()/2) }

func (l lane) extend(from engine.Width, v uint64) uint64 {
	if l.signed {
		return uint64(from.Signed(v))
	}
	return from.Unsigned(v)
}

// high returns the upper half of an operand that is extended to 128 bits.
func (l lane) high(a uint64) uint64 { return -(a >> 63 & bitOf(l.signed)) }

func (l lane) less(a, b uint64) bool {
	bias := bitOf(l.signed) << 63
	return a^bias < b^bias
}

// limit returns the lowest or the highest integer that the lane can hold.
func (l lane) limit(lowest bool) uint64 {
	highest := ones(l.w.Bits() - bitOf(l.signed))
	if lowest {
		return ^highest * bitOf(l.signed)
	}
	return highest
}

// saturate fits an integer of 128 bits into the lane.
func (l lane) saturate(high, low uint64) uint64 {
	if l.extend(l.w, low) == low && l.high(low) == high {
		return low
	}
	l.raise(saturated)
	return l.limit(int64(high) < 0)
}

func negateIf(cond bool, v uint64) uint64 {
	if cond {
		return -v
	}
	return v
}

func add(_ lane, a, b uint64) uint64   { return a + b }
func sub(_ lane, a, b uint64) uint64   { return a - b }
func mul(_ lane, a, b uint64) uint64   { return a * b }
func mla(l lane, a, b uint64) uint64   { return l.old + a*b }
func mls(l lane, a, b uint64) uint64   { return l.old - a*b }
func hadd(_ lane, a, b uint64) uint64  { return (a + b) >> 1 }
func rhadd(_ lane, a, b uint64) uint64 { return (a + b + 1) >> 1 }
func hsub(_ lane, a, b uint64) uint64  { return (a - b) >> 1 }
func abd(l lane, a, b uint64) uint64   { return negateIf(l.less(a, b), a-b) }
func cmeq(_ lane, a, b uint64) uint64  { return -bitOf(a == b) }
func cmtst(_ lane, a, b uint64) uint64 { return -bitOf(a&b != 0) }
func cmgt(l lane, a, b uint64) uint64  { return -bitOf(l.less(b, a)) }
func cmge(l lane, a, b uint64) uint64  { return -bitOf(!l.less(a, b)) }
func most(l lane, a, b uint64) uint64  { return b ^ (a^b)&cmgt(l, a, b) }
func least(l lane, a, b uint64) uint64 { return a ^ (a^b)&cmgt(l, a, b) }
func not(_ lane, a, _ uint64) uint64   { return ^a }
func cls(l lane, a, _ uint64) uint64   { return leadingSigns(l.w, a) }
func clz(l lane, a, _ uint64) uint64   { return leadingZeros(l.w, a) }
func cnt(_ lane, a, _ uint64) uint64   { return uint64(bits.OnesCount8(uint8(a))) }
func rbit(_ lane, a, _ uint64) uint64  { return bits.ReverseBytes64(bits.Reverse64(a)) }
func shll(l lane, a, _ uint64) uint64  { return a << (l.w.Bits() / 2) }

// pmul multiplies bytes without carries.
func pmul(_ lane, a, b uint64) (product uint64) {
	for bit := range 8 {
		product ^= a & 0xff * (b & (1 << bit))
	}
	return product
}

func swapped(f laneFunc) laneFunc { return func(l lane, a, b uint64) uint64 { return f(l, b, a) } }

// onto returns the operation that combines the old lane with the result of f.
func onto(combine, f laneFunc) laneFunc {
	return func(l lane, a, b uint64) uint64 { return combine(l, l.old, f(l, a, b)) }
}

// upperHalf returns the operation that keeps the upper half of a wide result.
func upperHalf(f laneFunc, round uint64) laneFunc {
	return func(l lane, a, b uint64) uint64 { return (f(l, a, b) + round*l.signBit()) >> l.w.Bits() }
}

func qadd(l lane, a, b uint64) uint64 {
	low, carry := bits.Add64(a, b, 0)
	return l.saturate(l.high(a)+l.high(b)+carry, low)
}

func qsub(l lane, a, b uint64) uint64 {
	low, borrow := bits.Sub64(a, b, 0)
	return l.saturate(l.high(a)-l.high(b)-borrow, low)
}

// qaddMixed adds a number of the other signedness to the old lane.
func qaddMixed(l lane, a, _ uint64) uint64 {
	other := lane{signed: !l.signed}
	a = other.extend(l.w, a)
	low, carry := bits.Add64(l.old, a, 0)
	return l.saturate(l.high(l.old)+other.high(a)+carry, low)
}

func qabs(l lane, a, _ uint64) uint64 {
	if l.less(a, 0) {
		return qsub(l, 0, a)
	}
	return a
}

func qdmull(l lane, a, b uint64) uint64 { return qadd(l, a*b, a*b) }

func qdmulh(round uint64) laneFunc {
	return func(l lane, a, b uint64) uint64 {
		high := uint64(int64(a*b+round*l.signBit()/2) >> (l.w.Bits() - 1))
		return l.saturate(l.high(high), high)
	}
}

func (l lane) shiftRight(a uint64, count int) uint64 { return (a^l.high(a))>>count ^ l.high(a) }

// shl shifts by the low byte of b: left if that is positive, and else right.
func shl(l lane, a, b uint64) uint64 {
	if count := int(int8(b)); count < 0 {
		return l.shiftRight(a, -count)
	}
	return a << int8(b)
}

// rshl is like shl, and rounds.
func rshl(l lane, a, b uint64) uint64 {
	if count := int(int8(b)); count < 0 {
		return l.shiftRight(a, -count) + l.shiftRight(a, -count-1)&1
	}
	return a << int8(b)
}

// saturating returns the form of a shift that saturates, perhaps to an unsigned lane.
func saturating(shift laneFunc, toUnsigned bool) laneFunc {
	return func(l lane, a, b uint64) uint64 {
		low := shift(l, a, b)
		high := l.high(low)
		if count, sign := int(int8(b)), l.high(a); count > 0 {
			// If bits are lost, any high half with the right sign is too large.
			high = sign ^ bitOf(a != 0 && bits.Len64(a^sign)+count > 64)
		}
		l.signed = l.signed && !toUnsigned
		return l.saturate(high, low)
	}
}

var qshl, qrshl, qshlu, qrshlu = saturating(shl, false), saturating(rshl, false), saturating(shl, true), saturating(rshl, true)

// shiftInsert keeps the bits of the old lane that a shift leaves empty.
func shiftInsert(l lane, a, b uint64) uint64 {
	return l.old&^shl(l, ones(l.w.Bits()), b) | shl(l, a, b)
}
