package python

import (
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// An attempt is the import of a module under a handler. It may run a thousand more
// modules, so all that could fail in it counts as one failure, before any has run.
type attempt struct {
	guards int
	cause  *eval.Unknown // System unless it may be an ImportError
}

// An attemptedModule is one that ran where an attempt did not fail.
type attemptedModule struct {
	*module
	cause *eval.Unknown
}

func (a *attempt) blame(cause eval.Value, imports bool) {
	a.cause.From, a.cause.System = append(a.cause.From, cause), a.cause.System && !imports
}

// attempting runs a module's code, and returns what it threw.
func (r *runtime) attempting(run func()) eval.Thrown {
	m, outer := r.m, r.attempt
	if m.Guards == 0 {
		return m.Catch(run)
	}
	early := eval.Thrown{When: cond.False}
	if outer == nil || outer.guards != m.Guards {
		r.attempt = &attempt{m.Guards, m.Derive(eval.Any)}
		r.attempt.cause.System = true
		early = m.Catch(func() { m.MayThrow(r.attempt.cause) })
	}
	a, thrown := r.attempt, m.Catch(run)
	r.attempt = outer
	for _, alt := range eval.Alts(thrown.Value) {
		if u, ok := alt.Value.(*eval.Unknown); ok && m.Overlap(thrown.When, alt.When) {
			a.blame(u, !isPlainError(u))
			m.Die(m.And(thrown.When, alt.When))
			thrown.When = m.And(thrown.When, alt.When.Not())
		}
	}
	if len(a.cause.From) == 0 {
		m.Die(early.When)
	} else {
		m.Rethrow(early)
	}
	return thrown
}

// mayFail throws on some paths, since what is behind causes was not understood.
// Where no handler would catch that, start-up is taken to succeed.
func (r *runtime) mayFail(causes ...eval.Value) { r.mayThrow(false, causes...) }

// mayFailToImport is like [runtime.mayFail], and the error may be an ImportError.
func (r *runtime) mayFailToImport(cause eval.Value) { r.mayThrow(true, cause) }

func (r *runtime) mayThrow(imports bool, causes ...eval.Value) {
	m, a := r.m, r.attempt
	if m.Guards == 0 {
		return
	}
	cause := m.Derive(eval.Any, causes...)
	cause.System = !imports
	if a != nil && a.guards == m.Guards {
		a.blame(cause, imports)
	} else {
		m.MayThrow(cause)
	}
}

// isPlainError reports whether u is an error that is known to be no ImportError.
func isPlainError(u *eval.Unknown) bool {
	return len(u.From) == 1 && isUnknown(u.From[0]) && u.From[0].(*eval.Unknown).System
}

// undecided returns the result of an operation that may also fail.
func (r *runtime) undecided(t eval.Type, from ...eval.Value) *eval.Unknown {
	r.mayFail(from...)
	return r.m.Derive(t, from...)
}

// throw raises a built-in exception. Its result stands in if that is skipped.
func (r *runtime) throw(kind string) eval.Value {
	exception := r.m.NewObject(asClass(r.m.Own(&r.builtins.Object, kind)))
	exception.Put("args", r.m.NewUnknown("the words of an error"))
	r.m.Throw(exception)
	return r.m.NewUnknown("an operation that raises %s", kind)
}

// Catches implements [eval.Language].
func (r *runtime) Catches(kind, thrown eval.Value) cond.Cond {
	m := r.m
	if kinds, ok := kind.(*eval.List); ok {
		return r.anyItem(m.Items(kinds), func(kind eval.Value) cond.Cond { return r.Catches(kind, thrown) })
	}
	if u, ok := thrown.(*eval.Unknown); ok {
		// What unread code throws is an ordinary error.
		switch c := asClass(kind); {
		case c != nil && c.model && (c.name == "Exception" || c.name == "BaseException"):
			return cond.True
		case c != nil && c.derives(asClass(r.Global("ImportError"))) && isPlainError(u):
			return cond.False
		case c != nil && !c.derives(asClass(r.Global("Exception"))) && c.open == nil:
			return cond.False
		}
		return m.Ask(u, kind)
	}
	c := asClass(thrown)
	if c == nil {
		c = r.classOf(thrown)
	}
	if c.open != nil && kind == r.Global("Exception") {
		return cond.True
	}
	return r.isSubclass(c, kind)
}
