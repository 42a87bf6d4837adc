package js

import (
	"math"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// Truthy implements [eval.Language].
func (r *runtime) Truthy(v value) cond.Cond {
	switch v := v.(type) {
	case string:
		return cond.Of(v != "")
	case float64:
		return cond.Of(v != 0 && !math.IsNaN(v))
	}
	return cond.Of(!eval.Nullish(v))
}

// Text implements [eval.Language].
func (r *runtime) Text(v value) value {
	switch v := v.(type) {
	case string:
		return v
	case float64:
		return formatNumber(v)
	case bool:
		return strconv.FormatBool(v)
	case *symbol:
		return "Symbol(" + v.description + ")"
	case *eval.Unknown:
		if v.Type == eval.String {
			return v
		}
		return r.like(v, eval.String, "String")
	}
	if v == null {
		return "null"
	} else if eval.Fields(v) == nil {
		return "undefined"
	}
	return r.m.Text(r.primitive(v, "toString"))
}

// primitive converts an object through the named method, or else toString.
func (r *runtime) primitive(v value, method string) value {
	if eval.Vague(v) || eval.Fields(v) == nil {
		return v
	}
	if convert, ok := r.get(v, r.symbol("toPrimitive")).(*eval.Func); ok {
		return r.m.Split(r.callOn(convert, v, map[string]string{"toString": "string", "valueOf": "default"}[method]), func(result value) value {
			if !eval.Vague(result) && eval.Fields(result) != nil {
				return r.throw("TypeError")
			}
			return result
		})
	}
	return r.m.Split(r.m.Send(v, method), func(result value) value {
		switch {
		case eval.Vague(result) || eval.Fields(result) == nil:
			return result
		case method != "toString":
			return r.primitive(v, "toString")
		}
		return "[object Object]"
	})
}

func formatNumber(f float64) string {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case f == 0:
		return "0"
	case size >= 1e21 || size < 1e-6:
		return strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e-0", "e-", 1)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// toNumber converts a known value.
func (r *runtime) toNumber(v value) float64 {
	switch v := v.(type) {
	case float64:
		return v
	case bool:
		if v {
			return 1
		}
		return 0
	case string:
		r.m.Spend(len(v) / 64)
		return parseNumber(strings.TrimSpace(v))
	case *eval.List, *eval.Object:
		return r.toNumber(r.primitive(v, "valueOf"))
	case *eval.Unknown, *eval.Choice:
		r.unconverted = v
	}
	if v == null {
		return 0
	}
	return math.NaN()
}

// surely returns what compute does, unless that converted an object to a string
// or number that is not known.
func (r *runtime) surely(t eval.Type, compute func() value) value {
	outer := r.unconverted
	r.unconverted = nil
	result := compute()
	if r.unconverted != nil {
		result = r.m.Derive(t, r.unconverted)
	}
	r.unconverted = outer
	return result
}

func parseNumber(text string) float64 {
	if text == "" {
		return 0
	}
	if len(text) > 2 && text[0] == '0' && strings.ContainsRune("xXoObB", rune(text[1])) {
		if n, err := strconv.ParseUint(text, 0, 64); err == nil {
			return float64(n)
		}
	}
	if f, err := strconv.ParseFloat(text, 64); (err == nil || math.IsInf(f, 0)) && (strings.Trim(text, "0123456789+-.eE") == "" || strings.HasSuffix(text, "Infinity")) {
		return f
	}
	return math.NaN()
}

// toInt converts an optional argument to an integer of a safe size.
func (r *runtime) toInt(v value, absent int) int {
	if v == undefined {
		return absent
	}
	f := r.toNumber(v)
	if math.IsNaN(f) {
		return 0
	}
	return int(max(min(f, math.MaxInt32), math.MinInt32))
}

// position converts an index that counts from the end if it is negative.
func (r *runtime) position(v value, length, absent int) int {
	i := r.toInt(v, absent)
	if i < 0 {
		return max(length+i, 0)
	}
	return min(i, length)
}

func toInt32(f float64) int32 {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return 0
	}
	return int32(int64(math.Mod(f, 1<<32)))
}

var unknownTypes = map[eval.Type]string{eval.String: "string", eval.Number: "number", eval.Boolean: "boolean", eval.Sequence: "object"}

func (r *runtime) typeOf(v value) value {
	switch v := v.(type) {
	case *eval.Func:
		return "function"
	case *symbol:
		return "symbol"
	case *eval.Unknown:
		if name, ok := unknownTypes[v.Type]; ok {
			return name
		} else if _, ok := v.Host.(builtinFunction); ok {
			return "function"
		}
		name := r.m.Part(v, typeName{})
		name.Type, name.Truthy, name.Setting = eval.String, true, ""
		isObject := r.m.Ask(v, typeName{})
		if v.Type == eval.Composite {
			return r.m.Select(isObject, "object", "function")
		}
		return r.m.Select(r.m.Same(v, undefined), "undefined", name)
	}
	if v == undefined {
		return "undefined"
	} else if name, ok := unknownTypes[eval.TypeOf(v)]; ok {
		return name
	}
	return "object"
}

type typeName struct{}
