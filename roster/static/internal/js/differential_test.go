package js_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rollcall/rollcall/roster/static/internal/differential"
)

// node returns Node with the real SDK, zod, commander, yargs, dotenv and lodash.
func node(t *testing.T) differential.Runtime {
	t.Helper()
	modules := os.Getenv("ROLLCALL_TEST_NODE_MODULES")
	program, err := exec.LookPath("node")
	if modules == "" || err != nil {
		t.Skip("needs node and ROLLCALL_TEST_NODE_MODULES")
	}
	t.Parallel()
	return differential.Runtime{
		Command: []string{program, "index.mjs"},
		Env:     []string{"ON=true", "OFF=false", "EMPTY=", "LIST=b, a,c", "COUNT=2"},
		Links:   map[string]string{"node_modules": modules},
	}
}

func TestDifferentialPrograms(t *testing.T) {
	node(t).Programs(t, differential.LoadGrammar(t, "testdata/grammar/programs.txtar"))
}

func TestDifferentialChanges(t *testing.T) {
	node(t).Changes(t, differential.LoadGrammar(t, "testdata/grammar/schemas.txtar"))
}

// TestShortcuts holds programs that were aimed at the reader's shortcuts against Node.
func TestShortcuts(t *testing.T) {
	rt := node(t)
	archive, err := txtar.ParseFile("testdata/shortcuts.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			verdict, err := rt.Check(t, shortcut(string(file.Data)))
			if t.Log(verdict); err != nil || verdict == "failed" {
				t.Error(verdict, err)
			}
		})
	}
}

// shortcut completes a program, whose further files start with "++ name ++".
func shortcut(text string) string {
	main, files, _ := strings.Cut(strings.NewReplacer("\n++ ", "\n-- ", " ++\n", " --\n").Replace(text), "\n-- ")
	if !strings.Contains(main, "connect()") {
		main += "\nawait connect();"
	}
	if files != "" {
		main += "\n-- " + files
	}
	return `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "s", version: "1" });
const add = (name, config) => server.registerTool(name, { description: name, ...config }, () => {});
const connect = () => server.connect(new StdioServerTransport());
add("base");
` + main
}
