package python

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// A module is the Host of its scope, whose Object is the module as a value.
type module struct {
	*eval.Scope
	name  string
	file  *ir.File
	model bool
	// postponed is set if its annotations are kept as text.
	postponed bool
	// starred holds the unread modules that it imports everything from.
	starred []eval.Value
}

func moduleOf(v eval.Value) *module {
	if o, ok := v.(*eval.Object); ok {
		mod, _ := o.Host.(*module)
		return mod
	}
	return nil
}

// globals returns the module that a scope is in.
func globals(scope *eval.Scope) *module {
	for scope.Parent != nil {
		scope = scope.Parent
	}
	return scope.Host.(*module)
}

func (r *runtime) newModule(name string, where location) *module {
	mod := &module{Scope: r.m.NewScope(nil), name: name}
	mod.Host, mod.Proto = mod, r.moduleClass
	if where.dirs != nil {
		mod.Put("__path__", r.value(where.dirs))
	}
	if where.file != "" {
		mod.Put("__file__", where.file)
	}
	mod.Put("__name__", name)
	mod.Put("__package__", packageOf(name, where))
	mod.Put("__doc__", eval.Null)
	return mod
}

func packageOf(name string, where location) string {
	if where.dirs == nil {
		name, _, _ = cutLast(name)
	}
	return name
}

func (r *runtime) load(name string, where location) eval.Value {
	// Running it again for the paths on which an attempt failed would double all that
	// it defines. Its effects stay uncertain.
	if earlier, ok := r.attempted[name]; ok && !r.m.Overlap(earlier.Born(), r.m.PC()) {
		if len(earlier.cause.From) > 0 {
			r.mayThrow(!earlier.cause.System, earlier.cause)
		}
		return &earlier.Object
	}
	return r.run(name, packageOf(name, where), where)
}

// run makes a module, registers it and runs its code.
func (r *runtime) run(name string, parent string, where location) eval.Value {
	m := r.m
	var mod *module
	thrown := r.attempting(func() {
		mod = r.newModule(name, where)
		mod.Put("__package__", parent)
		m.Set(r.modules, name, &mod.Object)
		if v := r.fill(mod, where); v != eval.Value(&mod.Object) {
			m.Set(r.modules, name, v)
		} else if m.Running() && r.attempt != nil {
			r.attempted[name] = attemptedModule{mod, r.attempt.cause}
		}
	})
	m.On(thrown.When, func() { m.Set(r.modules, name, eval.Missing) })
	m.Rethrow(thrown)
	return m.OrElse(m.Own(r.modules, name), func() eval.Value { return &mod.Object })
}

// fill runs a module's code. It returns the module, or what stands for it.
func (r *runtime) fill(mod *module, where location) eval.Value {
	switch where.form {
	case source:
		r.m.When(r.process.Changed(where.file), func() { r.m.Gap("start-up writes the module " + mod.name) })
		file, err := r.parse(where.file)
		return r.execute(mod, file, err)
	case bytecode:
		r.m.Gap(fmt.Sprintf("the module %s is shipped only as bytecode", mod.name))
	case extension:
		if r.isOwn(topLevel(mod.name)) {
			r.m.Gap(fmt.Sprintf("the module %s is compiled", mod.name))
		}
		r.mayFailToImport(r.unreadModule(mod.name))
	default:
		return &mod.Object
	}
	return r.unreadModule(mod.name)
}

func (r *runtime) execute(mod *module, file *ir.File, err error) eval.Value {
	if err != nil {
		r.m.Gap(fmt.Sprintf("the module %s cannot be read: %v", mod.name, err))
		return r.unreadModule(mod.name)
	}
	mod.file = file
	r.m.InFile(file, mod.Scope, func() { r.m.Body(file.Body) })
	return &mod.Object
}

// absolute resolves the leading dots of a module's name.
func (r *runtime) absolute(name string, scope *eval.Scope) string {
	rest := strings.TrimLeft(name, ".")
	if rest == name {
		return name
	}
	base, _ := r.m.Own(&globals(scope).Object, "__package__").(string)
	for range len(name) - len(rest) - 1 {
		base, _, _ = cutLast(base)
	}
	if base == "" || rest == "" {
		return base
	}
	return base + "." + rest
}

// importModule returns the module with an absolute name, or throws.
func (r *runtime) importModule(name string) eval.Value {
	return r.m.OrElse(r.tryImport(name), func() eval.Value { return r.notInstalled(name) })
}

// tryImport returns the module with an absolute name, or Missing.
func (r *runtime) tryImport(name string) eval.Value {
	m := r.m
	m.Descend()
	defer m.Ascend()
	if r.inModel() {
		if mod := r.model(name); mod != nil {
			return &mod.Object
		}
	}
	return m.OrElse(m.Own(r.modules, name), func() (module eval.Value) {
		if parent, _, ok := cutLast(name); ok {
			module = m.Split(r.importModule(parent), func(v eval.Value) eval.Value {
				return m.OrElse(m.Own(r.modules, name), func() eval.Value { return r.importChild(v, name) })
			})
		} else {
			module = r.importTop(name)
		}
		m.Set(r.modules, name, module)
		return module
	})
}

func (r *runtime) importTop(name string) eval.Value {
	dirs := r.searchDirs()
	modelled := hasModel(name)
	switch {
	case standard[name] && !preloaded[name]:
		scripts := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return slices.Contains(r.search.Sites, dir) })
		if where := r.find(scripts, name); where.form == source {
			return r.load(name, where)
		}
		for versions, names := range partOfSome {
			if minor, known := r.minorVersion(); names[name] && known && (minor < versions[0] || minor > versions[1]) {
				return r.importInstalled(name, r.find(dirs, name))
			} else if names[name] && !known {
				r.mayFailToImport(r.unreadModule(name))
			}
		}
		if optional[name] {
			r.mayFailToImport(r.unreadModule(name))
		}
	case standard[name]:
	case !modelled:
		return r.importInstalled(name, r.find(dirs, name))
	case r.hasSDK() && r.m.Guards > 0 && r.find(dirs, name).form == absent:
		return eval.Missing
	}
	if !modelled {
		return r.unreadModule(name)
	}
	return &r.model(name).Object
}

func (r *runtime) importChild(parent eval.Value, name string) eval.Value {
	_, last, _ := cutLast(name)
	if mod := moduleOf(parent); isUnknown(parent) || mod != nil && mod.model {
		return r.importUnevaluated(parent, name)
	}
	r.m.Spend(4 * lookupSteps)
	where := r.find(r.packageDirs(parent), name)
	if where.form == absent {
		return eval.Missing
	}
	child := r.load(name, where)
	r.m.SetMember(parent, last, child)
	return child
}

// importUnevaluated imports a submodule of one that is unread or has a model. A
// model also stands for those of its submodules that have none.
func (r *runtime) importUnevaluated(parent eval.Value, name string) eval.Value {
	_, last, _ := cutLast(name)
	mod := r.model(name)
	if where, known := r.findInstalled(name); known && where.form == absent && !r.inModel() {
		return eval.Missing
	} else if !known && mod == nil && !lasting[name] && standard[topLevel(name)] {
		r.mayFailToImport(r.unreadModule(topLevel(name)))
	}
	u, unread := parent.(*eval.Unknown)
	switch {
	case mod != nil:
		return &mod.Object
	case !unread:
		return parent
	case !u.System:
		r.mayFailToImport(u)
	}
	return r.m.Read(u, last)
}

// notInstalled answers for a module that the image lacks. Where nothing would catch
// the error, the reading goes on, to show what else there is.
func (r *runtime) notInstalled(name string) eval.Value {
	m, u := r.m, r.unreadModule(name)
	fail := func() { r.throw("ModuleNotFoundError") }
	direct := false
	for f := m.Frame; f != nil; f = f.Caller {
		direct = f.Trying > 0
		if !f.File.Model {
			break
		}
	}
	_, isOwn := m.Own(r.modules, topLevel(name)).(*eval.Object)
	switch items := m.Items(r.path); {
	case slices.ContainsFunc(items, func(it eval.Item) bool { return isUnknown(it.Value) }):
		m.Gap(fmt.Sprintf("it is not known where the module %s is looked for", name), m.Widen(eval.Any, items))
	case r.writesCode:
		m.Gap(fmt.Sprintf("start-up may write the module %s", name))
	case m.Guards > 0 && (r.mayInstall || !r.hasSDK() && !isOwn):
		// Without even an SDK, packages are installed when the image starts.
		m.When(r.mayBeInstalled(name).Not(), fail)
	case direct || m.Guards > 0 && len(m.Skipped) == 0:
		fail()
	default:
		m.Gap(fmt.Sprintf("the module %s is not in the image", name))
	}
	if mod := r.model(name); mod != nil {
		return &mod.Object
	}
	return u
}

func (r *runtime) mayBeInstalled(name string) cond.Cond {
	u := r.m.Part(r.unreadModule("sys"), "installed "+topLevel(name))
	u.What = "whether " + topLevel(name) + " is installed at start-up"
	return r.m.Truth(u)
}

// loadedUnseen returns a module that unread code may have imported, or Missing.
func (r *runtime) loadedUnseen(name string) eval.Value {
	top := topLevel(name)
	if !standard[top] && (r.isOwn(top) || r.find(r.searchDirs(), top).form == absent) {
		return eval.Missing
	}
	u := r.unreadModule(name)
	return r.m.Select(r.m.Ask(u, exists{}), u, eval.Missing)
}

// texts returns every string that some path has in a list.
func (r *runtime) texts(list eval.Value) []string {
	var texts []string
	for _, it := range r.m.Elements(list) {
		for _, alt := range eval.Alts(it.Value) {
			if text, ok := unbox(alt.Value).(string); ok {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

func (r *runtime) searchDirs() []string {
	dirs := r.texts(r.path)
	cwd, _ := r.process.Dir().(string)
	r.m.Spend(lookupSteps * (len(dirs) + 1))
	for i, dir := range dirs {
		dirs[i] = imagefs.Abs(cwd, dir)
	}
	return dirs
}

func (r *runtime) packageDirs(parent eval.Value) []string {
	if mod := moduleOf(parent); mod != nil {
		if dirs := r.m.Own(&mod.Object, "__path__"); r.m.Has(dirs) == cond.True {
			return r.texts(dirs)
		}
	}
	return nil
}

func (r *runtime) importFrom(from, name string) eval.Value {
	m := r.m
	return m.Split(r.importModule(from), func(parent eval.Value) eval.Value {
		mod := moduleOf(parent)
		if mod == nil || mod.model {
			if mod != nil || qualifiedName(parent) != "" && !r.stores(parent, name) {
				r.require(from, name, "ImportError")
			}
			if child := r.model(from + "." + name); child != nil {
				return &child.Object
			}
			return m.OrElse(r.attribute(parent, name), func() eval.Value { return r.throw("ImportError") })
		}
		return m.OrElse(r.attribute(parent, name), func() eval.Value {
			return m.OrElse(r.tryImport(from+"."+name), func() eval.Value {
				return r.throw("ImportError")
			})
		})
	})
}

func (r *runtime) importAll(from string) {
	m, into := r.m, globals(r.m.Scope)
	m.Each(r.importModule(from), func(v eval.Value) {
		mod := moduleOf(v)
		if mod == nil {
			into.starred = append(into.starred, v)
			return
		}
		into.starred = append(into.starred, mod.starred...)
		if mod.model {
			into.starred = append(into.starred, r.unreadModule(mod.name))
		}
		if all := m.Own(&mod.Object, "__all__"); m.Has(all) == cond.True {
			m.ForEach(m.Elements(all), func(name eval.Value) {
				m.Each(name, func(name eval.Value) {
					if text, ok := name.(string); ok {
						m.Set(&into.Object, text, r.importFrom(from, text))
					} else {
						into.starred = append(into.starred, name)
					}
				})
			})
			return
		}
		for _, e := range m.Entries(&mod.Object) {
			if name, ok := e.Key.(string); ok && !strings.HasPrefix(name, "_") {
				m.When(e.When, func() { m.Set(&into.Object, name, e.Value) })
			}
		}
	})
}
