package tarwalk_test

import (
	"archive/tar"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/ociread/ocitest"
	"github.com/rollcall/rollcall/tarwalk"
)

// An inode is a regular file in a model of a runtime, which knows nothing of tarwalk.
type inode struct {
	layer int
	size  int64
}

// replay applies the layers to a map of paths. It returns the bytes that each
// layer leaves in place, and those of them that the last leaves no path to.
func replay(stack [][]ocitest.Entry) (stored, wasted []int64) {
	paths := map[string]*inode{}
	remove := func(name string) {
		maps.DeleteFunc(paths, func(p string, _ *inode) bool { return p == name || strings.HasPrefix(p, name+"/") })
	}
	live := func() []int64 {
		sizes, seen := make([]int64, len(stack)), map[*inode]bool{}
		for _, node := range paths {
			if !seen[node] {
				seen[node] = true
				sizes[node.layer] += node.size
			}
		}
		return sizes
	}
	for layer, entries := range stack {
		for _, e := range entries {
			name := path.Clean("/" + e.Name)
			target := paths[path.Clean("/"+e.Linkname)]
			switch base := path.Base(name); {
			case base == ".wh..wh..opq":
				remove(path.Dir(name))
			case strings.HasPrefix(base, ".wh."):
				remove(path.Join(path.Dir(name), base[len(".wh."):]))
			case e.Typeflag == tar.TypeDir:
				delete(paths, name)
			default:
				remove(name)
				switch e.Typeflag {
				case tar.TypeReg:
					paths[name] = &inode{layer, int64(len(e.Body))}
				case tar.TypeLink:
					paths[name] = target
				}
			}
		}
		stored = append(stored, live()[layer])
	}
	for layer, size := range live() {
		wasted = append(wasted, stored[layer]-size)
	}
	return stored, wasted
}

func sum(sizes []int64) (total int64) {
	for _, size := range sizes {
		total += size
	}
	return total
}

func TestWasteAgainstAModel(t *testing.T) {
	wasteful := 0
	for seed := range 10 * *stacks {
		stack := randomStack(rand.New(rand.NewPCG(seed, 1)))
		var blobs []*blob
		for _, entries := range stack {
			blobs = append(blobs, newBlob(tarOf(entries...).Tar))
		}
		fsys := mergeIn(t, newStore(t, nil), tarwalk.Options{NamesOnly: true}, blobs...)
		waste := must(fsys.Waste())
		var inLayer, wastedInLayer []int64
		for layer := range stack {
			usage := must(waste.Usage(layer))
			inLayer, wastedInLayer = append(inLayer, usage.Size), append(wastedInLayer, usage.Wasted)
		}
		stored, wasted := replay(stack)
		want := [][]int64{stored, wasted, wasted, {sum(stored), sum(wasted), sum(stored) - sum(wasted)}}
		got := [][]int64{inLayer, wastedInLayer, waste.Layers, {waste.Stored, waste.Bytes, must(fsys.Usage(".")).Size}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("seed %d (-model +tarwalk):\n%s\n%s", seed, diff, script(stack))
		}
		if waste.Bytes > 0 {
			wasteful++
		}
	}
	if wasteful < int(*stacks) {
		t.Errorf("only %d stacks wasted anything", wasteful)
	}
}

func TestWastedFiles(t *testing.T) {
	waste := must(merge(t,
		blobOf(file("cache/big", "12345"), file("motd", "123"), file("kept", "1234"), hardlink("twin", "kept"), file("empty", "")),
		blobOf(file("motd", "12"), file(".wh.kept", ""), file(".wh.empty", "")),
		blobOf(file(".wh.cache", ""), dir("motd")),
	).Waste())
	want := []tarwalk.WastedFile{
		{Path: "/cache/big", Size: 5, Layer: 0, By: 2, Kind: tarwalk.Deleted},
		{Path: "/motd", Size: 3, Layer: 0, By: 1, Kind: tarwalk.Changed},
		{Path: "/motd", Size: 2, Layer: 1, By: 2, Kind: tarwalk.Changed},
	}
	if !slices.Equal(waste.Files, want) {
		t.Errorf("got %v, want %v", waste.Files, want)
	}
}
