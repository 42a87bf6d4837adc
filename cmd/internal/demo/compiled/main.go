// Command compiled writes an OCI layout that holds Tally, a fictional server with
// no source to read. Its binary is too large to keep beside the rest of the demo.
//
//	go run ./cmd/internal/demo/compiled tally
//	rollcall tools oci:tally --env TALLY_TOKEN=dummy
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread/ocitest"
)

const serverPackage = "github.com/rollcall/rollcall/cmd/internal/demo/compiled/server"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: compiled DIR")
	}
	program, err := build()
	if err != nil {
		log.Fatal(err)
	}
	layout := ocitest.NewLayoutAt(os.Args[1])
	layout.Tag("1.0.0", layout.Image(ocitest.Image{
		Config: v1.ImageConfig{Entrypoint: []string{"/tally"}, User: "65532"},
		Layers: []ocitest.Layer{ocitest.Tar(ocitest.Executable("tally", string(program))).By("COPY tally /")},
	}))
}

func build() ([]byte, error) {
	dir, err := os.MkdirTemp("", "")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "tally")
	compiler := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, serverPackage)
	compiler.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH=amd64")
	if out, err := compiler.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return os.ReadFile(program)
}
