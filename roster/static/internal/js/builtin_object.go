package js

import (
	"cmp"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

func (r *runtime) installObject() {
	m := r.m
	class := r.constructor("Object", r.protos.object, func(c *eval.Call) value {
		return r.objectOr(c.Arg(0), r.newObject())
	})
	list := func(which ownKeys, pick func(key value, get func() value) value) func(*eval.Call) value {
		return func(c *eval.Call) value {
			l := m.NewList(nil)
			m.Each(c.Arg(0), func(v value) {
				if eval.Nullish(v) {
					r.misuse("TypeError")
				}
			})
			r.eachEntry(c.Arg(0), which, func(key value, get func() value) {
				if v := pick(key, get); v != nil {
					m.Append(l, eval.Item{Value: v})
				}
			})
			return l
		}
	}
	keys := func(symbols bool) func(value, func() value) value {
		return func(key value, _ func() value) value {
			if _, isSymbol := key.(*symbol); isSymbol != symbols {
				return nil
			}
			return key
		}
	}
	withKey := func(f func(o, key value) value) func(*eval.Call) value {
		return func(c *eval.Call) value {
			return m.Split(c.Arg(0), func(o value) value {
				return m.Split(c.Arg(1), func(key value) value { return f(o, r.key(key)) })
			})
		}
	}
	hasOwn := withKey(func(o, key value) value { return m.Bool(r.hasOwn(o, key)) })
	r.methods(&class.Object, natives{
		"keys":                  list(enumerable, keys(false)),
		"values":                list(enumerable, func(_ value, get func() value) value { return get() }),
		"entries":               list(enumerable, func(key value, get func() value) value { return m.ListOf(key, get()) }),
		"getOwnPropertyNames":   list(allKeys, keys(false)),
		"getOwnPropertySymbols": list(allKeys, keys(true)),
		"assign":                r.assign,
		"hasOwn":                hasOwn,
		"getPrototypeOf":        func(c *eval.Call) value { return m.Split(c.Arg(0), r.protoOf) },
		"setPrototypeOf": func(c *eval.Call) value {
			m.SetMember(c.Arg(0), "__proto__", c.Arg(1))
			return c.Arg(0)
		},
		"create": func(c *eval.Call) value {
			o := m.NewObject(c.Arg(0))
			if r.frozen[c.Arg(0)] == frozen {
				for _, e := range r.entries(c.Arg(0), allKeys) {
					r.guarded[e.Key], r.readOnly[property{o, e.Key}] = true, true
				}
			}
			return r.defineProperties(o, c.Arg(1))
		},
		"defineProperty": func(c *eval.Call) value {
			return withKey(func(o, key value) value { return r.defineProperty(o, key, c.Arg(2)) })(c)
		},
		"defineProperties":         func(c *eval.Call) value { return r.defineProperties(c.Arg(0), c.Arg(1)) },
		"getOwnPropertyDescriptor": withKey(r.describe),
		"is":                       func(c *eval.Call) value { return m.Bool(r.sameValue(c.Arg(0), c.Arg(1))) },
		"freeze":                   r.lock(frozen), "seal": r.lock(sealed), "preventExtensions": r.lock(sealed),
		"isFrozen": func(c *eval.Call) value {
			return m.Split(c.Arg(0), func(v value) value { return eval.Fields(v) == nil || r.frozen[v] == frozen })
		},
		"isExtensible": func(c *eval.Call) value { return r.frozen[c.Arg(0)] == 0 },
	})
	r.borrow(&class.Object, "object", "fromEntries groupBy getOwnPropertyDescriptors")
	r.unread(&class.Object, "isSealed")
	onThis := func(f func(*eval.Call) value) func(*eval.Call) value {
		return func(c *eval.Call) value { return f(&eval.Call{Args: []value{c.This, c.Arg(0)}}) }
	}
	r.methods(r.protos.object, natives{
		"hasOwnProperty": onThis(hasOwn),
		"propertyIsEnumerable": onThis(withKey(func(o, key value) value {
			return m.Bool(m.And(r.hasOwn(o, key), cond.Of(eval.Fields(o) != nil && !eval.Fields(o).Hidden(key))))
		})),
		"isPrototypeOf": func(c *eval.Call) value {
			return m.Split(c.Arg(0), func(v value) value { return m.Bool(r.inherits(v, c.This)) })
		},
		"valueOf":        returnThis,
		"toString":       func(c *eval.Call) value { return m.Split(c.This, r.classTag) },
		"toLocaleString": func(c *eval.Call) value { return m.Derive(eval.String, c.This) },
	})
	r.borrow(r.protos.object, "object", "__defineGetter__ __defineSetter__")
	r.unread(r.protos.object, "__lookupGetter__ __lookupSetter__")
}

func (r *runtime) lock(level integrity) func(*eval.Call) value {
	return func(c *eval.Call) value {
		r.m.Each(c.Arg(0), func(v value) {
			// One that is locked on some paths only is taken to be so on none.
			if o := eval.Fields(v); o != nil && !eval.Vague(v) && r.m.Implies(r.m.And(o.Born(), r.m.Alive()), r.m.PC()) {
				r.frozen[v] = max(r.frozen[v], level)
			}
		})
		return c.Arg(0)
	}
}

func (r *runtime) assign(c *eval.Call) value {
	r.m.Each(c.Arg(0), func(target value) {
		if o := eval.Fields(target); o != nil {
			r.m.ForEach(r.m.Slice(c.Items(), 1), func(source value) {
				r.copyInto(o, source, func(key, v value) { r.m.SetIndex(target, key, v) })
			})
		}
	})
	return c.Arg(0)
}

func (r *runtime) defineProperties(target, descriptors value) value {
	r.eachEntry(descriptors, copyable, func(key value, get func() value) {
		r.m.Each(target, func(target value) { r.defineProperty(target, key, get()) })
	})
	return target
}

func (r *runtime) defineProperty(target, key, descriptor value) value {
	o := eval.Fields(target)
	if o == nil {
		return target
	}
	if p, ok := o.Host.(*proxy); ok {
		r.m.Each(p.target, func(target value) { r.defineProperty(target, key, descriptor) })
		return target
	}
	r.m.Each(descriptor, func(d value) {
		if u, ok := d.(*eval.Unknown); ok {
			r.m.Set(o, key, r.m.Part(u, "value"))
			return
		} else if eval.Fields(d) == nil {
			return
		}
		v, old := r.get(d, "value"), r.own(target, key)
		if get, set := r.get(d, "get"), r.get(d, "set"); get != undefined || set != undefined {
			a := &accessor{}
			if get != undefined {
				a.get = get
			}
			if set != undefined {
				a.set = set
			}
			v = a
		} else if r.has(d, "value") == cond.False && old != missing {
			v = old
		}
		hidden := old == missing || o.Hidden(key)
		if enumerable := r.get(d, "enumerable"); enumerable != undefined {
			hidden = r.m.Truth(enumerable) == cond.False
		}
		if writable := r.get(d, "writable"); writable != undefined || old == missing {
			_, isAccessor := v.(*accessor)
			if r.readOnly[property{target, key}] = !isAccessor && r.m.Truth(writable) == cond.False; !isAccessor {
				r.guarded[key] = true
			}
		}
		if l, ok := target.(*eval.List); !ok || !r.setInList(l, key, v) {
			r.define(o, key, v, hidden)
		}
	})
	return target
}

// describe is Object.getOwnPropertyDescriptor.
func (r *runtime) describe(v, key value) value {
	o := eval.Fields(v)
	if _, isExotic := hostOf[exotic](v); isExotic || eval.Vague(v) || eval.Vague(key) {
		return r.record("value", r.get(v, key), "writable", true, "enumerable", true, "configurable", true)
	}
	return r.m.Split(r.own(v, key), func(found value) value {
		if found == missing {
			return undefined
		}
		d := r.record("enumerable", o == nil || !o.Hidden(key), "configurable", true)
		switch found := found.(type) {
		case *accessor:
			d.Put("get", cmp.Or(found.get, undefined))
			d.Put("set", cmp.Or(found.set, undefined))
		case *eval.Lazy:
			d.Put("get", r.m.NewNative("", func(*eval.Call) value { return found.Get() }))
		default:
			d.Put("value", found)
			d.Put("writable", r.frozen[v] != frozen && !r.readOnly[property{v, key}])
		}
		return d
	})
}

// classTag is Object.prototype.toString.
func (r *runtime) classTag(v value) value {
	tag := "Object"
	switch v := v.(type) {
	case *eval.Unknown:
		name, ok := map[eval.Type]string{eval.String: "String", eval.Number: "Number", eval.Boolean: "Boolean", eval.Sequence: "Array"}[v.Type]
		tag = name
		if !ok {
			return r.like(v, eval.String, "tag")
		}
	case string:
		tag = "String"
	case float64:
		tag = "Number"
	case bool:
		tag = "Boolean"
	case *symbol:
		tag = "Symbol"
	case *eval.List:
		tag = "Array"
	case *eval.Func:
		tag = "Function"
	case *eval.Object:
		if name, ok := r.get(v, r.symbol("toStringTag")).(string); ok {
			tag = name
		} else if r.inherits(v, r.protos.error) == cond.True {
			tag = "Error"
		}
	default:
		tag = map[value]string{null: "Null", undefined: "Undefined"}[v]
	}
	return "[object " + tag + "]"
}
