package js

import (
	"cmp"
	"math"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// known converts a known value to a Go string. Even so, the text of an object
// may not be known: see [runtime.surely].
func (r *runtime) known(v value) string {
	text := r.Text(v)
	s, ok := text.(string)
	if !ok {
		r.unconverted = text
	}
	return s
}

func isSpace(c rune) bool { return unicode.IsSpace(c) || c == '\ufeff' }

func (r *runtime) installString() {
	m := r.m
	class := r.constructor("String", r.protos.string, func(c *eval.Call) value {
		if len(c.Args) == 0 {
			return ""
		}
		return m.Text(c.Args[0])
	})
	fromCodes := func(c *eval.Call) value {
		return r.pure(eval.String, func(args []value) value {
			var units []uint16
			for _, arg := range args[:len(c.Args)] {
				if code := r.toInt(arg, 0); code > math.MaxUint16 {
					units = utf16.AppendRune(units, rune(code))
				} else {
					units = append(units, uint16(code))
				}
			}
			return string(utf16.Decode(units))
		})(c)
	}
	r.methods(&class.Object, natives{"fromCharCode": fromCodes, "fromCodePoint": fromCodes})
	r.borrow(&class.Object, "globals", "raw")

	method := func(t eval.Type, f func(t text, args []value) value) func(*eval.Call) value {
		return r.pureMethod(t, func(args []value) value { return f(r.text(r.known(args[0])), args[1:]) })
	}
	change := func(f func(string) string) func(*eval.Call) value {
		return method(eval.String, func(t text, _ []value) value {
			m.Spend(len(t.s) / 16)
			return f(t.s)
		})
	}
	clamp := func(t text, v value, absent int) int {
		i := max(min(r.toInt(v, absent), t.len()), 0)
		if t.units != nil {
			m.Spend(i / 64) // for converting it
		}
		return i
	}
	cut := func(t text, from, to int) string {
		if t.units != nil {
			m.Spend(max(to-from, 0) / 8) // it is a copy
			if t.whole(from) != from || t.whole(to) != to {
				r.unconverted = m.NewUnknown("half of a surrogate pair")
			}
		}
		return t.slice(from, to)
	}
	pad := func(before bool) func(*eval.Call) value {
		return method(eval.String, func(t text, args []value) value {
			fill, n := " ", r.toInt(args[0], 0)-t.len()
			if args[1] != undefined {
				fill = r.known(args[1])
			}
			if n <= 0 || fill == "" {
				return t.s
			} else if n > eval.MaxText/4 {
				return m.NewUnknown("a very long string")
			}
			m.Spend((len(t.s) + 3*n) / 16)
			fill = r.text(strings.Repeat(fill, n/r.text(fill).len()+1)).slice(0, n)
			if before {
				return fill + t.s
			}
			return t.s + fill
		})
	}
	code := func(whole bool, absent value) func(*eval.Call) value {
		return method(eval.Number, func(t text, args []value) value {
			i := r.toInt(args[0], 0)
			if i < 0 || i >= t.len() {
				return absent
			} else if c, _ := utf8.DecodeRuneInString(t.slice(i, min(i+2, t.len()))); whole && t.whole(i) == i {
				return float64(c)
			}
			return float64(t.unit(i))
		})
	}
	upper := change(func(s string) string { return strings.ToUpper(strings.ReplaceAll(s, "ß", "SS")) })
	trimStart := change(func(s string) string { return strings.TrimLeftFunc(s, isSpace) })
	trimEnd := change(func(s string) string { return strings.TrimRightFunc(s, isSpace) })
	r.methods(r.protos.string, natives{
		"toString": returnThis, "valueOf": returnThis,
		"normalize": method(eval.String, func(t text, _ []value) value {
			if t.units != nil {
				return m.NewUnknown("text in a normal form")
			}
			return t.s
		}),
		"toLowerCase": change(strings.ToLower), "toLocaleLowerCase": change(strings.ToLower),
		"toUpperCase": upper, "toLocaleUpperCase": upper,
		"trim":      change(func(s string) string { return strings.TrimFunc(s, isSpace) }),
		"trimStart": trimStart, "trimLeft": trimStart, "trimEnd": trimEnd, "trimRight": trimEnd,
		"padStart": pad(true), "padEnd": pad(false),
		"charCodeAt": code(false, math.NaN()), "codePointAt": code(true, undefined),
		"charAt": method(eval.String, func(t text, args []value) value {
			if i := r.toInt(args[0], 0); i >= 0 && i < t.len() {
				return t.slice(i, i+1)
			}
			return ""
		}),
		"at": method(eval.Any, func(t text, args []value) value {
			if i := r.toInt(args[0], 0); i >= -t.len() && i < t.len() {
				i = r.position(args[0], t.len(), 0)
				return t.slice(i, i+1)
			}
			return undefined
		}),
		"slice": method(eval.String, func(t text, args []value) value {
			return cut(t, r.position(args[0], t.len(), 0), r.position(args[1], t.len(), t.len()))
		}),
		"substring": method(eval.String, func(t text, args []value) value {
			a, b := clamp(t, args[0], 0), clamp(t, args[1], t.len())
			return cut(t, min(a, b), max(a, b))
		}),
		"substr": method(eval.String, func(t text, args []value) value {
			from := r.position(args[0], t.len(), 0)
			return cut(t, from, min(from+clamp(t, args[1], t.len()), t.len()))
		}),
		"indexOf": method(eval.Number, func(t text, args []value) value {
			from := t.offset(clamp(t, args[1], 0))
			if i := r.scan(t.s[from:], r.known(args[0])); i >= 0 {
				return number(t.index(from + i))
			}
			return -1.0
		}),
		"lastIndexOf": method(eval.Number, func(t text, args []value) value {
			part := r.known(args[0])
			m.Spend(len(t.s) / 64)
			return number(t.index(strings.LastIndex(t.s[:min(t.offset(clamp(t, args[1], t.len()))+len(part), len(t.s))], part)))
		}),
		"includes": method(eval.Boolean, func(t text, args []value) value {
			return r.scan(t.s[t.offset(clamp(t, args[1], 0)):], r.known(args[0])) >= 0
		}),
		"startsWith": method(eval.Boolean, func(t text, args []value) value {
			return strings.HasPrefix(t.s[t.offset(clamp(t, args[1], 0)):], r.known(args[0]))
		}),
		"endsWith": method(eval.Boolean, func(t text, args []value) value {
			return strings.HasSuffix(t.s[:t.offset(clamp(t, args[1], t.len()))], r.known(args[0]))
		}),
		"repeat": method(eval.String, func(t text, args []value) value {
			n := r.toInt(args[0], 0)
			if n < 0 {
				return r.throw("RangeError")
			} else if n*len(t.s) > eval.MaxText {
				return m.NewUnknown("a very long string")
			}
			m.Spend(n * len(t.s) / 16)
			return strings.Repeat(t.s, n)
		}),
		"localeCompare": method(eval.Number, func(t text, args []value) value {
			other := r.text(r.known(args[0]))
			if m.Spend((len(t.s) + len(other.s)) / 8); t.units != nil || other.units != nil || args[2] != undefined {
				return m.NewUnknown("the order of a locale")
			}
			return number(collate(t.s, other.s))
		}),
		"concat": func(c *eval.Call) value {
			texts := m.Collect(append(eval.Certain(c.This), c.Items()...), func(v value, emit func(value)) { emit(m.Text(v)) })
			return m.Send(texts, "join", "")
		},
	})
	r.define(r.protos.string, r.symbol("iterator"), r.get(r.protos.array, "values"), true)
	r.unread(r.protos.string, "isWellFormed toWellFormed")

	encode := func(kept string) func(*eval.Call) value {
		return r.pure(eval.String, func(args []value) value {
			s := r.known(args[0])
			m.Spend(len(s) / 2)
			return percentEncode(s, kept)
		})
	}
	decode := func(kept string) func(*eval.Call) value {
		return r.pure(eval.String, func(args []value) value {
			s := r.known(args[0])
			m.Spend(len(s) / 8)
			for _, c := range kept {
				code := percentEncode(string(c), "")
				s = strings.NewReplacer(code, "%25"+code[1:], strings.ToLower(code), "%25"+strings.ToLower(code[1:])).Replace(s)
			}
			s, err := url.PathUnescape(s)
			if err != nil {
				r.throw("URIError")
			}
			return s
		})
	}
	r.methods(&r.globals.Object, natives{
		"encodeURIComponent": encode("-_.!~*'()"), "encodeURI": encode("-_.!~*'();/?:@&=+$,#"),
		"decodeURIComponent": decode(""), "decodeURI": decode(";/?:@&=+$,#"),
	})
}

// scan is strings.Index at the cost of the bytes that it passes.
func (r *runtime) scan(s, part string) int {
	i := strings.Index(s, part)
	if r.m.Spend(max(i, 0) / 256); i < 0 {
		r.m.Spend(len(s) / 256)
	}
	return i
}

// collate orders ASCII as the root locale does: punctuation, digits, then letters
// with the lower case first.
func collate(a, b string) int {
	const order = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
	weigh := func(c rune) rune {
		if i := strings.IndexRune(order, c); i >= 0 {
			return rune(i + 1)
		}
		return unicode.ToLower(c)
	}
	return cmp.Or(strings.Compare(strings.Map(weigh, a), strings.Map(weigh, b)), strings.Compare(b, a))
}

func percentEncode(s, kept string) string {
	const hex = "0123456789ABCDEF"
	var out strings.Builder
	for _, c := range []byte(s) {
		if c < utf8.RuneSelf && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) || strings.IndexByte(kept, c) >= 0) {
			out.WriteByte(c)
		} else {
			out.Write([]byte{'%', hex[c>>4], hex[c&15]})
		}
	}
	return out.String()
}
