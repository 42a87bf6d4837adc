package python

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/pyparse"
)

// maxReach bounds the search for a way from a callback to a server.
const maxReach = 2000

var (
	// registrars are the methods that change what a server lists.
	registrars = setOf("tool add_tool remove_tool import_server add_tool_transformation")
	// fillers add to a container. The last stands for an assignment to an item.
	fillers = setOf("add append extend insert setdefault update __setitem__")
	// probes reach for something outside the image, so they may fail.
	probes = setOf(`check_call check_output connect create_connection ping raise_for_status urlopen
		verify_connectivity`)
	// httpClients are the packages in which requests may fail too.
	httpClients = setOf("aiohttp httpx requests urllib3")
	requests    = setOf("get head post request")
)

// A wrapper is the Host of what unread code returns for a function.
type wrapper struct{}

func (r *runtime) wrapsFunction(u *eval.Unknown) bool { return u.Host == wrapper{} }

// callUnknown calls code that was not read.
func (r *runtime) callUnknown(fn *eval.Unknown, c *eval.Call) eval.Value {
	m := r.m
	call := redirect(c, fn)
	if call.This = eval.Undefined; registrars[fn.Name] && !fn.Inert {
		m.Gap("a tool is added to or removed from an object that is not known", fn)
	}
	if bound, ok := fn.Host.(*method); ok {
		call.This = bound.self
	}
	var callbacks []eval.Value
	if !fn.Inert {
		for _, it := range c.Items() {
			callbacks = r.callbacksIn(callbacks, it.Value, 2)
		}
		for _, arg := range c.Named {
			callbacks = r.callbacksIn(callbacks, arg.Value, 2)
		}
	}
	for _, callback := range callbacks {
		if r.fillsContainer(callback) && !r.decorating() {
			m.Perhaps(fn, func() { r.callModel("_runner", "drive", callback) })
		} else {
			r.jobs = append(r.jobs, &job{when: m.PC(), callback: callback, cause: fn, site: m.Site})
		}
		// One of the SDK's own methods is as good as the server.
		if bound, ok := hostOf(callback).(*method); ok && r.isModel(bound.function) {
			call.Named = append(slices.Clip(call.Named), eval.Named{Name: "self", Value: bound.self})
		}
	}
	result := m.CallUnknown(fn, call)
	for _, arg := range c.Named {
		if eval.Vague(arg.Value) {
			result.From = append(result.From, arg.Value)
		}
	}
	if len(c.Args) == 1 && len(callbacks) == 1 && callbacks[0] == c.Args[0] {
		result.Host, result.Truthy = wrapper{}, true
	}
	// By convention a capital names a class, whose instances are not None.
	if name := fn.Name; name != "" && 'A' <= name[0] && name[0] <= 'Z' || name == "getLogger" {
		result.Type, result.Truthy = eval.Composite, true
	}
	if probes[fn.Name] || requests[fn.Name] && httpClients[origin(fn)] {
		m.MayThrow(fn)
	}
	return result
}

func (r *runtime) decorating() bool {
	site := r.m.Site
	return site.File != nil && strings.HasPrefix(site.File.Text[site.Pos:], "@")
}

// fillsContainer reports whether a callback may add to a container outside it. What
// follows the call could read that, so it cannot wait until start-up is over.
func (r *runtime) fillsContainer(callback eval.Value) bool {
	isContainer := func(v eval.Value) bool {
		layout := r.classOf(v).layout
		return !eval.Vague(v) && layout != plain && layout != scalar
	}
	f, ok := callback.(*eval.Func)
	if bound, isBound := hostOf(callback).(*method); isBound {
		return isContainer(bound.self)
	} else if !ok || f.Code == nil || f.File.Model || f.Code.Async {
		return false
	}
	names := r.wordsIn(f).names
	return slices.ContainsFunc(names, func(name string) bool { return fillers[name] }) &&
		slices.ContainsFunc(names, func(name string) bool {
			for scope := f.Scope; scope != nil; scope = scope.Parent {
				if isContainer(r.m.Own(&scope.Object, name)) {
					return true
				}
			}
			return false
		})
}

func (r *runtime) isModel(v eval.Value) bool {
	f, ok := v.(*eval.Func)
	return ok && f.File != nil && f.File.Model
}

// origin returns the module that an Unknown was reached from.
func origin(u *eval.Unknown) string {
	for range 8 {
		if len(u.From) == 0 || !isUnknown(u.From[0]) {
			break
		}
		u = u.From[0].(*eval.Unknown)
	}
	return u.Module
}

// isForeign reports whether v is an unread module, a name in one, or an instance
// of one of its classes. Such an object owes nothing to the program, which matters
// where that searches its own modules for tools.
func isForeign(v eval.Value) bool {
	u, ok := v.(*eval.Unknown)
	if ok && u.Type == eval.Composite && u.Host == nil && len(u.From) > 0 {
		u, ok = u.From[0].(*eval.Unknown)
	}
	for ok && u.Name != "" && len(u.From) == 1 {
		u, ok = u.From[0].(*eval.Unknown)
	}
	return ok && u.Module != ""
}

// callbacksIn appends the functions and coroutines in v, down to some depth.
func (r *runtime) callbacksIn(callbacks []eval.Value, v eval.Value, depth int) []eval.Value {
	const maxElements = 100
	for _, alt := range eval.Alts(r.m.Narrow(v)) {
		switch v := alt.Value.(type) {
		case *eval.Func:
			callbacks = append(callbacks, v)
		case *eval.List:
			for i, it := range r.m.Items(v) {
				if depth == 0 || i == maxElements {
					break
				}
				callbacks = r.callbacksIn(callbacks, it.Value, depth-1)
			}
		case *eval.Object:
			if r.isFreshArgument(v) {
				callbacks = r.callbacksIn(callbacks, r.remaining(v), depth)
			} else if asClass(v) == nil && r.special(v, "__call__") != nil {
				callbacks = append(callbacks, v)
			}
		}
	}
	return callbacks
}

// words are the names, members and top-level imports that some code mentions.
type words struct{ names, imports []string }

func (r *runtime) wordsIn(f *eval.Func) words {
	w, ok := r.words[f.Code]
	if !ok {
		w = wordsOf(f.Code.Block())
		r.words[f.Code] = w
	}
	r.m.Spend(len(w.names))
	return w
}

func wordsOf(body *ir.Block) words {
	var w words
	ir.Walk(body, w.note)
	slices.Sort(w.names)
	w.names = slices.Compact(w.names)
	return w
}

func (w *words) note(node any) {
	switch n := node.(type) {
	case *ir.Name:
		w.names = append(w.names, n.Name)
	case *ir.Member:
		w.names = append(w.names, n.Name)
	case *ir.Assign:
		if _, ok := n.Target.(*ir.Index); ok {
			w.names = append(w.names, "__setitem__")
		}
	case *ir.Intrinsic:
		if strings.HasPrefix(n.Name, pyparse.Import) {
			w.imports = append(w.imports, topLevel(n.Args[0].(*ir.Const).Value.(string)))
		}
	}
}

// A reach is a search for a way from a function to a server.
type reach struct {
	*runtime
	names    []string
	queue    []eval.Value
	seen     map[eval.Value]bool
	followed map[*eval.Func]bool
}

// concernsServer reports whether running a callback could make, change or start
// a server, as far as the names in it and in what it mentions tell.
func (r *runtime) concernsServer(callback eval.Value) bool {
	s := &reach{runtime: r, seen: map[eval.Value]bool{}, followed: map[*eval.Func]bool{}}
	s.add(callback)
	// An object is searched again for the names that later functions bring.
	for known := -1; known < len(s.names); {
		known = len(s.names)
		for i := 0; i < len(s.queue); i++ {
			if i > maxReach || s.follow(s.queue[i]) {
				return true
			}
		}
	}
	return false
}

func (s *reach) add(v eval.Value) {
	for _, alt := range eval.Alts(v) {
		if v := alt.Value; eval.Fields(v) != nil && !isUnknown(v) && !s.seen[v] {
			s.seen[v], s.queue = true, append(s.queue, v)
		}
	}
}

func (s *reach) follow(v eval.Value) bool {
	m := s.m
	switch host := hostOf(v).(type) {
	case *eval.Server:
		return true
	case *method:
		s.add(host.function)
		s.add(host.self)
	case suspended:
		s.add(host.function)
		for _, arg := range host.call.Args {
			s.add(arg)
		}
		for _, arg := range host.call.Named {
			s.add(arg.Value)
		}
	}
	if f, ok := v.(*eval.Func); ok && f.Code != nil {
		return s.followCode(f)
	}
	kind := asClass(v)
	if kind == nil {
		kind = s.classOf(v)
	}
	if s.inherited(kind.mro, "__server__") == true {
		return true
	}
	if mod := moduleOf(v); kind.builtin && mod == nil || mod != nil && mod.model {
		return false
	}
	m.Spend(len(s.names))
	for _, name := range append([]string{"__init__", "__call__"}, s.names...) {
		s.add(m.Own(eval.Fields(v), name))
		s.add(s.inherited(kind.mro, name))
	}
	return false
}

func (s *reach) followCode(f *eval.Func) bool {
	if s.followed[f] {
		return false
	}
	s.followed[f] = true
	s.add(s.m.Own(&f.Object, "__wrapped__"))
	w := s.wordsIn(f)
	for _, name := range w.names {
		if registrars[name] && name != "tool" && !f.File.Model {
			return true
		}
		if !s.seen[name] {
			s.seen[name], s.names = true, append(s.names, name)
		}
		for scope := f.Scope; scope != nil && (scope.Parent != nil || !f.File.Model); scope = scope.Parent {
			s.add(s.m.Own(&scope.Object, name))
		}
	}
	// What it imports may hold the server, if there is none so far.
	return len(s.m.Servers) == 0 && !f.File.Model && slices.ContainsFunc(w.imports, func(name string) bool { return !standard[name] })
}
