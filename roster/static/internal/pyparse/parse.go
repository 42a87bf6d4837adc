// Package pyparse parses Python 3.14 and lowers it, in one pass, to package ir.
//
// It accepts every program that CPython does, within its limits, and a few that
// CPython refuses. What the shared form has no node for becomes one of the
// intrinsics named here.
package pyparse

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

const (
	// MaxSize is the most source that [Parse] takes.
	MaxSize = 16 << 20
	// maxBrackets bounds brackets and formatted strings, and maxIndents blocks,
	// within each other. They are CPython's own limits.
	maxBrackets = 200
	maxIndents  = 100
	// maxDepth bounds the tree, which chains of operators, calls and elifs deepen
	// without any bracket.
	maxDepth = 3000
)

// The names of intrinsics, each with its arguments.
const (
	Import     = "import"      // dotted name: yields the package that it starts with
	ImportAs   = "import as"   // dotted name: yields that module
	ImportFrom = "import from" // module with any leading dots, name
	ImportAll  = "import *"    // module with any leading dots

	Locals     = "locals"   // the names that a function binds, with spaces between
	Delete     = "del"      // name
	DeleteAttr = "del attr" // object, name
	DeleteItem = "del item" // object, key

	Unary    = "unary"    // "+", "-" or "~", operand
	Slice    = "slice"    // start, stop, step
	Format   = "format"   // value, conversion ("", "r", "s" or "a"), format spec
	Bytes    = "bytes"    // their text
	Ellipsis = "ellipsis" // no arguments
	Opaque   = "opaque"   // what it is, as a phrase: a value that is not modelled
	Collect  = "collect"  // "list", "set" or "dict", a generator of elements or pairs
	Alias    = "alias"    // a function that returns the type
	Iterable = "iterable" // what a loop runs over: yields its iterator if it has its own
	Unpack   = "unpack"   // value, number of targets, whether one more is starred: yields it as a sequence

	MatchStructure = "match structure" // no arguments: whether a sequence, mapping or class pattern fits
)

// Temporary starts the names of the variables that lowering adds.
const Temporary = "%"

// An Error is a syntax error, or a limit that the source exceeds.
type Error struct {
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Parse lowers a module. Any error is an [*Error].
func Parse(path string, source []byte) (file *ir.File, err error) {
	if len(source) > MaxSize {
		return nil, &Error{1, fmt.Sprintf("the file is larger than %d MiB", MaxSize>>20)}
	}
	text, err := decode(source)
	if err != nil {
		return nil, &Error{1, err.Error()}
	}
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *Error:
			file, err = nil, failure
		default:
			panic(failure)
		}
	}()
	p := &parser{text: text, tokens: tokenize(text)}
	p.token = p.tokens[0]
	return &ir.File{Path: path, Text: text, Body: p.module()}, nil
}

var codingLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)`)
})

// decode returns source as UTF-8 with plain newlines, as Python reads it.
func decode(source []byte) (string, error) {
	text := strings.TrimPrefix(string(source), "\ufeff")
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	if strings.Contains(text, "\x00") {
		return "", errors.New("the file holds a NUL byte")
	}
	match := codingLine().FindStringSubmatch(text)
	if match == nil {
		return text, nil
	}
	name := strings.NewReplacer("_", "-", "latin-", "latin", "latin_", "latin").Replace(strings.ToLower(match[1]))
	if strings.HasPrefix(name, "utf-8") {
		return text, nil
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return "", fmt.Errorf("the encoding %s is not supported", match[1])
	}
	return encoding.NewDecoder().String(text)
}

// fail ends the parse with an error at an offset of text.
func fail(text string, offset int, format string, args ...any) {
	panic(&Error{1 + strings.Count(text[:min(offset, len(text))], "\n"), fmt.Sprintf(format, args...)})
}

type parser struct {
	text   string
	tokens []token
	token      // the current one
	index  int // of the current token

	depth       int
	temporaries int
	function    *ir.Func // the innermost one, unless a class is further in
	class       string   // the innermost one's name
	unnamed     bool     // the string being read names a character that is not known
	walruses    []string // names that := has bound in this statement
	locals      []string // names that the innermost function or class has bound
}

// advance returns the current token and moves to the next.
func (p *parser) advance() token {
	current := p.token
	if p.kind != tEnd {
		p.index++
		p.token = p.tokens[p.index]
	}
	return current
}

// peek returns the kind of the token n places after the current one.
func (p *parser) peek(n int) kind { return p.tokens[min(p.index+n, len(p.tokens)-1)].kind }

func (p *parser) accept(k kind) bool {
	if p.kind != k {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(k kind) token {
	if p.kind != k {
		p.unexpected()
	}
	return p.advance()
}

func (p *parser) unexpected() {
	switch p.kind {
	case tEnd, tNewline:
		p.fail("the statement is not finished")
	case tIndent, tDedent:
		p.fail("unexpected indentation")
	}
	p.fail("unexpected %.20q", p.source(p.token))
}

func (p *parser) fail(format string, args ...any) { fail(p.text, int(p.pos), format, args...) }

func (p *parser) source(t token) string { return p.text[t.pos:t.end] }

// at reports whether the current token is the soft keyword word.
func (p *parser) at(word string) bool { return p.kind == tName && p.source(p.token) == word }

// deepen counts a level of the tree. The caller restores p.depth.
func (p *parser) deepen() {
	if p.depth++; p.depth > maxDepth {
		p.fail("the code is nested more than %d deep", maxDepth)
	}
}

func (p *parser) temporary() *ir.Name {
	p.temporaries++
	return &ir.Name{Name: fmt.Sprint(Temporary, p.temporaries)}
}

// local returns a name that is being bound.
func (p *parser) local(name string) *ir.Name {
	p.locals = append(p.locals, name)
	return &ir.Name{Name: name}
}

func constant(value any) *ir.Const { return &ir.Const{Value: value} }

func none() ir.Expr { return constant(ir.Null{}) }

func intrinsic(pos ir.Pos, name string, args ...ir.Expr) ir.Expr {
	return &ir.Intrinsic{Pos: pos, Name: name, Args: args}
}

func assign(target, value ir.Expr) ir.Expr {
	return &ir.Assign{Target: target, Value: value, Declare: true}
}

func and(x, y ir.Expr) ir.Expr {
	if x == nil {
		return y
	}
	return &ir.Logical{Op: "&&", X: x, Y: y}
}

func block(list ...ir.Stmt) *ir.Block { return &ir.Block{List: list} }
