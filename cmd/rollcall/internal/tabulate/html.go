package tabulate

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // the page's parts
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/compare"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// HTML writes one page that needs no other file. Its policy lets it run only
// its own script, and load nothing.
func HTML(w io.Writer, t *compare.Table) error {
	page, err := template.New("").Funcs(template.FuncMap{
		"line":   plain.Line,
		"text":   plain.Text,
		"short":  term.ShortDigest,
		"sign":   changes.Sign,
		"cells":  cells,
		"count":  count,
		"items":  items,
		"remark": remark,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	// A checkout may have CRLF, which a browser drops before it hashes.
	style, script := strings.ReplaceAll(pageStyle, "\r", ""), strings.ReplaceAll(pageScript, "\r", "")
	tools, instructions := histories(t)
	out := bufio.NewWriter(w)
	err = page.Execute(out, map[string]any{
		"Policy": fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'", hash(style), hash(script)),
		"Style":  template.CSS(style), "Script": template.JS(script),
		"Title": title(t), "Notes": notes(t),
		"Rows": pageRows(t), "Chart": newChart(t), "Tools": tools, "Instructions": instructions,
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

type pageRow struct {
	Row         *compare.Row
	Layer, Size string
}

func pageRows(t *compare.Table) []pageRow {
	rows := make([]pageRow, len(t.Rows))
	for i, row := range t.Rows {
		rows[i].Row = row
		rows[i].Layer, rows[i].Size = layer(row)
	}
	return rows
}

// cells holds no text from an image. A template is slow at the many cells of a
// large matrix.
func cells(line compare.Line) template.HTML {
	var html strings.Builder
	for _, cell := range line.Cells {
		class := state(cell)
		if cell.Breaks {
			class += " breaking"
		}
		html.WriteString(`<td class="` + class + `">` + symbol(cell) + `</td>`)
	}
	return template.HTML(html.String())
}

// A history is a tool's first definition, and each change to it.
type history struct {
	compare.Line
	Events []event
}

type event struct {
	Tag, Remark string
	// Kind is empty where a tool is first seen, but not known to be new.
	Kind   roster.ChangeKind
	Breaks []string
	Fields []changes.Field
}

func histories(t *compare.Table) (tools []history, instructions []event) {
	events := map[string][]event{} // the instructions are under ""
	for _, row := range t.Rows {
		if row.Difference != nil {
			breaks := map[string][]string{}
			for _, broken := range row.Breaking {
				breaks[broken.Tool] = append(breaks[broken.Tool], changes.Break(broken))
			}
			for _, entry := range changes.Entries(row.Difference, changes.Full) {
				events[entry.Tool] = append(events[entry.Tool], event{row.Tag, entry.Remark, entry.Kind, breaks[entry.Tool], entry.Fields})
			}
		}
		for _, tool := range slices.Concat(row.Tools, row.OptionalTools, row.PossibleTools) {
			if events[tool.Name] == nil {
				events[tool.Name] = []event{{Tag: row.Tag, Remark: term.Place(tool.Source.Path, tool.Source.Line), Fields: changes.Definition(tool, changes.Full)}}
			}
		}
	}
	for _, line := range t.Matrix() {
		tools = append(tools, history{line, events[line.Tool]})
	}
	return tools, events[""]
}

// A chart is a bar for each row, in the units of its SVG.
type chart struct {
	Width, Height, Base, BarWidth int
	Bars                          []bar
}

type bar struct {
	Row                  *compare.Row
	X, Y, Height, Middle int
	Label                string
}

func newChart(t *compare.Table) chart {
	const top, tallest, labels, margin, longestLabel = 20, 130, 80, 40, 14
	pitch := max(26, min(72, 960/max(1, len(t.Rows))))
	c := chart{Width: margin + pitch*len(t.Rows), Height: top + tallest + labels, Base: top + tallest, BarWidth: pitch * 2 / 3}
	most := 1
	for _, row := range t.Rows {
		most = max(most, len(row.Tools))
	}
	for i, row := range t.Rows {
		height, x, label := tallest*len(row.Tools)/most, margin+i*pitch, []rune(plain.Line(row.Tag))
		if len(label) > longestLabel {
			label = append([]rune("…"), label[len(label)-longestLabel+1:]...)
		}
		c.Bars = append(c.Bars, bar{row, x, c.Base - height, height, x + c.BarWidth/2, string(label)})
	}
	return c
}
