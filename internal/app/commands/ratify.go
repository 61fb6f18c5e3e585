package commands

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/workflows"
)

// RatifyRequest asks for the judgement of a result.
type RatifyRequest struct {
	Where target.Where
	// ContractFile is the contract's path. With none, Contract is its text.
	ContractFile string
	Contract     []byte
	// Base replaces the contract's base, and ConfigFile the config there.
	Base, ConfigFile string
	// Domain can only raise the contract's.
	Domain verdict.Domain
	// Worktree judges uncommitted work. Fresh judges again although a result is stored.
	Worktree, Fresh bool
	// Untrusted marks a contract that the executor itself wrote: it may run only
	// the commands that base's config names, and may cite no file outside the
	// repository.
	Untrusted bool
	// NoLooseFiles reads no evidence from outside git, for a contract with no folder.
	NoLooseFiles bool
}

// Ratify returns the judgement of a result. It reuses a stored one if it can, and
// otherwise starts a run or joins it. Watch may be nil.
func Ratify(ctx context.Context, client *runs.Client, req RatifyRequest, watch runs.Watcher) (verdict.Ratification, error) {
	s := &submission{State: client.State, req: req}
	for _, step := range []func(context.Context) error{s.locate, s.noteAbsent, s.readContract, s.findAltered, s.readConfig, s.storeEvidence, s.findUncommitted} {
		if err := step(ctx); err != nil {
			return verdict.Ratification{}, err
		}
	}
	result, err := Judge(ctx, client, s.in, req.Fresh, watch)
	if err == nil && s.warning != "" {
		// The warning is about the work tree as it is now, so it is not stored.
		result.Notes = append(result.Notes, s.warning)
	}
	return result, err
}

// stored returns the id of the run for an input, and its result if that may be used again.
func stored(ctx context.Context, client *runs.Client, in *workflows.RatifyInput) (id string, result *verdict.Ratification, err error) {
	models, err := client.Models(ctx)
	if err != nil {
		return "", nil, err
	}
	in.Server = models.Server
	if id, err = activities.RatificationID(*in, models, client.Options.NoSandbox); err != nil {
		return "", nil, err
	}
	result = new(verdict.Ratification)
	if found, err := client.Current(ctx, id, result); err != nil || !found || !result.Reusable() || checkPanel(client.Env.Models.Panel, *result) != nil {
		return id, nil, err
	}
	return id, result, nil
}

// Judge is [Ratify] for an input in which every name is pinned.
func Judge(ctx context.Context, client *runs.Client, in workflows.RatifyInput, fresh bool, watch runs.Watcher) (result verdict.Ratification, err error) {
	id, earlier, err := stored(ctx, client, &in)
	switch {
	case id == "" || err != nil && !fresh:
		return result, err
	case earlier != nil && !fresh:
		return *earlier, nil
	}
	models := client.Env.Models
	models.Server = in.Server
	title := verdict.Clip(cmp.Or(in.Contract.Claim, in.Contract.Criteria[0].Must), 200)
	run, err := client.Start(ctx, runs.Launch{
		ID: id, Workflow: workflows.Ratify, Input: in, Fresh: fresh,
		Listing: workflows.Listing{
			About: workflows.About{Title: title, Models: models}, Repo: in.GroundTruth.Source.Repo, Commit: in.GroundTruth.Source.Commit,
		},
	})
	if err == nil {
		err = client.Follow(ctx, run, watch)
	}
	if err == nil {
		err = client.Store.GetJSON(ctx, storekey.Result(id), &result)
	}
	return result, cmp.Or(err, checkPanel(client.Env.Models.Panel, result))
}

// checkPanel fails if the result was judged by models that are not in panel. That can
// happen because a worker uses its own panel.
func checkPanel(panel []string, result verdict.Ratification) error {
	const remedy = "give the command and the workers the same SKEPTIC_MODEL and SKEPTIC_PANEL"
	for _, skeptic := range result.Skeptics {
		if !slices.Contains(panel, skeptic.Model) {
			return fmt.Errorf("a worker judged with the model %q, and this command's panel is %q; %s", skeptic.Model, strings.Join(panel, ","), remedy)
		}
	}
	if len(panel) > 0 && slices.ContainsFunc(result.Criteria, func(c verdict.CriterionResult) bool { return c.Reason == verdict.NoPanel }) {
		return fmt.Errorf("the worker has no model to judge with; %s", remedy)
	}
	return nil
}

// submission turns a request into a run's input, with every name pinned.
type submission struct {
	*state.State
	req RatifyRequest
	// clone is the user's, at the commit asked for. Result differs from it when it
	// is a snapshot of the work tree.
	clone, result target.Target
	// root is the clone's work tree, or empty.
	root string
	// contractPath is the contract's path in the work tree, or empty.
	contractPath string
	base         base
	in           workflows.RatifyInput
	// warning says what was not judged.
	warning string
}

func (s *submission) note(format string, args ...any) {
	s.in.GroundTruth.Notes = append(s.in.GroundTruth.Notes, fmt.Sprintf(format, args...))
}

func (s *submission) locate(ctx context.Context) (err error) {
	switch {
	case s.req.Domain != "" && !s.req.Domain.Valid():
		return badinput.Errorf("%q is not a domain; use ordinary, money, deploy, schema or security", s.req.Domain)
	case s.req.Worktree && s.req.Where.At != "":
		return badinput.Errorf("--worktree judges the work tree, and --at a commit; give one of them")
	}
	if s.clone, err = target.Locate(ctx, s.State, s.req.Where); err != nil {
		return err
	}
	if s.clone.Source.Extent, err = s.clone.Repo.Extent(ctx, s.clone.Source.Commit); err != nil {
		return err
	}
	s.result, s.root = s.clone, s.clone.Repo.WorkTree()
	if s.req.Worktree {
		err = s.snapshot(ctx)
	}
	s.in.GroundTruth.Source = s.result.Source
	return err
}

func (s *submission) snapshot(ctx context.Context) error {
	if s.root == "" {
		return badinput.Errorf("--worktree needs a work tree, and %s is a bare clone", s.clone.Repo.Dir())
	}
	head := s.clone.Source.Commit
	view, err := s.clone.Repo.Snapshot(ctx, s.Clones.Derived(), head)
	if err == nil && view.Head.Hash != head {
		s.result.Repo, s.result.Source.Dir, s.result.Source.Commit = view.Repo, view.Repo.Dir(), view.Head.Hash
		s.note("The result is a snapshot of the uncommitted work on top of %s.", verdict.Short(head))
	}
	return err
}

// noteAbsent names the parts of the result that cannot be read. The note is part of the
// run's id, so the result is judged again once the clone has them.
func (s *submission) noteAbsent(ctx context.Context) error {
	tree, err := s.result.Repo.Tree(ctx, s.result.Source.Commit)
	if err != nil {
		return err
	}
	checkout, err := s.result.Repo.Checkout(ctx, tree)
	if err == nil && len(checkout.Absent) > 0 {
		s.note("Part of the result was not read: %s.", checkout.Lacks())
	}
	return err
}

// readConfig takes the config from the base, and holds the contract to it.
func (s *submission) readConfig(ctx context.Context) (err error) {
	var settings config.Config
	switch {
	case s.req.ConfigFile != "":
		settings, err = target.Config(ctx, s.State, s.clone, s.req.ConfigFile)
	case s.base.commit != "":
		settings, err = badinput.Wrap(clones.Config(ctx, s.result.Repo, s.base.commit))
	}
	if err != nil {
		return err
	}
	contract := &s.in.Contract
	if s.req.Untrusted {
		err = contractfile.Confined(*contract, settings.Layer2)
		contract.MaxTokens = min(contract.MaxTokens, settings.Tokens())
	}
	if err = cmp.Or(err, contractfile.Runnable(*contract, settings.Layer2)); err != nil {
		return badinput.Errorf("%s: %w", s.contractName(), err)
	}
	if !contract.Domain.Critical() && s.req.Domain.Critical() {
		contract.Domain = s.req.Domain
	}
	s.in.GroundTruth.Config, err = activities.StoreConfig(ctx, s.Store, settings)
	return err
}

// findUncommitted warns of work that the commit being judged does not hold.
func (s *submission) findUncommitted(ctx context.Context) error {
	repo, commit := s.clone.Repo, s.clone.Source.Commit
	if head, _ := repo.Resolve(ctx, "HEAD"); s.req.Worktree || s.root == "" || head != commit { // with no HEAD, nothing is checked out
		return nil
	}
	paths, err := repo.Uncommitted(ctx, s.Clones.Derived(), commit)
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == s.contractPath })
	switch {
	case err != nil:
		s.warning = fmt.Sprintf("The work tree could not be read (%v). Any uncommitted work in it was not judged.", err)
	case len(paths) > 0:
		s.warning = fmt.Sprintf("The work tree has uncommitted changes (%s), which were not judged; commit them, or pass --worktree.",
			verdict.Clip(strings.Join(paths, ", "), 120))
	default:
		return nil
	}
	s.Notify("%s", s.warning)
	return ctx.Err()
}
