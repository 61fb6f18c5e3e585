package cli

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/cli/go-gh/v2/pkg/tableprinter"
	"github.com/cli/go-gh/v2/pkg/text"
	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/workflows"
)

func (sh *shell) runsCommand() *cobra.Command {
	var filter app.RunFilter
	var output outputFlags
	var waiting bool
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List runs, the unfinished ones first",
		Long: `List runs, the unfinished ones first. With the embedded engine, a run that no
command follows is paused until its command, or skeptic serve, runs again.`,
		Example: `  skeptic runs
  skeptic runs --waiting
  skeptic runs --jq '.[] | select(.verdict == "confirmed") | .run'`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if waiting {
				filter.Phase = workflows.Waiting
			}
			return sh.withApp(cmd.Context(), app.Options{}, func(a *app.App) error {
				runs, err := a.Runs(cmd.Context(), filter)
				if err != nil {
					return err
				}
				if len(runs) == 0 {
					sh.status.notify("There are no such runs.")
				}
				return emit(sh, output, runs, printRuns)
			})
		},
	}
	cmd.Flags().IntVarP(&filter.Limit, "limit", "L", 50, "list at most this many; 0 lists all")
	cmd.Flags().BoolVar(&waiting, "waiting", false, "list only the runs that wait at the gate")
	output.register(cmd)
	return cmd
}

func printRuns(w io.Writer, runs []app.Run, style markup.Style) error {
	table := tableprinter.New(w, style.Terminal, style.Width)
	if len(runs) > 0 {
		table.AddHeader([]string{"RUN", "STATE", "STARTED", "TITLE"})
	}
	for _, run := range runs {
		state := string(run.Status)
		switch run.Status {
		case app.Running:
			state = string(run.Phase)
		case app.Finished:
			state = cmp.Or(run.Verdict, state)
		}
		started := run.Started.Format(time.RFC3339)
		if style.Terminal {
			started = text.RelativeTimeAgo(time.Now(), run.Started)
		}
		table.AddField(markup.Plain(run.ID), tableprinter.WithTruncate(nil)) // it is there to be copied
		table.AddField(markup.Plain(state), tableprinter.WithTruncate(nil))
		table.AddField(started)
		table.AddField(markup.Plain(run.Title))
		table.EndRow()
	}
	return table.Render()
}

// completeRuns offers the ids of the runs that filter keeps.
func (sh *shell) completeRuns(filter app.RunFilter) cobra.CompletionFunc {
	filter.Limit = 100
	return func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var ids []cobra.Completion
		err := sh.withApp(cmd.Context(), app.Options{}, func(a *app.App) error {
			runs, err := a.Runs(cmd.Context(), filter)
			for _, run := range runs {
				ids = append(ids, cobra.CompletionWithDesc(run.ID, markup.Plain(run.Title)))
			}
			return err
		})
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	}
}

func (sh *shell) cancelCommand() *cobra.Command {
	var where app.Where
	cmd := &cobra.Command{
		Use:               "cancel RUN...",
		Short:             "Stop runs for good",
		Long:              "Stop runs; a sweep stops the runs that it started too. Asking for one again\nstarts it anew, and keeps the model's replies so far." + runHelp,
		Example:           "  skeptic cancel issue-owner-repo-123-1a2b3c4-0f9e8d7c6b",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: sh.completeRuns(app.RunFilter{Running: true}),
		RunE: func(cmd *cobra.Command, args []string) error {
			return sh.withApp(cmd.Context(), app.Options{}, func(a *app.App) error {
				ids, err := runIDs(cmd.Context(), a, where, args)
				if err != nil {
					return err
				}
				for _, id := range ids {
					run, err := a.Run(cmd.Context(), id)
					if err != nil {
						return err
					}
					if run.Status != app.Running {
						sh.status.notify(fmt.Sprintf("%s had already ended: %s.", id, run.Status))
						continue
					}
					if err := a.Cancel(cmd.Context(), run); err != nil {
						return err
					}
					sh.status.notify("Cancelled " + id + ".")
				}
				return nil
			})
		},
	}
	registerRepoOfRun(cmd, &where)
	return cmd
}
