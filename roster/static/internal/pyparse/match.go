package pyparse

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// A pattern returns the test that subject matches it, which also binds its
// captures. The subject must be free of effects, as it may be used many times.
type pattern func(subject ir.Expr) ir.Expr

// atMatch tells the statement from a variable named match: only the statement
// has a colon at the end of its line.
func (p *parser) atMatch() bool {
	if !p.at("match") {
		return false
	}
	n := 1
	for p.peek(n) != tNewline && p.peek(n) != tEnd {
		n++
	}
	return p.peek(n-1) == tColon
}

func (p *parser) match() ir.Stmt {
	p.advance()
	subject := p.temporary()
	body := block(&ir.Do{X: assign(subject, p.tuple(p.expression))}, nil)
	p.expect(tColon)
	p.expect(tNewline)
	p.expect(tIndent)
	for next := &body.List[1]; p.at("case"); {
		p.deepen()
		p.advance()
		s := &ir.If{Test: p.sequencePattern(false)(subject)}
		if p.accept(tIf) {
			s.Test = and(s.Test, p.expression())
		}
		s.Then = p.suite()
		*next, next = s, &s.Else
	}
	p.expect(tDedent)
	return body
}

func (p *parser) capture(name string) pattern {
	return func(subject ir.Expr) ir.Expr {
		if name == "_" {
			return constant(true)
		}
		return &ir.Sequence{List: []ir.Expr{assign(p.local(name), subject), constant(true)}}
	}
}

func (p *parser) pattern() pattern {
	p.deepen()
	choices := []pattern{p.closedPattern()}
	for p.accept(tPipe) {
		p.deepen()
		choices = append(choices, p.closedPattern())
	}
	var bind pattern
	if p.accept(tAs) {
		bind = p.capture(p.name())
	}
	return func(subject ir.Expr) ir.Expr {
		test := choices[0](subject)
		for _, choice := range choices[1:] {
			test = &ir.Logical{Op: "||", X: test, Y: choice(subject)}
		}
		if bind != nil {
			test = and(test, bind(subject))
		}
		return test
	}
}

func (p *parser) closedPattern() pattern {
	switch {
	case p.accept(tOpenParen):
		inner := p.sequencePattern(p.kind == tCloseParen)
		p.expect(tCloseParen)
		return inner
	case p.accept(tOpenBracket):
		inner := p.sequencePattern(true)
		p.expect(tCloseBracket)
		return inner
	case p.accept(tOpenBrace):
		return p.mappingPattern()
	case p.kind == tName && p.peek(1) != tDot && p.peek(1) != tOpenParen:
		return p.capture(p.name())
	}
	op := "=="
	if p.kind == tNone || p.kind == tTrue || p.kind == tFalse {
		op = "is"
	}
	value := p.patternValue()
	if p.accept(tOpenParen) {
		return p.classPattern(value)
	}
	return func(subject ir.Expr) ir.Expr { return &ir.Binary{Op: op, X: subject, Y: value} }
}

// patternValue reads a literal or a dotted name.
func (p *parser) patternValue() ir.Expr {
	if p.kind != tName {
		return p.binary(precedence[tSign])
	}
	x := p.atom()
	for p.accept(tDot) {
		p.deepen()
		x = &ir.Member{X: x, Name: p.name()}
	}
	return x
}

// sequencePattern reads patterns between commas. One alone stands for itself
// unless always is set.
func (p *parser) sequencePattern(always bool) pattern {
	var elements []pattern
	pos, star := p.pos, -1
	for p.kind.startsExpression() {
		if star < 0 && p.accept(tStar) {
			star = len(elements)
		}
		if elements = append(elements, p.pattern()); !p.accept(tComma) {
			break
		}
		always = true
	}
	if !always && star < 0 {
		if elements == nil {
			p.unexpected()
		}
		return elements[0]
	}
	return func(subject ir.Expr) ir.Expr {
		n := len(elements)
		test := intrinsic(pos, MatchSequence, subject, constant(n-min(star+1, 1)), constant(star >= 0))
		for i, element := range elements {
			var key ir.Expr = constant(i)
			switch {
			case i == star && i == n-1:
				key = intrinsic(pos, Slice, key, none(), none())
			case i == star:
				key = intrinsic(pos, Slice, key, constant(i+1-n), none())
			case i > star && star >= 0:
				key = constant(i - n)
			}
			test = and(test, element(&ir.Index{X: subject, Key: key}))
		}
		return test
	}
}

func (p *parser) mappingPattern() pattern {
	var (
		keys   []ir.Expr
		values []pattern
		rest   pattern
		pos    = p.pos
	)
	for p.kind != tCloseBrace {
		if p.accept(tPower) {
			rest = p.capture(p.name())
		} else {
			keys = append(keys, p.patternValue())
			p.expect(tColon)
			values = append(values, p.pattern())
		}
		if !p.accept(tComma) {
			break
		}
	}
	p.expect(tCloseBrace)
	return func(subject ir.Expr) ir.Expr {
		test := intrinsic(pos, MatchMapping, subject)
		for i, key := range keys {
			test = and(test, and(&ir.Binary{Op: "in", X: key, Y: subject}, values[i](&ir.Index{X: subject, Key: key})))
		}
		if rest != nil {
			test = and(test, rest(intrinsic(pos, MatchRest, slices.Insert(keys, 0, subject)...)))
		}
		return test
	}
}

func (p *parser) classPattern(class ir.Expr) pattern {
	var (
		names  []string // empty for a positional pattern
		values []pattern
		pos    = p.pos
	)
	for p.kind != tCloseParen {
		name := ""
		if p.peek(1) == tEquals {
			name = p.identifier()
			p.advance()
		}
		if names, values = append(names, name), append(values, p.pattern()); !p.accept(tComma) {
			break
		}
	}
	p.expect(tCloseParen)
	return func(subject ir.Expr) ir.Expr {
		test := intrinsic(pos, MatchClass, subject, class)
		for i, name := range names {
			attribute := intrinsic(pos, MatchArgument, subject, class, constant(i))
			if name != "" {
				attribute = &ir.Member{X: subject, Name: name}
			}
			test = and(test, values[i](attribute))
		}
		return test
	}
}
