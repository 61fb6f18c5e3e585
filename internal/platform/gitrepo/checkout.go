package gitrepo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/lfs"
)

// Checkout is a tree as git checkout would leave it, with its submodules and Git
// LFS files. The tree's own attributes apply, but no filter runs.
type Checkout struct {
	// Tree has the files of each submodule in place of its entry. An entry that is
	// still a submodule is one that the clone lacks, or a nested repository.
	*Tree
	// Absent lists those submodules, the Git LFS files whose objects the clone lacks, and
	// what [Checkout.LeaveOutMissing] found.
	Absent []string

	// These are keyed by path.
	parts     map[string]*part
	lfs       map[string]lfsObject
	converted map[string]bool
	leftOut   map[string]bool
}

// part is the tree of one repository in a checkout.
type part struct {
	repo *Repo
	tree *Tree
	// prefix is empty, or a submodule's path and a slash.
	prefix string
}

type lfsObject struct {
	lfs.Pointer
	// file is empty if the clone lacks the object.
	file string
}

func newCheckout() *Checkout {
	return &Checkout{Tree: &Tree{}, parts: map[string]*part{}, lfs: map[string]lfsObject{}, converted: map[string]bool{}, leftOut: map[string]bool{}}
}

// Checkout finds out what a checkout of tree would hold. It fetches nothing.
func (r *Repo) Checkout(ctx context.Context, tree *Tree) (*Checkout, error) {
	c := newCheckout()
	if err := c.add(ctx, &part{repo: r, tree: tree}, tree.Entries); err != nil {
		return nil, err
	}
	slices.SortFunc(c.Entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(c.Absent)
	return c, nil
}

// add adds entries of p to the checkout.
func (c *Checkout) add(ctx context.Context, p *part, entries []Entry) error {
	for _, entry := range entries {
		if !entry.Submodule() {
			c.place(p, entry)
		}
	}
	inLFS, converted, err := p.repo.attributed(ctx, p.tree, entries)
	if err != nil {
		return err
	}
	for _, entry := range converted {
		c.converted[p.prefix+entry.Path] = true
	}
	if err := c.addLFS(ctx, p, inLFS); err != nil {
		return err
	}
	return c.addSubmodules(ctx, p, subset.Of(entries, Entry.Submodule))
}

func (c *Checkout) place(p *part, entry Entry) {
	entry.Path = p.prefix + entry.Path
	c.Entries, c.parts[entry.Path] = append(c.Entries, entry), p
}

func (c *Checkout) addLFS(ctx context.Context, p *part, entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	stores, err := p.repo.lfsStores(ctx)
	if err != nil {
		return err
	}
	return p.repo.eachBlob(ctx, entries, lfs.MaxPointerBytes, func(entry Entry, blob []byte) error {
		if pointer, ok := lfs.Parse(blob); ok {
			path, file := p.prefix+entry.Path, pointer.Find(stores)
			if c.lfs[path] = (lfsObject{pointer, file}); file == "" {
				c.Absent = append(c.Absent, path)
			}
		}
		return nil
	})
}

func (c *Checkout) addSubmodules(ctx context.Context, p *part, entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	modules, err := p.repo.submodules(ctx)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		repo, err := modules.holding(ctx, entry)
		if err != nil {
			return err
		}
		if repo == nil {
			c.place(p, entry)
			c.Absent = append(c.Absent, p.prefix+entry.Path)
			continue
		}
		tree, err := repo.Tree(ctx, entry.ID)
		if err == nil {
			err = c.add(ctx, &part{repo, tree, p.prefix + entry.Path + "/"}, tree.Entries)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Lacks names what is absent and how to get it, or returns "" if nothing is.
func (c *Checkout) Lacks() string {
	const named = 3
	byCause := map[string][]string{}
	for _, path := range c.Absent {
		entry, _ := c.Lookup(path)
		cause := whyAbsent(entry)
		if c.leftOut[path] {
			cause = "the clone lacks the content of %s; use a full clone"
		}
		byCause[cause] = append(byCause[cause], path)
	}
	var said []string
	for cause, paths := range byCause {
		list := strings.Join(paths[:min(len(paths), named)], ", ")
		if len(paths) > named {
			list += fmt.Sprintf(" and %d more", len(paths)-named)
		}
		said = append(said, fmt.Sprintf(cause, list))
	}
	slices.Sort(said)
	return strings.Join(said, "; ")
}

// Unknown returns an [UnreadableError] if path lies in a submodule that the clone
// lacks, so that the checkout cannot tell whether it exists.
func (c *Checkout) Unknown(path string) error {
	if above, ok := c.entryAbove(path); ok && above.Submodule() {
		return absent(above, path)
	}
	return nil
}

// Read calls each, in order, with what [Repo.File] gives for entries of the
// checkout. It fails with an [UnreadableError] at the first that cannot be read.
func (c *Checkout) Read(ctx context.Context, entries []Entry, each func(Entry, []byte) error) error {
	return c.eachPart(entries, func(p *part, entries []Entry) error {
		return p.repo.eachBlob(ctx, entries, MaxFileBytes, func(entry Entry, content []byte) (err error) {
			switch object, inLFS := c.lfs[entry.Path]; {
			case entry.Submodule(), inLFS && object.file == "":
				return absent(entry, entry.Path)
			case content == nil || object.Size > MaxFileBytes:
				return &UnreadableError{Path: entry.Path}
			case inLFS:
				if content, err = os.ReadFile(object.file); err != nil {
					return err
				}
			}
			return each(entry, content)
		})
	})
}

// File is [Checkout.Read] for one path. The error wraps [ErrNotFound] if there is no such file.
func (c *Checkout) File(ctx context.Context, path string) (content []byte, err error) {
	entry, ok := c.Lookup(path)
	if !ok {
		return nil, fmt.Errorf("file %q: %w", path, ErrNotFound)
	}
	err = c.Read(ctx, []Entry{entry}, func(_ Entry, data []byte) error {
		content = data
		return nil
	})
	return content, err
}

// SHA256 returns the checksum of the file that a checkout writes for entry. That
// of a Git LFS file is known even where its object is absent.
func (c *Checkout) SHA256(ctx context.Context, entry Entry) (string, error) {
	if object, ok := c.lfs[entry.Path]; ok {
		return object.SHA256, nil
	}
	sums, err := c.ExportedSums(ctx, []Entry{entry})
	return sums[entry.Path], err
}

// ExportedSums returns, by path, the SHA-256 of what [Checkout.Export] writes for entries.
func (c *Checkout) ExportedSums(ctx context.Context, entries []Entry) (map[string]string, error) {
	sums := map[string]string{}
	return sums, c.written(ctx, entries, func(entry Entry, content io.Reader) error {
		hash := sha256.New()
		_, err := io.Copy(hash, content)
		sums[entry.Path] = hex.EncodeToString(hash.Sum(nil))
		return err
	})
}

// eachPart splits entries, in order, into runs that come from one repository.
func (c *Checkout) eachPart(entries []Entry, each func(*part, []Entry) error) error {
	for len(entries) > 0 {
		p, n := c.parts[entries[0].Path], 1
		if p == nil {
			return fmt.Errorf("file %q: %w", entries[0].Path, ErrNotFound)
		}
		for n < len(entries) && c.parts[entries[n].Path] == p {
			n++
		}
		if err := each(p, entries[:n]); err != nil {
			return err
		}
		entries = entries[n:]
	}
	return nil
}

// written calls each with the bytes that a checkout writes for entries. For an
// absent Git LFS object, those are its pointer.
func (c *Checkout) written(ctx context.Context, entries []Entry, each func(Entry, io.Reader) error) error {
	return c.eachPart(entries, func(p *part, entries []Entry) error {
		var convert []Entry
		err := p.repo.eachBlob(ctx, entries, maxExportBytes, func(entry Entry, blob []byte) error {
			switch file := c.lfs[entry.Path].file; {
			case blob == nil:
				return &UnreadableError{Path: entry.Path, Why: fmt.Sprintf("it is over %d MiB, or this clone lacks its content", maxExportBytes>>20)}
			case file != "":
				return withFile(file, entry, each)
			case c.converted[entry.Path]:
				convert = append(convert, Entry{strings.TrimPrefix(entry.Path, p.prefix), entry.Mode, entry.ID})
				return nil
			}
			return each(entry, bytes.NewReader(blob))
		})
		if err != nil || len(convert) == 0 {
			return err
		}
		return p.convert(ctx, convert, each)
	})
}

// convert has git check out entries, whose paths are those of the part's own tree.
func (p *part) convert(ctx context.Context, entries []Entry, each func(Entry, io.Reader) error) error {
	s, err := p.repo.newStage(ctx, p.tree, entries)
	if err != nil {
		return err
	}
	defer s.discard()
	if _, err := s.git(ctx, pathList(entries), "checkout-index", "-z", "--stdin"); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := withFile(filepath.Join(s.workTree, entry.Path), Entry{p.prefix + entry.Path, entry.Mode, entry.ID}, each); err != nil {
			return err
		}
	}
	return nil
}

func withFile(name string, entry Entry, each func(Entry, io.Reader) error) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return each(entry, file)
}
