package gitrepo

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// NoMergeError says why two commits have no merge.
type NoMergeError struct{ Why string }

func (e *NoMergeError) Error() string { return e.Why }

// Merge returns the view from a commit that holds the merge of two commits, kept
// under folder as [Repo.Derive] keeps its own. Where they conflict, the error is a
// [NoMergeError].
func (r *Repo) Merge(ctx context.Context, folder, ours, theirs string) (*View, error) {
	if err := needHashes(ours, theirs); err != nil {
		return nil, err
	}
	return r.derive(ctx, folder, r.derivedDir(folder, ours+"+"+theirs, nil), func(d *draft) (string, error) {
		if err := d.borrow(); err != nil {
			return "", err
		}
		out, err := d.git(ctx, "", slices.Concat(noAttributes, []string{"merge-tree", "--write-tree", "--no-messages", "--name-only", ours, theirs})...)
		tree, conflicts, _ := strings.Cut(out, "\n")
		switch {
		case exitCode(err) == 1:
			return "", &NoMergeError{"they conflict in " + strings.ReplaceAll(conflicts, "\n", ", ")}
		case exitCode(err) == 129:
			return "", &NoMergeError{"merging them takes git 2.38 or later"}
		case err != nil:
			return "", err
		}
		return d.commitTree(ctx, "", 0, tree)
	})
}

// Rewrite returns the view from a commit that holds tree with other texts for some
// of its files, kept under folder as [Repo.Derive] keeps its own.
func (r *Repo) Rewrite(ctx context.Context, folder string, tree *Tree, texts map[string]string) (*View, error) {
	return r.derive(ctx, folder, r.derivedDir(folder, fmt.Sprintf("%q", texts), []*Tree{tree}), func(d *draft) (_ string, err error) {
		entries := slices.Clone(tree.Entries)
		for i, entry := range entries {
			if text, ok := texts[entry.Path]; ok {
				if entries[i].ID, err = d.git(ctx, text, "hash-object", "-w", "--stdin"); err != nil {
					return "", err
				}
			}
		}
		return d.commit(ctx, "", 0, &Tree{Entries: entries})
	})
}
