package python

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// args are the known arguments of a pure function. A list is a slice.
type args struct {
	r      *runtime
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
			a := &args{r: r, values: make([]eval.Value, len(values))}
			for i, v := range values {
				switch v := unbox(v).(type) {
				case *eval.Unknown:
					if t == eval.Any || t == eval.Number { // it is parsed
						r.mayFail(v)
					}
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
				return r.throw(string(kind))
			} else if result == nil || a.wrong {
				return r.undecided(t, values...)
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

// PyYAML reads YAML 1.1, with other booleans and numbers, dates, merges and tags.
// Its keys are not always strings.
var oldYAML = lazily(`(?im)(^|[:,\[-] *)(yes|no|on|off|[-+]?0\d+|[-+.]?\d[\d.]*[-:_a-z][\w:.+-]*) *($|[#,:\]}])|` +
	`^[ -]*(\d+|true|false|null|<<) *:|[:-] +!`)

// lazily compiles a pattern on first use, which keeps it out of start-up.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func decoder(notation document.Syntax) native {
	return pure(eval.Any, func(a *args) any {
		text := a.text(0)
		a.steps = len(text) / 2
		if notation == document.JSON && !json.Valid([]byte(text)) && !strings.Contains(text, "NaN") {
			return raised("JSONDecodeError")
		}
		root, err := notation.Parse(text)
		if err != nil || notation == document.YAML && oldYAML().MatchString(text) {
			return nil
		}
		return root
	})
}
