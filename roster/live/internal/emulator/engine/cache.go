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
	opSize = 64
	// maxBlock, in instructions, fits Op.count.
	maxBlock = 200
	// maxInstruction is the length of the longest, on x86.
	maxInstruction = 15
	recentSize     = 1 << 14
	recentBytes    = recentSize * 16
	noEdge         = -1
)

// A Cache holds the translated code of one address space.
type Cache struct {
	space     *memory.Space
	translate Translator
	// budget counts every instruction that is translated, again if it is rewritten.
	budget *halt.Budget

	ops []Op
	// origins holds the address of each operation's instruction.
	origins []uint64
	calls   []func(*CPU)
	edges   []edge
	blocks  map[uint64]block
	// pages holds the addresses of the blocks that were read from each page.
	pages map[uint64][]uint64
	// recent spares indirect jumps a look-up in blocks.
	recent [recentSize]shortcut
}

// A block is a range of operations, and the head of the list of edges linked to it.
type block struct{ first, end, incoming int32 }

// An edge leads from a branch to an address.
type edge struct {
	target  uint64
	from    int32
	sibling int32
	taken   bool
}

// A shortcut's tag is the complement of its address, so that a zero one is empty.
type shortcut struct {
	tag uint64
	op  int32
}

// NewCache returns the cache for a space, which can have only one.
func NewCache(space *memory.Space, translate Translator, budget *halt.Budget) *Cache {
	space.Pool().Budget.Spend(recentBytes)
	c := &Cache{space: space, translate: translate, budget: budget}
	c.reset()
	space.CodeChanged = c.dropPage
	return c
}

// Space returns the address space whose code this is.
func (c *Cache) Space() *memory.Space { return c.space }

// Release returns the cache and its space to their pool.
func (c *Cache) Release() {
	c.reset()
	c.space.Pool().Budget.Refund(recentBytes)
	c.space.Release()
}

func (c *Cache) reset() {
	c.space.Pool().Budget.Refund(int64(len(c.ops)) * opSize)
	c.ops, c.origins, c.calls, c.edges = c.ops[:0], c.origins[:0], nil, c.edges[:0]
	c.blocks, c.pages = map[uint64]block{}, map[uint64][]uint64{}
	clear(c.recent[:])
}

func (c *Cache) shortcut(pc uint64) *shortcut { return &c.recent[(pc^pc>>13)%recentSize] }

func (c *Cache) slot(e edge) *int32 {
	if e.taken {
		return &c.ops[e.from].Aux
	}
	return &c.ops[e.from].next
}

// find returns the first operation of the block at pc.
func (c *Cache) find(pc uint64) (int32, error) {
	recent := c.shortcut(pc)
	if recent.tag == ^pc && recent.tag != 0 {
		return recent.op, nil
	}
	found, err := c.block(pc)
	if err == nil {
		*recent = shortcut{^pc, found.first}
	}
	return found.first, err
}

// link makes an edge lead straight to its block, and returns the first operation.
func (c *Cache) link(index int32) (int32, error) {
	target := c.edges[index].target
	found, err := c.block(target)
	if err != nil {
		return 0, err
	}
	c.edges[index].sibling, found.incoming = found.incoming, index
	c.blocks[target] = found
	*c.slot(c.edges[index]) = found.first
	return found.first, nil
}

// block translates the block at start if need be. It ends at a branch, or with its page.
func (c *Cache) block(start uint64) (block, error) {
	if found, ok := c.blocks[start]; ok {
		return found, nil
	}
	code, err := c.space.Fetch(start)
	if err != nil {
		return block{}, err
	}
	b := &Builder{PC: start, cache: c, first: len(c.ops)}
	region, _ := c.space.Find(start)
	for !b.ended {
		b.count++
		before := len(c.ops)
		length := c.translate(b, code)
		if length == 0 {
			if length, err = c.translateAcrossPages(b, code, start); err != nil && b.count == 1 {
				return block{}, err
			}
		}
		// Code that can be rewritten needs an operation for every instruction, to mark stale.
		if len(c.ops) == before && !b.ended && region.Protection&memory.Write != 0 {
			b.Emit(Op{Code: Move, D: Zero, A: Zero})
		}
		b.PC += uint64(length)
		code = code[min(length, len(code)):]
		if !b.ended && (err != nil || len(code) == 0 || b.count == maxBlock) {
			b.Jump(b.PC)
		}
	}
	c.watch(start, min(b.PC, memory.RoundDown(start)+memory.PageSize), start)
	const translationWork = 200
	c.budget.Spend(int64(b.count))
	c.space.Pool().Work += int64(b.count) * translationWork
	c.space.Pool().Budget.Spend(int64(len(c.ops)-b.first) * opSize)
	made := block{first: int32(b.first), end: int32(len(c.ops)), incoming: noEdge}
	c.blocks[start] = made
	return made, nil
}

func (c *Cache) translateAcrossPages(b *Builder, head []byte, start uint64) (int, error) {
	boundary := b.PC + uint64(len(head))
	rest, err := c.space.Fetch(boundary)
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
		dropped, ok := c.blocks[start]
		if !ok {
			continue
		}
		delete(c.blocks, start)
		*c.shortcut(start) = shortcut{}
		for index := dropped.incoming; index != noEdge; index = c.edges[index].sibling {
			*c.slot(c.edges[index]) = ^index
		}
		// The block may be running. It finishes its instruction, and then leaves.
		for i := dropped.first + 1; i < dropped.end; i++ {
			if c.origins[i] != c.origins[i-1] {
				c.ops[i].Code = stale
			}
		}
	}
	delete(c.pages, page)
}
