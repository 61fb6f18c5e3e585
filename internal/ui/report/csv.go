package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// csvColumns are a public interface: add at the end, and rename none.
var csvColumns = []struct {
	name string
	cell func(Entry) string
}{
	{"issue", func(e Entry) string { return strconv.Itoa(e.Issue) }},
	{"title", func(e Entry) string { return textCell(e.Title) }},
	{"action", func(e Entry) string { return textCell(e.Action) }},
	{"verdict", func(e Entry) string { return textCell(e.Verdict) }},
	{"status", func(e Entry) string { return textCell(e.Status) }},
	{"basis", func(e Entry) string { return textCell(e.Basis) }},
	{"next", func(e Entry) string { return textCell(e.Next) }},
	{"core_symptom", func(e Entry) string { return textCell(e.CoreSymptom) }},
	{"type", func(e Entry) string { return textCell(e.Type) }},
	{"domain", func(e Entry) string { return textCell(e.Domain) }},
	{"labels", func(e Entry) string { return textCell(strings.Join(e.Labels, ", ")) }},
	{"opened", func(e Entry) string { return day(e.CreatedAt) }},
	{"duplicate_of", func(e Entry) string {
		if e.DuplicateOf == nil {
			return ""
		}
		return strconv.Itoa(*e.DuplicateOf)
	}},
	{"fixed_by", func(e Entry) string { return textCell(orNoFix(e.FixedBy).Commit) }},
	{"fixed_in", func(e Entry) string { return textCell(orNoFix(e.FixedBy).Release) }},
	{"leads", func(e Entry) string { return textCell(strings.Join(first(e.Leads, render.MaxLeadsShown), ", ")) }},
	{"change", func(e Entry) string { return textCell(e.Change) }},
	{"was", func(e Entry) string { return textCell(e.Was) }},
	{"error", func(e Entry) string { return textCell(e.Error) }},
	{"commit", func(e Entry) string { return textCell(e.Commit) }},
	{"url", func(e Entry) string { return textCell(e.URL) }},
	{"run", func(e Entry) string { return textCell(e.Run) }},
	{"state", func(e Entry) string { return textCell(e.State) }},
	{"request", func(e Entry) string { return textCell(e.request()) }},
	{"partly_fixed_by", func(e Entry) string { return textCell(orNoFix(e.PartlyFixedBy).Commit) }},
	{"likely_fix", func(e Entry) string { return textCell(e.LikelyFix) }},
	{"reactions", func(e Entry) string { return strconv.Itoa(e.Reactions) }},
	{"decision", func(e Entry) string { return textCell(cmp.Or(e.Decision, &verdict.TriageDecision{}).Kind) }},
	{"decided_by", func(e Entry) string { return textCell(cmp.Or(e.Decision, &verdict.TriageDecision{}).By) }},
}

// CSV writes a row for each issue, the most pressing first. It starts with a byte
// order mark, which Excel needs in order to read UTF-8.
func CSV(w io.Writer, r verdict.Report) error {
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	cells := make([]string, len(csvColumns))
	for i, column := range csvColumns {
		cells[i] = column.name
	}
	fmt.Fprint(out, "\ufeff", strings.Join(cells, ","), "\r\n")
	for _, e := range Summarize(r).Issues {
		for i, column := range csvColumns {
			cells[i] = column.cell(e)
		}
		fmt.Fprint(out, strings.Join(cells, ","), "\r\n")
	}
	return out.Flush()
}

func orNoFix(fix *verdict.Fix) verdict.Fix {
	if fix == nil {
		return verdict.Fix{}
	}
	return *fix
}

const month = `(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)`

var (
	// formula matches the start of a spreadsheet formula. It also looks after a
	// semicolon, where many locales start a cell.
	formula = regexp.MustCompile(`(^|;)([ "]*[=+\-@＝＋－＠])`)
	// convertible matches text that a spreadsheet would take for a number, a date, a
	// truth value or an error. It would rewrite such text, as 1.10 to 1.1.
	convertible = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
		`[(.\p{Sc} ]*\d[\d.,/: %)\p{Sc}-]*(e[+-]?\d+|[ap]m)?`,
		month + `[ -]?\d[\d, -]*`,
		`\d+[ -]` + month + `[\d, -]*`,
		`true|false|#n/a|#[a-z/0]+[!?]`,
	}, "|") + `)$`)
)

// textCell keeps a spreadsheet from reading text as a formula or a value. It quotes
// every cell, because importers split bare text at semicolons too. Package
// encoding/csv cannot be told to do that.
func textCell[T ~string](value T) string {
	text := formula.ReplaceAllString(markup.Prose(value).Plain(), "$1'$2")
	switch {
	case text == "":
		return ""
	case convertible.MatchString(text):
		text = "'" + text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
