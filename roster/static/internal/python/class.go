package python

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

const maxAncestors = 200

// A layout says how the instances of a class are held.
type layout uint8

const (
	plain    layout = iota // an Object whose entries are its attributes
	mapping                // an Object whose entries are its content
	hashed                 // likewise, with true for each member
	sequence               // a List
	scalar                 // a Go value or, for a subclass, an Object with a box
)

// A class is the Host of its scope, whose Object is the class as a value. It is
// also the Proto of its instances.
type class struct {
	*eval.Scope
	name        string
	bases       []*class
	mro         []*class
	layout      layout
	annotations []annotation
	subclasses  *eval.List
	// open is a base that was not read, of this class or of an ancestor.
	open *eval.Unknown
	// ignored is a special method, of this class or of an ancestor, that is never called.
	ignored string
	// A model may lack attributes that the real class has, unless it is builtin.
	model, builtin bool
}

type annotation struct {
	name  string
	expr  ir.Expr
	when  cond.Cond
	scope *eval.Scope
}

// A box is the Host of an instance of a subclass of str, int or float.
type box struct{ value eval.Value }

func unbox(v eval.Value) eval.Value {
	if o, ok := v.(*eval.Object); ok {
		if b, ok := o.Host.(box); ok {
			return b.value
		}
	}
	return v
}

func asClass(v eval.Value) *class {
	if o, ok := v.(*eval.Object); ok {
		c, _ := o.Host.(*class)
		return c
	}
	return nil
}

func (c *class) derives(base *class) bool { return slices.Contains(c.mro, base) }

// builtinClasses are those that Go code makes instances of. The model of
// builtins gives them their methods.
type builtinClasses struct {
	objectClass, typeClass, noneClass, boolClass, intClass, floatClass, strClass, bytesClass *class
	listClass, tupleClass, dictClass, setClass, frozenClass, sliceClass                      *class
	functionClass, methodClass, moduleClass, generatorClass, coroutineClass, viewClass       *class

	// unfinished holds them until their methods are defined, and is nil after that.
	unfinished map[string]*class
}

func (r *runtime) makeBuiltinClasses() {
	r.unfinished = map[string]*class{}
	for _, b := range []struct {
		class  **class
		name   string
		layout layout
	}{
		{&r.objectClass, "object", plain}, {&r.typeClass, "type", plain}, {&r.noneClass, "NoneType", plain},
		{&r.intClass, "int", scalar}, {&r.boolClass, "bool", scalar}, {&r.floatClass, "float", scalar},
		{&r.strClass, "str", scalar}, {&r.bytesClass, "bytes", scalar}, {&r.listClass, "list", sequence},
		{&r.tupleClass, "tuple", sequence}, {&r.dictClass, "dict", mapping}, {&r.setClass, "set", hashed},
		{&r.frozenClass, "frozenset", hashed}, {&r.sliceClass, "slice", plain}, {&r.functionClass, "function", plain},
		{&r.methodClass, "method", plain}, {&r.moduleClass, "module", plain}, {&r.generatorClass, "generator", plain},
		{&r.coroutineClass, "coroutine", plain}, {&r.viewClass, "view", plain},
	} {
		c := r.newClass(b.name, nil)
		c.layout, c.mro = b.layout, []*class{c}
		*b.class, r.unfinished[b.name] = c, c
	}
	for _, c := range r.unfinished {
		c.Proto = r.typeClass
	}
}

func (r *runtime) newClass(name string, parent *eval.Scope) *class {
	c := &class{Scope: r.m.NewScope(parent), name: name, subclasses: r.m.NewList(nil)}
	c.Host = c
	return c
}

// classOf returns the class of a value that is not vague.
func (r *runtime) classOf(v eval.Value) *class {
	if o := eval.Fields(v); o != nil && o.Proto != nil {
		return o.Proto.(*class)
	}
	switch v := v.(type) {
	case string:
		return r.strClass
	case int:
		return r.intClass
	case bool:
		return r.boolClass
	case float64:
		return r.floatClass
	case bytes:
		return r.bytesClass
	case ir.Null, ir.Undefined:
		return r.noneClass
	case *eval.Func:
		return r.functionClass
	case *eval.List:
		if v.Kind == ir.Tuple {
			return r.tupleClass
		}
		return r.listClass
	}
	return r.objectClass
}

func (r *runtime) defineClass(e *ir.Class) eval.Value {
	m := r.m
	header := &eval.Call{}
	m.EvalArgs(header, e.Bases)
	m.At(e.Pos)
	return m.SplitAll(header.Args, func(bases []eval.Value) eval.Value {
		outer := m.Scope
		cell := m.NewScope(enclosing(outer))
		c := r.unfinished[e.Name]
		if delete(r.unfinished, e.Name); c == nil {
			c = r.newClass(e.Name, cell)
		}
		c.Parent, c.model, c.builtin = cell, r.inModel(), r.unfinished != nil
		if c.model && m.Own(&globals(outer).Object, "__exact__") == true {
			c.Put("__others__", "")
		}
		c.Put("__module__", m.Own(&globals(outer).Object, "__name__"))
		c.Put("__doc__", eval.Null)
		cell.Put("__class__", &c.Object)
		m.Scope = c.Scope
		m.Body(e.Body)
		m.Scope = outer
		m.Each(m.Own(&c.Object, "__doc__"), func(doc eval.Value) { m.Set(&c.Object, "__doc__", r.docstring(doc)) })
		made := r.finishClass(c, slices.Clone(bases), header.Named)
		cell.Put("__class__", made)
		return made
	})
}

// enclosing returns the scope that code defined in scope sees, which is never
// the body of a class.
func enclosing(scope *eval.Scope) *eval.Scope {
	if _, ok := scope.Host.(*class); ok {
		return scope.Parent
	}
	return scope
}

// finishClass hands a class whose body has run to its metaclass.
func (r *runtime) finishClass(c *class, bases []eval.Value, named []eval.Named) eval.Value {
	m, meta := r.m, r.typeClass
	if i := slices.IndexFunc(named, func(n eval.Named) bool { return n.Name == "metaclass" }); i >= 0 {
		if given := asClass(named[i].Value); given != nil {
			meta = given
		} else {
			c.open = m.Derive(eval.Any, named[i].Value)
		}
		named = slices.Delete(slices.Clone(named), i, i+1)
	}
	for i, base := range bases {
		if alias, ok := base.(*eval.Object); ok && asClass(base) == nil {
			bases[i] = m.Own(alias, "__origin__")
		}
		if base := asClass(bases[i]); base != nil && base.Proto.(*class).derives(meta) {
			meta = base.Proto.(*class)
		}
	}
	if meta == r.typeClass {
		return r.makeClass(c, meta, bases, named)
	}
	namespace := r.newDict()
	r.update(namespace, r.view(&c.Object))
	extraOf(namespace).body = c
	if c.annotations != nil && !meta.model {
		m.Set(namespace, "__annotations__", r.classAnnotations(c))
	}
	return r.construct(meta, &eval.Call{Args: []eval.Value{c.name, r.newTuple(eval.Certain(bases...)), namespace}, Named: named})
}

// newType is type.__new__.
func (r *runtime) newType(call *eval.Call) eval.Value {
	m := r.m
	meta := asClass(call.Arg(0))
	name, named := call.Arg(1).(string)
	bases, exact := eval.Exact(m.Elements(call.Arg(2)))
	if meta == nil || !named || !exact {
		return m.Derive(eval.Composite, call.Args...)
	}
	c := r.newClass(name, nil)
	c.Put("__doc__", eval.Null)
	c.Put("__module__", "")
	r.update(r.view(&c.Object), call.Arg(3))
	if namespace, ok := call.Arg(3).(*eval.Object); ok && r.isDict(namespace) && extraOf(namespace).body != nil {
		body := extraOf(namespace).body
		c.annotations, c.model = body.annotations, body.model
		body.Parent.Put("__class__", &c.Object)
	}
	for _, base := range bases {
		if base := asClass(base); base != nil && base.Proto.(*class).derives(meta) {
			meta = base.Proto.(*class)
		}
	}
	return r.makeClass(c, meta, bases, call.Named)
}

func (r *runtime) makeClass(c, meta *class, bases []eval.Value, named []eval.Named) eval.Value {
	m := r.m
	c.Proto = meta
	for _, v := range bases {
		base := asClass(v)
		if base == nil {
			c.open = m.Derive(eval.Any, v)
			if u, ok := v.(*eval.Unknown); ok {
				c.open.Traits = u.Traits
			}
			continue
		}
		c.bases, c.layout = append(c.bases, base), max(c.layout, base.layout)
		if c.open == nil {
			c.open = base.open
		}
		c.ignored = cmp.Or(c.ignored, base.ignored)
		m.Append(base.subclasses, eval.Item{Value: &c.Object})
	}
	if c.bases == nil && c != r.objectClass {
		c.bases = []*class{r.objectClass}
	}
	c.mro = linearize(c)
	if m.Spend(len(c.mro) * len(c.bases)); len(c.mro) > maxAncestors {
		return m.NewUnknown("a class with too many ancestors")
	}
	if c.builtin {
		return &c.Object
	}
	for _, e := range m.Entries(&c.Object) {
		if name, _ := e.Key.(string); !c.model && (neverCalled[name] || c.layout == scalar && boxOperators[name]) {
			c.ignored = name
		}
		if o, ok := e.Value.(*eval.Object); ok {
			if setName := r.special(o, "__set_name__"); setName != nil {
				m.Invoke(setName, &c.Object, e.Key)
			}
		}
	}
	if hook := r.inherited(c.mro[1:], "__init_subclass__"); m.Has(hook) == cond.True {
		m.Call(&eval.Call{Fn: r.unwrap(hook), Args: []eval.Value{&c.Object}, Named: named})
	}
	if c.open != nil && !c.open.System {
		r.handOver(c.open, &c.Object) // an unread base may keep a list of its subclasses
	}
	return &c.Object
}

// The special methods that the reader does not call, on any object or on one that
// is a string or a number.
var (
	neverCalled  = setOf("__delattr__ __getattribute__ __prepare__")
	boxOperators = setOf("__add__ __bool__ __contains__ __eq__ __ge__ __gt__ __hash__ __le__ __lt__ __mul__ __radd__ __sub__")
)

// unwrap returns the function of a class or static method, or else v.
func (r *runtime) unwrap(v eval.Value) eval.Value {
	if o, ok := v.(*eval.Object); ok {
		return r.m.OrElse(r.m.Own(o, "__func__"), func() eval.Value { return v })
	}
	return v
}

// linearize returns the method resolution order, by C3.
func linearize(c *class) []*class {
	if len(c.bases) == 1 {
		return slices.Concat([]*class{c}, c.bases[0].mro)
	}
	var lists [][]*class
	for _, base := range c.bases {
		lists = append(lists, base.mro)
	}
	lists, order := append(lists, c.bases), []*class{c}
	for len(order) <= maxAncestors {
		if lists = slices.DeleteFunc(lists, func(l []*class) bool { return len(l) == 0 }); len(lists) == 0 {
			break
		}
		// Where Python would refuse the class, the first head serves.
		next := lists[max(0, slices.IndexFunc(lists, func(candidate []*class) bool {
			return !slices.ContainsFunc(lists, func(l []*class) bool { return slices.Contains(l[1:], candidate[0]) })
		}))][0]
		order = append(order, next)
		for i, l := range lists {
			if l[0] == next {
				lists[i] = l[1:]
			}
		}
	}
	return order
}

// construct is type.__call__.
func (r *runtime) construct(c *class, call *eval.Call) eval.Value {
	m := r.m
	if c == r.typeClass && len(call.Args) == 1 {
		return m.Split(call.Args[0], r.typeOf)
	}
	if c.ignored != "" {
		m.Gap("the class " + c.name + " has " + c.ignored + ", which is not understood")
	}
	var made eval.Value
	if create := r.inherited(c.mro, "__new__"); create == eval.Value(r.natives["new"]) {
		made = r.allocate(c)
	} else {
		made = m.Call(r.prepend(r.unwrap(create), &c.Object, call))
	}
	return m.Split(made, func(instance eval.Value) eval.Value {
		if isUnknown(instance) || !r.classOf(instance).derives(c) {
			return instance
		}
		if init := r.special(instance, "__init__"); init != nil {
			// A model that does not understand its arguments makes nothing known.
			if result := m.Call(redirect(call, init)); isUnknown(result) && c.model {
				return result
			}
		} else if c.open != nil {
			r.callUnknown(r.unreadAttribute(c, instance, "__init__").(*eval.Unknown), call)
		} else if !c.model && len(call.Args)+len(r.keywords(call)) > 0 && r.inherited(c.mro[:len(c.mro)-1], "__new__") == eval.Missing {
			r.mayFail()
		}
		return instance
	})
}

func (r *runtime) allocate(c *class) eval.Value {
	if c.layout != sequence {
		return r.m.NewObject(c)
	}
	list := r.m.NewList(nil)
	list.Proto = c
	if c.derives(r.tupleClass) {
		list.Kind = ir.Tuple
	}
	return list
}

func (r *runtime) typeOf(v eval.Value) eval.Value {
	u, ok := v.(*eval.Unknown)
	switch {
	case !ok:
		return &r.classOf(v).Object
	case u.Type == eval.String:
		return &r.strClass.Object
	}
	return r.m.Part(u, "__class__")
}

// isInstance says when v, which is not a Choice, is an instance of kind.
func (r *runtime) isInstance(v, kind eval.Value) cond.Cond {
	m := r.m
	if kinds := r.members(kind); kinds != nil {
		return r.anyItem(kinds, func(kind eval.Value) cond.Cond { return r.isInstance(v, kind) })
	}
	u, vague := v.(*eval.Unknown)
	switch {
	case vague && u.Type == eval.String:
		v = ""
	case vague && u.Type == eval.Boolean:
		v = true
	case vague && u.Type == eval.Number && kind != &r.intClass.Object && kind != &r.floatClass.Object:
		v = 0
	case vague && qualifiedName(u) != "" && isOwnClass(kind):
		return cond.False
	case vague:
		return m.Ask(u, kind)
	}
	if c := asClass(kind); c != nil && c.Proto != r.typeClass && !r.classOf(v).derives(c) {
		if check := r.special(kind, "__instancecheck__"); check != nil {
			return m.Truth(m.Invoke(check, v))
		}
	}
	return r.isSubclass(r.classOf(v), kind)
}

// isOwnClass reports whether v is a class that the image's source defines, and that
// only its subclasses satisfy.
func isOwnClass(v eval.Value) bool {
	c := asClass(v)
	return c != nil && !c.model && !slices.ContainsFunc(c.bases, func(base *class) bool { return base.name == "Protocol" })
}

// members returns the classes of a tuple or a union, or nil.
func (r *runtime) members(kind eval.Value) []eval.Item {
	if o, ok := kind.(*eval.Object); ok && asClass(kind) == nil {
		kind = r.m.Own(o, "__args__")
	}
	if list, ok := kind.(*eval.List); ok {
		return append([]eval.Item{}, r.m.Items(list)...)
	}
	return nil
}

func (r *runtime) isSubclass(c *class, kind eval.Value) cond.Cond {
	if kinds := r.members(kind); kinds != nil {
		return r.anyItem(kinds, func(kind eval.Value) cond.Cond { return r.isSubclass(c, kind) })
	}
	base := asClass(kind)
	switch u, unread := kind.(*eval.Unknown); {
	case base != nil && c.derives(base):
		return cond.True
	case c.open != nil && (base == nil || base.model && base.layout == plain):
		return r.m.Ask(c.open, kind)
	case unread && (u.System || c.model):
		return r.m.Ask(u, c) // such as numbers.Real, or a base of the real class behind a model
	case base != nil && base.Proto != r.typeClass:
		if check := r.special(kind, "__subclasscheck__"); check != nil {
			return r.m.Truth(r.m.Invoke(check, &c.Object))
		}
	}
	return cond.False
}

func (r *runtime) classList(classes []*class) eval.Value {
	items := make([]eval.Item, len(classes))
	for i, c := range classes {
		items[i].Value = &c.Object
	}
	return r.newTuple(items)
}
