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

// System registers, as CRn, CRm and op2.
const (
	sysCTR     = 0<<7 | 0<<3 | 1
	sysDCZID   = 0<<7 | 0<<3 | 7
	sysNZCV    = 4<<7 | 2<<3 | 0
	sysFPCR    = 4<<7 | 4<<3 | 0
	sysFPSR    = 4<<7 | 4<<3 | 1
	sysTPIDR   = 13<<7 | 0<<3 | 2
	sysTPIDRRO = 13<<7 | 0<<3 | 3
	sysCNTFRQ  = 14<<7 | 0<<3 | 0
	sysCNTVCT  = 14<<7 | 0<<3 | 2
)

var constantRegisters = map[uint64]uint64{
	sysCTR:     0xb444c004, // lines of 64 bytes, which need no cleaning for new code to run
	sysDCZID:   4,          // zeroBlockSize, as a power of two of words
	sysTPIDRRO: 0,
	sysCNTFRQ:  1e9,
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
	name, reads, d, n := i.field(15, 5), i.bit(21), i.target(rd), i.source(rd)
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
