package arm64

import "github.com/rollcall/rollcall/roster/live/internal/emulator/engine"

// nothing translates what one processor that runs in order need not do.
func nothing(instruction) bool { return true }

func raises(err error) func(instruction) bool {
	return func(i instruction) bool {
		i.Raise(err)
		return true
	}
}

// zeroBlockSize is how many bytes DC ZVA clears.
const zeroBlockSize = 64

func (i instruction) cacheOperation() bool {
	switch i.field(11, 8) {
	case 4: // DC ZVA
		i.Emit(engine.Op{Code: engine.Extract, D: temp, A: i.source(rd), Imm: ^uint64(zeroBlockSize - 1)})
		for offset := uint64(0); offset < zeroBlockSize; offset += 16 {
			i.access128(engine.Store128, zero, zero, at(temp, offset))
		}
	case 5, 10, 11, 14: // IC IVAU, DC CVAC, DC CVAU, DC CIVAC: the engine sees writes to code by itself
	default:
		return false
	}
	return true
}

// System registers, as op1, CRn, CRm and op2.
const (
	sysCTR     = 0b011_0000_0000_001
	sysDCZID   = 0b011_0000_0000_111
	sysNZCV    = 0b011_0100_0010_000
	sysFPCR    = 0b011_0100_0100_000
	sysFPSR    = 0b011_0100_0100_001
	sysTPIDR   = 0b011_1101_0000_010
	sysTPIDRRO = 0b011_1101_0000_011
	sysCNTFRQ  = 0b011_1110_0000_000
	sysCNTVCT  = 0b011_1110_0000_010
)

// identity holds the registers that Linux reads for a program, by CRm and op2.
// The other feature registers are zero, which tells of no extension.
var identity = map[uint64]uint64{
	0b000_000: 0x000f0000, // MIDR_EL1: the maker that is reserved for software
	0b000_101: 0x80000000, // MPIDR_EL1
	0b000_110: 0,          // REVIDR_EL1
	0b100_000: 0x11,       // ID_AA64PFR0_EL1: floating point and Advanced SIMD
	0b101_000: 6,          // ID_AA64DFR0_EL1
}

func (i instruction) readIdentity() bool {
	value, known := identity[i.field(10, 5)]
	i.set(i.target(rd), value)
	return known || i.bit(10)
}

// probes are what OpenSSL runs to see whether an extension raises SIGILL, as these do
// here. A real use of one is more helpfully reported as unsupported.
var probes = []uint32{
	0x4e284800, 0x0ee0e000, 0x5e280800, 0x5e282800, // AESE, PMULL, SHA1H, SHA256SU0
	0xcec08000, 0xce010800, 0xce63c004, 0xcec08400, // SHA512SU0, EOR3, SM3PARTW1, SM4E
	0x04a03000, 0x04e03400, 0xd53b2400, // SVE, SVE2, RNDR
}

var constantRegisters = map[uint64]uint64{
	sysCTR:     0xb444c004, // lines of 64 bytes, which need no cleaning for new code to run
	sysDCZID:   4,          // zeroBlockSize, as a power of two of words
	sysTPIDRRO: 0,
	sysCNTFRQ:  4e9, // the pace of CPU.Ticks
}

// storedRegisters are kept in the engine's, with the bits that can be written.
var storedRegisters = map[uint64]struct {
	engine.Reg
	writable uint64
}{
	sysTPIDR: {tpidr, ones(64)},
	sysFPCR:  {fpcr, fpcrBits},
	sysFPSR:  {fpsr, fpsrBits},
}

// systemRegister translates MRS and MSR.
func (i instruction) systemRegister() bool {
	name, reads, d, n := i.field(18, 5), i.bit(21), i.target(rd), i.source(rd)
	constant, isConstant := constantRegisters[name]
	stored, isStored := storedRegisters[name]
	switch {
	case isConstant && reads:
		i.set(d, constant)
	case isStored && reads:
		i.move(d, stored.Reg, 0)
	case isStored:
		i.Emit(engine.Op{Code: engine.Extract, D: stored.Reg, A: n, Imm: stored.writable})
	case name == sysCNTVCT && reads:
		i.Call(func(c *engine.CPU) { c.R[d] = uint64(c.Ticks - c.Fuel) })
	case name == sysNZCV && reads:
		i.Call(func(c *engine.CPU) { c.R[d] = getNZCV(&c.State) << nzcvShift })
	case name == sysNZCV:
		i.Call(func(c *engine.CPU) { setNZCV(&c.State, c.R[n]>>nzcvShift) })
	default:
		return false
	}
	return true
}
