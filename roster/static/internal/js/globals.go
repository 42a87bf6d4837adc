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
	opaqueClasses = `AbortController AbortSignal ArrayBuffer BigInt BigInt64Array BigUint64Array Blob BroadcastChannel
		ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy Crypto CryptoKey CustomEvent DataView Date
		DecompressionStream DOMException Event EventTarget File FinalizationRegistry Float32Array Float64Array FormData
		Headers Int16Array Int32Array Int8Array MessageChannel MessageEvent MessagePort Performance PerformanceEntry
		PerformanceObserver ReadableStream ReadableStreamDefaultReader Request Response SharedArrayBuffer SubtleCrypto
		TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream Uint16Array Uint32Array Uint8Array
		Uint8ClampedArray URLSearchParams WritableStream atob btoa escape fetch unescape
		AsyncDisposableStack DisposableStack Float16Array Iterator SuppressedError URLPattern WebSocket`
	opaqueObjects = `Atomics Intl WebAssembly console crypto navigator performance`
)

// newer holds the built-ins that came after Node 20, with their first version.
var newer = map[string]string{
	"navigator": "21.0.0", "groupBy": "21.0.0", "Iterator": "22.0.0", "WebSocket": "22.0.0", "withResolvers": "22.0.0",
	"fromAsync": "22.0.0", "union": "22.0.0", "intersection": "22.0.0", "difference": "22.0.0", "symmetricDifference": "22.0.0",
	"isSubsetOf": "22.0.0", "isSupersetOf": "22.0.0", "isDisjointFrom": "22.0.0", "try": "23.0.0", "isError": "24.0.0",
	"AsyncDisposableStack": "24.0.0", "DisposableStack": "24.0.0", "Float16Array": "24.0.0", "SuppressedError": "24.0.0", "URLPattern": "24.0.0",
}

// builtin defines a property, where this version of Node has it.
func (r *runtime) builtin(o *eval.Object, name string, v value) {
	if first, ok := newer[name]; ok {
		lacks := before(r.versions["node"], first)
		if lacks == undefined {
			lacks = r.m.Part(r.closedModule("node", func() *eval.Unknown { return r.system("the version of Node") }), first)
		}
		v = r.m.Select(r.m.Truth(lacks), missing, v)
	}
	o.Put(name, v)
	o.Hide(name, true)
}

// Global implements [eval.Language].
func (r *runtime) Global(name string) value {
	return r.m.OrElse(globalObject{}.lookup(r, name, nil), func() value {
		if r.probing {
			return undefined
		}
		return r.misuse("ReferenceError")
	})
}

func (r *runtime) installGlobals() {
	m := r.m
	r.protos.object = m.NewObject(null)
	for _, proto := range []**eval.Object{
		&r.protos.function, &r.protos.array, &r.protos.string, &r.protos.number, &r.protos.boolean,
		&r.protos.symbol, &r.protos.promise, &r.protos.regexp, &r.protos.error, &r.protos.iterator,
	} {
		*proto = r.newObject()
	}
	r.globals = m.NewScope(nil)
	g := &r.globals.Object
	g.Proto, g.Host = r.protos.object, globalObject{}
	g.Put("globalThis", g)
	g.Put("global", g)
	g.Put("NaN", math.NaN())
	g.Put("Infinity", math.Inf(1))
	for _, name := range strings.Fields(opaqueClasses + " " + opaqueObjects) {
		u := r.system("Node's %s", name)
		u.Type, u.Truthy, u.Inert = eval.Composite, true, name == "console"
		u.Remote = name == "fetch" || name == "WebSocket"
		if name == "Date" {
			u.Module = name
		}
		if !strings.Contains(opaqueObjects, name) {
			u.Host = builtinFunction{}
		}
		r.builtin(g, name, u)
	}
	r.installObject()
	r.installFunction()
	r.installArray()
	r.installIterator()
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
	r.borrow(g, "globals", "Buffer Reflect URL WeakRef structuredClone")
	r.lazy(g, "process", func() value { return r.model("process") })
	r.methods(g, natives{"eval": r.eval})
	switch r.plan.Runtime {
	case "bun":
		r.lazy(g, "Bun", func() value { return m.Member(r.model("globals"), "Bun") })
	case "deno":
		r.lazy(g, "Deno", func() value { return m.Member(r.model("globals"), "Deno") })
	}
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
		r.builtin(o, name, &eval.Lazy{Get: func() value { return r.m.Member(r.model(model), name) }})
	}
}

// unread gives o members that exist in Node, but of which nothing is known.
func (r *runtime) unread(o *eval.Object, names string) {
	for _, name := range strings.Fields(names) {
		r.builtin(o, name, &eval.Lazy{Get: func() value {
			u := r.system("the built-in %s", name)
			u.Type, u.Truthy, u.Host = eval.Composite, true, builtinFunction{}
			return u
		}})
	}
}

func returnThis(c *eval.Call) value { return c.This }

// pure wraps a function of known arguments, so that it yields an Unknown of type
// t where one is not. It always finds four or more in args.
func (r *runtime) pure(t eval.Type, f func(args []value) value) func(*eval.Call) value {
	return func(c *eval.Call) value {
		if c.Spread != nil {
			return r.m.Widen(t, c.Spread)
		}
		return r.m.SplitAll(c.Args, func(args []value) value {
			if !slices.ContainsFunc(args, eval.Vague) {
				return r.surely(t, func() value { return f(append(slices.Clip(args), undefined, undefined, undefined, undefined)) })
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
	r.m.GoAstray("start-up calls eval")
	return r.m.Derive(eval.Any)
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
		return r.throw("SyntaxError")
	}
	file.Model = true // it has no place in the image
	return r.exportsOf(r.runFile(file, nil))
}

func (r *runtime) installSymbol() {
	class := r.constructor("Symbol", r.protos.symbol, func(c *eval.Call) value {
		description, _ := c.Arg(0).(string)
		return &symbol{description}
	})
	for _, name := range strings.Fields("asyncDispose asyncIterator dispose hasInstance isConcatSpreadable iterator match matchAll replace search species split toPrimitive toStringTag unscopables") {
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
	r.unread(&base.Object, "isError")
	r.lazy(r.protos.error, "stack", func() value { return r.system("a stack trace") })
	r.methods(&base.Object, natives{"captureStackTrace": does(func(c *eval.Call) {
		if o := eval.Fields(c.Arg(0)); o != nil {
			r.define(o, "stack", r.system("a stack trace"), true)
		}
	})})
	r.define(&base.Object, "stackTraceLimit", 10.0, false)
	r.methods(r.protos.error, natives{"toString": func(c *eval.Call) value {
		name, message := r.m.Text(r.m.Member(c.This, "name")), r.m.Text(r.m.Member(c.This, "message"))
		if message == "" {
			return name
		}
		return r.m.Join(r.m.Join(name, ": "), message)
	}})
}

// newError returns an error of the engine's, whose words differ between versions.
func (r *runtime) newError(class string) value {
	message := r.system("the message of an error")
	message.Type, message.Truthy = eval.String, true
	return r.m.Call(&eval.Call{Fn: r.m.Lookup(r.globals, class), This: undefined, Args: []value{message}, New: true})
}

// misuse is for what the engine would refuse. Unless a handler right there expects
// that, or it ends the program at once, a model may have fallen short, so both
// outcomes stay.
func (r *runtime) misuse(class string) value {
	if f := r.m.Frame; f != nil && (f.Trying > 0 || f.Fn == nil && r.m.Guards == 0) {
		return r.throw(class)
	}
	u := r.m.NewUnknown("a value that seems to be missing")
	r.mayThrow(u)
	return u
}

func (r *runtime) throw(class string) value {
	if r.m.Running() {
		r.m.Throw(r.newError(class))
	}
	return undefined
}
