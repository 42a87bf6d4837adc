package js

import (
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// A promise is the Host of a Promise. Its state differs between paths.
type promise struct {
	// Where resolved holds, its fate is decided, but it may follow another.
	resolved, settled, rejected cond.Cond
	result                      value
	waits                       []*wait
	handled                     bool
}

// Immutable implements [eval.Immutable].
func (*promise) Immutable() {}

func (r *runtime) newPromise() *eval.Object {
	o := r.m.NewObject(r.protos.promise)
	makePromise(o)
	return o
}

func makePromise(o *eval.Object) *promise {
	p := &promise{resolved: cond.False, settled: cond.False, rejected: cond.False, result: undefined}
	o.Host = p
	return p
}

// promiseOf is Promise.resolve.
func (r *runtime) promiseOf(v value) value {
	if _, ok := hostOf[*promise](v); ok {
		return v
	}
	o := r.newPromise()
	r.follow(o.Host.(*promise), v)
	return o
}

// ignore keeps the rejection of v from ending the process.
func (r *runtime) ignore(v value) {
	for _, alt := range eval.Alts(v) {
		if p, ok := hostOf[*promise](alt.Value); ok {
			p.handled = true
		}
	}
}

func (r *runtime) settle(p *promise, v value, rejects bool) {
	if !r.m.Running() {
		return
	}
	if p.settled != cond.False {
		v = r.m.Select(r.m.PC(), v, p.result)
	}
	p.result, p.settled = v, r.m.Or(p.settled, r.m.PC())
	if rejects {
		p.rejected, r.loop.rejected = r.m.Or(p.rejected, r.m.PC()), append(r.loop.rejected, p)
	}
	for _, w := range p.waits {
		r.wake(w)
	}
}

// follow fulfils p with v or, if v is a promise, settles p as v does.
func (r *runtime) follow(p *promise, v value) {
	r.m.Each(v, func(v value) {
		if other, ok := hostOf[*promise](v); ok {
			r.then(other, func(v value, rejects bool) { r.settle(p, v, rejects) })
		} else if u, ok := v.(*eval.Unknown); ok && u.Host == (pending{}) && !u.Inert {
			// What unread code does asynchronously is mostly I/O, which can fail.
			fails := r.m.Ask(u, pending{})
			r.m.When(fails, func() { r.settle(p, r.m.Derive(eval.Composite, u), true) })
			r.m.When(fails.Not(), func() { r.settle(p, r.m.Part(u, pending{}), false) })
		} else if then, ok := r.thenOf(v); ok {
			inner := r.newPromise()
			r.schedule(microtask, func() { r.execute(inner.Host.(*promise), then, v) })
			r.follow(p, inner)
		} else {
			r.settle(p, v, false)
		}
	})
}

func (r *runtime) thenOf(v value) (*eval.Func, bool) {
	if _, ok := v.(*eval.Object); !ok {
		return nil, false
	}
	then, ok := r.get(v, "then").(*eval.Func)
	return then, ok
}

// settleWith settles a promise with what body returns or throws.
func (r *runtime) settleWith(o *eval.Object, body func() value) {
	p := o.Host.(*promise)
	thrown := r.m.Catch(func() { r.follow(p, body()) })
	r.m.On(thrown.When, func() { r.settle(p, thrown.Value, true) })
	r.m.Resume(thrown.When)
}

// then calls react once p is settled: on the paths where it is fulfilled, and on
// those where it is rejected.
func (r *runtime) then(p *promise, react func(v value, rejected bool)) {
	p.handled = true
	r.wait(p, false, func() {
		// Deciding keeps a long chain from gathering the conditions of all its links.
		r.m.When(r.m.Decide(p.settled), func() {
			rejected := r.m.Decide(p.rejected)
			r.m.When(rejected.Not(), func() { react(r.m.Narrow(p.result), false) })
			r.m.When(rejected, func() {
				r.m.Handling = r.m.Narrow(p.result)
				react(r.m.Handling, true)
			})
		})
	})
}

// execute calls an executor with the two functions that decide p.
func (r *runtime) execute(p *promise, executor, this value) {
	decide := func(do func(v value)) *eval.Func {
		return r.m.NewNative("", func(c *eval.Call) value {
			r.m.When(p.resolved.Not(), func() {
				p.resolved = r.m.Or(p.resolved, r.m.PC())
				do(c.Arg(0))
			})
			return undefined
		})
	}
	resolve, reject := decide(func(v value) { r.follow(p, v) }), decide(func(v value) { r.settle(p, v, true) })
	r.m.Guards++
	thrown := r.m.Catch(func() { r.callOn(executor, this, resolve, reject) })
	r.m.Guards--
	r.m.Resume(thrown.When)
	r.m.When(thrown.When, func() { r.m.Invoke(reject, thrown.Value) })
}

func (r *runtime) installPromise() {
	class := r.constructor("Promise", r.protos.promise, func(c *eval.Call) value {
		if o, ok := c.This.(*eval.Object); ok {
			r.execute(makePromise(o), c.Arg(0), undefined)
		}
		return c.This
	})
	chain := func(this, onValue, onError value) value {
		next := r.newPromise()
		p, _ := hostOf[*promise](r.promiseOf(this))
		r.then(p, func(v value, rejected bool) {
			handler := onValue
			if rejected {
				handler = onError
			}
			if eval.Nullish(handler) {
				r.settle(next.Host.(*promise), v, rejected)
			} else {
				r.settleWith(next, func() value {
					r.m.Guards++
					return r.m.Invoke(handler, v)
				})
			}
		})
		return next
	}
	r.methods(r.protos.promise, natives{
		"then":  func(c *eval.Call) value { return chain(c.This, c.Arg(0), c.Arg(1)) },
		"catch": func(c *eval.Call) value { return chain(c.This, undefined, c.Arg(0)) },
	})
	r.methods(&class.Object, natives{"resolve": func(c *eval.Call) value { return r.promiseOf(c.Arg(0)) }})
	r.define(r.protos.promise, r.symbol("toStringTag"), "Promise", true)
	r.unread(&class.Object, "try")
	r.borrow(r.protos.promise, "promise", "finally")
	r.borrow(&class.Object, "promise", "reject all allSettled race any withResolvers")
}
