package launch

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
)

const nodeValued = "-r --require --import --preload --loader --experimental-loader -e --eval -p --print -C --conditions " +
	"--env-file --env-file-if-exists --input-type --title --run --tsconfig -P --project --cwd --config -c " +
	"--import-map --disable-warning --unhandled-rejections --dns-result-order --watch-path"

// relayPackage connects a client on standard input to a server at a URL.
const relayPackage = "mcp-remote"

func (r *resolver) node(c command) *Plan {
	flags, rest := parseOptions(c.argv[1:], nodeValued)
	if flags.has("--run") {
		return r.script(c, flags.get("--run"), rest)
	}
	runtime := "node"
	if strings.HasPrefix(path.Base(c.argv[0]), "ts") {
		runtime = "tsx"
		if len(rest) > 1 && rest[0] == "watch" {
			flags, rest = parseOptions(rest[1:], nodeValued)
		}
	}
	if !Known(c.env["NODE_OPTIONS"]) {
		return c.stop(Unknown, "the options of %s are only decided at run time", runtime)
	}
	inherited, _ := parseMixed(strings.Fields(strings.ReplaceAll(c.env["NODE_OPTIONS"], `"`, "")), nodeValued)
	return r.javaScript(c, runtime, append(inherited, flags...), rest)
}

func (r *resolver) javaScript(c command, runtime string, flags options, rest []string) *Plan {
	for _, file := range slices.Backward(flags.all("--env-file", "--env-file-if-exists")) {
		c = r.envFile(c, cmp.Or(file, ".env"))
	}
	p := c.plan(JavaScript)
	p.Runtime, p.Executable, p.Conditions = runtime, c.argv[0], flags.all("-C", "--conditions")
	for _, preload := range flags.all("-r", "--require", "--import", "--preload", "--loader", "--experimental-loader") {
		if name, _, _ := strings.Cut(preload, "/"); name == "tsx" || name == "ts-node" || name == "@swc-node" {
			p.Runtime = "tsx"
		} else {
			p.Preloads = append(p.Preloads, preload)
		}
	}
	switch p.Source = flags.get("-e", "--eval", "-p", "--print"); {
	case p.Source != "":
		p.Args = rest
	case len(rest) == 0:
		return c.stop(Unknown, "the image starts %s without a program", runtime)
	default:
		p.File, p.Args = c.abs(rest[0]), rest[1:]
	}
	if !Known(p.File + p.Source + strings.Join(p.Preloads, "")) {
		return c.stop(Unknown, "which program %s starts is only decided at run time", runtime)
	}
	if p.File != "" {
		file, _ := r.fs.PeekFirst(imagefs.Upward(path.Dir(r.fs.PeekReal(p.File)), "package.json")...)
		if r.manifest(file).Name == relayPackage {
			return c.relay(relayPackage)
		}
	}
	return p
}

func (r *resolver) bun(c command) *Plan {
	flags, rest := parseOptions(c.argv[1:], nodeValued)
	if len(rest) > 0 && rest[0] == "x" {
		return r.npx(c.run(rest...))
	}
	if len(rest) > 0 && rest[0] == "run" {
		var more options
		more, rest = parseOptions(rest[1:], nodeValued)
		flags = append(flags, more...)
	}
	c.dir = c.abs(flags.get("--cwd"))
	if !flags.has("--env-file", "--no-env-file") {
		for _, file := range []string{".env.local", ".env." + cmp.Or(c.env["NODE_ENV"], "development"), ".env"} {
			c = r.envFile(c, file)
		}
	}
	if len(rest) > 0 && path.Ext(rest[0]) == "" && !strings.Contains(rest[0], "/") {
		return r.script(c, rest[0], rest[1:])
	}
	return r.javaScript(c, "bun", flags, rest)
}

func (r *resolver) deno(c command) *Plan {
	const valued = "-c --config --import-map --cert --location --seed --preload --conditions"
	flags, rest := parseOptions(c.argv[1:], valued)
	if len(rest) > 0 && (rest[0] == "run" || rest[0] == "serve" || rest[0] == "task") {
		task := rest[0] == "task"
		flags, rest = parseOptions(rest[1:], valued)
		if task && len(rest) > 0 {
			return r.script(c, rest[0], rest[1:])
		}
	}
	if len(rest) > 0 && strings.Contains(rest[0], ":") {
		return c.download(rest[0])
	}
	return r.javaScript(c, "deno", flags, rest)
}

// A manifest is a package.json or deno.json.
type manifest struct {
	Name, Version  string
	Bin            any
	Scripts, Tasks map[string]any
}

func (r *resolver) manifest(file string) manifest {
	var m manifest
	if data, err := r.fs.Read(file); err == nil {
		// A field of another type leaves the rest usable.
		_ = json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &m)
	}
	return m
}

// bin returns the file of the package's command, or of its only one.
func (m manifest) bin(name string) string {
	bins, ok := m.Bin.(map[string]any)
	file := m.Bin
	if ok {
		file = bins[name]
		if files := slices.Collect(maps.Values(bins)); file == nil && len(files) == 1 {
			file = files[0]
		}
	}
	text, _ := file.(string)
	return text
}

func (r *resolver) npm(c command) *Plan {
	const valued = "--prefix -C --dir --cwd -w --workspace --filter -F --loglevel"
	flags, rest := parseOptions(c.argv[1:], valued)
	if len(rest) == 0 {
		return c.stop(Unknown, "the image starts %s without a command", c.argv[0])
	}
	verb, args := rest[0], rest[1:]
	if verb == "exec" || verb == "x" || verb == "dlx" {
		c.dir = c.abs(flags.get("-C", "--dir", "--cwd"))
		return r.npx(c.run(rest...))
	}
	var more options
	if path.Base(c.argv[0]) == "npm" { // it keeps the flags before "--" for itself
		before, after := cutDashes(args)
		more, args = parseMixed(before, valued)
		args = append(args, after...)
	} else if verb == "run" {
		more, args = parseOptions(args, valued)
	}
	flags = append(flags, more...)
	workspace := flags.get("-w", "--workspace", "--filter", "-F")
	if verb == "workspace" && len(args) > 1 {
		workspace, verb, args = args[0], args[1], args[2:]
	}
	if (verb == "run" || verb == "run-script") && len(args) > 0 {
		verb, args = args[0], args[1:]
	}
	c.dir = c.abs(flags.get("--prefix", "-C", "--dir", "--cwd"))
	if workspace != "" {
		dir, ok := r.workspace(c, workspace)
		if !ok {
			return c.stop(Unknown, "the workspace %s is not in the image", workspace)
		}
		c.dir = dir
	}
	return r.script(c, verb, args)
}

// workspace finds a package of a monorepo by its path or name.
func (r *resolver) workspace(c command, name string) (string, bool) {
	if file, ok := r.fs.First(c.abs(name+"/package.json"), c.abs("node_modules/"+name+"/package.json")); ok {
		return r.fs.Real(path.Dir(file)), true
	}
	for _, parent := range []string{"packages", "apps", "servers", "src"} {
		entries, _ := r.fs.List(c.abs(parent))
		for _, entry := range entries {
			if dir := c.abs(parent + "/" + entry.Name()); r.manifest(dir+"/package.json").Name == name {
				return dir, true
			}
		}
	}
	return "", false
}

// script follows one of the scripts of the nearest package.
func (r *resolver) script(c command, name string, args []string) *Plan {
	manifests := []string{"package.json"}
	if path.Base(c.argv[0]) == "deno" {
		manifests = []string{"deno.json", "package.json"}
	}
	file, ok := r.fs.First(imagefs.Upward(c.dir, manifests...)...)
	if !ok {
		return c.stop(Unknown, "there is no package.json in %s to define the script %s", c.dir, name)
	}
	m := r.manifest(file)
	c.dir, c.origin.Path, c.origin.Line = path.Dir(file), file, 0
	c = c.withPath(imagefs.Upward(c.dir, "node_modules/.bin")...).
		with("npm_lifecycle_event", name).with("npm_package_name", m.Name).with("npm_package_version", m.Version)
	if npmrc, _ := r.fs.Read(c.abs(".npmrc")); strings.Contains(string(npmrc), "node-options") {
		c = c.with("NODE_OPTIONS", Unread)
	}
	text, ok := cmp.Or(m.Tasks[name], m.Scripts[name]).(string)
	switch {
	case !ok && name == "start":
		text = "node server.js"
	case !ok && path.Base(c.argv[0]) != "npm":
		return r.resolve(c.run(append([]string{name}, args...)...))
	case !ok:
		return c.stop(Unknown, "there is no script %s", name)
	}
	if before, ok := m.Scripts["pre"+name].(string); ok {
		text = "(" + before + "); " + text
	}
	if len(args) > 0 {
		text += ` "$@"`
	}
	return r.resolve(c.run(append([]string{"sh", "-c", text, "sh"}, args...)...))
}

func (r *resolver) npx(c command) *Plan {
	flags, rest := parseOptions(c.argv[1:], "-p --package -c --call --prefix --registry --cache")
	local := c.withPath(imagefs.Upward(c.dir, "node_modules/.bin")...).with("npm_lifecycle_event", "npx")
	if flags.has("-c", "--call") {
		return r.resolve(local.run("sh", "-c", flags.get("-c", "--call")))
	}
	if len(rest) == 0 || !Known(rest[0]) || rest[0] == "" {
		return c.stop(Unknown, "which package %s starts is only decided at run time", c.argv[0])
	}
	spec, args := cmp.Or(flags.get("-p", "--package"), rest[0]), rest[1:]
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	name, version := spec, ""
	if at := strings.LastIndex(spec, "@"); at > 0 {
		name, version = spec[:at], spec[at+1:]
	}
	if name == relayPackage {
		return c.relay(name)
	}
	program := path.Base(name)
	if flags.has("-p", "--package") {
		program = rest[0]
	}
	if launcherFor(program) != nil && !strings.Contains(name, "/") && program != "mcp" && program != "fastmcp" {
		return r.resolve(local.run(append([]string{program}, args...)...))
	}
	if c.argv[0] == "dlx" || path.Base(c.argv[0]) == "pnpx" {
		return c.download(spec)
	}

	candidates := imagefs.Upward(c.dir, "node_modules/"+name+"/package.json")
	if own, ok := r.fs.PeekFirst(c.abs("package.json")); ok && (name == "." || r.manifest(own).Name == name) {
		candidates = []string{own}
	}
	for dir := range strings.SplitSeq(c.env["PATH"], ":") {
		candidates = append(candidates, c.abs(dir+"/../lib/node_modules/"+name+"/package.json"))
	}
	if version == "" && !strings.HasPrefix(name, "@") {
		candidates = append(candidates, local.candidates(name)...)
	}
	file, ok := r.fs.First(candidates...)
	if ok && path.Base(file) == "package.json" {
		m := r.manifest(file)
		ok = m.bin(program) != "" && satisfies(m.Version, version)
		file = path.Join(path.Dir(file), m.bin(program))
	}
	if !ok {
		return c.download(spec)
	}
	return r.resolve(local.run(append([]string{file}, args...)...))
}

// satisfies is false for a tag such as latest, which npx asks the registry for.
func satisfies(installed, wanted string) bool {
	if wanted == "" {
		return true
	}
	version, err := semver.NewVersion(installed)
	if err != nil {
		return false
	}
	constraint, err := semver.NewConstraint(wanted)
	return err == nil && constraint.Check(version)
}
