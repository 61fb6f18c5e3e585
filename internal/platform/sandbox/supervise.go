package sandbox

import (
	"bytes"
	"context"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/skeptic/skeptic/internal/platform/system"
)

const pollEvery = 100 * time.Millisecond

// job is a process to start and keep within a command's limits.
type job struct {
	cmd     *exec.Cmd
	command Command
	// watched is set when the command's processes descend from cmd.
	watched bool
	// tmpfs lists the command's folders whose content is memory.
	tmpfs []string
	// cleanup returns an argument list that ends whatever the process left. It
	// runs afterwards, also if skeptic has been killed.
	cleanup func(pid int) []string
}

func supervise(ctx context.Context, j job) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	// bwrap dies with the thread that started it, so that thread must stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	output := &cappedBuffer{room: j.command.Limits.OutputKiB << 10, full: make(chan struct{})}
	j.cmd.Stdin, j.cmd.Stdout, j.cmd.Stderr = strings.NewReader(j.command.Stdin), output, output
	var turn sync.Mutex
	stdout, stderr := &stream{both: output, turn: &turn}, &stream{both: output, turn: &turn}
	if j.command.Streams {
		j.cmd.Stdout, j.cmd.Stderr = stdout, stderr
	}
	j.cmd.WaitDelay = time.Second
	system.OwnGroup(j.cmd)
	if err := j.cmd.Start(); err != nil {
		return Result{End: NotLaunched, Output: err.Error()}, nil
	}
	pid := j.cmd.Process.Pid
	if j.cleanup != nil {
		finish, err := guard(j.cleanup(pid))
		if err != nil {
			killTree(pid)
			_ = j.cmd.Wait() // killed on purpose
			return Result{}, err
		}
		defer finish()
	}
	done := make(chan struct{})
	go func() {
		_ = j.cmd.Wait() // the status is read from ProcessState
		close(done)
	}()
	end := j.watch(ctx, done, output.full)
	select {
	case <-done:
	default:
		killTree(pid)
		<-done
	}
	if end == Exited && output.room < 0 {
		end = OutOfOutput
	}
	return Result{End: end, ExitCode: exitCode(j.cmd), Output: output.data.String(), Stdout: stdout.own.String(), Stderr: stderr.own.String()}, ctx.Err()
}

// stream keeps a copy of its own part of the output, within the cap on both.
type stream struct {
	both *cappedBuffer
	turn *sync.Mutex
	own  bytes.Buffer
}

func (s *stream) Write(data []byte) (int, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.own.Write(data[:min(len(data), max(s.both.room, 0))])
	return s.both.Write(data)
}

// watch returns when the process ends, exceeds a cap, or is no longer wanted.
func (j job) watch(ctx context.Context, done, outputFull <-chan struct{}) End {
	deadline := time.After(time.Duration(j.command.Limits.Seconds) * time.Second)
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	_, free := system.DiskSpace(j.command.Work)
	reserve := min(free/2, 256<<20)
	for {
		select {
		case <-done:
			return Exited
		case <-ctx.Done():
			return Exited
		case <-outputFull:
			return OutOfOutput
		case <-deadline:
			return OutOfTime
		case <-poll.C:
			if _, free := system.DiskSpace(j.command.Work); free < reserve {
				return OutOfDisk
			}
			if end := j.overLimit(); end != "" {
				return end
			}
		}
	}
}

// overLimit measures the process tree. Limits on address space would not do:
// the JVM, Node and Go's race detector reserve far more than they use.
func (j job) overLimit() End {
	if !j.watched {
		return ""
	}
	tree := processTree(j.cmd.Process.Pid)
	var threads int
	var resident int64
	for _, p := range tree {
		threads, resident = threads+p.threads, resident+p.resident
	}
	if limit := j.command.Limits.Processes; len(tree) > limit || threads > limit*threadsPerProcess {
		return OutOfProcess
	}
	room := int64(j.command.Limits.MemoryMiB)<<20 - tmpfsUse(tree, j.tmpfs)
	if resident > room && proportionalUse(tree) > room {
		return OutOfMemory
	}
	return ""
}

// guard starts a shell that runs args once its input ends: when finish is
// called, or when this process dies in any way.
func guard(args []string) (finish func(), err error) {
	cmd := exec.Command("/bin/sh", append([]string{"-c", `read -r _; "$@"`, "sh"}, args...)...)
	system.OwnGroup(cmd)
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return func() {
		_ = input.Close()
		_ = cmd.Wait() // fails when nothing was left to end
	}, cmd.Start()
}

func exitCode(cmd *exec.Cmd) int {
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}

// cappedBuffer keeps the start of the output, and closes full when more comes.
type cappedBuffer struct {
	data bytes.Buffer
	room int
	full chan struct{}
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.room >= 0 {
		b.data.Write(p[:min(len(p), b.room)])
		if b.room -= len(p); b.room < 0 {
			close(b.full)
		}
	}
	return len(p), nil
}
