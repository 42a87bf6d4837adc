package python

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/pyparse"
)

const maxMetadata = 64 << 10 // the headers come before the README

var sdkDistributions = []string{"mcp", "fastmcp", "fastmcp_slim"}

// A distribution is an installed project.
type distribution struct {
	name, version string
	dir           string   // its .dist-info
	requires      []string // whatever extras are asked for
	read          bool
	files         []string // the top-level packages and the scripts that it installs
}

// An index is what is installed, as far as the layers read so far show.
type index struct {
	distributions []*distribution
	byName        map[string]*distribution
	own           map[string]bool // the top-level packages of the entry point
	entry         *distribution
	points        string // see [Program.entryPoints]
}

var (
	separators  = lazily(`[-_.]+`)
	requirement = lazily(`^Requires-Dist: *([\w.-]+)`)
)

func normalize(name string) string { return strings.ToLower(separators().ReplaceAllString(name, "_")) }

// survey finds the search path and what is installed in it.
func (p *Program) survey() {
	p.search = p.plan.SearchPath(p.fs)
	p.byName = map[string]*distribution{}
	for _, dir := range p.search.Dirs {
		entries, _ := p.fs.PeekList(dir)
		for _, entry := range entries {
			stem, ok := strings.CutSuffix(entry.Name(), ".dist-info")
			name, version, _ := strings.Cut(stem, "-")
			if name = normalize(name); ok && p.byName[name] == nil {
				d := &distribution{name: name, version: version, dir: path.Join(dir, entry.Name())}
				p.distributions, p.byName[name] = append(p.distributions, d), d
			}
		}
	}
}

func (p *Program) hasSDK() bool {
	return slices.ContainsFunc(sdkDistributions, func(name string) bool { return p.byName[name] != nil })
}

func (p *Program) requirements(d *distribution) []string {
	if d.read {
		return d.requires
	}
	d.read = true
	text, _ := p.fs.Head(d.dir+"/METADATA", maxMetadata)
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "Requires-Dist") && !strings.Contains(line, "extra ==") {
			if match := requirement().FindStringSubmatch(line); match != nil {
				d.requires = append(d.requires, normalize(match[1]))
			}
		}
	}
	return d.requires
}

func (p *Program) installedBy(d *distribution) []string {
	if d.files == nil {
		text, _ := p.fs.Read(d.dir + "/RECORD")
		d.files = []string{d.name}
		for line := range strings.Lines(string(text)) {
			file, _, _ := strings.Cut(line, ",")
			if strings.HasPrefix(file, "..") {
				d.files = append(d.files, "bin/"+path.Base(file))
			} else {
				d.files = append(d.files, file[:strings.IndexAny(file+".", "./")])
			}
		}
		d.files = slices.Compact(d.files)
	}
	return d.files
}

// entryPoints returns the text of all that are installed.
func (p *Program) entryPoints() string {
	if p.points == "" {
		all := []string{"\n"}
		for _, d := range p.distributions {
			text, _ := p.fs.Head(d.dir+"/entry_points.txt", maxMetadata)
			all = append(all, string(text))
		}
		p.points = strings.Join(all, "\n")
	}
	return p.points
}

// classify finds the packages and the distribution of the entry point.
func (p *Program) classify() {
	starts := p.entryPackages()
	p.own = setOf(strings.Join(starts, " "))
	for _, d := range p.distributions {
		usesSDK := slices.ContainsFunc(p.requirements(d), func(name string) bool { return slices.Contains(sdkDistributions, name) })
		if p.entry == nil && (p.own[d.name] || usesSDK && slices.ContainsFunc(p.installedBy(d), func(name string) bool { return p.own[name] })) {
			p.entry = d
		}
	}
}

// entryPackages returns the top-level packages that the command names, itself or
// through a launcher.
func (p *Program) entryPackages() []string {
	var file *ir.File
	var names []string
	switch plan := p.plan; {
	case plan.Module != "":
		return []string{topLevel(plan.Module)}
	case plan.Source != "":
		file, _ = pyparse.Parse("", []byte(plan.Source))
	case isLauncher(plan.File):
		file, _ = p.parse(p.fs.Real(plan.File))
		names = []string{"bin/" + path.Base(plan.File)}
	}
	if file != nil {
		names = append(names, importsOf(file.Body)...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return standard[name] })
}

func topLevel(module string) string {
	top, _, _ := strings.Cut(module, ".")
	return top
}

// isDependency reports whether a top-level package in dir stays unread until a
// roster depends on it.
func (p *Program) isDependency(name, dir string) bool {
	installs := func(d *distribution) bool { return path.Dir(d.dir) == dir && slices.Contains(p.installedBy(d), name) }
	return !p.own[name] && (slices.Contains(p.search.Sites, dir) || slices.ContainsFunc(p.distributions, installs))
}

// Promising implements [eval.Program]. A package that uses an SDK is read at once.
func (*Program) Promising(eval.Need) bool { return false }

// Package names the distribution or project that holds the entry point.
func (p *Program) Package() (name, version string) {
	if p.entry != nil {
		return strings.ReplaceAll(p.entry.name, "_", "-"), p.entry.version
	}
	dir := p.plan.Dir
	if p.plan.File != "" {
		dir = path.Dir(p.plan.File)
	}
	var file struct {
		Project struct{ Name, Version string }
	}
	for _, name := range imagefs.Upward(dir, "pyproject.toml") {
		if _, ok := p.fs.Peek(name); ok {
			text, _ := p.fs.Read(name)
			_ = toml.Unmarshal(text, &file) // a broken file only leaves the name out
			break
		}
	}
	return file.Project.Name, file.Project.Version
}
