package python

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// A reach is what running some callbacks could touch, as far as the variables and
// attributes that they mention lead. Running them instead, on unknown arguments,
// would take every branch of all that they call.
type reach struct {
	*runtime
	server     bool // they may make, change or start a server
	importsAny bool // they import modules by names that they compute
	// These hold the names and the places of [words].
	names, assigned, changed, handed, imports map[string]bool

	texts   []string // the constants of the program's functions
	slots   []slot
	waiting map[string][]slot // attributes whose name has not come up
	queue   []eval.Value
	seen    map[any]bool
}

// A slot is a variable or an attribute. Without an owner it is a bare value.
type slot struct {
	owner *eval.Object
	name  string
	value eval.Value
	// prefixes start the places that may be this one.
	prefixes [2]string
}

var (
	variable = [2]string{}
	shared   = [2]string{".", "."}     // an attribute of a module or class
	own      = [2]string{".", "self."} // of an instance
)

func (at slot) isAmong(places map[string]bool) bool {
	return places[at.prefixes[0]+at.name] || places[at.prefixes[1]+at.name]
}

func (r *runtime) reachOf(callbacks ...eval.Value) *reach {
	s := &reach{
		runtime: r, waiting: map[string][]slot{}, seen: map[any]bool{},
		names: setOf("__init__ __call__ func"), assigned: map[string]bool{}, changed: map[string]bool{}, handed: map[string]bool{}, imports: map[string]bool{},
	}
	for s.addValues(callbacks...); len(s.queue) > 0; s.queue = s.queue[1:] {
		s.follow(s.queue[0])
	}
	return s
}

// targets returns the slots that may be assigned, and the containers that may change.
func (s *reach) targets() (assigned []slot, changed []eval.Value) {
	for _, at := range s.slots {
		if at.owner != nil && (at.isAmong(s.assigned) || at.prefixes == own && s.assigned[""]) {
			assigned = append(assigned, at)
		}
		for _, alt := range eval.Alts(at.value) {
			mutable, o := s.isMutable(alt.Value), eval.Fields(alt.Value)
			isInstance := o != nil && o.Host == nil && o.Proto != nil && !s.classOf(alt.Value).model
			if mutable && (at.isAmong(s.changed) || s.changed[""]) || (mutable || isInstance) && at.isAmong(s.handed) {
				changed = append(changed, alt.Value)
			}
		}
	}
	return assigned, changed
}

// paths returns the strings and the paths that the callbacks have at hand.
func (s *reach) paths() []string {
	all := slices.Clone(s.texts)
	for _, at := range s.slots {
		v := at.value
		if o, ok := v.(*eval.Object); ok && s.special(o, "__fspath__") != nil {
			v = s.m.Own(o, "_text")
		}
		if text, ok := v.(string); ok {
			all = append(all, text)
		}
	}
	return all
}

func (s *reach) setsVariables() bool { return s.changed[".environ"] || s.changed["environ"] }

func (r *runtime) isMutable(v eval.Value) bool {
	kind := r.classOf(v)
	return !isUnknown(v) && (kind.derives(r.listClass) || kind.derives(r.dictClass) || kind.derives(r.setClass))
}

func (s *reach) add(at slot) {
	if s.m.Spend(1); s.seen[at] {
		return
	}
	s.seen[at], s.slots = true, append(s.slots, at)
	for _, alt := range eval.Alts(at.value) {
		if v := alt.Value; eval.Fields(v) != nil && !isUnknown(v) && !s.seen[v] {
			s.seen[v], s.queue = true, append(s.queue, v)
		}
	}
}

func (s *reach) addValues(values ...eval.Value) {
	for _, v := range values {
		if eval.Fields(v) != nil || eval.Vague(v) {
			s.add(slot{value: v})
		}
	}
}

func (s *reach) addAttributes(owner *eval.Object, prefixes [2]string) {
	for _, e := range s.m.Entries(owner) {
		name, _ := e.Key.(string)
		if at := (slot{owner, name, s.unwrap(e.Value), prefixes}); s.names[name] {
			s.add(at)
		} else {
			s.waiting[name] = append(s.waiting[name], at)
		}
	}
}

func (s *reach) follow(v eval.Value) {
	switch host := hostOf(v).(type) {
	case *eval.Server:
		s.server = true
		return
	case *method:
		if f, ok := host.function.(*eval.Func); ok && mutators[f.Name] && s.isMutable(host.self) {
			s.changed[""] = true
		}
		s.addValues(host.function, host.self)
	case *generator:
		s.addValues(append(host.call.Values(), host.function)...)
	case defaults:
		s.addValues(host...)
	case *class:
		s.followClass(host)
		return
	case *module:
		if !host.model {
			s.addAttributes(&host.Object, shared)
		}
		return
	}
	switch v := v.(type) {
	case *eval.Func:
		s.followFunction(v)
	case *eval.List:
		for _, it := range s.m.Items(v) {
			s.addValues(it.Value)
		}
	case *eval.Object:
		s.followInstance(v)
	}
}

func (s *reach) followClass(c *class) {
	s.server = s.server || s.m.Own(&c.Object, "__server__") == true
	if !c.model {
		s.addAttributes(&c.Object, shared)
	}
	for _, base := range c.bases {
		s.addValues(&base.Object)
	}
}

func (s *reach) followInstance(o *eval.Object) {
	kind := s.classOf(o)
	s.addValues(&kind.Object)
	switch {
	case s.isDict(o):
		for _, e := range s.entries(o) {
			s.addValues(e.Value)
		}
	case s.inherited(kind.mro, "__fixed__") == true:
		s.addValues(s.m.Own(o, "fget"))
	case kind.layout == plain && !kind.builtin:
		s.addAttributes(o, own)
	}
}

func (s *reach) followFunction(f *eval.Func) {
	if f.Code == nil {
		return
	}
	s.addValues(s.m.Own(&f.Object, "__wrapped__"))
	s.importsAny = s.importsAny || f.File.Model && f.Name == "import_module"
	w, ok := s.words[f.Code]
	if !ok {
		w = wordsOf(f.Code)
		s.words[f.Code] = w
	}
	for _, place := range w.changed {
		s.changed[place] = s.changed[place] || !f.File.Model || strings.HasSuffix(place, "environ")
	}
	if !f.File.Model {
		s.followEffects(f, w)
	}
	for _, name := range w.names {
		s.names[name] = true
		for _, at := range s.waiting[name] {
			s.add(at)
		}
		delete(s.waiting, name)
		for scope := f.Scope; scope != nil && (scope.Parent != nil || !f.File.Model); scope = scope.Parent {
			if v := s.m.Own(&scope.Object, name); v != eval.Missing || scope.Parent == nil && s.assigned[name] {
				s.add(slot{&scope.Object, name, v, variable})
				break
			}
		}
	}
}

func (s *reach) followEffects(f *eval.Func, w words) {
	s.m.Spend(len(w.texts))
	s.texts = append(s.texts, w.texts...)
	for _, h := range w.handed {
		s.handed[h.place] = s.handed[h.place] || h.callee == "" || s.mayBeUnread(f.Scope, h.callee)
	}
	for _, place := range w.assigned {
		s.assigned[place] = true
	}
	for _, name := range w.imports {
		if name = s.absolute(name, f.Scope); !standard[topLevel(name)] {
			s.addValues(s.m.Own(s.modules, topLevel(name)), s.m.Own(s.modules, name))
			s.imports[name] = true
			// Where there is no server so far, it may be in what has yet to be imported.
			s.server = s.server || len(s.m.Servers) == 0
		}
	}
}

// mayBeUnread reports whether a variable may hold code that was not read, and that
// could change its arguments.
func (s *reach) mayBeUnread(scope *eval.Scope, name string) bool {
	for ; scope != nil; scope = scope.Parent {
		if v := s.m.Own(&scope.Object, name); v != eval.Missing {
			return slices.ContainsFunc(eval.Alts(v), func(alt eval.Alt) bool {
				u, ok := alt.Value.(*eval.Unknown)
				return ok && !u.Inert
			})
		}
	}
	return false
}
