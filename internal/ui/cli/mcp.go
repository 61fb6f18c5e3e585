package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/platform/version"
	"github.com/skeptic/skeptic/internal/ui/mcp"
)

func (sh *shell) mcpCommand() *cobra.Command {
	options := mcp.Options{Version: version.String()}
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve verify_issue, ratify and get_run to a coding agent",
		Long: `Speak the Model Context Protocol on standard input and output, for an agent's
client to start.

The repository, the base and the config are fixed when the server starts, and
the agent cannot name others. It gets verdicts, never an issue's body, and
cannot approve anything. A contract that it writes may run only the commands
that the config names.`,
		Example: `  skeptic mcp
  skeptic mcp -C ~/src/project --base origin/main`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Wait <= 0 {
				return badinput.Errorf("--wait is %s; give a time that is shorter than the client's timeout, such as %s", options.Wait, mcp.DefaultWait)
			}
			if err := sh.checkSavedIssues(options.From); err != nil {
				return err
			}
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				server, err := mcp.New(cmd.Context(), client, options)
				if err != nil {
					return err
				}
				sh.status.notify("Serving " + server.String() + ".")
				return server.Serve(cmd.Context(), sh.In, sh.Out)
			})
		},
	}
	registerRepo(cmd, &options.Where)
	cmd.Flags().StringVar(&options.Base, "base", "", "take ground truth, the config and contracts from this `REV` (default: the default branch)")
	cmd.Flags().StringVar(&options.ConfigFile, "config", "", "use this `FILE` in place of the base's .skeptic.yaml")
	cmd.Flags().StringVar(&options.From, "from", "", "read issues from a `FILE`, and use no network for them")
	cmd.Flags().DurationVar(&options.Wait, "wait", mcp.DefaultWait, "after this `TIME`, answer a call with the id of its run, which goes on")
	return cmd
}

// checkSavedIssues fails at the start, where the operator sees it, not at the agent's first call.
func (sh *shell) checkSavedIssues(path string) error {
	switch path {
	case "":
		return nil
	case "-":
		return badinput.Errorf("standard input carries the protocol; give --from a file")
	}
	return sh.withInput(path, func(string, io.Reader) error { return nil })
}
