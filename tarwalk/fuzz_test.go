package tarwalk_test

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/ociread/ocitest"
	"github.com/rollcall/rollcall/tarwalk"
)

// FuzzLayer gives the walk any bytes as a blob.
func FuzzLayer(f *testing.F) {
	layer := tarOf(dir("d"), file("d/a", "1"), symlink("l", "d"), hardlink("h", "l/a"), file("d/.wh.b", ""), file(strings.Repeat("long/", 60)+"x", ""))
	global := headerOnly(&tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "x"}})
	for _, seed := range [][]byte{layer.Tar, layer.Blob, layer.Zstd().Blob, global, nil} {
		f.Add(seed)
	}
	base := blobOf(file("d/b", "lower"), symlink("m", "d"))
	f.Fuzz(func(t *testing.T, data []byte) {
		b := newBlob(data)
		// A few bytes may describe gigabytes, which are not worth writing out here.
		names := mergeIn(t, newStore(t, nil), tarwalk.Options{NamesOnly: true}, base, b)
		if err := names.Load(); errors.Is(err, tarwalk.ErrMismatch) {
			t.Fatalf("a blob with the right digest: %v", err)
		} else if err == nil {
			checkConsistent(t, names)
		}
	})
}

// FuzzStack gets past the tar format, to the rules of merging. Each line is an
// entry, "TYPE NAME [TARGET]", and an empty line starts a layer.
func FuzzStack(f *testing.F) {
	f.Add("d a\nf a/b\ns l a\nh h l/b\n\nf a/.wh.b\nf l/c\nh i h\n\nf .wh..wh..opq\ns a ../l/..")
	f.Add(script(randomStack(rand.New(rand.NewPCG(1, 1)))))
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > 2000 || strings.Contains(text, "\x00") {
			return
		}
		var blobs []*blob
		for layer := range strings.SplitSeq(text, "\n\n") {
			var entries []ocitest.Entry
			for line := range strings.Lines(layer) {
				if words := append(strings.Fields(line), "x"); len(words) > 2 && !strings.HasSuffix(words[1], "/") {
					entries = append(entries, entryOf(words[0][0], words[1], words[2]))
				}
			}
			blobs = append(blobs, newBlob(tarOf(entries...).Tar))
		}
		store := newStore(t, nil)
		eager := mergeIn(t, store, tarwalk.Options{}, blobs...)
		if eager.Load() != nil {
			return
		}
		checkConsistent(t, eager)
		if got, want := tree(t, mergeIn(t, store, tarwalk.Options{}, blobs...)), tree(t, eager); !slices.Equal(got, want) {
			t.Fatalf("read lazily: %q\nread at once: %q", got, want)
		}
	})
}

var entryTypes = map[byte]byte{tar.TypeDir: 'd', tar.TypeSymlink: 's', tar.TypeLink: 'h', tar.TypeReg: 'f'}

func entryOf(kind byte, name, text string) ocitest.Entry {
	switch kind {
	case 'd':
		return dir(name)
	case 's':
		return symlink(name, text)
	case 'h':
		return hardlink(name, text)
	}
	return file(name, text)
}

func script(stack [][]ocitest.Entry) string {
	var text strings.Builder
	for _, entries := range stack {
		for _, e := range entries {
			text.WriteString(string(entryTypes[e.Typeflag]) + " " + e.Name + " " + e.Linkname + e.Body + "\n")
		}
		text.WriteString("\n")
	}
	return text.String()
}

// checkConsistent checks that listings, lookups, contents and changes agree.
func checkConsistent(t *testing.T, fsys *tarwalk.FS) {
	listed := map[string]bool{}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		listed["/"+name] = true
		info, err := fsys.Lstat(name)
		if err != nil {
			return err
		}
		if *info.(*tarwalk.Entry) != *entry.(*tarwalk.Entry) {
			t.Errorf("%q is listed as %+v, and found as %+v", name, entry, info)
		}
		_, _ = fsys.Stat(name) // a link may lead anywhere, but must not lead on for ever
		if !info.Mode().IsRegular() || info.Size() > 1<<20 {
			return nil
		}
		_, err = io.CopyN(io.Discard, must(fsys.Open(name)), info.Size())
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	replayed := map[string]bool{}
	for layer := range fsys.Layers() {
		for change, err := range fsys.Changes(layer) {
			if err != nil || replayed[change.Path] == (change.Kind == tarwalk.Added) {
				t.Fatalf("layer %d: %s %q, %v", layer, change.Kind, change.Path, err)
			}
			replayed[change.Path] = true
			if change.Kind == tarwalk.Deleted {
				delete(replayed, change.Path)
			}
		}
	}
	if !maps.Equal(replayed, listed) {
		t.Errorf("the changes add up to %v, but it lists %v", replayed, listed)
	}
}
