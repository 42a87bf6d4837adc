package tabulate

import (
	_ "embed" // the page's parts
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/page"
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

// HTML writes one page that needs no other file.
func HTML(w io.Writer, t *compare.Table) error {
	funcs := template.FuncMap{"short": term.ShortDigest, "sign": changes.Sign, "cells": cells, "count": count, "items": items, "remark": remark}
	tools, instructions := histories(t)
	return page.Page{Body: pageTemplate, Funcs: funcs, Style: pageStyle, Script: pageScript}.Write(w, title(t), map[string]any{
		"Notes": notes(t), "Rows": pageRows(t), "Chart": newChart(t), "Tools": tools, "Instructions": instructions,
	})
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
