package python

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

const maxInt = 1 << 62 // a larger result is unknown

// methodNames spells operators as their special methods do.
var methodNames = map[string]string{
	"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "@": "matmul",
	"|": "or", "&": "and", "^": "xor", "<<": "lshift", ">>": "rshift", "<": "lt", "<=": "le", ">": "gt", ">=": "ge",
}

var reflections = map[string]string{"<": "__gt__", "<=": "__ge__", ">": "__lt__", ">=": "__le__"}

// Binary implements [eval.Language].
func (r *runtime) Binary(op string, x, y eval.Value, inPlace bool) eval.Value {
	m := r.m
	switch op {
	case "is":
		return m.Bool(r.identical(x, y))
	case "==":
		return m.Bool(r.equal(x, y))
	case "!=":
		return m.Bool(r.equal(x, y).Not())
	case "in":
		if !isUnknown(y) && !r.classOf(y).builtin {
			if contains := r.special(y, "__contains__"); contains != nil {
				return m.Bool(m.Truth(m.Invoke(contains, x)))
			}
		}
		return m.Bool(r.contains(y, x))
	}
	if v := r.primitive(op, unbox(x), unbox(y), inPlace); v != nil {
		return v
	}
	name := methodNames[op]
	attempts := []struct {
		method      string
		self, other eval.Value
	}{{"__i" + name + "__", x, y}, {"__" + name + "__", x, y}, {cmp.Or(reflections[op], "__r"+name+"__"), y, x}}
	for i, a := range attempts {
		if method := r.special(a.self, a.method); method != nil && (i > 0 || inPlace) {
			if v := m.Invoke(method, a.other); v != r.Global("NotImplemented") {
				return v
			}
		}
	}
	if (eval.Nullish(x) || eval.Nullish(y)) && !isUnknown(x) && !isUnknown(y) {
		return r.throw("TypeError")
	}
	r.mayFail(x, y)
	if u, ok := x.(*eval.Unknown); ok && !eval.Vague(y) && (op[0] == '<' || op[0] == '>') {
		return m.Bool(m.Ask(u, [2]eval.Value{op, y}))
	}
	return m.Derive(eval.Any, x, y)
}

// primitive applies an operator to numbers, strings or sequences, or returns nil.
func (r *runtime) primitive(op string, x, y eval.Value, inPlace bool) eval.Value {
	m := r.m
	if op == "<" || op == "<=" || op == ">" || op == ">=" {
		if n, ok := y.(int); ok && hostOf(x) == (count{}) && (n < 1 || n == 1 && (op == "<" || op == ">=")) {
			return op[0] == '>'
		}
		if order, ok := r.compare(x, y); ok {
			return order < 0 && op[0] == '<' || order > 0 && op[0] == '>' || order == 0 && len(op) == 2
		}
		return nil
	}
	if v := arithmetic(op, x, y); v == divisionByZero {
		return r.throw("ZeroDivisionError")
	} else if v != nil {
		return v
	}
	list, isList := x.(*eval.List)
	times, repeats := asInt(y)
	switch xText, yText := eval.TypeOf(x) == eval.String, eval.TypeOf(y) == eval.String; {
	case op == "+" && (xText && (yText || isUnknown(y)) || yText && isUnknown(x)):
		if !xText || !yText {
			r.mayFail(x, y)
		}
		return m.Concat(r.asText(x), r.asText(y))
	case op == "+" && isList && inPlace && r.classOf(list).derives(r.listClass):
		m.Append(list, m.Elements(y)...)
		return list
	case op == "+" && (isList && (isUnknown(y) || eval.TypeOf(y) == eval.Sequence) || isUnknown(x) && eval.TypeOf(y) == eval.Sequence):
		sum := m.NewList(slices.Concat(m.Elements(x), m.Elements(y)))
		if isList {
			sum.Kind = list.Kind
		}
		return sum
	case op == "*" && repeats && isList && times <= maxRange:
		m.Spend(len(m.Items(list)) * max(times, 0))
		product := m.NewList(slices.Repeat(m.Items(list), max(times, 0)))
		product.Kind = list.Kind
		return product
	case op == "*" && repeats:
		if text, ok := x.(string); ok && times <= eval.MaxText/max(len(text), 1) {
			m.Spend(len(text) * max(times, 0) / 64)
			return strings.Repeat(text, max(times, 0))
		}
	}
	return nil
}

// asText returns an Unknown that is added to a string as a string itself.
func (r *runtime) asText(v eval.Value) eval.Value {
	if eval.TypeOf(v) == eval.String {
		return v
	}
	return r.m.Derive(eval.String, v)
}

func asInt(v eval.Value) (int, bool) {
	switch v := unbox(v).(type) {
	case int:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func asFloat(v eval.Value) (float64, bool) {
	if n, ok := asInt(v); ok {
		return float64(n), true
	}
	f, ok := unbox(v).(float64)
	return f, ok
}

var divisionByZero eval.Value = new(bool)

// arithmetic returns nil unless both operands and the result are numbers.
func arithmetic(op string, x, y eval.Value) eval.Value {
	a, aOK := asFloat(x)
	b, bOK := asFloat(y)
	if !aOK || !bOK {
		return nil
	}
	if b == 0 && (op == "/" || op == "//" || op == "%") {
		return divisionByZero
	}
	i, iOK := asInt(x)
	j, jOK := asInt(y)
	whole := iOK && jOK
	var (
		estimate float64
		exact    int
	)
	switch op {
	case "+":
		estimate, exact = a+b, i+j
	case "-":
		estimate, exact = a-b, i-j
	case "*":
		estimate, exact = a*b, i*j
	case "/":
		return a / b
	case "//", "%":
		if !whole {
			estimate = math.Floor(a / b)
			if op == "%" {
				return a - b*estimate
			}
			return estimate
		}
		exact = (i%j + j) % j
		if op == "//" {
			return (i - exact) / j
		}
		return exact
	case "**":
		if estimate = math.Pow(a, b); whole && j >= 0 && math.Abs(estimate) > 1<<53 {
			return nil
		}
		exact, whole = int(estimate), whole && j >= 0
	default:
		if !whole {
			return nil
		}
		return bitwise(op, i, j, eval.TypeOf(x) == eval.Boolean && eval.TypeOf(y) == eval.Boolean)
	}
	if !whole {
		return estimate
	} else if math.Abs(estimate) < maxInt {
		return exact
	}
	return nil
}

func bitwise(op string, i, j int, logical bool) eval.Value {
	var n int
	switch {
	case op == "|":
		n = i | j
	case op == "&":
		n = i & j
	case op == "^":
		n = i ^ j
	case op == ">>" && j >= 0:
		return i >> j
	case op == "<<" && j >= 0 && i<<j>>j == i:
		return i << j
	default:
		return nil
	}
	if logical {
		return n != 0
	}
	return n
}

// compare orders numbers, strings and sequences of them.
func (r *runtime) compare(x, y eval.Value) (order int, ok bool) {
	r.m.Descend()
	defer r.m.Ascend()
	if a, ok := asFloat(x); ok {
		b, ok := asFloat(y)
		return cmp.Compare(a, b), ok && !math.IsNaN(a) && !math.IsNaN(b)
	}
	switch a := unbox(x).(type) {
	case string:
		b, ok := unbox(y).(string)
		r.m.Spend(min(len(a), len(b)) / 256)
		return strings.Compare(a, b), ok
	case *eval.Object:
		if by, other := r.special(x, "__key__"), r.special(y, "__key__"); by != nil && other != nil {
			return r.compare(r.m.Invoke(by), r.m.Invoke(other))
		}
	case *eval.List:
		b, ok := y.(*eval.List)
		if !ok {
			break
		}
		as, aExact := eval.Exact(r.m.Items(a))
		bs, bExact := eval.Exact(r.m.Items(b))
		for i := range min(len(as), len(bs)) {
			if order, ok := r.compare(as[i], bs[i]); as[i] != bs[i] && (order != 0 || !ok) {
				return order, ok
			}
		}
		return cmp.Compare(len(as), len(bs)), aExact && bExact
	}
	return 0, false
}

func (r *runtime) identical(x, y eval.Value) cond.Cond {
	if eval.Nullish(x) && eval.Nullish(y) {
		return cond.True
	}
	// What a model keeps to itself never comes out of unread code.
	if r.inModel() && isUnknown(x) && !isUnknown(y) && (r.classOf(y) == r.objectClass || r.classOf(y).name == "Sentinel") {
		return cond.False
	}
	return r.m.Same(x, y)
}

// equal says when x == y. Neither is a Choice.
func (r *runtime) equal(x, y eval.Value) cond.Cond {
	m := r.m
	x, y = unbox(x), unbox(y)
	if x == y {
		return cond.True
	}
	if mod := moduleOf(m.Own(r.modules, y)); hostOf(x) == (foreignName{}) && mod != nil && !mod.model {
		return cond.False
	}
	if isUnknown(x) || isUnknown(y) {
		// An unknown value can equal an object that it is not.
		for _, v := range []eval.Value{x, y} {
			if t := eval.TypeOf(v); !isUnknown(v) && (t == eval.Sequence || t == eval.Composite && r.special(v, "__eq__") != nil) {
				return m.Maybe(x, y)
			}
		}
		return m.Same(x, y)
	}
	if a, ok := asFloat(x); ok {
		if b, ok := asFloat(y); ok {
			return cond.Of(a == b)
		}
	}
	for _, pair := range [][2]eval.Value{{x, y}, {y, x}} {
		if eval.Fields(pair[0]) == nil {
			continue
		}
		if eq := r.special(pair[0], "__eq__"); eq != nil {
			if v := m.Invoke(eq, pair[1]); v != r.Global("NotImplemented") {
				return m.Where(v, func(v eval.Value) cond.Cond { return m.And(m.Truth(v), cond.Of(v != r.Global("NotImplemented"))) })
			}
		}
	}
	return r.identical(x, y)
}

// sameItems is the __eq__ of lists and tuples.
func (r *runtime) sameItems(x, y eval.Value) eval.Value {
	m := r.m
	a, aOK := x.(*eval.List)
	b, bOK := y.(*eval.List)
	if !aOK || !bOK || a.Kind != b.Kind {
		return false
	}
	vague := func() eval.Value {
		return m.Bool(m.Maybe(m.Widen(eval.Any, m.Items(a)), m.Widen(eval.Any, m.Items(b))))
	}
	return m.Fork(m.Items(a), func(as []eval.Value) eval.Value {
		return m.Fork(m.Items(b), func(bs []eval.Value) eval.Value {
			same := cond.Of(len(as) == len(bs))
			for i := 0; i < len(as) && same != cond.False; i++ {
				m.Descend()
				same = m.And(same, m.Truth(m.Binary("==", as[i], bs[i], false)))
				m.Ascend()
			}
			return m.Bool(same)
		}, vague)
	}, vague)
}
