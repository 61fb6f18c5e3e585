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
		issue(1, "Drifting oven timers", ""), issue(2, "Oven door", ""), issue(3, "Till jams", ""), issue(501, "Oven timer drifts", ""),
	), "older issues that share words, best first")
	require.Equal(t, []int{499, 1}, similarTo(self, issue(1, "Oven timer", ""), issue(499, "Oven timer", "")), "nearer in time")
	require.Empty(t, similarTo(self, issue(1, "Till jams", "<!-- oven timer drifts -->")), "hidden text")
	require.Empty(t, similarTo(self, issue(1, "Oven timer", ""), issue(1, "Till jams", "")), "an issue that was replaced")
	require.Equal(t, []int{3}, similarTo(issue(500, "Oven", "Like #3 and #9."), issue(3, "Till jams", "")), "a mention")
	require.Empty(t, similarTo(verdict.Issue{}))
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
