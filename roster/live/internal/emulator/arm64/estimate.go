package arm64

import "math"

// The architecture fixes every bit of these estimates. Each maps 9 bits to 9 bits.

// reciprocal takes a number from 256 to 511.
func reciprocal(a uint64) uint64 { return (1<<19/(2*a+1) + 1) / 2 }

// reciprocalRoot takes a number from 128 to 511.
func reciprocalRoot(a uint64) uint64 {
	if a < 256 {
		a = 2*a + 1
	} else {
		a = 2 * (a | 1)
	}
	return (uint64(math.Sqrt(float64((1<<28-1)/a))) + 1) / 2
}

func urecpe(_ lane, a, _ uint64) uint64 {
	if uint32(a) < 1<<31 {
		return math.MaxUint32
	}
	return reciprocal(a>>23&511) << 23
}

func ursqrte(_ lane, a, _ uint64) uint64 {
	if a < 1<<30 {
		return math.MaxUint32
	}
	return reciprocalRoot(a>>23) << 23
}

func frecpe(l lane, a, _ uint64) uint64 {
	n := l.unpack(a)
	if n.class != finite || n.isZero() {
		return l.pack(l.quotient(halves(2), n))
	}
	return l.pack(number{finite, n.negative, -1 - n.exponent, reciprocal(n.mantissa>>55) << 55})
}

func frsqrte(l lane, a, _ uint64) uint64 {
	n := l.unpack(a)
	if n.class != finite || n.isZero() || n.negative {
		return l.pack(l.quotient(halves(2), n.squareRoot()))
	}
	return l.pack(number{finite, false, -1 - n.exponent>>1, reciprocalRoot(n.mantissa>>(56-n.exponent&1)) << 55})
}

// frecpx inverts the bits of the exponent.
func frecpx(l lane, a, _ uint64) uint64 {
	if n := l.unpack(a); n.isNaN() {
		return l.pack(n)
	}
	fraction, bias := l.format()
	return a&l.signBit() | min(^a&(l.signBit()-1)>>fraction, uint64(2*bias))<<fraction
}
