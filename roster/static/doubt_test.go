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
		"never connected":           {unconnected, "", "connects a server"},
		"a throw":                   {serving(`add("a"); throw new Error("not yet");`), "", "start-up fails here"},
		"a missing file":            {serving(`import fs from "fs"; add("a"); try { fs.readFileSync("/keys.json"); } catch { process.exit(1); }`), "", "start-up fails here"},
		"either credential":         {serving(`const { A_KEY, B_KEY } = process.env; if (!A_KEY && !B_KEY) process.exit(1); add(A_KEY ? "a" : "b");`), "", "depend on which"},
		"a server deep within":      {serving(`import wrap from "lib"; add("a"); wrap({ a: { b: { c: { d: [{ server }] } } } });`), "", "handed to code"},
		"the last of many attempts": {serving(`const attempt = (n) => Math.random() > 0.5 ? 0 : n < 30 ? attempt(n + 1) : add("offline"); add("z"); attempt(0);`), "z", "whether some tools"},
		"a chain of flags":          {serving(`let a, b, c; for (const _ of String(Date.now())) { if (b) c = true; if (a) b = true; a = true; } add("z"); if (c) add("third");`), "z", "whether some tools"},
		"a counter outside":         {serving(`let n = 0; const go = () => Math.random() > 0.5 ? 0 : ++n > 20 ? add("offline") : go(); add("z"); go();`), "z", "whether some tools"},
		"one of many functions":     {serving(table + `() => add(name); add("z"); table[String(Date.now())]?.();`), "z", "whether some tools"},
		"one of many objects":       {serving(table + `({ on: true }); add("z"); (table[String(Date.now())] ?? {}).on = false; if (table.c.on) add("c");`), "z", "whether some tools"},
		"one of many lists":         {serving(table + `[]; add("z"); table[String(Date.now())]?.push("c"); table.c.forEach((name) => add(name));`), "z", "whether some tools"},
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

func TestStartUpScripts(t *testing.T) {
	program := serving(`import fs from "fs"; import "dotenv/config"; add("a");
		if (fs.existsSync("flag") || process.env.MORE || process.env.npm_package_config_more) add("b");`).with("other", "")
	for script, want := range map[string]string{
		`mkdir -p logs /app; date > logs/t; chown -R node .; node --version; curl -o /dev/null x`: "complete [a] []",
		`cp other flag`:                       "partial [] [a]",
		`touch "/app/$(date)"`:                "partial [] [a b]",
		`echo MORE=1 >> .env`:                 "partial [a] [b]",
		`sed -i s/a/c/ index.js`:              "partial [] [a]",
		`curl -sSo flag "$URL"`:               "partial [] [a]",
		`node other`:                          "partial [] [a]",
		`[ -f /.dockerenv ] && export MORE=1`: "partial [a] [b]",
		`export npm_lifecycle_event=start`:    "partial [a] [b]",
	} {
		config := v1.ImageConfig{Cmd: []string{"sh", "-c", script + "; exec node index.js"}, WorkingDir: "/app"}
		r, err := static.Read(t.Context(), program.image(), config, static.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(r.Status, " ", roster.Names(r.Tools), roster.Names(r.PossibleTools)); got != want {
			t.Errorf("%s gives %s, want %s: %v", script, got, want, r.Gaps)
		}
	}
}

func TestRemovedFolder(t *testing.T) {
	r := read(t, serving(`import fs from "fs"; fs.writeFileSync("d/new", ""); fs.rmSync("d", { recursive: true });
		fs.mkdirSync("d"); fs.writeFileSync("d/last", ""); fs.readdirSync("d").forEach((name) => add(name));`).with("d/old", ""), static.Options{})
	wantNames(t, "tools", r.Tools, "last")
}

func TestSettingThatLeadsToUnreadServer(t *testing.T) {
	r := read(t, serving(`import net from "net"; add("a");
		if (process.env.PORT) await new Promise(() => net.createServer(() => {}));`), static.Options{})
	if r.Status != roster.Complete || r.OptionalComplete {
		t.Errorf("status is %s, and optionalComplete %v", r.Status, r.OptionalComplete)
	}
}
