package commands

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// base is the commit that a result is judged against. The zero value is none.
type base struct {
	commit, name string
	// why says who chose it.
	why string
	// movable is set when the executor can move it, by a commit or a push, and the
	// caller did not choose it.
	movable bool
}

// Base returns the commit that --base names in clone or, with no name, the default
// branch. It is empty if the clone shows none.
func Base(ctx context.Context, st *state.State, clone target.Target, name string) (string, error) {
	found, err := (&submission{State: st, req: RatifyRequest{Base: name}, clone: clone}).trustedBase(ctx)
	return found.commit, err
}

// trustedBase finds a base without asking the contract: the caller's, or else the
// default branch if the clone shows one.
func (s *submission) trustedBase(ctx context.Context) (base, error) {
	if name := s.req.Base; name != "" {
		// The executor can make a branch or a tag of any name. So a remote's branch
		// comes before a local one, that before a tag, and a hash is only a hash.
		revisions := []string{"refs/remotes/" + name, "refs/heads/" + name, name, "refs/remotes/origin/" + name}
		if gitrepo.IsHash(name) {
			revisions = []string{name}
		}
		commit, err := s.resolve(ctx, revisions...)
		if err == nil && commit == "" {
			err = badinput.Errorf("--base: %q is not a commit in %s; fetch it, or name another", name, s.clone.Repo.Dir())
		}
		return base{commit: commit, name: name, why: "named by the caller"}, err
	}
	branch, err := s.clone.Repo.DefaultBranch(ctx)
	return base{commit: branch.Commit, name: branch.Name, why: "the default branch", movable: true}, err
}

var fromHead = regexp.MustCompile(`^HEAD($|[~^@])`)

// namedBase resolves the base that a contract names.
func (s *submission) namedBase(ctx context.Context, name string) (base, error) {
	const why = "named by the contract"
	if !fromHead.MatchString(name) && !gitrepo.IsHash(name) {
		if branch, err := s.clone.Repo.Branch(ctx, name); err != nil || branch.Commit != "" {
			return base{commit: branch.Commit, name: branch.Name, why: why, movable: true}, err
		}
	}
	commit, err := s.resolve(ctx, name)
	if err == nil && commit == "" {
		err = badinput.Errorf("%s: the base %q is not a commit in %s; fetch it, or name another with --base", s.contractName(), name, s.clone.Repo.Dir())
	}
	return base{commit: commit, name: name, why: why, movable: name != commit}, err
}

// resolve returns the first of revisions that exists, or "" for none.
func (s *submission) resolve(ctx context.Context, revisions ...string) (string, error) {
	for _, revision := range revisions {
		if commit, err := s.clone.Repo.Resolve(ctx, revision); !errors.Is(err, gitrepo.ErrNotFound) {
			return commit, err
		}
	}
	return "", nil
}

// settleBase records the base, and refuses one that cannot be told from the result.
func (s *submission) settleBase(ctx context.Context) error {
	if s.base.commit == "" {
		if len(s.in.Contract.GroundTruth) > 0 {
			return badinput.Errorf("%s has ground_truth, but no base to take it from, and this clone shows no default branch; name one with --base", s.contractName())
		}
		s.note("There is no base, so no config was read from the repository.")
		return nil
	}
	s.in.GroundTruth.Base = s.base.commit
	s.note("The base is %s, %s.", s.base.name, s.base.why)
	inside, err := s.holdsResult(ctx, s.base)
	if inside {
		s.note("The base already holds the result, so nothing that the result did could be set aside.")
	}
	return err
}

// holdsResult reports whether b already contains the result. That is an error if the
// executor could have moved b there, and so changed what the result is judged against.
func (s *submission) holdsResult(ctx context.Context, b base) (bool, error) {
	repo := s.result.Repo
	inside, err := repo.IsAncestor(ctx, s.result.Source.Commit, b.commit)
	if err != nil || !inside || !b.movable {
		return inside, err
	}
	changed, err := s.everChanged(ctx, b.commit)
	if i := slices.IndexFunc(changed, s.comesFromBase); i >= 0 {
		what := changed[i]
		if s.runsCode() {
			what = "the tests"
		}
		return inside, badinput.Errorf("the base %s already holds the result %s, so %s would be the executor's own; "+
			"name the commit before the work with --base, or accept it with --base HEAD", b.name, verdict.Short(s.result.Source.Commit), what)
	}
	return inside, err
}

// everChanged lists the paths that may have changed since the repository's first commit.
// For any other path, the choice of base makes no difference.
func (s *submission) everChanged(ctx context.Context, commit string) ([]string, error) {
	repo := s.result.Repo
	now, err := repo.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	if repo.Shallow() {
		return now.Differences(&gitrepo.Tree{}), nil
	}
	first, err := repo.FirstCommit(ctx, commit)
	if err != nil {
		return nil, err
	}
	then, err := repo.Tree(ctx, first)
	if err != nil {
		return nil, err
	}
	return now.Differences(then), nil
}

// comesFromBase reports whether path may be part of the standard that the result
// is held to. Where code runs, any file may decide what the tests expect.
func (s *submission) comesFromBase(path string) bool {
	isSchema := func(c verdict.Criterion) bool {
		return c.Check != nil && c.Check.Schema != "" && glob.List{c.Check.Schema}.Match(path)
	}
	return s.runsCode() || path == s.contractPath || config.IsFile(path) && s.req.ConfigFile == "" ||
		glob.List(s.in.Contract.GroundTruth).Match(path) || slices.ContainsFunc(s.in.Contract.Criteria, isSchema)
}

func (s *submission) runsCode() bool {
	return s.in.Contract.SkepticsRun() || s.in.Contract.RunsChecks()
}
