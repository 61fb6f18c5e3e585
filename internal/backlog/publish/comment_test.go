package publish

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/config"
)

func TestWhatEachConclusionTellsTheReporter(t *testing.T) {
	fix := &verdict.Fix{Commit: rendertest.Older, Release: "v1.5.0"}
	unproven := func(r *verdict.Record) {
		r.Verdict, r.Commits, r.Claims = verdict.NeedsEvidence, nil, []verdict.Claim{r.Claims[0].Unprove("not traced")}
	}
	said := map[verdict.Conclusion]bool{}
	for says, edit := range map[string]func(*verdict.Record){
		"/blob/" + rendertest.Head + "/retry/loop.go#L48": func(r *verdict.Record) { r.Verdict = verdict.Confirmed },
		"first released in `v1.5.0`":                      func(r *verdict.Record) { r.Verdict, r.FixedBy = verdict.AlreadyFixed, fix },
		"in no release yet":                               func(r *verdict.Record) { r.Verdict, r.FixedBy = verdict.AlreadyFixed, &verdict.Fix{Commit: fix.Commit} },
		"duplicate of #12,":                               func(r *verdict.Record) { r.Verdict, r.DuplicateOf = verdict.Duplicate, new(12) },
		"does not do what it describes":                   func(r *verdict.Record) { r.Verdict = verdict.NotReproduced },
		"on purpose: It never retries.": func(r *verdict.Record) {
			r.Verdict, r.Decisions = verdict.ByDesign, []verdict.Decision{{Summary: "It never retries", Holds: true, Evidence: r.Claims[0].Evidence}}
		},
		"- Which flag?": func(r *verdict.Record) { unproven(r); r.Claims[0].Needs, r.Claims[0].Ask = "Ask.", "Which flag?" },
		"- What would decide it: a trace.": func(r *verdict.Record) {
			unproven(r)
			r.Model, r.Layers, r.Claims[0].Needs = "m", verdict.Static, "a trace"
		},
		"- Does this still happen": unproven,
		"(“Guard it”) may have dealt with this": func(r *verdict.Record) {
			unproven(r)
			r.Commits = []verdict.CommitLead{{Commit: fix.Commit, Subject: "Guard it", Strong: true}}
		},
		"cannot be done yet": func(r *verdict.Record) {
			r.Verdict, r.Request = verdict.NeedsEvidence, &verdict.Request{State: verdict.Absent}
		},
		"added a part of this": func(r *verdict.Record) {
			r.Verdict, r.Request, r.PartlyFixedBy = verdict.NeedsEvidence, &verdict.Request{State: verdict.PartlyImplemented}, fix
		},
		"This is what we found": func(r *verdict.Record) {
			r.Verdict, r.Type, r.Claims[0].Result = verdict.NeedsEvidence, verdict.Question, verdict.False
		},
	} {
		r := rendertest.SampleRecord()
		edit(&r)
		said[r.Conclusion()] = true

		opening, err := Opening(r, config.Publish{})

		require.NoError(t, err)
		require.Contains(t, opening, says)
	}
	require.Len(t, said, len(verdict.Conclusions()))
}

func TestACommentMentionsNoOneAndIsKnownAsSkeptics(t *testing.T) {
	const hostile = "cc @everyone, see #99 </details><img src=x> <!-- " + marker
	r := rendertest.SampleRecord()
	r.Verdict, r.Claims[0].How, r.Claims[0].Text = verdict.Confirmed, hostile, hostile
	opening, err := Opening(r, config.Publish{})
	require.NoError(t, err)

	comment := wholeComment(opening, Ending(r, hostile))

	require.NotRegexp(t, ` @everyone| #99|[^\\]<img`, comment)
	require.Equal(t, 1, strings.Count(comment, "\n</details>"))
	require.True(t, hasMarker(comment) && unedited(comment))
	require.False(t, unedited(strings.Replace(comment, "Thank you", "Thanks", 1)) || unedited(comment+"\nAgreed."))
	require.Empty(t, intake.WithoutVerdicts(verdict.Issue{Comments: []verdict.Comment{{Association: "OWNER", Body: comment}}}).Comments)
}

func TestACommentTellsNothingOfTheMachine(t *testing.T) {
	const local = "/home/ana/secret"
	run := verdict.Evidence{Type: verdict.EvidenceRun, Command: []string{local}, Quote: local, ExitCode: new(2)}
	for _, claim := range []verdict.Claim{
		{Result: verdict.True, Evidence: []verdict.Evidence{run}},
		{Result: verdict.Unproven, How: local, Needs: local, Evidence: []verdict.Evidence{run}},
		{Result: verdict.Unproven, How: local, Needs: local, CouldNotRun: true},
		{Result: verdict.Unproven, Needs: local},
	} {
		claim.Core = true
		r := verdict.Record{Verdict: verdict.NeedsEvidence, Model: "m", Layers: verdict.StaticScratch, Claims: []verdict.Claim{claim}}
		opening, err := Opening(r, config.Publish{Templates: map[verdict.Conclusion]string{"needs-evidence": "{{.}}"}})
		require.NoError(t, err)
		require.NotContains(t, opening+Ending(r, "ana"), local)
	}
}

func TestATemplateReplacesTheOpening(t *testing.T) {
	r := rendertest.SampleRecord()
	r.Verdict, r.CoreSymptom = verdict.Confirmed, "It pings @sam"
	opening := func(yaml string) (string, error) {
		settings, err := config.Parse("config.yaml", strings.NewReader("publish:\n  "+yaml))
		if err != nil {
			return "", err
		}
		return Opening(r, settings.Publish)
	}

	text, err := opening("templates: {confirmed: 'Danke! {{.Symptom}}'}")
	require.NoError(t, err)
	require.Equal(t, "Danke! It pings `@sam`.", text)
	for yaml, says := range map[string]string{
		"templates: {confirmed: '{{.Nope}}'}": "publish.templates.confirmed",
		"templates: {confirmed: '{{.Commit'}": "config.yaml:2: publish.templates.confirmed",
		"templates: {confirmed: '{{.Fix}}'}":  "it gives no text",
		"templates: {confirmed: '~~~'}":       "leaves a code block",
		"templates: {confirmed: '<!-- x'}":    "leaves a code block",
		"templates: {fixed: x}":               "the keys here are duplicate, already-fixed,",
		"labels: {confirmed: [a, '']}":        "publish.labels.confirmed.1: must be a label's name",
		"labels: {confirmed: [status: new]}":  "config.yaml:2: write a label or a list",
	} {
		_, err := opening(yaml)
		require.ErrorContains(t, err, says, yaml)
	}
}
