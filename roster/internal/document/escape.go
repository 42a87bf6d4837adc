package document

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf16"
)

// IsUnseen reports whether a reader could not see the character.
func IsUnseen(r rune) bool {
	return !unicode.IsPrint(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// EscapeUnseen spells out, in JSON text, each character that a reader could
// not see.
func EscapeUnseen(text string) []byte {
	out := bytes.NewBuffer(make([]byte, 0, len(text)))
	for _, r := range text {
		if r < unicode.MaxASCII || !IsUnseen(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
	}
	return out.Bytes()
}
