package python

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/process"
)

const (
	defaultMinor = 12  // of Python 3, where no folder's name tells
	lookupSteps  = 100 // for looking up a path
)

// systemNatives let models see the process and the image's files.
var systemNatives = map[string]native{
	"variable":        onText(func(r *runtime, name string) eval.Value { return r.orNone(r.process.Variable(name)) }),
	"variables":       func(r *runtime, _ *eval.Call) eval.Value { return r.m.NewList(r.process.Variables()) },
	"more_variables":  func(r *runtime, _ *eval.Call) eval.Value { return r.m.NewList(r.process.More(eval.MoreVariables)) },
	"given_arguments": func(r *runtime, c *eval.Call) eval.Value { return r.process.Given(c.Arg(0)) },
	"option":          (*runtime).option,
	"argv":            func(r *runtime, _ *eval.Call) eval.Value { return r.argv() },
	"cwd":             func(r *runtime, _ *eval.Call) eval.Value { return r.process.Dir() },
	"minor":           func(r *runtime, _ *eval.Call) eval.Value { return r.minorVersion() },
	"sys_path":        func(r *runtime, _ *eval.Call) eval.Value { return r.path },
	"modules":         func(r *runtime, _ *eval.Call) eval.Value { return r.modules },

	"current_file": func(r *runtime, _ *eval.Call) eval.Value { return r.m.Site.File.Path },

	"kind_of":     onPath((*process.Process).Kind),
	"read":        unary((*runtime).read),
	"list_folder": unary(func(r *runtime, name eval.Value) eval.Value { return r.existing(name, r.process.List(unbox(name))) }),
	"dotenv":      unary((*runtime).dotenv),
	"real_path":   onPath((*process.Process).Real),
	"clean_path":  pure(eval.String, func(a *args) any { return path.Clean(a.text(0)) }),
	"will_write": onText(func(r *runtime, name string) eval.Value {
		r.process.Write(name, eval.Null)
		return eval.Null
	}),

	"make_folder": unary(func(r *runtime, name eval.Value) eval.Value {
		r.process.Mkdir(unbox(name))
		return eval.Null
	}),

	"installed": onText(func(r *runtime, name string) eval.Value {
		if d := r.byName[normalize(name)]; d != nil {
			return r.value([]string{d.version, d.dir})
		}
		return eval.Null
	}),
	"has_sdk": func(r *runtime, _ *eval.Call) eval.Value { return r.hasSDK() },
	"distributions": func(r *runtime, _ *eval.Call) eval.Value {
		return r.value(slices.Sorted(maps.Keys(r.byName)))
	},
	"import_module": onText(func(r *runtime, name string) eval.Value { return r.importModule(name) }),
	"locate":        onText((*runtime).locateModule),
	"new_module":    onText(func(r *runtime, name string) eval.Value { return &r.newModule(name, location{}).Object }),
	"run_file": binary(func(r *runtime, into, file eval.Value) eval.Value {
		if name, ok := file.(string); ok && moduleOf(into) != nil {
			return r.fill(moduleOf(into), locate(name))
		}
		r.m.Gap("it is not known which file is run as a module", into, file)
		return eval.Null
	}),
}

// onText makes a native of a function that takes a known string.
func onText(f func(*runtime, string) eval.Value) native {
	return unary(func(r *runtime, v eval.Value) eval.Value {
		if text, ok := unbox(v).(string); ok {
			return f(r, text)
		}
		return r.m.Derive(eval.Any, v)
	})
}

func (p *Program) minorVersion() int {
	_, version, _ := strings.Cut(cmp.Or(p.search.Version, p.plan.Env["PYTHON_VERSION"]), ".")
	if minor, err := strconv.Atoi(topLevel(version)); err == nil {
		return minor
	}
	return defaultMinor
}

// option takes the name of a command-line option, whether it is a flag, and its
// value or None. It returns the value to go on with, or None.
func (r *runtime) option(c *eval.Call) eval.Value {
	name, ok := c.Arg(0).(string)
	if !ok {
		return r.m.Derive(eval.Any, c.Args...)
	}
	kind := eval.String
	if c.Arg(1) == true {
		kind = eval.Boolean
	}
	return r.m.Setting(name, kind, r.m.Select(r.m.IsNullish(c.Arg(2)), eval.Missing, c.Arg(2)), eval.Null)
}

// argv returns sys.argv. Once the program looks at it itself, rather than through a
// launcher or a parser, whatever else a user may add could matter.
func (r *runtime) argv() eval.Value {
	m, reader := r.m, r.m.Frame.Caller.File
	m.Everywhere(func() {
		if r.arguments == nil {
			r.arguments = m.ListOf(cmp.Or(r.plan.File, "__main__.py"))
			m.Append(r.arguments, r.process.Arguments()...)
		}
		if _, added := m.Settings[eval.MoreArguments]; !added && !reader.Model && !isLauncher(reader.Path) {
			m.Append(r.arguments, r.process.More(eval.MoreArguments)...)
		}
	})
	return r.arguments
}

// onPath makes a native that gives None where a path leads nowhere.
func onPath(f func(*process.Process, eval.Value) eval.Value) native {
	return unary(func(r *runtime, name eval.Value) eval.Value { return r.orNone(f(r.process, unbox(name))) })
}

func (r *runtime) orNone(v eval.Value) eval.Value {
	return r.m.OrElse(v, func() eval.Value { return eval.Null })
}

// existing throws where what was asked of a path is Missing.
func (r *runtime) existing(name, v eval.Value) eval.Value {
	return r.m.OrElse(v, func() eval.Value {
		text, _ := name.(string)
		return r.throw("FileNotFoundError", text)
	})
}

func (r *runtime) read(name eval.Value) eval.Value {
	return r.m.Split(r.existing(name, r.process.Read(unbox(name))), func(content eval.Value) eval.Value {
		if text, ok := content.(string); ok {
			r.m.Spend(len(text) / 16)
			return strings.ReplaceAll(text, "\r\n", "\n")
		}
		return content
	})
}

// dotenv returns the variables of a .env file, or None.
func (r *runtime) dotenv(name eval.Value) eval.Value {
	return r.m.Split(r.process.Read(unbox(name)), func(content eval.Value) eval.Value {
		if text, ok := content.(string); ok {
			return r.process.Dotenv(text, r.newDict())
		} else if content == eval.Missing {
			return eval.Null
		}
		return r.m.Derive(eval.Composite, content)
	})
}

// locateModule returns the file and the folders of a module, or None.
func (r *runtime) locateModule(name string) eval.Value {
	dirs := r.searchDirs()
	var where location
	for i, part := range strings.Split(name, ".") {
		if i == 0 && standard[part] {
			return r.m.ListOf(r.unreadModule(name), eval.Null)
		} else if i > 0 {
			part, dirs = "."+part, where.dirs
		}
		if where = r.find(dirs, part); where.form == absent {
			if i == 0 && !r.hasSDK() {
				return r.m.Select(r.mayBeInstalled(part), r.m.ListOf(r.unreadModule(part), eval.Null), eval.Null)
			}
			return eval.Null
		}
	}
	return r.m.ListOf(imagefs.Abs("/", where.file), r.value(where.dirs))
}
