// Package lfs reads the pointers that git stores in place of Git LFS files, and finds
// the objects that they name on this disk. Start at [Parse].
package lfs

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// MaxPointerBytes is the limit in the specification of Git LFS.
const MaxPointerBytes = 1024

var pointerText = regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*$`)

// Pointer is what git stores in place of a Git LFS file.
type Pointer struct {
	// SHA256 is the checksum of the content, in hexadecimal.
	SHA256 string
	Size   int64
}

// Parse reads a pointer, and reports whether blob is one.
func Parse(blob []byte) (Pointer, bool) {
	if len(blob) > MaxPointerBytes {
		return Pointer{}, false
	}
	found := pointerText.FindSubmatch(blob)
	if found == nil {
		return Pointer{}, false
	}
	size, err := strconv.ParseInt(string(found[2]), 10, 64)
	return Pointer{string(found[1]), size}, err == nil
}

// IsPointer reports whether blob has the form of a Git LFS pointer.
func IsPointer(blob []byte) bool {
	_, ok := Parse(blob)
	return ok
}

// hasSize reports whether file is an ordinary one of the right size.
func (p Pointer) hasSize(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode().IsRegular() && info.Size() == p.Size
}

// Matches reports whether file holds the content that p stands for.
func (p Pointer) Matches(file string) bool {
	if !p.hasSize(file) {
		return false
	}
	content, err := os.Open(file)
	if err != nil {
		return false
	}
	defer func() { _ = content.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, content)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == p.SHA256
}

// Find returns the file of the object in one of stores, or "".
func (p Pointer) Find(stores []string) string {
	for _, store := range stores {
		if file := filepath.Join(store, "objects", p.SHA256[:2], p.SHA256[2:4], p.SHA256); p.hasSize(file) {
			return file
		}
	}
	return ""
}
