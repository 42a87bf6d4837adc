package kernel

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

// The layout of a process. It is never randomised.
const (
	programBase = 0x5555_5555_0000
	mappingsTop = 0x7f80_0000_0000
	stackTop    = 0x7ffc_0000_0000
	stackSize   = 8 << 20
	// signalReturnPage holds the architecture's SignalReturn.
	signalReturnPage = 0x7ffd_0000_0000
)

// An elfFile is a program whose headers have been checked. The image's own
// dynamic linker does all but the first mappings.
type elfFile struct {
	node *overlay.Node
	elf.Header64
	segments    []elf.Prog64
	interpreter string
	// low and high bound the segments.
	low, high word
}

func (t *thread) readELF(node *overlay.Node) *elfFile {
	const maxHeaders = 1000
	f := &elfFile{node: node, low: memory.Top}
	read := func(offset word, data any) {
		failIf(offset > word(node.Size()), errno.ENOEXEC)
		err := binary.Read(io.NewSectionReader(node.Content(), int64(offset), node.Size()), binary.LittleEndian, data)
		failIf(err != nil, errno.ENOEXEC)
	}
	read(0, &f.Header64)
	failIf(string(f.Ident[:6]) != elf.ELFMAG+"\x02\x01" || elf.Machine(f.Machine) != t.k.config.Architecture.Machine, errno.ENOEXEC)
	failIf(elf.Type(f.Type) != elf.ET_EXEC && elf.Type(f.Type) != elf.ET_DYN, errno.ENOEXEC)
	failIf(int(f.Phentsize) != binary.Size(elf.Prog64{}) || f.Phnum > maxHeaders, errno.ENOEXEC)
	headers := make([]elf.Prog64, f.Phnum)
	read(f.Phoff, headers)
	for _, h := range headers {
		switch elf.ProgType(h.Type) {
		case elf.PT_INTERP:
			failIf(h.Filesz > maxPath, errno.ENOEXEC)
			name := make([]byte, h.Filesz)
			read(h.Off, name)
			f.interpreter, _, _ = strings.Cut(string(name), "\x00")
		case elf.PT_LOAD:
			failIf(max(h.Vaddr, h.Memsz, h.Off) >= memory.Top/8 || h.Filesz > h.Memsz || (h.Vaddr-h.Off)%memory.PageSize != 0, errno.ENOEXEC)
			f.segments = append(f.segments, h)
			f.low, f.high = min(f.low, memory.RoundDown(h.Vaddr)), max(f.high, memory.RoundUp(h.Vaddr+h.Memsz))
		}
	}
	failIf(f.low >= f.high || elf.Type(f.Type) == elf.ET_EXEC && f.low < memory.Bottom, errno.ENOEXEC)
	return f
}

// mapELF maps a file at base if it can be moved, and returns how far it was.
func (t *thread) mapELF(f *elfFile, base word) (bias word) {
	if elf.Type(f.Type) == elf.ET_DYN {
		bias = base - f.low
	}
	for _, s := range f.segments {
		flags := elf.ProgFlag(s.Flags)
		protection := memory.Protection(when(flags&elf.PF_R != 0, word(memory.Read)) |
			when(flags&elf.PF_W != 0, word(memory.Write)) | when(flags&elf.PF_X != 0, word(memory.Execute)))
		start, fileEnd := memory.RoundDown(bias+s.Vaddr), bias+s.Vaddr+s.Filesz
		if s.Filesz > 0 {
			t.memory().Map(memory.Region{
				Start: start, End: memory.RoundUp(fileEnd), Protection: protection,
				File: f.node.Content(), Offset: memory.RoundDown(s.Off), Name: f.node.Path(),
			})
			start = memory.RoundUp(fileEnd)
			if s.Memsz > s.Filesz && protection&memory.Write != 0 {
				t.zero(fileEnd, start-fileEnd)
			}
		}
		if end := memory.RoundUp(bias + s.Vaddr + s.Memsz); start < end {
			t.memory().Map(memory.Region{Start: start, End: end, Protection: protection})
		}
	}
	return bias
}

// headersAddress returns where the program headers lie, before any bias.
func (f *elfFile) headersAddress() word {
	for _, s := range f.segments {
		if s.Off <= f.Phoff && f.Phoff < s.Off+s.Filesz {
			return s.Vaddr + f.Phoff - s.Off
		}
	}
	return 0
}

// start fills an empty address space, and points the thread at its entry.
func (t *thread) start(main, interpreter *elfFile, name string, args, env []string) {
	arch := t.k.config.Architecture
	bias := t.mapELF(main, programBase)
	t.image.breakStart, t.image.breakEnd = bias+main.high, bias+main.high
	entry, interpreterBias := bias+main.Entry, word(0)
	if interpreter != nil {
		interpreterBias = t.mapELF(interpreter, mappingsTop-(interpreter.high-interpreter.low))
		entry = interpreterBias + interpreter.Entry
	}
	trampoline := t.k.pool.NewFile(strings.NewReader(string(arch.SignalReturn)), int64(len(arch.SignalReturn)))
	t.memory().Map(memory.Region{Start: signalReturnPage, End: signalReturnPage + memory.PageSize, Protection: memory.Execute, File: trampoline})
	t.memory().Map(memory.Region{Start: stackTop - stackSize, End: stackTop, Protection: memory.Read | memory.Write, Name: "[stack]"})

	top := word(stackTop - 8)
	push := func(text string) word {
		top -= word(len(text)) + 1
		t.copyOut(top, []byte(text))
		return top
	}
	pushAll := func(texts []string) (pointers []word, extent [2]word) {
		pointers, extent[1] = make([]word, len(texts)+1), top
		for i, text := range slices.Backward(texts) {
			pointers[i] = push(text)
		}
		extent[0] = top
		return pointers, extent
	}
	nameAddress := push(name)
	envp, environment := pushAll(env)
	argv, arguments := pushAll(args)
	t.image.arguments, t.image.environment = arguments, environment
	auxiliary := []word{
		3, bias + main.headersAddress(), // AT_PHDR
		4, word(main.Phentsize), // AT_PHENT
		5, word(main.Phnum), // AT_PHNUM
		6, memory.PageSize, // AT_PAGESZ
		7, interpreterBias, // AT_BASE
		9, bias + main.Entry, // AT_ENTRY
		11, word(t.uid), 12, word(t.uid), 13, word(t.gid), 14, word(t.gid), // AT_UID to AT_EGID
		15, push(arch.Name), // AT_PLATFORM
		16, arch.Capabilities, // AT_HWCAP
		17, ticksPerSecond, // AT_CLKTCK
		23, 0, // AT_SECURE
		25, push(string(t.k.randomBytes(16))), // AT_RANDOM
		31, nameAddress, // AT_EXECFN
		0, 0,
	}
	vector := slices.Concat([]word{word(len(args))}, argv, envp, auxiliary)
	top = (top - 8*word(len(vector))) &^ 15
	t.copyOut(top, vector)

	t.cpu.State = engine.State{PC: entry}
	arch.Reset(&t.cpu.State)
	t.cpu.R[arch.Stack] = top
}
