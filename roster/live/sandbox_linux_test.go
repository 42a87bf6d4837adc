package live_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rollcall/rollcall/roster/live"
)

func TestSandboxHidesTheHost(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	secret := writePublic(t, filepath.Join(publicDir(t), "secret"), []byte("of the host"))
	t.Setenv("HOST_VARIABLE", "of the host")

	img := serverImage(t)
	img.Config.Config.Env, img.Env = []string{"PATH=/bin", "A=old"}, []string{"A=new"}
	wantFindings(t, img, noWait, map[string]string{
		"dial=" + listener.Addr().String():      "connection refused",
		"socket=" + strconv.Itoa(unix.AF_VSOCK): "not supported",
		"read=" + secret:                        "no such file",
		"read=/proc/1/root" + secret:            "no such file",
		"read=/proc/1/environ":                  "holds$",
		"read=/proc/self/status":                "CapPrm: 0000000000000000 CapEff: 0000000000000000 CapBnd: 0000000000000000",
		"read=/proc/self/limits":                "Max processes 1024 1024",
		"env":                                   "PATH=/bin HOSTNAME=localhost HOME=/ A=new PWD=/$",
		"unshare":                               "fork/exec",
	})
}

func TestSandboxHasTheImagesUserAndFiles(t *testing.T) {
	img := serverImage(t)
	files := img.Files.(fstest.MapFS)
	files["etc/passwd"] = &fstest.MapFile{Data: []byte("root:x:0:0::/root:\nnode:x:1000:1001::/home/node:\n")}
	files["etc/group"] = &fstest.MapFile{Data: []byte("staff:x:50:\n")}
	files["srv/locked"] = &fstest.MapFile{Data: []byte("text"), ModTime: time.Date(2020, 2, 3, 0, 0, 0, 0, time.UTC)}
	files["srv/link"] = &fstest.MapFile{Data: []byte("/srv/locked"), Mode: fs.ModeSymlink}
	files["proc/self"] = &fstest.MapFile{}
	img.Config.Config.WorkingDir = "/not/yet"
	for user, want := range map[string]string{"": "0:0", "node": "1000:1001", "1000": "1000:1001", "node:staff": "1000:50", "7:8": "7:8"} {
		img.Config.Config.User = user
		wantFindings(t, img, noWait, map[string]string{
			"id":              want + " in /not/yet",
			"read=/srv/link":  "holds text",
			"time=/srv/link":  "2020-02-03",
			"read=/etc/hosts": "localhost",
		})
	}
}

func TestSandboxWritesAreLimitedAndLost(t *testing.T) {
	img, opts := serverImage(t), live.Options{Settle: -1, Disk: 1 << 20}
	wantFindings(t, img, opts, map[string]string{"write=/bin/new": "ok", "write=/tmp/new": "ok", "write=/dev/stderr": "ok", "write=/dev/new": "read-only"})
	wantFindings(t, img, opts, map[string]string{"read=/bin/new": "no such file", "fill=/big": "no space", "fill=/dev/shm/big": "no space"})
}

func TestSandboxUnpacksNothingOutside(t *testing.T) {
	outside := publicDir(t)
	for _, target := range []string{outside, "../../../../../.." + outside} {
		for _, link := range []string{"etc", "tmp", "work", "etc/hosts", "dev"} {
			img := serverImage(t, "probe", "write=/"+link+"/file")
			img.Files.(fstest.MapFS)[link] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
			img.Config.Config.WorkingDir = "/work/below"
			_, _ = live.ReadImage(t.Context(), img, noWait) // some of these cannot start
			if written, err := os.ReadDir(outside); len(written) > 0 || err != nil {
				t.Fatalf("%s -> %s wrote %v, %v", link, target, written, err)
			}
		}
	}
}

func TestSandboxStopsExcess(t *testing.T) {
	for mode, want := range map[string]string{
		"flood":        "sending more than 256 MiB",
		"flood-stderr": "sending more than 256 MiB",
		"flood-line":   "a message is past the limit of 32 MiB",
		"endless":      "10000 pages",
		"hog":          "more than 64 MiB of memory",
	} {
		_, err := live.ReadImage(t.Context(), serverImage(t, mode), live.Options{Memory: 64 << 20})
		wantError(t, err, want)
	}
}

// running counts the processes that have a mark on their command line.
func running(mark string) (n int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if text, _ := os.ReadFile(file); bytes.Contains(text, []byte(mark)) {
			n++
		}
	}
	return n
}

func eventually(t *testing.T, what string, holds func() bool) {
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("gave up waiting for %s", what)
			return
		}
	}
}

// hanging is bubblewrap's two processes, the server and its three children.
const hanging = 6

func TestSandboxIsNotOutlived(t *testing.T) {
	mark, temporary := rand.Text(), t.TempDir()
	img := serverImage(t, "hang", mark)
	t.Setenv("TMPDIR", temporary)

	_, err := live.ReadImage(t.Context(), img, live.Options{Timeout: 500 * time.Millisecond})
	wantError(t, err, "within 500ms", "--timeout")
	if n := running(mark); n > 0 {
		t.Errorf("%d processes outlived the timeout", n)
	}

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		eventually(t, "the server's children", func() bool { return running(mark) >= hanging })
	}()
	if _, err := live.ReadImage(ctx, img, noWait); !errors.Is(err, context.Canceled) || running(mark) > 0 {
		t.Errorf("got %v, with %d processes left", err, running(mark))
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

// stuckFS never gives one of its files.
type stuckFS struct{ fstest.MapFS }

func (s stuckFS) Open(name string) (fs.File, error) {
	if name == "bin/stuck" {
		os.Stdout.WriteString("stuck")
		time.Sleep(time.Hour)
	}
	return s.MapFS.Open(name)
}

func TestSandboxEndsWhenWeAreKilled(t *testing.T) {
	const markVariable, stuckVariable = "ROLLCALL_TEST_MARK", "ROLLCALL_TEST_STUCK"
	if mark := os.Getenv(markVariable); mark != "" {
		img := serverImage(t, "hang", mark)
		if os.Getenv(stuckVariable) == "true" {
			img.Files.(fstest.MapFS)["bin/stuck"] = &fstest.MapFile{}
			img.Files = stuckFS{img.Files.(fstest.MapFS)}
		}
		_, err := live.ReadImage(t.Context(), img, noWait)
		t.Fatal(err)
	}
	for _, whileUnpacking := range []bool{false, true} {
		mark := rand.Text()
		child := selfCommand(t, "^TestSandboxEndsWhenWeAreKilled$")
		child.Env = append(child.Env, markVariable+"="+mark, stuckVariable+"="+strconv.FormatBool(whileUnpacking))
		stdout, _ := child.StdoutPipe()
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		if whileUnpacking {
			_, _ = stdout.Read(make([]byte, 1))
		} else {
			eventually(t, "the server's children", func() bool { return running(mark) >= hanging })
		}
		_, _ = child.Process.Kill(), child.Wait()
		eventually(t, "the sandbox to end", func() bool { return running(mark) == 0 })
	}
}

// selfCommand runs some of these tests again, from copies that any user can read.
func selfCommand(t *testing.T, tests string) *exec.Cmd {
	dir, server := publicDir(t), serverImage(t).Files.(fstest.MapFS)["bin/server"].Data
	self, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(writePublic(t, filepath.Join(dir, "tests"), self), "-test.run", tests)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "TMPDIR="+dir, prebuiltServer+"="+writePublic(t, filepath.Join(dir, "server"), server))
	return cmd
}

func TestAnOrdinaryUserHasTheSameSandbox(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests already run as an ordinary user")
	}
	cmd := selfCommand(t, "^TestSandbox")
	cmd.Args = append(cmd.Args, "-test.v")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
	if out, err := cmd.CombinedOutput(); err != nil || bytes.Contains(out, []byte("SKIP")) {
		t.Errorf("%v:\n%s", err, out)
	}
}
