package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/text"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// The columns of the claim table. ClaimColumns is how many there are.
const (
	numberColumn = iota
	claimColumn
	kindColumn
	howColumn
	resultColumn
	evidenceColumn
	ClaimColumns
)

const (
	gutter = "  "
	// readableColumn is the least width to which a column of sentences is wrapped.
	readableColumn = 26
	// detailsLimit leaves room in the 20,000 bytes that the Temporal UI shows.
	detailsLimit = 16_000
)

// A row holds, for each column, the items of its cell.
type row [ClaimColumns][]markup.Phrase

// ClaimHeadings returns the headings of the claim table's columns.
func ClaimHeadings() []string {
	return []string{"#", "Claim", "Kind", "How it was checked", "Result", "Evidence"}
}

func headerRow() row {
	var r row
	for i, title := range ClaimHeadings() {
		r[i] = []markup.Phrase{markup.Own("%s", title).In(markup.Bold)}
	}
	return r
}

// askedResults words the results of a thing asked for. Its claim is that the thing
// cannot be done, so "true" beside the reporter's words would say the opposite.
var askedResults = map[verdict.Result]string{
	verdict.True: "cannot be done", verdict.False: "can be done", verdict.Fixed: "added since", verdict.PartlyFixed: "partly added",
}

func (s Links) claimRow(of verdict.IssueType, c verdict.Claim) row {
	claim, kind, result, done := markup.Prose(c.Text), markup.Prose(c.Kind), markup.Status(cmp.Or(c.Result, "checking")), "fixed"
	if c.Kind == verdict.KindTemplate {
		kind = markup.Own("build")
	}
	if words, ok := askedResults[c.Result]; ok && (c.Symptom || c.Core) && (of == verdict.Feature || of == verdict.Question) {
		if of == verdict.Question && c.Result == verdict.False {
			words = "answered"
		}
		result, done = markup.Status(words), "added"
	}
	if c.Result == verdict.PartlyFixed {
		done = "partly " + done
	}
	if c.Core {
		claim = markup.Join(" ", claim, markup.Own("(core)").In(markup.Bold))
	}
	evidence := s.citeAll(c.Evidence)
	if c.FixedBy != nil {
		evidence = append(evidence, markup.Concat(markup.Own("%s by ", done), markup.Code(verdict.Short(c.FixedBy.Commit)).To(s.CommitURL(c.FixedBy.Commit))))
	}
	if c.Remains != "" {
		evidence = append(evidence, markup.Around("remains: ", markup.Prose(c.Remains), ""))
	}
	if c.Needs != "" {
		evidence = append(evidence, markup.Around("needs: ", markup.Prose(c.Needs), ""))
	}
	return row{{markup.Own("%d", c.N)}, {claim}, {kind}, {markup.Prose(c.How)}, {result}, evidence}
}

// markdownTable cuts each cell of the rows to limit characters.
func markdownTable(rows []row, limit int) []string {
	table := [][]markup.Phrase{markup.Each(ClaimHeadings(), func(title string) markup.Phrase { return markup.Own("%s", title) })}
	for _, r := range rows {
		table = append(table, markup.Each(r[:], func(items []markup.Phrase) markup.Phrase { return markup.Join(" · ", items...).Clip(limit) }))
	}
	return markup.MarkdownTable(table)
}

func (s Links) claimRows(of verdict.IssueType, claims []verdict.Claim) []row {
	rows := make([]row, len(claims))
	for i, c := range claims {
		rows[i] = s.claimRow(of, c)
	}
	return rows
}

// ClaimTable returns the claims as a Markdown table of under 16,000 bytes, for
// the Temporal UI. To fit, it shortens cells and then leaves out the last rows.
// A claim with no result yet shows as "checking". Workflow code may call it.
func ClaimTable(of verdict.IssueType, claims []verdict.Claim) string {
	return Links{}.claimTable(of, claims)
}

func (s Links) claimTable(of verdict.IssueType, claims []verdict.Claim) string {
	rows := s.claimRows(of, claims)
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

func addClaims(p *markup.Page, rows []row) {
	if p.Outline != nil {
		for _, r := range rows {
			p.Outline.Row(r[:])
		}
		return
	}
	p.Gap()
	defer p.Gap()
	if len(rows) == 0 {
		return
	}
	if !p.Terminal {
		p.Lines = append(p.Lines, markdownTable(rows, math.MaxInt)...)
		return
	}
	widths, fits := fitColumns(append([]row{headerRow()}, rows...), p.Width)
	if !fits {
		addStacked(p, rows)
		return
	}
	addTableRow(p, headerRow(), widths)
	var rule row
	for i, width := range widths {
		rule[i] = []markup.Phrase{markup.Own("%s", strings.Repeat("─", width)).In(markup.Faint)}
	}
	addTableRow(p, rule, widths)
	for _, r := range rows {
		if height := addTableRow(p, r, widths); height > 1 {
			p.Gap()
		}
	}
}

// fitColumns narrows the widest column of sentences until the table fits, and
// reports false if that would leave it too narrow to read.
func fitColumns(rows []row, available int) (widths [ClaimColumns]int, fits bool) {
	total := (ClaimColumns - 1) * len(gutter)
	for i := range widths {
		for _, r := range rows {
			for _, item := range r[i] {
				widths[i] = max(widths[i], text.DisplayWidth(item.Terminal(false)))
			}
		}
		total += widths[i]
	}
	for ; total > available; total-- {
		// Evidence may be 1.5 times as wide as the others, since paths do not wrap well.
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

// addTableRow adds one row of the terminal's table, and returns its height.
func addTableRow(p *markup.Page, r row, widths [ClaimColumns]int) (height int) {
	var cells [ClaimColumns][]string
	for i, items := range r {
		// A citation's further lines are indented, so that it can be told from the next.
		hang := ""
		if i == evidenceColumn {
			hang = "  "
		}
		for _, item := range items {
			lines := markup.Wrap(item.Terminal(p.Color), widths[i], widths[i]-len(hang))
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
		p.Lines = append(p.Lines, strings.TrimRight(line, " "))
	}
	return height
}

// addStacked gives each claim a block of its own, where six columns do not fit.
func addStacked(p *markup.Page, rows []row) {
	const indent = "    "
	for _, r := range rows {
		number := text.PadRight(len(indent)-1, "#"+r[numberColumn][0].Terminal(false)) + " "
		p.Wrapped(number, indent, markup.Join(" · ", r[resultColumn][0], r[kindColumn][0].In(markup.Faint)))
		p.Wrapped(indent, indent, r[claimColumn][0])
		if how := r[howColumn][0]; len(how) > 0 {
			p.Wrapped(indent, indent+"  ", markup.Concat(markup.Own("Checked: ").In(markup.Faint), how))
		}
		for _, item := range r[evidenceColumn] {
			p.Wrapped(indent+"→ ", indent+"  ", item)
		}
		p.Gap()
	}
}
