package tarwalk_test

import (
	"archive/tar"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/ociread/ocitest"
	"github.com/rollcall/rollcall/tarwalk"
)

var stacks = flag.Uint64("stacks", 40, "how many random stacks of layers to compare with umoci")

func TestAgainstUmoci(t *testing.T) {
	if _, err := exec.LookPath("umoci"); err != nil {
		t.Skip("umoci is not installed")
	}
	for seed := range *stacks {
		stack := randomStack(rand.New(rand.NewPCG(seed, 0)))
		var image ocitest.Image
		var blobs []*blob
		for i, entries := range stack {
			layer := tarOf(entries...)
			image.Layers = append(image.Layers, layer)
			blobs = append(blobs, newBlob([][]byte{layer.Blob, layer.Tar, layer.Zstd().Blob}[i%3]))
		}
		layout, bundle := ocitest.NewLayout(t), filepath.Join(t.TempDir(), "bundle")
		layout.Tag("v1", layout.Image(image))
		if out, err := exec.Command("umoci", "unpack", "--rootless", "--image", layout.Dir+":v1", bundle).CombinedOutput(); err != nil {
			t.Fatalf("seed %d: %v: %s\n%s", seed, err, out, script(stack))
		}
		unpacked, fsys := os.DirFS(filepath.Join(bundle, "rootfs")), merge(t, blobs...)
		if diff := cmp.Diff(slices.Concat(tree(t, unpacked), modes(unpacked)), slices.Concat(tree(t, fsys), modes(fsys))); diff != "" {
			t.Fatalf("seed %d (-umoci +tarwalk):\n%s\n%s", seed, diff, script(stack))
		}
		out := t.TempDir()
		check(extractTo(t, fsys, out))
		extracted := os.DirFS(out)
		if diff := cmp.Diff(slices.Concat(tree(t, unpacked), modes(unpacked)), slices.Concat(tree(t, extracted), modes(extracted))); diff != "" {
			t.Fatalf("seed %d (-umoci +Extract):\n%s\n%s", seed, diff, script(stack))
		}
		checkConsistent(t, mergeIn(t, newStore(t, nil), tarwalk.Options{}, blobs...))
	}
}

func modes(fsys fs.FS) (lines []string) {
	check(fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name != "." && entry.Type() != fs.ModeSymlink {
			lines = append(lines, fmt.Sprint(name, " ", must(entry.Info()).Mode()))
		}
		return err
	}))
	return lines
}

// randomStack draws from so few names that entries often collide. It makes only
// what all runtimes apply alike, so it models what each path is.
func randomStack(random *rand.Rand) [][]ocitest.Entry {
	kinds := map[string]byte{".": tar.TypeDir}
	pick := func(kind byte) (string, bool) {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(name string) bool { return kinds[name] != kind })
		if len(names) == 0 {
			return "", false
		}
		return names[random.IntN(len(names))], true
	}
	beneath := func(name, folder string) bool {
		return folder == "." && name != "." || strings.HasPrefix(name, folder+"/")
	}
	empty := func(folder string) {
		maps.DeleteFunc(kinds, func(name string, _ byte) bool { return beneath(name, folder) })
	}

	stack := make([][]ocitest.Entry, 2+random.IntN(5))
	for layer := range stack {
		var touched []string
		touches := func(folder string) bool {
			return slices.ContainsFunc(touched, func(name string) bool { return name == folder || beneath(name, folder) })
		}
		for range random.IntN(25) {
			folder, _ := pick(tar.TypeDir)
			name := path.Join(folder, string(rune('a'+random.IntN(3))))
			var e ocitest.Entry
			switch random.IntN(12) {
			case 0:
				if !touches(name) {
					empty(name)
					delete(kinds, name)
					stack[layer] = append(stack[layer], file(path.Join(folder, ".wh."+path.Base(name)), ""))
					touched = append(touched, folder)
				}
				continue
			case 1:
				if folder != "." && !touches(folder) {
					empty(folder)
					stack[layer] = append(stack[layer], dir(folder), file(folder+"/.wh..wh..opq", ""))
					touched = append(touched, folder)
				}
				continue
			case 2:
				e = symlink(name, []string{"a", "../b", "/c/a", "nowhere"}[random.IntN(4)])
			case 3, 4:
				target, ok := pick(tar.TypeReg)
				if !ok || target == name || beneath(target, name) {
					continue
				}
				e = hardlink(name, target)
			case 5, 6, 7:
				e = file(name, fmt.Sprint(random.Uint32()))
				e.Mode = 0o600 | random.Int64N(0o200)
			default:
				e = dir(name)
				e.Mode = 0o700 | random.Int64N(0o100)
			}
			kinds[name] = e.Typeflag
			if e.Typeflag != tar.TypeDir {
				empty(name)
			}
			if e.Typeflag == tar.TypeLink {
				kinds[name] = tar.TypeReg
			}
			e.Name = []string{"", "./", "/"}[random.IntN(3)] + e.Name
			touched, stack[layer] = append(touched, name), append(stack[layer], e)
		}
	}
	return stack
}
