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

// Standard is a contract's choice of which files are taken from the base.
type Standard struct {
	// GroundTruth selects files that are taken from the base, as its tests are.
	GroundTruth glob.List
	// MayChange selects tests and ground truth that are taken from the result after all.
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
	// View is what is judged: the result with the base's ground truth. It has none of
	// the executor's commits. So their messages and their changes to ground truth can
	// be neither read nor cited.
	View *gitrepo.View
	// Changed lists the paths that the result changed outside ground truth.
	Changed  []string
	SetAside []verdict.SetAside

	// fork is the commit that the work started from, and Before is its counterpart in
	// View. Both are empty when no change from the base is known.
	fork, Before string
	// baseTree is empty with no base.
	baseTree, resultTree *gitrepo.Tree
	// mixed lists the files of ground truth that also hold code or dependencies. View
	// takes them from the result.
	mixed []string
	// folder holds the temporary repositories.
	folder string
}

// AsItIs returns a commit to be judged unchanged, with its whole history. That suits
// an issue's verdict, whose executor wrote none of the repository.
func AsItIs(view *gitrepo.View) Work {
	return Work{Repo: view.Repo, Commit: view.Head.Hash, View: view, baseTree: &gitrepo.Tree{}, resultTree: view.Tree}
}

// OpenWork replaces a result's ground truth with that of base. It keeps its temporary
// repositories in folder.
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

// findMixed sets mixed. It returns the mixed files whose tests or test settings
// differ from the base's.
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

// FromBase reports whether View takes a file from the base. It never does for a file
// that the result adds.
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

// InView converts a citation of the repository to one of View.
func (w Work) InView(e verdict.Evidence) verdict.Evidence {
	if e.Commit != "" && (e.Commit == w.Commit || e.Commit == w.Base && w.FromBase(e.Path)) {
		e.Commit = w.View.Head.Hash
	}
	return e
}

// InRepo converts a citation of View to one that holds in the repository.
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

// Domain returns the result's domain, going by the paths that it changes or cites.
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
	return protocol.PathDomain(critical, paths).Domain
}
