package claim_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/rollcall/rollcall/roster/claim"
)

// describe returns a line for each record: its name, images and claims.
func describe(records []*claim.Record) string {
	var text strings.Builder
	for _, r := range records {
		parts := []string{string(r.Format) + " " + r.Name}
		for _, image := range r.Images {
			if image.Unusable != "" {
				image.Reference = "(" + image.Reference + ")"
			}
			parts = append(parts, image.Reference)
		}
		for _, c := range r.All() {
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("%d: %s %s", c.Line, c, strings.Join(c.Names, " "))))
		}
		fmt.Fprintln(&text, strings.Join(parts, " | "))
	}
	return text.String()
}

// samples holds files of every format. Each NAME.want says what NAME claims.
func samples(tb testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/formats.txtar")
	if err != nil {
		tb.Fatal(err)
	}
	return archive.Files
}

func writeFiles(t *testing.T, files []txtar.File, save func(string) string) {
	t.Chdir(t.TempDir())
	for _, file := range files {
		err := errors.Join(os.MkdirAll(filepath.Dir(file.Name), 0o777), os.WriteFile(file.Name, []byte(save(string(file.Data))), 0o666))
		if err != nil {
			t.Fatal(err)
		}
	}
}

func load(t *testing.T, path string) *claim.Source {
	t.Helper()
	source, err := claim.Load(filepath.FromSlash(path))
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestFormats(t *testing.T) {
	files := samples(t)
	for name, save := range map[string]func(string) string{
		"clean":        strings.Clone,
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16": func(text string) string {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return text
		},
	} {
		t.Run(name, func(t *testing.T) {
			writeFiles(t, files, save)
			for _, file := range files {
				if path, ok := strings.CutSuffix(file.Name, ".want"); ok {
					if diff := cmp.Diff(string(file.Data), describe(load(t, path).Records)); diff != "" {
						t.Errorf("%s (-want +got):\n%s", path, diff)
					}
				}
			}
		})
	}
}

func TestFormatIsKnownWithoutAName(t *testing.T) {
	for _, file := range samples(t) {
		named, err := claim.Parse(file.Name, file.Data)
		if err != nil || strings.HasSuffix(file.Name, ".want") {
			continue
		}
		unnamed, err := claim.Parse("stdin", file.Data)
		if diff := cmp.Diff(describe(named), describe(unnamed)); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", file.Name, err, diff)
		}
	}
}

func TestRefusals(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		aliases += fmt.Sprintf("a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for _, test := range []struct{ name, text, want string }{
		{"a.json", `{"tools": ["a",`, "not valid JSON"},
		{"a", `{"tools": ["a",`, "not valid JSON"},
		{"a", `["a", "b"`, "not valid JSON"},
		{"a.yaml", "tools: [a\nimage: b", "not valid YAML"},
		{"a", aliases, "aliases"},
		{"a.json", strings.Repeat("[", 1000), "nesting"},
		{"a.json", `{"compilerOptions": {}}`, claim.ErrUnknownFormat.Error()},
		{"a.json", "", claim.ErrUnknownFormat.Error()},
	} {
		if _, err := claim.Parse(test.name, []byte(test.text)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s, %.20q: got %v, want %q", test.name, test.text, err, test.want)
		}
	}
}

func TestAbout(t *testing.T) {
	writeFiles(t, samples(t), strings.Clone)
	for _, test := range []struct{ path, image, want string }{
		{"spec.yaml", "example.org/any/other:1", "clock"},
		{"catalog.yaml", "docker.io/acme/notes:2", "notes"},
		{"catalog.yaml", "acme/other", ""},
		{"list.json", "example.org/notes:2", "org.example/notes-2"},
		{"list.json", "example.org/notes:3", ""},
		{"registry", "acme/notes", "notes"},
		{"project", "example.org/any/other:1", "notes, Notes, org.example/notes"},
	} {
		var names []string
		for _, r := range load(t, test.path).About(test.image) {
			names = append(names, r.Name)
		}
		if got := strings.Join(names, ", "); got != test.want {
			t.Errorf("%s about %s: got %q, want %q", test.path, test.image, got, test.want)
		}
	}
}

func catalogue(entries int) []byte {
	text := []byte("registry:\n")
	for i := range entries {
		text = fmt.Appendf(text, "  s%d:\n    image: example.org/s%d\n    description: A server with %d tools.\n    tools: [{name: a}, {name: b}]\n", i, i, i+2)
	}
	return text
}

func TestEachCountStaysWithItsRecord(t *testing.T) {
	records, err := claim.Parse("catalog.yaml", catalogue(1000))
	if err != nil || len(records) != 1000 {
		t.Fatal(len(records), err)
	}
	for i, r := range records {
		if c := r.Claims[0]; len(r.Claims) != 2 || c.Count != i+2 || c.Line != 4*i+4 {
			t.Fatalf("%s", describe(records[i:i+1]))
		}
	}
}

func BenchmarkCatalogue(b *testing.B) {
	for _, entries := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprint(entries), func(b *testing.B) {
			text := catalogue(entries)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := claim.Parse("catalog.yaml", text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func fuzzFormat(f *testing.F, name string) {
	for _, file := range samples(f) {
		if !strings.HasSuffix(file.Name, ".want") && strings.HasSuffix(file.Name, ".md") == strings.HasSuffix(name, ".md") {
			f.Add(file.Data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		claim.OfImage(map[string]string{"io.docker.server.metadata": string(data), "mcp.tools": string(data)})
		records, _ := claim.Parse(name, data)
		(&claim.Source{Records: records}).About("example.org/notes:1")
		for _, r := range records {
			for _, c := range r.Claims {
				if c.Line < 1 || c.Line > len(data)+1 || c.Count < 0 || c.Kind == claim.List && c.Count != len(c.Names) {
					t.Errorf("%+v", c)
				}
			}
		}
	})
}

func FuzzParse(f *testing.F)  { fuzzFormat(f, "stdin") }
func FuzzReadme(f *testing.F) { fuzzFormat(f, "README.md") }
