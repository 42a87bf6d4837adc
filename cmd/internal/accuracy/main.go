// Accuracy holds the static reader against public npm servers. It installs each
// in the given folder, unless it is there, and runs none.
//
// A record of servers.txt has three lines: the package, its command, and the
// names that it served in a sandbox without a network.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static"
)

//go:embed servers.txt
var servers string

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: accuracy DIR")
	}
	totals := map[string]int{}
	for record := range strings.SplitSeq(servers, "\n\n") {
		lines := strings.Split(record, "\n")
		spec, command, served := lines[0], strings.Fields(lines[1]), strings.Fields(lines[2])
		r, err := read(context.Background(), filepath.Join(os.Args[1], strings.ReplaceAll(spec, "/", "+")), spec, command)
		if err != nil {
			log.Fatalf("%s: %v", spec, err)
		}
		verdict := judge(r, served)
		totals[verdict]++
		fmt.Printf("%-5s %3d of %3d  %s\n", verdict, len(r.Tools), len(served), spec)
	}
	fmt.Printf("%d exact, %d open, %d wrong\n", totals["exact"], totals["open"], totals["wrong"])
	if totals["wrong"] > 0 {
		os.Exit(1)
	}
}

func read(ctx context.Context, root, spec string, command []string) (*roster.Roster, error) {
	app := filepath.Join(root, "app")
	if _, err := os.Stat(filepath.Join(app, "package-lock.json")); err != nil {
		install := exec.CommandContext(ctx, "npm", "install", "--ignore-scripts", "--no-audit", "--prefer-offline", "--prefix", app, spec)
		if output, err := install.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("npm: %w\n%s", err, output)
		}
	}
	if err := os.MkdirAll(filepath.Join(root, "tmp"), 0o755); err != nil {
		return nil, err
	}
	config := v1.ImageConfig{Cmd: command, WorkingDir: "/app", Env: []string{"PATH=/app/node_modules/.bin", "NODE_VERSION=22.22.3"}}
	return static.Read(ctx, os.DirFS(root), config, static.Options{})
}

func judge(r *roster.Roster, served []string) string {
	switch {
	case slices.ContainsFunc(r.Tools, func(t roster.Tool) bool { return !slices.Contains(served, t.Name) }):
		return "wrong"
	case r.Status != roster.Complete:
		return "open"
	case len(r.Tools) < len(served):
		return "wrong"
	}
	return "exact"
}
