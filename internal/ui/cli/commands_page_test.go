package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write docs/reference/commands.md again")

func TestTheCommandsPageIsTheHelp(t *testing.T) {
	const path = "../../../docs/reference/commands.md"
	var page strings.Builder
	page.WriteString("# Commands\n\nEach command's `--help` has more, with examples. `go test ./internal/ui/cli -run CommandsPage -update` writes this page.\n")
	var describe func(*cobra.Command)
	describe = func(cmd *cobra.Command) {
		for _, below := range cmd.Commands() {
			describe(below)
		}
		if !cmd.HasSubCommands() && !cmd.Hidden {
			name := strings.TrimPrefix(cmd.CommandPath(), "skeptic ")
			fmt.Fprintf(&page, "\n## %s\n\n%s.\n\n```text\n%s\n%s```\n", name, cmd.Short, cmd.UseLine(), cmd.Flags().FlagUsagesWrapped(100))
		}
	}
	describe((&shell{}).rootCommand())
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page.String()), 0o644))
	}

	written, err := os.ReadFile(path)

	require.NoError(t, err)
	require.Equal(t, page.String(), string(written))
}
