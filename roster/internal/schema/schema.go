// Package schema decides whether a change to a JSON Schema is compatible.
//
// Both schemas are put in disjunctive normal form, and each alternative of the
// one is cut into cases: one for each value that it lists, or else for each
// type. A change is compatible if every case lies within some alternative of
// the other. The proof is sound and incomplete: a keyword that it does not
// understand is a finding, unless both schemas have it alike.
//
// It assumes one thing of callers: they send no property that their schema does
// not name, unless it has additionalProperties or names none. Otherwise no
// optional parameter could ever be added.
package schema

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// The work on a pair of schemas is bounded by their size, since unions multiply.
const (
	baseSteps     = 1 << 14
	stepsPerValue = 200
)

// A Finding is one way in which a change may break a caller.
type Finding struct {
	// Path is "" for the whole value, and else like ".options.formats[]".
	Path string
	// Reason completes a sentence whose subject is the path.
	Reason string
}

// Input reports why an input that before accepts may fail against after. The
// schemas are values as encoding/json decodes them.
func Input(before, after any) []Finding {
	return (&proof{inner: before, outer: after}).run()
}

// Output reports why a reader of what before describes may fail on what after
// does. A new field does no harm, and a missing one does.
func Output(before, after any) []Finding {
	return (&proof{inner: after, outer: before, output: true}).run()
}

// A proof shows that every value of the inner schema is one of the outer.
type proof struct {
	inner, outer any
	output       bool
	// budget is the steps that are left.
	budget int
	// assumed holds the goals in progress, which a recursive schema meets again.
	assumed map[string]bool
}

// A flaw is a step of the proof that fails.
type flaw struct {
	path string
	// One of these is set. values is a type or value that only the inner schema has.
	reason, values string
}

func (p *proof) run() []Finding {
	p.budget = baseSteps + stepsPerValue*(size(p.inner)+size(p.outer))
	p.assumed = map[string]bool{}
	flaws := p.within("", []any{p.inner}, []any{p.outer})
	if p.budget < 0 {
		return []Finding{{Reason: "changed, and is too complex to compare"}}
	}
	var findings []Finding
	seen, lists := map[flaw]bool{}, map[string][]string{}
	for _, f := range flaws {
		if seen[f] {
			continue
		}
		seen[f] = true
		if f.values == "" || lists[f.path] == nil {
			findings = append(findings, Finding{f.path, f.reason})
		}
		if f.values != "" {
			lists[f.path] = append(lists[f.path], f.values)
		}
	}
	for i, f := range findings {
		findings[i].Reason = cmp.Or(f.Reason, p.say("no longer accepts ", "may now hold ")+some(lists[f.Path]))
	}
	return findings
}

// say chooses the words for the direction of the proof.
func (p *proof) say(ofInput, ofOutput string) string {
	if p.output {
		return ofOutput
	}
	return ofInput
}

func (p *proof) spend() bool {
	p.budget--
	return p.budget >= 0
}

func size(value any) int {
	total := 1
	for _, item := range list(value) {
		total += size(item)
	}
	for _, field := range fields(value) {
		total += size(field)
	}
	return total
}

// within checks that what meets all the inner schemas meets all the outer.
func (p *proof) within(path string, inner, outer []any) []flaw {
	if slices.EqualFunc(inner, outer, p.same) {
		return nil
	}
	goal := identity(inner) + "<" + identity(outer)
	if p.assumed[goal] || !p.spend() {
		return nil
	}
	p.assumed[goal] = true
	defer delete(p.assumed, goal)

	options := p.expand(p.outer, outer...)
	var flaws []flaw
	for _, all := range p.expand(p.inner, inner...) {
		for _, c := range casesOf(all) {
			flaws = append(flaws, p.withinAny(path, c, options)...)
		}
	}
	return flaws
}

func identity(schemas []any) string {
	var key []byte
	for _, schema := range schemas {
		if _, isObject := schema.(object); isObject {
			key = fmt.Appendf(key, "%x,", reflect.ValueOf(schema).Pointer())
		} else {
			key = fmt.Appendf(key, "%v,", schema)
		}
	}
	return string(key)
}

// withinAny returns the flaws of the option that comes nearest to holding c.
func (p *proof) withinAny(path string, c instance, options []*conjunction) []flaw {
	nearest := []flaw{{path: path, values: c.String()}}
	tried := false
	for _, option := range options {
		if !p.spend() || !option.admits(c) || p.otherVariant(c, option) {
			continue
		}
		flaws := p.withinOne(path, c, option)
		if len(flaws) == 0 {
			return nil
		}
		if !tried || len(flaws) < len(nearest) {
			nearest, tried = flaws, true
		}
	}
	if !tried && c.kind == kindObject && slices.ContainsFunc(options, func(o *conjunction) bool { return o.admits(c) }) {
		nearest[0].values += p.variantOf(c)
	}
	return nearest
}
