package arm64

import (
	"errors"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// A frame is Linux's rt_sigframe, as far as it is filled in.
type frame struct {
	Info [128]byte
	// The ucontext starts here.
	_        [2]uint64
	AltStack [3]uint64
	Mask     uint64
	_        [16]uint64
	Machine  machineContext
}

// A machineContext is a sigcontext whose only record is that of the vector registers.
type machineContext struct {
	FaultAddress uint64
	// General holds X0 to X30, and SP.
	General     [32]uint64
	PC, PState  uint64
	_           uint64
	Magic, Size uint32
	FPSR, FPCR  uint32
	Vectors     [64]uint64
	_           [2]uint64 // an empty record ends the list
}

const (
	// frameSize includes the room that is reserved for other records.
	frameSize               = 4688
	contextOffset           = 128
	vectorMagic, vectorSize = 0x46508001, 528
)

var errBadFrame = errors.New("bad signal frame")

func saveContext(s *engine.State) machineContext {
	return machineContext{
		General: [32]uint64(s.R[:]), PC: s.PC, PState: getNZCV(s) << nzcvShift,
		Magic: vectorMagic, Size: vectorSize,
		FPSR: uint32(s.R[fpsr]), FPCR: uint32(s.R[fpcr]), Vectors: [64]uint64(s.R[v0:]),
	}
}

func (m *machineContext) restore(s *engine.State) {
	copy(s.R[:], m.General[:])
	copy(s.R[v0:], m.Vectors[:])
	s.PC, s.R[fpsr], s.R[fpcr], s.R[monitor] = m.PC, uint64(m.FPSR&fpsrBits), uint64(m.FPCR&fpcrBits), 0
	setNZCV(s, m.PState>>nzcvShift)
}

func enterHandler(c *engine.CPU, signal engine.Signal) error {
	top := signal.Stack
	if top == 0 {
		top = c.R[sp]
	}
	// Above the frame, a copy of FP and LR lets an unwinder walk through it.
	record := (top - 16) &^ 15
	start := record - frameSize
	f := frame{Info: signal.Info, AltStack: signal.AltStack, Mask: signal.Mask, Machine: saveContext(&c.State)}
	f.Machine.FaultAddress = signal.Address
	if err := c.Memory().Encode(record, c.R[fp:lr+1]); err != nil {
		return err
	}
	if err := c.Memory().Encode(start, &f); err != nil {
		return err
	}
	c.R[0], c.R[1], c.R[2] = signal.Number, start, start+contextOffset
	c.R[fp], c.R[lr], c.R[sp], c.R[monitor], c.PC = record, signal.Restorer, start, 0, signal.Handler
	return nil
}

func leaveHandler(c *engine.CPU) (mask uint64, err error) {
	var f frame
	if err := c.Memory().Decode(c.R[sp], &f); err != nil {
		return 0, err
	}
	if c.R[sp]%16 != 0 || f.Machine.Magic != vectorMagic || f.Machine.Size != vectorSize {
		return 0, errBadFrame
	}
	f.Machine.restore(&c.State)
	return f.Mask, nil
}
