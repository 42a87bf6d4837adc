package survey

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/roster/static/internal/cond"
)

const (
	maxWays     = 3  // to switch one tool on, that are put into words
	maxPutBack  = 64 // nodes
	putBackWork = 500_000
)

// cost makes [cond.Space.Cheapest] prefer the fewest settings and, of the values
// that serve alike, the one that the program tries first.
func (v *verdict) cost(atom cond.Atom) int {
	unit := int(v.Asked())
	switch q := v.Question(atom); {
	case q.Sets:
		return 100 * unit
	case q.Equals != nil:
		return unit + int(atom)
	}
	return unit
}

// view returns a function that says what is left of a condition where only one
// setting is set, or for 0, none. Mostly so little is left that the conditions
// that were replaced for being tangled can be put back.
func (v *verdict) view(set cond.Atom) (view func(cond.Cond) cond.Cond) {
	limit := v.Work() + putBackWork
	view = v.Substitute(func(atom cond.Atom) cond.Cond {
		q := v.Question(atom)
		v.Spend(1)
		if q.Sets {
			return cond.Of(atom == set)
		}
		if q.Replaces != cond.True && v.Work() < limit {
			if exact := view(q.Replaces); !v.Exceeds(exact, maxPutBack) {
				return exact
			}
		}
		return v.Is(cond.Answer{Atom: atom, Yes: true})
	})
	return view
}

// alone returns a view for each setting, whose results say that it is set.
func (v *verdict) alone() (views []func(cond.Cond) cond.Cond) {
	for set := cond.Atom(1); set <= v.Asked(); set++ {
		if !v.Question(set).Sets {
			continue
		}
		view := v.view(set)
		views = append(views, func(c cond.Cond) cond.Cond { return v.And(view(c), v.Is(cond.Answer{Atom: set, Yes: true})) })
	}
	return views
}

// optional returns a tool as it is defined with the simplest settings that list it.
func (v *verdict) optional(c *candidate, alone []func(cond.Cond) cond.Cond) roster.Tool {
	when := c.when
	if when == cond.False {
		when = c.declarations[0].When
	}
	var ways [][]cond.Answer
	own := v.Simplify(c.when, v.listed) // without what it takes to serve at all
	for _, view := range alone {
		if answers, ok := v.Cheapest(view(own), v.cost); ok {
			ways = append(ways, answers)
		}
	}
	if len(ways) == 0 {
		answers, _ := v.Cheapest(when, v.cost)
		ways = append(ways, answers)
	}
	slices.SortStableFunc(ways, func(a, b []cond.Answer) int { return len(a) - len(b) })
	v.define(c, v.onlyWith(ways[0]))
	if c.Source == (roster.Source{}) {
		v.define(c, when)
	}
	if c.when != cond.False {
		var phrases []string
		for _, answers := range ways[:min(len(ways), maxWays)] {
			phrases = append(phrases, cmp.Or(v.words(answers), "several settings are set"))
		}
		c.When = strings.Join(phrases, ", or ")
	}
	return c.Tool
}

// onlyWith returns the paths that have these answers and no other setting set.
func (v *verdict) onlyWith(answers []cond.Answer) cond.Cond {
	paths := cond.True
	for atom := cond.Atom(1); atom <= v.Asked(); atom++ {
		if len(answers) > 0 && answers[0].Atom == atom {
			paths, answers = v.And(paths, v.Is(answers[0])), answers[1:]
		} else if v.Question(atom).Sets {
			paths = v.And(paths, v.Is(cond.Answer{Atom: atom}))
		}
	}
	return paths
}

// words says which settings the answers set.
func (v *verdict) words(answers []cond.Answer) string {
	var set []string
	exact, depends := map[string]string{}, map[string]bool{}
	for _, a := range answers {
		q := v.Question(a.Atom)
		name := q.Of.Setting
		switch {
		case q.Sets && a.Yes:
			set = append(set, name)
		case a.Yes && name != "" && q.Equals != nil && q.Of.Whole && v.isPublic(q.Equals):
			value, _ := json.Marshal(q.Equals)
			exact[name] = name + " is " + string(value)
		case a.Yes && name != "" && q.Of.Says != "":
			exact[name] = q.Of.Says
		case !q.Sets:
			for _, name := range v.trace(q.Of).settings {
				depends[name] = true
			}
		}
	}
	for i, name := range set {
		words := name + " is set"
		if strings.HasPrefix(name, "-") {
			words = name + " is given"
		}
		if depends[name] {
			words = name + " has a value that enables it"
		}
		set[i] = cmp.Or(exact[name], words)
	}
	return strings.Join(set, " and ")
}

// isPublic reports whether a constant is surely not built from a secret.
func (v *verdict) isPublic(constant any) bool {
	h := hider{verdict: v, Secrets: Secrets{Inputs: v.Secret}}
	text, _ := constant.(string)
	return !v.SawSecret || !h.suspect(constant) || text != "" && secret.Harmless("", text)
}

// settingsOf returns the settings that answers set.
func (v *verdict) settingsOf(answers []cond.Answer) []string {
	var names []string
	for _, a := range answers {
		if q := v.Question(a.Atom); q.Sets && a.Yes {
			names = append(names, q.Of.Setting)
		}
	}
	return names
}
