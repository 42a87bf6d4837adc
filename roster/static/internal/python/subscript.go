package python

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// Index implements [eval.Language].
func (r *runtime) Index(v, key eval.Value) eval.Value {
	m := r.m
	if u, ok := v.(*eval.Unknown); ok {
		if !r.inModel() {
			r.mayFail(u)
		}
		switch key := unbox(key).(type) {
		case string, int:
			if u.Type != eval.String {
				return m.Read(u, key)
			}
		}
		part := m.Derive(eval.Any, u, key)
		part.Traits = u.Traits
		if u.Type == eval.String {
			part.Type = eval.String
		}
		return part
	}
	kind := r.classOf(v)
	if kind.builtin && kind.layout != plain {
		return r.item(v, key)
	}
	if get := r.special(v, "__getitem__"); get != nil {
		return m.Invoke(get, key)
	}
	if c := asClass(v); c != nil {
		return m.Invoke(r.unwrap(r.inherited(c.mro, "__class_getitem__")), v, key)
	}
	if kind.open != nil || kind.model && !kind.builtin {
		return r.callUnknown(cmp.Or(kind.open, m.NewUnknown("an element of a %s", kind.name)), &eval.Call{Args: []eval.Value{v, key}})
	}
	return r.throw("TypeError")
}

// item is the __getitem__ of built-in containers.
func (r *runtime) item(v, key eval.Value) eval.Value {
	m := r.m
	if dict, ok := v.(*eval.Object); ok && r.isDict(dict) {
		if mod := moduleOf(content(dict)); mod != nil && mod.starred != nil && m.Own(&mod.Object, key) == eval.Missing {
			return r.undecided(eval.Any, mod.starred...)
		}
		return m.OrElse(r.get(dict, key), func() eval.Value {
			if missing := r.special(dict, "__missing__"); missing != nil {
				return m.Invoke(missing, key)
			}
			return r.throw("KeyError")
		})
	}
	if bounds, ok := key.(*eval.Object); ok && bounds.Proto == r.sliceClass {
		return m.SplitAll([]eval.Value{m.Own(bounds, "start"), m.Own(bounds, "stop"), m.Own(bounds, "step")},
			func(bounds []eval.Value) eval.Value { return r.slice(unbox(v), bounds) })
	}
	i, known := asInt(key)
	found := eval.Missing
	switch v := unbox(v).(type) {
	case *eval.List:
		if !known {
			u := r.undecided(eval.Any, key, m.Widen(eval.Any, m.Items(v)))
			u.Host = &method{self: v}
			return u
		} else if i >= 0 {
			found = m.ElementOf(v, i)
		} else {
			items := m.Items(v)
			if _, exact := eval.Exact(items[max(len(items)+i, 0):]); exact {
				items = items[max(len(items)+i, 0):]
			}
			m.Spend(len(items))
			found = m.Element(reversed(items), -i-1)
		}
	case string:
		if !known || len(v) > maxCut {
			return m.Derive(eval.String, key)
		}
		m.Spend(len(v) / 16)
		if runes := []rune(v); -len(runes) <= i && i < len(runes) {
			found = string(runes[(i+len(runes))%len(runes)])
		}
	case int, float64, bool:
		return r.throw("TypeError")
	default:
		return r.undecided(eval.Any, v, key)
	}
	return m.OrElse(found, func() eval.Value { return r.throw("IndexError") })
}

func reversed[T any](list []T) []T {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}

func (r *runtime) slice(v eval.Value, bounds []eval.Value) eval.Value {
	m := r.m
	known := !slices.ContainsFunc(bounds, func(b eval.Value) bool { _, ok := asInt(b); return !ok && b != eval.Null })
	list, isList := v.(*eval.List)
	if text, ok := v.(string); ok && known && len(text) <= maxCut {
		m.Spend(len(text) / 16)
		return string(cut([]rune(text), bounds))
	} else if !isList {
		return m.Derive(eval.TypeOf(v), bounds...)
	}
	like := func(items []eval.Item) eval.Value {
		part := m.NewList(items)
		part.Kind = list.Kind
		return part
	}
	items := m.Items(list)
	vague := func() eval.Value {
		part := like(slices.Clone(items))
		m.Scramble(part.(*eval.List), m.Derive(eval.Any, append(slices.Clone(bounds), m.Widen(eval.Any, items))...))
		return part
	}
	switch start, _ := asInt(bounds[0]); {
	case !known:
		return vague()
	case start >= 0 && bounds[1] == eval.Null && bounds[2] == eval.Null:
		return like(m.Slice(items, start))
	}
	return m.Fork(items, func(values []eval.Value) eval.Value { return like(eval.Certain(cut(values, bounds)...)) }, vague)
}

// cut applies the start, stop and step of a slice, each an int or None.
func cut[T any](list []T, bounds []eval.Value) []T {
	step, ok := asInt(bounds[2])
	if !ok || step == 0 {
		step = 1
	}
	ends := [2]int{0, len(list)}
	if step < 0 {
		ends = [2]int{len(list) - 1, -1}
	}
	low, high := min(ends[0], ends[1]), max(ends[0], ends[1])
	for i := range ends {
		if n, ok := asInt(bounds[i]); ok && n < 0 {
			ends[i] = max(n+len(list), low)
		} else if ok {
			ends[i] = min(n, high)
		}
	}
	step = max(min(step, len(list)+1), -len(list)-1)
	var part []T
	for i := ends[0]; step > 0 && i < ends[1] || step < 0 && i > ends[1]; i += step {
		part = append(part, list[i])
	}
	return part
}

// SetIndex implements [eval.Language].
func (r *runtime) SetIndex(v, key, value eval.Value) {
	if u, ok := v.(*eval.Unknown); ok {
		r.m.Set(&u.Object, r.key(key), value)
		r.storeIn(u, value)
	} else if dict, ok := v.(*eval.Object); ok && dict.Proto == r.dictClass {
		r.put(dict, key, value)
	} else {
		r.m.Send(v, "__setitem__", key, value)
	}
}
