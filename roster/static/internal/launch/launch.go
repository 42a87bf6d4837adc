// Package launch works out which program an image starts: it follows the
// image's command through shell scripts, wrappers and package managers to an
// entry module or a compiled file.
//
// Interpreters and wrappers are known by name, so finding them reads no layer.
package launch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/start"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
)

const (
	maxDepth = 32      // wrappers, scripts and shell functions within each other
	maxSteps = 100_000 // shell commands
)

// Kind says what an image starts.
type Kind uint8

// The kinds of program. For all but JavaScript and Python, a gap says why there
// is no source to read.
const (
	Unknown Kind = iota
	JavaScript
	Python
	Compiled
	Download // the server is fetched at start-up
	Relay    // the server is elsewhere on the network
)

// Unread stands, inside an argument or a variable's value, for text that is
// only known at run time. No real one can hold a NUL.
const Unread = "\x00"

// Known reports whether an argument or value is free of [Unread] text.
func Known(s string) bool { return !strings.Contains(s, Unread) }

// A Plan says how the server's process starts.
type Plan struct {
	Kind Kind
	// Runtime is "node", "tsx" (Node with a TypeScript loader), "bun", "deno" or
	// "python", and Executable is how the command names it.
	Runtime, Executable string

	// One of File, Module and Source is the entry. File is absolute, with its
	// links unresolved, and Node may yet add a suffix to it or find it a folder.
	// Module is Python's -m. Source is the text of -e or -c.
	File, Module, Source string
	// Serve is set where a runner imports the entry and serves one of its
	// objects: Object, or if that is empty, the one with a usual name.
	Serve  bool
	Object string
	// Preloads are the specifiers of -r and --import, relative to Dir.
	Preloads []string
	// Conditions are those of --conditions, for exports maps.
	Conditions []string

	// Args follow the entry. One that is not [Known] may stand for several.
	Args []string
	// Env lacks the variables that are unset, unless EnvOpen says that more may
	// have been set. A value that is not [Known] may stand for none.
	Env     map[string]string
	EnvOpen bool
	Dir     string

	// Build is set for a program that was compiled from Go.
	Build *Build

	Gaps        []roster.Gap
	Assumptions []string

	first, last []string // Python's search path, before and after PYTHONPATH
}

// MaySet reports whether a variable that Env lacks may be set all the same.
func (p *Plan) MaySet(name string) bool {
	_, script := p.Env["npm_lifecycle_event"]
	return p.EnvOpen || script && (strings.HasPrefix(name, "npm_") || name == "INIT_CWD" || name == "NODE")
}

// A command is a process about to start.
type command struct {
	argv    []string
	env     map[string]string // never changed in place
	envOpen bool
	dir     string
	origin  roster.Source // the line of the script that runs it
	// project is the folder of a Python project that a runner makes importable.
	project string
}

func (c command) run(argv ...string) command {
	c.argv = argv
	return c
}

func (c command) with(name, value string) command {
	c.env = maps.Clone(c.env)
	c.env[name] = value
	return c
}

func (c command) withPath(dirs ...string) command {
	return c.with("PATH", strings.Join(append(dirs, c.env["PATH"]), ":"))
}

// losing returns c with the variables that a wrapper may drop or change unknown.
func (c command) losing(lost func(name string) bool) command {
	c.env = maps.Clone(c.env)
	for name := range c.env {
		if lost(name) {
			c.env[name] = Unread
		}
	}
	return c
}

func (c command) abs(name string) string { return imagefs.Abs(c.dir, name) }

func (c command) plan(kind Kind) *Plan {
	return &Plan{Kind: kind, Env: c.env, EnvOpen: c.envOpen, Dir: c.dir}
}

// stop returns a plan without an entry.
func (c command) stop(kind Kind, format string, args ...any) *Plan {
	p := c.plan(kind)
	p.Gaps = []roster.Gap{c.gap(format, args...)}
	return p
}

func (c command) gap(format string, args ...any) roster.Gap {
	reason := strings.ReplaceAll(fmt.Sprintf(format, args...), Unread, "…")
	return roster.Gap{Path: c.origin.Path, Line: c.origin.Line, Reason: reason}
}

func (c command) download(what string) *Plan {
	return c.stop(Download, "the image downloads %s at start-up, so its digest does not pin the server", what)
}

func (c command) relay(program string) *Plan {
	p := c.stop(Relay, "%s only relays to a server on the network, so the image declares no tools", program)
	p.Gaps[0].Network = true
	return p
}

type resolver struct {
	fs           *imagefs.FS
	depth, steps int
	gaps         []roster.Gap
}

// Resolve returns the plan for an image. env holds NAME=value pairs that add to
// the image's, and args replace its Cmd unless they are nil.
func Resolve(fsys *imagefs.FS, config v1.ImageConfig, env, args []string) *Plan {
	first := start.New(config, start.Options{Env: env, Args: args, Hostname: Unread, Home: home(fsys, config.User)})
	c := command{argv: first.Args, env: map[string]string{}, dir: first.Dir}
	for _, pair := range first.Env {
		name, value, _ := strings.Cut(pair, "=")
		c.env[name] = value
	}
	r := &resolver{fs: fsys}
	p := r.resolve(c)
	p.Gaps = append(p.Gaps, r.gaps...)
	return p
}

// home knows the accounts of the stock images, so as not to read one for them.
func home(fsys *imagefs.FS, user string) string {
	if _, changed := fsys.Peek("/etc/passwd"); !changed {
		switch name, _, _ := strings.Cut(user, ":"); name {
		case "", "root", "0":
			return "/root"
		case "node":
			return "/home/node"
		}
		return Unread
	}
	account, err := start.LookUpUser(fsys.Added(), strings.Split(user, ":")[0])
	if err != nil {
		return Unread
	}
	return account.Home
}

// either returns one plan that covers two, of which it is not known which runs.
func either(c command, a, b *Plan) *Plan {
	if a.Kind != b.Kind || a.File != b.File || a.Module != b.Module || a.Source != b.Source ||
		a.Object != b.Object || a.Dir != b.Dir || !slices.Equal(a.Preloads, b.Preloads) {
		return c.stop(Unknown, "which program starts is only decided at run time")
	}
	a.Args, a.Env = commonArgs(a.Args, b.Args), commonEnv(a.Env, b.Env)
	a.EnvOpen = a.EnvOpen || b.EnvOpen
	if len(a.Gaps) == 0 {
		a.Gaps = b.Gaps
	}
	return a
}

func commonArgs(a, b []string) []string {
	if slices.Equal(a, b) {
		return a
	}
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return append(a[:n:n], Unread)
}

func commonEnv(a, b map[string]string) map[string]string {
	common := maps.Clone(b)
	for name, value := range a {
		if other, ok := b[name]; !ok || other != value {
			common[name] = Unread
		}
	}
	for name := range b {
		if _, ok := a[name]; !ok {
			common[name] = Unread
		}
	}
	return common
}
