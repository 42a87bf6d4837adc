package js

import (
	"math"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

type natives map[string]func(*eval.Call) value

// Node has these globals, of which nothing is known but that they exist.
const (
	opaqueClasses = `AbortController AbortSignal ArrayBuffer AsyncDisposableStack BigInt64Array BigUint64Array Blob
		BroadcastChannel Buffer CompressionStream CustomEvent DataView Date DecompressionStream DisposableStack DOMException
		Event EventTarget File FinalizationRegistry Float32Array Float64Array FormData Headers Int16Array Int32Array
		Int8Array MessageChannel MessageEvent MessagePort PerformanceObserver ReadableStream Request Response
		SharedArrayBuffer TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream Uint16Array
		Uint32Array Uint8Array Uint8ClampedArray URLSearchParams WebSocket WritableStream atob btoa escape fetch unescape`
	opaqueObjects = `Atomics Intl WebAssembly crypto performance`
)

// Global implements [eval.Language]. A name that is not defined is undefined.
func (r *runtime) Global(string) value { return undefined }

func (r *runtime) installGlobals() {
	m := r.m
	r.protos.object = m.NewObject(null)
	for _, proto := range []**eval.Object{
		&r.protos.function, &r.protos.array, &r.protos.string, &r.protos.number, &r.protos.boolean,
		&r.protos.symbol, &r.protos.promise, &r.protos.regexp, &r.protos.error,
	} {
		*proto = r.newObject()
	}
	r.protos.iterator = m.NewObject(r.protos.array)
	r.globals = m.NewScope(nil)
	g := &r.globals.Object
	g.Proto = r.protos.object
	g.Put("globalThis", g)
	g.Put("global", g)
	g.Put("NaN", math.NaN())
	g.Put("Infinity", math.Inf(1))
	for _, name := range strings.Fields(opaqueClasses + " " + opaqueObjects + " console") {
		u := r.system("Node's %s", name)
		u.Type, u.Truthy, u.Inert = eval.Composite, true, name == "console"
		if strings.Contains(opaqueClasses, name) {
			u.Host = builtinFunction{}
		}
		g.Put(name, u)
	}
	r.installObject()
	r.installFunction()
	r.installArray()
	r.installString()
	r.installRegExp()
	r.installNumber()
	r.installSymbol()
	r.installErrors()
	r.installCollections()
	r.installJSON()
	r.installPromise()
	r.installTimers()
	r.installProxy()
	r.borrow(g, "globals", "Reflect URL WeakRef structuredClone")
	r.lazy(g, "process", func() value { return r.model("process") })
	r.methods(g, natives{"eval": r.eval})
	r.markBuiltins()
	switch r.plan.Runtime {
	case "bun":
		r.lazy(g, "Bun", func() value { return m.Member(r.model("globals"), "Bun") })
	case "deno":
		r.lazy(g, "Deno", func() value { return m.Member(r.model("globals"), "Deno") })
	}
}

// builtins is the Host of a built-in object, and counts its own properties.
type builtins int

func (r *runtime) markBuiltins() {
	mark := func(v value) {
		if o := eval.Fields(v); o != nil && !eval.Vague(v) {
			o.Host = builtins(o.Len())
		}
	}
	mark(&r.globals.Object)
	for _, e := range r.m.Entries(&r.globals.Object) {
		mark(e.Value)
		if fn, ok := e.Value.(*eval.Func); ok {
			mark(r.m.Own(&fn.Object, "prototype"))
		}
	}
}

// isBuiltin reports whether a property is one of the language's own. Writes to
// those are ignored: they come from polyfills, which test the engine in ways that
// have no known answer here, and then install an equivalent.
func (r *runtime) isBuiltin(o *eval.Object, key value) bool {
	count, ok := o.Host.(builtins)
	return ok && o.IsAmong(key, int(count))
}

func (r *runtime) methods(o *eval.Object, all natives) {
	for name, call := range all {
		o.Put(name, r.m.NewNative(name, call))
		o.Hide(name, true)
	}
}

// constructor defines a global function, which finds in This the object to fill
// if it is called with new.
func (r *runtime) constructor(name string, proto *eval.Object, call func(*eval.Call) value) *eval.Func {
	fn := r.m.NewNative(name, call)
	r.define(&fn.Object, "prototype", proto, true)
	r.define(proto, "constructor", fn, true)
	r.define(&r.globals.Object, name, fn, true)
	return fn
}

// lazy defines a property, or a global, that is computed whenever it is read.
func (r *runtime) lazy(o *eval.Object, key value, get func() value) {
	o.Put(key, &eval.Lazy{Get: get})
	o.Hide(key, true)
}

// borrow gives o the named exports of a model, which is loaded on first use.
func (r *runtime) borrow(o *eval.Object, model, names string) {
	for _, name := range strings.Fields(names) {
		r.lazy(o, name, func() value { return r.m.Member(r.model(model), name) })
	}
}

// unread gives o members that exist in Node, but of which nothing is known.
func (r *runtime) unread(o *eval.Object, names string) {
	for _, name := range strings.Fields(names) {
		r.lazy(o, name, func() value {
			u := r.system("the built-in %s", name)
			u.Type, u.Truthy, u.Host = eval.Composite, true, builtinFunction{}
			return u
		})
	}
}

func returnThis(c *eval.Call) value  { return c.This }
func returnFirst(c *eval.Call) value { return c.Arg(0) }

// pure wraps a function of known arguments, so that it yields an Unknown of type
// t where one is not. It always finds four or more in args.
func (r *runtime) pure(t eval.Type, f func(args []value) value) func(*eval.Call) value {
	return func(c *eval.Call) value {
		if c.Spread != nil {
			return r.m.Widen(t, c.Spread)
		}
		return r.m.SplitAll(c.Args, func(args []value) value {
			if !slices.ContainsFunc(args, eval.Vague) {
				return r.surely(t, func() value { return f(resized(slices.Clip(args), max(len(args), 4))) })
			}
			u := r.m.Derive(t, args...)
			if first, ok := args[0].(*eval.Unknown); ok {
				u.Setting = first.Setting
			}
			return u
		})
	}
}

// pureMethod is like pure, with This as the first argument.
func (r *runtime) pureMethod(t eval.Type, f func(args []value) value) func(*eval.Call) value {
	call := r.pure(t, f)
	return func(c *eval.Call) value {
		return call(&eval.Call{Args: append([]value{c.This}, c.Args...), Spread: c.Spread})
	}
}

func (r *runtime) eval(c *eval.Call) value {
	// Code that hides require from a bundler does it this way.
	if c.Arg(0) == "require" {
		return r.m.Lookup(r.m.Scope, "require")
	}
	u := r.m.NewUnknown("eval")
	r.m.Gap("start-up calls eval")
	return u
}

// compile is the Function constructor.
func (r *runtime) compile(c *eval.Call) value {
	var texts []string
	for _, arg := range c.Args {
		text, ok := arg.(string)
		if !ok {
			return r.m.Derive(eval.Composite, c.Args...)
		}
		texts = append(texts, text)
	}
	if len(texts) == 0 {
		texts = []string{""}
	}
	last := len(texts) - 1
	source := "module.exports = function (" + strings.Join(texts[:last], ",") + "\n) {" + texts[last] + "\n}"
	r.m.Spend(len(source))
	file, err := r.parseText(r.m.Site.File.Path, []byte(source))
	if err != nil {
		r.throw("SyntaxError", err.Error())
		return undefined
	}
	file.Model = true // it has no place in the image
	return r.exportsOf(r.runFile(file, nil))
}

func (r *runtime) installSymbol() {
	class := r.constructor("Symbol", r.protos.symbol, func(c *eval.Call) value {
		description, _ := c.Arg(0).(string)
		return &symbol{description}
	})
	for _, name := range strings.Fields("asyncDispose asyncIterator dispose hasInstance iterator match replace species toPrimitive toStringTag") {
		class.Put(name, r.symbol(name))
	}
	r.methods(&class.Object, natives{"for": r.pure(eval.Any, func(args []value) value {
		name, _ := args[0].(string)
		s := r.symbol("for " + name)
		s.description = name
		return s
	})})
	r.unread(&class.Object, "keyFor")
	r.methods(r.protos.symbol, natives{"toString": func(c *eval.Call) value { return r.m.Text(c.This) }})
	r.getter(r.protos.symbol, "description", func(c *eval.Call) value {
		if s, ok := c.This.(*symbol); ok {
			return s.description
		}
		return undefined
	})
}

func (r *runtime) getter(o *eval.Object, name string, get func(*eval.Call) value) {
	r.define(o, name, &accessor{get: r.m.NewNative(name, get)}, true)
}

func (r *runtime) installErrors() {
	var base *eval.Func
	for _, name := range strings.Fields("Error AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError") {
		proto := r.protos.error
		if base != nil {
			proto = r.m.NewObject(proto)
		}
		r.define(proto, "name", name, true)
		class := r.constructor(name, proto, func(c *eval.Call) value {
			o, ok := c.This.(*eval.Object)
			if !ok || !c.New {
				o = r.m.NewObject(proto)
			}
			message, options := c.Arg(0), c.Arg(1)
			if name == "AggregateError" {
				r.define(o, "errors", message, true)
				message, options = options, c.Arg(2)
			}
			if message != undefined {
				r.define(o, "message", r.m.Text(message), true)
			}
			if options, ok := options.(*eval.Object); ok {
				r.define(o, "cause", r.get(options, "cause"), true)
			}
			return o
		})
		if base == nil {
			base = class
		} else {
			class.Proto = base
		}
	}
	r.define(r.protos.error, "message", "", true)
	r.lazy(r.protos.error, "stack", func() value { return r.system("a stack trace") })
	r.methods(&base.Object, natives{"captureStackTrace": func(*eval.Call) value { return undefined }})
	r.methods(r.protos.error, natives{"toString": func(c *eval.Call) value {
		name, message := r.m.Text(r.m.Member(c.This, "name")), r.m.Text(r.m.Member(c.This, "message"))
		if message == "" {
			return name
		}
		return r.m.Join(r.m.Join(name, ": "), message)
	}})
}

func (r *runtime) newError(class, message string) value {
	return r.m.Call(&eval.Call{Fn: r.m.Lookup(r.globals, class), This: undefined, Args: []value{message}, New: true})
}

func (r *runtime) throw(class, message string) { r.m.Throw(r.newError(class, message)) }
