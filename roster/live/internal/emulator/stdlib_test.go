package emulator_test

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rollcall/rollcall/roster/live/internal/emulator"
)

var stdlib = flag.String("stdlib", "math/bits,container/heap", "the standard packages whose tests to run as guests, with commas")

// Go's own tests check the processor and the kernel far more widely than ours could.
func TestStandardLibrary(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles the standard library for each guest")
	}
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	source := os.DirFS(strings.TrimSpace(string(goroot)))
	forEachArchitecture(t, func(t *testing.T, architecture string) {
		for pkg := range strings.SplitSeq(*stdlib, ",") {
			t.Run(pkg, func(t *testing.T) {
				files := fstest.MapFS{
					"usr/bin/test": {Data: compile(t, architecture, "test", "-c", "-vet=off", pkg), Mode: 0o755},
					"etc/passwd":   {Data: []byte("root:x:0:0::/:/bin/sh\n")},
					"etc/group":    {Data: []byte("root:x:0:\n")},
				}
				for _, folder := range []string{"src/" + pkg, "src/testdata", "lib/time"} {
					copyFolder(t, source, folder, files)
				}
				result := run(t, emulator.Spec{
					Files: files, Architecture: architecture, Dir: path.Join("/src", pkg),
					Args: []string{"/usr/bin/test", "-test.short", "-test.run=.", "-test.skip=" + needsMore},
				}, "")
				if result.err != "the server exited with status 0" || !strings.Contains(result.stdout, "PASS\n") {
					t.Errorf("%s\n%.4000s\n%.4000s", result.err, result.stdout, result.stderr)
				}
			})
		}
	})
}

// needsMore names the tests of os and os/exec that run pwd, or that stop a process.
const needsMore = "^Test(StartProcess|Waitid|SIGCHLD)$"

func copyFolder(t *testing.T, source fs.FS, folder string, files fstest.MapFS) {
	err := fs.WalkDir(source, folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			file := &fstest.MapFile{Mode: 0o644}
			files[name] = file
			file.Data, err = fs.ReadFile(source, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
