package reader

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDependenciesAreReadAndNothingBeyondThem(t *testing.T) {
	outside := t.TempDir()
	dir := filepath.Join(outside, "environment")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "lib/two"), 0o755))
	for name, text := range map[string]string{"private": "x = 'private'", "environment/lib/two/two.py": "# Two\nx = 2\n", "environment/.npmrc": "x = 'private'"} {
		require.NoError(t, os.WriteFile(filepath.Join(outside, name), []byte(text), 0o600))
	}
	require.NoError(t, os.Symlink(filepath.Join(outside, "private"), filepath.Join(dir, "lib/file.py")))
	require.NoError(t, os.Symlink("../..", filepath.Join(dir, "lib/up")))
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, root.Close()) })
	tool := (&Toolset{MaxResultBytes: 1000}).DependencyTool(root.FS())

	for arguments, want := range map[string]string{
		`{"path": "two.py"}`:                    "lib/two/two.py",
		`{"path": "", "text": "x = "}`:          "lib/two/two.py:2|x = 2",
		`{"path": "lib/two/two.py", "from": 2}`: "lib/two/two.py, lines 2-2 of 2:\n2|x = 2\n",
		`{"path": ".npmrc"}`:                    ".npmrc",
		`{"path": "lib/file.py"}`:               "No file of the dependencies matches.",
		`{"path": "lib/up/private"}`:            "No file of the dependencies matches.",
		`{"path": "../private"}`:                "No file of the dependencies matches.",
	} {
		got, err := tool.run(t.Context(), arguments)
		require.NoError(t, err)
		require.Equal(t, want, got, arguments)
	}
}
