package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/markup"
)

func (sh *shell) initCommand() *cobra.Command {
	var where target.Where
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a first contract from the project's test and lint commands",
		Long: `Write DONE.md at the root of the work tree, with an item for the project's own
tests and one for its linter. Each command is first tried on HEAD in the sandbox,
and one that cannot be judged there is left out.`,
		Example: "  skeptic init && skeptic hook install DONE.md",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				file, err := commands.Init(cmd.Context(), client, where, sh.status.watcher())
				if err == nil {
					sh.status.clear()
					_, err = fmt.Fprintf(sh.Out, "Wrote %s. Add what the task needs, then run: skeptic hook install %s\n", markup.Plain(file), commands.FirstContract)
				}
				return err
			})
		},
	}
	cmd.Flags().StringVarP(&where.Dir, "dir", "C", "", "the work tree in `DIR` (default: the current one)")
	return cmd
}
