package eval

import "github.com/rollcall/rollcall/roster/static/internal/cond"

// PC returns the path condition, which holds on the paths that are running.
func (t *thread) PC() cond.Cond { return t.pc }

// Running reports whether any path is left.
func (m *Machine) Running() bool { return m.pc != cond.False }

// Alive returns the condition that holds on the paths that have not exited.
func (m *Machine) Alive() cond.Cond { return m.alive }

// When runs do on the running paths where c holds. The others wait.
func (m *Machine) When(c cond.Cond, do func()) {
	rest, under := m.And(m.pc, c.Not()), m.under
	m.pc = m.And(m.pc, c)
	if m.Running() {
		if rest != cond.False {
			m.open(c)
		}
		do()
	}
	m.pc, m.under = m.Or(m.pc, rest), under
}

// open notes that what follows runs only because c holds.
func (m *Machine) open(c cond.Cond) {
	if c > cond.False {
		m.under = m.Lowest(c)
	}
}

// On runs do on the given paths, running or not, and returns those that
// complete it. The paths that were running then go on, unless they have exited.
func (m *Machine) On(paths cond.Cond, do func()) (completed cond.Cond) {
	running, alive := m.pc, m.alive
	m.pc = paths
	if m.Running() {
		do()
	}
	completed, m.pc = m.pc, running
	if m.alive != alive {
		m.pc = m.And(running, m.alive)
	}
	return completed
}

// Resume lets paths run again, such as those that [Machine.Catch] stopped.
func (m *Machine) Resume(paths cond.Cond) { m.pc = m.Or(m.pc, paths) }

// Everywhere runs build as if on every path. It is for values that are made on
// first use and then shared, such as built-in objects.
func (m *Machine) Everywhere(build func()) {
	saved := m.thread
	m.pc, m.vague = cond.True, cond.True
	build()
	m.thread = saved
}

// Swap goes on with t, less its paths that have exited since, and returns the
// thread that was running.
func (m *Machine) Swap(t Thread) Thread {
	t, m.thread = m.thread, t
	m.pc = m.And(m.pc, m.alive)
	return t
}

// Current returns the running thread, for a later [Machine.Swap].
func (m *Machine) Current() Thread { return m.thread }

// Park ends start-up on the running paths, which serve or wait for good.
func (m *Machine) Park() {
	m.parked = m.Or(m.parked, m.pc)
	m.Die(m.pc)
}
