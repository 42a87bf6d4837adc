package pyparse

import (
	"cmp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/runenames"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// identifier reads a name as it is written.
func (p *parser) identifier() string {
	name := p.source(p.expect(tName))
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			return norm.NFKC.String(name)
		}
	}
	return name
}

// name reads the name of a variable or an attribute.
func (p *parser) name() string { return p.mangle(p.identifier()) }

// mangle makes a name such as __secret private to the class it is used in.
func (p *parser) mangle(name string) string {
	if p.class != "" && strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__") {
		return "_" + p.class + name
	}
	return name
}

func (p *parser) number() ir.Expr {
	text := strings.ReplaceAll(p.source(p.token), "_", "")
	pos := p.advance().pos
	if n, err := strconv.ParseInt(text, 0, 0); err == nil {
		return constant(int(n))
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		return constant(f)
	}
	return intrinsic(pos, Opaque, constant("a huge or complex number"))
}

// A joiner collects the parts of adjacent string literals, merging their text.
type joiner struct {
	parts []ir.Expr
	texts []string
}

func (j *joiner) add(part ir.Expr) {
	if text := strings.Join(j.texts, ""); text != "" {
		j.parts = append(j.parts, constant(text))
	}
	j.parts, j.texts = append(j.parts, part), nil
}

func (j *joiner) result() ir.Expr {
	text := strings.Join(j.texts, "")
	if j.parts == nil {
		return constant(text)
	}
	if text != "" {
		j.parts = append(j.parts, constant(text))
	}
	return &ir.Template{Parts: j.parts}
}

// strings reads a run of adjacent literals.
func (p *parser) strings() ir.Expr {
	var (
		j      joiner
		prefix string
		pos    = p.pos
	)
	for p.kind == tString || p.kind == tFormatStart {
		text := p.source(p.token)
		start := strings.IndexAny(text, `"'`)
		prefix, text = strings.ToLower(text[:start]), text[start:]
		if p.advance().kind == tFormatStart {
			p.formatted(&j, prefix)
			p.expect(tFormatEnd)
			continue
		}
		quotes := 1
		if len(text) >= 6 && text[1] == text[0] {
			quotes = 3
		}
		j.texts = append(j.texts, p.unescape(text[quotes:len(text)-quotes], prefix))
	}
	switch {
	case p.unnamed:
		p.unnamed = false
		return intrinsic(pos, Opaque, constant("a string that names a character by a rare alias"), j.result())
	case strings.Contains(prefix, "b"):
		return intrinsic(pos, Bytes, j.result())
	case strings.Contains(prefix, "t"):
		return intrinsic(pos, Opaque, constant("a template string"), j.result())
	}
	return j.result()
}

// formatted reads the text and fields of an f-string or of a format spec.
func (p *parser) formatted(j *joiner, prefix string) {
	for {
		if p.kind == tFormatText {
			j.texts = append(j.texts, p.unescape(p.source(p.advance()), prefix))
			continue
		}
		if p.kind != tOpenBrace {
			return
		}
		open := p.advance()
		value, conversion := p.value(), ""
		labelled := p.accept(tEquals)
		if labelled {
			j.texts = append(j.texts, p.text[open.end:p.pos])
		}
		if p.accept(tBang) {
			conversion = p.identifier()
		}
		var spec joiner
		if p.accept(tColon) {
			p.formatted(&spec, prefix)
		} else if labelled {
			conversion = cmp.Or(conversion, "r")
		}
		p.expect(tCloseBrace)
		j.add(intrinsic(open.pos, Format, value, constant(conversion), spec.result()))
	}
}

// unescape returns the value of the text of a literal.
func (p *parser) unescape(text, prefix string) string {
	if strings.Contains(prefix, "r") || !strings.Contains(text, `\`) {
		return text
	}
	var out []byte
	for {
		before, after, found := strings.Cut(text, `\`)
		out = append(out, before...)
		if !found {
			return string(out)
		}
		r, length := p.escape(after, strings.Contains(prefix, "b"))
		if r >= 0 {
			out = utf8.AppendRune(out, r)
		}
		text = after[length:]
	}
}

// escape decodes what follows a backslash. It returns the character, or -1 for
// none, and the number of bytes used.
func (p *parser) escape(text string, bytes bool) (rune, int) {
	code := func(start, end, base int) (rune, int) {
		n, err := strconv.ParseUint(text[start:min(end, len(text))], base, 32)
		if err != nil || end > len(text) || n > unicode.MaxRune {
			p.fail("a string has a bad escape")
		}
		return rune(n), end
	}
	if text == "" {
		return '\\', 0
	}
	if i := strings.IndexByte(`abfnrtv\'"`, text[0]); i >= 0 {
		return rune("\a\b\f\n\r\t\v\\'\""[i]), 1
	}
	switch c := text[0]; {
	case c == '\n':
		return -1, 1
	case '0' <= c && c <= '7':
		digits := text[:min(3, len(text))]
		return code(0, len(digits)-len(strings.TrimLeft(digits, "01234567")), 8)
	case c == 'x':
		return code(1, 3, 16)
	case c == 'u' && !bytes:
		return code(1, 5, 16)
	case c == 'U' && !bytes:
		return code(1, 9, 16)
	case c == 'N' && !bytes:
		name, _, closed := strings.Cut(text, "}")
		r, ok := runesByName()[strings.ToUpper(strings.TrimPrefix(name, "N{"))]
		if !closed {
			p.fail("a string has a bad escape")
		}
		p.unnamed = p.unnamed || !ok
		return r, len(name) + 1
	}
	return '\\', 0
}

var runesByName = sync.OnceValue(func() map[string]rune {
	runes := map[string]rune{ // the table of names lacks aliases, of which these are the common ones
		"BYTE ORDER MARK": 0xfeff, "BOM": 0xfeff, "NBSP": 0xa0, "ZWSP": 0x200b, "ZWNJ": 0x200c, "ZWJ": 0x200d,
		"NULL": 0, "LINE FEED": '\n', "CARRIAGE RETURN": '\r', "ESCAPE": 0x1b, "ESC": 0x1b,
	}
	for r := range rune(0x20000) { // beyond lie only ideographs and tags
		runes[runenames.Name(r)] = r
	}
	return runes
})
