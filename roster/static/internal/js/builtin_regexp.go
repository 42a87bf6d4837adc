package js

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

const (
	// Go's own engine lacks look-around and back references. This one backtracks,
	// so a match has a time limit, and one that passes it costs much of the budget.
	matchTimeout = 500 * time.Millisecond
	timeoutCost  = eval.MaxSteps / 4
	maxMatching  = 10 * time.Second // in one run, after which each match costs as much
	maxPattern   = 100_000
	compileCost  = 8 // for each byte
)

// A pattern is the Host of a RegExp. It is compiled on first use.
type pattern struct {
	source, flags string
	compiled      *regexp2.Regexp
	broken        bool
	names         []string // of the groups by number, from 1; empty if unnamed
}

func (p *pattern) has(flag string) bool { return strings.Contains(p.flags, flag) }

func (r *runtime) compiles(p *pattern) bool {
	if p.compiled != nil || p.broken {
		return !p.broken
	}
	r.m.Spend(compileCost * len(p.source))
	options := regexp2.RegexOptions(regexp2.ECMAScript)
	for flag, option := range map[string]regexp2.RegexOptions{"i": regexp2.IgnoreCase, "m": regexp2.Multiline, "s": regexp2.Singleline, "u": regexp2.Unicode} {
		if p.has(flag) {
			options |= option
		}
	}
	var err error
	if p.broken = len(p.source) > maxPattern || strings.Count(p.source, "(") > maxPattern/100; !p.broken {
		if p.compiled, err = regexp2.Compile(p.numberGroups(), options); err == nil {
			p.compiled.MatchTimeout = matchTimeout
		}
	}
	p.broken = p.broken || err != nil
	return !p.broken
}

// numberGroups strips the names of groups, since the engine would number those
// after the rest.
func (p *pattern) numberGroups() string {
	var out strings.Builder
	inClass := false
	for s := p.source; s != ""; {
		n := 1
		switch {
		case strings.HasPrefix(s, `\k<`):
			if name, rest, _ := strings.Cut(s[3:], ">"); slices.Contains(p.names, name) {
				s = `(?:\` + strconv.Itoa(slices.Index(p.names, name)+1) + ")" + rest
			}
			n = 2
		case s[0] == '\\':
			n = min(2, len(s))
		case s[0] == '[' || s[0] == ']':
			inClass = s[0] == '['
		case inClass || s[0] != '(':
		case !strings.HasPrefix(s, "(?"):
			p.names = append(p.names, "")
		case strings.HasPrefix(s, "(?<") && !strings.HasPrefix(s, "(?<=") && !strings.HasPrefix(s, "(?<!"):
			name, rest, _ := strings.Cut(s[3:], ">")
			p.names, s = append(p.names, name), "("+rest
		}
		out.WriteString(s[:n])
		s = s[n:]
	}
	return out.String()
}

// A match has byte offsets. Its first group is all of it.
type match struct {
	start, end int
	groups     []value
}

// matches returns up to limit matches from a byte offset on, or all for -1. It
// reports false if it cannot tell.
func (r *runtime) matches(p *pattern, s string, from, limit int) ([]match, bool) {
	if !r.compiles(p) {
		return nil, false
	}
	if r.matching > maxMatching {
		r.m.Spend(timeoutCost)
	}
	defer func(started time.Time) { r.matching += time.Since(started) }(time.Now())
	r.m.Spend(10 + len(s)/8)
	offsets, runes, first := make([]int, 0, len(s)+1), make([]rune, 0, len(s)), 0
	for offset, c := range s {
		offsets, runes = append(offsets, offset), append(runes, c)
		if offset < from {
			first++
		}
	}
	offsets = append(offsets, len(s))
	var all []match
	found, err := p.compiled.FindRunesMatchStartingAt(runes, first)
	for ; err == nil && found != nil && (!p.has("y") || found.Index == first); found, err = p.compiled.FindNextMatch(found) {
		r.m.Spend(10 + 4*len(p.names))
		first = found.Index + found.Length
		one := match{start: offsets[found.Index], end: offsets[first]}
		for _, g := range found.Groups() {
			one.groups = append(one.groups, undefined)
			if len(g.Captures) > 0 {
				one.groups[len(one.groups)-1] = s[offsets[g.Index]:offsets[g.Index+g.Length]]
			}
		}
		if all = append(all, one); len(all) == limit {
			break
		}
	}
	if err != nil {
		r.m.Spend(timeoutCost)
	}
	return all, err == nil
}

// occurrences is like matches for a RegExp or a string to look for.
func (r *runtime) occurrences(what value, s string, all bool) ([]match, *pattern, bool) {
	limit := 1
	p, isPattern := hostOf[*pattern](what)
	if all || isPattern && p.has("g") {
		limit = -1
	}
	if isPattern {
		found, ok := r.matches(p, s, 0, limit)
		return found, p, ok
	}
	part := r.known(what)
	var found []match
	for at := 0; at <= len(s) && len(found) != limit; {
		i := r.scan(s[at:], part)
		if r.m.Spend(16); i < 0 {
			break
		}
		found = append(found, match{at + i, at + i + len(part), []value{part}})
		at += i + len(part)
		if part == "" {
			at += max(len(r.text(s[at:min(at+4, len(s))]).slice(0, min(1, len(s)-at))), 1)
		}
	}
	return found, &pattern{}, true
}

func (r *runtime) newRegExp(source, flags string) value {
	key := [2]string{source, flags}
	if r.patterns[key] == nil {
		r.patterns[key] = &pattern{source: source, flags: string(slices.Sorted(slices.Values([]byte(flags[:min(len(flags), len("dgimsuvy"))]))))}
	}
	o := r.m.NewObject(r.protos.regexp)
	o.Host = r.patterns[key]
	return o
}

func (r *runtime) namedGroups(p *pattern, found match) value {
	groups := undefined
	for i, name := range p.names {
		if name != "" && i+1 < len(found.groups) {
			if groups == undefined {
				groups = r.newObject()
			}
			eval.Fields(groups).Put(name, found.groups[i+1])
		}
	}
	return groups
}

func (r *runtime) matchResult(p *pattern, s string, found match) value {
	l := r.m.ListOf(found.groups...)
	l.Put("index", number(r.text(s).index(found.start)))
	l.Put("input", s)
	l.Put("groups", r.namedGroups(p, found))
	return l
}

func (r *runtime) unmatchable() value {
	return r.m.NewUnknown("a regular expression that could not be run")
}

func (r *runtime) exec(args []value) value {
	p, ok := hostOf[*pattern](args[0])
	if !ok {
		return r.unmatchable()
	}
	t, from, stateful := r.text(r.known(args[1])), value(0.0), p.has("g") || p.has("y")
	if stateful {
		if from = r.get(args[0], "lastIndex"); eval.Vague(from) {
			return r.m.Derive(eval.Any, from)
		}
	}
	found, ok := r.matches(p, t.s, t.offset(max(r.toInt(from, 0), 0)), 1)
	if !ok {
		return r.unmatchable()
	}
	result, next := null, 0
	if len(found) > 0 && r.toInt(from, 0) <= t.len() {
		result, next = r.matchResult(p, t.s, found[0]), t.index(found[0].end)
	}
	if stateful {
		r.define(eval.Fields(args[0]), "lastIndex", number(next), true)
	}
	return result
}

func (r *runtime) installRegExp() {
	m, proto := r.m, r.protos.regexp
	construct := r.pure(eval.Composite, func(args []value) value {
		source, flags := r.known(args[0]), ""
		if p, ok := hostOf[*pattern](args[0]); ok {
			source, flags = p.source, p.flags
		}
		if args[1] != undefined {
			flags = r.known(args[1])
		}
		made := r.newRegExp(source, flags)
		if p, _ := hostOf[*pattern](made); r.trying() && !r.compiles(p) {
			r.mayThrow(r.system("a regular expression that may be invalid"))
		}
		return made
	})
	r.unread(&r.constructor("RegExp", proto, construct).Object, "$1 $2 $3 escape")
	r.define(proto, "lastIndex", 0.0, true)
	r.define(proto, r.symbol("toStringTag"), "RegExp", true)
	property := func(get func(p *pattern) value) func(*eval.Call) value {
		return func(c *eval.Call) value {
			if p, ok := hostOf[*pattern](c.This); ok {
				return get(p)
			}
			return undefined
		}
	}
	r.getter(proto, "source", property(func(p *pattern) value { return p.source }))
	r.getter(proto, "flags", property(func(p *pattern) value { return p.flags }))
	for name, flag := range map[string]string{"global": "g", "ignoreCase": "i", "multiline": "m", "dotAll": "s", "unicode": "u", "sticky": "y"} {
		r.getter(proto, name, property(func(p *pattern) value { return p.has(flag) }))
	}
	r.methods(proto, natives{
		"toString": property(func(p *pattern) value { return "/" + p.source + "/" + p.flags }),
		"exec":     r.pureMethod(eval.Any, r.exec),
		"test":     r.pureMethod(eval.Boolean, func(args []value) value { return m.Bool(m.Truth(r.exec(args))) }),
	})
	searching := func(t eval.Type, all bool, f func(s string, p *pattern, found []match, arg value) value) func(*eval.Call) value {
		return r.pureMethod(t, func(args []value) value {
			s := r.known(args[0])
			if found, p, ok := r.occurrences(args[1], s, all); ok {
				return f(s, p, found, args[2])
			}
			return r.unmatchable()
		})
	}
	split := searching(eval.Sequence, true, r.split)
	byPattern := func(call func(*eval.Call) value) func(*eval.Call) value {
		return func(c *eval.Call) value {
			return call(&eval.Call{This: c.This, Args: []value{construct(&eval.Call{Args: []value{c.Arg(0)}})}})
		}
	}
	r.methods(r.protos.string, natives{
		"replace": searching(eval.String, false, r.replace), "replaceAll": searching(eval.String, true, r.replace),
		"split": func(c *eval.Call) value {
			if len(c.Items()) == 0 {
				return m.ListOf(c.This)
			}
			return split(c)
		},
		"search": byPattern(searching(eval.Number, false, func(s string, _ *pattern, found []match, _ value) value {
			if len(found) == 0 {
				return -1.0
			}
			return number(r.text(s).index(found[0].start))
		})),
		"match": byPattern(searching(eval.Any, false, func(s string, p *pattern, found []match, _ value) value {
			if len(found) == 0 {
				return null
			} else if !p.has("g") {
				return r.matchResult(p, s, found[0])
			}
			l := m.NewList(nil)
			for _, one := range found {
				m.Append(l, eval.Item{Value: one.groups[0]})
			}
			return l
		})),
		"matchAll": byPattern(searching(eval.Sequence, true, func(s string, p *pattern, found []match, _ value) value {
			l := m.NewList(nil)
			for _, one := range found {
				m.Append(l, eval.Item{Value: r.matchResult(p, s, one)})
			}
			return m.Send(l, "values")
		})),
	})
}

func (r *runtime) split(s string, _ *pattern, found []match, limit value) value {
	var pieces []value
	at := 0
	for _, one := range found {
		if one.end > at && one.start < len(s) {
			pieces = append(append(pieces, s[at:one.start]), one.groups[1:]...)
			at = one.end
		}
	}
	if s != "" || len(found) == 0 {
		pieces = append(pieces, s[at:])
	}
	if n := r.toInt(limit, -1); n >= 0 && n < len(pieces) {
		pieces = pieces[:n]
	}
	return r.m.ListOf(pieces...)
}

func (r *runtime) replace(s string, p *pattern, found []match, with value) value {
	var pieces []value
	at := 0
	for _, one := range found {
		if _, ok := with.(*eval.Func); ok {
			args := append(one.groups, number(r.text(s).index(one.start)), s)
			if groups := r.namedGroups(p, one); groups != undefined {
				args = append(args, groups)
			}
			pieces = append(pieces, s[at:one.start], r.m.Text(r.m.Invoke(with, args...)))
		} else {
			pieces = append(append(pieces, s[at:one.start]), r.expand(r.known(with), s, p, one)...)
		}
		at = one.end
	}
	return r.joinTexts(append(pieces, s[at:]))
}

// expand returns the pieces of a replacement that may hold $1 and the like.
func (r *runtime) expand(template, s string, p *pattern, one match) (pieces []value) {
	for {
		plain, rest, _ := strings.Cut(template, "$")
		if r.m.Spend(1); rest == "" {
			return append(pieces, template)
		}
		piece, ok := map[byte]value{'$': "$", '&': one.groups[0], '`': s[:one.start], '\'': s[one.end:]}[rest[0]]
		size := 1
		for digits := min(2, len(rest)); !ok && digits > 0; digits-- {
			if n, err := strconv.ParseUint(rest[:digits], 10, 8); err == nil && n > 0 && int(n) < len(one.groups) {
				piece, size, ok = one.groups[n], digits, true
			}
		}
		if name, _, closed := strings.Cut(rest[1:], ">"); !ok && rest[0] == '<' && closed && len(p.names) > 0 {
			piece, size, ok = r.m.Member(r.namedGroups(p, one), name), len(name)+2, true
		}
		if !ok {
			piece, size = "$", 0
		} else if piece == undefined {
			piece = ""
		}
		pieces, template = append(pieces, plain, piece), rest[size:]
	}
}
