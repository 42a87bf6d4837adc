package amd64

import (
	"encoding/binary"

	x86 "golang.org/x/arch/x86/x86asm"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
)

func systemRules() rules {
	r := rules{
		x86.SYSCALL: raise(engine.ErrSystemCall),
		x86.UD1:     raise(engine.ErrIllegal),
		x86.UD2:     raise(engine.ErrIllegal),
		x86.HLT:     raise(&memory.Fault{}),
		x86.INT: func(in *instruction) {
			if in.Args[0] == x86.Imm(3) {
				in.Raise(engine.ErrBreakpoint)
			} else {
				in.refuse()
			}
		},
		x86.CPUID: always(identify),
		x86.RDTSC: always(func(c *engine.CPU) {
			ticks := uint64(c.Ticks - c.Fuel)
			c.R[rax], c.R[rdx] = engine.W32.Unsigned(ticks), ticks>>32
		}),
		x86.CLC:  always(func(c *engine.CPU) { setFlag(c, engine.Carry, false) }),
		x86.STC:  always(func(c *engine.CPU) { setFlag(c, engine.Carry, true) }),
		x86.CMC:  always(func(c *engine.CPU) { setFlag(c, engine.Carry, carry(c) == 0) }),
		x86.CLD:  always(func(c *engine.CPU) { c.R[otherFlags] &^= directionFlag }),
		x86.STD:  always(func(c *engine.CPU) { c.R[otherFlags] |= directionFlag }),
		x86.LAHF: always(func(c *engine.CPU) { c.R[rax] = c.R[rax]&^0xff00 | rflags(c)&0xff<<8 }),
		x86.SAHF: always(func(c *engine.CPU) { setRFLAGS(c, rflags(c)&^0xff|c.R[rax]>>8&0xff) }),
		x86.PUSHFQ: func(in *instruction) {
			in.Call(func(c *engine.CPU) { c.R[tempSource] = rflags(c) })
			in.push(tempSource, 0)
		},
		x86.POPFQ: func(in *instruction) {
			in.pop(tempSource)
			in.Call(func(c *engine.CPU) { setRFLAGS(c, c.R[tempSource]) })
		},
	}
	r.alike(func(*instruction) {}, x86.NOP, x86.PAUSE, x86.LFENCE, x86.MFENCE, x86.SFENCE, x86.CLFLUSH,
		x86.PREFETCHNTA, x86.PREFETCHT0, x86.PREFETCHT1, x86.PREFETCHT2, x86.PREFETCHW)
	return r
}

func raise(err error) func(*instruction) { return func(in *instruction) { in.Raise(err) } }

func always(f func(*engine.CPU)) func(*instruction) { return func(in *instruction) { in.Call(f) } }

// selectors holds the segment registers of every 64-bit Linux process. .NET
// saves them with each exception's context.
var selectors = map[x86.Arg]uint64{x86.CS: 0x33, x86.SS: 0x2b, x86.DS: 0, x86.ES: 0, x86.FS: 0, x86.GS: 0}

func readsSelector(inst *x86.Inst) bool {
	_, isSelector := selectors[inst.Args[1]]
	target, _ := inst.Args[0].(x86.Mem)
	return inst.Op == x86.MOV && isSelector && target.Segment != x86.GS
}

func moveSelector(in *instruction) {
	in.MemBytes = 2
	in.set(tempSource, selectors[in.Args[1]])
	in.write(in.Args[0], tempSource)
}

// Bits of RFLAGS.
const (
	constantFlags = 0x202
	directionFlag = 1 << 10
	// probedFlags show that there is a CPUID, by keeping what is written to them.
	probedFlags = 1<<18 | 1<<21
)

var statusBits = []struct {
	flag engine.Status
	bit  uint
}{{engine.Carry, 0}, {engine.Parity, 2}, {engine.IsZero, 6}, {engine.Negative, 7}, {engine.Overflow, 11}}

func rflags(c *engine.CPU) uint64 {
	value, status := constantFlags|c.R[otherFlags], c.Flags().Status()
	for _, s := range statusBits {
		value |= bit(status.Has(s.flag)) << s.bit
	}
	return value
}

func setRFLAGS(c *engine.CPU, value uint64) {
	var status engine.Status
	for _, s := range statusBits {
		status |= s.flag.When(value>>s.bit&1 != 0)
	}
	c.Flags().Set(status)
	c.R[otherFlags] = value & (directionFlag | probedFlags)
}

// The features of x86-64-v2. The level itself asks for MMX, which compilers never use.
const (
	basicFeatures = 1<<0 | 1<<4 | 1<<8 | 1<<15 | 1<<19 | 1<<23 | 1<<24 | 1<<25 | 1<<26 // x87, TSC, CX8, CMOV, CLFLUSH, MMX, FXSR, SSE, SSE2
	laterFeatures = 1<<0 | 1<<9 | 1<<13 | 1<<19 | 1<<20 | 1<<23                        // SSE3, SSSE3, CX16, SSE4.1, SSE4.2, POPCNT
)

func word(text string) uint32 { return binary.LittleEndian.Uint32([]byte(text)) }

// leaves holds EAX, EBX, ECX and EDX by leaf. glibc reads the features only of
// vendors that it knows, and AMD describes its caches most simply.
var leaves = map[uint32][4]uint32{
	0:          {7, word("Auth"), word("cAMD"), word("enti")},
	1:          {0x00800f12, 1<<16 | 8<<8, laterFeatures, basicFeatures},
	7:          {0, 1 << 9, 0, 0}, // fast REP MOVSB
	0x80000000: {0x80000008},
	0x80000001: {0, 0, 1 << 0, 1<<11 | 1<<20 | 1<<29},            // LAHF; SYSCALL, NX, long mode
	0x80000005: {0, 0, 32<<24 | 8<<16 | 64, 32<<24 | 8<<16 | 64}, // 32 KiB for data, and for code
	0x80000006: {0, 0, 512<<16 | 6<<12 | 64, 64<<18 | 8<<12 | 64},
	0x80000008: {48<<8 | 48},
}

func identify(c *engine.CPU) {
	leaf := leaves[uint32(c.R[rax])]
	for i, r := range []engine.Reg{rax, rbx, rcx, rdx} {
		c.R[r] = uint64(leaf[i])
	}
}
