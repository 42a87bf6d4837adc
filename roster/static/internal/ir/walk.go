package ir

// Walk calls visit with node, which is a Stmt, an Expr or nil, and with each one
// within it. It lowers the functions that it meets.
func Walk(node any, visit func(node any)) {
	if block, ok := node.(*Block); node == nil || ok && block == nil {
		return
	}
	visit(node)
	for _, child := range children(node) {
		Walk(child, visit)
	}
}

func children(node any) []any {
	switch n := node.(type) {
	case *Member:
		return []any{n.X}
	case *Index:
		return []any{n.X, n.Key}
	case *Chain:
		return []any{n.X}
	case *Call:
		return append(parts(n.Args), n.Fn)
	case *List:
		return parts(n.Items)
	case *Object:
		return parts(n.Fields)
	case *Default:
		return []any{n.Target, n.Value}
	case *Not:
		return []any{n.X}
	case *Binary:
		return []any{n.X, n.Y}
	case *Logical:
		return []any{n.X, n.Y}
	case *Ternary:
		return []any{n.Test, n.Then, n.Else}
	case *Assign:
		return []any{n.Target, n.Value}
	case *Sequence:
		return parts(n.List)
	case *Template:
		return parts(n.Parts)
	case *Await:
		return []any{n.X}
	case *Yield:
		return []any{n.X}
	case *Intrinsic:
		return parts(n.Args)
	case *Func:
		return append(parts(n.Params), n.Returns, n.Block())
	case *Class:
		return append(append(parts(n.Bases), parts(n.Fields)...), n.Body)
	}
	return statementChildren(node)
}

func statementChildren(node any) []any {
	switch n := node.(type) {
	case *Block:
		return parts(n.List)
	case *Do:
		return []any{n.X}
	case *If:
		return []any{n.Test, n.Then, n.Else}
	case *Loop:
		return []any{n.Test, n.Post, n.Body, n.Else}
	case *Each:
		return []any{n.Target, n.Of, n.Body, n.Else}
	case *Switch:
		return append(parts(n.Cases), n.Value)
	case *Labeled:
		return []any{n.Body}
	case *Return:
		return []any{n.X}
	case *Throw:
		return []any{n.X}
	case *Try:
		return append(parts(n.Handlers), n.Body, n.Else, n.Finally)
	case *With:
		return []any{n.Manager, n.Target, n.Body}
	case *Annotate:
		return []any{n.Type}
	}
	return nil
}

// parts returns the nodes in a list of nodes, or of the records that hold them.
func parts[T any](list []T) (nodes []any) {
	for _, element := range list {
		switch e := any(element).(type) {
		case Item:
			nodes = append(nodes, e.Value)
		case Field:
			nodes = append(nodes, e.Key, e.Value)
		case Param:
			nodes = append(nodes, e.Target, e.Default, e.Annotation)
		case Case:
			nodes = append(append(nodes, e.Test), parts(e.Body)...)
		case Handler:
			nodes = append(nodes, e.Type, e.Target, e.Body)
		default:
			nodes = append(nodes, e)
		}
	}
	return nodes
}
