package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write docs/reference/commands.md again")

func TestTheCommandsPageIsTheHelp(t *testing.T) {
	const path = "../../../docs/reference/commands.md"
	var page strings.Builder
	page.WriteString("# Commands\n\nEach command's `--help` has more, with examples. `go test ./internal/ui/cli -run CommandsPage -update` writes this page.\n")
	for _, cmd := range (&shell{}).rootCommand().Commands() {
		fmt.Fprintf(&page, "\n## %s\n\n%s.\n\n```text\n%s\n%s```\n", cmd.Name(), cmd.Short, cmd.UseLine(), cmd.Flags().FlagUsagesWrapped(100))
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page.String()), 0o644))
	}

	written, err := os.ReadFile(path)

	require.NoError(t, err)
	require.Equal(t, page.String(), string(written))
}
