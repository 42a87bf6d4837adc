package launch

import (
	"errors"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// maxValue bounds a variable or an argument list, which a loop can double.
const maxValue = 64 << 10

// unreadMark stands for Unread while words expand, which drops a NUL. Elements
// of an array are kept in one value, each after an elementMark.
const (
	unreadMark  = "\uf8f0"
	elementMark = "\uf8f1"
)

// shellVariables are set by a shell itself.
var shellVariables = strings.Fields("? $ ! - _ EUID FUNCNAME GROUPS HOSTNAME HOSTTYPE LINENO MACHTYPE OLDPWD OPTARG OPTIND OSTYPE " +
	"PIPESTATUS PPID RANDOM REPLY SECONDS SHELL SHLVL UID")

func (s *state) set(name, value string) {
	if len(value) > maxValue {
		value = Unread
	}
	s.vars[name] = value
	if s.exportAll {
		s.exported[name] = true
	}
}

// forget makes the variables unknown that some arithmetic may assign.
func (s *state) forget(arithmetic syntax.Node) {
	syntax.Walk(arithmetic, func(node syntax.Node) bool {
		if word, ok := node.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
			s.set(word.Lit(), Unread)
		}
		return true
	})
}

// environ shows a state to the expand package.
type environ struct{ *state }

func (e environ) Get(name string) expand.Variable {
	value, ok := e.vars[name]
	switch n, err := strconv.Atoi(name); {
	case name == "@" || name == "*":
		value, ok = strings.Join(append([]string{""}, e.args[1:]...), elementMark), true
		if value == "" {
			return expand.Variable{Set: true, Kind: expand.Indexed, List: []string{}}
		}
	case err == nil && !Known(strings.Join(e.args[:max(0, min(n, len(e.args)))], "")), name == "#" && !Known(strings.Join(e.args, "")):
		value, ok = Unread, true
	case err == nil && n >= 0 && n < len(e.args):
		value, ok = e.args[n], true
	case name == "#":
		value, ok = strconv.Itoa(len(e.args)-1), true
	case name == "PWD":
		value, ok = e.dir, true
	case name == "BASH_SOURCE" && !ok:
		value, ok = elementMark+e.args[0], true
	case name == "?" && e.status == yes:
		value, ok = "0", true
	case !ok && name != "IFS" && (e.open || strings.HasPrefix(name, "BASH") || slices.Contains(shellVariables, name)):
		value, ok = Unread, true
	}
	if !ok {
		e.missed[name] = true
		return expand.Variable{}
	}
	value = strings.ReplaceAll(value, Unread, unreadMark)
	if elements, ok := strings.CutPrefix(value, elementMark); ok {
		return expand.Variable{Set: true, Kind: expand.Indexed, List: strings.Split(elements, elementMark)}
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (environ) Each(func(string, expand.Variable) bool) {}

func (e environ) Set(name string, v expand.Variable) error {
	e.set(name, strings.ReplaceAll(v.String(), unreadMark, Unread))
	return nil
}

func (sh *shell) config(s *state) *expand.Config {
	return &expand.Config{
		Env: environ{s},
		CmdSubst: func(w io.Writer, subst *syntax.CmdSubst) error {
			stdout, last := sh.stdout, s.last
			sh.stdout = &strings.Builder{}
			sh.subshell(s, subst.Stmts...)
			text := sh.stdout.String()
			if s.status == maybe || len(text) > maxValue || len(subst.Stmts) == 1 && subst.Stmts[0].Cmd == nil {
				text = Unread
			}
			sh.stdout, s.last = stdout, last
			_, err := io.WriteString(w, strings.ReplaceAll(text, Unread, unreadMark))
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return unreadMark, nil },
		ReadDir2: func(dir string) ([]fs.DirEntry, error) {
			if sh.fs.TouchedBelow(dir) {
				sh.giveUp("lists a folder that it has changed")
			}
			if entries, ok := sh.fs.List(dir); ok {
				return entries, nil
			}
			return nil, fs.ErrNotExist
		},
	}
}

// computed reports whether a word works on text that is not known, or would
// take a shell long to expand.
func computed(s *state, word *syntax.Word) bool {
	found, parts := false, 0
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ArithmExp:
			s.forget(node)
			found = true
		case *syntax.Lit:
			found = found || strings.Contains(node.Value, "{") && (strings.Contains(node.Value, "..") || strings.Count(node.Value, "{") > 4)
		case *syntax.ParamExp:
			parts++
			if node.Param != nil && (node.Index != nil || node.Excl) {
				found = found || environ{s}.Get(node.Param.Value).Str == unreadMark
			}
			if node.Param != nil && (node.Length || node.Slice != nil || node.Repl != nil || node.Exp != nil) {
				value := environ{s}.Get(node.Param.Value).String()
				found = found || strings.Contains(value, unreadMark) || node.Repl != nil && len(value) > 1<<10
			}
		}
		return !found
	})
	return found || parts > 256
}

// fields expands words into arguments.
func (sh *shell) fields(s *state, words ...*syntax.Word) []string {
	var all []string
	size := 0
	for _, word := range words {
		fields, err := []string{Unread}, error(nil)
		if !computed(s, word) {
			fields, err = expand.Fields(sh.config(s), word)
		}
		if err != nil {
			fields = []string{recovered(s, err)}
		}
		for _, field := range fields {
			size += len(field) + 1
			if size > maxValue {
				return append(all, Unread)
			}
			all = append(all, strings.ReplaceAll(field, unreadMark, Unread))
		}
	}
	return all
}

// literal expands a word into one value.
func (sh *shell) literal(s *state, word *syntax.Word) string {
	if word == nil {
		return ""
	}
	if computed(s, word) {
		return Unread
	}
	value, err := expand.Literal(sh.config(s), word)
	if err != nil {
		return recovered(s, err)
	}
	return strings.ReplaceAll(value, unreadMark, Unread)
}

// recovered lets ${NAME:?} pass, since start-up is assumed to succeed.
func recovered(s *state, err error) string {
	if unset, ok := errors.AsType[expand.UnsetParameterError](err); ok && unset.Node.Param != nil {
		s.set(unset.Node.Param.Value, Unread)
		s.exported[unset.Node.Param.Value] = true
	}
	return Unread
}

func (sh *shell) match(s *state, text string, word *syntax.Word) truth {
	if word.Lit() == "*" {
		return yes
	}
	if !Known(text) || computed(s, word) {
		return maybe
	}
	glob, err := expand.Pattern(sh.config(s), word)
	if err != nil || strings.Contains(glob, unreadMark) {
		return maybe
	}
	expression, err := pattern.Regexp(glob, pattern.EntireString)
	if err != nil {
		return maybe
	}
	matched, err := regexp.MatchString(expression, text)
	if err != nil {
		return maybe
	}
	return truthOf(matched)
}

func (sh *shell) assign(s *state, assign *syntax.Assign) {
	name, value := assign.Name.Value, sh.literal(s, assign.Value)
	if assign.Array != nil {
		for _, element := range assign.Array.Elems {
			if element.Value == nil || element.Index != nil {
				value += elementMark + Unread
				continue
			}
			for _, field := range sh.fields(s, element.Value) {
				value += elementMark + field
			}
		}
		if value == "" && !assign.Append {
			delete(s.vars, name)
			return
		}
	}
	if assign.Append {
		value = s.vars[name] + value
	}
	if assign.Index != nil {
		value = Unread
	}
	s.set(name, value)
}

func (sh *shell) declare(s *state, cmd *syntax.DeclClause) {
	export := cmd.Variant.Value == "export"
	for _, arg := range cmd.Args {
		if arg.Name != nil {
			if !export && cmd.Variant.Value != "readonly" {
				sh.locals = append(sh.locals, arg)
			}
			if !arg.Naked {
				sh.assign(s, arg)
			}
			s.exported[arg.Name.Value] = s.exported[arg.Name.Value] || export
			continue
		}
		for _, field := range sh.fields(s, arg.Value) {
			switch name, value, assigned := strings.Cut(field, "="); {
			case !Known(name):
				s.open = true
			case strings.IndexAny(name, "-+") == 0 && strings.Trim(name, "-agrx") != "":
				sh.giveUp("gives a variable an attribute that is not understood")
			case strings.HasPrefix(name, "-"):
				export = export || strings.Contains(name, "x")
			default:
				s.exported[name] = s.exported[name] || export
				if assigned {
					s.set(name, value)
				}
			}
		}
	}
	s.status = yes
}
