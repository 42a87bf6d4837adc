package eval

import (
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// Lookup reads a variable, from scope outwards.
func (m *Machine) Lookup(scope *Scope, name string) Value {
	for ; scope != nil; scope = scope.Parent {
		i := scope.findName(name)
		if i < 0 && len(scope.open()) == 0 {
			continue
		}
		if i < 0 {
			return m.variable(scope, name, m.Get(&scope.Object, name))
		}
		return m.variable(scope, name, scope.slots[i].value)
	}
	return m.Lang.Global(name)
}

func (m *Machine) variable(scope *Scope, name string, v Value) Value {
	switch v := v.(type) {
	case missing:
		return m.Lookup(scope.Parent, name)
	case Link:
		m.Descend()
		defer m.Ascend()
		return m.Lookup(v.Scope, v.Name)
	case *Lazy:
		return v.Get()
	case *Choice:
		for _, alt := range v.Alts {
			switch alt.Value.(type) {
			case missing, Link, *Lazy:
				return m.Split(v, func(v Value) Value { return m.variable(scope, name, v) })
			}
		}
	}
	return m.Narrow(v)
}

// setName assigns to a variable. Without declare, one that no scope has goes
// into the outermost.
func (m *Machine) setName(scope *Scope, name string, v Value, declare bool) {
	i := scope.findName(name)
	for i < 0 && !declare && scope.Parent != nil {
		scope = scope.Parent
		i = scope.findName(name)
	}
	if i < 0 {
		i = scope.addName(name, Missing)
	}
	if link, ok := scope.slots[i].value.(Link); ok {
		m.Descend()
		m.setName(link.Scope, link.Name, v, declare)
		m.Ascend()
	} else {
		m.store(&scope.Object, i, v)
	}
}

// SetMember assigns to a member of any value.
func (m *Machine) SetMember(target Value, name string, v Value) {
	m.use(target, func(target Value) Value {
		m.writeAliases(target, name)
		m.Lang.SetMember(target, name, v)
		return Undefined
	})
}

// SetIndex assigns to an element of any value.
func (m *Machine) SetIndex(target, key, v Value) {
	m.use(target, func(target Value) Value {
		m.writeAliases(target, key)
		m.Each(key, func(key Value) { m.Lang.SetIndex(target, key, v) })
		return Undefined
	})
}

// Bind assigns v to a target, as [ir.Assign] does. A nil target drops it.
func (m *Machine) Bind(target ir.Expr, v Value, declare bool) {
	if !m.Running() {
		return
	}
	switch t := target.(type) {
	case *ir.Name:
		m.setName(m.Scope, t.Name, v, declare)
	case *ir.Member:
		m.SetMember(m.Eval(t.X), t.Name, v)
	case *ir.Index:
		m.SetIndex(m.Eval(t.X), m.Eval(t.Key), v)
	case *ir.Default:
		v = m.Branch(m.Same(v, Undefined), func() Value { return m.Eval(t.Value) }, func() Value { return m.Narrow(v) })
		m.Bind(t.Target, v, declare)
	case *ir.Object:
		m.Lang.Unpack(t, v, declare)
	case *ir.List:
		m.unpack(t, v, declare)
	}
}

func (m *Machine) unpack(t *ir.List, v Value, declare bool) {
	items := m.Elements(v)
	u, _ := v.(*Unknown)
	for i, target := range t.Items {
		if target.Spread == ir.Single {
			if u != nil {
				m.Bind(target.Value, m.Part(u, float64(i)), declare)
			} else {
				m.Bind(target.Value, m.OrElse(m.Element(items, i), func() Value { return Undefined }), declare)
			}
			continue
		}
		after := &ir.List{Items: t.Items[i+1:]}
		rest := m.Slice(items, i)
		if len(after.Items) == 0 {
			m.Bind(target.Value, m.NewList(rest), declare)
			return
		}
		// Python allows targets after the starred one.
		m.Fork(rest, func(values []Value) Value {
			cut := max(len(values)-len(after.Items), 0)
			m.Bind(target.Value, m.ListOf(values[:cut]...), declare)
			m.unpack(after, m.ListOf(values[cut:]...), declare)
			return Undefined
		}, func() Value {
			m.Bind(target.Value, m.Widen(Sequence, rest), declare)
			m.unpack(after, m.Widen(Sequence, rest), declare)
			return Undefined
		})
		return
	}
}

// Slice returns a copy of the items from index from on.
func (m *Machine) Slice(items []Item, from int) []Item {
	if _, exact := Exact(items[:min(from, len(items))]); exact {
		return append([]Item(nil), items[min(from, len(items)):]...)
	}
	return m.Elements(m.Fork(items,
		func(values []Value) Value { return m.ListOf(values[min(from, len(values)):]...) },
		func() Value { return m.Widen(Sequence, items) }))
}

func (m *Machine) assign(e *ir.Assign) Value {
	// The parts of a target are evaluated once, and before the value.
	var holder, key Value
	member, _ := e.Target.(*ir.Member)
	if member != nil {
		holder = m.Eval(member.X)
	} else if index, ok := e.Target.(*ir.Index); ok {
		holder, key = m.Eval(index.X), m.Eval(index.Key)
	}
	load := func() Value {
		if member != nil {
			return m.Member(holder, member.Name)
		} else if holder != nil {
			return m.Index(holder, key)
		}
		return m.Eval(e.Target)
	}
	store := func(v Value) Value {
		if member != nil {
			m.SetMember(holder, member.Name, v)
		} else if holder != nil {
			m.SetIndex(holder, key, v)
		} else {
			m.Bind(e.Target, v, e.Declare)
		}
		return v
	}
	switch e.Op {
	case "":
		return store(m.Eval(e.Value))
	case "&&", "||", "??":
		return m.logical(e.Op, load(), func() Value { return store(m.Eval(e.Value)) })
	}
	old := load()
	if v := store(m.Binary(e.Op, old, m.Eval(e.Value), true)); !e.Postfix {
		return v
	}
	return old
}

// renew gives the next round of a loop its own copy of the innermost scope.
func (m *Machine) renew() {
	if m.vague == cond.True {
		fresh := m.NewScope(m.Scope.Parent)
		fresh.table = m.Scope.clone()
		m.Scope = fresh
	}
}
