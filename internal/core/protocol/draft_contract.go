package protocol

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// IssueDraft is a draft verdict with what its contract must state.
type IssueDraft struct {
	Issue       int
	CoreSymptom string
	Findings    verdict.Findings
	Draft       verdict.Draft
	// ByCode is set for a draft that reading its citations again settles: one that
	// code alone confirmed, that a run settled, or that asserts nothing.
	ByCode bool
	// WrittenTest is set when the draft rests on a test that a model wrote.
	WrittenTest bool
	// runExhibits and runMust are from [PlanRun.forSkeptics].
	runExhibits []verdict.Evidence
	runMust     string
	// probed is the plan whose approval lets skeptics run probes, or nil.
	probed *verdict.Plan
}

// NewIssueDraft describes a draft of record's verdict. Run is the plan that ran last, or nil.
func NewIssueDraft(record verdict.Record, findings verdict.Findings, draft verdict.Draft, run *PlanRun) IssueDraft {
	core, _ := findings.Core()
	d := IssueDraft{
		Issue: record.Issue, CoreSymptom: record.CoreSymptom, Findings: findings, Draft: draft,
		ByCode:      draft.Basis == verdict.Mechanical || draft.Verdict == verdict.NeedsEvidence || run != nil && run.settles(draft, record.Model != ""),
		WrittenTest: run != nil && len(run.Files) > 0 && core.Basis == verdict.Ran,
	}
	if run != nil && !d.ByCode {
		d.runExhibits, d.runMust = run.forSkeptics(core, draft)
		if record.Layer2.RevisionsGranted > 0 && run.Plan.Sandbox != verdict.NoSandbox && run.Plan.Hook == nil {
			d.probed = &run.Plan
		}
	}
	return d
}

// Evidence returns what the draft's ratification reads again. Skeptics are given only
// the draft's own citations and the runs that bear on it, and code checks all of the record's.
func (d IssueDraft) Evidence(record verdict.Record) []verdict.Evidence {
	evidence := verdict.AppendNew(nil, slices.Concat(d.Draft.Evidence, d.runExhibits)...)
	if d.ByCode {
		evidence = verdict.AppendNew(evidence, record.Citations()...)
	}
	return evidence
}

// Domain returns the domain of the paths that the record or the draft cites.
func (d IssueDraft) Domain(record verdict.Record, critical Critical) Raised {
	return PathDomain(critical, slices.Concat(d.Draft.Evidence, record.Citations()))
}

// Abstains reports whether a draft's contract asserts nothing, and so needs no citation.
func Abstains(contract verdict.Contract) bool {
	return contract.ProposedState == string(verdict.NeedsEvidence)
}

// Contract returns the contract that the draft must meet. It states the draft and
// nothing of how it was reached. Its wording is no prompt, so a change to it needs
// a higher [verdict.Rules].
func (d IssueDraft) Contract() verdict.Contract {
	proposed := string(d.Draft.Verdict)
	contract := verdict.Contract{Claim: fmt.Sprintf("Issue #%d is %s", d.Issue, proposed), ProposedState: proposed}
	if d.ByCode {
		contract.Criteria = []verdict.Criterion{{ID: "citations", Must: "Every citation holds at its source", Check: &verdict.Check{Citations: true}}}
		return contract
	}
	for _, other := range verdict.Verdicts() {
		if _, supported := d.Findings.Supports(other); supported && other != d.Draft.Verdict {
			contract.States = append(contract.States, string(other))
		}
	}
	if d.probed != nil {
		contract.Probes, contract.Recipe, contract.Environment = true, d.probed.Recipe, d.probed.Pins
	}
	definition := d.definition()
	if d.WrittenTest {
		definition += " The test that was run was written by a model: it puts the reporter's case to this repository's own code, and fails because of the core symptom and nothing else."
	}
	meaning := fmt.Sprintf("This is what the reporter complains of or asks for, neither widened nor narrowed: %q", d.CoreSymptom)
	contract.Criteria = []verdict.Criterion{{ID: "core-symptom", Must: meaning}, {ID: proposed, Must: definition + d.runMust}}
	return contract
}

const nothingElse = " No other failure that the thread alleges, or thing that it asks for, is left standing."

func (d IssueDraft) definition() string {
	request := d.Findings.Type != verdict.Bug
	switch d.Draft.Verdict {
	case verdict.Duplicate:
		shared := "The core symptom is real, and issue #%d has the same symptom or the same cause in the code"
		if request {
			shared = "Issue #%d asks for the same thing"
		}
		return fmt.Sprintf(shared+", so that one change would settle both; like wording is not enough. "+
			"That issue (state: %s) was not fixed, was not closed as stale and is not itself a duplicate; having been declined is no obstacle. "+
			"This thread alleges no other real failure which that change would leave.",
			d.Draft.Original.Issue, cmp.Or(d.Draft.Original.State, "unknown"))
	case verdict.AlreadyFixed:
		fixed := "The core symptom was true in the code that the reporter saw, it is false at the checked commit for every case that they give, and commit %s explains why."
		if d.Draft.FixedBy.Removed {
			fixed = "The core symptom was true in the code that the reporter saw, and commit %s removed that code. It was not moved, and no successor has the symptom."
		} else if request {
			fixed = "What is asked for could not be done in the code that the reporter saw, the whole need is met at the checked commit, if in another form than the one proposed, and commit %s added it."
		}
		return fmt.Sprintf(fixed, d.Draft.FixedBy.Commit) + nothingElse
	case verdict.ByDesign:
		var reasons []string
		for _, decision := range d.Findings.Decisions {
			if decision.Stands() {
				reasons = append(reasons, decision.Reason)
			}
		}
		return fmt.Sprintf("The project has recorded that it knowingly chose this very behaviour, and these words of the record give a reason: %q. "+
			"A reason says what the choice gains or prevents, or makes the behaviour the default of a setting whose other value gives just what the reporter expects. "+
			"Words that only describe the behaviour or call it intended, or that admit a limit or give a workaround, are none. "+
			"The record still stands, and the issue neither brings a fact that it did not weigh nor argues against its reason.", reasons) + nothingElse
	case verdict.NotReproduced:
		if request {
			return "The issue reports nothing as broken. The project offers just what is asked for, and did in the code that the reporter saw. " +
				"A workaround, a way that the reporter knows and rejects, or code that they would have to write themselves is not that." + nothingElse
		}
		return "The core symptom is false at the checked commit: given the reporter's case, this repository's code does not do it. " +
			"That the cause was not found, or that the diagnosis is wrong, is not enough; " +
			"that the very code complained of is in no commit is, unless the thread tells of a failure that stands without it." + nothingElse
	}
	holds := "The core symptom holds at the checked commit"
	if fix := d.Findings.PartFix(); fix != nil {
		holds = fmt.Sprintf("Commit %s ended a part of what is reported, and this part holds at the checked commit, %q", fix.Commit, d.Findings.Remains())
	}
	return holds + ": given the reporter's case as the thread states it, with no deciding fact guessed, this repository's code or files do what is reported. " +
		"The last step may lie in a dependency to which this code hands the case, if the thread shows the outcome."
}
