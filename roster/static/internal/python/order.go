package python

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

const maxShuffled = 8 // members of a set whose orders are told apart

// shuffled returns items in every order. Each is offered in as many rounds as there
// are items, and comes in exactly one, so what does not depend on the order stays known.
func (r *runtime) shuffled(items []eval.Item) []eval.Item {
	if len(items) <= 1 {
		return items
	}
	m, count := r.m, len(items)
	order := m.NewUnknown("the order of a set")
	if count > maxShuffled || slices.ContainsFunc(items, func(it eval.Item) bool { return it.Many }) {
		member := m.Widen(eval.Any, items)
		member.From = append(member.From, order)
		return []eval.Item{{When: r.nonEmpty(items), Value: member, Many: true}}
	}
	rounds := make([]eval.Item, count*count)
	for i, it := range items {
		for round := range count {
			now := cond.True
			if round < count-1 {
				now = m.Maybe(order)
			}
			rounds[round*count+i] = eval.Item{When: m.And(it.When, now), Value: it.Value}
			it.When = m.And(it.When, now.Not())
		}
	}
	return rounds
}

// inAnyOrder returns the elements of v, for a use to which their order is nothing.
func (r *runtime) inAnyOrder(v eval.Value) []eval.Item {
	return r.m.Elements(r.m.Split(v, func(v eval.Value) eval.Value {
		if o, ok := v.(*eval.Object); ok && r.isSet(o) {
			return r.m.NewList(r.keys(o))
		}
		return v
	}))
}

// hasPlaceElsewhere reports whether only other paths have a key in a dict, which keeps
// one order for all. That of a library's own tables is nothing to a roster.
func (r *runtime) hasPlaceElsewhere(dict *eval.Object, key eval.Value) (has bool) {
	m := r.m
	isLibrary := r.inModel() && m.Frame.File.Path != "_containers"
	if m.PC() == cond.True || isLibrary || !r.isDict(dict) || eval.Vague(key) || m.Own(content(dict), key) != eval.Missing {
		return false
	}
	m.Everywhere(func() { has = m.Own(content(dict), key) != eval.Missing })
	return has && content(dict).Len() > 1
}

func isDisordered(o *eval.Object) bool {
	e, ok := o.Host.(*extra)
	return ok && e.disordered
}
