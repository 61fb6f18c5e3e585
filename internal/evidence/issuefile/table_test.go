package issuefile

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAListIsNotReadAsOneIssue(t *testing.T) {
	for _, content := range []string{
		"number,title,body\n7,Crash,\"It stops,\nalways.\"\n",
		"\uFEFF\"Number\";\"Title\"\r\n7;Crash\r\n",
		"number\ttitle\n7\tCrash\n",
		"number, title, body\n7, Crash, It stops.\n",
		"sep=;\nnumber;title\n7;Crash\n",
		"Open issues\n\nnumber,title,body\n7,Crash,It stops.\n",
		"Nummer;Titel;Text\n7;Absturz;Es endet.\n",
		"7,Crash,It stops.\n8,Hang,It waits.\n",
		"| # | Title |\n|---|---|\n| 7 | Crash |\n",
		"- number: 7\n  title: Crash\n- number: 8\n  title: Hang\n",
		"# Open issues\n---\n- title: Crash\n  body: |\n    It stops.\n",
		"issues:\n  - {number: 7, title: Crash}\n",
		"---\nnumber: 7\ntitle: Crash\n---\nnumber: 8\ntitle: Hang\n",
		"title: Crash\nnumber: 7\n---\ntitle: Hang\nnumber: 8\n",
		"number: 7\ntitle: Crash\n",
		"# Exported: 2026-01-02\n# By: ana\nnumber,title\n7,Crash\n",
		"```yaml\n- number: 7\n  title: Crash\n```\n",
		"- number:\u00a07\n\ttitle: Crash\n",
	} {
		_, err := savedIssues("stdin", content)
		require.ErrorContains(t, err, "which is not read; give JSON or JSON Lines", content)
	}
}

func TestAReportThatHoldsAListIsStillAReport(t *testing.T) {
	for content, title := range map[string]string{
		"Crash on load, save, and exit\nOn Linux, macOS, and BSD.": "Crash on load, save, and exit",
		"Fails at 1,000 rows\nAnd at 2,000.":                       "Fails at 1,000 rows",
		"Lost fields\nThe id, title, and body are empty.":          "Lost fields",
		"Wrong width\n\n| id | title |\n|---|---|\n| 1 | a |":      "Wrong width",
		"# Import fails\n\nid,title\n1,a":                          "Import fails",
		"Import fails\n```\nid,title\n1,a\n```":                    "Import fails",
		"# Menu is empty\nmenu:\n  - title: Home\n    url: /":      "Menu is empty",
		"# Crash\n- version: 1.2\n- os: Linux":                     "Crash",
		"---\nlabels: bug\ntitle: Crash\n---\nVersion: 1.2\nOS: x": "Crash",
	} {
		got, err := savedIssues("stdin", content)
		require.NoError(t, err, content)
		require.Equal(t, title, got[0].Title)
	}
}
