package cond

import "math"

// An Atom numbers a question, from 1.
//
// The size of a diagram depends on the order of its atoms. Each new one goes
// directly below the one under whose answer it is asked, or on top. That keeps
// related atoms together, and makes it cheap to add one to a long conjunction.
type Atom uint32

// A place is where an atom is in the order.
type place struct {
	level  uint64
	next   Atom
	walked uint32 // the latest walk to see it
}

// The list of places is a ring. Its head, atom 0, lies above all atoms as a place
// to insert at, and below them as the atom of the constants.
const bottom = math.MaxUint64

// New returns the condition that a new atom is true. The atom goes below the
// given one, or on top for 0.
func (s *Space) New(below Atom) Cond {
	if s.places[s.places[below].next].level-s.start(below) < 2 {
		s.spread(below)
	}
	atom, next, start := Atom(len(s.places)), s.places[below].next, s.start(below)
	s.places = append(s.places, place{level: start + (s.places[next].level-start)/2, next: next})
	s.places[below].next = atom
	return s.node(atom, False, True)
}

func (s *Space) start(atom Atom) uint64 {
	if atom == 0 {
		return 0
	}
	return s.places[atom].level
}

// spread makes room after an atom by renumbering as few as it can, which is
// Dietz and Sleator's method.
func (s *Space) spread(after Atom) {
	count, end := uint64(2), s.places[after].next
	for ; end != 0 && s.places[end].level-s.start(after) <= 4*count*count; end = s.places[end].next {
		count++
	}
	if end == 0 {
		after, count = 0, uint64(len(s.places))
	}
	level := s.start(after)
	step := (s.places[end].level - level) / count
	for atom := s.places[after].next; atom != end; atom = s.places[atom].next {
		level += step
		s.places[atom].level = level
	}
	s.work += int(count)
}

// upper returns whichever root atom of a and b is higher.
func (s *Space) upper(a, b Cond) Atom {
	x, y := s.top(a), s.top(b)
	if s.places[x].level < s.places[y].level {
		return x
	}
	return y
}

// Lowest returns the lowest atom near the root of c, or 0 for a constant.
func (s *Space) Lowest(c Cond) Atom {
	var room [maxNear + 2]Cond
	lowest := s.top(c)
	for _, index := range s.near(c, room[:0], maxNear) {
		if atom := s.nodes[index].atom; s.places[atom].level > s.places[lowest].level {
			lowest = atom
		}
	}
	return lowest
}
