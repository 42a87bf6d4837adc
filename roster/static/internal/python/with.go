package python

import (
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

func (r *runtime) with(s *ir.With) {
	m := r.m
	manager := m.Eval(s.Manager)
	m.At(s.Pos)
	body := func(v eval.Value) {
		m.Bind(s.Target, v, true)
		m.Exec(s.Body)
	}
	if o, ok := manager.(*eval.Object); ok {
		if g, ok := hostOf(m.Own(o, "__generator__")).(*generator); ok {
			r.withGenerator(g, body)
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
				if o := r.outlines[topLevel(origin(u))]; o != nil {
					r.mayAffect([]*outline{o.scoped}, u)
				}
				return r.callUnknown(m.Part(u, name), &eval.Call{})
			}
			return r.await(m.Send(manager, prefix+name, args...))
		})
	}
	entered, threw := send("enter__"), cond.False
	m.Finally(func() {
		// A manager may catch what the body throws, and one that was not read may also
		// cut it short.
		frame := m.Frame
		guards, trying, deadline := m.Guards, frame.Trying, r.deadline
		if u, ok := manager.(*eval.Unknown); ok {
			r.deadline = u
		}
		if bound, ok := hostOf(r.special(manager, prefix+"exit__")).(*method); !ok || bound.function != r.native("nothing") {
			m.Guards++
			frame.Trying++
		}
		thrown := m.Catch(func() { body(entered) })
		m.Guards, frame.Trying, r.deadline = guards, trying, deadline
		threw = m.And(thrown.When, m.Alive())
		m.Resume(m.On(threw, func() {
			exception := m.Narrow(thrown.Value)
			suppressed := m.Truth(send("exit__", m.Split(exception, r.exceptionClass), exception, eval.Null))
			m.When(suppressed.Not(), func() { m.Raise(exception) })
		}))
	}, func() {
		m.When(threw.Not(), func() { send("exit__", eval.Null, eval.Null, eval.Null) })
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
func (r *runtime) withGenerator(g *generator, body func(eval.Value)) {
	m := r.m
	frame, scope, guards := m.Frame, m.Scope, m.Guards
	r.enter(g.function, g.call, func(v eval.Value) {
		innerFrame, innerScope := m.Frame, m.Scope
		m.Frame, m.Scope = frame, scope
		frame.Trying += m.Guards - guards
		body(v)
		frame.Trying -= m.Guards - guards
		m.Frame, m.Scope = innerFrame, innerScope
	})
}
