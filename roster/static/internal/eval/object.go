package eval

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
)

const (
	maxOpen       = 6  // unknown keys that a lookup tells apart
	maxCandidates = 12 // entries that a lookup by an unknown key tells apart
)

// An openEntry is a write under an unknown key or, without a key, a copy of
// all the entries of an unknown value.
type openEntry struct {
	when   cond.Cond
	key    *Unknown
	value  Value
	before int // it may have replaced this many slots
	once   bool
}

// An Entry is a key and its value, which exist when When holds. If Key is an
// *Unknown, the entry stands for any number of them or, with Once, for at most one.
type Entry struct {
	When         cond.Cond
	Key, Value   Value
	Hidden, Once bool
}

// guard returns the condition under which a write to o takes effect, which is
// True if every path that can see o is running.
func (m *Machine) guard(o *Object) cond.Cond {
	if m.pc == o.born || m.pc == m.alive || m.Implies(m.And(o.born, m.alive), m.pc) {
		return cond.True
	}
	return m.pc
}

// repeated reports whether a write to o may happen any number of times.
func (m *Machine) repeated(o *Object) bool {
	return m.vague != cond.True && !m.Implies(o.born, m.vague)
}

func (m *Machine) store(o *Object, i int, v Value) {
	old := o.slots[i].value
	if m.repeated(o) && v != old {
		switch v.(type) {
		case float64, int, string:
			v = m.Derive(TypeOf(v), m.Bool(m.vague))
		case bool:
			if !slices.ContainsFunc(Alts(old), func(alt Alt) bool { return alt.Value == v || Vague(alt.Value) }) {
				m.flips++
			}
		}
	}
	o.slots[i].value = m.Select(m.guard(o), v, old)
}

// Set stores v under key on the running paths. Storing Missing deletes.
func (m *Machine) Set(o *Object, key, v Value) {
	if !m.Running() {
		return
	}
	switch key := key.(type) {
	case *Choice:
		m.Each(key, func(key Value) { m.Set(o, key, v) })
	case *Unknown:
		m.Spend(allocationCost)
		o.more().open = append(o.open(), openEntry{m.guard(o), key, v, len(o.slots), !m.repeated(o)})
	default:
		m.scan(key)
		size := len(o.slots)
		m.store(o, o.ensure(key), v)
		m.allocated += int64(2 * entryBytes * (len(o.slots) - size))
	}
}

// Delete is like storing Missing, but a key that is gone from every path also
// loses its place in the order.
func (m *Machine) Delete(o *Object, key Value) {
	m.Set(o, key, Missing)
	if i := o.find(key); i >= 0 && o.slots[i].value == Missing && !o.IsOpen() {
		m.Spend(allocationCost)
		o.forget(i)
	}
}

// Merge copies into o whatever entries u has.
func (m *Machine) Merge(o *Object, u *Unknown) {
	m.Spend(allocationCost)
	o.more().open = append(o.open(), openEntry{m.guard(o), nil, u, len(o.slots), false})
}

// Own returns what was stored under a known key, or Missing. Unlike
// [Machine.Get] it ignores what was stored under unknown ones.
func (m *Machine) Own(o *Object, key Value) Value {
	m.scan(key)
	if i := o.find(key); i >= 0 {
		return m.Narrow(o.slots[i].value)
	}
	return Missing
}

// Get returns the value under key, which may be or include Missing.
func (m *Machine) Get(o *Object, key Value) Value {
	switch key := key.(type) {
	case *Choice:
		return m.Split(key, func(key Value) Value { return m.Get(o, key) })
	case *Unknown:
		return m.getAny(o, key)
	}
	return m.Shadow(o, key, m.Own(o, key))
}

// Shadow returns v, the known value for key, unless a write to o under an
// unknown key replaced it. Functions are taken never to be replaced that way.
func (m *Machine) Shadow(o *Object, key, v Value) Value {
	if len(o.open()) == 0 {
		return v
	}
	if _, ok := v.(*Func); ok {
		return v
	}
	i := o.find(key)
	m.Spend(len(o.open()))
	var later []openEntry
	for _, e := range o.open() {
		if i >= e.before || !m.Overlap(e.when, m.pc) {
			continue
		}
		later = append(later, e)
		if len(later) > maxOpen {
			some := m.Derive(Any, later[0].value, e.value, m.Bool(e.when))
			if e.key != nil {
				some.From = append(some.From, e.key)
			}
			return m.Select(m.Maybe(some), some, v)
		}
	}
	for _, e := range later {
		if e.key != nil {
			v = m.Select(m.Decide(m.And(e.when, m.Same(e.key, key))), e.value, v)
		} else {
			part := m.Part(e.value.(*Unknown), key)
			v = m.Select(m.Decide(m.And(e.when, m.Same(part, Undefined).Not())), part, v)
		}
	}
	return m.Narrow(v)
}

func (m *Machine) getAny(o *Object, key *Unknown) Value {
	if len(o.slots)+len(o.open()) > maxCandidates {
		u := m.Derive(Any, key)
		u.among = o.values
		return m.Select(m.Ask(key, o), u, Missing)
	}
	v := Missing
	for _, e := range m.Entries(o) {
		if !e.Hidden {
			v = m.Select(m.Decide(m.And(e.When, m.Same(key, e.Key))), e.Value, v)
		}
	}
	return m.Narrow(v)
}

// Has says when v, the result of a lookup, is not Missing.
func (m *Machine) Has(v Value) cond.Cond {
	return m.Where(v, func(v Value) cond.Cond { return cond.Of(v != Missing) })
}

// Entries returns the entries that o has on the running paths.
func (m *Machine) Entries(o *Object) []Entry {
	m.Spend(len(o.slots) + len(o.open()))
	m.allocated += int64(entryBytes * len(o.slots)) // for the copy that often follows
	entries := make([]Entry, 0, len(o.slots))
	for i := range o.slots {
		key := o.key(i)
		v := m.Shadow(o, key, m.Narrow(o.slots[i].value))
		has := m.Has(v)
		if when := m.Decide(has); when != cond.False {
			entries = append(entries, Entry{when, key, m.Under(has, v), o.isHidden(i), false})
		}
	}
	for _, e := range o.open() {
		switch when := m.Decide(e.when); {
		case when == cond.False || e.value == Missing:
		case e.key != nil:
			entries = append(entries, Entry{When: when, Key: e.key, Value: e.value, Once: e.once})
		default:
			entries = append(entries, Entry{When: when, Key: m.Derive(String, e.value), Value: m.Derive(Any, e.value)})
		}
	}
	return entries
}

// Clear deletes every entry.
func (m *Machine) Clear(o *Object) {
	m.Spend(len(o.slots))
	for i := range o.slots {
		m.store(o, i, Missing)
	}
	for i, e := range o.open() {
		o.rare.open[i].when = m.And(e.when, m.guard(o).Not())
	}
}

// values returns whatever was stored in o.
func (o *Object) values() (values []Value) {
	for _, s := range o.slots {
		values = append(values, s.value)
	}
	for _, e := range o.open() {
		values = append(values, e.value)
	}
	return values
}
