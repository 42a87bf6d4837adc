package eval

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

const maxVariants = 16 // of a list, that [Machine.Fork] tells apart

// A List is a sequence.
type List struct {
	Object
	Kind ir.ListKind

	items   []Item
	inexact bool // some item may be conditional or Many
}

// An Item is an element that exists when When holds.
type Item struct {
	When  cond.Cond
	Value Value
	// Many makes it stand for any number of elements that are like Value.
	Many bool
}

func (it Item) inexact() bool { return it.When != cond.True || it.Many }

// Certain returns items for values that all exist.
func Certain(values ...Value) []Item {
	items := make([]Item, len(values))
	for i, v := range values {
		items[i].Value = v
	}
	return items
}

// Exact returns the values of items, unless some may not exist or are Many.
func Exact(items []Item) ([]Value, bool) {
	values := make([]Value, len(items))
	for i, it := range items {
		if it.inexact() {
			return nil, false
		}
		values[i] = it.Value
	}
	return values, true
}

// NewList returns an Array, which takes ownership of items.
func (m *Machine) NewList(items []Item) *List {
	m.Spend(len(items))
	return &List{Object: m.object(nil, objectBytes+entryBytes*len(items)), items: items, inexact: slices.ContainsFunc(items, Item.inexact)}
}

// ListOf returns an Array of values.
func (m *Machine) ListOf(values ...Value) *List { return m.NewList(Certain(values...)) }

// Items returns the items that l has on the running paths. The caller must not
// change them, and their values are not narrowed.
func (m *Machine) Items(l *List) []Item {
	if !l.inexact {
		return slices.Clip(l.items)
	}
	return m.decideItems(l.items)
}

func (m *Machine) decideItems(all []Item) []Item {
	m.Spend(len(all))
	items := make([]Item, 0, len(all))
	for _, it := range all {
		if it.When = m.Decide(it.When); it.When != cond.False {
			items = append(items, it)
		}
	}
	return items
}

// Elements returns what iterating over any value yields. As with
// [Machine.Items], the caller must not change them.
func (m *Machine) Elements(v Value) []Item {
	switch v := v.(type) {
	case *Unknown:
		return []Item{{Value: m.Part(v, element{}), Many: true}}
	case *Choice:
		var items []Item
		for _, alt := range v.Alts {
			m.When(alt.When, func() {
				items = m.interleave(items, m.Elements(alt.Value), alt.When)
			})
		}
		return m.decideItems(items)
	}
	return m.Lang.Elements(v)
}

type element struct{}

// interleave adds to items those of another alternative, in their order. What the
// two share becomes one item, or each optional filter would double a list.
func (m *Machine) interleave(items, more []Item, when cond.Cond) []Item {
	m.Spend(len(items) + len(more))
	places := make(map[Value]int, len(items))
	for i, it := range items {
		places[it.Value] = i
	}
	merged, next := make([]Item, 0, max(len(items), len(more))), 0
	for _, it := range more {
		it.When = m.And(it.When, when)
		if i, ok := places[it.Value]; ok && i >= next && items[i].Many == it.Many {
			it.When = m.Or(it.When, items[i].When)
			merged, next = append(merged, items[next:i]...), i+1
		}
		merged = append(merged, it)
	}
	return append(merged, items[next:]...)
}

// Append adds items to l on the running paths.
func (m *Machine) Append(l *List, items ...Item) {
	if !m.Running() {
		return
	}
	m.Spend(len(items))
	m.allocated += int64(entryBytes * len(items))
	guard, many := m.guard(&l.Object), m.repeated(&l.Object)
	for _, it := range items {
		it.When, it.Many = m.And(it.When, guard), it.Many || many
		l.items, l.inexact = append(l.items, it), l.inexact || it.inexact()
	}
}

// Replace makes items the content of l on the running paths.
func (m *Machine) Replace(l *List, items []Item) {
	old, elsewhere := l.items, m.guard(&l.Object).Not()
	l.items, l.inexact = nil, false
	for _, it := range old {
		if it.When = m.And(it.When, elsewhere); it.When != cond.False {
			l.items, l.inexact = append(l.items, it), true
		}
	}
	m.Append(l, items...)
}

// SetElement stores v at index i, or just past the end. It reports false, and
// does nothing, if it cannot tell which item that is.
func (m *Machine) SetElement(l *List, i int, v Value) bool {
	at := min(i, len(l.items))
	if l.inexact {
		m.Spend(len(l.items))
		at = 0
		for seen := 0; at < len(l.items); at++ {
			it := l.items[at]
			if it.When = m.Decide(it.When); it.When == cond.False {
				continue
			} else if it.inexact() {
				return false
			} else if seen++; seen > i {
				break
			}
		}
	}
	if at < len(l.items) {
		l.items[at].Value = m.Select(m.guard(&l.Object), v, l.items[at].Value)
		return true
	}
	if i != len(m.Items(l)) {
		return false
	}
	m.Append(l, Item{Value: v})
	return true
}

// Widen returns an Unknown that is computed from items, and of type Any may be one.
func (m *Machine) Widen(t Type, items []Item) *Unknown {
	u := m.Derive(t)
	if t == Any {
		u.among = func() []Value { return appendHeld(nil, &List{items: items}) }
	}
	m.Spend(len(items))
	for _, it := range items {
		if Vague(it.Value) {
			u.From = append(u.From, it.Value)
		}
		if it.When != cond.True {
			u.From = append(u.From, &Choice{[]Alt{{it.When, true}}})
		}
	}
	return u
}

// Scramble leaves l with any number of its items, and of more, in any order.
func (m *Machine) Scramble(l *List, cause Value, more ...Item) {
	items := slices.Concat(m.Items(l), more)
	for i := range items {
		items[i].When, items[i].Many = m.And(items[i].When, m.Maybe(cause)), true
	}
	m.Replace(l, items)
}

// Len counts items, as a value of the language's own number type.
func (m *Machine) Len(items []Item, number func(int) Value) Value {
	certain, counts, start := 0, Value(0), m.Work()
	for _, it := range items {
		switch {
		case !it.inexact():
			certain++
		case it.Many || len(Alts(counts)) >= maxAlts-1 || hasUnknown(counts) || m.Work()-start > maxMergeWork:
			return m.vagueLen(items, number)
		default:
			counts = m.Select(it.When, m.Split(counts, func(n Value) Value { return n.(int) + 1 }), counts)
		}
	}
	if hasUnknown(counts) {
		return m.vagueLen(items, number)
	}
	return m.Split(counts, func(n Value) Value { return number(certain + n.(int)) })
}

// vagueLen still knows when the length is zero.
func (m *Machine) vagueLen(items []Item, number func(int) Value) Value {
	some := cond.False
	for _, it := range items {
		if u, ok := it.Value.(*Unknown); ok && it.Many {
			it.When = m.And(it.When, m.Ask(u, element{}))
		} else if it.Many {
			it.When = m.And(it.When, m.Maybe(m.Bool(it.When)))
		}
		some = m.Either(some, it.When)
	}
	n := m.Widen(Number, items)
	n.Truthy = true
	return m.Select(m.Decide(some), n, number(0))
}

// Element returns the value at index i, which may be or include Missing.
func (m *Machine) Element(items []Item, i int) Value {
	first := slices.IndexFunc(items[:min(i+1, len(items))], Item.inexact)
	switch {
	case i >= len(items) && first < 0:
		return Missing
	case first < 0:
		return m.Narrow(items[i].Value)
	case i-first > maxVariants/2:
		return m.Widen(Any, items)
	}
	// preceded[n] holds where n of the items so far exist, from the first on.
	preceded, found := slices.Repeat([]cond.Cond{cond.False}, i-first+1), Missing
	preceded[0] = cond.True
	start := m.Work()
	for n, it := range items[first:] {
		if !slices.ContainsFunc(preceded, func(c cond.Cond) bool { return c != cond.False }) {
			break
		}
		m.Spend(len(preceded))
		if n > maxVariants || m.Work()-start > maxMergeWork {
			return m.Select(m.Maybe(m.Widen(Any, items)), m.Widen(Any, items), Missing)
		}
		if it.Many {
			unreached := cond.False
			for _, c := range preceded {
				unreached = m.Or(unreached, c)
			}
			found = m.Select(m.And(unreached, it.When), m.Widen(Any, items), found)
		} else {
			found = m.Select(m.And(preceded[i-first], it.When), it.Value, found)
		}
		for n := len(preceded) - 1; n >= 0; n-- {
			preceded[n] = m.And(preceded[n], it.When.Not())
			if n > 0 && !it.Many {
				preceded[n] = m.Or(preceded[n], m.And(preceded[n-1], it.When))
			}
		}
	}
	return m.Narrow(found)
}

// ElementOf is like [Machine.Element], without a scan if l is exact.
func (m *Machine) ElementOf(l *List, i int) Value {
	switch {
	case l.inexact:
		return m.Element(m.Items(l), i)
	case i < len(l.items):
		return m.Narrow(l.items[i].Value)
	}
	return Missing
}

// LenOf is like [Machine.Len], without a scan if l is exact.
func (m *Machine) LenOf(l *List, number func(int) Value) Value {
	if l.inexact {
		return m.Len(m.Items(l), number)
	}
	return number(len(l.items))
}

// RoughLen is like [Machine.LenOf], but unknown rather than costly. It is for a
// length that is seldom used.
func (m *Machine) RoughLen(l *List, number func(int) Value) Value {
	if l.inexact {
		return m.Derive(Number)
	}
	return number(len(l.items))
}

// Take removes the first or last value of l, if it can without a copy.
func (m *Machine) Take(l *List, last bool) (v Value, ok bool) {
	if l.inexact || len(l.items) == 0 || m.guard(&l.Object) != cond.True {
		return nil, false
	}
	if end := len(l.items) - 1; last {
		v, l.items = l.items[end].Value, l.items[:end]
	} else {
		v, l.items = l.items[0].Value, l.items[1:]
	}
	return m.Narrow(v), true
}

// Fork calls exact with each sequence of values that items can be, on that
// sequence's paths. Where there are too many, it calls inexact.
func (m *Machine) Fork(items []Item, exact func([]Value) Value, inexact func() Value) Value {
	m.Spend(len(items))
	variants := []cond.Cond{m.pc}
	for _, it := range items {
		if it.When == cond.True {
			continue
		}
		for i, c := range variants {
			if with, without := m.And(c, it.When), m.And(c, it.When.Not()); with != cond.False && without != cond.False {
				variants[i], variants = with, append(variants, without)
			}
		}
		if len(variants) > maxVariants || it.Many {
			return inexact()
		}
	}
	choice := &Choice{}
	for _, c := range variants {
		choice.Alts = append(choice.Alts, Alt{c, Undefined})
	}
	return m.Split(choice, func(Value) Value {
		if values, ok := Exact(m.decideItems(items)); ok {
			return exact(values)
		}
		return inexact()
	})
}

// ForEach calls do with each element, on the paths that have it.
func (m *Machine) ForEach(items []Item, do func(v Value)) {
	m.Enumerate(items, func(_ int, v Value) { do(v) })
}

// Enumerate is like [Machine.ForEach], and says which of the items it is.
func (m *Machine) Enumerate(items []Item, do func(i int, v Value)) {
	r := m.region()
	for i, it := range items {
		m.Spend(1)
		m.untangle(&r)
		switch {
		case !m.Running():
			return
		case !it.inexact():
			do(i, m.Narrow(it.Value))
		case it.Many:
			m.When(it.When, func() { m.repeatedly(it.Value, func() { do(i, m.Narrow(it.Value)) }) })
		default:
			m.When(it.When, func() { do(i, m.Narrow(it.Value)) })
		}
	}
}

// Collect returns an Array of what do emits for each element.
func (m *Machine) Collect(items []Item, do func(v Value, emit func(Value))) *List {
	l := m.NewList(nil)
	emit := func(v Value) { m.Append(l, Item{Value: v}) }
	m.ForEach(items, func(v Value) { do(v, emit) })
	return l
}

// Reread returns what l has by now, if that is certain, at an index where it had
// v when a loop over it began. It is Missing if l has become too short.
func (m *Machine) Reread(l *List, i int, v Value) Value {
	if l.inexact {
		return v
	}
	return m.ElementOf(l, i)
}
