package markup

import (
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/text"
)

// MarkdownTable returns the lines of a table whose first row is the heading.
func MarkdownTable(rows [][]Phrase) (lines []string) {
	for _, cells := range rows {
		line := "|"
		for _, cell := range cells {
			line += " " + cell.Markdown() + " |"
		}
		lines = append(lines, line)
	}
	return slices.Insert(lines, 1, strings.Repeat("|---", len(rows[0]))+"|")
}

// FigureTable adds a table of short cells. The first row is the heading, and with
// no other row nothing is added. On a narrow terminal, each row becomes a bullet.
func (p *Page) FigureTable(rows [][]Phrase) {
	if len(rows) < 2 {
		return
	}
	p.Gap()
	defer p.Gap()
	if !p.Terminal {
		p.Lines = append(p.Lines, MarkdownTable(rows)...)
		return
	}

	lines, fits := make([]string, len(rows)), true
	for column := range rows[0] {
		width := 0
		for _, cells := range rows {
			width = max(width, text.DisplayWidth(cells[column].Terminal(false)))
		}
		for i, cells := range rows {
			lines[i] += text.PadRight(width+2, cells[column].Terminal(false))
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
		fits = fits && text.DisplayWidth(lines[i]) <= p.Width
	}
	if fits {
		p.Lines = append(p.Lines, lines...)
		return
	}
	p.Line(rows[0][0].In(Bold))
	for _, cells := range rows[1:] {
		var named []Phrase
		for column := 1; column < len(cells); column++ {
			named = append(named, Join(" ", rows[0][column], cells[column]))
		}
		p.Bullet(0, Join(": ", cells[0], Join(" · ", named...)))
	}
}
