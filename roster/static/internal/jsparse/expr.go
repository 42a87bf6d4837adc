package jsparse

import (
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

func (l *lowerer) intrinsic(name string, args ...ir.Expr) ir.Expr {
	return &ir.Intrinsic{Pos: l.pos, Name: name, Args: args}
}

func item(value ir.Expr, spread bool) ir.Item {
	if spread {
		return ir.Item{Value: value, Spread: ir.Elements}
	}
	return ir.Item{Value: value}
}

// expr returns nil for nil.
func (l *lowerer) expr(e js.IExpr) ir.Expr {
	switch e := e.(type) {
	case nil:
		return nil
	case *js.Var:
		return l.variable(e)
	case *js.LiteralExpr:
		return l.literal(e)
	case js.LiteralExpr:
		return l.literal(&e)
	case *js.GroupExpr:
		return l.expr(e.X)
	case *js.DotExpr, *js.IndexExpr, *js.CallExpr:
		x, optional := l.access(e)
		if optional {
			return &ir.Chain{X: x}
		}
		return x
	case *js.NewExpr:
		call := &ir.Call{Fn: l.expr(e.X), New: true}
		if e.Args != nil {
			call.Args, call.Pos = l.args(*e.Args)
		} else {
			call.Pos = l.pos
		}
		return call
	case *js.ArrayExpr:
		list := &ir.List{Items: make([]ir.Item, len(e.List))}
		for i, element := range e.List {
			list.Items[i] = item(l.expr(element.Value), element.Spread)
			if element.Value == nil {
				list.Items[i].Value = l.intrinsic(Hole)
			}
		}
		return list
	case *js.ObjectExpr:
		return l.object(e)
	case *js.TemplateExpr:
		return l.template(e)
	case *js.UnaryExpr:
		return l.unary(e)
	case *js.BinaryExpr:
		return l.binary(e)
	case *js.CondExpr:
		return &ir.Ternary{Test: l.expr(e.Cond), Then: l.expr(e.X), Else: l.expr(e.Y)}
	case *js.CommaExpr:
		sequence := &ir.Sequence{}
		for _, x := range e.List {
			sequence.List = append(sequence.List, l.expr(x))
		}
		return sequence
	case *js.YieldExpr:
		x := undefined
		if e.X != nil {
			x = l.expr(e.X)
		}
		if l.awaits {
			return &ir.Await{X: x}
		}
		return &ir.Yield{X: x, Each: e.Generator}
	case *js.ArrowFunc:
		return l.function(&ir.Func{Arrow: true, Async: e.Async}, e.Params, &e.Body, false)
	case *js.FuncDecl:
		return l.funcDecl(e, false)
	case *js.ClassDecl:
		return l.class(e)
	case *js.NewTargetExpr:
		return l.intrinsic(NewTarget)
	case *js.ImportMetaExpr:
		return l.intrinsic(ImportMeta)
	}
	return l.intrinsic(Unsupported, constant("an expression of an unknown kind"))
}

func declaration(v *js.Var) *js.Var {
	for v.Link != nil {
		v = v.Link
	}
	return v
}

func (l *lowerer) variable(v *js.Var) ir.Expr {
	v = declaration(v)
	switch name := view(v.Data); {
	case name == "undefined" && v.Decl == js.NoDecl:
		return undefined
	case name == "arguments" && v.Decl == js.NoDecl:
		return l.intrinsic(Arguments)
	case name[0] == '#':
		// A class and its base may have private members of the same name.
		pos, _ := l.file.Find(name)
		return constant(name + "@" + strconv.Itoa(int(pos)))
	default:
		return &ir.Name{Name: name}
	}
}

func isToken(e js.IExpr, token js.TokenType) bool {
	literal, ok := e.(*js.LiteralExpr)
	return ok && literal.TokenType == token
}

// access lowers a run of members and calls, and reports whether one is optional.
func (l *lowerer) access(e js.IExpr) (x ir.Expr, optional bool) {
	switch e := e.(type) {
	case *js.DotExpr:
		return l.member(e.X, e.Y, e.Optional)
	case *js.IndexExpr:
		return l.member(e.X, e.Y, e.Optional)
	case *js.CallExpr:
		if async := l.compiledAsync(e); async != nil {
			return async, false
		}
		x, optional = l.access(e.X)
		_, isMember := x.(*ir.Member)
		call := &ir.Call{Fn: x, Optional: e.Optional}
		calleePos := l.pos
		call.Args, call.Pos = l.args(e.Args)
		if isMember {
			call.Pos = calleePos
		}
		if super, ok := x.(*ir.Intrinsic); ok && super.Name == SuperMember {
			return l.intrinsic(SuperMethod, super.Args[0], &ir.List{Items: call.Args}), false
		} else if isToken(e.X, js.SuperToken) {
			return l.intrinsic(SuperCall, &ir.List{Items: call.Args}), false
		} else if isToken(e.X, js.ImportToken) && len(call.Args) > 0 {
			return &ir.Intrinsic{Pos: call.Pos, Name: ImportCall, Args: []ir.Expr{call.Args[0].Value, constant(len(call.Args) > 1)}}, false
		}
		return call, optional || e.Optional
	}
	return l.expr(e), false
}

func (l *lowerer) member(object, key js.IExpr, optional bool) (ir.Expr, bool) {
	x, chained := l.access(object)
	k := l.expr(key)
	if isToken(object, js.SuperToken) {
		return l.intrinsic(SuperMember, k), false
	}
	if c, ok := k.(*ir.Const); ok {
		// "0" must stay an index.
		if name, ok := c.Value.(string); ok && name != "" && (name[0] < '0' || name[0] > '9') {
			return &ir.Member{X: x, Name: name, Optional: optional}, chained || optional
		}
	}
	return &ir.Index{X: x, Key: k, Optional: optional}, chained || optional
}

// args also returns the best guess at where their call is.
func (l *lowerer) args(args js.Args) ([]ir.Item, ir.Pos) {
	items, before, pos := make([]ir.Item, len(args.List)), l.pos, l.pos
	for i, arg := range args.List {
		if object, ok := arg.Value.(*js.ObjectExpr); ok && pos == before && len(object.List) > 0 && object.List[0].Name != nil {
			l.see(object.List[0].Name.Literal.Data)
			pos = l.pos
		}
		items[i] = item(l.expr(arg.Value), arg.Rest)
		if pos == before {
			pos = l.pos
		}
	}
	return items, pos
}

func (l *lowerer) unary(e *js.UnaryExpr) ir.Expr {
	x := l.expr(e.X)
	switch e.Op {
	case js.NotToken:
		return &ir.Not{X: x}
	case js.TypeofToken:
		return l.intrinsic(Typeof, x)
	case js.AwaitToken:
		l.awaited = true
		return &ir.Await{X: x}
	case js.VoidToken:
		if _, ok := x.(*ir.Const); ok {
			return undefined
		}
		return &ir.Sequence{List: []ir.Expr{x, undefined}}
	case js.DeleteToken:
		return l.delete(x)
	case js.PosToken:
		return &ir.Binary{Op: "*", X: x, Y: constant(1.0)}
	case js.NegToken:
		return &ir.Binary{Op: "*", X: x, Y: constant(-1.0)}
	case js.BitNotToken:
		return &ir.Binary{Op: "^", X: x, Y: constant(-1.0)}
	}
	// Unlike addition, subtraction makes a number of any operand.
	step := 1.0
	if e.Op == js.PreIncrToken || e.Op == js.PostIncrToken {
		step = -1
	}
	return &ir.Assign{Target: x, Value: constant(step), Op: "-", Postfix: e.Op == js.PostIncrToken || e.Op == js.PostDecrToken}
}

func (l *lowerer) delete(x ir.Expr) ir.Expr {
	switch x := x.(type) {
	case *ir.Chain:
		return &ir.Chain{X: l.delete(x.X)}
	case *ir.Member:
		return l.intrinsic(Delete, x.X, constant(x.Name))
	case *ir.Index:
		return l.intrinsic(Delete, x.X, x.Key)
	}
	return constant(true)
}

func (l *lowerer) binary(e *js.BinaryExpr) ir.Expr {
	switch op := view(e.Op.Bytes()); op {
	case "&&", "||", "??":
		return &ir.Logical{Op: op, X: l.expr(e.X), Y: l.expr(e.Y)}
	case "==", "!=", "===", "!==", "<=", ">=":
		return &ir.Binary{Op: op, X: l.expr(e.X), Y: l.expr(e.Y)}
	default:
		op, assigns := strings.CutSuffix(op, "=")
		if !assigns {
			return &ir.Binary{Op: op, X: l.expr(e.X), Y: l.expr(e.Y)}
		}
		target := l.target(e.X)
		return &ir.Assign{Target: target, Value: named(l.expr(e.Y), target), Op: op}
	}
}
