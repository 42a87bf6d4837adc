package prose

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// An Edit replaces a range of a text.
type Edit struct {
	Start, End int
	Text       string
}

// Apply returns the text with edits made, or false if they overlap.
func Apply(text string, edits []Edit) (string, bool) {
	var out strings.Builder
	at := 0
	for _, e := range slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return a.Start + a.End - b.Start - b.End }) {
		if e.Start < at {
			return "", false
		}
		out.WriteString(text[at:e.Start] + e.Text)
		at = e.End
	}
	return out.String() + text[at:], true
}

// A Rewrite makes a count another number.
type Rewrite struct {
	Edits []Edit
	// Quote is the count's new words.
	Quote string
}

// Rewrite spells n as the count is spelled in text: in digits or words, in its
// letter case, and with its noun in agreement.
func (c Count) Rewrite(text string, n int) Rewrite {
	edits := []Edit{{c.NumberStart, c.NumberEnd, spellLike(text[c.NumberStart:c.NumberEnd], n)}}
	if at := strings.LastIndexFunc(text[:c.End], func(r rune) bool { return r == 't' || r == 'T' }); at >= c.NumberEnd {
		switch noun := text[at:c.End]; {
		case n == 1 && c.Bound != AtLeast && strings.EqualFold(noun, "tools"):
			edits = append(edits, Edit{at, c.End, noun[:len("tool")]})
		case n != 1 && strings.EqualFold(noun, "tool"):
			edits = append(edits, Edit{at, c.End, inCaseOf(noun, "tools")})
		}
	}
	changed, _ := Apply(text[:c.End], edits)
	return Rewrite{edits, changed[c.Start:]}
}

func spellLike(old string, n int) string {
	inDigits := old[0] >= '0' && old[0] <= '9'
	switch {
	case n >= 1000 && (strings.Contains(old, ",") || n/100 == 19 || n/100 == 20): // which would read as a year
		return humanize.Comma(int64(n))
	case inDigits || n == 0 || n >= 100:
		return strconv.Itoa(n)
	case n < len(units):
		return inCaseOf(old, units[n])
	case n%10 == 0:
		return inCaseOf(old, tens[n/10-2])
	}
	return inCaseOf(old, tens[n/10-2]+"-"+units[n%10])
}

func inCaseOf(model, lower string) string {
	switch {
	case model == strings.ToUpper(model):
		return strings.ToUpper(lower)
	case model[:1] == strings.ToUpper(model[:1]):
		return strings.ToUpper(lower[:1]) + lower[1:]
	}
	return lower
}

// A Place is one in a merged list: a name that is added, or else the index of an
// old one.
type Place struct {
	Index int
	Added string
}

// Merge puts added names after the old ones, or among them if those are sorted.
func Merge(old, added []string) []Place {
	const fewestToTell = 3
	isSorted := len(old) >= fewestToTell && slices.IsSorted(old)
	if isSorted {
		added = slices.Sorted(slices.Values(added))
	}
	var places []Place
	for i, name := range old {
		for ; isSorted && len(added) > 0 && added[0] < name; added = added[1:] {
			places = append(places, Place{Added: added[0]})
		}
		places = append(places, Place{Index: i})
	}
	for _, name := range added {
		places = append(places, Place{Added: name})
	}
	return places
}

// EditSeries removes names from a series such as "a, b and c", and adds texts at
// its end. Each member is the range of a name with its markup, and the name. It
// reports whether nothing is left.
func EditSeries(text string, members []Edit, removed map[string]bool, added []string) (edits []Edit, emptied bool) {
	var words, separators []string
	for i, member := range members {
		if i > 0 {
			separators = append(separators, text[members[i-1].End:member.Start])
		}
		if !removed[member.Text] {
			words = append(words, text[member.Start:member.End])
		}
	}
	if len(words) == len(members) && added == nil {
		return nil, false
	}
	words = append(words, added...)
	// The last separator may hold "and", and the others a line break.
	usual, last := ", ", ", "
	for _, separator := range slices.Backward(separators) {
		if len(Words(separator)) == 0 || strings.Contains(separator, "<br") {
			usual = separator
		}
	}
	if n := len(separators); n > 0 {
		last, separators = separators[n-1], separators[:n-1]
	}
	var out strings.Builder
	for i, word := range words {
		switch {
		case i == 0:
		case i == len(words)-1:
			out.WriteString(last)
		case i <= len(separators):
			out.WriteString(separators[i-1])
		default:
			out.WriteString(usual)
		}
		out.WriteString(word)
	}
	return []Edit{{members[0].Start, members[len(members)-1].End, out.String()}}, words == nil
}

// Lines widens a range to whole lines, with the last one's end.
func Lines(text string, start, end int) (int, int) {
	rest := strings.IndexByte(text[end:], '\n') + 1
	if rest == 0 {
		rest = len(text) - end
	}
	return strings.LastIndexByte(text[:start], '\n') + 1, end + rest
}
