package gitrepo

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
)

// HistoryBlobs returns the id of every version of every file in the ancestors of tips.
// With paths, it keeps only the files at or below them. Versions that the clone lacks
// are listed too.
func (r *Repo) HistoryBlobs(ctx context.Context, tips []string, paths ...string) ([]string, error) {
	revisions, err := revisionList(tips, nil)
	if err != nil {
		return nil, err
	}
	args := []string{
		"rev-list", "--objects", "--no-object-names", "--missing=print", "--full-history",
		"--filter=object:type=blob", "--filter-provided-objects", "--stdin", "--",
	}
	out, err := r.gitWithInput(ctx, revisions, append(args, paths...)...)
	return strings.Fields(strings.ReplaceAll(string(out), "?", "")), err // a ? marks what is missing
}

// PathsOf returns the paths at which the ancestors of tips added or removed a blob.
// The clone need not have the blob. A path that only a merge wrote is missed.
func (r *Repo) PathsOf(ctx context.Context, tips []string, id string) ([]string, error) {
	revisions, err := revisionList(tips, nil)
	if err = cmp.Or(err, needHashes(id)); err != nil {
		return nil, err
	}
	out, err := r.gitWithInput(ctx, revisions, "log", "-z", "--format=", "--name-only", "--no-renames", "--find-object="+id, "--stdin")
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
	tags, err := v.merged.Get("", func() ([]Tag, error) {
		g := v.Repo.graphOf(ctx, v.Head.Hash)
		if g == nil {
			return v.Repo.tags(ctx, "--merged", v.Head.Hash)
		}
		tags, err := v.Repo.tags(ctx)
		merged := g.Ancestors(v.Head.Hash)
		return slices.DeleteFunc(tags, func(tag Tag) bool { return !merged(tag.Commit) }), err
	})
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

// Midpoints returns the commits that descend from older and lead to newer, without
// those two. The ones that split that range most evenly come first. It keeps to
// newer's line of first parents if older or a child of older is on that line.
func (r *Repo) Midpoints(ctx context.Context, older, newer string) ([]string, error) {
	if err := needHashes(older, newer); err != nil {
		return nil, err
	}
	args := []string{"rev-list", "--bisect-all", "--ancestry-path", newer, "^" + older}
	out, err := r.git(ctx, append(args, "--first-parent")...)
	if err == nil && len(out) == 0 {
		out, err = r.git(ctx, args...)
	}
	var commits []string
	for line := range strings.Lines(string(out)) {
		if hash, _, _ := strings.Cut(line, " "); hash != newer {
			commits = append(commits, hash)
		}
	}
	return commits, err
}

// Touch is a commit with the paths that it changed.
type Touch struct {
	Message string
	Paths   []string
}

// Touches returns the newest ancestors of commit that are not merges, at most
// limit of them, newest first. A rename counts as its two paths.
func (r *Repo) Touches(ctx context.Context, commit string, limit int) ([]Touch, error) {
	if err := needHashes(commit); err != nil {
		return nil, err
	}
	var touches []Touch
	if g := r.graphOf(ctx, commit); g.HasChanges() {
		for _, c := range g.Ordinary(commit, limit) {
			touches = append(touches, Touch{Message: c.Message, Paths: g.Changed(c.Hash)})
		}
		return touches, nil
	}
	// No path starts with a slash, so one marks a message.
	args := []string{
		"log", "-z", "--format=/%B", "--name-only", "--no-merges", "--no-renames", "--no-notes", "--no-ext-diff",
		"--ignore-submodules=none", "-O/dev/null", "--max-count=" + strconv.Itoa(limit), commit, "--",
	}
	out, err := r.git(ctx, args...)
	for record := range strings.SplitSeq(strings.TrimSuffix(string(out), "\x00"), "\x00") {
		if message, ok := strings.CutPrefix(record, "/"); ok {
			touches = append(touches, Touch{Message: strings.TrimSpace(message)})
		} else if len(touches) > 0 {
			last := &touches[len(touches)-1]
			last.Paths = append(last.Paths, strings.TrimPrefix(record, "\n"))
		}
	}
	return touches, err
}
