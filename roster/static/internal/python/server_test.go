package python_test

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static"
)

var (
	python = flag.String("python", cmp.Or(os.Getenv("ROLLCALL_TEST_PYTHON"), "python3"), "the interpreter to check the examples with")
	rounds = flag.Int("rounds", 100, "how many random programs to read")
)

// An example is one folder of an archive in testdata. It is /app in an image,
// but for its folder site, which is site-packages.
//
// Its main.py starts with "# key: value" lines. Of these, command, env, python
// and installed describe the image, where each SDK named makes one example. The
// rest are compared with what [facts] says of the roster.
type example struct {
	name  string
	files map[string]string
	notes map[string]string
	sdk   string
}

// folders returns the files of an archive, by their first folder.
func folders(t testing.TB, name string) map[string]map[string]string {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]map[string]string{}
	for _, file := range archive.Files {
		folder, path, _ := strings.Cut(file.Name, "/")
		if all[folder] == nil {
			all[folder] = map[string]string{}
		}
		all[folder][path] = string(file.Data)
	}
	return all
}

func examples(t testing.TB) []example {
	archives, _ := filepath.Glob("testdata/*.txtar")
	var all []example
	for _, name := range archives {
		folders := folders(t, name)
		for _, folder := range slices.Sorted(maps.Keys(folders)) {
			e := example{files: folders[folder], notes: map[string]string{}}
			for line := range strings.Lines(e.files["main.py"]) {
				if note, ok := strings.CutPrefix(line, "# "); ok {
					key, value, _ := strings.Cut(note, ":")
					e.notes[key] = strings.TrimSpace(value)
				}
			}
			if filepath.Base(name) == "gaps.txtar" {
				if _, stated := e.notes["tools"]; !stated {
					e.notes["tools"] = "sure"
				}
				e.files["main.py"] = withServer(e.files["main.py"])
			}
			for e.sdk = range strings.FieldsSeq(cmp.Or(e.notes["installed"], "mcp-1.28.1")) {
				e.name = folder + "/" + e.sdk
				all = append(all, e)
			}
		}
	}
	return all
}

func withServer(code string) string {
	return "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP()\nmcp.add_tool(lambda: 1, name='sure')\n" + code + "\nmcp.run()\n"
}

func (e example) command() []string {
	return strings.Fields(cmp.Or(e.notes["command"], "python main.py"))
}

func (e example) image() (fstest.MapFS, v1.ImageConfig) {
	site := "usr/local/lib/python" + cmp.Or(e.notes["python"], "3.12") + "/site-packages/"
	sdk := cmp.Or(e.sdk, "mcp-1.28.1")
	fsys := fstest.MapFS{site + sdk + ".dist-info/METADATA": {}, site + "mcp/__init__.py": {}}
	if strings.HasPrefix(sdk, "fastmcp") {
		fsys[site+"mcp-1.28.1.dist-info/METADATA"] = &fstest.MapFile{}
	}
	for name, text := range e.files {
		if rest, ok := strings.CutPrefix(name, "site/"); ok {
			fsys[site+rest] = &fstest.MapFile{Data: []byte(text)}
		} else {
			fsys["app/"+name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	return fsys, v1.ImageConfig{Cmd: e.command(), Env: strings.Fields(e.notes["env"]), WorkingDir: "/app"}
}

func read(t testing.TB, e example) *roster.Roster {
	t.Helper()
	fsys, config := e.image()
	r, err := static.Read(t.Context(), fsys, config, static.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func facts(r *roster.Roster) map[string]string {
	var optional []string
	for _, tool := range r.OptionalTools {
		optional = append(optional, fmt.Sprintf("%s (%s)", tool.Name, tool.When))
	}
	facts := map[string]string{
		"tools":    sortedWords(strings.Join(roster.Names(r.Tools), " ")),
		"optional": strings.Join(optional, ", "),
		"more":     strconv.FormatBool(r.Status == roster.Complete && !r.OptionalComplete),
		"server":   strings.TrimSpace(r.Server.Name + ", " + r.Server.Instructions),
		"assumes":  strings.Join(r.Assumptions, "; "),
	}
	for _, gap := range r.Gaps {
		facts["gap"] += gap.Reason + "; "
	}
	for _, tool := range r.Tools {
		schema, _ := json.Marshal(tool.Schema())
		annotations, _ := json.Marshal(tool.Annotations)
		facts[tool.Name+" description"] = strconv.Quote(tool.Description)
		facts[tool.Name+" parameters"] = sortedWords(strings.Join(tool.Parameters, " "))
		facts[tool.Name+" schema"], facts[tool.Name+" annotations"] = string(schema), string(annotations)
		extra, _ := json.Marshal(tool.Extra)
		facts[tool.Name+" extra"] = string(extra)
		facts[tool.Name+" fields"] = strings.Join(slices.Sorted(maps.Keys(tool.Extra)), " ")
		facts[tool.Name+" line"] = strconv.Itoa(tool.Source.Line)
		if tool.Unread != nil {
			facts["unread"] += fmt.Sprint(tool.Name, tool.Unread)
		}
	}
	return facts
}

func sortedWords(text string) string {
	return strings.Join(slices.Sorted(strings.FieldsSeq(text)), " ")
}

// wanted returns the facts that an example expects.
func (e example) wanted() map[string]string {
	want := map[string]string{"gap": "", "assumes": "", "optional": "", "unread": "", "more": "false"}
	maps.Copy(want, e.notes)
	want["tools"] = sortedWords(want["tools"])
	for _, key := range []string{"command", "env", "python", "installed"} {
		delete(want, key)
	}
	return want
}

func TestServers(t *testing.T) {
	for _, e := range examples(t) {
		t.Run(e.name, func(t *testing.T) {
			r := read(t, e)
			got := facts(r)
			for key, want := range e.wanted() {
				switch excerpt := (key == "gap" || key == "assumes") && want != ""; {
				case excerpt && strings.Contains(got[key], want), got[key] == want:
				case e.notes["gap"] != "" && (key == "assumes" || key == "unread"):
				default:
					t.Errorf("%s:\n got %s\nwant %s", key, got[key], want)
				}
			}
			if complete := e.notes["gap"] == ""; (r.Status == roster.Complete) != complete {
				t.Errorf("status is %s", r.Status)
			}
		})
	}
}

func TestHonestPrograms(t *testing.T) {
	const prelude = `from mcp.server.fastmcp import FastMCP
mcp = FastMCP("s")
def add(name): mcp.add_tool(lambda: 1, name=name)
`
	for folder, files := range folders(t, "testdata/honest.programs") {
		t.Run(folder, func(t *testing.T) {
			first, _, _ := strings.Cut(files["main.py"], "\n")
			served := strings.Fields(strings.TrimPrefix(first, "# served:"))
			files["main.py"] = prelude + files["main.py"] + "mcp.run()\n"
			r := read(t, example{files: files})
			names := roster.Names(r.Tools)
			invented := slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(served, name) })
			if invented || r.Status == roster.Absent || r.Status == roster.Complete && len(names) != len(served) {
				t.Errorf("read as %s with %v, but it serves %v", r.Status, names, served)
			}
		})
	}
}

// sampled skips all but one in four of some slow cases, unless -soak is given.
func sampled(t *testing.T, i int) {
	if i%4 != 0 && flag.Lookup("soak").Value.String() == "0s" {
		t.Skip("runs with -soak")
	}
	t.Parallel()
}

func TestEndlessPrograms(t *testing.T) {
	for i, code := range []string{
		"while True: pass",
		"def f(): f()\nf()",
		"text = 'a'\nwhile True: text += text",
		"items = [1]\nwhile True: items = items * 9 + items",
		"import json\nwhile True: json.dumps('\\x01' * 1_000_000), ('a\\n' * 7_000_000).splitlines()",
		"loop = []\nloop.append(loop)\nstr(loop), loop == [loop]",
		"class A:\n  def __getattr__(self, name): return self.other\nA().b",
		"class A: pass\nwhile True:\n  class A(A): pass",
	} {
		t.Run(code, func(t *testing.T) {
			sampled(t, i)
			r := read(t, example{files: map[string]string{"main.py": withServer(code)}})
			if r.Status == roster.Complete || strings.Contains(facts(r)["gap"], "the reader failed") {
				t.Errorf("status is %s, with gaps %v", r.Status, r.Gaps)
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.files["main.py"])
	}
	f.Fuzz(func(t *testing.T, source string) {
		ctx, stop := context.WithTimeout(t.Context(), time.Second) // an endless loop spends the whole budget
		defer stop()
		fsys, config := example{files: map[string]string{"main.py": source}}.image()
		r, err := static.Read(ctx, fsys, config, static.Options{})
		if err != nil {
			t.Skip(err)
		}
		if gaps := facts(r)["gap"]; strings.Contains(gaps, "the reader failed") || (gaps == "") != (r.Status == roster.Complete) {
			t.Errorf("status is %s, with gaps %s", r.Status, gaps)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, count := range []int{50, 5000} {
		var code strings.Builder
		for i := range count {
			fmt.Fprintf(&code, "@mcp.tool()\ndef tool%d(path: str, limit: int | None = None):\n  'Text.'\n", i)
		}
		e := example{files: map[string]string{"main.py": withServer(code.String())}}
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			for b.Loop() {
				if r := read(b, e); len(r.Tools) != count+1 {
					b.Fatal(r.Gaps)
				}
			}
		})
	}
}
