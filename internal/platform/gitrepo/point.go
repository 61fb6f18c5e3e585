package gitrepo

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Point is a state of the work tree that can be stored, and opened again when the cache
// has lost it. It is the last of a line of snapshots that starts at a commit of the clone.
type Point struct {
	// Root is that commit, and Commit the last snapshot, or Root if there is none.
	Root, Commit string
	// Pack holds the objects of the snapshots.
	Pack []byte
}

// SnapshotOn is [Repo.Snapshot] with a point as the parent. So the same files give the same
// commit, whether they are committed or not. If they are the point's, so is the view.
func (r *Repo) SnapshotOn(ctx context.Context, folder, head string, p Point) (*View, error) {
	root, err := r.Commit(ctx, p.Root)
	if err != nil {
		return nil, err
	}
	d, err := r.newDraft(ctx, folder)
	if err != nil {
		return nil, err
	}
	defer d.discard()
	tree, _, err := d.readWorkTree(ctx, head)
	if err != nil {
		return nil, err
	}
	if len(p.Pack) > 0 {
		if _, err := d.git(ctx, string(p.Pack), "index-pack", "--stdin"); err != nil {
			return nil, err
		}
	}
	commit, err := d.commit(ctx, p.Commit, max(root.Time.Unix(), 0), tree)
	if err != nil {
		return nil, err
	}
	view, err := d.publish(ctx, r.derivedDir(folder, p.Commit, []*Tree{tree}), commit)
	if err != nil {
		return nil, err
	}
	before, err := view.Repo.Tree(ctx, p.Commit)
	if err != nil || len(view.Tree.Differences(before)) > 0 {
		return view, err
	}
	return view.Repo.At(ctx, p.Commit)
}

// Point returns the point of a view that [Repo.SnapshotOn] made, on a line from root.
func (v *View) Point(ctx context.Context, root string) (p Point, err error) {
	p = Point{Root: root, Commit: v.Head.Hash}
	if p.Commit != root {
		cmd := v.Repo.command(ctx, "pack-objects", "--quiet", "--revs", "--stdout")
		cmd.Stdin = strings.NewReader(p.Commit + "\n^" + root + "\n")
		p.Pack, err = output(ctx, cmd)
	}
	return p, err
}

// WorkTreeID tells a work tree from all others, and from an earlier linked one at its path.
func (r *Repo) WorkTreeID() string {
	if made, err := os.Stat(filepath.Join(r.gitDir, "commondir")); err == nil {
		return r.gitDir + " " + made.ModTime().UTC().String()
	}
	return r.gitDir
}

// CloneID is the same for all the work trees of a clone.
func (r *Repo) CloneID() string { return r.commonDir }

// WorkTrees opens each work tree of the clone that is there and leads back to it.
func (r *Repo) WorkTrees(ctx context.Context) (all []*Repo, err error) {
	out, err := r.git(ctx, "worktree", "list", "--porcelain", "-z")
	for field := range strings.SplitSeq(string(out), "\x00") {
		if dir, ok := strings.CutPrefix(field, "worktree "); ok {
			if other, err := Open(ctx, dir); err == nil && other.workTree == dir && other.commonDir == r.commonDir {
				all = append(all, other)
			}
		}
	}
	return all, err
}
