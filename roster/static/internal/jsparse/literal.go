package jsparse

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2/js"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

func constant(v any) ir.Expr { return &ir.Const{Value: v} }

var undefined = constant(ir.Undefined{})

func (l *lowerer) literal(e *js.LiteralExpr) ir.Expr {
	l.see(e.Data)
	switch e.TokenType {
	case js.StringToken:
		return constant(nameOrString(e.Data))
	case js.TrueToken, js.FalseToken:
		return constant(e.TokenType == js.TrueToken)
	case js.NullToken:
		return constant(ir.Null{})
	case js.ThisToken:
		return l.intrinsic(This)
	case js.RegExpToken:
		end := bytes.LastIndexByte(e.Data, '/')
		return l.intrinsic(RegExp, constant(view(e.Data[1:end])), constant(view(e.Data[end+1:])))
	}
	if js.IsNumeric(e.TokenType) && bytes.HasSuffix(e.Data, []byte("n")) {
		return l.intrinsic(BigInt)
	} else if js.IsNumeric(e.TokenType) {
		return constant(number(view(e.Data)))
	}
	return constant(view(e.Data))
}

func number(text string) float64 {
	text = strings.ReplaceAll(text, "_", "")
	if f, err := strconv.ParseFloat(text, 64); err == nil || math.IsInf(f, 0) {
		return f
	}
	const maxDigits = 1100 // any longer number is infinite
	n, ok := new(big.Int).SetString(text[:min(len(text), maxDigits)], 0)
	if !ok {
		return math.NaN()
	}
	f, _ := n.Float64()
	return f
}

// unescape returns the value of the text inside a string or template literal.
func unescape(b []byte) string {
	text := view(b)
	if !strings.ContainsAny(text, "\\\r") {
		return text
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	out := make([]byte, 0, len(text))
	for {
		plain, rest, found := strings.Cut(text, `\`)
		out = append(out, plain...)
		if !found {
			return string(out)
		}
		var r rune
		if r, text = escape(rest); utf16.IsSurrogate(r) && strings.HasPrefix(text, `\u`) {
			if low, rest := escape(text[1:]); utf16.DecodeRune(r, low) != utf8.RuneError {
				r, text = utf16.DecodeRune(r, low), rest
			}
		}
		if r >= 0 {
			out = utf8.AppendRune(out, r)
		}
	}
}

// escape reads what follows a backslash. A line continuation is -1.
func escape(text string) (r rune, rest string) {
	r, size := utf8.DecodeRuneInString(text)
	rest = text[size:]
	digits := ""
	switch {
	case strings.ContainsRune("bfnrtv0", r):
		return rune("\b\f\n\r\t\v\x00"[strings.IndexRune("bfnrtv0", r)]), rest
	case strings.ContainsRune("\n\r\u2028\u2029", r):
		return -1, rest
	case r == 'u' && strings.HasPrefix(rest, "{"):
		digits, rest, _ = strings.Cut(rest[1:], "}")
	case r == 'u' && len(rest) >= 4:
		digits, rest = rest[:4], rest[4:]
	case r == 'x' && len(rest) >= 2:
		digits, rest = rest[:2], rest[2:]
	}
	if code, err := strconv.ParseUint(digits, 16, 21); err == nil {
		return rune(code), rest
	}
	return r, text[size:]
}

func (l *lowerer) template(e *js.TemplateExpr) ir.Expr {
	tag := l.expr(e.Tag)
	var texts [][]byte
	var values []ir.Expr
	for _, part := range e.List {
		l.see(part.Value)
		texts, values = append(texts, part.Value[1:len(part.Value)-2]), append(values, l.expr(part.Expr))
	}
	l.see(e.Tail)
	texts = append(texts, e.Tail[1:len(e.Tail)-1])
	if tag == nil {
		parts := []ir.Expr{constant(unescape(texts[0]))}
		for i, value := range values {
			parts = append(parts, value, constant(unescape(texts[i+1])))
		}
		if len(parts) == 1 {
			return parts[0]
		}
		return &ir.Template{Parts: parts}
	}
	cooked, raw := &ir.List{}, &ir.List{}
	for _, text := range texts {
		cooked.Items = append(cooked.Items, ir.Item{Value: constant(unescape(text))})
		raw.Items = append(raw.Items, ir.Item{Value: constant(strings.ReplaceAll(view(text), "\r\n", "\n"))})
	}
	call := &ir.Call{Pos: l.pos, Fn: tag, Args: []ir.Item{{Value: l.intrinsic(Strings, cooked, raw)}}}
	for _, value := range values {
		call.Args = append(call.Args, ir.Item{Value: value})
	}
	return call
}
