package lock_test

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rollcall/rollcall/roster/lock"
)

func approve(path, name string, tools ...string) error {
	return lock.Update(context.Background(), path, func(f *lock.File) error {
		return f.Approve(name, draft("example.org/"+name, "2025-01-01", rosterOf(name, tools...), nil))
	})
}

func TestConcurrentUpdatesLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), lock.DefaultPath)
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			if err := approve(path, fmt.Sprint("server", i), "tool"); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := len(must(lock.Load(path)).Servers); got != 20 {
		t.Errorf("%d servers, want 20", got)
	}
	if got := must(os.ReadDir(filepath.Dir(path))); len(got) != 1 {
		t.Errorf("left behind: %v", got)
	}
}

// The test runs itself as a writer that names each server once it is written.
func TestAKilledWriterLosesNothing(t *testing.T) {
	if path := os.Getenv("LOCK_TEST_WRITE"); path != "" {
		for i := 0; ; i++ {
			name := fmt.Sprintf("server%d-%d", os.Getpid(), i)
			if err := approve(path, name, "tool"); err != nil {
				t.Fatal(err)
			}
			fmt.Println(name)
		}
	}
	path := filepath.Join(t.TempDir(), lock.DefaultPath)
	random := rand.New(rand.NewPCG(1, 2))
	var written []string
	for range 25 {
		writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), "LOCK_TEST_WRITE="+path)
		names := bufio.NewScanner(must(writer.StdoutPipe()))
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		for first := true; names.Scan(); first = false {
			written = append(written, names.Text())
			if first {
				time.AfterFunc(time.Duration(random.IntN(8000))*time.Microsecond, func() { _ = writer.Process.Kill() })
			}
		}
		_ = writer.Wait() // it was killed
		file, err := lock.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range written {
			if file.Server(name) == nil {
				t.Fatalf("lost %s", name)
			}
		}
	}
	if err := approve(path, "last", "tool"); err != nil {
		t.Fatal(err)
	}
	if got := must(os.ReadDir(filepath.Dir(path))); len(got) != 1 {
		t.Errorf("left behind: %v", got)
	}
}

func TestUpdateKeepsLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	target, link := copyOf(t, strings.Clone), filepath.Join(t.TempDir(), "link.json")
	must(0, os.Chmod(target, 0o600))
	must(0, os.Symlink(target, link))
	must(0, approve(link, "new", "tool"))
	if must(lock.Load(target)).Server("new") == nil || must(os.Stat(target)).Mode() != 0o600 {
		t.Error("the link was replaced, or the mode changed")
	}
}

func TestUnseenCharactersAreSpelledOut(t *testing.T) {
	const description = "Café <b> \u202e\U000e0041\u200b\x7f"
	path := filepath.Join(t.TempDir(), lock.DefaultPath)
	must(0, approve(path, "server", "tool="+description))
	if text := string(must(os.ReadFile(path))); !strings.Contains(text, `"Café <b> \u202e\udb40\udc41\u200b\u007f"`) {
		t.Errorf("wrote %s", text)
	}
	if got := must(lock.Load(path)).Servers[0].Tools[0].Definition.Description; got != description {
		t.Errorf("read %q", got)
	}
}
