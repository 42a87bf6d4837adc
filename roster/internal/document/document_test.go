package document

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// show prints a tree with each key's line after an @.
func show(n *Node) string {
	var parts []string
	for _, field := range n.Fields() {
		parts = append(parts, fmt.Sprintf("%s@%d=%s", field.Key, field.Line, show(field.Value)))
	}
	for _, item := range n.Items() {
		parts = append(parts, show(item))
	}
	switch n.Kind {
	case Map:
		return "{" + strings.Join(parts, " ") + "}"
	case List:
		return "[" + strings.Join(parts, " ") + "]"
	case String:
		return "'" + n.Text() + "'"
	case Null:
		return "null"
	}
	return n.Text()
}

var samples = []struct{ name, text, want string }{
	{"json", "// [\n{\"a\": [1.0, \"é\\n\", null,],\n/* { */ \"b\": {\"c\": true}} // end", "{a@2=[1.0 'é\n' null] b@3={c@3=true}}"},
	{"json list", `["a"]`, "['a']"},
	{"repeated key", "{\"a\": 1, \"b\": 2,\n\"a\": 3}", "{a@2=3 b@1=2}"},
	{"yaml", "# note\na: [1.10, x, ~]\nb:\n  c: True\n", "{a@2=[1.10 'x' null] b@3={c@4=true}}"},
	{"yaml merge", "a: &a {x: 1, y: 1}\nb: &b {x: 2}\nc:\n  y: 3\n  <<: [*b, *a]\n", "{a@1={x@1=1 y@1=1} b@2={x@2=2} c@3={x@2=2 y@4=3}}"},
	{"yaml stream", "---\na: 1\n---\nb: 2\n---\n", "[{a@2=1} {b@4=2}]"},
	{"toml", "# note\n[s.\"a b\"]\nargs = [\n\"x\", 2]\nenv = {K.L = true}\n[[t]]\nn = 1\n[[t]]\n[t.u]\n", "{s@2={a b@2={args@3=['x' 2] env@5={K@5={L@5=true}}}} t@6=[{n@7=1} {u@9={}}]}"},
	{"empty", "# nothing\n", "null"},
}

func TestParseAsEditorsSave(t *testing.T) {
	for _, sample := range samples {
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample.text)
		for form, data := range map[string]string{
			"plain": sample.text, "BOM": "\ufeff" + sample.text, "UTF-16": utf16,
			"CRLF": strings.ReplaceAll(sample.text, "\n", "\r\n"),
		} {
			text, err := Text([]byte(data))
			if err != nil {
				t.Fatal(err)
			}
			root, err := Parse("file", text)
			if err != nil {
				t.Errorf("%s, %s: %v", sample.name, form, err)
			} else if got := show(root); got != sample.want {
				t.Errorf("%s, %s:\ngot  %s\nwant %s", sample.name, form, got, sample.want)
			}
		}
	}
}

func TestErrorsNeverQuoteTheFile(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"key\": hunter2}":           "line 2, column 8: not valid JSON: a word is not in double quotes",
		`{"key": "C:\hunter2"}`:          "a backslash is written",
		`{"key": "hunter2" "b": 1}`:      "unexpected character after object value",
		`{"key": "hunter2`:               "the file ends inside a value",
		"```json\n{\"hunter2\": 1}\n```": "Markdown fence",
		"key: *hunter2\n":                "names no anchor",
		"a: 1\nkey: hunter2: x\n":        "line 2: not valid YAML",
		"key: &a [*a, hunter2]\n":        "inside its own anchor",
		"[a]\nkey = hunter2\n":           "line 2, column 7: not valid TOML",
		"hunter2 = 1\nhunter2 = 2\n":     "line 2: not valid TOML: a key is defined twice",
		"hunter2 = 1\n[hunter2.more]\n":  "defined twice",
	} {
		_, err := Parse("file", text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	chain := "a0: &a0 []\n"
	for i := 1; i <= MaxDepth; i++ {
		alias := fmt.Sprintf("*a%d,", i-1)
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(alias, 9))
		chain += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, alias)
	}
	for name, text := range map[string]string{
		"deep JSON":       strings.Repeat("[", 1<<20),
		"wide JSON":       "[" + strings.Repeat("0,", MaxValues) + "0]",
		"deep YAML":       "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"deeper YAML":     "a: " + strings.Repeat("[", 1<<20),
		"aliases":         laughs,
		"deep aliases":    chain,
		"aliases of text": "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 100) + "]",
		"deep TOML":       "a = " + strings.Repeat("[", 1<<20),
		"long TOML key":   strings.Repeat("a.", 300) + "a = 1",
	} {
		if _, err := Parse("file", text); !errors.Is(err, ErrLimit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := Text(make([]byte, MaxSize+1)); !errors.Is(err, ErrLimit) {
		t.Errorf("large file: got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := Text(data)
		if err != nil {
			return
		}
		if root, err := Parse("file", text); err == nil && root.Line < 1 {
			t.Errorf("the root is on line %d", root.Line)
		}
	})
}
