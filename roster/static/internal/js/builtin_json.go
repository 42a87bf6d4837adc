package js

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// encoded is the Host of unknown JSON text. It holds what the text was made of,
// so that a copy made by way of JSON keeps the parts that are known.
type encoded struct{ data value }

// sketch is the Host of a JSON Schema that a model made. It has the meaning of the
// real one, but not its text.
type sketch struct{}

func (r *runtime) installJSON() {
	o := r.newObject()
	r.globals.Put("JSON", o)
	r.methods(o, natives{
		"parse": func(c *eval.Call) value {
			if c.Arg(1) != undefined {
				return r.m.NewUnknown("JSON.parse with a reviver")
			}
			return r.m.Split(r.m.Text(c.Arg(0)), func(text value) value {
				if e, ok := hostOf[encoded](text); ok {
					return r.plain(e.data)
				} else if u, ok := text.(*eval.Unknown); ok {
					r.mayThrow(u)
					return r.m.Part(u, encoded{})
				}
				return r.parseJSON(text.(string))
			})
		},
		"stringify": r.stringify,
	})
}

func (r *runtime) parseJSON(text string) value {
	r.m.Spend(len(text) / 32)
	if !json.Valid([]byte(text)) { // which also limits nesting
		return r.throw("SyntaxError")
	}
	return r.decode(&text)
}

// decode reads one value off valid JSON. Unlike encoding/json it keeps the order
// of keys, and strings stay slices of the text, which is how their line is found.
func (r *runtime) decode(text *string) value {
	skip := func() byte {
		*text = strings.TrimLeft(*text, " \t\r\n,:")
		return (*text)[0]
	}
	closes := func() bool {
		c := skip()
		if c == '}' || c == ']' {
			*text = (*text)[1:]
		}
		return c == '}' || c == ']'
	}
	r.m.Spend(1)
	switch skip() {
	case '{':
		o := r.newObject()
		for *text = (*text)[1:]; !closes(); {
			o.Put(r.decode(text), r.decode(text))
		}
		return o
	case '[':
		var items []eval.Item
		for *text = (*text)[1:]; !closes(); {
			items = append(items, eval.Item{Value: r.decode(text)})
		}
		return r.m.NewList(items)
	case '"':
		end, escaped := 1, false
		for ; (*text)[end] != '"'; end++ {
			if (*text)[end] == '\\' {
				end, escaped = end+1, true
			}
		}
		s := (*text)[1:end]
		if escaped {
			_ = json.Unmarshal([]byte((*text)[:end+1]), &s) // it is valid
		}
		*text = (*text)[end+1:]
		return s
	}
	rest := strings.TrimLeft(*text, "0123456789+-.Eaeflnrstu")
	word := (*text)[:len(*text)-len(rest)]
	*text = rest
	if v, ok := map[string]value{"true": true, "false": false, "null": null}[word]; ok {
		return v
	}
	return parseNumber(word)
}

// plain returns a deep copy of v as JSON would carry it.
func (r *runtime) plain(v value) value { return r.plainCopy("", v, undefined, undefined, nil) }

func (r *runtime) plainCopy(key, v, holder, replacer value, within []value) value {
	r.m.Descend()
	defer r.m.Ascend()
	v = r.m.Split(v, func(v value) value {
		if o, ok := v.(*eval.Object); ok {
			if method, ok := r.get(o, "toJSON").(*eval.Func); ok {
				return r.callOn(method, o, key)
			}
		}
		return v
	})
	if replacer != undefined {
		v = r.callOn(replacer, holder, key, v)
	}
	return r.m.Split(v, func(v value) value {
		if r.m.Spend(len(within) / 16); slices.Contains(within, v) {
			return r.m.NewUnknown("an object that contains itself")
		}
		switch v := v.(type) {
		case *eval.Func, *symbol:
			return undefined
		case float64:
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return null
			}
		case *eval.List:
			items := slices.Clone(r.m.Elements(v))
			for i, it := range items {
				r.m.When(it.When, func() {
					one := r.plainCopy(formatNumber(float64(i)), r.m.Narrow(it.Value), v, replacer, append(within, v))
					items[i].Value = r.m.Split(one, replacing(undefined, null))
				})
			}
			return r.m.NewList(items)
		case *eval.Object:
			if r.isArray(v) == cond.True {
				return r.plainCopy(key, r.m.NewList(r.arrayLike(v)), holder, replacer, append(within, v))
			}
			o := r.newObject()
			if v.Host == (sketch{}) {
				o.Host = v.Host
			}
			r.eachEntry(v, enumerable, func(key value, get func() value) {
				one := r.plainCopy(key, get(), v, replacer, append(within, v))
				r.m.Set(o, key, r.m.Split(one, replacing(undefined, missing)))
			})
			return o
		}
		return v
	})
}

func replacing(old, with value) func(value) value {
	return func(v value) value {
		if v == old {
			return with
		}
		return v
	}
}

func (r *runtime) stringify(c *eval.Call) value {
	replacer := c.Arg(1)
	if eval.Nullish(replacer) {
		replacer = undefined
	} else if _, ok := replacer.(*eval.Func); !ok {
		return r.m.Derive(eval.String, c.Args...)
	}
	indent, _ := c.Arg(2).(string)
	if n, ok := c.Arg(2).(float64); ok {
		indent = strings.Repeat(" ", max(min(r.toInt(n, 0), 10), 0))
	}
	return r.m.Split(r.plainCopy("", c.Arg(0), r.newObject(), replacer, nil), func(data value) value {
		if data == undefined {
			return undefined
		}
		e := encoder{runtime: r, indent: indent}
		if eval.Vague(c.Arg(2)) {
			e.vague = append(e.vague, c.Arg(2))
		}
		if e.encode(data, "\n"); len(e.vague) == 0 && e.out.Len() <= eval.MaxText {
			return e.out.String()
		}
		u := r.m.Derive(eval.String, e.vague...)
		u.Truthy, u.Host = true, encoded{data}
		return u
	})
}

type encoder struct {
	*runtime
	indent string
	out    strings.Builder
	vague  []value
}

func (e *encoder) encode(v value, newline string) {
	if e.m.Spend(1 + len(newline)/16); e.out.Len() > eval.MaxText {
		return
	}
	switch v := e.m.Narrow(v).(type) {
	case *eval.Unknown, *eval.Choice:
		e.vague = append(e.vague, v)
	case string:
		e.quote(v)
	case bool:
		e.out.WriteString(e.known(v))
	case float64:
		e.out.WriteString(formatNumber(v))
	case *eval.List:
		var entries []eval.Entry
		for _, it := range e.m.Items(v) {
			entries = append(entries, eval.Entry{When: it.When, Value: it.Value})
			if it.Many {
				e.vague = append(e.vague, it.Value)
			}
		}
		e.members("[]", entries, newline)
	case *eval.Object:
		if v.Host == (sketch{}) {
			e.vague = append(e.vague, e.m.Send(e.host(), "unmodelled", "zod"))
		}
		e.members("{}", e.entries(v, enumerable), newline)
	default:
		e.out.WriteString("null")
	}
}

func (e *encoder) members(brackets string, entries []eval.Entry, newline string) {
	inner, colon := newline+e.indent, ": "
	if e.indent == "" {
		newline, inner, colon = "", "", ":"
	}
	e.m.Spend(len(inner) / 16)
	e.out.WriteString(brackets[:1])
	for i, entry := range entries {
		if entry.When != cond.True {
			e.vague = append(e.vague, e.m.Bool(entry.When))
		}
		if i > 0 {
			e.out.WriteString(",")
		}
		if e.out.WriteString(inner); entry.Key != nil {
			e.encode(entry.Key, inner)
			e.out.WriteString(colon)
		}
		e.encode(entry.Value, inner)
	}
	if len(entries) > 0 {
		e.out.WriteString(newline)
	}
	e.out.WriteString(brackets[1:])
}

func (e *encoder) quote(s string) {
	e.m.Spend(len(s) / 32)
	var quoted strings.Builder
	writer := json.NewEncoder(&quoted)
	writer.SetEscapeHTML(false)
	_ = writer.Encode(s) // a string always encodes
	e.out.WriteString(strings.TrimSuffix(quoted.String(), "\n"))
}
