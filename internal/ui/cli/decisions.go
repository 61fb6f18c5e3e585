package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/eval"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
)

func (sh *shell) decisionsCommand() *cobra.Command {
	var where target.Where
	var output outputFlags
	var casesFile string
	cmd := &cobra.Command{
		Use:   "decisions",
		Short: "List the decisions that hold, or save them as cases for eval",
		Long: `List the decisions that hold in a repository's queue.

--save-cases takes each issue's last acceptance or rejection, also one that no
longer holds, with the issue and the commit as they were then. A rejection makes
a case only if it named the right verdict.`,
		Example:           "  skeptic decisions\n  skeptic decisions --save-cases cases.jsonl && skeptic eval cases.jsonl",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				if casesFile != "" {
					return sh.saveDecisions(cmd, client.State, where, casesFile)
				}
				q, err := commands.Queue(cmd.Context(), client.State, where)
				if err != nil {
					return err
				}
				all := []decided{}
				for _, number := range slices.Sorted(maps.Keys(q.Items)) {
					if item := q.Items[number]; item.Decision != nil {
						all = append(all, decided{number, item.Title, item.Verdict, item.Decision})
					}
				}
				if len(all) == 0 {
					sh.status.notify("No decision holds in " + q.Source.Repo + ".")
				}
				return emit(sh, output, all, printDecided)
			})
		},
	}
	registerRepo(cmd, &where)
	cmd.Flags().StringVar(&casesFile, "save-cases", "", "write the decisions to `FILE` as cases for eval")
	output.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("save-cases", "json")
	cmd.MarkFlagsMutuallyExclusive("save-cases", "jq")
	return cmd
}

func (sh *shell) saveDecisions(cmd *cobra.Command, st *state.State, where target.Where, file string) error {
	source, err := commands.FindRepo(cmd.Context(), st, where)
	if err != nil {
		return err
	}
	cases, n, err := eval.FromDecisions(cmd.Context(), st, source)
	if err == nil {
		err = writeFile("--save-cases", file, func(w io.Writer) error {
			_, err := w.Write(cases)
			return err
		})
	}
	if err == nil {
		sh.status.notify(fmt.Sprintf("Wrote %s. Cases: %d.", file, n))
	}
	return err
}
