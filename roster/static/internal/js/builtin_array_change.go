package js

import (
	"cmp"
	"math"
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// installChangers adds the methods that change an array.
func (r *runtime) installChangers() {
	m := r.m
	// splice also serves pop and shift, which yield the one value removed.
	splice := func(l *eval.List, from, count value, added []eval.Item) value {
		return r.exactly(l, []value{from, count}, true, func(values, args []value) value {
			start := r.position(args[0], len(values), 0)
			end := start + max(min(r.toInt(args[1], len(values)), len(values)-start), 0)
			m.Replace(l, slices.Concat(eval.Certain(values[:start]...), added, eval.Certain(values[end:]...)))
			return m.ListOf(values[start:end]...)
		})
	}
	r.methods(r.protos.array, natives{
		"push": r.onList(func(l *eval.List, c *eval.Call) value {
			m.Append(l, c.Items()...)
			return m.RoughLen(l, number)
		}),
		"unshift": r.onList(func(l *eval.List, c *eval.Call) value {
			m.Replace(l, slices.Concat(c.Items(), m.Items(l)))
			return m.RoughLen(l, number)
		}),
		"pop": r.onList(func(l *eval.List, _ *eval.Call) value {
			if v, ok := m.Take(l, true); ok {
				return r.resolve(v, l)
			}
			return m.Index(splice(l, -1.0, 1.0, nil), 0.0)
		}),
		"shift": r.onList(func(l *eval.List, _ *eval.Call) value {
			if v, ok := m.Take(l, false); ok {
				return r.resolve(v, l)
			}
			return m.Index(splice(l, 0.0, 1.0, nil), 0.0)
		}),
		"splice": r.onList(func(l *eval.List, c *eval.Call) value {
			if len(c.Args) == 0 && c.Spread == nil {
				return m.NewList(nil)
			}
			added := m.Slice(c.Items(), 2)
			removed := splice(l, c.Arg(0), c.Arg(1), added)
			if _, unknown := removed.(*eval.Unknown); unknown {
				m.Append(l, added...)
			}
			return removed
		}),
		"reverse": r.onList(func(l *eval.List, _ *eval.Call) value {
			items := slices.Clone(m.Items(l))
			slices.Reverse(items)
			m.Replace(l, items)
			return l
		}),
		"sort": r.onList(r.sort),
	})
}

func (r *runtime) sort(l *eval.List, c *eval.Call) value {
	items := slices.Clone(r.m.Elements(l))
	var doubt value
	if r.holes && slices.ContainsFunc(r.m.Items(l), isHole) {
		doubt = r.system("where sorting leaves the holes of an array")
	}
	slices.SortStableFunc(items, func(a, b eval.Item) int {
		var order value
		if r.m.Spend(1); doubt != nil || a.Value == undefined && b.Value == undefined {
			return 0
		} else if a.Value == undefined {
			return 1
		} else if b.Value == undefined {
			return -1
		} else if c.Arg(0) != undefined {
			order = r.m.Invoke(c.Arg(0), r.m.Narrow(a.Value), r.m.Narrow(b.Value))
		} else {
			x, y := r.m.Text(a.Value), r.m.Text(b.Value)
			order = r.m.Binary("-", r.m.Binary(">", x, y, false), r.m.Binary("<", x, y, false), false)
		}
		if eval.Vague(order) {
			doubt = order
		}
		if f := r.toNumber(order); !math.IsNaN(f) {
			return cmp.Compare(f, 0)
		}
		return 0
	})
	if r.m.Replace(l, items); doubt != nil {
		r.m.Scramble(l, doubt)
	}
	return l
}
