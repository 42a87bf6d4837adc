package js

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// An iterator is the Host of a generator or of a built-in iterator. Its consumer
// runs inside it, as a callback, so that each element can have its own paths.
type iterator struct {
	r *runtime
	// run yields the elements, and returns what a generator does.
	run  func(yield func(value) value) value
	held []value
	// A loop has begun on the paths where used holds, and left early where left does.
	used, left cond.Cond

	generator bool
	rest      value // the elements of a built-in one, once next was called
}

// Held implements [eval.Holder].
func (it *iterator) Held() []value { return it.held }

// Produce implements [eval.Producer].
func (it *iterator) Produce(yield func(value)) {
	it.drain(func(v value) value {
		yield(v)
		return undefined
	})
}

func (it *iterator) drain(yield func(value) value) value {
	m := it.r.m
	if it.rest != nil {
		m.ForEach(m.Elements(m.Send(it.rest, "splice", 0.0)), func(v value) { yield(v) })
		return undefined
	}
	if !it.generator && m.Overlap(it.left, m.PC()) {
		m.Gap("an iterator is used again after a part of it was taken")
	}
	return m.Branch(it.used, func() value { return undefined }, func() value {
		paths := m.PC()
		it.used = m.Or(it.used, paths)
		result := it.run(yield)
		it.left = m.Or(it.left, m.And(paths, m.PC().Not()))
		return result
	})
}

func (r *runtime) newIterator(it iterator) *eval.Object {
	it.r, it.used, it.left = r, cond.False, cond.False
	o := r.m.NewObject(r.protos.iterator)
	o.Host = &it
	return o
}

// iterator returns a built-in iterator over what source has when it is consumed.
func (r *runtime) iterator(source value, run func(yield func(value))) *eval.Object {
	return r.newIterator(iterator{held: []value{source}, run: func(yield func(value) value) value {
		run(func(v value) { yield(v) })
		return undefined
	}})
}

func (r *runtime) generator(fn *eval.Func, c *eval.Call, a *activation) value {
	return r.newIterator(iterator{generator: true, held: append(c.Values(), fn), run: func(yield func(value) value) value {
		a.yield = yield
		return r.run(fn, c, a)
	}})
}

func (r *runtime) yield(v value, each bool) value {
	a := r.activation()
	async := r.m.Frame.Fn.Code.Async
	if each {
		return r.m.Split(v, func(v value) value { return r.produce(v, async, a.yield) })
	}
	if async {
		v = r.await(v)
	}
	return a.yield(v)
}

// produce runs over any value but a Choice, as a loop or with async a for-await loop does.
func (r *runtime) produce(v value, async bool, yield func(value) value) value {
	m := r.m
	m.Descend()
	defer m.Ascend()
	settle := func(v value) value {
		if async {
			return r.await(v)
		}
		return v
	}
	each := func(v value) value { return yield(settle(v)) }
	if it, ok := hostOf[*iterator](v); ok {
		return it.drain(each)
	}
	if _, isList := v.(*eval.List); isList || eval.Vague(v) || eval.TypeOf(v) == eval.String {
		m.ForEach(m.Elements(v), func(v value) { each(v) })
		return m.Derive(eval.Any, v)
	}
	method := r.resolve(r.lookup(v, r.symbol("iterator"), v), v)
	if async {
		if own := r.get(v, r.symbol("asyncIterator")); own != undefined && (!eval.Vague(own) || method == undefined) {
			method = own
		}
	}
	if method == undefined {
		return r.produce(m.Derive(eval.Any, r.misuse("TypeError")), async, yield)
	}
	return m.Split(r.callOn(method, v), func(source value) value {
		if _, builtin := hostOf[*iterator](source); builtin || eval.Vague(source) {
			return r.produce(source, async, yield)
		}
		for m.Running() {
			step := settle(m.Send(source, "next"))
			done := m.Member(step, "done")
			if m.Truth(done) == cond.True {
				return m.Member(step, "value")
			} else if eval.Vague(done) {
				return r.produce(m.Derive(eval.Any, done), async, yield)
			}
			paths := m.PC()
			yield(m.Member(step, "value"))
			m.On(m.And(m.And(paths, m.Alive()), m.PC().Not()), func() {
				if cleanUp, ok := m.Member(source, "return").(*eval.Func); ok {
					r.callOn(cleanUp, source)
				}
			})
		}
		return undefined
	})
}

// Elements implements [eval.Language].
func (r *runtime) Elements(v value) []eval.Item {
	switch v := v.(type) {
	case *eval.List:
		return r.filled(r.m.Items(v))
	case string:
		r.m.Spend(len(v))
		var items []eval.Item
		for _, c := range v {
			items = append(items, eval.Item{Value: string(c)})
		}
		return items
	}
	return r.m.Items(r.take(v, nil))
}

// take returns a list of the elements of v: all, or else the first count.
func (r *runtime) take(v, count value) *eval.List {
	m, l := r.m, r.m.NewList(nil)
	m.Suspend(func(stop func()) {
		r.produce(v, false, func(element value) value {
			m.Append(l, eval.Item{Value: element})
			if count != nil {
				m.When(m.Same(m.LenOf(l, number), count), stop)
			}
			return undefined
		})
	})
	return l
}

// iterable returns what a loop over v runs over.
func (r *runtime) iterable(v value, async bool) value {
	return r.m.Split(v, func(v value) value {
		l, isList := v.(*eval.List)
		switch {
		case eval.Vague(v) && !async, isList && !async && (!r.holes || !slices.ContainsFunc(r.m.Items(l), isHole)):
			return v
		case isList && !async:
			return r.m.Send(v, "values")
		}
		return r.newIterator(iterator{run: func(yield func(value) value) value { return r.produce(v, async, yield) }})
	})
}

// next steps a built-in iterator. A generator would need a coroutine for each path.
func (it *iterator) next() value {
	r, m := it.r, it.r.m
	if it.generator {
		return it.abandon()
	}
	if it.rest == nil {
		m.Everywhere(func() { it.rest = m.NewList(nil) })
	}
	m.When(it.used.Not(), func() {
		it.used = m.Or(it.used, m.PC())
		it.run(func(v value) value { return m.Send(it.rest, "push", v) })
	})
	done := m.Bool(m.Truth(m.Member(it.rest, "length")).Not())
	return r.record("value", m.Send(it.rest, "shift"), "done", done)
}

// abandon gives up on a generator, whose effects are then lost.
func (it *iterator) abandon() value {
	it.r.m.GoAstray("a generator is stepped by hand")
	return it.r.m.Derive(eval.Any)
}

func (r *runtime) installIterator() {
	proto := r.protos.iterator
	r.methods(proto, natives{
		"toArray": func(c *eval.Call) value { return r.m.NewList(r.m.Elements(c.This)) },
		"next": func(c *eval.Call) value {
			return r.m.Split(c.This, func(this value) value {
				if it, ok := hostOf[*iterator](this); ok {
					return it.next()
				}
				return r.m.Derive(eval.Any, this)
			})
		},
	})
	r.define(proto, r.symbol("iterator"), r.m.NewNative("[Symbol.iterator]", returnThis), true)
	for _, name := range strings.Fields("drop every filter find flatMap forEach map reduce some take throw") {
		r.methods(proto, natives{name: func(c *eval.Call) value {
			if it, ok := hostOf[*iterator](c.This); ok && it.generator {
				it.abandon()
			}
			return r.callUnknown(r.system("a method of an iterator that is not modelled"), c)
		}})
	}
}
