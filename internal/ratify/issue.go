package ratify

import (
	"cmp"
	"fmt"

	"github.com/skeptic/skeptic/internal/verdict"
)

// IssueContract returns the contract that a draft verdict must meet. It states
// the draft and nothing of how it was reached. With byCode, for a draft that code
// alone decided or that asserts nothing, reading its citations again settles it.
func IssueContract(issue int, coreSymptom string, findings verdict.Findings, draft verdict.Draft, byCode bool) verdict.Contract {
	contract := verdict.Contract{Claim: fmt.Sprintf("Issue #%d is %s", issue, draft.Verdict), ProposedState: string(draft.Verdict)}
	if byCode {
		contract.Criteria = []verdict.Criterion{{ID: "citations", Must: "Every citation holds at its source", Check: &verdict.Check{Citations: true}}}
		return contract
	}
	for _, other := range verdict.Verdicts() {
		if _, supported := findings.Supports(other); supported && other != draft.Verdict {
			contract.States = append(contract.States, string(other))
		}
	}
	contract.Criteria = []verdict.Criterion{
		{ID: "core-symptom", Must: fmt.Sprintf("The issue is a %s report, and this is what its reporter means, neither widened nor narrowed: %q", findings.Type, coreSymptom)},
		{ID: string(draft.Verdict), Must: definition(findings.Type, draft)},
	}
	return contract
}

func definition(issueType verdict.IssueType, draft verdict.Draft) string {
	const nothingElse = " No other failure that the thread alleges is left standing."
	switch draft.Verdict {
	case verdict.Duplicate:
		shared := "The core symptom is real, and issue #%d has the same symptom or the same cause in the code"
		if issueType != verdict.Bug {
			shared = "Issue #%d asks for the same thing"
		}
		return fmt.Sprintf(shared+", so that one change would settle both; like wording is not enough. "+
			"That issue (state: %s) was not fixed, was not closed as stale and is not itself a duplicate; having been declined is no obstacle.",
			draft.Original.Issue, cmp.Or(draft.Original.State, "unknown"))
	case verdict.AlreadyFixed:
		return fmt.Sprintf("The core symptom was true in the code that the reporter saw, it is false at the checked commit, "+
			"and commit %s explains why, in whole and not in part.", draft.FixedBy.Commit) + nothingElse
	case verdict.ByDesign:
		return "The project has recorded that it knowingly chose this very behaviour, the record still stands, " +
			"and the issue brings no fact that the record did not weigh." + nothingElse
	case verdict.NotReproduced:
		return "The core symptom is false at the checked commit: given the reporter's case, this repository's code does not do it. " +
			"That the cause was not found, or that the diagnosis is wrong, is not enough." + nothingElse
	}
	return "The core symptom holds at the checked commit: given the reporter's case as the thread states it, " +
		"with no deciding fact guessed, this repository's code or files do what is reported."
}
