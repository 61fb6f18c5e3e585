package gitrepo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/platform/memo"
)

// Tag is a tag that names a commit.
type Tag struct {
	Name   string
	Commit string
	// Time is the committer's time of Commit.
	Time time.Time
}

// View is a repository as it could be seen from one commit. Its visible history is
// that commit's ancestors, the visible tags and their ancestors. A tag is visible
// unless it is newer than the commit or descends from it.
type View struct {
	Repo *Repo
	// Head is the commit being checked.
	Head Commit
	// Tree is the tree of Head.
	Tree *Tree
	// Tags are the visible tags, oldest first.
	Tags []Tag

	merged memo.Memo[[]Tag]
	// visible maps a whole or short hash to the visible commit that it names.
	visible memo.Cache[string]
}

const visibleCacheBytes = 1 << 20

// At returns the view from commit.
func (r *Repo) At(ctx context.Context, commit string) (*View, error) {
	view, err := r.views.Get(commit, func() (*View, error) {
		head, err := r.Commit(ctx, commit)
		if err != nil {
			return nil, err
		}
		tree, err := r.Tree(ctx, commit)
		if err != nil {
			return nil, err
		}
		tags, err := r.visibleTags(ctx, head)
		return &View{Repo: r, Head: head, Tree: tree, Tags: tags, visible: memo.Cache[string]{Limit: visibleCacheBytes}}, err
	})
	if err == nil {
		r.latest.Store(view)
	}
	return view, err
}

// visibleTags dates a tag by its commit, so a release that was tagged an hour
// after its last commit is still visible from that commit.
func (r *Repo) visibleTags(ctx context.Context, head Commit) ([]Tag, error) {
	tags, err := r.tags(ctx)
	if err != nil {
		return nil, err
	}
	tags = slices.DeleteFunc(tags, func(tag Tag) bool { return tag.Time.After(head.Time) })
	if len(tags) == 0 {
		return nil, nil
	}
	// A descendant is never visible, whatever its date. One walk finds them all.
	revs := []string{head.Hash}
	for _, tag := range tags {
		revs = append(revs, tag.Commit)
	}
	if g := r.graphOf(ctx, revs...); g != nil {
		descends := g.Descendants(head.Hash)
		return slices.DeleteFunc(tags, func(tag Tag) bool { return tag.Commit != head.Hash && descends(tag.Commit) }), nil
	}
	out, err := r.gitWithInput(ctx, strings.NewReader("^"+strings.Join(revs, "\n")+"\n"), "rev-list", "--ancestry-path", "--stdin")
	if err != nil {
		return nil, err
	}
	descendants := strings.Fields(string(out))
	return slices.DeleteFunc(tags, func(tag Tag) bool { return slices.Contains(descendants, tag.Commit) }), nil
}

func (r *Repo) tags(ctx context.Context, filter ...string) ([]Tag, error) {
	// An annotated tag fills the starred fields, and a plain one the others.
	const format = "--format=%(refname:strip=2) %(if)%(*objectname)%(then)%(*objectname) %(*committerdate:unix)" +
		"%(else)%(objectname) %(committerdate:unix)%(end)"
	out, err := r.git(ctx, slices.Concat([]string{"for-each-ref", format}, filter, []string{"refs/tags"})...)
	if err != nil {
		return nil, err
	}
	var tags []Tag
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); len(fields) == 3 {
			tags = append(tags, Tag{fields[0], fields[1], unixTime(fields[2])})
		}
	}
	slices.SortStableFunc(tags, func(a, b Tag) int { return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.Name, b.Name)) })
	return tags, nil
}

// Tips returns the commits whose ancestors make up visible history.
func (v *View) Tips() []string {
	tips := []string{v.Head.Hash}
	for _, tag := range v.Tags {
		tips = append(tips, tag.Commit)
	}
	return tips
}

// Resolve returns the visible commit that rev names: a hash, a visible tag, or
// "HEAD" or "" for the view's own commit, each with an optional ~N or ^N.
// Branches and other refs are not visible. The error wraps [ErrNotFound] alike
// for what does not exist and for what is not visible.
func (v *View) Resolve(ctx context.Context, rev string) (string, error) {
	invisible := fmt.Errorf("revision %q in visible history: %w", rev, ErrNotFound)
	name, steps := rev, ""
	if i := strings.IndexAny(rev, "~^"); i >= 0 {
		name, steps = rev[:i], rev[i:]
	}
	if strings.Trim(steps, "~^0123456789") != "" {
		return "", invisible
	}
	start, err := v.resolveName(ctx, name)
	if err != nil {
		return "", err
	}
	if start == "" {
		return "", invisible
	}
	if steps == "" {
		return start, nil
	}
	return v.Repo.Resolve(ctx, start+steps)
}

// resolveName returns "" for a name that is not visible.
func (v *View) resolveName(ctx context.Context, name string) (string, error) {
	if name == "" || name == "HEAD" || name == v.Head.Hash {
		return v.Head.Hash, nil
	}
	for _, tag := range v.Tags {
		if name == tag.Name || name == tag.Commit {
			return tag.Commit, nil
		}
	}
	if name = strings.ToLower(name); len(name) < 7 || len(name) > 64 || strings.Trim(name, "0123456789abcdef") != "" {
		return "", nil
	}
	if hash, ok := v.visible.Get(name); ok {
		return hash, nil
	}
	hash, err := v.Repo.Resolve(ctx, name)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return "", err // git was killed or did not start, which says nothing of the commit
	}
	if !strings.HasPrefix(hash, name) {
		return "", ctx.Err()
	}
	beyond, err := v.Repo.Log(ctx, LogQuery{From: []string{hash}, Not: v.Tips(), Max: 1})
	if err != nil || len(beyond) > 0 {
		return "", err
	}
	v.visible.Add(name, hash, len(hash))
	return hash, nil
}

// TagsWith returns the visible tags that contain commit, oldest first.
func (v *View) TagsWith(ctx context.Context, commit string) ([]Tag, error) {
	if err := needHashes(commit); err != nil {
		return nil, err
	}
	tags, err := v.Repo.tags(ctx, "--contains", commit)
	return slices.DeleteFunc(tags, func(tag Tag) bool { return !slices.Contains(v.Tags, tag) }), err
}

// Extent returns a digest of the two things besides commit that decide its visible
// history: where a shallow clone is cut off, and the visible tags. It is empty for a
// full clone with no visible tag.
func (r *Repo) Extent(ctx context.Context, commit string) (string, error) {
	head, err := r.Commit(ctx, commit)
	if err != nil {
		return "", err
	}
	tags, err := r.visibleTags(ctx, head)
	return r.extent(tags), err
}

// Extent is [Repo.Extent] for the tags that the view has.
func (v *View) Extent() string { return v.Repo.extent(v.Tags) }

func (r *Repo) extent(tags []Tag) string {
	if len(tags) == 0 && r.shallowCommits == "" {
		return ""
	}
	hash := sha256.New()
	fmt.Fprint(hash, r.shallowCommits)
	for _, tag := range tags {
		fmt.Fprintln(hash, tag.Name, tag.Commit)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// Stamp returns a digest of the clone's depth and tags as they are now. A [Repo]
// keeps what it has read of them, so the clone must be opened again when this changes.
func (r *Repo) Stamp(ctx context.Context) (string, error) {
	shallowCommits, err := r.readShallowCommits()
	if err != nil {
		return "", err
	}
	tags, err := r.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	return fmt.Sprintf("%x", sha256.Sum256(append(tags, shallowCommits...))), err
}

// readShallowCommits lists the commits whose parents a shallow clone lacks.
func (at location) readShallowCommits() (string, error) {
	commits, err := os.ReadFile(filepath.Join(at.commonDir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(commits), err
}
