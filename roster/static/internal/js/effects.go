package js

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
)

// effects are what a package's source shows that it can do beyond the values that
// it is handed. Finding them costs far less than running it.
type effects struct {
	assigns      []string // as "process.env.NAME" or "global.NAME"
	setsAny      bool     // it assigns to variables whose names are computed
	dependencies []string // by folder
}

const (
	assigned = `\s*(?:\|\||\?\?)?=[^=]`
	window   = 2000 // bytes in which an alias of process.env is looked for
)

var envPatterns = sync.OnceValue(func() (p struct{ named, computed, target, alias *regexp.Regexp }) {
	p.named = regexp.MustCompile(`^(?:\.|\[["'])(\w+)(?:["']\])?` + assigned)
	p.computed = regexp.MustCompile(`^\[[^\]]+\]` + assigned)
	p.target = regexp.MustCompile(`(?:assign|defineProperty|set|populate)\(\s*$`)
	p.alias = regexp.MustCompile(`([\w$]+)\s*=\s*(?:[^;=\n]*(?:\|\||\?\?|:)\s*)?$`)
	return p
})

var fileWriters = strings.Fields("writeFile copyFile createWriteStream cpSync renameSync symlink")

func (e *effects) scan(text []byte) {
	for after := range bytes.SplitSeq(text, []byte("global")) {
		after = bytes.TrimPrefix(after[:min(len(after), 100)], []byte("This"))
		if name := envPatterns().named.FindSubmatch(after); name != nil {
			e.assigns = append(e.assigns, "global."+string(name[1]))
		}
	}
	for rest := text; !e.setsAny; {
		before, after, found := bytes.Cut(rest, []byte("process.env"))
		if !found {
			return
		}
		rest, before, after = after, before[max(len(before)-100, 0):], after[:min(len(after), window)]
		p := envPatterns()
		if name := p.named.FindSubmatch(after); name != nil {
			e.assigns = append(e.assigns, "process.env."+string(name[1]))
		} else if p.computed.Match(after) {
			e.setsAny = true
		} else if len(after) > 0 && !strings.ContainsRune(".[?", rune(after[0])) {
			alias := p.alias.FindSubmatch(before)
			e.setsAny = p.target.Match(before) || alias != nil && assignsWithin(after, alias[1])
		}
	}
}

// assignsWithin reports whether text assigns to a computed member of a variable.
func assignsWithin(text, variable []byte) bool {
	for _, part := range bytes.Split(text, variable)[1:] {
		if envPatterns().computed.Match(part) {
			return true
		}
	}
	return false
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
