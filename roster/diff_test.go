package roster_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/roster"
)

// readRoster returns a complete static roster with the given JSON fields. Its
// tools have no annotations or parameters unless the fields give some.
func readRoster(t *testing.T, fields string) *roster.Roster {
	t.Helper()
	r := roster.New(roster.Static)
	r.Status, r.OptionalComplete = roster.Complete, true
	if err := json.Unmarshal([]byte("{"+fields+"}"), r); err != nil {
		t.Fatal(err)
	}
	for _, tools := range [][]roster.Tool{r.Tools, r.OptionalTools, r.PossibleTools} {
		for i := range tools {
			if tools[i].Annotations == nil {
				tools[i].Annotations = map[string]any{}
			}
			if tools[i].Parameters == nil && tools[i].Knows(roster.PartSchema) {
				tools[i].Parameters = []string{}
			}
		}
	}
	return r
}

func summarize(d *roster.Difference) (lines []string) {
	for _, name := range d.Added {
		lines = append(lines, "+"+name)
	}
	for _, name := range d.Removed {
		lines = append(lines, "-"+name)
	}
	for _, tool := range d.Changed {
		for _, c := range tool.Changes {
			lines = append(lines, fmt.Sprintf("%s: %s %s", tool.Name, c.Field, c.Kind))
		}
	}
	if d.Instructions != nil {
		lines = append(lines, "instructions "+string(d.Instructions.Kind))
	}
	for _, doubt := range d.Unknown {
		lines = append(lines, strings.TrimSpace("?"+doubt.Tool+" "+string(doubt.Part)))
	}
	return lines
}

func TestDiff(t *testing.T) {
	const live = `"reading":"live","optionalComplete":false,`
	const emulated = `"reading":"emulated","optionalComplete":false,`
	for _, test := range []struct {
		name, before, after string
		want                []string
	}{
		{"order and place do not count",
			`"tools":[{"name":"a","source":{"line":1}},{"name":"b"}]`,
			`"tools":[{"name":"b"},{"name":"a","source":{"line":9}}]`, nil},
		{"default and optional tools come and go",
			`"tools":[{"name":"a"}],"optionalTools":[{"name":"b","when":"B"}]`,
			`"tools":[{"name":"c"}],"optionalTools":[{"name":"d","when":"D"}]`,
			[]string{"+c", "+d", "-a", "-b"}},
		{"a move and a new condition",
			`"tools":[{"name":"a"}],"optionalTools":[{"name":"b","when":"B"}]`,
			`"tools":[],"optionalTools":[{"name":"a","when":"A"},{"name":"b","when":"C"}]`,
			[]string{"a: listed changed", "b: listed changed"}},
		{"every part of a definition",
			`"server":{"instructions":"Be brief."},"tools":[{"name":"a","description":"x","annotations":{"readOnlyHint":true},
			  "declaredSchema":{"required":["p"],"properties":{"p":{"description":"x"},"q":{}}}}]`,
			`"tools":[{"name":"a","title":"A","description":"y","annotations":{"readOnlyHint":false},
			  "declaredSchema":{"required":["r"],"properties":{"p":{"description":"y","default":null},"r":{}}}}]`,
			[]string{"a: title added", "a: description changed", "a: parameters.p.default added", "a: parameters.p.description changed",
				"a: parameters.q removed", "a: parameters.r added", "a: schema.required changed", "a: annotations.readOnlyHint changed", "instructions removed"}},
		{"required has no order",
			`"tools":[{"name":"a","declaredSchema":{"required":["p","q"]}}]`,
			`"tools":[{"name":"a","declaredSchema":{"required":["q","p"]}}]`, nil},
		{"a fingerprint is not trusted",
			`"tools":[{"name":"a","description":"x","fingerprint":"sha256:0"}]`,
			`"tools":[{"name":"a","description":"y","fingerprint":"sha256:0"}]`, []string{"a: description changed"}},
		{"a second definition of a name",
			live + `"tools":[{"name":"a"},{"name":"b"},{"name":"b"}]`,
			live + `"tools":[{"name":"a"},{"name":"a"},{"name":"b"},{"name":"b","description":"x"}]`,
			[]string{"a: definition 2 added", "b: definition 2: description added"}},
		{"whatever else a server sends",
			live + `"tools":[{"name":"a","outputSchema":{"type":"object"}}]`,
			live + `"tools":[{"name":"a","outputSchema":{"type":"array"},"_meta":{}}]`,
			[]string{"a: served._meta added", "a: served.outputSchema.type changed"}},
		{"unread parts are never unchanged",
			`"server":{"unread":["instructions"]},"tools":[{"name":"a","unread":["description","schema","annotations"]}]`,
			`"tools":[{"name":"a","description":"x","unread":["schema"]}]`,
			[]string{"? instructions", "?a description", "?a schema", "?a annotations"}},
		{"a partly read schema proves what both have",
			`"tools":[{"name":"a","unread":["schema"],"declaredSchema":{"properties":{"p":{"description":"x"}}}}]`,
			`"tools":[{"name":"a","declaredSchema":{"properties":{"p":{"description":"y","type":"string"},"q":{}}}}]`,
			[]string{"a: parameters.p.description changed", "?a schema"}},
		{"a partial roster proves additions only",
			`"tools":[{"name":"a"},{"name":"m"}]`,
			`"status":"partial","tools":[{"name":"b"}],"possibleTools":[{"name":"c"}],"optionalTools":[{"name":"m","when":"M"}]`,
			[]string{"+b", "?", "?a", "?c", "?m"}},
		{"optional tools that were not all read",
			`"tools":[],"optionalTools":[{"name":"a","when":"A"}]`,
			`"tools":[],"optionalComplete":false`, []string{"?", "?a"}},
		{"absent is not empty", `"tools":[{"name":"a"}]`, `"status":"absent"`, []string{"?"}},
		{"empty is not absent", `"tools":[{"name":"a"}]`, `"tools":[]`, []string{"-a"}},
		{"static and live agree in what both know",
			`"tools":[{"name":"a","parameters":["p"],"declaredSchema":{"properties":{"p":{"type":"int","description":"x"}}}}],"optionalTools":[{"name":"b","when":"B"}]`,
			live + `"tools":[{"name":"a","parameters":["p"],"inputSchema":{"type":"object","properties":{"p":{"type":"integer","description":"x"}}}}]`, nil},
		{"static and live differ",
			`"tools":[{"name":"a","parameters":["p"],"declaredSchema":{"properties":{"p":{"description":"x"}}}}]`,
			live + `"tools":[{"name":"a","parameters":["p","q"],"inputSchema":{"properties":{"p":{"description":"y"},"q":{}}}},{"name":"b"}]`,
			[]string{"+b", "a: parameters.p.description changed", "a: parameters.q added"}},
		{"emulated and live are compared in full",
			emulated + `"tools":[{"name":"a","inputSchema":{"properties":{"p":{"type":"string"}}}}],"optionalTools":[{"name":"b","when":"B"}]`,
			live + `"tools":[{"name":"a","inputSchema":{"properties":{"p":{"type":"number"}}}}]`, []string{"a: parameters.p.type changed"}},
		{"what is served settles what source could not",
			emulated + `"server":{"libraries":{"zod":"3"}},"tools":[{"name":"a"}],"optionalTools":[{"name":"b","when":"B","unread":["schema"]}]`,
			emulated + `"server":{"libraries":{"zod":"4"}},"tools":[{"name":"a"}],"optionalTools":[{"name":"b","when":"B","unread":["schema"]}]`, nil},
		{"but not an optional tool that seems to have changed",
			emulated + `"tools":[],"optionalTools":[{"name":"a","when":"A","unread":["schema"]}]`,
			emulated + `"tools":[],"optionalTools":[{"name":"a","when":"A"},{"name":"b","when":"B"}]`, []string{"?a schema", "?b"}},
		{"another library may serve the source otherwise",
			`"server":{"libraries":{"zod":"3"}},"tools":[]`, `"server":{"libraries":{"zod":"4"}},"tools":[]`, []string{"? schema"}},
		{"source declares other fields too",
			`"tools":[{"name":"a","outputSchema":{"description":"x"},"unread":["extra"]}]`,
			`"tools":[{"name":"a","outputSchema":{"description":"y"},"icons":[]}]`,
			[]string{"a: served.outputSchema.description changed", "?a extra"}},
		{"a union is compared option by option, or else whole",
			`"tools":[{"name":"a","declaredSchema":{"properties":{"p":{"anyOf":[{"maxLength":1},{}]},"q":{"description":"x","anyOf":[{}]}}}}]`,
			`"tools":[{"name":"a","declaredSchema":{"properties":{"p":{"anyOf":[{"maxLength":2},{}]},"q":{"description":"y","type":"null"}}}}]`,
			[]string{"a: parameters.p.anyOf.0.maxLength changed", "a: parameters.q changed", "a: parameters.q.description changed"}},
		{"another scheme is not drift",
			`"scheme":"1","tools":[{"name":"a","declaredSchema":{"properties":{"p":{"type":"int"}}}}]`,
			`"scheme":"2","tools":[{"name":"a","declaredSchema":{"properties":{"p":{"type":"integer"}}}}]`, []string{"? schema"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			before, after := readRoster(t, test.before), readRoster(t, test.after)
			d := roster.Diff(before, after)
			if diff := cmp.Diff(test.want, summarize(d)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if d.Same() != (test.want == nil) {
				t.Errorf("Same() = %v", d.Same())
			}
			back := roster.Diff(after, before)
			if !cmp.Equal(back.Added, d.Removed) || !cmp.Equal(back.Lost(), d.Gained()) || len(back.Changed) != len(d.Changed) || len(back.Unknown) != len(d.Unknown) {
				t.Errorf("the reverse comparison gives %q", summarize(back))
			}
		})
	}
}

func TestBreaking(t *testing.T) {
	d := roster.Diff(readRoster(t, `"tools":[
		{"name":"gone"}, {"name":"old_name","description":"Reads."}, {"name":"off"},
		{"name":"narrower","declaredSchema":{"properties":{"p":{"enum":[1,2]},"q":{}}}},
		{"name":"wider","declaredSchema":{"properties":{"p":{"enum":[1]}},"required":["p"]}},
		{"name":"unread","parameters":["p","q"],"unread":["schema"]},
		{"name":"result","outputSchema":{"properties":{"n":{"type":"integer"}}}}, {"name":"unshaped","outputSchema":{}},
		{"name":"task"}],"optionalTools":[{"name":"on","when":"A"}]`,
	), readRoster(t, `"tools":[
		{"name":"new_name","description":"Reads."}, {"name":"on"},
		{"name":"narrower","declaredSchema":{"properties":{"p":{"enum":[1]}},"required":["p"]}},
		{"name":"wider","description":"Now.","declaredSchema":{"properties":{"p":{"enum":[1,2]},"q":{}}},"outputSchema":{}},
		{"name":"unread","parameters":["p"],"unread":["schema"]},
		{"name":"result","outputSchema":{"properties":{"n":{"type":"number"}}}}, {"name":"unshaped"},
		{"name":"task","execution":{"taskSupport":"required"}}],"optionalTools":[{"name":"off","when":"A"}]`))
	want := []roster.Break{
		{Tool: "gone", Field: "listed", Reason: "was removed"},
		{Tool: "narrower", Field: "parameters.p", Reason: "is now required"},
		{Tool: "narrower", Field: "parameters.p", Reason: "no longer accepts 2"},
		{Tool: "narrower", Field: "parameters.q", Reason: "was removed"},
		{Tool: "off", Field: "listed", Reason: "is now listed only when A"},
		{Tool: "old_name", Field: "listed", Reason: "was renamed to new_name"},
		{Tool: "result", Field: "output.n", Reason: "may now hold fractions"},
		{Tool: "task", Field: "execution.taskSupport", Reason: "is now required"},
		{Tool: "unread", Field: "parameters.q", Reason: "was removed"},
		{Tool: "unshaped", Field: "output", Reason: "no longer has a schema"},
	}
	if diff := cmp.Diff(want, d.Breaking); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestGainedAndLost(t *testing.T) {
	d := roster.Diff(
		readRoster(t, `"tools":[{"name":"gone"},{"name":"off"}],"optionalTools":[{"name":"on","when":"A"}]`),
		readRoster(t, `"tools":[{"name":"on"},{"name":"new"}],"optionalTools":[{"name":"off","when":"A"},{"name":"extra"}]`))
	if got := fmt.Sprint(d.Gained(), d.Lost()); got != "[new on] [gone off]" {
		t.Errorf("gained and lost %s", got)
	}
}

func TestDiffWordsKeepsBothTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"read", "a", "file", " ", " ", "\n", ".", "é", "\u200b", "\xff"}
	text := func() string {
		var b strings.Builder
		for range random.IntN(400) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 500 {
		before, after := text(), text()
		var was, is strings.Builder
		for _, span := range roster.DiffWords(before, after) {
			if span.Kind != roster.Addition {
				was.WriteString(span.Text)
			}
			if span.Kind != roster.Removal {
				is.WriteString(span.Text)
			}
		}
		if was.String() != before || is.String() != after {
			t.Fatalf("the spans of %q and %q join to %q and %q", before, after, &was, &is)
		}
	}
}

func ExampleDiff() {
	before, after := roster.New(roster.Live), roster.New(roster.Live)
	before.Status, after.Status = roster.Complete, roster.Complete
	before.Tools = []roster.Tool{{Name: "read_note", Description: "Read one note."}}
	after.Tools = []roster.Tool{{Name: "read_note", Description: "Read every note."}, {Name: "erase_note"}}

	d := roster.Diff(before, after)
	fmt.Println("added:", d.Added)
	for _, change := range d.Changed[0].Changes {
		fmt.Printf("%s: %q\n", change.Field, roster.DiffWords(change.Old.(string), change.New.(string)))
	}
	// Output:
	// added: [erase_note]
	// description: [{"" "Read "} {"removed" "one"} {"added" "every"} {"" " note."}]
}

func BenchmarkDiff(b *testing.B) {
	for _, count := range []int{500, 5000} {
		build := func(word string) *roster.Roster {
			r := roster.New(roster.Live)
			r.Status = roster.Complete
			for i := range count {
				r.Tools = append(r.Tools, roster.Tool{Name: fmt.Sprint("tool_", i), Description: word,
					InputSchema: map[string]any{"properties": map[string]any{"path": map[string]any{"description": word}}}})
			}
			return r
		}
		before, after := build("one"), build("two")
		b.Run(fmt.Sprint(count, " tools"), func(b *testing.B) {
			for b.Loop() {
				roster.Diff(before, after)
			}
		})
	}
}

func BenchmarkDiffWords(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		before, after := strings.Repeat("read the note ", count), strings.Repeat("read a note ", count)
		b.Run(fmt.Sprint(3*count, " words"), func(b *testing.B) {
			for b.Loop() {
				roster.DiffWords(before, after)
			}
		})
	}
}
