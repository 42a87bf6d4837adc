package eval

import (
	"math"
	"slices"
)

// CallUnknown returns the result of calling code that was not read, and notes a
// server that it is handed. What else that code may do is for the language to say,
// with [Machine.MayThrow], [Machine.Havoc] and [Machine.Perhaps].
func (m *Machine) CallUnknown(fn *Unknown, c *Call) *Unknown {
	result := m.Derive(Any, append([]Value{fn}, c.Args...)...)
	result.Traits = fn.Traits
	if c.New {
		result.Type, result.Truthy = Composite, true
	}
	if m.Explore && !fn.Inert && slices.ContainsFunc(c.Args, isFunc) {
		m.Waiting = m.Or(m.Waiting, m.pc)
	}
	if !fn.Inert && !fn.System {
		m.handed(fn, c)
	}
	return result
}

// Values returns the receiver and all the arguments.
func (c *Call) Values() []Value {
	values := append([]Value{c.This}, c.Args...)
	for _, it := range c.Spread {
		values = append(values, it.Value)
	}
	for _, arg := range c.Named {
		values = append(values, arg.Value)
	}
	return values
}

// handed notes the servers and functions that c passes to unread code.
func (m *Machine) handed(fn *Unknown, c *Call) {
	reached := m.Reach(c.Values()...)
	server := slices.ContainsFunc(reached, isServer)
	if server {
		m.LoseServer(fn)
	}
	if server || slices.ContainsFunc(reached, isFunc) {
		m.Callers = append(m.Callers, fn)
	}
}

// LoseServer records that a server is handed to the unread code behind cause, which
// may remove tools as well as add them.
func (m *Machine) LoseServer(cause Value) {
	m.GoAstray("the server is handed to code that was not read", cause)
}

func isServer(v Value) bool {
	_, ok := Fields(v).Host.(*Server)
	return ok
}

func isFunc(v Value) bool {
	_, ok := v.(*Func)
	return ok
}

// A Holder, as the Host of an object or function, says what code that is handed
// it can reach through it, in place of its entries.
type Holder interface{ Held() []Value }

// Reach returns every List, Object and Func that is one of values or lies within
// one, at any depth, nearest first. It does not look into a server.
func (m *Machine) Reach(values ...Value) (reached []Value) {
	seen, queue := map[Value]bool{}, slices.Clone(values)
	for ; len(queue) > 0; queue = queue[1:] {
		m.Spend(1)
		if c, ok := queue[0].(*Choice); ok {
			for _, alt := range c.Alts {
				if m.Overlap(alt.When, m.pc) {
					queue = append(queue, alt.Value)
				}
			}
		} else if v := queue[0]; Fields(v) != nil && !Vague(v) && !seen[v] {
			seen[v], reached = true, append(reached, v)
			queue = appendHeld(queue, v)
		} else if u, ok := v.(*Unknown); ok && u.among != nil && !seen[v] {
			seen[v], queue = true, append(queue, u.among()...)
		}
	}
	return reached
}

func appendHeld(values []Value, v Value) []Value {
	if holder, ok := Fields(v).Host.(Holder); ok {
		return append(values, holder.Held()...)
	}
	if l, ok := v.(*List); ok {
		for _, it := range l.items {
			values = append(values, it.Value)
		}
	}
	if o, ok := v.(*Object); ok && !isServer(o) {
		values = append(values, o.values()...)
	}
	return values
}

// Havoc lets the unread code behind cause change a List or an Object in any way.
// It leaves what lies within alone: see [Machine.Reach].
func (m *Machine) Havoc(v Value, cause *Unknown) {
	switch v := v.(type) {
	case *List:
		m.Replace(v, []Item{{Value: m.Derive(Any, cause), Many: true}})
	case *Object:
		m.Merge(v, m.Derive(Composite, cause))
	}
}

// Share is like [Machine.Havoc] for code that may keep an object, and so change the
// entries that it gets later too.
func (m *Machine) Share(v Value, cause *Unknown) {
	m.Havoc(v, cause)
	if o, ok := v.(*Object); ok {
		o.open()[len(o.open())-1].before = math.MaxInt
	}
}

// Perhaps runs do on some paths, as unread code behind cause might. What it
// throws is the business of that code.
func (m *Machine) Perhaps(cause Value, do func()) {
	before, perhaps := m.pc, m.perhaps
	m.perhaps = cause
	m.When(m.Maybe(cause), func() { m.Catch(do) })
	m.pc, m.perhaps = m.And(before, m.alive), perhaps
}
