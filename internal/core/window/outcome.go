package window

import "github.com/skeptic/skeptic/internal/core/verdict"

// Outcome is what became of an issue that a sweep set out to verify.
type Outcome struct {
	Issue   int             `json:"issue"`
	Status  verdict.Status  `json:"status"`
	Verdict verdict.Verdict `json:"verdict,omitempty"`
	Error   string          `json:"error,omitempty"`
}

// Planned sums up a sweep's decisions on what to verify and what to carry over.
type Planned struct {
	Issues int `json:"issues"`
	// Carried counts the verdicts carried over.
	Carried map[verdict.Verdict]int `json:"carried,omitempty"`
	// Batches are the numbers of the batches that hold an issue to verify.
	Batches []int `json:"batches,omitempty"`
}
