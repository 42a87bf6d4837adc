package pyparse

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// show writes a tree without its positions and its empty fields.
func show(node any) string {
	var out strings.Builder
	write(&out, reflect.ValueOf(node))
	return out.String()
}

func write(out *strings.Builder, v reflect.Value) {
	switch node := v.Interface().(type) {
	case *ir.Name:
		out.WriteString(node.Name)
		return
	case *ir.Const:
		out.WriteString(strings.Replace(fmt.Sprintf("%#v", node.Value), "ir.Null{}", "None", 1))
		return
	case *ir.Do:
		write(out, reflect.ValueOf(node.X))
		return
	case *ir.Block:
		write(out, reflect.ValueOf(node.List))
		return
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		write(out, v.Elem())
	case reflect.Slice:
		out.WriteString("[")
		for i := range v.Len() {
			out.WriteString(strings.Repeat(" ", min(i, 1)))
			write(out, v.Index(i))
		}
		out.WriteString("]")
	case reflect.Struct:
		out.WriteString("(" + v.Type().Name())
		for i := range v.NumField() {
			switch name := v.Type().Field(i).Name; {
			case name == "Pos" || name == "Declare" || v.Field(i).IsZero():
			case v.Field(i).Kind() == reflect.Bool:
				out.WriteString(" " + name)
			default:
				out.WriteString(" ")
				write(out, v.Field(i))
			}
		}
		out.WriteString(")")
	default:
		fmt.Fprint(out, v.Interface())
	}
}

var lowerings = []struct{ source, want string }{
	{"a or b and not c", `(Logical || a (Logical && b (Not c)))`},
	{"-a ** b * c + d", `(Binary + (Binary * (Intrinsic unary ["-" (Binary ** a b)]) c) d)`},
	{"a < b is not c", `(Logical && (Binary < a (Assign %1 b)) (Not (Binary is %1 c)))`},
	{"a = b = c", `(Assign b (Assign a c))`},
	{"a, *b = c", `(Assign (List 1 [(Item a) (Item b 1)]) (Intrinsic unpack [c 1 true]))`},
	{"a.b //= 0x_f", `(Assign (Member a b) 15 //)`},
	{"a: int = 1_0.5e1", `(Assign a 105) (Annotate a int)`},
	{"1if a else 2", `(Ternary a 1 2)`},
	{"a[1:, b]", `(Index a (List 1 [(Item (Intrinsic slice [1 None None])) (Item b)]))`},
	{"f(a, *b, c=d, **e)", `(Call f [(Item a) (Item b 1) (Item c d) (Item e 2)])`},
	{"{a: b, **c}, {a}", `(List 1 [(Item (Object [(Field a b) (Field c)])) (Item (List 2 [(Item a)]))])`},
	{"[y for x in a if (y := x)]", `(Intrinsic collect ["list" (Call (Func [(Param %of)] Arrow Generator ` +
		`[(Outer [y]) (Each x %of (If (Assign y x) (Yield y)))]) [(Item (Intrinsic iterable [a]))])])`},
	{`x = 'a\x41\101\N{EM DASH}\q' r"\n" """b""c"""`, `(Assign x "aAA—\\q\\nb\"\"c")`},
	{`f"{{{a!r:>{b}} {c = }{f"{d}"}"`, `(Template ["{" (Intrinsic format [a "r" (Template [">" (Intrinsic format [b "" ""])])]) ` +
		`" c = " (Intrinsic format [c "r" ""]) (Intrinsic format [(Template [(Intrinsic format [d "" ""])]) "" ""])])`},
	{`"\N{SHY}", "\N{bom}"`, `(List 1 [(Item (Intrinsic opaque ["a string that names a character by a rare alias" "\x00"])) (Item "\ufeff")])`},
	{`t"a"`, `(Intrinsic opaque ["a template string" "a"])`},
	{"import a.b, c.d as e", `(Assign a (Intrinsic import ["a.b"])) (Assign e (Intrinsic import as ["c.d"]))`},
	{"from ...a import (b as c,)", `(Assign c (Intrinsic import from ["...a" "b"]))`},
	{"@d\nasync def f[T](a, /, b: T = 1, *, c, **e):\n 'doc'\n yield", `(Assign f (Call d [(Item (Func f "doc" ` +
		`[(Param a 2) (Param b 1 T) (Param c 3) (Param e 4)] Async Generator [(Yield None) (Return None)]))]))`},
	{"class A(B, m=C):\n\t'doc'\n\t__x = 1", `(Assign A (Class A [(Item B) (Item m C)] [(Assign __doc__ "doc") (Assign _A__x 1)]))`},
	{"with (a as b, c): pass", `(With a b (With c []))`},
	{"with (a).b as c: pass", `(With (Member a b) c [])`},
	{"try: a\nexcept* B, C: raise\nfinally: d", `(Try [a] [(Handler (List 1 [(Item B) (Item C)]) [(Throw)])] [d])`},
	{"for a in b: break\nelse: c", `(Each a (Intrinsic iterable [b]) [(Break)] [c])`},
	{"del a, b[c]", `(Intrinsic del ["a"]) (Intrinsic del item [b c])`},
	{"type A[T] = B", `(Assign A (Intrinsic alias [(Func A Arrow [(Return B)])]))`},
	{"match(a); type = b", `(Call match [(Item a)]) (Assign type b)`},
	{"match a:\n case 1 | None: b\n case _ if c: d", `[(Assign %1 a) (If (Logical || (Binary == %1 1) (Binary is %1 None)) [b] ` +
		`(If (Logical && true c) [d]))]`},
	{"match a:\n case {1: b, **_}: pass", `[(Assign %1 a) (If (Logical && (Logical && (Logical && (Intrinsic match structure) (Binary == %1 1)) ` +
		`(Sequence [(Assign b %1) true])) true) [])]`},
	{"\ufeffx = '''a\r\nb''' \\\r\n  # c\r\n", `(Assign x "a\nb")`},
	{"#!python\n# coding: latin-1\nx = '\xe9'", `(Assign x "é")`},
	{"ﬁ", `fi`},
}

func TestLowering(t *testing.T) {
	for _, test := range lowerings {
		file, err := Parse("a.py", []byte(test.source))
		if err != nil {
			t.Errorf("%q: %v", test.source, err)
		} else if got := show(file.Body); got != "["+test.want+"]" {
			t.Errorf("%q:\n got %s\nwant [%s]", test.source, got, test.want)
		}
	}
}

func TestErrors(t *testing.T) {
	var indents strings.Builder
	for i := range 600 {
		indents.WriteString(strings.Repeat(" ", i) + "if a:\n")
	}
	const many = 100_000
	for _, test := range []struct{ source, want string }{
		{"a\nb = 'c\n", "line 2: a string is never closed"},
		{"f'{a", "a string is never closed"},
		{"(a\n", "a bracket is never closed"},
		{"if a:\n    b\n  c\n", "line 3: the indentation matches no outer block"},
		{"print 'a'", `unexpected "'a'"`},
		{"f() = 1", "cannot be assigned to"},
		{"match a:\n b\n", `unexpected "b"`},
		{"a\x00", "NUL"},
		{"# coding: rot13\n", "rot13 is not supported"},
		{strings.Repeat("#", MaxSize+1), "larger than 16 MiB"},
		{indents.String(), "blocks are nested more than 100 deep"},
		{strings.Repeat("[", many), "brackets are nested"},
		{strings.Repeat("f'{", many), "brackets are nested"},
		{strings.Repeat("lambda:", many), "nested more than 3000"},
		{strings.Repeat("-", many), "nested more than 3000"},
		{strings.Repeat("not ", many), "nested more than 3000"},
		{strings.Repeat("a+", many), "nested more than 3000"},
		{strings.Repeat("a.", many), "nested more than 3000"},
		{strings.Repeat("a=", many), "nested more than 3000"},
		{strings.Repeat("@a\n", many), "nested more than 3000"},
		{"if a: b\n" + strings.Repeat("elif a: b\n", many), "nested more than 3000"},
	} {
		if _, err := Parse("a.py", []byte(test.source)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.30q: got %v, want %q", test.source, err, test.want)
		}
	}
}

func TestLiteralsLeadToTheirLine(t *testing.T) {
	file, err := Parse("a.py", []byte("a\r\n\r\n'name'"))
	if err != nil {
		t.Fatal(err)
	}
	pos, ok := file.Find(file.Body.List[1].(*ir.Do).X.(*ir.Const).Value.(string))
	if !ok || file.Line(pos) != 3 {
		t.Errorf("found %v on line %d, want line 3", ok, file.Line(pos))
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range lowerings {
		f.Add([]byte(test.source))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		file, err := Parse("a.py", source)
		if syntax := new(Error); err == nil {
			show(file.Body) // panics on a missing node
		} else if !errors.As(err, &syntax) || syntax.Line < 1 {
			t.Errorf("error %v names no line", err)
		}
	})
}
