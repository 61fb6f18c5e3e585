package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/markup"
)

func (sh *shell) cacheCommand() *cobra.Command {
	var prune, all bool
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show or prune the cached toolchains, environments, clones and index",
		Long: `List what the cache holds, the most recently used first.

The cache keeps itself under SKEPTIC_CACHE_SIZE by dropping what was least
recently used. Nothing that is in use is dropped: no environment in which a command
runs, and no derived clone or part of the index that was used in the last day.
Clones made for -R are listed, but neither counted nor dropped.`,
		Example: `  skeptic cache
  SKEPTIC_CACHE_SIZE=2GiB skeptic cache --prune
  skeptic cache --prune --all`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if all && !prune {
				return badinput.Errorf("--all only says how much --prune removes; give both")
			}
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				if !prune {
					return emit(sh, output, client.CacheContents(), printCache("%s in %s, which may hold %s.\n"))
				}
				removed, err := client.PruneCache(all)
				return errors.Join(emit(sh, output, removed, printCache("Removed %s from %s, which may hold %s.\n")), err)
			})
		},
	}
	cmd.Flags().BoolVar(&prune, "prune", false, "drop what exceeds the cap, and list what was dropped")
	cmd.Flags().BoolVar(&all, "all", false, "with --prune, drop all that is not in use")
	output.register(cmd)
	return cmd
}

// printCache ends with a line that takes the total, the folder and the cap.
func printCache(total string) func(io.Writer, state.CacheContents, markup.Style) error {
	size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
	return func(w io.Writer, c state.CacheContents, _ markup.Style) error {
		var text strings.Builder
		for _, e := range c.Entries {
			fmt.Fprintf(&text, "%-11s %8s  %-14s  %s\n", markup.Plain(e.Kind), size(e.Bytes), humanize.Time(e.Used), markup.Plain(e.What))
		}
		fmt.Fprintf(&text, total, size(c.Bytes), markup.Plain(c.Dir), size(c.Cap))
		_, err := io.WriteString(w, text.String())
		return err
	}
}
