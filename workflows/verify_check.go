package workflows

import (
	"cmp"
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// checkClaims checks every open claim, and searches for decisions and duplicates.
func (v *verification) checkClaims(ctx workflow.Context) error {
	return v.investigate(ctx, protocol.Work{Claims: v.table.Open(), Decisions: v.c.Models.Model != "", Duplicates: true})
}

// investigate does one round of work. The core symptom goes first: the other claims
// start from what its check cited, and only a symptom that may hold can be on purpose.
func (v *verification) investigate(ctx workflow.Context, work protocol.Work) (err error) {
	if err := v.enter(ctx, Checking); err != nil {
		return err
	}
	var claims []verdict.Claim
	for _, n := range work.Claims {
		claims = append(claims, v.record.Claims[n-1])
	}
	claimTokens, searchTokens := v.tokensLeft().ForChecks(claims)

	all := newFanOut(ctx)
	if len(claims) > 0 && claims[0].Core && workflow.GetVersion(ctx, "core-first", workflow.DefaultVersion, 1) == 1 {
		v.startCheck(ctx, all, claims[0], claimTokens[0])
		if err := all.wait(ctx); err != nil {
			return err
		}
		claims, claimTokens = claims[1:], claimTokens[1:]
		work, err = recorded(ctx, "What is left to ask", func() protocol.Work { return work.After(v.findings(), v.c.Layers) })
		if err != nil {
			return err
		}
	}
	for i, claim := range claims {
		v.startCheck(ctx, all, claim, claimTokens[i])
	}
	if work.Decisions {
		v.startDecisions(ctx, all, searchTokens)
	}
	if work.Duplicates {
		v.startDuplicates(ctx, all, searchTokens)
	}
	return all.wait(ctx)
}

func (v *verification) startCheck(ctx workflow.Context, all *fanOut, claim verdict.Claim, tokens int) {
	core, _ := v.findings().Core()
	in := activities.CheckClaimInput{Step: v.step(tokens)}
	in.Claim, in.CoreSymptom, in.Type, in.Seen = claim, v.record.CoreSymptom, v.record.Type, slices.Concat(claim.Evidence, core.Evidence)
	hooked := claim.Kind == verdict.KindHook && v.read.Hooks
	collect(ctx, all, start(inScratch(ctx, hooked), fmt.Sprintf("Check claim %d: %s", claim.N, claim.Text), steps.CheckClaim, in), func(checked activities.CheckClaimResult) {
		v.record.Claims[claim.N-1], v.record.CoreSymptom = checked.Claim, cmp.Or(checked.CoreSymptom, v.record.CoreSymptom)
		v.spend(checked.Usage)
		v.show(ctx)
	})
}

func (v *verification) startDecisions(ctx workflow.Context, all *fanOut, tokens int) {
	in := activities.FindDecisionsInput{Step: v.step(tokens), Table: v.table.Symptoms()}
	in.Table.CoreSymptom = v.record.CoreSymptom // the second round may have restated it
	collect(ctx, all, start(ctx, "Is it on purpose?", steps.FindDecisions, in), func(found activities.FindDecisionsResult) {
		v.record.Decisions = found.Decisions
		v.spend(found.Usage)
		v.noteFailure("decisions", found.Failed)
	})
}

func (v *verification) startDuplicates(ctx workflow.Context, all *fanOut, tokens int) {
	in := activities.FindDuplicatesInput{Step: v.step(tokens), CoreSymptom: v.record.CoreSymptom, Symptoms: v.table.Symptoms().Claims}
	collect(ctx, all, start(ctx, "Is it a duplicate?", steps.FindDuplicates, in), func(found activities.FindDuplicatesResult) {
		v.record.Similar, v.record.Searched, v.original = found.Similar, found.Searched, found.Original
		v.spend(found.Usage)
		v.noteFailure("an original", found.Failed)
	})
}
