package investigate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/references"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAbsenceEndsASymptomOnlyIfCodeFoundItInNoCommit(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit("Add a codec", gittest.Files{"codec/frame.c": "int frame_size(void);\n"})
	repo.Git("tag", "v1.0.0")
	v := investigator(t, repo, "HEAD", report("On v1.0.0, `frame_reorder()` in `codec/reorder.c` reads freed memory."), nil)
	lacking := func(path string) *script {
		return say(answer(obj{"result": "false", "evidence": []obj{{"type": "absent", "path": path}}}))
	}
	requireUnproven(t, check(t, v, lacking("codec/reorder.c")))

	var err error
	v.Against, err = references.TreeFact(t.Context(), v.Source.View, v.Repo, v.Report, v.Baseline)
	require.NoError(t, err)
	requireUnproven(t, check(t, v, lacking("codec/other.c")))

	told := lacking("codec/reorder.c")
	claim := check(t, v, told)
	require.Contains(t, told.shown(), v.Against.How)
	require.Equal(t, verdict.False, claim.Result)
	require.Equal(t, verdict.Read, claim.Basis)
	require.Subset(t, claim.Evidence, v.Against.Evidence)

	once := coreClaim
	once.Kind = verdict.KindBehavior
	claim = checkClaim(t, v, lacking("codec/reorder.c"), once)
	require.Equal(t, verdict.False, claim.Result, "code that never existed did not fail even once")
}

func TestAThreadThatWasNotSplitIsNotDismissed(t *testing.T) {
	t.Parallel()
	require.True(t, splitter(t, "Please add a median. Mean crashes too.")(say(answer(`{"claims": [`))).SymptomDropped)
}
