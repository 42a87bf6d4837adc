package pyparse

import "github.com/rollcall/rollcall/roster/static/internal/ir"

// value reads what may follow an equals sign: a yield, or a bare tuple.
func (p *parser) value() ir.Expr {
	if !p.accept(tYield) {
		return p.tuple(p.expression)
	}
	if p.function != nil {
		p.function.Generator = true
	}
	if p.accept(tFrom) {
		return &ir.Yield{X: p.expression(), Each: true}
	}
	if !p.kind.startsExpression() {
		return &ir.Yield{X: none()}
	}
	return &ir.Yield{X: p.tuple(p.expression)}
}

// item reads an element, which may be starred.
func (p *parser) item(element func() ir.Expr) ir.Item {
	if p.accept(tStar) {
		return ir.Item{Value: element(), Spread: ir.Elements}
	}
	return ir.Item{Value: element()}
}

// tuple reads one element or, if a comma follows, a tuple of them.
func (p *parser) tuple(element func() ir.Expr) ir.Expr {
	return p.restOfTuple(p.item(element), element)
}

func (p *parser) restOfTuple(first ir.Item, element func() ir.Expr) ir.Expr {
	if p.kind != tComma && first.Spread == ir.Single {
		return first.Value
	}
	return p.restOfList(ir.Tuple, first, element)
}

func (p *parser) restOfList(kind ir.ListKind, first ir.Item, element func() ir.Expr) ir.Expr {
	items := []ir.Item{first}
	for p.accept(tComma) && p.kind.startsExpression() {
		items = append(items, p.item(element))
	}
	return &ir.List{Kind: kind, Items: items}
}

// expression reads anything but a bare tuple or a yield.
func (p *parser) expression() ir.Expr {
	depth := p.depth
	p.deepen()
	var x ir.Expr
	switch {
	case p.kind == tLambda:
		x = p.lambda()
	case p.kind == tName && p.peek(1) == tWalrus:
		name := p.name()
		p.advance()
		p.walruses = append(p.walruses, name)
		x = assign(p.local(name), p.expression())
	default:
		x = p.disjunction()
		if p.accept(tIf) {
			test := p.disjunction()
			p.expect(tElse)
			x = &ir.Ternary{Test: test, Then: x, Else: p.expression()}
		}
	}
	p.depth = depth
	return x
}

func (p *parser) disjunction() ir.Expr {
	x := p.conjunction()
	for p.accept(tOr) {
		p.deepen()
		x = &ir.Logical{Op: "||", X: x, Y: p.conjunction()}
	}
	return x
}

func (p *parser) conjunction() ir.Expr {
	x := p.inversion()
	for p.accept(tAnd) {
		p.deepen()
		x = and(x, p.inversion())
	}
	return x
}

func (p *parser) inversion() ir.Expr {
	if p.accept(tNot) {
		p.deepen()
		return &ir.Not{X: p.inversion()}
	}
	return p.comparison()
}

func (p *parser) atComparison() bool {
	return p.kind == tComparison || p.kind == tIn || p.kind == tIs || p.kind == tNot
}

// comparison lowers a < b < c to a < (t := b) and t < c, and "is not" and
// "not in" to negations.
func (p *parser) comparison() ir.Expr {
	left := p.operand()
	if !p.atComparison() {
		return left
	}
	var chain ir.Expr
	for p.atComparison() {
		p.deepen()
		negated := p.accept(tNot)
		if negated && p.kind != tIn {
			p.unexpected()
		}
		op := p.source(p.advance())
		negated = negated || op == "is" && p.accept(tNot)
		link := &ir.Binary{Op: op, X: left, Y: p.operand()}
		if p.atComparison() {
			left = p.temporary()
			link.Y = assign(left, link.Y)
		}
		if negated {
			chain = and(chain, &ir.Not{X: link})
		} else {
			chain = and(chain, link)
		}
	}
	return chain
}

// operand reads arithmetic, which is also what a for statement assigns to.
func (p *parser) operand() ir.Expr {
	depth := p.depth
	x := p.binary(1)
	p.depth = depth
	return x
}

func (p *parser) binary(least int) ir.Expr {
	x := p.unary()
	for level := precedence[p.kind]; level >= least; level = precedence[p.kind] {
		p.deepen()
		x = &ir.Binary{Op: p.source(p.advance()), X: x, Y: p.binary(level + 1)}
	}
	return x
}

func (p *parser) unary() ir.Expr {
	if p.kind == tSign || p.kind == tTilde {
		p.deepen()
		op := p.advance()
		return intrinsic(op.pos, Unary, constant(p.source(op)), p.unary())
	}
	var x ir.Expr
	if p.accept(tAwait) {
		x = &ir.Await{X: p.primary()}
	} else {
		x = p.primary()
	}
	if p.accept(tPower) {
		p.deepen()
		x = &ir.Binary{Op: "**", X: x, Y: p.unary()}
	}
	return x
}

func (p *parser) primary() ir.Expr {
	pos, depth := p.pos, p.depth
	for x := p.atom(); ; p.deepen() {
		switch {
		case p.accept(tDot):
			x = &ir.Member{X: x, Name: p.name()}
		case p.accept(tOpenParen):
			x = &ir.Call{Pos: pos, Fn: x, Args: p.arguments()}
		case p.accept(tOpenBracket):
			x = &ir.Index{X: x, Key: p.subscript()}
		default:
			p.depth = depth
			return x
		}
	}
}

// arguments reads up to and including the closing parenthesis. Keywords come
// last, since Python evaluates them last wherever they stand.
func (p *parser) arguments() []ir.Item {
	var args, keywords []ir.Item
	for p.kind != tCloseParen {
		var arg ir.Item
		switch start := p.mark(); {
		case p.accept(tPower):
			arg = ir.Item{Value: p.expression(), Spread: ir.Entries}
		case p.kind == tName && p.peek(1) == tEquals:
			arg.Name = p.identifier()
			p.advance()
			arg.Value = p.expression()
		default:
			arg = p.item(p.expression)
			if p.atFor() {
				arg.Value = p.comprehension(start, arg.Value)
			}
		}
		if arg.Name != "" || arg.Spread == ir.Entries {
			keywords = append(keywords, arg)
		} else {
			args = append(args, arg)
		}
		if !p.accept(tComma) {
			break
		}
	}
	p.expect(tCloseParen)
	return append(args, keywords...)
}

// subscript reads up to and including the closing bracket.
func (p *parser) subscript() ir.Expr {
	first := p.item(p.slice)
	if first.Spread == ir.Single && p.accept(tCloseBracket) {
		return first.Value
	}
	items := []ir.Item{first}
	for p.accept(tComma) && p.kind != tCloseBracket {
		items = append(items, p.item(p.slice))
	}
	p.expect(tCloseBracket)
	return &ir.List{Kind: ir.Tuple, Items: items}
}

func (p *parser) slice() ir.Expr {
	pos := p.pos
	if p.kind != tColon && !p.kind.startsExpression() {
		p.unexpected()
	}
	start := p.optional()
	if !p.accept(tColon) {
		return start
	}
	stop, step := p.optional(), none()
	if p.accept(tColon) {
		step = p.optional()
	}
	return intrinsic(pos, Slice, start, stop, step)
}

// optional reads an expression, or yields None if there is none.
func (p *parser) optional() ir.Expr {
	if p.kind.startsExpression() {
		return p.expression()
	}
	return none()
}

func (p *parser) atom() ir.Expr {
	switch p.kind {
	case tName:
		return &ir.Name{Name: p.name()}
	case tString, tFormatStart:
		return p.strings()
	case tNumber:
		return p.number()
	case tTrue, tFalse:
		return constant(p.advance().kind == tTrue)
	case tNone:
		p.advance()
		return none()
	case tEllipsis:
		return intrinsic(p.advance().pos, Ellipsis)
	case tOpenParen:
		return p.enclosed(tCloseParen, p.parenthesized)
	case tOpenBracket:
		return p.enclosed(tCloseBracket, p.list)
	case tOpenBrace:
		return p.enclosed(tCloseBrace, p.dictOrSet)
	}
	p.unexpected()
	return nil
}
