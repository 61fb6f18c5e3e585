package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/cli/go-gh/v2/pkg/tableprinter"
	"github.com/cli/go-gh/v2/pkg/text"
	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/workflows"
)

func (sh *shell) runsCommand() *cobra.Command {
	var filter runs.Filter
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
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				listed, err := client.Runs(cmd.Context(), filter)
				if err != nil {
					return err
				}
				if len(listed) == 0 {
					sh.status.notify("There are no such runs.")
				}
				return emit(sh, output, listed, printRuns)
			})
		},
	}
	cmd.Flags().IntVarP(&filter.Limit, "limit", "L", 50, "list at most this many; 0 lists all")
	cmd.Flags().BoolVar(&waiting, "waiting", false, "list only the runs that wait at the gate")
	output.register(cmd)
	return cmd
}

func printRuns(w io.Writer, listed []runs.Run, style markup.Style) error {
	table := tableprinter.New(w, style.Terminal, style.Width)
	if len(listed) > 0 {
		table.AddHeader([]string{"RUN", "STATE", "STARTED", "TITLE"})
	}
	for _, run := range listed {
		state := string(run.Status)
		switch run.Status {
		case runs.Running:
			state = string(run.Phase)
		case runs.Finished:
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
func (sh *shell) completeRuns(filter runs.Filter) cobra.CompletionFunc {
	filter.Limit = 100
	return func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var ids []cobra.Completion
		err := sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
			listed, err := client.Runs(cmd.Context(), filter)
			for _, run := range listed {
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
	var where target.Where
	cmd := &cobra.Command{
		Use:               "cancel RUN...",
		Short:             "Stop runs for good",
		Long:              "Stop runs; a sweep stops the runs that it started too. Asking for one again\nstarts it anew, and keeps the model's replies so far." + runHelp,
		Example:           "  skeptic cancel issue-owner-repo-123-1a2b3c4-0f9e8d7c6b",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: sh.completeRuns(runs.Filter{Running: true}),
		RunE: func(cmd *cobra.Command, args []string) error {
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				ids, err := runIDs(cmd.Context(), client, where, args)
				if err != nil {
					return err
				}
				for _, id := range ids {
					run, err := client.Run(cmd.Context(), id)
					if err != nil {
						return err
					}
					if run.Status != runs.Running {
						sh.status.notify(fmt.Sprintf("%s had already ended: %s.", id, run.Status))
						continue
					}
					if err := client.Cancel(cmd.Context(), run); err != nil {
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

// runHelp ends the help of a command that takes a RUN.
const runHelp = "\n\nRUN is a run's id, or an issue (N, its URL or OWNER/REPO#N) for its latest run."

// registerRepoOfRun adds the flags that say whose issue a number is.
func registerRepoOfRun(cmd *cobra.Command, where *target.Where) {
	cmd.Flags().StringVarP(&where.Repo, "repo", "R", "", "the repository of an issue's number, as `[HOST/]OWNER/REPO`")
	cmd.Flags().StringVarP(&where.Dir, "dir", "C", "", "the repository of an issue's number, as a clone in `DIR` (default: the current one)")
	cobra.CheckErr(cmd.MarkFlagDirname("dir"))
}

// runIDs returns the ids that args name, each once.
func runIDs(ctx context.Context, client *runs.Client, where target.Where, args []string) (ids []string, err error) {
	for _, id := range args {
		if id, err = runID(ctx, client, where, id); err != nil {
			return nil, err
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// runID returns arg, or the latest run of the issue that it names.
func runID(ctx context.Context, client *runs.Client, where target.Where, arg string) (string, error) {
	if !isIssue(arg) {
		return arg, nil
	}
	// Another application may have given its run such an id.
	if found, err := client.Stored(ctx, arg, new(struct{})); err != nil || found {
		return arg, err
	}
	request := commands.IssueRequest{Where: where}
	if err := parseIssue(arg, &request); err != nil {
		return "", err
	}
	return commands.LatestRun(ctx, client, request.Where, request.Number)
}
