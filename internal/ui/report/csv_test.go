package report

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func sheetOf(t *testing.T, report verdict.Report) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, CSV(&out, report))
	sheet, marked := strings.CutPrefix(out.String(), "\ufeff")
	require.True(t, marked, "without the byte order mark Excel does not read UTF-8")
	return sheet
}

// rowsOf returns each row's cells by the name of their column.
func rowsOf(t *testing.T, report verdict.Report) (rows []map[string]string) {
	t.Helper()
	lines, err := csv.NewReader(strings.NewReader(sheetOf(t, report))).ReadAll()
	require.NoError(t, err)
	for _, cells := range lines[1:] {
		row := map[string]string{}
		for i, name := range lines[0] {
			row[name] = cells[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestSweepCSV(t *testing.T) {
	rows := rowsOf(t, sampleReport())
	var order []string
	for _, row := range rows {
		order = append(order, row["issue"]+" "+row["action"])
	}
	require.Equal(t, []string{
		"10 approve", "9 fix-critical", "7 close", "6 close", "8 fix", "5 review", "4 review", "11 retry", "3 look", "2 decide", "1 investigate", "12 wait",
	}, order)
	require.Subset(t, rows[2], map[string]string{
		"title": "Panic with zero tries", "verdict": "already-fixed", "basis": "ran", "fixed_by": rendertest.Older, "fixed_in": "v1.5.0",
		"change": "verdict", "was": "confirmed", "opened": "2026-03-08", "url": "https://github.com/acme/retry/issues/7",
	})
	require.Subset(t, rows[4], map[string]string{"status": "carried", "commit": rendertest.Older})
	require.Subset(t, rows[5], map[string]string{"duplicate_of": "8"})
	require.Subset(t, rows[7], map[string]string{"verdict": "", "error": "the model timed out"})
	require.Empty(t, rowsOf(t, newSweep().Report))
}

func TestASpreadsheetKeepsTitlesAsText(t *testing.T) {
	for title, want := range map[string]string{
		`=HYPERLINK("x","y")`: `'=HYPERLINK("x","y")`,
		"+1":                  "'+1",
		"--force hangs":       "'--force hangs",
		"@SUM(A1)":            "'@SUM(A1)",
		"\t\r\n =1+1":         "'=1+1",
		"＝1+1":                "'＝1+1",
		"a;=1+1":              "a;'=1+1",
		"1.10":                "'1.10",
		"(5)":                 "'(5)",
		"$.50":                "'$.50",
		"Mar 3":               "'Mar 3",
		"3 March 2020":        "'3 March 2020",
		"TRUE":                "'TRUE",
		"#REF!":               "'#REF!",
		"Marshal 3":           "Marshal 3",
		"1e5":                 "'1e5",
		"a\u202eb\x1b[2J":     `a\u202eb\x1b[2J`,
		`a = "b", 日本語`:        `a = "b", 日本語`,
	} {
		b := newSweep()
		b.skip(1, title, verdict.StatusPending, "")
		require.Equal(t, want, rowsOf(t, b.Report)[0]["title"])
	}
}

func TestHostileTextInASheet(t *testing.T) {
	rendertest.Seeded(5, func(text string) {
		report := hostileReport("=" + text + ";-" + text)
		sheet := sheetOf(t, report)
		rendertest.RequirePrintable(t, strings.ReplaceAll(sheet, "\r\n", "\n"))
		require.Equal(t, 1+len(report.Sweep.Issues), strings.Count(sheet, "\n"))
		for _, row := range rowsOf(t, report) {
			for _, cell := range row {
				require.NotRegexp(t, `(^|;)[\s"]*[-=+@]`, cell)
			}
		}
	})
}
