package investigate

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
)

// withFix returns claim with the commit that the answer names, or says why code does not
// accept that commit. The claim is [verdict.Fixed] or [verdict.PartlyFixed].
func (v Investigator) withFix(ctx context.Context, claim verdict.Claim, answer checkAnswer) (_ verdict.Claim, whyNot string, err error) {
	baseline := v.Baseline
	if claim.Result == verdict.PartlyFixed {
		if claim.Remains = verdict.Clip(answer.Remains, maxLine); claim.Remains == "" {
			return claim, "it does not say what remains", nil
		}
		// What remains shows in later versions too, so those may have the commit.
		baseline.Affected, baseline.Newer = nil, false
	}
	fix, whyNot, err := v.checkFix(ctx, baseline, answer.FixedBy, claim.Evidence)
	if fix == nil {
		return claim, whyNot, err
	}
	if fix.Removed = answer.removed(); fix.Removed {
		absent, whyNot, err := history.CheckRemoved(ctx, v.Source, *fix, claim.Evidence)
		if absent == nil {
			return claim, whyNot, err
		}
		claim.Evidence = verdict.AppendNew(claim.Evidence, absent...)
	}
	claim.FixedBy, claim.Evidence = fix, verdict.AppendNew(claim.Evidence, cite.CommitOf(fix.Commit))
	return claim, "", nil
}

// checkFix is [history.CheckFix], but also requires a citation of code from before
// the fix.
func (v Investigator) checkFix(ctx context.Context, baseline verdict.Baseline, rev string, cited []verdict.Evidence) (*verdict.Fix, string, error) {
	fix, whyNot, err := history.CheckFix(ctx, v.Source.View, baseline, rev, cited)
	if fix == nil || err != nil {
		return nil, whyNot, err
	}
	for _, e := range cited {
		if e.Type == verdict.EvidenceCommit {
			continue
		}
		if hasFix, err := v.Source.View.Repo.IsAncestor(ctx, fix.Commit, e.Commit); err != nil || !hasFix {
			return fix, "", err
		}
	}
	return nil, "nothing is cited from before the fix to show that it was true", nil
}
