package engine

import (
	"debug/elf"
)

// An Architecture is what a kernel must know of a front end.
type Architecture struct {
	// Name is what uname reports.
	Name    string
	Machine elf.Machine
	// Capabilities is AT_HWCAP.
	Capabilities uint64
	Translate    Translator
	// Reset gives a zero state the values that a program starts with.
	Reset func(*State)

	// Stack and Thread hold the stack pointer and the thread pointer.
	Stack, Thread Reg
	// A system call takes its Number and Arguments from these, and leaves its Result.
	Number, Result Reg
	Arguments      [6]Reg
	// SystemCallLength is that of the instruction, in bytes.
	SystemCallLength uint64

	// EnterHandler saves the state in a frame as Linux lays it out, and calls a handler.
	EnterHandler func(*CPU, Signal) error
	// LeaveHandler restores the state for rt_sigreturn, and returns the saved mask.
	LeaveHandler func(*CPU) (mask uint64, err error)
	// SignalReturn is code that calls rt_sigreturn, for handlers that name none.
	SignalReturn []byte
}

// A Signal is one on its way to a handler.
type Signal struct {
	Number            uint64
	Handler, Restorer uint64
	// Stack is where the frame ends. It is 0 for the stack that is in use.
	Stack uint64
	// Info is a siginfo_t, and AltStack the stack_t of sigaltstack.
	Info     [128]byte
	AltStack [3]uint64
	// Mask holds the signals to block once the handler returns.
	Mask uint64
	// Address is that of a fault.
	Address uint64
}
