package cli

import (
	"cmp"
	"io"
	"strconv"

	"github.com/cli/go-gh/v2/pkg/tableprinter"
	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func (sh *shell) wavesCommand() *cobra.Command {
	var (
		request commands.RatifyRequest
		output  outputFlags
	)
	cmd := &cobra.Command{
		Use:     "waves",
		Short:   "List the waves of a work tree and their verdicts",
		Long:    "List the waves that the Stop hook or ratify --wave has passed in a work tree, and\nthen those to come. A wave that was never judged is open.",
		Example: "  skeptic waves\n  skeptic waves -C ../agent-1 --jq 'all(.verdict == \"PASS\")'",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				waves, err := commands.Waves(cmd.Context(), client.State, request)
				if err != nil {
					return err
				}
				if len(waves) == 0 {
					client.Notify("No wave has been judged in this work tree; start with skeptic hook install CONTRACT.")
				}
				return emit(sh, output, waves, printWaves)
			})
		},
	}
	cmd.Flags().StringVarP(&request.Where.Dir, "dir", "C", "", "the work tree in `DIR` (default: the current one)")
	output.register(cmd)
	return cmd
}

func printWaves(w io.Writer, waves verdict.List[commands.Wave], style markup.Style) error {
	table := tableprinter.New(w, style.Terminal, style.Width)
	if len(waves) > 0 {
		table.AddHeader([]string{"CONTRACT", "WAVE", "VERDICT", "TRIES", "RUN"})
	}
	for _, wave := range waves {
		for _, field := range []string{wave.Contract, cmp.Or(wave.Name, "all"), cmp.Or(string(wave.Verdict), "open"), strconv.Itoa(wave.Tries)} {
			table.AddField(markup.Plain(field))
		}
		table.AddField(markup.Plain(wave.Run), tableprinter.WithTruncate(nil)) // it is there to be copied
		table.EndRow()
	}
	return table.Render()
}
