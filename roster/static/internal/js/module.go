package js

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/jsparse"
)

// A namespace is the Host of the exports of an ES module.
type namespace struct {
	// evaluation is the promise of a module that awaits, or imports one that does.
	evaluation value
	// guessed is set for CommonJS, whose names Node guesses from its text.
	guessed bool
}

// load returns the exports of a module: a namespace, or any value for CommonJS.
// Handled says that the caller is ready for it to be missing.
func (r *runtime) load(q request, handled bool) value {
	if strings.Contains(q.specifier, "?") {
		return r.unfollowed("a module is loaded with a query")
	}
	q.specifier = plainSpecifier(q.specifier)
	if model := r.modelOfModule(q, handled); model != nil {
		return model
	}
	if !isPath(q.specifier) {
		if target, ok := r.alias(q); ok && !strings.HasPrefix(target, "#") {
			q.specifier = target
			return r.load(q, handled)
		}
		name, subpath := splitPackage(q.specifier)
		dir, installed := r.packageDir(name, q.from)
		if installed && subpath != "./package.json" && dir != r.nearestManifest(q.from).dir && !r.opens(name, dir) {
			u := r.closedPackage(q.specifier, dir)
			if handled {
				r.mayThrow(u)
			}
			return u
		}
	}
	name := r.resolveRequest(q)
	if r.m.Overlap(r.process.Changed(cmp.Or(name, imagefs.Abs(q.from, q.specifier))), r.m.PC()) {
		return r.unfollowed("start-up loads a module that it has written")
	}
	if name != "" {
		return r.loadFile(name)
	}
	if !handled && path.Ext(q.specifier) != ".node" {
		u := r.m.NewUnknown("the module %s, which is not in the image", q.specifier)
		if isPath(q.specifier) {
			r.m.Gap("a module is missing", u)
		}
		return u
	}
	return r.notFound(q)
}

func (r *runtime) notFound(q request) value {
	err := r.newError("Error")
	r.m.SetMember(err, "code", map[bool]string{false: "MODULE_NOT_FOUND", true: "ERR_MODULE_NOT_FOUND"}[q.imports])
	r.m.Throw(err)
	return undefined
}

// openForEffects is for a module whose exports are not used.
func (r *runtime) openForEffects(q request) {
	name, _ := splitPackage(q.specifier)
	if dir, ok := r.packageDir(name, q.from); ok && !isPath(q.specifier) {
		r.opened[dir] = true
	}
}

// evaluated waits until a module has run to its end.
func (r *runtime) evaluated(exports value) value {
	r.m.Each(exports, func(exports value) {
		if ns, ok := hostOf[*namespace](exports); ok && ns.evaluation != nil {
			r.await(ns.evaluation)
		}
	})
	return exports
}

// plainSpecifier turns a file URL into a path, and Deno's npm:name@1 into a name.
func plainSpecifier(specifier string) string {
	if u, err := url.Parse(specifier); err == nil && u.Scheme == "file" {
		return u.Path
	}
	rest, ok := strings.CutPrefix(specifier, "npm:")
	if !ok {
		return specifier
	}
	name, subpath := splitPackage(rest)
	if at := strings.LastIndex(name, "@"); at > 0 {
		name = name[:at]
	}
	return name + subpath[1:]
}

// loadFile runs a file once on each path.
func (r *runtime) loadFile(name string) value {
	return r.exportsOf(r.m.OrElse(r.m.Own(r.modules, name), func() value {
		register := func(module value) { r.m.Set(r.modules, name, module) }
		var exports value
		switch file, err := r.parseCode(name); {
		case path.Ext(name) == ".node":
			u := r.system("the compiled module %s", name)
			r.mayThrow(u)
			exports = u
		case err != nil:
			r.m.Site = eval.Site{File: &ir.File{Path: name}}
			r.m.Gap("the file cannot be read: " + err.Error())
			exports = r.m.NewUnknown("the file %s", name)
		case file.Body == nil:
			r.m.Files = append(r.m.Files, file)
			exports = r.parseJSON(strings.TrimPrefix(file.Text, "\ufeff"))
		default:
			var module value
			thrown := r.m.Catch(func() { module = r.runFile(file, register) })
			r.m.On(thrown.When, func() { register(missing) })
			r.m.Rethrow(thrown)
			return module
		}
		module := r.record("exports", exports)
		register(module)
		return module
	}))
}

func (r *runtime) parseCode(name string) (*ir.File, error) {
	if path.Ext(name) == ".node" {
		return nil, errors.ErrUnsupported
	}
	file, err := r.parse(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("it is not a regular file")
	}
	return file, err
}

func (r *runtime) exportsOf(module value) value {
	return r.m.Split(module, func(module value) value {
		if _, ok := hostOf[*namespace](module); ok {
			return module
		}
		return r.get(module, "exports")
	})
}

// runFile returns a namespace or a CommonJS module, which it hands to register
// before the file runs, for the sake of cycles.
func (r *runtime) runFile(file *ir.File, register func(module value)) value {
	scope, a := r.m.NewScope(r.globals), &activation{this: undefined, newTarget: undefined}
	module := r.m.NewObject(null)
	head, rest, awaits := jsparse.Split(file)
	if head != nil {
		module.Host, a.exports = &namespace{}, module
		if file.Path == r.entry {
			r.loop.latest = microtask // as which Node runs it
		}
		r.define(module, "__esModule", true, true)
	} else {
		a.this = r.newObject()
		require := r.newRequire(file.Path)
		module = r.record("exports", a.this, "filename", file.Path, "id", file.Path, "require", require, "parent", r.main)
		r.unread(module, "paths children path")
		for name, v := range map[string]value{"module": module, "exports": a.this, "require": require, "__filename": file.Path, "__dirname": path.Dir(file.Path)} {
			scope.Put(name, v)
		}
		if file.Path == r.entry && !file.Model {
			r.main = module
		}
	}
	if register != nil {
		register(module)
	}
	run := func(do func()) value {
		r.m.InFile(file, scope, func() {
			r.m.Frame.Host = a
			do()
		})
		return undefined
	}
	run(func() {
		if head != nil {
			r.m.Body(head)
		}
		if !awaits && len(a.imports) == 0 {
			r.m.Body(rest)
			return
		}
		// The modules that are imported after one that awaits do not wait for it.
		module.Host.(*namespace).evaluation = r.async(func() value {
			for _, exports := range a.imports {
				r.evaluated(exports)
			}
			return run(func() { r.m.Body(rest) })
		})
	})
	return module
}

// loadAny loads a module whose specifier is computed.
func (r *runtime) loadAny(specifier value, from string, imports bool) value {
	return r.m.Split(r.m.Text(specifier), func(specifier value) value {
		if name, ok := specifier.(string); ok {
			return r.load(request{name, from, imports}, r.m.Guards > 0 && (imports || r.trying()))
		}
		return r.unfollowed("a module is loaded by a name that is not known", specifier)
	})
}

func (r *runtime) newRequire(file string) value {
	from := path.Dir(file)
	require := r.m.NewNative("require", func(c *eval.Call) value { return r.loadAny(c.Arg(0), from, false) })
	r.lazy(&require.Object, "main", func() value { return r.main })
	r.lazy(&require.Object, "resolve", func() value { return r.resolver(request{from: from}, "") })
	require.Put("cache", r.modules)
	r.unread(&require.Object, "extensions")
	return require
}

// resolver returns a function like require.resolve.
func (r *runtime) resolver(q request, prefix string) value {
	return r.m.NewNative("resolve", r.pure(eval.String, func(args []value) value {
		q.specifier = r.known(args[0])
		if name, _ := splitPackage(strings.TrimPrefix(q.specifier, "node:")); slices.Contains(nodeModules, name) {
			return q.specifier
		}
		name := r.resolveRequest(q)
		if name == "" && q.imports && isPath(q.specifier) {
			name = imagefs.Abs(q.from, q.specifier)
		} else if name == "" {
			return r.notFound(q)
		}
		return prefix + name
	}))
}

func (r *runtime) here(specifier string) request {
	return request{specifier, path.Dir(r.m.Frame.File.Path), true}
}

func (r *runtime) importMeta() value {
	name := r.m.Frame.File.Path
	return r.record("url", (&url.URL{Scheme: "file", Path: name}).String(), "filename", name, "path", name,
		"dirname", path.Dir(name), "dir", path.Dir(name), "main", name == r.entry, "resolve", r.resolver(r.here(""), "file://"))
}

func (r *runtime) importLater(specifier value, attributes bool) value {
	from := r.here("").from
	return r.async(func() value {
		r.m.Guards++
		r.await(undefined)
		if name, _ := specifier.(string); path.Ext(name) == ".json" && !attributes && r.plan.Runtime == "node" {
			return r.throw("TypeError")
		}
		return r.namespaceOf(r.evaluated(r.loadAny(specifier, from, true)))
	})
}

// namespaceOf returns what import * makes of a module's exports.
func (r *runtime) namespaceOf(exports value) value {
	return r.m.Split(exports, func(exports value) value {
		if _, ok := hostOf[*namespace](exports); ok || eval.Vague(exports) {
			return exports
		}
		ns := r.m.NewObject(null)
		if _, ok := exports.(*eval.Object); ok {
			ns.Proto = exports
		}
		_, modelled := hostOf[modelExports](exports)
		ns.Host = &namespace{guessed: !modelled}
		r.exportAll(ns, exports)
		ns.Put("default", exports)
		return ns
	})
}

// binding returns a live view of one export, or with * of them all.
func (r *runtime) binding(exports value, name string) value {
	if name == "*" {
		return r.namespaceOf(exports)
	}
	return &eval.Lazy{Get: func() value {
		r.m.Descend()
		defer r.m.Ascend()
		return r.m.Split(r.m.Narrow(exports), func(exports value) value {
			if _, ok := hostOf[*namespace](exports); !ok && name == "default" {
				return exports
			}
			return r.get(exports, name)
		})
	}}
}

func (r *runtime) export(pairs []value) {
	scope, ns := r.m.Scope, r.activation().exports
	for i := 0; i < len(pairs); i += 2 {
		local := pairs[i].(string)
		ns.Put(pairs[i+1], &eval.Lazy{Get: func() value { return r.m.Lookup(scope, local) }})
	}
}

// link loads a module for an import or export statement.
func (r *runtime) link(specifier string, pairs []value) value {
	q, a := r.here(specifier), r.activation()
	if len(pairs) == 0 {
		r.openForEffects(q)
	}
	exports := r.load(q, r.m.Guards > 0 && !isPath(specifier) && r.optional(q))
	for _, alt := range eval.Alts(exports) {
		if ns, ok := hostOf[*namespace](alt.Value); ok && ns.evaluation != nil {
			a.imports = append(a.imports, alt.Value)
		}
	}
	return exports
}

// optional reports whether a request is for a package that is not installed.
func (r *runtime) optional(q request) bool {
	name, _ := splitPackage(q.specifier)
	_, installed := r.packageDir(name, q.from)
	return !installed
}

func (r *runtime) importNames(specifier string, pairs []value) {
	exports := r.link(specifier, pairs)
	for i := 0; i < len(pairs); i += 2 {
		if ns, ok := hostOf[*namespace](exports); ok && !ns.guessed && pairs[i] != "*" && r.lookup(exports, pairs[i], exports) == missing {
			r.mayThrow(r.system("an export that seems to be missing"))
		}
		r.m.Scope.Put(pairs[i+1], r.binding(exports, pairs[i].(string)))
	}
}

func (r *runtime) reexport(specifier string, pairs []value) {
	ns, exports := r.activation().exports, r.link(specifier, pairs)
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] == "*" {
			r.exportAll(ns, exports)
		} else {
			ns.Put(pairs[i+1], r.binding(exports, pairs[i].(string)))
		}
	}
}

func (r *runtime) exportAll(ns *eval.Object, exports value) {
	r.m.Each(exports, func(exports value) {
		// What is not known of a module stays so in the one that passes it on.
		if rest := r.protoOf(exports); eval.Vague(rest) && ns.Proto != exports {
			if ns.Proto != null {
				rest = r.m.Derive(eval.Composite, ns.Proto, rest)
			}
			ns.Proto = rest
		}
		for _, e := range r.entries(exports, enumerable) {
			if name, ok := e.Key.(string); ok && name != "default" && r.m.Own(ns, name) == missing {
				r.m.Set(ns, name, r.binding(exports, name))
			}
		}
	})
}

// trying reports whether a handler in this module's flow would catch a throw.
func (r *runtime) trying() bool {
	f := r.m.Frame
	for f != nil && f.Trying == 0 && f.Fn != nil {
		f = f.Caller
	}
	return f != nil && f.Trying > 0
}
