package js_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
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
// Starting that is slow, so the readings that it has confirmed are kept, by -update.
func TestShortcuts(t *testing.T) {
	const record = "testdata/shortcuts.confirmed"
	rt := node(t)
	archive, err := txtar.ParseFile("testdata/shortcuts.txtar")
	if err != nil {
		t.Fatal(err)
	}
	confirmed, _ := os.ReadFile(record)
	var readings strings.Builder
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			program := shortcut(string(file.Data))
			r, _ := rt.Read(t, program)
			reading := fmt.Sprintf("%s: %s", file.Name, r.Status)
			for _, tool := range r.Tools {
				reading += fmt.Sprintf(" %q%v", tool.Name, tool.Parameters)
			}
			fmt.Fprintln(&readings, reading)
			if !*update && slices.Contains(strings.Split(string(confirmed), "\n"), reading) {
				return
			}
			if verdict, err := rt.Check(t, program); err != nil || verdict == "failed" {
				t.Error(verdict, err)
			}
		})
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(record, []byte(readings.String()), 0o644); err != nil {
			t.Fatal(err)
		}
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
