package eval

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// Exec runs a statement, which may be nil.
func (m *Machine) Exec(s ir.Stmt) {
	if s == nil || !m.Running() {
		return
	}
	m.Descend()
	r := m.region()
	switch s := s.(type) {
	case *ir.Do:
		m.Eval(s.X)
	case *ir.Block:
		m.block(s)
	case *ir.If:
		m.branch(s)
	case *ir.Return:
		v := Undefined
		if s.X != nil {
			v = m.Eval(s.X)
		}
		m.Return(v)
	case *ir.Loop:
		m.loop(s)
	case *ir.Each:
		m.each(s)
	case *ir.Switch:
		m.breakable(&jump{unlabeled: true}, func() { m.cases(s) })
	case *ir.Labeled:
		m.breakable(&jump{label: s.Label}, func() { m.Exec(s.Body) })
	case *ir.Break:
		m.leave(s.Label, false)
	case *ir.Continue:
		m.leave(s.Label, true)
	case *ir.Throw:
		v := cmp.Or(m.Handling, Undefined)
		if s.X != nil {
			v = m.Eval(s.X)
		}
		m.At(s.Pos)
		m.Throw(v)
	case *ir.Try:
		m.try(s)
	default:
		m.Lang.Exec(s)
	}
	m.untangle(&r)
	m.Ascend()
}

func (m *Machine) block(b *ir.Block) {
	if b == nil {
		return
	}
	outer := m.Scope
	if len(b.Vars) > 0 {
		m.Scope = m.NewScope(outer)
	}
	m.Body(b)
	m.Scope = outer
}

// Body runs a block in the current scope.
func (m *Machine) Body(b *ir.Block) {
	m.hoist(b)
	m.list(b.List)
}

// hoist adds those of a block's variables that the current scope lacks.
func (m *Machine) hoist(b *ir.Block) {
	m.Spend(len(b.Vars))
	m.Scope.Reserve(len(b.Vars))
	for _, name := range b.Vars {
		if m.Scope.findName(name) < 0 {
			m.Scope.addName(name, Undefined)
		}
	}
}

func (m *Machine) list(list []ir.Stmt) {
	r := m.region()
	for _, s := range list {
		if !m.Running() {
			return
		}
		m.Exec(s)
		m.untangle(&r)
	}
}

func (m *Machine) branch(s *ir.If) {
	test := m.Decide(m.Truth(m.Eval(s.Test)))
	rest, under := m.And(m.pc, test.Not()), m.under
	m.open(test)
	m.pc = m.And(m.pc, test)
	m.Exec(s.Then)
	m.pc, rest = rest, m.pc
	m.Exec(s.Else)
	m.pc, m.under = m.Or(m.pc, rest), under
}

func (m *Machine) cases(s *ir.Switch) {
	v := m.Eval(s.Value)
	entered, under := m.pc, m.under
	starts := slices.Repeat([]cond.Cond{cond.False}, len(s.Cases))
	for i, c := range s.Cases {
		if c.Test != nil && m.Running() {
			m.Spend(1)
			matches := m.Same(v, m.Eval(c.Test))
			starts[i], m.pc = m.And(m.pc, matches), m.And(m.pc, matches.Not())
		}
	}
	unmatched := m.pc
	m.pc = cond.False
	for i, c := range s.Cases {
		if c.Test == nil {
			starts[i], unmatched = unmatched, cond.False
		}
		m.pc = m.Or(m.pc, starts[i])
		m.open(m.Simplify(m.pc, entered))
		m.list(c.Body)
	}
	m.pc, m.under = m.Or(m.pc, unmatched), under
}

// A jump collects the paths that break out of a statement, or continue it.
type jump struct {
	label            string
	unlabeled, loop  bool // a break, or a continue, without a label ends here
	broke, continued cond.Cond
	outer            *jump
}

func (m *Machine) breakable(j *jump, body func()) {
	frame := m.Frame
	j.broke, j.continued, j.outer = cond.False, cond.False, frame.jumps
	frame.jumps = j
	body()
	frame.jumps = j.outer
	m.pc = m.Or(m.pc, j.broke)
}

func (m *Machine) leave(label string, continues bool) {
	for j := m.Frame.jumps; j != nil; j = j.outer {
		if label != "" && j.label != label || label == "" && !j.unlabeled || continues && !j.loop {
			continue
		}
		if continues {
			j.continued = m.Or(j.continued, m.pc)
		} else {
			j.broke = m.Or(j.broke, m.pc)
		}
		m.pc = cond.False
		return
	}
}
