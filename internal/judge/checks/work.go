package checks

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
)

// Standard is what a contract says of the files that judge a result.
type Standard struct {
	// GroundTruth selects files that are the base's, beside its tests.
	GroundTruth glob.List
	// MayChange selects files that are the result's, though they are tests or ground truth.
	MayChange glob.List
}

// StandardOf returns the standard of a contract.
func StandardOf(c verdict.Contract) Standard { return Standard{c.GroundTruth, c.MayChange} }

func (s Standard) isGroundTruth(path string) bool {
	return s.GroundTruth.Match(path) && !s.MayChange.Match(path)
}

// Work is a result as it is judged.
type Work struct {
	// Repo holds the result at Commit, and ground truth at Base, which may be empty.
	Repo         *gitrepo.Repo
	Commit, Base string
	Standard
	// View stands in for the result. It has the base's ground truth, and none of the
	// executor's commits, so neither their messages nor what they did to ground truth
	// can be read or cited through it.
	View *gitrepo.View
	// Changed lists the paths that the result changed outside ground truth.
	Changed  []string
	SetAside []verdict.SetAside

	// fork is the commit that the work started from, and before stands in for it.
	// Both are empty when no change from the base is known.
	fork, Before string
	// baseTree is empty with no base.
	baseTree, resultTree *gitrepo.Tree
	// mixed lists the ground truth that the view has from the result, for its code or dependencies.
	mixed []string
	// folder keeps the repositories that are made.
	folder string
}

// AsItIs returns a commit to be judged with its whole history. That suits an
// issue's verdict, whose executor wrote none of it.
func AsItIs(view *gitrepo.View) Work {
	return Work{Repo: view.Repo, Commit: view.Head.Hash, View: view, baseTree: &gitrepo.Tree{}, resultTree: view.Tree}
}

// OpenWork lays the ground truth of base over a result. It keeps what it makes
// in folder.
func OpenWork(ctx context.Context, result *gitrepo.View, base string, standard Standard, folder string) (w Work, err error) {
	w = AsItIs(result)
	if w.Base, w.Standard, w.folder = base, standard, folder; base == "" {
		w.View, err = w.Repo.Derive(ctx, folder, "", result.Tree)
		return w, err
	}
	if w.baseTree, err = w.Repo.Tree(ctx, base); err != nil {
		return w, err
	}
	if w.fork, err = w.Repo.ForkPoint(ctx, base, w.Commit); err != nil {
		return w, err
	}
	testsChanged, err := w.findMixed(ctx)
	if err != nil {
		return w, err
	}
	judged := result.Tree.Overlay(w.baseTree, w.FromBase)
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
	trees := []*gitrepo.Tree{started.Overlay(w.baseTree, w.FromBase), judged}
	w.Changed, w.SetAside = judged.Differences(trees[0]), setAside(w.baseTree, started, result.Tree, judged)
	for _, path := range testsChanged {
		if slices.Contains(w.Changed, path) {
			w.SetAside = append(w.SetAside, verdict.SetAside{Path: path, Change: "changed"})
		}
	}
	if slices.Equal(trees[0].Entries, started.Entries) {
		trees = trees[1:]
	}
	if w.View, err = w.Repo.Derive(ctx, folder, w.fork, trees...); err == nil {
		w.Before = w.View.Head.Parents[0]
	}
	return w, err
}

// findMixed returns those of the mixed files whose tests or test settings differ from the base's.
func (w *Work) findMixed(ctx context.Context) (testsChanged []string, err error) {
	for _, path := range w.resultTree.Differences(w.baseTree) {
		if entry, _ := w.resultTree.Lookup(path); !w.FromBase(path) || !entry.Regular() {
			continue
		}
		before, after, err := texts(ctx, tree{w.baseTree, w.Repo}, tree{w.resultTree, w.Repo}, path)
		if err != nil {
			return nil, err
		}
		if testfiles.Mixed(path, before, w.baseTree.Has) {
			if w.mixed = append(w.mixed, path); testfiles.WithBaseTests(path, before, after) != after {
				testsChanged = append(testsChanged, path)
			}
		}
	}
	return testsChanged, nil
}

// FromBase reports whether the view has a file from the base. What the result adds replaces nothing, and stays.
func (w Work) FromBase(path string) bool {
	_, exists := w.baseTree.Lookup(path)
	return exists && w.isGroundTruth(path) && !slices.Contains(w.mixed, path)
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

// InView returns a citation of the repository as one of the view.
func (w Work) InView(e verdict.Evidence) verdict.Evidence {
	if e.Commit != "" && (e.Commit == w.Commit || e.Commit == w.Base && w.FromBase(e.Path)) {
		e.Commit = w.View.Head.Hash
	}
	return e
}

// InRepo returns a citation of the view as one that holds in the repository.
func (w Work) InRepo(e verdict.Evidence) verdict.Evidence {
	switch {
	case e.Commit == "" || e.Commit != w.View.Head.Hash && e.Commit != w.Before:
	case e.Path != "" && w.FromBase(e.Path):
		e.Commit = w.Base
	case e.Commit == w.Before:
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
	return slices.DeleteFunc(slices.Clone(w.GroundTruth), func(pattern string) bool {
		return strings.HasPrefix(pattern, "!") || slices.ContainsFunc(w.baseTree.Entries, func(e gitrepo.Entry) bool { return glob.List{pattern}.Match(e.Path) })
	})
}

// Domain returns the domain that the paths which the result changes or cites put it in.
func (w Work) Domain(critical protocol.Critical, exhibits []Exhibit) verdict.Domain {
	var paths []verdict.Evidence
	for _, path := range w.Changed {
		paths = append(paths, verdict.Evidence{Path: path})
	}
	for _, exhibit := range exhibits {
		if !exhibit.Stored() {
			paths = append(paths, exhibit.Evidence)
		}
	}
	return protocol.PathDomain(critical, paths)
}
