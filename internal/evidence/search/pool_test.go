package search

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

func issue(number int, title, body string) verdict.Issue {
	return verdict.Issue{Number: number, Title: title, Body: body, CreatedAt: time.Date(2020, 1, number, 0, 0, 0, 0, time.UTC)}
}

func similarTo(self verdict.Issue, others ...verdict.Issue) (numbers []int) {
	pool := NewPool()
	for _, other := range append(others, self) {
		pool.Add(other)
	}
	for _, s := range pool.Similar(intake.Read(self, intake.Options{})) {
		numbers = append(numbers, s.Issue)
	}
	return numbers
}

func TestSimilar(t *testing.T) {
	self := issue(500, "Oven timer drifts", "")
	require.Equal(t, []int{1, 2}, similarTo(self,
		issue(1, "Drifting oven timers", ""), issue(2, "Oven timer beeps", ""), issue(3, "Till jams", ""), issue(501, "Oven timer drifts", ""),
	), "older issues that share words, best first")
	require.Equal(t, []int{499, 1}, similarTo(self, issue(1, "Oven timer", ""), issue(499, "Oven timer", "")), "nearer in time")
	require.Empty(t, similarTo(self, issue(1, "Till jams", "<!-- oven timer drifts -->")), "hidden text")
	require.Empty(t, similarTo(self, issue(1, "Oven timer", ""), issue(1, "Till jams", "")), "an issue that was replaced")
	require.Equal(t, []int{3}, similarTo(issue(500, "Oven", "Like #3 and #9."), issue(3, "Till jams", "")), "a mention")
	require.Empty(t, similarTo(verdict.Issue{}))
}

func TestSimilarHasAFloorInAnyLanguageAndPool(t *testing.T) {
	for _, c := range []struct{ self, same, other [2]string }{
		{
			[2]string{"Upload of a file stalls", "A large file never finishes uploading."},
			[2]string{"Uploads stall near the end", "Uploading a video never finishes."},
			[2]string{"Licence file is out of date", "It is a large problem."},
		},
		{
			[2]string{"Die Rechnung wird nicht gedruckt", "Der Drucker bleibt bei der zweiten Seite stehen."},
			[2]string{"Drucker stoppt", "Eine Rechnung wird nur bis zur zweiten Seite gedruckt."},
			[2]string{"Das Logo wird nicht angezeigt", "Bei der Anmeldung fehlt die Grafik."},
		},
		{
			[2]string{"La factura no se imprime", "La impresora se para en la segunda página."},
			[2]string{"La impresora se detiene", "No imprime toda la factura."},
			[2]string{"El logo no se ve en la portada", "Es para la web."},
		},
		{
			[2]string{"上传大文件时进度卡住", "进度条一直不动"},
			[2]string{"大文件上传进度卡住了", "进度条不动"},
			[2]string{"许可证文件的年份过期", "一直没有更新"},
		},
	} {
		self, pool := issue(500, c.self[0], c.self[1]), NewPool()
		others := []verdict.Issue{issue(1, c.same[0], c.same[1]), issue(2, c.other[0], c.other[1])}
		require.Equal(t, []int{1}, similarTo(self, others...), self.Title)
		for n := range 200 {
			others = append(others, issue(n+3, "Till jams", ""))
		}
		require.Equal(t, []int{1}, similarTo(self, others...), self.Title)
		for _, other := range others {
			pool.Add(other)
		}
		require.Len(t, pool.Nearest(intake.Read(self, intake.Options{})), 2, "a model is still shown both")
	}
}

func TestSimilarAreTen(t *testing.T) {
	var others []verdict.Issue
	for n := range 15 {
		others = append(others, verdict.Issue{Number: 15 - n, Title: "Oven timer"})
	}
	require.Equal(t, []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, similarTo(issue(500, "Oven timer", ""), others...))
}

func TestQueries(t *testing.T) {
	queries := Queries(report(`Bug: "preheatOven" OR repo:x/y fails with the thermostat`, "The thermostat is stuck."))
	require.Len(t, queries, 3)
	require.Equal(t, []string{"preheatoven", "thermostat"}, queries[0])
	for _, words := range queries {
		for _, word := range words {
			require.Regexp(t, `^[a-z]+$`, word)
			require.NotContains(t, []string{"or", "bug", "fails"}, word)
		}
	}
	require.Empty(t, Queries(report("It does not work", "")))
}
