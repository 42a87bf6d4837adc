package launch

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rollcall/rollcall/roster"
)

// maxScript also bounds how deep the parser recurses.
const maxScript = 128 << 10

// A truth is the outcome of a command or test.
type truth uint8

const (
	maybe truth = iota
	yes
	no
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) not() truth { return [...]truth{maybe: maybe, yes: no, no: yes}[t] }

// A state is a shell's variables at one point of a script. A nil state is a
// point that is not reached.
type state struct {
	vars      map[string]string
	exported  map[string]bool
	missed    map[string]bool // the unset variables that any branch asked for
	open      bool            // unknown variables may be set
	exportAll bool
	args      []string // from $0
	dir       string
	status    truth
	// failed is set after an exit with an error. The script is followed past it,
	// since a missing credential does not change which server would start.
	failed bool
	// last holds the latest program run, or each that may be.
	last []*command
}

func (s *state) clone() *state {
	c := *s
	c.vars, c.exported = maps.Clone(s.vars), maps.Clone(s.exported)
	return &c
}

// with sets the status of a state, which may be nil.
func (s *state) with(status truth) *state {
	if s != nil {
		s.status = status
	}
	return s
}

// needed returns the variables that may have to be set for the checks to pass.
func (s *state) needed() map[string]bool {
	if s == nil || !s.failed {
		return nil
	}
	return s.missed
}

// join returns the state after one of two branches.
func join(a, b *state) *state {
	switch {
	case a == nil || b != nil && a.failed && !b.failed:
		return b
	case b == nil || b.failed && !a.failed:
		return a
	}
	a.vars, a.args, a.open = commonEnv(a.vars, b.vars), commonArgs(a.args, b.args), a.open || b.open
	maps.Copy(a.exported, b.exported)
	if a.dir != b.dir {
		a.dir = "/" + Unread
	}
	if a.status != b.status {
		a.status = maybe
	}
	for _, c := range b.last {
		if !slices.Contains(a.last, c) {
			a.last = append(slices.Clip(a.last), c)
		}
	}
	return a
}

// A shell follows one script, with all its branches that cannot be decided.
type shell struct {
	*resolver
	origin    roster.Source
	inline    bool // the script is not a file of its own, so it has no lines
	functions map[string]*syntax.Stmt
	locals    []*syntax.Assign // of the running function
	subshells int              // that are running
	// These collect the states that jumped.
	ended, returned, broke, continued *state
	ran, background                   []*command
	stdin                             string
	stdout                            *strings.Builder // nil unless it is captured
}

func (r *resolver) shell(c command) *Plan {
	args, inline := c.argv[1:], false
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		flag := args[0]
		args = args[1:]
		if !strings.HasPrefix(flag, "--") {
			inline = inline || strings.Contains(flag, "c")
			if strings.HasSuffix(flag, "o") && len(args) > 0 {
				args = args[1:]
			}
		}
	}
	if len(args) == 0 {
		return c.stop(Unknown, "the image starts a shell without a program")
	}
	sh := &shell{resolver: r, origin: c.origin, inline: inline, functions: map[string]*syntax.Stmt{}}
	text := args[0]
	if inline {
		args = args[1:]
		if len(args) == 0 {
			args = []string{"sh"}
		}
	} else {
		file, _ := r.fs.First(append([]string{c.abs(args[0])}, c.candidates(args[0])...)...)
		data, err := r.fs.Head(file, maxScript+1)
		if err != nil {
			return c.stop(Unknown, "the script %s is not in the image", args[0])
		}
		text, sh.origin = string(data), roster.Source{Path: file}
	}
	s := &state{vars: maps.Clone(c.env), exported: map[string]bool{}, missed: map[string]bool{}, open: c.envOpen, args: args, dir: c.dir, status: yes}
	for name := range c.env {
		s.exported[name] = true
	}
	s = sh.source(s, text)
	return sh.outcome(c, join(s, join(sh.ended, sh.returned)))
}

// outcome returns the plan of the last program that a script runs.
func (sh *shell) outcome(c command, end *state) *Plan {
	c.origin = sh.origin
	var last []*command
	if end != nil {
		last = end.last
	}
	if len(last) == 0 && len(sh.background) > 0 {
		last = sh.background[len(sh.background)-1:]
	}
	var p *Plan
	for _, server := range last {
		server.project = c.project
		for name := range end.needed() {
			if _, set := server.env[name]; !set {
				*server = server.with(name, Unread)
			}
		}
		if next := sh.resolve(*server); p == nil {
			p = next
		} else {
			p = either(*server, p, next)
		}
	}
	if p == nil {
		p = c.stop(Unknown, "the start-up script starts no server")
	}
	if end != nil && end.failed {
		p.Assumptions = []string{"the checks of the start-up script pass"}
	}
	for _, other := range sh.ran {
		switch name := path.Base(other.argv[0]); {
		case slices.Contains(last, other):
		case installs(other.argv) && p.Kind == Unknown:
			return other.download("code with " + name)
		case installs(other.argv):
			p.Gaps = append(p.Gaps, other.gap("%s installs code at start-up, which may replace what the image holds", name))
		case slices.Contains(sh.background, other) && launcherFor(name) != nil:
			p.Gaps = append(p.Gaps, other.gap("%s starts in the background, and may be another server", name))
		default:
			p.Gaps = append(p.Gaps, other.gap("%s runs before the server, and may change what that reads", name))
		}
	}
	return p
}

// installs reports whether a command fetches code.
func installs(argv []string) bool {
	if len(argv) > 2 && argv[1] == "-m" {
		argv = argv[2:]
	}
	managers := []string{"npm", "pnpm", "yarn", "bun", "pip", "pip3", "pipx", "uv", "poetry", "git"}
	verbs := []string{"install", "i", "add", "update", "upgrade", "clone", "pull"}
	return slices.Contains(managers, path.Base(argv[0])) &&
		slices.ContainsFunc(argv[1:min(3, len(argv))], func(arg string) bool { return slices.Contains(verbs, arg) })
}

// giveUp records why a script cannot be followed further.
func (sh *shell) giveUp(reason string) *state {
	if len(sh.gaps) == 0 {
		sh.gaps = append(sh.gaps, command{origin: sh.origin}.gap("the start-up script %s", reason))
	}
	return nil
}

func (sh *shell) source(s *state, text string) *state {
	if len(text) > maxScript {
		return sh.giveUp("is larger than 128 KiB")
	}
	// The parser drops a NUL, so an expansion that is never known takes its place.
	script := strings.NewReader(strings.ReplaceAll(text, Unread, "$$"))
	// What follows an exec need not be shell: installers put Python there.
	var list []*syntax.Stmt
	broken := false
	for stmt, err := range syntax.NewParser().StmtsSeq(script) {
		broken = broken || err != nil
		if !broken {
			list = append(list, stmt)
		}
	}
	s = sh.list(s, list)
	if s != nil && broken {
		return sh.giveUp("cannot be parsed")
	}
	return s
}

func (sh *shell) list(s *state, list []*syntax.Stmt) *state {
	for _, stmt := range list {
		s = sh.stmt(s, stmt)
	}
	return s
}

func (sh *shell) stmt(s *state, stmt *syntax.Stmt) *state {
	if s == nil {
		return nil
	}
	sh.depth++
	defer func() { sh.depth-- }()
	sh.steps++
	if sh.steps > maxSteps || sh.depth > 4*maxDepth {
		return sh.giveUp("is too deeply nested or too long to follow")
	}
	if !sh.inline {
		sh.origin.Line = int(stmt.Pos().Line())
	}
	for _, redirect := range stmt.Redirs {
		sh.redirect(s, redirect)
	}
	if stmt.Background {
		ran, ended := len(sh.ran), sh.ended
		sh.ended = nil
		sh.command(s.clone(), stmt.Cmd)
		sh.background, sh.ended = append(sh.background, sh.ran[ran:]...), ended
		return s
	}
	if len(stmt.Redirs) > 0 && sh.stdout != nil {
		stdout, stdin := sh.stdout, sh.stdin
		defer func() { sh.stdout, sh.stdin = stdout, stdin }()
		for _, redirect := range stmt.Redirs {
			if redirect.N == nil && redirect.Op != syntax.RdrIn {
				sh.stdout = nil
			}
			sh.stdin = Unread
		}
	}
	s = sh.command(s, stmt.Cmd)
	if s != nil && stmt.Negated {
		s.status = s.status.not()
	}
	return s
}

// split returns the states in which the last command succeeded and failed.
func split(s *state) (succeeded, failed *state) {
	switch {
	case s == nil || s.status == yes:
		return s, nil
	case s.status == no:
		return nil, s
	}
	succeeded, failed = s.clone(), s
	succeeded.status, failed.status = yes, no
	return succeeded, failed
}

func (sh *shell) command(s *state, cmd syntax.Command) *state {
	switch cmd := cmd.(type) {
	case *syntax.CallExpr:
		return sh.call(s, cmd)
	case *syntax.Block:
		return sh.list(s, cmd.Stmts)
	case *syntax.Subshell:
		return sh.subshell(s, cmd.Stmts...)
	case *syntax.BinaryCmd:
		return sh.binary(s, cmd)
	case *syntax.IfClause:
		return sh.ifClause(s, cmd)
	case *syntax.CaseClause:
		return sh.caseClause(s, cmd)
	case *syntax.WhileClause:
		return sh.whileClause(s, cmd)
	case *syntax.ForClause:
		return sh.forClause(s, cmd)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			sh.functions[cmd.Name.Value] = cmd.Body
		}
	case *syntax.DeclClause:
		sh.declare(s, cmd)
	case *syntax.TestClause:
		s.status = sh.condition(s, cmd.X)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return sh.stmt(s, cmd.Stmt)
		}
	case nil: // it only redirects
	default:
		s.forget(cmd)
		s.status = maybe
	}
	return s
}

func (sh *shell) subshell(s *state, list ...*syntax.Stmt) *state {
	ended := sh.ended
	sh.ended = nil
	sh.subshells++
	if end := join(sh.list(s.clone(), list), sh.ended); end != nil {
		s.status, s.last = end.status, end.last
	}
	sh.subshells--
	sh.ended = ended
	return s
}

func (sh *shell) binary(s *state, cmd *syntax.BinaryCmd) *state {
	if cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt {
		proceed, skip := split(sh.stmt(s, cmd.X))
		if cmd.Op == syntax.OrStmt {
			proceed, skip = skip, proceed
		} else if skip != nil && proceed != nil {
			skip.last = nil // start-up succeeds, so what ran before is not the server
		}
		return join(sh.stmt(proceed, cmd.Y), skip)
	}
	stdin, stdout := sh.stdin, sh.stdout
	sh.stdout = &strings.Builder{}
	s = sh.subshell(s, cmd.X)
	sh.stdin, sh.stdout = sh.stdout.String(), stdout
	first := s.status
	if s = sh.subshell(s, cmd.Y); first == no && s.status == yes {
		s.status = maybe // it depends on pipefail
	}
	sh.stdin = stdin
	return s
}
