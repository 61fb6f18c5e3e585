package verdict_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v "github.com/skeptic/skeptic/internal/core/verdict"
)

func asking(kind v.IssueType, results ...v.Result) v.Findings {
	return with(bug(results...), func(f *v.Findings) { f.Type = kind })
}

func recordOf(f v.Findings) v.Record {
	return v.Record{Layer2: v.Layer2{State: v.Layer2NotNeeded}}.Conclude(f, f.Decide(), v.Ratification{}, nil)
}

func TestARequestsStateGoesWithItsVerdict(t *testing.T) {
	for name, tc := range map[string]struct {
		findings v.Findings
		verdict  v.Verdict
		state    v.RequestState
	}{
		"a commit added it":          {asking(v.Feature, v.Fixed), v.AlreadyFixed, v.Implemented},
		"it always could be done":    {asking(v.Feature, v.False), v.NotReproduced, v.Exists},
		"a decision rules it out":    {with(asking(v.Feature, v.True), func(f *v.Findings) { f.Decisions = []v.Decision{decision} }), v.ByDesign, v.Declined},
		"it shipped all the same":    {with(asking(v.Feature, v.Fixed), func(f *v.Findings) { f.Decisions = []v.Decision{decision} }), v.AlreadyFixed, v.Implemented},
		"a part was added":           {asking(v.Feature, v.PartlyFixed), v.NeedsEvidence, v.PartlyImplemented},
		"one item of two was added":  {asking(v.Feature, v.Fixed, v.True), v.NeedsEvidence, v.PartlyImplemented},
		"it cannot be done":          {asking(v.Feature, v.True), v.NeedsEvidence, v.Absent},
		"it was asked for before":    {with(asking(v.Feature, v.True), func(f *v.Findings) { f.Original = original }), v.Duplicate, v.Absent},
		"it is unproven":             {asking(v.Feature, v.Unproven), v.NeedsEvidence, v.Unchecked},
		"it has no row":              {asking(v.Feature), v.NeedsEvidence, v.Unchecked},
		"another item is unproven":   {asking(v.Feature, v.Fixed, v.Unproven), v.NeedsEvidence, v.Unchecked},
		"some of its thread was cut": {with(asking(v.Feature, v.Fixed), func(f *v.Findings) { f.Cut = true }), v.NeedsEvidence, v.Unchecked},
	} {
		t.Run(name, func(t *testing.T) {
			record := recordOf(tc.findings)
			require.Equal(t, tc.verdict, record.Verdict)
			require.Equal(t, &v.Request{State: tc.state}, record.Request)
			require.Equal(t, tc.state == v.PartlyImplemented, record.PartlyFixedBy != nil)
			require.Equal(t, v.Layer2NotNeeded, record.Layer2.State)
		})
	}
}

func TestADemotedRequestIsUnchecked(t *testing.T) {
	record := v.Record{}.Conclude(asking(v.Feature, v.Fixed), v.Abstain(), v.Ratification{}, &v.Demotion{Draft: v.AlreadyFixed})
	require.Equal(t, v.Unchecked, record.Request.State)
}

func TestAnAnsweredQuestionIsCitedAndNotDismissed(t *testing.T) {
	record := recordOf(asking(v.Question, v.False))
	require.Equal(t, v.NeedsEvidence, record.Verdict)
	require.Nil(t, record.Request)
	require.Contains(t, record.Next, "a.go:3")
}

func TestAPartialFixIsNamedApartFromAFix(t *testing.T) {
	for _, f := range []v.Findings{bug(v.PartlyFixed), bug(v.Fixed, v.True), bug(v.True, v.Fixed)} {
		record := recordOf(f)
		require.Equal(t, v.Confirmed, record.Verdict)
		require.Nil(t, record.FixedBy)
		require.Equal(t, "f1xed", record.PartlyFixedBy.Commit)
	}
}
