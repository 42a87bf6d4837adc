// Package arm64 translates the AArch64 instructions of Linux user programs for
// the engine. The processor is an ARMv8.0-A with floating point and Advanced
// SIMD, and without the optional CRC and cryptographic instructions.
//
// Names of fields and groups follow the Arm Architecture Reference Manual. To
// add an instruction, add a row to [encodings] or to a table of operations.
package arm64

import (
	"debug/elf"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
)

// The bits of AT_HWCAP.
const (
	hasFloat    = 1 << 0
	hasSIMD     = 1 << 1
	hasIdentity = 1 << 11
)

// Architecture describes AArch64 to the kernel.
var Architecture = engine.Architecture{
	Name:         "aarch64",
	Machine:      elf.EM_AARCH64,
	Capabilities: hasFloat | hasSIMD | hasIdentity,
	Translate:    translate,
	Reset:        reset,

	Stack:            sp,
	Thread:           tpidr,
	Number:           8,
	Result:           0,
	Arguments:        [6]engine.Reg{0, 1, 2, 3, 4, 5},
	SystemCallLength: instructionSize,

	EnterHandler: enterHandler,
	LeaveHandler: leaveHandler,
	SignalReturn: []byte{0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4}, // mov x8, #139; svc #0
}

// X0 to X30 are the engine's registers 0 to 30. These follow.
const (
	fp engine.Reg = 29 + iota
	lr
	sp
	tpidr
	fpcr
	fpsr
	// discard takes what is written to the zero register.
	discard
	// one and allOnes hold 1 and -1.
	one
	allOnes
	// temp lasts for one instruction.
	temp
	// monitor is one more than the address of the last exclusive load, or else 0.
	monitor
	// monitored is the vector that that load read.
	monitored

	v0 engine.Reg = 64
	// scratch is the first of four vectors that last for one instruction.
	scratch = v0 + 2*32
	zero    = engine.Zero
)

func reset(s *engine.State) {
	s.R[one], s.R[allOnes] = 1, ^uint64(0)
	setNZCV(s, 0)
}
