package render

import (
	"strings"

	"github.com/cli/go-gh/v2/pkg/text"
)

// figureTable adds a table of short cells whose first row is its heading, or nothing
// with no other row. On a terminal too narrow for it, each row is a line.
func (p *page) figureTable(rows [][]phrase) {
	if len(rows) < 2 {
		return
	}
	p.gap()
	defer p.gap()
	if !p.Terminal {
		for i, cells := range rows {
			line := "|"
			for _, cell := range cells {
				line += " " + cell.markdown() + " |"
			}
			if p.lines = append(p.lines, line); i == 0 {
				p.lines = append(p.lines, strings.Repeat("|---", len(cells))+"|")
			}
		}
		return
	}

	lines, fits := make([]string, len(rows)), true
	for column := range rows[0] {
		width := 0
		for _, cells := range rows {
			width = max(width, text.DisplayWidth(cells[column].terminal(false)))
		}
		for i, cells := range rows {
			lines[i] += text.PadRight(width+2, cells[column].terminal(false))
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
		fits = fits && text.DisplayWidth(lines[i]) <= p.Width
	}
	if fits {
		p.lines = append(p.lines, lines...)
		return
	}
	p.line(rows[0][0].in(bold))
	for _, cells := range rows[1:] {
		var named []phrase
		for column := 1; column < len(cells); column++ {
			named = append(named, join(" ", rows[0][column], cells[column]))
		}
		p.bullet(0, join(": ", cells[0], join(" · ", named...)))
	}
}
