package python

import (
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// A generator is the Host of a generator or a coroutine.
//
// Neither runs by turns. A coroutine runs to its end when it is awaited. A
// generator runs its consumer at each yield, so it can be left but not resumed.
type generator struct {
	r        *runtime
	object   *eval.Object
	function *eval.Func
	call     *eval.Call
}

// An iterator is the Host of what iter makes of a list.
type iterator struct {
	r      *runtime
	object *eval.Object
	list   *eval.List
}

type (
	// progress is the key of a coroutine's result, an iterator's position, or one of
	// the states below.
	progress  struct{}
	left      struct{} // before its end
	exhausted struct{}
)

func (r *runtime) newGenerator(f *eval.Func, c *eval.Call) eval.Value {
	o := r.m.NewObject(r.generatorClass)
	o.Host = &generator{r, o, f, c}
	return o
}

func (r *runtime) newCoroutine(f *eval.Func, c *eval.Call) eval.Value {
	coroutine := r.m.NewNative(f.Name, func(*eval.Call) eval.Value { return r.throw("TypeError") })
	coroutine.Proto, coroutine.Host = r.coroutineClass, &generator{r, &coroutine.Object, f, c}
	return coroutine
}

// newIterator is iter.
func (r *runtime) newIterator(v eval.Value) eval.Value {
	return r.m.Split(r.iterable(v), func(v eval.Value) eval.Value {
		if _, ok := hostOf(v).(eval.Producer); ok || isUnknown(v) {
			return v
		}
		list, ok := v.(*eval.List)
		if !ok {
			list = r.m.NewList(r.ownElements(v))
		}
		o := r.m.NewObject(r.generatorClass)
		o.Host = &iterator{r, o, list}
		o.Put(progress{}, 0)
		return o
	})
}

// iterable returns what a loop over v runs over: v itself, unless its class says.
func (r *runtime) iterable(v eval.Value) eval.Value {
	if isUnknown(v) || r.classOf(v).builtin {
		return v
	}
	for _, protocol := range [][2]string{{"__iter__", "__next__"}, {"__aiter__", "__anext__"}} {
		iter := r.special(v, protocol[0])
		if bound, ok := hostOf(iter).(*method); iter != nil && (!ok || bound.function != r.native("elements")) {
			return r.m.Split(r.m.Invoke(iter), func(it eval.Value) eval.Value {
				if next := r.special(it, protocol[1]); next != nil && !r.classOf(it).builtin {
					return r.callModel("_syntax", "drain", next)
				}
				return it
			})
		}
	}
	return v
}

// produce calls run on the paths where o has more to give.
func (r *runtime) produce(o *eval.Object, yield func(eval.Value), run func(state eval.Value)) {
	m := r.m
	m.Each(m.Own(o, progress{}), func(state eval.Value) {
		switch state.(type) {
		case exhausted:
		case left, *eval.Unknown:
			m.Gap("start-up goes on with an iterator that it had left", state)
			m.ForEach(m.Elements(m.NewUnknown("the rest of an iterator")), yield)
		default:
			run(state)
		}
	})
}

// Produce implements [eval.Producer].
func (g *generator) Produce(yield func(eval.Value)) {
	g.r.produce(g.object, yield, func(eval.Value) {
		g.r.m.Set(g.object, progress{}, left{})
		g.r.enter(g.function, g.call, yield)
		g.r.m.Set(g.object, progress{}, exhausted{})
	})
}

// Produce implements [eval.Producer].
func (it *iterator) Produce(yield func(eval.Value)) {
	m := it.r.m
	it.r.produce(it.object, yield, func(state eval.Value) {
		i := state.(int)
		for ; m.Running(); i++ {
			if m.Own(it.object, progress{}) != i {
				it.Produce(yield) // the consumer took some itself
				return
			}
			items := m.Items(it.list)
			if i >= len(items) || items[i].When != cond.True || items[i].Many {
				break
			}
			m.Spend(1)
			m.Set(it.object, progress{}, i+1)
			yield(m.Narrow(items[i].Value))
		}
		m.Set(it.object, progress{}, left{})
		m.ForEach(m.Slice(m.Items(it.list), i), yield)
		m.Set(it.object, progress{}, exhausted{})
	})
}

// forEach calls do with each element of a value, as lazily as a loop would.
func (r *runtime) forEach(v eval.Value, do func(eval.Value)) {
	r.m.Each(r.m.Split(v, r.iterable), func(v eval.Value) {
		if producer, ok := hostOf(v).(eval.Producer); ok {
			producer.Produce(do)
		} else {
			r.m.ForEach(r.m.Elements(v), do)
		}
	})
}

// advance takes elements from v until one is wanted. It returns that, or Missing.
func (r *runtime) advance(v eval.Value, wanted func(eval.Value) cond.Cond) eval.Value {
	m, found := r.m, eval.Missing
	m.Suspend(func(suspend func()) {
		r.forEach(v, func(v eval.Value) {
			m.When(m.Decide(wanted(v)), func() {
				found = m.Select(m.PC(), v, found)
				suspend()
			})
		})
	})
	return m.Narrow(found)
}

// holdsOne tells whether an iterable has an element whose truth is as given.
func (r *runtime) holdsOne(iterable, truth eval.Value) eval.Value {
	m := r.m
	wanted := func(v eval.Value) cond.Cond {
		if truth == true {
			return m.Truth(v)
		}
		return m.Truth(v).Not()
	}
	if _, lazy := hostOf(iterable).(eval.Producer); lazy {
		return m.Bool(m.Has(r.advance(iterable, wanted)))
	}
	return m.Bool(r.anyItem(r.inAnyOrder(iterable), wanted))
}

func (r *runtime) yield(e *ir.Yield) eval.Value {
	v := r.m.Eval(e.X)
	switch yield, ok := r.m.Frame.Host.(func(eval.Value)); {
	case !ok || !r.m.Running():
	case e.Each:
		r.forEach(v, yield)
		return r.m.NewUnknown("what a generator returns")
	default:
		yield(v)
	}
	return eval.Null
}

// await returns anything but a coroutine or a task as it is, which lets a model
// leave out async.
func (r *runtime) await(v eval.Value) eval.Value {
	m := r.m
	return m.Split(v, func(v eval.Value) eval.Value {
		if g, ok := hostOf(v).(*generator); ok && !g.function.Code.Generator {
			return m.OrElse(m.Own(g.object, progress{}), func() eval.Value {
				m.Set(g.object, progress{}, m.NewUnknown("a call that waits for itself"))
				result := r.enter(g.function, g.call, nil)
				m.Set(g.object, progress{}, result)
				return result
			})
		}
		if _, ok := v.(*eval.Object); !ok {
			return v
		} else if wait := r.special(v, "__wait__"); wait != nil {
			return m.Invoke(wait)
		} else if r.special(v, "__await__") != nil {
			return r.callUnknown(m.NewUnknown("an object with its own __await__"), &eval.Call{Args: []eval.Value{v}})
		}
		return v
	})
}

func hostOf(v eval.Value) any {
	if o := eval.Fields(v); o != nil {
		return o.Host
	}
	return nil
}
