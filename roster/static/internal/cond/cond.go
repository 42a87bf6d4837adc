// Package cond represents conditions over yes-or-no questions, called atoms,
// as reduced binary decision diagrams. Equal conditions are equal values, so
// the two branches of a test join to exactly the condition before it.
package cond

import (
	"errors"
	"math"
)

// A Cond is a condition in some [Space]: a node's index, and in its lowest bit
// whether the node is negated.
type Cond uint32

// The constants are valid in every space. The zero value is True.
const (
	True  Cond = 0
	False Cond = 1
)

// Not negates c.
func (c Cond) Not() Cond { return c ^ 1 }

// Of returns the constant for b.
func Of(b bool) Cond {
	if b {
		return True
	}
	return False
}

// ErrTooLarge is the value of the panic with which a [Space] gives up.
var ErrTooLarge = errors.New("conditions are too intricate")

// Once a space is full it allows a few more nodes, so that the caller can still
// inspect the conditions that it holds.
const (
	maxNodes     = 6 << 20
	reserveNodes = 1 << 18
)

type node struct {
	atom    Atom
	no, yes Cond // yes is never negated
}

// A memo remembers the result of an operation.
type memo struct {
	a, b, result Cond
	kind         operation
}

type operation uint32

const (
	conjoined operation = iota + 1
	overlapped
	simplified
)

// A Space holds conditions. It is not safe for concurrent use.
//
// Its two tables are open-addressed rather than maps, since nearly all the time
// goes into them and the memo must forget rather than grow.
type Space struct {
	places []place // by atom
	nodes  []node
	unique []uint32 // indexes of nodes, and 0 where free
	memos  []memo
	walked []uint32 // by node, the latest of the walks to see it
	walks  uint32

	work, workLimit, nodeLimit int
}

// NewSpace returns a space without atoms.
func NewSpace() *Space {
	s := &Space{places: []place{{level: bottom}}, nodes: []node{{}}, walked: []uint32{0}, workLimit: math.MaxInt, nodeLimit: maxNodes}
	s.resize(1 << 10)
	return s
}

// Work counts the operations so far that the memo could not answer.
func (s *Space) Work() int { return s.work }

// Allow sets how much more work may be done.
func (s *Space) Allow(work int) { s.workLimit = s.work + work }

func hash(a, b Cond, atom Atom) uint32 {
	return uint32((uint64(a)<<32 | uint64(b) + uint64(atom)*0x9E3779B1) * 0x9E3779B97F4A7C15 >> 32)
}

// slot returns where n is or belongs in the unique table.
func (s *Space) slot(n node) *uint32 {
	for i := hash(n.no, n.yes, n.atom); ; i++ {
		if slot := &s.unique[int(i)&(len(s.unique)-1)]; *slot == 0 || s.nodes[*slot] == n {
			return slot
		}
	}
}

func (s *Space) resize(size int) {
	s.unique, s.memos = make([]uint32, size), make([]memo, min(size, 1<<17))
	for i := 1; i < len(s.nodes); i++ {
		*s.slot(s.nodes[i]) = uint32(i)
	}
}

func (s *Space) node(atom Atom, no, yes Cond) Cond {
	if no == yes {
		return no
	}
	negated := yes & 1
	n := node{atom, no ^ negated, yes ^ negated}
	slot := s.slot(n)
	if *slot != 0 {
		return Cond(*slot)<<1 ^ negated
	}
	*slot = uint32(len(s.nodes))
	s.nodes, s.walked = append(s.nodes, n), append(s.walked, 0)
	if 2*len(s.nodes) > len(s.unique) {
		s.resize(min(4*len(s.unique), max(2*len(s.unique), 1<<20)))
	}
	return Cond(len(s.nodes)-1)<<1 ^ negated
}

func (s *Space) top(c Cond) Atom { return s.nodes[c>>1].atom }

// given returns c for each answer to an atom that is not below its root.
func (s *Space) given(c Cond, atom Atom) (no, yes Cond) {
	n := s.nodes[c>>1]
	if n.atom != atom {
		return c, c
	}
	return n.no ^ c&1, n.yes ^ c&1
}

// trivial answers a conjunction that needs no search.
func trivial(a, b Cond) (Cond, bool) {
	switch {
	case a == b || b == True:
		return a, true
	case a == True:
		return b, true
	case a == False || b == False || a == b.Not():
		return False, true
	}
	return False, false
}

func (s *Space) spend() {
	s.work++
	if s.work > s.workLimit || len(s.nodes) > s.nodeLimit {
		s.nodeLimit = max(s.nodeLimit, len(s.nodes)+reserveNodes)
		panic(ErrTooLarge)
	}
}

func (s *Space) memo(a, b Cond, kind operation) *memo {
	return &s.memos[int(hash(a, b, Atom(kind)))&(len(s.memos)-1)]
}

// And returns the conjunction of a and b.
func (s *Space) And(a, b Cond) Cond {
	if c, ok := trivial(a, b); ok {
		return c
	}
	a, b = min(a, b), max(a, b)
	if m := s.memo(a, b, conjoined); m.a == a && m.b == b && m.kind == conjoined {
		return m.result
	}
	s.spend()
	atom := s.upper(a, b)
	aNo, aYes := s.given(a, atom)
	bNo, bYes := s.given(b, atom)
	c := s.node(atom, s.And(aNo, bNo), s.And(aYes, bYes))
	*s.memo(a, b, conjoined) = memo{a, b, c, conjoined}
	return c
}

// Or returns the disjunction of a and b.
func (s *Space) Or(a, b Cond) Cond { return s.And(a.Not(), b.Not()).Not() }

// Overlap reports whether a and b can both hold.
func (s *Space) Overlap(a, b Cond) bool {
	if c, ok := trivial(a, b); ok {
		return c != False
	}
	a, b = min(a, b), max(a, b)
	if m := s.memo(a, b, overlapped); m.a == a && m.b == b && m.kind == overlapped {
		return m.result != False
	}
	s.spend()
	atom := s.upper(a, b)
	aNo, aYes := s.given(a, atom)
	bNo, bYes := s.given(b, atom)
	overlap := s.Overlap(aNo, bNo) || s.Overlap(aYes, bYes)
	*s.memo(a, b, overlapped) = memo{a, b, Of(overlap), overlapped}
	return overlap
}

// Implies reports whether b holds wherever a does.
func (s *Space) Implies(a, b Cond) bool { return !s.Overlap(a, b.Not()) }

// Nodes returns how many the space holds.
func (s *Space) Nodes() int { return len(s.nodes) }
