package pyparse

import "github.com/rollcall/rollcall/roster/static/internal/ir"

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
		s := &ir.If{Test: p.patterns(tColon, false)(subject)}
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
		return p.patterns(tCloseParen, false)
	case p.accept(tOpenBracket):
		return p.patterns(tCloseBracket, true)
	case p.accept(tOpenBrace):
		return p.patterns(tCloseBrace, true)
	case p.kind == tName && p.peek(1) != tDot && p.peek(1) != tOpenParen:
		return p.capture(p.name())
	}
	op := "=="
	if p.kind == tNone || p.kind == tTrue || p.kind == tFalse {
		op = "is"
	}
	value := p.patternValue()
	if p.accept(tOpenParen) {
		return p.patterns(tCloseParen, true)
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

// patterns reads those of a sequence, a mapping or a class, or one that stands alone.
// A structure is not taken apart, since servers do that only in their handlers.
func (p *parser) patterns(closing kind, structure bool) pattern {
	var parts []pattern
	pos := p.pos
	for p.kind.startsExpression() || p.kind == tPower {
		if p.peek(1) == tEquals {
			p.identifier()
			p.advance()
		}
		structure = p.accept(tStar) || p.accept(tPower) || structure
		parts = append(parts, p.pattern())
		if closing == tCloseBrace && p.accept(tColon) {
			parts = append(parts, p.pattern())
		}
		if !p.accept(tComma) {
			break
		}
		structure = true
	}
	if closing != tColon {
		p.expect(closing)
	}
	if !structure && parts != nil {
		return parts[0]
	}
	return func(subject ir.Expr) ir.Expr {
		test := intrinsic(pos, MatchStructure)
		for _, part := range parts {
			test = and(test, part(subject))
		}
		return test
	}
}
