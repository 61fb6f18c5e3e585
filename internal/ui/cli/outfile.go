package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/platform/system"
)

// writeFile puts all that write writes at path, or leaves what is there as it
// was. A link is followed, and a pipe or a device is written to as it is. Errors
// name the flag that gave the path.
func writeFile(flag, path string, write func(io.Writer) error) error {
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir(), strings.HasSuffix(path, string(filepath.Separator)):
		return badinput.Errorf("%s %s is a folder; name a file in it", flag, path)
	case err == nil && !info.Mode().IsRegular():
		return writeError(flag, path, writeStream(path, write))
	}
	return writeError(flag, path, replaceFile(path, write))
}

func writeStream(path string, write func(io.Writer) error) error {
	stream, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(buffered(stream, write), stream.Close())
}

func replaceFile(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return system.Replace(path, 0o666, func(w io.Writer) error { return buffered(w, write) })
}

func buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriter(w)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// writeError names the user's path, where the system's error names the draft.
func writeError(flag, path string, err error) error {
	cause, ok := errors.AsType[syscall.Errno](err)
	switch {
	case !ok:
		return err
	case errors.Is(cause, fs.ErrNotExist), cause == syscall.ENOTDIR:
		return badinput.Errorf("%s %s: there is no folder %s; make it, or choose another path", flag, path, filepath.Dir(path))
	case errors.Is(cause, fs.ErrPermission), cause == syscall.EROFS, cause == syscall.ENAMETOOLONG:
		return badinput.Errorf("%s %s: %w; choose another path", flag, path, cause)
	}
	return fmt.Errorf("%s was not written: %w; make room there, or choose another path", path, cause)
}
