// Package prose finds the sentences that say how many tools a server has, and
// rewrites them.
//
// Most numbers that stand before the word "tools" count something else: a
// category, a mode, a release or a rival. So a number is taken only where the
// words around it are known to mean the whole server.
package prose

import (
	"slices"
	"strings"
)

// A Bound says how a number relates to the true one.
type Bound int

// The bounds.
const (
	Exactly  Bound = iota
	AtLeast        // "70+"
	MoreThan       // "over 70"
)

// A Count is one statement of a number of tools.
type Count struct {
	N     int
	Bound Bound
	// MayBePart is set where the words would also fit one group of the tools.
	MayBePart bool
	// Start and End are the offsets of its words in the text.
	Start, End int
	// NumberStart and NumberEnd are those of its number.
	NumberStart, NumberEnd int
}

// A Setting is how likely a text is to speak of the whole server.
type Setting int

// The settings, from the least likely.
const (
	// Aside is about something narrower. Only a total counts.
	Aside Setting = iota
	// Body is anywhere in a page. "The server has 12 tools" counts.
	Body
	// Headline is a list of features or a heading. A leading "12 tools" counts.
	Headline
	// Introduction is the top of a page. "…with 12 tools" counts.
	Introduction
	// Summary is the server's own description. "…with 12 Jira tools" counts.
	Summary
)

// Counts returns what text says of the number of the server's tools. The words
// of title name the server, so "12 Acme tools" can be all of Acme's.
func Counts(text string, setting Setting, title string) []Count {
	if !strings.Contains(strings.ToLower(text), "tool") {
		return nil
	}
	r := reader{setting: setting, title: title}
	var counts []Count
	for sentence := range sentences(text) {
		if p, ok := mainPhrase(sentence); ok && r.meansAll(p) {
			p.MayBePart = !p.isTotal() && (len(p.before) == 0 || len(p.after) > 0 && purposes[p.after[0].lower])
			counts = append(counts, p.Count)
		}
		const longestSubject = 4
		subject := sentence[:min(len(sentence), longestSubject)]
		r.itIsServer = slices.ContainsFunc(subject, func(w word) bool { return w.lower == "server" }) && !hedges.anyOf(subject) ||
			r.itIsServer && startsWith(sentence, "it")
	}
	// "Has 5 tools for notes. Has 3 tools for sharing."
	if slices.ContainsFunc(counts, func(c Count) bool { return c.N != counts[0].N }) {
		return slices.DeleteFunc(counts, func(c Count) bool { return c.MayBePart })
	}
	return counts
}

// A phrase is a number, its adjectives and the word "tools", in its sentence.
type phrase struct {
	Count
	before, adjectives, after []word
	// spelled is set for "one" and "a single", which are seldom counts.
	spelled bool
}

// mainPhrase returns a sentence's one count. Several are parts of a whole,
// unless one is a total, or the rest break the first down.
func mainPhrase(sentence []word) (phrase, bool) {
	var found []phrase
	for i, w := range sentence {
		if w.lower == "tools" || w.lower == "tool" {
			if p, ok := phraseAt(sentence, i); ok {
				found = append(found, p)
			}
		}
	}
	if total := slices.IndexFunc(found, phrase.isTotal); total >= 0 {
		return found[total], true
	}
	switch len(found) {
	case 0:
		return phrase{}, false
	case 1:
		return found[0], true
	}
	between := found[0].after[:len(found[0].after)-len(found[1].after)]
	return found[0], breakdowns.anyOf(between)
}

// phraseAt reads backwards from the word "tools".
func phraseAt(sentence []word, noun int) (phrase, bool) {
	const mostAdjectives = 4
	for i := noun - 1; i >= max(0, noun-1-mostAdjectives); i-- {
		n, first, ok := numberAt(sentence, i)
		if !ok {
			if w := sentence[i]; !w.isWord() && w.lower != "," && w.lower != "+" || functionWords[w.lower] || verbs[w.lower] {
				break
			}
			continue
		}
		p := phrase{
			Count:  Count{N: n, Start: sentence[first].start, End: sentence[noun].end(), NumberStart: sentence[first].start, NumberEnd: sentence[i].end()},
			before: sentence[:first], adjectives: sentence[i+1 : noun], after: sentence[noun+1:],
			spelled: n == 1 && sentence[i].lower != "1",
		}
		p.readBound()
		singular := sentence[noun].lower == "tool"
		return p, (n == 1 || !singular) && (len(p.adjectives) == 0 || p.adjectives[0].isWord())
	}
	return phrase{}, false
}

// readBound takes the words that make a lower bound out of the phrase.
func (p *phrase) readBound() {
	if len(p.adjectives) > 0 && (p.adjectives[0].lower == "+" || p.adjectives[0].lower == "plus") {
		p.Bound, p.adjectives = AtLeast, p.adjectives[1:]
	}
	if startsWith(p.after, "or", "more") || startsWith(p.after, "and", "more") || startsWith(p.after, "and", "counting") {
		p.Bound = AtLeast
	}
	for _, form := range boundWords {
		if at := len(p.before) - len(form.words); at >= 0 && startsWith(p.before[at:], form.words...) {
			if p.Bound == Exactly {
				p.Bound = form.bound
			}
			p.Start, p.before = p.before[at].start, p.before[:at]
			return
		}
	}
}

var boundWords = []struct {
	words []string
	bound Bound
}{
	{[]string{"over"}, MoreThan},
	{[]string{"more", "than"}, MoreThan},
	{[]string{"at", "least"}, AtLeast},
	{[]string{"exactly"}, Exactly},
	{[]string{"just"}, Exactly},
}

func (p phrase) isTotal() bool {
	return endsWith(p.before, "total", "of") || endsWith(p.before, "total", ":") || endsWith(p.before, "in", "total", ",") ||
		startsWith(p.after, "total") || startsWith(p.after, "in", "total") || startsWith(p.after, "in", "all", ".") ||
		len(p.adjectives) > 0 && p.adjectives[0].lower == "total"
}

type reader struct {
	setting Setting
	title   string
	// itIsServer says that the last sentence was about the server.
	itIsServer bool
}

// meansAll reports whether the phrase counts every tool of the server.
func (r reader) meansAll(p phrase) bool {
	narrowed := slices.ContainsFunc(p.adjectives, func(w word) bool { return narrowing[w.lower] || w.isPlural() && !r.names(w) })
	if narrowed || hedges.anyOf(p.before) || slices.ContainsFunc(p.before, word.isVersion) || qualified(p.after) {
		return false
	}
	lead := p.before
	for len(lead) > 0 && fillers[lead[len(lead)-1].lower] {
		lead = lead[:len(lead)-1]
	}
	last := word{}
	if len(lead) > 0 {
		last = lead[len(lead)-1]
	}
	// "26 browser tools" may be all that a server has, or one group of them.
	general := !slices.ContainsFunc(p.adjectives, func(w word) bool { return w.isWord() && !praise[w.lower] && !r.names(w) })
	switch {
	case last.isWord() && !verbs[last.lower] && !links[last.lower], approximations[last.lower]:
		return false // "Route 53 tools", "about 50 tools"
	case p.isTotal():
		return r.setting > Aside || !slices.ContainsFunc(p.before, func(w word) bool { return w.isWord() && w.lower != "total" })
	case r.setting == Aside:
		return false
	case verbs[last.lower] && r.isServer(lead[:len(lead)-1]):
		return true
	case p.spelled:
		return false
	case r.setting == Summary:
		return general || p.N > 2
	case !general:
		return false
	case r.setting == Introduction, slices.ContainsFunc(p.adjectives, func(w word) bool { return w.lower == "mcp" }):
		return true
	case endsWith(p.before, "all"):
		return p.N >= 10 // "all three tools" are those just named
	}
	// "…through twelve tools" needs the server in the same sentence.
	return r.setting == Headline && (len(p.before) == 0 || links[last.lower] && last.lower != "and" && r.mentionsServer(lead))
}

// qualified reports whether the words after a count take it back or add to it.
func qualified(after []word) bool {
	if len(after) > 0 && after[0].lower == "+" {
		return true
	}
	depth := 0
	for i, w := range after {
		switch {
		case w.lower == "(":
			depth++
		case w.lower == ")":
			depth--
		case breakdowns[w.lower] && depth == 0, w.lower == "including":
			return false
		case i == 0 && qualifiersNext[w.lower], depth == 0 && qualifiers[w.lower]:
			return true
		}
	}
	return false
}

// isServer reports whether the subject of a verb is the server.
func (r reader) isServer(subject []word) bool {
	subject = slices.DeleteFunc(slices.Clone(subject), func(w word) bool { return adverbs[w.lower] || !w.isWord() })
	if len(subject) == 0 {
		return r.setting >= Headline
	}
	head := subject[len(subject)-1]
	if relatives[head.lower] {
		return r.setting >= Introduction || r.mentionsServer(subject)
	}
	return serverWords[head.lower] || r.names(head) || r.setting == Summary || head.lower == "it" && (r.setting >= Headline || r.itIsServer)
}

func (r reader) mentionsServer(words []word) bool {
	return slices.ContainsFunc(words, func(w word) bool { return serverWords[w.lower] })
}

// names reports whether the word is in the server's title.
func (r reader) names(w word) bool {
	const longestTitle = 200
	known := Words(r.title[:min(len(r.title), longestTitle)])
	return w.isWord() && !functionWords[w.lower] &&
		!slices.ContainsFunc(Words(w.lower), func(part string) bool { return !slices.Contains(known, part) })
}
