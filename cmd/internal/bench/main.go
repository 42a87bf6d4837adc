// Bench times rollcall beside crane, regctl and dive, and on generated inputs of
// two sizes. It prints the tables of docs/performance.md.
//
//	go run ./cmd/internal/bench -dir /var/tmp/rollcall-bench
//
// It builds its images from public packages on the first run, and keeps them in
// that folder. It needs Linux; docs/performance.md lists the programs it uses.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
)

var (
	dir       = flag.String("dir", filepath.Join(os.TempDir(), "rollcall-bench"), "keep images in this `folder`")
	binary    = flag.String("rollcall", "", "time this `program` (default: build the checkout)")
	only      = flag.String("only", "", "run the rows whose name, as it is logged, matches this `regexp`")
	onlyBuild = flag.Bool("build", false, "only build the images, which is all that needs a network")
	once      = flag.Bool("once", false, "run each command once, to see that it works")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context) error {
	selected, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	for _, program := range []string{"crane", "regctl", "dive", "skopeo", "curl", "docker-registry", "time"} {
		if _, err := exec.LookPath(program); err != nil {
			return err
		}
	}
	*dir, err = filepath.Abs(*dir)
	if err != nil {
		return err
	}
	if err := errors.Join(buildImages(ctx), buildInputs()); err != nil || *onlyBuild {
		return err
	}
	if *binary == "" {
		*binary = filepath.Join(*dir, "rollcall")
		err = quietly(ctx, "env", "CGO_ENABLED=0", "go", "build", "-o", *binary, "github.com/rollcall/rollcall/cmd/rollcall")
	} else {
		*binary, err = filepath.Abs(*binary)
	}
	if err != nil {
		return err
	}
	// Both go on past a row that fails, and report it at the end.
	return errors.Join(timePeers(ctx, selected), timeGrowth(ctx, selected))
}

// quietly runs a program, and shows its output only if it fails.
func quietly(ctx context.Context, program string, args ...string) error {
	if out, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out[max(0, len(out)-2000):])
	}
	return nil
}

// remember does a piece of work, unless an earlier run finished it.
func remember(name string, work func() error) error {
	done := filepath.Join(*dir, "done", name)
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	log.Print("making ", name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(done), 0o755), work()); err != nil {
		return fmt.Errorf("making %s: %w", name, err)
	}
	return os.WriteFile(done, nil, 0o644)
}
