package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/judge/ratify"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// maxSetAside keeps a result that deletes a whole suite within a history's limits.
const maxSetAside = 1000

// RatifyInput is all that a ratification sees. It has no room for the
// executor's transcript or reasoning.
type RatifyInput struct {
	Contract verdict.Contract `json:"contract"`
	// Evidence are citations beside the files that the contract names. One of type
	// file supplies a file from outside git, which the store must hold.
	Evidence    []verdict.Evidence  `json:"evidence,omitempty"`
	GroundTruth verdict.GroundTruth `json:"ground_truth"`
	// Server, if set, is the model server that the worker must ask.
	Server string `json:"server,omitempty"`
}

// OpenContractResult fixes what is judged, and by whom.
type OpenContractResult struct {
	Digest string `json:"digest"`
	// Commit and Base are full hashes; Base is empty with none.
	Commit   string             `json:"commit"`
	Base     string             `json:"base,omitempty"`
	Exhibits checks.Exhibits    `json:"exhibits"`
	SetAside []verdict.SetAside `json:"set_aside,omitempty"`
	// Domain is the contract's, unless the paths touched raise it.
	Domain verdict.Domain `json:"domain,omitempty"`
	// Panel is empty when the worker has no model.
	Panel     []ratify.Member `json:"panel,omitempty"`
	MaxTokens int             `json:"max_tokens"`
	// GroundTruth describes it in words.
	GroundTruth string   `json:"ground_truth"`
	Notes       []string `json:"notes,omitempty"`
}

// OpenContract validates the contract, resolves the commits, looks for all cited
// evidence at its source and seats the panel from this worker's models.
func (a *Activities) OpenContract(ctx context.Context, in RatifyInput) (result OpenContractResult, err error) {
	contract, truth := in.Contract, in.GroundTruth
	asked := a.Models
	asked.Server = in.Server
	if err := a.fits(Case{Models: asked}); err != nil {
		return result, err
	}
	if err := contractfile.Validate(contract); err != nil {
		return result, permanent(FailureInput, fmt.Errorf("the contract's %w", err))
	}
	if truth.Base = cmp.Or(truth.Base, contract.Base); truth.Base == "" && len(contract.GroundTruth) > 0 {
		return result, permanent(FailureInput, errors.New("the contract has ground_truth but no base to take it from; name one"))
	}
	b, err := a.bench(ctx, truth, checks.StandardOf(contract))
	if err != nil {
		return result, err
	}
	if err := contractfile.Runnable(contract, b.config.Layer2); err != nil {
		return result, permanent(FailureInput, fmt.Errorf("the contract's %w", err))
	}
	if unmatched := b.Work.Unmatched(); len(unmatched) > 0 {
		return result, permanent(FailureInput, fmt.Errorf("the contract's ground_truth %q matches no file of the base %s, so it would protect nothing; correct it, or remove it",
			unmatched[0], verdict.Short(b.Work.Base)))
	}
	result = OpenContractResult{
		Commit: b.Work.Commit, Base: b.Work.Base, GroundTruth: b.Work.Describe(), MaxTokens: cmp.Or(contract.MaxTokens, b.config.Tokens()),
		SetAside: b.Work.SetAside[:min(len(b.Work.SetAside), maxSetAside)],
	}
	for _, number := range slices.Sorted(maps.Keys(b.Source.Issues)) {
		result.GroundTruth += fmt.Sprintf(", the visible text of issue #%d", number)
	}
	if result.Exhibits, err = checks.OpenExhibits(ctx, b.Work, b.Source, in.Evidence, contract.Evidence); err != nil {
		return result, err
	}
	result.Domain = contract.Domain.Raise(b.Work.Domain(b.config.Critical, result.Exhibits.Found))
	result.Notes = openingNotes(b.Work, contract.Domain, result.Domain)
	if contract.RunsChecks() {
		behind, err := b.Work.Behind(ctx)
		if err != nil {
			return result, err
		}
		if behind != "" {
			result.GroundTruth += "; " + behind
		}
	}
	result.Digest, err = store.Digest(contract)
	contract.Domain = result.Domain
	result.Panel = ratify.Panel(contract, a.Models.Panel)
	return result, err
}

func openingNotes(work checks.Work, asked, domain verdict.Domain) (notes []string) {
	if domain.Critical() && domain != asked {
		notes = append(notes, fmt.Sprintf("The paths that the result changes or cites raise the domain to %s.", domain))
	}
	if more := len(work.SetAside) - maxSetAside; more > 0 {
		notes = append(notes, fmt.Sprintf("%d more files were set aside than are listed.", more))
	}
	return notes
}

// bench is a result with all that it is judged against at hand.
type bench struct {
	checks.Checker
	config config.Config
}

func (a *Activities) bench(ctx context.Context, truth verdict.GroundTruth, standard checks.Standard) (b bench, err error) {
	if b.Work, err = a.work(ctx, truth, standard); err != nil {
		return b, err
	}
	b.Store = a.Store
	b.Source = cite.Source{View: b.Work.View, Issues: map[int]intake.Report{}, Stored: a.Store.Get}
	for _, key := range truth.Issues {
		if s, ok := a.subjects.Get(subjectKey(key, truth.Source)); ok {
			b.Source.Issues[s.issue.Number] = s.report
			continue
		}
		var issue verdict.Issue
		if err := a.stored(ctx, key, &issue); err != nil {
			return b, err
		}
		b.Source.Issues[issue.Number] = intake.Read(issue, intake.Options{Host: truth.Source.Host, Repo: truth.Source.Repo})
	}
	switch {
	case truth.Config != "":
		err = a.stored(ctx, truth.Config, &b.config)
	case b.Work.Base != "":
		if b.config, err = clones.Config(ctx, b.Work.Repo, b.Work.Base); err != nil && ctx.Err() == nil {
			err = permanent(FailureInput, err)
		}
	}
	p := project(b.Work.Repo, truth.Source, b.config)
	b.Runner = func(ctx context.Context) (*runner.Runner, error) { return a.runner(ctx, p) }
	return b, err
}

func (a *Activities) work(ctx context.Context, truth verdict.GroundTruth, standard checks.Standard) (checks.Work, error) {
	view, err := a.Clones.View(ctx, truth.Source)
	if err != nil {
		return checks.Work{}, err
	}
	if truth.Base == "" && len(truth.Issues) > 0 {
		return checks.AsItIs(view), nil
	}
	var base string
	if truth.Base != "" {
		if base, err = view.Repo.Resolve(ctx, truth.Base); errors.Is(err, gitrepo.ErrNotFound) {
			err = permanent(FailureInput, fmt.Errorf("the contract's base: %w; fetch it, or name another", err))
		}
		if err != nil {
			return checks.Work{}, err
		}
	}
	return checks.OpenWork(ctx, view, base, standard, a.Clones.Derived())
}
