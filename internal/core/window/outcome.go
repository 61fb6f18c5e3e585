package window

import "github.com/skeptic/skeptic/internal/core/verdict"

// Outcome is what became of an issue that a sweep set out to verify.
type Outcome struct {
	Issue   int             `json:"issue"`
	Status  verdict.Status  `json:"status"`
	Verdict verdict.Verdict `json:"verdict,omitempty"`
	Error   string          `json:"error,omitempty"`
}

// Planned is what a plan comes to.
type Planned struct {
	Issues int `json:"issues"`
	// Carried counts the verdicts carried over.
	Carried map[verdict.Verdict]int `json:"carried,omitempty"`
	// Batches are those that hold an issue to verify.
	Batches []int `json:"batches,omitempty"`
}
