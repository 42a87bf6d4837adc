package live_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/live"
)

// prebuiltServer names the server for a test process that cannot build it.
const prebuiltServer = "ROLLCALL_TEST_SERVER"

var serverProgram = sync.OnceValues(func() ([]byte, error) {
	if path := os.Getenv(prebuiltServer); path != "" {
		return os.ReadFile(path)
	}
	dir, err := os.MkdirTemp("", "")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	build := exec.Command("go", "build", "-buildvcs=false", "-o", dir, "./testdata/server")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return os.ReadFile(filepath.Join(dir, "server"))
})

// serverImage returns an image that runs testdata/server with the arguments.
func serverImage(t *testing.T, args ...string) live.Image {
	t.Helper()
	if exec.Command("bwrap", "--unshare-all", "--unshare-user", "--disable-userns", "--ro-bind", "/", "/", "true").Run() != nil {
		t.Skip("needs bubblewrap 0.8 and user namespaces")
	}
	program, err := serverProgram()
	if err != nil {
		t.Fatal(err)
	}
	return live.Image{
		Files:  fstest.MapFS{"bin/server": {Data: program, Mode: 0o755}},
		Config: &v1.Image{Config: v1.ImageConfig{Entrypoint: []string{"server"}, Cmd: args}},
	}
}

var noWait = live.Options{Settle: -1}

func TestServersOfEveryHabitAreRead(t *testing.T) {
	for mode, want := range map[string]struct{ handshake, note string }{
		"plain":     {"initialize", ""},
		"modern":    {"server/discover", ""},
		"deaf":      {"initialize", ""},
		"slow":      {"initialize", ""},
		"fragile":   {"initialize", "started again"},
		"stray":     {"initialize", ""},
		"picky":     {"initialize", ""},
		"side-port": {"initialize", ""},
		"noisy":     {"initialize", "not protocol messages: 3"},
		"one-shot":  {"initialize", "exited with status 0"},
	} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			r, err := live.ReadImage(t.Context(), serverImage(t, mode), live.Options{Settle: 50 * time.Millisecond})
			wantTools(t, r, err, "greet", "count")
			wantNote(t, r, want.note)
			if r.Live.Handshake != want.handshake || r.Live.Network != "none" || r.Server.Version != "1.2.3" || r.Reading != roster.Live {
				t.Errorf("got %+v of %+v", r.Live, r.Server)
			}
			if mode == "slow" && r.Live.FirstAnswerMillis < 7000 {
				t.Errorf("the first answer is put at %d ms", r.Live.FirstAnswerMillis)
			}
		})
	}
}

func TestListenersAreFound(t *testing.T) {
	for _, args := range [][]string{{"http", ":8080"}, {"http", "127.0.0.1:8080"}, {"sse", "0.0.0.0:8080"}} {
		t.Run(strings.Join(args, " "), func(t *testing.T) {
			t.Parallel()
			r, err := live.ReadImage(t.Context(), serverImage(t, args...), noWait)
			wantTools(t, r, err, "greet", "count")
			if r.Live.Transport != args[0] {
				t.Errorf("asked over %s", r.Live.Transport)
			}
		})
	}
}

func TestLateToolsAreWaitedFor(t *testing.T) {
	t.Parallel()
	r, err := live.ReadImage(t.Context(), serverImage(t, "late"), live.Options{})
	wantTools(t, r, err, "greet", "count", "late")
}

func TestExitShowsStderrWithoutSecrets(t *testing.T) {
	img := serverImage(t, "needs-key")
	img.Env = []string{"API_KEY=hunter2"}
	_, err := live.ReadImage(t.Context(), img, noWait)
	wantError(t, err, "exited with status 7", `the key "${API_KEY}" is not valid`, "--env")
}

func TestSecretsStayOutOfDefinitions(t *testing.T) {
	img := serverImage(t, "echo-key")
	img.Env = []string{"API_KEY=hunter2", "PREFIX=acme_7_corp", "MODE=read-only"}
	r, err := live.ReadImage(t.Context(), img, noWait)
	wantTools(t, r, err, "greet", "count", "acme_7_corp_get")
	if got := r.Tools[2].Description; got != "Uses ${API_KEY} in read-only mode." {
		t.Errorf("got %q", got)
	}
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
