package python

import (
	"maps"
	"slices"

	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

const maxRange = 100_000 // a longer range is unknown

// A native is a function in Go that models reach as native.NAME.
type native func(*runtime, *eval.Call) eval.Value

type nativeModule struct{}

var natives = map[string]native{}

func init() {
	for _, table := range []map[string]native{objectNatives(), containerNatives(), stringMethods, systemNatives, serverNatives()} {
		maps.Copy(natives, table)
	}
}

func (r *runtime) native(name string) *eval.Func {
	f := r.natives[name]
	if f == nil {
		call := natives[name]
		r.m.Everywhere(func() { f = r.m.NewNative(name, func(c *eval.Call) eval.Value { return call(r, c) }) })
		r.natives[name] = f
	}
	return f
}

// unary makes a native of a function on one value that is not a Choice.
func unary(f func(*runtime, eval.Value) eval.Value) native {
	return func(r *runtime, c *eval.Call) eval.Value {
		return r.m.Split(c.Arg(0), func(v eval.Value) eval.Value { return f(r, v) })
	}
}

// binary is like [unary] for two values.
func binary(f func(r *runtime, x, y eval.Value) eval.Value) native {
	return on(func(r *runtime, x eval.Value, c *eval.Call) eval.Value {
		return r.m.Split(c.Arg(1), func(y eval.Value) eval.Value { return f(r, x, y) })
	})
}

// on makes a native of a method. A receiver of another type gives an Unknown.
func on[T any](f func(*runtime, T, *eval.Call) eval.Value) native {
	return func(r *runtime, c *eval.Call) eval.Value {
		return r.m.Split(c.Arg(0), func(v eval.Value) eval.Value {
			if receiver, ok := v.(T); ok {
				return f(r, receiver, c)
			}
			return r.m.Derive(eval.Any, c.Args...)
		})
	}
}

// onClass is [on] for a method of type.
func onClass(f func(*runtime, *class, *eval.Call) eval.Value) native {
	return on(func(r *runtime, v eval.Value, c *eval.Call) eval.Value {
		if kind := asClass(v); kind != nil {
			return f(r, kind, c)
		}
		return r.m.Derive(eval.Composite, v)
	})
}

// effect is like [on] for a method that returns None.
func effect[T any](f func(*runtime, T, *eval.Call)) native {
	return on(func(r *runtime, receiver T, c *eval.Call) eval.Value {
		f(r, receiver, c)
		return eval.Null
	})
}

// orArgument returns v, with argument i in place of Missing.
func (r *runtime) orArgument(v eval.Value, c *eval.Call, i int) eval.Value {
	return r.m.OrElse(v, func() eval.Value {
		if i < len(c.Args) {
			return c.Args[i]
		}
		return eval.Null
	})
}

func objectNatives() map[string]native {
	return map[string]native{
		"nothing": func(*runtime, *eval.Call) eval.Value { return eval.Null },
		// unknown takes a phrase for the value, and what it is computed from.
		"unknown": (*runtime).unknown,
		// undecided is unknown for the result of something that may also fail.
		"undecided": func(r *runtime, c *eval.Call) eval.Value {
			u := r.unknown(c)
			r.mayFail(u)
			return u
		},
		"called_by_model": func(r *runtime, _ *eval.Call) eval.Value {
			return r.m.Frame.Caller != nil && r.m.Frame.Caller.File.Model
		},
		"qualified_name": unary(func(_ *runtime, v eval.Value) eval.Value { return qualifiedName(v) }),
		"plain":          unary((*runtime).plain),
		"is_json":        unary(func(r *runtime, v eval.Value) eval.Value { return r.isJSON(v) }),
		"unread":         onText(func(r *runtime, module string) eval.Value { return r.unreadModule(module) }),
		"known":          unary(func(_ *runtime, v eval.Value) eval.Value { return !isUnknown(unbox(v)) }),
		"new":            onClass(func(r *runtime, kind *class, _ *eval.Call) eval.Value { return r.allocate(kind) }),
		// box returns a str, int or float as an instance of a class.
		"box": binary(func(r *runtime, kind, v eval.Value) eval.Value {
			c := asClass(kind)
			if c == nil || c.builtin {
				return v
			}
			o := r.m.NewObject(c)
			o.Host = box{unbox(v)}
			return o
		}),
		"unbox":    unary(func(_ *runtime, v eval.Value) eval.Value { return unbox(v) }),
		"new_type": (*runtime).newType,
		"construct": onClass(func(r *runtime, kind *class, c *eval.Call) eval.Value {
			rest := redirect(c, &kind.Object)
			r.m.SetArgs(rest, r.m.Slice(c.Items(), 1))
			return r.construct(kind, rest)
		}),
		"subclasses": onClass(func(r *runtime, kind *class, _ *eval.Call) eval.Value { return r.listOf(kind.subclasses) }),
		"open_base": unary(func(r *runtime, v eval.Value) eval.Value {
			if c := asClass(v); c != nil && c.open != nil {
				return r.m.ListOf(c.open)
			}
			return r.m.ListOf()
		}),
		"super": (*runtime).newSuper,
		"bind":  func(r *runtime, c *eval.Call) eval.Value { return r.newMethod(c.Arg(0), c.Arg(1)) },

		"isinstance": binary(func(r *runtime, v, kind eval.Value) eval.Value { return r.m.Bool(r.isInstance(v, kind)) }),
		"issubclass": binary(func(r *runtime, v, kind eval.Value) eval.Value {
			if c := asClass(v); c != nil {
				return r.m.Bool(r.isSubclass(c, kind))
			} else if qualifiedName(v) != "" && isOwnClass(kind) {
				return false
			} else if u, ok := v.(*eval.Unknown); ok {
				return r.m.Bool(r.m.Ask(u, kind))
			}
			return r.throw("TypeError")
		}),
		"getattr": func(r *runtime, c *eval.Call) eval.Value {
			if len(c.Args) > 2 {
				return r.orArgument(r.probe(c.Arg(0), c.Arg(1)), c, 2)
			}
			return r.m.Split(c.Arg(1), func(name eval.Value) eval.Value {
				if name, ok := unbox(name).(string); ok {
					return r.m.Member(c.Arg(0), name)
				}
				u := r.undecided(eval.Any, c.Args...)
				u.Host = &method{self: c.Arg(0)}
				return u
			})
		},
		// defines tells whether the class of a value has a method.
		"defines": binary(func(r *runtime, v, name eval.Value) eval.Value {
			if u, ok := v.(*eval.Unknown); ok && u.Type != eval.String {
				return r.m.Bool(r.m.Ask(u, name))
			}
			c := r.classOf(v)
			if isUnknown(v) {
				c = r.strClass
			}
			if found := r.inherited(c.mro, name.(string)); found != eval.Missing || c.open == nil {
				return r.m.Bool(r.m.Has(found))
			}
			return r.m.Bool(r.m.Ask(c.open, name))
		}),
		"hasattr": func(r *runtime, c *eval.Call) eval.Value { return r.m.Bool(r.m.Has(r.probe(c.Arg(0), c.Arg(1)))) },
		"setattr": func(r *runtime, c *eval.Call) eval.Value {
			return r.m.Split(c.Arg(1), func(name eval.Value) eval.Value {
				v := r.orMissing(c, 2)
				if text, ok := unbox(name).(string); ok {
					r.m.SetMember(c.Arg(0), text, v)
				} else {
					r.m.Each(c.Arg(0), func(target eval.Value) { r.setAttribute(target, name, v) })
				}
				return eval.Null
			})
		},
		"store": effect(func(r *runtime, v eval.Value, c *eval.Call) { r.setAttribute(v, c.Arg(1), r.orMissing(c, 2)) }),
		"fetch": binary(func(r *runtime, v, name eval.Value) eval.Value {
			if name, ok := name.(string); ok && !isUnknown(v) {
				return r.m.OrElse(r.plainAttribute(v, name), func() eval.Value { return r.throw("AttributeError") })
			}
			return r.m.Derive(eval.Any, v, name)
		}),
		"globals": func(r *runtime, _ *eval.Call) eval.Value { return r.view(&globals(r.m.Scope).Object) },
		"locals":  func(r *runtime, _ *eval.Call) eval.Value { return r.view(&r.m.Scope.Object) },

		// origin is typing.get_origin, on which every schema spends much of its time.
		"origin": unary(func(r *runtime, v eval.Value) eval.Value {
			if o, ok := v.(*eval.Object); ok && r.classOf(o).builtin && r.classOf(o).name == "GenericAlias" {
				return r.m.Own(o, "__origin__")
			}
			return eval.Null
		}),
		// is_model tells whether a function stands for something that need not be one.
		"is_model": unary(func(r *runtime, v eval.Value) eval.Value {
			if bound, ok := hostOf(v).(*method); ok {
				v = bound.function
			}
			f, ok := v.(*eval.Func)
			return ok && f.Proto == nil && (f.Code == nil || f.File.Model)
		}),
		"parameters": unary((*runtime).parameters),
		// flavour returns whether a function is async, and whether it is a generator.
		"flavour": unary(func(r *runtime, v eval.Value) eval.Value {
			if f, ok := v.(*eval.Func); ok && f.Code != nil {
				return r.m.ListOf(f.Code.Async, f.Code.Generator)
			} else if isUnknown(v) {
				return r.m.Derive(eval.Any, v)
			}
			return r.m.ListOf(false, false)
		}),
		"evaluated": unary((*runtime).evaluated),
		// resolve evaluates a forward reference in a module.
		"resolve": binary(func(r *runtime, reference, in eval.Value) eval.Value {
			if text, ok := reference.(string); ok && moduleOf(in) != nil && moduleOf(in).file != nil {
				return r.evaluate(r.expression(text), moduleOf(in).file, moduleOf(in).Scope)
			}
			return r.m.NewUnknown("a forward reference")
		}),
		"exec": func(r *runtime, c *eval.Call) eval.Value {
			r.m.Gap("start-up runs code that is built at run time", c.Args...)
			return r.m.Derive(eval.Any, c.Args...)
		},
		// print leaves the content of the file that it is given unknown.
		"print": func(r *runtime, c *eval.Call) eval.Value {
			for _, arg := range c.Named {
				if arg.Name == "file" {
					r.handOver(r.m.NewUnknown("what start-up prints"), arg.Value)
				}
			}
			return eval.Null
		},
		"wait":    unary((*runtime).await),
		"advance": on((*runtime).next),

		"text": unary((*runtime).Text),
		"repr": unary((*runtime).repr),
		"format": on(func(r *runtime, conversion string, c *eval.Call) eval.Value {
			return r.format(c.Arg(1), conversion, c.Arg(2))
		}),
		"join":      func(r *runtime, c *eval.Call) eval.Value { return r.join(c.Arg(0), c.Arg(1)) },
		"match_all": pure(eval.Sequence, matchAll),
		"json":      decoder(document.JSON),
		"yaml":      decoder(document.YAML),
		"toml":      decoder(document.TOML),
	}
}

func (r *runtime) unknown(c *eval.Call) eval.Value {
	u := r.m.Derive(eval.Any, c.Args[1:]...)
	if u.From == nil {
		u.What, _ = c.Arg(0).(string)
	}
	return u
}

// next takes an iterator, and what to return if it has no more.
func (r *runtime) next(iterator eval.Value, c *eval.Call) eval.Value {
	return r.orArgument(r.advance(iterator, func(eval.Value) cond.Cond { return cond.True }), c, 1)
}

func (r *runtime) orMissing(c *eval.Call, i int) eval.Value {
	if i < len(c.Args) {
		return c.Args[i]
	}
	return eval.Missing
}

func containerNatives() map[string]native {
	entries := func(part func(*runtime, eval.Entry) eval.Value) native {
		return on(func(r *runtime, o *eval.Object, _ *eval.Call) eval.Value {
			view := r.m.NewObject(r.viewClass)
			view.Host = &dictView{o, part}
			return view
		})
	}
	return map[string]native{
		"len": unary(func(r *runtime, v eval.Value) eval.Value {
			if isUnknown(v) {
				return r.length(v)
			}
			if length := r.special(v, "__len__"); length != nil {
				return r.m.Invoke(length)
			} else if kind := r.classOf(v); kind.open != nil || kind.model && !kind.builtin {
				return r.undecided(eval.Number, kind.open)
			}
			return r.throw("TypeError")
		}),
		"hashable":  unary(func(r *runtime, v eval.Value) eval.Value { return !eval.Vague(r.key(v)) }),
		"length":    unary((*runtime).length),
		"item":      binary((*runtime).item),
		"equal":     binary((*runtime).sameItems),
		"contains":  binary(func(r *runtime, in, v eval.Value) eval.Value { return r.m.Bool(r.contains(in, v)) }),
		"elements":  unary(func(r *runtime, v eval.Value) eval.Value { return r.m.NewList(slices.Clone(r.ownElements(v))) }),
		"members":   unary(func(r *runtime, v eval.Value) eval.Value { return r.m.NewList(slices.Clone(r.inAnyOrder(v))) }),
		"iter":      unary((*runtime).newIterator),
		"holds_one": binary((*runtime).holdsOne),
		"range":     pure(eval.Sequence, makeRange),
		"reversed":  func(r *runtime, c *eval.Call) eval.Value { return r.m.NewList(reversed(r.m.Elements(c.Arg(0)))) },

		"append": effect(func(r *runtime, l *eval.List, c *eval.Call) { r.m.Append(l, eval.Item{Value: c.Arg(1)}) }),
		"extend": effect(func(r *runtime, l *eval.List, c *eval.Call) { r.m.Append(l, r.m.Elements(c.Arg(1))...) }),
		"refill": effect(func(r *runtime, l *eval.List, c *eval.Call) { r.m.Replace(l, slices.Clone(r.m.Elements(c.Arg(1)))) }),
		"sort":   effect(func(r *runtime, l *eval.List, c *eval.Call) { r.sort(l, c.Arg(1), c.Arg(2)) }),
		// set_element reports false if it cannot tell which element is meant.
		"set_element": on(func(r *runtime, l *eval.List, c *eval.Call) eval.Value {
			i, ok := c.Arg(1).(int)
			return ok && i >= 0 && r.m.SetElement(l, i, c.Arg(2))
		}),

		"get": on(func(r *runtime, o *eval.Object, c *eval.Call) eval.Value {
			return r.orArgument(r.get(o, c.Arg(1)), c, 2)
		}),
		"put":      effect(func(r *runtime, o *eval.Object, c *eval.Call) { r.put(o, c.Arg(1), r.orMissing(c, 2)) }),
		"remember": on((*runtime).remember),
		"update": effect(func(r *runtime, o *eval.Object, c *eval.Call) {
			if len(c.Args) > 1 {
				r.update(o, c.Args[1])
			}
			r.putAll(o, r.keywords(c))
		}),
		"fill":   effect(func(r *runtime, o *eval.Object, c *eval.Call) { r.fillSet(o, r.inAnyOrder(c.Arg(1))) }),
		"clear":  effect(func(r *runtime, o *eval.Object, _ *eval.Call) { r.m.Clear(content(o)) }),
		"keys":   entries(func(_ *runtime, e eval.Entry) eval.Value { return e.Key }),
		"values": entries(func(_ *runtime, e eval.Entry) eval.Value { return e.Value }),
		"items":  entries(func(r *runtime, e eval.Entry) eval.Value { return r.newTuple(eval.Certain(e.Key, e.Value)) }),
		// bounded reports whether no element stands for any number of them.
		"bounded": func(r *runtime, c *eval.Call) eval.Value {
			return !slices.ContainsFunc(r.inAnyOrder(c.Arg(0)), func(it eval.Item) bool { return it.Many })
		},
		// exact reports whether a list has the same elements on every running path.
		"exact": on(func(r *runtime, l *eval.List, _ *eval.Call) eval.Value {
			return !slices.ContainsFunc(r.m.Items(l), func(it eval.Item) bool { return it.When != cond.True || it.Many || isUnknown(it.Value) })
		}),
	}
}

// remember takes a dict, a key, and a function of that key that no path changes.
// Calling it once for all paths keeps the conditions of the first out of it.
func (r *runtime) remember(cache *eval.Object, c *eval.Call) eval.Value {
	m := r.m
	return m.Split(c.Arg(1), func(key eval.Value) eval.Value {
		if r.get(cache, key) == eval.Missing {
			m.Everywhere(func() {
				paths := cond.True
				if o := eval.Fields(key); o != nil {
					paths = o.Born()
				}
				var v eval.Value
				m.Guards = 0
				if m.On(paths, func() { v = m.Invoke(c.Arg(2), key) }) != cond.False {
					r.put(cache, key, v)
				}
			})
		}
		return m.OrElse(r.get(cache, key), func() eval.Value { return m.Derive(eval.Any, key) })
	})
}

// plain returns a copy of a value as JSON data.
func (r *runtime) plain(v eval.Value) eval.Value {
	m := r.m
	m.Descend()
	defer m.Ascend()
	if convert := r.special(v, "__plain__"); convert != nil {
		return m.Split(m.Invoke(convert), r.plain)
	}
	switch v := unbox(v).(type) {
	case *eval.Object, *eval.List:
		if o, ok := v.(*eval.Object); ok && r.isDict(o) {
			dict := r.newDict()
			for _, e := range r.entries(o) {
				m.When(e.When, func() { m.Set(dict, r.plain(e.Key), m.Split(e.Value, r.plain)) })
			}
			return dict
		} else if ok && !r.isSet(o) {
			break
		}
		items := slices.Clone(r.ownElements(v))
		for i, it := range items {
			m.When(it.When, func() { items[i].Value = m.Split(it.Value, r.plain) })
		}
		return m.NewList(items)
	case string, int, float64, bool, ir.Null, *eval.Unknown:
		return v
	}
	return m.NewUnknown("a %s as JSON", r.classOf(v).name)
}

// isJSON reports whether v holds nothing that json.dumps would refuse.
func (r *runtime) isJSON(v eval.Value) bool {
	return !slices.ContainsFunc(r.m.Reach(v), func(v eval.Value) bool {
		layout := r.classOf(v).layout
		return layout == plain || layout == hashed
	})
}

func makeRange(a *args) any {
	start, stop, step := a.number(0), a.number(1), a.number(2)
	if step == 0 || (float64(stop)-float64(start))/float64(step) > maxRange {
		return nil
	}
	numbers := []int{}
	for n := start; (step > 0 && n < stop || step < 0 && n > stop) && len(numbers) <= maxRange; n += step {
		numbers = append(numbers, n)
	}
	return numbers
}
