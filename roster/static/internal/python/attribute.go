package python

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// A super is what super() returns.
type super struct {
	after *class
	self  eval.Value
}

// Member implements [eval.Language].
func (r *runtime) Member(v eval.Value, name string) eval.Value {
	if r.m.Guards > 0 && !r.inModel() {
		r.mayLack(v, name)
	}
	return r.m.OrElse(r.attribute(v, name), func() eval.Value {
		if hook := r.special(v, "__unmodelled__"); hook != nil {
			return r.m.Invoke(hook, name)
		}
		return r.throw("AttributeError")
	})
}

// mayLack throws where unread code, or the module behind a model, has no such name.
func (r *runtime) mayLack(v eval.Value, name string) {
	u, unknown := v.(*eval.Unknown)
	switch mod := moduleOf(v); {
	case mod != nil && mod.model && !r.stores(v, name) && r.model(mod.name+"."+name) == nil:
		r.require(mod.name, name, "AttributeError")
	case !unknown || u.Type == eval.String || r.stores(v, name):
	case u.Module != "":
		r.require(u.Module, name, "AttributeError")
	default:
		r.mayFail(u)
	}
}

// foreignName is the Host of the name of a module that is not read.
type foreignName struct{}

// attribute returns an attribute of a value that is not a Choice, or Missing.
func (r *runtime) attribute(v eval.Value, name string) eval.Value {
	m := r.m
	switch v := v.(type) {
	case nativeModule:
		return r.native(name)
	case super:
		return r.superAttribute(v, name)
	case *eval.Unknown:
		if v.Type == eval.String {
			return r.bindTo(r.inherited(r.strClass.mro, name), v, r.strClass)
		}
		if name == "__module__" && qualifiedName(v) != "" {
			part := m.Part(v, name)
			part.Type, part.Host = eval.String, foreignName{}
		}
		return m.Read(v, name)
	}
	return m.OrElse(r.plainAttribute(v, name), func() eval.Value { return r.lastResort(v, name) })
}

// plainAttribute is object.__getattribute__.
func (r *runtime) plainAttribute(v eval.Value, name string) eval.Value {
	m, kind, own := r.m, r.classOf(v), eval.Missing
	if isDunder(name) {
		if found := r.builtinAttribute(v, name); found != nil {
			return found
		}
	}
	if c := asClass(v); c != nil {
		own = r.bindTo(r.inherited(c.mro, name), nil, c)
		// pydantic takes the defaults of its fields out of the class.
		if hides := r.inherited(c.mro, "__hides__"); hides != eval.Missing && !r.inModel() && own != eval.Missing {
			own = m.Select(m.Truth(m.Invoke(hides, v, name)), eval.Missing, own)
		}
	} else if attributes := r.attributes(v, false); attributes != nil {
		own = m.Get(attributes, name)
		if own != eval.Missing && (!kind.model || attributes.IsOpen()) {
			// A property comes first, and what unread code may have stored hides no method.
			inherited := r.inherited(kind.mro, name)
			if eval.TypeOf(inherited) == eval.Composite && (m.Own(attributes, name) == eval.Missing || r.special(inherited, "__set__") != nil) {
				own = eval.Missing
			}
		}
	}
	return m.OrElse(own, func() eval.Value { return r.bindTo(r.inherited(kind.mro, name), v, kind) })
}

func isDunder(name string) bool { return strings.HasPrefix(name, "__") }

// builtinAttribute returns an attribute that is not stored, or nil.
func (r *runtime) builtinAttribute(v eval.Value, name string) eval.Value {
	c := asClass(v)
	switch f, isFunc := v.(*eval.Func); {
	case name == "__class__":
		return r.typeOf(v)
	case name == "__dict__" && r.attributes(v, true) != nil:
		return r.view(r.attributes(v, true))
	case isFunc:
		return r.functionAttribute(f, name)
	case c == nil:
	case name == "__qualname__" && c.Parent != nil && c.Parent.Parent.Parent != nil:
		return r.m.NewUnknown("the qualified name of %s", c.name)
	case name == "__name__" || name == "__qualname__":
		return r.m.OrElse(r.m.Own(&c.Object, name), func() eval.Value { return c.name })
	case name == "__mro__":
		return r.classList(c.mro)
	case name == "__bases__":
		return r.classList(c.bases)
	case name == "__annotations__":
		return r.classAnnotations(c)
	}
	return nil
}

// attributes returns where a value keeps its own attributes, or nil.
func (r *runtime) attributes(v eval.Value, create bool) *eval.Object {
	o, ok := v.(*eval.Object)
	if !ok || !r.isDict(o) && !r.isSet(o) {
		return eval.Fields(v)
	}
	if o.Host == nil && !create {
		return nil
	}
	extra := extraOf(o)
	if extra.attributes == nil {
		r.m.Everywhere(func() { extra.attributes = r.m.NewObject(nil) })
	}
	return extra.attributes
}

// inherited returns the first value that some classes have for name, or Missing.
func (r *runtime) inherited(mro []*class, name string) eval.Value {
	var key eval.Value = name
	for i, c := range mro {
		switch v := r.m.Get(&c.Object, key); {
		case v == eval.Missing:
		case eval.Vague(v):
			return r.m.OrElse(v, func() eval.Value { return r.inherited(mro[i+1:], name) })
		default:
			return v
		}
	}
	return eval.Missing
}

// special returns a bound method of the class of v, or nil if it has none but
// that of object.
func (r *runtime) special(v eval.Value, name string) eval.Value {
	if eval.Vague(v) {
		return nil
	}
	c := r.classOf(v)
	method := r.inherited(c.mro[:len(c.mro)-1], name)
	if method == eval.Null || r.m.Has(method) != cond.True {
		return nil
	}
	return r.bindTo(method, v, c)
}

// bindTo applies the descriptor protocol to an attribute of owner. The instance
// is nil for a read from the class itself.
func (r *runtime) bindTo(attribute, instance eval.Value, owner *class) eval.Value {
	return r.m.Split(attribute, func(attribute eval.Value) eval.Value {
		switch a := attribute.(type) {
		case *eval.Func:
			if instance != nil && a.Proto == nil {
				return r.newMethod(a, instance)
			}
		case *eval.Object:
			if get := r.special(a, "__get__"); get != nil && instance == nil {
				return r.m.Invoke(get, eval.Null, &owner.Object)
			} else if get != nil {
				return r.m.Invoke(get, instance, &owner.Object)
			}
		case *eval.Unknown:
			// What an unread decorator made of a method may still be handed self.
			if o, ok := instance.(*eval.Object); ok && a.Host == (wrapper{}) {
				u := r.m.Derive(eval.Any, a)
				u.Host, u.Traits = &method{self: o}, a.Traits
				return u
			}
		}
		return attribute
	})
}

// lastResort answers for an attribute that no table has.
func (r *runtime) lastResort(v eval.Value, name string) eval.Value {
	m, kind := r.m, r.classOf(v)
	if mod := moduleOf(v); mod != nil {
		return r.moduleFallback(mod, name)
	}
	if f, ok := v.(*eval.Func); ok {
		if bound, ok := f.Host.(*method); ok {
			return m.Split(bound.function, func(fn eval.Value) eval.Value { return r.attribute(fn, name) })
		}
	}
	if hook := r.special(v, "__getattr__"); hook != nil {
		return r.unlessAttributeError(func() eval.Value { return m.Invoke(hook, name) })
	}
	if c := asClass(v); c != nil {
		kind = c
	}
	return r.unreadAttribute(kind, v, name)
}

// unreadAttribute returns an attribute that an unread base, or the real class
// behind a model, may have. Otherwise it returns Missing.
func (r *runtime) unreadAttribute(kind *class, v eval.Value, name string) eval.Value {
	m := r.m
	if kind.open != nil {
		u := m.Part(m.Part(kind.open, v), name)
		u.Host = &method{self: v}
		return u
	}
	for _, c := range kind.mro {
		others, listed := m.Own(&c.Object, "__others__").(string)
		if listed && hasWord(others, name) || c.model && !c.builtin && !listed && !isDunder(name) {
			u := m.Part(m.Part(r.unreadModule("builtins"), v), name)
			u.What, u.Host = c.name+"."+name, &method{self: v}
			return u
		}
	}
	return eval.Missing
}

func hasWord(words, word string) bool {
	return strings.Contains(words, word) && slices.Contains(strings.Fields(words), word)
}

func (r *runtime) moduleFallback(mod *module, name string) eval.Value {
	m := r.m
	if hook, ok := m.Own(&mod.Object, "__getattr__").(*eval.Func); ok {
		return r.unlessAttributeError(func() eval.Value { return m.Invoke(hook, name) })
	}
	switch {
	case isDunder(name) && (!mod.model || name != "__version__"):
	case mod.model:
		if child := r.model(mod.name + "." + name); child != nil {
			return &child.Object
		}
		if submodules, _ := m.Own(&mod.Object, "__submodules__").(string); hasWord(submodules, name) {
			return &mod.Object
		}
		return m.Part(r.unreadModule(mod.name), name)
	case mod.starred != nil && r.find(r.packageDirs(&mod.Object), mod.name+"."+name).form == absent:
		return m.Derive(eval.Any, mod.starred...)
	}
	return eval.Missing
}

// unlessAttributeError returns the result of get, or Missing where it fails.
func (r *runtime) unlessAttributeError(get func() eval.Value) eval.Value {
	m := r.m
	var v eval.Value
	failures := len(m.Failures)
	thrown := m.Catch(func() { v = get() })
	if thrown.When == cond.False {
		return v
	}
	missed := m.And(thrown.When, m.Where(thrown.Value, func(e eval.Value) cond.Cond {
		return r.Catches(r.Global("AttributeError"), e)
	}))
	if thrown.When = m.And(thrown.When, missed.Not()); thrown.When == cond.False {
		m.Failures = m.Failures[:failures]
	}
	m.Rethrow(thrown)
	m.Resume(missed)
	return m.Narrow(m.Select(missed, eval.Missing, v))
}

func (r *runtime) superAttribute(s super, name string) eval.Value {
	kind, instance := r.classOf(s.self), s.self
	if c := asClass(s.self); c != nil && c.derives(s.after) {
		kind, instance = c, nil
	}
	rest := kind.mro[slices.Index(kind.mro, s.after)+1:]
	if kind.open != nil && name != "__new__" && name != "__setattr__" && len(rest) > 0 {
		rest = rest[:len(rest)-1] // the unread base comes before object
	}
	found := r.inherited(rest, name)
	switch {
	case found == eval.Missing && name == "__init_subclass__":
		return r.native("nothing")
	case name == "__new__":
		return r.unwrap(found)
	case name == "__init_subclass__":
		return r.newMethod(r.unwrap(found), s.self)
	}
	return r.m.OrElse(r.bindTo(found, instance, kind), func() eval.Value {
		if hook := r.special(s.self, "__unmodelled__"); hook != nil {
			return r.m.Invoke(hook, name)
		}
		return r.unreadAttribute(kind, s.self, name)
	})
}

// newSuper is super(), which without arguments looks at its caller.
func (r *runtime) newSuper(c *eval.Call) eval.Value {
	m, args, frame := r.m, c.Args, r.m.Frame
	for frame.Fn != nil && frame.Fn.Code.Arrow {
		frame = frame.Caller
	}
	if fn := frame.Fn; len(args) == 0 && fn != nil && len(fn.Code.Params) > 0 {
		args = []eval.Value{m.Lookup(m.Scope, "__class__"), m.Eval(fn.Code.Params[0].Target)}
	}
	return m.SplitAll(args, func(args []eval.Value) eval.Value {
		if len(args) != 2 || asClass(args[0]) == nil || isUnknown(args[1]) {
			return m.Derive(eval.Any, args...)
		}
		return super{asClass(args[0]), args[1]}
	})
}

// SetMember implements [eval.Language].
func (r *runtime) SetMember(v eval.Value, name string, value eval.Value) {
	if hook := r.special(v, "__setattr__"); hook != nil && value != eval.Missing {
		r.m.Invoke(hook, name, value)
	} else {
		r.setAttribute(v, name, value)
	}
}

// setAttribute is object.__setattr__.
func (r *runtime) setAttribute(v, name, value eval.Value) {
	m := r.m
	if c := asClass(v); c != nil && c.builtin && r.unfinished == nil {
		r.throw("TypeError")
		return
	}
	if text, ok := name.(string); ok && !isUnknown(v) && value != eval.Missing {
		if descriptor, ok := r.inherited(r.classOf(v).mro, text).(*eval.Object); ok {
			if set := r.special(descriptor, "__set__"); set != nil {
				m.Invoke(set, v, value)
				return
			}
		}
	}
	if u, ok := v.(*eval.Unknown); ok {
		r.storeIn(u, value)
	} else if r.m.Guards > 0 && r.inherited(r.classOf(v).mro, "__slots__") != eval.Missing {
		r.mayFail()
	}
	switch attributes := r.attributes(v, true); {
	case name == "__class__" && attributes != nil && asClass(value) != nil && asClass(value).layout == r.classOf(v).layout:
		eval.Fields(v).Proto = asClass(value)
	case name == "__dict__" && attributes != nil:
		m.Clear(attributes)
		r.update(r.view(attributes), value)
	case attributes != nil:
		m.Set(attributes, name, value)
	default:
		r.throw("AttributeError")
	}
}

// probe is getattr, which yields Missing for an attribute that is not there.
func (r *runtime) probe(v, name eval.Value) eval.Value {
	m := r.m
	return m.SplitAll([]eval.Value{v, name}, func(a []eval.Value) eval.Value {
		name, known := unbox(a[1]).(string)
		if !known {
			return m.Select(m.Maybe(a...), m.Derive(eval.Any, a...), eval.Missing)
		}
		found := r.unlessAttributeError(func() eval.Value { return r.attribute(a[0], name) })
		if mod := moduleOf(a[0]); mod != nil && mod.model && !r.inModel() {
			if has, known := r.offers(mod.name, name); known {
				return m.Select(cond.Of(has), found, eval.Missing)
			}
			return m.Select(m.Ask(m.Part(r.unreadModule(mod.name), name), exists{}), found, eval.Missing)
		} else if u, ok := found.(*eval.Unknown); ok && u.Name == name && mod == nil && !r.stores(a[0], name) {
			return m.Select(m.Ask(u, exists{}), u, eval.Missing)
		}
		if hook := r.special(a[0], "__unmodelled__"); found == eval.Missing && hook != nil && !r.inModel() && r.sdkMentions(name) {
			return m.Invoke(hook, name)
		}
		return found
	})
}

func (r *runtime) stores(v eval.Value, name string) bool {
	attributes := r.attributes(v, false)
	return attributes != nil && r.m.Own(attributes, name) != eval.Missing
}
