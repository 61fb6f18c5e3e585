package verdict_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v "github.com/skeptic/skeptic/internal/core/verdict"
)

func advised(r v.Record, f v.Findings) v.Record {
	r.Type, r.Claims = f.Type, f.Claims
	return r.Conclude(f, f.Decide(), v.Ratification{}, nil)
}

func TestTheStrongestLeadIsTheNextStepOfAnUndecidedIssue(t *testing.T) {
	weak := v.CommitLead{Commit: "aaaaaaa", Why: "names #3", Role: v.MayFix, Score: 9}
	cause := v.CommitLead{Commit: "bbbbbbb", Role: v.MayBreak, Strong: true}
	strong := v.CommitLead{Commit: "ccccccc", Subject: "Stop the timer", Why: "has its words", Role: v.MayFix, Strong: true}
	files := []v.Lead{{Path: "a.go"}, {Path: "b.go"}, {Path: "c.go"}, {Path: "d.go"}}
	led := v.Record{Leads: files, Commits: []v.CommitLead{weak, cause, strong}}
	unled := v.Record{Leads: files, Commits: []v.CommitLead{weak, cause}}
	feature := func(f *v.Findings) { f.Type = v.Feature }
	against := func(f *v.Findings) {
		f.Claims = append(f.Claims, v.Claim{N: 2, Result: v.Unproven, Against: true, How: "the target exists"})
	}
	for want, r := range map[string]v.Record{
		"See whether commit ccccccc fixed it: “Stop the timer”.": advised(led, bug(v.Unproven)),
		"See whether commit ccccccc settled it":                  advised(led, with(bug(), feature)),
		"In the repository, the target exists. Ask the reporter": advised(led, with(bug(v.Unproven), against)),
		"Look for the cause in a.go, b.go, c.go.":                advised(unled, bug(v.Unproven)),
		"Ask for a dump.":                   advised(unled, with(bug(v.Unproven), func(f *v.Findings) { f.Claims[0].Needs = "Ask for a dump." })),
		"Ask the reporter for the version":  advised(v.Record{}, bug(v.Unproven)),
		"Keep it open and schedule a fix":   advised(led, bug(v.True)),
		"What it asks for cannot be done":   advised(led, with(bug(v.True), feature)),
		"It is closed, but a symptom holds": advised(v.Record{Closed: true}, bug(v.True)),
		"Nothing: it is closed.":            advised(v.Record{Closed: true}, with(bug(v.True), feature)),
	} {
		require.Contains(t, r.Next, want)
		require.Equal(t, r.Next, r.NextStep())
	}

	read := advised(led, with(bug(v.Unproven), against))
	require.Empty(t, read.Layer2.Claims, "no run decides a dead link")
	require.Empty(t, read.Blocked)
}
