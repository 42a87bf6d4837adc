package schema

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

// annotations say nothing of which values are valid.
var annotations = []string{
	"title", "description", "default", "examples", "example", "deprecated", "readOnly", "writeOnly", "$comment",
	"$schema", "$defs", "definitions", "discriminator", "enumNames", "enumDescriptions", "markdownDescription",
}

func isAnnotation(keyword string) bool {
	return slices.Contains(annotations, keyword) || strings.HasPrefix(keyword, "x-")
}

// structural keywords are dealt with by the normal form, or with their kind of value.
var structural = []string{
	"$ref", "allOf", "anyOf", "oneOf", "not", "type", "nullable", "enum", "const",
	"properties", "required", "additionalProperties", "propertyNames", "items", "prefixItems", "additionalItems",
}

// A bound is a keyword that limits a number, or the size of a value.
type bound struct {
	kind kind
	// sign is 1 for a lower bound and -1 for an upper, so that larger is tighter.
	sign      float64
	exclusive bool
}

var bounds = map[string]bound{
	"minimum": {kindFraction, 1, false}, "exclusiveMinimum": {kindFraction, 1, true},
	"maximum": {kindFraction, -1, false}, "exclusiveMaximum": {kindFraction, -1, true},
	"minLength": {kindString, 1, false}, "maxLength": {kindString, -1, false},
	"minItems": {kindArray, 1, false}, "maxItems": {kindArray, -1, false},
	"minProperties": {kindObject, 1, false}, "maxProperties": {kindObject, -1, false},
}

// only has the kind of value that each of the other known keywords applies to.
var only = map[string]kind{
	"pattern": kindString, "multipleOf": kindFraction, "uniqueItems": kindArray, "contains": kindArray,
	"patternProperties": kindObject, "dependentRequired": kindObject, "dependentSchemas": kindObject, "dependencies": kindObject,
}

// companions has the keywords that the meaning of another depends on.
var companions = map[string][]string{
	"then": {"if"}, "else": {"if"},
	"contains": {"minContains"}, "minContains": {"contains"}, "maxContains": {"contains"},
	"exclusiveMinimum": {"minimum"}, "exclusiveMaximum": {"maximum"}, // as flags, in draft 4
}

// withinOne checks a case against an option that admits its kind.
func (p *proof) withinOne(path string, c instance, option *conjunction) []flaw {
	var flaws []flaw
	if option.values != nil && c.text == "" {
		listed := some(slices.Sorted(maps.Keys(option.values)))
		flaws = append(flaws, flaw{path: path, reason: p.say("now accepts only ", "is no longer limited to ") + listed})
	}
	for _, part := range option.parts {
		for _, keyword := range slices.Sorted(maps.Keys(part)) {
			if p.spend() && !isAnnotation(keyword) && !slices.Contains(structural, keyword) && !p.meets(c, part, keyword) {
				flaws = append(flaws, flaw{path: path, reason: p.keywordChange(keyword, c.each(keyword), part[keyword])})
			}
		}
	}
	switch c.kind {
	case kindObject:
		flaws = append(flaws, p.objects(path, c, option)...)
	case kindArray:
		flaws = append(flaws, p.arrays(path, c, option)...)
	}
	for _, excluded := range option.each("not") {
		if len(flaws) == 0 && !p.avoids(c, excluded) {
			flaws = append(flaws, flaw{path: path, reason: "changed what oneOf or not excludes"})
		}
	}
	return flaws
}

// meets reports whether every value of c meets one keyword of an outer schema.
func (p *proof) meets(c instance, outer object, keyword string) bool {
	family := c.kind
	if family == kindInteger {
		family = kindFraction
	}
	b, isBound := bounds[keyword]
	limit, isNumber := outer[keyword].(float64)
	switch applies, known := only[keyword]; {
	case known && applies != family, isBound && b.kind != family:
		return true
	case keyword == "format" && family != kindString && family != kindFraction:
		return true
	case isBound && isNumber:
		return c.meetsBound(b, limit)
	case keyword == "uniqueItems" && outer[keyword] == false:
		return true
	case keyword == "multipleOf" && isNumber && c.isMultipleOf(limit):
		return true
	}
	return slices.ContainsFunc(c.parts, func(inner object) bool {
		if strings.HasPrefix(keyword, "unevaluated") {
			return p.same(inner, outer) // it depends on every other keyword
		}
		return !slices.ContainsFunc(append([]string{keyword}, companions[keyword]...), func(k string) bool {
			return !p.same(object{k: inner[k]}, object{k: outer[k]})
		})
	})
}

// maxSafeInteger is the largest that JSON carries exactly (RFC 7493). zod 4 states
// it as the bound of every integer.
const maxSafeInteger = 1<<53 - 1

func (c instance) meetsBound(b bound, limit float64) bool {
	// Each bound becomes the least value that it allows, on the scale of its sign.
	least := func(b bound, limit float64) float64 {
		limit *= b.sign
		switch whole := c.kind != kindFraction; {
		case whole && b.exclusive:
			return math.Floor(limit) + 1
		case whole:
			return math.Ceil(limit)
		case b.exclusive:
			return math.Nextafter(limit, math.Inf(1))
		}
		return limit
	}
	have := math.Inf(-1)
	switch value := c.value.(type) {
	case float64:
		have = b.sign * value
	case string:
		have = b.sign * float64(utf8.RuneCountInString(value))
	default:
		if c.kind == kindInteger {
			have = -maxSafeInteger
		} else if c.kind != kindFraction && b.sign > 0 {
			have = 0
		}
	}
	for keyword, other := range bounds {
		for _, value := range c.each(keyword) {
			if own, ok := value.(float64); ok && other.kind == b.kind && other.sign == b.sign {
				have = max(have, least(other, own))
			}
		}
	}
	return have >= least(b, limit)
}

func (c instance) isMultipleOf(divisor float64) bool {
	factors := append(c.each("multipleOf"), c.value)
	if c.kind == kindInteger {
		factors = append(factors, 1.0)
	}
	return slices.ContainsFunc(factors, func(factor any) bool {
		number, ok := factor.(float64)
		return ok && math.Mod(number, divisor) == 0
	})
}

func (p *proof) keywordChange(keyword string, inner []any, outer any) string {
	brief := func(value any) string { return fmt.Sprintf("%.80s", spell(value)) }
	switch {
	case len(inner) == 0:
		return fmt.Sprintf(p.say("now has %s %s", "no longer has %s %s"), keyword, brief(outer))
	case brief(inner[0]) == brief(outer):
		return "changed what its " + keyword + " means"
	case p.output:
		return fmt.Sprintf("now has %s %s, not %s", keyword, brief(inner[0]), brief(outer))
	}
	return fmt.Sprintf("now has %s %s, not %s", keyword, brief(outer), brief(inner[0]))
}

// same reports whether an inner and an outer schema are alike but for their
// annotations, through every reference.
func (p *proof) same(inner, outer any) bool {
	dialectsAgree := ignoresSiblings(p.inner) == ignoresSiblings(p.outer)
	followed := map[string]bool{}
	var alike func(a, b any) bool
	alikeAt := func(keyword string, a, b any) bool {
		switch keyword {
		case "$ref":
			ref, _ := a.(string)
			if a != any(ref) || !reflect.DeepEqual(a, b) || !dialectsAgree {
				return false
			}
			if followed[ref] {
				return true
			}
			followed[ref] = true
			target := resolve(p.inner, ref)
			if _, lost := fields(target)[unresolved]; lost {
				return reflect.DeepEqual(p.inner, p.outer) // it may be an anchor anywhere
			}
			return alike(target, resolve(p.outer, ref))
		case unresolved, "$dynamicRef", "$recursiveRef":
			return reflect.DeepEqual(p.inner, p.outer)
		case "properties", "patternProperties", "dependentSchemas":
			return maps.EqualFunc(fields(a), fields(b), alike)
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems",
			"contains", "additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties":
			return alike(a, b)
		}
		return reflect.DeepEqual(a, b)
	}
	alike = func(a, b any) bool {
		if !p.spend() {
			return false
		}
		if list(a) != nil && list(b) != nil {
			return slices.EqualFunc(list(a), list(b), alike)
		}
		if fields(a) == nil || fields(b) == nil {
			return reflect.DeepEqual(a, b)
		}
		for keyword := range fields(b) {
			if _, shared := fields(a)[keyword]; !shared && !isAnnotation(keyword) {
				return false
			}
		}
		for keyword, value := range fields(a) {
			if other, shared := fields(b)[keyword]; !isAnnotation(keyword) && (!shared || !alikeAt(keyword, value, other)) {
				return false
			}
		}
		return true
	}
	return alike(inner, outer)
}
