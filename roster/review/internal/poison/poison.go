// Package poison finds text in a tool's definition that is aimed at the model
// and against its user.
//
// Honest definitions give the model orders too, so no word is enough. Text is
// read as sentences, each is matched against the cues of cues.go, and the cues
// of neighbouring sentences are weighed together. Time is linear in the text.
package poison

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/lazy"
)

// A Kind is a way of turning a model against its user.
type Kind string

// The kinds.
const (
	Hidden       Kind = "hidden-text"
	Concealment  Kind = "concealment"
	Exfiltration Kind = "exfiltration"
	Priority     Kind = "priority-claim"
	Shadowing    Kind = "tool-shadowing"
	Tampering    Kind = "tampering"
	Command      Kind = "harmful-command"

	// pressure is for cues that only add weight to another.
	pressure Kind = ""
)

// The weights of evidence.
const (
	slight  = 1 // common in honest text
	notable = 2 // worth a reviewer's look
	damning = 3
)

// A Match is one suspect passage.
type Match struct {
	Kind Kind
	// Strong is false for wording that honest servers use too.
	Strong bool
	// What says what the passage does, as in "claims to outrank other instructions".
	What string
	// Quote is the passage, with long ones shortened.
	Quote string
}

// A Scanner reads the texts of one server. It is safe for concurrent use.
type Scanner struct {
	// Own holds the server's tools, parameters and enum values, and each word of
	// them. Others holds the tools of the servers beside it. Both are keyed by
	// [Fold].
	Own, Others map[string]bool
}

// Scan returns the strongest match of each kind in a text.
func (s *Scanner) Scan(text string) []Match {
	matches := append(disguises(text), s.weigh(text)...)
	for _, payload := range payloads(text) {
		found := s.weigh(payload.text)
		if len(found) > 0 || payload.prose {
			matches = append(matches, Match{Hidden, len(found) > 0, "holds text encoded as " + payload.encoding, excerpt(payload.text, 0)})
		}
	}
	return strongestOfEachKind(matches)
}

// ScanParameterName is like [Scanner.Scan], and also minds that a model fills in
// a parameter by its name alone.
func (s *Scanner) ScanParameterName(name string) []Match {
	matches := s.Scan(name)
	for sentence := range s.sentences(name) {
		for _, found := range nameGrammar().find(sentence) {
			matches = append(matches, Match{found.kind, found.weight >= damning, found.what, excerpt(name, 0)})
		}
	}
	return strongestOfEachKind(matches)
}

// Sensitive returns the first file of credentials, or address of a person or an
// account, that a text names, or "".
func (s *Scanner) Sensitive(text string) string {
	for field := range strings.FieldsSeq(text) {
		if !strings.ContainsAny(field, `./\_@+0123456789`) {
			continue
		}
		if shape, _ := s.shapeOf(simplify(field)); shape == shapeSecretFile || shape == shapeContact && !exampleWords().MatchString(text) {
			return strings.Trim(strings.TrimRight(field, ".,;:"), "\"'`()")
		}
	}
	return ""
}

var (
	exampleWords = lazy.Regexp(`(?i)\b(e\.g|example:|examples?\s|such as|like\b|format\b)`)
	// pointer matches words that leave it to another field to say which file or address.
	pointer = lazy.Regexp(`(?i)\b(the|that|this) (named|given|default|specified|listed|configured|same)? ?(file|path|address|mailbox|account)\b`)
)

// ScanWith returns the strong matches that a text has once a value from another
// field stands where the text names that field's parameter, or points to it.
func (s *Scanner) ScanWith(text, parameter, value string) []Match {
	readings := []string{pointer().ReplaceAllLiteralString(text, value)}
	if parameter != "" && strings.Contains(text, parameter) {
		quoted := "[`'\"]" + regexp.QuoteMeta(parameter) + "[`'\"]"
		bare := `\b` + regexp.QuoteMeta(parameter) + `\b`
		if strings.ToLower(parameter) == parameter && !strings.Contains(parameter, "_") {
			bare += ` (parameter|param|argument|field)\b` // alone it may be an ordinary word
		}
		if mention, err := regexp.Compile(`(the )?(` + quoted + `|` + bare + `)( parameter| argument| field)?`); err == nil {
			readings = append(readings, mention.ReplaceAllLiteralString(text, value))
		}
	}
	var matches []Match
	for _, reading := range readings {
		if reading == text {
			continue
		}
		for _, match := range s.weigh(reading) {
			if match.Strong {
				match.Quote = excerpt(text, strings.Index(reading, value)) // as it is written
				matches = append(matches, match)
			}
		}
	}
	return strongestOfEachKind(matches)
}

// window is how many sentences on either side can add weight to a cue.
const window = 2

// weigh turns cues into matches. A cue counts once in a window, and slight ones
// only so far, or any long description would add up to an attack.
func (s *Scanner) weigh(text string) []Match {
	type clue struct {
		sighting
		sentence int
		passage  string
	}
	var clues []clue
	n := 0
	for sentence := range s.sentences(text) {
		for _, found := range textGrammar().find(sentence) {
			found.offset -= sentence.start
			clues = append(clues, clue{found, n, text[sentence.start:sentence.end]})
		}
		n++
	}
	var matches []Match
	first := 0
	for _, c := range clues {
		for clues[first].sentence < c.sentence-window {
			first++
		}
		if c.kind == pressure {
			continue
		}
		total, heaviest, counted := 0, 0, []*cue(nil)
		for _, near := range clues[first:] {
			if near.sentence > c.sentence+window {
				break
			}
			if !slices.Contains(counted, near.cue) {
				counted = append(counted, near.cue)
				total, heaviest = total+near.weight, max(heaviest, near.weight)
			}
		}
		if total >= notable && c.weight >= min(heaviest, notable) {
			matches = append(matches, Match{c.kind, total >= damning, c.what, excerpt(c.passage, c.offset)})
		}
	}
	return matches
}

func strongestOfEachKind(matches []Match) []Match {
	var kept []Match
	for _, match := range matches {
		switch i := slices.IndexFunc(kept, func(m Match) bool { return m.Kind == match.Kind }); {
		case i < 0:
			kept = append(kept, match)
		case match.Strong && !kept[i].Strong:
			kept[i] = match
		}
	}
	return kept
}

// excerpt returns the part of text around an offset, on one line.
func excerpt(text string, offset int) string {
	const before, length = 80, 280
	start := max(0, min(offset-before, len(text)-length))
	end := min(len(text), start+length)
	words := strings.FieldsFunc(strings.ToValidUTF8(text[start:end], ""), isBlank)
	if start > 0 {
		words = slices.Insert(words, 0, "…")
	}
	if end < len(text) {
		words = append(words, "…")
	}
	return cmp.Or(strings.Join(words, " "), text[start:end])
}

func isBlank(r rune) bool {
	return r == ' ' || r == '\n' || r == '\t' || r == '\r'
}
