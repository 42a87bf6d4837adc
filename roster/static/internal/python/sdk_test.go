package python_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/roster"
)

// TestExamplesAgainstSDK starts the examples that are written for the SDK that
// the interpreter has, and compares what they serve with what they expect.
func TestExamplesAgainstSDK(t *testing.T) {
	const versions = `from importlib.metadata import distributions as all; print(*[d.name + "-" + d.version for d in all()])`
	installed, _ := exec.Command(*python, "-c", versions).Output()
	ran := false
	for i, e := range examples(t) {
		overStdio := e.command()[0] == "python" && !slices.Contains(e.command(), "--http")
		certain := e.notes["gap"]+e.notes["assumes"]+e.notes["python"] == ""
		if !slices.Contains(strings.Fields(string(installed)), e.sdk) || !overStdio || !certain {
			continue
		}
		ran = true
		t.Run(e.name, func(t *testing.T) {
			sampled(t, i)
			got := facts(serve(t, e))
			for key, want := range e.wanted() {
				if part := key[strings.LastIndex(key, " ")+1:]; key == "tools" || part != key && part != "line" {
					if got[key] != want {
						t.Errorf("%s:\nserved %s\n  want %s", key, got[key], want)
					}
				}
			}
		})
	}
	if !ran {
		t.Skipf("needs an interpreter with a version of mcp or fastmcp that an example names; %s has none", *python)
	}
}

func serve(t *testing.T, e example) *roster.Roster {
	dir := t.TempDir()
	for name, text := range e.files {
		name = filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.WriteFile(name, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", name)
		}
	}
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	server := exec.CommandContext(ctx, *python, e.command()[1:]...)
	var log strings.Builder
	server.Dir, server.Stderr = dir, &log
	server.Env = append([]string{"PYTHONPATH=site", "HOME=" + dir, "FASTMCP_CHECK_FOR_UPDATES=off"}, strings.Fields(e.notes["env"])...)
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	finish := func() { stop(); _ = server.Wait() }
	defer finish()
	answers := bufio.NewReader(out)
	ask := func(method, params string) (result struct {
		Tools      []roster.Tool
		NextCursor string
	}) {
		_, _ = fmt.Fprintf(in, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
		line, _ := answers.ReadBytes('\n')
		if err := json.Unmarshal(line, &struct{ Result any }{&result}); err != nil {
			finish()
			t.Fatalf("%s: %v\n%s", method, err, &log)
		}
		return result
	}
	ask("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	_, _ = fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	page := ask("tools/list", "{}")
	r := &roster.Roster{Tools: page.Tools}
	for page.NextCursor != "" {
		page = ask("tools/list", fmt.Sprintf(`{"cursor":%q}`, page.NextCursor))
		r.Tools = append(r.Tools, page.Tools...)
	}
	for i, tool := range r.Tools {
		properties, _ := tool.InputSchema["properties"].(map[string]any)
		r.Tools[i].Parameters = slices.Collect(maps.Keys(properties))
		delete(tool.Extra, "description") // an empty one is kept there
	}
	return r
}
