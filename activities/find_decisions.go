package activities

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// FindDecisionsInput is the table, with only its symptoms.
type FindDecisionsInput struct {
	Step
	Table protocol.Table `json:"table"`
}

// FindDecisionsResult lists the records that bear on the issue.
type FindDecisionsResult struct {
	Decisions []verdict.Decision `json:"decisions"`
	// Failed says why the search gave no answer, if it gave none.
	Failed string        `json:"failed,omitempty"`
	Usage  verdict.Usage `json:"usage"`
}

// FindDecisions looks for a record that the behaviour is on purpose.
func (a *Activities) FindDecisions(ctx context.Context, in FindDecisionsInput) (FindDecisionsResult, error) {
	investigator, s, err := a.investigator(ctx, in.Step)
	if err != nil {
		return FindDecisionsResult{}, err
	}
	passages, err := a.Index.Decisions(ctx, s.view, s.report, s.config.Decisions)
	if err != nil {
		return FindDecisionsResult{}, err
	}
	found, err := investigator.Decisions(ctx, in.Table, passages)
	return FindDecisionsResult{found.Value, found.Failed, found.Usage}, err
}
