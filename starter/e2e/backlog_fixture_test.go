package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

// meanReports returns n issues that [honest] confirms. Each names itself in its body.
func meanReports(n int) []verdict.Issue {
	issues := make([]verdict.Issue, n)
	for i := range issues {
		issues[i] = verdict.Issue{
			Number: i + 1, Title: meanSymptom, State: "open", CreatedAt: gittest.Start.Add(6*time.Hour + time.Duration(i)*time.Minute),
			Body: fmt.Sprintf("On v1.0.0 it ends in: integer divide by zero. This is ticket-%d.", i+1),
		}
	}
	return issues
}

var ticket = regexp.MustCompile(`ticket-(\d+)`)

// ticketOf returns the one of [meanReports] that a request is about.
func ticketOf(req model.Request) int {
	for _, message := range req.Messages {
		if match := ticket.FindStringSubmatch(message.Text); match != nil {
			n, _ := strconv.Atoi(match[1])
			return n
		}
	}
	return 0
}

// backlogCommand commits the fixture, and returns the command that sweeps n reports of it.
func (w *world) backlogCommand(n int, flags ...string) []string {
	w.commitMean()
	return append([]string{"backlog", "--json", "--from", w.issuesFile(meanReports(n))}, flags...)
}

func (w *world) issuesFile(issues []verdict.Issue) string {
	var lines strings.Builder
	for _, issue := range issues {
		lines.WriteString(marshal(w.t, obj{
			"number": issue.Number, "title": issue.Title, "body": issue.Body, "state": issue.State, "createdAt": issue.CreatedAt, "labels": issue.Labels,
		}) + "\n")
	}
	return w.file("issues.jsonl", lines.String())
}

func decodeLines[T any](r result) (values []T) {
	r.t.Helper()
	for line := range strings.Lines(r.stdout) {
		var value T
		require.NoError(r.t, json.Unmarshal([]byte(line), &value), line)
		values = append(values, value)
	}
	return values
}

// swept returns a sweep's verdicts by issue, and asserts that none has two.
func (r result) swept() map[int]verdict.Record {
	r.t.Helper()
	records := map[int]verdict.Record{}
	for _, record := range decodeLines[verdict.Record](r) {
		require.NotContains(r.t, records, record.Issue)
		records[record.Issue] = record
	}
	return records
}

// verified returns, in order, the issues whose verdict was not carried over.
func (r result) verified() []int {
	issues := []int{}
	for _, record := range decodeLines[verdict.Record](r) {
		if record.Carried == nil {
			issues = append(issues, record.Issue)
		}
	}
	slices.Sort(issues)
	return issues
}

func (w *world) sweepID() (id string) {
	eventually(w.t, "the sweep is listed", func() bool {
		id = strings.TrimSpace(w.run("runs", "--limit", "0", "--jq", `[.[] | select(.workflow == "Backlog")][0].run // ""`).exits(0).stdout)
		return id != ""
	})
	return id
}

// slowly answers as [honest] does, after a wait.
func slowly(wait time.Duration) behaviour {
	return func(req model.Request) modeltest.Response {
		time.Sleep(wait)
		return honest(req)
	}
}

func requireNoWrites(t *testing.T, hub *githubtest.Server) {
	for _, r := range hub.Requests() {
		require.False(t, r.Writes(), r.URI)
	}
}
