package amd64

import (
	"encoding/binary"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	x86 "golang.org/x/arch/x86/x86asm"
)

// A snapshot is the state before or after a trial, as it lies in memory.
type snapshot struct {
	Float     floatState
	_         [96]byte
	Registers [16]uint64
	Flags     uint64
	_         uint64
	Scratch   [256]byte
}

const (
	registersOffset = floatStateSize
	flagsOffset     = registersOffset + 128
	scratchOffset   = flagsOffset + 16
	snapshotSize    = scratchOffset + 256

	cf, pf, zf, sf, of = 1 << 0, 1 << 2, 1 << 6, 1 << 7, 1 << 11
	statusFlags        = cf | pf | zf | sf | of
)

// A trial is a few instructions, and the state that they start from.
type trial struct {
	code   []byte
	insts  []x86.Inst
	before snapshot
	// undefined holds the flags that processors may set as they like.
	undefined uint64
}

func among(op x86.Op, names string) bool { return slices.Contains(strings.Fields(names), op.String()) }

// These leave the trial, depend on the processor, or load state that would trap.
const untestable = `SYSCALL UD1 UD2 HLT INT CPUID RDTSC JMP CALL RET LEAVE POPFQ PUSHFQ LAHF CLFLUSH LFENCE MFENCE SFENCE PAUSE EMMS
	LDMXCSR FLDCW FLDENV FNSTENV FNSTSW FXSAVE FXSAVE64 FXRSTOR FXRSTOR64`

var stringOps = stringRules()

type generator struct {
	*rand.Rand
	mnemonics []x86.Op
	encodings map[x86.Op][][]byte
}

// newGenerator sorts random bytes by mnemonic, so that the rare ones are tried as often.
func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), encodings: map[x86.Op][][]byte{}}
	for range 400_000 {
		code := slices.Concat(
			pick(g, []byte{}, nil, []byte{0x66}, []byte{0x66}, []byte{0xf2}, []byte{0xf3}),
			pick(g, nil, []byte{0x40 | byte(g.IntN(16))}),
			pick(g, nil, []byte{0x0f}, []byte{0x0f, 0x38}, []byte{0x0f, 0x3a}, []byte{0xd8 | byte(g.IntN(8))}),
			binary.LittleEndian.AppendUint64(nil, g.Uint64()|pick[uint64](g, 0, 0xc000)), binary.LittleEndian.AppendUint64(nil, g.integer()))
		if inst, err := x86.Decode(code, 64); err == nil && testable(&inst) {
			g.encodings[inst.Op] = append(g.encodings[inst.Op], code[:inst.Len])
		}
	}
	// Chance seldom finds these.
	g.encodings[x86.PEXTRQ] = append(g.encodings[x86.PEXTRQ], []byte{0x66, 0x48, 0x0f, 0x3a, 0x16, 0xc1, 1})
	g.encodings[x86.PINSRQ] = append(g.encodings[x86.PINSRQ], []byte{0x66, 0x48, 0x0f, 0x3a, 0x22, 0xc1, 1})
	g.mnemonics = slices.Sorted(maps.Keys(g.encodings))
	return g
}

func testable(inst *x86.Inst) bool {
	if !isKnown(inst) && !readsSelector(inst) || among(inst.Op, untestable) {
		return false
	}
	for i, p := range inst.Prefix {
		meant := p == 0 || p&x86.PrefixImplicit != 0 || p.IsREX() && inst.Prefix[i+1] == 0 || p&0xfe == 0xf2 && stringOps[inst.Op] != nil
		meant = meant && (p&0xff != x86.PrefixDataSize || inst.DataSize == 16 || isVector(inst.Args[0]) || isVector(inst.Args[1]))
		if !meant || p&x86.PrefixIgnored != 0 || inst.AddrSize != 64 || p&0xff == x86.PrefixLOCK {
			return false
		}
	}
	// The results of these are undefined, or differ between vendors, in 16 bits.
	return inst.DataSize != 16 || inst.PCRel == 0 && !among(inst.Op, "BSWAP SHLD SHRD MOVSXD MOVNTI")
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// integer favours the values at which carries and saturation change.
func (g *generator) integer() uint64 {
	edge := uint64(1)<<pick(g, 0, 7, 8, 15, 16, 31, 32, 63) - g.Uint64N(2)
	return pick(g, g.Uint64(), g.Uint64(), edge, -edge, g.Uint64N(70), g.Uint64()>>g.IntN(64), g.Uint64()&0x8301830183018301)
}

func (g *generator) float() float64 {
	return pick(g, 1.0, -1) * pick(g, 0, math.Inf(1), math.NaN(), 1<<31, 1<<63, 5e-324*float64(g.IntN(9)), math.MaxFloat64, math.MaxFloat32,
		0x1p-1022, 0x1p-126, float64(g.IntN(20))/2, g.NormFloat64(), g.NormFloat64()*1e9, math.Ldexp(g.Float64(), g.IntN(300)-150))
}

func (g *generator) word() uint64 {
	return pick(g, g.integer(), g.integer(), double.bits(g.float()), single.bits(g.float())<<32|single.bits(g.float()))
}

func (g *generator) state() (s snapshot) {
	for i := range s.Registers {
		s.Registers[i] = g.integer()
	}
	for i := range s.Float.Vectors {
		s.Float.Vectors[i] = pick(g, g.word(), g.word(), s.Float.Vectors[max(i-2, 0)])
	}
	for i := 0; i < len(s.Scratch); i += 8 {
		binary.LittleEndian.PutUint64(s.Scratch[i:], g.word())
	}
	const depth = 6
	for i := range depth {
		e := pick(g, double.extend(double.bits(g.float())), extended{g.Uint64() | leadingBit, uint16(extendedBias - 8 + g.IntN(80))})
		s.Float.Stack[2*i], s.Float.Stack[2*i+1] = e.Significand, uint64(e.SignExponent)
	}
	s.Float.Status, s.Float.Valid = (8-depth)<<statusTop, 0xff<<(8-depth)&0xff
	s.Float.Control = 0x7f | pick[uint16](g, 3, 3, 2, 0)<<8 | uint16(g.IntN(4))<<10
	s.Float.MXCSR = 0x1f80 | pick(g, 0, 0, g.Uint32()&unusualModes)
	s.Flags = constantFlags | g.Uint64()&(statusFlags|directionFlag)
	return s
}

// These are tried in sequences, as the engine fuses them.
var common = []x86.Op{
	x86.MOV, x86.MOV, x86.MOV, x86.MOVZX, x86.MOVSXD, x86.LEA, x86.ADD, x86.SUB, x86.AND, x86.OR, x86.XOR, x86.CMP, x86.CMP, x86.TEST, x86.TEST,
	x86.INC, x86.DEC, x86.SHL, x86.SHR, x86.SAR, x86.ADC, x86.SETB, x86.CMOVL, x86.PUSH, x86.PUSH, x86.POP, x86.POP,
}

var branches = []x86.Op{x86.JE, x86.JNE, x86.JB, x86.JAE, x86.JBE, x86.JA, x86.JL, x86.JGE, x86.JLE, x86.JG, x86.JS, x86.JNS, x86.JO, x86.JP}

// trial returns one whose snapshot will lie at address.
func (g *generator) trial(address uint64) *trial {
	t := &trial{before: g.state()}
	middle := address + scratchOffset + 128
	t.before.Registers[rsp] = middle
	mnemonics := []x86.Op{pick(g, g.mnemonics...)}
	if g.IntN(3) == 0 {
		mnemonics = []x86.Op{pick(g, common...), pick(g, common...), pick(g, common...), pick(g, common...), pick(g, branches...)}[g.IntN(4):]
	}
	pinned := map[x86.Reg]bool{x86.RSP: true}
	for _, op := range mnemonics {
		for range 20 {
			if t.add(g, pick(g, g.encodings[op]...), middle, pinned) {
				break
			}
		}
	}
	return t
}

// add appends an instruction if its memory operands can be aimed at middle. pinned
// holds the registers that the instructions so far have named.
func (t *trial) add(g *generator, code []byte, middle uint64, pinned map[x86.Reg]bool) bool {
	inst, _ := x86.Decode(code, 64)
	if t.undefined != 0 && (inst.Op.String()[0] == 'J' || among(inst.Op, "ADC SETB CMOVL")) {
		return false
	}
	registers := &t.before.Registers
	named := maps.Clone(pinned)
	for _, arg := range inst.Args {
		switch arg := arg.(type) {
		case x86.Rel:
			code = slices.Concat(code[:inst.PCRelOff], []byte{4, 0, 0, 0}[:inst.PCRel], []byte{0x48, 0x8d, 0x40, 0x01}) // skips "lea rax, [rax+1]"
		case x86.Reg:
			r, _ := general(arg)
			if arg <= x86.R15 && r == rsp {
				return false
			}
			named[x86.RAX+x86.Reg(r)] = arg <= x86.R15 || named[x86.RAX+x86.Reg(r)]
		case x86.Mem:
			if inst.Op == x86.LEA && arg.Base != x86.RIP {
				continue
			}
			if arg.Base == 0 || arg.Base == x86.RIP || arg.Base == arg.Index || pinned[arg.Base] || pinned[arg.Index] || arg.Segment == x86.FS {
				return false
			}
			base, _ := general(arg.Base)
			registers[base] = middle + uint64(g.IntN(4))*16 - uint64(arg.Disp)
			if index, _ := general(arg.Index); arg.Index != 0 {
				registers[base] -= registers[index] * uint64(arg.Scale)
				named[arg.Index] = true
			}
			named[arg.Base] = true
		}
	}
	if stringOps[inst.Op] != nil {
		registers[rcx] = g.Uint64N(8)
	}
	maps.Copy(pinned, named)
	pinned[x86.RAX], pinned[x86.RCX] = true, true
	t.code, t.insts = append(t.code, code...), append(t.insts, inst)
	t.noteFlags(inst)
	return true
}

func (t *trial) noteFlags(inst x86.Inst) {
	switch op := inst.Op; {
	case among(op, "ADD SUB AND OR XOR CMP TEST"):
		t.undefined = 0
	case among(op, "MUL IMUL"):
		t.undefined |= pf | zf | sf
	case among(op, "DIV IDIV"):
		t.undefined |= statusFlags
	case among(op, "BSF BSR"):
		t.undefined |= statusFlags &^ zf
	case among(op, "BT BTS BTR BTC TZCNT LZCNT"):
		t.undefined |= of | sf | pf
	case among(op, "SHL SHR SAR ROL ROR RCL RCR SHLD SHRD") && inst.Args[1] != x86.Imm(1):
		t.undefined |= of
		if w := (&instruction{Inst: inst}).width(inst.Args[0]); w.Bits() < 32 && among(op, "SHL SHR") {
			t.undefined |= cf
		}
	}
}
