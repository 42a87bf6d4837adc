//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread/ocitest"
)

func TestInterruptLeavesNothingBehind(t *testing.T) {
	layout := ocitest.NewLayout(t)
	layer := ocitest.Files(map[string]string{"big": strings.Repeat("data", 4<<20)}).Plain()
	image := layout.Tag("v1", layout.Image(ocitest.Image{Config: v1.ImageConfig{Entrypoint: []string{"/big"}}, Layers: []ocitest.Layer{layer}}))
	stalled := layout.Manifest(image).Layers[0].Digest.String()

	for _, args := range [][]string{{"tools", "--all-layers"}, {"inspect"}, {"ls"}, {"cat", "/big"}, {"cat", "/big", "--no-cache"}} {
		t.Run(strings.Join(args, " "), func(t *testing.T) {
			registry := ocitest.NewRegistry(ocitest.RegistryOptions{})
			defer registry.Close()
			// The body drops halfway, so a second request shows that the first
			// half has been taken in.
			halfway, requests := make(chan struct{}), 0
			reached := sync.OnceFunc(func() { close(halfway) })
			registry.Misbehave(func(request ocitest.Request) ocitest.Fault {
				if request.ID != stalled {
					return ocitest.Fault{}
				}
				if requests++; requests == 1 {
					return ocitest.Fault{Drop: true}
				}
				reached()
				return ocitest.Fault{Hang: true}
			})

			dir := t.TempDir()
			var out strings.Builder
			cmd := exec.CommandContext(t.Context(), "rollcall", slices.Insert(args, 1, registry.Serve("server", layout.Dir)+":v1")...)
			cmd.Env = append(os.Environ(), "ROLLCALL_CACHE="+dir, "TMPDIR="+dir)
			cmd.Stdout, cmd.Stderr = &out, &out
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			go func() {
				<-halfway
				_ = cmd.Process.Signal(os.Interrupt)
			}()
			_ = cmd.Wait()
			if code := cmd.ProcessState.ExitCode(); code != int(exitFailed) || out.String() != "rollcall: interrupted\n" {
				t.Errorf("exit code %d, output %q", code, &out)
			}
			_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
				// A note is a manifest or a config, which was verified in full.
				if err != nil || !entry.IsDir() && filepath.Ext(path) != ".note" {
					t.Errorf("%s is left (%v)", path, err)
				}
				return nil
			})
		})
	}
}
