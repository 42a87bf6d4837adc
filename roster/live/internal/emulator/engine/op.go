// Package engine runs guest code. A front end for each architecture translates
// instructions into the few operations defined here, a basic block at a time,
// and the engine caches, links and interprets the blocks.
//
// What is rare or intricate becomes a call of a Go function: see [Builder.Call].
package engine

// A Reg is an index into [State.R]. A front end gives them their meanings. A
// 128-bit vector takes two in a row, the low half first.
type Reg uint8

// Zero always holds 0, and must not be written.
const Zero Reg = 255

// A Width is the size of an operand, as the number of high bits that it ignores.
type Width uint8

// The widths of operands.
const (
	W64 Width = 0
	W32 Width = 32
	W16 Width = 48
	W8  Width = 56
)

// WidthOf returns the width of an operand of 1, 2, 4 or 8 bytes.
func WidthOf(bytes int) Width { return Width(64 - 8*bytes) }

// Bits returns the size in bits.
func (w Width) Bits() uint64 { return 64 - uint64(w) }

// Unsigned returns the low bits of v.
func (w Width) Unsigned(v uint64) uint64 { return v << (w & 63) >> (w & 63) }

// Signed returns the low bits of v, with their sign extended.
func (w Width) Signed(v uint64) int64 { return int64(v<<(w&63)) >> (w & 63) }

// A Code says what an [Op] does.
type Code uint8

// Below, A and D stand for the values of those registers, "operand" for B + Imm,
// and "address" for A + B<<Shift + Imm. An unused A or B must be [Zero].
const (
	Move          Code = iota // D = A + Imm
	Move128                   // D = A, both vectors
	Address                   // D = address, cut to Width
	Extract                   // D = A>>Shift & Imm
	ExtractSigned             // D = (A cut to Width, with its sign)>>Shift & Imm
	Insert                    // D = D&^Imm | A<<Shift&Imm

	// These cut the result to Width, and set the flags as x86 does unless Quiet.
	Add              // D = A + operand
	Increment        // the same, but it keeps the carry
	Subtract         // D = A - operand
	SubtractBorrow   // D = A - operand - the carry
	And              // D = A & operand; the carry is Shift, which is 0 or 1
	Or               // D = A | operand
	Xor              // D = A ^ operand
	Multiply         // D = A * operand; carry and overflow tell of signed overflow
	ShiftLeft        // D = A << operand, modulo 32 or 64; a count of 0 keeps the flags
	ShiftRight       // D = A >> operand, likewise
	ShiftRightSigned // the same, with the sign
	Compare          // Subtract with no D
	Test             // And with no D
	CompareIf        // Compare if the Condition in Aux holds; else the flags are the Status in Shift

	// These leave the flags alone.
	RotateRight  // D = A rotated by operand, in 32 or 64 bits
	MultiplyHigh // D = the high half of A * B, unsigned

	Select // D = A if the Condition in Imm holds, else B, cut to Width
	SetIf  // D's low byte = 1 if the Condition in Imm holds, else 0

	// Loads extend with zeros unless they say otherwise.
	Load8 // D = the byte at address
	Load16
	Load32
	Load32Signed
	Load64
	Load128 // the high half goes to register D+1+Aux
	Store8  // the byte at address = D + Aux
	Store16
	Store32
	Store64
	Store128 // the high half comes from register D+1+Aux
	Push     // A -= 8, and the word at A = D + Imm
	Pop      // D = the word at A, after A += 8

	// These end a block, and come from the methods of a [Builder].
	jump
	jumpTo
	branchIf
	branchIfAny
	branchEqual // Compare, then branch
	branchBelow
	branchBelowOrEqual
	branchLess
	branchLessOrEqual
	branchTestZero // Test, then branch

	// These stand for others, once a block is complete: see fuse.
	loadWord
	storeWord
	pushes
	pops

	call

	// stale marks an instruction that has been overwritten. Its value is far from the
	// rest so that the interpreter's switch compiles to comparisons, not to a jump
	// table. Processors remember far more conditional branches than indirect ones,
	// and on large programs this is 40% faster.
	stale Code = 255
)

// An Op is one step of a translated instruction. The steps that may fault come
// before those that change a register of the guest's, so that an instruction
// can be restarted.
type Op struct {
	Code    Code
	D, A, B Reg
	Shift   uint8
	Width   Width
	// Quiet is 1 to leave the flags alone, and else 0.
	Quiet uint8
	// count is that of the block's instructions, up to and including this one.
	count uint8
	Imm   uint64
	Aux   int32
	// origin is an index into the cache's addresses of instructions.
	origin int32
	// A branch goes to taken or to next, each of which is nil until it is linked.
	// Pointers keep the interpreter's dispatch shorter than indexes do.
	next, taken *Op
}

// high is the register that holds the high half of a 128-bit load or store.
func (op *Op) high() Reg { return op.D + 1 + Reg(op.Aux) }
