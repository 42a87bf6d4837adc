package eval

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
)

const (
	// After this much effort on conditions, a run gives up if another can do better.
	patience     = 500_000
	questionWork = 30
	blameSamples = 12
)

func (m *Machine) effort() int { return m.Work() + questionWork*len(m.questions) }

// checkPatience ends the run if another is likely to get further for less.
func (m *Machine) checkPatience() {
	if m.effort() <= m.patience || m.Stopped != nil || m.Patient {
		return
	}
	if m.Explore && m.Only == nil {
		panic(stop{errTangled})
	}
	// Another run would have to take the same steps again.
	if m.Explore || m.effort()-m.patience <= m.steps/4 {
		return
	}
	m.patience = 2 * m.effort()
	// Once a server is served the end is near, and a package may be worse to read.
	needs := m.blame()
	if m.serves() && (len(needs) == 0 || !needs[0].Base) {
		needs = m.callerNeeds()
	}
	m.Blamed = needs
	if len(needs) > 0 {
		panic(stop{errTangled})
	}
}

// callerNeeds returns the package that is perhaps calling the running code.
func (m *Machine) callerNeeds() []Need {
	for u, _ := m.perhaps.(*Unknown); u != nil; u, _ = u.From[0].(*Unknown) {
		if u.Need != (Need{}) && !m.Met[u.Need] {
			return []Need{u.Need}
		} else if len(u.From) == 0 {
			break
		}
	}
	return nil
}

// unmet returns the unmet needs behind a value.
func (m *Machine) unmet(v Value) (needs []Need) {
	m.sources(cond.True, func(u *Unknown) {
		if u.Need != (Need{}) && !m.Met[u.Need] && !slices.Contains(needs, u.Need) {
			needs = append(needs, u.Need)
		}
	}, v)
	return needs
}

// blame returns the need that most of the later questions lead back to. The base
// comes first, since a look at it settles them.
func (m *Machine) blame() []Need {
	votes, half := map[Need]int{}, len(m.questions)/2
	var worst Need
	for i := half; i < len(m.questions); i += half/blameSamples + 1 {
		for _, need := range m.unmet(m.questions[max(i, 1)].Of) {
			votes[need]++
			if need.Base {
				return []Need{need}
			} else if votes[need] > votes[worst] {
				worst = need
			}
		}
	}
	if worst == (Need{}) {
		return nil
	}
	return []Need{worst}
}
