package tarwalk_test

import (
	"archive/tar"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/rollcall/rollcall/tarwalk"
)

func extractTo(t *testing.T, fsys *tarwalk.FS, dir string) error {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs links and file modes")
	}
	return must(fsys.Tree(".")).Extract(t.Context(), dir)
}

func wantTree(t *testing.T, dir string, want ...string) {
	t.Helper()
	if got := tree(t, os.DirFS(dir)); !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func TestExtractStaysInItsFolder(t *testing.T) {
	outer := t.TempDir()
	fsys := merge(t,
		blobOf(symlink("up", ".."), symlink("abs", outer), symlink("stays", "../beside"), file("../dots", "1"), file("up/through", "2"), hardlink("hard", "../../nowhere")),
		blobOf(file("abs/planted", "3")),
	)
	check(extractTo(t, fsys, filepath.Join(outer, "out")))
	wantTree(t, outer, "out/", "out/abs/", "out/abs/planted=3", "out/dots=1", "out/stays->../beside", "out/through=2", "out/up->..")
}

func TestExtractReplacesNothing(t *testing.T) {
	fsys := merge(t, blobOf(file("a", "new"), file("d/b", "new"), file("z", "new"), hardlink("zz", "z")))
	for _, taken := range []string{"a", "d", "zz"} {
		outer := t.TempDir()
		out := filepath.Join(outer, "out")
		check(os.Mkdir(out, 0o755))
		if err := os.Symlink("..", filepath.Join(out, taken)); err != nil {
			t.Skip(err)
		}
		if err := extractTo(t, fsys, out); !errors.Is(err, fs.ErrExist) {
			t.Errorf("with %s taken: %v", taken, err)
		}
		wantTree(t, outer, "out/", "out/"+taken+"->..")
	}
}

func TestExtractKeepsNoPrivilege(t *testing.T) {
	sudo, pipe, locked := file("ro/sudo", "x"), file("ro/pipe", ""), dir("ro")
	sudo.Mode, pipe.Typeflag, locked.Mode = 0o6755, tar.TypeFifo, 0o555
	fsys, out := merge(t, blobOf(locked, sudo, pipe, hardlink("ro/twin", "ro/sudo"))), t.TempDir()
	check(extractTo(t, fsys, out))
	defer func() { check(os.Chmod(filepath.Join(out, "ro"), 0o755)) }()
	if got, want := modes(os.DirFS(out)), []string{"ro dr-xr-xr-x", "ro/sudo -rwxr-xr-x", "ro/twin -rwxr-xr-x"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !os.SameFile(must(os.Stat(filepath.Join(out, "ro/sudo"))), must(os.Stat(filepath.Join(out, "ro/twin")))) {
		t.Error("a hard link became a copy")
	}
}

func TestExtractLeavesNothingWhenItFails(t *testing.T) {
	plan, out := must(merge(t, blobOf(file("a", "1"), file("d/b", "2"))).Tree(".")), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	plan.Mode = func(mode fs.FileMode) fs.FileMode {
		cancel() // once the first file is under way
		return mode
	}
	if err := plan.Extract(ctx, out); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantTree(t, out)
}
