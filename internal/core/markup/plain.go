package markup

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain makes untrusted text safe for one line of a terminal. Line breaks,
// escapes, bidirectional controls, other invisible characters and bytes that are
// not UTF-8 are spelled out as in Go source.
func Plain(text string) string {
	var out strings.Builder
	// joiners is how many more joining characters may follow. Persian and emoji
	// need up to two in a row, and more could carry hidden data.
	joiners := 0
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			out.WriteString(`\x` + strconv.FormatUint(uint64(text[0]), 16))
			joiners = 0
		case joiners > 0 && strings.ContainsRune("\u200c\u200d\ufe0e\ufe0f", r):
			out.WriteRune(r)
			joiners--
		case Invisible(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
			joiners = 0
		default:
			out.WriteRune(r)
			if joiners = 0; r >= utf8.RuneSelf {
				joiners = 2
			}
		}
		text = text[size:]
	}
	return out.String()
}

// Invisible reports whether r is a control character or shows as nothing.
func Invisible(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
