package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread/ocitest"
)

// tags is how many builds of each server are published, as v1, v2 and so on.
const tags = 8

// A layout is the way that a server is packed above Debian and its interpreter.
type layout string

const (
	ownLayer   layout = "Node, code in a small layer"
	largeLayer layout = "Node, code and dependencies in one layer"
	virtualEnv layout = "Python, in a virtual environment"
)

// A server is a public package, and what its image is known to hold.
type server struct {
	name   string
	spec   string // for npm or conda-forge
	layout layout
	start  string // the image's Entrypoint
	source string // a file that declares tool
	tool   string
	count  int // of all its tools
}

var servers = []server{
	{"filesystem", "@modelcontextprotocol/server-filesystem@2026.8.31", ownLayer,
		"node dist/index.js /tmp", "/app/dist/index.js", "read_text_file", 14},
	{"slack", "@modelcontextprotocol/server-slack@2025.4.25", ownLayer,
		"node dist/index.js", "/app/dist/index.js", "slack_post_message", 8},
	{"thinking", "@modelcontextprotocol/server-sequential-thinking@2026.8.31", ownLayer,
		"node dist/index.js", "/app/dist/index.js", "sequentialthinking", 1},
	{"kubernetes", "mcp-server-kubernetes@4.1.7", largeLayer,
		"node dist/index.js", "/app/dist/tools/kubectl-get.js", "kubectl_get", 23},
	{"fetch", "mcp-server-fetch=2025.4.7", virtualEnv,
		"/app/.venv/bin/python -m mcp_server_fetch", "/app/.venv/lib/python3.12/site-packages/mcp_server_fetch/server.py", "fetch", 1},
}

// A step is a bash script that fills the folder $ROOT with a layer's files.
type step struct {
	name   string
	script string
}

func (s server) steps() []step {
	const (
		conda = "micromamba create -y --no-pyc --always-copy --override-channels -c conda-forge"
		// A global install keeps a package's dependencies beneath it.
		npm = `npm install -g --ignore-scripts --no-audit --no-fund --prefix $TMP %[1]s; spec=%[1]s; mv $TMP/lib/node_modules/${spec%%@*} $ROOT/app`
	)
	debian := step{"debian", `mmdebstrap --variant=minbase --dpkgopt=path-exclude=/usr/share/{doc,info,locale,man}/\* bookworm - | tar -x --exclude=./dev -C $ROOT`}
	node := step{"node", conda + " -p $ROOT/usr/local --relocate-prefix /usr/local nodejs=22"}
	install := fmt.Sprintf(npm, s.spec)
	switch s.layout {
	case ownLayer:
		return []step{debian, node,
			{s.name + "-dependencies", install + "; find $ROOT/app -mindepth 1 -maxdepth 1 ! -name node_modules -exec rm -r {} +"},
			{s.name, install + "; rm -r $ROOT/app/node_modules"}}
	case largeLayer:
		return []step{debian, node, {s.name, install}}
	}
	return []step{debian,
		{"python", conda + " -p $ROOT/usr/local --relocate-prefix /usr/local python=3.12"},
		{s.name, conda + " -p $TMP/env python=3.12 " + s.spec + `
			mkdir -p $ROOT/app/.venv/{bin,lib/python3.12}; cd $ROOT/app/.venv
			mv $TMP/env/lib/python3.12/site-packages lib/python3.12
			ln -s /usr/local/bin/python3 bin/python
			printf 'home = /usr/local/bin\ninclude-system-site-packages = false\n' > pyvenv.cfg`}}
}

// publish builds the server's tags and pushes them, unless an earlier run did.
func (s server) publish(ctx context.Context, host string) error {
	done := filepath.Join(*dir, s.name+".published")
	if _, err := os.Stat(done); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var layers []ocitest.Layer
	for _, step := range s.steps() {
		layer, err := step.layer(ctx)
		if err != nil {
			return err
		}
		layers = append(layers, layer)
	}
	images := ocitest.NewLayoutAt(filepath.Join(*dir, "layout"))
	defer os.RemoveAll(images.Dir)
	config := v1.ImageConfig{Entrypoint: strings.Fields(s.start), WorkingDir: "/app", Env: []string{"PATH=/usr/local/bin:/usr/bin:/bin"}}
	top := &layers[len(layers)-1]
	code := top.Tar
	for n := 1; n <= tags; n++ {
		// Each build has a top layer of its own, as releases do.
		tag := fmt.Sprint("v", n)
		*top = compress(withFile(code, "app/BUILD", tag)).By(top.CreatedBy)
		images.Tag(tag, images.Image(ocitest.Image{Config: config, Layers: layers}))
		err := quietly(ctx, "skopeo", "--insecure-policy", "copy", "--preserve-digests", "--dest-tls-verify=false",
			images.Ref(tag), "docker://"+host+"/"+s.name+":"+tag)
		if err != nil {
			return err
		}
	}
	return os.WriteFile(done, nil, 0o644)
}

// layer runs the step, unless its layer is there from an earlier image.
func (s step) layer(ctx context.Context) (ocitest.Layer, error) {
	path := filepath.Join(*dir, s.name+".tar")
	if _, err := os.Stat(path); err != nil {
		log.Print("building ", s.name)
		err := quietly(ctx, "bash", "-euo", "pipefail", "-c", `
			TMP=$(mktemp -d); ROOT=$TMP/root; trap 'rm -rf $TMP' EXIT; umask 022; mkdir $ROOT
			`+s.script+`
			cd $ROOT; tar -c --sort=name --mtime=@0 --numeric-owner --exclude=conda-meta -f $TMP/layer.tar *
			mv $TMP/layer.tar "$0"`, path)
		if err != nil {
			return ocitest.Layer{}, err
		}
	}
	archive, err := os.ReadFile(path)
	layer := compress(archive)
	// The history is that of the official images.
	switch s.name {
	case "debian":
		return layer.By("ADD rootfs.tar.xz /", `CMD ["bash"]`), err
	case "node":
		return layer.By("RUN install node", "ENV NODE_VERSION=22", `CMD ["node"]`), err
	case "python":
		return layer.By("RUN install python", "ENV PYTHON_VERSION=3.12", `CMD ["python3"]`), err
	}
	return layer.By("RUN install " + s.name), err
}

// withFile puts one more file at the start of an archive.
func withFile(archive []byte, name, content string) []byte {
	const endMarker = 1024
	first := ocitest.Tar(ocitest.File(name, content)).Tar
	return append(first[:len(first)-endMarker], archive...)
}

// compress uses the standard library's gzip, as Docker and BuildKit do.
func compress(archive []byte) ocitest.Layer {
	var blob bytes.Buffer
	w := gzip.NewWriter(&blob)
	_, _ = w.Write(archive) // a buffer takes every write
	_ = w.Close()
	return ocitest.Layer{Tar: archive, Blob: blob.Bytes(), MediaType: v1.MediaTypeImageLayerGzip}
}
