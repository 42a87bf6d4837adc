package pyparse

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// definition reads a function or class, with its decorators as calls around it.
func (p *parser) definition() (string, ir.Expr) {
	switch pos := p.pos; {
	case p.accept(tAt):
		p.deepen()
		decorator := p.expression()
		p.expect(tNewline)
		name, value := p.definition()
		return name, &ir.Call{Pos: pos, Fn: decorator, Args: []ir.Item{{Value: value}}}
	case p.accept(tClass):
		class := &ir.Class{Pos: pos, Name: p.identifier()}
		if p.skipTypeParameters(); p.accept(tOpenParen) {
			class.Bases = p.arguments()
		}
		function, outer, locals := p.function, p.class, p.locals
		p.function, p.class = nil, strings.TrimLeft(class.Name, "_")
		class.Body = p.suite()
		p.function, p.class, p.locals = function, outer, locals
		bindDocstring(class.Body)
		return class.Name, class
	}
	f := &ir.Func{Pos: p.pos}
	f.Async = p.accept(tAsync)
	p.expect(tDef)
	f.Name = p.identifier()
	p.skipTypeParameters()
	p.expect(tOpenParen)
	f.Params = p.parameters(tCloseParen)
	if p.accept(tArrow) {
		f.Returns = p.expression()
	}
	outer, locals := p.function, p.locals
	p.function, p.locals = f, nil
	f.Body = p.suite()
	if f.Doc = docstring(f.Body); f.Doc != nil {
		f.Body.List = f.Body.List[1:]
	}
	if p.locals != nil {
		f.Body.List = slices.Insert(f.Body.List, 0, ir.Stmt(&ir.Do{X: intrinsic(f.Pos, Locals, constant(strings.Join(p.locals, " ")))}))
	}
	p.function, p.locals = outer, locals
	f.Body.List = append(f.Body.List, &ir.Return{X: none()})
	return f.Name, f
}

func (p *parser) lambda() ir.Expr {
	f := &ir.Func{Pos: p.advance().pos, Name: "<lambda>", Params: p.parameters(tColon)}
	outer, walruses, locals := p.function, p.walruses, p.locals
	p.function, p.walruses = f, nil
	f.Body = block(&ir.Return{X: p.expression()})
	p.function, p.walruses, p.locals = outer, walruses, locals
	return f
}

// parameters reads up to and including end.
func (p *parser) parameters(end kind) []ir.Param {
	var params []ir.Param
	plain, slashed := ir.Positional, false
	for p.kind != end {
		switch {
		case !slashed && p.accept(tSlash):
			slashed = true
			for i := range params {
				params[i].Kind = ir.PositionOnly
			}
		case p.accept(tStar):
			plain = ir.KeywordOnly
			if p.kind == tName {
				params = append(params, p.parameter(ir.Rest, end))
			}
		case p.accept(tPower):
			params = append(params, p.parameter(ir.KeywordRest, end))
		default:
			params = append(params, p.parameter(plain, end))
		}
		if !p.accept(tComma) {
			break
		}
	}
	p.expect(end)
	return params
}

func (p *parser) parameter(kind ir.ParamKind, end kind) ir.Param {
	param := ir.Param{Kind: kind, Target: &ir.Name{Name: p.name()}}
	if end != tColon && p.accept(tColon) {
		param.Annotation = p.item(p.expression).Value
	}
	if p.accept(tEquals) {
		param.Default = p.expression()
	}
	return param
}

// skipTypeParameters drops [T: Bound = Default], which only type checkers use.
func (p *parser) skipTypeParameters() {
	if !p.accept(tOpenBracket) {
		return
	}
	for p.kind != tCloseBracket {
		_ = p.accept(tStar) || p.accept(tPower)
		if p.identifier(); p.accept(tColon) {
			p.expression()
		}
		if p.accept(tEquals) {
			p.item(p.expression)
		}
		if !p.accept(tComma) {
			break
		}
	}
	p.expect(tCloseBracket)
}

func docstring(body *ir.Block) *ir.Const {
	if len(body.List) == 0 {
		return nil
	}
	if do, ok := body.List[0].(*ir.Do); ok {
		if doc, ok := do.X.(*ir.Const); ok {
			if _, ok := doc.Value.(string); ok {
				return doc
			}
		}
	}
	return nil
}

// bindDocstring makes a module or class assign its docstring to __doc__.
func bindDocstring(body *ir.Block) {
	if doc := docstring(body); doc != nil {
		body.List[0] = &ir.Do{X: assign(&ir.Name{Name: "__doc__"}, doc)}
	}
}
