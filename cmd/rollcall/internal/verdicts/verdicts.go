// Package verdicts shows what verify found, as text, Markdown or SARIF.
package verdicts

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim"
	"github.com/rollcall/rollcall/roster/verify"
)

// outcomes are in the order that they are shown.
var outcomes = []claim.Outcome{claim.False, verify.Error, claim.Unknown, claim.Holds, claim.Skipped}

func rank(r verify.Result) int { return slices.Index(outcomes, r.Outcome) }

// summary returns "1 false, 3 hold".
func summary(report *verify.Report) string {
	if report.Empty {
		return "nothing to check"
	}
	var parts []string
	if len(report.Fixed) > 0 {
		parts = append(parts, fmt.Sprint(len(report.Fixed), " fixed"))
	}
	plurals := map[claim.Outcome]claim.Outcome{verify.Error: "errors", claim.Holds: "hold"}
	for _, outcome := range outcomes {
		switch n := report.Counts[outcome]; {
		case n == 1:
			parts = append(parts, fmt.Sprint("1 ", outcome))
		case n > 1:
			parts = append(parts, fmt.Sprint(n, " ", cmp.Or(plurals[outcome], outcome)))
		}
	}
	return strings.Join(parts, ", ")
}

// A layout is the results of a run in the order that a reader wants them.
type layout struct {
	// long says that there are too many records to show each in full. Those that
	// hold then have a line each, and are not in groups.
	long    bool
	groups  []*group
	holding []*group
	skipped []verify.Result
}

// A group is the results of one reading of an image, or of none.
type group struct {
	results []verify.Result
}

func layOut(report *verify.Report) layout {
	const mostInFull = 5
	records := map[any]bool{}
	for _, r := range report.Results {
		if r.Path != "" {
			records[recordOf(r)] = true
		}
	}
	l := layout{long: len(records) > mostInFull}
	type key struct {
		image  [3]string
		launch string
		record any
	}
	index := map[key]*group{}
	for _, r := range foldAlike(report.Results) {
		k, list := key{image: [3]string{r.Image.Reference, r.Image.Platform, r.Image.ManifestDigest}, launch: r.Launch.String()}, &l.groups
		switch {
		case l.long && r.Outcome == claim.Skipped:
			l.skipped = append(l.skipped, r)
			continue
		case l.long && r.Outcome == claim.Holds:
			k.record, list = recordOf(r), &l.holding
		}
		if index[k] == nil {
			index[k] = &group{}
			*list = append(*list, index[k])
		}
		index[k].results = append(index[k].results, r)
	}
	slices.SortStableFunc(l.groups, func(a, b *group) int { return a.rank() - b.rank() })
	return l
}

func recordOf(r verify.Result) any {
	if r.Record() != nil {
		return r.Record()
	}
	return r.Path + "\x00" + r.Server
}

func (g *group) rank() int {
	return rank(slices.MinFunc(g.results, func(a, b verify.Result) int { return rank(a) - rank(b) }))
}

func (g *group) image() roster.Image { return g.results[0].Image }

// mostLimits is how many gaps or assumptions a group shows.
const mostLimits = 5

// A fact says how an image was read, or what limits the answer.
type fact struct{ label, text string }

// facts holds no more than that many gaps, and as many assumptions.
func (g *group) facts(most int) []fact {
	var facts []fact
	add := func(label, text string) {
		if text != "" {
			facts = append(facts, fact{label, text})
		}
	}
	r := g.results[max(0, slices.IndexFunc(g.results, func(r verify.Result) bool { return r.Claim != nil && r.Claim.Kind != claim.Name }))]
	add("launch", r.Launch.String())
	if r.Reading != roster.Static {
		add("reading", string(r.Reading))
	}
	var gaps []string
	for _, gap := range r.Gaps {
		gaps = append(gaps, strings.TrimPrefix(term.Place(gap.Path, gap.Line)+": "+gap.Reason, ": "))
	}
	addSome := func(label string, texts []string) {
		for _, text := range texts[:min(len(texts), most)] {
			add(label, text)
		}
		if len(texts) > most {
			facts[len(facts)-1].text += fmt.Sprintf(" (and %d more, which --format json has)", len(texts)-most)
		}
	}
	addSome("gap", gaps)
	addSome("assumed", r.Assumptions)
	return facts
}

// line says all that a group of holding claims comes to.
func (g *group) line() string {
	var claims []string
	differing := 0
	for _, r := range g.results {
		claims, differing = append(claims, cmp.Or(r.Claimed, r.Reason)), differing+len(r.Differences)
	}
	parts := []string{strings.Join(claims, ", ")}
	if differing > 0 {
		parts = append(parts, term.Count(differing, "stale detail")+", which --strict shows")
	}
	for _, f := range g.facts(1) {
		parts = append(parts, f.label+" "+strings.Join(strings.Fields(f.text), " "))
	}
	return strings.Join(parts, "; ")
}

// shortImage names the bytes in a line.
func (g *group) shortImage() string {
	image := g.image()
	if image.ManifestDigest == "" {
		return image.Reference
	}
	return fmt.Sprintf("%s (%s)", image.Reference, term.ShortDigest(image.ManifestDigest))
}

// foldAlike makes one result of the many that were skipped for one reason, or that
// failed with one registry.
func foldAlike(results []verify.Result) []verify.Result {
	causeOf := func(r verify.Result) (cause string, few int) {
		if down, ok := errors.AsType[*ociread.UnavailableError](r.Err); ok && r.Outcome == verify.Error {
			return down.Error(), 1
		}
		if r.Outcome == claim.Skipped {
			return cmp.Or(r.Reason, "the image has "+r.Found), 3
		}
		return "", len(results)
	}
	names := map[string][]string{}
	for _, r := range results {
		cause, _ := causeOf(r)
		names[cause] = append(names[cause], cmp.Or(r.Server, r.Path, r.Image.Reference))
	}
	var folded []verify.Result
	done := map[string]bool{}
	for _, r := range results {
		switch cause, few := causeOf(r); {
		case len(names[cause]) <= few:
			folded = append(folded, r)
		case !done[cause]:
			done[cause] = true
			folded = append(folded, verify.Result{
				Verdict: claim.Verdict{Outcome: r.Outcome}, Path: term.Count(len(names[cause]), "record"),
				Reason: cause + ": " + changes.Some(names[cause], 8), Hint: r.Hint,
			})
		}
	}
	return folded
}

// place says where the claim is made.
func place(r verify.Result) string {
	if r.Claim != nil {
		return claimPlace(*r.Claim)
	}
	if r.Format == verify.SignatureFormat {
		return "signature"
	}
	return term.Place(r.Path, r.Line)
}

func claimPlace(c claim.Claim) string {
	return cmp.Or(c.Origin, term.Place(c.Path, c.Line))
}

// title is the place of the claim, and whose record it is in.
func title(r verify.Result) string {
	if r.Server == "" || r.Format == claim.Readme {
		return place(r)
	}
	return fmt.Sprintf("%s (%s)", place(r), r.Server)
}

// sentence says what is claimed and what was found.
func sentence(r verify.Result) string {
	switch {
	case r.Claim == nil && r.Claimed == "":
		return r.Reason
	case r.Claim == nil:
		return r.Claimed + ": " + r.Reason
	}
	found := r.Found
	switch {
	case r.Stale:
		found += "; it defines some otherwise"
	case r.Matches == "list":
		found += "; it counts the record's own list"
	case r.Matches == "all":
		found += "; it counts the optional ones"
	case r.Matches == "default" && strings.Contains(found, "optional"):
		found += "; it counts the default ones"
	}
	return fmt.Sprintf("claims %s; the image has %s", claimWords(*r.Claim), found)
}

// claimWords says what is claimed, and in which words if those say more.
func claimWords(c claim.Claim) string {
	if c.Quote == "" || strings.EqualFold(c.Quote, c.String()) {
		return c.String()
	}
	return fmt.Sprintf("%s (%q)", c, c.Quote)
}

func field(name string, texts ...string) []changes.Field {
	if text := strings.Join(texts, ", "); text != "" {
		return []changes.Field{{Name: name, Words: []roster.Span{{Text: text}}}}
	}
	return nil
}

// names lists the tools on which a claim and the image differ.
func names(r verify.Result) []changes.Field {
	return slices.Concat(
		field("missing from the image", r.Missing...),
		field("not found, but the image may have more tools than were read", r.Unconfirmed...),
		field("not on by default", r.Off...),
		field("extra in the image", r.Extra...),
		field("definitions that could not be read", r.Uncompared...),
	)
}

// details holds all that is said beneath a result's sentence.
func details(r verify.Result) []changes.Field {
	fields := names(r)
	for _, d := range r.Differences {
		name := fmt.Sprintf("%s of %s, from the claim to the image", d.Field, d.Tool)
		if !r.Stale {
			name = "note: " + name
		}
		fields = append(fields, changes.Fields(roster.Change{Field: name, Kind: roster.Edit, Old: cmp.Or(d.Claimed, "(none)"), New: cmp.Or(d.Found, "(none)")})...)
	}
	fields = append(fields, field("not fixed", r.NotFixed)...)
	for _, note := range r.Notes {
		fields = append(fields, field("note", note)...)
	}
	return append(fields, field("hint", r.Hint)...)
}

func changeTitle(c claim.Change) string {
	return title(verify.Result{Path: c.Path, Line: c.Line, Server: c.Server})
}

func changeDetails(c claim.Change) []changes.Field {
	var count []changes.Field
	if c.New != "" {
		count = changes.Fields(roster.Change{Field: "count", Kind: roster.Edit, Old: c.Old, New: c.New})
	}
	return slices.Concat(count, field("removed", c.Removed...), field("added", c.Added...), field("reworded", c.Reworded...))
}
