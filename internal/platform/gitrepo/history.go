package gitrepo

import (
	"bufio"
	"cmp"
	"context"
	"slices"
	"strings"
)

// HistoryBlobs returns the id of every version of every file in the ancestors of tips.
// With paths, it keeps only the files at or below them. Versions that the clone lacks
// are listed too.
func (r *Repo) HistoryBlobs(ctx context.Context, tips []string, paths ...string) (ids []string, err error) {
	revisions, err := revisionList(tips, nil)
	if err != nil {
		return nil, err
	}
	args := []string{
		"rev-list", "--objects", "--no-object-names", "--missing=print", "--full-history",
		"--filter=object:type=blob", "--filter-provided-objects", "--stdin", "--",
	}
	err = r.stream(ctx, revisions, append(args, paths...), func(out *bufio.Reader) error {
		for {
			line, err := out.ReadString('\n')
			if err != nil {
				return err
			}
			ids = append(ids, strings.Trim(line, "?\n"))
		}
	})
	return ids, err
}

// PathsOf returns the paths at which the ancestors of tips added or removed a blob.
// The clone need not have the blob. A path that only a merge wrote is missed.
func (r *Repo) PathsOf(ctx context.Context, tips []string, id string) ([]string, error) {
	revisions, err := revisionList(tips, nil)
	if err = cmp.Or(err, needHashes(id)); err != nil {
		return nil, err
	}
	cmd := r.command(ctx, "log", "-z", "--format=", "--name-only", "--no-renames", "--find-object="+id, "--stdin")
	cmd.Stdin = revisions
	out, err := output(ctx, cmd)
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 }), err
}

// MergedBy returns the merge that brought commit into the first-parent line of
// head, or "" if commit is on that line itself or is no ancestor of head.
func (r *Repo) MergedBy(ctx context.Context, commit, head string) (string, error) {
	if err := needHashes(commit, head); err != nil {
		return "", err
	}
	if g := r.graphOf(ctx, commit, head); g != nil {
		return g.MergedBy(commit, head), nil
	}
	out, err := r.git(ctx, "rev-list", "--parents", "--ancestry-path", head, "^"+commit)
	if err != nil {
		return "", err
	}
	firstParent := map[string]string{}
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); len(fields) > 1 {
			firstParent[fields[0]] = fields[1]
		}
	}
	merge := ""
	for ; firstParent[head] != ""; head = firstParent[head] {
		merge = head
	}
	if head == commit {
		return "", nil
	}
	return merge, nil
}

// TagsIn returns the tags on the view's commit and its ancestors, oldest first.
func (v *View) TagsIn(ctx context.Context) ([]Tag, error) {
	tags, err := v.merged.Get("", func() ([]Tag, error) { return v.Repo.tags(ctx, "--merged", v.Head.Hash) })
	return slices.Clone(tags), err
}

// ForkPoint returns the best common ancestor of two commits, or "" if the clone
// shows none.
func (r *Repo) ForkPoint(ctx context.Context, a, b string) (string, error) {
	if err := needHashes(a, b); err != nil {
		return "", err
	}
	out, err := r.git(ctx, "merge-base", a, b)
	if exitCode(err) == 1 {
		return "", nil
	}
	return strings.TrimSpace(string(out)), err
}

// FirstCommit returns the oldest commit on the line of commit's first parents.
func (r *Repo) FirstCommit(ctx context.Context, commit string) (string, error) {
	if err := needHashes(commit); err != nil {
		return "", err
	}
	out, err := r.git(ctx, "rev-list", "--first-parent", "--max-parents=0", commit)
	return strings.TrimSpace(string(out)), err
}
