package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/ui/report"
)

func (sh *shell) backlogCommand() *cobra.Command {
	var flags verifyFlags
	var limits limitFlags
	var dryRun bool
	filter := sweep.Filter{State: sweep.Open}
	cmd := &cobra.Command{
		Use:   "backlog [N...]",
		Short: "Verify every open issue",
		Long: `Verify a repository's issues at one commit, the newest first, and print what to
do first. An earlier verdict is carried over until something that it rests on
changes, for at most 30 days. A dismissal is never carried to another commit.
Given numbers, it verifies only those issues, open or closed.

Ctrl-C, a crash or a closed laptop loses nothing: the same command goes on. An
issue that fails does not stop the rest, and the next sweep tries it again.

--json prints a verdict a line as they come, and provisional ones at the end. The
exit code is 4 if it paused or an issue failed, else 5 if a plan waits.`,
		Example: `  skeptic backlog --dry-run
  SKEPTIC_MODEL=gpt-6-astra skeptic backlog --label bug --budget 5000000
  skeptic backlog 12 40 41 --layers static+scratch
  skeptic backlog --from issues.json -C ~/src/project
  skeptic backlog --jq 'select(.verdict == "already-fixed") | .issue'
  skeptic backlog && skeptic report -o backlog.html`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if filter.Numbers, err = issueNumbers(args, &flags.request.Where); err != nil {
				return err
			}
			if len(args) > 0 && !cmd.Flags().Changed("state") {
				filter.State = sweep.All
			}
			return sh.withIssues(cmd.Context(), flags, func(client *runs.Client, issues commands.IssueRequest) error {
				out := sh.newSweepOutput(flags.output)
				request := commands.SweepRequest{Issues: issues, Filter: filter, Limits: limits.given(cmd), Each: out.stream()}
				if dryRun {
					return sh.previewSweep(cmd.Context(), client, request, flags.output)
				}
				id, err := commands.Sweep(cmd.Context(), client, request, sh.status.sweepWatcher())
				return sh.concludeSweep(cmd.Context(), client, id, err, out, flags.failOn)
			})
		},
	}
	flags.register(cmd)
	limits.register(cmd)
	choice[sweep.State]{allowed: []sweep.State{sweep.Open, sweep.Closed, sweep.All}, one: &filter.State}.register(cmd, "state", "which issues to verify")
	cmd.Flags().StringSliceVarP(&filter.Labels, "label", "l", nil, "verify only issues with all these `labels`")
	cmd.Flags().StringSliceVar(&filter.Excluded, "exclude-label", nil, "leave out issues with any of these `labels`")
	cmd.Flags().IntVarP(&filter.Limit, "limit", "L", 0, "verify only the newest `N` (default: all)")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "count what would be verified, and estimate tokens, time and cost; with --json, print an issue a line")
	return cmd
}

// previewed is a line of a dry run's JSON.
type previewed struct {
	verdict.Swept
	// Estimate is left out for an issue whose verdict is carried over.
	Estimate *sweep.Share `json:"estimate,omitempty"`
}

func (sh *shell) previewSweep(ctx context.Context, client *runs.Client, request commands.SweepRequest, output outputFlags) error {
	preview, err := commands.PreviewSweep(ctx, client, request)
	if err != nil {
		return err
	}
	if !output.wantsJSON() {
		return errors.Join(report.SweepPreview(sh.Out, preview.Issues), report.SweepEstimate(sh.Out, preview.Estimate))
	}
	lines := make([]previewed, len(preview.Issues))
	for i, issue := range preview.Issues {
		if lines[i].Swept = issue; issue.Status != verdict.StatusCarried {
			lines[i].Estimate = &preview.Estimate.Each
		}
	}
	return emitLines(sh, output, lines)
}

// concludeSweep prints a sweep that was followed until it ended, or paused with err.
func (sh *shell) concludeSweep(ctx context.Context, client *runs.Client, id string, err error, out *sweepOutput, failOn []verdict.Verdict) error {
	if _, paused := errors.AsType[*runs.PausedError](err); err != nil && !paused {
		return err
	}
	swept, readErr := commands.Report(ctx, client.State, commands.ReportRequest{Run: id})
	if readErr == nil {
		readErr = out.finish(swept)
	}
	// The text form says this itself.
	if out.flags.wantsJSON() && swept.Sweep.Model == "" && len(swept.Records) > 0 {
		sh.status.notify("No model is set, so only code checked these issues. To use one, set SKEPTIC_MODEL and OPENAI_API_KEY (or OPENAI_BASE_URL).")
	}
	if err := errors.Join(err, readErr); err != nil {
		return err
	}
	worst := exitOK
	for _, issue := range swept.Sweep.Issues {
		switch {
		case issue.Status == verdict.StatusFailed:
			worst = worseExit(worst, exitCouldNotRun)
		case issue.Status == verdict.StatusWaiting:
			worst = worseExit(worst, exitWaiting)
		case slices.Contains(failOn, issue.Verdict):
			worst = worseExit(worst, exitFail)
		}
	}
	return exitStatus(worst)
}
