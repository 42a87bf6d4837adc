// Package differential holds the static reader against a real interpreter with the
// real SDKs, on programs that are generated from a [Grammar]. It is for tests.
//
// Each test tries a few fixed seeds. With -soak 10m it goes on for that long, and
// -seed picks the first.
package differential

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static"
)

const (
	quickPrograms = 12
	quickPairs    = 2
	toolsPerPair  = 25
)

var (
	soak      = flag.Duration("soak", 0, "keep generating programs for this long")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first generated program")
)

// A Runtime says how programs are started. The host's root stands in for the
// image, so the reader sees the same packages as the interpreter.
type Runtime struct {
	// Command is an absolute path to the interpreter, and then the main file.
	Command []string
	Env     []string
	// Links are made in the program's folder, such as node_modules.
	Links map[string]string
}

// Programs requires each expansion of the rule "program" to be read exactly or not
// at all. A program is its main file, and then any others as in txtar.
func (rt Runtime) Programs(t *testing.T, grammar Grammar) {
	counts := map[string]int{}
	eachSeed(grammar, quickPrograms, func(seed uint64, g *generator) {
		program, _ := g.sides(g.expand("program", 0))
		verdict, err := rt.Check(t, program)
		if counts[verdict]++; err != nil {
			t.Errorf("-seed %d: %v\n%s", seed, err, program)
		}
	})
	t.Log(counts)
	if counts["exact"] == 0 {
		t.Error("no program was read exactly")
	}
}

// Check calls the reading of a program "exact", "open" or, with an error, "wrong".
// A program that does not serve has "failed".
func (rt Runtime) Check(t *testing.T, program string) (string, error) {
	r, served := rt.run(t, program)
	if served == nil {
		return "failed", nil
	}
	for _, tool := range r.Tools {
		truth, ok := served[tool.Name]
		description, _ := truth["description"].(string)
		schema, _ := truth["inputSchema"].(map[string]any)
		properties, _ := schema["properties"].(map[string]any)
		parameters := slices.Sorted(maps.Keys(properties))
		switch {
		case !ok:
			return "wrong", fmt.Errorf("%s is not served", tool.Name)
		case tool.Knows(roster.PartDescription) && tool.Description != description:
			return "wrong", fmt.Errorf("%s is described as %q, not %q", tool.Name, description, tool.Description)
		case tool.Parameters != nil && !slices.Equal(slices.Sorted(slices.Values(tool.Parameters)), parameters):
			return "wrong", fmt.Errorf("%s has the parameters %v, not %v", tool.Name, parameters, tool.Parameters)
		}
	}
	if r.Status != roster.Complete {
		return "open", nil
	}
	if len(r.Tools) != len(served) {
		return "wrong", fmt.Errorf("%v are served, not %v", slices.Sorted(maps.Keys(served)), roster.Names(r.Tools))
	}
	return "exact", nil
}

// Changes requires [roster.Diff] to see each change of a detail that changes what
// is served. The rule "tool" registers a tool called @NAME, and the rule "server"
// is a program with @TOOLS at the start of a line.
func (rt Runtime) Changes(t *testing.T, grammar Grammar) {
	counts := map[string]int{}
	eachSeed(grammar, quickPairs, func(seed uint64, g *generator) {
		var olds, news []string
		for i := range toolsPerPair {
			old, changed := g.sides(strings.ReplaceAll(g.expand("tool", 0), "@NAME", fmt.Sprint("t", i)))
			olds, news = append(olds, old), append(news, changed)
		}
		server := g.expand("server", 0)
		before, servedBefore := rt.run(t, strings.Replace(server, "@TOOLS", strings.Join(olds, "\n"), 1))
		after, servedAfter := rt.run(t, strings.Replace(server, "@TOOLS", strings.Join(news, "\n"), 1))
		if servedBefore == nil || servedAfter == nil {
			counts["failed"]++
			return
		}
		difference := roster.Diff(before, after)
		for i := range olds {
			name := fmt.Sprint("t", i)
			verdict := judge(difference, name, reflect.DeepEqual(servedBefore[name], servedAfter[name]))
			if counts[verdict]++; verdict == "missed" {
				t.Errorf("-seed %d: no change is seen from\n%s\nto\n%s\nwhich serve\n%v\n%v", seed, olds[i], news[i], servedBefore[name], servedAfter[name])
			}
		}
	})
	t.Log(counts)
	if counts["seen"] == 0 {
		t.Error("no change was seen")
	}
}

func judge(d *roster.Difference, name string, same bool) string {
	changed := slices.Contains(slices.Concat(d.Added, d.Removed), name) ||
		slices.ContainsFunc(d.Changed, func(c roster.ToolChange) bool { return c.Name == name })
	switch {
	case changed && same:
		return "false alarm"
	case changed:
		return "seen"
	case slices.ContainsFunc(d.Unknown, func(u roster.Doubt) bool { return u.Tool == name || u.Tool == "" }):
		return "unknown"
	case same:
		return "same"
	}
	return "missed"
}

func eachSeed(grammar Grammar, quick uint64, try func(seed uint64, g *generator)) {
	end := time.Now().Add(*soak)
	for seed := *firstSeed; seed < *firstSeed+quick || time.Now().Before(end); seed++ {
		try(seed, &generator{Grammar: grammar, Rand: rand.New(rand.NewPCG(seed, 0))})
	}
}

type hostFS interface {
	fs.StatFS
	fs.ReadLinkFS
}

// unlisted hides what is at the root, or the search for a named list would walk the host.
type unlisted struct{ hostFS }

func (u unlisted) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == "." {
		return nil, nil
	}
	return fs.ReadDir(u.hostFS, name)
}

// Read writes a program into a new folder, and reads it there.
func (rt Runtime) Read(t *testing.T, program string) (r *roster.Roster, dir string) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, archive := t.TempDir(), txtar.Parse([]byte(program))
	archive.Files = append(archive.Files, txtar.File{Name: rt.Command[len(rt.Command)-1], Data: archive.Comment})
	must(txtar.Write(archive, dir))
	for name, target := range rt.Links {
		must(os.Symlink(target, filepath.Join(dir, name)))
	}
	r, err := static.Read(t.Context(), unlisted{os.DirFS("/").(hostFS)}, v1.ImageConfig{WorkingDir: dir, Cmd: rt.Command, Env: rt.Env}, static.Options{})
	must(err)
	return r, dir
}

// run reads a program, and then starts it, since that may change its files.
func (rt Runtime) run(t *testing.T, program string) (*roster.Roster, map[string]definition) {
	t.Helper()
	r, dir := rt.Read(t, program)
	served, err := rt.ask(t.Context(), dir)
	if err != nil {
		t.Logf("%.600v", err)
	}
	return r, served
}
