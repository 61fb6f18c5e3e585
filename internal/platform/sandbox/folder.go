package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gofrs/flock"

	"github.com/skeptic/skeptic/internal/platform/diskcache"
)

// lockName matches only what [NewFolder] makes, since the root may be any folder of the user's.
var lockName = regexp.MustCompile(`^skeptic-[A-Z2-7]{26}\.lock$`)

// Folder is a scratch folder. A lock beside it, out of a command's reach,
// tells [RemoveStale] that its process is alive.
type Folder struct {
	// Path is absolute.
	Path string
	lock *flock.Flock
}

// NewFolder makes an empty folder under root, which is made if it is missing.
func NewFolder(root string) (*Folder, error) {
	root, err := filepath.Abs(root)
	if err == nil {
		err = os.MkdirAll(root, 0o700)
	}
	for err == nil {
		f := &Folder{Path: filepath.Join(root, "skeptic-"+rand.Text())}
		f.lock = flock.New(f.Path + ".lock")
		if err = f.lock.Lock(); err != nil {
			break
		}
		if exists(f.lock.Path()) { // else RemoveStale took the file before it was locked
			if err = os.Mkdir(f.Path, 0o700); err == nil {
				return f, nil
			}
		}
		f.Remove()
	}
	return nil, fmt.Errorf("cannot make a scratch folder; choose another place with --scratch-dir: %w", err)
}

// Remove deletes the folder. What cannot be deleted now is left for [RemoveStale].
func (f *Folder) Remove() { _ = f.remove() }

func (f *Folder) remove() error {
	err := diskcache.RemoveAll(f.Path)
	if err == nil {
		err = os.Remove(f.lock.Path())
	}
	return errors.Join(err, f.lock.Close())
}

// RemoveStale deletes the scratch folders under root whose process has died.
func RemoveStale(root string) error {
	entries, err := os.ReadDir(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !lockName.MatchString(entry.Name()) {
			continue
		}
		name := filepath.Join(root, entry.Name())
		f := &Folder{Path: strings.TrimSuffix(name, ".lock"), lock: flock.New(name)}
		if free, _ := f.lock.TryLock(); free { // one that cannot be opened is another user's
			if failure := f.remove(); !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		}
	}
	return err
}
