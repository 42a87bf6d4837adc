package amd64

import (
	"encoding/binary"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// A signalFrame is Linux's struct rt_sigframe.
type signalFrame struct {
	Return       uint64
	Flags, Link  uint64
	AltStack     [3]uint64
	Registers    [16]uint64
	PC, RFLAGS   uint64
	_            [4]uint64
	FaultAddress uint64
	FloatState   uint64
	_            [8]uint64
	Mask         uint64
	Info         [128]byte
}

// savedRegisters is their order in a frame.
var savedRegisters = [16]engine.Reg{r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp}

// redZone is the stack that a function may use without reserving it.
const redZone = 128

func enterHandler(c *engine.CPU, s engine.Signal) error {
	if s.Stack == 0 {
		s.Stack = c.R[rsp] - redZone
	}
	frame := signalFrame{
		Return: s.Restorer, AltStack: s.AltStack, PC: c.PC, RFLAGS: rflags(c),
		FaultAddress: s.Address, FloatState: (s.Stack - floatStateSize) &^ 63, Mask: s.Mask, Info: s.Info,
	}
	for i, r := range savedRegisters {
		frame.Registers[i] = c.R[r]
	}
	size := uint64(binary.Size(frame))
	at := (frame.FloatState-size)&^15 - 8 // as after a call
	if err := saveFloatState(c, frame.FloatState); err != nil {
		return err
	}
	if err := c.Memory().Encode(at, frame); err != nil {
		return err
	}
	resetFloatingPoint(&c.State)
	c.R[otherFlags] &^= directionFlag
	c.R[rdi], c.R[rsi], c.R[rdx], c.R[rax] = s.Number, at+size-uint64(len(s.Info)), at+8, 0
	c.R[rsp], c.PC = at, s.Handler
	return nil
}

func leaveHandler(c *engine.CPU) (mask uint64, err error) {
	var frame signalFrame
	if err := c.Memory().Decode(c.R[rsp]-8, &frame); err != nil {
		return 0, err
	}
	for i, r := range savedRegisters {
		c.R[r] = frame.Registers[i]
	}
	c.PC = frame.PC
	setRFLAGS(c, frame.RFLAGS)
	return frame.Mask, restoreFloatState(c, frame.FloatState)
}
