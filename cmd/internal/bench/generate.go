package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread/ocitest"
)

// release is a server with n tools, whose descriptions name its version.
func release(l *ocitest.Layout, version, n int, base []ocitest.Layer) v1.Descriptor {
	var source strings.Builder
	source.WriteString(`import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
const server = new McpServer({ name: "generated", version: "1.0.0" });
`)
	for i := range n {
		fmt.Fprintf(&source, `server.registerTool("tool_%d", {
  description: "Look up the records of kind %[1]d that match a query, newest first, as of version %d.",
  inputSchema: { query: z.string().describe("Words to look for"), limit: z.number().optional() },
}, async () => ({ content: [] }));
`, i, version)
	}
	source.WriteString("await server.connect(new StdioServerTransport());\n")
	return l.Image(ocitest.Image{
		Config: v1.ImageConfig{Entrypoint: []string{"node", "/app/server.mjs"}},
		Layers: append(slices.Clip(base), ocitest.Tar(ocitest.File("app/server.mjs", source.String()))),
	})
}

func beneathServer(base func(n int) []ocitest.Layer) func(*ocitest.Layout, int) []v1.Descriptor {
	return func(l *ocitest.Layout, n int) []v1.Descriptor {
		layers := base(n)
		return []v1.Descriptor{release(l, 1, 15, layers), release(l, 2, 15, layers)}
	}
}

func manyTools(l *ocitest.Layout, n int) []v1.Descriptor {
	return []v1.Descriptor{release(l, 1, n, nil), release(l, 2, n, nil)}
}

func manyReleases(l *ocitest.Layout, n int) []v1.Descriptor {
	var images []v1.Descriptor
	for version := range n {
		images = append(images, release(l, version, 15, nil))
	}
	return images
}

func largeFiles(n int) []ocitest.Layer {
	return []ocitest.Layer{dataLayer(0, n, 1e6)}
}

// manyFiles replaces a tenth of its files in a second layer.
func manyFiles(n int) []ocitest.Layer {
	return []ocitest.Layer{dataLayer(0, n, 500), dataLayer(n/2, n/10, 500)}
}

// manyLayers leaves room for the server's own. Each replaces half of the one beneath.
func manyLayers(n int) []ocitest.Layer {
	const filesEach = 400
	var layers []ocitest.Layer
	for i := range n - 1 {
		layers = append(layers, dataLayer(i*filesEach/2, filesEach, 10_000))
	}
	return layers
}

// dataLayer holds n files, a hundred to a folder, of text that compresses to
// about a third, as real layers do.
func dataLayer(first, n, size int) ocitest.Layer {
	random := rand.New(rand.NewPCG(1, uint64(first)))
	var words strings.Builder
	for words.Len() < 4e6 {
		fmt.Fprintf(&words, "value%x ", random.IntN(1<<16))
	}
	text := words.String()
	var entries []ocitest.Entry
	for i := first; i < first+n; i++ {
		start := random.IntN(len(text) - size)
		entries = append(entries, ocitest.File(fmt.Sprintf("data/%d/%d", i/100, i%100), text[start:start+size]))
	}
	return ocitest.Tar(entries...)
}
