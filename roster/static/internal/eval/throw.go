package eval

import (
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// Thrown is an exception on its way up, on the paths where When holds.
type Thrown struct {
	When  cond.Cond
	Value Value
}

// Raise throws v on the running paths.
func (m *Machine) Raise(v Value) {
	if !m.Running() {
		return
	}
	if m.thrown.When != cond.False {
		v = m.Select(m.pc, v, m.thrown.Value)
	}
	m.thrown, m.pc = Thrown{m.Or(m.thrown.When, m.pc), v}, cond.False
}

// Throw is [Machine.Raise] for a new failure, which the run may skip.
func (m *Machine) Throw(v Value) {
	if m.fails() {
		m.Raise(v)
	}
}

// MayThrow throws on some paths, because code behind cause can fail.
func (m *Machine) MayThrow(cause *Unknown) {
	m.When(m.Maybe(cause), func() { m.Raise(m.Derive(Composite, cause)) })
}

// Catch runs do and returns what it threw. Those paths stay out of the PC.
func (m *Machine) Catch(do func()) Thrown {
	outer := m.thrown
	m.thrown = Thrown{When: cond.False}
	do()
	thrown := m.thrown
	m.thrown = outer
	return thrown
}

// Rethrow sends an exception on, and leaves the running paths alone.
func (m *Machine) Rethrow(t Thrown) {
	running := m.pc
	m.pc = t.When
	m.Raise(t.Value)
	m.pc = running
}

// Uncaught runs do, and ends the process on the paths where it throws.
func (m *Machine) Uncaught(do func()) { m.Die(m.Catch(do).When) }

// Die ends the process on the paths where c holds.
func (m *Machine) Die(c cond.Cond) {
	m.pc = m.And(m.pc, c.Not())
	// Alive may hold on dead paths too, and all that follows is built on it.
	if alive := m.And(m.alive, c.Not()); alive != m.alive {
		if nodes, atoms := m.Size(alive); nodes-atoms <= maxIntricacy {
			m.alive = alive
		}
	}
}

// Exit ends the process on the running paths, unless the run skips that.
func (m *Machine) Exit() {
	if m.fails() {
		m.Die(m.pc)
	}
}

func (m *Machine) fails() bool {
	if !m.Running() || m.Skipped[m.Site] {
		return false
	}
	m.Failures = append(m.Failures, Failure{m.Site, m.Handling != nil})
	return true
}

func (m *Machine) try(s *ir.Try) {
	m.Finally(func() {
		frame, handled := m.Frame, min(len(s.Handlers), 1)
		frame.Trying += handled
		m.Guards += handled
		thrown := m.Catch(func() { m.Exec(s.Body) })
		m.Guards -= handled
		frame.Trying -= handled
		m.Exec(s.Else)
		after, outer := m.pc, m.Handling
		m.pc = m.And(thrown.When, m.alive)
		for _, h := range s.Handlers {
			catches := cond.True
			if h.Type != nil {
				catches = m.catches(m.Eval(h.Type), thrown.Value)
			}
			uncaught := m.And(m.pc, catches.Not())
			m.pc = m.And(m.pc, catches)
			m.Handling = m.Narrow(thrown.Value)
			m.Bind(h.Target, m.Handling, true)
			m.Exec(h.Body)
			after, m.pc = m.Or(after, m.pc), uncaught
		}
		m.Raise(thrown.Value)
		m.pc, m.Handling = after, outer
	}, func() { m.Exec(s.Finally) })
}

func (m *Machine) catches(kind, thrown Value) cond.Cond {
	if !m.Running() {
		return cond.False
	}
	return m.Where(kind, func(kind Value) cond.Cond {
		return m.Where(m.Narrow(thrown), func(thrown Value) cond.Cond { return m.Lang.Catches(kind, thrown) })
	})
}

// Sleep stops the running paths without running any finally block.
func (m *Machine) Sleep() {
	work := m.Work()
	m.awake = m.And(m.awake, m.pc.Not())
	if m.Work()-work > maxMergeWork {
		m.awake = m.instead(m.awake)
	}
	m.pc = cond.False
}

// Suspend runs do, in which a call of suspend ends do for good on the running
// paths without running any finally block. Those paths go on after Suspend.
func (m *Machine) Suspend(do func(suspend func())) {
	outer := m.awake
	m.awake = cond.True
	do(m.Sleep)
	m.pc, m.awake = m.Or(m.pc, m.And(m.awake.Not(), m.alive)), outer
}

// Finally runs body, and then last on every path that entered it, however that
// path left.
func (m *Machine) Finally(body, last func()) {
	entered := m.pc
	body()
	completed := m.pc
	m.pc = m.And(m.And(entered, m.alive), m.awake)
	if m.Running() {
		last()
	}
	m.pc = m.And(m.pc, completed)
}
