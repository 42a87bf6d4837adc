package python

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

const tabWidth = 8

func isASCII(s string) bool { return runeCount(s) == len(s) && utf8.ValidString(s) }

func runeCount(s string) int { return utf8.RuneCountInString(s) }

// Text implements [eval.Language]. It is str.
func (r *runtime) Text(v eval.Value) eval.Value {
	if eval.TypeOf(v) == eval.String {
		return v
	}
	if str := r.special(v, "__str__"); str != nil {
		return r.m.Split(r.m.Invoke(str), r.knownText)
	}
	return r.repr(v)
}

// knownText returns a string as it is, and an unknown one for anything else.
func (r *runtime) knownText(v eval.Value) eval.Value { return r.asText(unbox(v)) }

func (r *runtime) repr(v eval.Value) eval.Value {
	switch v := v.(type) {
	case string:
		if r.m.Spend(len(v) / 2); len(v) > eval.MaxText/16 {
			return r.m.Derive(eval.String)
		}
		return quote(v)
	case int:
		return strconv.Itoa(v)
	case float64:
		return formatFloat(v)
	case bool:
		if v {
			return "True"
		}
		return "False"
	case ir.Null, ir.Undefined:
		return "None"
	case *eval.Unknown:
		return r.m.Derive(eval.String, v)
	}
	if repr := r.special(v, "__repr__"); repr != nil {
		return r.m.Split(r.m.Invoke(repr), r.knownText)
	}
	u := r.m.NewUnknown("the text of a %s", r.classOf(v).name)
	u.Type, u.Truthy = eval.String, true
	return u
}

func quote(s string) string {
	mark := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		mark = '"'
	}
	out := []rune{mark}
	for _, c := range s {
		switch i := strings.IndexRune("\n\r\t\\", c); {
		case i >= 0:
			out = append(out, '\\', rune(`nrt\`[i]))
		case c == mark:
			out = append(out, '\\', c)
		case unicode.IsPrint(c):
			out = append(out, c)
		case c <= 0xff:
			out = append(out, []rune(fmt.Sprintf(`\x%02x`, c))...)
		default:
			out = append(out, []rune(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))...)
		}
	}
	return string(append(out, mark))
}

func formatFloat(f float64) string {
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) || math.IsNaN(f) {
		return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(f, 'e', -1, 64)), "+")
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// format converts a value as a replacement field does.
func (r *runtime) format(v eval.Value, conversion string, spec eval.Value) eval.Value {
	m := r.m
	switch conversion {
	case "s":
		v = m.Text(v)
	case "r":
		v = m.Split(v, r.repr)
	case "a":
		v = m.Derive(eval.String, v)
	}
	if custom := r.special(v, "__format__"); custom != nil {
		return m.Split(m.Invoke(custom, spec), r.knownText)
	} else if spec == "" {
		return m.Text(v)
	}
	return m.SplitAll([]eval.Value{v, spec}, func(a []eval.Value) eval.Value {
		if spec, ok := a[1].(string); ok {
			if text, ok := applySpec(unbox(a[0]), spec); ok {
				return text
			}
		}
		return r.undecided(eval.String, a...)
	})
}

var formatSpec = lazily(`^(?:(.)?([<>^]))?(0)?(\d{0,4})([,_])?(?:\.(\d{1,2}))?([sdfx%]?)$`)

// applySpec knows the common part of the format specification.
func applySpec(v eval.Value, spec string) (string, bool) {
	parts := formatSpec().FindStringSubmatch(spec)
	if parts == nil {
		return "", false
	}
	fill, align, zero, separator, kind := parts[1], parts[2], parts[3], parts[5], parts[7]
	width, _ := strconv.Atoi(parts[4])
	precision, err := strconv.Atoi(parts[6])
	if err != nil {
		precision = 6
	}
	text, isText := v.(string)
	n, isInt := v.(int)
	switch f, isNumber := asFloat(v); {
	case isText && err != nil:
	case isInt && (kind == "" || kind == "d"):
		text = strconv.Itoa(n)
	case isInt && kind == "x":
		text = strconv.FormatInt(int64(n), 16)
	case isNumber && kind == "f":
		text = strconv.FormatFloat(f, 'f', precision, 64)
	case isNumber && kind == "%":
		text = strconv.FormatFloat(f*100, 'f', precision, 64) + "%"
	default:
		return "", false
	}
	if zero != "" && (separator != "" || strings.HasPrefix(text, "-")) {
		return "", false
	}
	for i := strings.IndexAny(text+".", ".%") - 3; separator != "" && i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + separator + text[i:]
	}
	if align == "" && isText {
		align = "<"
	}
	return pad(text, width, (fill + zero + " ")[:max(len(fill), 1)], align), true
}

// pad widens text, which is aligned as "<" or "^" say, or else to the right.
func pad(text string, width int, fill, align string) string {
	missing := max(width-runeCount(text), 0)
	before := missing
	switch align {
	case "<":
		before = 0
	case "^":
		before = missing / 2
	}
	return strings.Repeat(fill, before) + text + strings.Repeat(fill, missing-before)
}

func expandTabs(s string) string {
	if !strings.Contains(s, "\t") {
		return s
	}
	var out strings.Builder
	column := 0
	for _, c := range s {
		switch c {
		case '\t':
			out.WriteString(strings.Repeat(" ", tabWidth-column%tabWidth))
			column = 0
			continue
		case '\n', '\r':
			column = -1
		}
		out.WriteRune(c)
		column++
	}
	return out.String()
}

// join is str.join.
func (r *runtime) join(separator, parts eval.Value) eval.Value {
	m := r.m
	items := m.Elements(parts)
	vague := func() eval.Value { return r.undecided(eval.String, separator, m.Widen(eval.Any, items)) }
	return m.Fork(items, func(values []eval.Value) eval.Value {
		return m.SplitAll(append(values, separator), func(values []eval.Value) eval.Value {
			texts, size := make([]string, len(values)), 0
			for i, v := range values {
				var ok bool
				texts[i], ok = unbox(v).(string)
				if !ok {
					return vague()
				}
				size += len(texts[i])
			}
			last := len(texts) - 1
			if size += last * len(texts[last]); size > eval.MaxText {
				return vague()
			}
			m.Spend(size / 64)
			return strings.Join(texts[:last], texts[last])
		})
	}, vague)
}
