package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall/rollcall/ociread/ocitest"
)

// registryKey finds a function that returns the script's registry.
type registryKey struct{}

func registryOf(ts *testscript.TestScript) *ocitest.Registry {
	return ts.Value(registryKey{}).(func() *ocitest.Registry)()
}

// serve DIR publishes a layout on the script's registry, and sets $REPO to the
// repository's name and $REGISTRY to its host.
func serveCommand(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: serve DIR")
	}
	ts.Setenv("REGISTRY", registryOf(ts).Host)
	ts.Setenv("REPO", registryOf(ts).Serve(filepath.Base(args[0]), ts.MkAbs(args[0])))
}

// misbehave hang|STATUS MESSAGE spoils every later answer of the registry.
func misbehaveCommand(ts *testscript.TestScript, neg bool, args []string) {
	var fault ocitest.Fault
	switch {
	case !neg && slices.Equal(args, []string{"hang"}):
		fault.Hang = true
	case !neg && len(args) == 2:
		status, err := strconv.Atoi(args[0])
		ts.Check(err)
		fault.Status, fault.Message = status, args[1]
	default:
		ts.Fatalf("usage: misbehave hang|STATUS MESSAGE")
	}
	registryOf(ts).Misbehave(func(ocitest.Request) ocitest.Fault { return fault })
}

// requests prints "[HEAD] KIND ID" for each request since its last use.
func requestsCommand(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 0 {
		ts.Fatalf("usage: requests")
	}
	out := ts.Stdout()
	for _, request := range registryOf(ts).Requests() {
		fmt.Fprintln(out, strings.TrimPrefix(request.Method+" "+string(request.Kind), "GET "), request.ID)
	}
}
