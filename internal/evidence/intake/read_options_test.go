package intake

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestBothNamesOfARenamedRepositoryAreItsOwn(t *testing.T) {
	issue := verdict.Issue{Title: "Crash", Renamed: "Newco/Kit", Body: "See https://github.com/newco/kit/blob/main/a.go#L3 and https://github.com/acme/tool/blob/main/b.go#L4, " +
		"newco/kit#5, acme/tool#6, other/kit#8, newco/kit@abcdef1 and https://github.com/newco/kitchen/issues/7."}

	report := Read(issue, Options{Repo: "acme/tool"})

	var found []Reference
	for _, ref := range report.References {
		found = append(found, Reference{Path: ref.Path, Issue: ref.Issue, Rev: ref.Rev})
	}
	require.Subset(t, found, []Reference{{Path: "a.go", Rev: "main"}, {Path: "b.go", Rev: "main"}, {Issue: 5}, {Issue: 6}, {Rev: "abcdef1"}})
	require.NotContains(t, found, Reference{Issue: 8})
	require.Equal(t, []string{"https://github.com/newco/kitchen/issues/7"}, report.Unread)
}

func TestANamedMaintainerCountsAsAMember(t *testing.T) {
	issue := verdict.Issue{Title: "Crash", Comments: []verdict.Comment{
		{Author: "Ana", Association: "CONTRIBUTOR", Body: "Not planned."}, {Author: "anatol", Association: "CONTRIBUTOR", Body: "Why?"}, {Author: "bo", Association: "OWNER", Body: "Cost."},
	}}

	parts := Read(issue, Options{Maintainers: []string{"ana", "bo"}}).Parts

	require.Equal(t, []string{"MEMBER", "CONTRIBUTOR", "OWNER"}, []string{parts[1].Association, parts[2].Association, parts[3].Association})
	require.Equal(t, "CONTRIBUTOR", issue.Comments[0].Association, "the snapshot stays as it was read")
}
