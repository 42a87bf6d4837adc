package amd64

import (
	"math/big"
	"math/bits"

	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/lanes"
)

// An fpu is a processor seen as its x87. Its stack is kept in order from ST(0),
// so a push or a pop moves all of it.
type fpu struct{ *engine.CPU }

// Fields of the status word.
const (
	statusC0  = 1 << 8
	statusC1  = 1 << 9
	statusC2  = 1 << 10
	statusC3  = 1 << 14
	statusTop = 11 // the first of three bits
)

func resetFloatingPoint(s *engine.State) {
	s.R[mxcsr] = 0x1f80
	resetX87(s)
}

func resetX87(s *engine.State) { s.R[x87Control], s.R[x87Status], s.R[x87Valid] = 0x37f, 0, 0 }

func (f fpu) top() int { return int(f.R[x87Status] >> statusTop & 7) }

func (f fpu) isEmpty(i int) bool { return f.R[x87Valid]>>i&1 == 0 }

func (f fpu) peek(i int) extended {
	v := lanes.Get(&f.State, st0+2*engine.Reg(i))
	return extended{v.Low, uint16(v.High)}
}

func (f fpu) get(i int) extended {
	if f.isEmpty(i) {
		halt.Unsupported("reading an empty x87 register")
	}
	return f.peek(i)
}

func (f fpu) put(i int, e extended) {
	lanes.Vector{Low: e.Significand, High: uint64(e.SignExponent)}.Put(&f.State, st0+2*engine.Reg(i))
	f.R[x87Valid] |= 1 << i
}

// rotate makes ST(n) the top.
func (f fpu) rotate(n int) {
	stack := f.R[st0 : st0+16]
	before := [16]uint64(stack)
	copy(stack[copy(stack, before[2*n:]):], before[:])
	f.R[x87Valid] = uint64(bits.RotateLeft8(uint8(f.R[x87Valid]), -n))
	f.R[x87Status] ^= uint64(f.top()^(f.top()+n)%8) << statusTop
}

func (f fpu) push(e extended) {
	if !f.isEmpty(7) {
		halt.Unsupported("a ninth value on the x87 stack")
	}
	f.rotate(7)
	f.put(0, e)
}

func (f fpu) pop(count int) {
	f.R[x87Valid] &^= 1<<count - 1
	f.rotate(count)
}

func (f fpu) rounding() big.RoundingMode { return roundingOf(f.R[x87Control] >> 10) }

func (f fpu) setCondition(c3, c2, c1, c0 bool) {
	f.R[x87Status] &^= statusC3 | statusC2 | statusC1 | statusC0
	f.R[x87Status] |= bit(c3)*statusC3 | bit(c2)*statusC2 | bit(c1)*statusC1 | bit(c0)*statusC0
}

// physicalValid is x87Valid as saved states have it: by register, not by place in the stack.
func (f fpu) physicalValid() uint8 { return bits.RotateLeft8(uint8(f.R[x87Valid]), f.top()) }

func (f fpu) load(control, status uint16, physicalValid uint8) {
	f.R[x87Control], f.R[x87Status] = uint64(control), uint64(status)
	f.R[x87Valid] = uint64(bits.RotateLeft8(physicalValid, -f.top()))
}

// floatState is the part of FXSAVE's area that it uses.
type floatState struct {
	Control, Status  uint16
	Valid            uint8
	_                [19]byte
	MXCSR, MXCSRMask uint32
	Stack            [16]uint64
	Vectors          [32]uint64
}

const floatStateSize = 512

func saveFloatState(c *engine.CPU, address uint64) error {
	return c.Memory().Encode(address, &floatState{
		Control: uint16(c.R[x87Control]), Status: uint16(c.R[x87Status]), Valid: fpu{c}.physicalValid(),
		MXCSR: uint32(c.R[mxcsr]), MXCSRMask: 0xffff, Stack: [16]uint64(c.R[st0:]), Vectors: [32]uint64(c.R[xmm0:]),
	})
}

func restoreFloatState(c *engine.CPU, address uint64) error {
	var s floatState
	if err := c.Memory().Decode(address, &s); err != nil {
		return err
	}
	fpu{c}.load(s.Control, s.Status, s.Valid)
	c.R[mxcsr] = uint64(s.MXCSR)
	copy(c.R[st0:], s.Stack[:])
	copy(c.R[xmm0:], s.Vectors[:])
	return nil
}

// An environment is what FNSTENV saves. Tags has two bits for each register, both
// set if it is empty.
type environment struct {
	Control, Status, Tags uint32
	_                     [4]uint32
}

func saveEnvironment(c *engine.CPU, address uint64) error {
	e := environment{Control: uint32(c.R[x87Control]), Status: uint32(c.R[x87Status])}
	for i := range 8 {
		e.Tags |= uint32(^fpu{c}.physicalValid()>>i&1) * 3 << (2 * i)
	}
	return c.Memory().Encode(address, &e)
}

func restoreEnvironment(c *engine.CPU, address uint64) error {
	var e environment
	if err := c.Memory().Decode(address, &e); err != nil {
		return err
	}
	var valid uint8
	for i := range 8 {
		valid |= uint8(bit(e.Tags>>(2*i)&3 != 3)) << i
	}
	f := fpu{c}
	f.rotate((int(e.Status>>statusTop) - f.top()) & 7)
	f.load(uint16(e.Control), uint16(e.Status), valid)
	return nil
}

// atAddress returns the rule for an instruction that works on a block of memory.
func atAddress(f func(c *engine.CPU, address uint64) error) func(*instruction) {
	return func(in *instruction) {
		in.Emit(in.access(engine.Address, tempAddress, in.Args[0]))
		in.Call(func(c *engine.CPU) {
			c.Fuel -= bigWork
			c.Raise(f(c, c.R[tempAddress]))
		})
	}
}

func floatStateRules() rules {
	r := rules{
		x86.LDMXCSR: func(in *instruction) { in.read(in.Args[0], mxcsr) },
		x86.STMXCSR: func(in *instruction) { in.write(in.Args[0], mxcsr) },
		x86.FLDCW:   func(in *instruction) { in.read(in.Args[0], x87Control) },
		x86.FNSTCW:  func(in *instruction) { in.write(in.Args[0], x87Control) },
		x86.FNSTSW:  func(in *instruction) { in.write(in.Args[0], x87Status) },
		x86.FNSTENV: atAddress(saveEnvironment),
		x86.FLDENV:  atAddress(restoreEnvironment),
		x86.FNCLEX:  always(func(c *engine.CPU) { c.R[x87Status] &= 0x7f00 }),
		x86.FNINIT:  always(func(c *engine.CPU) { resetX87(&c.State) }),
		x86.EMMS:    func(in *instruction) { in.set(x87Valid, 0) },
	}
	r.alike(atAddress(saveFloatState), x86.FXSAVE, x86.FXSAVE64)
	r.alike(atAddress(restoreFloatState), x86.FXRSTOR, x86.FXRSTOR64)
	r.alike(func(*instruction) {}, x86.FWAIT, x86.FNOP)
	return r
}
