package arm64

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
)

const svc = 0xd4000001

func newCPU() *engine.CPU {
	space := memory.NewPool(math.MaxInt64).NewSpace()
	space.Map(memory.Region{Start: codePage, End: codePage + memory.PageSize, Protection: memory.Read | memory.Write | memory.Execute})
	space.Map(memory.Region{Start: dataPage, End: dataPage + memory.PageSize, Protection: memory.Read | memory.Write})
	c := &engine.CPU{Code: engine.NewCache(space, translate, &halt.Budget{Limit: math.MaxInt64})}
	reset(&c.State)
	return c
}

func encode(t testing.TB, value any) []byte {
	data, err := binary.Append(nil, le, value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// load readies a CPU to run some code.
func load(t testing.TB, c *engine.CPU, code ...uint32) {
	if err := c.Memory().Encode(codeStart, code); err != nil {
		t.Fatal(err)
	}
	c.PC, c.Fuel = codeStart, 100
}

// These programs cover what the comparison with qemu cannot.
func TestPrograms(t *testing.T) {
	const (
		ldxr = 0xc85f7c22 // ldxr x2, [x1]
		stxr = 0xc8007c21 // stxr w0, x1, [x1]
	)
	tests := []struct {
		name string
		code []uint32
		want uint64 // in X0
		err  string
	}{
		{name: "thread pointer", code: []uint32{0xd51bd041, 0xd53bd040}, want: dataPage},
		{name: "counter frequency", code: []uint32{0xd53be000}, want: 4e9},
		{name: "block of DC ZVA", code: []uint32{0xd53b00e0}, want: 4},
		{name: "FPCR enables no traps", code: []uint32{0x92800000, 0xd51b4400, 0xd53b4400}, want: 0x07c00000},
		{name: "PACIASP keeps LR", code: []uint32{0xaa0103fe, 0xd503233f, 0xaa1e03e0}, want: dataPage},
		{name: "exclusive store", code: []uint32{ldxr, stxr}, want: 0},
		{name: "exclusive store with no load", code: []uint32{stxr}, want: 1},
		{name: "exclusive store after CLREX", code: []uint32{ldxr, 0xd5033f5f, stxr}, want: 1},
		{name: "exclusive store after a change", code: []uint32{ldxr, 0xf9000021, stxr}, want: 1},
		{name: "LSE atomic", code: []uint32{0xf8200020}, err: "does not support the instruction f8200020 at 0x100800"},
		{name: "no extensions in ID_AA64ISAR0_EL1", code: []uint32{0xd5380600}, want: 0},
		{name: "SCTLR_EL1", code: []uint32{0xd5381000}, err: "does not support the instruction d5381000"},
		{name: "probe for AES", code: []uint32{0x4e284800}, err: "illegal instruction"},
		{name: "use of AES", code: []uint32{0x4e284820}, err: "does not support the instruction 4e284820"},
		{name: "unaligned branch", code: []uint32{0x30000000, 0xd61f0000}, err: "does not support the instruction that is not aligned"},
		{name: "alternative half precision", code: []uint32{0xd2a08000, 0xd51b4400, 0x1e23c000}, err: "half precision"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := newCPU()
			load(t, c, append(test.code, svc)...)
			c.R[0], c.R[1] = 7, dataPage
			var err error
			halted := halt.Catch(func() { err = c.Run() })
			err = errors.Join(err, halted)
			switch {
			case test.err != "" && !strings.Contains(err.Error(), test.err):
				t.Errorf("got %v, want %s", err, test.err)
			case test.err == "" && (!errors.Is(err, engine.ErrSystemCall) || c.R[0] != test.want):
				t.Errorf("got %#x and %v, want %#x", c.R[0], err, test.want)
			}
		})
	}
}

// A handler may change the frame, as Go's do to start a panic.
func TestSignalFrame(t *testing.T) {
	const stack, savedPC = 0x800000, 440 // offsetof(ucontext_t, uc_mcontext.pc)
	c := newCPU()
	c.Memory().Map(memory.Region{Start: stack - 2*memory.PageSize, End: stack, Protection: memory.Read | memory.Write})
	want := generator{rand.New(rand.NewPCG(1, 0))}.trial().Machine
	want.restore(&c.State)
	if err := enterHandler(c, engine.Signal{Number: sigsegv, Handler: 0x1000, Restorer: 0x2000, Stack: stack, Mask: 5}); err != nil {
		t.Fatal(err)
	}
	if c.PC != 0x1000 || c.R[lr] != 0x2000 || c.R[0] != sigsegv || c.R[1] != c.R[sp] || c.R[sp]%16 != 0 {
		t.Errorf("the handler starts at %#x with %#x", c.PC, c.R[:32])
	}
	want.PC = 0x3000
	if err := c.Memory().Encode(c.R[2]+savedPC, want.PC); err != nil {
		t.Fatal(err)
	}
	clear(c.R[v0:scratch])
	if mask, err := leaveHandler(c); err != nil || mask != 5 || saveContext(&c.State) != want {
		t.Errorf("got mask %d, %v and %+v, want %+v", mask, err, saveContext(&c.State), want)
	}

	c.R[sp] = stack - 2*memory.PageSize
	if _, err := leaveHandler(c); !errors.Is(err, errBadFrame) {
		t.Errorf("a frame of zeros gives %v", err)
	}
	if err := enterHandler(c, engine.Signal{}); err == nil {
		t.Error("a frame fitted on a full stack")
	}
}

func TestArithmeticMatchesTheHost(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(*seed, 1))}
	for range 100_000 {
		a, b := g.float(3), g.float(3)
		x, y := math.Float64frombits(a), math.Float64frombits(b)
		// The negative of the product leaves only its rounding error.
		l := lane{cpu: new(engine.State), old: pick(g, g.float(3), math.Float64bits(-(x * y)))}
		for _, test := range []struct {
			name string
			f    laneFunc
			want float64
		}{
			{"+", fadd, x + y}, {"-", fsub, x - y}, {"*", fmul, x * y}, {"/", fdiv, x / y},
			{"sqrt", fsqrt, math.Sqrt(x)}, {"fma", fmla, math.FMA(x, y, math.Float64frombits(l.old))},
			{"floor", frint(toNegative), math.Floor(x)}, {"round", frint(tiesAway), math.Round(x)},
		} {
			got := test.f(l, a, b)
			if got != math.Float64bits(test.want) && (!math.IsNaN(test.want) || !l.unpack(got).isNaN()) {
				t.Fatalf("%x %s %x gives %x, want %x", x, test.name, y, math.Float64frombits(got), test.want)
			}
		}
	}
}

func FuzzRun(f *testing.F) {
	f.Add(uint32(0x4e208400), uint32(0xa9400420), uint64(dataPage))
	c := newCPU()
	f.Fuzz(func(t *testing.T, first, second uint32, value uint64) {
		load(t, c, first, second)
		for r := range 32 {
			c.R[r], c.R[vectorAt(uint64(r))] = value, value
		}
		c.R[fpcr] = 0
		// Catch reports a panic, and with this FPCR nothing else halts.
		if err := halt.Catch(func() { _ = c.Run() }); err != nil && c.R[fpcr] == 0 {
			t.Fatal(err)
		}
		if c.R[zero] != 0 || c.R[one] != 1 || c.R[allOnes] != ones(64) {
			t.Fatal("a constant register changed")
		}
	})
}

// BenchmarkLoop gives the time for one instruction of each kind of loop.
func BenchmarkLoop(b *testing.B) {
	for name, body := range map[string][]uint32{
		"integer": {0xf9400422, 0x8b020000, 0xa9010820, 0xf1000463},             // ldr, add, stp, subs
		"bits":    {0xdac00062, 0xdac01042, 0xf1000463},                         // rbit, clz, subs
		"strlen":  {0x4c407021, 0x4e209822, 0x6e22a442, 0x0f0c8442, 0x9e660042}, // ld1, cmeq, umaxp, shrn, fmov
		"float":   {0x9e620061, 0x1e611802, 0x1f420020, 0xf1000463},             // scvtf, fdiv, fmadd, subs
	} {
		b.Run(name, func(b *testing.B) {
			c := newCPU()
			load(b, c, append(body, 0x18000000-uint32(len(body)))...) // b, to the start
			c.R[1], c.Fuel = dataPage, int64(b.N)
			if err := c.Run(); err != nil {
				b.Fatal(err)
			}
		})
	}
}
