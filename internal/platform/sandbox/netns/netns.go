//go:build linux

// Package netns gives this process listeners inside a sandbox's network
// namespace, which it cannot enter itself.
//
// The sandbox starts this same program, as [Command] says. That copy listens,
// passes the sockets out, and replaces itself with the command, so nothing of
// skeptic runs beside the command. The package's init does this, so it works
// in any program that imports the package.
package netns

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// Dir is where the sandbox must show the folder given to [NewReceiver]. The files in its
// folder "home" are copied into the command's home.
const Dir = "/.skeptic"

const (
	socketName   = "socket"
	maxListeners = 64
	// The one byte that comes with the sockets.
	found, missing = 'y', 'n'
)

// ErrNoProgram says that the sandbox does not have the command's program.
var ErrNoProgram = errors.New("the program is not installed")

func init() {
	if len(os.Args) > 2 && os.Args[0] == self {
		fmt.Fprintln(os.Stderr, "skeptic:", enter(strings.Fields(os.Args[1]), os.Args[2:]))
		os.Exit(1)
	}
}

// enter returns only if it fails.
func enter(addresses, args []string) error {
	if err := os.CopyFS(os.Getenv("HOME"), os.DirFS(Dir+"/home")); err != nil {
		return err
	}
	var files []*os.File
	var descriptors []int
	for i, address := range addresses {
		file, err := listen(address)
		if err == nil {
			files, descriptors = append(files, file), append(descriptors, int(file.Fd()))
		} else if i == 0 {
			return err
		}
	}
	state := byte(found)
	program, notFound := exec.LookPath(args[0])
	if notFound != nil {
		state = missing
	}
	out, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: Dir + "/" + socketName})
	if err != nil {
		return err
	}
	_, _, err = out.WriteMsgUnix([]byte{state}, syscall.UnixRights(descriptors...), nil)
	for _, file := range files {
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return err
	}
	_, _ = out.Read(make([]byte, 1)) // ends once the host has the sockets and takes no others
	if notFound != nil {
		return notFound
	}
	err = syscall.Exec(program, args, os.Environ())
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #!, which execvp also gives to the shell
		err = syscall.Exec("/bin/sh", append([]string{"sh", program}, args[1:]...), os.Environ())
	}
	return fmt.Errorf("%s: %w", args[0], err)
}

func listen(address string) (*os.File, error) {
	tcp, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", tcp)
	if err != nil {
		return nil, err
	}
	file, err := listener.File()
	return file, errors.Join(err, listener.Close())
}

// Receiver waits for the listeners of one command.
type Receiver struct{ socket *net.UnixListener }

// NewReceiver makes a socket in the host folder that the sandbox sees as [Dir].
func NewReceiver(dir string) (*Receiver, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	// The folder's own path may be too long for a socket.
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketName)})
	if err != nil {
		return nil, err
	}
	socket.SetUnlinkOnClose(false)
	return &Receiver{socket}, nil
}

// Close ends a [Receiver.Receive] that still waits.
func (r *Receiver) Close() { _ = r.socket.Close() }

// Receive returns the listeners in the order of their addresses. The command
// starts only when the receiver is closed, so it cannot send any of its own.
func (r *Receiver) Receive() ([]net.Listener, error) {
	in, err := r.socket.AcceptUnix()
	r.Close()
	if err != nil {
		return nil, err
	}
	defer func() { _ = in.Close() }()
	state, control := make([]byte, 1), make([]byte, syscall.CmsgSpace(4*maxListeners))
	_, n, _, _, err := in.ReadMsgUnix(state, control)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) != 1 {
		return nil, errors.New("the sandbox sent no sockets")
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	var listeners []net.Listener
	for _, descriptor := range descriptors {
		file := os.NewFile(uintptr(descriptor), "listener")
		listener, failure := net.FileListener(file)
		if err = errors.Join(err, failure, file.Close()); failure == nil {
			listeners = append(listeners, listener)
		}
	}
	if state[0] == missing {
		err = ErrNoProgram
	}
	if err != nil {
		for _, listener := range listeners {
			_ = listener.Close()
		}
		return nil, err
	}
	return listeners, nil
}
