package js

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
)

// effects are what a package's source shows that it can do beyond the values that
// it is handed. Finding them costs far less than running it.
type effects struct {
	assigns      []string // places: "process.env.NAME", "global.NAME", "Array.NAME", "process.argv"
	setsAny      bool     // it assigns to variables whose names are computed
	dependencies []string // by folder
	aliases      int      // of process.env
}

const (
	assigned   = `\s*(?:\|\||\?\?)?=[^=]`
	window     = 2000 // bytes in which an alias of process.env is looked for
	maxAliases = 200  // past which the package is opened instead
)

// patterns match what stands right before or after a word.
var patterns = sync.OnceValue(func() (p struct{ named, computed, target, alias, env, imported, change *regexp.Regexp }) {
	p.named = regexp.MustCompile(`^(?:\.|\[["'])(\w+)(?:["']\])?` + assigned)
	p.computed = regexp.MustCompile(`^\[(?:[^\[\]]|\[[^\]]*\])+\]` + assigned)
	p.target = regexp.MustCompile(`(?:assign|defineProperty|set|populate)\(\s*\w*$`)
	p.alias = regexp.MustCompile(`([\w$]+)\s*=\s*(?:[^;=\n]*(?:\|\||\?\?|:)\s*)?\w*$`)
	p.env = regexp.MustCompile(`^(?:_?\d*(?:\.default)?|["']\))\.env\b`)
	p.imported = regexp.MustCompile(`[{,]\s*env\b(?:\s*(?::|as)\s*([\w$]+))?[^{}]*}\s*(?:=|from)\s*(?:require\()?["']?(?:node:)?$`)
	p.change = regexp.MustCompile(`^\.(argv|chdir)(?:\(|\.push\(|\.unshift\(|\s*=\s*(?:process|\[\.\.\.))`)
	return p
})

var (
	fileWriters = strings.Fields("writeFile copyFile createWriteStream cpSync renameSync symlink")
	extensible  = strings.Fields("Array Number Object String")
)

// around yields what stands before and after each occurrence of a word.
func around(text []byte, word string) iter.Seq2[[]byte, []byte] {
	return func(yield func(before, after []byte) bool) {
		for rest := text; ; {
			before, after, found := bytes.Cut(rest, []byte(word))
			if !found || !yield(before[max(len(before)-100, 0):], after) {
				return
			}
			rest = after
		}
	}
}

func (e *effects) scan(text []byte) {
	for _, after := range around(text, "global") {
		e.scanMember("global", bytes.TrimPrefix(after, []byte("This")))
	}
	for before, after := range around(text, ".prototype") {
		if class := before[len(bytes.TrimRightFunc(before, unicode.IsLetter)):]; slices.Contains(extensible, string(class)) {
			e.scanMember(string(class), after)
		}
	}
	for before, after := range around(text, "process") {
		e.scanEnv(before, after)
		// A package's own command changes only its own process.
		if change := patterns().change.FindSubmatch(after[:min(len(after), 100)]); change != nil && !bytes.HasPrefix(text, []byte("#!")) {
			e.assigns = append(e.assigns, "process."+string(change[1]))
		}
	}
}

// scanMember looks at what follows an object, and reports whether that is an
// assignment to a member whose name is computed.
func (e *effects) scanMember(object string, after []byte) bool {
	after = after[:min(len(after), 200)]
	name := patterns().named.FindSubmatch(after)
	if name != nil {
		e.assigns = append(e.assigns, object+"."+string(name[1]))
	}
	return name == nil && patterns().computed.Match(after)
}

// scanEnv looks at what is around the word "process".
func (e *effects) scanEnv(before, after []byte) {
	p, next := patterns(), after[:min(len(after), 200)]
	var alias, uses []byte
	if env := p.env.Find(next); env != nil {
		after = after[len(env):]
		if len(after) > 0 && strings.ContainsRune(".[?", rune(after[0])) {
			e.setsAny = e.scanMember("process.env", after) || e.setsAny
		} else if p.target.Match(before) {
			e.setsAny = true
		} else if match := p.alias.FindSubmatch(before); match != nil {
			alias, uses = match[1], after[:min(len(after), window)]
		}
	} else if bytes.Contains(before, []byte("env")) {
		if match := p.imported.FindSubmatch(before); match != nil {
			alias, uses = match[1], after[:min(len(after), 100*window)]
		}
	}
	if uses != nil {
		e.aliases++
	}
	if e.aliases > maxAliases {
		e.setsAny = true
		return
	}
	for _, after := range around(uses, cmp.Or(string(alias), "env")) {
		e.setsAny = e.scanMember("process.env", after) || e.setsAny
	}
}

// effectsOf returns those of the package in a folder, without its dependencies'.
func (p *Program) effectsOf(dir string) *effects {
	if p.effects[dir] != nil {
		return p.effects[dir]
	}
	e, m := &effects{}, p.manifestIn(dir)
	p.effects[dir] = e
	for _, name := range m.needs() {
		if dependency, ok := p.packageDir(name, dir); ok && moduleModels[name] == "" && !slices.Contains(loggers, name) {
			e.dependencies = append(e.dependencies, dependency)
		}
		e.setsAny = e.setsAny || name == "dotenv"
	}
	p.eachScript(dir, e.scan)
	return e
}

// eachScript visits the JavaScript of a package. A failed read shows in the image's Err.
func (p *Program) eachScript(dir string, visit func(text []byte)) {
	var text bytes.Buffer
	_ = fs.WalkDir(p.image.Added(), strings.TrimPrefix(dir, "/"), func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "node_modules":
			return fs.SkipDir
		case entry.Type().IsRegular() && strings.HasSuffix(path.Ext(name), "js"):
			p.image.ReadAt("/"+name, func(content io.ReaderAt) {
				text.Reset()
				_, _ = text.ReadFrom(io.NewSectionReader(content, 0, imagefs.MaxFileSize))
				visit(text.Bytes())
			})
		}
		return nil
	})
}

// mentions reports whether a package, or one that it depends on, has any of the words.
func (p *Program) mentions(dir string, words ...string) bool {
	key := [2]string{dir, words[0]}
	found, known := p.mentioned[key]
	for _, dir := range p.closure(dir) {
		if !known && !found {
			p.eachScript(dir, func(text []byte) {
				found = found || slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
			})
		}
	}
	p.mentioned[key] = found
	return found
}

// closure returns the folders of a package and of all that it depends on.
func (p *Program) closure(dir string) []string {
	dirs, seen := []string{dir}, map[string]bool{dir: true}
	for i := 0; i < len(dirs); i++ {
		for _, next := range p.effectsOf(dirs[i]).dependencies {
			if !seen[next] {
				seen[next], dirs = true, append(dirs, next)
			}
		}
	}
	return dirs
}

// assignedBy returns what a closed package may have assigned to a place, or else otherwise.
func (r *runtime) assignedBy(place string, t eval.Type, otherwise value) value {
	setter := r.setters[place]
	if setter == nil {
		return otherwise
	}
	v := r.like(setter, t, place)
	return r.m.Select(r.m.Ask(v, place), v, otherwise)
}

// mayAssign notes that a closed package may have assigned to a place.
func (r *runtime) mayAssign(setter *eval.Unknown, place string) {
	r.setters[place] = setter
	class, name, _ := strings.Cut(place, ".")
	if fn, ok := r.globals.Stored(class).(*eval.Func); ok && slices.Contains(extensible, class) {
		// What the language has already gets only a polyfill.
		if proto := eval.Fields(fn.Stored("prototype")); proto != nil && proto.Stored(name) == missing {
			r.define(proto, name, r.assignedBy(place, eval.Composite, missing), true)
		}
	}
}

// globalObject is the Host of globalThis.
type globalObject struct{}

func (globalObject) lookup(r *runtime, key, _ value) value {
	name, _ := key.(string)
	return r.assignedBy("global."+name, eval.Any, missing)
}

// A write is a file or folder that unread code was told of, and may have written.
type write struct {
	path  string
	cause *eval.Unknown
}

// mayWrite notes the arguments of a package that may be paths.
func (r *runtime) mayWrite(source *eval.Unknown, args []value) {
	for _, arg := range args {
		if name, ok := r.process.Abs(arg).(string); ok && arg != "" && name != "/" {
			r.writes = append(r.writes, write{name, source})
		}
	}
}

// writerOf returns the unread code that may have written a path or, with below, a
// path below it. It returns nil if there is none.
func (r *runtime) writerOf(name value, below bool) *eval.Unknown {
	text, _ := r.process.Abs(name).(string)
	for _, w := range r.writes {
		touched := strings.HasPrefix(text+"/", w.path+"/") || below && path.Dir(w.path) == text
		if touched && r.mentions(w.cause.Need.Package, fileWriters...) {
			return w.cause
		}
	}
	return nil
}
