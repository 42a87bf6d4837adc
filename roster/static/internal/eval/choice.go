package eval

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
)

const (
	maxAlts         = 12 // alternatives that a Choice tells apart
	maxUnknownAlts  = 2
	maxCombinations = 48 // of several choices
)

// A Choice is a value that differs between paths. Its conditions are disjoint,
// none of its values is a Choice, and it never changes.
type Choice struct{ Alts []Alt }

// An Alt is one alternative of a Choice.
type Alt struct {
	When  cond.Cond
	Value Value
}

// Alts returns the alternatives of a Choice, or else v as the only one.
func Alts(v Value) []Alt {
	if c, ok := v.(*Choice); ok {
		return c.Alts
	}
	return []Alt{{cond.True, v}}
}

// Vague reports whether v is an Unknown or a Choice.
func Vague(v Value) bool {
	switch v.(type) {
	case *Unknown, *Choice:
		return true
	}
	return false
}

func (m *Machine) addAlts(alts []Alt, when cond.Cond, v Value) []Alt {
	for _, alt := range Alts(v) {
		c := m.And(when, alt.When)
		if c == cond.False {
			continue
		}
		if i := slices.IndexFunc(alts, func(a Alt) bool { return a.Value == alt.Value }); i >= 0 {
			alts[i].When = m.Or(alts[i].When, c)
		} else {
			alts = append(alts, Alt{c, alt.Value})
		}
	}
	return alts
}

// choose makes a value of alternatives. Of too many it keeps the first.
func (m *Machine) choose(alts []Alt) Value {
	switch {
	case len(alts) == 0:
		return Undefined
	case len(alts) == 1:
		return alts[0].Value
	case len(alts) > maxAlts:
		const kept = maxAlts / 2
		rest := cond.False
		for _, alt := range alts[kept:] {
			rest = m.Or(rest, alt.When)
		}
		others := &Choice{alts[kept:]}
		u := m.Derive(Any, others)
		u.among = func() []Value { return []Value{others} }
		alts = append(alts[:kept:kept], Alt{rest, u})
	}
	m.Spend(allocationCost * len(alts))
	return &Choice{alts}
}

// blend is like choose, but makes one of several Unknowns that are alike. Telling
// them apart would gain little and multiply the paths.
func (m *Machine) blend(alts []Alt) Value {
	var kept, alike []Alt
	var blended *Unknown
	for _, alt := range alts {
		u, ok := alt.Value.(*Unknown)
		if !ok || len(u.slots) > 0 || blended != nil && (u.Traits != blended.Traits || u.Host != blended.Host) {
			kept = append(kept, alt)
			continue
		}
		alike = append(alike, alt)
		if blended == nil {
			blended = &Unknown{Type: u.Type, Truthy: u.Truthy, Traits: u.Traits, Name: u.Name, Setting: u.Setting, Site: u.Site}
			blended.Host, blended.born = u.Host, m.pc
		}
		blended.Truthy = blended.Truthy && u.Truthy
		if u.Type != blended.Type {
			blended.Type = Any
		}
	}
	if len(alike) <= maxUnknownAlts {
		return m.choose(alts)
	}
	blended.From = []Value{&Choice{alike}}
	if slices.ContainsFunc(alike, func(alt Alt) bool { return alt.Value.(*Unknown).among != nil }) {
		blended.among = func() []Value { return blended.From }
	}
	when := cond.False
	for _, alt := range alike {
		when = m.Or(when, alt.When)
	}
	return m.choose(append(kept, Alt{when, blended}))
}

// Select returns the value that is a when c holds, and otherwise b.
func (m *Machine) Select(c cond.Cond, a, b Value) Value {
	switch {
	case c == cond.True || a == b:
		return a
	case c == cond.False:
		return b
	}
	work := m.Work()
	alts := m.addAlts(m.addAlts(nil, c, a), c.Not(), b)
	if old, ok := b.(*Choice); ok && len(alts) > 1 && m.Work()-work > maxMergeWork {
		others := slices.Clone(old.Alts)
		m.shrinkAlts(others)
		alts = m.addAlts(m.addAlts(nil, c, a), c.Not(), &Choice{others})
	}
	return m.blend(alts)
}

// Bool returns the value that is true when c holds.
func (m *Machine) Bool(c cond.Cond) Value { return m.Select(m.Decide(c), true, false) }

// Narrow drops the alternatives of v that no running path has.
func (m *Machine) Narrow(v Value) Value { return m.Under(cond.True, v) }

// Under is like [Machine.Narrow] for the running paths on which c holds.
func (m *Machine) Under(c cond.Cond, v Value) Value {
	choice, ok := v.(*Choice)
	if !ok {
		return v
	}
	paths := m.And(m.pc, c)
	var room [maxAlts]Alt
	alts := room[:0]
	for _, alt := range choice.Alts {
		switch when := m.Simplify(alt.When, paths); when {
		case cond.True:
			return alt.Value
		case cond.False:
		default:
			alts = append(alts, Alt{when, alt.Value})
		}
	}
	m.Spend(len(choice.Alts))
	if slices.ContainsFunc(alts, func(alt Alt) bool { return m.Exceeds(alt.When, maxAltIntricacy) }) {
		m.shrinkAlts(alts)
	}
	if slices.Equal(alts, choice.Alts) {
		return v
	}
	return m.choose(slices.Clone(alts))
}

// Branch evaluates yes where c holds and no elsewhere.
func (m *Machine) Branch(c cond.Cond, yes, no func() Value) Value {
	switch c = m.Decide(c); c {
	case cond.True:
		return yes()
	case cond.False:
		return no()
	}
	return m.Split(&Choice{[]Alt{{c, true}, {c.Not(), false}}}, func(v Value) Value {
		if v == true {
			return yes()
		}
		return no()
	})
}

// Split calls f with each alternative of v, on that alternative's paths.
func (m *Machine) Split(v Value, f func(Value) Value) Value {
	choice, ok := v.(*Choice)
	if !ok {
		return f(v)
	}
	before, after, under := m.pc, cond.False, m.under
	var results []Alt
	for _, alt := range choice.Alts {
		m.pc = m.And(before, alt.When)
		if !m.Running() {
			continue
		}
		m.open(alt.When)
		if result := f(alt.Value); m.Running() {
			after = m.Or(after, m.pc)
			results = m.addAlts(results, alt.When, result)
		}
	}
	m.pc, m.under = after, under
	return m.blend(results)
}

// Each is [Machine.Split] without a result.
func (m *Machine) Each(v Value, f func(Value)) {
	m.Split(v, func(v Value) Value {
		f(v)
		return Undefined
	})
}

// SplitAll calls f with each combination of alternatives, or returns an
// Unknown if there are too many. It is for operations without effects.
func (m *Machine) SplitAll(values []Value, f func([]Value) Value) Value {
	if !slices.ContainsFunc(values, func(v Value) bool { _, ok := v.(*Choice); return ok }) {
		return f(values)
	}
	picked, calls := slices.Clone(values), 0
	var pick func(i int) Value
	pick = func(i int) Value {
		if calls > maxCombinations {
			return Undefined
		}
		if i == len(values) {
			calls++
			return f(picked)
		}
		return m.Split(values[i], func(v Value) Value {
			picked[i] = v
			return pick(i + 1)
		})
	}
	if result := pick(0); calls <= maxCombinations {
		return result
	}
	return m.Derive(Any, values...)
}

// Where says when test holds of v. The test must have no effects.
func (m *Machine) Where(v Value, test func(Value) cond.Cond) cond.Cond {
	choice, ok := v.(*Choice)
	if !ok {
		return test(v)
	}
	c, under := cond.False, m.under
	for _, alt := range choice.Alts {
		m.open(alt.When)
		c = m.Or(c, m.And(alt.When, test(alt.Value)))
	}
	m.under = under
	return c
}

// OrElse returns v with the result of fallback in place of Missing.
func (m *Machine) OrElse(v Value, fallback func() Value) Value {
	return m.Split(v, func(v Value) Value {
		if v == Missing {
			return fallback()
		}
		return v
	})
}

func hasUnknown(v Value) bool {
	return slices.ContainsFunc(Alts(v), func(alt Alt) bool { return Vague(alt.Value) })
}
