package launch

import (
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
)

// A SearchPath is where Python finds modules, less its standard library.
type SearchPath struct {
	// Dirs is sys.path. Sites are those of them that hold installed packages.
	Dirs, Sites []string
	// Editable maps a package to the place, less any ".py", that the import hook
	// of an editable install gives it.
	Editable map[string]string
	// Scripts counts the first Dirs, which are added after the module site has run.
	Scripts int
	// Hooks are the lines of code in .pth files, but for those of installers.
	Hooks []string
	// Version is the interpreter's, such as "3.12", if a folder's name tells.
	Version string
}

// SearchPath returns Python's search path as far as the layers read so far
// show it. Ask again after reading another.
func (p *Plan) SearchPath(fsys *imagefs.FS) SearchPath {
	s := SearchPath{Dirs: slices.Clone(p.first), Scripts: len(p.first), Editable: map[string]string{}}
	if list := p.Env["PYTHONPATH"]; list != "" {
		for dir := range strings.SplitSeq(list, ":") {
			s.Dirs = append(s.Dirs, imagefs.Abs(p.Dir, dir))
		}
	}
	for _, prefix := range p.prefixes(fsys) {
		for _, site := range sitePackages(fsys, prefix) {
			if !slices.Contains(s.Sites, site) {
				s.addSite(fsys, site)
			}
		}
	}
	s.Dirs = append(s.Dirs, p.last...)
	return s
}

// prefixes returns the installations whose packages the interpreter sees.
func (p *Plan) prefixes(fsys *imagefs.FS) []string {
	c := command{env: p.Env, dir: p.Dir}
	var venv, system []string
	for _, file := range c.candidates(p.Executable) {
		prefix := path.Dir(path.Dir(file))
		if config, ok := fsys.PeekFirst(path.Join(prefix, "pyvenv.cfg")); ok && venv == nil {
			data, _ := fsys.Read(config)
			venv = []string{prefix}
			if !strings.Contains(string(data), "include-system-site-packages = true") {
				return venv
			}
			continue
		}
		system = append(system, prefix)
		if _, ok := fsys.Peek(file); ok {
			system = append(system, path.Dir(path.Dir(fsys.Real(file))))
			break
		}
	}
	user := p.Env["PYTHONUSERBASE"]
	if user == "" {
		user = p.Env["HOME"] + "/.local"
	}
	if slices.Contains(system, "/usr") || venv != nil { // Debian's Python looks in both
		system = append(system, "/usr/local", "/usr")
	}
	return slices.Concat(venv, []string{user}, system)
}

func sitePackages(fsys *imagefs.FS, prefix string) []string {
	var sites []string
	for _, lib := range []string{"lib", "lib64"} {
		dir := path.Join(prefix, lib)
		entries, _ := fsys.PeekList(dir)
		for _, entry := range slices.Backward(entries) {
			if name := dir + "/" + entry.Name(); entry.IsDir() && strings.HasPrefix(entry.Name(), "python3") {
				if site, ok := fsys.PeekFirst(name+"/site-packages/", name+"/dist-packages/"); ok {
					sites = append(sites, path.Clean(site))
				}
			}
		}
	}
	return sites
}

// isInstallerHook reports whether setuptools or virtualenv writes a .pth file of
// that name, whose code only finds modules.
func isInstallerHook(name string) bool {
	return strings.HasPrefix(name, "__editable__") || strings.HasSuffix(name, "-nspkg.pth") ||
		name == "distutils-precedence.pth" || name == "_virtualenv.pth"
}

func (s *SearchPath) addSite(fsys *imagefs.FS, site string) {
	s.Dirs, s.Sites = append(s.Dirs, site), append(s.Sites, site)
	if version := strings.TrimPrefix(path.Base(path.Dir(site)), "python"); s.Version == "" && version != "3" {
		s.Version = strings.TrimSuffix(version, "t")
	}
	entries, _ := fsys.PeekList(site)
	for _, entry := range entries {
		name := entry.Name()
		finder := strings.HasPrefix(name, "__editable__") && strings.HasSuffix(name, "_finder.py")
		if !finder && path.Ext(name) != ".pth" {
			continue
		}
		data, _ := fsys.Read(site + "/" + name)
		for line := range strings.Lines(string(data)) {
			switch line = strings.TrimSpace(line); {
			case finder && strings.HasPrefix(line, "MAPPING"):
				// setuptools writes one line: MAPPING = {'name': '/place', ...}
				for parts := strings.Split(line, "'"); len(parts) > 4; parts = parts[4:] {
					s.Editable[parts[1]] = parts[3]
				}
			case finder || line == "" || line[0] == '#':
			case !strings.HasPrefix(line, "import "):
				s.Dirs = append(s.Dirs, imagefs.Abs(site, line))
			case !isInstallerHook(name):
				s.Hooks = append(s.Hooks, line)
			}
		}
	}
}
