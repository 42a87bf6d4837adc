package arm64

import (
	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/lanes"
)

// structureLayouts gives, by opcode, how many registers LD1 to LD4 fill, and whether
// their lanes alternate in memory.
var structureLayouts = map[uint64]struct {
	registers   uint64
	interleaved bool
}{
	0b0111: {1, false}, 0b1010: {2, false}, 0b0110: {3, false}, 0b0010: {4, false},
	0b1000: {2, true}, 0b0100: {3, true}, 0b0000: {4, true},
}

// loadStoreStructures translates LD1 to LD4 and ST1 to ST4 of whole registers.
func (i instruction) loadStoreStructures() bool {
	layout, ok := structureLayouts[i.field(15, 12)]
	t := transfer{size: 3 + i.field(30, 30), load: i.bit(22), vector: true}
	w := sized(i.field(11, 10))
	switch {
	case !ok || layout.interleaved && i.laneCount(w) == 1:
		return false
	case layout.interleaved:
		i.accessLanes(w, layout.registers, 0, i.laneCount(w))
		for k := range layout.registers {
			if t.load {
				i.clearUnused(i.listed(k))
			}
		}
	default:
		for k := range layout.registers {
			i.access(t, i.listed(k), at(i.orSP(rn), k<<t.size))
		}
	}
	i.stepStructure(layout.registers << t.size)
	return true
}

// loadStoreLane translates LD1 to LD4 and ST1 to ST4 of one lane, and LD1R to LD4R.
func (i instruction) loadStoreLane() bool {
	registers := i.field(13, 13)<<1 | i.field(21, 21) + 1
	size, offset := i.field(15, 14), i.field(30, 30)<<3|i.field(12, 10)
	replicates := size == 3
	switch {
	case replicates && (!i.bit(22) || i.bit(12)):
		return false
	case replicates:
		size, offset = i.field(11, 10), 0
	case size == 2 && i.bit(10):
		size, offset = 3, offset-1
	}
	if offset&ones(size) != 0 {
		return false
	}
	i.accessLanes(sized(size), registers, int(offset>>size), 1)
	for k := range registers {
		if replicates {
			i.takeLane(temp, i.listed(k), sized(size), 0)
			i.duplicate(i.listed(k), temp, sized(size))
		}
	}
	i.stepStructure(registers << size)
	return true
}

// listed returns a register of the list that starts at Rd.
func (i instruction) listed(k uint64) engine.Reg { return vectorAt(i.field(4, 0) + k) }

// accessLanes emits a transfer of count lanes of each register, which alternate in memory.
func (i instruction) accessLanes(w engine.Width, registers uint64, first, count int) {
	load, base, list, size := i.bit(22), i.orSP(rn), i.field(4, 0), int(w.Bits()/8)
	i.slowCall(int(registers)*count*integerWork, func(c *engine.CPU) {
		var buffer [64 + 16]byte
		data := buffer[:int(registers)*count*size]
		if load && !c.Check(c.Memory().Read(c.R[base], data)) {
			return
		}
		rest := buffer[:]
		for lane := first; lane < first+count; lane++ {
			for k := range registers {
				r := vectorAt(list + k)
				if load {
					lanes.Get(&c.State, r).With(w, lane, le.Uint64(rest)).Put(&c.State, r)
				} else {
					le.PutUint64(rest, element(&c.State, r, w, lane))
				}
				rest = rest[size:]
			}
		}
		if !load {
			c.Check(c.Memory().Write(c.R[base], data))
		}
	})
}

// stepStructure emits any post-index: Rm, or else the length of the transfer.
func (i instruction) stepStructure(length uint64) {
	switch base := i.orSP(rn); {
	case !i.bit(23):
	case i.source(rm) == zero:
		i.move(base, base, length)
	default:
		i.addScaled(engine.W64, base, base, i.source(rm), 0)
	}
}
