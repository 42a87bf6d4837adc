package roster

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A ChangeKind says whether a field came, went or took another value.
type ChangeKind string

// The kinds of change.
const (
	Addition ChangeKind = "added"
	Removal  ChangeKind = "removed"
	Edit     ChangeKind = "changed"
)

// FieldListed is the field of a change to when a tool is listed. Its values
// are "by default", or "when" and a condition.
const FieldListed = "listed"

// A Change is one field that differs between two definitions.
type Change struct {
	// Field is a dotted path, such as "description", "parameters.path",
	// "parameters.path.description", "schema.additionalProperties",
	// "annotations.readOnlyHint" or, for any other field that is served,
	// "served.outputSchema".
	Field string     `json:"field"`
	Kind  ChangeKind `json:"kind"`
	// Old and New are values as encoding/json decodes them.
	Old any `json:"old,omitzero"`
	New any `json:"new,omitzero"`
}

func oneSided(field string, kind ChangeKind, value any) Change {
	if kind == Addition {
		return Change{Field: field, Kind: kind, New: value}
	}
	return Change{Field: field, Kind: kind, Old: value}
}

func compareText(changes []Change, field, was, is string) []Change {
	switch {
	case was == is:
		return changes
	case was == "":
		return append(changes, oneSided(field, Addition, is))
	case is == "":
		return append(changes, oneSided(field, Removal, was))
	}
	return append(changes, Change{Field: field, Kind: Edit, Old: was, New: is})
}

// compareDefinition goes by the fields, never by the fingerprints, which a
// saved file only asserts.
func (c *comparison) compareDefinition(changes []Change, was, is entry) []Change {
	if c.known(is.Name, PartDescription, was.Knows(PartDescription), is.Knows(PartDescription)) {
		changes = compareText(changes, "title", was.Title, is.Title)
		changes = compareText(changes, "description", was.Description, is.Description)
	}
	changes = c.compareSchema(changes, was, is)

	w := valueWalk{changes: changes}
	if c.known(is.Name, PartAnnotations, was.knowsAnnotations(), is.knowsAnnotations()) {
		w.fields([]string{"annotations"}, was.Annotations, is.Annotations)
	}
	if !c.spelledAlike(was, is) {
		return w.changes
	}
	for _, part := range []Part{PartExtra, PartOutput} {
		w.reach = sharedValues
		if c.known(is.Name, part, was.Knows(part), is.Knows(part)) {
			w.reach = everything
			c.breakServed(part, was, is)
		}
		w.fields([]string{"served"}, partOf(was.Extra, part), partOf(is.Extra, part))
		w.fields([]string{"served"}, partOf(was.Displaced, part), partOf(is.Displaced, part))
	}
	return w.changes
}

// spelledAlike reports whether one schema would be the same JSON in both.
func (c *comparison) spelledAlike(was, is entry) bool {
	return was.served == is.served && !c.respelled
}

func partOf(fields map[string]any, part Part) map[string]any {
	fields = maps.Clone(fields)
	maps.DeleteFunc(fields, func(key string, _ any) bool { return PartOf(key) != part })
	return fields
}

func (e entry) knowsAnnotations() bool {
	return e.Knows(PartAnnotations) && (e.Annotations != nil || e.served)
}

func (e entry) knowsSchema() bool {
	return e.Knows(PartSchema) && (e.Parameters != nil || e.Schema() != nil || e.served)
}

func (c *comparison) compareSchema(changes []Change, was, is entry) []Change {
	whole := c.known(is.Name, PartSchema, was.knowsSchema(), is.knowsSchema())
	if slices.Equal(was.Parameters, is.Parameters) && reflect.DeepEqual(was.Schema(), is.Schema()) {
		return changes
	}
	w := valueWalk{changes: changes}
	switch {
	case !c.spelledAlike(was, is):
		w.reach = sharedDescriptions
	case !whole:
		w.reach = sharedValues
	default:
		c.breakInput(was, is)
	}
	oldParameters, oldRest := was.SplitSchema()
	newParameters, newRest := is.SplitSchema()
	namesKnown := w.reach == everything || was.Parameters != nil && is.Parameters != nil
	for _, name := range keysOfEither(oldParameters, newParameters) {
		before, inOld := oldParameters[name]
		after, inNew := newParameters[name]
		switch {
		case inOld && inNew:
			w.value([]string{"parameters", name}, before, after)
		case namesKnown && inNew:
			w.changes = append(w.changes, oneSided("parameters."+name, Addition, after))
		case namesKnown:
			w.changes = append(w.changes, oneSided("parameters."+name, Removal, before))
			if w.reach != everything {
				c.breaks(is.Name, "parameters."+name, "was removed")
			}
		}
	}
	w.fields([]string{"schema"}, oldRest, newRest)
	return w.changes
}

// SplitSchema returns copies of the schema of each parameter, and of the rest
// of the tool's schema.
func (t Tool) SplitSchema() (parameters, rest map[string]any) {
	rest = decoded[map[string]any](t.Schema())
	parameters, ok := rest["properties"].(map[string]any)
	if ok {
		delete(rest, "properties")
	} else {
		parameters = map[string]any{}
	}
	for _, name := range t.Parameters {
		if _, ok := parameters[name]; !ok {
			parameters[name] = map[string]any{}
		}
	}
	return parameters, rest
}

// decoded returns a copy of v as encoding/json would decode it, so that a
// roster compares equal to its saved form. A value that is not JSON, which
// [Tool.Seal] refuses, comes back as zero.
func decoded[T any](v any) (copied T) {
	if text, err := json.Marshal(v); err == nil {
		_ = json.Unmarshal(text, &copied)
	}
	return copied
}

// A reach says how much of two values can be held against each other.
type reach int

const (
	everything reach = iota
	// sharedValues is for a partly read schema, where a missing key or list
	// item proves nothing.
	sharedValues
	// sharedDescriptions is for schemas that are spelled by different rules.
	sharedDescriptions
)

// A valueWalk collects the differences between two JSON values.
type valueWalk struct {
	reach   reach
	changes []Change
}

func (w *valueWalk) fields(path []string, was, is map[string]any) {
	for _, key := range keysOfEither(was, is) {
		before, inOld := was[key]
		after, inNew := is[key]
		path := append(path, key)
		switch {
		case inOld && inNew:
			w.value(path, before, after)
		case w.reach != everything:
		case inNew:
			w.changes = append(w.changes, oneSided(strings.Join(path, "."), Addition, after))
		default:
			w.changes = append(w.changes, oneSided(strings.Join(path, "."), Removal, before))
		}
	}
}

func (w *valueWalk) value(path []string, was, is any) {
	oldFields, oldIsObject := was.(map[string]any)
	newFields, newIsObject := is.(map[string]any)
	key := path[len(path)-1]
	switch {
	case oldIsObject && newIsObject && w.reach == everything && isUnion(oldFields) != isUnion(newFields):
		// Keyword by keyword, this would be one whole schema gone and another come.
		oldWords, oldShape := splitWordsOff(oldFields)
		newWords, newShape := splitWordsOff(newFields)
		w.changes = append(w.changes, Change{Field: strings.Join(path, "."), Kind: Edit, Old: oldShape, New: newShape})
		w.fields(path, oldWords, newWords)
		return
	case oldIsObject && newIsObject:
		w.fields(path, oldFields, newFields)
		return
	case w.reach == everything && w.options(path, was, is):
		return
	}
	if w.reach == sharedDescriptions && key != "description" || w.reach != everything && (!isScalar(was) || !isScalar(is)) {
		return
	}
	if !sameValue(key, was, is) {
		w.changes = append(w.changes, Change{Field: strings.Join(path, "."), Kind: Edit, Old: was, New: is})
	}
}

func isUnion(schema map[string]any) bool {
	_, anyOf := schema["anyOf"].([]any)
	_, oneOf := schema["oneOf"].([]any)
	return anyOf || oneOf
}

// splitWordsOff parts what a schema says to its reader from what it accepts.
func splitWordsOff(schema map[string]any) (words, shape map[string]any) {
	words, shape = map[string]any{}, maps.Clone(schema)
	for _, key := range []string{"title", "description", "default"} {
		if value, ok := schema[key]; ok {
			words[key] = value
			delete(shape, key)
		}
	}
	return words, shape
}

// options compares two lists of schemas place by place, if every schema kept its
// place and its type.
func (w *valueWalk) options(path []string, was, is any) bool {
	before, _ := was.([]any)
	after, _ := is.([]any)
	inPlace := slices.EqualFunc(before, after, func(a, b any) bool {
		x, _ := a.(map[string]any)
		y, _ := b.(map[string]any)
		return x != nil && y != nil && reflect.DeepEqual(x["type"], y["type"]) && reflect.DeepEqual(x["const"], y["const"])
	})
	if !inPlace || len(before) == 0 || !slices.Contains([]string{"anyOf", "oneOf", "allOf", "prefixItems"}, path[len(path)-1]) {
		return false
	}
	for i := range before {
		w.value(append(path, strconv.Itoa(i)), before[i], after[i])
	}
	return true
}

func isScalar(v any) bool {
	switch v.(type) {
	case string, float64, bool:
		return true
	}
	return false
}

func sameValue(key string, was, is any) bool {
	if reflect.DeepEqual(was, is) {
		return true
	}
	was, is = decoded[any](was), decoded[any](is)
	// JSON Schema gives these lists no order.
	if key == "required" || key == "enum" || key == "type" {
		was, is = asSet(was), asSet(is)
	}
	return reflect.DeepEqual(was, is)
}

func asSet(v any) any {
	items, ok := v.([]any)
	if !ok {
		return v
	}
	set := make(map[string]struct{}, len(items))
	for _, item := range items {
		text, _ := json.Marshal(item) // it was just decoded
		set[string(text)] = struct{}{}
	}
	return set
}

func keysOfEither[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
