package launch

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
)

func both(a, b truth) truth {
	if a == no || b == no {
		return no
	}
	return min(a, b)
}

// condition decides what stands between [[ and ]].
func (sh *shell) condition(s *state, x syntax.TestExpr) truth {
	switch x := x.(type) {
	case *syntax.Word:
		return sh.test(s, sh.literal(s, x))
	case *syntax.ParenTest:
		return sh.condition(s, x.X)
	case *syntax.UnaryTest:
		if word, ok := x.X.(*syntax.Word); ok {
			return sh.test(s, x.Op.String(), sh.literal(s, word))
		} else if x.Op == syntax.TsNot {
			return sh.condition(s, x.X).not()
		}
	case *syntax.BinaryTest:
		left, isLeft := x.X.(*syntax.Word)
		right, isRight := x.Y.(*syntax.Word)
		switch op := x.Op.String(); {
		case op == "&&":
			return both(sh.condition(s, x.X), sh.condition(s, x.Y))
		case op == "||":
			return both(sh.condition(s, x.X).not(), sh.condition(s, x.Y).not()).not()
		case !isLeft || !isRight:
		case op == "=" || op == "==":
			return sh.match(s, sh.literal(s, left), right)
		case op == "!=":
			return sh.match(s, sh.literal(s, left), right).not()
		default:
			return sh.test(s, sh.literal(s, left), op, sh.literal(s, right))
		}
	}
	return maybe
}

// test decides the test command.
func (sh *shell) test(s *state, args ...string) truth {
	if len(args) > 3 {
		if i := slices.Index(args, "-o"); i > 0 {
			return both(sh.test(s, args[:i]...).not(), sh.test(s, args[i+1:]...).not()).not()
		}
		if i := slices.Index(args, "-a"); i > 0 {
			return both(sh.test(s, args[:i]...), sh.test(s, args[i+1:]...))
		}
	}
	switch {
	case len(args) == 0:
		return no
	case !Known(strings.Join(args, "")):
		return maybe
	case len(args) == 1:
		return truthOf(args[0] != "")
	case len(args) == 3 && (args[1] == "=" || args[1] == "==" || args[1] == "!="):
		return truthOf((args[0] == args[2]) == (args[1] != "!="))
	case args[0] == "!":
		return sh.test(s, args[1:]...).not()
	case len(args) == 2:
		return sh.unaryTest(s, args[0], args[1])
	case len(args) == 3:
		a, errA := strconv.Atoi(args[0])
		b, errB := strconv.Atoi(args[2])
		holds, ok := map[string]bool{"-eq": a == b, "-ne": a != b, "-lt": a < b, "-le": a <= b, "-gt": a > b, "-ge": a >= b}[args[1]]
		if ok {
			return truthOf(holds && errA == nil && errB == nil)
		}
	}
	return maybe
}

func (sh *shell) unaryTest(s *state, op, operand string) truth {
	if op == "-n" || op == "-z" {
		return truthOf((operand == "") == (op == "-z"))
	}
	if !slices.Contains([]string{"-e", "-f", "-d", "-r", "-s", "-x"}, op) || !Known(s.dir) {
		return maybe
	}
	file := imagefs.Abs(s.dir, operand)
	if sh.fs.Unsettled(file) {
		return maybe
	}
	stat := sh.fs.Stat
	if launcherFor(file) != nil && !strings.HasSuffix(path.Dir(file), "/bin") {
		stat = sh.fs.Peek // Node's own scripts ask whether an interpreter lies beside the program
	}
	info, ok := stat(file)
	ok = ok && operand != ""
	if !ok {
		return no
	}
	if op == "-x" && info.Mode()&0o111 == 0 {
		return maybe // chmod is not followed
	}
	holds, decided := map[string]bool{"-f": info.Mode().IsRegular(), "-d": info.IsDir(), "-s": info.Size() > 0}[op]
	return truthOf(holds || !decided)
}
