package amd64

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	x86 "golang.org/x/arch/x86/x86asm"
	"golang.org/x/sys/cpu"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/elftest"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
)

var (
	seed    = flag.Uint64("seed", 1, "seed of the random instructions")
	batches = flag.Int("batches", 4, "how many batches of random instructions to compare with the processor")
)

const batchSize = 5000

func TestAgainstTheProcessor(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" || !cpu.X86.HasBMI1 {
		t.Skip("needs Linux on a recent x86-64")
	}
	g := newGenerator(*seed)
	failures := map[x86.Op]int{}
	for range *batches {
		var trials []*trial
		var emulated []snapshot
		m := newTestMachine()
		for len(trials) < batchSize {
			address := elftest.Base + uint64(len(trials))*snapshotSize
			trial := g.trial(address)
			if after, ok := m.run(t, trial, address); ok {
				trials, emulated = append(trials, trial), append(emulated, after)
			}
		}
		for i, native := range runNatively(t, trials, 0) {
			trial := trials[i]
			if difference := trial.compare(native, emulated[i]); difference != "" {
				op := trial.insts[0].Op
				if failures[op]++; failures[op] == 1 {
					t.Errorf("%v (%x), MXCSR %#x, x87 control %#x (-processor +emulator):\n%s", trial.insts, trial.code, trial.before.Float.MXCSR, trial.before.Float.Control, difference)
				}
			}
		}
	}
}

// harness returns code that loads the snapshot at address, runs the trial and saves it again.
func (t *trial) harness(address uint64) []byte {
	absolute := func(prefix []byte, field byte, offset uint64) []byte {
		return binary.LittleEndian.AppendUint32(append(prefix, field<<3|4, 0x25), uint32(address+offset))
	}
	moveAll := func(opcode byte) (code []byte) {
		for r := range byte(16) {
			code = append(code, absolute([]byte{0x48 | r>>3<<2, opcode}, r&7, registersOffset+8*uint64(r))...)
		}
		return code
	}
	const lea, load, store, popf, pushf = 0x8d, 0x8b, 0x89, 0x9d, 0x9c
	return slices.Concat(
		absolute([]byte{0x48, 0x0f, 0xae}, 1, 0), // fxrstor64
		absolute([]byte{0x48, lea}, byte(rsp), flagsOffset), []byte{popf}, moveAll(load),
		t.code,
		moveAll(store), absolute([]byte{0x48, lea}, byte(rsp), flagsOffset+8), []byte{pushf},
		absolute([]byte{0x48, 0x0f, 0xae}, 0, 0), // fxsave64
	)
}

type testMachine struct {
	engine.CPU
	next uint64
}

const codeBase = 0x1000_0000

func newTestMachine() *testMachine {
	space := memory.NewPool(1 << 30).NewSpace()
	space.Map(memory.Region{Start: codeBase, End: 2 * codeBase, Protection: memory.Write | memory.Execute})
	space.Map(memory.Region{Start: elftest.Base, End: memory.RoundUp(elftest.Base + batchSize*snapshotSize), Protection: memory.Write})
	return &testMachine{CPU: engine.CPU{Code: engine.NewCache(space, translate, &halt.Budget{Limit: math.MaxInt64})}, next: codeBase}
}

// execute runs code up to a system call.
func (m *testMachine) execute(code []byte) error {
	m.PC, m.Fuel = m.next, 1<<20
	code = append(code, 0x0f, 0x05)
	m.next += uint64(len(code))
	return halt.Catch(func() { halt.With(errors.Join(m.Memory().Write(m.PC, code), m.Run())) })
}

// run reports false for a trial that traps, or that reaches past its snapshot.
func (m *testMachine) run(t *testing.T, trial *trial, address uint64) (after snapshot, ok bool) {
	for _, inst := range trial.insts {
		if _, byRegister := inst.Args[1].(x86.Reg); byRegister && isMemory(inst.Args[0]) && among(inst.Op, "BT BTS BTR BTC") {
			if r, w := general(inst.Args[1].(x86.Reg)); w.Signed(trial.before.Registers[r]) > 400 || w.Signed(trial.before.Registers[r]) < -400 {
				return after, false
			}
		}
	}
	if err := m.Memory().Encode(address, &trial.before); err != nil {
		t.Fatal(err)
	}
	err := m.execute(trial.harness(address))
	if bug, ok := errors.AsType[*halt.UnsupportedError](err); ok && bug.Stack != nil {
		t.Fatalf("%v: %v\n%s", trial.insts, bug, bug.Stack)
	}
	return after, errors.Is(err, engine.ErrSystemCall) && m.Memory().Decode(address, &after) == nil
}

// runNatively runs the trials from the first given. If one traps, it halves them to name it.
func runNatively(t *testing.T, trials []*trial, first int) []snapshot {
	var data, code []byte
	for i, trial := range trials {
		if i >= first {
			code = append(code, trial.harness(elftest.Base+uint64(len(data)))...)
		}
		data, _ = binary.Append(data, binary.LittleEndian, &trial.before)
	}
	for _, call := range [][4]int{{1, 1, elftest.Base, len(data)}, {60}} { // write, exit
		for i, r := range []engine.Reg{rax, rdi, rsi, rdx} {
			code = binary.LittleEndian.AppendUint32(append(code, 0xb8+byte(r)), uint32(call[i]))
		}
		code = append(code, 0x0f, 0x05)
	}
	program := filepath.Join(t.TempDir(), "trials")
	if err := os.WriteFile(program, elftest.Program(elf.EM_X86_64, slices.Concat(data, code), len(data)), 0o755); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command(program).Output()
	after := make([]snapshot, len(trials))
	if err == nil {
		_, err = binary.Decode(output, binary.LittleEndian, after)
	}
	if err != nil {
		if middle := (first + len(trials)) / 2; middle > first {
			runNatively(t, trials[:middle], first)
			runNatively(t, trials, middle)
		}
		t.Fatalf("the processor refused %v (%x): %v", trials[first].insts, trials[first].code, err)
	}
	return after
}

// compare leaves out what is undefined, and what the package says that it leaves out.
func (t *trial) compare(native, emulated snapshot) string {
	first := t.insts[0]
	conditions := uint16(0)
	if among(first.Op, "FCOM FCOMP FCOMPP FUCOM FUCOMP FUCOMPP FICOM FICOMP FTST FXAM") {
		conditions = statusC0 | statusC2 | statusC3
	}
	unfinished := among(first.Op, "FPREM FPREM1") && native.Float.Status&statusC2 != 0
	// Which of two NaNs a dot product keeps is up to the processor, and random
	// bytes are seldom a canonical extended.
	if unfinished || among(first.Op, "DPPS DPPD") && t.hasNaN(native) || first.Op == x86.FLD && first.MemBytes == 10 {
		return ""
	}
	for _, s := range []*snapshot{&native, &emulated} {
		s.Flags &= (statusFlags | directionFlag) &^ t.undefined
		s.Float.Status &= 7<<statusTop | conditions
		s.Float.MXCSR, s.Float.MXCSRMask = s.Float.MXCSR&^0x3f, 0
		for i := range 8 {
			if s.Float.Valid>>((int(s.Float.Status>>statusTop)+i)%8)&1 == 0 {
				s.Float.Stack[2*i], s.Float.Stack[2*i+1] = 0, 0
			}
		}
	}
	if native == emulated {
		return ""
	}
	return cmp.Diff(describe(native, t.before), describe(emulated, t.before))
}

func (t *trial) hasNaN(s snapshot) bool {
	at := vectorOf(t.insts[0].Args[0]) - xmm0
	return slices.ContainsFunc(s.Float.Vectors[at:at+2], func(v uint64) bool {
		return math.IsNaN(double.value(v)) || math.IsNaN(single.value(v)) || math.IsNaN(single.value(v>>32))
	})
}

// describe lists the words that have changed.
func describe(after, before snapshot) (lines []string) {
	was, _ := binary.Append(nil, binary.LittleEndian, &before)
	is, _ := binary.Append(nil, binary.LittleEndian, &after)
	for at := 0; at < len(is); at += 8 {
		if a, b := binary.LittleEndian.Uint64(was[at:]), binary.LittleEndian.Uint64(is[at:]); a != b {
			lines = append(lines, fmt.Sprintf("%d: %x to %x", at, a, b))
		}
	}
	return lines
}

// The comparison above drops any trial that the emulator traps on, so the traps are here.
func TestTraps(t *testing.T) {
	const unmapped = 0x100
	divide, divideSigned := []byte{0x48, 0xf7, 0xf1}, []byte{0x48, 0xf7, 0xf9}
	for _, test := range []struct {
		name          string
		code          []byte
		rdx, rax, rcx uint64
		want          string
	}{
		{"division by zero", divide, 0, 1, 0, "division by zero or overflow"},
		{"the largest quotient", divide, 1, allBits, 2, "system call"},
		{"a quotient too large", divide, 2, 0, 2, "division by zero or overflow"},
		{"the lowest quotient", divideSigned, allBits, 1 << 63, 1, "system call"},
		{"its negation", divideSigned, allBits, 1 << 63, allBits, "division by zero or overflow"},
		{"a load from nowhere", []byte{0x48, 0x8b, 0x01}, 0, 0, unmapped, "bad access to address 0x100"},
		{"a store across the end", []byte{0x48, 0x89, 0x01}, 0, 0, 2*codeBase - 4, "bad access to address 0x20000000"},
		{"ud2", []byte{0x0f, 0x0b}, 0, 0, 0, "illegal instruction"},
		{"AVX", []byte{0xc5, 0xf8, 0x77}, 0, 0, 0, "the emulator does not support the instruction vzeroupper at 0x10000000"},
		{"MMX", []byte{0x0f, 0xef, 0xc0}, 0, 0, 0, "the emulator does not support the instruction pxor mmx0, mmx0 at 0x10000000"},
		// mov word [rip], ud2; nop; nop
		{"code that rewrites its next instruction", []byte{0x66, 0xc7, 0x05, 0, 0, 0, 0, 0x0f, 0x0b, 0x66, 0x90, 0x31, 0xc0}, 0, 0, 0, "illegal instruction"},
	} {
		m := newTestMachine()
		m.R[rdx], m.R[rax], m.R[rcx] = test.rdx, test.rax, test.rcx
		if err := m.execute(test.code); err == nil || err.Error() != test.want {
			t.Errorf("%s: got %v, want %s", test.name, err, test.want)
		}
	}
}
