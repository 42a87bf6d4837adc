package js

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

const maxSafeInteger = 1<<53 - 1

var leadingNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]?(Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)`)
})

func (r *runtime) installNumber() {
	m := r.m
	toNumber := r.pure(eval.Number, func(args []value) value { return r.toNumber(args[0]) })
	convert := func(c *eval.Call) value {
		if len(c.Items()) == 0 {
			return 0.0
		}
		return toNumber(c)
	}
	class := r.constructor("Number", r.protos.number, convert)
	r.constructor("Boolean", r.protos.boolean, func(c *eval.Call) value { return m.Bool(m.Truth(c.Arg(0))) })
	for name, n := range map[string]float64{
		"MAX_SAFE_INTEGER": maxSafeInteger, "MIN_SAFE_INTEGER": -maxSafeInteger, "MAX_VALUE": math.MaxFloat64,
		"MIN_VALUE": math.SmallestNonzeroFloat64, "EPSILON": 0x1p-52, "NaN": math.NaN(),
		"POSITIVE_INFINITY": math.Inf(1), "NEGATIVE_INFINITY": math.Inf(-1),
	} {
		class.Put(name, n)
	}
	finite := func(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
	test := func(converts bool, passes func(float64) bool) func(*eval.Call) value {
		return r.pure(eval.Boolean, func(args []value) value {
			return (converts || eval.TypeOf(args[0]) == eval.Number) && passes(r.toNumber(args[0]))
		})
	}
	parsers := natives{
		"parseInt": r.pure(eval.Number, func(args []value) value { return parseInt(r.known(args[0]), r.toInt(args[1], 0)) }),
		"parseFloat": r.pure(eval.Number, func(args []value) value {
			if digits := leadingNumber().FindString(strings.TrimSpace(r.known(args[0]))); digits != "" {
				return parseNumber(digits)
			}
			return math.NaN()
		}),
	}
	r.methods(&r.globals.Object, parsers)
	r.methods(&r.globals.Object, natives{"isNaN": test(true, math.IsNaN), "isFinite": test(true, finite)})
	r.methods(&class.Object, parsers)
	r.methods(&class.Object, natives{
		"isNaN": test(false, math.IsNaN), "isFinite": test(false, finite),
		"isInteger":     test(false, func(f float64) bool { return finite(f) && f == math.Trunc(f) }),
		"isSafeInteger": test(false, func(f float64) bool { return f == math.Trunc(f) && math.Abs(f) <= maxSafeInteger }),
	})
	r.methods(r.protos.boolean, natives{"valueOf": returnThis, "toString": func(c *eval.Call) value { return m.Text(c.This) }})
	r.methods(r.protos.number, natives{
		"valueOf": returnThis,
		"toString": r.pureMethod(eval.String, func(args []value) value {
			if f, base := r.toNumber(args[0]), r.toInt(args[1], 10); base != 10 && base >= 2 && base <= 36 {
				if f != math.Trunc(f) || math.Abs(f) > maxSafeInteger {
					return m.NewUnknown("a fraction in another base")
				}
				return strconv.FormatInt(int64(f), base)
			}
			return r.Text(args[0])
		}),
		"toFixed": r.pureMethod(eval.String, func(args []value) value {
			if f := r.toNumber(args[0]); math.Abs(f) < 1e21 {
				// Unlike strconv, this rounds halves away from zero.
				return new(big.Rat).SetFloat64(f).FloatString(max(min(r.toInt(args[1], 0), 100), 0))
			}
			return r.Text(args[0])
		}),
		"toLocaleString": r.pureMethod(eval.String, func(args []value) value {
			f := r.toNumber(args[0])
			if f < 0 || f != math.Trunc(f) || f > maxSafeInteger || args[1] != undefined && args[1] != "en-US" || args[2] != undefined {
				return m.NewUnknown("a number in a locale's format")
			}
			digits := formatNumber(f)
			for i := len(digits) - 3; i > 0; i -= 3 {
				digits = digits[:i] + "," + digits[i:]
			}
			return digits
		}),
	})
	r.unread(r.protos.number, "toExponential toPrecision")
	r.installMath()
}

func parseInt(s string, base int) float64 {
	s, negative := strings.CutPrefix(strings.TrimSpace(s), "-")
	s = strings.ToLower(strings.TrimPrefix(s, "+"))
	if rest, ok := strings.CutPrefix(s, "0x"); ok && (base == 0 || base == 16) {
		s, base = rest, 16
	} else if base == 0 {
		base = 10
	}
	n := math.NaN()
	for i, c := range s {
		digit := strings.IndexRune("0123456789abcdefghijklmnopqrstuvwxyz", c)
		if digit < 0 || digit >= base {
			break
		} else if i == 0 {
			n = 0
		}
		n = n*float64(base) + float64(digit)
	}
	if negative {
		return -n
	}
	return n
}

func (r *runtime) installMath() {
	o := r.record("PI", math.Pi, "E", math.E, "LN2", math.Ln2, "LN10", math.Ln10, "LOG2E", math.Log2E, "LOG10E", math.Log10E, "SQRT2", math.Sqrt2)
	r.globals.Put("Math", o)
	all := natives{"pow": r.pure(eval.Number, func(args []value) value { return math.Pow(r.toNumber(args[0]), r.toNumber(args[1])) })}
	for name, f := range map[string]func(float64) float64{
		"abs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "trunc": math.Trunc, "sqrt": math.Sqrt, "exp": math.Exp,
		"log": math.Log, "log2": math.Log2, "log10": math.Log10, "round": func(f float64) float64 { return math.Floor(f + 0.5) },
	} {
		all[name] = r.pure(eval.Number, func(args []value) value { return f(r.toNumber(args[0])) })
	}
	fold := func(start float64, pick func(a, b float64) float64) func(*eval.Call) value {
		return func(c *eval.Call) value {
			return r.pure(eval.Number, func(args []value) value {
				result := start
				for _, arg := range args[:len(c.Args)] {
					result = pick(result, r.toNumber(arg))
				}
				return result
			})(c)
		}
	}
	all["min"], all["max"] = fold(math.Inf(1), math.Min), fold(math.Inf(-1), math.Max)
	r.methods(o, all)
	r.unread(o, "random sign sin cos tan asin acos atan atan2 cbrt clz32 fround hypot imul sinh cosh tanh asinh acosh atanh log1p expm1")
}
