package eval

import "github.com/rollcall/rollcall/roster/static/internal/cond"

// Code that works on unknown data can tangle conditions without bound. The
// functions here trade a tangled condition for a new question. That forgets how
// it is related to others, so it can only add paths and lose no real one.
const (
	maxIntricacy    = 24   // nodes in a condition that is tested
	maxAltIntricacy = 14   // and in that of one alternative
	maxTangle       = 64   // nodes in the PC beyond one for each atom
	maxGrowth       = 150  // atoms that one frame adds to the PC
	maxMergeWork    = 3000 // to merge alternatives
	checkWork       = 300  // between looks at the PC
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

// tangled reports whether c has grown too much from base. It looks only now and
// then, since that takes time too.
func (m *Machine) tangled(c, base cond.Cond, nextLook *int) bool {
	if m.Work() < *nextLook || c <= cond.False || c == base {
		return false
	}
	nodes, atoms := m.Size(c)
	*nextLook = m.Work() + max(checkWork, 4*nodes)
	if nodes-atoms > maxTangle || atoms <= maxGrowth {
		return nodes-atoms > maxTangle
	}
	_, baseAtoms := m.Size(base)
	return atoms-baseAtoms > maxGrowth
}

// untangle lets the current frame go on as if on any of the paths that entered it.
func (m *Machine) untangle() {
	base, nextLook := m.alive, &m.nextLook
	if m.Frame != nil {
		base, nextLook = m.Frame.entered, &m.Frame.nextLook
	}
	if m.tangled(m.pc, base, nextLook) {
		m.pc, m.under = m.And(base, m.instead(m.pc)), 0
		if m.Frame != nil {
			m.Frame.widened = true
		}
	}
}

// settle decides anew which paths return from a frame and which throw, if that is
// no longer known or has become tangled.
func (m *Machine) settle(f *Frame) {
	if f.returned == cond.False || !f.widened && !m.tangled(f.returned, f.entered, &f.nextLook) {
		return
	}
	returns := cond.True
	if m.Overlap(m.thrown.When, f.entered) {
		returns = m.instead(f.returned)
		m.thrown.When = m.Or(m.And(m.thrown.When, f.entered.Not()), m.And(f.entered, returns.Not()))
	}
	f.result, f.returned = m.Under(f.returned, f.result), m.And(f.entered, returns)
}
