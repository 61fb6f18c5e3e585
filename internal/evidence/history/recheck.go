package history

import (
	"cmp"
	"context"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// Recheck reads every citation of record again. It also checks that the record's fix,
// if any, is an ancestor and has not been reverted; that is the last item of the
// result. s.View must be the view from the record's commit.
//
// If at is not nil, what was cited at the record's commit is looked for at that commit
// too, through renames. It is then [verdict.Holds], [verdict.Moved] or
// [verdict.Stale].
func Recheck(ctx context.Context, s cite.Source, record verdict.Record, at *gitrepo.View) (verdict.Recheck, error) {
	if at == nil {
		at = s.View
	}
	result := verdict.Recheck{Format: verdict.Format, Run: record.Run, Verdict: record.Verdict, Commit: at.Head.Hash}
	for _, e := range record.Citations() {
		read, err := s.VerifyAt(ctx, e, at)
		if err != nil {
			return verdict.Recheck{}, err
		}
		result.Evidence = append(result.Evidence, read)
	}
	if core, _ := (verdict.Findings{Claims: record.Claims}).Core(); record.Verdict != verdict.NeedsEvidence &&
		(len(result.Evidence) == 0 || restsOnCore(record) && !core.Decided()) {
		result.Evidence = append(result.Evidence, verdict.Rechecked{
			Evidence: cite.CommitOf(s.View.Head.Hash), Standing: verdict.Untrue,
			Why: "the verdict cites nothing for its core symptom, which no run of skeptic allows",
		})
	}
	if fix := cmp.Or(record.FixedBy, record.PartlyFixedBy); fix != nil {
		read, err := recheckFix(ctx, s, record, *fix, at)
		if err != nil {
			return verdict.Recheck{}, err
		}
		result.Evidence = append(result.Evidence, read)
	}
	result.OK = result.Sound()
	return result, nil
}

// restsOnCore reports whether a verdict needs a decided core row. A request or a question
// that is a duplicate or by design does not.
func restsOnCore(record verdict.Record) bool {
	return record.Type == verdict.Bug || record.Verdict != verdict.Duplicate && record.Verdict != verdict.ByDesign
}

func recheckFix(ctx context.Context, s cite.Source, record verdict.Record, fix verdict.Fix, at *gitrepo.View) (verdict.Rechecked, error) {
	e := cite.CommitOf(fix.Commit)
	commit, err := ancestor(ctx, s.View, e.Commit)
	if err != nil {
		return cite.Conclude(e, err)
	}
	changes, err := citedChanges(ctx, s.View, commit, record.Citations())
	if err == nil {
		err = checkStands(ctx, s.View, commit, changes)
	}
	if err != nil || at.Head.Hash == s.View.Head.Hash {
		return cite.Conclude(e, err)
	}
	if _, err = ancestor(ctx, at, commit.Hash); err == nil {
		err = checkStands(ctx, at, commit, changes)
	}
	return cite.Stale(cite.Conclude(e, err))
}
