package readme

import (
	"strings"
	"testing"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim/internal/prose"
)

// Each page loses old_x, and gains put_note.
func TestRelist(t *testing.T) {
	added := []*roster.Tool{{Name: "put_note", Description: "Puts [a](b) note.\n\nMore.", Parameters: []string{"id"}}}
	const puts = `Puts \[a\](b) note.`
	for name, test := range map[string]struct{ text, want string }{
		"bullets": {"- **get_a** - Gets\n- **old_x** - Old\n  - 'id': a parameter\n\nEnd", "- **get_a** - Gets\n- **put_note** - " + puts + "\n\nEnd"},
		"numbers": {"1. 'old_x'\n2. 'get_a'", "2. 'get_a'\n3. 'put_note'"},
		"sorted":  {"- get_a\n- old_x\n- set_a\n", "- get_a\n- put_note\n- set_a\n"},
		"links":   {"- ['get_a'](#get_a): Gets\n- ['old_x'](#old_x): Old\n", "- ['get_a'](#get_a): Gets\n- 'put_note': " + puts + "\n"},
		"headings": {
			"### old_x\n\nOld.\n\n'''\ncode\n'''\n\n### get_a\n\nGets.\n\n## License\n",
			"### get_a\n\nGets.\n\n### put_note\n\n" + puts + "\n\n## License\n",
		},
		"labels": {"**old_x** - Old\n\n- 'id': x\n\n**get_a** - Gets\n", "**get_a** - Gets\n\n**put_note** - " + puts + "\n"},
		"series": {"'get_a', 'old_x' and 'set_a'\n", "'get_a', 'set_a' and 'put_note'\n"},
		"aligned table": {
			"| Tool         | Parameters | Access |\n|-|-|-|\n| get\\_a       |            | read   |\n| old\\_x       |            | read   |\n",
			"| Tool         | Parameters | Access |\n|-|-|-|\n| get\\_a       |            | read   |\n| put\\_note    | 'id'       |        |\n",
		},
		"a category that fits": {
			"| Kind | Tools |\n|-|-|\n| Notes | 'get_note', 'old_x' |\n| Tags | 'get_tag' |\n",
			"| Kind | Tools |\n|-|-|\n| Notes | 'get_note', 'put_note' |\n| Tags | 'get_tag' |\n",
		},
		"no category that fits": {
			"| Kind | Tools |\n|-|-|\n| Reading | 'get_note', 'list_notes' |\n| Writing | 'old_x', 'burn_note' |\n",
			"| Kind | Tools |\n|-|-|\n| Reading | 'get_note', 'list_notes' |\n| Writing | 'burn_note' |\n| Other | 'put_note' |\n",
		},
		"side by side": {
			"| Jira | Wiki |\n|-|-|\n| 'get_a' - Gets | 'old_x' - Old |\n| 'add_a' - Adds | 'set_b' - Sets |\n",
			"| Jira | Wiki |\n|-|-|\n| 'get_a' - Gets | |\n| 'add_a' - Adds | 'set_b' - Sets |\n|  | 'put_note' |\n",
		},
		"a table and details": {
			"| Tool |\n|-|\n| 'old_x' |\n| 'get_a' |\n\n## Tool details\n\n<details>\n<summary><code>old_x</code></summary>\n\nOld.\n\n</details>\n\nEnd\n",
			"| Tool |\n|-|\n| 'get_a' |\n| 'put_note' |\n\n## Tool details\n\nEnd\n",
		},
		"no section that fits": {
			"### Reading\n\n- 'get_a'\n- 'old_x'\n\n### Tags\n\n- 'tag_a'\n\n## License\n",
			"### Reading\n\n- 'get_a'\n\n### Tags\n\n- 'tag_a'\n\n### More tools\n\n- 'put_note'\n\n## License\n",
		},
	} {
		page := read(t, "## Tools\n\n"+test.text)
		edits, err := page.Relist([]string{"old_x"}, added)
		text, _ := prose.Apply(page.source, edits)
		if _, got, _ := strings.Cut(strings.ReplaceAll(text, "`", "'"), "## Tools\n\n"); got != test.want || err != nil {
			t.Errorf("%s: %v\ngot  %q\nwant %q", name, err, got, test.want)
		}
	}
}

func TestRelistRefusesANameThatIsMarkup(t *testing.T) {
	if _, err := read(t, "## Tools\n- 'get_a'\n").Relist(nil, []*roster.Tool{{Name: "a_b` <img>"}}); err == nil {
		t.Error("it was written")
	}
}

func TestRecount(t *testing.T) {
	for text, want := range map[string]string{
		"A server &amp; more, with *twelve* MCP tools.": "A server &amp; more, with *twenty-one* MCP tools.",
		"<p>&nbsp;<b>FORTY TWO</b> MCP tools</p>":       "<p>&nbsp;<b>TWENTY-ONE</b> MCP tools</p>",
		"The server has a single tool.":                 "The server has twenty-one tools.",
		"## Available tools (12 tools)":                 "## Available tools (21 tools)",
	} {
		page := read(t, text)
		rewrite, err := page.Counts[0].Rewrite(21)
		if got, _ := prose.Apply(page.source, rewrite.Edits); !strings.HasSuffix(got, "\n"+want) || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func FuzzRelist(f *testing.F) {
	f.Add("## Tools (2)\n| Tool | Does |\n|-|-|\n| `get_a` | x |\n| `old_x` | y |")
	f.Add("## Tools\n### A\n1. **get_a**: x\n   - y\n### B\n- C: `old_x`, `set_a`\n")
	f.Add("## Tools\n<details><summary>old_x</summary>\n\nx\n</details>\n\n### get_a\n\n**set_a**\n")
	f.Add("# Tools\n<details>old_x</summary>x\n")
	f.Fuzz(func(t *testing.T, text string) {
		page, err := Read(text)
		if err != nil {
			return
		}
		for _, c := range page.Counts {
			if rewrite, err := c.Rewrite(1); err == nil {
				if _, ok := prose.Apply(text, rewrite.Edits); !ok {
					t.Errorf("the edits of %q overlap", c.Quote)
				}
			}
		}
		if page.Tools != nil {
			_, _ = page.Relist(page.Tools[:1], []*roster.Tool{{Name: "put_note", Description: "Puts."}}) // it proves its own result
		}
	})
}
