package launch

import (
	"mvdan.cc/sh/v3/syntax"
)

// loop runs body for as long as next, which is given the number of the round,
// succeeds. Where that is in doubt, two rounds show what the loop may change.
func (sh *shell) loop(s *state, body []*syntax.Stmt, next func(*state, int) *state) *state {
	const maxRounds = 256
	broke, continued := sh.broke, sh.continued
	defer func() { sh.broke, sh.continued = broke, continued }()
	sh.broke = nil
	for round, doubts := 0, 0; s != nil && doubts < 2; round++ {
		var done *state
		s, done = split(next(s, round))
		sh.broke = join(sh.broke, done)
		if sh.broke != nil || round > maxRounds || len(sh.ran) > maxRounds {
			doubts++
		}
		sh.continued = nil
		s = sh.list(s, body)
		s = join(s, sh.continued)
	}
	return join(s, sh.broke).with(maybe)
}

func (sh *shell) whileClause(s *state, cmd *syntax.WhileClause) *state {
	return sh.loop(s, cmd.Do, func(s *state, round int) *state {
		if round > 0 && len(cmd.Cond) == 1 && endless(cmd.Cond[0]) {
			s.status = no // it only restarts or waits
			return s
		}
		s = sh.probe(s, cmd.Cond)
		if s != nil && cmd.Until {
			s.status = s.status.not()
		}
		return s
	})
}

func endless(condition *syntax.Stmt) bool {
	call, ok := condition.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 1 && (call.Args[0].Lit() == "true" || call.Args[0].Lit() == ":")
}

func (sh *shell) forClause(s *state, cmd *syntax.ForClause) *state {
	name, items := "_", []string{Unread}
	if iter, ok := cmd.Loop.(*syntax.WordIter); ok {
		name, items = iter.Name.Value, s.args[1:]
		if iter.InPos.IsValid() {
			items = sh.fields(s, iter.Items...)
		}
	} else {
		s.forget(cmd.Loop)
	}
	return sh.loop(s, cmd.Do, func(s *state, round int) *state {
		if s.status = truthOf(round < len(items)); s.status == yes {
			s.set(name, items[round])
			if !Known(items[round]) {
				s.status = maybe
			}
		}
		return s
	})
}

func (sh *shell) ifClause(s *state, cmd *syntax.IfClause) *state {
	if cmd == nil || s == nil {
		return s.with(yes)
	}
	if len(cmd.Cond) == 0 {
		return sh.list(s, cmd.Then)
	}
	then, otherwise := split(sh.probe(s, cmd.Cond))
	if otherwise == nil && then != nil && !then.failed {
		// A branch that only exits is a check that start-up is assumed to pass.
		before := then.clone()
		then = sh.list(then, cmd.Then)
		if then == nil || !then.failed || cmd.Else == nil {
			return then
		}
		before.failed = true
		return sh.ifClause(before, cmd.Else)
	}
	return join(sh.list(then, cmd.Then), sh.ifClause(otherwise, cmd.Else))
}

// probe runs a condition, whose programs are not the server.
func (sh *shell) probe(s *state, condition []*syntax.Stmt) *state {
	if s == nil {
		return nil
	}
	last := s.last
	if s = sh.list(s, condition); s != nil {
		s.last = last
	}
	return s
}

func (sh *shell) caseClause(s *state, cmd *syntax.CaseClause) *state {
	word := sh.literal(s, cmd.Word)
	var after *state
	for _, item := range cmd.Items {
		if s == nil {
			break
		}
		s.status = no
		for _, pattern := range item.Patterns {
			if match := sh.match(s, word, pattern); match != no && s.status != yes {
				s.status = match
			}
		}
		var matched *state
		matched, s = split(s)
		if matched != nil && item.Op != syntax.Break {
			return sh.giveUp("has a case that falls through")
		}
		after = join(after, sh.list(matched.with(yes), item.Stmts))
	}
	return join(after, s.with(yes))
}
