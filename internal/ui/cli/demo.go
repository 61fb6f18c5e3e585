package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/ui/demo"
)

func (sh *shell) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Take an offline tour, with no network and no key",
		Long: `Make a small repository with five issues in SKEPTIC_HOME, and verify each with
the real workflows on the embedded engine. No model is used, whatever is set.
The last issue stops at the gate: on a terminal you answer, and otherwise the
demo approves its own plan.`,
		Example:           "  skeptic demo",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			env, err := config.FromEnv()
			if err != nil {
				return &badinput.Error{Err: err}
			}
			offline := config.Env{Home: env.Home, Store: filepath.Join(env.Home, "store")}
			return sh.withEnv(cmd.Context(), offline, state.Options{}, cluster.Options{Embedded: true}, func(client *runs.Client) error { return sh.tour(cmd.Context(), client) })
		},
	}
}

func (sh *shell) tour(ctx context.Context, client *runs.Client) error {
	tour, err := demo.Make(ctx, filepath.Join(client.Env.Home, "demo"))
	if err != nil {
		return err
	}
	for i, stop := range tour.Stops {
		sh.narrate("## %d of %d\n\n%s", i+1, len(tour.Stops), stop.Intro)
		err := sh.withInput(tour.Issues, func(name string, r io.Reader) error {
			return sh.visit(ctx, client, commands.IssueRequest{
				Where: target.Where{Dir: tour.Repo}, Number: stop.Issue.Number, From: &commands.From{Name: name, Reader: r},
				Layers: stop.Layers, Fresh: true, Ask: sh.asker(commands.User()),
			})
		})
		if err != nil {
			return err
		}
	}
	sh.narrate("## What next\n\nEdit an issue and verify it again with:\n\n    %s\n\n"+
		"Or go through these verdicts in your browser, as a maintainer would: accept some, and preview what the reporters would be told. "+
		"That needs no network either. This prints the address of the review page:\n\n    %s",
		verdict.CommandLine([]string{"skeptic", "issue", "4", "--from", tour.Issues, "-C", tour.Repo}),
		withoutSettings()+verdict.CommandLine([]string{"skeptic", "serve", "-C", tour.Repo}))
	return nil
}

// withoutSettings returns what to type before a command for it to find the demo's store and engine.
func withoutSettings() (cleared string) {
	for _, name := range []string{"SKEPTIC_STORE", "TEMPORAL_ADDRESS", "TEMPORAL_PROFILE", "TEMPORAL_CONFIG_FILE"} {
		if os.Getenv(name) != "" {
			cleared += name + "= "
		}
	}
	return cleared
}

func (sh *shell) visit(ctx context.Context, client *runs.Client, request commands.IssueRequest) error {
	record, err := commands.Verify(ctx, client, request, sh.status.watcher())
	if err == nil && record.Layer2.State == verdict.Layer2Waiting && request.Ask == nil {
		record, err = sh.approveOwnPlan(ctx, client, record)
	}
	if err != nil {
		return err
	}
	if err := emit(sh, outputFlags{}, record, render.Issue); err != nil {
		return err
	}
	switch {
	case record.Layer2.State == verdict.Layer2Waiting:
		sh.narrate("The plan still waits. `skeptic approve %s` lets it run.", record.Run)
	case request.Layers == verdict.StaticScratch && record.Layer2.State == verdict.Layer2Needed:
		sh.narrate("With a sandbox, this run would have stopped at the gate, shown its plan, and once approved found the commit " +
			"that broke the build. skeptic runs nothing without one; `skeptic doctor` names the remedy.")
	}
	return nil
}

func (sh *shell) approveOwnPlan(ctx context.Context, client *runs.Client, parked verdict.Record) (verdict.Record, error) {
	sh.narrate("The run has stopped at the gate, with this plan.")
	if err := render.Plan(sh.Out, *parked.Layer2.Plan, styleOf(sh.Out)); err != nil {
		return parked, err
	}
	sh.narrate("No one is at a terminal and the repository is the demo's own, so the demo approves it, as `skeptic approve` would.")
	run, err := client.Run(ctx, parked.Run)
	if err != nil {
		return parked, err
	}
	if err := client.Answer(ctx, run, verdict.Approval{Plan: parked.Layer2.PlanDigest, Approve: true, By: "demo"}); err != nil {
		return parked, err
	}
	return client.Resume(ctx, run, sh.status.watcher(), nil)
}

// narrate prints a paragraph of the tour between verdicts.
func (sh *shell) narrate(format string, args ...any) {
	sh.status.clear()
	fmt.Fprintf(sh.Out, "\n"+format+"\n\n", args...)
}
