package app

import (
	"context"
	"errors"
	"slices"

	"github.com/skeptic/skeptic/internal/config"
	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/ratify"
	"github.com/skeptic/skeptic/internal/verdict"
)

// base is the commit that a result is judged against. The zero value is none.
type base struct {
	commit, name string
	// why says who chose it.
	why string
	// movable is set when a commit made in the work tree can move it.
	movable bool
}

// Base returns the commit that --base names in clone or, with no name, the default
// branch. It is empty if the clone shows none.
func (a *App) Base(ctx context.Context, clone Target, name string) (string, error) {
	found, err := (&submission{App: a, req: RatifyRequest{Base: name}, clone: clone}).trustedBase(ctx)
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
		commit, _, err := s.resolve(ctx, revisions...)
		if err == nil && commit == "" {
			err = BadInput("--base: %q is not a commit in %s; fetch it, or name another", name, s.clone.Repo.Dir())
		}
		return base{commit: commit, name: name, why: "named by the caller"}, err
	}
	for _, name := range s.clone.Repo.DefaultBranchNames(ctx) {
		if found, err := s.branch(ctx, name, "the default branch"); err != nil || found.commit != "" {
			return found, err
		}
	}
	return base{}, nil
}

// branch prefers the remote's copy, which work done in this clone does not move.
func (s *submission) branch(ctx context.Context, name, why string) (base, error) {
	remote := "refs/remotes/origin/" + name
	commit, ref, err := s.resolve(ctx, remote, "refs/heads/"+name)
	if ref == remote {
		name = "origin/" + name
	}
	return base{commit: commit, name: name, why: why, movable: ref != remote && s.root != ""}, err
}

// namedBase resolves the base that a contract names.
func (s *submission) namedBase(ctx context.Context, name string) (base, error) {
	const why = "named by the contract"
	if name != "HEAD" && !gitrepo.IsHash(name) {
		// A local branch can be called origin/main too.
		if commit, _, err := s.resolve(ctx, "refs/remotes/"+name); err != nil || commit != "" {
			return base{commit: commit, name: name, why: why}, err
		}
		if found, err := s.branch(ctx, name, why); err != nil || found.commit != "" {
			return found, err
		}
	}
	commit, _, err := s.resolve(ctx, name)
	if err == nil && commit == "" {
		err = BadInput("%s: the base %q is not a commit in %s; fetch it, or name another with --base", s.contractName(), name, s.clone.Repo.Dir())
	}
	return base{commit: commit, name: name, why: why, movable: name != commit}, err
}

// resolve returns the first of revisions that exists, or "" for none.
func (s *submission) resolve(ctx context.Context, revisions ...string) (commit, revision string, err error) {
	for _, revision := range revisions {
		if commit, err := s.clone.Repo.Resolve(ctx, revision); !errors.Is(err, gitrepo.ErrNotFound) {
			return commit, revision, err
		}
	}
	return "", "", nil
}

// settleBase records the base, and refuses one that cannot be told from the result.
func (s *submission) settleBase(ctx context.Context) error {
	if s.base.commit == "" {
		if len(s.in.Contract.GroundTruth) > 0 {
			return BadInput("%s has ground_truth, but no base to take it from, and this clone shows no default branch; name one with --base", s.contractName())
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
	if err != nil {
		return err
	}
	return s.noteIgnored(ctx)
}

// noteIgnored says where the result's contract or config is not the one in use.
func (s *submission) noteIgnored(ctx context.Context) error {
	trusted, err := s.result.Repo.Tree(ctx, s.base.commit)
	result, otherErr := s.result.Repo.Tree(ctx, s.result.Source.Commit)
	if err = errors.Join(err, otherErr); err != nil {
		return err
	}
	for _, path := range result.Differences(trusted) {
		if path == s.kept || path == config.FileName {
			s.note("The result's %s differs from the base's, and was not used.", path)
		}
	}
	return nil
}

// holdsResult reports whether the result is part of b. If the executor could have
// put it there, and that could matter, it fails.
func (s *submission) holdsResult(ctx context.Context, b base) (bool, error) {
	repo := s.result.Repo
	inside, err := repo.IsAncestor(ctx, s.result.Source.Commit, b.commit)
	if err != nil || !inside || !b.movable {
		return inside, err
	}
	// What no commit has changed since the first is the same at any base.
	first, err := repo.FirstCommit(ctx, b.commit)
	if err != nil {
		return inside, err
	}
	then, err := repo.Tree(ctx, first)
	now, otherErr := repo.Tree(ctx, b.commit)
	if err = errors.Join(err, otherErr); err != nil {
		return inside, err
	}
	changed := now.Differences(then)
	if i := slices.IndexFunc(changed, s.comesFromBase); i >= 0 {
		return inside, BadInput("the base %s already holds the result %s, so %s would be the executor's own; "+
			"name the commit before the work with --base, or accept it with --base HEAD", b.name, verdict.Short(s.result.Source.Commit), changed[i])
	}
	return inside, nil
}

func (s *submission) comesFromBase(path string) bool {
	return path == s.kept || path == config.FileName && s.req.ConfigFile == "" || ratify.Globs(s.in.Contract.GroundTruth).Match(path)
}
