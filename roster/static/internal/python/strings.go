package python

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// stringMethods are those of str, and the conversions, that are written in Go.
// The model of builtins gives them their defaults and keywords.
var stringMethods = map[string]native{
	"lower":      sameSetting(func(a *args) any { return changeCase(a.text(0), strings.ToLower) }),
	"upper":      sameSetting(func(a *args) any { return changeCase(a.text(0), strings.ToUpper) }),
	"splitlines": pure(eval.Sequence, splitLines),
	"quote":      pure(eval.String, quoteJSON),
	"strip":      sameSetting(func(a *args) any { return strings.TrimFunc(a.text(0), a.characters(1)) }),
	"lstrip":     pure(eval.String, func(a *args) any { return strings.TrimLeftFunc(a.text(0), a.characters(1)) }),
	"rstrip":     pure(eval.String, func(a *args) any { return strings.TrimRightFunc(a.text(0), a.characters(1)) }),
	"title":      pure(eval.String, func(a *args) any { return title(a.text(0)) }),
	"unindent":   pure(eval.String, func(a *args) any { return unindent(a.text(0)) }),
	"count":      pure(eval.Number, func(a *args) any { return strings.Count(a.text(0), a.text(1)) }),
	"find":       pure(eval.Number, func(a *args) any { return position(a.text(0), strings.Index(a.text(0), a.text(1))) }),
	"rfind":      pure(eval.Number, func(a *args) any { return position(a.text(0), strings.LastIndex(a.text(0), a.text(1))) }),
	"startswith": pure(eval.Boolean, func(a *args) any { return hasAffix(a, strings.HasPrefix) }),
	"endswith":   pure(eval.Boolean, func(a *args) any { return hasAffix(a, strings.HasSuffix) }),
	"isdigit":    all(unicode.IsDigit),
	"isalpha":    all(unicode.IsLetter),
	"isspace":    all(unicode.IsSpace),
	"isalnum":    all(func(c rune) bool { return unicode.IsLetter(c) || unicode.IsNumber(c) }),
	"isascii":    pure(eval.Boolean, func(a *args) any { return isASCII(a.text(0)) }),
	"split":      pure(eval.Sequence, func(a *args) any { return split(a.text(0), a) }),
	"rsplit": pure(eval.Sequence, func(a *args) any {
		if len(a.text(0)) > maxCut {
			return nil
		} else if a.values[1] != eval.Null {
			a.values[1] = mirror(a.text(1))
		}
		parts := reversed(split(mirror(a.text(0)), a))
		for i, part := range parts {
			parts[i] = mirror(part)
		}
		return parts
	}),
	"replace": pure(eval.String, func(a *args) any {
		if text := a.text(0); len(text)+strings.Count(text, a.text(1))*len(a.text(2)) <= eval.MaxText {
			return strings.Replace(text, a.text(1), a.text(2), a.number(3))
		}
		return nil
	}),
	"encode": pure(eval.Any, func(a *args) any { return bytes(a.encoded(a.text(0))) }),
	"decode": pure(eval.String, func(a *args) any { return a.encoded(string(as[bytes](a, 0))) }),
	"chr":    pure(eval.String, func(a *args) any { return string(rune(a.number(0))) }),
	"ord":    pure(eval.Number, func(a *args) any { return int([]rune(a.text(0) + " ")[0]) }),
	"int":    pure(eval.Number, toInt),
	"float":  pure(eval.Number, toFloat),
}

// sameSetting is [pure] for a change of case or outer spaces. A setting stays
// itself, so that comparing it with a word can be put into words.
func sameSetting(f func(*args) any) native {
	known := pure(eval.String, f)
	return func(r *runtime, c *eval.Call) eval.Value {
		return r.m.Split(c.Arg(0), func(v eval.Value) eval.Value {
			if u, ok := v.(*eval.Unknown); ok && u.Whole {
				return u
			}
			return known(r, &eval.Call{Args: append([]eval.Value{v}, c.Args[min(1, len(c.Args)):]...)})
		})
	}
}

// changeCase returns nil for the letters that Python maps in a way of its own.
func changeCase(text string, change func(string) string) any {
	if !isASCII(text) && strings.ContainsAny(text, "ßİŉǰΣΐΰﬀﬁﬂﬃﬄﬅﬆ") {
		return nil
	}
	return change(text)
}

// encoded returns text if its bytes are the same in the encoding that is the second
// argument as in UTF-8.
func (a *args) encoded(text string) string {
	name := strings.ReplaceAll(normalize(a.text(1)), "_", "")
	same := name == "utf8" || isASCII(text) && (name == "ascii" || name == "latin1")
	a.wrong = a.wrong || !same || !utf8.ValidString(text)
	return text
}

var lineEnd = lazily("\r\n|[\n\r\v\f\x1c-\x1e\u0085\u2028\u2029]")

func splitLines(a *args) any {
	text, keep, start, lines := a.text(0), as[bool](a, 1), 0, []string{}
	a.steps = len(text) / 2
	if len(text) > maxCut {
		return nil
	}
	for _, end := range lineEnd().FindAllStringIndex(text, -1) {
		if keep {
			end[0] = end[1]
		}
		lines, start = append(lines, text[start:end[0]]), end[1]
	}
	if start < len(text) {
		lines = append(lines, text[start:])
	}
	return lines
}

// quoteJSON takes a string, and whether to escape all that is not ASCII.
func quoteJSON(a *args) any {
	a.steps = len(a.text(0)) / 2
	if len(a.text(0)) > maxCut {
		return nil
	}
	out := []byte{'"'}
	for _, c := range a.text(0) {
		switch i := strings.IndexRune("\"\\\n\r\t\b\f", c); {
		case i >= 0:
			out = append(out, '\\', `"\nrtbf`[i])
		case c < ' ' || c > '~' && as[bool](a, 1):
			for _, unit := range utf16.AppendRune(nil, c) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		default:
			out = utf8.AppendRune(out, c)
		}
	}
	return string(out) + `"`
}

func all(test func(rune) bool) native {
	return pure(eval.Boolean, func(a *args) any { return a.text(0) != "" && strings.TrimFunc(a.text(0), test) == "" })
}

// characters returns a test for those of an argument, which if None are spaces.
func (a *args) characters(i int) func(rune) bool {
	if a.values[i] == eval.Null {
		return unicode.IsSpace
	}
	set := map[rune]bool{}
	for _, c := range a.text(i) {
		set[c] = true
	}
	return func(c rune) bool { return set[c] }
}

func hasAffix(a *args, has func(s, affix string) bool) bool {
	affixes := a.values[1:2]
	if list, ok := a.values[1].([]eval.Value); ok {
		affixes = list
	}
	return slices.ContainsFunc(affixes, func(v eval.Value) bool {
		affix, ok := v.(string)
		a.wrong = a.wrong || !ok
		return has(a.text(0), affix)
	})
}

// position turns an offset in bytes into one in characters.
func position(s string, offset int) int {
	if offset < 0 {
		return offset
	}
	return runeCount(s[:offset])
}

func mirror(s string) string { return string(reversed([]rune(s))) }

// split takes its separator and its limit from the arguments.
func split(s string, a *args) (parts []string) {
	const maxParts = 1 << 20
	limit := a.number(2)
	if limit < 0 || limit > maxParts {
		limit = maxParts
	}
	defer func() { a.wrong = a.wrong || len(parts) > maxParts }()
	if a.values[1] != eval.Null {
		return strings.SplitN(s, a.text(1), limit+1)
	}
	for s = strings.TrimLeftFunc(s, unicode.IsSpace); s != ""; s = strings.TrimLeftFunc(s, unicode.IsSpace) {
		end := strings.IndexFunc(s, unicode.IsSpace)
		if end < 0 || len(parts) == limit {
			end = len(s)
		}
		parts, s = append(parts, s[:end]), s[end:]
	}
	return parts
}

func title(s string) string {
	inWord := false
	return strings.Map(func(c rune) rune {
		convert := unicode.ToTitle
		if inWord {
			convert = unicode.ToLower
		}
		inWord = unicode.IsUpper(c) || unicode.IsLower(c)
		return convert(c)
	}, s)
}

func toInt(a *args) any {
	if f, ok := a.values[0].(float64); ok && math.Abs(f) < maxInt {
		return int(f)
	} else if n, ok := asInt(a.values[0]); ok {
		return n
	} else if a.values[0] == eval.Null {
		return raised("TypeError")
	}
	n, err := strconv.ParseInt(strings.ReplaceAll(strings.TrimSpace(a.text(0)), "_", ""), a.number(1), 0)
	switch {
	case err == nil:
		return int(n)
	case a.number(1) == 10 && n == 0 && isASCII(a.text(0)):
		return raised("ValueError")
	}
	return nil
}

func toFloat(a *args) any {
	if f, ok := asFloat(a.values[0]); ok {
		return f
	} else if a.values[0] == eval.Null {
		return raised("TypeError")
	}
	if f, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(a.text(0)), "_", ""), 64); err == nil {
		return f
	}
	return raised("ValueError")
}
