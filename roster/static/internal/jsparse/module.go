package jsparse

import (
	"github.com/tdewolff/parse/v2/js"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// defaultExport is the variable behind "export default", which no source can name.
const defaultExport = "*default"

// module orders a file as it is linked: exports, functions, imports, the rest.
func (l *lowerer) module(tree *js.BlockStmt) *ir.Block {
	var exports []ir.Expr
	var imports []ir.Stmt
	var rest []js.IStmt
	isModule := false
	for _, s := range tree.List {
		switch s := s.(type) {
		case *js.ImportStmt:
			isModule = true
			var names []ir.Expr
			if s.Default != nil {
				names = append(names, constant("default"), constant(view(s.Default)))
			}
			imports = append(imports, l.link(Import, s.Module, append(names, aliases(s.List)...)))
		case *js.ExportStmt:
			isModule = true
			if s.Module != nil {
				imports = append(imports, l.link(Reexport, s.Module, aliases(s.List)))
				continue
			}
			exports = append(exports, aliases(s.List)...)
			if s.Decl != nil {
				decl, names := exported(s)
				rest, exports = append(rest, decl), append(exports, names...)
			}
		default:
			rest = append(rest, s)
		}
	}
	functions, others := l.statements(rest)
	if isModule = isModule || l.awaited; isModule {
		imports = append(imports, &ir.Do{X: l.intrinsic(Linked, constant(l.awaited))})
	}
	block := &ir.Block{Vars: declared(tree.Declared)}
	if isModule {
		block.Vars = append(block.Vars, defaultExport)
		var unset []ir.Expr
		for _, v := range tree.Declared {
			if v.Decl == js.LexicalDecl {
				unset = append(unset, constant(view(v.Data)))
			}
		}
		block.List = []ir.Stmt{&ir.Do{X: l.intrinsic(Export, exports...)}, &ir.Do{X: l.intrinsic(Unset, unset...)}}
	}
	block.List = append(append(append(block.List, functions...), imports...), others...)
	return block
}

// Split returns what links an ES module, the rest of it, and whether that awaits.
// Any other file is all rest.
func Split(file *ir.File) (head, rest *ir.Block, awaits bool) {
	for i, s := range file.Body.List {
		var x *ir.Intrinsic
		if do, ok := s.(*ir.Do); ok {
			x, _ = do.X.(*ir.Intrinsic)
		}
		if i == 0 && (x == nil || x.Name != Export) {
			break
		} else if x != nil && x.Name == Linked {
			return &ir.Block{Vars: file.Body.Vars, List: file.Body.List[:i]}, &ir.Block{List: file.Body.List[i+1:]}, x.Args[0].(*ir.Const).Value == true
		}
	}
	return nil, file.Body, false
}

func (l *lowerer) link(kind string, specifier []byte, names []ir.Expr) ir.Stmt {
	l.see(specifier)
	return &ir.Do{X: l.intrinsic(kind, append([]ir.Expr{constant(nameOrString(specifier))}, names...)...)}
}

func aliases(list []js.Alias) []ir.Expr {
	var names []ir.Expr
	for _, a := range list {
		if a.Name == nil {
			a.Name = a.Binding
		}
		if a.Binding != nil {
			names = append(names, constant(nameOrString(a.Name)), constant(nameOrString(a.Binding)))
		}
	}
	return names
}

func nameOrString(b []byte) string {
	if b[0] == '"' || b[0] == '\'' {
		return unescape(b[1 : len(b)-1])
	}
	return view(b)
}

// exported returns an export's declaration and its pairs of names.
func exported(s *js.ExportStmt) (js.IStmt, []ir.Expr) {
	unnamed := &js.Var{Data: []byte(defaultExport)}
	var decl js.IStmt
	var vars []*js.Var
	switch d := s.Decl.(type) {
	case *js.VarDecl:
		decl = d
		for _, element := range d.List {
			vars = boundBy(vars, element.Binding)
		}
	case *js.FuncDecl:
		if d.Name == nil {
			d.Name = unnamed
		}
		decl, vars = d, []*js.Var{d.Name}
	case *js.ClassDecl:
		if d.Name == nil {
			d.Name = unnamed
		}
		decl, vars = d, []*js.Var{d.Name}
	default:
		decl, vars = &js.VarDecl{List: []js.BindingElement{{Binding: unnamed, Default: d}}}, []*js.Var{unnamed}
	}
	var names []ir.Expr
	for _, v := range vars {
		name := view(v.Data)
		if s.Default {
			name = "default"
		}
		names = append(names, constant(view(v.Data)), constant(name))
	}
	return decl, names
}

// boundBy appends the variables of a pattern, without recursion.
func boundBy(vars []*js.Var, pattern js.IBinding) []*js.Var {
	for queue := []js.IBinding{pattern}; len(queue) > 0; queue = queue[1:] {
		switch b := queue[0].(type) {
		case *js.Var:
			vars = append(vars, b)
		case *js.BindingArray:
			for _, element := range b.List {
				queue = append(queue, element.Binding)
			}
			queue = append(queue, b.Rest)
		case *js.BindingObject:
			for _, item := range b.List {
				queue = append(queue, item.Value.Binding)
			}
			if b.Rest != nil {
				vars = append(vars, b.Rest)
			}
		}
	}
	return vars
}
