// Package plain keeps text from an image, a registry or a user's file from
// acting on whatever shows it. Characters that control a terminal, reorder
// text or cannot be seen are spelled out, never dropped, since a reviewer
// needs to know that they are there.
package plain

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as one line of visible text. Hidden characters, line breaks
// and bytes that are not UTF-8 become Go escapes such as \x1b, \n and \u202e.
func Line(s string) string {
	return spellOut(s, "")
}

// Text is like [Line], but keeps tabs and line breaks.
func Text(s string) string {
	return spellOut(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t")
}

// Copy is like [io.Copy], but writes each line as [Text] returns it.
func Copy(w io.Writer, r io.Reader) (written int64, err error) {
	// A longer line goes out in pieces, and a character cut in two is spelled out.
	const longestLine = 1 << 20
	lines := bufio.NewReaderSize(r, longestLine)
	for {
		line, readErr := lines.ReadSlice('\n')
		n, err := io.WriteString(w, Text(string(line)))
		written += int64(n)
		if err != nil || readErr == io.EOF {
			return written, err
		}
		if readErr != nil && !errors.Is(readErr, bufio.ErrBufferFull) {
			return written, readErr
		}
	}
}

func spellOut(s, keep string) string {
	var out strings.Builder
	var previous rune
	copied := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		invalid := r == utf8.RuneError && size == 1
		if invalid || hidden(previous, r) && !strings.ContainsRune(keep, r) {
			quoted := fmt.Sprintf("%+q", s[i:i+size])
			out.WriteString(s[copied:i])
			out.WriteString(quoted[1 : len(quoted)-1])
			copied = i + size
		}
		previous = r
		i += size
	}
	if copied > 0 {
		s = out.String() + s[copied:]
	}
	if strings.Contains(s, "::") || strings.Contains(s, "##") {
		s = logCommand.ReplaceAllStringFunc(s, logMarks.Replace)
	}
	return s
}

// logCommand matches what GitHub Actions and Azure Pipelines would obey in the
// log of a job, such as "::error::" and "##[group]". A line may yet be
// wrapped before a word, and a later column may end what a name begins.
var (
	logCommand = regexp.MustCompile(`(?m)(^|[\s\pZ])::[A-Za-z-]+( |::|$)|##(vso)?\[`)
	logMarks   = strings.NewReplacer("::", `:\x3a`, "##", `#\x23`)
)

// hidden reports whether r, coming after previous, acts without being seen.
func hidden(previous, r rune) bool {
	const emojiStyle = '\ufe0f'
	switch {
	case r < utf8.RuneSelf:
		return r < ' ' || r == 0x7f
	case r == emojiStyle:
		// One after a symbol makes an emoji; a run of selectors carries data.
		return previous < utf8.RuneSelf || !unicode.IsSymbol(previous)
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
