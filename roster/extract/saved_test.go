package extract_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
)

func TestKindOf(t *testing.T) {
	for want, sources := range map[extract.Kind][]string{
		extract.Saved:  {"./a.json", "../a.json", "/a.json"},
		extract.Hosted: {"https://example.org/mcp", "HTTP://localhost"},
		extract.Image:  {"a.json", "acme/server", "oci:./layout", "docker://acme/server", ".", ""},
	} {
		for _, source := range sources {
			if got := extract.KindOf(source); got != want {
				t.Errorf("%q is of kind %d, want %d", source, got, want)
			}
		}
	}
}

func TestSavedRosters(t *testing.T) {
	saved := func(arch string) string {
		return `{"format": 1, "reading": "static", "status": "complete",` + "\n" +
			`"image": {"platform": "linux/` + arch + `"}, "tools": [{"name": "on_` + arch + `"}]}`
	}
	one, both := saved("arm64"), saved("arm64")+","+saved("amd64")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(one, "\n", "\r\n"))
	without := func(old, new string) string { return strings.Replace(one, old, new, 1) }
	for _, test := range []struct{ text, platform, want string }{
		{one, "", "[on_arm64]"},
		{one, "aarch64", "[on_arm64]"},
		{one, "linux/amd64", "has no linux/amd64 roster"},
		{"\ufeff" + one, "", "[on_arm64]"},
		{"// reviewed\n" + without("}]", "},]"), "", "[on_arm64]"},
		{utf16, "", "[on_arm64]"},
		{`{"format": 1, "platforms": [` + both + `]}`, "", "[on_amd64]"},
		{"\n[" + both + "]", extract.AllPlatforms, "[on_arm64][on_amd64]"},

		{"", "", "not a saved roster"},
		{"tools 15", "", "not a saved roster"},
		{one[:40], "", "not a saved roster"},
		{strings.Repeat("[", 1<<20), "", "limit"},
		{"[]", "", `no "format"`},
		{"[null]", "", `no "format"`},
		{`{"tools": []}`, "", `no "format"`},
		{without("1", "2"), "", "format 2"},
		{without("static", "guess"), "", `"guess"`},
		{without("complete", "done"), "", `"done"`},
		{without("complete", "absent"), "", `absent, but has "tools"`},
		{without("tools", "tool"), "", `has no "tools"`},
		{without("name", "title"), "", "no name"},
	} {
		path := filepath.Join(t.TempDir(), "saved.json")
		if err := os.WriteFile(path, []byte(test.text), 0o600); err != nil {
			t.Fatal(err)
		}
		rosters, err := newReader(t, extract.Config{}).Rosters(t.Context(), path, test.platform, extract.Options{})
		var got string
		for _, r := range rosters {
			got += fmt.Sprint(roster.Names(r.Tools))
		}
		if got != test.want && (err == nil || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%.60q: got %s, %v; want %s", test.text, got, err, test.want)
		}
	}
}
