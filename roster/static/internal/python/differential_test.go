package python_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/roster/static/internal/differential"
)

func realPython(t *testing.T) differential.Runtime {
	t.Parallel()
	const hasSDKs = `from importlib.metadata import version; version("mcp"), version("fastmcp")`
	program, err := exec.LookPath(*python)
	if err != nil || !filepath.IsAbs(program) || exec.Command(program, "-c", hasSDKs).Run() != nil {
		t.Skipf("needs an interpreter with mcp and fastmcp; %s lacks them", *python)
	}
	env := []string{"PYTHONPATH=vendor", "MODE=full", "HOME=" + t.TempDir(), "FASTMCP_CHECK_FOR_UPDATES=off"}
	return differential.Runtime{Command: []string{program, "server.py"}, Env: env}
}

func TestGeneratedPrograms(t *testing.T) {
	realPython(t).Programs(t, differential.LoadGrammar(t, "testdata/programs.grammar"))
}

func TestChangedDetails(t *testing.T) {
	realPython(t).Changes(t, differential.LoadGrammar(t, "testdata/programs.grammar"))
}

func TestHonestPrograms(t *testing.T) {
	const prelude = `from mcp.server.fastmcp import FastMCP
mcp = FastMCP("s")
def add(name): mcp.add_tool(lambda: 1, name=name)
`
	rt := realPython(t)
	for folder, files := range folders(t, "testdata/honest.programs") {
		program := prelude + files["main.py"] + "mcp.run()\n"
		for name, text := range files {
			program += "-- " + name + " --\n" + text
			if module, ok := strings.CutPrefix(name, "vendor/"); ok {
				program += "-- vendor/" + strings.TrimSuffix(module, ".py") + "-1.0.dist-info/METADATA --\n"
			}
		}
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			verdict, err := rt.Check(t, program)
			if t.Log(verdict); err != nil || verdict == "failed" {
				t.Error(verdict, err)
			}
		})
	}
}
