package emulator_test

import (
	"bytes"
	"context"
	"errors"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/rollcall/rollcall/roster/live/internal/emulator"
)

func forEachArchitecture(t *testing.T, test func(t *testing.T, architecture string)) {
	for _, architecture := range []string{"amd64", "arm64"} {
		t.Run(architecture, func(t *testing.T) { test(t, architecture) })
	}
}

// compile runs a go command that writes a program for Linux.
func compile(t testing.TB, architecture, verb string, args ...string) []byte {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	cmd := exec.Command("go", slices.Concat([]string{verb, "-ldflags=-s -w", "-o", program}, args)...)
	cmd.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+architecture, "GOAMD64=v2", "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	data, err := os.ReadFile(program)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var guests sync.Map

// guest returns a spec that runs one act of testdata/guest.
func guest(t testing.TB, architecture, act string) emulator.Spec {
	if _, built := guests.Load(architecture); !built {
		guests.Store(architecture, compile(t, architecture, "build", "./testdata/guest"))
	}
	program, _ := guests.Load(architecture)
	return emulator.Spec{
		Files: fstest.MapFS{
			"usr/bin/guest":  {Data: program.([]byte), Mode: 0o755},
			"usr/bin/script": {Data: []byte("#! /bin/guest  args \n"), Mode: 0o755},
			"usr/bin/text":   {Data: []byte("neither a script nor a program"), Mode: 0o755},
			"bin":            {Data: []byte("usr/bin"), Mode: fs.ModeSymlink},
			"etc/motd":       {Data: []byte("original"), Mode: 0o644},
		},
		Architecture: architecture, Args: []string{"guest", act}, Env: []string{"PATH=/sbin:/bin"}, Dir: "/work", UID: 1000,
		Mounts: map[string][]byte{"/run/secret": []byte("mounted")},
	}
}

type outcome struct {
	stdout, stderr, err string
	attempts            []string
	instructions        uint64
}

func run(t testing.TB, spec emulator.Spec, stdin string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	spec.Stderr = &stderr
	m, err := emulator.New(spec)
	if err != nil {
		return outcome{err: err.Error()}
	}
	defer m.Close()
	_, _ = io.WriteString(m.Stdio(), stdin)
	for err == nil {
		err = m.Run(t.Context(), math.MaxInt64)
		_, _ = stdout.ReadFrom(m.Stdio())
	}
	if bug, ok := errors.AsType[*emulator.UnsupportedError](err); ok && bug.Stack != nil {
		t.Fatalf("%v\n%s", bug, bug.Stack)
	}
	return outcome{stdout.String(), stderr.String(), err.Error(), m.Attempts(), m.Instructions()}
}

func TestGuests(t *testing.T) {
	forEachArchitecture(t, func(t *testing.T, architecture string) {
		for act, want := range map[string]string{
			"args":   "[guest args] [PATH=/sbin:/bin] 1000 /work\n",
			"files":  "changed mounted stat /../../etc/passwd: no such file or directory\n",
			"fault":  "runtime error: invalid memory address or nil pointer dereference\n",
			"signal": "user defined signal 1\n",
			"child":  "\"FROM THE PARENT\\ndone\" exit status 3\n",
			"jit":    "012",
			"dial":   "true true true [127.0.0.1/8 ::1/128]\n",
		} {
			got := run(t, guest(t, architecture, act), "")
			if got.stdout != want || got.err != "the server exited with status 0" {
				t.Errorf("%s: got %+v, want %q", act, got, want)
			}
			if want := []string{"192.0.2.1:443", "api.example.com", "127.0.0.1:5432"}; act == "dial" && !slices.Equal(got.attempts, want) {
				t.Errorf("attempts are %q, want %q", got.attempts, want)
			}
		}
		got := run(t, guest(t, architecture, "upper"), "hello\n")
		if got.stdout != "HELLO\n" || got.stderr != "done" || got.err != "the server exited with status 3" {
			t.Errorf("upper: got %+v", got)
		}
	})
}

func TestStarting(t *testing.T) {
	const cannot = "the image's command cannot be started: "
	for command, want := range map[string]string{
		"script":    "[/bin/guest args /bin/script] [PATH=/sbin:/bin] 1000 /work\nthe server exited with status 0",
		"missing":   cannot + "missing: no such file or directory",
		"text":      cannot + "text: not a program for this architecture",
		"/etc/motd": cannot + "/etc/motd: permission denied",
	} {
		spec := guest(t, "amd64", "")
		spec.Args = []string{command}
		if got := run(t, spec, ""); got.stdout+got.err != want {
			t.Errorf("%s: got %+v, want %q", command, got, want)
		}
	}
}

func TestARunRepeatsExactly(t *testing.T) {
	forEachArchitecture(t, func(t *testing.T, architecture string) {
		first, second := run(t, guest(t, architecture, "chance"), ""), run(t, guest(t, architecture, "chance"), "")
		if first.stdout != second.stdout || first.instructions != second.instructions {
			t.Errorf("two runs differ:\n%+v\n%+v", first, second)
		}
		if !regexp.MustCompile(`^\d{5} 2026-01-01 00:01:00\.\d+ \+0000 UTC \w{26} localhost 1\n$`).MatchString(first.stdout) {
			t.Errorf("got %q", first.stdout)
		}
	})
}

func TestTheHostDialsAListener(t *testing.T) {
	m, err := emulator.New(guest(t, "amd64", "listen"))
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	for err == nil && len(m.Listeners()) == 0 {
		err = m.Run(t.Context(), math.MaxInt64)
	}
	conn, dialErr := m.Dial(8080)
	if err := errors.Join(err, dialErr); err != nil {
		t.Fatal(err)
	}
	// More than a socket holds, so that both sides must wait.
	sent := strings.Repeat("0123456789", 100_000)
	_, _ = io.WriteString(conn, sent)
	want := "[::1]:8080\n" + sent
	var echoed bytes.Buffer
	for err == nil && echoed.Len() < len(want) {
		err = m.Run(t.Context(), math.MaxInt64)
		_, _ = echoed.ReadFrom(conn)
	}
	if err != nil || echoed.String() != want || conn.Pending() {
		t.Errorf("got %d bytes, %.30q: %v", echoed.Len(), echoed.String(), err)
	}
}

func TestHostileGuestsEndWithinTheBudgets(t *testing.T) {
	for act, want := range map[string]string{
		"spin":    "200000000 instructions",
		"sleep":   "3600 seconds on its own clock",
		"bomb":    "4 processes",
		"threads": "40 threads",
		"hoard":   "67108864 bytes of memory",
		"huge":    "16777216 bytes written",
		"flood":   "16777216 bytes written",
		"unknown": "does not support system call 999",
	} {
		spec := guest(t, "amd64", act)
		spec.Limits = emulator.Limits{Instructions: 200e6, Memory: 64 << 20, Written: 16 << 20, Threads: 40, Processes: 4}
		if got := run(t, spec, ""); !strings.HasSuffix(got.err, want) {
			t.Errorf("%s: got %q %.300q, want %q", act, got.err, got.stderr, want)
		}
	}
	spec := guest(t, "amd64", "names")
	spec.Limits.Memory = 12 << 20
	if got := run(t, spec, ""); !strings.HasSuffix(got.err, "bytes of memory") {
		t.Errorf("names: got %q", got.err)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	interrupted := errors.New("interrupted")
	spec := guest(t, "amd64", "hoard")
	spec.Reserve = func(total int64) error {
		if total > 32<<20 {
			cancel(interrupted)
		}
		return nil
	}
	m, err := emulator.New(spec)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	if err := m.Run(ctx, math.MaxInt64); !errors.Is(err, interrupted) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkGuest formats Go source, which branches and allocates as a server's start-up does.
func BenchmarkGuest(b *testing.B) {
	for _, architecture := range []string{"amd64", "arm64"} {
		b.Run(architecture, func(b *testing.B) {
			spec := guest(b, architecture, "parse")
			var instructions uint64
			for b.Loop() {
				instructions += run(b, spec, "").instructions
			}
			b.ReportMetric(float64(instructions)/1e6/b.Elapsed().Seconds(), "MIPS")
		})
	}
}

func TestNoPackageImportsAWayToTheHost(t *testing.T) {
	forbidden := regexp.MustCompile(`^"(C|unsafe|net|os|syscall|plugin|crypto/rand|io/ioutil|path/filepath|(os|golang.org/x/sys)/.*|net/[^n].*)"$`)
	clock := regexp.MustCompile(`\btime\.(Now|Since|Until|Sleep|After|Tick|New)|(?m)^\s*go `)
	checked := 0
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "testdata") {
			return err
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if use := clock.Find(text); use != nil {
			t.Errorf("%s depends on the host's timing: %s", name, use)
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		for _, spec := range file.Imports {
			if forbidden.MatchString(spec.Path.Value) {
				t.Errorf("%s imports %s", name, spec.Path.Value)
			}
		}
		checked++
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}
