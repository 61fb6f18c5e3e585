package verdict

import (
	"fmt"
	"slices"
)

// All combines outcomes that must each pass: any FAIL is FAIL, and only a
// non-empty list of PASS is PASS.
func All(outcomes []Outcome) Outcome {
	switch {
	case slices.Contains(outcomes, Fail):
		return Fail
	case len(outcomes) > 0 && count(outcomes, Pass) == len(outcomes):
		return Pass
	}
	return Inconclusive
}

// majority combines one outcome for each skeptic of a panel. A skeptic that did not
// finish still counts, as INCONCLUSIVE.
func majority(outcomes []Outcome) Outcome {
	for _, outcome := range []Outcome{Pass, Fail} {
		if 2*count(outcomes, outcome) > len(outcomes) {
			return outcome
		}
	}
	return Inconclusive
}

func count(outcomes []Outcome, wanted Outcome) int {
	n := 0
	for _, outcome := range outcomes {
		if outcome == wanted {
			n++
		}
	}
	return n
}

// Lenses returns the lenses that a skeptic with lens l must answer for.
func (l Lens) Lenses() []Lens {
	if l == AllLenses {
		return Lenses()
	}
	return []Lens{l}
}

// On returns the skeptic's vote on a criterion through each of its lenses. A
// vote that it did not cast is INCONCLUSIVE.
func (o Opinion) On(criterion string) []Vote {
	var votes []Vote
	for _, lens := range o.Lens.Lenses() {
		i := slices.IndexFunc(o.Votes, func(v Vote) bool { return v.Criterion == criterion && v.Lens == lens })
		vote := Vote{Criterion: criterion, Lens: lens, Verdict: Inconclusive, Why: "the skeptic cast no vote"}
		if o.Lost != "" {
			vote.Why = "the skeptic did not finish: " + o.Lost
		} else if i >= 0 {
			vote = o.Votes[i]
		}
		votes = append(votes, vote)
	}
	return votes
}

// OutcomeOf combines votes that must each pass.
func OutcomeOf(votes []Vote) Outcome {
	outcomes := make([]Outcome, len(votes))
	for i, vote := range votes {
		outcomes[i] = vote.Verdict
	}
	return All(outcomes)
}

// Tally judges one criterion by the panel's votes.
func Tally(c Criterion, panel []Opinion) CriterionResult {
	result := CriterionResult{ID: c.ID, Must: c.Must, Basis: BySkeptics}
	outcomes := make([]Outcome, len(panel))
	for i, opinion := range panel {
		votes := opinion.On(c.ID)
		outcomes[i] = OutcomeOf(votes)
		result.Votes = append(result.Votes, votes...)
	}
	result.Verdict = majority(outcomes)
	result.Why = fmt.Sprintf("no majority: %d PASS, %d FAIL of %d", count(outcomes, Pass), count(outcomes, Fail), len(outcomes))
	if i := slices.IndexFunc(result.Votes, func(v Vote) bool { return v.Verdict == result.Verdict }); i >= 0 {
		result.Why = result.Votes[i].Why
	}
	// Votes do not outweigh a test that failed. Only the others' doubt of it keeps this from FAIL.
	if i := slices.IndexFunc(result.Votes, func(v Vote) bool { return v.Verdict == Fail && v.Probe.Shows() }); i >= 0 && result.Verdict == Pass {
		result.Verdict, result.Why = Inconclusive, "most skeptics pass it, but one ran a test that shows a hole: "+result.Votes[i].Why
	}
	for _, vote := range result.Votes {
		result.Evidence = AppendNew(result.Evidence, vote.Evidence...)
	}
	return result
}

// Conclude returns r with its outcome, holes, evidence and usage computed from
// its criteria and skeptics.
func (r Ratification) Conclude() Ratification {
	var outcomes []Outcome
	for _, c := range r.Criteria {
		outcomes = append(outcomes, c.Verdict)
		r.EvidenceChecked = AppendNew(r.EvidenceChecked, c.Evidence...)
		r.Holes = append(r.Holes, c.holes()...)
		r.Unsandboxed = r.Unsandboxed || c.Unsandboxed
	}
	if r.Verdict = All(outcomes); r.Verdict == Pass {
		for _, missing := range r.MissingEvidence {
			r.Verdict, r.Holes = Inconclusive, append(r.Holes, Hole{What: "cited evidence is missing: " + missing, Ran: new(false)})
		}
	}
	r.HeldAtBase = r.Verdict == Pass && !slices.ContainsFunc(r.Criteria, func(c CriterionResult) bool { return !c.HeldAtBase })
	var suggested []string
	for _, opinion := range r.Skeptics {
		r.Usage, r.Unsandboxed = r.Usage.Plus(opinion.Usage), r.Unsandboxed || opinion.Unsandboxed
		if opinion.Reclassification != "" {
			suggested = append(suggested, opinion.Reclassification)
		}
	}
	// Skeptics who suggest different states suggest nothing.
	if suggested = slices.Compact(suggested); r.Verdict != Pass && len(suggested) == 1 {
		r.SuggestedReclassification = suggested[0]
	}
	return r
}

// holes lists the reasons against a criterion. It includes a FAIL that was outvoted, and
// no hole that was dropped.
func (c CriterionResult) holes() []Hole {
	var holes []Hole
	for _, outcome := range []Outcome{Fail, Inconclusive} {
		for _, vote := range c.Votes {
			repeated := slices.ContainsFunc(holes, func(h Hole) bool { return h.What == vote.Why })
			if vote.Verdict == outcome && !repeated && vote.Reason != HoleDropped && (outcome == Fail || c.Verdict != Pass) {
				holes = append(holes, Hole{
					Criterion: c.ID, Lens: vote.Lens, What: vote.Why, Reproduce: vote.Reproduce, WouldBe: vote.WouldBe,
					Ran: new(vote.Probe.Shows()), Probe: vote.Probe, Asked: vote.Asked,
				})
			}
		}
	}
	if len(holes) == 0 && c.Verdict != Pass {
		holes = append(holes, Hole{Criterion: c.ID, What: c.Why, Reproduce: c.Reproduce, Failed: c.Failed, Ran: new(c.Basis == ByCheck && !c.CouldNotRun)})
	}
	return holes
}

// AppendNew appends the citations that list does not hold yet.
func AppendNew(list []Evidence, more ...Evidence) []Evidence {
	for _, e := range more {
		if !slices.ContainsFunc(list, e.same) {
			list = append(list, e)
		}
	}
	return list
}

func (e Evidence) same(other Evidence) bool {
	return e.Commit == other.Commit && e.Quote == other.Quote && e.SHA256 == other.SHA256 && e.String() == other.String()
}
