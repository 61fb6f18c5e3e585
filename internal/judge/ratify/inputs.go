package ratify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// Inputs are a result and all that it is judged against.
type Inputs struct {
	checks.Checker
	Config config.Config
	// Project says how tests are written here.
	Project runner.Project
}

// maxSetAside keeps a result that deletes a whole suite within a history's limits.
const maxSetAside = 1000

// Opened fixes what is judged, and by whom.
type Opened struct {
	Digest string `json:"digest"`
	// Commit and Base are full hashes; Base is empty with none.
	Commit   string             `json:"commit"`
	Base     string             `json:"base,omitempty"`
	Exhibits checks.Exhibits    `json:"exhibits"`
	SetAside []verdict.SetAside `json:"set_aside,omitempty"`
	// Domain is the contract's, unless the paths touched raise it.
	Domain verdict.Domain `json:"domain,omitempty"`
	// Panel is empty when the worker has no model.
	Panel     []Member `json:"panel,omitempty"`
	MaxTokens int      `json:"max_tokens"`
	// GroundTruth describes it in words.
	GroundTruth string   `json:"ground_truth"`
	Notes       []string `json:"notes,omitempty"`
}

// Open looks for the contract's evidence and for cited at their source, and chooses
// the panel from models. It refuses a contract that does not fit the inputs.
func (in Inputs) Open(ctx context.Context, contract verdict.Contract, cited []verdict.Evidence, models []string) (result Opened, err error) {
	if err := contractfile.Runnable(contract, in.Config.Layer2); err != nil {
		return result, badinput.Errorf("the contract's %w", err)
	}
	if unmatched := in.Work.Unmatched(); len(unmatched) > 0 {
		return result, badinput.Errorf("the contract's ground_truth %q matches no file of the base %s, so it would protect nothing; correct it, or remove it",
			unmatched[0], verdict.Short(in.Work.Base))
	}
	result = Opened{
		Commit: in.Work.Commit, Base: in.Work.Base, GroundTruth: in.Work.Describe(), MaxTokens: cmp.Or(contract.MaxTokens, in.Config.Tokens()),
		SetAside: in.Work.SetAside[:min(len(in.Work.SetAside), maxSetAside)],
	}
	for _, number := range slices.Sorted(maps.Keys(in.Source.Issues)) {
		result.GroundTruth += fmt.Sprintf(", the visible text of issue #%d", number)
	}
	if result.Exhibits, err = checks.OpenExhibits(ctx, in.Work, in.Source, cited, contract.Evidence); err != nil {
		return result, err
	}
	result.Domain = contract.Domain.Raise(in.Work.Domain(in.Config.Critical, result.Exhibits.Found))
	if result.Domain.Critical() && result.Domain != contract.Domain {
		result.Notes = append(result.Notes, fmt.Sprintf("The paths that the result changes or cites raise the domain to %s.", result.Domain))
	}
	if more := len(in.Work.SetAside) - maxSetAside; more > 0 {
		result.Notes = append(result.Notes, fmt.Sprintf("%d more files were set aside than are listed.", more))
	}
	if contract.Probes && len(in.Source.Issues) == 0 && in.Project.TestGuide(in.Work.View.Tree, contract.Recipe) == "" {
		result.Notes = append(result.Notes, "Skeptics could run no probe, since no recipe can run a test in this tree; declare one in "+config.FileName+".")
	}
	if contract.RunsChecks() {
		behind, err := in.Work.Behind(ctx)
		if err != nil {
			return result, err
		}
		if behind != "" {
			result.GroundTruth += "; " + behind
		}
	}
	result.Digest, err = store.Digest(contract)
	contract.Domain = result.Domain
	result.Panel = Panel(contract, models)
	return result, err
}
