package investigate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

const withSum = "package stats\n\nfunc Sum(a, b int) int { return a + b }\n"

func TestOnlyCodeThatIsGoneCountsAsRemoved(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		change  func(*gittest.Repo) string
		removed bool
	}{
		"its file was deleted": {func(r *gittest.Repo) string {
			r.Git("rm", "-q", "mean.go")
			return r.Commit("Drop Mean", nil)
		}, true},
		"its function was deleted": {func(r *gittest.Repo) string {
			return r.Commit("Drop Mean", gittest.Files{"mean.go": "package stats\n"})
		}, true},
		"its line was rewritten": {func(r *gittest.Repo) string {
			return r.Commit("Tidy Mean", mean("return total/len(xs)"))
		}, false},
		"its file was renamed": {func(r *gittest.Repo) string {
			r.Git("mv", "mean.go", "average.go")
			return r.Commit("Rename", nil)
		}, false},
		"it moved to another file": {func(r *gittest.Repo) string {
			return r.Commit("Merge the files", gittest.Files{"mean.go": "package stats\n", "sum.go": withSum + mean(unguarded)["mean.go"]})
		}, false},
		"it moved, and was reworded": {func(r *gittest.Repo) string {
			return r.Commit("Merge the files", gittest.Files{"mean.go": "package stats\n", "sum.go": withSum + mean("return total / len(values)")["mean.go"]})
		}, false},
		"it came back elsewhere": {func(r *gittest.Repo) string {
			drop := r.Commit("Drop Mean", gittest.Files{"mean.go": "package stats\n"})
			r.Commit("Add Average", gittest.Files{"average.go": mean(unguarded)["mean.go"]})
			return drop
		}, false},
		"the commit left it alone": {func(r *gittest.Repo) string {
			return r.Commit("Drop Sum", gittest.Files{"sum.go": "package stats\n"})
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			repo.Write(gittest.Files{"sum.go": withSum})
			repo.Commit("Add Mean", mean(unguarded))
			repo.Git("tag", "v1.0.0")
			commit := tc.change(repo)
			v := investigator(t, repo, "HEAD", report("On v1.0.0 it divides by zero."), nil)

			claim := check(t, v, say(answer(obj{"result": "already-fixed", "removed": true, "fixed_by": commit, "evidence": []obj{quote("v1.0.0", 4, unguarded)}})))

			if !tc.removed {
				requireUnproven(t, claim)
				return
			}
			require.Equal(t, &verdict.Fix{Commit: commit, Removed: true}, claim.FixedBy)
			require.Contains(t, claim.Evidence, verdict.Evidence{Type: verdict.EvidenceAbsent, Commit: v.Commit(), Quote: unguarded})
		})
	}
}

func TestAPartialFixNamesItsCommitAndWhatRemains(t *testing.T) {
	t.Parallel()
	const remains = "A huge total still overflows."
	repo := gittest.New(t)
	first := repo.Commit("Add Mean", mean(unguarded))
	repo.Git("tag", "v1.0.0")
	fix := repo.Commit("Guard the division", mean(guarded))
	repo.Git("tag", "v1.1.0")
	issue := report("On v1.0.0 it divides by zero, and a huge total overflows.")
	issue.Comments = []verdict.Comment{{Author: "other", Body: "It still fails on v1.1.0."}}
	v := investigator(t, repo, "HEAD", issue, nil)
	cited := []obj{quote("v1.0.0", 4, unguarded), quote("", 4, guarded)}

	claim := check(t, v, say(answer(obj{"result": "partly-fixed", "fixed_by": fix, "remains": remains, "evidence": cited})))
	require.Equal(t, verdict.PartlyFixed, claim.Result)
	require.Equal(t, &verdict.Fix{Commit: fix, Release: "v1.1.0"}, claim.FixedBy)
	require.Equal(t, remains, claim.Remains)

	for name, wrong := range map[string]obj{
		"the whole, though a later version is affected": {"result": "already-fixed", "fixed_by": fix, "evidence": cited},
		"nothing remains":                {"result": "partly-fixed", "fixed_by": fix, "evidence": cited},
		"a commit that the reporter had": {"result": "partly-fixed", "fixed_by": first, "remains": remains, "evidence": cited},
		"nothing from before":            {"result": "partly-fixed", "fixed_by": fix, "remains": remains, "evidence": cited[1:]},
	} {
		t.Run(name, func(t *testing.T) { requireUnproven(t, check(t, v, say(answer(wrong)))) })
	}
}

func TestOnlyTheSecondRoundRestatesTheCoreSymptom(t *testing.T) {
	t.Parallel()
	const narrower, hole = "Mean panics on nil", "An array of length zero is never passed."
	v, _ := withInvisibleHistory(t)
	task := investigate.CheckTask{Claim: coreClaim, CoreSymptom: symptom}
	restating := func(evidence ...obj) (investigate.Checked, string) {
		model := say(answer(obj{"result": "true", "core_symptom": narrower, "evidence": evidence}))
		checked, err := asking(v, model).Check(t.Context(), task)
		require.NoError(t, err)
		return checked, model.shown()
	}

	first, _ := restating(quote("", 4, unguarded))
	require.Empty(t, first.CoreSymptom)

	v.Demoted = &verdict.Demotion{Draft: verdict.Confirmed, Holes: []verdict.Hole{{What: hole}}}
	second, shown := restating(quote("", 4, unguarded))
	require.Equal(t, narrower, second.CoreSymptom)
	require.Contains(t, shown, hole)

	unsupported, _ := restating(quote("", 4, guarded))
	require.Empty(t, unsupported.CoreSymptom)
}

func TestOneLineThatIsGoneDoesNotStandForAnotherThatIsNot(t *testing.T) {
	t.Parallel()
	const called = "return Mean(nil, 0)"
	repo := gittest.New(t)
	repo.Write(gittest.Files{"zero.go": mean(called)["mean.go"], "mean_test.go": mean("return -Mean(nil, 1)")["mean.go"]})
	repo.Commit("Add Mean", mean(unguarded))
	repo.Git("tag", "v1.0.0")
	repo.Git("rm", "-q", "zero.go", "mean_test.go")
	drop := repo.Commit("Drop two callers", nil)
	v := investigator(t, repo, "HEAD", report("On v1.0.0 it divides by zero."), nil)
	old := func(path, text string) obj {
		return obj{"type": "quote", "at": "v1.0.0", "path": path, "line": 4, "quote": text}
	}

	for _, cited := range [][]obj{{old("mean.go", unguarded), old("zero.go", called)}, {old("mean_test.go", "return -Mean(nil, 1)")}} {
		requireUnproven(t, check(t, v, say(answer(obj{"result": "already-fixed", "removed": true, "fixed_by": drop, "evidence": cited}))))
	}
}

func TestAMissingFileNamesTheCommitThatDeletedIt(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Add Mean", mean(unguarded))
	repo.Git("rm", "-q", "mean.go")
	deleted := repo.Commit("Tidy", gittest.Files{"README": "Statistics\n"})
	v := investigator(t, repo, "HEAD", report(""), nil)

	claim := check(t, v, say(answer(obj{"result": "true", "how": "It is gone.", "evidence": []obj{{"type": "absent", "path": "mean.go"}}})))
	require.Equal(t, verdict.True, claim.Result)
	require.Contains(t, claim.How, verdict.Short(deleted))
}
