package engine

// A Translator emits the operations of the instruction at the start of code, and
// returns its length, or 0 if code is too short to hold it.
type Translator func(b *Builder, code []byte) (length int)

// A Builder collects the operations of one block.
type Builder struct {
	// PC is the address of the instruction that is being translated.
	PC uint64

	cache *Cache
	ops   []Op
	count uint8
	ended bool
}

// Emit adds an operation.
func (b *Builder) Emit(op Op) {
	origins := b.cache.origins
	if len(origins) == 0 || origins[len(origins)-1] != b.PC {
		b.cache.origins = append(origins, b.PC)
	}
	op.count, op.origin = b.count, int32(len(b.cache.origins)-1)
	b.ops = append(b.ops, op)
}

// Call adds a call of f, which may end its instruction with [CPU.Raise].
func (b *Builder) Call(f func(*CPU)) {
	b.Emit(Op{Code: call, Aux: int32(len(b.cache.calls))})
	b.cache.calls = append(b.cache.calls, f)
}

// Raise ends the block with an instruction that always raises err.
func (b *Builder) Raise(err error) {
	b.Call(func(c *CPU) { c.Raise(err) })
	b.ended = true
}

// Jump ends the block with a jump to an address.
func (b *Builder) Jump(target uint64) {
	b.Emit(Op{Code: jump})
	b.end(target, 0)
}

// JumpTo ends the block with a jump to the address in a register.
func (b *Builder) JumpTo(target Reg) {
	b.Emit(Op{Code: jumpTo, A: target})
	b.ended = true
}

// BranchIfAny ends the block with a branch that is taken if r has any bit of mask.
func (b *Builder) BranchIfAny(r Reg, mask, taken, next uint64) {
	b.Emit(Op{Code: branchIfAny, A: r, Imm: mask})
	b.end(taken, next)
}

type comparison struct {
	code      Code
	condition Condition
}

// fusedBranches do in one step what most blocks end with.
var fusedBranches = map[comparison]Code{
	{Compare, IfEqual}:        branchEqual,
	{Compare, IfBelow}:        branchBelow,
	{Compare, IfBelowOrEqual}: branchBelowOrEqual,
	{Compare, IfLess}:         branchLess,
	{Compare, IfLessOrEqual}:  branchLessOrEqual,
	{Test, IfEqual}:           branchTestZero,
}

// BranchIf ends the block with a branch that is taken if the flags meet c.
func (b *Builder) BranchIf(c Condition, taken, next uint64) {
	// The named conditions are all false when no flag is set.
	if c&1 != 0 {
		c, taken, next = ^c, next, taken
	}
	if len(b.ops) > 0 {
		last := &b.ops[len(b.ops)-1]
		if fused, ok := fusedBranches[comparison{last.Code, c}]; ok {
			last.Code, last.count = fused, b.count
			b.end(taken, next)
			return
		}
	}
	b.Emit(Op{Code: branchIf, Imm: uint64(c)})
	b.end(taken, next)
}

// end gives the last operation its targets.
func (b *Builder) end(taken, next uint64) {
	b.ops[len(b.ops)-1].Aux = int32(len(b.cache.exits))
	b.cache.exits = append(b.cache.exits, exit{taken, next})
	b.ended = true
}
