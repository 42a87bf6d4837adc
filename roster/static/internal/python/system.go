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
)

const (
	lookupSteps = 100 // for looking up a path
)

// systemNatives let models see the process and the image's files.
var systemNatives = map[string]native{
	"variable": onText((*runtime).variable),
	// given_variable is for a variable that is no setting of the program's.
	"given_variable": onText(func(r *runtime, name string) eval.Value {
		given := eval.Null
		if text, ok := r.plan.Env[name]; ok {
			given = r.process.Text(text, "the value of "+name)
		}
		if changes := r.assignedVariables(); changes != nil {
			return r.m.OrElse(r.m.Get(changes, name), func() eval.Value { return given })
		}
		return given
	}),
	"variables":       (*runtime).variables,
	"more_variables":  func(r *runtime, _ *eval.Call) eval.Value { return r.m.NewList(r.process.More(eval.MoreVariables)) },
	"given_arguments": func(r *runtime, c *eval.Call) eval.Value { return r.process.Given(c.Arg(0)) },
	"option":          (*runtime).option,
	"argv":            func(r *runtime, _ *eval.Call) eval.Value { return r.argv() },
	"cwd":             func(r *runtime, _ *eval.Call) eval.Value { return r.process.Dir() },
	"first_folder":    func(r *runtime, _ *eval.Call) eval.Value { return r.plan.Dir },
	"minor": func(r *runtime, _ *eval.Call) eval.Value {
		if minor, known := r.minorVersion(); known {
			return minor
		}
		return r.m.Part(r.unreadModule("sys"), "version_info")
	},
	"sys_path": func(r *runtime, _ *eval.Call) eval.Value { return r.path },
	"modules":  func(r *runtime, _ *eval.Call) eval.Value { return r.modules },

	"current_file": func(r *runtime, _ *eval.Call) eval.Value { return r.m.Site.File.Path },

	"kind_of":     onFile("", func(r *runtime, name eval.Value) eval.Value { return r.orNone(r.process.Kind(name)) }),
	"read":        onFile("", func(r *runtime, name eval.Value) eval.Value { return r.existing(r.process.Read(name)) }),
	"list_folder": onFile("/", func(r *runtime, name eval.Value) eval.Value { return r.existing(r.process.List(name)) }),
	"dotenv":      onFile("", (*runtime).dotenv),
	"real_path":   unary(func(r *runtime, name eval.Value) eval.Value { return r.process.Real(unbox(name)) }),
	"clean_path":  pure(eval.String, func(a *args) any { return path.Clean(a.text(0)) }),
	"chdir":       effect(func(r *runtime, name eval.Value, _ *eval.Call) { r.process.Chdir(unbox(name)) }),
	"make_folder": effect(func(r *runtime, name eval.Value, _ *eval.Call) { r.process.Mkdir(unbox(name)) }),
	"write": effect(func(r *runtime, name eval.Value, c *eval.Call) {
		text, known := name.(string)
		r.writesCode = r.writesCode || known && path.Ext(text) == ".py"
		r.process.Write(name, c.Arg(1))
	}),
	"run_program": func(r *runtime, c *eval.Call) eval.Value {
		return r.callUnknown(r.m.Part(r.unreadModule("subprocess"), "run"), c)
	},

	"installed": onText(func(r *runtime, name string) eval.Value {
		if d := r.byName[normalize(name)]; d != nil {
			return d.version
		}
		return eval.Null
	}),
	"entry_points":  func(r *runtime, _ *eval.Call) eval.Value { return r.entryPoints() },
	"has_sdk":       func(r *runtime, _ *eval.Call) eval.Value { return r.hasSDK() },
	"import_module": onText(func(r *runtime, name string) eval.Value { return r.importModule(name) }),
	// import_from takes a package and a name that may be one of its modules.
	"import_from": effect(func(r *runtime, from string, c *eval.Call) {
		if name, ok := c.Arg(1).(string); ok {
			r.tryImport(from + "." + name)
		}
	}),
	"locate":     onText((*runtime).locateModule),
	"new_module": onText(func(r *runtime, name string) eval.Value { return &r.newModule(name, location{}).Object }),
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

// minorVersion returns that of Python 3, if a folder's name or the image tells.
func (p *Program) minorVersion() (int, bool) {
	_, version, _ := strings.Cut(cmp.Or(p.search.Version, p.plan.Env["PYTHON_VERSION"]), ".")
	minor, err := strconv.Atoi(topLevel(version))
	return minor, err == nil
}

// optimization returns 1 where assertions are dropped, and 2 where docstrings are too.
func (p *Program) optimization() int {
	text := p.plan.Env["PYTHONOPTIMIZE"]
	level, err := strconv.Atoi(text)
	if err != nil && text != "" {
		return 1
	}
	return level
}

// variable returns the value of an environment variable, or None.
func (r *runtime) variable(name string) eval.Value {
	v := r.orNone(r.process.Variable(name))
	if setter := r.setters[name]; setter != nil {
		return r.m.Select(r.m.Ask(setter, name), r.m.Derive(eval.String, setter), v)
	}
	return v
}

// variables returns the names of those that are set, or that unread code may have set.
func (r *runtime) variables(*eval.Call) eval.Value {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.setters)), func(name string) bool { return name == "" })
	return r.m.NewList(append(r.process.Variables(), r.m.Elements(r.value(names))...))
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

// onFile makes a native that looks at a file or, with a slash, into a folder.
func onFile(suffix string, look func(*runtime, eval.Value) eval.Value) native {
	return unary(func(r *runtime, name eval.Value) eval.Value {
		return r.m.Split(r.process.Abs(unbox(name)), func(name eval.Value) eval.Value {
			if text, ok := name.(string); ok {
				cause := r.toucher(text + suffix)
				if cause == nil && len(r.callees) > 0 && r.process.Kind(text) == eval.Missing {
					cause = r.creator(text)
				}
				if cause != nil {
					return r.undecided(eval.Any, cause)
				}
			}
			return look(r, name)
		})
	})
}

func (r *runtime) orNone(v eval.Value) eval.Value {
	return r.m.OrElse(v, func() eval.Value { return eval.Null })
}

// existing throws where what was asked of a path is Missing.
func (r *runtime) existing(v eval.Value) eval.Value {
	return r.m.OrElse(v, func() eval.Value { return r.throw("FileNotFoundError") })
}

// dotenv returns the variables of a .env file, or None.
func (r *runtime) dotenv(name eval.Value) eval.Value {
	return r.m.Split(r.process.Read(name), func(content eval.Value) eval.Value {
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
	top := topLevel(name)
	where := r.findWithin(r.find(r.searchDirs(), top), name)
	switch {
	case standard[top] || where.form == absent && (!r.hasSDK() || r.mayInstall):
		return r.m.Select(r.mayBeInstalled(name), r.m.ListOf(r.unreadModule(name), eval.Null), eval.Null)
	case where.form == absent:
		return eval.Null
	}
	return r.m.ListOf(imagefs.Abs("/", where.file), r.value(where.dirs))
}
