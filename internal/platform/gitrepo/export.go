package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
)

// maxExportBytes is the largest file stored in git itself that an export holds.
const maxExportBytes = 512 << 20

// Export writes entries of the checkout into root. Executable bits and symbolic
// links are kept. An absent submodule is an empty folder, and an absent Git LFS
// object its pointer. It refuses a path that would leave root or make a .git
// folder, and never writes through a link or over a file.
func (c *Checkout) Export(ctx context.Context, entries []Entry, root *os.Root) error {
	for _, entry := range entries {
		if !exportable(entry.Path) || len(c.Under(entry.Path)) > 0 {
			return fmt.Errorf("the tree holds the path %q, which is not safe to write", entry.Path)
		}
		// Folders come before any link exists, so no link can stand in for one.
		folder := path.Dir(entry.Path)
		if entry.Submodule() {
			folder = entry.Path
		}
		if err := root.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	files := subset.Of(entries, func(entry Entry) bool { return !entry.Submodule() && !c.leftOut[entry.Path] })
	return c.written(ctx, files, func(entry Entry, content io.Reader) error { return exportEntry(root, entry, content) })
}

// LeaveOutMissing has an export go without the files whose content the clone lacks, as one
// made with --filter=blob:limit does. Only those that may selects are left out, and listed as absent.
func (c *Checkout) LeaveOutMissing(ctx context.Context, may func(path string) bool) error {
	files := subset.Of(c.Entries, func(entry Entry) bool { return entry.Regular() && may(entry.Path) })
	return c.eachPart(files, func(p *part, entries []Entry) error {
		var ids strings.Builder
		for _, entry := range entries {
			ids.WriteString(entry.ID + "\n")
		}
		cmd := p.repo.command(ctx, "cat-file", "--batch-check", "--buffer")
		cmd.Stdin = strings.NewReader(ids.String())
		out, err := output(ctx, cmd)
		for i, line := range strings.Split(string(out), "\n") {
			if strings.HasSuffix(line, " missing") {
				c.leftOut[entries[i].Path], c.Absent = true, append(c.Absent, entries[i].Path)
			}
		}
		return err
	})
}

func exportable(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part == "." || part == ".." || strings.EqualFold(part, ".git") {
			return false
		}
	}
	return true
}

func exportEntry(root *os.Root, entry Entry, content io.Reader) error {
	if entry.Symlink() {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return root.Symlink(string(target), entry.Path)
	}
	mode := os.FileMode(0o644)
	if entry.Mode == "100755" {
		mode = 0o755
	}
	file, err := root.OpenFile(entry.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
