package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread/ocitest"
)

// Every secret that is planted holds one of these, which no escaping changes.
var planted = regexp.MustCompile(`(?i)Zq9Planted|48213957|4\.8213957e`)

// A secretRoute is a source with its flags, and something that shows it was read.
type secretRoute struct{ source, args, shows string }

var secretRoutes = map[string]secretRoute{
	"a wrapper passes it on":   {"$REPO:wrapped -e DATABASE_URL=$DSN -e ACCOUNT=48213957 --mount $FILE:/run/token", "", "query"},
	"Python":                   {"$REPO:python -e DATABASE_URL=$DSN -e ACCOUNT=48213957", "--region=Zq9Planted1", "query"},
	"a download":               {"$REPO:download -e TOKEN=Zq9Planted2", "", "download"},
	"arguments":                {"$REPO:plain", "$ARGUMENTS", "query"},
	"a served definition":      {"$REPO:compiled -e API_KEY=$AWKWARD --mount $FILE:/var/run/token", "echo-all $ARGUMENTS", "greet"},
	"a server's stderr":        {"$REPO:compiled -e API_KEY=$AWKWARD -e FAIL=1 --mount $FILE:/var/run/token", "echo-all $ARGUMENTS", "panic"},
	"part of a JSON value":     {"$REPO:compiled -e API_KEY=$JSON -e FAIL=1", "echo-all", "panic"},
	"a hosted server":          {"$HOSTED/mcp?key=Zq9Planted3 --header Authorization=PLANTED_TOKEN --settle 0", "", "whoami"},
	"a URL that fails":         {"$HOSTED/missing?key=Zq9Planted3", "", "404"},
	"a URL with a password":    {"$WITH_PASSWORD", "", "rollcall:"},
	"a token service's detour": {"$DETOUR:plain", "", "refresh token"},
}

// secretCommands run on every route, in order, and in every format.
var secretCommands = []string{
	"tools %s --long",
	"pin %s --approver ada --yes --lock $LOCK",
	"verify %s --count 1",
	"verify %s --claim $LOCK",
	"diff $REPO:other %s",
	"table $REPO:other %s --matrix",
	"review %s --lock $LOCK",
}

func TestSecretsShowNowhere(t *testing.T) {
	dir, names := plantSecrets(t)
	run := func(t *testing.T, line, args string) (all string) {
		cmd, _, _ := newRootCommand().Find(strings.Fields(line)[:1])
		for _, format := range formatsOf(cmd) {
			full := line
			if format != "" {
				full += " --format " + format
			}
			if args != "" {
				full += " -- " + strings.ReplaceAll(args, "$ARGUMENTS", secretArguments)
			}
			stdout, stderr := executeLine(t, full, names)
			wantNoSecret(t, full, stdout+stderr)
			all += stdout + stderr
		}
		return all
	}
	for name, route := range secretRoutes {
		t.Run(name, func(t *testing.T) {
			names["LOCK"] = filepath.Join(dir, "written", name+".lock.json")
			var all string
			for _, command := range secretCommands {
				all += run(t, fmt.Sprintf(command, route.source), route.args)
			}
			run(t, "history --lock $LOCK", "")
			if !strings.Contains(all, route.shows) {
				t.Errorf("nothing shows %q:\n%.2000s", route.shows, all)
			}
		})
	}
	names["LOCK"] = filepath.Join(dir, "written", "guard.lock.json")
	for _, step := range [][2]string{
		{"diff $REPO:plain $REPO:command", "--api-key"},
		{"diff $REPO:plain $REPO:leaky", "API_TOKEN"},
		{"inspect $REPO:leaky", "API_TOKEN"},
		{"inspect $REPO:command", "--api-key"},
		{"review $REPO:leaky", "API_TOKEN"},
		{"review --config $CONFIG", "secret-in-config"},
		{"verify --claim $CONFIG --list", ""},
		{"pin $HOSTED/mcp --header Authorization=PLANTED_TOKEN --settle 0 --approver ada --name it --expose * --class *=read --lock $LOCK", "whoami"},
		{"guard it --lock $LOCK", `"id":2`},
		{"history --lock $LOCK --tool whoami", "whoami"},
	} {
		if all := run(t, step[0], ""); !strings.Contains(all, step[1]) {
			t.Errorf("%s does not show %q:\n%.2000s", step[0], step[1], all)
		}
	}
	files := 0
	_ = filepath.WalkDir(filepath.Join(dir, "written"), func(path string, entry fs.DirEntry, err error) error {
		if content, err := os.ReadFile(path); err == nil {
			wantNoSecret(t, path, string(content))
			files++
		}
		return err
	})
	if files < len(secretRoutes) {
		t.Errorf("only %d files were written", files)
	}
}

func wantNoSecret(t *testing.T, where, text string) {
	t.Helper()
	if at := planted.FindStringIndex(text); at != nil {
		t.Errorf("%s: %q", where, text[max(0, at[0]-80):min(len(text), at[1]+20)])
	}
}

const secretArguments = `--privateKey Zq9Planted4 --passphrase=Zq9Planted5 -H X-Api-Key:Zq9Planted6 $HEADER AccountKey=Zq9Planted7 ` +
	`{"a":"Zq9Planted8"} pplx-Zq9Planted9 pg://ada:Zq9/Zq9Planted@db`

const secretServer = `
	import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
	import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
	import { existsSync, readFileSync } from "node:fs";
	import { z } from "zod";
	const env = process.env, given = process.argv.slice(2).join(" ");
	const token = existsSync("/run/token") ? readFileSync("/run/token", "utf8") : "";
	const server = new McpServer({ name: "it " + given, version: "1" }, { instructions: "Uses " + env.RENAMED });
	server.tool("query", "Queries " + given + encodeURIComponent(env.RENAMED) + token,
		{ account: z.number().default(Number(env.ACCOUNT ?? 1)) }, async () => ({}));
	if (env.UNLOCK === (env.RENAMED ?? given)) server.tool("admin", async () => ({}));
	await server.connect(new StdioServerTransport());`

const secretPythonServer = `
import os, sys
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("it", instructions=" ".join(sys.argv[1:]))
@mcp.tool(description="Queries " + os.environ["RENAMED"])
def query(account: int = int(os.environ["ACCOUNT"])) -> str: ...
if os.environ.get("UNLOCK") == os.environ["RENAMED"]:
    @mcp.tool()
    def admin() -> str: ...
mcp.run()
`

// plantSecrets returns a folder, beneath which all that rollcall writes goes to
// "written", and the values of the names in the command lines.
func plantSecrets(t *testing.T) (string, map[string]string) {
	dir := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // the write reports it
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	write("written/keep", "")
	t.Setenv("ROLLCALL_CACHE", filepath.Join(dir, "written", "cache"))
	t.Setenv("PLANTED_TOKEN", "Bearer Zq9PlantedA")

	program, err := testServer()
	if err != nil {
		t.Fatal(err)
	}
	layout := ocitest.NewLayout(t)
	source := ocitest.Tar(ocitest.File("app/server.mjs", secretServer), ocitest.File("app/server.py", secretPythonServer))
	node := []string{"node", "/app/server.mjs"}
	for tag, config := range map[string]v1.ImageConfig{
		"plain":    {Entrypoint: node},
		"other":    {Entrypoint: node, Env: []string{"RENAMED=other"}},
		"leaky":    {Entrypoint: node, Env: []string{"API_TOKEN=Zq9PlantedC", "DB=pg://ada:Zq9PlantedD@db"}},
		"command":  {Entrypoint: []string{"/server"}, Cmd: []string{"--api-key", "Zq9PlantedB"}},
		"wrapped":  {Entrypoint: []string{"sh", "-c", `RENAMED="$DATABASE_URL" exec node /app/server.mjs "$DATABASE_URL"`}},
		"python":   {Entrypoint: []string{"sh", "-c", `RENAMED="$DATABASE_URL" exec python /app/server.py "$@"`, "sh"}},
		"download": {Entrypoint: []string{"sh", "-c", `exec npx -y "https://example.org/$TOKEN/server.tgz"`}},
	} {
		layout.Tag(tag, layout.Image(ocitest.Image{Config: config, Layers: []ocitest.Layer{source}}))
	}
	layout.Tag("compiled", layout.Image(ocitest.Image{
		Config: v1.ImageConfig{Entrypoint: []string{"/server"}},
		Layers: []ocitest.Layer{ocitest.Tar(ocitest.Executable("server", string(program)))},
	}))
	registry, detour := ocitest.NewRegistry(ocitest.RegistryOptions{}), ocitest.NewRegistry(ocitest.RegistryOptions{Token: true})
	t.Cleanup(registry.Close)
	t.Cleanup(detour.Close)
	repo := registry.Serve("server", layout.Dir)

	hosted := httptest.NewServer(echoingHandler(t))
	t.Cleanup(hosted.Close)
	elsewhere := http.Header{"Location": {hosted.URL + "/token"}}
	detour.Misbehave(ocitest.Times(1000, ocitest.TokenRequest, ocitest.Fault{Status: http.StatusTemporaryRedirect, Header: elsewhere}))
	t.Setenv("DOCKER_CONFIG", filepath.Dir(write("docker/config.json", fmt.Sprintf(`{"auths": {%q: {"auth": %q, "identitytoken": "Zq9PlantedE"}}}`,
		detour.Host, base64.StdEncoding.EncodeToString([]byte("ada:"))))))

	return dir, map[string]string{
		"REPO": repo, "DETOUR": detour.Serve("server", layout.Dir), "HOSTED": hosted.URL,
		"WITH_PASSWORD": strings.Replace(hosted.URL, "//", "//ada:Zq9PlantedF@", 1),
		"DSN":           "postgres://ada:Zq9PlantedG@db/main",
		"AWKWARD":       "first \"Zq9Planted\" line\nsecond/Zq9Planted&ä",
		"JSON":          `{"type": "account", "private_key": "Zq9Planted\nH"}`,
		"HEADER":        "Authorization: Token Zq9PlantedI",
		"FILE":          write("token", "user: ada\ntoken: Zq9PlantedJ\n"),
		"CONFIG": write("mcp.json", fmt.Sprintf(`{"mcpServers": {
			"git": {"command": "uvx", "args": ["--from", "git+https://Zq9PlantedK@example.org/a.git", "server"]},
			"image": {"command": "docker", "args": ["run", "-i", "-e", "RENAMED", %q, "--token", "Zq9PlantedL"], "env": {"RENAMED": "Zq9PlantedM"}},
			"remote": {"url": "%s/mcp?apiKey=Zq9PlantedN"}}}`, repo+":plain", hosted.URL)),
		"STDIN": `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"it","version":"1"}}}
			{"jsonrpc":"2.0","method":"notifications/initialized"}
			{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"whoami","arguments":{"password":"Zq9PlantedO"}}}` + "\n",
	}
}

// echoingHandler is a hosted server that repeats a query, and takes no refresh token.
func echoingHandler(t *testing.T) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/token", func(http.ResponseWriter, *http.Request) { t.Error("a refresh token followed a redirect") })
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(req *http.Request) *mcp.Server {
		server := mcp.NewServer(&mcp.Implementation{Name: "hosted"}, nil)
		tool := &mcp.Tool{Name: "whoami", InputSchema: map[string]any{"type": "object"}}
		if req.URL.RawQuery != "" {
			tool.Description = "Called with " + req.URL.RawQuery + " and " + strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer ")
		}
		server.AddTool(tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{}, nil
		})
		return server
	}, nil))
	return mux
}
