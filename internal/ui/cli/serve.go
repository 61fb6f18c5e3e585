package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/workflows"
)

func (sh *shell) serveCommand() *cobra.Command {
	var options state.Options
	temporal := cluster.Options{Schedules: true}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Keep the engine, a worker and the Temporal UI up",
		Long: `Keep the embedded Temporal server and its UI up on loopback, and work on every
run that was started with the same SKEPTIC_MODEL, SKEPTIC_PANEL,
SKEPTIC_MODEL_CONTEXT, SKEPTIC_MODEL_OUTPUT, SKEPTIC_MODEL_EFFORT and
OPENAI_BASE_URL. Other commands share this server. If this command starts it, it
also runs Temporal's schedules.

Both answer only to you. The UI's address holds a token, and other programs
connect with the TEMPORAL_CONFIG_FILE that is printed. The token, the port and
the key in that file change whenever the engine starts.`,
		Example: `  skeptic serve
  skeptic serve --ui-port 9000`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if temporal.UIPort < 0 || temporal.UIPort > 65535 {
				return badinput.Errorf("--ui-port must be from 0 to 65535")
			}
			env, err := badinput.Wrap(config.FromEnv())
			if err != nil {
				return err
			}
			return sh.withEnv(cmd.Context(), env, options, temporal, func(client *runs.Client) error {
				return client.Serve(cmd.Context(), func(at cluster.Addresses) {
					if at.UI != "" {
						fmt.Fprintln(sh.Out, "Temporal UI:", at.UI)
					}
					fmt.Fprintf(sh.Out, "Temporal server: %s (task queue %s)\n", at.GRPC, workflows.TaskQueue)
					if at.ConfigFile != "" {
						fmt.Fprintln(sh.Out, "To connect to it: export TEMPORAL_CONFIG_FILE="+verdict.CommandLine([]string{at.ConfigFile}))
					}
					sh.status.notify("Serving until Ctrl-C.")
				})
			})
		},
	}
	cmd.Flags().BoolVar(&options.UnsandboxedPlans, "no-sandbox", false, "also work on issues started with --no-sandbox, whose approved plans run on this machine")
	registerScratchDir(cmd, &options.ScratchDir)
	cmd.Flags().IntVar(&temporal.UIPort, "ui-port", 8233, "the UI's `port`, if it is free and this command starts the engine")
	return cmd
}
