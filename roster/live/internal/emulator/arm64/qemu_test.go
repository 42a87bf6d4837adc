package arm64

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
)

var (
	seed    = flag.Uint64("seed", 1, "seed of the random instructions")
	batches = flag.Int("batches", 2, "how many batches of random instructions to compare with qemu")
)

const batchSize = 5000

// The address space of a trial. The code page is zeros, which are UDF, around the
// instructions. The driver lies beyond the reach of a branch.
const (
	codePage, codeStart = 0x100000, codePage + 0x800
	dataPage            = 0x180000
	driverStart         = 0x2a5a0000
	driverSize          = 0x10000
)

const sigill, sigtrap, sigbus, sigsegv = 4, 5, 7, 11

// A trial is one or two instructions, with the state that they start from.
type trial struct {
	Machine machineContext
	Code    [2]uint32
	Data    [memory.PageSize]byte
}

// An outcome is the signal that ended a trial, and the state by then.
type outcome struct {
	Frame frame
	Data  [memory.PageSize]byte
}

// omitted holds what qemu runs and the translator may refuse.
var omitted = []pattern{
	match(".00 11010110 ..... 010"),      // CRC32
	match("0.0 01110 111 ..... 1110 00"), // PMULL of 64 bits
	match("010 01110 0010100 001.. 10"),  // AES
	match("010 11110 0010100 000.. 10"),  // SHA
	match("010 11110 000 ..... 0... 00"), // SHA
	match("1101010100"),                  // other system instructions
	match(".. 001000"),                   // exclusives with odd or clashing registers
	match(".. 101.0 .. 1"),               // a pair loaded into one register, or over its base
	match(".. 111000 .. 0 ......... .1"), // a load over its base
}

// neverCompleted holds UDF, the other exceptions, and the identity registers.
var neverCompleted = []pattern{match("0000 0000"), match("11010100"), match("1101010100 1 11 000")}

// TestAgainstQEMU runs random instructions here and in qemu-user. They must end in
// the same state, and both must refuse the same ones.
func TestAgainstQEMU(t *testing.T) {
	qemu, err := exec.LookPath("qemu-aarch64")
	if err != nil {
		t.Skip("needs qemu-aarch64")
	}
	program := filepath.Join(t.TempDir(), "driver")
	if err := os.WriteFile(program, driver(t), 0o755); err != nil {
		t.Fatal(err)
	}
	g := generator{rand.New(rand.NewPCG(*seed, 0))}
	trials, failures := make([]trial, 0, batchSize), 0
	completed := make([]int, len(encodings))
	for range *batches {
		var ours []result
		var input bytes.Buffer
		for trials = trials[:0]; len(trials) < batchSize; {
			tr := g.trial()
			if r := tr.run(t); r.err != nil { // else it loops
				trials, ours = append(trials, tr), append(ours, r)
				input.Write(slices.Concat(encode(t, &tr.Machine), encode(t, tr.Code[:]), tr.Data[:]))
			}
		}
		for k, theirs := range runQEMU(t, qemu, program, input.Bytes()) {
			if problem := ours[k].differs(&trials[k], &theirs); problem != "" {
				t.Errorf("%08x with FPCR %#x: %s", trials[k].Code, trials[k].Machine.FPCR, problem)
				failures++
			}
			if failures == 40 {
				t.FailNow()
			}
			row := slices.IndexFunc(encodings, func(e encoding) bool { return e.matches(trials[k].Code[0]) })
			if row >= 0 && ours[k].machine.PC != codeStart {
				completed[row]++
			}
		}
	}
	// A row whose trials all fault or are refused has not been compared.
	for row, e := range encodings {
		if completed[row] < *batches*2 && !slices.ContainsFunc(neverCompleted, func(p pattern) bool { return p.matches(e.value) }) {
			t.Errorf("only %d trials of the encoding %08x were completed", completed[row], e.value)
		}
	}
}

func runQEMU(t *testing.T, qemu, program string, input []byte) []outcome {
	// A read from a file is never short.
	path := filepath.Join(filepath.Dir(program), "trials")
	if err := os.WriteFile(path, input, 0o644); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	cmd := exec.CommandContext(t.Context(), qemu, "-cpu", "cortex-a53", program)
	cmd.Stdin = file
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	outcomes := make([]outcome, 1+batchSize)
	for k := range outcomes {
		n, err := binary.Decode(output, le, &outcomes[k].Frame)
		if err != nil {
			t.Fatal(err)
		}
		output = output[n+copy(outcomes[k].Data[:], output[n:]):]
	}
	return outcomes[1:] // the first is the driver's own
}

// driver returns a program whose signal handler writes an outcome to stdout, reads
// the next trial from stdin, and returns into it.
func driver(t *testing.T) []byte {
	const (
		read, write, exit, sigaltstack, sigaction = 63, 64, 93, 132, 134
		settings, handler, entry                  = 0x200, 0x400, 0x800
		infoOnAltStack                            = 0x08000004
		inFrame                                   = 1 << 32 // marks an offset in the frame
	)
	var code []uint32
	call := func(number uint32, args ...int) {
		for r, arg := range args {
			if arg&inFrame != 0 {
				code = append(code, 0x91000260|uint32(arg)<<10|uint32(r)) // add xR, x19, #arg
				continue
			}
			// movz xR, #low; movk xR, #high, lsl #16
			code = append(code, 0xd2800000|uint32(arg&0xffff<<5|r), 0xf2a00000|uint32(arg>>16<<5|r))
		}
		code = append(code, 0xd2800008|number<<5, 0xd4000001) // mov x8, #number; svc #0
	}
	image := make([]byte, memory.PageSize)
	code = []uint32{0xaa0103f3} // mov x19, x1
	call(write, 1, inFrame, binary.Size(frame{}))
	call(write, 1, dataPage, memory.PageSize)
	call(read, 0, inFrame+binary.Size(frame{})-binary.Size(machineContext{}), binary.Size(machineContext{}))
	call(read, 0, codeStart, 8)
	call(read, 0, dataPage, memory.PageSize)
	code = append(code, 0xb4000040, 0xd65f03c0) // cbz x0, .+8; ret
	call(exit, 0)
	copy(image[handler:], encode(t, code))

	code = nil
	call(sigaltstack, driverStart+settings, 0)
	for _, signal := range []int{sigill, sigtrap, sigbus, sigsegv} {
		call(sigaction, signal, driverStart+settings+24, 0, 8)
	}
	copy(image[entry:], encode(t, code))
	copy(image[settings:], encode(t, []uint64{driverStart + memory.PageSize, 0, driverSize - memory.PageSize, driverStart + handler, infoOnAltStack}))

	const loaded, all = uint32(elf.PT_LOAD), uint32(elf.PF_R | elf.PF_W | elf.PF_X)
	segments := []elf.Prog64{
		{Type: loaded, Flags: all, Vaddr: codePage, Memsz: memory.PageSize},
		{Type: loaded, Flags: uint32(elf.PF_R | elf.PF_W), Vaddr: dataPage, Memsz: memory.PageSize},
		{Type: loaded, Flags: all, Vaddr: driverStart, Filesz: memory.PageSize, Memsz: driverSize},
	}
	header := elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_AARCH64), Version: 1,
		Entry: driverStart + entry, Phoff: 64, Ehsize: 64, Phentsize: 56, Phnum: uint16(len(segments)),
	}
	copy(image, slices.Concat(encode(t, header), encode(t, segments)))
	return image
}

// A result is an outcome of the translator's.
type result struct {
	err     error
	machine machineContext
	data    [memory.PageSize]byte
}

var sharedCPU = newCPU()

func (tr *trial) run(t *testing.T) (r result) {
	c := sharedCPU
	tr.Machine.restore(&c.State)
	load(t, c, tr.Code[:]...)
	if err := c.Memory().Write(dataPage, tr.Data[:]); err != nil {
		t.Fatal(err)
	}
	if err := halt.Catch(func() { r.err = c.Run() }); err != nil {
		t.Fatalf("%08x: %v", tr.Code, err)
	}
	if err := c.Memory().Read(dataPage, r.data[:]); err != nil {
		t.Fatal(err)
	}
	if errors.Is(r.err, engine.ErrSystemCall) {
		r.err = nil // it must not reach qemu
	}
	r.machine = saveContext(&c.State)
	return r
}

// differs describes how a result differs from qemu's, if it does.
func (r *result) differs(tr *trial, theirs *outcome) string {
	got, want, signal := &r.machine, &theirs.Frame.Machine, theirs.Frame.Info[0]
	_, refused := errors.AsType[*halt.UnsupportedError](r.err)
	fault, faulted := errors.AsType[*memory.Fault](r.err)
	switch {
	case signal == sigbus: // an unaligned branch or exclusive access
		return ""
	case faulted && got.PC>>55 != 0: // qemu drops the tag of an address
		return ""
	case refused && slices.ContainsFunc(omitted, func(p pattern) bool { return p.matches(tr.Code[got.PC/4%2]) }):
		return ""
	case got.PC != want.PC || faulted != (signal == sigsegv) || errors.Is(r.err, engine.ErrBreakpoint) != (signal == sigtrap):
		return fmt.Sprintf("got %q at %#x, want signal %d at %#x", r.err, got.PC, signal, want.PC)
	case refused || faulted && fault.Access != memory.Execute: // the registers that it loads are undefined
		return ""
	}
	var report bytes.Buffer
	compare := func(name string, before, got, want []uint64) {
		for k := range got {
			if got[k] != want[k] {
				fmt.Fprintf(&report, "\n%s[%d] was %#x, is %#x, want %#x", name, k, before[k], got[k], want[k])
			}
		}
	}
	status := func(m *machineContext) []uint64 {
		return []uint64{m.PState >> nzcvShift, uint64(m.FPSR), uint64(m.FPCR & fpcrBits)}
	}
	compare("general", tr.Machine.General[:], got.General[:], want.General[:])
	compare("vector halves", tr.Machine.Vectors[:], got.Vectors[:], want.Vectors[:])
	compare("NZCV, FPSR, FPCR", status(&tr.Machine), status(got), status(want))
	if r.data != theirs.Data {
		report.WriteString("\nmemory differs")
	}
	if report.Len() > 0 {
		n, m := tr.Code[0]>>rn%32, tr.Code[0]>>rm%32
		fmt.Fprintf(&report, "\nXn %#x, Xm %#x, Vn %#x, Vm %#x", tr.Machine.General[n], tr.Machine.General[m], tr.Machine.Vectors[2*n:][:2], tr.Machine.Vectors[2*m:][:2])
	}
	return report.String()
}
