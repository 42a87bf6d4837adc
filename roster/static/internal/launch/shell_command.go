package launch

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
)

// process returns the command that runs argv in a state.
func (sh *shell) process(s *state, argv []string) *command {
	c := &command{argv: argv, env: map[string]string{"PWD": s.dir}, envOpen: s.open, dir: s.dir, origin: sh.origin}
	for name, value := range s.vars {
		if s.exported[name] && name != "PWD" {
			c.env[name] = value
		}
	}
	return c
}

func (sh *shell) print(text string) {
	if sh.stdout != nil && sh.stdout.Len() <= maxValue {
		sh.stdout.WriteString(text)
	}
}

func (sh *shell) call(s *state, call *syntax.CallExpr) *state {
	argv := sh.fields(s, call.Args...)
	own := s
	s.status = yes
	if len(argv) > 0 && len(call.Assigns) > 0 {
		own = s.clone()
		own.exportAll = true
	}
	for _, assign := range call.Assigns {
		sh.assign(own, assign)
	}
	if len(argv) > 1 && argv[0] == "command" && !strings.HasPrefix(argv[1], "-") {
		argv = argv[1:]
	}
	if len(argv) == 0 {
		return s
	}
	if body, ok := sh.functions[argv[0]]; ok {
		return sh.function(s.clone(), own, call.Assigns, body, argv[1:])
	}
	if next, ok := sh.builtin(s, argv[0], argv[1:]); ok {
		return next
	}
	if text, ok := sh.output(s, path.Base(argv[0]), argv[1:]); ok {
		sh.print(text)
		return s
	}
	replace := argv[0] == "exec"
	if replace {
		_, argv = parseOptions(argv[1:], "-a")
		if len(argv) == 0 {
			return s
		}
	}
	sh.print(Unread)
	s.status = maybe
	if isUtility(argv) {
		for _, name := range sh.written(s, argv) {
			sh.touch(s, name)
		}
	} else {
		s.last = []*command{sh.process(own, argv)}
		sh.ran = append(sh.ran, s.last...)
	}
	if replace {
		sh.ended = join(sh.ended, s)
		return nil
	}
	return s
}

// function calls one. Its local variables, and those that are assigned for the
// call alone, end with it.
func (sh *shell) function(before, s *state, assigns []*syntax.Assign, body *syntax.Stmt, args []string) *state {
	outer := sh.locals
	sh.locals = slices.Clip(assigns)
	if s = sh.enter(s, args, func(s *state) *state { return sh.stmt(s, body) }); s != nil {
		s.exportAll = s.exportAll && (len(assigns) == 0 || before.exportAll)
		for _, local := range sh.locals {
			name := local.Name.Value
			s.vars[name], s.exported[name] = before.vars[name], before.exported[name]
			if _, set := before.vars[name]; !set {
				delete(s.vars, name)
			}
		}
	}
	sh.locals = outer
	return s
}

// enter runs a function or a sourced file, from which return leads back.
func (sh *shell) enter(s *state, args []string, run func(*state) *state) *state {
	outer, returned := s.args, sh.returned
	sh.returned = nil
	if args != nil {
		s.args = append([]string{outer[0]}, args...)
	}
	s = run(s)
	s, sh.returned = join(s, sh.returned), returned
	if s != nil && args != nil {
		s.args = outer
	}
	return s
}

// builtin runs a command that changes the shell's own state.
func (sh *shell) builtin(s *state, name string, args []string) (*state, bool) {
	first := strings.Join(args[:min(1, len(args))], "")
	switch name {
	case ":", "true", "trap", "umask", "ulimit", "wait", "hash":
	case "false":
		s.status = no
	case "[", "test":
		if name == "[" && len(args) > 0 {
			args = args[:len(args)-1]
		}
		s.status = sh.test(s, args...)
	case "cd", "pushd":
		_, args = parseOptions(args, "")
		if dir := cmp.Or(strings.Join(args, ""), s.vars["HOME"]); sh.test(s, "-d", dir) == no {
			s.status = no
		} else {
			s.dir = imagefs.Abs(s.dir, dir)
		}
	case "set":
		s.setOptions(args)
	case "shift":
		if n, err := strconv.Atoi(cmp.Or(first, "1")); err != nil || !Known(strings.Join(s.args[:min(max(n, 0)+1, len(s.args))], "")) {
			s.args = []string{s.args[0], Unread}
		} else if n >= 0 && n < len(s.args) {
			s.args = append(s.args[:1:1], s.args[1+n:]...)
		}
	case "unset":
		for _, name := range args {
			if first != "-f" {
				delete(s.vars, name)
			}
		}
	case "read", "getopts":
		for _, name := range args {
			s.set(name, Unread)
		}
		s.status = maybe
	case "eval":
		if text := strings.Join(args, " "); Known(text) || !strings.HasPrefix(text, Unread) {
			return sh.source(s, text), true
		}
		s.open = true
	case ".", "source":
		return sh.include(s, first, args[min(1, len(args)):]), true
	case "exit", "return":
		s.status = maybe
		if first != "" && Known(first) {
			s.status = truthOf(first == "0")
		}
		switch {
		case name == "return":
			sh.returned, s = join(sh.returned, s), nil
		case sh.subshells == 0 && (s.failed || s.status == no):
			s.failed, s.status = true, yes
		default:
			sh.ended, s = join(sh.ended, s), nil
		}
	case "break":
		sh.broke, s = join(sh.broke, s), nil
	case "continue":
		sh.continued, s = join(sh.continued, s), nil
	default:
		return s, false
	}
	return s, true
}

func (s *state) setOptions(args []string) {
	for ; len(args) > 0; args = args[1:] {
		switch flag := args[0]; {
		case flag == "--":
			s.args = append(s.args[:1:1], args[1:]...)
			return
		case strings.IndexAny(flag, "-+") != 0:
			s.args = append(s.args[:1:1], args...)
			return
		case strings.HasSuffix(flag, "o") && len(args) > 1:
			args = args[1:]
			if args[0] == "allexport" {
				s.exportAll = flag[0] == '-'
			}
		case strings.Contains(flag, "a"):
			s.exportAll = flag[0] == '-'
		}
	}
}

// include runs another file in the same shell.
func (sh *shell) include(s *state, name string, args []string) *state {
	file := imagefs.Abs(s.dir, name)
	if venv, ok := strings.CutSuffix(file, "/bin/activate"); ok {
		s.vars["VIRTUAL_ENV"], s.vars["PATH"] = venv, venv+"/bin:"+s.vars["PATH"]
		s.exported["VIRTUAL_ENV"] = true
		return s
	}
	if sh.unaryTest(s, "-f", file) == no && Known(file) {
		s.status = no
		return s
	}
	if sh.unaryTest(s, "-f", file) != yes {
		s.open = true
		return s
	}
	data, _ := sh.fs.Head(file, maxScript+1)
	origin, inline := sh.origin, sh.inline
	defer func() { sh.origin, sh.inline = origin, inline }()
	sh.origin.Path, sh.inline = file, false
	if len(args) == 0 {
		args = nil // it sees those of the script
	}
	return sh.enter(s, args, func(s *state) *state { return sh.source(s, string(data)) })
}

// output returns what a command prints, for those that scripts use to find
// their own files and settings.
func (sh *shell) output(s *state, name string, args []string) (string, bool) {
	flags, operands := parseOptions(args, "")
	operand := strings.Join(operands, " ")
	switch {
	case name == "echo" && len(flags) == 0 && !strings.Contains(operand, `\`):
		return operand + "\n", true
	case name == "printf" && len(args) == 2 && (args[0] == "%s" || args[0] == `%s\n`):
		return args[1] + strings.Repeat("\n", strings.Count(args[0], `\n`)), true
	case name == "printf" && !flags.has("-v"), name == "echo":
		return Unread, true
	case !Known(operand + sh.stdin):
		return "", false
	case name == "pwd":
		return s.dir, true
	case name == "uname" && len(flags) == 0:
		return "Linux", true
	case name == "dirname":
		return path.Dir(operand), true
	case name == "basename" && len(operands) == 1:
		return path.Base(operand), true
	case name == "realpath", name == "readlink" && flags.has("-f", "-e"):
		return sh.fs.Real(imagefs.Abs(s.dir, operand)), true
	case name == "which", name == "type", name == "command":
		if launcherFor(operand) != nil {
			return operand, true
		}
		file, ok := sh.fs.First(sh.process(s, nil).candidates(operand)...)
		s.status = truthOf(ok)
		return file, true
	case name == "sed" && operand == `s,\\,/,g`: // in the shims of npm and pnpm
		return strings.ReplaceAll(sh.stdin, `\`, "/"), true
	case name == "xargs" && len(args) == 0 && !strings.ContainsAny(sh.stdin, `"'\`):
		return sh.stdin, true
	case name == "tr" && slices.Contains([]string{"[:upper:] [:lower:]", "A-Z a-z"}, operand):
		return strings.ToLower(sh.stdin), true
	case name == "cat" && len(args) == 1 && sh.stdout != nil:
		return sh.content(s, operand)
	case name == "grep" && len(args) >= 2 && len(args) <= 3 && args[0] == "-v" && args[1] == "^#":
		text, ok := sh.stdin, true
		if len(args) == 3 {
			text, ok = sh.content(s, args[2])
		}
		comment := func(line string) bool { return strings.HasPrefix(line, "#") }
		return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), comment), "\n"), ok
	}
	return "", false
}

func (sh *shell) content(s *state, name string) (string, bool) {
	if sh.unaryTest(s, "-f", name) != yes {
		return "", false
	}
	data, err := sh.fs.Head(imagefs.Abs(s.dir, name), maxValue+1)
	return string(data), err == nil
}
