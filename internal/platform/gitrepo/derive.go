package gitrepo

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/diskcache"
	"github.com/skeptic/skeptic/internal/platform/system"
)

// Derive returns the view from a new commit that holds the last of trees. Each
// tree gets a commit on top of the one before, and the first on top of parent,
// which may be empty. The same arguments always give the same commits.
//
// They are kept in a private repository under folder that borrows r's objects and
// has none of its refs. Nothing is written to r.
func (r *Repo) Derive(ctx context.Context, folder, parent string, trees ...*Tree) (*View, error) {
	return r.derive(ctx, folder, r.derivedDir(folder, parent, trees), func(d *draft) (string, error) { return d.commitAll(ctx, parent, trees) })
}

// derive opens the repository at dir. If there is none, it makes one from a draft, in
// which fill writes the commits and returns the last.
func (r *Repo) derive(ctx context.Context, folder, dir string, fill func(*draft) (string, error)) (*View, error) {
	if diskcache.Use(dir) {
		return openHead(ctx, dir)
	}
	d, err := r.newDraft(ctx, folder)
	if err != nil {
		return nil, err
	}
	defer d.discard()
	head, err := fill(d)
	if err != nil {
		return nil, err
	}
	return d.publish(ctx, dir, head)
}

func (r *Repo) derivedDir(folder, parent string, trees []*Tree) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %q %s%s", sourceFile, r.gitDir, r.shallowCommits, parent)
	for _, tree := range trees {
		fmt.Fprintf(hash, " %q", tree.Entries)
	}
	return filepath.Join(folder, fmt.Sprintf("%.16x.git", hash.Sum(nil)))
}

func openHead(ctx context.Context, dir string) (*View, error) {
	repo, err := Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, fmt.Errorf("%w; delete %s, which is only a cache", err, dir)
	}
	return repo.At(ctx, head)
}

// draft is a private repository that is being made. It borrows the clone's objects
// only once it is finished. Otherwise git would update the time of the clone's file
// for each object that it was about to write.
type draft struct {
	of  *Repo
	dir string
	// These are paths in the clone, not in the draft.
	objects, shallow, exclude string
	// options go before each git command, and env into its environment.
	options, env []string
}

func (r *Repo) newDraft(ctx context.Context, folder string) (*draft, error) {
	out, err := r.git(ctx, "rev-parse", "--show-object-format", "--path-format=absolute",
		"--git-path", "objects", "--git-path", "shallow", "--git-path", "info/exclude")
	if err != nil {
		return nil, err
	}
	fields := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if len(fields) != 4 {
		return nil, fmt.Errorf("git rev-parse printed %q; git 2.31 or later is needed", out)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	d := &draft{of: r, objects: fields[1], shallow: fields[2], exclude: fields[3]}
	if d.dir, err = os.MkdirTemp(folder, "draft-"); err != nil {
		return nil, err
	}
	if _, err := output(ctx, command(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+fields[0], d.dir)); err != nil {
		d.discard()
		return nil, err
	}
	return d, nil
}

func (d *draft) discard() { _ = os.RemoveAll(d.dir) } // what is left lies in a cache

func (d *draft) git(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := command(ctx, append(append([]string{"--git-dir", d.dir}, d.options...), args...)...)
	cmd.Stdin, cmd.Env = strings.NewReader(stdin), append(cmd.Env, d.env...)
	out, err := output(ctx, cmd)
	return strings.TrimSuffix(string(out), "\n"), err
}

// commitAll commits each tree on top of the one before, and the first on top of head.
func (d *draft) commitAll(ctx context.Context, head string, trees []*Tree) (_ string, err error) {
	var when int64
	if head != "" {
		parent, err := d.of.Commit(ctx, head)
		if err != nil {
			return "", err
		}
		when = max(parent.Time.Unix(), 0)
	}
	for _, tree := range trees {
		if head, err = d.commit(ctx, head, when, tree); err != nil {
			return "", err
		}
	}
	return head, nil
}

// borrow lets the draft read the repository's objects.
func (d *draft) borrow() error {
	return errors.Join(os.WriteFile(filepath.Join(d.dir, "objects", "info", "alternates"), []byte(d.objects+"\n"), 0o600), d.copyIn(d.shallow, ""))
}

// publish moves the draft to dir, with that commit as its head.
func (d *draft) publish(ctx context.Context, dir, head string) (*View, error) {
	err := errors.Join(
		os.WriteFile(filepath.Join(d.dir, "HEAD"), []byte(head+"\n"), 0o600),
		os.WriteFile(filepath.Join(d.dir, sourceFile), []byte(d.of.gitDir), 0o600),
		d.borrow(),
	)
	if err != nil {
		return nil, err
	}
	diskcache.Use(dir)
	// Another process may have made the same repository meanwhile.
	if err := system.Rename(d.dir, dir); err != nil && !exists(dir) {
		return nil, err
	}
	return openHead(ctx, dir)
}

func (d *draft) commit(ctx context.Context, parent string, when int64, tree *Tree) (string, error) {
	if err := os.RemoveAll(filepath.Join(d.dir, "index")); err != nil {
		return "", err
	}
	// These guards are for a checkout, and would drop paths that the tree does hold.
	if err := d.index(ctx, tree.Entries, "-c", "core.protectNTFS=false", "-c", "core.protectHFS=false", "-c", "core.ignoreCase=false"); err != nil {
		return "", err
	}
	id, err := d.git(ctx, "", "write-tree", "--missing-ok")
	if err != nil {
		return "", err
	}
	return d.commitTree(ctx, parent, when, id)
}

func (d *draft) commitTree(ctx context.Context, parent string, when int64, id string) (string, error) {
	if parent != "" {
		parent = "parent " + parent + "\n"
	}
	who := fmt.Sprintf("skeptic <> %d +0000", when)
	text := fmt.Sprintf("tree %s\n%sauthor %s\ncommitter %s\n\nSnapshot\n", id, parent, who, who)
	return d.git(ctx, text, "hash-object", "-t", "commit", "-w", "--stdin")
}

// copyIn copies a file of the repository, if it exists, into a folder of the draft.
// The copy keeps its time, by which git tells whether an index is up to date.
func (d *draft) copyIn(path, folder string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	content, readErr := os.ReadFile(path)
	if err = errors.Join(err, readErr, os.MkdirAll(filepath.Join(d.dir, folder), 0o700)); err != nil {
		return err
	}
	copied := filepath.Join(d.dir, folder, filepath.Base(path))
	return errors.Join(os.WriteFile(copied, content, 0o600), os.Chtimes(copied, info.ModTime(), info.ModTime()))
}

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
