package checks

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// files are those of one commit, as a checkout of it would show them.
type files struct {
	*gitrepo.Checkout
	commit string
}

func filesAt(ctx context.Context, repo *gitrepo.Repo, commit string) (files, error) {
	tree, err := repo.Tree(ctx, commit)
	if err != nil {
		return files{}, err
	}
	checkout, err := repo.Checkout(ctx, tree)
	return files{checkout, commit}, err
}

func (f files) cite(path string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceQuote, Commit: f.commit, Path: path}
}

// linkError says that a symbolic link leads out of the repository, or in a circle.
type linkError struct{ path, why string }

func (e *linkError) Error() string {
	return fmt.Sprintf("%s cannot be read, because %s", e.path, e.why)
}

// maxLinks is how many links Linux follows for one path.
const maxLinks = 40

// follow resolves the symbolic links in name. The path that it returns need not exist.
func (f files) follow(ctx context.Context, name string) (string, error) {
	at, rest, links := ".", strings.Split(name, "/"), 0
	for len(rest) > 0 {
		if at, rest = path.Join(at, rest[0]), rest[1:]; at == ".." {
			return "", &linkError{name, "a link leads out of the repository"}
		}
		if entry, _ := f.Lookup(at); !entry.Symlink() {
			continue
		}
		target, err := f.File(ctx, at)
		switch links++; {
		case err != nil:
			return "", err
		case links > maxLinks:
			return "", &linkError{name, "its links go round in a circle"}
		case path.IsAbs(string(target)):
			return "", &linkError{name, "a link leads out of the repository"}
		}
		at, rest = path.Dir(at), append(strings.Split(string(target), "/"), rest...)
	}
	return at, f.Unknown(at)
}

// readSlots bounds how many checks hold a file in memory at once.
var readSlots = semaphore.NewWeighted(2)

// onFiles runs a check that reads files, on the result with the base's ground truth.
// There it could pass whatever the result delivers. So if the result changed ground
// truth that the check concerns, it must also pass on the result's own files.
func (c Checker) onFiles(ctx context.Context, concerns func(path string) bool, check func(files) (verdict.CriterionResult, error)) (verdict.CriterionResult, error) {
	if err := readSlots.Acquire(ctx, 1); err != nil {
		return verdict.CriterionResult{}, err
	}
	defer readSlots.Release(1)
	on := func(repo *gitrepo.Repo, commit string) (result verdict.CriterionResult, err error) {
		f, err := filesAt(ctx, repo, commit)
		if err == nil {
			result, err = check(f)
		}
		if beyond, ok := errors.AsType[*linkError](err); ok {
			return found(verdict.Inconclusive, "%v", beyond), nil
		}
		return result, err
	}
	judged, err := on(c.Work.View.Repo, c.Work.View.Head.Hash)
	setAside := slices.ContainsFunc(c.Work.SetAside, func(s verdict.SetAside) bool { return concerns(s.Path) })
	if err != nil || judged.Verdict != verdict.Pass || !setAside {
		return judged, err
	}
	own, err := on(c.Work.Repo, c.Work.Commit)
	if err != nil || own.Verdict == verdict.Pass {
		return judged, err
	}
	return found(verdict.Inconclusive, "it holds only with the base's ground truth; in the result as delivered, %s", own.Why), nil
}
