package js

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// host returns what models can do beyond plain JavaScript.
func (r *runtime) host() value {
	if r.models["host"] == nil {
		o := r.record("runtime", strings.Replace(r.plan.Runtime, "tsx", "node", 1), "executable", r.plan.Executable)
		for _, all := range []natives{r.valueNatives(), r.serverNatives(), r.processNatives(), r.fileNatives()} {
			r.methods(o, all)
		}
		r.models["host"] = o
	}
	return r.models["host"]
}

// does wraps a native that has no result.
func does(f func(c *eval.Call)) func(*eval.Call) value {
	return func(c *eval.Call) value {
		f(c)
		return undefined
	}
}

// modelExports is the Host of a model's exports, which unread code leaves alone.
type modelExports struct{}

// Held implements [eval.Holder].
func (modelExports) Held() []value { return nil }

// nodeModels stand in for parts of Node itself.
var nodeModels = strings.Fields("buffer events fs node path process stdio url util")

var typesByName = map[value]eval.Type{"string": eval.String, "number": eval.Number, "boolean": eval.Boolean, "object": eval.Composite}

func (r *runtime) valueNatives() natives {
	m := r.m
	return natives{
		// unknown(what, type) is a value of Node's that only a real run has.
		"unknown": func(c *eval.Call) value {
			u := r.system("%s", c.Arg(0))
			u.Type = typesByName[c.Arg(1)]
			u.Truthy = u.Type == eval.String || u.Type == eval.Composite
			return u
		},
		// inert(what) is an object whose methods do nothing of interest.
		"inert": func(c *eval.Call) value {
			u := r.system("%s", c.Arg(0))
			u.Type, u.Truthy, u.Inert = eval.Composite, true, true
			return u
		},
		// remote(what) is an object whose values come from the network.
		"remote": func(c *eval.Call) value {
			u := r.system("%s", c.Arg(0))
			u.Type, u.Truthy, u.Remote = eval.Composite, true, true
			return u
		},
		// unmodelled(package, ...causes) is a value for which the real package is read.
		"unmodelled": func(c *eval.Call) value {
			u := m.Derive(eval.Any, c.Args[1:]...)
			u.What, u.Need, u.System = "a part of "+r.known(c.Arg(0))+" that is not modelled", needOf(r.known(c.Arg(0))), true
			return u
		},
		// before(package, version) is undefined if the installed version is not known.
		"before": func(c *eval.Call) value { return before(r.versions[r.known(c.Arg(0))], r.known(c.Arg(1))) },
		"version": func(c *eval.Call) value {
			if version := r.versions[r.known(c.Arg(0))]; before(version, "0.0.0") != undefined {
				return version
			}
			return undefined
		},
		"mayThrow": does(func(c *eval.Call) { r.mayThrow(m.Derive(eval.Any, c.Args...)) }),
		"sketch":   does(func(c *eval.Call) { eval.Fields(c.Arg(0)).Host = sketch{} }),
		// everywhere(f) makes a value that all paths share.
		"everywhere": func(c *eval.Call) (made value) {
			m.Everywhere(func() { made = m.Invoke(c.Arg(0)) })
			return made
		},
		// derive(...values) is an unknown value that depends on others.
		"derive": func(c *eval.Call) value { return m.Derive(eval.Any, c.Args...) },
		// request(what) is the promise of an answer from outside.
		"request": func(c *eval.Call) value {
			u := r.system("%s", c.Arg(0))
			u.Host = pending{}
			return r.promiseOf(u)
		},
		"isUnknown": func(c *eval.Call) value {
			return m.Split(c.Arg(0), func(v value) value { return eval.Vague(v) })
		},
		// split(value, f) calls f with each alternative of a value.
		"split": func(c *eval.Call) value {
			return m.Split(c.Arg(0), func(v value) value { return m.Invoke(c.Arg(1), v) })
		},
		// module(exports, what, package) leaves unknown whatever a model does not
		// define. Where that matters, the real package is read instead.
		"module": func(c *eval.Call) value {
			o := eval.Fields(c.Arg(0))
			o.Proto = r.closedModule(r.known(c.Arg(1)), func() *eval.Unknown {
				u := m.NewUnknown("%s", c.Arg(1))
				u.Need.Package, _ = c.Arg(2).(string)
				// Neither Node nor zod changes what it is handed.
				file := strings.TrimSuffix(path.Base(m.Frame.File.Path), ".js")
				u.System = u.Need.Package == "zod" || slices.Contains(nodeModels, file)
				if file == "sdk" {
					u.Module = sdk
				}
				return u
			})
			if o.Host == nil {
				o.Host = modelExports{}
			}
			if fn, ok := c.Arg(0).(*eval.Func); ok {
				fn.Proto = r.protos.function
			}
			r.define(o, "__esModule", true, true)
			r.define(o, "default", c.Arg(0), true)
			return c.Arg(0)
		},
		"construct": func(c *eval.Call) value {
			return m.Split(c.Arg(0), func(fn value) value { return r.construct(fn, r.callWith(fn, undefined, c.Arg(1)), c.Arg(2)) })
		},
		"get": func(c *eval.Call) value {
			return m.Split(c.Arg(1), func(key value) value { return r.resolve(r.lookup(c.Arg(0), r.key(key), c.Arg(2)), c.Arg(2)) })
		},
		"gap": does(func(c *eval.Call) { m.Gap(r.known(c.Arg(0)), c.Args[1:]...) }),
	}
}

func (r *runtime) serverNatives() natives {
	m := r.m
	withServer := func(do func(s *eval.Server, c *eval.Call)) func(*eval.Call) value {
		return does(func(c *eval.Call) {
			m.Each(c.Arg(0), func(v value) {
				if s, ok := hostOf[*eval.Server](v); ok {
					do(s, c)
				}
			})
		})
	}
	return natives{
		// server(object, sdk) makes a server of an object.
		"server": does(func(c *eval.Call) {
			s := m.NewServer(r.known(c.Arg(1)))
			s.Host, eval.Fields(c.Arg(0)).Host = c.Arg(0), s
		}),
		// serve(server, transport) says that it is connected.
		"serve": withServer(func(s *eval.Server, c *eval.Call) {
			transport, _ := c.Arg(1).(string)
			m.Serve(s, transport)
			r.loop.connected = cmp.Or(r.loop.connected, new(r.loop.now))
		}),
		// declare(server, definition, site, off) lists a tool, unless off says why not.
		"declare": withServer(func(s *eval.Server, c *eval.Call) {
			site, _ := c.Arg(2).(eval.Site)
			off, _ := c.Arg(3).(string)
			m.Each(r.plain(c.Arg(1)), func(definition value) {
				// take leaves the other fields, which are all served too.
				take := func(name string) value {
					part := m.Member(definition, name)
					r.delete(definition, name)
					return part
				}
				m.Declare(s, eval.Tool{
					Site: site, Off: off, Name: take("name"), Title: take("title"), Description: take("description"),
					Schema: take("inputSchema"), Annotations: take("annotations"), Extra: definition,
				})
			})
		}),
		// listed(server, name, version, instructions, sdk) ends the listing.
		"listed": withServer(func(s *eval.Server, c *eval.Call) {
			s.Name, s.Version, s.Instructions, s.SDK = c.Arg(1), c.Arg(2), c.Arg(3), r.known(c.Arg(4))
			m.Listed(s)
		}),
		// sentJSON(text) returns the message in text that is written out, or undefined.
		"sentJSON": func(c *eval.Call) value { return m.Split(c.Arg(0), r.sentJSON) },
		"site":     func(*eval.Call) value { return m.Site },
		// onRequest(f) calls f as an HTTP request would, unless another server answers.
		"onRequest": does(func(c *eval.Call) { r.schedule(onRequest, func() { m.Invoke(c.Arg(0)) }) }),
	}
}

func (r *runtime) processNatives() natives {
	m := r.m
	return natives{
		"environment": func(*eval.Call) value {
			o := r.newObject()
			o.Host = environment{}
			return o
		},
		"commandLine":    func(*eval.Call) value { return r.commandLine() },
		"givenArguments": func(c *eval.Call) value { return r.process.Given(c.Arg(0)) },
		// option(flag, type) is the value of an option that the command line lacks.
		"option": func(c *eval.Call) value {
			return m.Setting(r.known(c.Arg(0)), typesByName[c.Arg(1)], missing, undefined)
		},
		"nextTick": does(func(c *eval.Call) { r.schedule(tick, func() { m.Invoke(c.Arg(0)) }) }),
		"exit":     does(func(*eval.Call) { m.Exit() }),
		// survive(event) notes a listener for errors that would end the process.
		"survive": does(func(c *eval.Call) {
			r.loop.lenient, r.loop.survives = true, r.loop.survives || c.Arg(0) == "uncaughtException"
		}),
		// context(stores) sets what AsyncLocalStorage holds from here on, and context() gets it.
		"context": func(c *eval.Call) value {
			if len(c.Args) > 0 {
				r.loop.context = m.Select(m.PC(), c.Args[0], cmp.Or(r.loop.context, undefined))
			}
			return m.Narrow(cmp.Or(r.loop.context, undefined))
		},
		// These two look at the variables that are set, without asking what others would do.
		"variables": func(*eval.Call) value { return m.NewList(r.process.Variables()) },
		"isSet":     func(c *eval.Call) value { return r.plan.Env[r.known(c.Arg(0))] != "" },
		"createRequire": r.pure(eval.Composite, func(args []value) value {
			name := plainSpecifier(r.known(args[0]))
			if strings.HasSuffix(name, "/") {
				name += "index.js"
			}
			return r.newRequire(name)
		}),
	}
}

func (r *runtime) sentJSON(v value) value {
	if text, ok := v.(string); ok {
		if start := strings.Index(text, "{"); start >= 0 && json.Valid([]byte(text[start:])) {
			return r.parseJSON(text[start:])
		}
	}
	// Text with unknown parts is still made of one message and its framing.
	const framing = 3
	for parts, depth := []value{v}, 0; depth <= framing; depth++ {
		var next []value
		for _, part := range parts {
			if e, ok := hostOf[encoded](part); ok {
				return e.data
			} else if u, ok := part.(*eval.Unknown); ok {
				next = append(next, u.From...)
			}
		}
		parts = next
	}
	return undefined
}
