package launch

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
)

// pythonPlan returns a plan that lacks only its entry.
func (c command) pythonPlan(executable string, args []string) *Plan {
	p := c.plan(Python)
	p.Runtime, p.Executable, p.Args = "python", executable, args
	if c.project != "" {
		p.last = []string{path.Join(c.project, "src"), c.project}
	}
	return p
}

func (r *resolver) python(c command) *Plan {
	args := c.argv[1:]
	mode, switches := byte(0), ""
	for mode == 0 && len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		letters := args[0][1:]
		args = args[1:]
		if letters[0] == '-' {
			continue
		}
		if i := strings.IndexAny(letters, "cmWX"); i >= 0 {
			if i+1 < len(letters) {
				args = append([]string{letters[i+1:]}, args...)
			}
			if letters[i] == 'c' || letters[i] == 'm' {
				mode = letters[i]
			} else if len(args) > 0 {
				args = args[1:]
			}
			letters = letters[:i]
		}
		switches += letters
	}
	if strings.ContainsAny(switches, "EI") {
		c = c.with("PYTHONPATH", "").with("PYTHONOPTIMIZE", "").with("PYTHONSAFEPATH", "")
	}
	if level := strings.Count(switches, "O"); level > 0 {
		c = c.with("PYTHONOPTIMIZE", strconv.Itoa(level))
	}
	if len(args) == 0 || args[0] == "-" {
		return c.stop(Unknown, "the image starts python without a program")
	}
	if !Known(args[0]) {
		return c.stop(Unknown, "which program python starts is only decided at run time")
	}
	p, first := c.pythonPlan(c.argv[0], args[1:]), c.dir
	switch mode {
	case 'c':
		p.Source = args[0]
	case 'm':
		if runners := []string{"uvicorn", "gunicorn", "fastmcp", "uv", "poetry"}; slices.Contains(runners, args[0]) {
			if dir := path.Dir(c.argv[0]); dir != "." {
				c = c.withPath(c.abs(dir))
			}
			return r.resolve(c.run(args...))
		}
		p.Module = args[0]
	default:
		p.File = c.abs(args[0])
		if info, ok := r.fs.Stat(p.File); !ok {
			return c.stop(Unknown, "the script %s is not in the image", p.File)
		} else if info.IsDir() {
			p.File += "/__main__.py"
		}
		first = path.Dir(r.fs.Real(p.File))
	}
	if c.env["PYTHONSAFEPATH"] == "" && !strings.ContainsAny(switches, "PI") {
		p.first = []string{first}
	}
	return p
}

const uvValued = "--directory --project --with --with-editable --with-requirements -w --python -p --extra --group " +
	"--only-group --no-group --package --env-file --index --index-url -i --extra-index-url --default-index " +
	"--cache-dir --config-file --color --link-mode --from --spec --python-preference --prerelease"

func (r *resolver) uv(c command) *Plan {
	flags, rest := parseOptions(c.argv[1:], uvValued)
	if len(rest) > 1 && rest[0] == "tool" && rest[1] == "run" {
		return r.uvx(c.run(rest[1:]...))
	}
	if len(rest) == 0 || rest[0] != "run" {
		return c.stop(Unknown, "the image starts uv without a program to run")
	}
	more, rest := parseOptions(rest[1:], uvValued)
	flags = append(flags, more...)
	if len(rest) == 0 {
		return c.stop(Unknown, "the image starts uv without a program to run")
	}
	c.dir = c.abs(flags.get("--directory"))
	for _, file := range slices.Backward(slices.Concat(strings.Fields(c.env["UV_ENV_FILE"]), flags.all("--env-file"))) {
		c = r.envFile(c, file)
	}
	switch {
	case strings.Contains(rest[0], "://"):
		return c.download(rest[0])
	case flags.has("-m", "--module"):
		rest = append([]string{"python", "-m"}, rest...)
	case flags.has("-s", "--script") || path.Ext(rest[0]) == ".py":
		rest = append([]string{"python"}, rest...)
	}
	p := r.inProject(c.run(rest...), c.abs(flags.get("--project")), cmp.Or(c.env["UV_PROJECT_ENVIRONMENT"], ".venv"))
	if with := flags.all("--with", "-w"); with != nil && p.Kind == Unknown {
		return c.download(strings.Join(with, ", "))
	}
	return p
}

// inProject follows a command that a project manager runs in its environment.
func (r *resolver) inProject(c command, dir, venv string) *Plan {
	file, found := r.fs.First(append(imagefs.Upward(dir, "pyproject.toml"), imagefs.Abs(dir, venv)+"/pyvenv.cfg")...)
	if found && path.Base(file) == "pyproject.toml" {
		dir = path.Dir(file)
		c.project = dir
	}
	if active := c.env["VIRTUAL_ENV"]; active != "" {
		c = c.withPath(active + "/bin")
	}
	c = c.withPath(imagefs.Abs(dir, venv) + "/bin")
	if c.project == "" || len(c.argv) == 0 {
		return r.resolve(c)
	}
	// The manager installs the project's own scripts if they are missing.
	var project struct {
		Project struct{ Scripts map[string]any }
		Tool    struct {
			Poetry struct{ Scripts map[string]any }
		}
	}
	if data, err := r.fs.Read(file); err != nil || toml.Unmarshal(data, &project) != nil {
		return r.resolve(c)
	}
	target, _ := cmp.Or(project.Project.Scripts[c.argv[0]], project.Tool.Poetry.Scripts[c.argv[0]]).(string)
	module, function, ok := strings.Cut(target, ":")
	if !ok {
		return r.resolve(c)
	}
	p := c.pythonPlan("python", c.argv[1:])
	first, _, _ := strings.Cut(function, ".")
	p.Source = fmt.Sprintf("from %s import %s\n%s()\n", module, first, function)
	return p
}

func (r *resolver) uvx(c command) *Plan {
	args := c.argv[1:]
	if path.Base(c.argv[0]) == "pipx" && len(args) > 0 {
		args = args[1:] // run
	}
	flags, rest := parseOptions(args, uvValued)
	if len(rest) == 0 || !Known(rest[0]) {
		return c.stop(Unknown, "which package %s starts is only decided at run time", c.argv[0])
	}
	c.dir = c.abs(flags.get("--directory"))
	spec := cmp.Or(flags.get("--from", "--spec"), rest[0])
	if strings.HasPrefix(spec, ".") || path.IsAbs(spec) {
		return r.inProject(c.run(rest...), c.abs(spec), ".venv")
	}
	name, version, _ := strings.Cut(strings.Replace(spec, "==", "@", 1), "@")
	name, _, _ = strings.Cut(name, "[")
	program, _, _ := strings.Cut(strings.Replace(rest[0], "==", "@", 1), "@")
	program, _, _ = strings.Cut(program, "[")
	if program == "mcp-proxy" || program == "fastmcp" {
		return r.resolve(c.run(append([]string{program}, rest[1:]...)...))
	}
	// It reuses what "uv tool install" left, and nothing that pip installed.
	tools := cmp.Or(c.env["UV_TOOL_DIR"], cmp.Or(c.env["XDG_DATA_HOME"], c.env["HOME"]+"/.local/share")+"/uv/tools")
	venv := c.abs(path.Join(tools, strings.ReplaceAll(strings.ToLower(name), "_", "-")))
	file, ok := r.fs.First(venv + "/bin/" + program)
	if ok && version != "" {
		info := strings.ReplaceAll(path.Base(venv), "-", "_") + "-" + version + ".dist-info/"
		ok = slices.ContainsFunc(sitePackages(r.fs, venv), func(site string) bool {
			_, found := r.fs.First(site + "/" + info)
			return found
		})
	}
	if !ok || flags.has("--isolated", "--refresh") || path.Base(c.argv[0]) == "pipx" {
		return c.download(spec)
	}
	return r.resolve(c.withPath(venv + "/bin").run(append([]string{file}, rest[1:]...)...))
}

func (r *resolver) poetry(c command) *Plan {
	flags, rest := parseOptions(c.argv[1:], "-C --directory -P --project")
	if len(rest) < 2 || rest[0] != "run" {
		return c.stop(Unknown, "the image starts %s without a program to run", c.argv[0])
	}
	c.dir = c.abs(flags.get("-C", "--directory"))
	_, rest = parseOptions(rest[1:], "")
	shared := cmp.Or(c.env["POETRY_VIRTUALENVS_PATH"],
		cmp.Or(c.env["POETRY_CACHE_DIR"], c.env["HOME"]+"/.cache/pypoetry")+"/virtualenvs")
	venv := ".venv"
	if found, ok := r.fs.First(c.abs(venv)+"/", shared+"/"); ok && found == shared+"/" {
		entries, _ := r.fs.PeekList(shared)
		for _, entry := range entries {
			if entry.IsDir() {
				venv = shared + "/" + entry.Name()
			}
		}
	}
	return r.inProject(c.run(rest...), c.abs(flags.get("-P", "--project")), venv)
}

// runnerPlan returns a plan for a runner that is installed beside its Python.
func (c command) runnerPlan(args []string) *Plan {
	p := c.pythonPlan(path.Join(path.Dir(c.argv[0]), "python"), args)
	p.Serve = true
	return p
}

// sdkRunner follows "fastmcp run" and "mcp run".
func (r *resolver) sdkRunner(c command) *Plan {
	if len(c.argv) < 2 || c.argv[1] != "run" {
		return r.program(c)
	}
	before, args := cutDashes(c.argv[2:])
	flags, operands := parseMixed(before, "-t --transport --host -p --port --path -l --log-level --python --with "+
		"--with-requirements --project")
	if len(operands) == 0 || path.Ext(operands[0]) == ".json" {
		return c.stop(Unknown, "%s takes its server from a configuration, which is not read", c.argv[0])
	}
	target := operands[0]
	if !Known(target) || strings.Contains(target, "://") {
		return c.stop(Unknown, "%s relays a server that is not in the image", c.argv[0])
	}
	if flags.has("-m", "--module") {
		return r.python(c.run(append([]string{"python", "-m", target}, args...)...))
	}
	file, object, _ := strings.Cut(target, ":")
	file = c.abs(file)
	if path.Ext(file) != ".py" {
		return r.program(c) // another program of that name
	}
	p := c.runnerPlan(args)
	p.File, p.Object, p.first = file, object, []string{path.Dir(file)}
	return p
}

// asgiRunner follows "uvicorn module:app" and its like.
func (r *resolver) asgiRunner(c command) *Plan {
	flags, operands := parseMixed(c.argv[1:], "--app-dir --chdir --env-file -b --bind -k --worker-class --host -c --config")
	for _, operand := range operands {
		module, object, ok := strings.Cut(operand, ":")
		if !ok || !Known(operand) {
			continue
		}
		if _, found := r.fs.First(c.abs("gunicorn.conf.py")); found || flags.has("-c", "--config", "-e", "--env") {
			return c.stop(Unknown, "%s has a configuration, which is not read", c.argv[0])
		}
		c.dir = c.abs(flags.get("--chdir"))
		if flags.has("--env-file") {
			c = r.envFile(c, flags.get("--env-file"))
		}
		p := c.runnerPlan(nil)
		p.Module, p.Object, p.first = module, strings.TrimSuffix(object, "()"), []string{c.abs(flags.get("--app-dir"))}
		return p
	}
	return c.stop(Unknown, "%s is given no module:app to serve", c.argv[0])
}
