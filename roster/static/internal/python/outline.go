package python

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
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
	meddles   bool // it may change sys.path or sys.argv
	// scoped holds what its context managers do, and undo in a finally clause.
	scoped *outline
}

var (
	environmentWrite = lazily(`environ\[(?:["'](\w+)["']|.*)\] *[+|]?=[^=]|del [\w.]*environ\[(?:["'](\w+)["'])?|environ *\|=|environ\[\s*$|` +
		`(?:environ\.(?:setdefault|update|pop|clear)|putenv|load_dotenv)\((?:["'](\w+)["'][,)])?`)
	dottedName  = lazily(`^[A-Za-z_][\w.]{0,200}$`)
	listWrite   = lazily(`sys\.(path|argv)(\.(append|extend|insert|pop|remove)\(|(\[.*\])? \+?= )`)
	tidyManager = lazily(`contextmanager\n(?:async )?def .*\n(?:(?:[ \t)].*)?\n)*? +finally:\n(?:(?:[ \t].*)?\n)*`)
	importLine  = lazily(`(?:^|[:;] *)(?:from +([\w.]+) +import|import +([\w., ]+))|(?:import_module|__import__)\(["']([\w.]+)`)
)

// scan notes what some source shows, and spends for each line that it matches.
func (o *outline) scan(m *eval.Machine, text string, aliased bool) {
	prefix := "os."
	if strings.Contains(text, "from os import") {
		prefix = ""
	}
	o.moves = o.moves || strings.Contains(text, prefix+"chdir(")
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, " \t")
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ">>>") || !containsAny(line, "import", "env", "sys.") {
			continue
		}
		m.Spend(len(line) / 2)
		o.meddles = o.meddles || strings.Contains(line, "sys.") && listWrite().MatchString(line)
		if strings.Contains(line, "import") {
			o.noteImports(line)
		}
		if !containsAny(line, prefix+"environ", "putenv(", "load_dotenv(") {
			continue
		}
		if alias, ok := strings.CutSuffix(strings.TrimSpace(line), " = os.environ"); ok && !aliased {
			// The rest of the file may write to it under that name.
			alias, _, _ = strings.Cut(alias, ":")
			aliased = true
			other := outline{uses: map[string]bool{}, variables: o.variables}
			other.scan(m, strings.NewReplacer(alias+"[", "os.environ[", alias+".", "os.environ.").Replace(text), true)
		}
		if match := environmentWrite().FindStringSubmatch(line); match != nil {
			o.variables[strings.Join(match[1:], "")] = true
		}
	}
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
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
		if strings.Contains(text, "contextmanager\n") && containsAny(text, "environ", "chdir") {
			r.m.Spend(len(text) / 2)
			o.scoped.scan(r.m, strings.Join(tidyManager().FindAllString(text, -1), ""), false)
			text = tidyManager().ReplaceAllString(text, "\n")
		}
		o.scan(r.m, text, false)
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
			found = found || containsAny(text, words...)
		})
		r.mentioned[key] = found
	}
	return found
}
