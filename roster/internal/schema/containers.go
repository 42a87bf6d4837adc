package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// names returns the properties that the conjunction describes or requires. Each
// maps to whether it is required.
func (all *conjunction) names() map[string]bool {
	names := map[string]bool{}
	for _, properties := range all.each("properties") {
		for name := range fields(properties) {
			names[name] = false
		}
	}
	for _, required := range all.each("required") {
		for _, name := range list(required) {
			names[fmt.Sprint(name)] = true
		}
	}
	return names
}

// property returns the schemas that a property's value must meet. A name may be
// exempt from additionalProperties by a pattern, so beside patternProperties it is
// left out for the inner schema, and kept for the outer.
func (all *conjunction) property(name string, inner bool) []any {
	var schemas []any
	for _, part := range all.parts {
		if schema, ok := fields(part["properties"])[name]; ok {
			schemas = append(schemas, schema)
		} else if schema, ok := part["additionalProperties"]; ok && (!inner || part["patternProperties"] == nil) {
			schemas = append(schemas, schema)
		}
	}
	return schemas
}

func (p *proof) objects(path string, c instance, option *conjunction) []flaw {
	var flaws []flaw
	inner, outer := c.names(), option.names()
	either := maps.Clone(inner)
	maps.Copy(either, outer)
	// This is the assumption in the package's comment.
	closed := (len(inner) > 0 || path == "") && c.each("additionalProperties") == nil && c.each("patternProperties") == nil
	// An object that now takes any property has lost none.
	freeForm := len(outer) == 0 && path != "" && !slices.Contains(option.each("additionalProperties"), any(false))
	for _, name := range slices.Sorted(maps.Keys(either)) {
		at := path + "." + name
		wasRequired, inInner := inner[name]
		required, inOuter := outer[name]
		if p.output && !inInner || !p.output && !inOuter && !freeForm {
			flaws = append(flaws, flaw{path: at, reason: "was removed"})
			continue
		}
		if required && !wasRequired {
			flaws = append(flaws, flaw{path: at, reason: p.say("is now required", "may now be missing")})
		}
		if newField := p.output && !inOuter; !newField && (inInner || !closed) {
			flaws = append(flaws, p.within(at, c.property(name, true), option.property(name, false))...)
		}
	}
	if keys := option.each("propertyNames"); keys != nil {
		flaws = append(flaws, p.within(path+".(keys)", append(c.each("propertyNames"), anyString), keys)...)
	}
	return append(flaws, p.otherProperties(path, c, option)...)
}

var anyString = object{"type": "string"}

func (p *proof) otherProperties(path string, c instance, option *conjunction) (flaws []flaw) {
	for _, outer := range option.parts {
		allowed, limited := outer["additionalProperties"]
		if !limited || p.output && allowed == false {
			continue
		}
		var had []any
		for _, inner := range c.parts {
			schema, ok := inner["additionalProperties"]
			patterns := inner["patternProperties"]
			if ok && (patterns == nil || p.same(object{"patternProperties": patterns}, object{"patternProperties": outer["patternProperties"]})) {
				had = append(had, schema)
			}
		}
		found := p.within(path+".*", had, []any{allowed})
		if len(found) > 0 && allowed == false {
			found = []flaw{{path: path, reason: "no longer accepts other properties"}}
		}
		flaws = append(flaws, found...)
	}
	return flaws
}

// item returns the schemas that the item at an index must meet, and how many
// items have one of their own.
func (all *conjunction) item(index int) (schemas []any, positional int) {
	for _, part := range all.parts {
		prefix, rest := list(part["prefixItems"]), part["items"]
		if tuple, ok := rest.([]any); ok { // up to draft 2019-09
			prefix, rest = tuple, part["additionalItems"]
		}
		positional = max(positional, len(prefix))
		if index < len(prefix) {
			schemas = append(schemas, prefix[index])
		} else if rest != nil {
			schemas = append(schemas, rest)
		}
	}
	return schemas, positional
}

func (p *proof) arrays(path string, c instance, option *conjunction) (flaws []flaw) {
	_, ofInner := c.item(0)
	_, ofOuter := option.item(0)
	positional := max(ofInner, ofOuter)
	for i := 0; i <= positional && !c.meetsBound(bounds["maxItems"], float64(i)); i++ {
		at := path + "[]"
		if i < positional {
			at = fmt.Sprintf("%s[%d]", path, i)
		}
		inner, _ := c.item(i)
		outer, _ := option.item(i)
		flaws = append(flaws, p.within(at, inner, outer)...)
	}
	return flaws
}

// avoids reports whether no value of c meets an outer schema.
func (p *proof) avoids(c instance, excluded any) bool {
	if slices.ContainsFunc(c.each("not"), func(own any) bool { return p.same(own, excluded) }) {
		return true
	}
	return !slices.ContainsFunc(p.expand(p.outer, excluded), func(option *conjunction) bool {
		return option.admits(c) && !p.otherVariant(c, option)
	})
}

// otherVariant reports whether a required property, such as a discriminator,
// keeps every object of c out of an option.
func (p *proof) otherVariant(c instance, option *conjunction) bool {
	if c.kind != kindObject {
		return false
	}
	for name, tag := range p.tags(c) {
		var schemas []any
		for _, properties := range option.each("properties") {
			if schema, ok := fields(properties)[name]; ok {
				schemas = append(schemas, schema)
			}
		}
		if !slices.ContainsFunc(p.expand(p.outer, schemas...), func(o *conjunction) bool { return o.admits(tag) }) {
			return true
		}
	}
	return false
}

// tags returns the required properties of c that have one possible value.
func (p *proof) tags(c instance) map[string]instance {
	if c.tags != nil {
		return c.tags
	}
	c.tags = map[string]instance{}
	for name, required := range c.names() {
		if !required {
			continue
		}
		if options := p.expand(p.inner, c.property(name, true)...); len(options) == 1 && len(options[0].values) == 1 {
			for _, tag := range casesOf(options[0]) {
				c.tags[name] = tag
			}
		}
	}
	return c.tags
}

func (p *proof) variantOf(c instance) string {
	var words []string
	for name, tag := range p.tags(c) {
		words = append(words, name+" "+tag.text)
	}
	slices.Sort(words)
	return " with " + strings.Join(words, " and ")
}
