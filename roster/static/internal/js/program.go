// Package js is JavaScript on Node.js, as a language of package eval.
//
// The core of the language and its built-in objects are written in Go. Node's
// modules, the MCP SDKs and a few common libraries have stand-ins, called models,
// that are written in JavaScript: see the folder models and the tables in
// models.go.
package js

import (
	"errors"
	"path"
	"strings"
	"time"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/jsparse"
	"github.com/rollcall/rollcall/roster/static/internal/launch"
	"github.com/rollcall/rollcall/roster/static/internal/process"
)

type value = eval.Value

var (
	undefined = eval.Undefined
	null      = eval.Null
	missing   = eval.Missing
)

// A Program is the JavaScript that an image starts. It keeps what its runs share.
type Program struct {
	image *imagefs.FS
	plan  *launch.Plan
	// entry is the real path of the first file, and empty if there is none.
	entry string

	parsed    map[string]parsed
	manifests map[string]*manifest // by folder
	effects   map[string]*effects  // likewise
	mentioned map[[2]string]bool
	resolved  map[request]string
	patterns  map[[2]string]*pattern
	stalled   bool // a parser was given up, and is still at work
}

type parsed struct {
	file *ir.File
	err  error
}

// New returns the program that plan starts.
func New(image *imagefs.FS, plan *launch.Plan) *Program {
	p := &Program{
		image: image, plan: plan,
		parsed:    map[string]parsed{},
		manifests: map[string]*manifest{}, effects: map[string]*effects{}, mentioned: map[[2]string]bool{},
		resolved: map[request]string{}, patterns: map[[2]string]*pattern{},
	}
	if plan.File != "" {
		p.entry = p.resolvePath(plan.File)
	} else {
		p.entry = path.Join(plan.Dir, "[eval]")
		file, err := jsparse.Parse(p.entry, []byte(plan.Source))
		p.parsed[p.entry] = parsed{file, err}
	}
	return p
}

// Package names the npm package that holds the entry point.
func (p *Program) Package() (name, version string) {
	m := p.nearestManifest(path.Dir(p.entry))
	return m.Name, m.Version
}

// parse keeps a JSON file as text.
func (p *Program) parse(name string) (*ir.File, error) {
	result, ok := p.parsed[name]
	if !ok {
		if path.Ext(name) == ".json" {
			result.file, result.err = p.image.Text(name)
		} else {
			result.file, result.err = p.image.Parse(name, p.parseText)
		}
		p.parsed[name] = result
	}
	return result.file, result.err
}

func (p *Program) parseText(name string, text []byte) (*ir.File, error) {
	if p.stalled {
		return nil, errors.New("parsing an earlier file took too long")
	}
	var options jsparse.TypeScript
	if strings.Contains(path.Ext(name), "ts") {
		options = p.tsconfig(path.Dir(name)).TypeScript
	}
	file, err := options.Parse(name, text)
	p.stalled = errors.Is(err, jsparse.ErrTooSlow)
	return file, err
}

// A runtime is the state of one run.
type runtime struct {
	*Program
	m       *eval.Machine
	process *process.Process

	globals *eval.Scope
	protos  prototypes
	symbols map[string]*symbol // the well-known ones, and those of Symbol.for
	// guarded holds each key that some object has an accessor for, or has read-only.
	guarded     map[value]bool
	readOnly    map[property]bool
	frozen      map[value]integrity
	holes       bool // some array has had one
	probing     bool // typeof is looking at a variable
	lastText    text
	unconverted value         // see [runtime.surely]
	matching    time.Duration // spent on regular expressions

	modules  *eval.Object // by path
	models   map[string]value
	versions map[string]string // of the packages that have a model, and of Node
	opened   map[string]bool   // the packages that were loaded for their effects
	closed   map[string]*eval.Unknown
	main     value // the entry's module object

	// What closed packages may have done.
	setters map[string]*eval.Unknown // by place, as in [effects]
	writes  []write

	loop eventLoop

	// The functions that unread code was handed: by its origin, and how often each
	// was handed over and called again.
	kept             map[*eval.Unknown][]keptCall
	handed, recalled map[*ir.Func]int
	calling          map[*eval.Func]bool
	epochs           map[*eval.Unknown]int // the calls on each unknown object
}

// Run implements [eval.Program].
func (p *Program) Run(m *eval.Machine) {
	r := &runtime{
		Program: p, m: m, process: process.New(m, p.image, p.plan), symbols: map[string]*symbol{},
		guarded: map[value]bool{}, readOnly: map[property]bool{}, frozen: map[value]integrity{},
		modules: m.NewObject(null), models: map[string]value{}, opened: map[string]bool{}, closed: map[string]*eval.Unknown{}, main: undefined,
		versions: map[string]string{"node": p.plan.Env["NODE_VERSION"]}, // as the official images set it
		setters:  map[string]*eval.Unknown{},
		kept:     map[*eval.Unknown][]keptCall{}, handed: map[*ir.Func]int{}, recalled: map[*ir.Func]int{},
		epochs: map[*eval.Unknown]int{}, calling: map[*eval.Func]bool{},
	}
	m.Lang, m.Libraries = r, map[string]string{}
	defer r.stopTasks()
	r.installGlobals()
	m.Attempt(func() {
		r.async(r.start)
		r.runLoop(func() cond.Cond { return cond.False })
	})
	m.Listings(func(s *eval.Server) {
		r.loop.abandon()
		others := m.PC().Not()
		listing, _ := hostOf[*promise](r.promiseOf(m.Send(r.model("sdk"), "listTools", s.Host)))
		r.runLoop(func() cond.Cond { return m.Or(others, listing.settled) })
	})
}

func (r *runtime) start() value {
	if r.entry == "" {
		r.m.Site = eval.Site{File: &ir.File{Path: r.plan.File}}
		r.m.Gap("the image has no such file to start")
		return undefined
	}
	for _, specifier := range r.plan.Preloads {
		q := request{specifier: specifier, from: r.plan.Dir}
		r.openForEffects(q)
		r.evaluated(r.load(q, false))
	}
	r.evaluated(r.loadFile(r.entry))
	return undefined
}
