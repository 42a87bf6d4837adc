package changes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/compare"
)

func TestMarkdownFitsInAComment(t *testing.T) {
	for _, count := range []int{100, 5000} {
		server := func(prefix string) *roster.Roster {
			r := roster.New(roster.Live)
			r.Status = roster.Complete
			for i := range count {
				r.Tools = append(r.Tools, roster.Tool{Name: fmt.Sprint(prefix, i), Description: strings.Repeat(prefix+" <*> ", 500)})
			}
			return r
		}
		d := &compare.Diff{Verdict: compare.Changed, Difference: roster.Diff(server("old"), server("new")), New: compare.Side{Digest: "sha256:abc"}}
		read := &compare.Reading{Reading: roster.Live, Assumptions: []string{"it had no network"}}
		d.Platforms = []*compare.PlatformDiff{{Difference: d.Difference, OldReading: read, NewReading: read}}

		var out strings.Builder
		if err := (Report{d, compare.OnBreaking}).Markdown(markdown.NewPrinter(&out)); err != nil {
			t.Fatal(err)
		}
		text := out.String()
		if len(text) >= 65_536 || strings.Count(text, "<details>") != strings.Count(text, "</details>") {
			t.Errorf("%d tools give %d bytes, or leave a fold open", count, len(text))
		}
		for _, want := range []string{fmt.Sprint(count, " breaking changes"), "`old0` was removed", "**added** `new0`", "did not fit", "sha256:abc", "it had no network"} {
			if !strings.Contains(text, want) {
				t.Errorf("%d tools: it lacks %q", count, want)
			}
		}
	}
}
