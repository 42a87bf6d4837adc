package engine

import (
	"slices"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
)

const (
	// maxOps is several times what a large Node server translates. A full cache
	// starts again.
	maxOps = 3 << 20
	// opSize is what an operation costs the host, with its share of the tables.
	opSize = 96
	// maxBlock, in instructions, fits Op.count.
	maxBlock = 200
	// maxInstruction is the length of the longest, on x86.
	maxInstruction = 15
	recentSize     = 1 << 16
	recentBytes    = recentSize * 16
	// opsPerChunk is how many are allocated at once.
	opsPerChunk = 2048
)

// A Cache holds the translated code of one address space.
type Cache struct {
	space     *memory.Space
	translate Translator
	// budget counts every instruction that is translated, again if it is rewritten.
	budget *halt.Budget

	// size counts operations, and free is room for more.
	size int
	free []Op
	// These hold what operations refer to by index.
	origins []uint64
	calls   []func(*CPU)
	exits   []exit

	blocks map[uint64]*block
	// pages holds the addresses of the blocks that were read from each page.
	pages map[uint64][]uint64
	// recent spares indirect jumps a look-up in blocks.
	recent  [recentSize]shortcut
	builder Builder
}

type block struct {
	ops []Op
	// incoming holds the links of the branches that lead here.
	incoming []**Op
}

// An exit holds the addresses that a branch may go to.
type exit struct{ taken, next uint64 }

type shortcut struct {
	pc uint64
	op *Op
}

// NewCache returns the cache for a space, which can have only one.
func NewCache(space *memory.Space, translate Translator, budget *halt.Budget) *Cache {
	space.Pool().Budget.Spend(recentBytes)
	space.Pool().Work += recentBytes / 8
	c := &Cache{space: space, translate: translate, budget: budget, blocks: map[uint64]*block{}, pages: map[uint64][]uint64{}}
	space.CodeChanged = c.dropPage
	return c
}

// Space returns the address space whose code this is.
func (c *Cache) Space() *memory.Space { return c.space }

// Release returns the cache and its space to their pool.
func (c *Cache) Release() {
	c.space.Pool().Budget.Refund(recentBytes + int64(c.size)*opSize)
	c.space.Release()
}

func (c *Cache) reset() {
	c.space.Pool().Budget.Refund(int64(c.size) * opSize)
	c.size, c.free, c.origins, c.calls, c.exits = 0, nil, nil, nil, nil
	c.blocks, c.pages = map[uint64]*block{}, map[uint64][]uint64{}
	clear(c.recent[:])
}

func (c *Cache) shortcut(pc uint64) *shortcut { return &c.recent[(pc^pc>>16)%recentSize] }

// find returns the first operation of the block at pc.
func (c *Cache) find(pc uint64) (*Op, error) {
	recent := c.shortcut(pc)
	if recent.pc != pc || recent.op == nil {
		found, err := c.block(pc)
		if err != nil {
			return nil, err
		}
		*recent = shortcut{pc, &found.ops[0]}
	}
	return recent.op, nil
}

// link makes a branch lead straight to the block at pc, and returns its first operation.
func (c *Cache) link(link **Op, pc uint64) (*Op, error) {
	found, err := c.block(pc)
	if err != nil {
		return nil, err
	}
	found.incoming = append(found.incoming, link)
	*link = &found.ops[0]
	return *link, nil
}

// block translates the block at start if need be.
func (c *Cache) block(start uint64) (*block, error) {
	if found := c.blocks[start]; found != nil {
		return found, nil
	}
	b := &c.builder
	*b = Builder{PC: start, cache: c, ops: b.ops[:0]}
	if err := c.read(b); err != nil {
		return nil, err
	}
	c.watch(start, min(b.PC, memory.RoundDown(start)+memory.PageSize), start)
	const translationWork = 200
	c.budget.Spend(int64(b.count))
	c.space.Pool().Work += int64(b.count) * translationWork
	c.space.Pool().Budget.Spend(int64(len(b.ops)) * opSize)
	c.size += len(b.ops)
	if len(c.free) < len(b.ops) {
		c.free = make([]Op, max(len(b.ops), min(c.size, opsPerChunk)))
	}
	made := &block{ops: c.free[:copy(c.free, b.ops)]}
	c.free = c.free[len(made.ops):]
	fuse(made.ops)
	c.blocks[start] = made
	return made, nil
}

// read translates instructions up to a branch, or to the end of their page.
func (c *Cache) read(b *Builder) error {
	start := b.PC
	code, writable, err := c.space.Fetch(start)
	for err == nil && len(code) > 0 && b.count < maxBlock && !b.ended {
		b.count++
		before := len(b.ops)
		length := c.translate(b, code)
		if length == 0 {
			length, err = c.translateAcrossPages(b, code, start)
		}
		// Code that can be rewritten needs an operation for every instruction, to mark stale.
		if writable && len(b.ops) == before && !b.ended {
			b.Emit(Op{Code: Move, D: Zero, A: Zero})
		}
		b.PC += uint64(length)
		code = code[min(length, len(code)):]
	}
	// A fault in a later instruction waits until that one starts a block.
	if b.PC == start {
		return err
	}
	if !b.ended {
		b.Jump(b.PC)
	}
	return nil
}

func (c *Cache) translateAcrossPages(b *Builder, head []byte, start uint64) (int, error) {
	boundary := b.PC + uint64(len(head))
	rest, _, err := c.space.Fetch(boundary)
	if err != nil {
		return 0, err
	}
	c.watch(boundary, boundary+maxInstruction, start)
	return c.translate(b, slices.Concat(head, rest[:maxInstruction])), nil
}

// watch records that the block at start was read from a range in one page.
func (c *Cache) watch(from, to, start uint64) {
	c.space.Watch(from, int(to-from))
	page := memory.RoundDown(from)
	c.pages[page] = append(c.pages[page], start)
}

// dropPage forgets the blocks that were read from a page.
func (c *Cache) dropPage(page uint64) {
	for _, start := range c.pages[page] {
		dropped := c.blocks[start]
		if dropped == nil {
			continue
		}
		delete(c.blocks, start)
		*c.shortcut(start) = shortcut{}
		for _, link := range dropped.incoming {
			*link = nil
		}
		// The block may be running. It finishes its instruction, and then leaves.
		for i := 1; i < len(dropped.ops); i++ {
			if dropped.ops[i].origin != dropped.ops[i-1].origin {
				dropped.ops[i].Code = stale
			}
		}
	}
	delete(c.pages, page)
}
