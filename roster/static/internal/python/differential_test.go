package python_test

import (
	"os/exec"
	"path/filepath"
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
