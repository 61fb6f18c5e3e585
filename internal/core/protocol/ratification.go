package protocol

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// ForSkeptics returns the contract with only the criteria that no check settles.
func ForSkeptics(contract verdict.Contract) verdict.Contract {
	contract.Criteria = slices.DeleteFunc(slices.Clone(contract.Criteria), func(c verdict.Criterion) bool { return c.Check != nil })
	return contract
}

// FromVotes returns the result of a criterion that no check settles. It is INCONCLUSIVE
// if no skeptic was asked, for lack of a panel or because of an obstacle.
func FromVotes(c verdict.Criterion, opinions []verdict.Opinion, hasPanel bool, obstacle string) verdict.CriterionResult {
	result := verdict.CriterionResult{ID: c.ID, Must: c.Must, Verdict: verdict.Inconclusive, Basis: verdict.ByNothing, Why: obstacle}
	if !hasPanel {
		result.Why, result.Reason = verdict.NoPanelWhy, verdict.NoPanel
	} else if obstacle == "" {
		return verdict.Tally(c, opinions)
	}
	return result
}

// OnlyFor turns a PASS into INCONCLUSIVE unless it is about that contract.
func OnlyFor(contract verdict.Contract, result verdict.Ratification) verdict.Ratification {
	sameID := func(r verdict.CriterionResult, c verdict.Criterion) bool { return r.ID == c.ID }
	if result.Claim != contract.Claim || !slices.EqualFunc(result.Criteria, contract.Criteria, sameID) {
		result.Verdict, result.Holes = verdict.Inconclusive, []verdict.Hole{{What: "the rules changed while it was ratified; verify the issue again", Ran: new(false)}}
	}
	return result
}

// LongerThan reports whether a result's JSON has more than limit bytes.
func LongerThan(limit int, result verdict.Ratification) bool {
	encoded, err := json.Marshal(result) //workflowcheck:ignore the same value always has the same JSON
	return err != nil || len(encoded) > limit
}

// Abridged keeps what a caller decides on, and none of the texts.
func Abridged(r verdict.Ratification) verdict.Ratification {
	short := verdict.Ratification{
		Format: r.Format, Run: r.Run, Verdict: r.Verdict, Domain: r.Domain, Contract: r.Contract, Commit: r.Commit, Base: r.Base,
		SuggestedReclassification: r.SuggestedReclassification, Unsandboxed: r.Unsandboxed, Usage: r.Usage,
		Notes: []string{fmt.Sprintf("The whole result is over Temporal's limit of 2 MiB, so this has only its outcomes. `skeptic show %s` prints all of it.", r.Run)},
	}
	for _, c := range r.Criteria {
		short.Criteria = append(short.Criteria, verdict.CriterionResult{ID: c.ID, Verdict: c.Verdict, Basis: c.Basis, CouldNotRun: c.CouldNotRun, Unsandboxed: c.Unsandboxed})
	}
	for _, opinion := range r.Skeptics {
		opinion.Votes, opinion.Probes = nil, nil
		short.Skeptics = append(short.Skeptics, opinion)
	}
	return short
}
