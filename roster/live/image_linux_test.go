package live_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster/live"
)

var noWait = live.Options{Settle: -1}

// serverImage is [testImage] for a test that needs a sandbox.
func serverImage(t *testing.T, args ...string) live.Image {
	t.Helper()
	needSandbox(t)
	return testImage(t, args...)
}

func TestImagesThatCannotRun(t *testing.T) {
	for want, spoil := range map[string]func(*v1.Image){
		"no command":                func(c *v1.Image) { c.Config.Entrypoint, c.Config.Cmd = nil, nil },
		"No such file":              func(c *v1.Image) { c.Config.Entrypoint = []string{"missing"} },
		"started: --share-net":      func(c *v1.Image) { c.Config.Entrypoint = []string{"--share-net", "server"} },
		"NUL byte":                  func(c *v1.Image) { c.Config.Env = []string{"A=b\x00--share-net"} },
		`runs as "ghost"`:           func(c *v1.Image) { c.Config.User = "ghost" },
		"the image is for linux/s3": func(c *v1.Image) { c.OS, c.Architecture = "linux", "s390x" },
	} {
		img := serverImage(t, "plain")
		spoil(img.Config)
		_, err := live.ReadImage(t.Context(), img, noWait)
		wantError(t, err, want)
	}
}

func TestWithoutASandboxNothingRuns(t *testing.T) {
	img, dir := serverImage(t, "plain"), publicDir(t)
	t.Setenv("PATH", dir)
	for _, test := range []struct{ said, remedy string }{
		{"", "apt-get install bubblewrap"},
		{"bwrap: No permissions to create new namespace", "user namespaces"},
		{"bwrap: Unknown option --disable-userns", "0.8 or later"},
	} {
		if test.said != "" {
			writePublic(t, filepath.Join(dir, "bwrap"), []byte("#!/bin/sh\necho "+test.said+" >&2; exit 1\n"))
		}
		_, err := live.ReadImage(t.Context(), img, noWait)
		wantError(t, err, test.said, test.remedy)
		if _, ok := errors.AsType[*live.UnavailableError](err); !ok {
			t.Errorf("got a %T", err)
		}
	}
}

// publicDir returns a folder that any user may read and write.
func publicDir(t *testing.T) string {
	dir := t.TempDir()
	if err := errors.Join(os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o777)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func writePublic(t *testing.T, name string, content []byte) string {
	if err := errors.Join(os.WriteFile(name, content, 0o755), os.Chmod(name, 0o755)); err != nil {
		t.Fatal(err)
	}
	return name
}

// wantFindings runs the probes that are the keys of want, whose values are parts
// of what each should find.
func wantFindings(t *testing.T, img live.Image, opts live.Options, want map[string]string) {
	t.Helper()
	img.Args = []string{"probe"}
	for probe := range want {
		img.Args = append(img.Args, probe)
	}
	r, err := live.ReadImage(t.Context(), img, opts)
	wantTools(t, r, err, img.Args[1:]...)
	for _, tool := range r.Tools {
		if found := strings.Join(strings.Fields(tool.Description), " ") + "$"; !strings.Contains(found, want[tool.Name]) {
			t.Errorf("%s: got %q, want %q", tool.Name, found, want[tool.Name])
		}
	}
}
