package kernel

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/amd64"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/elftest"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
)

// survive runs a program to its end, and fails if that was a bug in the emulator
// or if the memory that is in use does not add up.
func survive(t *testing.T, program []byte) {
	k, err := New(Config{
		Architecture: &amd64.Architecture,
		Files: fstest.MapFS{
			"a":   {Data: program, Mode: 0o755},
			"b/c": {Data: []byte("#!/a\n"), Mode: 0o755},
			"d":   {Data: []byte("b/../d"), Mode: fs.ModeSymlink},
		},
		Args: []string{"/a"}, Stderr: io.Discard,
		Limits: Limits{Instructions: 1e6, Memory: 16 << 20, Written: 1 << 20, Translated: 1e4, Threads: 8, Processes: 4, Time: time.Minute},
	})
	if err == nil {
		defer k.Close()
		for err == nil {
			err = k.Run(t.Context(), math.MaxInt64)
		}
		if k.pool.Budget.Used < 0 {
			t.Errorf("%d bytes are in use", k.pool.Budget.Used)
		}
	}
	if bug, ok := errors.AsType[*halt.UnsupportedError](err); ok && bug.Stack != nil {
		t.Fatalf("%v\n%s", bug, bug.Stack)
	}
}

// FuzzLoader also runs whatever loads, and so fuzzes the translator.
func FuzzLoader(f *testing.F) {
	exit := []byte{0xb8, 60, 0, 0, 0, 0x0f, 0x05}
	headers := elftest.Program(elf.EM_X86_64, exit, 0)[:128]
	f.Add(headers, exit)
	f.Add([]byte("#!/b/c -x\n"), []byte{})
	for _, kind := range []elf.ProgType{elf.PT_LOAD, elf.PT_INTERP} {
		second, _ := binary.Append(nil, binary.LittleEndian, elf.Prog64{Type: uint32(kind), Flags: 6, Off: 4096, Vaddr: 0x800000, Filesz: 2, Memsz: 9000})
		two := slices.Concat(headers[:120], second)
		two[16], two[56] = byte(elf.ET_DYN), 2
		f.Add(two, []byte("/a"))
	}
	f.Fuzz(func(t *testing.T, headers, contents []byte) {
		survive(t, slices.Concat(headers, make([]byte, max(0, 4096-len(headers))), contents))
	})
}

// FuzzSystemCalls takes seven bytes for a call: its row in the table, and its arguments.
func FuzzSystemCalls(f *testing.F) {
	table := calls()
	row := func(name string) byte {
		return byte(slices.IndexFunc(table, func(c call) bool { return c.name == name }))
	}
	const data, path, result = 0x40, 0x81, 0xff
	for i := range table {
		f.Add([]byte{
			row("pipe"), data, 0, 0, 0, 0, 0, row("socket"), 2, 1, 0, 0, 0, 0, row("open"), path, 2, 0, 0, 0, 0,
			byte(i), 3, data, 8, 0, 0, 0, byte(i), 5, data, 16, 0, 0, 0, byte(i), path, data, 1, 0, 0, 0, byte(i), result, 1, 1, 0, 0, 0,
		}, []byte{2, 0, 0, 80, 127, 0, 0, 1})
	}
	f.Add([]byte{row("fork"), 0, 0, 0, 0, 0, 0, row("wait4"), result, data, 0, 0, 0, 0, row("execve"), path, 0, 0, 0, 0, 0}, []byte{})
	f.Fuzz(func(t *testing.T, script, memory []byte) {
		contents := make([]byte, 8192)
		copy(contents[:4096], memory)
		values := []word{
			0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, atWorkingDir, 0x22, 0x32, 0o100 | 2, 0o200000, 0o4000, 0x100, 0x200, 0x1000, 0x2000,
			0x10000, 1 << 20, 1 << 31, 1 << 40, 1 << 47, 1 << 63, math.MaxUint64, math.MaxInt64, 0x10f00, 0x4111, stackTop - 4096, 0x541b, 1030, 128, 129,
		}
		for i, name := range []string{"/", "a", "b", "b/c", "d", "new", "b/..", "", "/proc/self", "/proc/self/fd/3", "/proc/2/maps", "/proc/2/fd", "/dev/zero", "/proc", "b/new", "."} {
			copy(contents[4096+32*i:], name)
			values[i] = elftest.Base + 4096 + 32*word(i)
		}
		start := len(contents)
		for c := range slices.Chunk(script[:min(len(script), 7*40)/7*7], 7) {
			// The registers are RDI, RSI, RDX, R10, R8 and R9.
			for i, r := range []byte{7, 6, 2, 10, 8, 9} {
				value := word(c[1+i])
				switch {
				case value == result:
					contents = append(contents, 0x48|r>>3, 0x89, 0xc0|r&7) // mov r, rax
					continue
				case value >= 0x80:
					value = values[int(value-0x80)%len(values)]
				case value >= data:
					value = elftest.Base + (value-data)*8
				}
				contents = binary.LittleEndian.AppendUint64(append(contents, 0x48|r>>3, 0xb8|r&7), value)
			}
			contents = binary.LittleEndian.AppendUint32(append(contents, 0xb8), uint32(table[int(c[0])%len(table)].amd64))
			contents = append(contents, 0x0f, 0x05)
		}
		survive(t, elftest.Program(elf.EM_X86_64, append(contents, 0x0f, 0x0b), start))
	})
}
