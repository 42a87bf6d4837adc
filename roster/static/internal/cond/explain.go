package cond

import (
	"cmp"
	"math"
	"slices"
)

// A Walk visits the nodes of conditions, each only once however many have it. It
// marks them in the space, so it ends when the next one starts.
type Walk struct{ space *Space }

// NewWalk returns a walk that has seen nothing.
func (s *Space) NewWalk() Walk {
	s.walks++
	return Walk{s}
}

// Visit calls visit with each atom of c that is new to the walk, and counts the
// nodes that are.
func (w Walk) Visit(c Cond, visit func(Atom)) (nodes int) {
	s := w.space
	if c <= False || s.walked[c>>1] == s.walks {
		return 0
	}
	s.walked[c>>1] = s.walks
	n := s.nodes[c>>1]
	if place := &s.places[n.atom]; place.walked != s.walks {
		place.walked = s.walks
		visit(n.atom)
	}
	return 1 + w.Visit(n.no, visit) + w.Visit(n.yes, visit)
}

// Size counts the nodes of c, and the atoms that it depends on.
func (s *Space) Size(c Cond) (nodes, atoms int) {
	nodes = s.NewWalk().Visit(c, func(Atom) { atoms++ })
	return nodes, atoms
}

const maxNear = 24

// near appends the indexes of the nodes of c, from the root, until it has over n.
func (s *Space) near(c Cond, seen []Cond, n int) []Cond {
	s.walks++
	if c > False {
		seen = append(seen, c>>1)
	}
	for i := 0; i < len(seen) && len(seen) <= n; i++ {
		for _, next := range [2]Cond{s.nodes[seen[i]].no >> 1, s.nodes[seen[i]].yes >> 1} {
			if next != 0 && s.walked[next] != s.walks {
				s.walked[next], seen = s.walks, append(seen, next)
			}
		}
	}
	return seen
}

// Exceeds reports whether c has more than n nodes.
func (s *Space) Exceeds(c Cond, n int) bool {
	var room [maxNear + 2]Cond
	return len(s.near(c, room[:0], n)) > n
}

// Simplify returns a condition that agrees with c wherever given holds, and
// mentions few atoms. It is Coudert and Madre's restrict operator.
func (s *Space) Simplify(c, given Cond) Cond {
	switch {
	case c <= False || given <= False:
		return c
	case c == given || c == given.Not():
		return Of(c == given)
	case c&1 == 1:
		return s.Simplify(c.Not(), given).Not()
	}
	if m := s.memo(c, given, simplified); m.a == c && m.b == given && m.kind == simplified {
		return m.result
	}
	s.spend()
	atom := s.upper(c, given)
	no, yes := s.given(c, atom)
	givenNo, givenYes := s.given(given, atom)
	var result Cond
	switch {
	case no == yes:
		result = s.Simplify(c, s.Or(givenNo, givenYes))
	case givenNo == False:
		result = s.Simplify(yes, givenYes)
	case givenYes == False:
		result = s.Simplify(no, givenNo)
	default:
		result = s.node(atom, s.Simplify(no, givenNo), s.Simplify(yes, givenYes))
	}
	*s.memo(c, given, simplified) = memo{c, given, result, simplified}
	return result
}

// An Answer is an atom with its truth.
type Answer struct {
	Atom Atom
	Yes  bool
}

// Is returns the condition that an atom has this answer.
func (s *Space) Is(a Answer) Cond { return s.node(a.Atom, Of(!a.Yes), Of(a.Yes)) }

// Cheapest returns answers that suffice for c, oldest first, where a yes has a
// cost and a no is free. It reports false if c cannot hold.
func (s *Space) Cheapest(c Cond, cost func(Atom) int) ([]Answer, bool) {
	prices := map[Cond]int{True: 0, False: math.MaxInt / 2}
	var price func(Cond) int
	price = func(c Cond) int {
		p, ok := prices[c]
		if !ok {
			no, yes := s.given(c, s.top(c))
			p = min(price(no), price(yes)+cost(s.top(c)))
			prices[c] = p
		}
		return p
	}
	var answers []Answer
	for c > False {
		atom := s.top(c)
		no, yes := s.given(c, atom)
		answer := Answer{atom, price(c) < price(no)}
		answers = append(answers, answer)
		c = no
		if answer.Yes {
			c = yes
		}
	}
	slices.SortFunc(answers, func(a, b Answer) int { return cmp.Compare(a.Atom, b.Atom) })
	return answers, c == True
}

// Substitute returns a function that replaces each atom of a condition by what
// with gives for it.
func (s *Space) Substitute(with func(Atom) Cond) func(Cond) Cond {
	done := map[Cond]Cond{True: True, False: False}
	var substitute func(c Cond) Cond
	substitute = func(c Cond) Cond {
		result, ok := done[c]
		if ok {
			return result
		}
		no, yes := s.given(c, s.top(c))
		switch test := with(s.top(c)); test {
		case True:
			result = substitute(yes)
		case False:
			result = substitute(no)
		default:
			result = s.Or(s.And(test, substitute(yes)), s.And(test.Not(), substitute(no)))
		}
		done[c] = result
		return result
	}
	return substitute
}
