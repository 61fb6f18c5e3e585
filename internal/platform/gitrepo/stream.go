package gitrepo

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
)

// errEnough, returned by a stream's reader, stops git early without a failure.
var errEnough = errors.New("enough read")

// stream runs git and lets read consume its output as it comes. When read
// meets the end of the output, git's own status is the result.
func (r *Repo) stream(ctx context.Context, stdin io.Reader, args []string, read func(*bufio.Reader) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := r.command(running, args...)
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	readErr := read(bufio.NewReaderSize(stdout, 64<<10))
	if readErr == nil || errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF) {
		return failure(ctx, cmd.Wait(), &stderr)
	}
	stop()
	_ = cmd.Wait() // git was stopped on purpose, so its status says nothing
	if errors.Is(readErr, errEnough) {
		return nil
	}
	return readErr
}
