package js

import (
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// A collection is the Host of a Map or a Set. A Set maps each value to itself.
type collection struct {
	entries *eval.Object
}

// Held implements [eval.Holder].
func (c *collection) Held() []value { return []value{c.entries} }

// visitEntries calls do with each entry that is still there when its turn comes, and
// with those that are added meanwhile.
func (r *runtime) visitEntries(entries *eval.Object, do func(key, v value)) {
	m, seen := r.m, map[value]bool{}
	for size := -1; size != entries.Len() && m.Running(); {
		size = entries.Len()
		for _, e := range m.Entries(entries) {
			if eval.Vague(e.Key) && !seen[entries] {
				m.ForEach([]eval.Item{{When: e.When, Value: e.Key, Many: true}}, func(key value) { do(key, e.Value) })
			} else if !eval.Vague(e.Key) && !seen[e.Key] {
				v := m.Get(entries, e.Key)
				seen[e.Key] = true
				m.ForEach([]eval.Item{{When: m.Decide(m.Has(v)), Value: v}}, func(v value) { do(e.Key, v) })
			}
		}
		seen[entries] = true
	}
}

func (r *runtime) installCollections() {
	for _, name := range strings.Fields("Map WeakMap Set WeakSet") {
		r.installCollection(name, strings.HasSuffix(name, "Map"))
	}
}

func (r *runtime) installCollection(name string, isMap bool) {
	m, proto := r.m, r.newObject()
	class := r.constructor(name, proto, func(c *eval.Call) value {
		o := eval.Fields(c.This)
		if o == nil {
			return undefined
		}
		entries := m.NewObject(null)
		o.Host = &collection{entries}
		m.When(m.IsNullish(c.Arg(0)).Not(), func() {
			m.ForEach(m.Elements(m.Narrow(c.Arg(0))), func(v value) {
				if isMap {
					m.Set(entries, m.Index(v, 0.0), m.Index(v, 1.0))
				} else {
					m.Set(entries, v, v)
				}
			})
		})
		return o
	})
	method := func(f func(entries *eval.Object, c *eval.Call) value) func(*eval.Call) value {
		return func(c *eval.Call) value {
			return m.Split(c.This, func(this value) value {
				if host, ok := hostOf[*collection](this); ok {
					return f(host.entries, c)
				}
				return m.Derive(eval.Any, this)
			})
		}
	}
	add := func(valueAt int) func(*eval.Call) value {
		return func(c *eval.Call) value {
			method(func(entries *eval.Object, c *eval.Call) value {
				m.Set(entries, c.Arg(0), c.Arg(valueAt))
				return undefined
			})(c)
			return c.This
		}
	}
	list := func(pick func(key, v value) value) func(*eval.Call) value {
		return method(func(entries *eval.Object, _ *eval.Call) value {
			return r.iterator(entries, func(yield func(value)) { r.visitEntries(entries, func(key, v value) { yield(pick(key, v)) }) })
		})
	}
	pairs, values := list(func(key, v value) value { return m.ListOf(key, v) }), list(func(_, v value) value { return v })
	keys := func(key, _ value) value { return key }
	has := func(entries *eval.Object, key value) cond.Cond {
		if eval.Vague(key) || entries.IsOpen() {
			return r.contains(r.keysOf(entries), key)
		}
		return m.Has(m.Own(entries, key))
	}
	r.methods(proto, natives{
		"keys": list(keys), "values": values, "entries": pairs,
		"has": method(func(entries *eval.Object, c *eval.Call) value { return m.Bool(has(entries, c.Arg(0))) }),
		"delete": method(func(entries *eval.Object, c *eval.Call) value {
			had := m.Bool(has(entries, c.Arg(0)))
			m.Delete(entries, c.Arg(0))
			return had
		}),
		"clear": method(func(entries *eval.Object, _ *eval.Call) value {
			for _, e := range m.Entries(entries) {
				m.Delete(entries, e.Key)
			}
			m.Clear(entries)
			return undefined
		}),
	})
	r.borrow(proto, "object", "forEach")
	r.getter(proto, "size", method(func(entries *eval.Object, _ *eval.Call) value { return m.Len(r.keysOf(entries), number) }))
	r.define(proto, r.symbol("toStringTag"), name, true)
	if !isMap {
		r.define(proto, r.symbol("iterator"), m.NewNative("values", values), true)
		r.methods(proto, natives{"add": add(0)})
		r.unread(proto, "union intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom")
		return
	}
	r.define(proto, r.symbol("iterator"), m.NewNative("entries", pairs), true)
	r.methods(proto, natives{
		"get": method(func(entries *eval.Object, c *eval.Call) value {
			return m.OrElse(m.Get(entries, c.Arg(0)), func() value { return undefined })
		}),
		"set": add(1),
	})
	r.unread(&class.Object, "groupBy")
}

func (r *runtime) keysOf(entries *eval.Object) []eval.Item {
	var items []eval.Item
	for _, e := range r.m.Entries(entries) {
		if e.Once {
			// It may equal another key, or have been deleted.
			e.When = r.m.And(e.When, r.m.Maybe(e.Key))
		}
		items = append(items, eval.Item{When: e.When, Value: e.Key, Many: eval.Vague(e.Key) && !e.Once})
	}
	return items
}
