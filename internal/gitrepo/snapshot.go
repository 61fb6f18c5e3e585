package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Snapshot returns the view from a commit, on top of head, that holds the work
// tree as it is: untracked files too, and ignored ones not. With nothing
// uncommitted, that is head itself. The commit is kept as [Repo.Derive] keeps its
// own, so the index is only read, and no filter or hook of the repository runs.
func (r *Repo) Snapshot(ctx context.Context, folder, head string) (*View, error) {
	d, err := r.newDraft(ctx, folder)
	if err != nil {
		return nil, err
	}
	defer d.discard()
	tree, changed, err := d.readWorkTree(ctx, head)
	if err != nil {
		return nil, err
	}
	if len(changed) == 0 {
		return r.At(ctx, head)
	}
	trees := []*Tree{tree}
	return d.publish(ctx, r.derivedDir(folder, head, trees), head, trees)
}

// Uncommitted lists the paths at which a [Repo.Snapshot] would differ from head.
func (r *Repo) Uncommitted(ctx context.Context, folder, head string) ([]string, error) {
	d, err := r.newDraft(ctx, folder)
	if err != nil {
		return nil, err
	}
	defer d.discard()
	_, changed, err := d.readWorkTree(ctx, head, "--info-only")
	return changed, err
}

// readWorkTree stages the work tree in a copy of the index. The draft's config
// names no filter, so none runs.
func (d *draft) readWorkTree(ctx context.Context, head string, flags ...string) (tree *Tree, changed []string, err error) {
	root := d.of.WorkTree(ctx)
	d.options = append(d.of.workTreeSettings(ctx), "-C", root, "--work-tree", root)
	paths, err := d.copyIndex(ctx, root)
	if err != nil {
		return nil, nil, err
	}
	if _, err := d.git(ctx, paths, slices.Concat([]string{"update-index", "--add", "--remove", "--replace"}, flags, []string{"-z", "--stdin"})...); err != nil {
		return nil, nil, fmt.Errorf("reading the work tree: %w", err)
	}
	staged, err := d.git(ctx, "", "ls-files", "--stage", "-z")
	if err != nil {
		return nil, nil, err
	}
	tree = &Tree{}
	for record := range strings.SplitSeq(staged, "\x00") {
		about, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			tree.Entries = append(tree.Entries, Entry{Path: path, Mode: fields[0], ID: fields[1]})
		}
	}
	committed, err := d.of.Tree(ctx, head)
	if err != nil {
		return nil, nil, err
	}
	return tree, tree.Differences(committed), nil
}

// copyIndex gives the draft a plain copy of the index, and returns the paths to stage.
func (d *draft) copyIndex(ctx context.Context, root string) (string, error) {
	shared, err := fs.Glob(os.DirFS(d.of.gitDir), "sharedindex.*")
	err = errors.Join(err, d.adopt(d.exclude, "info"))
	for _, name := range append(shared, "index") {
		err = errors.Join(err, d.adopt(filepath.Join(d.of.gitDir, name), ""))
	}
	if err != nil {
		return "", err
	}
	// Only these steps may need the repository's objects, to expand a sparse index.
	d.env = []string{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + d.objects}
	defer func() { d.env = nil }()
	paths, hidden, err := d.listWorkTree(ctx, root)
	if err == nil {
		_, err = d.git(ctx, hidden, "update-index", "--no-split-index", "--force-write-index", "--force-remove", "-z", "--stdin")
	}
	return paths, err
}

// listWorkTree returns the paths to stage and, of those, the ones whose changes
// the index is told to overlook. Each path ends in a NUL.
func (d *draft) listWorkTree(ctx context.Context, root string) (paths, hidden string, err error) {
	out, err := d.git(ctx, "", "ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard")
	var tracked, untracked, overlooked strings.Builder
	for record := range strings.SplitSeq(out, "\x00") {
		tag, path, _ := strings.Cut(record, " ")
		switch {
		case path == "" || strings.HasSuffix(path, "/"): // another repository inside this one
		case tag == "?":
			untracked.WriteString(path + "\x00")
		case strings.EqualFold(tag, "S") && !exists(filepath.Join(root, path)): // outside a sparse checkout
		case tag != "H" && tag != "M":
			overlooked.WriteString(path + "\x00")
			fallthrough
		default:
			tracked.WriteString(path + "\x00")
		}
	}
	// What is gone must leave before a file can take a folder's place.
	return tracked.String() + untracked.String(), overlooked.String(), err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// workTreeSettings returns, as options, the user's own settings for what is
// ignored and how files are stored. None of them names a program.
func (r *Repo) workTreeSettings(ctx context.Context) []string {
	const keys = `^core\.(excludesfile|autocrlf|filemode|symlinks|ignorecase|precomposeunicode)$`
	out, _ := exec.CommandContext(ctx, "git", "--git-dir", r.gitDir, "config", "-z", "--get-regexp", keys).Output() // it fails when none is set
	var options []string
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if entry != "" {
			options = append(options, "-c", strings.Replace(entry, "\n", "=", 1))
		}
	}
	return options
}
