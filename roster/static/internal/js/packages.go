package js

import (
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// helpers are the packages that compilers' output runs on.
var helpers = []string{"tslib", "@babel/runtime", "@swc/helpers", "@oxc-project/runtime"}

// loggers are packages that only print what they are handed.
var loggers = []string{"bunyan", "consola", "debug", "loglevel", "pino", "winston"}

// needOf names a package by its folder, since two importers may mean different ones.
func needOf(dir string) eval.Need { return eval.Need{Package: dir} }

func (m *manifest) needs() []string {
	var names []string
	for _, some := range []map[string]string{m.Dependencies, m.PeerDependencies, m.OptionalDependencies} {
		names = append(names, slices.Sorted(maps.Keys(some))...)
	}
	return names
}

func isSDK(name string) bool {
	return name == "fastmcp" || strings.HasPrefix(moduleModels[name], "sdk")
}

// opens reports whether to read the package in a folder: because an earlier run
// needed it, because it nearly always is needed, or because merely loading it can
// change what the program sees.
func (r *runtime) opens(name, dir string) bool {
	// A member of the same workspace is linked from outside node_modules.
	if r.m.Met[needOf(dir)] || r.m.Met[needOf(name)] || slices.Contains(helpers, name) || !strings.Contains(dir, "/node_modules/") || r.opened[dir] {
		return true
	}
	// It may register itself with a package that is read.
	return !slices.Contains(loggers, name) && slices.ContainsFunc(r.closure(dir), func(dir string) bool {
		return r.effectsOf(dir).setsAny || r.m.Met[needOf(dir)]
	})
}

// Promising implements [eval.Program].
func (p *Program) Promising(need eval.Need) bool {
	usesSDK := func(dir string) bool { return slices.ContainsFunc(p.manifestIn(dir).needs(), isSDK) }
	return slices.ContainsFunc(p.closure(need.Package), usesSDK) || p.mentions(need.Package, "tools/list")
}

// closedModule returns the stand-in for a module that is not read.
func (r *runtime) closedModule(key string, make func() *eval.Unknown) *eval.Unknown {
	if r.closed[key] == nil {
		r.m.Everywhere(func() {
			u := make()
			u.Type, u.Truthy, u.Host = eval.Composite, true, closedPackage{}
			u.Put("__esModule", true)
			u.Put("default", u)
			r.closed[key] = u
		})
	}
	return r.closed[key]
}

func (r *runtime) closedPackage(specifier, dir string) *eval.Unknown {
	name, subpath := splitPackage(specifier)
	return r.closedModule(dir+subpath, func() *eval.Unknown {
		u := r.m.NewUnknown("the package %s", name)
		u.Module, u.Need, u.Inert = name, needOf(dir), slices.Contains(loggers, name)
		r.m.Closed = append(r.m.Closed, u.Need)
		for _, dir := range r.closure(dir) {
			for _, place := range r.effectsOf(dir).assigns {
				r.mayAssign(u, place)
			}
		}
		return u
	})
}
