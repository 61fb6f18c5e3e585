package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// locatedCase is a case with its clone. Its Input.At is a full hash.
type locatedCase struct {
	Case
	repo *gitrepo.Repo
	// committed is the time of the commit, or of a live bug's later fix.
	committed time.Time
	// missing says why the clone or the commit was not found.
	missing error
}

// locateCases finds each case's clone and commit. It fails only if it finds none.
func locateCases(ctx context.Context, st *state.State, req Request) ([]locatedCase, error) {
	type clone struct {
		repo *gitrepo.Repo
		err  error
	}
	located, clones := make([]locatedCase, len(req.Cases)), map[string]clone{}
	found, later := false, 0
	for i, c := range req.Cases {
		known, ok := clones[c.Input.Repo]
		if !ok {
			known.repo, known.err = cloneFor(ctx, st, c.Input, req)
			clones[c.Input.Repo] = known
		}
		t, err := locatedCase{Case: c, repo: known.repo}, known.err
		if err == nil {
			err = t.resolve(ctx)
		}
		if err != nil {
			t.missing = fmt.Errorf("%s:%d: %w", req.Name, c.Line, err)
		} else if found = true; c.Input.HasCode() {
			later += c.Input.laterComments(t.committed)
			for _, doubt := range t.doubts(ctx) {
				st.Notify("%s:%d: %s.", req.Name, c.Line, doubt)
			}
		}
		located[i] = t
	}
	if !found {
		return nil, located[0].missing
	}
	if later > 0 {
		st.Notify("Comments written after both their case's issue and its commit: %d. The runs see them, so remove any that give a label away.", later)
	}
	return located, nil
}

func (t *locatedCase) resolve(ctx context.Context) error {
	repo := t.repo
	hash, err := repo.Resolve(ctx, cmp.Or(t.Input.At, "HEAD"))
	if errors.Is(err, gitrepo.ErrNotFound) {
		err = badinput.Errorf(`%q is not a commit in %s; fetch it, or correct "at"`, t.Input.At, repo.Dir())
	}
	if err != nil {
		return err
	}
	t.Input.At = hash
	if fix, err := repo.Resolve(ctx, t.Truth.FixedAt); err == nil && t.Truth.live() {
		hash = fix
	}
	commit, err := repo.Commit(ctx, hash)
	t.committed = commit.Time
	return err
}

// doubts says where the repository speaks against the label. What git cannot
// answer raises none: a clone need not hold the fix, and the run meets any other failure.
func (t *locatedCase) doubts(ctx context.Context) (doubts []string) {
	if fix, err := t.repo.Resolve(ctx, t.Truth.FixedAt); err == nil && t.Truth.live() {
		if fixed, _ := t.repo.IsAncestor(ctx, fix, t.Input.At); fixed {
			doubts = append(doubts, `"at" already holds the fix in "fixed_at", so the bug may not be live there; name a commit before the fix`)
		}
	}
	if len(t.Truth.Files) == 0 {
		return doubts
	}
	tree, err := t.repo.Tree(ctx, t.Input.At)
	exists := func(path string) bool { _, ok := tree.Lookup(path); return ok }
	if err == nil && !slices.ContainsFunc(t.Truth.Files, exists) {
		doubts = append(doubts, `none of "files" is a file at "at", so no search can find one; give paths from the repository's root`)
	}
	return doubts
}

func cloneFor(ctx context.Context, st *state.State, in Input, req Request) (*gitrepo.Repo, error) {
	if !in.HasCode() {
		return emptyRepo(ctx, st)
	}
	host, name, err := target.ParseRepo(in.Repo)
	switch {
	case err != nil:
		return nil, err
	case req.Repos != "":
		return cloneUnder(ctx, req.Repos, name)
	case req.Dir != "":
		repo, err := gitrepo.Open(ctx, req.Dir)
		if errors.Is(err, gitrepo.ErrNotRepository) {
			err = badinput.Errorf("%w; -C takes a clone, bare or not", err)
		}
		return repo, err
	}
	if here := currentCloneWith(ctx, in.Repo, req.Cases); here != nil {
		return here, nil
	}
	return target.CachedClone(ctx, st, verdict.Source{Host: host, Repo: name}, false)
}

// currentCloneWith returns the clone of the current folder if it is whole and has the
// commit of every case of repo. Only a full hash shows that it is the same repository.
func currentCloneWith(ctx context.Context, repo string, cases []Case) *gitrepo.Repo {
	here, err := gitrepo.Open(ctx, ".")
	if err != nil || here.Shallow() {
		return nil
	}
	for _, c := range subset.Of(cases, func(c Case) bool { return c.Input.Repo == repo }) {
		if hash, err := here.Resolve(ctx, c.Input.At); err != nil || hash != c.Input.At || here.CheckComplete(ctx, hash) != nil {
			return nil
		}
	}
	return here
}

// emptyRepo is for a tracker's reports, since every run needs a commit.
func emptyRepo(ctx context.Context, st *state.State) (*gitrepo.Repo, error) {
	dir := filepath.Join(st.Cache, "tracker.git")
	if err := gitrepo.Create(ctx, dir, []gitrepo.NewCommit{{Message: "Start", Time: time.Unix(0, 0)}}); err != nil {
		return nil, err
	}
	return gitrepo.Open(ctx, dir)
}

func cloneUnder(ctx context.Context, repos, name string) (*gitrepo.Repo, error) {
	owner, base, _ := strings.Cut(name, "/")
	dir := folderNamed(folderNamed(repos, owner), base)
	_, missing := os.Stat(dir)
	repo, err := gitrepo.Open(ctx, dir)
	if missing != nil || errors.Is(err, gitrepo.ErrNotRepository) {
		return nil, badinput.Errorf("there is no clone of %s at %s; put one there, or leave out --repos to have it cloned", name, dir)
	}
	return repo, err
}

// folderNamed finds name in dir as it is or else, since GitHub ignores case and bare
// clones end in .git, spelled in those ways.
func folderNamed(dir, name string) string {
	entries, _ := os.ReadDir(dir) // the caller finds that the path does not exist
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == name }) {
		for _, e := range entries {
			if strings.EqualFold(strings.TrimSuffix(e.Name(), ".git"), name) {
				return filepath.Join(dir, e.Name())
			}
		}
	}
	return filepath.Join(dir, name)
}
