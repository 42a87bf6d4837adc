package document

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

type edit func(f *File, root *Node) error

// items makes the list at "t" hold the values. An int stands for the item that
// has that index.
func items(values ...any) edit {
	return func(f *File, root *Node) error {
		list, values := root, slices.Clone(values)
		if root.Is(Map) {
			list = root.Get("t")
		}
		for i, value := range values {
			if index, ok := value.(int); ok {
				values[i] = list.Items()[index]
			}
		}
		return f.SetItems(list, values)
	}
}

func update(changes ...Member) edit {
	return func(f *File, root *Node) error { return f.Update(root.Get("t"), changes) }
}

func retext(old, words string) edit {
	return func(f *File, root *Node) error {
		at := strings.LastIndex(root.Get("t").Text(), old)
		return f.SetText(root.Get("t"), at, at+len(old), words)
	}
}

var (
	tool  = Object{{"name", "c"}, {"in", []string{"x"}}}
	edits = []struct {
		text string
		edit edit
		want string
	}{
		{`{"t": ["a", "b"]}`, items(1, "c"), `{"t": ["b", "c"]}`},
		{`{"t":["a","b"]}`, items("c", 0, "d", 1), `{"t":["c","a","d","b"]}`},
		{`{"t": [ "a", "b" ]}`, items(0), `{"t": [ "a" ]}`},
		{`{"t": [ "a" ]}`, items("\u202e\n\U000e0041"), `{"t": [ "\u202e\n\udb40\udc41" ]}`},
		{"[\n\t\"a\", // é, a\n\t// of b\n\t\"b\"\n]", items(0, "c"), "[\n\t\"a\", // é, a\n\t\"c\"\n\t// of b\n]"},
		{"[\n \"a\", /* , */\n \"b\",\n]", items(1, "c"), "[\n /* , */\n \"b\",\n \"c\",\n]"},
		{"[\n \"a\",\n \"b\"\n]", items(), "[]"},
		{"[\n\t{\n\t\t\"name\": \"a\"\n\t}\n]", items(0, tool), "[\n\t{\n\t\t\"name\": \"a\"\n\t},\n\t{\n\t\t\"name\": \"c\",\n\t\t\"in\": [\n\t\t\t\"x\"\n\t\t]\n\t}\n]"},
		{"{\n  \"t\": []\n}", items("a"), "{\n  \"t\": [\n    \"a\"\n  ]\n}"},
		{"{\"t\": {\n  \"a\": 1,\n  \"b\": 2\n}}", update(Member{"a", "x"}, Member{"b", Remove}, Member{"c", true}), "{\"t\": {\n  \"a\": \"x\",\n  \"c\": true\n}}"},

		{"t:\n- a # first\n# of b\n- b\nu: 1", items(1, "no"), "t:\n# first\n# of b\n- b\n- \"no\"\nu: 1"},
		{"t:\n  - 'é'\n  - 'b'", items("c", 0), "t:\n  - 'c'\n  - 'é'"},
		{"- a\n- b\n", items(1), "- b\n"},
		{"- a\n", items("b", 0), "- b\n- a\n"},
		{"t:\n  - name: a\n    d: |\n      x\n\n      # y\n\nu: 1\n", items(0, tool), "t:\n  - name: a\n    d: |\n      x\n\n      # y\n  - name: c\n    in:\n      - x\n\nu: 1\n"},
		{"t:\n  - {name: a}\n", items(tool), "t:\n  - {name: c, in: [x]}\n"},
		{"t:\n  - a\nu: 1\n", items(), "t: []\nu: 1\n"},
		{"t: # none\n- a\n", items(), "t: # none\n []\n"},
		{"t: []\n", items("a"), "t:\n  - a\n"},
		{"t: &unused [a, \"b\"] # two\n", items(0, "c, d"), "t: &unused [a, \"c, d\"] # two\n"},
		{"b: &b {a: 1}\nt:\n  <<: *b\n  c:\n  d: [x]\n", update(Member{"a", 2}, Member{"c", "z"}, Member{"d", Remove}), "b: &b {a: 1}\nt:\n  <<: *b\n  c: z\n  a: 2\n"},
		{"t: >- # 9\n  9 and\n  9 tools\n", retext("9", "12"), "t: >- # 9\n  9 and\n  12 tools\n"},
		{`{"t": "\u00e9 9 tools"}`, retext("9", "12"), `{"t": "\u00e9 12 tools"}`},

		{"t = ['a', 'b'] # two\n", items(1, "c"), "t = ['b', 'c'] # two\n"},
		{"t = [\n  [\"a\"], # one\n  { b = 1 },\n]\n", items(0, tool), "t = [\n  [\"a\"], # one\n  { name = \"c\", in = [\"x\"] },\n]\n"},
		{"n = 1\n\n[[t]]\nname = \"a\"\n[t.u]\nv = 1\n\n[[t]]\nname = \"b\"\n\n[w]\n", items(1, tool), "n = 1\n\n[[t]]\nname = \"b\"\n\n[[t]]\nname = \"c\"\nin = [\"x\"]\n\n[w]\n"},
		{"[t]\na = 1 # one\nb = 2\n[t.u]\n", update(Member{"b", Remove}, Member{"c d", []string{"x"}}), "[t]\na = 1 # one\n\"c d\" = [\"x\"]\n[t.u]\n"},
		{"[t]\n[u]\n", update(Member{"a", 1}), "[t]\na = 1\n[u]\n"},

		// These cannot be made safely.
		{"u: &u [a]\nt: *u\n", items("b"), ""},
		{"t: &t [a]\nu: *t\n", items("b"), ""},
		{"t: [&a a]\nu: *a\n", items(), ""},
		{"t.a = 1\n", update(Member{"b", 1}), ""},
		{"t: forty\n  two tools\n", retext("forty two", "nine"), ""},
		{`{"t": {"a": 1, "b": 1, "a": 2}}`, update(Member{"a", Remove}), ""},
		{"t: [a] # caf\xe9\n", items(), ""},
	}
)

func apply(data string, change edit) (string, error) {
	f, err := NewFile("file", []byte(data))
	if err != nil {
		return "", err
	}
	root, err := f.Parse()
	if err != nil {
		return "", err
	}
	if err := change(f, root); err != nil {
		return "", err
	}
	changed, err := f.Bytes()
	return string(changed), err
}

func TestEditsKeepEveryOtherByte(t *testing.T) {
	forms := map[string]func(string) string{
		"plain": func(text string) string { return text },
		"BOM":   func(text string) string { return "\ufeff" + text },
		"UTF-16 and CRLF": func(text string) string {
			data, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return data
		},
	}
	for _, test := range edits {
		if test.want == "" {
			if got, err := apply(test.text, test.edit); !errors.Is(err, ErrUnsafe) {
				t.Errorf("%q: got %q, %v", test.text, got, err)
			}
			continue
		}
		for name, form := range forms {
			if got, err := apply(form(test.text), test.edit); got != form(test.want) {
				t.Errorf("%q, %s: %v\ngot  %q\nwant %q", test.text, name, err, got, form(test.want))
				break
			}
		}
	}
	if got, _ := apply("t:\n- a\r\n- b\r\n- c\n", items(0, "d", 2)); got != "t:\n- a\r\n- d\r\n- c\n" {
		t.Errorf("mixed line ends: got %q", got)
	}
}

// randomEdit changes one list of a tree, and reports nothing if it has none.
func randomEdit(random *rand.Rand) edit {
	return func(f *File, node *Node) error {
		for !node.Is(List) {
			children := node.children()
			if len(children) == 0 {
				return nil
			}
			node = children[random.IntN(len(children))]
		}
		values := []any{tool}
		for _, item := range node.Items() {
			if random.IntN(2) == 0 {
				values = append(values, item)
			}
			if random.IntN(3) == 0 {
				values = append(values, Object{{"k", "a: #'\"\\"}})
			}
		}
		return f.SetItems(node, values[random.IntN(2):])
	}
}

// Bytes proves each result, so it is enough that none is refused.
func TestRandomEditsSucceed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, test := range edits {
		for i := 0; i < 50 && test.want != "" && !strings.ContainsAny(test.text, "*") && !strings.Contains(test.text, "[[t"); i++ {
			if _, err := apply(test.want, randomEdit(random)); err != nil {
				t.Fatalf("%q: %v", test.want, err)
			}
		}
	}
}

func FuzzEdit(f *testing.F) {
	for _, test := range edits {
		f.Add(test.text, uint64(1))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		if _, err := apply(text, func(*File, *Node) error { return nil }); err != nil {
			return
		}
		if _, err := apply(text, randomEdit(rand.New(rand.NewPCG(seed, 0)))); err != nil && !errors.Is(err, ErrUnsafe) {
			t.Error(err)
		}
	})
}

func TestSave(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links and modes")
	}
	folder := t.TempDir()
	target, link := filepath.Join(folder, "target"), filepath.Join(folder, "link")
	if err := errors.Join(os.WriteFile(target, []byte("old"), 0o600), os.Symlink(target, link)); err != nil {
		t.Fatal(err)
	}
	first, _ := Open(link)
	second, _ := Open(link)
	first.Splice(0, 3, "new")
	second.Splice(0, 3, "late")
	if err := first.Save(); err != nil {
		t.Fatal(err)
	}
	if err := second.Save(); err == nil || !strings.Contains(err.Error(), "changed since") {
		t.Errorf("a stale save: got %v", err)
	}
	data, _ := os.ReadFile(target)
	info, _ := os.Stat(target)
	entries, _ := os.ReadDir(folder)
	if string(data) != "new" || info.Mode() != 0o600 || len(entries) != 2 {
		t.Errorf("got %q, mode %v and %d files", data, info.Mode(), len(entries))
	}
}
