package markup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// How many characters of one untrusted field are shown.
const (
	MaxText = 1000
	maxStep = 4000
)

// SpanKind says how a span is escaped.
type SpanKind int

// The kinds of span.
const (
	ownSpan   SpanKind = iota // skeptic's words, the only kind that is not escaped
	ProseSpan                 // a sentence from outside
	ExactSpan                 // a path or a command
	QuoteSpan                 // a source's exact words
	LinkSpan                  // skeptic's words, shown only where they can be a link
)

// Color is the parameter of a terminal's SGR sequence.
type Color string

// The colours.
const (
	Bold   Color = "1"
	Faint  Color = "2"
	Red    Color = "1;31"
	Green  Color = "1;32"
	Yellow Color = "1;33"
	Cyan   Color = "1;36"
)

// A Span is a run of text that holds no control character.
type Span struct {
	Kind  SpanKind
	Text  string
	URL   string
	Color Color
}

// A Phrase is the text of one line or cell, before a style is chosen.
type Phrase []Span

// Own formats skeptic's own words, which are not escaped. Give it only constant
// text and numbers.
func Own(format string, numbers ...any) Phrase {
	return Phrase{{Kind: ownSpan, Text: fmt.Sprintf(format, numbers...)}}
}

// Prose is an untrusted sentence.
func Prose[T ~string](text T) Phrase { return untrusted(ProseSpan, string(text)) }

// Code is an untrusted path or name, shown as code.
func Code(text string) Phrase { return untrusted(ExactSpan, text) }

// Quote is a source's exact words.
func Quote(text string) Phrase { return untrusted(QuoteSpan, text) }

// Step is a command to copy, so its white space is kept and it may be long.
func Step(text string) Phrase {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return Phrase{{Kind: ExactSpan, Text: Plain(text)}}.Clip(maxStep)
}

// untrusted returns nil for blank text.
func untrusted(kind SpanKind, text string) Phrase {
	if text = verdict.Clip(text, MaxText); text == "" {
		return nil
	}
	return Phrase{{Kind: kind, Text: Plain(text)}}
}

// Link is a word in brackets that leads to url, or nothing without one.
func Link(word, url string) Phrase {
	if url == "" {
		return nil
	}
	return Phrase{{Kind: LinkSpan, Text: word, URL: url}}
}

// Concat joins parts with nothing between them.
func Concat(parts ...Phrase) Phrase { return slices.Concat(parts...) }

// Join puts sep between the parts that are not empty.
func Join(sep string, parts ...Phrase) Phrase {
	var joined Phrase
	for _, part := range parts {
		if len(joined) > 0 && len(part) > 0 {
			joined = append(joined, Span{Text: sep})
		}
		joined = append(joined, part...)
	}
	return joined
}

// Around puts constant text on both sides of p, unless p is empty.
func Around(before string, p Phrase, after string) Phrase {
	if len(p) == 0 {
		return nil
	}
	return Concat(Phrase{{Text: before}}, p, Phrase{{Text: after}})
}

// To makes a phrase of one span a link, if url is not empty.
func (p Phrase) To(url string) Phrase {
	for i := range p {
		p[i].URL = url
	}
	return p
}

// In colours p, in place.
func (p Phrase) In(c Color) Phrase {
	for i := range p {
		p[i].Color = c
	}
	return p
}

// Clip cuts p to about limit characters.
func (p Phrase) Clip(limit int) Phrase {
	for i, s := range p {
		runes := []rune(s.Text)
		if len(runes) > limit {
			s.Text = string(runes[:limit])
			return Concat(p[:i], Phrase{s}, Own("…"))
		}
		limit -= len(runes)
	}
	return p
}

// Markdown returns p escaped for one line of Markdown.
func (p Phrase) Markdown() string {
	var out strings.Builder
	for _, s := range p {
		text := s.Text
		switch s.Kind {
		case ProseSpan:
			text = inert(text, true)
		case ExactSpan, QuoteSpan:
			text = CodeSpan(text)
		}
		switch {
		case s.Kind == LinkSpan:
			text = " ([" + text + "](" + s.URL + "))"
		case s.URL != "":
			text = "[" + text + "](" + s.URL + ")"
		case s.Kind == QuoteSpan && strings.Contains(s.Text, "|"):
			text = "“" + text + "”"
		}
		out.WriteString(text)
	}
	return out.String()
}

// Terminal returns p for a terminal. It colours each word by itself, so that
// wrapping never carries a colour into the next column.
func (p Phrase) Terminal(colored bool) string {
	var out strings.Builder
	for _, s := range p {
		switch {
		case s.Kind == LinkSpan:
		case s.Kind == QuoteSpan:
			out.WriteString("“" + s.Text + "”")
		case colored && s.Color != "":
			words := strings.Split(s.Text, " ")
			for i, word := range words {
				if word != "" {
					words[i] = "\x1b[" + string(s.Color) + "m" + word + "\x1b[0m"
				}
			}
			out.WriteString(strings.Join(words, " "))
		default:
			out.WriteString(s.Text)
		}
	}
	return out.String()
}

// Plain is the text alone, for a writer that does its own escaping.
func (p Phrase) Plain() string { return p.Terminal(false) }

// Status shows a verdict, a result, an outcome or a standing in its colour.
func Status[T ~string](value T) Phrase {
	switch string(value) {
	case string(verdict.Pass), string(verdict.True), string(verdict.Holds), string(verdict.Confirmed):
		return Prose(value).In(Green)
	case string(verdict.Fail), string(verdict.False), string(verdict.Stale):
		return Prose(value).In(Red)
	case string(verdict.Inconclusive), string(verdict.Unproven), string(verdict.Unavailable), string(verdict.NeedsEvidence):
		return Prose(value).In(Yellow)
	}
	return Prose(value).In(Cyan)
}

// Counted returns "1 claim" or "2 claims".
func Counted(n int, noun string) Phrase {
	if n == 1 {
		return Own("1 %s", noun)
	}
	return Own("%d %ss", n, noun)
}

// Each returns show's phrase for every element.
func Each[T any](list []T, show func(T) Phrase) []Phrase {
	phrases := make([]Phrase, len(list))
	for i, element := range list {
		phrases[i] = show(element)
	}
	return phrases
}

// OrElse returns p, or the constant text fallback if p is empty.
func OrElse(p Phrase, fallback string) Phrase {
	if len(p) == 0 {
		return Own("%s", fallback)
	}
	return p
}

// OrNone returns items, or the one item "none" if there are none.
func OrNone(items []Phrase) []Phrase {
	if len(items) == 0 {
		return []Phrase{Own("none")}
	}
	return items
}
