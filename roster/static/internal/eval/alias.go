package eval

import "slices"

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

// An Immutable, as the Host of an object, says that a call of one of its methods does
// no more than that of an Unknown's.
type Immutable interface{ Immutable() }

type dispatch struct {
	object Value
	method string
}

// callAliases makes c, perhaps, on each of the program's own objects that its receiver
// may be, or else to each function that fn may be. It returns their results.
func (m *Machine) callAliases(fn *Unknown, c *Call) (results []Value) {
	picked := fn
	if this, ok := c.This.(*Unknown); ok && this.parts[fn.Name] == fn {
		picked = this
	}
	// A call that an outer one is to make anyway would multiply the work.
	objects := slices.DeleteFunc(m.aliases(picked), func(v Value) bool {
		_, immutable := Fields(v).Host.(Immutable)
		return immutable || m.dispatching[dispatch{v, fn.Name}]
	})
	if m.Explore && len(objects) > 0 {
		m.Abridged = true // settings often pick, and the ordinary run has made its calls
		return nil
	}
	for _, v := range objects {
		m.dispatching[dispatch{v, fn.Name}] = true
		defer delete(m.dispatching, dispatch{v, fn.Name})
	}
	for _, v := range objects {
		m.Perhaps(picked, func() {
			call := *c
			call.Fn = v
			if picked != fn {
				call.Fn, call.This = m.Member(v, fn.Name), v
			}
			if Fields(call.Fn) != nil || Vague(call.Fn) {
				results = append(results, m.Call(&call))
			}
		})
	}
	return results
}
