package changes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster"
)

func lastKey(field string) string {
	return field[strings.LastIndexByte(field, '.')+1:]
}

// isFact reports whether a change is to a schema, and not to its prose.
func isFact(c roster.Change) bool {
	field := c.Field
	if _, rest, numbered := strings.Cut(field, ": "); numbered && strings.HasPrefix(field, "definition ") {
		field = rest
	}
	inSchema := strings.HasPrefix(field, "parameters.") || strings.HasPrefix(field, "schema.") || strings.HasPrefix(field, "served.outputSchema")
	_, wasText := c.Old.(string)
	_, isText := c.New.(string)
	isProse := (wasText || isText) && (lastKey(field) == "description" || lastKey(field) == "title")
	return inSchema && !isProse
}

// facts words a change as the members that came and went, or else as "OLD -> NEW".
func facts(c roster.Change) []roster.Span {
	var was, is []string
	var wasSet, isSet bool
	if c.Kind != roster.Addition {
		was, wasSet = members(lastKey(c.Field), c.Old, c.Kind != roster.Edit)
	}
	if c.Kind != roster.Removal {
		is, isSet = members(lastKey(c.Field), c.New, c.Kind != roster.Edit)
	}
	_, wasSchema := c.Old.(map[string]any)
	_, isSchema := c.New.(map[string]any)
	// A sign before a lone number would read as part of it.
	if !wasSet && !isSet && (c.Kind == roster.Edit || !wasSchema && !isSchema) {
		was, is = append(was, "none"), append(is, "none")
		return []roster.Span{{Kind: roster.Removal, Text: was[0]}, {Text: " -> "}, {Kind: roster.Addition, Text: is[0]}}
	}
	var spans []roster.Span
	add := func(kind roster.ChangeKind, these, others []string) {
		others = slices.Sorted(slices.Values(others))
		for _, member := range these {
			if _, shared := slices.BinarySearch(others, member); !shared {
				spans = append(spans, roster.Span{Text: " "}, roster.Span{Kind: kind, Text: Sign(kind) + member})
			}
		}
	}
	add(roster.Addition, is, was)
	add(roster.Removal, was, is)
	switch {
	case spans != nil:
		return spans[1:]
	case c.Kind == roster.Edit:
		return []roster.Span{{Text: "the same choices, spelled or ordered otherwise"}}
	}
	return []roster.Span{{Kind: c.Kind, Text: Sign(c.Kind) + "[]"}}
}

// members words the value of a keyword, and reports whether it is a set. A schema
// is the set of its alternatives, unless it came or went whole.
func members(keyword string, value any, whole bool) (words []string, isSet bool) {
	items, isList := value.([]any)
	schema, isObject := value.(map[string]any)
	switch {
	case keyword == "default" || keyword == "const" || keyword == "examples":
	case isObject && keyword == "properties":
		return []string{properties(schema, nil)}, false
	case isObject && whole:
		return []string{notation(schema)}, false
	case isObject:
		words = alternatives(schema)
		return words, len(words) > 1
	case isList && keyword == "enum":
		return each(items, asJSON), true
	case isList && (keyword == "required" || keyword == "type"):
		return each(items, spell), true
	case isList && (keyword == "anyOf" || keyword == "oneOf"):
		return slices.Concat(each(items, alternatives)...), true
	case keyword == "type" || keyword == "format":
		return []string{spell(value)}, false
	}
	return []string{asJSON(value)}, false
}

func each[T any](items []any, word func(any) T) []T {
	words := make([]T, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	return words
}

// alternatives words a schema as TypeScript would, and leaves nothing out:
//
//	"a", "b", string (maxLength 9), {url: string, headers?: object}
func alternatives(value any) []string {
	schema, ok := value.(map[string]any)
	if !ok {
		return []string{asJSON(value)}
	}
	rest := maps.Clone(schema)
	take := func(keywords ...string) {
		for _, keyword := range keywords {
			delete(rest, keyword)
		}
	}
	named, hasProperties := schema["properties"].(map[string]any)
	enum, _ := schema["enum"].([]any)
	union, _ := schema["anyOf"].([]any)
	types, _ := schema["type"].([]any)
	item, hasItem := schema["items"].(map[string]any)
	var words []string
	switch name, _ := schema["type"].(string); {
	case schema["const"] != nil:
		words = []string{asJSON(schema["const"])}
		take("const", "type")
	case len(enum) > 0:
		words = each(enum, asJSON)
		take("enum", "type")
	case len(union) > 0:
		words = slices.Concat(each(union, alternatives)...)
		take("anyOf")
	case len(types) > 0:
		words = each(types, spell)
		take("type")
	case hasProperties && name == "object":
		required, _ := schema["required"].([]any)
		words = []string{properties(named, each(required, spell))}
		take("type", "properties", "required")
	case hasItem && name == "array":
		words = []string{"[" + notation(item) + "]"}
		take("type", "items")
	default:
		words = []string{cmp.Or(name, "any")}
		take("type")
	}
	var remarks []string
	for _, keyword := range slices.Sorted(maps.Keys(rest)) {
		if _, isSchema := rest[keyword].(map[string]any); isSchema && keyword == "additionalProperties" {
			remarks = append(remarks, "values "+notation(rest[keyword]))
		} else if keyword == "description" {
			remarks = append(remarks, asJSON(rest[keyword]))
		} else {
			remarks = append(remarks, keyword+" "+asJSON(rest[keyword]))
		}
	}
	if remarks == nil {
		return words
	}
	return []string{fmt.Sprintf("%s (%s)", strings.Join(words, " | "), strings.Join(remarks, ", "))}
}

func notation(schema any) string {
	return strings.Join(alternatives(schema), " | ")
}

func properties(schemas map[string]any, required []string) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		mark := "?"
		if slices.Contains(required, name) {
			mark = ""
		}
		words = append(words, name+mark+": "+notation(schemas[name]))
	}
	for _, name := range required {
		if schemas[name] == nil {
			words = append(words, name+": any")
		}
	}
	return "{" + strings.Join(words, ", ") + "}"
}
