package eval

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// An Unknown that replaces too many alternatives may still be one of the program's
// own objects. What is done to it may then be done to any of them.

// aliases returns the objects that v may be.
func (m *Machine) aliases(v Value) (objects []Value) {
	if u, ok := v.(*Unknown); !ok || u.among == nil {
		return nil
	}
	seen := map[Value]bool{}
	for queue := []Value{v}; len(queue) > 0; queue = queue[1:] {
		for _, alt := range Alts(queue[0]) {
			m.Spend(1)
			if Fields(alt.Value) == nil || seen[alt.Value] {
				continue
			}
			seen[alt.Value] = true
			if u, ok := alt.Value.(*Unknown); !ok {
				objects = append(objects, alt.Value)
			} else if u.among != nil {
				queue = append(queue, u.among()...)
			}
		}
	}
	return objects
}

// partsAmong returns what the objects that u may be hold under key.
func (m *Machine) partsAmong(u *Unknown, key Value) (parts []Value) {
	for _, v := range m.aliases(u) {
		if _, named := key.(string); named {
			parts = append(parts, m.Own(Fields(v), key))
		} else {
			parts = appendHeld(parts, v)
		}
	}
	return parts
}

// writeAliases notes that the entry under key may change in whatever target may be.
func (m *Machine) writeAliases(target, key Value) {
	objects := m.aliases(target)
	if len(objects) == 0 {
		return
	}
	changed := m.Derive(Any, target)
	m.When(m.Maybe(target), func() {
		for _, v := range objects {
			if _, isList := v.(*List); isList {
				m.Havoc(v, changed)
			} else {
				m.Set(Fields(v), key, changed)
			}
		}
	})
}

// callAliases notes what a call of fn may do if that, or its receiver, is one of
// the program's own.
func (m *Machine) callAliases(fn *Unknown, this Value) {
	receivers := m.aliases(this)
	callees := m.aliases(fn)
	if m.mentionsServer(slices.Concat(callees, receivers)) {
		m.Gap("it is not known which of many functions is called", fn)
	}
	for _, v := range callees {
		if f, ok := v.(*Func); ok && f.Code != nil && !f.File.Model {
			receivers = append(receivers, m.captured(f)...)
		}
	}
	for _, v := range receivers {
		if _, isList := v.(*List); isList {
			m.Havoc(v, fn)
		}
	}
}

// mentionsServer reports whether values hold a server, or a function whose
// variables do.
func (m *Machine) mentionsServer(values []Value) bool {
	followed := map[*Func]bool{}
	for len(values) > 0 && len(m.Servers) > 0 {
		reached := m.Reach(values...)
		if slices.ContainsFunc(reached, isServer) {
			return true
		}
		values = nil
		for _, v := range reached {
			if f, ok := v.(*Func); ok && f.Code != nil && !f.File.Model && !followed[f] {
				followed[f], values = true, append(values, m.captured(f)...)
			}
		}
	}
	return false
}

// captured returns the values of the variables that f may use.
func (m *Machine) captured(f *Func) (values []Value) {
	ir.Walk(f.Code, func(node any) {
		m.Spend(1)
		if name, ok := node.(*ir.Name); ok {
			values = append(values, stored(f.Scope, name.Name))
		}
	})
	return values
}

// stored is like [Machine.Lookup], but runs no code.
func stored(scope *Scope, name string) Value {
	const maxLinks = 32
	for links := 0; scope != nil && links < maxLinks; {
		switch v := scope.Stored(name).(type) {
		case missing:
			scope = scope.Parent
		case Link:
			scope, name, links = v.Scope, v.Name, links+1
		default:
			return v
		}
	}
	return Missing
}
