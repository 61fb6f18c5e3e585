package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/workflows"
)

// minDigest is the shortest start of a digest that names a plan, as notes print it.
const minDigest = 7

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
		if answer.Revisions < 0 || answer.Revisions > verdict.MaxRevisions {
			return badinput.Errorf("--revisions is %d; give a number from 0 to %d", answer.Revisions, verdict.MaxRevisions)
		}
		if strings.TrimSpace(answer.By) == "" {
			answer.By = osUser()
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

// gated is a run to answer. Its plan is nil if it has had its answer.
type gated struct {
	run  runs.Run
	plan *verdict.Plan
}

// answer sends nothing unless every run can take the answer.
func (sh *shell) answer(ctx context.Context, client *runs.Client, ids []string, answer verdict.Approval, output outputFlags) error {
	var all []gated
	for _, id := range ids {
		g, err := findGated(ctx, client, id, answer)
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
		record, err := client.Resume(ctx, g.run, sh.status.watcher(), ask)
		if err == nil {
			err = sh.emitVerdict(output, record)
		}
		if ctx.Err() != nil {
			return err
		}
		sh.status.clear()
		if record.Layer2.State == verdict.Layer2Expired {
			sh.status.notify("The plan of " + g.run.ID + " had expired, so it did not run. Verify the issue again for a new one.")
		}
		worst = worseExit(worst, sh.report(err))
	}
	return exitStatus(worst)
}

func findGated(ctx context.Context, client *runs.Client, id string, answer verdict.Approval) (gated, error) {
	run, err := client.Run(ctx, id)
	switch {
	case err != nil:
		return gated{}, err
	case run.Status != runs.Running:
		return gated{}, badinput.Errorf("%s is not at the gate: it has ended (%s); `skeptic show %s` says how", id, run.Status, id)
	case run.Phase == workflows.Ratifying, run.Phase == workflows.Running && answer.Approve:
		// An earlier approve or deny was interrupted, and the same command resumes it.
		return gated{run: run}, client.CanFollow(ctx, run)
	case !run.Waiting():
		return gated{}, badinput.Errorf("%s is not at the gate: it is %s; `skeptic runs --waiting` lists those that are, and `skeptic cancel` stops any", id, run.Phase)
	}
	parked, err := client.Parked(ctx, run)
	if err != nil {
		return gated{}, err
	}
	if digest := parked.Layer2.PlanDigest; answer.Plan != "" && (len(answer.Plan) < minDigest || !strings.HasPrefix(digest, answer.Plan)) {
		return gated{}, badinput.Errorf("%s waits with the plan %s, not %q; nothing was approved. Read it with `skeptic show %[1]s`, and give at least %[4]d characters of its digest",
			id, digest, answer.Plan, minDigest)
	}
	if answer.TrustHook && parked.Layer2.Plan.Hook == nil {
		return gated{}, badinput.Errorf("the plan of %s runs no hook; nothing was approved. Leave out --trust-hook", id)
	}
	return gated{run, parked.Layer2.Plan}, client.CanFollow(ctx, run)
}

func (sh *shell) send(ctx context.Context, client *runs.Client, g gated, answer verdict.Approval) error {
	if g.plan == nil {
		sh.status.notify(fmt.Sprintf("%s is past the gate, so no answer is sent; following it.", g.run.ID))
		return nil
	}
	if answer.Approve && answer.Plan == "" {
		sh.status.notify("Approving this plan of " + g.run.ID + ":")
		if err := sh.showPlan(*g.plan); err != nil {
			return err
		}
	}
	answer.Plan = g.plan.Digest()
	return client.Answer(ctx, g.run, answer)
}

// worseExit returns the exit code of two runs together.
func worseExit(a, b int) int {
	order := []int{exitOK, exitFail, exitWaiting, exitUsage, exitCouldNotRun}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}
