package extract_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/roster/extract"
)

func TestReadMounts(t *testing.T) {
	t.Chdir(t.TempDir())
	files := fstest.MapFS{"conf/a": {Data: []byte("\ufeff1\r\n")}, "conf/sub/b": {Data: []byte("2")}, "big": {Data: make([]byte, 9<<20)}, "leaky/keep": {}}
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
	got, err := extract.ReadMounts([]string{"conf:/etc/it/", "conf/sub/b:/b:ro"})
	want := map[string][]byte{"/etc/it/a": []byte("\ufeff1\r\n"), "/etc/it/sub/b": []byte("2"), "/b": []byte("2")}
	if err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	refusals := map[string]string{
		"conf": "not FILE:PATH", "conf:etc": "not FILE:PATH", "conf:/": "not FILE:PATH", "missing:/a": "cannot mount missing",
		"big:/a big:/b": "16 MiB", "big:/a conf:/a": "both as a file and as a folder",
	}
	if os.Symlink(filepath.Join("..", "conf", "a"), filepath.Join("leaky", "link")) == nil {
		refusals["leaky:/a"] = "escapes"
	}
	for specs, want := range refusals {
		if _, err := extract.ReadMounts(strings.Fields(specs)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", specs, err, want)
		}
	}
}
