package checks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
)

// tree is files to run a check on, with a repository that holds them.
type tree struct {
	*gitrepo.Tree
	repo *gitrepo.Repo
}

// text returns a regular file, or "" where there is none that can be read.
func (t tree) text(ctx context.Context, file string) (string, error) {
	return t.repo.Text(ctx, t.Tree, file, gitrepo.MaxFileBytes)
}

func texts(ctx context.Context, from, to tree, file string) (before, after string, err error) {
	if before, err = from.text(ctx, file); err == nil {
		after, err = to.text(ctx, file)
	}
	return before, after, err
}

// change is the two trees that a command check compares: the base and the result.
type change struct {
	// from is the base. If the result does not merge with the base, it is the commit
	// that the work started from. It has no files when no change is known.
	from, to   tree
	fromCommit string
	// paths are where from and to differ.
	paths []string
	// behind says that the base has moved on, and what was done about it.
	behind   string
	conflict bool
}

func (w Work) change(ctx context.Context) (c change, err error) {
	if w.fork == "" {
		return change{to: tree{w.View.Tree, w.View.Repo}}, nil
	}
	c = change{from: tree{w.baseTree, w.Repo}, to: tree{w.resultTree, w.Repo}, fromCommit: w.Base}
	if w.fork == w.Base {
		return c, nil
	}
	c.behind = "the result is behind the base " + verdict.Short(w.Base)
	merged, err := w.Repo.Merge(ctx, w.folder, w.Base, w.Commit)
	if failed, ok := errors.AsType[*gitrepo.NoMergeError](err); ok {
		c.behind += fmt.Sprintf(", and %s; merge the base into it, or rebase it", verdict.Clip(failed.Why, 200))
		c.conflict, c.fromCommit = true, w.fork
		c.from.Tree, err = w.Repo.Tree(ctx, w.fork)
	} else if err == nil {
		c.behind += ", so commands ran on the merge of the two"
		c.to = tree{merged.Tree, merged.Repo}
	}
	return c, err
}

// Behind says what commands run on if the base has moved on since the work started.
// Otherwise it returns "".
func (w Work) Behind(ctx context.Context) (string, error) {
	c, err := w.change(ctx)
	return c.behind, err
}

// differences lists the paths at which t differs from the base, if there is one.
func (c change) differences(t tree) []string {
	if c.from.Tree == nil {
		return nil
	}
	return t.Differences(c.from.Tree)
}

// restored is a result with some of its changes undone.
type restored struct {
	tree
	// undone lists the paths at which it differs from the result.
	undone []string
}

// undo is how much of a file goes back to what the base has.
type undo int

const (
	undoNothing undo = iota
	undoDoctests
	// undoTests restores the tests in a file, and leaves any code and dependencies.
	undoTests
	undoAll
)

// restore undoes the result's changes. For each file, how says how much to undo.
func (c change) restore(ctx context.Context, folder string, how func(file string) undo) (restored, error) {
	whole, rewritten := map[string]bool{}, map[string]string{}
	for _, file := range c.paths {
		extent := how(file)
		if extent == undoNothing {
			continue
		}
		before, after, err := texts(ctx, c.from, c.to, file)
		if err != nil {
			return restored{}, err
		}
		text := after
		switch entry, exists := c.to.Lookup(file); {
		case extent == undoAll, extent == undoTests && (!testfiles.Mixed(file, before, c.from.Has) || entry.Symlink()):
			whole[file] = true
		case !exists || !c.from.Has(file):
		case extent == undoTests:
			text = testfiles.WithBaseTests(file, before, after)
		default:
			text = testfiles.WithBaseDoctests(before, after)
		}
		if text != after {
			rewritten[file] = text
		}
	}
	r := restored{tree: c.to, undone: slices.Sorted(maps.Keys(whole))}
	if len(whole) > 0 {
		r.Tree = r.Overlay(c.from.Tree, func(file string) bool { return whole[file] })
	}
	if len(rewritten) == 0 {
		return r, nil
	}
	view, err := r.repo.Rewrite(ctx, folder, r.Tree, rewritten)
	if err != nil {
		return r, err
	}
	return restored{tree{view.Tree, view.Repo}, slices.Sorted(slices.Values(slices.AppendSeq(r.undone, maps.Keys(rewritten))))}, nil
}
