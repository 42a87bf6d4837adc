package python

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/pyparse"
)

// An outline is what the source of an installed package shows that it can do beyond
// what it is handed.
type outline struct {
	name  string
	where location
	size  int
	uses  map[string]bool // the top-level modules that it may import
	// variables holds those that it may set, with "" for any.
	variables map[string]bool
	moves     bool // it may change the working folder
	// scoped holds what its context managers do, and undo in a finally clause.
	scoped *outline
}

var (
	environmentWrite = lazily(`environ\[(?:["'](\w+)["']|.*)\] *[+|]?=[^=]|del [\w.]*environ\[(?:["'](\w+)["'])?|environ *\|=|environ\[\s*$|` +
		`(?:environ\.(?:setdefault|update|pop|clear)|putenv|load_dotenv)\((?:["'](\w+)["'][,)])?`)
	tidyManager = lazily(`contextmanager\n(?:async )?def .*\n(?:(?:[ \t)].*)?\n)*? +finally:\n(?:(?:[ \t].*)?\n)*`)
	importLine  = lazily(`(?:^|[:;] *)(?:from +([\w.]+) +import|import +([\w., ]+))|(?:import_module|__import__)\(["']([\w.]+)`)
)

func (o *outline) scan(text string, aliased bool) {
	prefix := "os."
	if strings.Contains(text, "from os import") {
		prefix = ""
	}
	o.moves = o.moves || strings.Contains(text, prefix+"chdir(")
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, " \t")
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ">>>") {
			continue
		}
		if strings.Contains(line, "import") {
			o.noteImports(line)
		}
		if !strings.Contains(line, prefix+"environ") && !strings.Contains(line, "putenv(") && !strings.Contains(line, "load_dotenv(") {
			continue
		}
		if alias, ok := strings.CutSuffix(strings.TrimSpace(line), " = os.environ"); ok && !aliased {
			// The rest of the file may write to it under that name.
			alias, _, _ = strings.Cut(alias, ":")
			aliased = true
			other := outline{uses: map[string]bool{}, variables: o.variables}
			other.scan(strings.NewReplacer(alias+"[", "os.environ[", alias+".", "os.environ.").Replace(text), true)
		}
		if match := environmentWrite().FindStringSubmatch(line); match != nil {
			o.variables[strings.Join(match[1:], "")] = true
		}
	}
}

func (o *outline) noteImports(line string) {
	for _, match := range importLine().FindAllStringSubmatch(line, -1) {
		for item := range strings.SplitSeq(strings.Join(match[1:], ""), ",") {
			name, _, _ := strings.Cut(strings.TrimSpace(item), " ")
			o.uses[topLevel(name)] = true
		}
	}
}

func (r *runtime) outlineOf(name string, where location) *outline {
	if o := r.outlines[name]; o != nil {
		return o
	}
	o := &outline{name: name, where: where, uses: map[string]bool{}, variables: map[string]bool{}}
	o.scoped = &outline{uses: o.uses, variables: map[string]bool{}}
	r.eachSource(where, func(text string) {
		o.size += len(text)
		if strings.Contains(text, "contextmanager\n") && (strings.Contains(text, "environ") || strings.Contains(text, "chdir")) {
			o.scoped.scan(strings.Join(tidyManager().FindAllString(text, -1), ""), false)
			text = tidyManager().ReplaceAllString(text, "\n")
		}
		o.scan(text, false)
	})
	r.outlines[name] = o
	return o
}

// eachSource calls visit with the text of each module of a package but its tests.
func (r *runtime) eachSource(where location, visit func(text string)) {
	roots := where.dirs
	if roots == nil && where.file != "" {
		roots = []string{where.file}
	}
	for _, root := range roots {
		_ = fs.WalkDir(r.fs.Added(), root[1:], func(file string, entry fs.DirEntry, err error) error {
			if r.m.Spend(1); err != nil || entry.Name() == "tests" || entry.Name() == "__pycache__" {
				return fs.SkipDir
			} else if path.Ext(file) == ".py" {
				text, _ := r.fs.Head("/"+file, pyparse.MaxSize)
				r.m.Spend(len(text) / 256)
				visit(string(text))
				r.fs.Memory.Release(int64(len(text)))
			}
			return nil
		})
	}
}

// mentions reports whether the source of a package has any of some words.
func (r *runtime) mentions(where location, words ...string) bool {
	key := where.file + strings.Join(append(words, where.dirs...), "\x00")
	found, ok := r.mentioned[key]
	if !ok {
		r.eachSource(where, func(text string) {
			found = found || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
		})
		r.mentioned[key] = found
	}
	return found
}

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
// it, or if it uses an SDK or something that is read, since it may then register
// tools when it is imported. Any other is unread code.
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
	if outlines == nil {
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
	return false, !slices.ContainsFunc([]string{name, "import *", "__getattr__", "globals()", "sys.modules"},
		func(word string) bool { return strings.Contains(file.Text, word) })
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
