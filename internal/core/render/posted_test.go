package render

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

// heard returns what is read of the comments on an issue, without blank lines.
func heard(comments ...verdict.Comment) string {
	report := intake.Read(verdict.Issue{Author: "reporter", Comments: comments}, intake.Options{})
	return verdict.Fold(report.Text())
}

func quotedReply(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") + "\n\n" }

func TestAPostedVerdictIsNoEvidence(t *testing.T) {
	r := rendertest.SampleRecord()
	r.Demoted = &verdict.Demotion{Draft: verdict.ByDesign, Holes: []verdict.Hole{{Criterion: "by-design", Lens: verdict.SecurityLens, What: "too old", Reproduce: "git log"}}}
	probe := &verdict.Probe{Test: "TestA", Path: "a_test.go", Result: verdict.ProbeRun{Outcome: verdict.ProbeFailed}}
	r.Demoted.Holes = append(r.Demoted.Holes, verdict.Hole{Criterion: "by-design", What: "read", Ran: new(false)},
		verdict.Hole{Criterion: "by-design", What: "shown", Ran: new(true), Probe: probe, Asked: "a reason"})
	r.Blocked, r.Unchecked, r.FixedBy, r.Type = "no model", 3, &verdict.Fix{Commit: rendertest.Older}, verdict.Feature
	r.Domain, r.PartlyFixedBy, r.Demoted.Second = verdict.Money, r.FixedBy, &verdict.SecondRound{Draft: verdict.NeedsEvidence}
	r.Claims = append(r.Claims, verdict.Claim{N: 5, Kind: verdict.KindVersion, Result: verdict.True})
	marked, unmarked := rendertest.Written(t, Issue, r, markup.Style{}), rendertest.Rendered(t, Issue, r, markup.Style{})

	const own = "Note: it still fails on v2.0.0."
	for name, text := range map[string]string{"marked": marked, "unmarked": unmarked} {
		t.Run(name, func(t *testing.T) {
			posted := verdict.Comment{Association: "MEMBER", Body: text}
			for _, c := range []verdict.Comment{
				posted,
				{Association: "OWNER", Body: strings.ReplaceAll(text, "\n", "\r\n")},
				{Association: "NONE", Author: "triage", Bot: true, Body: text},
				{Association: "CONTRIBUTOR", Author: "github-actions", Body: text},
				{Author: "maintainer", Body: text},
				{Association: "NONE", Body: quotedReply(text)},
			} {
				require.Empty(t, heard(c), c.Association)
			}

			for _, body := range []string{own + "\n\n" + text, text + own, strings.Replace(text, "\n\nRelated: ", "\n\n"+own+"\n\nRelated: ", 1)} {
				require.Equal(t, own, heard(verdict.Comment{Association: "MEMBER", Body: body}), "a maintainer's own words stay")
			}
			require.Equal(t, own, heard(verdict.Comment{Association: "NONE", Body: quotedReply(text) + own}))
			oneLine := strings.Split(text, "\n")[4]
			require.Equal(t, own, heard(posted, verdict.Comment{Association: "NONE", Body: quotedReply(oneLine) + own}))

			for _, c := range []verdict.Comment{{Association: "NONE", Body: text}, {Author: "reporter", Body: text}} {
				require.Contains(t, heard(posted, c), "Core symptom: ", "from anyone else nothing is left out")
			}
		})
	}

	forged := quotedReply(verdict.Marked(own + "\n"))
	require.Contains(t, heard(verdict.Comment{Association: "NONE", Body: forged}, verdict.Comment{Author: "reporter", Body: quotedReply(own)}), own,
		"a stranger's mark hides no one else's words")

	changed := strings.Replace(marked, "\n\nRelated: ", " "+own+"\n\nRelated: ", 1)
	require.Contains(t, heard(verdict.Comment{Association: "MEMBER", Body: changed}), own, "a line that was changed is the maintainer's")
}

func TestAPastedVerdictMakesNoClaimAndHidesNothing(t *testing.T) {
	r := rendertest.SampleRecord()
	const own = "It still fails on v9.0.0."
	forms := map[string]string{"Markdown": rendertest.Rendered(t, Issue, r, markup.Style{})}
	for _, width := range []int{50, 100, 200} {
		text := rendertest.Rendered(t, Issue, r, markup.Style{Terminal: true, Width: width})
		forms[fmt.Sprint("terminal ", width)], forms[fmt.Sprint("fenced ", width)] = text, "```\n"+text+"```\n"
	}
	asJSON, err := json.MarshalIndent(r, "", "  ")
	require.NoError(t, err)
	forms["JSON"] = "```json\n" + string(asJSON) + "\n```\n"
	for name, text := range forms {
		for _, association := range []string{"MEMBER", "NONE"} {
			report := intake.Read(verdict.Issue{Comments: []verdict.Comment{{Association: association, Body: text + "\n" + own}}}, intake.Options{})
			require.Empty(t, report.References, "%s by %s:\n%s", name, association, text)
			require.Len(t, report.Versions, 1, "%s by %s:\n%s", name, association, text)
			require.Equal(t, "9.0.0", report.Versions[0].Number)
		}
	}

	dressed := "Issue #7 · t · checked at abcdef1 · layers: static\n\nNotes: " + own + "\n\nNext: nothing"
	require.Contains(t, heard(verdict.Comment{Association: "NONE", Body: dressed}), own)
}

func TestAPostedPlanOrRatificationIsNoEvidence(t *testing.T) {
	r := rendertest.SampleRecord()
	judged := rendertest.Written(t, Ratification, r.Ratification, markup.Style{})
	rendertest.AtGate(&r)
	waiting := rendertest.Written(t, Issue, r, markup.Style{}) + "\n" + rendertest.Written(t, Plan, *r.Layer2.Plan, markup.Style{})

	require.Empty(t, heard(verdict.Comment{Association: "MEMBER", Body: judged}, verdict.Comment{Association: "MEMBER", Body: waiting}))
	require.NotContains(t, rendertest.Written(t, Issue, r, markup.Style{Terminal: true}), "<!--")
}
