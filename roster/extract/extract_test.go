package extract_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/ocitest"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/tarwalk"
)

// A world is a registry whose tag v1 holds a server on a large base image, for
// two platforms that share the base.
type world struct {
	*testing.T
	layout    *ocitest.Layout
	registry  *ocitest.Registry
	cache     *tarwalk.Cache
	repo      string
	index     v1.Descriptor
	manifest  v1.Descriptor // of linux/amd64, as are the layers
	base, app digest.Digest
}

func server(tool string) ocitest.Layer {
	return ocitest.Files(map[string]string{
		"app/package.json": `{"name": "server", "type": "module"}`,
		"app/server.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "server", version: "1.0.0" });
server.registerTool("` + tool + `", { description: "Does it." }, async () => ({ content: [] }));
await server.connect(new StdioServerTransport());`,
	})
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, layout: ocitest.NewLayout(t), registry: ocitest.NewRegistry(ocitest.RegistryOptions{}), cache: &tarwalk.Cache{Dir: t.TempDir()}}
	t.Cleanup(w.registry.Close)
	noise := make([]byte, tarwalk.SmallLayer)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	base := ocitest.Files(map[string]string{"lib/noise": string(noise)}).By("ADD rootfs.tar /", `CMD ["bash"]`)
	image := func(platform, tool string) v1.Descriptor {
		config := v1.ImageConfig{Entrypoint: []string{"node", "/app/server.js"}}
		return w.layout.Image(ocitest.Image{Platform: platform, Config: config, Layers: []ocitest.Layer{base, server(tool)}})
	}
	w.manifest = image("linux/amd64", "on_amd64")
	w.index = w.layout.Tag("v1", w.layout.Index(w.manifest, image("linux/arm64", "on_arm64")))
	layers := w.layout.Manifest(w.manifest).Layers
	w.base, w.app = layers[0].Digest, layers[1].Digest
	w.repo = w.registry.Serve("server", w.layout.Dir)
	return w
}

func newReader(t *testing.T, config extract.Config) *extract.Reader {
	client := ociread.NewClient(ociread.Options{})
	reader := extract.New(client, config)
	t.Cleanup(func() { _, _ = reader.Close(), client.Close() })
	return reader
}

// run reads a source as a new process would.
func (w *world) run(source string, opts extract.Options) error {
	_, err := newReader(w.T, extract.Config{Cache: w.cache}).Roster(w.Context(), source, "", opts)
	return err
}

// fetched names the layers of linux/amd64 that were asked for since it last did.
func (w *world) fetched() string {
	var names []string
	for _, request := range w.registry.Requests() {
		if name, ok := map[digest.Digest]string{w.base: "base", w.app: "app"}[digest.Digest(request.ID)]; ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func damaged(err error) bool {
	_, ok := errors.AsType[*ociread.IntegrityError](err)
	return ok
}

func TestWhichLayersAreFetched(t *testing.T) {
	w := newWorld(t)
	for i, step := range []struct {
		opts extract.Options
		want string
	}{
		{extract.Options{}, "app"},
		{extract.Options{}, ""},
		{extract.Options{AllLayers: true}, "base"},
		{extract.Options{AllLayers: true}, ""},
		{extract.Options{Gate: true}, "app base"},
		{extract.Options{Gate: true}, "app base"},
	} {
		err := w.run(w.repo+":v1", step.opts)
		if got := w.fetched(); err != nil || got != step.want {
			t.Errorf("step %d fetched %q, %v; want %q", i, got, err, step.want)
		}
	}
}

func TestGateFetchesOnceOverACacheOfNames(t *testing.T) {
	w := newWorld(t)
	client := ociread.NewClient(ociread.Options{})
	defer client.Close()
	img, err := client.Image(t.Context(), ociread.Reference{Transport: ociread.Layout, Location: w.layout.Dir, Tag: "v1"}, "")
	if err != nil {
		t.Fatal(err)
	}
	fsys, err := newReader(t, extract.Config{Cache: w.cache}).Files(t.Context(), img, extract.FileOptions{Gate: true, NamesOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	defer fsys.Close()
	err = w.run(w.repo+":v1", extract.Options{Gate: true})
	if got := w.fetched(); err != nil || got != "app base" {
		t.Errorf("fetched %q, %v", got, err)
	}
}

func TestRosterNamesItsBytesWhateverIsCached(t *testing.T) {
	w := newWorld(t)
	for _, gate := range []bool{false, true, false} {
		r, err := newReader(t, extract.Config{Cache: w.cache}).Roster(t.Context(), w.repo+":v1", "", extract.Options{Gate: gate})
		if err != nil || len(r.Tools) != 1 {
			t.Fatal(r, err)
		}
		if want := (roster.Source{Path: "/app/server.js", Line: 4, Layer: w.app.String()}); r.Tools[0].Source != want || r.Server.Source.Layer != want.Layer {
			t.Errorf("the tool is at %+v, and the server at %+v", r.Tools[0].Source, r.Server.Source)
		}
		if layers := r.Image.Layers; layers[0].Read != gate || !layers[1].Read {
			t.Errorf("gate %v: the layers are %+v", gate, layers)
		}
	}
}

func TestCacheHidesNoDamageFromAGateOrOnDisk(t *testing.T) {
	w := newWorld(t)
	if err := w.run(w.repo+":v1", extract.Options{Gate: true}); err != nil {
		t.Fatal(err)
	}
	w.layout.Corrupt(w.base)
	if err := w.run(w.repo+":v1", extract.Options{Gate: true}); !damaged(err) {
		t.Errorf("a gate: %v", err)
	}
	w.layout.Corrupt(w.app)
	if err := w.run(w.layout.Ref("v1"), extract.Options{}); !damaged(err) {
		t.Errorf("a layout: %v", err)
	}
}

func TestAllPlatforms(t *testing.T) {
	w := newWorld(t)
	var tracked atomic.Int64
	reader := newReader(t, extract.Config{Track: func(_ string, _ int64, stream io.ReadCloser) io.ReadCloser {
		tracked.Add(1)
		return stream
	}})
	rosters, err := reader.Rosters(t.Context(), w.repo+":v1", extract.AllPlatforms, extract.Options{Gate: true})
	if err != nil || len(rosters) != 2 {
		t.Fatal(rosters, err)
	}
	if got := w.fetched(); got != "app base" || tracked.Load() != 3 {
		t.Errorf("fetched %q, and tracked %d streams", got, tracked.Load())
	}
	if image := rosters[0].Image; image.Reference != w.repo+":v1" || image.IndexDigest != w.index.Digest.String() ||
		image.ManifestDigest != w.manifest.Digest.String() || image.Platform != "linux/amd64" ||
		image.Layers[0].Digest != w.base.String() || !image.Layers[0].Read || rosters[1].Image.Platform != "linux/arm64" {
		t.Errorf("got %+v and %+v", image, rosters[1].Image)
	}
	if _, err := reader.Roster(t.Context(), w.repo+":v1", extract.AllPlatforms, extract.Options{}); err == nil {
		t.Error("one roster was returned for all platforms")
	}
}

func TestDamageOutranksOtherFailures(t *testing.T) {
	w := newWorld(t)
	missing := v1.Descriptor{MediaType: v1.MediaTypeImageManifest, Digest: digest.FromString("gone"), Size: 4, Platform: &v1.Platform{OS: "linux", Architecture: "386"}}
	w.layout.Tag("v2", w.layout.Index(missing, w.manifest))
	w.layout.Corrupt(w.app)
	_, err := newReader(t, extract.Config{}).Rosters(t.Context(), w.repo+":v2", extract.AllPlatforms, extract.Options{})
	if !damaged(err) || !strings.HasPrefix(err.Error(), "linux/amd64: ") {
		t.Errorf("got %v", err)
	}
}

func TestGateChecksDiffIDs(t *testing.T) {
	w, layer := newWorld(t), server("tool")
	for id, sound := range map[digest.Digest]bool{
		digest.FromBytes(layer.Tar):         true,
		digest.SHA512.FromBytes(layer.Tar):  true,
		digest.FromBytes(layer.Blob):        false,
		digest.SHA512.FromBytes(layer.Blob): false,
	} {
		manifest := w.layout.Manifest(w.layout.Image(ocitest.Image{Layers: []ocitest.Layer{layer}}))
		manifest.Config = w.layout.JSON(v1.MediaTypeImageConfig, v1.Image{
			Platform: v1.Platform{OS: "linux", Architecture: "amd64"},
			RootFS:   v1.RootFS{Type: "layers", DiffIDs: []digest.Digest{id}},
		})
		w.layout.Tag("v2", w.layout.JSON(v1.MediaTypeImageManifest, manifest))
		if err := w.run(w.repo+":v2", extract.Options{Gate: true}); sound && err != nil || !sound && !damaged(err) {
			t.Errorf("%s: got %v", id, err)
		}
	}
}
