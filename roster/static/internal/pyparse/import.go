package pyparse

import (
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

func (p *parser) dottedName() []string {
	parts := []string{p.identifier()}
	for p.accept(tDot) {
		parts = append(parts, p.identifier())
	}
	return parts
}

func (p *parser) imports(list []ir.Stmt, pos ir.Pos) []ir.Stmt {
	for {
		parts := p.dottedName()
		operation, name := Import, parts[0]
		if p.accept(tAs) {
			operation, name = ImportAs, p.name()
		}
		module := intrinsic(pos, operation, constant(strings.Join(parts, ".")))
		list = append(list, &ir.Do{X: assign(p.local(name), module)})
		if !p.accept(tComma) {
			return list
		}
	}
}

func (p *parser) importsFrom(list []ir.Stmt, pos ir.Pos) []ir.Stmt {
	dots := 0
	for p.kind == tDot || p.kind == tEllipsis {
		dots += len(p.source(p.advance()))
	}
	from := strings.Repeat(".", dots)
	if dots == 0 || p.kind != tImport {
		from += strings.Join(p.dottedName(), ".")
	}
	module := constant(from)
	if p.expect(tImport); p.accept(tStar) {
		return append(list, &ir.Do{X: intrinsic(pos, ImportAll, module)})
	}
	enclosed := p.accept(tOpenParen)
	for {
		name := p.name()
		value := intrinsic(pos, ImportFrom, module, constant(name))
		if p.accept(tAs) {
			name = p.name()
		}
		list = append(list, &ir.Do{X: assign(p.local(name), value)})
		if !p.accept(tComma) || enclosed && p.kind == tCloseParen {
			break
		}
	}
	if enclosed {
		p.expect(tCloseParen)
	}
	return list
}
