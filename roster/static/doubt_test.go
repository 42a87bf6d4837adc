package static_test

import (
	"fmt"
	"strings"
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static"
)

func TestWhatIsNotProvenIsNotComplete(t *testing.T) {
	const table = `const table = {}; for (const name of "abcdefghijklmnop") table[name] = `
	unconnected := serving(`add("a");`)
	unconnected["index.js"] = strings.Replace(unconnected["index.js"], "await server.connect", "void ", 1)
	for name, c := range map[string]struct {
		files        files
		certain, gap string
	}{
		"never connected":       {unconnected, "", "connects a server"},
		"a throw":               {serving(`add("a"); throw new Error("not yet");`), "", "start-up fails here"},
		"a missing file":        {serving(`import fs from "fs"; add("a"); try { fs.readFileSync("/keys.json"); } catch { process.exit(1); }`), "", "start-up fails here"},
		"either credential":     {serving(`const { A_KEY, B_KEY } = process.env; if (!A_KEY && !B_KEY) process.exit(1); add(A_KEY ? "a" : "b");`), "", "depend on which"},
		"a server deep within":  {serving(`import wrap from "lib"; add("a"); wrap({ a: { b: { c: { d: [{ server }] } } } });`), "a", ""},
		"one of many functions": {serving(table + `() => add(name); add("z"); table[String(Date.now())]?.();`), "z", "which of many"},
		"one of many objects":   {serving(table + `({ on: true }); add("z"); (table[String(Date.now())] ?? {}).on = false; if (table.c.on) add("c");`), "z", "whether some tools"},
		"one of many lists":     {serving(table + `[]; add("z"); table[String(Date.now())]?.push("c"); table.c.forEach((name) => add(name));`), "z", "name of a tool"},
	} {
		t.Run(name, func(t *testing.T) {
			r := read(t, c.files, static.Options{})
			wantNames(t, "tools", r.Tools, c.certain)
			if r.Status != roster.Partial || !strings.Contains(fmt.Sprint(r.Gaps), c.gap) {
				t.Errorf("status is %s, with the gaps %v", r.Status, r.Gaps)
			}
		})
	}
}

func TestRelays(t *testing.T) {
	image := files{
		"node_modules/mcp-remote/package.json":  `{"name": "mcp-remote"}`,
		"node_modules/mcp-remote/dist/proxy.js": `for (;;);`,
	}.image()
	for _, command := range []string{
		"node node_modules/mcp-remote/dist/proxy.js https://example.org/mcp",
		"npx -y mcp-remote@latest https://example.org/mcp",
		"mcp-proxy https://example.org/sse",
		"supergateway --sse https://example.org/sse",
	} {
		r, err := static.Read(t.Context(), image, v1.ImageConfig{Cmd: strings.Fields(command), WorkingDir: "/app"}, static.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if r.Status != roster.Absent || len(r.Gaps) != 1 || !r.Gaps[0].Network || !strings.Contains(r.Gaps[0].Reason, "only relays") {
			t.Errorf("%s is %s, with the gaps %v", command, r.Status, r.Gaps)
		}
	}
}
