package eval

import "github.com/rollcall/rollcall/roster/static/internal/cond"

// These settings stand for whatever else a user may add to the command line or to
// the environment, for a program that goes through all of either.
const (
	MoreArguments = "a further argument"
	MoreVariables = "a further variable"
)

// Setting returns the value of an environment variable or a command-line option
// (spelled with its dashes). It is given unless that is Missing, and then unset.
// What the run's Config assumes or leaves open takes precedence.
func (m *Machine) Setting(name string, t Type, given, unset Value) Value {
	if m.Settings == nil {
		m.Settings = map[string]bool{}
	}
	m.Settings[name] = given != Missing
	if !m.Opaque[name] && (given != Missing || !m.Explore || m.Only != nil && !m.Only(name)) {
		return m.OrElse(given, func() Value { return unset })
	}
	v, ok := m.settings[name]
	if !ok {
		u := m.NewUnknown("the value of %s", name)
		u.Type, u.Truthy, u.Setting, u.Whole, u.born = t, true, name, true, cond.True
		v = u
		if t == Boolean {
			v = true
		}
		if !m.Opaque[name] {
			v = m.Select(m.ask(Question{Of: u, Sets: true}), v, Missing)
		}
		m.settings[name] = v
	}
	return m.OrElse(m.Narrow(v), func() Value { return unset })
}
