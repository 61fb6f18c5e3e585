package gittest

import (
	"crypto/sha256"
	"fmt"
)

// InLFS is a .gitattributes that keeps *.dat in Git LFS.
const InLFS = "*.dat filter=lfs diff=lfs merge=lfs -text\n"

// Pointer returns what git stores in place of a Git LFS file.
func Pointer(content string) string {
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(content)), len(content))
}

// LFSObject returns the file in which Git LFS keeps content, for [Repo.Write].
func LFSObject(content string) Files {
	oid := sha256.Sum256([]byte(content))
	return Files{fmt.Sprintf(".git/lfs/objects/%x/%x/%x", oid[:1], oid[1:2], oid): content}
}
