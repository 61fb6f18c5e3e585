package gitrepo

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
)

func isAttributesFile(name string) bool { return path.Base(name) == ".gitattributes" }

// stage is a temporary repository, with an empty work tree, in which git applies a
// tree's attributes. Its config names no filter, so none runs. No setting of this
// machine applies.
type stage struct {
	*draft
	folder, workTree string
}

// newStage puts entries and the attributes of tree into a stage's index.
func (r *Repo) newStage(ctx context.Context, tree *Tree, entries []Entry) (*stage, error) {
	folder, err := os.MkdirTemp("", "skeptic-stage-")
	if err != nil {
		return nil, err
	}
	s := &stage{folder: folder, workTree: filepath.Join(folder, "tree")}
	if s.draft, err = r.newDraft(ctx, folder); err == nil {
		err = os.Mkdir(s.workTree, 0o700)
	}
	if err == nil {
		s.options = slices.Concat(noAttributes, []string{"-c", "core.protectNTFS=false", "-C", s.workTree, "--work-tree", s.workTree})
		s.env = []string{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + s.objects}
		err = s.index(ctx, slices.Concat(entries, subset.Of(tree.Entries, func(e Entry) bool { return isAttributesFile(e.Path) })))
	}
	if err != nil {
		s.discard()
		return nil, err
	}
	return s, nil
}

func (s *stage) discard() { _ = os.RemoveAll(s.folder) } // what is left is temporary

// index sets entries in the draft's index, with no record of their files' state.
// Options go before the git command.
func (d *draft) index(ctx context.Context, entries []Entry, options ...string) error {
	var info strings.Builder
	for _, entry := range entries {
		fmt.Fprintf(&info, "%s %s\t%s\x00", entry.Mode, entry.ID, entry.Path)
	}
	_, err := d.git(ctx, info.String(), append(options, "update-index", "--no-split-index", "--force-write-index", "-z", "--index-info")...)
	return err
}

// pathList writes the paths of entries as git reads them with -z.
func pathList(entries []Entry) string {
	var list strings.Builder
	for _, entry := range entries {
		list.WriteString(entry.Path + "\x00")
	}
	return list.String()
}

// attributed returns those of entries that tree puts in Git LFS, and those whose
// bytes a checkout may convert.
func (r *Repo) attributed(ctx context.Context, tree *Tree, entries []Entry) (lfs, converted []Entry, err error) {
	if !slices.ContainsFunc(tree.Entries, func(e Entry) bool { return isAttributesFile(e.Path) }) {
		return nil, nil, nil
	}
	s, err := r.newStage(ctx, tree, nil)
	if err != nil {
		return nil, nil, err
	}
	defer s.discard()
	out, err := s.git(ctx, pathList(subset.Of(entries, Entry.Regular)), "check-attr", "--cached", "--all", "-z", "--stdin")
	for fields := strings.Split(out, "\x00"); len(fields) > 3; fields = fields[3:] {
		entry, _ := tree.Lookup(fields[0])
		switch name, value := fields[1], fields[2]; {
		case name == "filter" && value == "lfs":
			lfs = append(lfs, entry)
		case name == "eol" && value == "crlf", name == "ident" && value == "set", name == "working-tree-encoding":
			converted = append(converted, entry)
		}
	}
	return lfs, converted, err
}
