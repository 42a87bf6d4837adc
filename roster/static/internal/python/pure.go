package python

import (
	"encoding/json"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// args are the known arguments of a pure function. A list is a slice.
type args struct {
	values []eval.Value
	steps  int  // to charge beyond the size of the arguments
	wrong  bool // one was not of the type that was asked for
}

func as[T any](a *args, i int) (v T) {
	ok := false
	if i < len(a.values) {
		v, ok = a.values[i].(T)
	}
	a.wrong = a.wrong || !ok
	return v
}

func (a *args) text(i int) string { return as[string](a, i) }

func (a *args) number(i int) int { return as[int](a, i) }

// raised is the result of a pure function that raises that built-in exception.
type raised string

// pure makes a native of a function on known values. Where an argument is not
// known, or f returns nil, the result is an Unknown of type t.
func pure(t eval.Type, f func(*args) any) native {
	return func(r *runtime, c *eval.Call) eval.Value {
		m := r.m
		return m.SplitAll(c.Args, func(values []eval.Value) eval.Value {
			a := &args{values: make([]eval.Value, len(values))}
			for i, v := range values {
				switch v := unbox(v).(type) {
				case *eval.Unknown:
					return m.Derive(t, values...)
				case *eval.List:
					elements, exact := eval.Exact(m.Items(v))
					if m.Spend(len(elements)); !exact {
						return m.Widen(t, m.Items(v))
					}
					a.values[i] = elements
				case string:
					m.Spend(len(v) / 16)
					a.values[i] = v
				default:
					a.values[i] = v
				}
			}
			result := f(a)
			m.Spend(a.steps)
			if kind, ok := result.(raised); ok && !a.wrong {
				return r.throw(string(kind), "")
			} else if result == nil || a.wrong {
				return m.Derive(t, values...)
			}
			return r.value(result)
		})
	}
}

// value converts Go data.
func (r *runtime) value(data any) eval.Value {
	m := r.m
	m.Descend()
	defer m.Ascend()
	switch data := data.(type) {
	case string:
		if m.Spend(len(data) / 64); len(data) > eval.MaxText {
			return m.Derive(eval.String)
		}
		return data
	case bool, int, float64, bytes:
		return data
	case []string:
		return convertAll(r, data)
	case []int:
		return convertAll(r, data)
	case []any:
		return convertAll(r, data)
	case *document.Node:
		return r.node(data)
	}
	panic(fmt.Sprintf("no value for a %T", data))
}

func (r *runtime) node(n *document.Node) eval.Value {
	switch text := n.Text(); {
	case n.Is(document.String):
		return text
	case n.Is(document.Bool):
		return text == "true"
	case n.Is(document.List):
		return convertAll(r, n.Items())
	case n.Is(document.Map):
		dict := r.newDict()
		for _, field := range n.Fields() {
			dict.Put(field.Key, r.value(field.Value))
		}
		return dict
	case n.Is(document.Null):
		return eval.Null
	}
	if i, err := strconv.ParseInt(n.Text(), 0, 0); err == nil {
		return int(i)
	} else if f, err := strconv.ParseFloat(n.Text(), 64); err == nil {
		return f
	}
	return r.m.NewUnknown("a number in a data file")
}

func convertAll[T any](r *runtime, list []T) eval.Value {
	r.m.Spend(len(list))
	items := make([]eval.Item, len(list))
	for i, element := range list {
		items[i].Value = r.value(element)
	}
	return r.m.NewList(items)
}

// PyYAML reads YAML 1.1, in which these words are booleans.
var oldBoolean = lazily(`(?im)(^|[:,\[-] *)(yes|no|on|off) *($|[#,:\]}])`)

// lazily compiles a pattern on first use, which keeps it out of start-up.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func decoder(notation document.Syntax) native {
	return pure(eval.Any, func(a *args) any {
		text := a.text(0)
		if a.steps = len(text) / 2; notation == document.JSON && !json.Valid([]byte(text)) && !strings.Contains(text, "NaN") {
			return raised("JSONDecodeError")
		}
		root, err := notation.Parse(text)
		if err != nil || notation == document.YAML && oldBoolean().MatchString(text) {
			return nil
		}
		return root
	})
}

// matchAll returns up to a number of matches of a pattern in a text, each as the
// spans of its groups, and before them the names of those groups. Its arguments
// are the pattern, in Go's syntax, the text and that number.
func matchAll(a *args) any {
	const (
		maxWork    = 1 << 24 // instructions of the pattern, times bytes of text
		maxForeign = 1 << 12 // bytes of text in which offsets are not positions
	)
	pattern, text := a.text(0), a.text(1)
	// Go's classes hold only ASCII, and its $ does not match before a last newline.
	if strings.Contains(pattern, "$") && strings.HasSuffix(text, "\n") && !strings.Contains(pattern, "(?m") ||
		!isASCII(text) && (strings.ContainsFunc(text, isForeignWord) || len(text) > maxForeign) {
		return nil
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	program, _ := syntax.Compile(tree.Simplify())
	work := len(program.Inst) * (len(text) + 64)
	if a.steps = min(work, maxWork) / 16; work > maxWork {
		return nil
	}
	re := regexp.MustCompile(pattern)
	matches := []any{re.SubexpNames()}
	for _, spans := range re.FindAllStringSubmatchIndex(text, a.number(2)) {
		for i := 0; len(text) <= maxForeign && i < len(spans); i++ {
			spans[i] = position(text, spans[i])
		}
		matches = append(matches, spans)
	}
	return matches
}

func isForeignWord(c rune) bool {
	return c > unicode.MaxASCII && unicode.In(c, unicode.Letter, unicode.Number, unicode.White_Space)
}
