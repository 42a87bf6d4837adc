package js_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/js"
	"github.com/rollcall/rollcall/roster/static/internal/launch"
)

// files holds texts by their path below /app. One that starts with "-> " is a link.
type files map[string]string

// serve ends a script by serving a tool for each description in an array.
const serve = `
function serve(descriptions) {
  const sdk = require("@modelcontextprotocol/sdk/server/mcp.js");
  const server = new sdk.McpServer({ name: "test", version: "1" });
  descriptions.forEach((description, i) => server.registerTool("t" + i, { description }, () => {}));
  server.connect(new sdk.StdioServerTransport());
}`

func (app files) image() fs.FS {
	fsys := fstest.MapFS{}
	for name, text := range app {
		fsys["app/"+name] = &fstest.MapFile{Data: []byte(text)}
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			fsys["app/"+name] = &fstest.MapFile{Data: []byte(strings.TrimSpace(target)), Mode: fs.ModeSymlink}
		}
	}
	return fsys
}

func read(t *testing.T, app files, command ...string) *roster.Roster {
	t.Helper()
	r, err := static.Read(t.Context(), app.image(), v1.ImageConfig{WorkingDir: "/app", Cmd: command}, static.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, gap := range r.Gaps {
		checkReason(t, gap.Reason)
	}
	return r
}

// runBriefly runs index.js once, on a smaller budget than [static.Read] gives.
func runBriefly(t *testing.T, app files, steps int) {
	t.Helper()
	image := imagefs.New(app.image())
	plan := launch.Resolve(image, v1.ImageConfig{WorkingDir: "/app", Cmd: []string{"node", "index.js"}}, nil, nil)
	m := eval.Run(t.Context(), js.New(image, plan), eval.Config{Steps: steps})
	if m.Stopped != nil {
		checkReason(t, m.Stopped.Reason)
	}
	for _, gap := range m.Gaps {
		checkReason(t, gap.Reason)
	}
}

// checkReason fails on a gap that a panic left.
func checkReason(t *testing.T, reason string) {
	t.Helper()
	if strings.Contains(reason, "the reader failed") || strings.Contains(reason, "the parser failed") {
		t.Error(reason)
	}
}

func TestATransformationBesideADefaultIsSeen(t *testing.T) {
	fingerprint := func(schema string) string {
		r := read(t, files{"index.js": `const z = require("zod/v4"), sdk = require("@modelcontextprotocol/sdk/server/mcp.js");
			const server = new sdk.McpServer({ name: "test", version: "1" });
			server.registerTool("t", { inputSchema: { p: ` + schema + ` } }, () => {});
			server.connect(new sdk.StdioServerTransport());`}, "node", "index.js")
		return r.Tools[0].Fingerprint
	}
	for _, schema := range []string{`z.string().catch("a")@`, `z.object({ a: z.string()@ }).default({})`} {
		if fingerprint(strings.Replace(schema, "@", "", 1)) == fingerprint(strings.Replace(schema, "@", ".transform((v) => v)", 1)) {
			t.Errorf("a transformation at the @ of %s changes nothing", schema)
		}
	}
}
