package python

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/pyparse"
)

// A suspended call is the Host of a generator or a coroutine.
//
// Neither runs by turns. A coroutine runs to its end when it is awaited, and a
// generator when it is first asked for an element. The outcome is then kept in
// the object, under that key.
type suspended struct {
	function *eval.Func
	call     *eval.Call
}

type outcome struct{}

func (r *runtime) newGenerator(f *eval.Func, c *eval.Call) eval.Value {
	generator := r.m.NewObject(r.generatorClass)
	if generator.Host = (suspended{f, c}); f.Code.Arrow && f.Name != pyparse.Argument {
		r.remaining(generator) // before the variables that it reads change
	}
	return generator
}

func (r *runtime) newCoroutine(f *eval.Func, c *eval.Call) eval.Value {
	coroutine := r.m.NewNative(f.Name, func(*eval.Call) eval.Value { return r.throw("TypeError", "a coroutine is not callable") })
	coroutine.Proto, coroutine.Host = r.coroutineClass, suspended{f, c}
	return coroutine
}

// once returns the outcome of o, which run makes where there is none yet.
func (r *runtime) once(o *eval.Object, run func() eval.Value) eval.Value {
	return r.m.OrElse(r.m.Own(o, outcome{}), func() eval.Value {
		r.m.Set(o, outcome{}, r.m.NewUnknown("a call that waits for itself"))
		v := run()
		r.m.Set(o, outcome{}, v)
		return v
	})
}

// remaining returns the list of what a generator or iterator has yet to yield.
func (r *runtime) remaining(generator *eval.Object) eval.Value {
	return r.once(generator, func() eval.Value {
		list := r.m.NewList(nil)
		if s, ok := generator.Host.(suspended); ok {
			r.enter(s.function, s.call, func(v eval.Value) { r.m.Append(list, eval.Item{Value: v}) })
		}
		return list
	})
}

// newIterator is iter.
func (r *runtime) newIterator(v eval.Value) eval.Value {
	if !isUnknown(v) && r.classOf(v) == r.generatorClass {
		return v
	}
	iterator := r.m.NewObject(r.generatorClass)
	iterator.Put(outcome{}, r.listOf(v))
	return iterator
}

// next takes an element from an iterator, or returns Missing.
func (r *runtime) next(v eval.Value) eval.Value {
	m := r.m
	generator, ok := v.(*eval.Object)
	if !ok {
		return m.Derive(eval.Any, v)
	}
	if r.isFreshArgument(v) {
		return r.advance(v, func(eval.Value) cond.Cond { return cond.True })
	}
	items := m.Elements(r.remaining(generator))
	m.Set(generator, outcome{}, m.NewList(m.Slice(items, 1)))
	return m.Element(items, 0)
}

func (r *runtime) yield(e *ir.Yield) eval.Value {
	v := r.m.Eval(e.X)
	switch yield, ok := r.m.Frame.Host.(func(eval.Value)); {
	case !ok || !r.m.Running():
	case e.Each:
		r.m.ForEach(r.m.Elements(v), yield)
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
		switch v := v.(type) {
		case *eval.Func:
			if s, ok := v.Host.(suspended); ok {
				return r.once(&v.Object, func() eval.Value { return r.enter(s.function, s.call, nil) })
			}
		case *eval.Object:
			if wait := r.special(v, "__wait__"); wait != nil {
				return m.Invoke(wait)
			} else if r.special(v, "__await__") != nil {
				return m.NewUnknown("an object with its own __await__")
			}
		}
		return v
	})
}

// advance runs a generator until it yields a wanted value, and leaves it there for
// good. It returns that value, or Missing.
func (r *runtime) advance(v eval.Value, wanted func(eval.Value) cond.Cond) eval.Value {
	m := r.m
	s, ok := hostOf(v).(suspended)
	if !ok {
		return m.Derive(eval.Any, v)
	}
	found := eval.Missing
	m.Set(eval.Fields(v), outcome{}, m.NewUnknown("the rest of a generator"))
	m.Suspend(func(suspend func()) {
		r.enter(s.function, s.call, func(v eval.Value) {
			m.When(m.Decide(wanted(v)), func() {
				found = m.Select(m.PC(), v, found)
				suspend()
			})
		})
	})
	return m.Narrow(found)
}

// isFreshArgument reports whether v is a generator expression, written as an
// argument, that has not started. Running it only as far as Python would matters
// where its elements have effects, as in any(register(x) for x in xs).
func (r *runtime) isFreshArgument(v eval.Value) bool {
	s, ok := hostOf(v).(suspended)
	return ok && s.function.Name == pyparse.Argument && r.m.Own(eval.Fields(v), outcome{}) == eval.Missing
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
	if r.isFreshArgument(iterable) {
		return m.Bool(m.Has(r.advance(iterable, wanted)))
	}
	return m.Bool(r.anyItem(m.Elements(iterable), wanted))
}

func hostOf(v eval.Value) any {
	if o := eval.Fields(v); o != nil {
		return o.Host
	}
	return nil
}

func (r *runtime) with(s *ir.With) {
	m := r.m
	manager := m.Eval(s.Manager)
	m.At(s.Pos)
	body := func(v eval.Value) {
		m.Bind(s.Target, v, true)
		m.Exec(s.Body)
	}
	if o, ok := manager.(*eval.Object); ok {
		if generator, ok := hostOf(m.Own(o, "__generator__")).(suspended); ok {
			r.withGenerator(generator, body)
			return
		}
	}
	prefix := "__"
	if s.Async {
		prefix = "__a"
	}
	send := func(name string, args ...eval.Value) eval.Value {
		return m.Split(manager, func(manager eval.Value) eval.Value {
			if u, ok := manager.(*eval.Unknown); ok {
				return m.Part(u, name)
			}
			return r.await(m.Send(manager, prefix+name, args...))
		})
	}
	entered, threw := send("enter__"), cond.False
	m.Finally(func() {
		thrown := m.Catch(func() { body(entered) })
		threw = m.And(thrown.When, m.Alive())
		m.Resume(m.On(threw, func() {
			exception := m.Narrow(thrown.Value)
			suppressed := m.Where(send("exit__", m.Split(exception, r.exceptionClass), exception, eval.Null), func(v eval.Value) cond.Cond {
				return cond.Of(v == true)
			})
			m.When(suppressed.Not(), func() { m.Raise(exception) })
		}))
	}, func() {
		m.When(threw.Not(), func() { send("exit__", slices.Repeat([]eval.Value{eval.Null}, 3)...) })
	})
}

func (r *runtime) exceptionClass(thrown eval.Value) eval.Value {
	if asClass(thrown) != nil {
		return thrown
	}
	return r.typeOf(thrown)
}

// withGenerator runs the body of a with statement in place of the yield of a
// contextmanager, so that it throws into the generator as it would.
func (r *runtime) withGenerator(generator suspended, body func(eval.Value)) {
	m := r.m
	frame, scope := m.Frame, m.Scope
	r.enter(generator.function, generator.call, func(v eval.Value) {
		innerFrame, innerScope := m.Frame, m.Scope
		m.Frame, m.Scope = frame, scope
		body(v)
		m.Frame, m.Scope = innerFrame, innerScope
	})
}
