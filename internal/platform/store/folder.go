package store

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
)

// openFolder creates dir, if it is missing, so that only its user can read it. Inside
// dir the umask decides, so that several users can share a folder that was made for
// them.
func openFolder(dir string) (*blob.Bucket, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// NoTempDir writes the temporary file beside its target, since a rename cannot cross file systems.
	return fileblob.OpenBucket(dir, &fileblob.Options{NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
}

// listable fails if a folder that may hold keys with that prefix cannot be read.
// The library lists such a folder as empty.
func listable(dir, prefix string) error {
	top := path.Dir(prefix)
	return fs.WalkDir(os.DirFS(dir), top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err == nil && entry.IsDir() && name != top && !strings.HasPrefix(name, prefix):
			return fs.SkipDir
		}
		return err
	})
}
