package history

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// tagged returns the view of a history with one commit for each tag, and one after them.
func tagged(t *testing.T, tree files, tags ...string) *gitrepo.View {
	t.Helper()
	r := gittest.New(t)
	r.Commit("start", tree)
	for _, tag := range tags {
		r.Commit(tag, nil)
		r.Git("tag", tag)
	}
	r.Commit("more", nil)
	return r.View("HEAD")
}

// thread reads a body and its comments, which "\n--\n" separates. Nobody writes twice.
func thread(text string) intake.Report {
	parts := strings.Split(text, "\n--\n")
	issue := verdict.Issue{Number: 7, Title: "Report", Body: parts[0], Author: "reporter"}
	for _, comment := range parts[1:] {
		issue.Comments = append(issue.Comments, verdict.Comment{Body: comment})
	}
	return intake.Read(issue, intake.Options{Repo: repo})
}

// summary shows a baseline as its tag, then "-" before each affected version, "+" before
// each that works, and "!" before each that brings the fix.
func summary(b verdict.Baseline) string {
	words := []string{b.Tag}
	for i, list := range [][]verdict.Release{b.Affected, b.Working, b.FixedIn} {
		for _, rel := range list {
			words = append(words, "-+!"[i:i+1]+rel.Name)
		}
	}
	if b.Newer {
		words = append(words, "newer")
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func TestAModelsReadings(t *testing.T) {
	t.Parallel()
	view := tagged(t, nil, "v1.2.0", "util-1.3.0", "v1.3.0", "v1.4.0")
	const two = "Kaputt mit v1.2.0. Es geht mit v1.3.0."
	for name, c := range map[string]struct {
		thread  string
		reading Reading
		want    string
	}{
		"works":                       {two, Reading{"1.3.0", intake.Works, "Es geht mit v1.3.0"}, "v1.2.0 -v1.2.0 +v1.3.0"},
		"fixed":                       {two, Reading{"v1.3.0", intake.FixedIn, "Es geht mit v1.3.0"}, "v1.2.0 -v1.2.0 +v1.3.0 !v1.3.0"},
		"left out":                    {two, Reading{"v1.2.0", intake.Affected, "Kaputt mit v1.2.0"}, "v1.2.0 -v1.2.0 -v1.3.0"},
		"invented words":              {two, Reading{"v1.3.0", intake.Works, "v1.3.0 works"}, "v1.3.0 -v1.2.0 -v1.3.0"},
		"words of another":            {two, Reading{"v1.3.0", intake.Works, "Kaputt mit v1.2.0"}, "v1.3.0 -v1.2.0 -v1.3.0"},
		"an invented role":            {two, Reading{"v1.3.0", "fine", "Es geht mit v1.3.0"}, "v1.3.0 -v1.2.0 -v1.3.0"},
		"an invented version":         {two, Reading{"v9.0.0", intake.Affected, "Kaputt mit v9.0.0"}, "v1.3.0 -v1.2.0 -v1.3.0"},
		"denied in a later part":      {two + "\n--\nEs ist auch mit v1.3.0 kaputt.", Reading{"v1.3.0", intake.FixedIn, "Es geht mit v1.3.0"}, "v1.2.0 -v1.2.0 -v1.3.0"},
		"denied in the same part":     {"Behoben mit v1.3.0. Es ist auch mit v1.3.0 kaputt.", Reading{"v1.3.0", intake.FixedIn, "Behoben mit v1.3.0"}, "v1.3.0 -v1.3.0"},
		"quoted in the reply":         {"Kaputt mit v1.2.0.\n--\n> Und v1.3.0?\n\nEs geht mit v1.3.0.", Reading{"v1.3.0", intake.Works, "Es geht mit v1.3.0"}, "v1.2.0 -v1.2.0 +v1.3.0"},
		"said twice":                  {"Broken on v1.3.0. All is well with v1.2.0. I went back to v1.2.0.", Reading{"v1.2.0", intake.Works, "All is well with v1.2.0"}, "v1.3.0 -v1.3.0 +v1.2.0"},
		"also a bound":                {"Alles gut mit v1.3.0. All newer than v1.3.0 hang.", Reading{"v1.3.0", intake.Works, "Alles gut mit v1.3.0"}, "-v1.4.0 +v1.3.0"},
		"denied in the same sentence": {"Es geht mit v1.3.0, nur nicht immer mit v1.3.0.", Reading{"v1.3.0", intake.Works, "Es geht mit v1.3.0"}, "v1.3.0 -v1.3.0"},
		"spelt otherwise":             {"Kaputt seit 1.4 hier.", Reading{"1.4.0", intake.Affected, "seit 1.4 hier"}, "-v1.4.0"},
		"another product's":           {"Datenbank (v2.0.0) ist leer.", Reading{"v2.0.0", intake.OtherProduct, "Datenbank (v2.0.0)"}, ""},
		"named as ours":               {"With widget 2.0.0.", Reading{"2.0.0", intake.OtherProduct, "widget 2.0.0"}, "newer"},
		"missed by code":              {"Kaputt seit 1.4 hier.", Reading{"1.4", intake.Affected, "seit 1.4 hier"}, "v1.4.0 -v1.4.0"},
		"only a guard":                {"Kaputt seit 1.4 hier.", Reading{"1.4", intake.Affected, "since 1.4"}, "-v1.4.0"},
		"newer":                       {"Kaputt seit 1.5 hier.", Reading{"1.5", intake.Affected, "seit 1.5 hier"}, "newer"},
		"a package's":                 {"With util 1.3.0.", Reading{"1.3.0", intake.Affected, "util 1.3.0"}, "util-1.3.0 -util-1.3.0"},
		"a bound":                     {"All newer than 1.4.0 hang.", Reading{"1.4.0", intake.Works, "newer than 1.4.0"}, "+v1.4.0 newer"},
		"a branch of any name":        {"Kaputt auf canary.", Reading{"canary", intake.Affected, "auf canary"}, "-canary"},
		"no version":                  {"Kaputt.", Reading{"unknown", intake.Affected, "Kaputt"}, ""},
		"a branch":                    {"All is well on master.", Reading{"master", intake.Works, "well on master"}, ""},
	} {
		require.Equal(t, c.want, summary(resolve(t, view, thread(c.thread), c.reading)), name)
	}
}

func TestEachPlaceThatAModelReadsIsCleared(t *testing.T) {
	t.Parallel()
	report := thread("Kaputt mit v1.3.0. Es geht mit v1.2.0. Ich bleibe bei v1.2.0.")
	b := resolve(t, tagged(t, nil, "v1.2.0", "v1.3.0"), report, Reading{"v1.2.0", intake.Works, "Es geht mit v1.2.0"}, Reading{"v1.2.0", intake.Works, "bleibe bei v1.2.0"})
	require.Equal(t, "v1.3.0 -v1.3.0 +v1.2.0", summary(b))
}

func TestAVersionUnderTheRepositorysNewNameIsItsOwn(t *testing.T) {
	t.Parallel()
	view := tagged(t, nil, "v1.2.0")
	for renamed, want := range map[string]string{"": "", "acme/gizmo": "newer"} {
		report := intake.Read(verdict.Issue{Title: "Report", Body: "gizmo version: 2.0.0", Renamed: renamed}, intake.Options{Repo: repo})
		require.Equal(t, want, summary(resolve(t, view, report)), renamed)
	}
}
