package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func (sh *shell) showCommand() *cobra.Command {
	var output outputFlags
	var saveTo string
	var where target.Where
	cmd := &cobra.Command{
		Use:   "show RUN",
		Short: "Print a run's verdict, or say why it has none",
		Long: `Print a run's verdict. For a run at the gate, print its provisional verdict and
its plan, and exit 5. For a sweep, print its summary.` + runHelp,
		Example: `  skeptic show 123
  skeptic show issue-owner-repo-123-1a2b3c4-0f9e8d7c6b --json > verdict.json
  skeptic show issue-owner-repo-123-1a2b3c4-0f9e8d7c6b --save repro`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: sh.completeRuns(runs.Filter{}),
		RunE: func(cmd *cobra.Command, args []string) error {
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				id, err := runID(cmd.Context(), client, where, args[0])
				if err != nil {
					return err
				}
				if saveTo != "" {
					return sh.save(cmd.Context(), client, id, saveTo)
				}
				return sh.show(cmd.Context(), client, id, output)
			})
		},
	}
	cmd.Flags().StringVar(&saveTo, "save", "", "write the run's reproduction, probes and logs into this `DIR`, and print their paths")
	registerRepoOfRun(cmd, &where)
	output.register(cmd)
	cobra.CheckErr(cmd.MarkFlagDirname("save"))
	cmd.MarkFlagsMutuallyExclusive("save", "json")
	cmd.MarkFlagsMutuallyExclusive("save", "jq")
	return cmd
}

func (sh *shell) show(ctx context.Context, client *runs.Client, id string, output outputFlags) error {
	if strings.HasPrefix(id, activities.SweepPrefix) {
		report, err := commands.Report(ctx, client.State, commands.ReportRequest{Run: id})
		if err == nil {
			return sh.newSweepOutput(output).finish(report)
		} else if !errors.Is(err, commands.ErrNoSweep) {
			return err
		}
	}
	var stored json.RawMessage
	found, err := client.Stored(ctx, id, &stored)
	if err != nil {
		return err
	}
	notes, err := client.NotesOnStored(ctx, id)
	if err != nil {
		return err
	}
	if result, ok := asRatification(stored); found && ok {
		result.Notes = append(result.Notes, notes...)
		return emit(sh, output, result, render.Ratification)
	}
	if found {
		record, err := decodeRecord(id, stored)
		if err != nil {
			return err
		}
		record.Notes = append(record.Notes, notes...)
		return emit(sh, output, record, render.Issue)
	}

	run, err := client.Run(ctx, id)
	if err != nil {
		return err
	}
	if run.Waiting() {
		return sh.showParked(ctx, client, run, output)
	}
	if err := emit(sh, output, []runs.Run{run}, printRuns); err != nil {
		return err
	}
	if run.IsPublish() {
		sh.status.notify("A publish has no verdict. `skeptic publish` shows what is still to be written.")
		return nil
	}
	if run.Status == runs.Running {
		return fmt.Errorf("%s has no verdict yet; the command that started it, or `skeptic serve`, works on it", id)
	}
	if err := client.Outcome(ctx, run); err != nil {
		return err
	}
	return fmt.Errorf("the store has no verdict of %s; check SKEPTIC_STORE", id)
}

// decodeRecord reads an issue's verdict in any format that this release knows.
func decodeRecord(name string, data []byte) (verdict.Record, error) {
	var record verdict.Record
	if err := json.Unmarshal(data, &record); err != nil {
		return record, badinput.Errorf("%s is not a verdict: %w; save one with `skeptic issue N --json`", placeOf(name, data, err), err)
	}
	switch {
	case record.Format > verdict.Format:
		return record, badinput.Errorf("%s has format %d, and this release reads up to %d; upgrade skeptic", name, record.Format, verdict.Format)
	case record.Format < 1 || record.Commit == "" || record.Layers == "":
		return record, badinput.Errorf("%s is not an issue's verdict: it lacks format, commit or layers; save one with `skeptic issue N --json`", name)
	}
	return record, nil
}
