package workflows

import (
	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/verdict"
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
	// Invocation is an argument list, or the name of one.
	Invocation = verdict.Invocation
	// Reproduction is a test that a contract holds.
	Reproduction = verdict.Reproduction
	// PlanFile is one file of such a test.
	PlanFile = verdict.PlanFile
	// Pins choose an environment.
	Pins = verdict.Pins
	// Count bounds a number of files or lines.
	Count = verdict.Count
	// Domain says how much is at stake.
	Domain = verdict.Domain
	// Evidence is one citation.
	Evidence = verdict.Evidence
	// EvidenceType says what a citation asserts.
	EvidenceType = verdict.EvidenceType
	// GroundTruth is read access to what the executor does not control.
	GroundTruth = verdict.GroundTruth
	// Source names a repository and a commit.
	Source = verdict.Source

	// Ratification is the result.
	Ratification = verdict.Ratification
	// CriterionResult is one criterion, judged.
	CriterionResult = verdict.CriterionResult
	// CriterionBasis says what settled a criterion.
	CriterionBasis = verdict.CriterionBasis
	// Vote is what one skeptic said of one criterion through one lens.
	Vote = verdict.Vote
	// Lens says where a skeptic digs first.
	Lens = verdict.Lens
	// SetAside is a file of ground truth that the result touched.
	SetAside = verdict.SetAside
	// Usage counts model calls and tokens.
	Usage = verdict.Usage
	// Opinion is all that one skeptic said.
	Opinion = verdict.Opinion
	// Hole is a reason not to pass.
	Hole = verdict.Hole
	// Probe is a test that a skeptic had run.
	Probe = verdict.Probe
	// Outcome is PASS, FAIL or INCONCLUSIVE.
	Outcome = verdict.Outcome
)

// The outcomes. Only [Pass] approves anything.
const (
	Pass         = verdict.Pass
	Fail         = verdict.Fail
	Inconclusive = verdict.Inconclusive
)

// The domains. All but [Ordinary] take three skeptics.
const (
	Ordinary = verdict.Ordinary
	Money    = verdict.Money
	Deploy   = verdict.Deploy
	Schema   = verdict.Schema
	Security = verdict.Security
)

// What can settle a criterion.
const (
	ByCheck    = verdict.ByCheck
	BySkeptics = verdict.BySkeptics
	ByNothing  = verdict.ByNothing
)

// The lenses. [AllLenses] is that of a lone skeptic that answers for each.
const (
	Correctness  = verdict.Correctness
	SecurityLens = verdict.SecurityLens
	Reproduces   = verdict.Reproduces
	AllLenses    = verdict.AllLenses
)

// The types of evidence.
const (
	EvidenceQuote  = verdict.EvidenceQuote
	EvidenceAbsent = verdict.EvidenceAbsent
	EvidenceCommit = verdict.EvidenceCommit
	EvidenceIssue  = verdict.EvidenceIssue
	EvidenceRun    = verdict.EvidenceRun
	EvidenceFile   = verdict.EvidenceFile
)

// The types of the application error with which [Ratify] fails.
const (
	FailureInput       = activities.FailureInput
	FailureSettings    = activities.FailureSettings
	FailureUnreachable = activities.FailureUnreachable
	FailureQuota       = activities.FailureQuota
	FailureOther       = activities.FailureOther
)
