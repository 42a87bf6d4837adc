package amd64

import (
	"math/bits"

	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/lanes"
)

// The fields of the control byte of SSE4.2's string comparisons.
const (
	textWords       = 1 << 0
	textSigned      = 1 << 1
	textAggregation = 3 << 2
	textEqualAny    = 0 << 2
	textRanges      = 1 << 2
	textEqualEach   = 2 << 2
	textNegate      = 1 << 4
	textOnlyValid   = 1 << 5
	// textHigh asks for the last index, or for a mask of whole lanes.
	textHigh = 1 << 6
)

func textRules() rules {
	r := rules{}
	r.alike(compareText, x86.PCMPESTRI, x86.PCMPESTRM, x86.PCMPISTRI, x86.PCMPISTRM)
	return r
}

func compareText(in *instruction) {
	first, second, control := vectorOf(in.Args[0]), in.readVector(in.Args[1]), in.immediate()
	counted := in.Op == x86.PCMPESTRI || in.Op == x86.PCMPESTRM
	givesIndex := in.Op == x86.PCMPESTRI || in.Op == x86.PCMPISTRI
	lengthWidth := engine.WidthOf(max(in.DataSize, 32) / 8)
	w := engine.WidthOf(1 + int(control&textWords))
	size := lanes.Count(w)
	// characters returns those before the end, which is at a zero or at a length.
	characters := func(c *engine.CPU, buffer *[16]int32, vector, length engine.Reg) []int32 {
		v, end := lanes.Get(&c.State, vector), size
		if counted {
			stated := max(lengthWidth.Signed(c.R[length]), -int64(size))
			end = int(min(max(stated, -stated), int64(size)))
		}
		for i := range end {
			character := v.Lane(w, i)
			if character == 0 && !counted {
				return buffer[:i]
			}
			buffer[i] = int32(character)
			if control&textSigned != 0 {
				buffer[i] = int32(w.Signed(character))
			}
		}
		return buffer[:end]
	}
	in.Call(func(c *engine.CPU) {
		var buffers [2][16]int32
		pattern, text := characters(c, &buffers[0], first, rax), characters(c, &buffers[1], second, rdx)
		matches := matchText(pattern, text, size, control)
		c.Flags().Set(engine.Carry.When(matches != 0) | engine.Overflow.When(matches&1 != 0) |
			engine.IsZero.When(len(text) < size) | engine.Negative.When(len(pattern) < size))
		switch high := control&textHigh != 0; {
		case givesIndex && high && matches != 0:
			c.R[rcx] = uint64(bits.Len64(matches) - 1)
		case givesIndex:
			c.R[rcx] = uint64(min(bits.TrailingZeros64(matches), size))
		case high:
			lanes.Build(w, func(i int) uint64 { return -(matches >> i & 1) }).Put(&c.State, xmm0)
		default:
			lanes.Vector{Low: matches}.Put(&c.State, xmm0)
		}
	})
}

// matchText returns a bit for each of the size positions of text.
func matchText(pattern, text []int32, size int, control uint64) (matches uint64) {
	for i := range size {
		matches |= bit(matchesAt(pattern, text, i, size, control&textAggregation)) << i
	}
	if control&textNegate == 0 {
		return matches
	}
	if control&textOnlyValid != 0 {
		size = len(text)
	}
	return matches ^ (1<<size - 1)
}

func matchesAt(pattern, text []int32, i, size int, aggregation uint64) bool {
	switch aggregation {
	case textEqualAny, textRanges:
		step := 1 + int(bit(aggregation == textRanges))
		for j := 0; i < len(text) && j+step <= len(pattern); j += step {
			if pattern[j] <= text[i] && text[i] <= pattern[j+step-1] {
				return true
			}
		}
		return false
	case textEqualEach:
		if i < len(pattern) && i < len(text) {
			return pattern[i] == text[i]
		}
		return i >= len(pattern) && i >= len(text)
	}
	// A substring, which may run off the end of the vector.
	for j, character := range pattern[:min(len(pattern), size-i)] {
		if i+j >= len(text) || text[i+j] != character {
			return false
		}
	}
	return true
}
