package gitrepo

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// maxPointerBytes is the limit in the specification of Git LFS.
const maxPointerBytes = 1024

var pointerText = regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*$`)

// pointer is what git stores in place of a Git LFS file.
type pointer struct {
	// oid is the SHA-256 of the content.
	oid  string
	size int64
}

func parsePointer(blob []byte) (pointer, bool) {
	if len(blob) > maxPointerBytes {
		return pointer{}, false
	}
	found := pointerText.FindSubmatch(blob)
	if found == nil {
		return pointer{}, false
	}
	size, err := strconv.ParseInt(string(found[2]), 10, 64)
	return pointer{string(found[1]), size}, err == nil
}

// IsPointer reports whether blob has the form of a Git LFS pointer.
func IsPointer(blob []byte) bool {
	_, ok := parsePointer(blob)
	return ok
}

// fits reports whether file is an ordinary one of the right size.
func (p pointer) fits(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode().IsRegular() && info.Size() == p.size
}

// names reports whether file holds the content that p stands for.
func (p pointer) names(file string) bool {
	if !p.fits(file) {
		return false
	}
	content, err := os.Open(file)
	if err != nil {
		return false
	}
	defer func() { _ = content.Close() }()
	sum, err := checksum(content)
	return err == nil && sum == p.oid
}

func checksum(content io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// find returns the file of the object in one of stores, or "".
func (p pointer) find(stores []string) string {
	for _, store := range stores {
		if file := filepath.Join(store, "objects", p.oid[:2], p.oid[2:4], p.oid); p.fits(file) {
			return file
		}
	}
	return ""
}

// lfsStores returns the folders in which Git LFS may keep the clone's objects.
func (r *Repo) lfsStores(ctx context.Context) ([]string, error) {
	repos, err := r.withSources(ctx)
	if err != nil {
		return nil, err
	}
	var stores []string
	for _, repo := range repos {
		out, err := output(ctx, userCommand(ctx, "--git-dir", repo.gitDir, "config", "--default=lfs", "lfs.storage"))
		if err != nil {
			return nil, err
		}
		stores = append(stores, absolute(repo.commonDir, strings.TrimSpace(string(out))))
	}
	return stores, nil
}
