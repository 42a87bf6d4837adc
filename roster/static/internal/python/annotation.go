package python

import (
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/pyparse"
)

// expression parses an annotation that is written as a string.
func (p *Program) expression(text string) ir.Expr {
	e, ok := p.expressions[text]
	if !ok {
		e = &ir.Intrinsic{Name: pyparse.Opaque, Args: []ir.Expr{&ir.Const{Value: "an annotation that is no expression"}}}
		if file, err := pyparse.Parse("", []byte("return ("+text+"\n)")); err == nil && len(file.Body.List) == 1 {
			e = file.Body.List[0].(*ir.Return).X
		}
		p.expressions[text] = e
	}
	return e
}

func signatureAnnotations(f *eval.Func) []annotation {
	var all []annotation
	for _, param := range f.Code.Params {
		if param.Annotation != nil {
			all = append(all, annotation{name: param.Target.(*ir.Name).Name, expr: param.Annotation, scope: f.Scope})
		}
	}
	if f.Code.Returns != nil {
		all = append(all, annotation{name: "return", expr: f.Code.Returns, scope: f.Scope})
	}
	return all
}

// lookUpAnnotations fails where defining a function would, for a name that is missing.
func (r *runtime) lookUpAnnotations(f *eval.Func) {
	for _, a := range signatureAnnotations(f) {
		ir.Walk(a.expr, func(node any) {
			if name, ok := node.(*ir.Name); ok {
				r.m.Eval(name)
			}
		})
	}
}

func (r *runtime) classAnnotations(c *class) eval.Value {
	return r.m.OrElse(r.m.Own(&c.Object, "__annotations__"), func() eval.Value {
		if c.annotations == nil {
			return r.newDict()
		}
		return r.annotate(&c.Object, globals(c.annotations[0].scope).file, c.annotations)
	})
}

// A reference is the Host of an annotation that Python keeps as text.
type reference struct{ value eval.Value }

// evaluated returns what an annotation stands for.
func (r *runtime) evaluated(annotation eval.Value) eval.Value {
	ref, ok := hostOf(annotation).(reference)
	if !ok {
		return annotation
	} else if isUnknown(ref.value) && qualifiedName(ref.value) == "" {
		r.mayFail(ref.value)
	}
	return r.m.Narrow(ref.value)
}

// annotate evaluates annotations, and stores them in their owner.
func (r *runtime) annotate(owner *eval.Object, file *ir.File, all []annotation) eval.Value {
	m := r.m
	var dict *eval.Object
	// They belong to the definition, not to the paths that first ask for them.
	define := func() {
		dict = r.newDict()
		for _, a := range all {
			m.When(a.when, func() {
				v := r.evaluate(a.expr, file, a.scope)
				text, quoted := v.(string)
				if quoted {
					v = r.evaluate(r.expression(text), file, a.scope)
				}
				if quoted || globals(a.scope).postponed {
					u := m.NewUnknown("the text of an annotation")
					u.Type, u.Truthy, u.Host = eval.String, true, reference{v}
					v = u
				}
				m.Set(dict, a.name, v)
			})
		}
		m.Set(owner, "__annotations__", m.OrElse(m.Own(owner, "__annotations__"), func() eval.Value { return dict }))
	}
	m.Everywhere(func() { m.On(owner.Born(), define) })
	owner.Hide("__annotations__", true)
	return dict
}

// evaluate returns the value of an annotation, or an Unknown where it fails.
func (r *runtime) evaluate(e ir.Expr, file *ir.File, scope *eval.Scope) eval.Value {
	m := r.m
	code := &ir.Func{Body: &ir.Block{List: []ir.Stmt{&ir.Return{X: e}}}}
	var v eval.Value
	failures, guards := len(m.Failures), m.Guards
	m.Guards = 0
	thrown := m.Catch(func() { v = m.Enter(&eval.Func{Code: code, File: file, Scope: scope}, &eval.Call{}, func() {}) })
	m.Guards = guards
	if thrown.When == cond.False {
		return v
	}
	m.Resume(thrown.When)
	m.Failures = m.Failures[:failures]
	return m.Narrow(m.Select(thrown.When, m.NewUnknown("an annotation that cannot be evaluated"), v))
}
