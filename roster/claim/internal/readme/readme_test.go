package readme

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/roster/internal/document"
)

// read takes ' for a backtick, which a raw string cannot hold.
func read(t *testing.T, text string) *Page {
	t.Helper()
	page, err := Read("# Acme\n\n" + strings.ReplaceAll(text, "'", "`"))
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestTools(t *testing.T) {
	const table = "| Tool | Does |\n|-|-|\n| 'get_a' | Gets |\n| 'put_a' | Puts |\n\n"
	const list = "- 'get_a': Gets an a.\n- 'put_a': Puts an a.\n\n"
	for name, test := range map[string]struct{ text, want string }{
		"table":               {"## Tools\n" + table, "get_a put_a"},
		"tools as the title":  {"# Available tools\n" + list, "get_a put_a"},
		"second column":       {"## Tools\n| Area | Name |\n|-|-|\n| **Core** | 'get_a' |\n", "get_a"},
		"plain cells":         {"## Tools\n| Tool | Does |\n|-|-|\n| get\\_a | Gets |\n| ping | Pings |\n", "get_a ping"},
		"bold bullets":        {"## 🔧 Acme tools\n1. **get_a** - Gets\n   - 'page_id': a parameter\n2. **search** - Finds\n", "get_a search"},
		"plain bullets":       {"## Tools\n- get_a: Gets an a\n- search: Finds an a\n", "get_a search"},
		"nested categories":   {"## Tools\n- Reading\n  - 'get_a'\n- Writing: 'put_a', 'put_b'\n", "get_a put_a put_b"},
		"headings":            {"## Tools\n### 1. get_a\n- 'page_id': x\n### 'put_a(id)'\n| Name | Type |\n|-|-|\n| 'page_id' | x |\n", "get_a put_a"},
		"bracketed headings":  {"## Tools\n### Get an A ('get_a')\n- 'page_id': x\n", "get_a"},
		"labels":              {"## Tools\n**get_a**\n\n- 'page_id': x\n\n**put_a** - Puts\n", "get_a put_a"},
		"details":             {"## Tools\n<details><summary>core</summary>\n\n" + list + "</details>\n", "get_a put_a"},
		"announced":           {"The server provides these tools:\n\n" + list, "get_a put_a"},
		"categories":          {"## Note tools\n" + list + "## Release tools\n- 'get_b': Gets a b.\n", "get_a put_a get_b"},
		"beside prompts":      {"## Tools\n" + list + "### Prompts\n- 'sum_up': x\n## Settings\n- 'log_level': x\n", "get_a put_a"},
		"beside settings":     {"## Tools\n" + table + "| Variable | Default |\n|-|-|\n| 'log_level' | x |\n", "get_a put_a"},
		"beside groups":       {"## Tools\n" + table + "### Tool groups\n- 'readonly': Only reads a.\n", "get_a put_a"},
		"beside an unchecked": {"## Tools\n" + list + "<!--\n- 'old_a': x\n-->\n", "get_a put_a"},

		"registered":      {"## Registered Tools\n| Category | Tools |\n|-|-|\n| Reading | 'get_a', 'get_b' |\n", "get_a get_b"},
		"under its name":  {strings.Repeat("Use Big MCP Pro. ", 3) + "\n## API\nBig MCP Pro Tools:\n\n" + table, "get_a put_a"},
		"beside features": {"## Tools\n" + list + "## Features\n- Reads pages, feeds and more\n", "get_a put_a"},
		"counted series":  {"## MCP\n2 tools available: 'get_a', 'put_a'.", "get_a put_a"},

		"a category like a label": {"## Tools\n### Notes\n" + list + "### Custom fields\n| Tool |\n|-|\n| 'get_b' |\n", "get_a put_a get_b"},

		"an unclear label":   {"## Tools\n### Notes\n" + list + "### Custom fields\n- 'get_b': Gets a b.\n", "some: get_a put_a"},
		"of one feature":     {"## Search\n### Tools\n" + list, "some: get_a put_a"},
		"unnamed categories": {"## Tools\n### Notes\n" + list + "### Trading\n- Orders\n- Prices\n- Bots\n", "some: get_a put_a"},
		"key tools":          {"## Key tools\n" + table, "some: get_a put_a"},
		"and more":           {"## Tools\n" + list + "…and many more.\n", "some: get_a put_a"},
		"listed elsewhere":   {"## Tools\n" + list + "See the docs for the full list.\n", "some: get_a put_a"},
		"a larger count":     {"The server has 9 tools.\n## Tools\n" + list, "some: get_a put_a"},
		"a wildcard":         {"## Tools\n" + strings.TrimSpace(table) + "\n| 'admin_*' | Rest |\n", "some: get_a put_a"},
		"one category":       {"## Admin tools\n" + list, "some: get_a put_a"},
		"features":           {"## Features\n- 'get_a': Gets.\n- 'list_a': Lists.\n", "some: get_a list_a"},
		"deprecated":         {"## Tools\n" + list + "### Deprecated\n- 'old_a': x\n", "some: get_a put_a"},
		"HTML":               {"## Tools\n" + list + "<table><tr><td>get_b</td></tr></table>\n", "some: get_a put_a"},

		"settings":  {"## Tool configuration\n| Name | Default |\n|-|-|\n| 'max_rows' | 5 |\n", ""},
		"variables": {"## Tools\n- 'ACME_KEY': the key\n- 'config.json': the file\n", ""},
		"prose":     {"## Tools\n- **Real-time** search\n- **GitHub**: sync\n- 'list' tools append items\n", ""},
		"changelog": {"## Changelog\n### New tools\n" + table, ""},
		"roadmap":   {"## Tools\n- [ ] 'get_a'\n- ~~put_a~~\n", ""},
		"code":      {"## Tools\n'''\n- get_a\n'''\n", ""},
	} {
		page := read(t, test.text)
		got := strings.Join(page.Tools, " ")
		if page.Partial {
			got = "some: " + got
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestCounts(t *testing.T) {
	for text, want := range map[string]string{
		"A gateway\nwith twelve governed MCP tools.":                   "12 at 4",
		"<p align=center>\n<b>81</b> MCP tools</p>":                    "81 at 4",
		"## MCP\n3 tools available.":                                   "3 at 4",
		"## Why use it?\nIt provides 30+ tools.":                       "30 at 4",
		"## Tools (14)\n## Setup\nIt provides 14 tools. Pick 3 tools.": "14 at 3, 14 at 5",
		"## Tools (64)": "64 at 3",
		"## Features\n- **74 tools** in all areas":                           "74 at 4",
		"## Tools\n### Notes (4 tools)\n### Tags\n**9 tools total**":         "9 at 6",
		"## Tools\n### Notes\nThe server has 4 tools.\n### Tags":             "",
		"## Features\n- 9 tools for notes\n- 3 tools for sharing":            "",
		"## Changelog\n### 1.1\nThe server has 3 tools.":                     "",
		"## v0.5.0\nAdds 3 tools. The server now has 12 tools.":              "",
		"## Slim mode\nThe server has 9 tools.":                              "",
		"| Setting | Default |\n|-|-|\n| Limit | 40 tools |":                 "",
		"'''\nThe server has 9 tools.\n'''\n<!-- The server has 8 tools -->": "",
	} {
		var got []string
		for _, c := range read(t, text).Counts {
			got = append(got, fmt.Sprint(c.N, " at ", c.Line))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, text := range []string{strings.Repeat("a\n", maxSize), strings.Repeat(">", 1000) + "a", strings.Repeat("- ", 1000) + "a", strings.Repeat("[a](", 100_000)} {
		if _, err := Read(text); !errors.Is(err, document.ErrLimit) {
			t.Errorf("%.10q…: got %v", text, err)
		}
	}
}
