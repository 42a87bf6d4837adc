package js

import (
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// A closure is the Host of a function that has source code.
type closure struct {
	lexical *activation  // of an arrow function
	home    *eval.Object // of a method, for super
	class   *class
}

// An activation is the Host of a frame. Arrow functions share it.
type activation struct {
	this, newTarget value
	call            *eval.Call
	closure         *closure
	yield           func(value) value // in a generator

	// At the top level of an ES module: its own exports, and those it waits for.
	exports *eval.Object
	imports []value
}

func (a *activation) arguments() []eval.Item {
	if a.call == nil {
		return nil
	}
	return append([]eval.Item(nil), a.call.Items()...)
}

func (r *runtime) activation() *activation { return r.m.Frame.Host.(*activation) }

func (r *runtime) newFunction(code *ir.Func, home *eval.Object) *eval.Func {
	fn, c := r.m.NewFunc(code), &closure{home: home}
	fn.Host = c
	if code.Arrow {
		c.lexical = r.activation()
	}
	return fn
}

// functionProperty makes on demand what every function has.
func (r *runtime) functionProperty(fn *eval.Func, key value) value {
	switch key {
	case "name":
		return fn.Name
	case "length":
		n := 0
		for ; fn.Code != nil && n < len(fn.Code.Params) && fn.Code.Params[n].Kind != ir.Rest; n++ {
			if _, optional := fn.Code.Params[n].Target.(*ir.Default); optional {
				break
			}
		}
		return number(n)
	case "prototype":
		if fn.Code == nil || fn.Code.Arrow {
			break
		}
		var proto *eval.Object
		r.m.Everywhere(func() {
			proto = r.newObject()
			r.define(proto, "constructor", fn, true)
			r.define(&fn.Object, key, proto, true)
		})
		return proto
	}
	return missing
}

func (r *runtime) callOn(fn, this value, args ...value) value {
	return r.m.Call(&eval.Call{Fn: fn, This: this, Args: args})
}

// callWith returns a call whose arguments are the elements of a list.
func (r *runtime) callWith(fn, this, list value) *eval.Call {
	c := &eval.Call{Fn: fn, This: this}
	if !eval.Nullish(list) {
		r.m.SetArgs(c, r.arrayLike(list))
	}
	return c
}

// Call implements [eval.Language].
func (r *runtime) Call(c *eval.Call) value {
	if c.New {
		return r.construct(c.Fn, c, c.Fn)
	}
	switch fn := c.Fn.(type) {
	case *eval.Func:
		return r.enter(fn, c, undefined)
	case *eval.Unknown:
		return r.callUnknown(fn, c)
	}
	if r.isModelled(c.This) {
		return r.unfollowed("a method is called that rollcall's model of a library lacks")
	}
	if u, ok := r.misuse("TypeError").(*eval.Unknown); ok {
		return r.callUnknown(u, c)
	}
	return undefined
}

// isModelled reports whether v inherits from a class that stands in for a fuller one.
func (r *runtime) isModelled(v value) bool {
	for depth := 0; depth < maxPlainDepth && eval.Fields(v) != nil && !eval.Vague(v); depth++ {
		if class, ok := eval.Fields(v).Stored("constructor").(*eval.Func); ok && class.Code != nil && class.File.Model {
			return true
		}
		v = r.protoOf(v)
	}
	return false
}

func (r *runtime) enter(fn *eval.Func, c *eval.Call, newTarget value) value {
	if fn.Native != nil {
		return fn.Native(c)
	}
	code, closure := fn.Code, fn.Host.(*closure)
	a := closure.lexical
	if a == nil {
		a = &activation{this: c.This, newTarget: newTarget, call: c, closure: closure}
	}
	switch {
	case code.Generator:
		return r.generator(fn, c, a)
	case code.Async:
		return r.async(func() value {
			r.m.Guards++ // whoever gets the promise may handle its rejection
			return r.run(fn, c, a)
		})
	case newTarget != undefined:
		// super() may have replaced this.
		result := r.run(fn, c, a)
		return r.objectOr(result, a.this)
	}
	return r.run(fn, c, a)
}

func (r *runtime) run(fn *eval.Func, c *eval.Call, a *activation) value {
	return r.m.Enter(fn, c, func() {
		r.m.Frame.Host = a
		r.bindParams(fn, c)
	})
}

func (r *runtime) bindParams(fn *eval.Func, c *eval.Call) {
	if fn.Code.Recursive {
		r.m.Scope.Put(fn.Code.Name, fn)
	}
	for i, p := range fn.Code.Params {
		if p.Kind == ir.Rest {
			r.m.Bind(p.Target, r.m.NewList(r.m.Slice(c.Items(), i)), true)
		} else {
			r.m.Bind(p.Target, c.Arg(i), true)
		}
	}
}

// objectOr returns what a constructor returned if that is an object.
func (r *runtime) objectOr(result, this value) value {
	return r.m.Split(result, func(result value) value {
		if eval.Fields(result) != nil {
			return result
		}
		return r.m.Narrow(this)
	})
}

// construct makes the object before any constructor runs, even for a subclass.
func (r *runtime) construct(callee value, c *eval.Call, newTarget value) value {
	made := *c
	made.New, made.This = true, undefined
	if _, ok := newTarget.(*eval.Func); ok {
		proto := r.get(newTarget, "prototype")
		if eval.Nullish(proto) {
			proto = r.protos.object
		}
		made.This = r.m.NewObject(proto)
	}
	return r.initialise(callee, &made, newTarget)
}

// initialise runs a constructor on c.This.
func (r *runtime) initialise(callee value, c *eval.Call, newTarget value) value {
	r.m.Descend()
	defer r.m.Ascend()
	fn, ok := callee.(*eval.Func)
	if !ok {
		u, ok := callee.(*eval.Unknown)
		if !ok {
			u = r.m.Derive(eval.Any, callee, r.misuse("TypeError"))
		}
		result := r.callUnknown(u, c)
		if c.This == undefined {
			return result
		}
		return c.This
	}
	if host, ok := fn.Host.(*closure); ok && host.class != nil {
		return r.initialiseClass(host.class, c, newTarget)
	}
	return r.objectOr(r.enter(fn, c, newTarget), c.This)
}

func (r *runtime) installFunction() {
	proto := r.protos.function
	r.constructor("Function", proto, r.compile)
	r.methods(proto, natives{
		"call": func(c *eval.Call) value {
			call := &eval.Call{Fn: c.This, This: c.Arg(0)}
			r.m.SetArgs(call, r.m.Slice(c.Items(), 1))
			return r.m.Call(call)
		},
		"apply": func(c *eval.Call) value { return r.m.Call(r.callWith(c.This, c.Arg(0), c.Arg(1))) },
		"bind": func(c *eval.Call) value {
			target, this, bound := c.This, c.Arg(0), r.m.Slice(c.Items(), 1)
			name, _ := r.m.Member(target, "name").(string)
			fn := r.m.NewNative("bound "+name, func(c *eval.Call) value {
				call := &eval.Call{Fn: target, This: r.m.Narrow(this), New: c.New}
				r.m.SetArgs(call, append(bound[:len(bound):len(bound)], c.Items()...))
				return r.m.Call(call)
			})
			r.lazy(&fn.Object, "length", func() value {
				return r.m.Send(r.m.Lookup(r.globals, "Math"), "max", 0.0, r.m.Binary("-", r.m.Member(target, "length"), r.m.Len(bound, number), false))
			})
			return fn
		},
		"toString": func(c *eval.Call) value {
			if fn, ok := c.This.(*eval.Func); ok && fn.Native != nil {
				return "function " + fn.Name + "() { [native code] }"
			}
			u := r.m.NewUnknown("the text of a function")
			u.Type, u.Truthy = eval.String, true
			return u
		},
	})
}
