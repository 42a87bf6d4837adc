package pyparse

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

func (p *parser) module() *ir.Block {
	body := p.statements(tEnd)
	bindDocstring(body)
	return body
}

func (p *parser) statements(end kind) *ir.Block {
	body := block()
	for !p.accept(end) {
		depth := p.depth
		p.deepen()
		p.walruses = nil
		if s := p.compound(); s != nil {
			body.List = append(body.List, s)
		} else {
			p.simpleLine(body)
		}
		p.depth = depth
	}
	return body
}

// suite reads a colon and the block after it.
func (p *parser) suite() *ir.Block {
	p.expect(tColon)
	if p.accept(tNewline) {
		p.expect(tIndent)
		return p.statements(tDedent)
	}
	body := block()
	p.simpleLine(body)
	return body
}

// clause reads a block that starts with keyword, or returns nil.
func (p *parser) clause(keyword kind) ir.Stmt {
	if p.accept(keyword) {
		return p.suite()
	}
	return nil
}

// compound reads a statement that has a block, or returns nil.
func (p *parser) compound() ir.Stmt {
	k := p.kind
	if k == tAsync {
		k = p.peek(1)
	}
	switch k {
	case tIf:
		return p.ifStatement()
	case tWhile:
		return &ir.Loop{Pos: p.expect(tWhile).pos, Test: p.expression(), Body: p.suite(), Else: p.clause(tElse)}
	case tFor:
		p.accept(tAsync)
		loop := &ir.Each{Pos: p.advance().pos, Target: p.target(p.tuple(p.operand)), Declare: true}
		p.expect(tIn)
		loop.Of, loop.Body, loop.Else = intrinsic(loop.Pos, Iterable, p.value()), p.suite(), p.clause(tElse)
		return loop
	case tTry:
		return p.try()
	case tWith:
		return p.with()
	case tDef, tClass, tAt:
		name, value := p.definition()
		return &ir.Do{X: assign(p.local(p.mangle(name)), value)}
	}
	if p.atMatch() {
		return p.match()
	}
	return nil
}

func (p *parser) ifStatement() ir.Stmt {
	p.advance()
	s := &ir.If{Test: p.expression(), Then: p.suite()}
	if p.kind == tElif {
		p.deepen()
		s.Else = block(p.ifStatement())
	} else {
		s.Else = p.clause(tElse)
	}
	return s
}

func (p *parser) try() ir.Stmt {
	p.expect(tTry)
	s := &ir.Try{Body: p.suite()}
	for p.accept(tExcept) {
		var handler ir.Handler
		if p.accept(tStar); p.kind != tColon {
			handler.Type = p.tuple(p.expression)
		}
		if p.accept(tAs) {
			handler.Target = p.local(p.name())
		}
		body := p.suite()
		body.List, handler.Body = deletions(body.List, p.pos, handler.Target), body
		s.Handlers = append(s.Handlers, handler)
	}
	s.Else, s.Finally = p.clause(tElse), p.clause(tFinally)
	if s.Handlers == nil && s.Finally == nil {
		p.fail("a try has neither except nor finally")
	}
	return s
}

func (p *parser) with() ir.Stmt {
	async := p.accept(tAsync)
	pos := p.advance().pos
	enclosed := p.enclosesItems() && p.accept(tOpenParen)
	var first ir.Stmt
	body := &first
	for {
		p.deepen()
		s := &ir.With{Pos: pos, Manager: p.expression(), Async: async}
		if p.accept(tAs) {
			s.Target = p.target(p.operand())
		}
		*body, body = s, &s.Body
		if !p.accept(tComma) || p.kind == tCloseParen {
			break
		}
	}
	if enclosed {
		p.expect(tCloseParen)
	}
	*body = p.suite()
	return first
}

// enclosesItems reports whether a parenthesis holds all the items of a with
// statement, rather than the start of the first.
func (p *parser) enclosesItems() bool {
	if p.kind != tOpenParen || p.peek(1) == tCloseParen {
		return false
	}
	for n, depth := 1, 1; ; n++ {
		switch p.peek(n) {
		case tOpenParen, tOpenBracket, tOpenBrace:
			depth++
		case tCloseParen, tCloseBracket, tCloseBrace:
			if depth--; depth == 0 {
				return p.peek(n+1) == tColon
			}
		case tFor, tYield, tEnd:
			if depth == 1 || p.peek(n) == tEnd {
				return false
			}
		}
	}
}

// simpleLine adds the statements of one line to body.
func (p *parser) simpleLine(body *ir.Block) {
	for {
		depth := p.depth
		body.List = p.simple(body.List)
		p.depth = depth
		if !p.accept(tSemicolon) || p.kind == tNewline {
			break
		}
	}
	p.expect(tNewline)
}

// simple appends what one statement lowers to.
func (p *parser) simple(list []ir.Stmt) []ir.Stmt {
	switch pos := p.pos; {
	case p.accept(tPass):
		return list
	case p.accept(tBreak):
		return append(list, &ir.Break{})
	case p.accept(tContinue):
		return append(list, &ir.Continue{})
	case p.accept(tReturn):
		if p.kind.startsExpression() {
			return append(list, &ir.Return{X: p.value()})
		}
		return append(list, &ir.Return{X: none()})
	case p.accept(tRaise):
		s := &ir.Throw{Pos: pos}
		if p.kind.startsExpression() {
			s.X = p.expression()
			if p.accept(tFrom) {
				p.expression()
			}
		}
		return append(list, s)
	case p.accept(tAssert):
		test, failure := p.expression(), &ir.Call{Pos: pos, Fn: &ir.Name{Name: "AssertionError"}}
		if p.accept(tComma) {
			failure.Args = []ir.Item{{Value: p.expression()}}
		}
		return append(list, &ir.If{
			Test: &ir.Logical{Op: "&&", X: &ir.Name{Name: "__debug__"}, Y: &ir.Not{X: test}},
			Then: &ir.Throw{Pos: pos, X: failure},
		})
	case p.accept(tDel):
		return deletions(list, pos, p.target(p.tuple(p.operand)))
	case p.kind == tGlobal || p.kind == tNonlocal:
		s := &ir.Outer{Global: p.advance().kind == tGlobal, Names: []string{p.name()}}
		for p.accept(tComma) {
			s.Names = append(s.Names, p.name())
		}
		return append(list, s)
	case p.accept(tImport):
		return p.imports(list, pos)
	case p.accept(tFrom):
		return p.importsFrom(list, pos)
	case p.at("type") && p.peek(1) == tName:
		p.advance()
		name := p.local(p.name())
		p.skipTypeParameters()
		p.expect(tEquals)
		value := &ir.Func{Pos: pos, Name: name.Name, Arrow: true, Body: block(&ir.Return{X: p.expression()})}
		return append(list, &ir.Do{X: assign(name, intrinsic(pos, Alias, value))})
	}
	return p.assignment(list)
}

// unpacked returns value as it is assigned to target.
func unpacked(pos ir.Pos, target, value ir.Expr) ir.Expr {
	list, ok := target.(*ir.List)
	if !ok {
		return value
	}
	count := len(list.Items)
	starred := slices.ContainsFunc(list.Items, func(it ir.Item) bool { return it.Spread != ir.Single })
	if starred {
		count--
	}
	return intrinsic(pos, Unpack, value, constant(count), constant(starred))
}

func deletions(list []ir.Stmt, pos ir.Pos, target ir.Expr) []ir.Stmt {
	switch x := target.(type) {
	case *ir.Name:
		list = append(list, &ir.Do{X: intrinsic(pos, Delete, constant(x.Name))})
	case *ir.Member:
		list = append(list, &ir.Do{X: intrinsic(pos, DeleteAttr, x.X, constant(x.Name))})
	case *ir.Index:
		list = append(list, &ir.Do{X: intrinsic(pos, DeleteItem, x.X, x.Key)})
	case *ir.List:
		for _, item := range x.Items {
			list = deletions(list, pos, item.Value)
		}
	}
	return list
}

// assignment reads an assignment of any kind, or an expression.
func (p *parser) assignment(list []ir.Stmt) []ir.Stmt {
	x := p.value()
	switch {
	case p.kind == tAugmented:
		op := p.source(p.advance())
		x = &ir.Assign{Target: p.target(x), Value: p.value(), Op: op[:len(op)-1], Declare: true}
	case p.accept(tColon):
		annotation := p.expression()
		if p.accept(tEquals) {
			list = append(list, &ir.Do{X: assign(p.target(x), p.value())})
		}
		if name, ok := x.(*ir.Name); ok && p.function == nil {
			list = append(list, &ir.Annotate{Name: name.Name, Type: annotation})
		}
		return list
	case p.kind == tEquals:
		var targets []ir.Expr
		for p.accept(tEquals) {
			p.deepen()
			targets = append(targets, p.target(x))
			x = p.value()
		}
		for _, target := range targets { // the leftmost is assigned first
			x = assign(target, unpacked(p.pos, target, x))
		}
	}
	return append(list, &ir.Do{X: x})
}
