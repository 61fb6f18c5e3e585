package system

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// OwnGroup has cmd start in a process group of its own, out of reach of Ctrl-C.
func OwnGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

// Detach has cmd outlive this process and its terminal. It gets a hidden console, since
// with none each git that it starts would open a window.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// Kill ends a process, if it still runs. Of a group, it ends only the leader.
func Kill(pid int) {
	if process, err := os.FindProcess(max(pid, -pid)); err == nil {
		_ = errors.Join(process.Kill(), process.Release())
	}
}

// DiskSpace returns the bytes of the disk that holds dir, or zeros if it does not say.
func DiskSpace(dir string) (used, free int64) {
	var available, total uint64
	name, err := windows.UTF16PtrFromString(dir + `\`) // a share's root needs the backslash
	if err != nil || windows.GetDiskFreeSpaceEx(name, &available, &total, nil) != nil {
		return 0, 0
	}
	return int64(total - available), int64(available)
}

// DiskFull reports whether err says that a disk has no room left.
func DiskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

// Owned is always true, since on Windows a folder's access list decides who may use it.
func Owned(fs.FileInfo) bool { return true }

// TempFile opens a new file in dir. It is gone once every process that has it open has
// closed it or ended.
func TempFile(dir string) (*os.File, error) {
	return os.OpenFile(filepath.Join(dir, "skeptic-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

// EnableEscapes has a terminal obey escape sequences, and reports whether it will.
func EnableEscapes(terminal *os.File) bool {
	var mode uint32
	console := windows.Handle(terminal.Fd())
	return windows.GetConsoleMode(console, &mode) == nil && windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

func inUse(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}
