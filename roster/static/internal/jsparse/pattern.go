package jsparse

import (
	"github.com/tdewolff/parse/v2/js"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// The parser limits the nesting of everything else to as much.
const maxPatternDepth = 1000

// pattern lowers what a declaration or parameter binds.
func (l *lowerer) pattern(b js.IBinding, depth int) ir.Expr {
	if depth > maxPatternDepth {
		return &ir.Default{Value: l.intrinsic(Unsupported, constant("a pattern that nests too deeply"))}
	}
	switch b := b.(type) {
	case *js.Var:
		return &ir.Name{Name: view(b.Data)}
	case *js.BindingArray:
		list := &ir.List{}
		for _, element := range b.List {
			list.Items = append(list.Items, ir.Item{Value: l.element(element, depth+1)})
		}
		if b.Rest != nil {
			list.Items = append(list.Items, ir.Item{Value: l.pattern(b.Rest, depth+1), Spread: ir.Elements})
		}
		return l.taking(list)
	case *js.BindingObject:
		object := &ir.Object{}
		for _, item := range b.List {
			object.Fields = append(object.Fields, ir.Field{Key: l.key(item.Key), Value: l.element(item.Value, depth+1)})
		}
		if b.Rest != nil {
			object.Fields = append(object.Fields, ir.Field{Value: l.pattern(b.Rest, depth+1)})
		}
		return object
	}
	return nil
}

// taking makes an array pattern take no more elements than it needs.
func (l *lowerer) taking(list *ir.List) ir.Expr {
	if len(list.Items) == 0 || list.Items[len(list.Items)-1].Spread != ir.Single {
		return list
	}
	return &ir.Object{Fields: []ir.Field{{Key: l.intrinsic(Take), Value: list}}}
}

func (l *lowerer) element(e js.BindingElement, depth int) ir.Expr {
	return l.withDefault(l.pattern(e.Binding, depth), e.Default)
}

func (l *lowerer) withDefault(target ir.Expr, value js.IExpr) ir.Expr {
	if value == nil {
		return target
	}
	return &ir.Default{Target: target, Value: named(l.expr(value), target)}
}

// target lowers the left side of an assignment, which is parsed as an expression.
func (l *lowerer) target(e js.IExpr) ir.Expr {
	switch e := e.(type) {
	case *js.GroupExpr:
		return l.target(e.X)
	case *js.BinaryExpr:
		return l.withDefault(l.target(e.X), e.Y)
	case *js.ArrayExpr:
		list := &ir.List{}
		for _, element := range e.List {
			list.Items = append(list.Items, item(l.target(element.Value), element.Spread))
		}
		return l.taking(list)
	case *js.ObjectExpr:
		object := &ir.Object{}
		for _, p := range e.List {
			object.Fields = append(object.Fields, ir.Field{Key: l.key(p.Name), Value: l.withDefault(l.target(p.Value), p.Init)})
		}
		return object
	}
	if v, ok := e.(*js.Var); ok && l.constants[declaration(v)] {
		return &ir.Index{X: l.intrinsic(Unsupported, constant("an assignment to a constant")), Key: undefined}
	}
	x := l.expr(e)
	if super, ok := x.(*ir.Intrinsic); ok && super.Name == SuperMember {
		return &ir.Index{X: l.intrinsic(This), Key: super.Args[0]}
	}
	return x
}
