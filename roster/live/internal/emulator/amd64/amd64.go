// Package amd64 translates x86-64-v2, with x87, for the engine.
//
// It leaves out what no Linux program depends on: the auxiliary carry, faults on
// misaligned vectors, and the sticky flags of floating-point exceptions. An
// instruction that it does not know, MMX and AVX among them, stops the machine.
package amd64

import (
	"bytes"
	"debug/elf"
	"fmt"
	"slices"
	"sync"

	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// The registers. The first sixteen have the processor's own numbers.
const (
	rax engine.Reg = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15

	fsBase
	// otherFlags holds the bits of RFLAGS that the engine does not.
	otherFlags
	mxcsr
	x87Control
	x87Status
	// x87Valid has a bit for each of ST(0) to ST(7) that is not empty.
	x87Valid

	// Temporaries hold an instruction's operands.
	tempTarget
	tempSource
	tempExtra
	tempAddress

	// These take two registers each.
	tempVector engine.Reg = 30
	xmm0       engine.Reg = 32
	st0        engine.Reg = 64
)

// Architecture describes x86-64 to the kernel.
var Architecture = engine.Architecture{
	Name:             "x86_64",
	Machine:          elf.EM_X86_64,
	Capabilities:     basicFeatures,
	Translate:        translate,
	Reset:            resetFloatingPoint,
	Stack:            rsp,
	Thread:           fsBase,
	Number:           rax,
	Result:           rax,
	Arguments:        [6]engine.Reg{rdi, rsi, rdx, r10, r8, r9},
	SystemCallLength: 2,
	EnterHandler:     enterHandler,
	LeaveHandler:     leaveHandler,
	SignalReturn:     []byte{0xb8, 15, 0, 0, 0, 0x0f, 0x05}, // mov eax, 15; syscall
}

// An instruction is one that is being translated.
type instruction struct {
	*engine.Builder
	x86.Inst
}

// next returns the address that follows the instruction.
func (in *instruction) next() uint64 { return in.PC + uint64(in.Len) }

// refuse stops the machine at a form of the instruction that is not emulated.
func (in *instruction) refuse() { in.Unsupported(x86.IntelSyntax(in.Inst, in.PC, nil)) }

// rules say how to translate the mnemonics of one family.
type rules map[x86.Op]func(*instruction)

// translators holds every family's rules, by mnemonic.
var translators = sync.OnceValue(func() []func(*instruction) {
	all := make([]func(*instruction), x86.XTEST+1)
	for _, family := range []rules{
		moveRules(), arithmeticRules(), bitRules(), controlRules(), stringRules(), systemRules(),
		vectorMoveRules(), packedRules(), shuffleRules(), textRules(), floatRules(), convertRules(),
		x87Rules(), floatStateRules(),
	} {
		for mnemonic, rule := range family {
			all[mnemonic] = rule
		}
	}
	return all
})

func translate(b *engine.Builder, code []byte) int {
	const longest = 15
	if length := shadowStackHint(code); length > 0 {
		return length
	}
	inst, err := x86.Decode(code, 64)
	if err != nil || inst.Op == 0 {
		if len(code) < longest {
			return 0
		}
		b.Unsupported(fmt.Sprintf("%x", code[:longest]))
		return 1
	}
	in := &instruction{b, inst}
	switch {
	case isKnown(&in.Inst):
		translators()[in.Op](in)
	case readsSelector(&in.Inst):
		moveSelector(in)
	default:
		in.refuse()
	}
	return in.Len
}

// shadowStackHint returns the length of an ENDBR or RDSSP, which the decoder does
// not know, and which do nothing without a shadow stack.
func shadowStackHint(code []byte) int {
	rest, found := bytes.CutPrefix(code, []byte{0xf3})
	if found && len(rest) > 0 && x86.Prefix(rest[0]).IsREX() {
		rest = rest[1:]
	}
	if found && len(rest) >= 3 && rest[0] == 0x0f && rest[1] == 0x1e && rest[2] >= 0xc0 {
		return len(code) - len(rest) + 3
	}
	return 0
}

// memoryOnly holds instructions of which the decoder accepts forms that no processor has.
var memoryOnly = []x86.Op{x86.MOVHPD, x86.MOVLPD, x86.MOVHPS, x86.MOVLPS}

// isKnown also refuses MMX, segment and system registers, and the GS segment.
func isKnown(inst *x86.Inst) bool {
	for _, arg := range inst.Args {
		switch arg := arg.(type) {
		case x86.Reg:
			if arg > x86.R15 && !isVector(arg) && (arg < x86.F0 || arg > x86.F7) {
				return false
			}
		case x86.Mem:
			if arg.Segment == x86.GS {
				return false
			}
		}
	}
	if slices.Contains(memoryOnly, inst.Op) && !isMemory(inst.Args[0]) && !isMemory(inst.Args[1]) {
		return false
	}
	return int(inst.Op) < len(translators()) && translators()[inst.Op] != nil
}
