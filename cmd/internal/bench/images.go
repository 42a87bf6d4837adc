package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread/ocitest"
)

// A server is an npm package at one version, and what it is known to serve.
type server struct {
	name, pkg, version string
	// script is its entry point beneath /app, and any arguments.
	script string
	tool   string
	count  int // of all its tools
	// secret names a variable that it needs, if there is one.
	secret string
}

var (
	everything = server{"everything", "@modelcontextprotocol/server-everything", "2026.8.31", "dist/index.js", "echo", 13, ""}
	kubernetes = server{"kubernetes", "mcp-server-kubernetes", "4.1.7", "dist/index.js", "kubectl_get", 23, ""}
	// rollcall was not tuned to these two.
	taskmanager = server{"taskmanager", "@kazuph/mcp-taskmanager", "1.1.1", "dist/index.js", "request_planning", 10, ""}
	commands    = server{"commands", "mcp-server-commands", "0.5.0", "build/index.js", "run_command", 1, ""}

	// small servers come to less than 5 MB with their dependencies.
	small = []server{everything, taskmanager, commands}

	catalogue = append(slices.Clip(small), kubernetes,
		server{"filesystem", "@modelcontextprotocol/server-filesystem", "2026.8.31", "dist/index.js /tmp", "read_file", 14, ""},
		server{"playwright", "@playwright/mcp", "0.0.83", "cli.js --headless", "browser_close", 25, ""},
		server{"context7", "@upstash/context7-mcp", "4.1.1", "dist/index.js", "query-docs", 2, ""},
		server{"antv-chart", "@antv/mcp-server-chart", "0.9.10", "build/index.js", "generate_area_chart", 27, ""},
		server{"gitlab", "@zereight/mcp-gitlab", "2.1.64", "build/index.js", "merge_merge_request", 118, "GITLAB_PERSONAL_ACCESS_TOKEN"},
		server{"postman", "@postman/postman-mcp-server", "2.13.0", "dist/src/index.js", "createCollection", 42, "POSTMAN_API_KEY"})

	releases = []server{
		firecrawl("1.3.0", "dist/src"), firecrawl("1.11.0", "dist"), firecrawl("2.0.2", "dist"), firecrawl("3.1.13", "dist"),
		firecrawl("3.5.2", "dist"), firecrawl("3.11.0", "dist"), firecrawl("3.20.0", "dist"), firecrawl("3.26.0", "dist"),
	}
)

func firecrawl(version, folder string) server {
	return server{name: "firecrawl", pkg: "firecrawl-mcp", version: version, script: folder + "/index.js", tool: "firecrawl_scrape"}
}

func (s server) id() string { return s.name + "-" + s.version }

// ref is the image in the registry, as a command line spells it.
func (s server) ref() string { return "$HOST/" + s.name + ":" + s.version }

// archive is the image as docker save writes it, relative to the working folder.
func (s server) archive() string { return s.id() + ".tar" }

// source is the path of the entry point, without its first slash.
func (s server) source() string { return "app/" + strings.Fields(s.script)[0] }

// The scripts make layers: each fills the folder $ROOT, and calls pack with a name.
const (
	prelude = `TMP=$(mktemp -d); ROOT=$TMP/root; trap 'rm -rf $TMP' EXIT; umask 022; mkdir -p $ROOT "$0"
		pack() {
			(cd $ROOT; tar -c --sort=name --mtime=@0 --numeric-owner --exclude=conda-meta *) | gzip -n > "$0/$1.tar.gz"
			rm -rf $ROOT; mkdir $ROOT
		}
		`
	baseScript = `mmdebstrap --variant=minbase --dpkgopt=path-exclude=/usr/share/{doc,info,locale,man}/\* bookworm - | tar -x --exclude=./dev -C $ROOT
		pack debian
		micromamba create -y --no-pyc --always-copy --override-channels -c conda-forge -p $ROOT/usr/local --relocate-prefix /usr/local nodejs=22
		pack node`
	// A global install keeps a package's dependencies beneath it.
	serverScript = `npm install -g --ignore-scripts --no-audit --no-fund --prefix $TMP $2@$3
		mkdir $ROOT/app; mv $TMP/lib/node_modules/$2/node_modules $ROOT/app; pack $1-dependencies
		mv $TMP/lib/node_modules/$2 $ROOT/app; pack $1`
)

func runScript(ctx context.Context, script string, args ...string) error {
	return quietly(ctx, "bash", append([]string{"-euo", "pipefail", "-c", prelude + script, filepath.Join(*dir, "layers")}, args...)...)
}

func layoutDir() string { return filepath.Join(*dir, "layout") }

// buildImages packs each server above Debian and Node.js, with the history that
// the official images have.
func buildImages(ctx context.Context) error {
	if err := remember("layers-base", func() error { return runScript(ctx, baseScript) }); err != nil {
		return err
	}
	base := sync.OnceValues(func() ([]ocitest.Layer, error) {
		debian, debianErr := readLayer("debian")
		node, nodeErr := readLayer("node")
		return []ocitest.Layer{
			debian.By("# debian.sh --arch 'amd64' out/ 'bookworm' '@0'", `CMD ["bash"]`, "ENV NODE_VERSION=22"),
			node.By("RUN /bin/sh -c install node # buildkit", `CMD ["node"]`),
		}, errors.Join(debianErr, nodeErr)
	})
	servers := slices.Concat(catalogue, releases)
	for _, s := range servers {
		if err := remember("layers-"+s.id(), func() error { return runScript(ctx, serverScript, s.id(), s.pkg, s.version) }); err != nil {
			return err
		}
	}
	return remember("layout", func() error {
		layout := ocitest.NewLayoutAt(layoutDir())
		for _, s := range servers {
			layers, baseErr := base()
			dependencies, dependenciesErr := readLayer(s.id() + "-dependencies")
			code, codeErr := readLayer(s.id())
			if err := errors.Join(baseErr, dependenciesErr, codeErr); err != nil {
				return err
			}
			layout.Tag(s.id(), layout.Image(ocitest.Image{
				Config: v1.ImageConfig{Entrypoint: strings.Fields("node " + s.script), WorkingDir: "/app", Env: []string{"PATH=/usr/local/bin:/usr/bin:/bin"}},
				Layers: append(slices.Clip(layers), dependencies.By("RUN npm ci --omit=dev # buildkit"), code.By("COPY . /app # buildkit")),
			}))
		}
		return nil
	})
}

func readLayer(name string) (ocitest.Layer, error) {
	blob, err := os.ReadFile(filepath.Join(*dir, "layers", name+".tar.gz"))
	if err != nil {
		return ocitest.Layer{}, err
	}
	inflater, err := gzip.NewReader(bytes.NewReader(blob))
	if err != nil {
		return ocitest.Layer{}, err
	}
	archive, err := io.ReadAll(inflater)
	return ocitest.Layer{Tar: archive, Blob: blob, MediaType: v1.MediaTypeImageLayerGzip}, err
}

// publish pushes every image to the registry, and saves the small ones as archives.
func publish(ctx context.Context, host string) error {
	var errs []error
	copyTo := func(name string, s server, args ...string) {
		errs = append(errs, remember(name, func() error {
			return quietly(ctx, "skopeo", append([]string{"--insecure-policy", "copy", "oci:" + layoutDir() + ":" + s.id()}, args...)...)
		}))
	}
	for _, s := range slices.Concat(catalogue, releases) {
		copyTo("pushed-"+s.id(), s, "--preserve-digests", "--dest-tls-verify=false", fmt.Sprintf("docker://%s/%s:%s", host, s.name, s.version))
	}
	for _, s := range small {
		copyTo("archive-"+s.id(), s, fmt.Sprintf("docker-archive:%s:%s:%s", filepath.Join(*dir, s.archive()), s.name, s.version))
	}
	return errors.Join(errs...)
}
