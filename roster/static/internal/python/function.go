package python

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// defaults is the Host of a function that has any: a value, or nil, for each
// parameter.
type defaults []eval.Value

// A method is the Host of a function that is bound to its first argument.
type method struct{ function, self eval.Value }

func (r *runtime) newFunction(code *ir.Func) *eval.Func {
	m := r.m
	f := m.NewFunc(code)
	if !code.Arrow {
		f.Scope = enclosing(f.Scope)
	}
	var values defaults
	for i, param := range code.Params {
		if param.Default != nil {
			if values == nil {
				values = make(defaults, len(code.Params))
				f.Host = values
			}
			values[i] = m.Eval(param.Default)
		}
	}
	if m.Guards > 0 && !r.inModel() && !globals(m.Scope).postponed {
		r.lookUpAnnotations(f)
	}
	// Annotations are evaluated on first use, unless the next round could change them.
	if m.Frame.InLoop() && !r.inModel() && len(code.Params) > 0 {
		r.functionAttribute(f, "__annotations__")
	}
	return f
}

func (r *runtime) newMethod(function, self eval.Value) *eval.Func {
	f := r.m.NewNative("", nil)
	f.Proto, f.Host = r.methodClass, &method{function, self}
	return f
}

// redirect returns a call of fn with the arguments of c.
func redirect(c *eval.Call, fn eval.Value) *eval.Call {
	other := *c
	other.Fn = fn
	return &other
}

// prepend returns a call of fn with first and then the arguments of c.
func (r *runtime) prepend(fn, first eval.Value, c *eval.Call) *eval.Call {
	other := redirect(c, fn)
	other.Args = slices.Concat([]eval.Value{first}, c.Args)
	if c.Spread != nil {
		other.Spread = slices.Concat(eval.Certain(first), c.Spread)
	}
	return other
}

// Call implements [eval.Language].
func (r *runtime) Call(c *eval.Call) eval.Value {
	switch f := c.Fn.(type) {
	case *eval.Unknown:
		return r.callUnknown(f, c)
	case *eval.Func:
		switch bound, isBound := f.Host.(*method); {
		case isBound:
			return r.m.Call(r.prepend(bound.function, bound.self, c))
		case f.Native != nil:
			return f.Native(c)
		case f.Code.Generator:
			return r.newGenerator(f, c)
		case f.Code.Async:
			return r.newCoroutine(f, c)
		}
		return r.enter(f, c, nil)
	}
	kind := asClass(c.Fn)
	if kind != nil && kind.Proto == r.typeClass {
		return r.construct(kind, c)
	}
	if call := r.special(c.Fn, "__call__"); call != nil {
		return r.m.Call(redirect(c, call))
	}
	if open := r.classOf(c.Fn).open; open != nil {
		return r.callUnknown(open, c)
	}
	return r.throw("TypeError")
}

// enter runs the body of f, whose yields go to yield.
func (r *runtime) enter(f *eval.Func, c *eval.Call, yield func(eval.Value)) eval.Value {
	m := r.m
	return m.Enter(f, c, func() {
		if yield != nil {
			m.Frame.Host = yield
		}
		if f.Code.Arrow {
			m.Scope.Host = comprehension{}
		}
		if fits := r.bindArguments(f, c); !fits && f.File.Model {
			// The real function may take more than its model does.
			u := m.NewUnknown("a call of %s that is not understood", f.Name)
			if yield != nil {
				m.ForEach(m.Elements(u), yield)
			}
			m.Return(r.callUnknown(u, c))
		} else if !fits {
			r.throw("TypeError")
		}
	})
}

// declareLocals puts a scope behind that of the running function, so that one of its
// variables that has no value is not looked for further out.
func (r *runtime) declareLocals(names string) {
	if r.inModel() {
		return
	}
	r.m.Spend(len(names) / 2)
	behind := r.m.NewScope(r.m.Scope.Parent)
	unbound := &eval.Lazy{Get: func() eval.Value { return r.undefined("a variable that has no value yet") }}
	for name := range strings.FieldsSeq(names) {
		behind.Put(name, unbound)
	}
	behind.Host, r.m.Scope.Parent = unboundLocals{}, behind
}

// keywords returns the keyword arguments of c. An entry with an Unknown key
// stands for any number.
func (r *runtime) keywords(c *eval.Call) []eval.Entry {
	entries := make([]eval.Entry, 0, len(c.Named))
	for _, arg := range c.Named {
		if arg.Name != "" {
			entries = append(entries, eval.Entry{Key: arg.Name, Value: arg.Value})
			continue
		}
		spread, ok := arg.Value.(*eval.Object)
		if !ok || spread.Proto != r.dictClass || spread.Host != nil {
			spread = r.newDict()
			r.update(spread, arg.Value)
		}
		entries = append(entries, r.m.Entries(spread)...)
	}
	return entries
}

// bindArguments puts the arguments of c into the current scope, and reports
// false if they certainly do not fit.
func (r *runtime) bindArguments(f *eval.Func, c *eval.Call) bool {
	m, params := r.m, f.Code.Params
	values, _ := f.Host.(defaults)
	m.Scope.Reserve(len(params) + 2) // most functions have a few variables of their own
	keywords, position, fits := r.keywords(c), 0, true
	for i, param := range params {
		name, v := param.Target.(*ir.Name).Name, eval.Missing
		switch param.Kind {
		case ir.Rest:
			v, position = r.newTuple(m.Slice(c.Items(), position)), len(c.Args)
		case ir.KeywordRest:
			v, keywords = r.putAll(r.newDict(), keywords), nil
		case ir.Positional, ir.PositionOnly:
			if c.Spread != nil {
				v = m.Element(c.Spread, position)
			} else if position < len(c.Args) {
				v = c.Args[position]
			}
			position++
		}
		if len(keywords) > 0 && (param.Kind == ir.Positional || param.Kind == ir.KeywordOnly) {
			v, keywords = r.takeKeyword(keywords, name, v)
		}
		if has := m.Has(v); has != cond.True && values != nil && values[i] != nil {
			v = m.Select(has, v, values[i])
		} else if has != cond.True {
			v, fits = m.Select(has, v, m.Derive(eval.Any)), fits && has != cond.False
		}
		m.Scope.Put(name, m.Narrow(v))
	}
	return fits && (position >= len(c.Args) || c.Spread != nil) &&
		!slices.ContainsFunc(keywords, func(e eval.Entry) bool { return e.When == cond.True && !isUnknown(e.Key) })
}

// takeKeyword returns the keyword argument for name, or else v, and the others.
func (r *runtime) takeKeyword(keywords []eval.Entry, name string, v eval.Value) (eval.Value, []eval.Entry) {
	m := r.m
	m.Spend(len(keywords) / 8)
	for i, e := range keywords {
		if e.Key == name {
			if m.Has(v) == cond.True && e.When == cond.True {
				return v, keywords // it is given twice, and so left over
			}
			return m.Select(e.When, e.Value, v), slices.Delete(keywords, i, i+1)
		}
	}
	for _, e := range keywords {
		if key, ok := e.Key.(*eval.Unknown); ok {
			v = m.Select(m.And(m.And(e.When, m.Has(v).Not()), m.Ask(key, name)), m.Derive(eval.Any, key, e.Value), v)
		}
	}
	return v, keywords
}

// functionAttribute returns an attribute that is not stored, or nil.
func (r *runtime) functionAttribute(f *eval.Func, name string) eval.Value {
	m := r.m
	if bound, ok := f.Host.(*method); ok {
		switch name {
		case "__self__":
			return bound.self
		case "__func__":
			return bound.function
		case "__doc__", "__module__":
			return m.Member(bound.function, name)
		}
		return nil
	}
	var compute func() eval.Value
	switch {
	case name == "__name__" && f.Code == nil:
		compute = func() eval.Value { return m.NewUnknown("the name of a built-in function") }
	case name == "__name__" || name == "__qualname__" && f.Scope != nil && f.Scope.Parent == nil:
		compute = func() eval.Value { return f.Name }
	case name == "__qualname__":
		compute = func() eval.Value { return m.NewUnknown("the qualified name of %s", f.Name) }
	case name == "__doc__" && (f.Code == nil || f.File.Model):
		compute = func() eval.Value { return m.NewUnknown("the docstring of %s", f.Name) }
	case f.Code == nil:
		return nil
	case name == "__annotations__" && f.File.Model:
		compute = func() eval.Value { return m.NewUnknown("the annotations of %s", f.Name) }
	case name == "__doc__" && f.Code.Doc == nil:
		compute = func() eval.Value { return eval.Null }
	case name == "__doc__":
		compute = func() eval.Value { return r.docstring(f.Code.Doc.Value) }
	case name == "__module__":
		compute = func() eval.Value { return globals(f.Scope).name }
	case name == "__globals__":
		return r.view(&globals(f.Scope).Object)
	case name == "__annotations__":
		compute = func() eval.Value { return r.annotate(&f.Object, f.File, signatureAnnotations(f)) }
	case name == "__code__" || name == "__defaults__" || name == "__kwdefaults__" || name == "__closure__":
		return m.NewUnknown("a function's %s", name)
	default:
		return nil
	}
	return m.OrElse(m.Own(&f.Object, name), compute)
}

// docstring returns a docstring as the compiler keeps it, which from Python 3.13
// is without its indentation.
func (r *runtime) docstring(v eval.Value) eval.Value {
	text, ok := v.(string)
	switch minor, known := r.minorVersion(); {
	case ok && r.optimization() > 1:
		return eval.Null
	case !ok || known && minor < 13:
		return v
	case !known && unindent(text) != text:
		return r.m.NewUnknown("the version of Python")
	}
	return unindent(text)
}

// parameters returns the name, kind and default of each parameter of a function.
// A parameter without a default has only the first two.
func (r *runtime) parameters(v eval.Value) eval.Value {
	f, ok := v.(*eval.Func)
	if !ok || f.Code == nil || f.File.Model {
		return r.m.NewUnknown("the signature of a built-in function")
	}
	values, _ := f.Host.(defaults)
	list := r.m.NewList(nil)
	for i, param := range f.Code.Params {
		kind := slices.Index([]ir.ParamKind{ir.PositionOnly, ir.Positional, ir.Rest, ir.KeywordOnly, ir.KeywordRest}, param.Kind)
		parts := []eval.Value{param.Target.(*ir.Name).Name, kind}
		if values != nil && values[i] != nil {
			parts = append(parts, values[i])
		}
		r.m.Append(list, eval.Item{Value: r.m.ListOf(parts...)})
	}
	return list
}

// unindent removes the margin of all lines but the first, and that line's own.
func unindent(text string) string {
	lines := strings.Split(expandTabs(text), "\n")
	margin := len(text) * tabWidth
	for _, line := range lines[1:] {
		if content := strings.TrimLeft(line, " "); content != "" {
			margin = min(margin, len(line)-len(content))
		}
	}
	for i, line := range lines[1:] {
		lines[i+1] = line[min(margin, len(line)):]
	}
	lines[0] = strings.TrimLeft(lines[0], " ")
	return strings.Join(lines, "\n")
}
