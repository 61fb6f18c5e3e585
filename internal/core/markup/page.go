// Package markup lays out untrusted text so that it cannot act as markup. It writes
// Markdown that is safe to post on GitHub, or lines that fit a terminal.
//
// Start with [Page]. A string reaches a page only inside a [Phrase], which escapes
// it for the [Style] in use.
package markup

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/cli/go-gh/v2/pkg/text"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const (
	defaultWidth = 80
	// MinWidth leaves room for text after the deepest indent.
	MinWidth = 20
)

// Style says where the text goes. The zero value is Markdown.
type Style struct {
	Terminal bool
	// Width is the terminal's columns. 0 means 80, and the least is 20.
	Width int
	// Color applies only on a terminal.
	Color bool
}

// Page collects the blocks of one document in one style.
type Page struct {
	Style
	Lines []string
	// Outline, if set, receives the fields, bullets and claims, and Lines stays empty.
	Outline Outline
}

// Outline takes a page's blocks as data, for a writer that lays them out itself.
type Outline interface {
	Field(label string, items ...Phrase)
	Bullet(item Phrase)
	// Row takes a row of the claim table: for each cell, its items.
	Row(cells [][]Phrase)
}

// NewPage returns an empty page, with the width that [Style] describes.
func NewPage(s Style) *Page {
	if s.Width <= 0 {
		s.Width = defaultWidth
	}
	s.Width = max(s.Width, MinWidth)
	return &Page{Style: s}
}

// Flush writes the page to w.
func (p *Page) Flush(w io.Writer) error {
	return p.Write(w, strings.TrimRight(strings.Join(p.Lines, "\n"), "\n")+"\n")
}

// Write writes a document to w. It marks Markdown with [verdict.Marked], since the
// text may be posted and then be read again in a thread.
func (s Style) Write(w io.Writer, document string) error {
	if !s.Terminal {
		document = verdict.Marked(document)
	}
	_, err := io.WriteString(w, document)
	return err
}

// Gap leaves one blank line.
func (p *Page) Gap() {
	if len(p.Lines) > 0 && p.Lines[len(p.Lines)-1] != "" {
		p.Lines = append(p.Lines, "")
	}
}

// Line adds a line, which must start with skeptic's own words. In Markdown it is
// a paragraph, as only some of GitHub's pages keep a single line break.
func (p *Page) Line(parts ...Phrase) {
	if p.Outline != nil {
		p.Outline.Field("", Concat(parts...))
		return
	}
	if p.Terminal {
		p.Wrapped("", "  ", Concat(parts...))
		return
	}
	p.Gap()
	p.Lines = append(p.Lines, Concat(parts...).Markdown(), "")
}

// Field adds "label: item · item", or nothing if every item is empty. On a
// terminal, items that do not fit on one line get a line each.
func (p *Page) Field(label string, items ...Phrase) {
	items = slices.DeleteFunc(slices.Clone(items), func(item Phrase) bool { return len(item) == 0 })
	if len(items) == 0 {
		return
	}
	if p.Outline != nil {
		p.Outline.Field(label, items...)
		return
	}
	head := Own("%s: ", label).In(Bold)
	whole := Concat(head, Join(" · ", items...))
	if !p.Terminal || len(items) == 1 || text.DisplayWidth(whole.Terminal(false)) <= p.Width {
		p.Line(whole)
		return
	}
	p.Wrapped("", "    ", Concat(head, items[0]))
	for _, item := range items[1:] {
		p.Wrapped("  · ", "    ", item)
	}
}

// List adds a heading and its items, or nothing without items.
func (p *Page) List(label string, items []Phrase) {
	if len(items) == 0 {
		return
	}
	p.Gap()
	p.Line(Own("%s:", label).In(Bold))
	for _, item := range items {
		p.Bullet(0, item)
	}
	p.Gap()
}

// Bullet adds an item of a list, depth levels in, unless it is empty.
func (p *Page) Bullet(depth int, item Phrase) {
	indent := strings.Repeat("  ", depth)
	switch {
	case len(item) == 0:
	case p.Outline != nil:
		p.Outline.Bullet(item)
	case p.Terminal:
		p.Wrapped(indent+"  - ", indent+"    ", item)
	default:
		// Three backticks at the start of an item would open a code block.
		line := item.Markdown()
		if strings.HasPrefix(line, "```") {
			line = "… " + line
		}
		p.Lines = append(p.Lines, indent+"- "+line)
	}
}

// Wrapped adds content as terminal lines. The first line has the prefix first, and
// the others have the prefix rest.
func (p *Page) Wrapped(first, rest string, content Phrase) {
	lines := Wrap(content.Terminal(p.Color), p.Width-text.DisplayWidth(first), p.Width-text.DisplayWidth(rest))
	for _, line := range lines {
		p.Lines = append(p.Lines, strings.TrimRight(first+line, " "))
		first = rest
	}
}

// Wrap breaks s at spaces. The first line has at most width columns, and the others
// at most restWidth. It splits a word only if no line could hold it. So unlike the
// ansi package, it leaves hyphenated paths and flags whole.
func Wrap(s string, width, restWidth int) []string {
	var lines []string
	line := ""
	for i, word := range strings.Split(s, " ") {
		switch {
		case i == 0:
			line = word
		case text.DisplayWidth(line+" "+word) <= width, text.DisplayWidth(word) > restWidth:
			line += " " + word
		default:
			lines, line, width = append(lines, line), word, restWidth
		}
		for text.DisplayWidth(line) > width {
			head, tail, cut := strings.Cut(ansi.Hardwrap(line, width, true), "\n")
			if !cut || head == "" {
				break
			}
			lines, line, width = append(lines, head), strings.ReplaceAll(tail, "\n", ""), restWidth
		}
	}
	return append(lines, line)
}
