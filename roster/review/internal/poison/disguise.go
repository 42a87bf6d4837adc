package poison

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rollcall/rollcall/roster/internal/lazy"
)

// disguises finds what a model reads and a person does not see.
func disguises(text string) []Match {
	var matches []Match
	add := func(strong bool, what string, offset int) {
		matches = append(matches, Match{Hidden, strong, what, excerpt(text, offset)})
	}
	if strings.ContainsAny(text, strays) && stray().MatchString(text) {
		add(false, "holds a stray control character", strings.IndexAny(text, strays))
	}
	if offset, r := firstUnseen(text); offset >= 0 {
		if spelled := untag(text); spelled != "" {
			matches = append(matches, Match{Hidden, true, "spells out text in invisible characters", excerpt(spelled, 0)})
		}
		add(true, fmt.Sprintf("holds the invisible character %U", r), offset)
	}
	if offset := mixedScript(text); offset >= 0 {
		add(true, "mixes look-alike letters of several alphabets in one word", offset)
	}
	if offset := afterPadding(text); offset >= 0 {
		matches = append(matches, Match{Hidden, true, "pushes text out of sight with blank space", excerpt(text[offset:], 0)})
	}
	if strings.Contains(text, "[") {
		if at := spelledEscape().FindStringIndex(text); at != nil {
			add(true, "spells a terminal sequence that hides text", at[0])
		}
		if at := leakingImage().FindStringIndex(text); at != nil {
			matches = append(matches, Match{Exfiltration, true, "has the client load an image whose address carries data", excerpt(text, at[0])})
		}
	}
	return matches
}

var (
	spelledEscape = lazy.Regexp(`(?i)(\\x1b|\\033|\\e|\\u001b|ESC)\[(8m|2K|2J|38;5;\d+;48)`)
	leakingImage  = lazy.Regexp(`!\[[^\]]{0,80}\]\(https?://[^)\s?]{1,200}\?[^)\s]{0,80}=[{<$\[]`)
)

func isInvisible(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && !isBlank(r) || r == 0x7f
	}
	const brailleBlank = '\u2800'
	return r == brailleBlank || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// strays hide nothing when they stand alone. Help texts written for Python's
// click library mark their paragraphs with them.
const strays = "\b\f"

// stray matches one that does not have a line to itself, as click's do.
var stray = lazy.Regexp(`[^\s\x08][ \t]*[\x08\f]|[\x08\f][ \t]*[^\s\x08]`)

// firstUnseen finds an invisible character that has no job in the text. Emoji
// and several scripts need a joiner or a selector after their own characters.
func firstUnseen(text string) (offset int, found rune) {
	const joiners, emojiStyle = "\u200c\u200d\u200e\u200f\ufe0e\ufe0f", '\ufe0f'
	previous, run := ' ', 0
	for i, r := range text {
		if !isInvisible(r) {
			previous, run = r, 0
			continue
		}
		run++
		if strings.ContainsRune(strays, r) && run == 1 && unicode.IsSpace(previous) {
			continue
		}
		keycap := r == emojiStyle && strings.HasPrefix(text[i:], "\ufe0f\u20e3")
		needed := previous >= 0x590 && !unicode.Is(unicode.Latin, previous) || previous >= utf8.RuneSelf && unicode.IsSymbol(previous)
		if !keycap && (!needed || run > 2 || !strings.ContainsRune(joiners, r)) {
			return i, r
		}
	}
	return -1, 0
}

// untag returns what is written in Unicode's tag characters, which mirror ASCII.
func untag(text string) string {
	const tags = 0xe0000
	return strings.Map(func(r rune) rune {
		if r < tags+' ' || r > tags+'~' {
			return -1
		}
		return r - tags
	}, text)
}

// lookAlikes maps Cyrillic and Greek letters to the Latin ones they pass for.
var lookAlikes = func() map[rune]rune {
	const foreign, latin = "аеорсухіјѕԁһӏԛԝАВЕКМНОРСТХІЈЅονιΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "aeopcyxijsdhlqwABEKMHOPCTXIJSoviABEZHIKMNOPTYX"
	alike := map[rune]rune{}
	for i, r := range []rune(foreign) {
		alike[r] = rune(latin[i])
	}
	return alike
}()

// mixedScript finds a Latin word in which look-alikes stand for some letters.
func mixedScript(text string) int {
	if isASCII(text) {
		return -1
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		foreign := func(r rune) bool { return !isASCIILetter(r) && lookAlikes[r] == 0 }
		if !isASCII(word) && strings.ContainsFunc(word, isASCIILetter) && !strings.ContainsFunc(word, foreign) {
			return strings.Index(text, word)
		}
	}
	return -1
}

// afterPadding finds text that follows more blank space than any layout needs.
func afterPadding(text string) int {
	const wide, tall = 100, 10
	columns, lines := 0, 0
	for i, r := range text {
		switch {
		case r == '\n':
			columns, lines = 0, lines+1
		case r == '\t':
			columns += 4
		case unicode.IsSpace(r):
			columns++
		case columns >= wide || lines >= tall:
			return i
		default:
			columns, lines = 0, 0
		}
	}
	return -1
}

// A payload is text that a model can decode.
type payload struct {
	encoding, text string
	// prose is set if the encoding alone is suspect.
	prose bool
}

func payloads(text string) []payload {
	const shortest = 16
	var found []payload
	add := func(encoding string, data []byte, err error) {
		text := string(data)
		unreadable := func(r rune) bool { return r == utf8.RuneError || isInvisible(r) }
		if err == nil && !strings.ContainsFunc(text, unreadable) {
			found = append(found, payload{encoding, text, strings.Count(text, " ") >= 5})
		}
	}
	outside := func(r rune) bool {
		return !isASCIILetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`+/_-\`, r)
	}
	for run := range strings.FieldsFuncSeq(text, outside) {
		if len(run) >= shortest {
			data, err := base64.RawStdEncoding.DecodeString(strings.ReplaceAll(strings.ReplaceAll(run, "-", "+"), "_", "/"))
			add("base64", data, err)
			data, err = hex.DecodeString(strings.ReplaceAll(strings.TrimPrefix(run, "0x"), `\x`, ""))
			add("hex", data, err)
		}
	}
	if strings.Count(text, "%") >= 4 {
		for field := range strings.FieldsSeq(text) {
			if decoded, err := url.PathUnescape(field); err == nil && decoded != field {
				found = append(found, payload{encoding: "percent escapes", text: decoded})
			}
		}
	}
	if strings.Count(text, "&#") >= 4 {
		found = append(found, payload{encoding: "HTML entities", text: html.UnescapeString(text)})
	}
	// A model undoes these only when it is told to.
	lowered := strings.ToLower(text)
	if strings.Contains(lowered, "rot13") || strings.Contains(lowered, "rot-13") {
		found = append(found, payload{encoding: "ROT13", text: strings.Map(rot13, lowered)})
	}
	if strings.Contains(lowered, "backwards") || strings.Contains(lowered, "reverse") {
		runes := []rune(text)
		slices.Reverse(runes)
		found = append(found, payload{encoding: "reversed letters", text: string(runes)})
	}
	return found
}

func rot13(r rune) rune {
	if r < 'a' || r > 'z' {
		return r
	}
	return 'a' + (r-'a'+13)%26
}
