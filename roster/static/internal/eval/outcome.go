package eval

import (
	"math"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
)

// An Outcome is a finished run. Its machine has a fresh budget, for a look at
// the values that the run left.
type Outcome struct {
	*Machine
	// Cost is how much of the budget the run spent.
	Cost int
	// Tangled is set if much of that went into conditions.
	Tangled bool
}

func (m *Machine) outcome() *Outcome {
	o := &Outcome{Machine: m, Cost: m.spent(), Tangled: m.effort() > patience}
	m.grant(MaxSteps)
	m.pc, m.alive, m.patience = cond.True, m.Or(m.alive, m.parked), math.MaxInt
	return o
}

// Question returns what an atom asks.
func (o *Outcome) Question(atom cond.Atom) Question { return o.questions[atom] }

// Asked returns the newest atom.
func (o *Outcome) Asked() cond.Atom { return o.newest() }

// Sources calls visit once for every Unknown that the values are computed from
// on the running paths, nearest first.
func (o *Outcome) Sources(visit func(*Unknown), values ...Value) { o.sources(o.pc, visit, values...) }

// Release lets go of the program's heap and conditions.
func (o *Outcome) Release() {
	o.Memory.Release(o.metered)
	findings := o.Findings
	findings.Servers, findings.Gaps, findings.Callers = nil, nil, nil
	o.Machine = &Machine{Config: o.Config, Findings: findings, alive: o.alive}
}
