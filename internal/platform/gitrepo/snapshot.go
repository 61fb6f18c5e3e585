package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/lfs"
)

// Snapshot commits the work tree on top of head, and returns the view from that
// commit. The commit holds what git add would stage: untracked files too, but not
// ignored ones. If nothing is uncommitted, the view is from head itself.
//
// The commit is kept in a private repository, as in [Repo.Derive]. So the clone's
// index is only read, and none of its filters or hooks runs.
//
// A submodule gets a snapshot of its own. An untracked repository inside the work tree
// becomes a submodule that [Checkout] reports as absent.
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
	commit, err := d.commitAll(ctx, head, trees)
	if err != nil {
		return nil, err
	}
	return d.publish(ctx, r.derivedDir(folder, head, trees), commit)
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
	root := d.of.workTree
	d.options = append(d.of.workTreeSettings(ctx), "-C", root, "--work-tree", root)
	if err := d.stageWorkTree(ctx, head, flags); err != nil {
		return nil, nil, fmt.Errorf("reading the work tree: %w", err)
	}
	staged, err := d.git(ctx, "", "ls-files", "--stage", "-z")
	if err != nil {
		return nil, nil, err
	}
	tree = &Tree{}
	for record := range strings.SplitSeq(staged, "\x00") {
		entry, ok := indexEntry(record)
		if entry.Submodule() {
			if entry.ID, err = d.snapshotSubmodule(ctx, entry); err != nil {
				return nil, nil, fmt.Errorf("the submodule %s: %w", entry.Path, err)
			}
		}
		if ok {
			tree.Entries = append(tree.Entries, entry)
		}
	}
	committed, err := d.of.Tree(ctx, head)
	if err != nil {
		return nil, nil, err
	}
	return tree, tree.Differences(committed), nil
}

// indexEntry reads "<mode> <id> <stage>\t<path>".
func indexEntry(record string) (Entry, bool) {
	about, path, _ := strings.Cut(record, "\t")
	if fields := strings.Fields(about); len(fields) == 3 {
		return Entry{Path: path, Mode: fields[0], ID: fields[1]}, true
	}
	return Entry{}, false
}

// snapshotSubmodule returns the commit that holds a submodule's work tree, and keeps
// it among the draft's own submodules.
func (d *draft) snapshotSubmodule(ctx context.Context, entry Entry) (string, error) {
	dir := filepath.Join(d.of.workTree, entry.Path)
	if !exists(filepath.Join(dir, ".git")) {
		return entry.ID, nil
	}
	modules, err := d.of.submodules(ctx)
	if err != nil {
		return "", err
	}
	// One whose repository is no part of the clone stays as it is, and counts as absent.
	if held, err := modules.holding(ctx, entry); held == nil {
		return entry.ID, err
	}
	repo, err := Open(ctx, dir)
	if err != nil {
		return "", err
	}
	repo.workTree = dir
	view, err := repo.Snapshot(ctx, filepath.Join(d.dir, "modules"), entry.ID)
	if err != nil {
		return "", err
	}
	return view.Head.Hash, nil
}

// stageWorkTree gives the draft a plain copy of the index, and brings that up to date.
func (d *draft) stageWorkTree(ctx context.Context, head string, flags []string) error {
	shared, err := fs.Glob(os.DirFS(d.of.gitDir), "sharedindex.*")
	err = errors.Join(err, d.copyIn(d.exclude, "info"), d.copyIn(filepath.Join(d.of.commonDir, "info", "attributes"), "info"))
	for _, name := range append(shared, "index") {
		err = errors.Join(err, d.copyIn(filepath.Join(d.of.gitDir, name), ""))
	}
	if err != nil {
		return err
	}
	// These steps write no object, so they may borrow the repository's.
	d.env = []string{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + d.objects}
	list, err := d.listWorkTree(ctx, head)
	if d.env = nil; err != nil {
		return err
	}
	modified, err := d.compareStored(ctx, list)
	if err != nil {
		return err
	}
	// What is gone must leave before a file can take a folder's place.
	paths := pathList(modified) + pathList(list.untracked)
	_, err = d.git(ctx, paths, slices.Concat([]string{"update-index", "--add", "--remove", "--replace"}, flags, []string{"-z", "--stdin"})...)
	if err != nil || len(list.nested) == 0 {
		return err
	}
	return d.index(ctx, list.nested)
}

// listing is how a work tree differs from its index.
type listing struct {
	// modified and untracked may need staging, and attributes are the index's .gitattributes.
	modified, untracked, attributes []Entry
	// nested are the untracked repositories inside it.
	nested []Entry
	// reset are changes to the index after which git will show more.
	reset []Entry
}

// listWorkTree resets the index until it hides nothing, and lists what may have changed.
func (d *draft) listWorkTree(ctx context.Context, head string) (listing, error) {
	for previous, first := "", true; ; first = false {
		out, err := d.git(ctx, "", "ls-files", "-z", "-v", "--stage", "--modified", "--others", "--exclude-standard")
		if err != nil {
			return listing{}, err
		}
		list := readListing(out, d.of.workTree, strings.Repeat(noObject, len(head)))
		switch {
		case !first && len(list.reset) == 0:
			return list, nil
		case !first && out == previous:
			return list, fmt.Errorf("git does not show what %s holds; ignore or remove it", list.reset[0].Path)
		}
		if err := d.index(ctx, list.reset); err != nil || len(list.reset) == 0 {
			return list, err
		}
		previous = out
	}
}

// readListing reads what git ls-files -v printed. AnyID is an id that names no object.
func readListing(out, root, anyID string) (list listing) {
	for record := range strings.SplitSeq(out, "\x00") {
		tag, rest, _ := strings.Cut(record, " ")
		entry, _ := indexEntry(rest)
		switch {
		case tag == "":
			continue
		case tag == "?" && strings.HasSuffix(rest, "/"):
			list.nested = append(list.nested, Entry{strings.TrimSuffix(rest, "/"), "160000", anyID})
			continue
		case tag == "?":
			list.untracked = append(list.untracked, Entry{Path: rest})
			continue
		case tag == "H", strings.EqualFold(tag, "S") && !exists(filepath.Join(root, entry.Path)): // unchanged, or outside a sparse checkout
		case tag != "C" && tag != "M": // marked assume-unchanged or skip-worktree
			list.reset = append(list.reset, entry)
		case behindLink(root, entry.Path):
			list.reset = append(list.reset, Entry{entry.Path, "0", anyID})
		default:
			list.modified = append(list.modified, entry)
		}
		if isAttributesFile(entry.Path) {
			list.attributes = append(list.attributes, entry)
		}
	}
	return list
}

// compareStored returns the modified entries, without the Git LFS files that still
// match their pointers.
//
// It also copies into the draft the blobs that git add consults. Those are the
// attributes files, and the files that were committed with CRLF, whose line ends git
// then keeps.
func (d *draft) compareStored(ctx context.Context, list listing) (modified []Entry, err error) {
	var script strings.Builder
	same := map[string]bool{}
	err = d.of.eachBlob(ctx, slices.Concat(list.modified, list.attributes), MaxFileBytes, func(entry Entry, blob []byte) error {
		if pointer, ok := lfs.Parse(blob); ok && pointer.Matches(filepath.Join(d.of.workTree, entry.Path)) {
			same[entry.Path] = true
		}
		if blob != nil && isAttributesFile(entry.Path) || bytes.Contains(blob, []byte("\r\n")) && !Binary(blob) {
			fmt.Fprintf(&script, "blob\ndata %d\n%s\n", len(blob), blob)
		}
		return nil
	})
	if err == nil && script.Len() > 0 {
		_, err = d.git(ctx, script.String(), "fast-import", "--quiet")
	}
	return slices.DeleteFunc(list.modified, func(entry Entry) bool { return same[entry.Path] }), err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// workTreeSettings returns, as options, the user's own settings for what is
// ignored and how files are stored. None of them names a program.
func (r *Repo) workTreeSettings(ctx context.Context) []string {
	const keys = `^core\.(excludesfile|attributesfile|autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode)$`
	out, _ := userCommand(ctx, "--git-dir", r.gitDir, "config", "-z", "--get-regexp", keys).Output() // it fails when none is set
	var options []string
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if entry != "" {
			options = append(options, "-c", strings.Replace(entry, "\n", "=", 1))
		}
	}
	return options
}
