package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

const maxVerdictBytes = 32 << 20

func (sh *shell) recheckCommand() *cobra.Command {
	var where target.Where
	var output outputFlags
	var options state.Options
	var run, yes bool
	how := commands.Rerun{Approve: func(ctx context.Context, plan verdict.Plan) error { return sh.approveRerun(ctx, plan, yes) }}
	cmd := &cobra.Command{
		Use:   "recheck VERDICT.json",
		Short: "Read a verdict's evidence again, with no model and no engine",
		Long: `Read every citation of a verdict again at its source. With --at, also look for
it at another commit, following renames. Exit 1 if any is stale or false, and
otherwise 4 if any could not be read.

With --run, also run the verdict's build or test again in the sandbox. Its commands
come from the config and the built-in recipes, and its test may come from the file.
The plan is shown first, and runs only if you approve it at the prompt or with
--yes; otherwise the exit code is 5.`,
		Example: `  skeptic issue 123 --json > verdict.json
  skeptic recheck verdict.json
  skeptic recheck verdict.json --at origin/main
  skeptic recheck verdict.json --run --at my-fix`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			record, err := sh.readRecord(args[0])
			if err != nil {
				return err
			}
			var rerun *commands.Rerun
			if run {
				rerun = &how
			}
			return sh.withClient(cmd.Context(), options, func(client *runs.Client) error {
				recheck, err := commands.Recheck(cmd.Context(), client.State, record, where, rerun)
				if err != nil {
					return err
				}
				if err := emit(sh, output, recheck, render.Recheck); err != nil || recheck.OK {
					return err
				}
				if recheck.Has(verdict.Stale, verdict.Untrue) {
					return exitStatus(exitFail)
				}
				return errors.New("some evidence could not be read; recheck with the SKEPTIC_HOME or SKEPTIC_STORE that made the verdict, in a full clone")
			})
		},
	}
	registerWhere(cmd, &where, "also look for the evidence at this `REV`")
	cmd.Flags().BoolVar(&run, "run", false, "run the verdict's plan again, at --at if given")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "with --run, approve the plan in advance")
	cmd.Flags().StringVar(&how.ConfigFile, "config", "", "with --run, use this `FILE` in place of the default branch's .skeptic.yaml")
	cmd.Flags().BoolVar(&how.NoSandbox, "no-sandbox", false, "with --run, run on this machine; only for a plan that was approved here")
	registerScratchDir(cmd, &options.ScratchDir)
	output.register(cmd)
	return cmd
}

// approveRerun shows a plan, and fails unless yes or the person at the terminal approves it.
func (sh *shell) approveRerun(ctx context.Context, plan verdict.Plan, yes bool) error {
	if err := sh.showPlan(plan); err != nil || yes {
		return err
	}
	if prompt := sh.prompter(); prompt != nil {
		if isYes(prompt(ctx, "Run it? [y/N] ")) || ctx.Err() != nil {
			return ctx.Err()
		}
	}
	sh.status.notify("The plan was not approved, so it did not run. To approve it, give the same command with --yes.")
	return exitStatus(exitWaiting)
}

func (sh *shell) readRecord(path string) (record verdict.Record, err error) {
	err = sh.withInput(path, func(name string, r io.Reader) error {
		data, err := textfile.ReadAll(name, r, maxVerdictBytes)
		if err != nil {
			return &badinput.Error{Err: err}
		}
		record, err = decodeRecord(name, data)
		return err
	})
	return record, err
}

// placeOf adds to name the line at which decoding data failed.
func placeOf(name string, data []byte, err error) string {
	offset := int64(len(data))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mismatch.Offset
	}
	return fmt.Sprintf("%s:%d", name, 1+bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")))
}
