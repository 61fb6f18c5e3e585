package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func (sh *shell) showCommand() *cobra.Command {
	var output outputFlags
	var saveTo string
	var where app.Where
	cmd := &cobra.Command{
		Use:   "show RUN",
		Short: "Print a run's verdict, or say why it has none",
		Long: `Print a run's verdict. For a run at the gate, print its provisional verdict and
its plan, and exit 5. For a sweep, print its summary.` + runHelp,
		Example: `  skeptic show 123
  skeptic show issue-owner-repo-123-1a2b3c4-0f9e8d7c6b --json > verdict.json
  skeptic show issue-owner-repo-123-1a2b3c4-0f9e8d7c6b --save repro`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: sh.completeRuns(app.RunFilter{}),
		RunE: func(cmd *cobra.Command, args []string) error {
			return sh.withApp(cmd.Context(), app.Options{}, func(a *app.App) error {
				id, err := runID(cmd.Context(), a, where, args[0])
				if err != nil {
					return err
				}
				if saveTo != "" {
					return sh.save(cmd.Context(), a, id, saveTo)
				}
				return sh.show(cmd.Context(), a, id, output)
			})
		},
	}
	cmd.Flags().StringVar(&saveTo, "save", "", "write the run's reproduction and logs into this `DIR`, and print their paths")
	registerRepoOfRun(cmd, &where)
	output.register(cmd)
	cobra.CheckErr(cmd.MarkFlagDirname("save"))
	cmd.MarkFlagsMutuallyExclusive("save", "json")
	cmd.MarkFlagsMutuallyExclusive("save", "jq")
	return cmd
}

func (sh *shell) show(ctx context.Context, a *app.App, id string, output outputFlags) error {
	if strings.HasPrefix(id, activities.SweepPrefix) {
		report, err := a.Report(ctx, app.ReportRequest{Run: id})
		if err == nil {
			return sh.emitSweep(output, report)
		} else if !errors.Is(err, app.ErrNoSweep) {
			return err
		}
	}
	var stored json.RawMessage
	found, err := a.Stored(ctx, id, &stored)
	if err != nil {
		return err
	}
	notes, err := a.NotesOnStored(ctx, id)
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

	run, err := a.Run(ctx, id)
	if err != nil {
		return err
	}
	if run.Waiting() {
		return sh.showParked(ctx, a, run, output)
	}
	if err := emit(sh, output, []app.Run{run}, printRuns); err != nil {
		return err
	}
	if run.Status == app.Running {
		return fmt.Errorf("%s has no verdict yet; the command that started it, or `skeptic serve`, works on it", id)
	}
	if err := a.Outcome(ctx, run); err != nil {
		return err
	}
	return fmt.Errorf("the store has no verdict of %s; check SKEPTIC_STORE", id)
}

// decodeRecord reads an issue's verdict in any format that this release knows.
func decodeRecord(name string, data []byte) (verdict.Record, error) {
	var record verdict.Record
	if err := json.Unmarshal(data, &record); err != nil {
		return record, app.BadInput("%s is not a verdict: %w; save one with `skeptic issue N --json`", placeOf(name, data, err), err)
	}
	switch {
	case record.Format > verdict.Format:
		return record, app.BadInput("%s has format %d, and this release reads up to %d; upgrade skeptic", name, record.Format, verdict.Format)
	case record.Format < 1 || record.Commit == "" || record.Layers == "":
		return record, app.BadInput("%s is not an issue's verdict: it lacks format, commit or layers; save one with `skeptic issue N --json`", name)
	}
	return record, nil
}
