package workflows

import (
	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/verdict"
)

// The input and the result of [Ratify], and their parts. They are aliases, so
// that another module can build and read them.
type (
	// RatifyInput is a contract, references to evidence, and ground truth.
	RatifyInput = activities.RatifyInput
	// Contract says what a result must be for it to pass.
	Contract = verdict.Contract
	// Criterion is one thing that must hold.
	Criterion = verdict.Criterion
	// Check is a deterministic test of a criterion.
	Check = verdict.Check
	// Domain says how much is at stake.
	Domain = verdict.Domain
	// Evidence is one citation.
	Evidence = verdict.Evidence
	// GroundTruth is read access to what the executor does not control.
	GroundTruth = verdict.GroundTruth
	// Source names a repository and a commit.
	Source = verdict.Source

	// Ratification is the result.
	Ratification = verdict.Ratification
	// CriterionResult is one criterion, judged.
	CriterionResult = verdict.CriterionResult
	// Opinion is all that one skeptic said.
	Opinion = verdict.Opinion
	// Hole is a reason not to pass.
	Hole = verdict.Hole
	// Outcome is PASS, FAIL or INCONCLUSIVE.
	Outcome = verdict.Outcome
)

// The outcomes. Only [Pass] approves anything.
const (
	Pass         = verdict.Pass
	Fail         = verdict.Fail
	Inconclusive = verdict.Inconclusive
)
