package recipe

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestPythonRequirementsArePlainNames(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("start", gittest.Files{
		"pyproject.toml":   "[project]\ndependencies = ['a>=1', 'b @ https://host.test/b.zip']\n[dependency-groups]\ntest = ['c', {include-group = 'x'}]\n",
		"setup.py":         `setup(install_requires=["d[extra]<2", 'e; python_version < "3.9"'])`,
		"setup.cfg":        "[options]\ninstall_requires =\n    f\npackages = find:\n",
		"requirements.txt": "\uFEFFg==1 \\\r\n  --hash=sha256:00\r\n-e .\n--index-url http://host.test\n./local\nlocal.tar.gz\nh # why\n",
	})
	view := repo.View("HEAD")
	needed, wanted, err := pythonRequirements(t.Context(), Source{Tree: view.Tree, Repo: view.Repo}, ".")
	require.NoError(t, err)
	require.Equal(t, []string{"a>=1", "d[extra]<2", `e; python_version < "3.9"`, "f", "g==1", "h"}, needed)
	require.Equal(t, []string{"c"}, wanted)
}
