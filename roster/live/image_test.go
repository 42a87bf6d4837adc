package live_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return os.ReadFile(filepath.Join(dir, "server"))
})

func needSandbox(t *testing.T) {
	if exec.Command("bwrap", "--unshare-all", "--unshare-user", "--disable-userns", "--ro-bind", "/", "/", "true").Run() != nil {
		t.Skip("needs bubblewrap 0.8 and user namespaces")
	}
}

// testImage returns an image that runs testdata/server with the arguments.
func testImage(t *testing.T, args ...string) live.Image {
	t.Helper()
	program, err := serverProgram()
	if err != nil {
		t.Fatal(err)
	}
	return live.Image{
		Files:  fstest.MapFS{"bin/server": {Data: program, Mode: 0o755}},
		Config: &v1.Image{Platform: v1.Platform{Architecture: runtime.GOARCH}, Config: v1.ImageConfig{Entrypoint: []string{"server"}, Cmd: args}},
	}
}

type reader func(context.Context, live.Image, live.Options) (*roster.Roster, error)

// bothWays runs a test in the emulator and in the sandbox.
func bothWays(t *testing.T, name string, test func(*testing.T, reader)) {
	t.Run(name+" emulated", func(t *testing.T) {
		t.Parallel()
		test(t, live.Emulate)
	})
	t.Run(name+" live", func(t *testing.T) {
		needSandbox(t)
		t.Parallel()
		test(t, live.ReadImage)
	})
}

func TestServersOfEveryHabitAreRead(t *testing.T) {
	for mode, want := range map[string]struct{ handshake, note string }{
		"plain":     {"initialize", ""},
		"modern":    {"server/discover", ""},
		"deaf":      {"initialize", ""},
		"fragile":   {"initialize", "started again"},
		"stray":     {"initialize", ""},
		"picky":     {"initialize", ""},
		"side-port": {"initialize", ""},
		"noisy":     {"initialize", "not protocol messages: 3"},
		"one-shot":  {"initialize", "exited with status 0"},
	} {
		bothWays(t, mode, func(t *testing.T, read reader) {
			r, err := read(t.Context(), testImage(t, mode), live.Options{Settle: 50 * time.Millisecond})
			wantTools(t, r, err, "greet", "count")
			wantNote(t, r, want.note)
			if s := r.Live; s.Handshake != want.handshake || s.Network != "none" || s.Transport != "stdio" || r.Server.Version != "1.2.3" {
				t.Errorf("got %+v of %+v", r.Live, r.Server)
			}
		})
	}
}

func TestListenersAreFound(t *testing.T) {
	for _, args := range [][]string{{"http", ":8080"}, {"http", "127.0.0.1:8080"}, {"sse", "0.0.0.0:8080"}} {
		bothWays(t, strings.Join(args, " "), func(t *testing.T, read reader) {
			r, err := read(t.Context(), testImage(t, args...), live.Options{Settle: -1})
			wantTools(t, r, err, "greet", "count")
			if r.Live.Transport != args[0] {
				t.Errorf("asked over %s", r.Live.Transport)
			}
		})
	}
}

func TestLateToolsAreWaitedFor(t *testing.T) {
	bothWays(t, "late", func(t *testing.T, read reader) {
		r, err := read(t.Context(), testImage(t, "late"), live.Options{})
		wantTools(t, r, err, "greet", "count", "late")
	})
}

func TestASlowStartIsNotTakenForSilence(t *testing.T) {
	r, err := live.Emulate(t.Context(), testImage(t, "slow"), live.Options{Timeout: time.Millisecond})
	wantTools(t, r, err, "greet", "count")
	if r.Reading != roster.Emulated || r.Live.FirstAnswerMillis < 8000 || r.Live.Notes != nil {
		t.Errorf("got %+v", r.Live)
	}
}

func TestOlderRevisionsFollowSilence(t *testing.T) {
	for _, mode := range []string{"aloof", "ponderous"} {
		r, err := live.Emulate(t.Context(), testImage(t, mode), live.Options{Settle: -1})
		wantTools(t, r, err, "greet", "count")
	}
}

func TestEmulationRepeatsExactly(t *testing.T) {
	for _, args := range [][]string{{"late"}, {"sse", ":8080"}} {
		var texts [2][]byte
		var instructions [2]uint64
		for i := range texts {
			r, err := live.Emulate(t.Context(), testImage(t, args...), live.Options{Progress: func(n uint64) { instructions[i] = n }})
			if err != nil {
				t.Fatal(err)
			}
			texts[i], _ = json.Marshal(r)
		}
		if string(texts[0]) != string(texts[1]) || instructions[0] != instructions[1] || instructions[0] == 0 {
			t.Errorf("%v instructions gave\n%s", instructions, texts)
		}
	}
}

func TestEmulationSaysWhyThereIsNoAnswer(t *testing.T) {
	for args, want := range map[string][]string{
		"needs-settings": {"status 1", "Missing environment variables", "--env ACME_URL=VALUE --env ACME_TOKEN=VALUE"},
		"sleep":          {"did not list its tools within 1m0s"},
		"locked :8080":   {"on port 8080: access denied: 401"},
		"flood-line":     {"past the limit of 32 MiB"},
	} {
		_, err := live.Emulate(t.Context(), testImage(t, strings.Fields(args)...), live.Options{})
		wantError(t, err, want...)
		if _, ok := errors.AsType[*live.Error](err); !ok {
			t.Errorf("%s: got a %T", args, err)
		}
	}
}

type brokenFS struct{}

var errDisk = errors.New("the disk failed")

func (brokenFS) Open(string) (fs.File, error) { return nil, errDisk }

func TestTheHostsFailureIsNotTheServers(t *testing.T) {
	img := testImage(t, "plain")
	img.Files = brokenFS{}
	_, err := live.Emulate(t.Context(), img, live.Options{})
	if _, blamed := errors.AsType[*live.Error](err); blamed || !errors.Is(err, errDisk) {
		t.Errorf("got the %T %v", err, err)
	}
}

func TestExitShowsStderrWithoutSecrets(t *testing.T) {
	bothWays(t, "needs-key", func(t *testing.T, read reader) {
		img := testImage(t, "needs-key")
		img.Env = []string{"API_KEY=hunter2"}
		_, err := read(t.Context(), img, live.Options{})
		wantError(t, err, "exited with status 7", `the key "${API_KEY}" is not valid`, "--env")
	})
}

func TestSecretsStayOutOfDefinitions(t *testing.T) {
	// The test server holds the text "Method not found", so that is no secret.
	for key, want := range map[string]string{"hunter2": "${API_KEY}", "test": "test", "Method not found": "Method not found"} {
		bothWays(t, key, func(t *testing.T, read reader) {
			img := testImage(t, "echo-key")
			img.Env = []string{"API_KEY=" + key, "PREFIX=acme_7_corp", "MODE=read-only"}
			r, err := read(t.Context(), img, live.Options{Settle: -1})
			wantTools(t, r, err, "greet", "count", "acme_7_corp_get")
			if got := r.Tools[2].Description; got != "Uses "+want+" in read-only mode." {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestMountsFollowTheImagesLinks(t *testing.T) {
	bothWays(t, "token", func(t *testing.T, read reader) {
		img := testImage(t, "echo-all")
		img.Files.(fstest.MapFS)["var/run"] = &fstest.MapFile{Data: []byte("/run"), Mode: fs.ModeSymlink}
		img.Files.(fstest.MapFS)["run"] = &fstest.MapFile{Mode: fs.ModeDir | 0o755}
		img.Mounts = map[string][]byte{"/var/run/token": []byte("k3J9xQp2Lm8Zz")}
		r, err := read(t.Context(), img, live.Options{Settle: -1})
		wantTools(t, r, err, "greet", "count", "echo")
		if got := r.Tools[2].Description; got != `[] "" "${/var/run/token}"` {
			t.Errorf("got %s", got)
		}
	})
}
