package arm64

import (
	"math/bits"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/lanes"
)

// A form says how the lanes of an operation line up, and what they hold.
type form uint8

const (
	same form = 0
	// long has results twice as wide as its operands.
	long form = 1 << iota
	// wide is long, with a first operand as wide as the result.
	wide
	// narrow has results half as wide as its operands.
	narrow
	// paired takes its operands from neighbouring lanes.
	paired
	float
	// signed has signed operands even if bit 29, U, is set.
	signed
)

// sizes is a set of the widths that the size field can give.
type sizes uint8

const (
	b8 sizes = 1 << iota
	b16
	b32
	b64
	none sizes = 0
	// These are named for the letters of the assembler.
	bhs, bhsd, hs, sd = b8 | b16 | b32, b8 | b16 | b32 | b64, b16 | b32, b32 | b64
)

// An operation is a row in the table of a group of instructions.
type operation struct {
	// pattern is for U, the two bits of the size field, and the opcode.
	pattern
	vector, scalar sizes
	form           form
	f              laneFunc
}

// An operand says where each of its lanes comes from.
type operand struct {
	r           engine.Reg
	w           engine.Width
	first, step int
}

// element returns a lane of the registers that start at r.
func element(s *engine.State, r engine.Reg, w engine.Width, index int) uint64 {
	r, low := locate(r, w, uint64(index))
	return w.Unsigned(s.R[r] >> low)
}

func (o operand) read(l lane, index int) uint64 {
	return l.extend(o.w, element(l.cpu, o.r, o.w, o.first+index*o.step))
}

func (i instruction) isScalar() bool { return i.bit(28) }

// isFull reports whether an instruction works on 128 bits, and not on 64.
func (i instruction) isFull() bool { return i.bit(30) && !i.isScalar() }

func (i instruction) laneCount(w engine.Width) int {
	if i.isScalar() {
		return 1
	}
	return lanes.Count(w) >> bitOf(!i.isFull())
}

// clearUnused emits the clearing of an upper half that the instruction does not work on.
func (i instruction) clearUnused(r engine.Reg) {
	if !i.isFull() {
		i.set(r+1, 0)
	}
}

// find returns the row for an opcode of five bits, or one that allows no size.
func (i instruction) find(table []operation, opcode uint64) operation {
	key := uint32(i.field(29, 29)<<7|i.field(23, 22)<<5|opcode) << 24
	for _, op := range table {
		if op.matches(key) {
			return op
		}
	}
	return operation{}
}

// size is that of the narrowest lanes, unless an immediate gives it.
func (i instruction) size(op operation) uint64 {
	if op.form&float != 0 {
		return i.field(22, 22) + 1 + bitOf(op.form&(long|narrow) == 0)
	}
	return i.field(23, 22)
}

func (i instruction) allows(op operation, size uint64) bool {
	if i.isScalar() {
		return op.scalar>>size&1 != 0
	}
	return op.vector>>size&1 != 0 && i.laneCount(sized(size)) > 1
}

// lanewise emits Vd = op(Vn, b). A b with a step has the lanes that the form gives it.
func (i instruction) lanewise(op operation, size uint64, b operand) bool {
	if !i.allows(op, size) {
		return false
	}
	w := sized(size)
	count, d := i.laneCount(w), operand{i.vector(rd), w, 0, 1}
	a := operand{i.vector(rn), w, 0, 1}
	// Where widths differ, the narrow lanes are one half of their register.
	halfCount := max(count>>bitOf(i.isFull()), 1)
	switch op.form &^ (float | signed) {
	case long, wide:
		d.w, a.first, count = doubled(w), count-halfCount, halfCount
	case narrow:
		a.w, d.first, count = doubled(w), count-halfCount, halfCount
	case paired:
		a, b = neighbours(i.concatenate(), w)
	case paired | long:
		a, b = neighbours(a.r, w)
		d.w, count = doubled(w), count/2
	}
	if b.step == 1 {
		b.w, b.first = a.w, a.first
	}
	if op.form&wide != 0 {
		a.w, a.first = d.w, 0
	}
	i.eachLane(op, count, d, a, b)
	return true
}

func neighbours(r engine.Reg, w engine.Width) (even, odd operand) {
	return operand{r, w, 0, 2}, operand{r, w, 1, 2}
}

// concatenate returns registers that hold the lanes of Vn, and then those of Vm.
func (i instruction) concatenate() engine.Reg {
	i.moveVector(scratch, i.vector(rn))
	i.moveVector(scratch+1<<bitOf(i.isFull()), i.vector(rm))
	return scratch
}

// eachLane emits a call that fills count lanes of d, and clears those above them.
func (i instruction) eachLane(op operation, count int, d, a, b operand) {
	f, isSigned := op.f, op.form&signed != 0 || !i.bit(29)
	work := integerWork
	if op.form&float != 0 {
		work = floatWork
	}
	i.slowCall(count*work, func(c *engine.CPU) {
		var result [2]uint64
		if d.first != 0 {
			result[0] = c.R[d.r]
		}
		l := lane{cpu: &c.State, w: d.w, signed: isSigned}
		for k := range count {
			l.old = d.read(l, k)
			bit := uint64(d.first+k) * d.w.Bits()
			result[bit/64%2] |= d.w.Unsigned(f(l, a.read(l, k), b.read(l, k))) << (bit % 64)
		}
		c.R[d.r], c.R[d.r+1] = result[0], result[1]
	})
}

// inEveryLane returns the operand whose lanes all have the value of a general register.
func inEveryLane(r engine.Reg) operand { return operand{r: r, w: engine.W64} }

func (i instruction) threeSame() bool {
	op := i.find(threeSameOperations, i.field(15, 11))
	return i.lanewise(op, i.size(op), operand{r: i.vector(rm), step: 1})
}

func (i instruction) threeDifferent() bool {
	op := i.find(threeDifferentOperations, i.field(15, 11))
	return i.lanewise(op, i.size(op), operand{r: i.vector(rm), step: 1})
}

func (i instruction) twoRegister() bool {
	op := i.find(twoRegisterOperations, i.field(16, 12))
	return i.lanewise(op, i.size(op), inEveryLane(zero))
}

func (i instruction) shiftImmediate() bool {
	imm := i.field(22, 16)
	if imm < 8 {
		return false
	}
	// The immediate's highest bit gives the size, and the rest the distance.
	size := uint64(bits.Len64(imm) - 4)
	distance := imm - 16<<size
	switch i.field(15, 11) {
	case 0b01010, 0b01100, 0b01110, 0b10100: // to the left
		distance = imm - 8<<size
	}
	i.set(temp, distance)
	return i.lanewise(i.find(shiftOperations, i.field(15, 11)), size, inEveryLane(temp))
}

func (i instruction) byElement() bool {
	size, m, index := i.field(23, 22), i.vector(rm), i.field(11, 11)<<2|i.field(21, 20)
	if size == 1 {
		m = vectorAt(i.field(19, 16))
	}
	return (size != 3 || !i.bit(21)) &&
		i.lanewise(i.find(byElementOperations, i.field(15, 11)), size, operand{m, sized(size), int(index << 1 >> size), 0})
}

// acrossLanes translates the reductions, as rounds that each halve the number of lanes.
func (i instruction) acrossLanes() bool {
	op := i.find(acrossOperations, i.field(16, 12))
	w := sized(i.size(op))
	count := max(i.laneCount(w), 2)
	if !i.allows(op, i.size(op)) || !i.isScalar() && count < 4 {
		return false
	}
	from, d := i.vector(rn), operand{i.vector(rd), w, 0, 1}
	if op.form&long != 0 {
		d.w = doubled(w)
	}
	for count /= 2; count > 0; count /= 2 {
		even, odd := neighbours(from, w)
		i.eachLane(op, count, d, even, odd)
		from, w = d.r, d.w
	}
	return true
}
