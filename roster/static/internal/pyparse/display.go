package pyparse

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// A mark is the start of what may turn out to be a comprehension.
type mark struct {
	pos      ir.Pos
	walruses int
}

func (p *parser) mark() mark { return mark{p.pos, len(p.walruses)} }

// enclosed reads a pair of brackets, and with inside what they hold.
func (p *parser) enclosed(closing kind, inside func(mark) ir.Expr) ir.Expr {
	start := p.mark()
	p.advance()
	x := inside(start)
	p.expect(closing)
	return x
}

func (p *parser) parenthesized(start mark) ir.Expr {
	switch p.kind {
	case tCloseParen:
		return &ir.List{Kind: ir.Tuple}
	case tYield:
		return p.value()
	}
	first := p.item(p.expression)
	if p.atFor() {
		return p.comprehension(start, first.Value)
	}
	return p.restOfTuple(first, p.expression)
}

func (p *parser) list(start mark) ir.Expr {
	if p.kind == tCloseBracket {
		return &ir.List{}
	}
	first := p.item(p.expression)
	if p.atFor() {
		return p.collect("list", start, first.Value)
	}
	return p.restOfList(ir.Array, first, p.expression)
}

func (p *parser) dictOrSet(start mark) ir.Expr {
	dict := &ir.Object{}
	for p.kind != tCloseBrace {
		var field ir.Field
		if !p.accept(tPower) {
			key := p.item(p.expression)
			if dict.Fields == nil && p.atFor() {
				return p.collect("set", start, key.Value)
			}
			if dict.Fields == nil && p.kind != tColon {
				return p.restOfList(ir.Set, key, p.expression)
			}
			p.expect(tColon)
			field.Key = key.Value
		}
		field.Value = p.expression()
		if dict.Fields == nil && field.Key != nil && p.atFor() {
			pair := &ir.List{Kind: ir.Tuple, Items: []ir.Item{{Value: field.Key}, {Value: field.Value}}}
			return p.collect("dict", start, pair)
		}
		dict.Fields = append(dict.Fields, field)
		if !p.accept(tComma) {
			break
		}
	}
	return dict
}

func (p *parser) atFor() bool { return p.kind == tFor || p.kind == tAsync }

func (p *parser) collect(into string, start mark, element ir.Expr) ir.Expr {
	return intrinsic(start.pos, Collect, constant(into), p.comprehension(start, element))
}

// comprehension reads the clauses after element, and returns a generator. Its
// function is an Arrow, because it sees the variables of a class around it.
func (p *parser) comprehension(start mark, element ir.Expr) ir.Expr {
	depth := p.depth
	outermost := p.clauses(element).(*ir.Each)
	p.depth = depth
	// The first iterable is evaluated at once, and the rest when it is asked for.
	first, argument := &ir.Name{Name: Temporary + "of"}, ir.Item{Value: intrinsic(start.pos, Iterable, outermost.Of)}
	outermost.Of = first
	body := block(outermost)
	if names := p.walruses[start.walruses:]; len(names) > 0 {
		body.List = slices.Insert(body.List, 0, ir.Stmt(&ir.Outer{Names: slices.Clip(names)}))
	}
	f := &ir.Func{Pos: start.pos, Arrow: true, Generator: true, Params: []ir.Param{{Target: first}}, Body: body}
	return &ir.Call{Pos: start.pos, Fn: f, Args: []ir.Item{argument}}
}

func (p *parser) clauses(element ir.Expr) ir.Stmt {
	p.deepen()
	switch {
	case p.atFor():
		p.accept(tAsync)
		locals := p.locals
		loop := &ir.Each{Pos: p.expect(tFor).pos, Target: p.target(p.tuple(p.operand)), Declare: true}
		p.locals = locals // the target is the comprehension's own
		p.expect(tIn)
		loop.Of = p.disjunction()
		loop.Body = p.clauses(element)
		return loop
	case p.accept(tIf):
		return &ir.If{Test: p.disjunction(), Then: p.clauses(element)}
	}
	return &ir.Do{X: &ir.Yield{X: element}}
}

// target returns x after checking that it can be assigned to.
func (p *parser) target(x ir.Expr) ir.Expr {
	switch x := x.(type) {
	case *ir.Name:
		p.local(x.Name)
	case *ir.Member, *ir.Index:
	case *ir.List:
		for _, item := range x.Items {
			p.target(item.Value)
		}
	default:
		p.fail("an expression cannot be assigned to")
	}
	return x
}
