package differential

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Past this depth a rule takes its first alternative, which must not recurse.
const maxDepth = 6

var (
	reference = regexp.MustCompile(`‹[^›]+›`)
	detail    = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)
)

// A Grammar holds the alternatives of each rule. In an alternative:
//
//	‹rule›     is expanded, with its further lines indented like the current one
//	‹#›        is a number that only this use of the alternative has
//	⏎          starts a new line
//	«old¦new»  is a detail that [Runtime.Changes] may change, and otherwise old
type Grammar map[string][]string

// LoadGrammar reads a txtar archive with a file for each rule and a line for each
// alternative.
func LoadGrammar(t testing.TB, name string) Grammar {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	g := Grammar{}
	for _, rule := range archive.Files {
		g[rule.Name] = strings.FieldsFunc(string(rule.Data), func(c rune) bool { return c == '\n' || c == '\r' })
	}
	return g
}

type generator struct {
	Grammar
	*rand.Rand
	uses int
}

func (g *generator) expand(rule string, depth int) string {
	alternatives := g.Grammar[rule]
	if len(alternatives) == 0 {
		panic("the grammar has no rule " + rule)
	}
	text := alternatives[0]
	if depth < maxDepth {
		text = alternatives[g.IntN(len(alternatives))]
	}
	g.uses++
	lines := strings.Split(strings.ReplaceAll(text, "‹#›", strconv.Itoa(g.uses)), "⏎")
	for i, line := range lines {
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		lines[i] = reference.ReplaceAllStringFunc(line, func(name string) string {
			return strings.ReplaceAll(g.expand(strings.Trim(name, "‹›"), depth+1), "\n", "\n"+indent)
		})
	}
	return strings.Join(lines, "\n")
}

// sides returns text as it is, and with one of its details changed.
func (g *generator) sides(text string) (old, changed string) {
	changed = text
	if all := detail.FindAllStringSubmatchIndex(text, -1); len(all) > 0 {
		at := all[g.IntN(len(all))]
		changed = text[:at[0]] + text[at[4]:at[5]] + text[at[1]:]
	}
	return detail.ReplaceAllString(text, "$1"), detail.ReplaceAllString(changed, "$1")
}
