package js

import (
	"math"
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// each calls do with each element and its index.
func (r *runtime) each(items []eval.Item, do func(v, index value)) {
	vagueFrom := len(items) // the first whose index is not known
	if i := slices.IndexFunc(items, func(it eval.Item) bool { return it.Many || it.When != cond.True }); i >= 0 {
		vagueFrom = i
	}
	r.m.Enumerate(items, func(i int, v value) {
		if i < vagueFrom || i == vagueFrom && !items[i].Many {
			do(v, number(i))
		} else {
			do(v, r.m.Widen(eval.Number, items[vagueFrom:vagueFrom+1]))
		}
	})
}

// visit calls an array method's callback on each element, and do with the result,
// which is missing for a hole.
func (r *runtime) visit(c *eval.Call, do func(v, result value)) {
	l, _ := c.This.(*eval.List)
	r.each(r.slots(c.This), func(v, i value) {
		if at, ok := arrayIndex(i); ok && l != nil {
			v = r.m.Reread(l, at, v)
		}
		r.m.When(r.m.Has(v).Not(), func() { do(missing, missing) })
		r.m.When(r.m.Has(v), func() { do(r.m.Narrow(v), r.callOn(c.Arg(0), c.Arg(1), r.m.Narrow(v), i, c.This)) })
	})
}

func isHole(it eval.Item) bool {
	return slices.ContainsFunc(eval.Alts(it.Value), func(alt eval.Alt) bool { return alt.Value == missing })
}

// filled returns items with undefined in their holes.
func (r *runtime) filled(items []eval.Item) []eval.Item {
	if !r.holes || !slices.ContainsFunc(items, isHole) {
		return items
	}
	items = slices.Clone(items)
	for i, it := range items {
		items[i].Value = r.m.Split(it.Value, replacing(missing, undefined))
	}
	return items
}

// slots is like arrayLike, but a hole is missing.
func (r *runtime) slots(v value) []eval.Item {
	if l, ok := v.(*eval.List); ok {
		return r.m.Items(l)
	}
	return r.arrayLike(v)
}

func (r *runtime) arrayLike(v value) []eval.Item {
	r.m.Descend()
	defer r.m.Ascend()
	o, ok := v.(*eval.Object)
	if t := eval.TypeOf(v); !eval.Vague(v) && (t == eval.Number || t == eval.Boolean) {
		return nil
	} else if !ok || r.isArray(o) != cond.True && r.get(o, r.symbol("iterator")) != undefined {
		return r.m.Elements(v)
	}
	length := r.get(o, "length")
	if eval.Vague(length) {
		return []eval.Item{{Value: r.m.Derive(eval.Any, length), Many: true}}
	}
	var items []eval.Item
	for i := range max(r.toInt(length, 0), 0) {
		r.m.Spend(1)
		items = append(items, eval.Item{Value: r.Index(o, number(i))})
	}
	return items
}

// find returns pick of the first element that passes test, or else otherwise.
func (r *runtime) find(items []eval.Item, test func(v, i value) cond.Cond, pick func(v, i value) value, otherwise value) value {
	result, found, paths := otherwise, cond.False, r.m.PC()
	r.each(items, func(v, i value) {
		r.m.When(found.Not(), func() {
			if passes := test(v, i); r.m.Overlap(r.m.PC(), passes) {
				hit := r.m.Simplify(r.m.And(r.m.PC(), passes), paths)
				result, found = r.m.Select(hit, pick(v, i), result), r.m.Either(found, hit)
			}
		})
	})
	return r.m.Narrow(result)
}

// contains says when v is among items.
func (r *runtime) contains(items []eval.Item, v value) cond.Cond {
	found := cond.False
	r.m.Spend(len(items))
	for _, it := range items {
		found = r.m.Either(found, r.m.And(it.When, r.m.Where(r.m.Narrow(it.Value), func(element value) cond.Cond {
			if u, ok := element.(*eval.Unknown); ok && it.Many {
				return r.m.Truth(r.search(u, "includes", v))
			}
			return r.sameValue(element, v)
		})))
	}
	return found
}

// sameValue is like ===, except that NaN equals itself.
func (r *runtime) sameValue(x, y value) cond.Cond {
	a, _ := x.(float64)
	if b, _ := y.(float64); math.IsNaN(a) && math.IsNaN(b) {
		return cond.True
	}
	return r.m.Same(x, y)
}

// exactly calls f with each sequence that a list can be, and with known args. If
// there is none to call it with, the result is unknown, and so is the list if f
// would change it.
func (r *runtime) exactly(list value, args []value, changes bool, f func(values, args []value) value) value {
	items := r.slots(list)
	inexact := func() value {
		u := r.m.Widen(eval.Any, append(eval.Certain(args...), items...))
		if l, ok := list.(*eval.List); ok && changes {
			r.m.Scramble(l, u)
		}
		return u
	}
	return r.m.Fork(items, func(values []value) value {
		return r.m.SplitAll(args, func(args []value) value {
			if slices.ContainsFunc(args, eval.Vague) {
				return inexact()
			}
			return f(slices.Clone(values), args)
		})
	}, inexact)
}

// onList wraps a method that needs This to be a list.
func (r *runtime) onList(f func(l *eval.List, c *eval.Call) value) func(*eval.Call) value {
	return func(c *eval.Call) value {
		return r.m.Split(c.This, func(this value) value {
			if r.frozen[this] != 0 {
				return r.throw("TypeError")
			} else if l, ok := this.(*eval.List); ok {
				return f(l, c)
			}
			u := r.m.Derive(eval.Any, this)
			r.m.Havoc(this, u)
			return u
		})
	}
}

func (r *runtime) installArray() {
	m, proto := r.m, r.protos.array
	class := r.constructor("Array", proto, func(c *eval.Call) value {
		l := m.NewList(c.Items())
		if len(c.Args) == 1 && eval.TypeOf(c.Args[0]) == eval.Number {
			l = m.NewList(nil)
			if r.setInList(l, "length", c.Args[0]); eval.Vague(c.Args[0]) {
				m.Append(l, eval.Item{Value: m.Derive(eval.Any, c.Args[0]), Many: true})
			}
		}
		if c.New {
			l.Proto = eval.Fields(c.This).Proto
		}
		return l
	})
	r.methods(&class.Object, natives{
		"isArray": func(c *eval.Call) value { return m.Bool(m.Where(c.Arg(0), r.isArray)) },
		"of":      func(c *eval.Call) value { return m.NewList(c.Items()) },
		"from": func(c *eval.Call) value {
			l := m.NewList(slices.Clone(r.arrayLike(c.Arg(0))))
			if c.Arg(1) == undefined {
				return l
			}
			return m.Send(l, "map", c.Arg(1))
		},
	})
	r.unread(&class.Object, "fromAsync")
	r.installVisitors()
	r.installChangers()
	indexed := func(pick func(v, i value) value) func(*eval.Call) value {
		return func(c *eval.Call) value {
			return r.iterator(c.This, func(yield func(value)) {
				l, _ := c.This.(*eval.List)
				// An exact list is followed as it changes.
				i := 0
				for ; l != nil && m.Running() && !eval.Vague(m.LenOf(l, number)) && i < len(m.Items(l)); i++ {
					m.Spend(1)
					yield(pick(r.Index(l, number(i)), number(i)))
				}
				r.each(r.arrayLike(c.This), func(v, at value) {
					if n, ok := arrayIndex(at); !ok || n >= i {
						yield(pick(v, at))
					}
				})
			})
		}
	}
	values := m.NewNative("values", indexed(func(v, _ value) value { return v }))
	r.define(proto, "values", values, true)
	r.define(proto, r.symbol("iterator"), values, true)
	r.methods(proto, natives{
		"keys":    indexed(func(_, i value) value { return i }),
		"entries": indexed(func(v, i value) value { return m.ListOf(i, v) }),
		"includes": func(c *eval.Call) value {
			within := c.This
			if c.Arg(1) != undefined {
				within = r.callOn(r.get(proto, "slice"), within, c.Arg(1))
			}
			return m.Bool(r.contains(r.arrayLike(within), c.Arg(0)))
		},
		"indexOf":  r.indexOf,
		"join":     r.join,
		"toString": func(c *eval.Call) value { return m.Send(c.This, "join") },
		"concat": func(c *eval.Call) value {
			return r.flatten(append([]eval.Item{{Value: c.This}}, c.Items()...), 1)
		},
		"flat": func(c *eval.Call) value {
			if eval.Vague(c.Arg(0)) {
				return m.Widen(eval.Sequence, append(c.Items(), r.arrayLike(c.This)...))
			}
			return m.Send(r.flatten(r.slots(c.This), r.toInt(c.Arg(0), 1)), "filter", m.NewNative("", func(*eval.Call) value { return true }))
		},
		"at": func(c *eval.Call) value {
			return r.exactly(c.This, []value{c.Arg(0)}, false, func(values, args []value) value {
				i := r.toInt(args[0], 0)
				if i < 0 {
					i += len(values)
				}
				return r.Index(m.ListOf(values...), number(i))
			})
		},
		"slice": func(c *eval.Call) value {
			if from, ok := arrayIndex(c.Arg(0)); len(c.Args) == 0 || len(c.Args) == 1 && ok {
				return m.NewList(m.Slice(r.slots(c.This), from))
			}
			return r.exactly(c.This, []value{c.Arg(0), c.Arg(1)}, false, func(values, args []value) value {
				from := r.position(args[0], len(values), 0)
				return m.ListOf(values[from:max(from, r.position(args[1], len(values), len(values)))]...)
			})
		},
	})
	r.unread(proto, "toLocaleString")
	r.borrow(proto, "array", "findLast findLastIndex lastIndexOf reduceRight toReversed toSorted toSpliced with fill copyWithin")
}

func (r *runtime) isArray(v value) cond.Cond {
	switch v := v.(type) {
	case *eval.List:
		return cond.True
	case *eval.Object:
		if p, ok := v.Host.(*proxy); ok {
			r.m.Descend()
			defer r.m.Ascend()
			return r.m.Where(p.target, r.isArray)
		}
	case *eval.Unknown:
		if v.Type == eval.Any {
			return r.m.And(r.m.Truth(v), r.m.Ask(v, "isArray"))
		}
		return cond.Of(v.Type == eval.Sequence)
	}
	return cond.False
}

func (r *runtime) installVisitors() {
	m := r.m
	collect := func(add func(l *eval.List, v, result value)) func(*eval.Call) value {
		return func(c *eval.Call) value {
			l := m.NewList(nil)
			r.visit(c, func(v, result value) { add(l, v, result) })
			return l
		}
	}
	search := func(elements func(value) []eval.Item, wanted bool, pick func(v, i value) value, otherwise value) func(*eval.Call) value {
		return func(c *eval.Call) value {
			return r.find(elements(c.This), func(v, i value) cond.Cond {
				if v == missing {
					return cond.False
				}
				passes := m.Truth(r.callOn(c.Arg(0), c.Arg(1), v, i, c.This))
				if wanted {
					return passes
				}
				return passes.Not()
			}, pick, otherwise)
		}
	}
	r.methods(r.protos.array, natives{
		"forEach": func(c *eval.Call) value {
			r.visit(c, func(_, _ value) {})
			return undefined
		},
		"map": collect(func(l *eval.List, _, result value) { m.Append(l, eval.Item{Value: result}) }),
		"flatMap": collect(func(l *eval.List, _, result value) {
			m.Append(l, slices.DeleteFunc(slices.Clone(m.Items(r.flatten(eval.Certain(result), 1))), isHole)...)
		}),
		"filter": collect(func(l *eval.List, v, result value) {
			m.When(m.And(m.Has(result), m.Truth(result)), func() { m.Append(l, eval.Item{Value: m.Narrow(v)}) })
		}),
		"find":      search(r.arrayLike, true, func(v, _ value) value { return v }, undefined),
		"findIndex": search(r.arrayLike, true, func(_, i value) value { return i }, -1.0),
		"some":      search(r.slots, true, func(_, _ value) value { return true }, false),
		"every":     search(r.slots, false, func(_, _ value) value { return false }, true),
		"reduce": func(c *eval.Call) value {
			cell := r.newObject()
			if len(c.Args) > 1 {
				cell.Put("total", c.Args[1])
			}
			r.each(r.slots(c.This), func(v, i value) {
				if v == missing {
					return
				}
				total := m.Own(cell, "total")
				m.Set(cell, "total", m.Branch(m.Has(total),
					func() value { return m.Invoke(c.Arg(0), m.Narrow(total), v, i, c.This) },
					func() value { return v }))
			})
			return m.OrElse(m.Own(cell, "total"), func() value { return r.throw("TypeError") })
		},
	})
}

func (r *runtime) indexOf(c *eval.Call) value {
	items := r.arrayLike(c.This)
	r.m.Spend(len(items) / 4)
	if _, exact := eval.Exact(items); !exact || eval.Vague(c.Arg(1)) {
		first := slices.IndexFunc(items, func(it eval.Item) bool { return it.Value == c.Arg(0) })
		if _, exact := eval.Exact(items[:first+1]); first < 0 || !exact {
			at := r.m.Widen(eval.Number, items)
			at.Host = position{}
			return r.m.Select(r.m.Decide(r.contains(items, c.Arg(0))), at, -1.0)
		}
	}
	from := r.position(c.Arg(1), len(items), 0)
	return r.find(items, func(v, i value) cond.Cond {
		if at, ok := arrayIndex(i); ok && at < from {
			return cond.False
		}
		return r.m.Same(v, c.Arg(0))
	}, func(_, i value) value { return i }, -1.0)
}

// position, as the Host of an unknown number, says that it is not negative.
type position struct{}

func (r *runtime) join(c *eval.Call) value {
	separator := c.Arg(0)
	if separator == undefined {
		separator = ","
	}
	items := r.arrayLike(c.This)
	return r.m.Fork(items, func(values []value) value {
		texts := make([]value, 0, 2*len(values))
		for i, v := range values {
			if i > 0 {
				texts = append(texts, r.m.Text(separator))
			}
			texts = append(texts, r.m.Split(v, func(v value) value {
				if eval.Nullish(v) {
					return ""
				}
				return r.Text(v)
			}))
		}
		return r.joinTexts(texts)
	}, func() value { return r.m.Widen(eval.String, items) })
}

// joinTexts joins by halves, so that the work is not quadratic.
func (r *runtime) joinTexts(texts []value) value {
	switch len(texts) {
	case 0:
		return ""
	case 1:
		return texts[0]
	}
	return r.m.Join(r.joinTexts(texts[:len(texts)/2]), r.joinTexts(texts[len(texts)/2:]))
}

func (r *runtime) flatten(items []eval.Item, depth int) *eval.List {
	r.m.Descend()
	defer r.m.Ascend()
	l := r.m.NewList(nil)
	r.m.ForEach(items, func(v value) {
		r.m.Each(v, func(v value) {
			u, _ := v.(*eval.Unknown)
			switch _, isList := v.(*eval.List); {
			case isList && depth > 1:
				r.m.Append(l, r.m.Items(r.flatten(r.slots(v), depth-1))...)
			case depth > 0 && (isList || u != nil && (u.Type == eval.Any || u.Type == eval.Sequence)):
				r.m.Append(l, r.slots(v)...)
			default:
				r.m.Append(l, eval.Item{Value: v})
			}
		})
	})
	return l
}
