package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

// A conjunction is the keywords that a value must all meet, without $ref, allOf,
// anyOf and oneOf. Its parts may still hold those, which are then to be ignored.
type conjunction struct {
	parts []object
	// values holds what enum and const allow, by its JSON. It is nil if any will do.
	values map[string]any
	// tags caches [proof.tags].
	tags map[string]instance
}

// maxDepth ends a cycle of references that never enters a property or an item.
const maxDepth = 64

// unresolved stands for a reference that leads nowhere in its document.
const unresolved = "$ref to"

// expand returns the alternatives that meet all the schemas.
func (p *proof) expand(root any, schemas ...any) []*conjunction {
	var all []*conjunction
	for _, parts := range p.product(root, schemas, 0) {
		for _, part := range parts {
			p.budget -= len(list(part["enum"])) + len(fields(part["properties"]))
		}
		if !p.spend() {
			return nil
		}
		all = append(all, &conjunction{parts: parts, values: listedValues(parts)})
	}
	return all
}

func (p *proof) product(root any, schemas []any, depth int) [][]object {
	result := [][]object{nil}
	for _, schema := range schemas {
		result = p.cross(result, p.alternatives(root, schema, depth))
	}
	return result
}

func (p *proof) cross(left, right [][]object) (all [][]object) {
	for _, a := range left {
		for _, b := range right {
			p.budget -= len(a) + len(b)
			if !p.spend() {
				return nil
			}
			all = append(all, slices.Concat(a, b))
		}
	}
	return all
}

func (p *proof) alternatives(root, schema any, depth int) [][]object {
	keywords, isObject := schema.(object)
	switch {
	case schema == false || !p.spend():
		return nil
	case depth > maxDepth:
		p.budget = -1
		return nil
	case !isObject:
		return [][]object{nil}
	}
	also := slices.Clone(list(keywords["allOf"]))
	if ref, ok := keywords["$ref"].(string); ok {
		also = append(also, resolve(root, ref))
		if ignoresSiblings(root) {
			return p.product(root, also[len(also)-1:], depth+1)
		}
	}
	result := p.cross([][]object{{keywords}}, p.product(root, also, depth+1))
	for _, keyword := range []string{"anyOf", "oneOf"} {
		options, ok := keywords[keyword].([]any)
		if !ok {
			continue
		}
		var union [][]object
		for i, option := range options {
			// Exactly one is this one, and none of the others.
			var others []object
			if keyword == "oneOf" {
				others = []object{{"not": object{"anyOf": slices.Concat(options[:i], options[i+1:])}}}
			}
			union = append(union, p.cross(p.alternatives(root, option, depth+1), [][]object{others})...)
		}
		result = p.cross(result, union)
	}
	return result
}

// ignoresSiblings is true up to draft 7, where nothing beside a $ref counts.
func ignoresSiblings(root any) bool {
	dialect, _ := fields(root)["$schema"].(string)
	return strings.Contains(dialect, "/draft-0")
}

// resolve follows a JSON pointer (RFC 6901) within the root.
func resolve(root any, ref string) any {
	pointer, err := url.PathUnescape(ref)
	tokens := strings.Split(pointer, "/")
	if err != nil || tokens[0] != "#" {
		return object{unresolved: ref}
	}
	target := root
	for _, token := range tokens[1:] {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(list(target)) {
			target = list(target)[i]
		} else {
			target = fields(target)[strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")]
		}
	}
	if target == nil {
		return object{unresolved: ref}
	}
	return target
}

func listedValues(parts []object) (values map[string]any) {
	keep := func(allowed []any) {
		kept := map[string]any{}
		for _, value := range allowed {
			text := spell(value)
			if _, ok := values[text]; ok || values == nil {
				kept[text] = value
			}
		}
		values = kept
	}
	for _, part := range parts {
		if enum, ok := part["enum"].([]any); ok {
			keep(enum)
		}
		if value, ok := part["const"]; ok {
			keep([]any{value})
		}
	}
	return values
}

// A kind is a JSON type. Numbers are two kinds, so that no two overlap.
type kind string

const (
	kindNull     kind = "null"
	kindBoolean  kind = "boolean"
	kindInteger  kind = "integer"
	kindFraction kind = "fraction"
	kindString   kind = "string"
	kindArray    kind = "array"
	kindObject   kind = "object"
)

func kindOf(value any) kind {
	switch value := value.(type) {
	case bool:
		return kindBoolean
	case float64:
		if value == math.Trunc(value) {
			return kindInteger
		}
		return kindFraction
	case string:
		return kindString
	case []any:
		return kindArray
	case object:
		return kindObject
	}
	return kindNull
}

// An instance is one case of a conjunction: all its values of a kind, or one.
type instance struct {
	*conjunction
	kind kind
	// text is the JSON of value, or "" if the case is not one value.
	text  string
	value any
}

func (c instance) String() string {
	if c.text != "" {
		return c.text
	}
	return string(c.kind) + "s"
}

func casesOf(all *conjunction) []instance {
	var cases []instance
	values := all.values
	if values == nil {
		values = map[string]any{"null": nil, "true": true, "false": false}
		for _, k := range []kind{kindString, kindInteger, kindFraction, kindArray, kindObject} {
			cases = append(cases, instance{conjunction: all, kind: k})
		}
	}
	for _, text := range slices.Sorted(maps.Keys(values)) {
		cases = append(cases, instance{all, kindOf(values[text]), text, values[text]})
	}
	return slices.DeleteFunc(cases, func(c instance) bool { return !all.admits(c) })
}

// admits reports whether the types and listed values leave room for any of c.
func (all *conjunction) admits(c instance) bool {
	if _, listed := all.values[c.text]; !listed && all.values != nil && c.text != "" {
		return false
	}
	for _, part := range all.parts {
		types := list(part["type"])
		if name, ok := part["type"].(string); ok {
			types = []any{name}
		}
		numeric := c.kind == kindInteger || c.kind == kindFraction
		switch {
		case types == nil, slices.Contains(types, any(string(c.kind))):
		case numeric && slices.Contains(types, "number"):
		case c.kind == kindNull && part["nullable"] == true: // as OpenAPI spells it
		default:
			return false
		}
	}
	return true
}

// each returns the value of a keyword in each part that has it.
func (all *conjunction) each(keyword string) []any {
	var values []any
	for _, part := range all.parts {
		if value, ok := part[keyword]; ok {
			values = append(values, value)
		}
	}
	return values
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

func fields(value any) object {
	all, _ := value.(object)
	return all
}

func spell(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return strings.TrimSuffix(text.String(), "\n")
}

// some lists the first few words, and counts the rest.
func some(words []string) string {
	const most = 6
	if len(words) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most], ", "), len(words)-most)
	}
	return strings.Join(words, ", ")
}
