package intake

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const (
	nonJoiner  = '\u200C'
	joiner     = '\u200D'
	textStyle  = '\uFE0E'
	emojiStyle = '\uFE0F'
	keycap     = '\u20E3'
	tagBase    = 0xE0000
)

var (
	entity = regexp.MustCompile(`&#?\w+;`)
	// Colours come with pasted terminal output, and carry no words.
	colour = regexp.MustCompile(`\x1b\[[0-9;]{0,20}[mK]`)
	// The flags of England, Scotland and Wales are the only emoji made of tags.
	regionFlag = regexp.MustCompile(`\x{1F3F4}\x{E0067}\x{E0062}(?:\x{E0065}\x{E006E}\x{E0067}|\x{E0073}\x{E0063}\x{E0074}|\x{E0077}\x{E006C}\x{E0073})\x{E007F}`)
	// These scripts need joiners to spell ordinary words.
	joiningScripts = []*unicode.RangeTable{
		unicode.Arabic, unicode.Syriac, unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi, unicode.Gujarati, unicode.Oriya,
		unicode.Tamil, unicode.Telugu, unicode.Kannada, unicode.Malayalam, unicode.Sinhala, unicode.Myanmar, unicode.Khmer,
	}
)

// visibleTitle cleans a title, which GitHub does not read as Markdown or HTML.
func visibleTitle(title string, hidden *hiddenList) string {
	title = entity.ReplaceAllStringFunc(head(strings.TrimPrefix(title, "\uFEFF"), maxTitleBytes), func(name string) string {
		if decoded := html.UnescapeString(name); strings.ContainsFunc(decoded, invisible) {
			return decoded
		}
		return name
	})
	return verdict.Fold(hidden.scrub(title))
}

// scrub returns text without its invisible characters, and records them.
func (h *hiddenList) scrub(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return invisible(r) || oddSpace(r) }) {
		return text
	}
	runes := []rune(regionFlag.ReplaceAllString(colour.ReplaceAllString(text, ""), "\U0001F3F4"))
	var kept, dropped []rune
	for i, r := range runes {
		switch {
		case oddSpace(r):
			kept = append(kept, ' ')
		case !invisible(r) || shapesText(runes, i):
			kept = append(kept, r)
		default:
			dropped = append(dropped, r)
		}
	}
	h.add(hiddenCharacters, string(dropped))
	return string(kept)
}

// oddSpace matches the white space that some readers take for a line end, and
// the no-break space that pasted code is full of.
func oddSpace(r rune) bool {
	return strings.ContainsRune("\r\v\f\u0085\u00A0\u2028\u2029", r)
}

func invisible(r rune) bool {
	if unicode.IsControl(r) {
		return !unicode.IsSpace(r)
	}
	return r > unicode.MaxASCII && !unicode.Is(unicode.Prepended_Concatenation_Mark, r) &&
		unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// shapesText reports whether runes[i] is part of an emoji or of a word's spelling.
func shapesText(runes []rune, i int) bool {
	if i == 0 {
		return false
	}
	before, after := runes[i-1], ' '
	if i+1 < len(runes) {
		after = runes[i+1]
	}
	switch runes[i] {
	case textStyle, emojiStyle:
		return pictograph(before) || after == keycap
	case joiner:
		return (pictograph(before) || before == emojiStyle) && pictograph(after) || unicode.In(before, joiningScripts...)
	case nonJoiner:
		return unicode.In(before, joiningScripts...)
	case '\u200E', '\u200F':
		return unicode.In(before, unicode.Arabic, unicode.Hebrew)
	}
	return false
}

func pictograph(r rune) bool {
	return r > unicode.MaxASCII && unicode.IsSymbol(r) || r >= 0x1F000 && r <= 0x1FAFF || strings.ContainsRune("‼⁉ℹ〰〽", r)
}

// spellOut makes invisible characters readable: tag characters as the text
// that they encode, and the rest as code points.
func spellOut(text string) string {
	var out strings.Builder
	runes := []rune(text)
	for i, r := range runes {
		switch {
		case r >= tagBase+' ' && r <= tagBase+'~':
			out.WriteRune(r - tagBase)
		case invisible(r) && !shapesText(runes, i):
			fmt.Fprintf(&out, " %U ", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
