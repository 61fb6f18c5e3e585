package cli

import (
	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
)

func (sh *shell) contractCommand() *cobra.Command {
	var where target.Where
	cmd := &cobra.Command{
		Use:   "contract RUN",
		Short: "Print a contract for the fix of a confirmed issue",
		Long: `Print the contract that a fix must meet, for an issue that a test confirmed. Its
base is the commit that was checked. It holds that test, which no change to the
repository can alter, and has skeptics probe the fix.` + runHelp,
		Example: `  skeptic contract 123 > ../fix.yaml
  skeptic ratify ../fix.yaml --at my-fix`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: sh.completeRuns(runs.Filter{}),
		RunE: func(cmd *cobra.Command, args []string) error {
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				id, err := runID(cmd.Context(), client, where, args[0])
				if err != nil {
					return err
				}
				contract, err := commands.Contract(cmd.Context(), client, id)
				if err == nil {
					_, err = sh.Out.Write(contract)
				}
				return err
			})
		},
	}
	registerRepoOfRun(cmd, &where)
	return cmd
}
