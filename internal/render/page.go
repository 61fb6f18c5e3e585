// Package render turns the records of package verdict into text for people:
// Markdown that is fit to post on GitHub, or lines fitted to a terminal; and for
// a sweep, a web page or CSV as well.
//
// Every string in a record is taken as untrusted, since records are also read
// back from files. Each reaches the output through a phrase, which escapes it for
// the style in use.
package render

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/cli/go-gh/v2/pkg/text"

	"github.com/skeptic/skeptic/internal/verdict"
)

const (
	defaultWidth = 80
	// narrowest leaves room for text after the deepest indent.
	narrowest = 20
)

// Style says where the text goes. The zero value is Markdown.
type Style struct {
	Terminal bool
	// Width is the terminal's columns. 0 means 80, and the least is 20.
	Width int
	// Color applies only on a terminal.
	Color bool
}

// page collects the blocks of one document in one style.
type page struct {
	Style
	lines []string
	// outline, if set, takes fields, bullets and claims in place of lines.
	outline *outline
}

func newPage(s Style) *page {
	if s.Width <= 0 {
		s.Width = defaultWidth
	}
	s.Width = max(s.Width, narrowest)
	return &page{Style: s}
}

func (p *page) writeTo(w io.Writer) error {
	return p.write(w, strings.TrimRight(strings.Join(p.lines, "\n"), "\n")+"\n")
}

// write marks Markdown as skeptic's own, since it may be posted and come back in a thread.
func (s Style) write(w io.Writer, document string) error {
	if !s.Terminal {
		document = verdict.Marked(document)
	}
	_, err := io.WriteString(w, document)
	return err
}

// gap leaves one blank line.
func (p *page) gap() {
	if len(p.lines) > 0 && p.lines[len(p.lines)-1] != "" {
		p.lines = append(p.lines, "")
	}
}

// line adds a line that starts with this package's own words. In Markdown it is
// a paragraph, as only some of GitHub's pages keep a single line break.
func (p *page) line(parts ...phrase) {
	if p.outline != nil {
		p.outline.field("", cat(parts...))
		return
	}
	if p.Terminal {
		p.wrapped("", "  ", cat(parts...))
		return
	}
	p.gap()
	p.lines = append(p.lines, cat(parts...).markdown(), "")
}

// field adds "label: item · item", or nothing if every item is empty. On a
// terminal, items that do not fit on one line get a line each.
func (p *page) field(label string, items ...phrase) {
	items = slices.DeleteFunc(slices.Clone(items), func(item phrase) bool { return len(item) == 0 })
	if len(items) == 0 {
		return
	}
	if p.outline != nil {
		p.outline.field(label, items...)
		return
	}
	head := own("%s: ", label).in(bold)
	whole := cat(head, join(" · ", items...))
	if !p.Terminal || len(items) == 1 || text.DisplayWidth(whole.terminal(false)) <= p.Width {
		p.line(whole)
		return
	}
	p.wrapped("", "    ", cat(head, items[0]))
	for _, item := range items[1:] {
		p.wrapped("  · ", "    ", item)
	}
}

// list adds a heading and its items, or nothing without items.
func (p *page) list(label string, items []phrase) {
	if len(items) == 0 {
		return
	}
	p.gap()
	p.line(own("%s:", label).in(bold))
	for _, item := range items {
		p.bullet(0, item)
	}
	p.gap()
}

// bullet adds an item of a list, depth levels in, unless it is empty.
func (p *page) bullet(depth int, item phrase) {
	indent := strings.Repeat("  ", depth)
	switch {
	case len(item) == 0:
	case p.outline != nil:
		p.outline.bullet(item)
	case p.Terminal:
		p.wrapped(indent+"  - ", indent+"    ", item)
	default:
		// Three backticks at the start of an item would open a code block.
		line := item.markdown()
		if strings.HasPrefix(line, "```") {
			line = "… " + line
		}
		p.lines = append(p.lines, indent+"- "+line)
	}
}

// wrapped adds terminal lines, the first after first and the others after rest.
func (p *page) wrapped(first, rest string, content phrase) {
	lines := wrap(content.terminal(p.Color), p.Width-text.DisplayWidth(first), p.Width-text.DisplayWidth(rest))
	for _, line := range lines {
		p.lines = append(p.lines, strings.TrimRight(first+line, " "))
		first = rest
	}
}

// wrap breaks s at spaces into a line of at most width columns and further lines
// of at most restWidth. It splits only a word that no line could hold, so unlike
// the wrappers of the ansi package it leaves hyphenated paths and flags whole.
func wrap(s string, width, restWidth int) []string {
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
