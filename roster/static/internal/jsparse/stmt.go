package jsparse

import (
	"cmp"

	"github.com/tdewolff/parse/v2/js"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// A lowerer lowers the top level of a file, or the body of one function.
type lowerer struct {
	file *ir.File
	// The tree has no positions, so pos is that of the latest literal or member
	// name, which are slices of the text.
	pos ir.Pos
	// awaits is set in a generator that a compiler made of an async function.
	awaits bool
	// awaited is set once an await was lowered.
	awaited   bool
	constants map[*js.Var]bool // of the whole file
}

func (l *lowerer) see(token []byte) {
	if pos, ok := l.file.Find(view(token)); ok {
		l.pos = pos
	}
}

func declared(vars js.VarArray) []string {
	var names []string
	for _, v := range vars {
		if v.Decl != js.ArgumentDecl && v.Decl != js.ExprDecl {
			names = append(names, view(v.Data))
		}
	}
	return names
}

func (l *lowerer) block(vars js.VarArray, list []js.IStmt) *ir.Block {
	functions, others := l.statements(list)
	return &ir.Block{Vars: declared(vars), List: append(functions, others...)}
}

// statements returns the declarations of functions, which are hoisted, apart.
func (l *lowerer) statements(list []js.IStmt) (functions, others []ir.Stmt) {
	others = make([]ir.Stmt, 0, len(list))
	for _, s := range list {
		switch s := s.(type) {
		case *js.FuncDecl:
			functions = append(functions, l.stmt(s, ""))
		case *js.VarDecl:
			others = l.declare(others, s)
		default:
			if lowered := l.stmt(s, ""); lowered != nil {
				others = append(others, lowered)
			}
		}
	}
	return functions, others
}

func (l *lowerer) declare(list []ir.Stmt, d *js.VarDecl) []ir.Stmt {
	for _, element := range d.List {
		if v, ok := element.Binding.(*js.Var); ok && d.TokenType == js.ConstToken {
			l.constants[v] = true
		}
		if element.Default != nil || d.TokenType == js.LetToken {
			list = append(list, assignment(l.pattern(element.Binding, 0), cmp.Or(l.expr(element.Default), undefined)))
		}
	}
	return list
}

// unused marks a require that can only be there for what loading the module does.
func (l *lowerer) unused(x ir.Expr) ir.Expr {
	call, _ := x.(*ir.Call)
	if call == nil || len(call.Args) != 1 {
		return x
	}
	callee, _ := call.Fn.(*ir.Name)
	specifier, _ := call.Args[0].Value.(*ir.Const)
	if callee == nil || callee.Name != "require" || specifier == nil {
		return x
	}
	return &ir.Sequence{List: []ir.Expr{l.intrinsic(Effects, specifier), x}}
}

func assignment(target, value ir.Expr) ir.Stmt {
	return &ir.Do{X: &ir.Assign{Target: target, Value: named(value, target)}}
}

// stmt returns nil for a statement that does nothing.
func (l *lowerer) stmt(s js.IStmt, label string) ir.Stmt {
	switch s := s.(type) {
	case *js.ExprStmt:
		return &ir.Do{X: l.unused(l.expr(s.Value))}
	case *js.VarDecl:
		return &ir.Block{List: l.declare(nil, s)}
	case *js.FuncDecl:
		return assignment(l.expr(s.Name), l.expr(s))
	case *js.ClassDecl:
		return assignment(l.expr(s.Name), l.class(s))
	case *js.BlockStmt:
		return l.block(s.Declared, s.List)
	case *js.IfStmt:
		return &ir.If{Test: l.expr(s.Cond), Then: l.stmt(s.Body, ""), Else: l.stmt(s.Else, "")}
	case *js.ReturnStmt:
		return &ir.Return{X: l.expr(s.Value)}
	case *js.ThrowStmt:
		x := l.expr(s.Value)
		return &ir.Throw{Pos: l.pos, X: x}
	case *js.BranchStmt:
		if s.Type == js.ContinueToken {
			return &ir.Continue{Label: view(s.Label)}
		}
		return &ir.Break{Label: view(s.Label)}
	case *js.LabelledStmt:
		return &ir.Labeled{Label: view(s.Label), Body: l.stmt(s.Value, view(s.Label))}
	case *js.WhileStmt:
		test := l.test(s.Cond)
		return &ir.Loop{Pos: l.pos, Label: label, Test: test, Body: l.stmt(s.Body, "")}
	case *js.DoWhileStmt:
		return &ir.Loop{Pos: l.pos, Label: label, Body: l.stmt(s.Body, ""), Test: l.test(s.Cond), BodyFirst: true}
	case *js.ForStmt:
		return l.loop(s, label)
	case *js.ForInStmt:
		return l.each(s.Init, l.intrinsic(Keys, l.expr(s.Value)), s.Body, label)
	case *js.ForOfStmt:
		kind := Iterate
		if s.Await {
			kind, l.awaited = Awaited, true
		}
		return l.each(s.Init, l.intrinsic(kind, l.expr(s.Value)), s.Body, label)
	case *js.SwitchStmt:
		return l.cases(s)
	case *js.TryStmt:
		return l.try(s)
	case *js.WithStmt:
		return &ir.Do{X: l.intrinsic(Unsupported, constant("a with statement"))}
	}
	return nil
}

// test lowers a loop's condition, which minifiers spell !0 if it always holds.
func (l *lowerer) test(e js.IExpr) ir.Expr {
	x := l.expr(e)
	if not, ok := x.(*ir.Not); ok {
		if c, ok := not.X.(*ir.Const); ok && c.Value == 0.0 {
			return nil
		}
	}
	return x
}

func (l *lowerer) loop(s *js.ForStmt, label string) ir.Stmt {
	own := s.Body.Declared[:s.Body.NumForDecls]
	outer := &ir.Block{Vars: declared(own)}
	if d, ok := s.Init.(*js.VarDecl); ok {
		outer.List = l.declare(nil, d)
	} else if s.Init != nil {
		outer.List = []ir.Stmt{&ir.Do{X: l.expr(s.Init)}}
	}
	loop := &ir.Loop{Label: label, Test: l.test(s.Cond), Post: l.expr(s.Post), Fresh: len(own) > 0}
	loop.Pos, loop.Body = l.pos, l.block(s.Body.Declared[len(own):], s.Body.List)
	outer.List = append(outer.List, loop)
	return outer
}

func (l *lowerer) each(target js.IExpr, of ir.Expr, body *js.BlockStmt, label string) ir.Stmt {
	each := &ir.Each{Pos: l.pos, Label: label, Of: of}
	if d, ok := target.(*js.VarDecl); ok {
		each.Target = l.pattern(d.List[0].Binding, 0)
		each.Declare = d.TokenType != js.VarToken
		each.Fresh = each.Declare
	} else {
		each.Target = l.target(target)
	}
	each.Body = l.block(body.Declared[body.NumForDecls:], body.List)
	return each
}

func (l *lowerer) cases(s *js.SwitchStmt) ir.Stmt {
	block := &ir.Block{Vars: declared(s.Declared)}
	lowered := &ir.Switch{Value: l.expr(s.Init)}
	for _, c := range s.List {
		test := l.expr(c.Cond)
		functions, others := l.statements(c.List)
		block.List = append(block.List, functions...)
		lowered.Cases = append(lowered.Cases, ir.Case{Test: test, Body: others})
	}
	block.List = append(block.List, lowered)
	return block
}

func (l *lowerer) try(s *js.TryStmt) ir.Stmt {
	try := &ir.Try{Body: l.stmt(s.Body, "")}
	if s.Catch != nil {
		handler := l.block(s.Catch.Declared, s.Catch.List)
		if s.Binding != nil {
			handler.List = append([]ir.Stmt{assignment(l.pattern(s.Binding, 0), l.intrinsic(Caught))}, handler.List...)
		}
		try.Handlers = []ir.Handler{{Body: handler}}
	}
	if s.Finally != nil {
		try.Finally = l.stmt(s.Finally, "")
	}
	return try
}
