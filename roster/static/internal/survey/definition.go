package survey

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

const (
	maxDataDepth = 100
	// maxDefinitions bounds the bytes of a roster, in which tools may share a text.
	maxDefinitions = 32 << 20
	valueBytes     = 16
)

// define reads the definition that c has on the given paths. A part on which
// its declarations disagree is unread.
func (v *verdict) define(c *candidate, paths cond.Cond) {
	first := true
	for _, d := range c.declarations {
		here := v.And(paths, d.When)
		if here == cond.False || d.Off != "" && c.when != cond.False {
			continue
		}
		var t roster.Tool
		v.On(here, func() { t = v.definition(c.Name, d.Tool) })
		if first {
			c.Tool, first = t, false
			continue
		}
		if t.Title != c.Title || t.Description != c.Description || !t.Knows(roster.PartDescription) {
			forget(&c.Tool, roster.PartDescription)
		}
		if !reflect.DeepEqual(t.DeclaredSchema, c.DeclaredSchema) || !t.Knows(roster.PartSchema) && c.Knows(roster.PartSchema) {
			forget(&c.Tool, roster.PartSchema)
		}
		if !reflect.DeepEqual(t.Annotations, c.Annotations) {
			forget(&c.Tool, roster.PartAnnotations)
		}
		for _, part := range []roster.Part{roster.PartOutput, roster.PartExtra} {
			if !t.Knows(part) || !reflect.DeepEqual(extras(t, part), extras(c.Tool, part)) {
				forget(&c.Tool, part)
			}
		}
	}
}

// forget drops a part of a definition.
func forget(t *roster.Tool, part roster.Part) {
	switch part {
	case roster.PartDescription:
		t.Title, t.Description = "", ""
	case roster.PartSchema:
		t.Parameters, t.DeclaredSchema = nil, nil
	case roster.PartAnnotations:
		t.Annotations = nil
	default:
		maps.DeleteFunc(t.Extra, func(key string, _ any) bool { return roster.PartOf(key) == part })
		if part == roster.PartExtra {
			t.Displaced = nil
		}
	}
	markUnread(t, part)
}

func markUnread(t *roster.Tool, part roster.Part) {
	if t.Knows(part) {
		t.Unread = append(t.Unread, part)
		slices.Sort(t.Unread)
	}
}

func (v *verdict) definition(name string, d eval.Tool) roster.Tool {
	// The call that registers a tool is often in a loop that many share.
	site, _ := v.literal(name)
	t := roster.Tool{Name: name, When: d.Off, Source: sourceAt(cmp.Or(site, d.Site))}
	var titleRead, ok bool
	t.Title, titleRead = v.text(d.Title)
	t.Description, ok = v.text(d.Description)
	if !ok || !titleRead {
		markUnread(&t, roster.PartDescription)
	}
	t.DeclaredSchema, ok = v.object(d.Schema)
	if !ok {
		markUnread(&t, roster.PartSchema)
	}
	t.Parameters = v.parameters(d.Schema)
	t.Annotations, ok = v.object(d.Annotations)
	if !ok {
		forget(&t, roster.PartAnnotations)
	}
	v.readExtra(&t, d.Extra)
	return t
}

func extras(t roster.Tool, part roster.Part) map[string]any {
	fields := map[string]any{}
	maps.Copy(fields, t.Extra)
	maps.Copy(fields, t.Displaced)
	maps.DeleteFunc(fields, func(key string, _ any) bool { return roster.PartOf(key) != part })
	return fields
}

// readExtra reads the output schema apart, so that it stays known where some other
// field is not.
func (v *verdict) readExtra(t *roster.Tool, extra eval.Value) {
	if extra == nil {
		return
	}
	output, rest := string(roster.PartOutput), v.NewObject(nil)
	schema, ok := v.read(v.Split(extra, func(extra eval.Value) eval.Value {
		switch extra := extra.(type) {
		case *eval.Unknown:
			v.Merge(rest, extra)
			return extra
		case *eval.Object:
			for _, e := range v.Entries(extra) {
				if e.Key != output && !e.Hidden {
					v.When(e.When, func() { v.Set(rest, e.Key, e.Value) })
				}
			}
			return v.Get(extra, output)
		}
		return eval.Missing
	}))
	if !ok {
		markUnread(t, roster.PartOutput)
	}
	fields, ok := v.object(rest)
	if !ok {
		markUnread(t, roster.PartExtra)
	}
	fields[output] = schema
	for key, value := range fields {
		if value != nil {
			t.SetExtra(key, value)
		}
	}
}

// literal finds the place in the source that text is a slice of.
func (v *verdict) literal(text string) (eval.Site, bool) {
	for _, file := range v.Files {
		if pos, ok := file.Find(text); ok {
			return eval.Site{File: file, Pos: pos}, true
		}
	}
	return eval.Site{}, false
}

func (v *verdict) describeServer() {
	if len(v.servers) == 0 {
		return
	}
	s := v.servers[0]
	v.server = roster.Server{SDK: s.SDK, Transport: s.Transport, Source: sourceAt(s.Site)}
	if len(v.Libraries) > 0 {
		v.server.Libraries = v.Libraries
	}
	v.On(s.Listed, func() { v.readServer(s) })
}

func (v *verdict) readServer(s *eval.Server) {
	// No fingerprint covers these two, so they are not worth reading more for.
	unread := v.unread
	v.server.Name, _ = v.text(s.Name)
	v.server.Version, _ = v.text(s.Version)
	v.unread = unread
	var ok bool
	v.server.Instructions, ok = v.text(s.Instructions)
	if !ok {
		v.server.Unread = []roster.Part{roster.PartInstructions}
	}
}

func (v *verdict) text(value eval.Value) (string, bool) {
	data, ok := v.read(value)
	text, _ := data.(string)
	return text, ok
}

// object returns what is known of an object, and an empty one for none.
func (v *verdict) object(value eval.Value) (map[string]any, bool) {
	data, ok := v.read(value)
	fields, isObject := data.(map[string]any)
	if !isObject && ok {
		fields = map[string]any{}
	}
	return fields, ok
}

// read converts a value to JSON data, leaving out what is vague.
func (v *verdict) read(value eval.Value) (data any, whole bool) {
	r := dataReader{verdict: v}
	data, _ = r.read(value)
	v.unread = append(v.unread, v.trace(r.vague...).needs...)
	return data, len(r.vague) == 0
}

// fits charges a value to the size of the roster, and records a gap past the limit.
func (v *verdict) fits(value eval.Value) bool {
	text, _ := value.(string)
	if v.size+len(text) > maxDefinitions {
		v.addGap(eval.Site{}, fmt.Sprintf("the definitions are larger than %d MiB", maxDefinitions>>20))
		return false
	}
	v.size += valueBytes + len(text)
	return true
}

type dataReader struct {
	*verdict
	within []eval.Value
	vague  []eval.Value
}

// read reports false for a value that has no place in JSON.
func (r *dataReader) read(value eval.Value) (any, bool) {
	r.Spend(1)
	value = r.Narrow(value)
	if !r.fits(value) {
		r.vague = append(r.vague, eval.Missing)
		return nil, false
	}
	switch value := value.(type) {
	case string, bool:
		return value, true
	case int:
		return float64(value), true
	case float64:
		return value, !math.IsNaN(value) && !math.IsInf(value, 0)
	case *eval.Unknown:
		r.vague = append(r.vague, value)
	case *eval.Choice:
		return r.choice(value)
	case *eval.List, *eval.Object:
		if len(r.within) >= maxDataDepth || slices.Contains(r.within, value) {
			r.vague = append(r.vague, value)
			break
		}
		r.within = append(r.within, value)
		defer func() { r.within = r.within[:len(r.within)-1] }()
		if list, ok := value.(*eval.List); ok {
			return r.list(list)
		}
		return r.fields(eval.Fields(value)), true
	}
	return nil, value == eval.Null
}

// choice reads alternatives that are distinct objects with the same content.
func (r *dataReader) choice(c *eval.Choice) (data any, ok bool) {
	agree := true
	for i, alt := range c.Alts {
		var one any
		var oneOK bool
		r.When(alt.When, func() { one, oneOK = r.read(alt.Value) })
		if i == 0 {
			data, ok = one, oneOK
		}
		agree = ok == oneOK && reflect.DeepEqual(data, one)
		if !agree {
			break
		}
	}
	if agree {
		return data, ok
	}
	r.vague = append(r.vague, c)
	return nil, false
}

func (r *dataReader) list(l *eval.List) (any, bool) {
	items := r.Items(l)
	values, exact := eval.Exact(items)
	if !exact {
		r.vague = append(r.vague, r.Widen(eval.Any, items))
		return nil, false
	}
	data := make([]any, 0, len(values))
	for _, value := range values {
		if one, ok := r.read(value); ok {
			data = append(data, one)
		}
	}
	return data, true
}

func (r *dataReader) fields(o *eval.Object) map[string]any {
	data := map[string]any{}
	for _, e := range r.Entries(o) {
		if e.Hidden {
			continue
		} else if e.When != cond.True || eval.Vague(e.Key) {
			r.vague = append(r.vague, e.Key, r.Bool(e.When))
		} else if !r.fits(e.Key) {
			r.vague = append(r.vague, eval.Missing)
		} else if one, ok := r.read(e.Value); ok {
			data[fmt.Sprint(e.Key)] = one
		}
	}
	return data
}

// parameters returns the names of a schema's properties, or nil if they are not
// all known.
func (v *verdict) parameters(schema eval.Value) []string {
	return v.agreed(schema, func(o *eval.Object) []string {
		return v.agreed(v.Get(o, "properties"), func(properties *eval.Object) []string {
			names := []string{}
			for _, e := range v.Entries(properties) {
				name, ok := e.Key.(string)
				if !ok || e.When != cond.True || !v.fits(name) {
					return nil
				} else if !e.Hidden && e.Value != eval.Undefined {
					names = append(names, name)
				}
			}
			return names
		})
	})
}

// agreed returns the names that every alternative of an object has.
func (v *verdict) agreed(value eval.Value, namesOf func(*eval.Object) []string) []string {
	var results [][]string
	v.Each(value, func(value eval.Value) {
		switch value := value.(type) {
		case *eval.Object:
			results = append(results, namesOf(value))
		case *eval.Unknown:
			results = append(results, nil)
		default:
			results = append(results, []string{})
		}
	})
	results = slices.CompactFunc(results, func(a, b []string) bool { return reflect.DeepEqual(a, b) })
	if len(results) != 1 {
		return nil
	}
	return results[0]
}
