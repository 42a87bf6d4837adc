package amd64

import (
	"slices"

	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
)

// A stringOp is one of the instructions that walk memory with RSI and RDI.
type stringOp struct {
	// Without a source or a target in memory, the accumulator stands in.
	fromMemory, toMemory bool
	compares             bool
	size                 uint64
}

func stringRules() rules {
	r := rules{}
	for op, bySize := range map[stringOp][4]x86.Op{
		{fromMemory: true, toMemory: true}:                 {x86.MOVSB, x86.MOVSW, x86.MOVSD, x86.MOVSQ},
		{toMemory: true}:                                   {x86.STOSB, x86.STOSW, x86.STOSD, x86.STOSQ},
		{fromMemory: true}:                                 {x86.LODSB, x86.LODSW, x86.LODSD, x86.LODSQ},
		{fromMemory: true, toMemory: true, compares: true}: {x86.CMPSB, x86.CMPSW, x86.CMPSD, x86.CMPSQ},
		{toMemory: true, compares: true}:                   {x86.SCASB, x86.SCASW, x86.SCASD, x86.SCASQ},
	} {
		for i, mnemonic := range bySize {
			op.size = 1 << i
			r[mnemonic] = op.translate
		}
	}
	return r
}

func (in *instruction) hasPrefix(p x86.Prefix) bool {
	return slices.ContainsFunc(in.Prefix[:], func(other x86.Prefix) bool { return other&0xff == p })
}

// translate makes a repeated instruction branch to itself, so that it can be
// interrupted as on the processor.
func (op stringOp) translate(in *instruction) {
	whileEqual, whileUnequal := in.hasPrefix(x86.PrefixREP), in.hasPrefix(x86.PrefixREPN)
	switch {
	case in.AddrSize != 64 || in.hasPrefix(x86.PrefixFS) || whileEqual && whileUnequal:
		in.refuse()
	case !whileEqual && !whileUnequal:
		in.Call(func(c *engine.CPU) { c.Raise(op.step(c)) })
	default:
		in.Call(func(c *engine.CPU) {
			if c.R[rcx] != 0 {
				c.Raise(op.repeat(c))
			}
			c.R[tempExtra] = bit(c.R[rcx] != 0 && (!op.compares || c.Flags().Holds(engine.IfEqual) == whileEqual))
		})
		in.BranchIfAny(tempExtra, 1, in.PC, in.next())
	}
}

// step does one element.
func (op stringOp) step(c *engine.CPU) error {
	w := engine.WidthOf(int(op.size))
	value, err := c.R[rax], error(nil)
	if op.fromMemory {
		if value, err = c.Memory().Load(c.R[rsi], op.size); err != nil {
			return err
		}
	}
	switch {
	case op.compares:
		var other uint64
		if other, err = c.Memory().Load(c.R[rdi], op.size); err == nil {
			c.Flags().SetDifference(value, other, w)
		}
	case op.toMemory:
		err = c.Memory().Store(c.R[rdi], op.size, value)
	default:
		assign(c, rax, w, value)
	}
	if err == nil {
		op.advance(c, op.size)
	}
	return err
}

func (op stringOp) advance(c *engine.CPU, bytes uint64) {
	if c.R[otherFlags]&directionFlag != 0 {
		bytes = -bytes
	}
	if op.fromMemory {
		c.R[rsi] += bytes
	}
	if op.toMemory {
		c.R[rdi] += bytes
	}
}

// repeat does at least one element, and up to a page of a plain copy or fill.
func (op stringOp) repeat(c *engine.CPU) error {
	count := min(c.R[rcx], (memory.PageSize-c.R[rdi]%memory.PageSize)/op.size)
	if op.fromMemory {
		// An overlapping copy must see what it has written.
		count = min(count, (memory.PageSize-c.R[rsi]%memory.PageSize)/op.size, (c.R[rdi]-c.R[rsi])/op.size)
	}
	if count == 0 || op.compares || !op.toMemory || c.R[otherFlags]&directionFlag != 0 {
		err := op.step(c)
		c.R[rcx] -= bit(err == nil)
		return err
	}
	target, err := c.Memory().Writable(c.R[rdi], count*op.size)
	if err != nil {
		return err
	}
	if op.fromMemory {
		err = c.Memory().Read(c.R[rsi], target)
	} else {
		fill(target, c.R[rax], op.size)
	}
	if err == nil {
		op.advance(c, count*op.size)
		c.R[rcx] -= count
		c.Fuel -= int64(len(target) / 64)
	}
	return err
}

func fill(target []byte, value, size uint64) {
	for i := range size {
		target[i] = byte(value >> (8 * i))
	}
	for done := int(size); done < len(target); done *= 2 {
		copy(target[done:], target[:done])
	}
}
