// Package python is the Python language for package eval.
//
// What needs the evaluator's insides is written in Go: names, classes, calls,
// containers, strings and imports. The standard library, pydantic, argument
// parsers and the MCP SDKs are models in lib, written in Python and evaluated
// like any other module.
package python

import (
	"path"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/launch"
	"github.com/rollcall/rollcall/roster/static/internal/process"
	"github.com/rollcall/rollcall/roster/static/internal/pyparse"
)

// A Program is the Python code that a plan starts. It keeps what its runs share.
type Program struct {
	fs     *imagefs.FS
	plan   *launch.Plan
	search launch.SearchPath
	index

	files       map[string]parsed
	locations   map[string]location
	expressions map[string]ir.Expr
	words       map[*ir.Func]words
	mentioned   map[string]bool // by package and word
	outlines    map[string]*outline
}

type parsed struct {
	file *ir.File
	err  error
}

// New returns the program that plan starts.
func New(fsys *imagefs.FS, plan *launch.Plan) *Program {
	p := &Program{
		fs: fsys, plan: plan,
		files: map[string]parsed{}, locations: map[string]location{},
		expressions: map[string]ir.Expr{}, words: map[*ir.Func]words{}, mentioned: map[string]bool{}, outlines: map[string]*outline{},
	}
	p.survey()
	p.classify()
	return p
}

func (p *Program) parse(name string) (*ir.File, error) {
	result, ok := p.files[name]
	if !ok {
		result.file, result.err = p.fs.Parse(name, pyparse.Parse)
		p.files[name] = result
	}
	return result.file, result.err
}

// A runtime is one run of a program.
type runtime struct {
	*Program
	m       *eval.Machine
	process *process.Process
	builtinClasses

	builtins  *module
	models    map[string]*module
	modules   *eval.Object // sys.modules
	path      *eval.List   // sys.path
	arguments *eval.List   // sys.argv
	natives   map[string]*eval.Func
	unread    map[string]*eval.Unknown // modules, by name
	attempt   *attempt                 // the innermost, or nil
	attempted map[string]attemptedModule
	patterns  map[[4]any]pattern

	// What unread code may have done: set a variable, changed a path, written a module.
	setters, touched       map[string]*eval.Unknown
	writesCode, mayInstall bool
	callees                map[*outline]*eval.Unknown // the unread packages that were called
	called                 map[method]cond.Cond       // where it was handed a function
	deadline               *eval.Unknown              // the innermost context manager that was not read

	jobs    []*job
	started []*job // tasks that have yet to be interleaved
	mounted []*job
	sleeps  map[eval.Site]int
}

// Run implements [eval.Program].
func (p *Program) Run(m *eval.Machine) {
	r := &runtime{
		Program: p, m: m, process: process.New(m, p.fs, p.plan),
		models: map[string]*module{}, natives: map[string]*eval.Func{}, unread: map[string]*eval.Unknown{},
		patterns: map[[4]any]pattern{}, sleeps: map[eval.Site]int{},
		attempted: map[string]attemptedModule{}, callees: map[*outline]*eval.Unknown{}, setters: map[string]*eval.Unknown{}, touched: map[string]*eval.Unknown{}, called: map[method]cond.Cond{},
	}
	m.Lang = r
	r.boot()
	m.Attempt(func() {
		thrown := m.Catch(r.start)
		ended := m.PC()
		m.When(ended, r.finish)
		m.On(m.And(thrown.When, m.Alive()), func() { m.When(r.exitsCleanly(thrown.Value), r.finish) })
		m.Die(thrown.When)
	})
	if !r.serving() {
		m.Listings(r.list)
	}
}

func (r *runtime) boot() {
	r.makeBuiltinClasses()
	r.modules, r.path = r.newDict(), r.m.NewList(nil)
	for _, dir := range r.search.Dirs {
		r.m.Append(r.path, eval.Item{Value: dir})
	}
	r.modules.Put("builtins", &r.model("builtins").Object)
	r.builtins.Put("__debug__", r.optimization() == 0)
	r.unfinished = nil
}

func (r *runtime) start() {
	plan := r.plan
	r.customize()
	var entry eval.Value
	switch {
	case plan.Source != "":
		file, err := pyparse.Parse("", []byte(plan.Source))
		entry = r.execute(r.newModule("__main__", location{}), file, err)
	case plan.Module != "" && plan.Serve:
		entry = r.importModule(plan.Module)
	case plan.Module != "":
		r.runModule(plan.Module)
	case plan.Serve:
		entry = r.load("server_module", locate(plan.File))
	default:
		r.load("__main__", locate(r.fs.Real(plan.File)))
	}
	if plan.Serve {
		r.callModel("_runner", "serve", entry, plan.Object)
	}
}

// customize runs what the module site does before the program.
func (r *runtime) customize() {
	for _, line := range r.search.Hooks {
		file, err := pyparse.Parse("", []byte(line))
		r.execute(r.newModule("site", location{}), file, err)
	}
	for _, name := range []string{"sitecustomize", "usercustomize"} {
		if where := r.find(r.search.Dirs[r.search.Scripts:], name); where.form != absent {
			r.load(name, where)
		}
	}
}

// runModule runs a module as python -m does.
func (r *runtime) runModule(name string) {
	dirs := r.searchDirs()
	if parent, _, ok := cutLast(name); ok {
		dirs = r.packageDirs(r.importModule(parent))
	}
	where := r.find(dirs, name)
	if where.dirs != nil {
		dirs = r.packageDirs(r.importModule(name))
		name += ".__main__"
		where = r.find(dirs, name)
	}
	if where.form == absent {
		r.m.Gap("the module " + name + " is not in the image")
		return
	}
	r.run("__main__", packageOf(name, where), where)
}

// cutLast splits a dotted name before its last part.
func cutLast(name string) (parent, last string, ok bool) {
	i := strings.LastIndexByte(name, '.')
	return name[:max(i, 0)], name[i+1:], i >= 0
}

// isLauncher reports whether a file is a script that an installer wrote.
func isLauncher(file string) bool {
	return path.Base(path.Dir(file)) == "bin" && path.Ext(file) != ".py"
}
