package engine

import (
	"encoding/binary"
	"math/bits"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
)

var le = binary.LittleEndian

func (s *State) address(op *Op) uint64 { return s.R[op.A] + s.R[op.B]<<(op.Shift&63) + op.Imm }

// aligned returns both operands in the top bits, where one addition or
// comparison serves every width.
func (s *State) aligned(op *Op) (a, b uint64) {
	return s.R[op.A] << (op.Width & 63), (s.R[op.B] + op.Imm) << (op.Width & 63)
}

func (s *State) shiftCount(op *Op) uint64 {
	return (s.R[op.B] + op.Imm) & uint64((63-op.Width)|31)
}

// finish takes an aligned result, and two values whose subtraction gives its
// carry and overflow.
func (s *State) finish(op *Op, result, left, right uint64) {
	s.flags[op.Quiet&1] = Flags{result, int64(result) >> (op.Width & 63), left, right}
	s.R[op.D] = result >> (op.Width & 63)
}

func (f *Flags) subtract(a, b uint64, w Width) { *f = Flags{a - b, int64(a-b) >> (w & 63), a, b} }

func (f *Flags) test(result uint64, op *Op) {
	*f = Flags{result, int64(result) >> (op.Width & 63), 0, uint64(op.Shift)}
}

// flagsOf holds the flags for each [Status] without parity.
var flagsOf = func() (table [16]Flags) {
	for s := range table {
		table[s].Set(Status(s))
	}
	return table
}()

func at(page *memory.Page, address uint64) *[16]byte {
	offset := address % memory.PageSize
	return (*[16]byte)(page[offset : offset+16 : offset+16])
}

// interpret runs from op. It returns an operation that it leaves to [CPU.step], or a
// branch and the link that it took, if that leads nowhere yet or the fuel is spent.
//
// Nearly all time is spent here. The function calls nothing that is not inlined,
// which keeps its variables in registers.
func (c *CPU) interpret(op *Op) (*Op, **Op) {
	code := c.Code
	reads, writes := &code.space.Reads, &code.space.Writes
	for {
		switch op.Code {
		case Move:
			c.R[op.D] = c.R[op.A] + op.Imm
		case Move128:
			c.R[op.D], c.R[op.D+1] = c.R[op.A], c.R[op.A+1]
		case Address:
			c.R[op.D] = op.Width.Unsigned(c.address(op))
		case Extract:
			c.R[op.D] = c.R[op.A] >> (op.Shift & 63) & op.Imm
		case ExtractSigned:
			c.R[op.D] = uint64(op.Width.Signed(c.R[op.A])>>(op.Shift&63)) & op.Imm
		case Insert:
			c.R[op.D] = c.R[op.D]&^op.Imm | c.R[op.A]<<(op.Shift&63)&op.Imm

		case Add:
			a, b := c.aligned(op)
			c.finish(op, a+b, a+b, b)
		case Increment:
			a, b := c.aligned(op)
			_, carry := bits.Sub64(c.flags[0].left, c.flags[0].right, 0)
			c.finish(op, a+b, 0, 0)
			c.flags[0].setCarryOverflow(carry, (a^(a+b))&(b^(a+b))>>63)
		case Subtract:
			a, b := c.aligned(op)
			c.finish(op, a-b, a, b)
		case SubtractBorrow:
			a, b := c.aligned(op)
			_, borrow := bits.Sub64(c.flags[0].left, c.flags[0].right, 0)
			difference, carry := bits.Sub64(a, b, borrow)
			c.finish(op, a-b-borrow<<(op.Width&63), 0, 0)
			c.flags[op.Quiet&1].setCarryOverflow(carry, (a^b)&(a^difference)>>63)
		case And:
			a, b := c.aligned(op)
			c.finish(op, a&b, 0, uint64(op.Shift))
		case Or:
			a, b := c.aligned(op)
			c.finish(op, a|b, 0, 0)
		case Xor:
			a, b := c.aligned(op)
			c.finish(op, a^b, 0, 0)
		case Multiply:
			a, b := c.aligned(op)
			high, low := MultiplySigned(int64(a), int64(b)>>(op.Width&63))
			overflow := uint64(IsZero.When(high != int64(low)>>63))
			c.finish(op, low, 0, overflow<<63)
		case ShiftLeft:
			a := c.R[op.A] << (op.Width & 63)
			count := c.shiftCount(op)
			if count == 0 {
				goto unshifted
			}
			before := a << ((count - 1) & 63)
			c.finish(op, before+before, before+before, before)
		case ShiftRight:
			count := c.shiftCount(op)
			if count == 0 {
				goto unshifted
			}
			before := op.Width.Unsigned(c.R[op.A]) >> ((count - 1) & 63)
			c.finish(op, before>>1<<(op.Width&63), 0, 0)
			c.flags[op.Quiet&1].setCarryOverflow(before&1, before<<(op.Width&63)>>63)
		case ShiftRightSigned:
			count := c.shiftCount(op)
			if count == 0 {
				goto unshifted
			}
			before := op.Width.Signed(c.R[op.A]) >> ((count - 1) & 63)
			c.finish(op, uint64(before>>1)<<(op.Width&63), 0, uint64(before&1))
		case Compare:
			a, b := c.aligned(op)
			c.flags[0].subtract(a, b, op.Width)
		case Test:
			a, b := c.aligned(op)
			c.flags[0].test(a&b, op)
		case CompareIf:
			if op.Aux>>(c.flags[0].conditional()&15)&1 != 0 {
				a, b := c.aligned(op)
				c.flags[0].subtract(a, b, op.Width)
			} else {
				c.flags[0] = flagsOf[op.Shift&15]
			}

		case RotateRight:
			a, count := op.Width.Unsigned(c.R[op.A]), c.shiftCount(op)
			c.R[op.D] = op.Width.Unsigned(a>>count | a<<((op.Width.Bits()-count)&63))
		case MultiplyHigh:
			c.R[op.D], _ = bits.Mul64(c.R[op.A], c.R[op.B])

		case Select:
			a, chosen := c.R[op.A], c.R[op.B]
			if op.Imm>>(c.flags[0].conditional()&15)&1 != 0 {
				chosen = a
			}
			c.R[op.D] = op.Width.Unsigned(chosen)
		case SetIf:
			c.R[op.D] = c.R[op.D]&^0xff | op.Imm>>(c.flags[0].conditional()&15)&1

		case Load8:
			address := c.address(op)
			entry := *reads.Entry(address)
			if !entry.Holds(address, 1) {
				return op, nil
			}
			c.R[op.D] = uint64(at(entry.Page, address)[0])
		case Load16:
			address := c.address(op)
			entry := *reads.Entry(address)
			if !entry.Holds(address, 2) {
				return op, nil
			}
			c.R[op.D] = uint64(le.Uint16(at(entry.Page, address)[:]))
		case Load32:
			address := c.address(op)
			entry := *reads.Entry(address)
			if !entry.Holds(address, 4) {
				return op, nil
			}
			c.R[op.D] = uint64(le.Uint32(at(entry.Page, address)[:]))
		case Load32Signed:
			address := c.address(op)
			entry := *reads.Entry(address)
			if !entry.Holds(address, 4) {
				return op, nil
			}
			c.R[op.D] = uint64(int32(le.Uint32(at(entry.Page, address)[:])))
		case Load64:
			address := c.address(op)
			entry := *reads.Entry(address)
			if !entry.Holds(address, 8) {
				return op, nil
			}
			c.R[op.D] = le.Uint64(at(entry.Page, address)[:])
		case Load128:
			address := c.address(op)
			entry := *reads.Entry(address)
			if !entry.Holds(address, 16) {
				return op, nil
			}
			data := at(entry.Page, address)
			c.R[op.D], c.R[op.high()] = le.Uint64(data[:]), le.Uint64(data[8:])
		case Store8:
			address := c.address(op)
			entry := *writes.Entry(address)
			if !entry.Holds(address, 1) {
				return op, nil
			}
			at(entry.Page, address)[0] = uint8(c.R[op.D] + uint64(op.Aux))
		case Store16:
			address := c.address(op)
			entry := *writes.Entry(address)
			if !entry.Holds(address, 2) {
				return op, nil
			}
			le.PutUint16(at(entry.Page, address)[:], uint16(c.R[op.D]+uint64(op.Aux)))
		case Store32:
			address := c.address(op)
			entry := *writes.Entry(address)
			if !entry.Holds(address, 4) {
				return op, nil
			}
			le.PutUint32(at(entry.Page, address)[:], uint32(c.R[op.D]+uint64(op.Aux)))
		case Store64:
			address := c.address(op)
			entry := *writes.Entry(address)
			if !entry.Holds(address, 8) {
				return op, nil
			}
			le.PutUint64(at(entry.Page, address)[:], c.R[op.D]+uint64(op.Aux))
		case Store128:
			address := c.address(op)
			entry := *writes.Entry(address)
			if !entry.Holds(address, 16) {
				return op, nil
			}
			data := at(entry.Page, address)
			le.PutUint64(data[:], c.R[op.D])
			le.PutUint64(data[8:], c.R[op.high()])
		case Push:
			address := c.R[op.A] - 8
			entry := *writes.Entry(address)
			if !entry.Holds(address, 8) {
				return op, nil
			}
			le.PutUint64(at(entry.Page, address)[:], c.R[op.D]+op.Imm)
			c.R[op.A] = address
		case Pop:
			address := c.R[op.A]
			entry := *reads.Entry(address)
			if !entry.Holds(address, 8) {
				return op, nil
			}
			c.R[op.A] = address + 8
			c.R[op.D] = le.Uint64(at(entry.Page, address)[:])

		case loadWord:
			address := c.R[op.A] + op.Imm
			entry := *reads.Entry(address)
			if !entry.Holds(address, 8) {
				return op, nil
			}
			c.R[op.D] = le.Uint64(at(entry.Page, address)[:])
		case storeWord:
			address := c.R[op.A] + op.Imm
			entry := *writes.Entry(address)
			if !entry.Holds(address, 8) {
				return op, nil
			}
			le.PutUint64(at(entry.Page, address)[:], c.R[op.D]+uint64(op.Aux))
		case pushes:
			top, end := c.R[op.A], op.taken
			address := top - uint64(op.Aux)
			entry := *writes.Entry(address)
			if !entry.Holds(address, uint64(op.Aux)) {
				return op, nil
			}
			c.R[op.A] = address
			for ; op != end; op = op.next {
				top -= 8
				le.PutUint64(at(entry.Page, top)[:], c.R[op.D]+op.Imm)
			}
			continue
		case pops:
			address, end := c.R[op.A], op.taken
			entry := *reads.Entry(address)
			if !entry.Holds(address, uint64(op.Aux)) {
				return op, nil
			}
			c.R[op.A] = address + uint64(op.Aux)
			for ; op != end; op = op.next {
				c.R[op.D] = le.Uint64(at(entry.Page, address)[:])
				address += 8
			}
			continue

		case jump:
			goto taken
		case jumpTo:
			recent := code.shortcut(c.R[op.A])
			if recent.pc != c.R[op.A] || recent.op == nil || c.Fuel <= int64(op.count) {
				return op, nil
			}
			c.Fuel -= int64(op.count)
			op = recent.op
			continue
		case branchIf:
			if op.Imm>>(c.flags[0].conditional()&15)&1 != 0 {
				goto taken
			}
			goto notTaken
		case branchIfAny:
			if c.R[op.A]&op.Imm != 0 {
				goto taken
			}
			goto notTaken
		case branchEqual:
			a, b := c.aligned(op)
			c.flags[0].subtract(a, b, op.Width)
			if a == b {
				goto taken
			}
			goto notTaken
		case branchBelow:
			a, b := c.aligned(op)
			c.flags[0].subtract(a, b, op.Width)
			if a < b {
				goto taken
			}
			goto notTaken
		case branchBelowOrEqual:
			a, b := c.aligned(op)
			c.flags[0].subtract(a, b, op.Width)
			if a <= b {
				goto taken
			}
			goto notTaken
		case branchLess:
			a, b := c.aligned(op)
			c.flags[0].subtract(a, b, op.Width)
			if int64(a) < int64(b) {
				goto taken
			}
			goto notTaken
		case branchLessOrEqual:
			a, b := c.aligned(op)
			c.flags[0].subtract(a, b, op.Width)
			if int64(a) <= int64(b) {
				goto taken
			}
			goto notTaken
		case branchTestZero:
			a, b := c.aligned(op)
			c.flags[0].test(a&b, op)
			if a&b == 0 {
				goto taken
			}
			goto notTaken
		case call, stale:
			return op, nil
		}
		op = op.next
		continue

	unshifted:
		c.R[op.D] = op.Width.Unsigned(c.R[op.A])
		op = op.next
		continue
	taken:
		c.Fuel -= int64(op.count)
		if c.Fuel <= 0 || op.taken == nil {
			return op, &op.taken
		}
		op = op.taken
		continue
	notTaken:
		c.Fuel -= int64(op.count)
		if c.Fuel <= 0 || op.next == nil {
			return op, &op.next
		}
		op = op.next
	}
}

// MultiplySigned returns the 128-bit product of a and b.
func MultiplySigned(a, b int64) (high int64, low uint64) {
	unsigned, low := bits.Mul64(uint64(a), uint64(b))
	return int64(unsigned) - a>>63&b - b>>63&a, low
}
