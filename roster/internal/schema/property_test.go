package schema

import (
	"encoding/json"
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

var rounds = flag.Int("rounds", 2500, "how many random changes to try")

// A generator draws from so few names and numbers that its values often meet its schemas.
type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) name() string    { return pick(g, "a", "b", "c") }
func (g generator) number() float64 { return pick(g, -1, 0, 0.5, 1, 2, 3, 4) }
func (g generator) size() float64   { return float64(g.IntN(3)) }
func (g generator) typeName() any {
	return pick(g, "string", "number", "integer", "boolean", "null", "array", "object", "object")
}

func (g generator) value(depth int) any {
	switch g.IntN(3 + 3*min(depth, 1)) {
	case 0:
		return pick[any](g, nil, true, false)
	case 1:
		return g.number()
	case 2:
		return pick(g, "", "a", "b", "ab", "ba", "abc")
	case 3:
		items := []any{}
		for range g.IntN(4) {
			items = append(items, g.value(depth-1))
		}
		return items
	}
	fields := object{}
	for range g.IntN(4) {
		fields[g.name()] = g.value(depth - 1)
	}
	return fields
}

func (g generator) schema(depth int) object {
	s := object{}
	for range 1 + g.IntN(3) {
		g.addKeyword(s, depth)
	}
	return s
}

func (g generator) addKeyword(s object, depth int) {
	several := func() []any { return []any{g.schema(depth - 1), g.schema(depth - 1)} }
	switch g.IntN(9 + 12*min(depth, 1)) {
	case 0, 1:
		s["type"] = g.typeName()
	case 2:
		s["type"] = slices.Compact([]any{g.typeName(), g.typeName()})
	case 3:
		s["enum"] = []any{g.value(0), g.value(0), g.value(1)}
	case 4:
		s["const"] = g.value(0)
	case 5:
		s[pick(g, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")] = g.number()
	case 6:
		s[pick(g, "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains")] = g.size()
	case 7:
		maps.Copy(s, pick(g, object{"pattern": "^a"}, object{"pattern": "b"}, object{"multipleOf": 2.0}, object{"multipleOf": 0.5}, object{"uniqueItems": true}))
	case 8:
		s["required"] = []any{g.name()}
	case 9, 10, 11:
		s["properties"] = object{g.name(): g.schema(depth - 1), g.name(): g.schema(depth - 1)}
	case 12:
		s["properties"] = object{g.name(): object{"$ref": pick(g, "#", "#/$defs/d")}}
	case 13:
		s["properties"], s["required"] = object{"a": object{"const": g.name()}}, []any{"a"}
	case 14:
		s[pick(g, "additionalProperties", "additionalProperties", "unevaluatedProperties", "items")] = pick[any](g, false, true, g.schema(depth-1))
	case 15:
		s[pick(g, "items", "not", "contains", "propertyNames", "if", "then", "else")] = g.schema(depth - 1)
	case 16:
		s["patternProperties"] = object{"^" + g.name(): g.schema(depth - 1)}
	case 17:
		s["items"] = object{"$ref": "#/$defs/d"}
	default:
		s[pick(g, "anyOf", "anyOf", "oneOf", "allOf", "prefixItems")] = several()
	}
}

// eachSchema visits s and the schemas in it, in a fixed order.
func eachSchema(s any, visit func(object)) {
	for _, item := range list(s) {
		eachSchema(item, visit)
	}
	if fields(s) == nil {
		return
	}
	visit(fields(s))
	for _, keyword := range slices.Sorted(maps.Keys(fields(s))) {
		switch value := fields(s)[keyword]; keyword {
		case "enum", "const":
		case "properties", "patternProperties", "$defs":
			for _, name := range slices.Sorted(maps.Keys(fields(value))) {
				eachSchema(fields(value)[name], visit)
			}
		default:
			eachSchema(value, visit)
		}
	}
}

func (g generator) change(s any) {
	var all []object
	eachSchema(s, func(o object) { all = append(all, o) })
	target := pick(g, all...)
	keywords := slices.DeleteFunc(slices.Sorted(maps.Keys(target)), func(k string) bool { return k == "$defs" })
	if len(keywords) > 0 && g.IntN(2) == 0 {
		delete(target, pick(g, keywords...))
	}
	if g.IntN(3) > 0 {
		g.addKeyword(target, 1)
	}
}

func validator(t *testing.T, s any) func(any) bool {
	var parsed jsonschema.Schema
	if err := json.Unmarshal([]byte(spell(s)), &parsed); err != nil {
		t.Fatal(err)
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return func(value any) bool { return resolved.Validate(value) == nil }
}

func TestACompatibleChangeRejectsNothing(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(7, 14))}
	compatible, inputs := 0, 0
	for range *rounds {
		// One parameter, since at the top no other is taken to be sent.
		before := object{"properties": object{"a": g.schema(2)}, "additionalProperties": false, "$defs": object{"d": g.schema(1)}}
		// Half the schemas say what else they allow, so that no input is exempt.
		explicit := g.IntN(2) == 0
		eachSchema(before, func(o object) {
			if explicit && o["additionalProperties"] == nil && (o["properties"] != nil || o["required"] != nil) {
				o["additionalProperties"] = true
			}
		})
		after := parse(t, spell(before))
		for range 1 + g.IntN(2) {
			g.change(after)
		}
		if Input(before, after) != nil {
			continue
		}
		compatible++
		// The rest are held to inputs whose properties they name.
		named := parse(t, spell(before))
		eachSchema(named, func(o object) {
			names := (&conjunction{parts: []object{o}}).names()
			if len(names) > 0 && o["additionalProperties"] == nil {
				o["allOf"] = append(list(o["allOf"]), object{"propertyNames": object{"enum": slices.Sorted(maps.Keys(names))}})
			}
		})
		was, sent, is := validator(t, before), validator(t, named), validator(t, after)
		for range 60 {
			input := object{"a": g.value(2)}
			if !was(input) || !sent(input) {
				continue
			}
			inputs++
			if !is(input) {
				t.Fatalf("called compatible:\n%s\n%s\nbut that rejects %s", spell(before), spell(after), spell(input))
			}
		}
	}
	t.Logf("%d of %d changes were called compatible, and held to %d inputs", compatible, *rounds, inputs)
	if compatible < *rounds/4 {
		t.Error("too few were, for the test to mean much")
	}
}

func FuzzInput(f *testing.F) {
	f.Add(`{"properties":{"a":{"$ref":"#"}},"oneOf":[{"type":["null"]},{"enum":[1]}]}`, `{"items":[{"not":{"minimum":1}}],"required":["a"]}`)
	f.Fuzz(func(t *testing.T, a, b string) {
		var before, after any
		if json.Unmarshal([]byte(a), &before) != nil || json.Unmarshal([]byte(b), &after) != nil {
			return
		}
		Input(before, after)
		Output(before, after)
		if findings := Input(before, before); findings != nil {
			t.Errorf("%s is not compatible with itself: %v", a, findings)
		}
	})
}
