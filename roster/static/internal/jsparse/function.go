package jsparse

import (
	"github.com/tdewolff/parse/v2/js"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// named gives an anonymous function or class the name of its variable or key.
func named(value, as ir.Expr) ir.Expr {
	var name string
	switch as := as.(type) {
	case *ir.Name:
		name = as.Name
	case *ir.Const:
		name, _ = as.Value.(string)
	}
	if fn, ok := value.(*ir.Func); ok && fn.Name == "" {
		fn.Name = name
	} else if class, ok := value.(*ir.Class); ok && class.Name == "" {
		class.Name = name
	}
	return value
}

func (l *lowerer) function(fn *ir.Func, params js.Params, body *js.BlockStmt, awaits bool) *ir.Func {
	for _, p := range params.List {
		fn.Params = append(fn.Params, ir.Param{Target: l.element(p, 0)})
	}
	if params.Rest != nil {
		fn.Params = append(fn.Params, ir.Param{Target: l.pattern(params.Rest, 0), Kind: ir.Rest})
	}
	fn.Pos = l.pos
	fn.Lower = func() *ir.Block {
		return (&lowerer{file: l.file, constants: l.constants, pos: fn.Pos, awaits: awaits}).block(body.Declared, body.List)
	}
	return fn
}

func (l *lowerer) funcDecl(e *js.FuncDecl, awaits bool) *ir.Func {
	fn := &ir.Func{Async: e.Async || awaits, Generator: e.Generator && !awaits}
	if e.Name != nil {
		fn.Name, fn.Recursive = view(e.Name.Data), e.Name.Decl == js.ExprDecl
		if pos, ok := l.file.Find(fn.Name); ok && pos > l.pos {
			l.pos = pos
		}
	}
	return l.function(fn, e.Params, &e.Body, awaits)
}

// compiledAsync undoes what compilers make of an async function for older
// engines: a generator that a helper drives. The helper would step it on some paths
// only, which is not followed. It returns nil for any other call.
func (l *lowerer) compiledAsync(e *js.CallExpr) ir.Expr {
	args := e.Args.List
	if len(args) == 0 {
		return nil
	}
	generator, ok := args[len(args)-1].Value.(*js.FuncDecl)
	if !ok || !generator.Generator || generator.Async {
		return nil
	}
	// __awaiter(this, arguments, Promise, body) and __async(this, arguments, body)
	if len(args) != 3 && len(args) != 4 {
		return nil
	}
	this, arguments := l.expr(args[0].Value), l.expr(args[1].Value)
	if c, ok := this.(*ir.Const); !isToken(args[0].Value, js.ThisToken) && (!ok || c.Value != ir.Null{} && this != undefined) {
		return nil
	}
	apply := &ir.Member{X: l.funcDecl(generator, true), Name: "apply"}
	return &ir.Call{Pos: l.pos, Fn: apply, Args: []ir.Item{{Value: this}, {Value: arguments}}}
}

func (l *lowerer) key(name *js.PropertyName) ir.Expr {
	switch {
	case name == nil:
		return nil
	case name.Computed != nil:
		return l.expr(name.Computed)
	}
	return l.literal(&name.Literal)
}

func (l *lowerer) elementKey(name *js.ClassElementName) ir.Expr {
	if name.Private != nil {
		return l.variable(name.Private)
	}
	return l.key(&name.PropertyName)
}

func (l *lowerer) method(m *js.MethodDecl) ir.Field {
	field := ir.Field{Key: l.elementKey(&m.Name), Kind: ir.Method, Static: m.Static}
	field.Value = named(l.function(&ir.Func{Async: m.Async, Generator: m.Generator}, m.Params, &m.Body, false), field.Key)
	if m.Get {
		field.Kind = ir.Getter
	} else if m.Set {
		field.Kind = ir.Setter
	}
	return field
}

func (l *lowerer) object(e *js.ObjectExpr) ir.Expr {
	object := &ir.Object{Fields: make([]ir.Field, len(e.List))}
	for i, p := range e.List {
		if m, ok := p.Value.(*js.MethodDecl); ok {
			object.Fields[i] = l.method(m)
		} else {
			key := l.key(p.Name)
			object.Fields[i] = ir.Field{Key: key, Value: named(l.expr(p.Value), key)}
		}
	}
	return object
}

// class makes a function of each field's initialiser and each static block,
// since they run with a this of their own.
func (l *lowerer) class(e *js.ClassDecl) ir.Expr {
	class := &ir.Class{}
	if e.Name != nil {
		class.Name, class.Recursive = view(e.Name.Data), true
	}
	if e.Extends != nil {
		class.Bases = []ir.Item{{Value: l.expr(e.Extends)}}
	}
	for i, element := range e.List {
		var field ir.Field
		switch {
		case element.Method != nil:
			field = l.method(element.Method)
		case element.StaticBlock != nil:
			field = ir.Field{Value: l.function(&ir.Func{}, js.Params{}, element.StaticBlock, false), Static: true}
		default:
			body := &js.BlockStmt{List: []js.IStmt{&js.ReturnStmt{Value: element.Init}}}
			field = ir.Field{Key: l.elementKey(&element.Name), Static: element.Static}
			field.Value = l.function(&ir.Func{}, js.Params{}, body, false)
		}
		class.Fields = append(class.Fields, field)
		if i == 0 {
			class.Pos = l.pos
		}
	}
	return class
}
