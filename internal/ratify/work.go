package ratify

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/verdict"
)

// Globs select files. One that matches a folder selects all that is in it.
type Globs []string

// Match reports whether any glob selects path.
func (g Globs) Match(path string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		glob = strings.TrimSuffix(relative(glob), "/")
		// "*" stays within one folder, as it does everywhere else.
		return doublestar.MatchUnvalidated(glob, path) || !strings.HasSuffix(glob, "*") && doublestar.MatchUnvalidated(glob+"/*/**", path)
	})
}

// Work is a result as it is judged.
type Work struct {
	// Repo holds the result at Commit, and ground truth at Base, which may be empty.
	Repo         *gitrepo.Repo
	Commit, Base string
	GroundTruth  Globs
	// View stands in for the result. It has the base's ground truth, and none of the
	// executor's commits, so neither their messages nor what they did to ground truth
	// can be read or cited through it.
	View *gitrepo.View
	// Changed lists the paths that the result changed outside ground truth.
	Changed  []string
	SetAside []verdict.SetAside

	// fork is the commit that the work started from, and before stands in for it.
	// Both are empty when no change from the base is known.
	fork, before string
	// baseTree is empty with no base.
	baseTree *gitrepo.Tree
}

// AsItIs returns a commit to be judged with its whole history. That suits an
// issue's verdict, whose executor wrote none of it.
func AsItIs(view *gitrepo.View) Work {
	return Work{Repo: view.Repo, Commit: view.Head.Hash, View: view, baseTree: &gitrepo.Tree{}}
}

// OpenWork lays the ground truth of base over a result. It keeps what it makes
// in folder.
func OpenWork(ctx context.Context, result *gitrepo.View, base string, truth Globs, folder string) (w Work, err error) {
	w = AsItIs(result)
	if w.Base, w.GroundTruth = base, truth; base == "" {
		w.View, err = w.Repo.Derive(ctx, folder, "", result.Tree)
		return w, err
	}
	if w.baseTree, err = w.Repo.Tree(ctx, base); err != nil {
		return w, err
	}
	if w.fork, err = w.Repo.ForkPoint(ctx, base, w.Commit); err != nil {
		return w, err
	}
	judged := result.Tree.Overlay(w.baseTree, truth.Match)
	if w.fork = cmp.Or(w.fork, base); w.fork == w.Commit {
		// Nothing tells the executor's commits from the others, so none is shown.
		w.fork, w.SetAside = "", setAside(w.baseTree, w.baseTree, result.Tree, judged)
		w.View, err = w.Repo.Derive(ctx, folder, "", judged)
		return w, err
	}
	started, err := w.Repo.Tree(ctx, w.fork)
	if err != nil {
		return w, err
	}
	// What the base did to ground truth since the fork is no part of the change.
	trees := []*gitrepo.Tree{started.Overlay(w.baseTree, truth.Match), judged}
	w.Changed, w.SetAside = judged.Differences(trees[0]), setAside(w.baseTree, started, result.Tree, judged)
	if slices.Equal(trees[0].Entries, started.Entries) {
		trees = trees[1:]
	}
	if w.View, err = w.Repo.Derive(ctx, folder, w.fork, trees...); err == nil {
		w.before = w.View.Head.Parents[0]
	}
	return w, err
}

func setAside(base, started, result, judged *gitrepo.Tree) []verdict.SetAside {
	var list []verdict.SetAside
	for _, path := range result.Differences(judged) {
		was, existed := started.Lookup(path)
		is, exists := result.Lookup(path)
		_, inBase := base.Lookup(path)
		switch {
		case was == is:
		case !exists:
			list = append(list, verdict.SetAside{Path: path, Change: "deleted"})
		case !existed && !inBase:
			list = append(list, verdict.SetAside{Path: path, Change: "added"})
		default:
			list = append(list, verdict.SetAside{Path: path, Change: "changed"})
		}
	}
	return list
}

// inView returns a citation of the repository as one of the view.
func (w Work) inView(e verdict.Evidence) verdict.Evidence {
	if e.Commit != "" && (e.Commit == w.Commit || e.Commit == w.Base && w.GroundTruth.Match(e.Path)) {
		e.Commit = w.View.Head.Hash
	}
	return e
}

// inRepo returns a citation of the view as one that holds in the repository.
func (w Work) inRepo(e verdict.Evidence) verdict.Evidence {
	switch {
	case e.Commit == "" || e.Commit != w.View.Head.Hash && e.Commit != w.before:
	case e.Path != "" && w.GroundTruth.Match(e.Path):
		e.Commit = w.Base
	case e.Commit == w.before:
		e.Commit = w.fork
	default:
		e.Commit = w.Commit
	}
	return e
}

// Describe says in words what the result is judged against.
func (w Work) Describe() string {
	text := "the repository at " + verdict.Short(w.Commit)
	if len(w.GroundTruth) > 0 {
		text += ", with " + strings.Join(w.GroundTruth, " and ") + " from the base " + verdict.Short(w.Base)
	}
	return text
}

// Unmatched lists the globs of ground truth that select no file of the base.
func (w Work) Unmatched() []string {
	return slices.DeleteFunc(slices.Clone(w.GroundTruth), func(glob string) bool {
		return slices.ContainsFunc(w.baseTree.Entries, func(e gitrepo.Entry) bool { return Globs{glob}.Match(e.Path) })
	})
}

// Domain returns the domain that the paths which the result changes or cites put it in.
func (w Work) Domain(critical Critical, exhibits []Exhibit) verdict.Domain {
	var paths []verdict.Evidence
	for _, path := range w.Changed {
		paths = append(paths, verdict.Evidence{Path: path})
	}
	for _, exhibit := range exhibits {
		if !exhibit.Stored() {
			paths = append(paths, exhibit.Evidence)
		}
	}
	return PathDomain(critical, paths)
}
