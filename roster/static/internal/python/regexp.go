package python

import (
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

const (
	// The engine backtracks, so a match that passes its time costs much of the budget.
	matchTimeout = 3 * time.Second // long, so that a busy machine gives the same answer
	maxPattern   = 10_000
	asciiFlag    = 256
)

var regexpFlags = map[int]regexp2.RegexOptions{
	2: regexp2.IgnoreCase, 8: regexp2.Multiline, 16: regexp2.Singleline, 64: regexp2.IgnorePatternWhitespace,
}

// The engine numbers named groups last, and reads these pieces in another way.
var regexpPiece = lazily(`(?s)\\.|\[\^?\]?(?:\\.|[^\]])*\]|\(\?P<\w+>|\(\?P=\w+\)|\(\??|\{,`)

type pattern struct {
	*regexp2.Regexp
	names []string // of the groups, from 0
}

// compile returns a pattern without a Regexp for one that is not understood.
func compile(source string, flags int, before, after string) pattern {
	names := []string{""}
	source = regexpPiece().ReplaceAllStringFunc(source, func(piece string) string {
		switch {
		case piece == `\Z`:
			return `\z`
		case piece == "{,":
			return "{0,"
		case piece[0] == '[':
			return "[" + strings.ReplaceAll(strings.ReplaceAll(piece[1:], `\[`, "["), "[", `\[`)
		case piece == "(" || strings.HasPrefix(piece, "(?P<"):
			names = append(names, strings.TrimSuffix(piece[min(len(piece), 4):], ">"))
			return "("
		case strings.HasPrefix(piece, "(?P="):
			for i, name := range names {
				if name == piece[4:len(piece)-1] {
					return `(?:\` + strconv.Itoa(i) + ")"
				}
			}
		}
		return piece
	})
	var options regexp2.RegexOptions
	for flag, option := range regexpFlags {
		if flags&flag != 0 {
			options |= option
		}
	}
	if before != "" {
		source = before + "(?:" + source + ")" + after
	}
	re, err := regexp2.Compile(source, options)
	if err != nil || len(re.GetGroupNumbers()) != len(names) {
		return pattern{}
	}
	re.MatchTimeout = matchTimeout
	return pattern{re, names}
}

// matchAll takes a pattern, a text, a number of matches, flags, and anchors to put
// around the pattern. It returns the names of the groups, and then their spans in
// each match.
func matchAll(a *args) any {
	source, text, count, flags := a.text(0), a.text(1), a.number(2), a.number(3)
	if a.wrong || len(source) > maxPattern || flags&asciiFlag != 0 && !isASCII(text) {
		return nil
	}
	key := [4]any{source, flags, a.text(4), a.text(5)}
	re, ok := a.r.patterns[key]
	if !ok {
		a.r.m.Spend(8 * len(source))
		re = compile(source, flags, a.text(4), a.text(5))
		a.r.patterns[key] = re
	}
	if re.Regexp == nil {
		return nil
	}
	matches := []any{re.names}
	match, err := re.FindStringMatch(text)
	for ; match != nil; match, err = re.FindNextMatch(match) {
		a.r.m.Spend(len(re.names) + len(text)/64)
		var spans []int
		for _, group := range match.Groups() {
			if len(group.Captures) == 0 {
				spans = append(spans, -1, -1)
			} else {
				spans = append(spans, group.Index, group.Index+group.Length)
			}
		}
		if matches = append(matches, spans); len(matches)-1 == count {
			break
		}
	}
	if err != nil {
		a.r.m.Spend(eval.MaxSteps)
		return nil
	}
	return matches
}
