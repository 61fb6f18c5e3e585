package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/workflows"
)

func (sh *shell) approveCommand() *cobra.Command {
	answer := &verdict.Approval{Approve: true}
	cmd := sh.answerCommand(answer, &cobra.Command{
		Use:   "approve RUN...",
		Short: "Let the plans of runs at the gate run",
		Long: `Approve the plan that each run waits with, and follow the run to its end or to
its next plan. Read the plan first with skeptic show RUN, and give its digest with
--plan to be sure that no other is approved.

A first reproduction is seldom right. With --revisions, the model may change the
text of its test files and run them again, unseen. All else in the plan stays.
Skeptics may then run tests of their own too, with the same recipe and limits.

With --trust-hook, later plans for the same hook do not wait, whatever their inputs,
until the hook's text changes.` + runHelp,
		Example: `  skeptic runs --waiting
  skeptic approve issue-owner-repo-123-1a2b3c4-0f9e8d7c6b`,
	})
	cmd.Flags().StringVar(&answer.Plan, "plan", "", "approve only the plan with this `DIGEST`, or its first 7 characters or more")
	cmd.Flags().IntVar(&answer.Revisions, "revisions", 0, fmt.Sprintf("let the model revise its test up to `N` times, at most %d", verdict.MaxRevisions))
	cmd.Flags().BoolVar(&answer.TrustHook, "trust-hook", false, "also approve later plans that run the same text of this plan's hook")
	return cmd
}

func (sh *shell) denyCommand() *cobra.Command {
	return sh.answerCommand(&verdict.Approval{}, &cobra.Command{
		Use:     "deny RUN...",
		Short:   "Refuse the plans of runs at the gate",
		Long:    "Deny the plan that each run waits with. The run ends with its static verdict." + runHelp,
		Example: "  skeptic deny issue-owner-repo-123-1a2b3c4-0f9e8d7c6b",
	})
}

func (sh *shell) answerCommand(answer *verdict.Approval, cmd *cobra.Command) *cobra.Command {
	var output outputFlags
	var where target.Where
	// Whoever answers a plan has been shown whether it has a sandbox.
	options := state.Options{UnsandboxedPlans: true}
	cmd.Args, cmd.ValidArgsFunction = cobra.MinimumNArgs(1), sh.completeRuns(runs.Filter{Phase: workflows.Waiting})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if answer.Plan = strings.ToLower(strings.TrimSpace(answer.Plan)); cmd.Flags().Changed("plan") && answer.Plan == "" {
			return badinput.Errorf("--plan is empty; give the digest that `skeptic show RUN` prints")
		}
		if strings.TrimSpace(answer.By) == "" {
			answer.By = commands.User()
		}
		return sh.withClient(cmd.Context(), options, func(client *runs.Client) error {
			ids, err := runIDs(cmd.Context(), client, where, args)
			if err != nil {
				return err
			}
			return sh.answer(cmd.Context(), client, ids, *answer, output)
		})
	}
	registerRepoOfRun(cmd, &where)
	cmd.Flags().StringVar(&answer.By, "by", "", "record this `NAME` as who answered (default: your user name)")
	output.register(cmd)
	return cmd
}

// answer sends nothing unless every run can take the answer.
func (sh *shell) answer(ctx context.Context, client *runs.Client, ids []string, answer verdict.Approval, output outputFlags) error {
	var all []commands.Gated
	for _, id := range ids {
		g, err := commands.FindGated(ctx, client, id, answer)
		if err != nil {
			return err
		}
		all = append(all, g)
	}
	for _, g := range all {
		if err := sh.send(ctx, client, g, answer); err != nil {
			return err
		}
	}

	ask, worst := sh.asker(answer.By), exitOK
	for _, g := range all {
		record, err := client.Resume(ctx, g.Run, sh.status.watcher(), ask)
		if err == nil {
			err = sh.emitVerdict(output, record)
		}
		if ctx.Err() != nil {
			return err
		}
		sh.status.clear()
		if record.Layer2.State == verdict.Layer2Expired {
			sh.status.notify("The plan of " + g.Run.ID + " had expired, so it did not run. Verify the issue again for a new one.")
		}
		worst = worseExit(worst, sh.report(err))
	}
	return exitStatus(worst)
}

func (sh *shell) send(ctx context.Context, client *runs.Client, g commands.Gated, answer verdict.Approval) error {
	if g.Plan == nil {
		sh.status.notify(fmt.Sprintf("%s is past the gate, so no answer is sent; following it.", g.Run.ID))
		return nil
	}
	if answer.Approve && answer.Plan == "" {
		sh.status.notify("Approving this plan of " + g.Run.ID + ":")
		if err := sh.showPlan(*g.Plan); err != nil {
			return err
		}
	}
	return g.Answer(ctx, client, answer)
}

// worseExit returns the exit code of two runs together.
func worseExit(a, b int) int {
	order := []int{exitOK, exitFail, exitWaiting, exitUsage, exitCouldNotRun}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}
