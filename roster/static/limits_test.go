package static_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static"
)

func TestBytesAreBounded(t *testing.T) {
	long := &fstest.MapFile{Data: []byte(strings.Repeat(";", 15<<20))}
	for name, c := range map[string]struct{ body, gap string }{
		"long strings":     {`const all = []; for (let i = 0; ; i++) all.push("x".repeat(15e6) + i);`, "memory"},
		"many modules":     {`for (let i = 0; i < 300; i++) await import("./" + i + ".js");`, "memory"},
		"many files":       {`import fs from "fs"; for (let i = 0; i < 300; i++) fs.readFileSync(i + ".js");`, "memory"},
		"a shared text":    {`const description = "x".repeat(15e6); for (let i = 0; i < 500; i++) add("t" + i, { description });`, "definitions are larger"},
		"long comparisons": {`const a = "x".repeat(15e6), b = "x".repeat(15e6); while (a === b);`, "more steps"},
	} {
		t.Run(name, func(t *testing.T) {
			image := serving(c.body).image()
			for i := range 300 {
				image[fmt.Sprintf("app/%d.js", i)] = long
			}
			var most int64
			r, err := static.Read(t.Context(), image, config, static.Options{Reserve: func(total int64) error {
				most = total
				return nil
			}})
			if err != nil {
				t.Fatal(err)
			}
			if r.Status == roster.Complete || !strings.Contains(fmt.Sprint(r.Gaps), c.gap) || most == 0 || most > static.MaxMemory {
				t.Errorf("%s after reserving %d bytes, with the gaps %v", r.Status, most, r.Gaps)
			}
		})
	}
}

func TestCancelWhileRunning(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reserved := 0
	_, err := static.Read(ctx, serving(`for (const all = []; ; ) all.push({});`).image(), config, static.Options{Reserve: func(int64) error {
		reserved++
		cancel()
		return nil
	}})
	if !errors.Is(err, context.Canceled) || reserved != 1 {
		t.Errorf("the error is %v, after %d reservations", err, reserved)
	}
}
