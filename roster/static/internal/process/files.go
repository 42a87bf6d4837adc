package process

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/launch"
)

// Each method here takes a path as any value: relative, unknown or a choice.
// None throws, since errors are the language's.

// The kinds of file.
const (
	File   = "file"
	Folder = "folder"
)

const lookupSteps = 100

// What start-up left at a path, other than the content of a file.
type (
	folder  struct{}
	removed struct{}
	// stored is a file that is still as the image has it.
	stored struct{ path string }
)

// Dir returns the working folder.
func (p *Process) Dir() eval.Value { return p.m.Own(p.state, workingDir{}) }

// Chdir changes the working folder.
func (p *Process) Chdir(name eval.Value) { p.m.Set(p.state, workingDir{}, p.resolve(name)) }

// Abs resolves name against the working folder.
func (p *Process) Abs(name eval.Value) eval.Value {
	return p.m.SplitAll([]eval.Value{name, p.Dir()}, func(v []eval.Value) eval.Value {
		name, known := v[0].(string)
		dir, dirKnown := v[1].(string)
		if u, ok := v[0].(*eval.Unknown); ok {
			return p.vaguePath(u)
		} else if !known || !dirKnown && !path.IsAbs(name) {
			return p.m.Derive(eval.String, v...)
		}
		p.m.Spend(lookupSteps + len(name))
		return imagefs.Abs(dir, name)
	})
}

// vaguePath keeps of an unknown name what no other spelling of the path can change,
// which is the end of its last element.
func (p *Process) vaguePath(name *eval.Unknown) *eval.Unknown {
	end := strings.TrimLeft(name.Suffix[strings.LastIndex(name.Suffix, "/")+1:], ".")
	if name.Prefix == "" && name.Suffix == end {
		return name
	}
	u := p.m.Part(name, workingDir{})
	u.Type, u.Truthy, u.Suffix = eval.String, true, end
	return u
}

// resolve is like [Process.Abs], and follows the links that lead to a file of the
// publisher's.
func (p *Process) resolve(name eval.Value) eval.Value {
	return p.m.Split(p.Abs(name), func(name eval.Value) eval.Value {
		if text, ok := name.(string); ok && !p.image.MayBeStock(text) {
			return p.image.PeekReal(text)
		}
		return name
	})
}

// Real is like [Process.Abs], and resolves the image's links too.
func (p *Process) Real(name eval.Value) eval.Value {
	return p.m.Split(p.resolve(name), func(name eval.Value) eval.Value {
		text, ok := name.(string)
		if !ok {
			return name
		}
		if u := p.deferred(text); u != nil {
			return p.m.Derive(eval.String, u)
		}
		return p.image.Real(text)
	})
}

// deferred returns what stands for a path that the stock base may hold, until a
// run needs it. That is so even if the base is at hand, so that no answer depends
// on which layers were read.
func (p *Process) deferred(name string) *eval.Unknown {
	need := eval.Need{Base: true}
	if p.m.Met[need] || !p.image.MayBeStock(name) {
		return nil
	}
	u := p.unknown(eval.Any, "the file "+name)
	u.Need = need
	return u
}

// entry returns what is at a path: content, or a folder, removed or stored. An
// Unknown that is no String could be any of them.
func (p *Process) entry(name eval.Value) eval.Value {
	m := p.m
	return m.Split(p.resolve(name), func(name eval.Value) eval.Value {
		found := m.OrElse(m.Get(p.written, name), func() eval.Value { return p.original(name) })
		return m.Split(m.Own(p.state, changer{}), func(code eval.Value) eval.Value {
			if u, ok := code.(*eval.Unknown); ok {
				return m.Part(u, name)
			}
			return m.Narrow(found)
		})
	})
}

func (p *Process) original(name eval.Value) eval.Value {
	text, ok := name.(string)
	if !ok {
		return p.m.Part(name.(*eval.Unknown), stored{})
	}
	if p.image.Unsettled(text) {
		return p.unknown(eval.Any, "the file "+text)
	}
	if u := p.deferred(text); u != nil {
		return u
	}
	var found eval.Value = stored{text}
	if info, ok := p.image.Stat(text); !ok {
		return removed{}
	} else if info.IsDir() {
		found = folder{}
	}
	return p.m.Select(p.cleared(text), removed{}, found)
}

// cleared says when start-up has removed what the image has at a path.
func (p *Process) cleared(name string) cond.Cond {
	gone := cond.False
	for ; name != "/"; name = path.Dir(name) {
		gone = p.m.Or(gone, p.m.Has(p.m.Own(p.state, stored{name})))
	}
	return gone
}

// Kind returns [File], [Folder], Missing or an Unknown.
func (p *Process) Kind(name eval.Value) eval.Value { return p.m.Split(p.entry(name), p.kind) }

func (p *Process) kind(entry eval.Value) eval.Value {
	switch entry := entry.(type) {
	case folder:
		return Folder
	case removed:
		return eval.Missing
	case *eval.Unknown:
		if entry.Type != eval.String {
			kind := p.m.Part(entry, folder{})
			kind.Type, kind.Truthy = eval.String, true
			return p.m.Select(p.m.Truth(entry), kind, eval.Missing)
		}
	}
	return File
}

// Read returns the text of a file, or Missing where there is no file.
func (p *Process) Read(name eval.Value) eval.Value {
	return p.m.Split(p.entry(name), func(entry eval.Value) eval.Value {
		switch entry := entry.(type) {
		case folder, removed:
			return eval.Missing
		case stored:
			return p.content(entry.path)
		case *eval.Unknown:
			if entry.Type != eval.String {
				return p.m.Select(p.m.Truth(entry), p.m.Derive(eval.String, entry), eval.Missing)
			}
		}
		return entry
	})
}

func (p *Process) content(name string) eval.Value {
	what := "the content of " + name
	if info, ok := p.image.Stat(name); !ok || info.Size() > eval.MaxText {
		return p.unknown(eval.String, what)
	}
	file, err := p.image.Text(name)
	if err != nil {
		return p.unknown(eval.String, what)
	}
	content := p.input(file.Text)
	if !p.read[name] && !eval.Vague(content) {
		p.read[name], p.m.Files = true, append(p.m.Files, file)
	}
	return content
}

// List returns the sorted names in a folder, or Missing where there is none.
func (p *Process) List(name eval.Value) eval.Value {
	m := p.m
	return m.Split(p.resolve(name), func(name eval.Value) eval.Value {
		return m.Split(p.Kind(name), func(kind eval.Value) eval.Value {
			if dir, ok := name.(string); ok && kind == Folder {
				return p.list(dir)
			} else if kind == File || kind == eval.Missing {
				return eval.Missing
			}
			return m.Derive(eval.Sequence, name, kind)
		})
	})
}

func (p *Process) list(dir string) *eval.List {
	m, present := p.m, map[string]cond.Cond{}
	entries, _ := p.image.List(dir)
	for _, entry := range entries {
		present[entry.Name()] = p.cleared(path.Join(dir, entry.Name())).Not()
	}
	var unnamed []eval.Item
	if p.image.TouchedBelow(dir) {
		return m.NewList([]eval.Item{{Value: p.unknown(eval.String, "what the start-up script leaves in "+dir), Many: true}})
	}
	for _, e := range m.Entries(p.written) {
		if name, ok := e.Key.(string); !ok {
			unnamed = append(unnamed, eval.Item{When: e.When, Value: m.Derive(eval.String, e.Key), Many: true})
		} else if path.Dir(name) == dir {
			present[path.Base(name)] = m.Has(p.Kind(name))
		}
	}
	names := m.NewList(nil)
	for _, name := range slices.Sorted(maps.Keys(present)) {
		if present[name] != cond.False {
			m.Append(names, eval.Item{When: present[name], Value: name})
		}
	}
	m.Append(names, unnamed...)
	return names
}

// Write makes a file of content. Anything but text leaves the content unknown.
func (p *Process) Write(name, content eval.Value) {
	p.m.Set(p.written, p.resolve(name), p.m.Split(content, func(content eval.Value) eval.Value {
		if eval.TypeOf(content) == eval.String {
			return content
		}
		u := p.m.Derive(eval.String, content)
		u.What = "a file that start-up writes"
		return u
	}))
}

// Mkdir makes a folder, and those above it.
func (p *Process) Mkdir(name eval.Value) {
	p.m.Each(p.resolve(name), func(name eval.Value) {
		dir, _ := name.(string)
		for ; len(dir) > 1; dir = path.Dir(dir) {
			p.m.Set(p.written, dir, folder{})
		}
	})
}

// Remove deletes a file, a link, or a folder with all that is in it.
func (p *Process) Remove(name eval.Value) {
	p.m.Each(p.Abs(name), func(name eval.Value) {
		if text, ok := name.(string); ok {
			if _, isLink := p.image.Link(text); isLink {
				p.MayChangeFiles(p.unknown(eval.Any, "a link that start-up removes"))
				return
			}
			text = p.resolve(text).(string)
			p.m.Set(p.state, stored{text}, true)
			for _, e := range p.m.Entries(p.written) {
				if below, _ := e.Key.(string); strings.HasPrefix(below, text+"/") {
					p.m.Set(p.written, below, removed{})
				}
			}
		}
		p.m.Set(p.written, p.resolve(name), removed{})
	})
}

// MayChangeFiles notes that the unread code behind cause may change any file.
func (p *Process) MayChangeFiles(cause *eval.Unknown) { p.note(changer{}, cause) }

// Changed says when a file is no longer as the image has it, so that it must not
// be loaded from there.
func (p *Process) Changed(name string) cond.Cond {
	return p.m.Or(p.m.Has(p.m.Own(p.written, name)), p.cleared(name))
}

// Dotenv fills a new object with the variables in the text of a .env file.
func (p *Process) Dotenv(text string, into *eval.Object) *eval.Object {
	p.m.Spend(len(text))
	for name, value := range launch.ParseDotenv(text) {
		into.Put(name, p.Text(value, "the value of "+name+" in a .env file"))
	}
	return into
}
