package commands

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestOnlyTheRepositorysOwnIssuesAreReadFromAFile(t *testing.T) {
	t.Setenv("GH_REPO", "")
	st, err := state.Open(t.Context(), config.Env{Home: t.TempDir(), Store: t.TempDir()}, state.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, st.Close()) })
	clone := gittest.New(t)
	clone.Commit("Start", nil)
	ours, nameless := target.Where{Repo: "Acme/Widget"}, target.Where{Dir: clone.Dir}

	for _, spelling := range []string{
		`"repository_url":"https://api.github.com/repos/%s"`,
		`"url":"https://github.com/%s/issues/7"`,
		`"repository":{"name":"x","nameWithOwner":"%s"}`,
	} {
		for name, c := range map[string]struct {
			where target.Where
			// file lists the repositories, each with a #3 and a #7. Want is empty for a refusal.
			file, want string
		}{
			"ours first":            {ours, "acme/widget other/tool", "acme/widget"},
			"ours last":             {ours, "other/tool acme/widget", "acme/widget"},
			"between namesakes":     {ours, "other/widget acme/widget third/widget", "acme/widget"},
			"a fork's parent":       {ours, "other/widget", "other/widget"},
			"two namesakes":         {ours, "other/widget third/widget", ""},
			"only another's":        {ours, "other/tool", ""},
			"no remote, one name":   {nameless, "other/tool", "other/tool"},
			"no remote, more names": {nameless, "acme/widget other/tool", ""},
		} {
			var items []string
			for repo := range strings.FieldsSeq(c.file) {
				for _, number := range []int{3, 7} {
					items = append(items, fmt.Sprintf(`{"number":%d,"title":%q,`+spelling+`}`, number, repo, repo))
				}
			}
			from := &From{"search.json", strings.NewReader(`{"items":[` + strings.Join(items, ",") + `]}`)}

			issue, key, err := pick(t.Context(), st, IssueRequest{Where: c.where, Number: 7, From: from})

			if c.want == "" {
				require.ErrorContains(t, err, "-R OWNER/REPO", name)
				continue
			}
			require.NoError(t, err, name)
			require.Equal(t, verdict.Issue{Number: 7, Title: c.want}, issue, name)
			var pooled []string
			require.NoError(t, tracker.Each(t.Context(), st.Store, key, func(issue verdict.Issue, _ tracker.Line) error {
				pooled = append(pooled, issue.Title)
				return nil
			}))
			require.Equal(t, []string{c.want, c.want}, pooled, name)
		}
	}
}
