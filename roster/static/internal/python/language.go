package python

import (
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/pyparse"
)

type (
	bytes    string
	ellipsis struct{}
	// comprehension is the Host of a scope that := does not bind in.
	comprehension struct{}
	// unboundLocals is that of the scope that [runtime.declareLocals] adds.
	unboundLocals struct{}
)

func isUnknown(v eval.Value) bool {
	_, ok := v.(*eval.Unknown)
	return ok
}

func (r *runtime) inModel() bool { return r.m.Frame != nil && r.m.Frame.File.Model }

// Global implements [eval.Language].
func (r *runtime) Global(name string) eval.Value {
	m := r.m
	if name == "native" && r.inModel() {
		return nativeModule{}
	}
	if v := m.Own(&r.builtins.Object, name); v != eval.Missing {
		return v
	}
	if starred := globals(m.Scope).starred; starred != nil && !otherBuiltins[name] {
		u := m.Derive(eval.Any, starred...)
		u.Name = name
		return u
	}
	if otherBuiltins[name] {
		u := m.Part(r.unreadModule("builtins"), name)
		u.Inert = name == "id" || name == "hash"
		return u
	}
	return r.undefined("the undefined name " + name)
}

// undefined does not simply throw, since most such reads lie on paths that only
// widening has made.
func (r *runtime) undefined(what string) eval.Value {
	u := r.m.NewUnknown("%s", what)
	r.mayFail(u)
	return u
}

var otherBuiltins = setOf("aiter anext ascii bin breakpoint bytearray compile complex divmod hash help hex id input memoryview oct pow round")

// Truthy implements [eval.Language].
func (r *runtime) Truthy(v eval.Value) cond.Cond {
	switch v := unbox(v).(type) {
	case ir.Null, ir.Undefined:
		return cond.False
	case string, bytes, int, float64:
		return cond.Of(v != "" && v != bytes("") && v != 0 && v != 0.0)
	case *eval.Unknown:
		return r.m.Truth(v)
	case *eval.List:
		return r.nonEmpty(r.m.Items(v))
	case *eval.Object:
		c := r.classOf(v)
		if c.builtin && (c.layout == mapping || c.layout == hashed || c == r.viewClass) {
			return r.nonEmpty(r.inAnyOrder(v))
		}
		for _, name := range []string{"__bool__", "__len__"} {
			if method := r.special(v, name); method != nil {
				return r.m.Truth(r.m.Invoke(method))
			}
		}
		if c.open != nil {
			return r.m.Truth(r.m.Part(c.open, v))
		}
	}
	return cond.True
}

func (r *runtime) nonEmpty(items []eval.Item) cond.Cond {
	some := cond.False
	for _, it := range items {
		if it.Many {
			return r.m.Truth(r.m.Len(items, integer))
		}
		if some = r.m.Either(some, it.When); some == cond.True {
			break
		}
	}
	return some
}

func integer(n int) eval.Value { return n }

// Eval implements [eval.Language].
func (r *runtime) Eval(e ir.Expr) eval.Value {
	m := r.m
	switch e := e.(type) {
	case *ir.List:
		if e.Kind == ir.Set {
			return r.fillSet(m.NewObject(r.setClass), m.EvalItems(e.Items))
		}
		return r.newTuple(m.EvalItems(e.Items))
	case *ir.Object:
		dict := r.newDict()
		dict.Reserve(len(e.Fields))
		for _, field := range e.Fields {
			if field.Key == nil {
				r.update(dict, m.Eval(field.Value))
			} else {
				r.put(dict, m.Eval(field.Key), m.Eval(field.Value))
			}
		}
		return dict
	case *ir.Func:
		return r.newFunction(e)
	case *ir.Class:
		return r.defineClass(e)
	case *ir.Await:
		return r.await(m.Eval(e.X))
	case *ir.Yield:
		return r.yield(e)
	case *ir.Intrinsic:
		args := make([]eval.Value, len(e.Args))
		for i, arg := range e.Args {
			args[i] = m.Eval(arg)
		}
		if !m.Running() {
			return eval.Null
		}
		return r.intrinsic(e, args)
	}
	return m.NewUnknown("an expression that is not understood")
}

func (r *runtime) intrinsic(e *ir.Intrinsic, args []eval.Value) eval.Value {
	m := r.m
	text := func(i int) string { return args[i].(string) }
	switch e.Name {
	case pyparse.Import:
		m.At(e.Pos)
		r.importModule(text(0))
		return r.importModule(topLevel(text(0)))
	case pyparse.ImportAs:
		m.At(e.Pos)
		return r.importModule(text(0))
	case pyparse.ImportFrom:
		if m.At(e.Pos); text(0) == "__future__" && text(1) == "annotations" {
			globals(m.Scope).postponed = true
		}
		return r.importFrom(r.absolute(text(0), m.Scope), text(1))
	case pyparse.ImportAll:
		m.At(e.Pos)
		r.importAll(r.absolute(text(0), m.Scope))
	case pyparse.Locals:
		r.declareLocals(text(0))
	case pyparse.Delete:
		m.Bind(&ir.Name{Name: text(0)}, eval.Missing, true)
	case pyparse.DeleteAttr:
		m.SetMember(args[0], text(1), eval.Missing)
	case pyparse.DeleteItem:
		m.Send(args[0], "__delitem__", args[1])
	case pyparse.Unary:
		if method := r.special(args[1], unaryMethods[text(0)]); method != nil {
			return m.Invoke(method)
		} else if text(0) == "~" {
			return m.Binary("-", -1, args[1], false)
		}
		return m.Binary(text(0), 0, args[1], false)
	case pyparse.Iterable:
		return m.Split(args[0], func(v eval.Value) eval.Value {
			if kind := r.classOf(v); m.Guards > 0 && !r.inModel() && (kind == r.dictClass || kind == r.setClass || kind == r.viewClass) {
				return r.callModel("_syntax", "watch", v)
			}
			return r.iterable(v)
		})
	case pyparse.Unpack:
		return r.unpackable(args[0], args[1].(int), args[2] == true)
	case pyparse.Slice:
		return m.Invoke(&r.sliceClass.Object, args...)
	case pyparse.Format:
		return r.format(args[0], text(1), args[2])
	case pyparse.Bytes:
		if text, ok := args[0].(string); ok && isASCII(text) {
			return bytes(text)
		}
		return m.NewUnknown("binary data")
	case pyparse.Ellipsis:
		return ellipsis{}
	case pyparse.Opaque:
		return m.NewUnknown("%s", text(0))
	case pyparse.Collect:
		if text(0) == "list" {
			return r.listOf(args[1])
		}
		return m.Invoke(r.Global(text(0)), args[1])
	default:
		return r.callModel("_syntax", strings.ReplaceAll(e.Name, " ", "_"), args...)
	}
	return eval.Null
}

var unaryMethods = map[string]string{"+": "__pos__", "-": "__neg__", "~": "__invert__"}

// unpackable returns the elements of v, and throws unless there are count of them or,
// with more set, at least as many.
func (r *runtime) unpackable(v eval.Value, count int, more bool) eval.Value {
	m := r.m
	return m.Split(v, func(v eval.Value) eval.Value {
		if isUnknown(v) {
			r.mayFail(v)
			return v
		}
		list, ok := v.(*eval.List)
		if !ok {
			list = r.listOf(v)
		}
		if values, exact := eval.Exact(m.Items(list)); !exact {
			r.mayFail(m.Widen(eval.Any, m.Items(list)))
		} else if len(values) < count || len(values) > count && !more {
			return r.throw("ValueError")
		}
		return list
	})
}

// Exec implements [eval.Language].
func (r *runtime) Exec(s ir.Stmt) {
	scope := r.m.Scope
	switch s := s.(type) {
	case *ir.With:
		r.with(s)
	case *ir.Annotate:
		if c, ok := scope.Host.(*class); ok && !r.inModel() {
			c.annotations = append(c.annotations, annotation{s.Name, s.Type, r.m.PC(), scope})
		}
	case *ir.Outer:
		for _, name := range s.Names {
			if owner := r.owner(name, s.Global); owner != scope {
				scope.Put(name, eval.Link{Scope: owner, Name: name})
			}
		}
	}
}

// owner returns the scope that a global or nonlocal statement, or the := of a
// comprehension, binds a name in.
func (r *runtime) owner(name string, global bool) *eval.Scope {
	scope := r.m.Scope
	if global || scope.Parent == nil {
		return globals(scope).Scope
	}
	if scope.Host == (comprehension{}) {
		for scope.Host == (comprehension{}) {
			scope = scope.Parent
		}
		return scope
	}
	if scope.Parent.Host == (unboundLocals{}) {
		scope = scope.Parent
	}
	for outer := scope.Parent; outer.Parent != nil; outer = outer.Parent {
		if r.m.Own(&outer.Object, name) != eval.Missing {
			return outer
		}
	}
	return scope.Parent
}

// Unpack implements [eval.Language]. Python has no such pattern.
func (r *runtime) Unpack(*ir.Object, eval.Value, bool) {}

// anyItem says when test holds of some item.
func (r *runtime) anyItem(items []eval.Item, test func(eval.Value) cond.Cond) cond.Cond {
	m, some := r.m, cond.False
	m.Descend()
	defer m.Ascend()
	for _, it := range items {
		m.Spend(1)
		holds := m.And(it.When, m.Where(m.Narrow(it.Value), test))
		if it.Many && holds != cond.False {
			holds = m.And(holds, m.Maybe(it.Value))
		}
		if some = m.Either(some, holds); some == cond.True {
			break
		}
	}
	return some
}
