package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/system"
	"github.com/skeptic/skeptic/workflows"
)

// judged is what the hook's own command prints.
type judged struct {
	Result verdict.Ratification `json:"result"`
	Error  string               `json:"error"`
	// BadInput is set if the error is a [badinput.Error].
	BadInput bool `json:"bad_input"`
}

// hookJudgeCommand is the process that [judgeApart] starts.
func (sh *shell) hookJudgeCommand() *cobra.Command {
	var options state.Options
	cmd := &cobra.Command{
		Use: "judge", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var in workflows.RatifyInput
			if err := json.NewDecoder(sh.In).Decode(&in); err != nil {
				return badinput.Errorf("this command is for skeptic hook stop to start: %w", err)
			}
			return sh.withClient(cmd.Context(), options, func(client *runs.Client) error {
				result, err := commands.Judge(cmd.Context(), client, in, false, nil)
				out := judged{Result: result}
				if _, out.BadInput = errors.AsType[*badinput.Error](err); err != nil {
					out.Error = err.Error()
				}
				return json.NewEncoder(sh.Out).Encode(out)
			})
		},
	}
	cmd.Flags().BoolVar(&options.NoSandbox, "no-sandbox", false, "")
	return cmd
}

// judgeApart returns a judge that works in a process of its own. With the embedded engine a
// run goes on only while some process works on it, and the hook's must end in time.
func judgeApart(options state.Options) func(context.Context, workflows.RatifyInput) (verdict.Ratification, error) {
	return func(ctx context.Context, in workflows.RatifyInput) (verdict.Ratification, error) {
		printed, err := runApart(ctx, in, "hook", "judge", fmt.Sprint("--no-sandbox=", options.NoSandbox))
		var out judged
		switch unread := json.Unmarshal(printed, &out); {
		case unread != nil:
			return out.Result, cmp.Or(err, unread)
		case out.BadInput:
			return out.Result, badinput.Errorf("%s", out.Error)
		case out.Error != "":
			return out.Result, errors.New(out.Error)
		}
		return out.Result, nil
	}
}

// runApart runs this program in a session of its own, and leaves it running when ctx ends.
// Its standard files are temporary ones, and no pipes, which would close with this process.
func runApart(ctx context.Context, in workflows.RatifyInput, args ...string) (printed []byte, err error) {
	var files [3]*os.File
	for i := range files {
		if files[i], err = system.TempFile(os.TempDir()); err != nil {
			return nil, err
		}
		defer func() { _ = files[i].Close() }()
	}
	own, err := os.Executable()
	if err = errors.Join(err, json.NewEncoder(io.NewOffsetWriter(files[0], 0)).Encode(in)); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), own, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = files[0], files[1], files[2]
	system.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err = <-ended:
	}
	if err != nil {
		said, _ := io.ReadAll(io.NewSectionReader(files[2], 0, 4<<10)) // it only adds to the error
		err = fmt.Errorf("%s (%w)", strings.TrimSpace(string(said)), err)
	}
	printed, readErr := io.ReadAll(io.NewSectionReader(files[1], 0, math.MaxInt64))
	return printed, errors.Join(err, readErr)
}
