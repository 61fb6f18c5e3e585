package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/skeptic/skeptic/internal/config"
	"github.com/skeptic/skeptic/internal/evidence"
	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/intake"
	"github.com/skeptic/skeptic/internal/ratify"
	"github.com/skeptic/skeptic/internal/store"
	"github.com/skeptic/skeptic/internal/verdict"
)

// RatifyInput is all that a ratification sees. It has no room for the
// executor's transcript or reasoning.
type RatifyInput struct {
	Contract verdict.Contract `json:"contract"`
	// Evidence are citations beside the files that the contract names.
	Evidence    []verdict.Evidence  `json:"evidence,omitempty"`
	GroundTruth verdict.GroundTruth `json:"ground_truth"`
}

// OpenContractResult fixes what is judged, and by whom.
type OpenContractResult struct {
	Digest string `json:"digest"`
	// Commit and Base are full hashes; Base is empty with none.
	Commit   string          `json:"commit"`
	Base     string          `json:"base,omitempty"`
	Exhibits ratify.Exhibits `json:"exhibits"`
	// Panel is empty when the worker has no model.
	Panel     []ratify.Seat `json:"panel,omitempty"`
	MaxTokens int           `json:"max_tokens"`
	// GroundTruth describes it in words.
	GroundTruth string `json:"ground_truth"`
}

// OpenContract resolves the commits, looks for all cited evidence at its source
// and seats the panel from this worker's models.
func (a *Activities) OpenContract(ctx context.Context, in RatifyInput) (OpenContractResult, error) {
	source, err := a.groundTruth(ctx, in.GroundTruth)
	if err != nil {
		return OpenContractResult{}, err
	}
	result := OpenContractResult{
		Commit: source.View.Head.Hash, Panel: ratify.Panel(in.Contract, a.Models.Panel),
		MaxTokens: cmp.Or(in.Contract.MaxTokens, config.DefaultMaxTokens),
	}
	if result.Digest, err = store.Digest(in.Contract); err != nil {
		return result, err
	}
	if in.Contract.Base != "" {
		result.Base, err = source.View.Repo.Resolve(ctx, in.Contract.Base)
		if errors.Is(err, gitrepo.ErrNotFound) {
			return result, permanent(FailureInput, fmt.Errorf("the contract's base: %w; fetch it, or name another", err))
		}
		if err != nil {
			return result, err
		}
	}
	result.GroundTruth = "the repository at " + verdict.Short(result.Commit)
	for _, number := range slices.Sorted(maps.Keys(source.Issues)) {
		result.GroundTruth += fmt.Sprintf(", the visible text of issue #%d", number)
	}
	result.Exhibits, err = ratify.OpenExhibits(ctx, source, in.Evidence, in.Contract.Evidence, result.Base)
	return result, err
}

func (a *Activities) groundTruth(ctx context.Context, truth verdict.GroundTruth) (evidence.Source, error) {
	view, err := a.Clones.View(ctx, truth.Source)
	if err != nil {
		return evidence.Source{}, err
	}
	source := evidence.Source{View: view, Issues: map[int]intake.Report{}, Stored: a.Store.Get}
	for _, key := range truth.Issues {
		var issue verdict.Issue
		if err := a.stored(ctx, key, &issue); err != nil {
			return source, err
		}
		source.Issues[issue.Number] = intake.Read(issue, intake.Options{Host: truth.Source.Host, Repo: truth.Source.Repo})
	}
	return source, nil
}
