package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// makePrivate keeps other accounts out of skeptic's folders in home. They are created
// private, but a copy or a restored backup may not be. In a shared home, someone else
// may have created one first. Home itself is left alone, since it may hold other things.
func makePrivate(home string) error {
	for _, name := range []string{"engine", "store", "cache", "scratch", "demo"} {
		dir := filepath.Join(home, name)
		info, err := os.Stat(dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		others := fs.FileMode(0o077)
		if name == "store" && info.Mode()&fs.ModeSetgid != 0 {
			others = 0o007 // it was made for a group to share
		} else if int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
			return fmt.Errorf("%s belongs to another account", dir)
		}
		if info.Mode()&others != 0 {
			if err := os.Chmod(dir, info.Mode()&^others); err != nil {
				return err
			}
		}
	}
	return nil
}
