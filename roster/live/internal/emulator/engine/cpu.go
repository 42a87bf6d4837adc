package engine

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
)

// State is all that a thread's processor holds. A copy of it is a snapshot.
type State struct {
	R  [256]uint64
	PC uint64
	// flags[1] takes what quiet operations would have set.
	flags [2]Flags
}

// Flags returns the condition flags.
func (s *State) Flags() *Flags { return &s.flags[0] }

// A CPU runs one thread.
type CPU struct {
	State
	Code *Cache
	// Fuel counts instructions down. Run returns at the end of the block that uses it up.
	Fuel int64
	// Ticks is what a cycle counter will read when Fuel is 0.
	Ticks int64

	raised error
}

// The instructions that call on the kernel.
var (
	ErrSystemCall = errors.New("system call")
	ErrIllegal    = errors.New("illegal instruction")
	ErrBreakpoint = errors.New("breakpoint")
	ErrDivide     = errors.New("division by zero or overflow")
)

// Unsupported ends the block with an instruction that stops the machine.
func (b *Builder) Unsupported(instruction string) {
	b.Raise(&halt.UnsupportedError{What: fmt.Sprintf("the instruction %s at %#x", instruction, b.PC)})
}

// Raise makes Run return err as soon as the current call ends.
func (c *CPU) Raise(err error) { c.raised = err }

// Check raises err unless it is nil, and reports whether it was.
func (c *CPU) Check(err error) bool {
	c.raised = err
	return err == nil
}

// Memory returns the thread's address space.
func (c *CPU) Memory() *memory.Space { return c.Code.space }

// Run returns nil once the fuel is spent. Otherwise it returns a [*memory.Fault]
// or what an instruction raised, and PC is that instruction's.
func (c *CPU) Run() error {
	code := c.Code
	if code.size > maxOps {
		code.reset()
	}
	op, err := code.find(c.PC)
	for op != nil {
		var link **Op
		op, link = c.interpret(op)
		if link == nil {
			op, err = c.step(op)
			continue
		}
		c.PC = code.exits[op.Aux].next
		if link == &op.taken {
			c.PC = code.exits[op.Aux].taken
		}
		if c.Fuel <= 0 {
			return nil
		}
		op, err = code.link(link, c.PC)
	}
	return err
}

// step does an operation that interpret leaves to it, and returns the next, or
// nil if Run is to return.
func (c *CPU) step(op *Op) (next *Op, err error) {
	code := c.Code
	switch op.Code {
	case call:
		code.calls[op.Aux](c)
		err, c.raised = c.raised, nil
	case jumpTo:
		return c.resume(c.R[op.A], op.count)
	case stale:
		return c.resume(code.origins[op.origin], op.count)
	default:
		err = c.access(*op)
	}
	if err != nil {
		c.PC = code.origins[op.origin]
		c.Fuel -= int64(op.count)
		return nil, err
	}
	return op.next, nil
}

func (c *CPU) resume(pc uint64, count uint8) (*Op, error) {
	c.PC = pc
	c.Fuel -= int64(count)
	if c.Fuel <= 0 {
		return nil, nil
	}
	return c.Code.find(pc)
}

var accessSizes = [...]int{
	Load8: 1, Load16: 2, Load32: 4, Load32Signed: 4, Load64: 8, Load128: 16,
	Store8: 1, Store16: 2, Store32: 4, Store64: 8, Store128: 16, Push: 8, Pop: 8,
}

// access does a load or store that the TLB could not serve. It takes a copy of the
// operation, which a store may make stale.
func (c *CPU) access(op Op) error {
	op.Code = op.Code.plain()
	var buffer [16]byte
	data := buffer[:accessSizes[op.Code]]
	address := c.address(&op)
	value := c.R[op.D] + uint64(op.Aux)
	switch op.Code {
	case Push:
		address, value = c.R[op.A]-8, c.R[op.D]+op.Imm
	case Pop:
		address = c.R[op.A]
	case Store128:
		value = c.R[op.D]
	}
	if Store8 <= op.Code && op.Code <= Push {
		binary.LittleEndian.PutUint64(buffer[:], value)
		binary.LittleEndian.PutUint64(buffer[8:], c.R[op.high()])
		err := c.Memory().Write(address, data)
		if err == nil && op.Code == Push {
			c.R[op.A] = address
		}
		return err
	}
	if err := c.Memory().Read(address, data); err != nil {
		return err
	}
	value = binary.LittleEndian.Uint64(buffer[:])
	switch op.Code {
	case Load32Signed:
		value = uint64(int32(value))
	case Load128:
		c.R[op.high()] = binary.LittleEndian.Uint64(buffer[8:])
	case Pop:
		c.R[op.A] += 8
	}
	c.R[op.D] = value
	return nil
}
