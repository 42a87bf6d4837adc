package js

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// A symbol is a Symbol.
type symbol struct{ description string }

// An accessor stands in an object for a property with a getter or a setter.
type accessor struct{ get, set value }

// An exotic, as the Host of an object, answers for the properties that it lacks.
type exotic interface {
	lookup(r *runtime, key, this value) value
}

type prototypes struct {
	object, function, array, iterator, string, number, boolean, symbol, promise, regexp, error *eval.Object
}

func (r *runtime) newObject() *eval.Object { return r.m.NewObject(r.protos.object) }

// record returns an object of alternating keys and values.
func (r *runtime) record(pairs ...value) *eval.Object {
	o := r.newObject()
	for i := 0; i < len(pairs); i += 2 {
		o.Put(pairs[i], pairs[i+1])
	}
	return o
}

// symbol returns a well-known symbol.
func (r *runtime) symbol(name string) *symbol {
	if r.symbols[name] == nil {
		r.symbols[name] = &symbol{name}
	}
	return r.symbols[name]
}

// hostOf returns the Host of v if it is a T.
func hostOf[T any](v value) (host T, ok bool) {
	if o := eval.Fields(v); o != nil {
		host, ok = o.Host.(T)
	}
	return host, ok
}

func (r *runtime) protoOf(v value) value {
	if o := eval.Fields(v); o != nil && o.Proto != nil {
		return r.m.Narrow(o.Proto)
	}
	switch v := v.(type) {
	case *eval.List:
		return r.protos.array
	case *eval.Func:
		return r.protos.function
	case string:
		return r.protos.string
	case float64:
		return r.protos.number
	case bool:
		return r.protos.boolean
	case *symbol:
		return r.protos.symbol
	case *eval.Unknown:
		return v
	}
	return null
}

// key converts a value that is not a Choice to a property key.
func (r *runtime) key(v value) value {
	switch key := v.(type) {
	case string:
		r.m.Spend(len(key) / 512)
		return v
	case *symbol, *eval.Unknown:
		return v
	}
	if text, ok := r.Text(v).(string); ok {
		return text
	}
	return r.m.Derive(eval.String, v)
}

// arrayIndex returns the index that a key spells.
func arrayIndex(key value) (int, bool) {
	switch key := key.(type) {
	case float64:
		return int(key), key >= 0 && key < 1<<31 && key == float64(int(key))
	case string:
		if key != "" && key[0] >= '0' && key[0] <= '9' {
			i, err := strconv.ParseInt(key, 10, 32)
			return int(i), err == nil && strconv.Itoa(int(i)) == key
		}
	}
	return 0, false
}

func number(n int) value { return float64(n) }

// own returns an own property, which may be an accessor or missing.
func (r *runtime) own(v, key value) value {
	switch v := v.(type) {
	case *eval.List:
		if i, ok := arrayIndex(key); ok {
			return r.m.ElementOf(v, i)
		} else if key == "length" {
			return r.m.LenOf(v, number)
		}
	case string:
		if i, ok := arrayIndex(key); ok && i < r.text(v).len() {
			return r.text(v).slice(i, i+1)
		} else if key == "length" {
			return number(r.text(v).len())
		}
		return missing
	case *eval.Func:
		if found := r.m.Own(&v.Object, key); found != missing {
			return found
		}
		return r.functionProperty(v, key)
	}
	if o := eval.Fields(v); o != nil {
		return r.m.Own(o, key)
	}
	return missing
}

// lookup follows the prototypes of holder. The result may be an accessor or missing.
func (r *runtime) lookup(holder, key, this value) value {
	switch holder := holder.(type) {
	case *eval.Unknown:
		return r.readUnknown(holder, key)
	case *eval.Choice:
		return r.m.Split(holder, func(holder value) value { return r.lookup(holder, key, this) })
	}
	if holder == null {
		return missing
	}
	inherited := func() value {
		r.m.Descend()
		defer r.m.Ascend()
		if e, ok := hostOf[exotic](holder); ok {
			return r.m.OrElse(e.lookup(r, key, this), func() value { return r.lookup(r.protoOf(holder), key, this) })
		}
		return r.lookup(r.protoOf(holder), key, this)
	}
	v := r.own(holder, key)
	if v == missing {
		v = inherited()
	} else if _, ok := v.(*eval.Choice); ok {
		v = r.m.OrElse(v, inherited)
	}
	if o := eval.Fields(holder); o != nil {
		return r.m.Shadow(o, key, v)
	}
	return v
}

// resolve turns the result of a lookup into the property's value.
func (r *runtime) resolve(found, this value) value {
	switch found := found.(type) {
	case *eval.Lazy:
		return found.Get()
	case *accessor:
		if found.get == nil {
			return undefined
		}
		return r.callOn(found.get, this)
	case *eval.Choice:
		return r.m.Split(found, func(v value) value { return r.resolve(v, this) })
	}
	if found == missing {
		return undefined
	}
	return found
}

// Member implements [eval.Language].
func (r *runtime) Member(v value, name string) value {
	// Most reads find a plain value along plain prototypes.
	o, plain := v.(*eval.Object)
	for depth := 0; plain && depth < maxPlainDepth && !o.IsOpen(); depth++ {
		found := o.Stored(name)
		if _, isChoice := found.(*eval.Choice); found != missing && !isChoice {
			return r.resolve(found, v)
		} else if isChoice || o.Host != nil {
			break
		}
		o, plain = o.Proto.(*eval.Object)
	}
	return r.get(v, name)
}

const maxPlainDepth = 8

// Index implements [eval.Language].
func (r *runtime) Index(v, key value) value {
	if l, ok := v.(*eval.List); ok {
		if i, ok := arrayIndex(key); ok {
			return r.resolve(r.m.ElementOf(l, i), v)
		}
	}
	return r.get(v, r.key(key))
}

func (r *runtime) get(v, key value) value {
	if eval.Nullish(v) {
		return r.misuse("TypeError")
	}
	if u, ok := v.(*eval.Unknown); ok && u.Type == eval.Any && r.m.Frame != nil && r.m.Frame.Trying > 0 && !isData(u) {
		r.m.When(r.m.IsNullish(u), func() { r.m.Raise(r.newError("TypeError")) })
	}
	if unknown, ok := key.(*eval.Unknown); ok {
		return r.getAny(v, unknown)
	}
	if key == "__proto__" {
		return r.protoOf(v)
	}
	return r.resolve(r.lookup(v, key, v), v)
}

// getAny reads a property whose key is unknown.
func (r *runtime) getAny(v value, key *eval.Unknown) value {
	switch v := v.(type) {
	case *eval.Unknown:
		return r.m.Part(v, key)
	case *eval.List:
		return r.m.Widen(eval.Any, append(r.m.Items(v), eval.Item{Value: key}))
	case *eval.Object:
		if (v.Host == nil || v.Host == sketch{}) && (v.Proto == r.protos.object || v.Proto == null) {
			return r.resolve(r.m.Get(v, key), v)
		}
	}
	if _, isEnv := hostOf[environment](v); isEnv {
		return r.m.Derive(eval.Any, key)
	}
	candidates := []value{key}
	for _, e := range r.entries(v, enumerable) {
		candidates = append(candidates, e.Value)
	}
	r.eachMethod(v, func(_ string, method *eval.Func) { candidates = append(candidates, method) })
	return r.m.Widen(eval.Any, eval.Certain(candidates...))
}

// SetMember implements [eval.Language].
func (r *runtime) SetMember(v value, name string, to value) {
	if o, ok := v.(*eval.Object); ok && o.Host == nil && name != "__proto__" && !r.guarded[name] && (len(r.frozen) == 0 || r.frozen[v] == 0) {
		r.m.Set(o, name, to)
	} else {
		r.set(v, name, to)
	}
}

// SetIndex implements [eval.Language].
func (r *runtime) SetIndex(v, key, to value) {
	if _, isList := v.(*eval.List); !isList || eval.TypeOf(key) != eval.Number {
		key = r.key(key)
	}
	r.set(v, key, to)
}

func (r *runtime) set(v, key, to value) {
	o := eval.Fields(v)
	if eval.Nullish(v) {
		r.misuse("TypeError")
	}
	if o == nil || r.refuses(v, key) {
		return
	}
	if env, ok := o.Host.(environment); ok && !env.copy {
		to = r.m.Text(to)
	}
	if l, ok := v.(*eval.List); ok && r.setInList(l, key, to) {
		return
	}
	switch p, isProxy := o.Host.(*proxy); {
	case isProxy:
		p.set(r, key, to, v)
	case key == "__proto__":
		r.setProto(o, to)
	case r.guarded[key] && !eval.Vague(v):
		r.m.Each(r.lookup(v, key, v), func(found value) {
			if a, ok := found.(*accessor); !ok {
				r.m.Set(o, key, to)
			} else if a.set != nil {
				r.callOn(a.set, v, to)
			}
		})
	default:
		r.m.Set(o, key, to)
	}
}

// integrity says what may no longer be done to an object.
type integrity uint8

const (
	sealed integrity = iota + 1
	frozen
)

type property struct{ object, key value }

// refuses reports whether a property cannot be written. Strict code then throws,
// and other code goes on.
func (r *runtime) refuses(v, key value) bool {
	level := r.frozen[v]
	refused := level == frozen || level == sealed && r.own(v, key) == missing || r.guarded[key] && r.readOnly[property{v, key}]
	if name, _ := key.(string); !refused || isPrivate(name) {
		return false
	}
	if a, ok := r.lookup(v, key, v).(*accessor); ok && a.set != nil {
		return false
	}
	r.mayThrow(r.system("a write to a property that is read-only"))
	return true
}

func (r *runtime) setProto(o *eval.Object, to value) {
	if o.Proto == nil {
		o.Proto = to
	} else {
		o.Proto = r.m.Select(r.m.PC(), to, o.Proto)
	}
}

func (r *runtime) setInList(l *eval.List, key, to value) bool {
	i, isIndex := arrayIndex(key)
	switch {
	case key == "length":
		r.exactly(l, []value{to}, true, func(values, args []value) value {
			n, _ := arrayIndex(args[0])
			r.m.Replace(l, eval.Certain(r.resized(values, n)...))
			return undefined
		})
	case eval.Vague(key):
		r.m.Scramble(l, key, eval.Item{Value: to})
	case !isIndex:
		return false
	case !r.m.SetElement(l, i, to):
		r.exactly(l, nil, true, func(values, _ []value) value {
			if values = r.resized(values, max(len(values), i+1)); i < len(values) {
				values[i] = to
			}
			r.m.Replace(l, eval.Certain(values...))
			return undefined
		})
	}
	return true
}

// resized cuts values short, or adds holes.
func (r *runtime) resized(values []value, n int) []value {
	if n <= len(values) {
		return values[:n]
	}
	r.m.Spend(8 * (n - len(values)))
	r.holes = true
	return append(values, slices.Repeat([]value{missing}, n-len(values))...)
}

// define stores an own property without a look at setters.
func (r *runtime) define(o *eval.Object, key, v value, hidden bool) {
	if a, ok := v.(*accessor); ok {
		r.guarded[key] = true
		if old, ok := r.m.Own(o, key).(*accessor); ok {
			a.get, a.set = cmp.Or(a.get, old.get), cmp.Or(a.set, old.set)
		}
	}
	if r.m.Set(o, key, v); !eval.Vague(key) {
		name, _ := key.(string)
		o.Hide(key, hidden || isPrivate(name))
	}
}

// has says when v or one of its prototypes has a property.
func (r *runtime) has(v, key value) cond.Cond {
	if p, ok := hostOf[*proxy](v); ok {
		return p.has(r, key)
	}
	if _, ok := hostOf[environment](v); ok {
		return r.m.Same(r.get(v, key), undefined).Not()
	}
	if unknown, ok := key.(*eval.Unknown); ok {
		return r.m.Same(r.getAny(v, unknown), undefined).Not()
	}
	return r.m.Where(r.lookup(v, key, v), func(found value) cond.Cond {
		if u, ok := found.(*eval.Unknown); ok && u.Name == key && r.own(v, key) != found {
			return r.m.Same(u, undefined).Not() // a part of an unknown value
		}
		return cond.Of(found != missing)
	})
}

// hasOwn is like has, but leaves out the prototypes.
func (r *runtime) hasOwn(v, key value) cond.Cond {
	if _, isExotic := hostOf[exotic](v); isExotic || eval.Vague(v) || eval.Vague(key) {
		return r.has(v, key)
	}
	found := r.own(v, key)
	if o := eval.Fields(v); o != nil {
		found = r.m.Shadow(o, key, found)
	}
	return r.m.Has(found)
}
