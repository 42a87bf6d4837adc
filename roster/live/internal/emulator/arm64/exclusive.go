package arm64

import (
	"bytes"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/lanes"
)

var errUnalignedExclusive = &halt.UnsupportedError{What: "an exclusive store across two pages"}

// loadStoreOrdered translates LDAR and STLR. One processor keeps every access in order.
func (i instruction) loadStoreOrdered() bool {
	t := transfer{size: i.field(31, 30), load: i.bit(22)}
	i.access(t, i.transferred(t, rd), at(i.orSP(rn), 0))
	return true
}

func (i instruction) clearExclusive() bool {
	i.set(monitor, 0)
	return true
}

// loadStoreExclusive translates LDXR and STXR, and their pair and ordered forms.
func (i instruction) loadStoreExclusive() bool {
	size, pair, base := i.field(31, 30), i.field(21, 21), i.orSP(rn)
	if !i.bit(22) {
		return i.storeExclusive(sized(size), 1<<(size+pair))
	}
	i.access(transfer{size: size + pair, load: true}, monitored, at(base, 0))
	i.move(monitor, base, 1)
	i.takeLane(i.target(rd), monitored, sized(size), 0)
	if pair != 0 {
		i.takeLane(i.target(ra), monitored, sized(size), 1)
	}
	return i.source(rm) == zero && (pair == 0 || i.source(rd) != i.source(ra))
}

// storeExclusive emits a store that succeeds if memory still holds what was loaded.
// Another thread may have run since, and only one that put the same value back
// goes unnoticed.
func (i instruction) storeExclusive(w engine.Width, length int) bool {
	failed, base, first, second := i.target(rm), i.orSP(rn), i.source(rd), i.source(ra)
	i.Call(func(c *engine.CPU) {
		address, outcome := c.R[base], uint64(1)
		if c.R[monitor] == address+1 {
			memory, err := c.Memory().Writable(address, uint64(length))
			if !c.Check(err) {
				return
			}
			if len(memory) < length {
				c.Raise(errUnalignedExclusive)
				return
			}
			if loaded := lanes.Get(&c.State, monitored).Bytes(); bytes.Equal(memory, loaded[:length]) {
				stored := lanes.Vector{Low: c.R[first]}.With(w, 1, c.R[second]).Bytes()
				copy(memory, stored[:])
				outcome = 0
			}
		}
		c.R[failed], c.R[monitor] = outcome, 0
	})
	return failed != base && failed != first && failed != second
}
