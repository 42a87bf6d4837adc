package js_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/roster"
)

// TestValues evaluates each line of testdata/values, which is an expression or
// the body of an async function. The indented line below it is the JSON of what
// Node and the real packages make of it, or ? if the reader must not claim to know.
func TestValues(t *testing.T) {
	eachValue(t, func(place, code, want string) {
		t.Run(place, func(t *testing.T) {
			if got := valueOf(t, code); got != want {
				t.Errorf("%s\n got %s\nwant %s", code, got, want)
			}
		})
	})
}

func FuzzJavaScript(f *testing.F) {
	// Without fuzzing, the seeds would only repeat [TestValues].
	if flag.Lookup("test.fuzz").Value.String() != "" {
		eachValue(f, func(_, code, _ string) { f.Add(script(code)) })
	}
	f.Fuzz(func(t *testing.T, source string) { runBriefly(t, files{"index.js": source}, 100_000) })
}

func eachValue(t testing.TB, do func(place, code, want string)) {
	names, _ := filepath.Glob("testdata/values/*.txt")
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
		for i, line := range lines {
			if want, ok := strings.CutPrefix(line, "\t"); ok {
				do(fmt.Sprintf("%s:%d", filepath.Base(name), i), lines[i-1], want)
			}
		}
	}
}

func script(code string) string {
	if !strings.HasPrefix(code, "{") {
		code = "(" + code + ")"
	}
	return `const z3 = require("zod/v3"), z4 = require("zod/v4");
		(async () => ` + code + `)().then(value => serve([JSON.stringify([value]).slice(1, -1)]));` + serve
}

func valueOf(t *testing.T, code string) string {
	r := read(t, files{"index.js": script(code)}, "node", "index.js")
	if r.Status != roster.Complete || len(r.Tools[0].Unread) > 0 {
		return "?"
	}
	return r.Tools[0].Description
}
