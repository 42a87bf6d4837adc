// Command demo writes testdata/demo, the OCI layout that the README and the
// tests read. It holds eight tags of Fieldnotes, a fictional server. The images
// have its source but no Node.js, so they can be read and not run.
//
// Run it with go generate ./cmd/internal/demo.
package main

//go:generate go run . ../../../testdata/demo

import (
	"embed"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/template"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread/ocitest"
)

// app holds the server's files as templates of a [release].
//
//go:embed app
var app embed.FS

type release struct {
	Tag, Version, Built string
}

var releases = []release{
	{"0.4.0", "0.4.0", "2026-02-03"},
	{"0.4.1", "0.4.1", "2026-02-17"},
	{"0.4.2", "0.4.2", "2026-03-10"},
	{"0.5.0", "0.5.0", "2026-04-21"},
	{"0.6.0", "0.6.0", "2026-06-02"},
	{"0.7.0", "0.7.0", "2026-07-14"},
	{"0.8.0", "0.8.0", "2026-09-08"},
	{"latest", "0.8.0", "2026-09-22"},
}

// Since reports whether the release is that version or a later one.
func (r release) Since(version string) bool {
	return r.Version >= version
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: demo DIR")
	}
	dir := os.Args[1]
	if err := os.RemoveAll(filepath.Join(dir, v1.ImageBlobsDir)); err != nil {
		log.Fatal(err)
	}
	if err := write(dir); err != nil {
		log.Fatal(err)
	}
}

func write(dir string) error {
	layout := ocitest.NewLayoutAt(dir)
	for _, r := range releases {
		files, err := r.files()
		if err != nil {
			return err
		}
		built, err := time.Parse(time.DateOnly, r.Built)
		if err != nil {
			return err
		}
		var images []v1.Descriptor
		for _, arch := range []string{"amd64", "arm64"} {
			images = append(images, layout.Image(ocitest.Image{
				Platform: "linux/" + arch,
				Created:  built,
				Config:   r.config(),
				Layers:   []ocitest.Layer{base(arch), ocitest.Files(files).By("COPY . /app")},
			}))
		}
		layout.Tag(r.Tag, layout.Index(images...))
	}
	return nil
}

func (r release) config() v1.ImageConfig {
	return v1.ImageConfig{
		User:       "node",
		WorkingDir: "/app",
		Env:        []string{"PATH=/usr/local/bin:/usr/bin:/bin", "NODE_ENV=production"},
		Entrypoint: []string{"node", "src/server.js"},
		Labels: map[string]string{
			v1.AnnotationTitle:                    "Fieldnotes",
			v1.AnnotationVersion:                  r.Version,
			v1.AnnotationSource:                   "https://example.org/fieldnotes",
			"io.modelcontextprotocol.server.name": "org.example/fieldnotes",
		},
	}
}

func base(arch string) ocitest.Layer {
	return ocitest.Files(map[string]string{
		"etc/os-release": fmt.Sprintf("ID=demo\nPRETTY_NAME=\"Demo Linux (%s)\"\n", arch),
		"etc/passwd":     "root:x:0:0::/root:/bin/sh\nnode:x:1000:1000::/home/node:/bin/sh\n",
		"etc/group":      "root:x:0:\nnode:x:1000:\n",
	}).By("ADD rootfs.tar /", `CMD ["node"]`)
}

// files leaves out a file whose template gives nothing for this release.
func (r release) files() (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(app, "app", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := template.ParseFS(app, name)
		if err != nil {
			return err
		}
		var text strings.Builder
		if err := source.Execute(&text, r); err != nil {
			return err
		}
		if strings.TrimSpace(text.String()) != "" {
			files[strings.TrimSuffix(name, ".tmpl")] = text.String()
		}
		return nil
	})
	return files, err
}
