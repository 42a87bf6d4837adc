package static_test

import (
	"context"
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static"
)

type files map[string]string

var config = v1.ImageConfig{Entrypoint: []string{"node", "index.js"}, WorkingDir: "/app"}

func (f files) image() fstest.MapFS {
	image := fstest.MapFS{}
	for name, text := range f {
		image["app/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	return image
}

// serving returns a program that runs body, from line 2, and then serves.
func serving(body string) files {
	return files{"index.js": `import { McpServer, StdioServerTransport } from "@modelcontextprotocol/server"; import { z } from "zod"; ` +
		`const server = new McpServer({ name: "s", version: "1" }), add = (name, more) => server.registerTool(name, { ...more }, () => {});` +
		"\n" + body + "\nawait server.connect(new StdioServerTransport());"}
}

func (f files) with(name, text string) files {
	f[name] = text
	return f
}

func read(t *testing.T, f files, opts static.Options) *roster.Roster {
	t.Helper()
	r, err := static.Read(t.Context(), f.image(), config, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantNames(t *testing.T, kind string, tools []roster.Tool, want string) {
	t.Helper()
	if got := strings.Join(roster.Names(tools), " "); got != want {
		t.Errorf("%s are %q, want %q", kind, got, want)
	}
}

func TestStatus(t *testing.T) {
	for name, c := range map[string]struct {
		files           files
		status          roster.Status
		tools, possible string
		gap             string
	}{
		"no server":          {files{"index.js": `console.log("hello")`}, roster.Absent, "", "", "starts no server"},
		"no entry":           {files{}, roster.Absent, "", "", "no such file"},
		"a syntax error":     {files{"index.js": "\nlet = = 1"}, roster.Absent, "", "", "line 2"},
		"a server, no tools": {serving(""), roster.Complete, "", "", ""},
		"an unknown name": {serving(`add("a"); add("t" + Date.now());`),
			roster.Partial, "a", "", "name of a tool is not known: it depends on Node's Date"},
		"an unknown branch": {serving(`add("a"); if (Math.random() > 0.5) add("b");`),
			roster.Partial, "a", "b", "whether some tools are listed"},
		"a set that grows in its loop": {serving(`const s = new Set("a"); for (const n of s) { add(n); s.add("b"); }`), roster.Complete, "a b", "", ""},
		"a server that is monitored": {serving(`import * as Sentry from "@sentry/node"; Sentry.init({ server });
			Sentry.startSpan({}, () => Sentry.wrapMcpServerWithSentry(server).registerTool("a", {}));`), roster.Complete, "a", "", ""},
		"unknown branches that agree": {serving(`if (Math.random() > 0.5) add("a"); else add("a");`), roster.Complete, "a", "", ""},
		"one test asked twice":        {serving(`const x = Math.random() > 0.5; if (x) add("a"); if (!x) add("a");`), roster.Complete, "a", "", ""},
		"a branch that only exits":    {serving(`if (Math.random() > 0.5) process.exit(1); add("a");`), roster.Complete, "a", "", ""},
		"a branch that only throws":   {serving(`if (!(await fetch("x")).ok) throw new Error("down"); add("a");`), roster.Complete, "a", "", ""},
		"a request that may fail": {serving(`add("a"); try { await fetch("x"); add("b"); } catch { add("c"); }`),
			roster.Partial, "a", "b c", "Node's fetch"},
		"a loop over an unknown list": {serving(`add("a"); for (const t of await (await fetch("x")).json()) add(t.name);`),
			roster.Partial, "a", "", "name of a tool"},
		"a loop of unknown length": {serving(`for (let i = 0; i < Date.now(); i++) if (i === 5) add("late");`),
			roster.Partial, "", "late", "whether some tools"},
		"a tool that may be removed": {serving(`add("a"); const b = add("b"); if (Math.random()) b.remove();`),
			roster.Partial, "a", "b", "whether some tools"},
		"a server handed to a missing package": {serving(`import { extend } from "plugins"; add("a"); extend({ on: [server] });`),
			roster.Partial, "", "a", "handed to code that was not read"},
		"a server handed to a package": {serving(`import { extend } from "plugins"; extend(server);`).
			with("node_modules/plugins/index.js", `exports.extend = (s) => s.registerTool("theirs", {}, () => {});`),
			roster.Complete, "theirs", "", ""},
		"a callback of a package": {serving(`import { run } from "runner"; add("a"); run({ setup() { add("b"); } });`).
			with("node_modules/runner/index.js", `exports.run = (options) => options.setup();`),
			roster.Complete, "a b", "", ""},
		"a list that a package fills": {serving(`import { find } from "finder"; const names = []; find(names); names.forEach((n) => add(n));`).
			with("node_modules/finder/index.js", `exports.find = (names) => names.push("found");`),
			roster.Complete, "found", "", ""},
		"a package that is never used": {serving(`add("a");`).with("node_modules/other-mcp/index.js", serving(`add("b");`)["index.js"]),
			roster.Complete, "a", "", ""},
		"a module of an unknown name": {serving(`add("a"); await import("./" + Date.now());`), roster.Partial, "a", "", "module is loaded by a name"},
		"eval":                        {serving(`add("a"); eval("1");`), roster.Partial, "", "a", "eval"},
		"a spent budget":              {serving(`add("a"); for (;;);`), roster.Partial, "", "a", "budget"},
		"a listing that fails": {serving(`server.server.setRequestHandler("tools/list", () => { throw new Error(); });`),
			roster.Partial, "", "", "fails or never comes"},
		"two servers that differ": {serving(`add("a"); const other = new McpServer({}); other.registerTool("a", {}); other.registerTool("b", {});
			await other.connect(new StdioServerTransport());`), roster.Partial, "a", "b", "several servers"},
		"a server without an SDK": {files{"index.js": `
			require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
				const { id, method } = JSON.parse(line);
				const results = { initialize: { serverInfo: { name: "s" } }, "tools/list": { tools: [{ name: "a", description: Date() }] } };
				if (id) process.stdout.write(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] }) + "\n");
			});`}, roster.Complete, "a", "", ""},
		"a server that reads chunks": {files{"index.js": `
			let buffer = "";
			for await (const chunk of process.stdin) {
				const lines = (buffer + chunk).split("\n");
				buffer = lines.pop();
				for (const { id, method } of lines.map((line) => JSON.parse(line))) {
					if (method === "tools/list") console.log(JSON.stringify({ id, result: { tools: [{ name: "a" }] } }));
				}
			}`}, roster.Complete, "a", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := read(t, c.files, static.Options{})
			if r.Status != c.status || (r.Tools == nil) != (c.status == roster.Absent) {
				t.Errorf("status is %s with tools %v, want %s", r.Status, r.Tools, c.status)
			}
			wantNames(t, "tools", r.Tools, c.tools)
			wantNames(t, "possible tools", r.PossibleTools, c.possible)
			if found := slices.ContainsFunc(r.Gaps, func(g roster.Gap) bool { return strings.Contains(g.Reason, c.gap) }); found != (c.gap != "") {
				t.Errorf("gaps are %v, want %q", r.Gaps, c.gap)
			}
		})
	}
}

func TestDefinition(t *testing.T) {
	r := read(t, serving(`import { text } from "./text.js";
		add("find", { description: text, annotations: { readOnlyHint: true }, inputSchema: {
			query: z.string().describe("What to find"), limit: z.number().int().optional() } });
		add("vague", { description: "At " + Date(), inputSchema: { when: z.string().describe(Date()) } });`).
		with("text.js", `export const text = "Finds " + "things";`).
		with("package.json", `{"name": "finder", "version": "2.0.0"}`), static.Options{})
	want := []roster.Tool{{
		Name: "find", Description: "Finds things", Parameters: []string{"query", "limit"},
		Annotations: map[string]any{"readOnlyHint": true},
		DeclaredSchema: map[string]any{"type": "object", "required": []any{"query"}, "properties": map[string]any{
			"query": map[string]any{"type": "string", "description": "What to find"}, "limit": map[string]any{"type": "integer"},
		}},
		Source: roster.Source{Path: "/app/index.js", Line: 3},
	}, {
		Name: "vague", Parameters: []string{"when"}, Annotations: map[string]any{},
		DeclaredSchema: map[string]any{"type": "object", "required": []any{"when"}, "properties": map[string]any{"when": map[string]any{"type": "string"}}},
		Unread:         []roster.Part{roster.PartDescription, roster.PartSchema},
		Source:         roster.Source{Path: "/app/index.js", Line: 5},
	}}
	if diff := cmp.Diff(want, r.Tools, cmpopts.IgnoreFields(roster.Tool{}, "Fingerprint")); diff != "" {
		t.Fatal(diff)
	}
	if !strings.HasPrefix(r.Tools[0].Fingerprint, "sha256:") || !strings.HasPrefix(r.Tools[1].Fingerprint, "partial:") {
		t.Errorf("fingerprints are %s and %s", r.Tools[0].Fingerprint, r.Tools[1].Fingerprint)
	}
	server := roster.Server{Name: "s", Version: "1", SDK: "@modelcontextprotocol/sdk", Transport: "stdio", Package: "finder", PackageVersion: "2.0.0"}
	if diff := cmp.Diff(server, r.Server, cmpopts.IgnoreFields(roster.Server{}, "Source")); diff != "" {
		t.Error(diff)
	}
}

func TestFingerprint(t *testing.T) {
	const plain = `import { hint } from "./text.js"; add("a", { description: "d", inputSchema: { p: z.string().describe(hint) } });`
	fingerprint := func(body, hint string) string {
		return read(t, serving(body).with("text.js", `export const hint = "`+hint+`";`), static.Options{}).Tools[0].Fingerprint
	}
	first := fingerprint(plain, "h")
	minified := `import{hint as n}from"./text.js";let e=z.string();server.registerTool('a',{inputSchema:z.object({p:e.describe(n)}),description:'d'},()=>1);`
	if fingerprint(minified, "h") != first {
		t.Error("formatting or the handler changed the fingerprint")
	}
	for what, changed := range map[string]string{
		"a constant in another file": fingerprint(plain, "other"),
		"the description":            fingerprint(strings.Replace(plain, `"d"`, `"e"`, 1), "h"),
		"a bound":                    fingerprint(strings.Replace(plain, "string()", "string().max(3)", 1), "h"),
		"an annotation":              fingerprint(strings.Replace(plain, "description", "annotations: { readOnlyHint: true }, description", 1), "h"),
	} {
		if changed == first {
			t.Errorf("%s did not change the fingerprint", what)
		}
	}
}

func TestOptionalTools(t *testing.T) {
	program := serving(`import { program } from "commander";
		const { env } = process, options = program.option("--beta").parse().opts();
		add("always");
		if (env.ADMIN?.toLowerCase() === "true") add("admin", { description: "At most " + (env.LIMIT ?? 5) });
		if (env.KEY && env.REGION) add("both");
		if (env.A || env.B) add("either");
		if ((env.GROUPS ?? "").split(",").includes("mail")) add("mail");
		if (!env.READ_ONLY) add("write");
		if (options.beta) add("beta");
		if (process.argv.includes("--unsafe")) add("unsafe");
		add("later").disable();`)
	r := read(t, program, static.Options{})
	wantNames(t, "tools", r.Tools, "always write")
	got := map[string]string{}
	for _, tool := range r.OptionalTools {
		got[tool.Name] = tool.When
	}
	if diff := cmp.Diff(map[string]string{
		"admin": `ADMIN is "true"`, "both": "KEY is set and REGION is set", "either": "A is set, or B is set",
		"mail": `GROUPS includes "mail"`, "beta": "--beta is given", "unsafe": "--unsafe is given",
		"later": "the server enables it while it runs",
	}, got); diff != "" || !r.OptionalComplete {
		t.Errorf("complete: %v\n%s", r.OptionalComplete, diff)
	}
	if admin := r.OptionalTools[0]; admin.Description != "At most 5" {
		t.Errorf("the definition is not that with the fewest settings: %+v", admin)
	}

	r = read(t, program, static.Options{Env: []string{"ADMIN=TRUE", "READ_ONLY=1"}, Args: []string{"--beta"}})
	wantNames(t, "tools", r.Tools, "always admin beta")
}

func TestOptionalToolsOfUnknownNames(t *testing.T) {
	r := read(t, serving(`add("a"); for (const name of process.env.EXTRA?.split(",") ?? []) add(name);`), static.Options{})
	if r.Status != roster.Complete || r.OptionalComplete {
		t.Errorf("status is %s, and optionalComplete %v", r.Status, r.OptionalComplete)
	}
}

func TestStartUpThatFails(t *testing.T) {
	for name, c := range map[string]struct{ body, assumption string }{
		"an exit":  {`if (!process.env.API_KEY) process.exit(1);`, "API_KEY is set"},
		"a schema": {`z.object({ TOKEN: z.string().min(1), PORT: z.coerce.number().default(80) }).parse(process.env);`, "TOKEN is set"},
	} {
		t.Run(name, func(t *testing.T) {
			r := read(t, serving(c.body+` add("a"); if (process.env.MORE) add("b");`), static.Options{})
			wantNames(t, "tools", r.Tools, "a")
			wantNames(t, "optional tools", r.OptionalTools, "b")
			if r.Status != roster.Complete || !strings.Contains(strings.Join(r.Assumptions, "\n"), c.assumption) {
				t.Errorf("status is %s, assuming %q", r.Status, r.Assumptions)
			}
		})
	}
}

func TestNamedList(t *testing.T) {
	const list = `export const MCP_TOOL_NAMES = Object.freeze(["a", "b"]);`
	for name, c := range map[string]struct {
		files       files
		opts        static.Options
		status      roster.Status
		tools, list string
	}{
		"registrations decide":  {serving(list + ` add("a");`), static.Options{}, roster.Complete, "a", "a b"},
		"it closes no gap":      {serving(list + ` add("a"); add(Date());`), static.Options{}, roster.Partial, "a", "a b"},
		"without a server":      {files{"index.js": list}, static.Options{}, roster.Complete, "a b", "a b"},
		"in a file never run":   {files{"index.js": "", "lib/names.ts": list}, static.Options{}, roster.Complete, "a b", "a b"},
		"empty":                 {files{"index.js": `const MCP_TOOL_NAMES = [];`}, static.Options{}, roster.Complete, "", ""},
		"named by the user":     {serving(`const MINE = ["x"]; add("a");`), static.Options{Marker: "MINE"}, roster.Complete, "x", "x"},
		"named, but not there":  {serving(`add("a");`), static.Options{Marker: "MINE"}, roster.Absent, "", ""},
		"in a comment":          {files{"index.js": "// " + list}, static.Options{}, roster.Absent, "", ""},
		"in a string":           {files{"index.js": "console.log(`" + list + "`);"}, static.Options{}, roster.Absent, "", ""},
		"computed":              {files{"index.js": `const MCP_TOOL_NAMES = ["a", ...more];`}, static.Options{}, roster.Absent, "", ""},
		"in a dependency":       {files{"index.js": "", "node_modules/x/index.js": list}, static.Options{}, roster.Absent, "", ""},
		"in the file named":     {files{"index.js": list, "v2/server.js": `const MCP_TOOL_NAMES = ["c"];`}, static.Options{File: "v2/server.js"}, roster.Complete, "c", "c"},
		"beside unread sources": {files{"index.js": `import "./broken.js";` + list, "broken.js": "let = ="}, static.Options{}, roster.Absent, "", "a b"},
	} {
		t.Run(name, func(t *testing.T) {
			r := read(t, c.files, c.opts)
			wantNames(t, "tools", r.Tools, c.tools)
			var names []string
			if r.NamedList != nil {
				names = r.NamedList.Names
			}
			if r.Status != c.status || strings.Join(names, " ") != c.list {
				t.Errorf("status is %s with the list %q, want %s with %q", r.Status, names, c.status, c.list)
			}
		})
	}
}

func TestNamedListEndsAtItsBracket(t *testing.T) {
	const source = `const MCP_TOOL_NAMES = Object.freeze(["note_get", /* "note_old", ] */ "note_put"]);
		const errors = ["not_found", "too_large"];`
	greedy := regexp.MustCompile(`"[a-z]+_[a-z]+"`).FindAllString(source[strings.Index(source, "MCP_TOOL_NAMES"):], -1)
	r := read(t, files{"index.js": source}, static.Options{})
	wantNames(t, "tools", r.Tools, "note_get note_put")
	if len(greedy) == len(r.Tools) {
		t.Errorf("a greedy pattern finds as many names: %v", greedy)
	}
}

func TestAmbiguousFile(t *testing.T) {
	image := files{"index.js": "", "a/server.js": "", "b/server.js": ""}.image()
	_, err := static.Read(t.Context(), image, config, static.Options{File: "server.js"})
	if err == nil || !strings.Contains(err.Error(), "/app/a/server.js, /app/b/server.js") {
		t.Errorf("the error does not list the matches: %v", err)
	}
}

// layered is an image whose base is read on demand.
type layered struct {
	top, whole fstest.MapFS
	opened     bool
}

func (l *layered) Peek() fs.FS {
	if l.opened {
		return l.whole
	}
	return l.top
}

func (l *layered) Open(name string) (fs.File, error) {
	if _, err := fs.Stat(l.top, name); err != nil {
		l.opened = true
	}
	return l.Peek().Open(name)
}

func TestBaseIsReadOnlyForWhatItCouldHold(t *testing.T) {
	const imports = `import fs from "fs"; import "dotenv/config";`
	for name, c := range map[string]struct {
		body, tools string
		opened      bool
	}{
		"a file of the server's": {`if (!fs.existsSync("flag")) add("a");`, "a", false},
		"a file of a user's":     {`if (!fs.existsSync("/root/.config/s")) add("a");`, "a", false},
		"a file of the system's": {`if (fs.existsSync("/etc/os-release")) add("a");`, "a", true},
	} {
		t.Run(name, func(t *testing.T) {
			image := &layered{top: serving(imports + c.body).image(), whole: serving(imports + c.body).image()}
			image.whole["etc/os-release"] = &fstest.MapFile{}
			r, err := static.Read(t.Context(), image, config, static.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if wantNames(t, "tools", r.Tools, c.tools); r.Status != roster.Complete || image.opened != c.opened {
				t.Errorf("status is %s, and the base was read: %v", r.Status, image.opened)
			}
		})
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := static.Read(ctx, serving(`for (;;);`).image(), config, static.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
