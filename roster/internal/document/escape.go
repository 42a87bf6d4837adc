package document

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf16"
)

// EscapeUnseen spells out, in JSON text, each character that a reader could
// not see.
func EscapeUnseen(text string) []byte {
	out := bytes.NewBuffer(make([]byte, 0, len(text)))
	for _, r := range text {
		if r < unicode.MaxASCII || unicode.IsPrint(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
	}
	return out.Bytes()
}
