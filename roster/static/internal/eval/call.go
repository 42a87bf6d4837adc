package eval

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// A recursion that no path is sure to end is followed this deep.
const (
	maxVagueRecursion = 3 // over unknown arguments
	maxRecursion      = 10
)

// A Call is a call about to be made.
type Call struct {
	Fn Value
	// This is the receiver of a method call, and otherwise Undefined.
	This Value
	Args []Value
	// Spread is set if it is not certain how many arguments there are. It then
	// holds them all, and Args only a best reading of the first few.
	Spread []Item
	// Named holds keyword arguments. One without a name is the operand of **.
	Named []Named
	New   bool
}

// Named is a keyword argument.
type Named struct {
	Name  string
	Value Value
}

// Arg returns argument i, or Undefined.
func (c *Call) Arg(i int) Value {
	if i < len(c.Args) {
		return c.Args[i]
	}
	return Undefined
}

// Items returns the positional arguments.
func (c *Call) Items() []Item {
	if c.Spread != nil {
		return c.Spread
	}
	return Certain(c.Args...)
}

// SetArgs makes items the positional arguments of c.
func (m *Machine) SetArgs(c *Call, items []Item) {
	var exact bool
	c.Args, exact = Exact(items)
	if exact {
		c.Spread = nil
		return
	}
	const guessed = 6
	c.Spread = items
	for i := range guessed {
		v := m.Element(items, i)
		if v == Missing {
			break
		}
		c.Args = append(c.Args, m.OrElse(v, func() Value { return Undefined }))
	}
}

// A Frame is a call in progress, or the top level of a file.
type Frame struct {
	File   *ir.File
	Fn     *Func // nil at the top level
	Caller *Frame
	// Host is the language's.
	Host any
	// Trying counts the try blocks with a handler that the frame is in.
	Trying int

	entered, returned cond.Cond
	result            Value
	jumps             *jump
	skipped           cond.Cond // paths that left the innermost optional chain
}

// InLoop reports whether the frame is in the body of a loop or switch.
func (f *Frame) InLoop() bool { return f.jumps != nil }

func (m *Machine) call(e *ir.Call) Value {
	c := &Call{This: Undefined, New: e.New}
	switch fn := e.Fn.(type) {
	case *ir.Member:
		c.This = m.receiver(fn.X, fn.Optional)
		c.Fn = m.Member(c.This, fn.Name)
	case *ir.Index:
		c.This = m.receiver(fn.X, fn.Optional)
		c.Fn = m.Index(c.This, m.Eval(fn.Key))
	default:
		c.Fn = m.Eval(fn)
	}
	if e.Optional {
		m.skipIfNullish(c.Fn)
	}
	m.EvalArgs(c, e.Args)
	m.At(e.Pos)
	return m.Call(c)
}

// EvalArgs evaluates the arguments of c.
func (m *Machine) EvalArgs(c *Call, args []ir.Item) {
	c.Args = make([]Value, 0, len(args))
	var items []Item // the positional arguments, once one is spread
	for _, arg := range args {
		switch v := m.Eval(arg.Value); {
		case arg.Name != "" || arg.Spread == ir.Entries:
			c.Named = append(c.Named, Named{arg.Name, v})
		case arg.Spread == ir.Elements:
			if items == nil {
				items = Certain(c.Args...)
			}
			items = m.spread(items, v)
		case items != nil:
			items = append(items, Item{Value: v})
		default:
			c.Args = append(c.Args, v)
		}
	}
	if items != nil {
		m.SetArgs(c, items)
	}
}

// Call calls any value.
func (m *Machine) Call(c *Call) Value {
	m.Descend()
	defer m.Ascend()
	return m.use(c.Fn, func(fn Value) Value {
		if fn == c.Fn {
			return m.callOne(c)
		}
		one := *c
		one.Fn, one.This = fn, m.Narrow(c.This)
		return m.callOne(&one)
	})
}

func (m *Machine) callOne(c *Call) Value {
	if f, ok := c.Fn.(*Func); ok && f.Code != nil {
		return m.Lang.Call(c)
	}
	var candidates []Value
	if u, ok := c.Fn.(*Unknown); ok {
		candidates = m.callAliases(u, c)
	}
	result := m.Lang.Call(c)
	if u, ok := result.(*Unknown); ok && len(candidates) > 0 && u.among == nil {
		u.among = func() []Value { return candidates }
	}
	return m.made(result, c.This, c.Args...)
}

// Invoke calls fn with positional arguments.
func (m *Machine) Invoke(fn Value, args ...Value) Value {
	return m.Call(&Call{Fn: fn, This: Undefined, Args: args})
}

// Send calls a method with positional arguments.
func (m *Machine) Send(receiver Value, method string, args ...Value) Value {
	return m.Call(&Call{Fn: m.Member(receiver, method), This: receiver, Args: args})
}

// Enter runs the body of fn, which c calls, in a new scope and frame, after
// bind has put the parameters there. A path that does not return a value yields
// Undefined.
func (m *Machine) Enter(fn *Func, c *Call, bind func()) Value {
	if fn.active >= maxVagueRecursion && fn.active != fn.widenedAt && m.runaway(fn, c) {
		return m.cutOff(fn, c)
	}
	site := m.Site
	fn.active++
	scope, body := m.NewScope(fn.Scope), fn.Code.Block()
	scope.Reserve(len(fn.Code.Params) + len(body.Vars))
	v := m.within(&Frame{File: fn.File, Fn: fn}, scope, func() {
		bind()
		m.Body(body)
	})
	fn.active--
	m.Site = site
	return v
}

// cutOff ends a recursion. One more call, with its counters unknown, stands for
// the deeper ones, so that what the last attempt of a retry does is not lost.
func (m *Machine) cutOff(fn *Func, c *Call) Value {
	u := m.Derive(Any, c.Args...)
	u.What = "a recursion over unknown values"
	last := &Call{Fn: fn, This: c.This, Args: slices.Clone(c.Args), Named: c.Named}
	counts := !slices.ContainsFunc(c.Args, Vague) // then a counter may lie outside
	for i, arg := range c.Args {
		if TypeOf(arg) == Number && !Vague(arg) {
			last.Args[i], counts = m.Derive(Number, u), true
		}
	}
	if !counts || c.New || fn.widenedAt > 0 {
		m.handed(u, c)
		return u
	}
	fn.widenedAt = fn.active
	defer func() { fn.widenedAt = 0 }()
	m.repeatedly(u, func() { u.From = append(u.From, m.Call(last)) })
	return u
}

// runaway reports whether fn has called itself on ever fewer paths.
func (m *Machine) runaway(fn *Func, c *Call) bool {
	limit := maxRecursion
	if slices.ContainsFunc(c.Args, Vague) {
		limit = maxVagueRecursion
	}
	paths := m.pc
	for f := m.Frame; f != nil && limit > 0; f = f.Caller {
		m.Spend(1)
		if f.Fn == fn && f.entered != paths {
			paths, limit = f.entered, limit-1
		}
	}
	return limit == 0
}

// InFile runs do as the top level of a file, whose variables are in scope.
func (m *Machine) InFile(file *ir.File, scope *Scope, do func()) {
	site := m.Site
	if !file.Model {
		m.Site = Site{File: file}
		m.Files = append(m.Files, file)
	}
	m.within(&Frame{File: file}, scope, do)
	if site.File != nil {
		m.Site = site
	}
}

func (m *Machine) within(f *Frame, scope *Scope, do func()) Value {
	outer := m.Scope
	f.Caller, f.entered, f.returned = m.Frame, m.pc, cond.False
	m.Frame, m.Scope = f, scope
	do()
	m.Return(Undefined)
	m.Frame, m.Scope, m.pc = f.Caller, outer, f.returned
	if m.alive != cond.True && m.pc != f.entered {
		m.pc = m.And(m.pc, m.alive) // a finally block may have exited since
	}
	if !m.Running() {
		return Undefined
	}
	return m.Narrow(f.result)
}

// Return leaves the current frame on the running paths.
func (m *Machine) Return(v Value) {
	f := m.Frame
	switch {
	case !m.Running():
		return
	case f.returned == cond.False:
		f.result = v
	default:
		f.result = m.Select(m.pc, v, f.result)
	}
	f.returned, m.pc = m.Or(f.returned, m.pc), cond.False
}
