package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall/rollcall/ociread/ocitest"
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rollcall": main})
}

// scriptCommands are what scripts can use beside testscript's own commands.
var scriptCommands = map[string]func(ts *testscript.TestScript, neg bool, args []string){
	"corrupt":   corruptCommand,
	"exits":     exitsCommand,
	"expand":    expandCommand,
	"host":      hostCommand,
	"image":     imageCommand,
	"index":     indexCommand,
	"misbehave": misbehaveCommand,
	"requests":  requestsCommand,
	"serve":     serveCommand,
	"server":    serverCommand,
	"tally":     tallyCommand,
	"sign":      signCommand,
}

// TestScripts runs testdata/*.txtar. In them, $DEMO is the demo's layout.
func TestScripts(t *testing.T) {
	demo, err := filepath.Abs("../../testdata/demo")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		Cmds:          scriptCommands,
		Condition:     scriptCondition,
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("DEMO", demo)
			env.Setenv("ROLLCALL_CACHE", filepath.Join(env.WorkDir, ".cache"))
			env.Values[registryKey{}] = sync.OnceValue(func() *ocitest.Registry {
				registry := ocitest.NewRegistry(ocitest.RegistryOptions{Token: true})
				env.Defer(registry.Close)
				return registry
			})
			env.Values[layoutsKey{}] = map[string]*scriptLayout{}
			return nil
		},
	})
}

// exits CODE PROGRAM ARG... runs a program and checks its exact exit code.
func exitsCommand(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// expand FILE replaces the script's variables in a file.
func expandCommand(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: expand FILE")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o666))
}
