package tarwalk_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/rollcall/rollcall/tarwalk"
)

func large(name string) *blob {
	return newBlob(tarOf(file(name, noise(tarwalk.SmallLayer))).Tar)
}

func TestLookupsReadFromTheTop(t *testing.T) {
	base, middle := blobOf(file("bin/sh", "sh"), file("gone", "x")), blobOf(file("app/dep", "dep"))
	top := blobOf(file("app/main", "main"), file(".wh.gone", ""), file("own/.wh..wh..opq", ""))
	fsys := merge(t, base, middle, top)
	wantOpens(t, "[0 0 0]", base, middle, top)

	wantFile(t, fsys, "app/main", "main")
	for _, settled := range []string{"gone", "own/x"} {
		if _, err := fsys.Stat(settled); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", settled, err)
		}
	}
	if entries, err := fsys.ReadDir("own"); err != nil || len(entries) != 0 {
		t.Errorf("an opaque folder lists %v, %v", entries, err)
	}
	wantOpens(t, "[0 0 1]", base, middle, top)

	wantFile(t, fsys, "app/dep", "dep")
	wantOpens(t, "[0 1 1]", base, middle, top)

	if entries, err := fsys.ReadDir("app"); err != nil || len(entries) != 2 {
		t.Errorf("app lists %v, %v", entries, err)
	}
	wantFile(t, fsys, "bin/sh", "sh")
	wantOpens(t, "[1 1 1]", base, middle, top)
}

func TestPeek(t *testing.T) {
	blobs := []*blob{blobOf(file("base", "x")), blobOf(file("dep", "y")), blobOf(file("main", "z"))}
	store := newStore(t, &tarwalk.Cache{Dir: t.TempDir()})
	// The second image finds every layer at hand, and must answer as the first did.
	for _, opened := range []string{"[0 1 1]", "[1 1 1]"} {
		fsys := mergeIn(t, store, tarwalk.Options{}, blobs...)
		if err := fsys.LoadFrom(1); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(tree(t, fsys.Peek()), " "); got != "dep=y main=z" {
			t.Fatalf("Peek shows %.100q", got)
		}
		wantOpens(t, opened, blobs...)
		wantFile(t, fsys, "base", "x")
		wantFile(t, fsys.Peek(), "base", "x")
		_ = fsys.Close()
	}
}

func TestReadAhead(t *testing.T) {
	tooLarge, damaged, middle, top := large("base"), blobOf(file("c", "3")), blobOf(file("b", "2")), blobOf(file("a", "1"))
	fetched := make(chan struct{})
	damaged.Open = func(context.Context) (io.ReadCloser, error) {
		close(fetched)
		return io.NopCloser(strings.NewReader("forged")), nil
	}
	fsys := mergeIn(t, newStore(t, nil), tarwalk.Options{ReadAhead: true}, tooLarge, damaged, middle, top)
	wantFile(t, fsys, "a", "1")
	wantOpens(t, "[0 1]", middle, top)
	wantFile(t, fsys, "b", "2")
	<-fetched
	if fsys.Layers()[1].Read {
		t.Error("a layer counts as read before any lookup needed it")
	}
	if _, err := fsys.Stat("c"); !errors.Is(err, tarwalk.ErrMismatch) {
		t.Errorf("got %v", err)
	}
	wantOpens(t, "[0]", tooLarge)
}

func TestNamesOnlyStreamsAgainForContents(t *testing.T) {
	b := blobOf(file("a", "1"), file("b", "2"))
	fsys := mergeIn(t, newStore(t, nil), tarwalk.Options{NamesOnly: true}, b)
	if info, err := fsys.Stat("a"); err != nil || info.Size() != 1 {
		t.Fatal(info, err)
	}
	wantOpens(t, "[1]", b)
	wantFile(t, fsys, "a", "1")
	wantFile(t, fsys, "b", "2")
	wantOpens(t, "[2]", b)
}

func TestImagesShareLayers(t *testing.T) {
	base, store := large("base"), newStore(t, nil)
	var readers sync.WaitGroup
	for i := range 16 {
		readers.Go(func() {
			fsys := mergeIn(t, store, tarwalk.Options{}, base, blobOf(file("own", fmt.Sprint(i))))
			defer fsys.Close()
			if data, err := fsys.ReadFile("base"); err != nil || string(data) != noise(tarwalk.SmallLayer) {
				t.Errorf("read %d bytes, %v", len(data), err)
			}
		})
	}
	readers.Wait()
	wantOpens(t, "[1]", base)
}

func TestStoreLetsGoOfIdleLayers(t *testing.T) {
	store, everywhere, once := newStore(t, nil), blobOf(file("base", "x")), blobOf(file("a", "first"))
	wantFile(t, mergeIn(t, store, tarwalk.Options{}, everywhere), "base", "x")
	read := func(b *blob, want string) {
		fsys := mergeIn(t, store, tarwalk.Options{}, everywhere, b)
		defer fsys.Close()
		wantFile(t, fsys, "a", want)
		wantFile(t, fsys, "base", "x")
	}
	read(once, "first")
	for i := range 600 {
		read(newBlob(tarOf(file("a", fmt.Sprint(i))).Tar), fmt.Sprint(i))
	}
	read(once, "first")
	wantOpens(t, "[1 2]", everywhere, once)
}

func TestRecheck(t *testing.T) {
	cache, b := &tarwalk.Cache{Dir: t.TempDir()}, blobOf(file("a", "1"))
	run(t, cache, b)
	b.Recheck = true
	store := newStore(t, cache)
	for range 2 {
		wantFile(t, mergeIn(t, store, tarwalk.Options{}, b), "a", "1")
	}
	wantOpens(t, "[2]", b)

	mirror := blobOf(file("a", "1"))
	mirror.Recheck, mirror.Origin, mirror.served = true, "mirror", tarOf(file("a", "forged")).Blob
	for range 2 {
		if err := mergeIn(t, store, tarwalk.Options{}, mirror).Load(); !errors.Is(err, tarwalk.ErrMismatch) {
			t.Errorf("a sound copy elsewhere hid the damage: %v", err)
		}
	}
	wantFile(t, mergeIn(t, store, tarwalk.Options{}, b), "a", "1")
	wantOpens(t, "[2 1]", b, mirror)
}

func TestDamagedBlobGivesNothing(t *testing.T) {
	layer := tarOf(file("a", "wanted"), file("z", noise(400_000)))
	for _, data := range [][]byte{layer.Tar, layer.Blob, layer.Zstd().Blob} {
		served := [][]byte{nil, data[:len(data)/2], data[:len(data)-1], append(bytes.Clone(data), 0), tarOf(file("a", "forged")).Blob}
		for _, at := range []int{0, 3, 20, 515, len(data) / 2, len(data) - 1} {
			flipped := bytes.Clone(data)
			flipped[at] ^= 1
			served = append(served, flipped)
		}
		for i, damaged := range served {
			cache, b := &tarwalk.Cache{Dir: t.TempDir()}, newBlob(data)
			b.served = damaged
			got, err := mergeIn(t, newStore(t, cache), tarwalk.Options{}, b).ReadFile("a")
			if got != nil || !errors.Is(err, tarwalk.ErrMismatch) || !strings.Contains(err.Error(), b.Digest.String()) {
				t.Errorf("damage %d: got %q, %v", i, got, err)
			}
			if left := cacheFiles(t, cache); len(left) > 0 {
				t.Errorf("damage %d left %v", i, left)
			}
		}
	}
}

func TestFailedLayerIsNotAMissingFile(t *testing.T) {
	missing, dropped := blobOf(file("a", "1")), blobOf(file("a", "1"))
	missing.Open = func(context.Context) (io.ReadCloser, error) {
		return nil, &fs.PathError{Op: "open", Path: "blob", Err: fs.ErrNotExist}
	}
	dropped.Verifies = true
	dropped.Open = func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(bytes.NewReader(dropped.served), iotest.ErrReader(fmt.Errorf("dropped: %w", io.EOF)))), nil
	}
	misnamed := blobOf()
	misnamed.Digest = "sha256:../../x"
	for want, b := range map[string]*blob{
		"open blob":          missing,
		"dropped":            dropped,
		"invalid checksum":   misnamed,
		"not a readable tar": newBlob([]byte(noise(2000))),
		"after the last":     newBlob(append(tarOf(file("a", "1")).Blob, "trailing garbage"...)),
		"is not a folder":    blobOf(file("a", "1"), file("a/b", "2")),
		"link to a folder":   blobOf(dir("d"), hardlink("a", "d")),
		"root is not":        blobOf(symlink(".", "x")),
		"symbolic links":     blobOf(symlink("l", "l"), file("l/a", "1")),
	} {
		_, err := merge(t, blobOf(file("a", "lower")), b).Stat("a")
		if err == nil || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// stall makes a blob fall silent halfway, after a call of reached.
func stall(b *blob, reached func()) {
	b.Open = func(ctx context.Context) (io.ReadCloser, error) {
		r, w := io.Pipe()
		go func() {
			_, _ = w.Write(b.served[:len(b.served)/2])
			reached()
			<-ctx.Done()
			w.CloseWithError(ctx.Err())
		}()
		return r, nil
	}
}

func TestCancel(t *testing.T) {
	cache, b := &tarwalk.Cache{Dir: t.TempDir()}, large("a")
	store, stalled := newStore(t, cache), large("a")
	ctx, cancel := context.WithCancel(t.Context())
	stall(stalled, cancel)
	fsys := store.Merge(ctx, []tarwalk.Layer{stalled.Layer}, tarwalk.Options{})
	defer fsys.Close()
	if err := fsys.Load(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if left := cacheFiles(t, cache); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	wantFile(t, mergeIn(t, store, tarwalk.Options{}, b), "a", noise(tarwalk.SmallLayer))
}

func TestLoadStopsAtTheFirstFailure(t *testing.T) {
	stalled, damaged := large("a"), blobOf(file("b", "2"))
	stall(stalled, func() {})
	damaged.served = nil
	if err := merge(t, stalled, damaged).Load(); !errors.Is(err, tarwalk.ErrMismatch) {
		t.Errorf("got %v", err)
	}
}
