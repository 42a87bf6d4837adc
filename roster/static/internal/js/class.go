package js

import (
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// A class is what a constructor needs beyond its function.
type class struct {
	fn       *eval.Func
	explicit bool // it has a constructor of its own
	derived  bool
	fields   []field
}

type field struct {
	key  value // nil for a static block
	init *eval.Func
}

var emptyFunction = &ir.Func{Body: &ir.Block{}}

func (r *runtime) class(e *ir.Class) value {
	if model := r.modelOfClass(e); model != nil {
		return model
	}
	outer := r.m.Scope
	r.m.Scope = r.m.NewScope(outer)
	defer func() { r.m.Scope = outer }()

	k, code, proto := &class{derived: len(e.Bases) > 0}, emptyFunction, r.newObject()
	for _, f := range e.Fields {
		if isConstructor(f) {
			code, k.explicit = f.Value.(*ir.Func), true
		}
	}
	k.fn = r.newFunction(code, proto)
	k.fn.Name, k.fn.Host.(*closure).class = e.Name, k
	if k.derived {
		k.fn.Proto = r.m.Eval(e.Bases[0].Value)
		proto.Proto = r.m.Member(k.fn.Proto, "prototype")
	}
	if e.Recursive {
		r.m.Scope.Put(e.Name, k.fn)
	}
	r.define(&k.fn.Object, "prototype", proto, true)
	r.define(proto, "constructor", k.fn, true)

	var statics []field
	for _, f := range e.Fields {
		home, fields := proto, &k.fields
		if f.Static {
			home, fields = &k.fn.Object, &statics
		}
		if f.Kind == ir.Data {
			data := field{init: r.newFunction(f.Value.(*ir.Func), home)}
			if f.Key != nil {
				data.key = r.evalKey(f.Key)
			}
			*fields = append(*fields, data)
		} else if !isConstructor(f) {
			r.defineMethod(home, f, true)
		}
	}
	r.initFields(k.fn, statics)
	return k.fn
}

func methodName(f ir.Field) string {
	key, _ := f.Key.(*ir.Const)
	if key == nil || f.Kind != ir.Method || f.Static {
		return ""
	}
	name, _ := key.Value.(string)
	return name
}

func isConstructor(f ir.Field) bool { return methodName(f) == "constructor" }

func (r *runtime) defineMethod(home *eval.Object, f ir.Field, hidden bool) {
	key := r.evalKey(f.Key)
	var v value = r.newFunction(f.Value.(*ir.Func), home)
	switch f.Kind {
	case ir.Getter:
		v = &accessor{get: v}
	case ir.Setter:
		v = &accessor{set: v}
	}
	r.define(home, key, v, hidden)
}

func (r *runtime) initFields(this value, fields []field) {
	r.m.Each(this, func(this value) {
		for _, f := range fields {
			if v := r.callOn(f.init, this); f.key != nil && eval.Fields(this) != nil {
				r.define(eval.Fields(this), f.key, v, false)
			}
		}
	})
}

func (r *runtime) initialiseClass(k *class, c *eval.Call, newTarget value) value {
	switch {
	case !k.derived:
		r.initFields(c.This, k.fields)
	case !k.explicit:
		return r.initialiseBase(k, c, newTarget)
	}
	return r.enter(k.fn, c, newTarget)
}

func (r *runtime) initialiseBase(k *class, c *eval.Call, newTarget value) value {
	c.New = true
	this := r.m.Split(r.protoOf(k.fn), func(base value) value { return r.initialise(base, c, newTarget) })
	r.initFields(this, k.fields)
	return this
}

func (r *runtime) superCall(c *eval.Call) value {
	a := r.activation()
	if a.closure != nil && a.closure.class != nil {
		this := r.initialiseBase(a.closure.class, c, a.newTarget)
		a.this = r.m.Select(r.m.PC(), this, a.this)
	}
	return a.this
}

func (r *runtime) superMember(key value) value {
	a := r.activation()
	if a.closure == nil || a.closure.home == nil || a.closure.home.Proto == nil {
		return undefined
	}
	return r.m.Split(key, func(key value) value {
		return r.resolve(r.lookup(r.m.Narrow(a.closure.home.Proto), r.key(key), a.this), a.this)
	})
}
