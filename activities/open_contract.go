package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/judge/ratify"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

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
	// Sweep, if set, is the sweep whose request rate the skeptics keep to.
	Sweep string `json:"sweep,omitempty"`
}

// OpenContractResult fixes what is judged, and by whom.
type OpenContractResult ratify.Opened

// OpenContract validates the contract, resolves the commits, looks for all cited
// evidence at its source and chooses the panel from this worker's models.
func (a *Activities) OpenContract(ctx context.Context, in RatifyInput) (result OpenContractResult, err error) {
	contract, truth := in.Contract, in.GroundTruth
	asked := a.Models
	asked.Server = in.Server
	if err := a.checkModels(Case{Models: asked}); err != nil {
		return result, err
	}
	if err := contractfile.Validate(contract); err != nil {
		return result, badinput.Errorf("the contract's %w", err)
	}
	if truth.Base = cmp.Or(truth.Base, contract.Base); truth.Base == "" && len(contract.GroundTruth) > 0 {
		return result, badinput.Errorf("the contract has ground_truth but no base to take it from; name one")
	}
	inputs, err := a.ratifyInputs(ctx, truth, checks.StandardOf(contract))
	if err != nil {
		return result, err
	}
	opened, err := inputs.Open(ctx, contract, in.Evidence, a.Models.Panel)
	return OpenContractResult(opened), err
}

// ratifyInputs opens a result, and all that it is judged against.
func (a *Activities) ratifyInputs(ctx context.Context, truth verdict.GroundTruth, standard checks.Standard) (inputs ratify.Inputs, err error) {
	if inputs.Work, err = a.work(ctx, truth, standard); err != nil {
		return inputs, err
	}
	inputs.Store = a.Store
	inputs.Source = cite.Source{View: inputs.Work.View, Issues: map[int]intake.Report{}, Stored: a.Store.Get}
	switch {
	case truth.Config != "":
		err = a.stored(ctx, truth.Config, &inputs.Config)
	case inputs.Work.Base != "":
		if inputs.Config, err = clones.Config(ctx, inputs.Work.Repo, inputs.Work.Base); err != nil && ctx.Err() == nil {
			err = &badinput.Error{Err: err}
		}
	}
	if err != nil {
		return inputs, err
	}
	for _, key := range truth.Issues {
		if s, ok := a.cases.Get(caseKey(key, truth.Source)); ok {
			inputs.Source.Issues[s.issue.Number] = s.report
			continue
		}
		var issue verdict.Issue
		if err := a.stored(ctx, key, &issue); err != nil {
			return inputs, err
		}
		inputs.Source.Issues[issue.Number] = intake.Read(issue, intake.Options{Host: truth.Source.Host, Repo: truth.Source.Repo, Maintainers: inputs.Config.Maintainers})
	}
	p := Project(inputs.Work.Repo, truth.Source, inputs.Config)
	inputs.Project = p
	inputs.Runner = func(ctx context.Context) (*runner.Runner, error) {
		r, err := a.Scratch.Runner(ctx, p, a.Store, a.Scratch.NoSandbox)
		if err != nil {
			return nil, fmt.Errorf("nothing was run: %w", err)
		}
		return r, nil
	}
	return inputs, nil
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
			err = badinput.Errorf("the contract's base: %w; fetch it, or name another", err)
		}
		if err != nil {
			return checks.Work{}, err
		}
	}
	return checks.OpenWork(ctx, view, base, standard, a.Clones.Derived())
}
