package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/workflows"
)

// limitFlags bound a sweep.
type limitFlags workflows.Limits

func (l *limitFlags) register(cmd *cobra.Command) {
	cmd.Flags().IntVar(&l.Concurrency, "concurrency", runs.DefaultConcurrency, "verify `N` issues at once")
	cmd.Flags().IntVar(&l.Budget, "budget", 0, "pause once the whole sweep has used this many `tokens` (default: no limit)")
	cmd.Flags().IntVar(&l.Rate, "rate", 0, "send the models at most `N` requests a minute (default: no limit)")
}

// given returns the limits that were typed, so that a sweep under way keeps its others.
func (l *limitFlags) given(cmd *cobra.Command) workflows.Resume {
	typed := func(name string, value *int) *int {
		if cmd.Flags().Changed(name) {
			return value
		}
		return nil
	}
	return workflows.Resume{Concurrency: typed("concurrency", &l.Concurrency), Budget: typed("budget", &l.Budget), Rate: typed("rate", &l.Rate)}
}

// steering completes a command that takes an unfinished sweep.
func (sh *shell) steering(cmd *cobra.Command, flags *verifyFlags, steer func(*runs.Client, runs.Run) error) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = cobra.MaximumNArgs(1), sh.completeRuns(runs.Filter{Running: true, Sweeps: true})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return sh.withClient(cmd.Context(), flags.options(), func(client *runs.Client) error {
			run, err := client.FindSweep(cmd.Context(), strings.Join(args, ""))
			if err != nil {
				return err
			}
			return steer(client, run)
		})
	}
	return cmd
}

func (sh *shell) pauseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pause [RUN]",
		Short: "Have a sweep start no more issues",
		Long: `Pause a sweep, by default the only one under way. The issues that it has started
go on to their end, and the command that follows it then exits 4.`,
		Example: "  skeptic pause\n  skeptic pause backlog-owner-repo-0f9e8d7c6b",
	}
	return sh.steering(cmd, &verifyFlags{}, func(client *runs.Client, run runs.Run) error {
		if err := client.PauseSweep(cmd.Context(), run); err != nil {
			return err
		}
		sh.status.notify(run.ID + " starts no more issues until `skeptic resume`.")
		return nil
	})
}

func (sh *shell) resumeCommand() *cobra.Command {
	var flags verifyFlags
	var limits limitFlags
	cmd := &cobra.Command{
		Use:   "resume [RUN]",
		Short: "Go on with a paused sweep",
		Long: `Resume a sweep, by default the only one under way, and follow it as skeptic
backlog does. A limit that is not given stays as it was.`,
		Example: "  skeptic resume\n  skeptic resume backlog-owner-repo-0f9e8d7c6b --budget 20000000",
	}
	limits.register(cmd)
	cmd.Flags().Lookup("concurrency").DefValue = "0"
	cmd.Flags().BoolVar(&flags.request.NoSandbox, "no-sandbox", false, "work on a sweep that was started with --no-sandbox")
	flags.registerFailOn(cmd)
	flags.output.register(cmd)
	return sh.steering(cmd, &flags, func(client *runs.Client, run runs.Run) error {
		out := sh.newSweepOutput(flags.output)
		err := client.ResumeSweep(cmd.Context(), run, limits.given(cmd), commands.Streaming(client.State, sh.status.sweepWatcher(), out.stream()))
		return sh.concludeSweep(cmd.Context(), client, run.ID, err, out, flags.failOn)
	})
}
