package eval

import "github.com/rollcall/rollcall/roster/static/internal/cond"

// Code that works on unknown data can tangle conditions without bound. The
// functions here trade a tangled condition for a new question. That forgets how
// it is related to others, so it can only add paths and lose no real one.
const (
	maxIntricacy    = 24   // nodes in a condition that is tested
	maxAltIntricacy = 14   // and in that of one alternative
	maxTangle       = 64   // nodes, beyond one for each atom, that a region adds to the PC
	maxGrowth       = 150  // and atoms
	maxMergeWork    = 3000 // to merge alternatives
	checkWork       = 300  // between looks at a region
)

// Decide returns what to use for c on the running paths: a constant if they agree
// on it, and otherwise something small.
func (m *Machine) Decide(c cond.Cond) cond.Cond { return m.shrink(m.Simplify(c, m.pc), maxIntricacy) }

// Either is a disjunction that stays small, for one that gathers many terms.
func (m *Machine) Either(a, b cond.Cond) cond.Cond { return m.shrink(m.Or(a, b), maxIntricacy) }

func (m *Machine) shrink(c cond.Cond, limit int) cond.Cond {
	if c <= cond.False || !m.Exceeds(c, limit) {
		return c
	}
	question, ok := m.shrunk[c]
	if !ok {
		question = m.instead(c)
		m.shrunk[c], m.shrunk[c.Not()] = question, question.Not()
	}
	return question
}

// instead returns a new question that can be traced back to c.
func (m *Machine) instead(c cond.Cond) cond.Cond {
	return m.ask(Question{Of: m.Derive(Boolean, &Choice{[]Alt{{c, true}}}), Replaces: c})
}

// shrinkAlts makes the conditions of alternatives small, and keeps them disjoint.
func (m *Machine) shrinkAlts(alts []Alt) {
	rest := cond.True
	for i := range alts {
		if i < len(alts)-1 {
			alts[i].When = m.And(rest, m.shrink(alts[i].When, maxAltIntricacy))
		} else {
			alts[i].When = rest
		}
		rest = m.And(rest, alts[i].When.Not())
	}
}

// A region is a stretch of code that is running. Each path that entered it is still
// running, or has left by one of the exits, or has stopped in some other way.
type region struct {
	entered  cond.Cond
	left     [4]cond.Cond // what [Machine.exits] held at its start
	nextLook int
}

// exits returns where the paths that throw, return, break and continue are gathered.
func (m *Machine) exits() (exits [4]*cond.Cond) {
	exits[0] = &m.thrown.When
	if f := m.Frame; f != nil {
		exits[1] = &f.returned
		if f.jumps != nil {
			exits[2], exits[3] = &f.jumps.broke, &f.jumps.continued
		}
	}
	return exits
}

func (m *Machine) region() region {
	r := region{entered: m.pc, nextLook: m.Work() + checkWork}
	for i, exit := range m.exits() {
		if exit != nil {
			r.left[i] = *exit
		}
	}
	return r
}

// untangle decides anew which way each path has taken through r, if that has become
// tangled. The ways still exclude each other, and still join to what entered. It
// looks only now and then, since that takes time too.
func (m *Machine) untangle(r *region) {
	if m.pc == r.entered || m.Work() < r.nextLook {
		return
	}
	type way struct {
		paths         *cond.Cond
		before, taken cond.Cond
	}
	ways := []way{{paths: &m.pc, before: cond.False}}
	for i, exit := range m.exits() {
		if exit != nil && *exit != r.left[i] {
			ways = append(ways, way{paths: exit, before: r.left[i]})
		}
	}
	base, start := m.And(r.entered, m.alive), m.Work()
	var tangled []way
	plain := cond.False
	for _, w := range ways {
		w.taken = m.Simplify(m.And(*w.paths, w.before.Not()), base)
		if nodes, atoms := m.Size(w.taken); nodes-atoms > maxTangle || atoms > maxGrowth {
			tangled = append(tangled, w)
		} else {
			plain = m.Or(plain, w.taken)
		}
	}
	r.nextLook = m.Work() + max(checkWork, 4*(m.Work()-start))
	if len(tangled) == 0 {
		return
	}
	rest := m.And(base, plain.Not())
	untaken := rest
	for _, w := range tangled {
		untaken = m.And(untaken, w.taken.Not())
		takes := cond.True
		if untaken != cond.False {
			takes = m.instead(w.taken)
		}
		*w.paths, rest = m.Or(w.before, m.And(rest, takes)), m.And(rest, takes.Not())
	}
	r.nextLook = m.Work() + checkWork
}
