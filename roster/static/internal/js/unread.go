package js

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

var (
	// In Node itself and in these packages, a function that is handed to one of the
	// routes is called only for a request.
	webFrameworks = strings.Fields("express fastify hono @hono/node-server koa @koa/router " + sdk)
	routes        = strings.Fields("get post put patch delete options all use route createServer serve addHook")
	// Node calls what it is handed by these only later.
	listeners = strings.Fields("on once addListener prependListener addEventListener")
)

const maxCallbacks = 4 // later calls of one function's code, which may set itself up again

// callUnknown calls code that was not read. If it is a package's, it may change
// all that it can reach, and call any function there.
func (r *runtime) callUnknown(fn *eval.Unknown, c *eval.Call) value {
	this, onUnknown := c.This.(*eval.Unknown)
	if onUnknown && !c.New {
		if result := r.callKnownMethod(this, fn.Name, c); result != nil {
			return result
		}
	}
	result := r.m.CallUnknown(fn, c)
	result.Setting = fn.Setting
	if !c.New {
		result.Host = pending{}
	}
	r.callCandidates(fn, c)
	source := origin(fn)
	switch {
	case fn.Inert:
		return result
	case source.Module == "node:vm":
		r.m.Gap("start-up runs code with node:vm")
	case fn.System || source.System || source.Need == eval.Need{}:
		for _, arg := range c.Args {
			r.m.Each(arg, func(arg value) {
				if callback, ok := arg.(*eval.Func); ok {
					r.callBack(fn, callback, undefined, true)
				}
			})
		}
		// One that is only spawned has done nothing until a listener hears of it.
		if source.Module == "node:child_process" && (strings.Contains(fn.Name, "exec") || fn.Name == "spawnSync") {
			r.process.MayChangeFiles(fn)
		}
		// Node refuses bad arguments. Dates and the methods of strings take any.
		if len(c.Args) == 0 || source.Module == "Date" || onUnknown && this.Type == eval.String {
			return result
		}
	default:
		r.hand(fn, c.Args, c.Values()...)
		r.mayWrite(source, c.Args)
	}
	r.mayThrow(fn)
	return result
}

// callCandidates makes a call on each element that an unknown key may have picked.
func (r *runtime) callCandidates(fn *eval.Unknown, c *eval.Call) {
	picked, direct := fn.Host.(anyOf)
	if !direct {
		picked, _ = hostOf[anyOf](c.This)
	}
	if picked.container == nil {
		return
	}
	for _, e := range r.entries(picked.container, enumerable) {
		call := *c
		if call.Fn = e.Value; !direct {
			call.Fn, call.This = r.own(e.Value, fn.Name), e.Value
		}
		if callee, ok := call.Fn.(*eval.Func); ok && callee.Code != nil && !callee.File.Model {
			r.perhaps(fn, callee, func() { r.ignore(r.m.Call(&call)) })
		}
	}
}

// perhaps runs a call of callee on some paths, unless it is within one already.
func (r *runtime) perhaps(cause *eval.Unknown, callee *eval.Func, call func()) {
	if !r.calling[callee] {
		r.calling[callee] = true
		defer delete(r.calling, callee)
		r.m.Perhaps(cause, call)
	}
}

// hand gives values to the unread code fn. Args are the direct ones among them.
func (r *runtime) hand(fn *eval.Unknown, args []value, values ...value) {
	reached := r.m.Reach(values...)
	for _, v := range reached {
		if callback, ok := v.(*eval.Func); ok {
			if direct := slices.Contains(args, v); direct || callback.Code == nil || !callback.File.Model {
				r.callBack(fn, callback, undefined, direct)
			}
		} else {
			r.eachMethod(v, func(method *eval.Func) { r.callBack(fn, method, v, false) })
		}
	}
	for _, v := range reached {
		if host, ok := hostOf[*collection](v); ok {
			r.m.Havoc(host.entries, fn)
		} else if _, isEnv := hostOf[environment](v); isEnv || eval.Fields(v).Host == nil && r.frozen[v] != frozen {
			r.m.Havoc(v, fn)
		}
	}
}

// eachMethod visits the methods that v inherits from the program's own classes.
func (r *runtime) eachMethod(v value, visit func(*eval.Func)) {
	for depth := 0; depth < maxPlainDepth; depth++ {
		proto, ok := r.protoOf(v).(*eval.Object)
		if !ok || proto == r.protos.object || proto == r.protos.array {
			return
		}
		for _, e := range r.m.Entries(proto) {
			name, _ := e.Key.(string)
			if method, ok := e.Value.(*eval.Func); ok && method.Code != nil && !method.File.Model && name != "constructor" && !isPrivate(name) {
				visit(method)
			}
		}
		v = proto
	}
}

// callBack lets the unread code fn call a function, now or later.
func (r *runtime) callBack(fn *eval.Unknown, callback *eval.Func, this value, direct bool) {
	c, isClosure := hostOf[*closure](callback)
	source := origin(fn)
	call := func() {
		r.perhaps(fn, callback, func() {
			if source.Module == "node:child_process" {
				r.process.MayChangeFiles(fn)
			}
			given := r.m.Derive(eval.Any, fn)
			given.System = fn.System
			args := []value{r.m.Part(given, 0), r.m.Part(given, 1), r.m.Part(given, 2)}
			result := r.m.Call(&eval.Call{Fn: callback, This: this, Args: args, New: isClosure && c.class != nil})
			r.ignore(result)
			if !fn.System {
				r.m.CallUnknown(fn, &eval.Call{This: undefined, Args: []value{result}}) // it may be a server
			}
		})
	}
	later := func(p phase, run func()) {
		if r.callbacks[callback.Code]++; r.callbacks[callback.Code] <= maxCallbacks || callback.Code == nil || p == onRequest {
			r.schedule(p, run)
		}
	}
	own := direct && (fn.System || source.System)
	web := own && source.Module != "" || slices.Contains(webFrameworks, source.Module)
	switch {
	case web && fn.Name == "listen":
		later(soon, func() { r.m.Invoke(callback) })
	case web && fn.Name == "createServer" && callback.Stored("defaultConfiguration") != missing:
		later(onRequest, func() { r.m.Send(r.model("express"), "serve", callback) })
	case web && slices.Contains(routes, fn.Name) && !(fn.Remote && own):
		later(onRequest, call)
	case (own || web) && slices.Contains(listeners, fn.Name):
		later(event, call)
	default:
		call()
		later(event, call)
	}
}
