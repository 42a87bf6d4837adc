package python

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
)

const (
	maxPath      = 4096
	smallPackage = 256 << 10 // bytes of source
)

// spawning modules start programs or unpack archives, which may change any file.
var spawning = setOf("multiprocessing pty subprocess tarfile zipfile")

// writing names are those by which a callback is seen to change files.
var writing = strings.Fields("dump makedirs mkdir rename rmdir shutil subprocess touch unlink write write_bytes write_text writelines")

// loading functions run modules, or decide where they are found.
var loading = setOf("pkgutil.resolve_name pydoc.locate runpy.run_module runpy.run_path site.addsitedir")

// callUnknown calls code that was not read. It may throw, change what it is
// handed, and call whatever it can reach through that.
func (r *runtime) callUnknown(fn *eval.Unknown, c *eval.Call) eval.Value {
	m := r.m
	call := redirect(c, fn)
	call.This = receiver(fn)
	result := m.Derive(eval.Any, append([]eval.Value{fn}, call.Values()...)...)
	result.Traits = fn.Traits
	if !fn.Inert {
		r.interleave()
		if r.handOver(fn, call.Values()...) {
			result.Host = wrapper{}
		}
	}
	if o := r.outlines[topLevel(origin(fn))]; o != nil {
		r.callees[o] = fn
	}
	switch name := qualifiedName(fn); {
	case spawning[topLevel(origin(fn))]:
		r.process.MayChangeFiles(fn)
		r.mayInstall = true
	case name == "contextlib.chdir" || name == "os.fchdir":
		r.process.Chdir(m.Derive(eval.String, fn))
	case loading[name]:
		m.Gap("start-up loads modules through "+name, fn)
	}
	r.mayThrow(!fn.System, fn)
	return result
}

// receiver returns what of the program's an Unknown stands for, or is part of.
func receiver(u *eval.Unknown) eval.Value {
	for u.Host == nil && u.Name != "" && len(u.From) == 1 && isUnknown(u.From[0]) {
		u = u.From[0].(*eval.Unknown)
	}
	if bound, ok := u.Host.(*method); ok {
		return bound.self
	} else if len(u.From) == 1 && u.Type == eval.Any && !isUnknown(u.From[0]) {
		return u.From[0] // more alternatives than a Choice holds
	}
	return eval.Undefined
}

// storeIn hands over a value that the program stores in an object of a package.
func (r *runtime) storeIn(u *eval.Unknown, v eval.Value) {
	if r.outlines[topLevel(origin(u))] != nil && eval.TypeOf(v) != eval.String {
		r.handOver(u, v)
	}
}

// maySet notes that unread code may have set a variable or, for "", any.
func (r *runtime) maySet(name string, cause *eval.Unknown) {
	r.setters[name] = cause
	if name == "" {
		r.process.MaySetVariables(cause)
	}
	if changes := r.assignedVariables(); changes != nil && (name == "" && changes.Len() > 0 || r.m.Own(changes, name) != eval.Missing) {
		r.m.Havoc(changes, cause)
	}
}

// assignedVariables returns the dict of those that the program has set, or nil.
func (r *runtime) assignedVariables() *eval.Object {
	if os := r.models["os"]; os != nil {
		return eval.Fields(r.m.Own(&os.Object, "_changes"))
	}
	return nil
}

// A wrapper is the Host of what unread code returns when it is handed a function.
type wrapper struct{}

// handOver lets the unread code behind cause do its worst with values. It reports
// whether there is a function among them.
func (r *runtime) handOver(cause *eval.Unknown, values ...eval.Value) bool {
	m := r.m
	var callbacks []method
	seen := map[eval.Value]bool{}
	for queue := slices.Clone(values); len(queue) > 0; queue = queue[1:] {
		m.Spend(1)
		for _, alt := range eval.Alts(m.Narrow(queue[0])) {
			v := alt.Value
			if text, ok := unbox(v).(string); ok {
				r.mayWrite(text, cause)
				r.mayLoad(text, cause)
			} else if eval.Fields(v) != nil && !isUnknown(v) && !seen[v] {
				seen[v] = true
				callbacks = append(callbacks, r.callbacksOf(v)...)
				queue = append(queue, r.expose(v, cause)...)
			}
		}
	}
	if len(callbacks) > 0 {
		r.mayCall(callbacks, cause)
		m.Callers = append(m.Callers, cause)
	}
	return len(callbacks) > 0
}

// expose lets unread code change an object, and returns what was in it.
func (r *runtime) expose(v eval.Value, cause *eval.Unknown) (held []eval.Value) {
	m, kind := r.m, r.classOf(v)
	if _, ok := hostOf(v).(*eval.Server); ok {
		m.LoseServer(cause)
		return nil
	}
	if asPath := r.special(v, "__fspath__"); asPath != nil {
		return []eval.Value{m.Invoke(asPath)}
	}
	o, isObject := v.(*eval.Object)
	switch {
	case kind.layout == sequence, kind == r.viewClass:
		for _, it := range r.ownElements(v) {
			held = append(held, it.Value)
		}
		if kind.derives(r.listClass) {
			m.Havoc(v, cause)
		}
	case !isObject, asClass(v) != nil, moduleOf(v) != nil, kind.layout == scalar:
	case kind.builtin && kind.layout == plain, r.inherited(kind.mro, "__fixed__") == true:
	default:
		for _, e := range r.entries(o) {
			held = append(held, e.Value)
			if eval.Fields(e.Key) != nil {
				held = append(held, e.Key)
			}
		}
		if !kind.derives(r.frozenClass) {
			r.havoc(o, cause)
		}
	}
	return held
}

// callbacksOf returns what code that holds v can call: v itself, or the program's
// functions in it. One without a self is called as it is.
func (r *runtime) callbacksOf(v eval.Value) (callbacks []method) {
	_, isFunc := v.(*eval.Func)
	if _, suspended := hostOf(v).(*generator); isFunc || suspended {
		return []method{{function: v}}
	}
	var self eval.Value
	var tables []*eval.Object
	kind := asClass(v)
	if mod := moduleOf(v); mod != nil && !mod.model {
		tables = append(tables, &mod.Object)
	} else if kind == nil {
		kind, self = r.classOf(v), v
	}
	for i := 0; kind != nil && i < len(kind.mro); i++ {
		if c := kind.mro[i]; !c.model || self != nil && !c.builtin && r.stores(&c.Object, "__call__") {
			tables = append(tables, &c.Object)
		}
	}
	for _, table := range tables {
		for _, e := range r.m.Entries(table) {
			if f, ok := r.unwrap(e.Value).(*eval.Func); ok && (self == nil || e.Key != "__init__") {
				callbacks = append(callbacks, method{f, self})
			}
		}
	}
	return callbacks
}

// mayCall lets unread code call functions. What they may change is unknown from now
// on, and one that concerns a server may run before that answers.
func (r *runtime) mayCall(targets []method, cause *eval.Unknown) {
	m := r.m
	callbacks := make([]eval.Value, len(targets))
	for i, target := range targets {
		callbacks[i] = target.function
		if target.self != nil {
			callbacks[i] = r.newMethod(target.function, target.self)
		}
		if called, ok := r.called[target]; !ok || !m.Implies(m.PC(), called) {
			r.called[target] = m.PC()
			r.jobs = append(r.jobs, &job{when: m.PC(), callback: callbacks[i], cause: cause, site: m.Site})
		}
	}
	s := r.reachOf(callbacks...)
	assigned, changed := s.targets()
	for _, at := range assigned {
		m.Set(at.owner, at.name, m.Derive(eval.Any, cause, at.value))
	}
	for _, container := range changed {
		r.havoc(container, cause)
	}
	r.mayImport(s, cause)
	if s.names["chdir"] {
		r.process.Chdir(m.Derive(eval.String, cause))
	}
	if slices.ContainsFunc(writing, func(name string) bool { return s.names[name] }) {
		for _, text := range s.paths() {
			r.mayWrite(text, cause)
		}
	}
	if !s.setsVariables() {
		return
	}
	r.maySet("", cause)
	// With every variable unknown, going on costs far more than to open a small package.
	if r.unreadModule(topLevel(origin(cause))).Need != (eval.Need{}) && !m.Explore {
		m.Gap("a function that sets variables is handed to code that was not read", cause)
		m.Park()
	}
}

// mayImport accounts for the modules that callbacks would be the first to import.
func (r *runtime) mayImport(s *reach, cause *eval.Unknown) {
	own := s.importsAny
	for _, name := range slices.Sorted(maps.Keys(s.imports)) {
		top := topLevel(name)
		if hasModel(top) || r.m.Own(r.modules, name) != eval.Missing {
			continue
		}
		if where := r.find(r.searchDirs(), top); r.isOwn(top) {
			own = own || r.findWithin(where, name).form != absent
		} else if r.m.Own(r.modules, top) == eval.Missing {
			r.mayAffect(r.loadedWith(top, where), cause)
		}
	}
	if own {
		r.m.Gap("a function that imports more of the program is handed to code that was not read", cause)
	}
}

func (r *runtime) havoc(v eval.Value, cause *eval.Unknown) {
	if o, ok := v.(*eval.Object); ok {
		v = content(o)
	}
	mod := moduleOf(v)
	if mod == nil {
		if o, ok := v.(*eval.Object); ok && o.Proto != nil && r.classOf(o).layout != plain {
			r.m.When(r.m.Maybe(cause), func() { r.m.Clear(o) })
		}
		r.m.Havoc(v, cause)
		return
	}
	// Every use of a variable would otherwise ask whether it was replaced.
	mod.starred = append(mod.starred, cause)
	for _, e := range r.m.Entries(&mod.Object) {
		if name, _ := e.Key.(string); !isDunder(name) {
			r.m.Set(&mod.Object, e.Key, r.m.Derive(eval.Any, cause))
		}
	}
}

// mayWrite notes that unread code was handed text, which may be a path.
func (r *runtime) mayWrite(text string, cause *eval.Unknown) {
	dir, _ := r.process.Dir().(string)
	// Dots and slashes alone are far more often separators.
	if len(text) < maxPath && (strings.Trim(text, "./") != "" || origin(cause) == "shutil") {
		name := imagefs.Abs(dir, text)
		r.touched[name], r.touched[path.Dir(name)+"/"] = cause, cause
	}
}

// toucher returns the unread code that may have changed what is at an absolute
// path, or nil. One that ends in a slash stands for the names in that folder.
func (r *runtime) toucher(name string) *eval.Unknown {
	for ; len(name) > 1; name = path.Dir(name) {
		if cause := r.touched[name]; cause != nil {
			return cause
		}
	}
	return nil
}

// creator returns a package that was called and has the name of a file in its
// source, or nil.
func (r *runtime) creator(name string) *eval.Unknown {
	var first *outline
	for o := range r.callees {
		if (first == nil || o.name < first.name) && r.mentions(o.where, path.Base(name)+`"`, path.Base(name)+"'") {
			first = o
		}
	}
	return r.callees[first]
}

// origin returns the module that an Unknown was reached from, if any.
func origin(u *eval.Unknown) string {
	for u.Module == "" && len(u.From) > 0 && isUnknown(u.From[0]) {
		u = u.From[0].(*eval.Unknown)
	}
	return u.Module
}

// qualifiedName returns the dotted name of an unread module or of a name in one,
// or "". No such module imports the program, so the value owes nothing to it.
func qualifiedName(v eval.Value) string {
	u, ok := v.(*eval.Unknown)
	suffix := ""
	for ok && u.Module == "" && u.Name != "" && len(u.From) == 1 {
		suffix = "." + u.Name + suffix
		u, ok = u.From[0].(*eval.Unknown)
	}
	if !ok || u.Module == "" {
		return ""
	}
	return u.Module + suffix
}
