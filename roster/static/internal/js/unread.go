package js

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

var (
	// In Node itself and in these packages, a function that is handed to one of the
	// routes is called only for a request.
	webFrameworks = strings.Fields("express fastify hono @hono/node-server koa @koa/router " + sdk)
	routes        = strings.Fields("get post put patch delete options all use route createServer serve addHook")
	// Node calls what it is handed by a listener only later, or within a trigger.
	listeners = strings.Fields("on once addListener prependListener addEventListener")
	triggers  = strings.Fields("emit dispatchEvent abort write end push")
)

const maxCallbacks = 4 // later calls of one function's code, which may set itself up again

// A keptCall calls a function that unread code was handed.
type keptCall struct {
	code *ir.Func
	call func()
}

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
	source := origin(fn)
	if _, isPackage := hostOf[closedPackage](c.This); onUnknown && !isPackage && !fn.Inert && !isData(this) {
		// An object may change with each call, and call what it was given before.
		r.epochs[this]++
		if source.System && slices.Contains(triggers, fn.Name) {
			r.recall(r.kept[source])
		}
	}
	switch {
	case fn.Inert:
		return result
	case source.Module == "node:vm":
		r.m.Gap("start-up runs code with node:vm")
	case fn.System || source.System || source.Need == eval.Need{}:
		r.lend(fn, c)
		// One that is only spawned has done nothing until a listener hears of it.
		if source.Module == "node:child_process" && (strings.Contains(fn.Name, "exec") || fn.Name == "spawnSync") {
			r.process.MayChangeFiles(fn)
		}
		// Node refuses bad arguments. Dates and the methods of strings take any.
		if len(c.Args) == 0 || source.Module == "Date" || onUnknown && this.Type == eval.String {
			return result
		}
	default:
		r.recall(r.kept[source])
		r.hand(fn, c.Args, c.Values()...)
		r.mayWrite(source, c.Args)
		if r.setters["process.chdir"] == source {
			r.m.Perhaps(fn, func() { r.process.Chdir(r.m.Derive(eval.String, fn)) })
		}
	}
	r.mayThrow(fn)
	return result
}

func (r *runtime) recall(calls []keptCall) {
	r.m.Spend(len(calls))
	for _, kept := range calls {
		if r.recalled[kept.code]++; r.recalled[kept.code] <= maxCallbacks {
			kept.call()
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

// lend lets Node's own code call the functions among its arguments and options, and
// the methods of a subclass.
func (r *runtime) lend(fn *eval.Unknown, c *eval.Call) {
	for _, arg := range c.Args {
		r.m.Each(arg, func(arg value) {
			if callback, ok := arg.(*eval.Func); ok {
				r.callBack(fn, callback, undefined, true)
			} else if options, ok := arg.(*eval.Object); ok && (c.New || origin(fn).Module == sdk) && options.Proto == r.protos.object {
				for _, e := range r.m.Entries(options) {
					if callback, ok := e.Value.(*eval.Func); ok {
						r.callBack(fn, callback, r.m.Derive(eval.Composite, fn), false)
					}
				}
			}
		})
	}
	if c.New {
		// Node marks the methods that a subclass is to implement with an underscore.
		r.eachMethod(c.This, func(name string, method *eval.Func) {
			if strings.HasPrefix(name, "_") {
				r.callBack(fn, method, c.This, false)
			}
		})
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
			r.eachMethod(v, func(_ string, method *eval.Func) { r.callBack(fn, method, v, false) })
		}
	}
	r.share(fn, reached)
}

// share lets the unread code fn change objects, from now on.
func (r *runtime) share(fn *eval.Unknown, objects []value) {
	for _, v := range objects {
		if host, ok := hostOf[*collection](v); ok {
			r.m.Share(host.entries, fn)
		} else if _, isEnv := hostOf[environment](v); isEnv || (eval.Fields(v).Host == nil || eval.Fields(v).Host == sketch{}) && r.frozen[v] != frozen {
			r.m.Share(v, fn)
		}
	}
}

// eachMethod visits the getters of v, and the methods that it inherits from the
// program's own classes.
func (r *runtime) eachMethod(v value, visit func(string, *eval.Func)) {
	o, ok := v.(*eval.Object)
	if !ok {
		o, ok = r.protoOf(v).(*eval.Object)
	}
	for depth := 0; ok && depth < maxPlainDepth && o != r.protos.object && o != r.protos.array; depth++ {
		for _, e := range r.m.Entries(o) {
			name, _ := e.Key.(string)
			method, _ := e.Value.(*eval.Func)
			if a, isAccessor := e.Value.(*accessor); isAccessor {
				method, _ = a.get.(*eval.Func)
			} else if o == v {
				continue
			}
			if method != nil && method.Code != nil && !method.File.Model && name != "constructor" && !isPrivate(name) {
				visit(name, method)
			}
		}
		o, ok = r.protoOf(o).(*eval.Object)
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
			if !fn.System && !source.System && source.Need != (eval.Need{}) {
				r.share(fn, r.m.Reach(result))
			}
		})
	}
	own := direct && (fn.System || source.System)
	web := own && source.Module != "" || slices.Contains(webFrameworks, source.Module)
	switch {
	case web && fn.Name == "listen":
		r.schedule(soon, func() { r.m.Invoke(callback) })
	case web && fn.Name == "createServer" && callback.Stored("defaultConfiguration") != missing:
		r.schedule(onRequest, func() { r.m.Send(r.model("express"), "serve", callback) })
	case web && slices.Contains(routes, fn.Name) && !fn.Remote:
		r.schedule(onRequest, call)
	case isData(fn) && source.Host != (closedPackage{}):
		call() // the methods of plain data keep nothing
	default:
		if !own && !web || !slices.Contains(listeners, fn.Name) {
			call()
		}
		if r.handed[callback.Code]++; r.handed[callback.Code] <= maxCallbacks || callback.Code == nil {
			r.schedule(event, call)
			r.kept[source] = append(r.kept[source], keptCall{callback.Code, call})
		}
	}
}
