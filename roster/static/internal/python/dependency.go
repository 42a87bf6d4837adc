package python

import (
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// sdkMentions reports whether a server of the real SDKs could have an attribute.
func (r *runtime) sdkMentions(name string) bool {
	return slices.ContainsFunc(sdkDistributions, func(sdk string) bool {
		return r.models[sdk] != nil && r.mentions(r.find(r.searchDirs(), sdk), "self."+name, "def "+name+"(")
	})
}

// loadedWith returns the outlines of a package and of the unread ones that it imports
// in turn, or nil if one of them uses an SDK or a module that is read.
func (r *runtime) loadedWith(name string, where location) []*outline {
	all := []*outline{r.outlineOf(name, where)}
	for i := 0; i < len(all); i++ {
		for _, used := range slices.Sorted(maps.Keys(all[i].uses)) {
			switch {
			// A large one further off only has an integration with the SDK to offer.
			case used == "__main__" || slices.Contains(sdkDistributions, used) && (i == 0 || all[i].size < smallPackage):
				return nil
			case used == "" || used == name || used == all[i].name || standard[used] || hasModel(used):
			case r.isRead(used):
				return nil
			default:
				if o := r.outlineOf(used, r.find(r.searchDirs(), used)); !slices.Contains(all, o) {
					all = append(all, o)
				}
			}
		}
	}
	return all
}

// isRead reports whether a top-level module is the program's own, or was opened.
func (r *runtime) isRead(name string) bool {
	return moduleOf(r.m.Own(r.modules, name)) != nil || r.m.Met[eval.Need{Package: name}] || r.isOwn(name)
}

// isOwn reports whether a top-level module is there, and is no dependency.
func (r *runtime) isOwn(name string) bool {
	where := r.find(r.searchDirs(), name)
	return where.form != absent && !r.isDependency(name, where.root)
}

// importInstalled reads a package if it is the program's, if a roster depends on
// it, or if it uses an SDK, something that is read or the lists of sys, since it may
// then change the tools unasked. Any other is unread code.
func (r *runtime) importInstalled(name string, where location) eval.Value {
	need := eval.Need{Package: name}
	switch {
	case where.form == absent && strings.HasPrefix(name, "_") && !strings.HasPrefix(name, "_v"):
		r.mayFailToImport(r.unreadModule(name)) // one of CPython's own
		return r.unreadModule(name)
	case where.form == absent:
		return eval.Missing
	case r.m.Met[need] || !r.isDependency(name, where.root):
		return r.load(name, where)
	}
	outlines := r.loadedWith(name, where)
	if outlines == nil || outlines[0].meddles && outlines[0].size < smallPackage {
		return r.load(name, where)
	}
	u := r.unreadModule(name)
	// Reading a large package, or a client of the network, takes seconds and ends in a gap.
	if outlines[0].size < smallPackage && !remote[name] && where.form != extension {
		u.Need = need
	}
	r.mayAffect(outlines, u)
	// Importing the SDK has shown that its own requirements load.
	if sdk := r.byName["mcp"]; sdk == nil || !slices.Contains(r.requirements(sdk), name) {
		r.mayFailToImport(u)
	}
	return u
}

// mayAffect notes what some packages may do to the process, once cause has imported them.
func (r *runtime) mayAffect(outlines []*outline, cause *eval.Unknown) {
	for _, o := range outlines {
		for _, variable := range slices.Sorted(maps.Keys(o.variables)) {
			r.maySet(variable, cause)
		}
		if o.moves {
			r.process.Chdir(r.m.Derive(eval.String, cause))
		}
	}
}

// mayLoad makes a gap where a package that imports by name is handed the name of a
// module of the program's, or of a group of entry points.
func (r *runtime) mayLoad(text string, cause *eval.Unknown) {
	o := r.outlines[topLevel(origin(cause))]
	name, _, _ := strings.Cut(text, ":")
	if o == nil || !dottedName().MatchString(name) {
		return
	}
	r.m.Spend(len(r.entryPoints()) / 256)
	where := r.findWithin(r.find(r.searchDirs(), topLevel(name)), name)
	isOwn := where.form != absent && r.isOwn(topLevel(name))
	if isOwn && r.m.Own(r.modules, name) == eval.Missing && r.mentions(o.where, "import_module(", "__import__(") ||
		isOwn && where.dirs != nil && r.mentions(o.where, "iter_modules(", "walk_packages(") ||
		strings.Contains(r.entryPoints(), "["+name+"]") && r.mentions(o.where, "entry_points(") {
		r.m.Gap("code that was not read may import "+name, cause)
	}
}

// exists is the question whether an attribute or a module is there.
type exists struct{}

// findInstalled looks for the real files of a module that is unread or has a model.
// It reports false if the image cannot tell, as for the standard library.
func (r *runtime) findInstalled(name string) (location, bool) {
	top := r.find(r.searchDirs(), topLevel(name))
	if standard[topLevel(name)] || top.dirs == nil && top.form != source {
		return location{}, false
	} else if info, ok := r.fs.Peek(top.file); ok && info.Size() == 0 && hasModel(topLevel(name)) {
		return location{}, false
	}
	return r.findWithin(top, name), true
}

// findWithin follows the rest of a dotted name from its top-level package.
func (p *Program) findWithin(where location, name string) location {
	for _, part := range strings.Split(name, ".")[1:] {
		where = p.find(where.dirs, "."+part)
	}
	return where
}

// offers tells whether a module that is not evaluated has a name, if its source or
// its model shows that.
func (r *runtime) offers(module, name string) (has, known bool) {
	where, installed := r.findInstalled(module)
	if !installed {
		mod := r.model(module)
		has = mod != nil && r.m.Own(&mod.Object, name) != eval.Missing
		return has, has
	}
	if r.find(where.dirs, "."+name).form != absent {
		return true, true
	}
	file, err := r.parse(where.file)
	if err != nil {
		return false, false
	}
	r.m.Spend(len(file.Body.List) + len(file.Text)/256)
	if slices.ContainsFunc(file.Body.List, func(s ir.Stmt) bool { return binds(s, name) }) {
		return true, true
	}
	return false, !containsAny(file.Text, name, "import *", "__getattr__", "globals()", "sys.modules")
}

// binds reports whether a statement assigns to name, or lists it in __all__.
func binds(s ir.Stmt, name string) bool {
	var assign *ir.Assign
	if do, ok := s.(*ir.Do); ok {
		assign, _ = do.X.(*ir.Assign)
	}
	if assign == nil {
		return false
	}
	target, _ := assign.Target.(*ir.Name)
	if list, ok := assign.Value.(*ir.List); ok && target != nil && target.Name == "__all__" {
		return slices.ContainsFunc(list.Items, func(it ir.Item) bool {
			text, ok := it.Value.(*ir.Const)
			return ok && text.Value == name
		})
	}
	return target != nil && target.Name == name
}

// require throws an error of some kind where a module that is not evaluated may
// lack a name, if a handler would catch that.
func (r *runtime) require(module, name, kind string) {
	if r.m.Guards == 0 || r.inModel() {
		return
	}
	switch has, known := r.offers(module, name); {
	case known && !has:
		r.throw(kind)
	case known:
	// A try around the very statement may ask for what no version has.
	case r.m.Frame.Trying > 0 || !lasting[module] || passing[module+"."+name]:
		r.mayThrow(kind == "ImportError", r.unreadModule(topLevel(module)))
	}
}
