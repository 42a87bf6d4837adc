package python

import (
	"path"
	"strings"
)

// A form is what a module is shipped as.
type form uint8

const (
	absent form = iota
	source
	bytecode
	extension
	namespace
)

// A location is where a module was found.
type location struct {
	form form
	root string   // the folder that was searched
	file string   // empty for a namespace package
	dirs []string // set for a package
}

func locate(file string) location {
	if path.Ext(file) == ".pyc" {
		return location{form: bytecode, file: file}
	}
	return location{form: source, file: file}
}

// find looks for a module in dirs.
func (p *Program) find(dirs []string, name string) location {
	key := name + "\x00" + strings.Join(dirs, "\x00")
	where, ok := p.locations[key]
	if !ok {
		where = p.peek(dirs, name)
		p.locations[key] = where
	}
	return where
}

// peek looks for a module in the layers read so far.
func (p *Program) peek(dirs []string, name string) location {
	_, last, _ := cutLast(name)
	if last == "" || strings.Contains(last, "/") {
		return location{}
	}
	var portions location
	for _, dir := range dirs {
		where := p.peekAt(path.Join(dir, last))
		switch where.root = dir; {
		case where.form == namespace && portions.form == namespace:
			portions.dirs = append(portions.dirs, where.dirs...)
		case where.form == namespace:
			portions = where
		case where.form != absent:
			return where
		}
	}
	if place, ok := p.search.Editable[name]; ok {
		return p.peekAt(place)
	}
	return portions
}

// peekAt looks for a module whose path, less any suffix, is stem.
func (p *Program) peekAt(stem string) location {
	info, isPackage := p.fs.Peek(stem)
	if isPackage = isPackage && info.IsDir(); isPackage {
		if where := p.peekFile(stem + "/__init__"); where.form != absent {
			where.dirs = []string{stem}
			return where
		}
	}
	if where := p.peekFile(stem); where.form != absent || !isPackage {
		return where
	}
	return location{form: namespace, dirs: []string{stem}}
}

func (p *Program) peekFile(stem string) location {
	for _, suffix := range []string{".py", ".pyc"} {
		if file, ok := p.fs.PeekFirst(stem + suffix); ok {
			return locate(file)
		}
	}
	entries, _ := p.fs.PeekList(path.Dir(stem))
	prefix := path.Base(stem) + "."
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && path.Ext(name) == ".so" {
			return location{form: extension, file: path.Join(path.Dir(stem), name)}
		}
	}
	return location{}
}
