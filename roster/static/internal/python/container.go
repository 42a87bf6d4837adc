package python

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/process"
)

const maxCut = 1 << 20 // bytes of a string that is taken apart into characters

// extra is the Host of a dict or set that needs more than its entries.
type extra struct {
	attributes *eval.Object
	// originals holds the keys that are stored in another form.
	originals map[eval.Value]eval.Value
	// viewed holds the entries of a __dict__.
	viewed *eval.Object
	// body is the class whose namespace this is.
	body *class
	// disordered is set once the order of its keys may differ between paths.
	disordered bool
}

func extraOf(o *eval.Object) *extra {
	if o.Host == nil {
		o.Host = &extra{}
	}
	if e, ok := o.Host.(*extra); ok {
		return e
	}
	return &extra{} // a method of dict was called on something else
}

func (r *runtime) newDict() *eval.Object { return r.m.NewObject(r.dictClass) }

func (r *runtime) putAll(dict *eval.Object, entries []eval.Entry) *eval.Object {
	content(dict).Reserve(len(entries))
	for _, e := range entries {
		r.m.When(e.When, func() { r.put(dict, e.Key, e.Value) })
	}
	return dict
}

// view returns a dict of the attributes in o.
func (r *runtime) view(o *eval.Object) *eval.Object {
	dict := r.newDict()
	dict.Host = &extra{viewed: o}
	return dict
}

// content returns where a dict or set keeps its entries.
func content(o *eval.Object) *eval.Object {
	if e, ok := o.Host.(*extra); ok && e.viewed != nil {
		return e.viewed
	}
	return o
}

func (r *runtime) isDict(o *eval.Object) bool { return r.classOf(o).layout == mapping }

func (r *runtime) isSet(o *eval.Object) bool { return r.classOf(o).layout == hashed }

func (r *runtime) newTuple(items []eval.Item) *eval.List {
	tuple := r.m.NewList(items)
	tuple.Kind = ir.Tuple
	return tuple
}

func (r *runtime) listOf(iterable eval.Value) *eval.List {
	return r.m.NewList(slices.Clone(r.m.Elements(iterable)))
}

// A compoundKey is the form in which a tuple is stored as a key.
type compoundKey string

// key returns the form of a key in which equal keys are the same value.
func (r *runtime) key(v eval.Value) eval.Value {
	m := r.m
	switch v := unbox(v).(type) {
	case bool:
		n, _ := asInt(v)
		return n
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < maxInt {
			return int(v)
		}
		return v
	case *eval.List:
		m.Descend()
		defer m.Ascend()
		var text strings.Builder
		for _, it := range m.Items(v) {
			part := r.key(m.Narrow(it.Value))
			if it.When != cond.True || it.Many || eval.Vague(part) || text.Len() > eval.MaxText {
				return m.Widen(eval.Any, m.Items(v))
			} else if o := eval.Fields(part); o != nil {
				fmt.Fprintf(&text, "%p,", o)
			} else {
				fmt.Fprintf(&text, "%#v,", part)
			}
		}
		m.Spend(text.Len() / 8)
		return compoundKey(text.String())
	case *eval.Object:
		if by := r.special(v, "__key__"); by != nil {
			return m.Split(m.Invoke(by), r.key)
		} else if c := r.classOf(v); !c.model && r.special(v, "__hash__") != nil || r.isSet(v) {
			return m.NewUnknown("the hash of a %s", c.name)
		}
		return v
	default:
		return v
	}
}

// put stores into a dict or set. Storing Missing deletes.
func (r *runtime) put(o *eval.Object, key, v eval.Value) {
	r.m.Each(key, func(key eval.Value) {
		if r.isMutable(key) && r.classOf(key).builtin {
			r.throw("TypeError")
		}
		stored := r.key(key)
		if stored != key && !eval.Vague(stored) {
			e := extraOf(o)
			if e.originals == nil {
				e.originals = map[eval.Value]eval.Value{}
			}
			if r.m.Own(content(o), stored) == eval.Missing {
				e.originals[stored] = key
			}
		}
		if v == eval.Missing && !eval.Vague(stored) {
			r.m.Delete(content(o), stored)
			return
		}
		if r.hasPlaceElsewhere(o, stored) {
			extraOf(o).disordered = true
		}
		r.m.Set(content(o), stored, v)
	})
}

// get looks a key up in a dict or set. The result may be or include Missing.
func (r *runtime) get(o *eval.Object, key eval.Value) eval.Value {
	stored := r.m.Split(key, r.key)
	found := r.m.Get(content(o), stored)
	if name, ok := stored.(string); ok && o == r.modules && !r.inModel() {
		return r.m.OrElse(found, func() eval.Value { return r.loadedUnseen(name) })
	}
	for _, alt := range eval.Alts(found) {
		// Calling it may call any of the values.
		if u, ok := alt.Value.(*eval.Unknown); ok && u.Host == nil && eval.Vague(stored) && slices.Contains(u.From, stored) {
			u.Host = &method{self: o}
		}
	}
	return found
}

// entries returns those of a dict or set, with their keys as they were given.
func (r *runtime) entries(o *eval.Object) []eval.Entry {
	entries := r.m.Entries(content(o))
	if e, ok := o.Host.(*extra); ok {
		entries = slices.DeleteFunc(entries, func(e eval.Entry) bool { return e.Hidden })
		for i := range entries {
			if original, ok := e.originals[entries[i].Key]; ok {
				entries[i].Key = original
			}
		}
	}
	return entries
}

// project returns one item for each entry of a dict or set.
func (r *runtime) project(o *eval.Object, part func(eval.Entry) eval.Value) []eval.Item {
	entries := r.entries(o)
	items := make([]eval.Item, len(entries))
	for i, e := range entries {
		items[i] = eval.Item{When: e.When, Value: part(e), Many: isUnknown(e.Key)}
	}
	if isDisordered(o) {
		return r.shuffled(items)
	}
	return items
}

func (r *runtime) keys(o *eval.Object) []eval.Item {
	return r.project(o, func(e eval.Entry) eval.Value { return e.Key })
}

// update copies a mapping, or pairs, into a dict.
func (r *runtime) update(dict *eval.Object, from eval.Value) {
	m := r.m
	m.Each(from, func(from eval.Value) {
		if u, ok := from.(*eval.Unknown); ok {
			m.Merge(content(dict), u)
		} else if o, ok := from.(*eval.Object); ok && r.isDict(o) {
			if r.putAll(dict, r.entries(o)); isDisordered(o) {
				extraOf(dict).disordered = true
			}
		} else if keys := r.special(from, "keys"); keys != nil {
			m.ForEach(m.Elements(m.Invoke(keys)), func(key eval.Value) { r.put(dict, key, m.Index(from, key)) })
		} else {
			m.ForEach(m.Elements(from), func(pair eval.Value) { r.put(dict, m.Index(pair, 0), m.Index(pair, 1)) })
		}
	})
}

func (r *runtime) fillSet(set *eval.Object, items []eval.Item) *eval.Object {
	for i, it := range items {
		if it.Many && isUnknown(it.Value) {
			// An unknown key already stands for any number of them.
			r.m.When(it.When, func() { r.put(set, it.Value, true) })
		} else {
			r.m.ForEach(items[i:i+1], func(v eval.Value) { r.put(set, v, true) })
		}
	}
	return set
}

// Elements implements [eval.Language].
func (r *runtime) Elements(v eval.Value) []eval.Item {
	r.m.Descend()
	defer r.m.Ascend()
	if other := r.iterable(v); other != v {
		return r.m.Elements(other)
	}
	return r.ownElements(v)
}

// A dictView is the Host of what keys, values or items returns.
type dictView struct {
	dict *eval.Object
	part func(*runtime, eval.Entry) eval.Value
}

// ownElements iterates over the built-in part of a value.
func (r *runtime) ownElements(v eval.Value) []eval.Item {
	m, kind := r.m, r.classOf(v)
	switch v := unbox(v).(type) {
	case *eval.List:
		return m.Items(v)
	case string:
		m.Spend(8 * len(v))
		return m.Items(r.value(strings.Split(v, "")).(*eval.List))
	case *eval.Object:
		if producer, ok := v.Host.(eval.Producer); ok {
			list := m.NewList(nil)
			producer.Produce(func(v eval.Value) { m.Append(list, eval.Item{Value: v}) })
			return m.Items(list)
		} else if view, ok := v.Host.(*dictView); ok {
			return r.project(view.dict, func(e eval.Entry) eval.Value { return view.part(r, e) })
		} else if r.isDict(v) {
			return r.keys(v)
		} else if r.isSet(v) {
			return r.shuffled(r.keys(v))
		}
	case ir.Null, ir.Undefined, int, bool:
		return m.Elements(r.throw("TypeError"))
	}
	u := m.NewUnknown("the elements of a %s", kind.name)
	if kind.open != nil {
		u = m.Part(kind.open, v)
	}
	return m.Elements(r.callUnknown(u, &eval.Call{Args: []eval.Value{v}}))
}

// contains says when a container has an element. Neither is a Choice.
func (r *runtime) contains(container, element eval.Value) cond.Cond {
	m := r.m
	element = unbox(element)
	switch c := unbox(container).(type) {
	case *eval.Unknown:
		if key := r.key(element); !eval.Vague(key) {
			return m.Ask(c, membership{key})
		}
		return m.Maybe(c, element)
	case string:
		if text, ok := element.(string); ok {
			m.Spend(len(c) / 64)
			return cond.Of(strings.Contains(c, text))
		}
		r.mayFail(element)
		return m.Maybe(element)
	case *eval.Object:
		if r.isDict(c) || r.isSet(c) {
			return m.Has(r.get(c, element))
		} else if _, lazy := c.Host.(eval.Producer); lazy {
			return m.Has(r.advance(c, func(v eval.Value) cond.Cond { return m.Truth(m.Binary("==", element, v, false)) }))
		}
	}
	items, given := m.Elements(container), cond.False
	// Looking for a flag among the arguments makes it a setting.
	if flag, ok := element.(string); ok && strings.HasPrefix(flag, "-") && len(items) > 0 && process.IsFurtherArgument(items[len(items)-1].Value) {
		items, given = items[:len(items)-1], m.Truth(m.Setting(flag, eval.Boolean, eval.Missing, false))
	}
	return m.Or(given, r.anyItem(items, func(v eval.Value) cond.Cond { return r.equal(element, v) }))
}

type membership struct{ key eval.Value }

// length is the __len__ of built-in containers.
func (r *runtime) length(v eval.Value) eval.Value {
	switch v := unbox(v).(type) {
	case *eval.List:
		return r.m.LenOf(v, integer)
	case string:
		r.m.Spend(len(v) / 64)
		return runeCount(v)
	case bytes:
		return len(v)
	case *eval.Object:
		if r.isSet(v) {
			return r.m.Len(r.keys(v), integer)
		}
		return r.m.Len(r.ownElements(v), integer)
	}
	return r.m.Select(r.m.Truth(v), r.positive(v), 0)
}

func (r *runtime) positive(from eval.Value) *eval.Unknown {
	n := r.m.Derive(eval.Number, from)
	n.Truthy, n.Host = true, count{}
	return n
}

// count is the Host of an Unknown that is at least 1.
type count struct{}

// sort orders items by their keys, or scrambles them if it cannot.
func (r *runtime) sort(list *eval.List, key eval.Value, reverse eval.Value) {
	m := r.m
	type keyed struct {
		eval.Item
		key eval.Value
	}
	var all []keyed
	for _, it := range m.Items(list) {
		k := it.Value
		if key != eval.Null {
			m.When(it.When, func() { k = m.Invoke(key, m.Narrow(it.Value)) })
		}
		all = append(all, keyed{it, m.Under(it.When, k)})
	}
	var doubt eval.Value
	if eval.Vague(reverse) {
		doubt = reverse
	}
	slices.SortStableFunc(all, func(a, b keyed) int {
		order, ok := r.compare(a.key, b.key)
		if !ok && doubt == nil {
			doubt = m.Derive(eval.Any, a.key, b.key)
		}
		if reverse == true {
			return -order
		}
		return order
	})
	items := make([]eval.Item, len(all))
	for i, k := range all {
		items[i] = k.Item
	}
	if m.Replace(list, items); doubt != nil {
		m.Scramble(list, doubt)
	}
}
