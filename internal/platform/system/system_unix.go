//go:build unix

package system

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// OwnGroup has cmd start in a process group of its own, out of reach of Ctrl-C.
func OwnGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Detach has cmd outlive this process and its terminal.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// Kill ends a process, or with a negative pid a process group, if it still runs.
func Kill(pid int) { _ = syscall.Kill(pid, syscall.SIGKILL) }

// DiskSpace returns the bytes of the disk that holds dir, or zeros if it does not say.
func DiskSpace(dir string) (used, free int64) {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil {
		return 0, 0
	}
	block := uint64(disk.Bsize)
	return int64((disk.Blocks - disk.Bfree) * block), int64(disk.Bavail * block)
}

// DiskFull reports whether err says that a disk has no room left.
func DiskFull(err error) bool { return errors.Is(err, syscall.ENOSPC) }

// Owned reports whether the file belongs to this process's account.
func Owned(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }

// TempFile opens a new file in dir. It is gone once every process that has it open has
// closed it or ended.
func TempFile(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "skeptic-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// EnableEscapes has a terminal obey escape sequences, and reports whether it will.
func EnableEscapes(*os.File) bool { return true }

func inUse(error) bool { return false }
