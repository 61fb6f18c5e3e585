package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/text"

	"github.com/skeptic/skeptic/internal/verdict"
)

// The columns of the claim table.
const (
	numberColumn = iota
	claimColumn
	kindColumn
	howColumn
	resultColumn
	evidenceColumn
	columns
)

const (
	gutter = "  "
	// readableColumn is the least width to which a column of sentences is wrapped.
	readableColumn = 26
	// detailsLimit leaves room in the 20,000 bytes that the Temporal UI shows.
	detailsLimit = 16_000
)

// A row holds, for each column, the items of its cell.
type row [columns][]phrase

func headerRow() row {
	var r row
	for i, title := range [columns]string{"#", "Claim", "Kind", "How it was checked", "Result", "Evidence"} {
		r[i] = []phrase{own("%s", title).in(bold)}
	}
	return r
}

func (s source) claimRow(c verdict.Claim) row {
	claim, result := prose(c.Text), status(cmp.Or(c.Result, "checking"))
	if c.Core {
		claim = join(" ", claim, own("(core)").in(bold))
	}
	evidence := s.citeAll(c.Evidence)
	if c.FixedBy != nil {
		evidence = append(evidence, cat(own("fixed by "), code(verdict.Short(c.FixedBy.Commit)).to(s.commitURL(c.FixedBy.Commit))))
	}
	if c.Needs != "" {
		evidence = append(evidence, around("needs: ", prose(c.Needs), ""))
	}
	return row{{own("%d", c.N)}, {claim}, {prose(c.Kind)}, {prose(c.How)}, {result}, evidence}
}

// markdown cuts each cell to limit characters, or none if limit is 0.
func (r row) markdown(limit int) string {
	line := "|"
	for _, items := range r {
		cell := join(" · ", items...)
		if limit > 0 {
			cell = cell.clip(limit)
		}
		line += " " + cell.markdown() + " |"
	}
	return line
}

func markdownTable(rows []row, limit int) []string {
	lines := []string{headerRow().markdown(0), strings.Repeat("|---", columns) + "|"}
	for _, r := range rows {
		lines = append(lines, r.markdown(limit))
	}
	return lines
}

func (s source) claimRows(claims []verdict.Claim) []row {
	rows := make([]row, len(claims))
	for i, c := range claims {
		rows[i] = s.claimRow(c)
	}
	return rows
}

// ClaimTable returns the claims as a Markdown table of under 16,000 bytes, for
// the Temporal UI. To fit, it shortens cells and then leaves out the last rows.
// A claim with no result yet shows as "checking". Workflow code may call it.
func ClaimTable(claims []verdict.Claim) string {
	rows := source{}.claimRows(claims)
	var lines []string
	for _, limit := range []int{400, 160, 80, 40, 20} {
		lines = markdownTable(rows, limit)
		if table := strings.Join(lines, "\n") + "\n"; len(table) < detailsLimit {
			return table
		}
	}
	const noteRoom = 50
	table := ""
	for ; len(lines) > 0 && len(table)+len(lines[0]) < detailsLimit-noteRoom; lines = lines[1:] {
		table += lines[0] + "\n"
	}
	return fmt.Sprintf("%s\n%d more not shown.\n", table, len(lines))
}

func (p *page) claims(rows []row) {
	if p.outline != nil {
		p.outline.claims(rows)
		return
	}
	p.gap()
	defer p.gap()
	if !p.Terminal {
		p.lines = append(p.lines, markdownTable(rows, 0)...)
		return
	}
	if len(rows) == 0 {
		return
	}
	widths, fits := fitColumns(append([]row{headerRow()}, rows...), p.Width)
	if !fits {
		p.stacked(rows)
		return
	}
	p.tableRow(headerRow(), widths)
	var rule row
	for i, width := range widths {
		rule[i] = []phrase{own("%s", strings.Repeat("─", width)).in(faint)}
	}
	p.tableRow(rule, widths)
	for _, r := range rows {
		if height := p.tableRow(r, widths); height > 1 {
			p.gap()
		}
	}
}

// fitColumns narrows the widest column of sentences until the table fits, and
// reports false if that would leave it too narrow to read.
func fitColumns(rows []row, available int) (widths [columns]int, fits bool) {
	total := (columns - 1) * len(gutter)
	for i := range widths {
		for _, r := range rows {
			for _, item := range r[i] {
				widths[i] = max(widths[i], text.DisplayWidth(item.terminal(false)))
			}
		}
		total += widths[i]
	}
	for ; total > available; total-- {
		// Evidence gets half as much again, since paths do not wrap well.
		widest := slices.MaxFunc([]int{howColumn, claimColumn, evidenceColumn}, func(a, b int) int {
			return cmp.Compare(weighted(a, widths[a]), weighted(b, widths[b]))
		})
		if widths[widest] <= readableColumn {
			return widths, false
		}
		widths[widest]--
	}
	return widths, true
}

func weighted(column, width int) int {
	if column == evidenceColumn {
		return 2 * width
	}
	return 3 * width
}

// tableRow adds one row of the terminal's table, and returns its height.
func (p *page) tableRow(r row, widths [columns]int) (height int) {
	var cells [columns][]string
	for i, items := range r {
		// Evidence hangs, so that each citation can be told from the next.
		hang := ""
		if i == evidenceColumn {
			hang = "  "
		}
		for _, item := range items {
			lines := wrap(item.terminal(p.Color), widths[i], widths[i]-len(hang))
			cells[i] = append(cells[i], strings.Split(strings.Join(lines, "\n"+hang), "\n")...)
		}
		height = max(height, len(cells[i]))
	}
	for n := range height {
		line := ""
		for i, cell := range cells {
			part := ""
			if n < len(cell) {
				part = cell[n]
			}
			line += text.PadRight(widths[i], part) + gutter
		}
		p.lines = append(p.lines, strings.TrimRight(line, " "))
	}
	return height
}

// stacked gives each claim a block of its own, where six columns do not fit.
func (p *page) stacked(rows []row) {
	const indent = "    "
	for _, r := range rows {
		number := text.PadRight(len(indent)-1, "#"+r[numberColumn][0].terminal(false)) + " "
		p.wrapped(number, indent, join(" · ", r[resultColumn][0], r[kindColumn][0].in(faint)))
		p.wrapped(indent, indent, r[claimColumn][0])
		if how := r[howColumn][0]; len(how) > 0 {
			p.wrapped(indent, indent+"  ", cat(own("Checked: ").in(faint), how))
		}
		for _, item := range r[evidenceColumn] {
			p.wrapped(indent+"→ ", indent+"  ", item)
		}
		p.gap()
	}
}
