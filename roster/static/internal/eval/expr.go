package eval

import (
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// Eval evaluates an expression. Once no path is running, its result means
// nothing.
func (m *Machine) Eval(e ir.Expr) Value {
	switch e := e.(type) {
	case *ir.Const:
		return e.Value
	case *ir.Name:
		m.steps++
		return m.Lookup(m.Scope, e.Name)
	}
	if !m.Running() {
		return Undefined
	}
	m.Descend()
	v := m.compute(e)
	m.Ascend()
	return v
}

func (m *Machine) compute(e ir.Expr) Value {
	switch e := e.(type) {
	case *ir.Member:
		return m.Member(m.receiver(e.X, e.Optional), e.Name)
	case *ir.Index:
		return m.Index(m.receiver(e.X, e.Optional), m.Eval(e.Key))
	case *ir.Call:
		return m.call(e)
	case *ir.Chain:
		return m.chain(e)
	case *ir.Assign:
		return m.assign(e)
	case *ir.Not:
		return m.Bool(m.Truth(m.Eval(e.X)).Not())
	case *ir.Binary:
		return m.Binary(e.Op, m.Eval(e.X), m.Eval(e.Y), false)
	case *ir.Logical:
		return m.logical(e.Op, m.Eval(e.X), func() Value { return m.Eval(e.Y) })
	case *ir.Ternary:
		return m.Branch(m.Truth(m.Eval(e.Test)), func() Value { return m.Eval(e.Then) }, func() Value { return m.Eval(e.Else) })
	case *ir.Sequence:
		v := Undefined
		for _, x := range e.List {
			v = m.Eval(x)
		}
		return v
	case *ir.Template:
		text := Value("")
		for _, part := range e.Parts {
			text = m.Join(text, m.Text(m.Eval(part)))
		}
		return text
	case *ir.List:
		if e.Kind == ir.Array {
			return m.NewList(m.EvalItems(e.Items))
		}
	}
	return m.Lang.Eval(e)
}

// EvalItems evaluates the elements of a list display.
func (m *Machine) EvalItems(list []ir.Item) []Item {
	items := make([]Item, 0, len(list))
	for _, it := range list {
		if v := m.Eval(it.Value); it.Spread == ir.Elements {
			items = m.spread(items, v)
		} else {
			items = append(items, Item{Value: v})
		}
	}
	return items
}

func (m *Machine) spread(items []Item, v Value) []Item {
	more := m.Elements(v)
	m.Spend(len(more) * 2)
	return append(items, more...)
}

// Text converts any value to a string.
func (m *Machine) Text(v Value) Value {
	return m.Split(v, func(v Value) Value { return m.made(m.Lang.Text(v), v) })
}

// Join is [Machine.Concat] for strings that may be choices.
func (m *Machine) Join(x, y Value) Value {
	return m.SplitAll([]Value{x, y}, func(v []Value) Value { return m.Concat(v[0], v[1]) })
}

// Binary applies an operator to any two values.
func (m *Machine) Binary(op string, x, y Value, inPlace bool) Value {
	if !m.Running() {
		return Undefined
	}
	if !Vague(x) && !Vague(y) {
		return m.binary(op, x, y, inPlace)
	}
	return m.SplitAll([]Value{x, y}, func(v []Value) Value { return m.binary(op, v[0], v[1], inPlace) })
}

func (m *Machine) binary(op string, x, y Value, inPlace bool) Value {
	m.scanShorter(x, y)
	before := m.allocated
	v := m.Lang.Binary(op, x, y, inPlace)
	if m.allocated == before {
		m.made(v, x, y)
	}
	return v
}

func (m *Machine) logical(op string, x Value, y func() Value) Value {
	var keep cond.Cond
	switch op {
	case "&&":
		keep = m.Truth(x).Not()
	case "||":
		keep = m.Truth(x)
	default:
		keep = m.IsNullish(x).Not()
	}
	return m.Branch(keep, func() Value { return m.Under(keep, x) }, y)
}

// use calls f with each alternative of a receiver or callee. A path on which it
// is null fails, as long as there is another that does not.
func (m *Machine) use(v Value, f func(Value) Value) Value {
	if !m.Running() {
		return Undefined
	}
	v = m.Narrow(v)
	if _, ok := v.(*Choice); !ok {
		return f(v)
	}
	return m.Split(v, func(v Value) Value {
		if Nullish(v) {
			m.Raise(m.NewUnknown("the error of using a missing value"))
			return Undefined
		}
		return f(v)
	})
}

// Member reads a member of any value.
func (m *Machine) Member(v Value, name string) Value {
	return m.use(v, func(v Value) Value { return m.Lang.Member(v, name) })
}

// Index reads an element of any value.
func (m *Machine) Index(v, key Value) Value {
	return m.use(v, func(v Value) Value {
		return m.Split(key, func(key Value) Value {
			if _, isText := v.(string); isText {
				return m.made(m.Lang.Index(v, key), v)
			}
			return m.Lang.Index(v, key)
		})
	})
}

func (m *Machine) receiver(e ir.Expr, optional bool) Value {
	v := m.Eval(e)
	if optional {
		m.skipIfNullish(v)
		return m.Narrow(v)
	}
	return v
}

// skipIfNullish takes paths out of the PC until the end of the chain.
func (m *Machine) skipIfNullish(v Value) {
	nullish := m.IsNullish(v)
	m.Frame.skipped = m.Or(m.Frame.skipped, m.And(m.pc, nullish))
	m.pc = m.And(m.pc, nullish.Not())
}

func (m *Machine) chain(e *ir.Chain) Value {
	frame, outer := m.Frame, m.Frame.skipped
	frame.skipped = cond.False
	v := m.Eval(e.X)
	skipped := frame.skipped
	frame.skipped = outer
	if !m.Running() {
		v = Undefined
	}
	m.pc = m.Or(m.pc, skipped)
	return m.Select(skipped, Undefined, v)
}
