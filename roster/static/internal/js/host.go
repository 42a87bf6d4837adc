package js

import (
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// host returns what models can do beyond plain JavaScript.
func (r *runtime) host() value {
	if r.models["host"] == nil {
		o := r.record("cwd", r.plan.Dir, "executable", r.plan.Executable)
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

// nodeModels stand in for parts of Node itself.
var nodeModels = strings.Fields("events fs node path process stdio url util")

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
				u.System = slices.Contains(nodeModels, strings.TrimSuffix(path.Base(m.Frame.File.Path), ".js"))
				u.Need.Package, _ = c.Arg(2).(string)
				return u
			})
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
		"gap":    does(func(c *eval.Call) { m.Gap(r.known(c.Arg(0)), c.Args[1:]...) }),
		"assume": does(func(c *eval.Call) { m.Assume("%s", c.Arg(0)) }),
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
		}),
		// declare(server, definition, site, off) lists a tool, unless off says why not.
		"declare": withServer(func(s *eval.Server, c *eval.Call) {
			part := func(name string) value { return r.plain(m.Member(c.Arg(1), name)) }
			site, _ := c.Arg(2).(eval.Site)
			off, _ := c.Arg(3).(string)
			m.Declare(s, eval.Tool{
				Site: site, Off: off, Name: part("name"), Title: part("title"), Description: part("description"),
				Schema: part("inputSchema"), Annotations: part("annotations"),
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
		"exit":             does(func(*eval.Call) { m.Exit() }),
		"surviveRejection": does(func(*eval.Call) { r.loop.lenient = true }),
		"createRequire": r.pure(eval.Composite, func(args []value) value {
			name := plainSpecifier(r.known(args[0]))
			if strings.HasSuffix(name, "/") {
				name += "index.js"
			}
			return r.newRequire(name)
		}),
		"import": func(c *eval.Call) value { return r.namespaceOf(r.loadAny(c.Arg(0), r.plan.Dir, true)) },
		"parseURL": r.pure(eval.Composite, func(args []value) value {
			u, err := url.Parse(strings.TrimSpace(r.known(args[0])))
			if err == nil && args[1] != undefined {
				var base *url.URL
				if base, err = url.Parse(r.known(args[1])); err == nil {
					u = base.ResolveReference(u)
				}
			}
			if err != nil || u.Scheme == "" {
				return undefined
			}
			password, _ := u.User.Password()
			return r.record("scheme", u.Scheme, "username", u.User.Username(), "password", password, "hostname", u.Hostname(),
				"port", u.Port(), "path", u.Opaque+u.EscapedPath(), "query", u.RawQuery, "fragment", u.Fragment)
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
