package workflows

import (
	"encoding/json"
	"fmt"
)

// MaxResultBytes is the most JSON that [Ratify] returns: Temporal's 2 MiB, less the
// room for its own fields. Of a longer result it returns the outcomes, and a note
// that says where the whole is stored.
const MaxResultBytes = 2<<20 - 1<<10

func tooLong(result Ratification) bool {
	encoded, err := json.Marshal(result) //workflowcheck:ignore the same value always has the same JSON
	return err != nil || len(encoded) > MaxResultBytes
}

// abridged keeps what a caller decides on, and none of the texts.
func abridged(r Ratification) Ratification {
	short := Ratification{
		Format: r.Format, Run: r.Run, Verdict: r.Verdict, Domain: r.Domain, Contract: r.Contract, Commit: r.Commit, Base: r.Base,
		SuggestedReclassification: r.SuggestedReclassification, Unsandboxed: r.Unsandboxed, Usage: r.Usage,
		Notes: []string{fmt.Sprintf("The whole result is over Temporal's limit of 2 MiB, so this has only its outcomes. `skeptic show %s` prints all of it.", r.Run)},
	}
	for _, c := range r.Criteria {
		short.Criteria = append(short.Criteria, CriterionResult{ID: c.ID, Verdict: c.Verdict, Basis: c.Basis, CouldNotRun: c.CouldNotRun, Unsandboxed: c.Unsandboxed})
	}
	for _, opinion := range r.Skeptics {
		opinion.Votes = nil
		short.Skeptics = append(short.Skeptics, opinion)
	}
	return short
}
