package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/spf13/cobra"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/rollcall/rollcall/ociread/ocitest"
)

// hostile tries to act on a spreadsheet, a terminal, a reader's eye, a page, a
// Markdown document and a CI log. It has no slash, so that it can name a file.
const hostile = "=canary(1);@canary \x1b[2J\x1b]0;title\a\u009b2J\r\u202e\u2066\u200b\U000e0041" +
	`"'><img src=canary><script>canary()` + " ` | [canary](canary) ![canary](canary) **canary** www.canary.example\n" +
	"# canary\n::error::canary\nrollcall: canary ##[error]"

// hostileRuns gives, for each command, command lines that make it show hostile
// text. Each runs in every format that the command has.
var hostileRuns = map[string][]string{
	"tools":   {"$OLD", "$NEW --long", "$NEW --platform all", "$PARTIAL", "$BROKEN:v1"},
	"verify":  {"$NEW --count 1 --tools other", "--claim $CLAIM", "--claim $CLAIM --list", "$NEW --claim $LOCK", "$BROKEN:v1 --count 1"},
	"diff":    {"$OLD $NEW --files", "$NEW $PARTIAL", "$OLD $BROKEN:v1"},
	"table":   {"$REPO", "$REPO --matrix", "$OLD $BROKEN:v1"},
	"pin":     {"$NEW --approver me --lock $LOCK", "$BROKEN:v1 --approver me --lock $LOCK"},
	"history": {"--lock $LOCK --at 2999-01-01"},
	"review":  {"$NEW", "--config $CONFIG", "$BROKEN:v1"},
	"inspect": {"$NEW", "$BROKEN:v1"},
	"ls":      {"$NEW --long", "$NEW --layer 1", "$NEW --history"},
	"du":      {"$NEW --depth 2"},
	"extract": {"$BROKEN:v1 /app out"},
	"cat":     {"$BROKEN:v1 /file"},
}

func TestHostileTextStaysText(t *testing.T) {
	names := publishHostile(t)
	execute := func(line string) (stdout, stderr string) { return executeLine(t, line, names) }
	execute("pin $OLD --approver me --lock $LOCK --yes")

	for _, cmd := range newRootCommand().Commands() {
		lines, listed := hostileRuns[cmd.Name()]
		if !listed && cmd.Flags().Lookup("platform") != nil {
			t.Errorf("%s reads images, so it belongs in hostileRuns", cmd.Name())
		}
		for _, format := range formatsOf(cmd) {
			for _, line := range lines {
				line = cmd.Name() + " " + line
				if format == "sarif" && strings.Contains(line, "--list") {
					continue // a list has no findings
				}
				if format == "mcp" && strings.Contains(line, "--platform all") {
					continue // a list is of one platform
				}
				if format != "" {
					line += " --format " + format
				}
				t.Run(line, func(t *testing.T) {
					stdout, stderr := execute(line)
					if !strings.Contains(stdout+stderr, "canary") {
						t.Errorf("the hostile text is not shown at all")
					}
					if stdout == "" && !strings.Contains(line, "$BROKEN") && cmd.Name() != "pin" {
						t.Errorf("there is no result")
					}
					checkText(t, stderr)
					if check := formatChecks[format]; stdout != "" {
						check(t, stdout)
					}
					if t.Failed() {
						t.Logf("stdout: %q\nstderr: %q", stdout, stderr)
					}
				})
			}
		}
	}
}

// executeLine runs a command line in this process, with names filled in after it
// is split at spaces. The name STDIN is its input.
func executeLine(t *testing.T, line string, names map[string]string) (stdout, stderr string) {
	var out, errOut bytes.Buffer
	root := newRootCommand()
	root.SetIn(strings.NewReader(names["STDIN"]))
	root.SetOut(&out)
	root.SetErr(&errOut)
	args := strings.Fields(line)
	for i, arg := range args {
		args[i] = os.Expand(arg, func(name string) string { return names[name] })
	}
	root.SetArgs(args)
	_ = finish(root.ExecuteContextC(t.Context()))
	return out.String(), errOut.String()
}

func formatsOf(cmd *cobra.Command) []string {
	if flag := cmd.Flags().Lookup("format"); flag != nil {
		return flag.Value.(*choice).choices
	}
	return []string{""}
}

// publishHostile serves images that have hostile text wherever an image can,
// and returns the values of the names in hostileRuns.
func publishHostile(t *testing.T) map[string]string {
	dir := t.TempDir()
	t.Setenv("ROLLCALL_CACHE", filepath.Join(dir, "cache"))
	layout := ocitest.NewLayout(t)
	layout.Tag("1", layout.Image(hostileImage("linux/amd64", "old", "")))
	layout.Tag("2", layout.Index(layout.Image(hostileImage("linux/amd64", "new", "")), layout.Image(hostileImage("linux/arm64", "arm", ""))))
	layout.Tag("3", layout.Image(hostileImage("linux/amd64", "partial", "server.tool(await fetch(text), async () => ({}));")))

	registry := ocitest.NewRegistry(ocitest.RegistryOptions{})
	t.Cleanup(registry.Close)
	registry.Misbehave(func(request ocitest.Request) ocitest.Fault {
		if request.Repository == "broken" {
			return ocitest.Fault{Status: http.StatusBadRequest, Message: hostile}
		}
		return ocitest.Fault{}
	})
	repo := registry.Serve("server", layout.Dir)
	write := func(name, format string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, fmt.Appendf(nil, format, quoted(hostile), quoted(repo+":2")), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	return map[string]string{
		"REPO": repo, "OLD": repo + ":1", "NEW": repo + ":2", "PARTIAL": repo + ":3",
		"BROKEN": registry.Serve("broken", layout.Dir),
		"LOCK":   filepath.Join(dir, "rollcall.lock.json"),
		"CLAIM": write("server.json", `{"name": %[1]s, "version": "1", "description": "Offers 7 tools",
			"packages": [{"registryType": "oci", "identifier": %[2]s, "transport": {"type": "stdio"}}]}`),
		"CONFIG": write("mcp.json", `{"mcpServers": {%[1]s: {"command": "docker", "args": ["run", "-i", %[2]s]}}}`),
	}
}

func hostileImage(platform, edition, more string) ocitest.Image {
	text := hostile + " " + edition
	source := `
		import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
		import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
		import { z } from "zod";
		const text = ` + quoted(text) + `;
		const server = new McpServer({ name: text, version: text }, { instructions: text });
		for (const name of ["::error", ` + quoted(hostile) + `, text]) {
			const inputSchema = { [text]: z.enum([text]).describe(text) };
			server.registerTool(name, { title: text, description: text, inputSchema, annotations: { title: text } }, async () => ({}));
		}
		if (process.env.MODE === text) server.tool("optional" + text, async () => ({}));
		` + more + `
		await server.connect(new StdioServerTransport());`
	entry := "/app/" + strings.ReplaceAll(hostile, "\n", " ") + ".mjs"
	return ocitest.Image{
		Platform:    platform,
		Annotations: map[string]string{text: text},
		Config: v1.ImageConfig{
			Entrypoint: []string{"node", entry},
			User:       text,
			Env:        []string{"NOTE=" + text},
			Labels:     map[string]string{text: text, v1.AnnotationSource: text, "io.modelcontextprotocol.server.name": text},
		},
		Layers: []ocitest.Layer{ocitest.Tar(
			ocitest.File(entry, source),
			ocitest.File("not-utf-8-\x9b-"+text, ""),
			ocitest.Symlink("link", text),
		).By(text)},
	}
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

var formatChecks = map[string]func(*testing.T, string){
	"":         checkText,
	"text":     checkText,
	"json":     checkJSON,
	"sarif":    checkJSON,
	"mcp":      checkJSON,
	"csv":      checkCSV,
	"markdown": checkMarkdown,
	"html":     checkHTML,
}

func checkVisible(t *testing.T, out string) {
	if !utf8.ValidString(out) {
		t.Error("the output is not UTF-8")
	}
	for _, r := range out {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf) {
			t.Fatalf("the output holds %U", r)
		}
	}
}

func forbid(t *testing.T, out, pattern string) {
	if found := regexp.MustCompile(pattern).FindString(out); found != "" {
		t.Errorf("the output holds %q", found)
	}
}

func checkText(t *testing.T, out string) {
	checkVisible(t, out)
	// GitHub's runner finds a command after any indent.
	forbid(t, out, `(?m)^(# canary|rollcall: canary|\s*::error)|##\[`)
}

func checkJSON(t *testing.T, out string) {
	checkText(t, out)
	if !json.Valid([]byte(out)) {
		t.Error("the output is not JSON")
	}
}

func checkCSV(t *testing.T, out string) {
	checkText(t, out)
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		forbid(t, strings.Join(row, ";"), `(^|;)\s*[=+@-]`)
	}
}

func checkMarkdown(t *testing.T, out string) {
	checkText(t, out)
	var page bytes.Buffer
	github := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := github.Convert([]byte(out), &page); err != nil {
		t.Fatal(err)
	}
	forbid(t, page.String(), `<img|<script|<a [^>]*canary|<(strong|h1)>canary`)
}

func checkHTML(t *testing.T, out string) {
	checkVisible(t, out)
	forbid(t, out, `<img src=canary|<script>canary|"'>`)
}
