package pyparse

import (
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

type lexer struct {
	text     string
	at       int
	tokens   []token
	indents  []int // the columns of the open blocks
	brackets int
}

func tokenize(text string) []token {
	l := &lexer{text: text, tokens: make([]token, 0, len(text)/6+4), indents: []int{0}}
	for l.indentation() {
		for l.skipSpace(); l.at < len(text) && text[l.at] != '\n'; l.skipSpace() {
			l.token()
		}
		if l.brackets > 0 {
			l.fail("a bracket is never closed")
		}
		l.emit(tNewline, l.at)
	}
	for range l.indents[1:] {
		l.emit(tDedent, l.at)
	}
	l.emit(tEnd, l.at)
	return l.tokens
}

func (l *lexer) emit(k kind, start int) {
	l.tokens = append(l.tokens, token{k, ir.Pos(start), ir.Pos(l.at)})
}

func (l *lexer) fail(format string, args ...any) { fail(l.text, l.at, format, args...) }

// peek returns the byte n places ahead, or 0 past the end.
func (l *lexer) peek(n int) byte {
	if l.at+n < len(l.text) {
		return l.text[l.at+n]
	}
	return 0
}

// indentation moves to the first token of the next line that has one, opening
// or closing blocks, and reports false if there is none.
func (l *lexer) indentation() bool {
	for column := 0; l.at < len(l.text); l.at++ {
		switch l.text[l.at] {
		case ' ':
			column++
		case '\t':
			column += 8 - column%8
		case '\n', '\f':
			column = 0
		case '#':
			l.skipComment()
			l.at--
		default:
			if l.skipSpace(); l.peek(0) != '\n' && l.peek(0) != 0 {
				l.indentTo(column)
				return true
			}
			l.at-- // only a backslash before an empty line
		}
	}
	return false
}

func (l *lexer) indentTo(column int) {
	if column > l.indents[len(l.indents)-1] {
		if l.indents = append(l.indents, column); len(l.indents) > maxIndents {
			l.fail("blocks are nested more than %d deep", maxIndents)
		}
		l.emit(tIndent, l.at)
	}
	for column < l.indents[len(l.indents)-1] {
		l.indents = l.indents[:len(l.indents)-1]
		l.emit(tDedent, l.at)
	}
	if column != l.indents[len(l.indents)-1] {
		l.fail("the indentation matches no outer block")
	}
}

func (l *lexer) skipComment() {
	if n := strings.IndexByte(l.text[l.at:], '\n'); n >= 0 {
		l.at += n
	} else {
		l.at = len(l.text)
	}
}

// skipSpace stops at a token, or at the end of a logical line.
func (l *lexer) skipSpace() {
	for {
		switch c := l.peek(0); {
		case c == ' ' || c == '\t' || c == '\f' || c == '\n' && l.brackets > 0:
			l.at++
		case c == '\\' && l.peek(1) == '\n':
			l.at += 2
		case c == '#':
			l.skipComment()
		default:
			return
		}
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || isDigit(c) || c >= 0x80
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func (l *lexer) token() {
	switch c := l.peek(0); {
	case isDigit(c) || c == '.' && isDigit(l.peek(1)):
		l.number()
	case isWord(c):
		l.word()
	case isQuote(c):
		l.string(l.at)
	default:
		l.operator()
	}
}

func (l *lexer) word() {
	start := l.at
	for isWord(l.peek(0)) {
		l.at++
	}
	word, k := l.text[start:l.at], tName
	if isQuote(l.peek(0)) {
		switch strings.ToLower(word) {
		case "r", "u", "b", "br", "rb", "f", "fr", "rf", "t", "tr", "rt":
			l.string(start)
			return
		}
	}
	for _, keyword := range byFirstByte[word[0]] {
		if keyword.text == word {
			k = keyword.kind
		}
	}
	l.emit(k, start)
}

func (l *lexer) number() {
	start := l.at
	skip := func(set string) {
		for strings.IndexByte(set, l.peek(0)) >= 0 {
			l.at++
		}
	}
	const digits = "0123456789_"
	if base := l.peek(1) | 0x20; l.peek(0) == '0' && (base == 'x' || base == 'b' || base == 'o' && l.peek(2) != 'r') {
		l.at += 2
		if base == 'x' {
			skip(digits + "abcdefABCDEF")
		}
		skip(digits)
		l.emit(tNumber, start)
		return
	}
	if skip(digits); l.peek(0) == '.' {
		l.at++
		skip(digits)
	}
	if next := l.peek(1); l.peek(0)|0x20 == 'e' && (isDigit(next) || next == '+' || next == '-') {
		l.at += 2
		skip(digits)
	}
	if l.peek(0)|0x20 == 'j' {
		l.at++
	}
	l.emit(tNumber, start)
}

func (l *lexer) operator() {
	var longest spelling
	for _, s := range byFirstByte[l.peek(0)] {
		if len(s.text) > len(longest.text) && strings.HasPrefix(l.text[l.at:], s.text) {
			longest = s
		}
	}
	switch longest.kind {
	case tEnd:
		l.fail("unexpected %.1q", l.text[l.at:])
	case tOpenParen, tOpenBracket, tOpenBrace:
		if l.brackets++; l.brackets > maxBrackets {
			l.fail("brackets are nested more than %d deep", maxBrackets)
		}
	case tCloseParen, tCloseBracket, tCloseBrace:
		if l.brackets--; l.brackets < 0 {
			l.fail("unexpected %q", longest.text)
		}
	}
	l.at += len(longest.text)
	l.emit(longest.kind, l.at-len(longest.text))
}

// string reads a literal whose prefix, which may be empty, begins at start.
func (l *lexer) string(start int) {
	prefix, quote := l.text[start:l.at], l.text[l.at:l.at+1]
	if l.peek(1) == quote[0] && l.peek(2) == quote[0] {
		quote = l.text[l.at : l.at+3]
	}
	l.at += len(quote)
	if strings.ContainsAny(prefix, "fFtT") {
		l.emit(tFormatStart, start)
		l.formatted(quote, strings.ContainsAny(prefix, "rR"), false)
		l.at += len(quote)
		l.emit(tFormatEnd, l.at-len(quote))
		return
	}
	for i := l.at; i < len(l.text) && (l.text[i] != '\n' || len(quote) == 3); i++ {
		if c := l.text[i]; c == '\\' {
			i++
		} else if c == quote[0] && strings.HasPrefix(l.text[i:], quote) {
			l.at = i + len(quote)
			l.emit(tString, start)
			return
		}
	}
	l.fail("a string is never closed")
}

// formatted reads the text and fields of an f-string up to its closing quote
// or, in a format spec, up to the brace that ends that.
func (l *lexer) formatted(quote string, raw, spec bool) {
	start := l.at
	flush := func() {
		if l.at > start {
			l.emit(tFormatText, start)
		}
	}
	for {
		switch c, next := l.peek(0), l.peek(1); {
		case c == 0 || c == '\n' && len(quote) == 1 && !spec:
			l.fail("a string is never closed")
		case c == '}' && spec, c == quote[0] && strings.HasPrefix(l.text[l.at:], quote):
			flush()
			return
		case (c == '{' || c == '}') && next == c && !spec:
			l.at++
			flush()
			l.at++
			start = l.at
		case c == '{':
			flush()
			l.field(quote, raw)
			start = l.at
		case c == '}':
			l.fail("a single } in a formatted string")
		case c == '\\' && next == 'N' && l.peek(2) == '{' && !raw:
			l.at += max(strings.IndexByte(l.text[l.at:], '}'), 2) + 1
		case c == '\\' && next != '{' && next != '}':
			l.at += 2
		default:
			l.at++
		}
	}
}

// field reads a replacement field, braces included.
func (l *lexer) field(quote string, raw bool) {
	outside := l.brackets
	for l.operator(); l.brackets > outside; {
		if l.skipSpace(); l.at >= len(l.text) {
			l.fail("a string is never closed")
		}
		if l.peek(0) == ':' && l.brackets == outside+1 {
			l.at++
			l.emit(tColon, l.at-1)
			if l.formatted(quote, raw, true); l.peek(0) != '}' {
				l.fail("a replacement field is never closed")
			}
		}
		l.token()
	}
}
