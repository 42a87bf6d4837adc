package js

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/jsparse"
)

var suffixes = []string{".js", ".json", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".jsx"}

// A request is a specifier, the folder of the file that has it, and whether it
// is imported rather than required.
type request struct {
	specifier, from string
	imports         bool
}

// A manifest is a package.json.
type manifest struct {
	dir                 string
	Name, Version, Main string
	Exports, Imports    json.RawMessage

	Dependencies, PeerDependencies, OptionalDependencies map[string]string
}

// readJSON leaves v as it is, or in part, where the file does not fit it.
func (p *Program) readJSON(name string, v any) {
	const maxBrackets = 100_000 // since hujson recurses without a limit
	text, _ := p.image.Read(name)
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxBrackets {
		return
	}
	if text, err := hujson.Standardize(bytes.TrimPrefix(text, []byte("\ufeff"))); err == nil {
		_ = json.Unmarshal(text, v)
	}
}

// nearest returns the file of a name in dir or above it, among the layers read.
func (p *Program) nearest(dir, name string) (string, bool) {
	for _, candidate := range imagefs.Upward(dir, name) {
		if _, ok := p.image.Peek(candidate); ok {
			return candidate, true
		}
	}
	return "", false
}

func (p *Program) manifestIn(dir string) *manifest {
	if p.manifests[dir] == nil {
		p.manifests[dir] = &manifest{dir: dir}
		p.readJSON(path.Join(dir, "package.json"), p.manifests[dir])
	}
	return p.manifests[dir]
}

// nearestManifest skips those without a name, which only set a module type.
func (p *Program) nearestManifest(dir string) *manifest {
	for {
		name, ok := p.nearest(dir, "package.json")
		if !ok {
			return &manifest{}
		}
		m := p.manifestIn(path.Dir(name))
		if dir = path.Dir(m.dir); m.Name != "" || m.Imports != nil || m.Dependencies != nil || m.dir == "/" {
			return m
		}
	}
}

// splitPackage splits a bare specifier into a package and a subpath such as "./x".
func splitPackage(specifier string) (name, subpath string) {
	parts := strings.Split(specifier, "/")
	n := 1
	if strings.HasPrefix(specifier, "@") {
		n = min(2, len(parts))
	}
	return strings.Join(parts[:n], "/"), strings.Join(append([]string{"."}, parts[n:]...), "/")
}

func isPath(specifier string) bool {
	first, _, _ := strings.Cut(specifier, "/")
	return first == "" || first == "." || first == ".."
}

// resolvePath returns the real file behind an absolute path, or "".
func (p *Program) resolvePath(name string) string {
	candidates := []string{name}
	if base, ext := strings.TrimSuffix(name, path.Ext(name)), path.Ext(name); strings.HasSuffix(ext, "js") {
		// TypeScript names a source by what it would compile to.
		candidates = append(candidates, base+strings.TrimSuffix(ext, "js")+"ts", base+".tsx")
	}
	for _, suffix := range suffixes {
		candidates = append(candidates, name+suffix)
	}
	manifest, indexes := path.Join(name, "package.json"), indexesOf(name)
	found, ok := p.image.First(slices.Concat(candidates, []string{manifest}, indexes)...)
	if found == manifest {
		main := path.Join(name, cmp.Or(p.manifestIn(name).Main, "index.js"))
		found, ok = p.image.First(slices.Concat([]string{main, main + ".js"}, indexesOf(main), indexes)...)
	}
	if !ok {
		return ""
	}
	return p.image.Real(found)
}

func indexesOf(dir string) []string {
	var names []string
	for _, suffix := range suffixes {
		names = append(names, path.Join(dir, "index"+suffix))
	}
	return names
}

// resolveRequest returns the real file that a request names, or "".
func (p *Program) resolveRequest(q request) string {
	name, ok := p.resolved[q]
	if !ok {
		if file := imagefs.Abs(q.from, q.specifier); isPath(q.specifier) {
			// Node's import tries no suffix.
			if name = p.resolvePath(file); q.imports && p.plan.Runtime == "node" && name != p.image.Real(file) {
				name = ""
			}
		} else {
			name = p.resolvePackage(q)
		}
		p.resolved[q] = name
	}
	return name
}

// packageDir returns the folder of a package that a file in from can import.
func (p *Program) packageDir(name, from string) (string, bool) {
	if own := p.nearestManifest(from); own.Name == name && own.Exports != nil {
		return own.dir, true
	}
	candidates := imagefs.Upward(from, "node_modules/"+name+"/")
	for _, dir := range strings.FieldsFunc(p.plan.Env["NODE_PATH"], func(c rune) bool { return c == ':' }) {
		candidates = append(candidates, path.Join(dir, name)+"/")
	}
	if dir, ok := p.image.PeekFirst(candidates...); ok {
		return p.image.Real(path.Clean(dir)), true
	}
	return "", false
}

func (p *Program) resolvePackage(q request) string {
	name, subpath := splitPackage(q.specifier)
	dir, ok := p.packageDir(name, q.from)
	if !ok {
		return ""
	}
	exports := p.manifestIn(dir).Exports
	if exports == nil || string(exports) == "null" {
		return p.resolvePath(path.Join(dir, subpath))
	}
	if pairs := orderedPairs(exports); len(pairs) == 0 || !strings.HasPrefix(pairs[0].key, ".") {
		exports = slices.Concat([]byte(`{".":`), exports, []byte("}"))
	}
	if target := p.mapped(exports, subpath, q.imports); target != "" {
		return p.resolvePath(path.Join(dir, target))
	}
	return ""
}

// alias returns what a specifier of the program's own stands for: one in the
// imports of its package.json, or in the paths of its tsconfig.json.
func (p *Program) alias(q request) (string, bool) {
	if strings.HasPrefix(q.specifier, "#") {
		m := p.nearestManifest(q.from)
		target := p.mapped(m.Imports, q.specifier, q.imports)
		if target != "" && isPath(target) {
			target = path.Join(m.dir, target)
		}
		return target, target != ""
	}
	if p.plan.Runtime == "node" {
		return "", false
	}
	config := p.tsconfig(q.from)
	target := p.mapped(config.Paths, q.specifier, q.imports)
	if target == "" {
		return "", false
	}
	target = path.Join(config.dir, config.BaseURL, target)
	return target, p.resolvePath(target) != ""
}

// A tsconfig is the compilerOptions of a tsconfig.json.
type tsconfig struct {
	jsparse.TypeScript
	dir, BaseURL string
	Paths        json.RawMessage
}

// tsconfig returns what a TypeScript loader applies to the files in a folder.
func (p *Program) tsconfig(dir string) *tsconfig {
	name, ok := p.nearest(dir, "tsconfig.json")
	config := &tsconfig{dir: path.Dir(name)}
	if p.plan.Runtime == "node" {
		config.VerbatimModuleSyntax = true // Node only strips the types
	} else if ok {
		p.readTSConfig(name, config, 0)
	}
	return config
}

func (p *Program) readTSConfig(name string, config *tsconfig, depth int) {
	const maxDepth = 10
	var base struct{ Extends string }
	if p.readJSON(name, &base); base.Extends != "" && depth < maxDepth {
		p.readTSConfig(p.resolveRequest(request{specifier: base.Extends, from: path.Dir(name)}), config, depth+1)
	}
	p.readJSON(name, &struct{ CompilerOptions *tsconfig }{config})
}

type pair struct {
	key   string
	value json.RawMessage
}

// orderedPairs returns the members of an object, or the elements of an array.
func orderedPairs(raw json.RawMessage) []pair {
	var pairs []pair
	decoder := json.NewDecoder(bytes.NewReader(raw))
	open, _ := decoder.Token()
	for _, ok := open.(json.Delim); ok && decoder.More(); {
		one := pair{key: "default"}
		if open == json.Delim('{') {
			key, _ := decoder.Token()
			one.key, _ = key.(string)
		}
		if decoder.Decode(&one.value) != nil {
			break
		}
		pairs = append(pairs, one)
	}
	return pairs
}

// mapped looks a name up in an exports or imports map, where the longest prefix
// before a * wins. It returns "" if the map lacks the name.
func (p *Program) mapped(raw json.RawMessage, name string, imports bool) string {
	target, longest := "", -1
	for _, entry := range orderedPairs(raw) {
		if entry.key == name {
			return p.conditional(entry.value, imports, 0)
		}
		prefix, suffix, wild := strings.Cut(entry.key, "*")
		if rest, ok := strings.CutPrefix(name, prefix); wild && ok && strings.HasSuffix(rest, suffix) && len(prefix) > longest {
			longest, target = len(prefix), strings.ReplaceAll(p.conditional(entry.value, imports, 0), "*", strings.TrimSuffix(rest, suffix))
		}
	}
	return target
}

func (p *Program) conditional(raw json.RawMessage, imports bool, depth int) string {
	const maxDepth = 10
	var target string
	if json.Unmarshal(raw, &target) == nil || depth > maxDepth {
		return target
	}
	conditions := append([]string{"default", "node", "module-sync", p.plan.Runtime, "require"}, p.plan.Conditions...)
	if imports {
		conditions[4] = "import"
	}
	for _, entry := range orderedPairs(raw) {
		if slices.Contains(conditions, entry.key) {
			if target := p.conditional(entry.value, imports, depth+1); target != "" {
				return target
			}
		}
	}
	return ""
}
