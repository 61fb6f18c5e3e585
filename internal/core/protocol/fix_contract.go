package protocol

import (
	"errors"
	"fmt"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// FixContract returns the contract that a fix of a confirmed issue must meet. The test that
// confirmed the issue must pass, and skeptics probe for what that one test leaves open. The
// error says why the record gives no such contract.
func FixContract(record verdict.Record) (verdict.Contract, error) {
	core, _ := verdict.Findings{Claims: record.Claims}.Core()
	plan := record.Layer2.Plan
	switch {
	case record.Verdict != verdict.Confirmed:
		return verdict.Contract{}, fmt.Errorf("its verdict is %s, and only a confirmed issue has something to fix", record.Verdict)
	case plan == nil || record.Layer2.State != verdict.Layer2Ran || core.Basis != verdict.Ran || !core.Holds():
		return verdict.Contract{}, errors.New("no test confirmed it; verify the issue with --layers static+scratch, and approve its plan")
	case plan.Hook != nil:
		return verdict.Contract{}, errors.New("a run of a hook confirmed it, and not a test; `skeptic recheck --run --at` runs that again on a fix")
	case plan.Test == "":
		return verdict.Contract{}, errors.New("a build confirmed it, and not a test; give the build's command as a run check, starting from `skeptic ratify --example`")
	}
	contract := verdict.Contract{
		Claim: fixClaim(record), Domain: record.Domain, Base: record.Commit, Probes: true, Recipe: plan.Recipe, Environment: plan.Pins,
	}
	check := verdict.Check{Reproduction: &verdict.Reproduction{Test: plan.Test, Expect: plan.Expect, Race: plan.Race, Files: plan.Files}}
	if plan.Kind == verdict.PlanTest {
		if plan.Race {
			return verdict.Contract{}, errors.New("it takes the race detector, which a tests check lacks; give `go test -race` as a run check, starting from `skeptic ratify --example`")
		}
		check, contract.GroundTruth = verdict.Check{Tests: []string{plan.Path + "::" + plan.Test}}, []string{"/" + plan.Path}
	}
	contract.Criteria = []verdict.Criterion{
		{ID: "reproduction", Must: "The test that confirmed the report passes", Check: &check},
		{ID: "resolved", Must: "The change resolves the report in the claim, at its cause and not only for the inputs of a test, and breaks nothing that worked"},
	}
	return contract, nil
}

// fixClaim states the report. Its words come from strangers, so they go in the claim, which
// skeptics read as data, and in no criterion.
func fixClaim(record verdict.Record) string {
	claim := "This report is resolved: " + verdict.Fold(record.Title) + "\nIts symptom: " + verdict.Fold(record.CoreSymptom)
	for _, c := range record.Claims {
		if c.Symptom && c.Holds() && c.Text != record.Title && c.Text != record.CoreSymptom {
			claim += "\nIt says: " + verdict.Fold(c.Text)
		}
	}
	if remains := (verdict.Findings{Claims: record.Claims}).Remains(); record.PartlyFixedBy != nil {
		claim += "\nThe part that is left to fix: " + verdict.Fold(remains)
	}
	return claim
}
