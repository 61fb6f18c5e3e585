package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/verdict"
)

// How many characters of one untrusted field are shown.
const (
	longestText = 1000
	longestStep = 4000
)

type spanKind int

const (
	ownSpan   spanKind = iota // this package's words, the only kind that is not escaped
	proseSpan                 // a sentence from outside
	exactSpan                 // a path or a command
	quoteSpan                 // a source's exact words
	linkSpan                  // this package's words, shown only where they can be a link
)

// color is the parameter of a terminal's SGR sequence.
type color string

const (
	bold   color = "1"
	faint  color = "2"
	red    color = "1;31"
	green  color = "1;32"
	yellow color = "1;33"
	cyan   color = "1;36"
)

// A span is a run of text that holds no control character.
type span struct {
	kind  spanKind
	text  string
	url   string
	color color
}

// A phrase is the text of one line or cell, before a style is chosen.
type phrase []span

// own is for constant text and numbers only.
func own(format string, numbers ...any) phrase {
	return phrase{{kind: ownSpan, text: fmt.Sprintf(format, numbers...)}}
}

func prose[T ~string](text T) phrase { return untrusted(proseSpan, string(text)) }
func code(text string) phrase        { return untrusted(exactSpan, text) }
func quote(text string) phrase       { return untrusted(quoteSpan, text) }

// step is a command to copy, so its white space is kept and it may be long.
func step(text string) phrase {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return phrase{{kind: exactSpan, text: Plain(text)}}.clip(longestStep)
}

// untrusted returns nil for blank text.
func untrusted(kind spanKind, text string) phrase {
	if text = verdict.Clip(text, longestText); text == "" {
		return nil
	}
	return phrase{{kind: kind, text: Plain(text)}}
}

// link is a word in brackets that leads to url, or nothing without one.
func link(word, url string) phrase {
	if url == "" {
		return nil
	}
	return phrase{{kind: linkSpan, text: word, url: url}}
}

func cat(parts ...phrase) phrase { return slices.Concat(parts...) }

// join puts sep between the parts that are not empty.
func join(sep string, parts ...phrase) phrase {
	var joined phrase
	for _, part := range parts {
		if len(joined) > 0 && len(part) > 0 {
			joined = append(joined, span{text: sep})
		}
		joined = append(joined, part...)
	}
	return joined
}

// around puts constant text on both sides of p, unless p is empty.
func around(before string, p phrase, after string) phrase {
	if len(p) == 0 {
		return nil
	}
	return cat(phrase{{text: before}}, p, phrase{{text: after}})
}

// to makes a phrase of one span a link, if url is not empty.
func (p phrase) to(url string) phrase {
	for i := range p {
		p[i].url = url
	}
	return p
}

func (p phrase) in(c color) phrase {
	for i := range p {
		p[i].color = c
	}
	return p
}

// clip cuts p to about limit characters.
func (p phrase) clip(limit int) phrase {
	for i, s := range p {
		runes := []rune(s.text)
		if len(runes) > limit {
			s.text = string(runes[:limit])
			return cat(p[:i], phrase{s}, own("…"))
		}
		limit -= len(runes)
	}
	return p
}

func (p phrase) markdown() string {
	var out strings.Builder
	for _, s := range p {
		text := s.text
		switch s.kind {
		case proseSpan:
			text = inert(text, true)
		case exactSpan, quoteSpan:
			text = codeSpan(text)
		}
		switch {
		case s.kind == linkSpan:
			text = " ([" + text + "](" + s.url + "))"
		case s.url != "":
			text = "[" + text + "](" + s.url + ")"
		case s.kind == quoteSpan && strings.Contains(s.text, "|"):
			text = "“" + text + "”"
		}
		out.WriteString(text)
	}
	return out.String()
}

// terminal colours each word by itself, so that wrapping never carries a colour
// into the next column.
func (p phrase) terminal(colored bool) string {
	var out strings.Builder
	for _, s := range p {
		switch {
		case s.kind == linkSpan:
		case s.kind == quoteSpan:
			out.WriteString("“" + s.text + "”")
		case colored && s.color != "":
			words := strings.Split(s.text, " ")
			for i, word := range words {
				if word != "" {
					words[i] = "\x1b[" + string(s.color) + "m" + word + "\x1b[0m"
				}
			}
			out.WriteString(strings.Join(words, " "))
		default:
			out.WriteString(s.text)
		}
	}
	return out.String()
}

// plain is the text alone, for a writer that does its own escaping.
func (p phrase) plain() string { return p.terminal(false) }

// status shows a verdict, a result, an outcome or a standing in its colour.
func status[T ~string](value T) phrase {
	switch string(value) {
	case string(verdict.Pass), string(verdict.True), string(verdict.Holds), string(verdict.Confirmed):
		return prose(value).in(green)
	case string(verdict.Fail), string(verdict.False), string(verdict.Stale):
		return prose(value).in(red)
	case string(verdict.Inconclusive), string(verdict.Unproven), string(verdict.Unavailable), string(verdict.NeedsEvidence):
		return prose(value).in(yellow)
	}
	return prose(value).in(cyan)
}

// counted returns "1 claim" or "2 claims".
func counted(n int, noun string) phrase {
	if n == 1 {
		return own("1 %s", noun)
	}
	return own("%d %ss", n, noun)
}

// each returns show's phrase for every element.
func each[T any](list []T, show func(T) phrase) []phrase {
	phrases := make([]phrase, len(list))
	for i, element := range list {
		phrases[i] = show(element)
	}
	return phrases
}
