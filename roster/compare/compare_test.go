package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/roster"
)

func TestSortTags(t *testing.T) {
	want := strings.Fields(`0.9.0 v0.10.0 1.0.0-alpha 1.0.0-rc2 1.0.0-rc10 1.0.0 1.0.0.1 1.0.9 1.0 1.2.0 1.11.0 1
		2026.12.31 2027.01.05 99999999999999999999999.0.0 3fa9c1 edge pr-9 pr-10 stable latest`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		tags := slices.Clone(want)
		random.Shuffle(len(tags), func(i, j int) { tags[i], tags[j] = tags[j], tags[i] })
		SortTags(tags)
		if diff := cmp.Diff(want, tags); diff != "" {
			t.Fatal(diff)
		}
	}
}

// tableOf takes rows as "TAG DIGEST STATUS TOOL...".
func tableOf(rows ...string) *Table {
	t := &Table{}
	for _, text := range rows {
		fields := strings.Fields(text)
		r := roster.New(roster.Live)
		r.Image.ManifestDigest, r.Status = fields[1], roster.Status(fields[2])
		for _, name := range fields[3:] {
			r.Tools = append(r.Tools, roster.Tool{Name: name})
		}
		t.Rows = append(t.Rows, &Row{Tag: fields[0], Roster: r, alias: len(keyOf(fields[0]).numbers) < 3})
	}
	t.step()
	t.findDrops()
	return t
}

func TestDrops(t *testing.T) {
	for name, test := range map[string]struct {
		rows []string
		want []Drop
	}{
		"and back":          {[]string{"1.0.0 d1 complete a b", "1.1.0 d2 complete a", "1.2.0 d3 complete a b"}, []Drop{{"b", "1.1.0", "1.2.0"}}},
		"partial":           {[]string{"1.0.0 d1 complete a b", "1.1.0 d2 partial a"}, []Drop{}},
		"across a partial":  {[]string{"1.0.0 d1 complete a b", "1.1.0 d2 partial a", "1.2.0 d3 complete a"}, []Drop{{"b", "1.2.0", ""}}},
		"across an absent":  {[]string{"1.0.0 d1 complete a b", "1.1.0 d2 absent", "1.2.0 d3 complete a"}, []Drop{{"b", "1.2.0", ""}}},
		"a rollback":        {[]string{"1.0.0 d1 complete a", "1.1.0 d2 complete a b", "1.1.1 d1 complete a"}, []Drop{{"b", "1.1.1", ""}}},
		"a name for an old": {[]string{"1.0.0 d1 complete a", "1.1.0 d2 complete a b", "stable d1 complete a"}, []Drop{}},
	} {
		if diff := cmp.Diff(test.want, tableOf(test.rows...).Dropped); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestMatrixKnowsOnlyWhatRostersProve(t *testing.T) {
	got := fmt.Sprint(tableOf("1.0.0 d1 complete a", "1.1.0 d2 partial b", "1.2.0 d3 absent").Matrix())
	if want := "[{a [{listed false false} {unknown false false} {unknown false false}]} {b [{missing false false} {listed false false} {unknown false false}]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnInsertedLayerIsOneChange(t *testing.T) {
	before := []roster.Layer{{Digest: "base"}, {Digest: "deps"}, {Digest: "app"}}
	after := []roster.Layer{{Digest: "base"}, {Digest: "extra"}, {Digest: "deps"}, {Digest: "app2"}}
	want := []LayerChange{{New: &Layer{Number: 2, Digest: "extra"}}, {&Layer{Number: 3, Digest: "app"}, &Layer{Number: 4, Digest: "app2"}}}
	if diff := cmp.Diff(want, diffLayers(before, after)); diff != "" {
		t.Error(diff)
	}
}
