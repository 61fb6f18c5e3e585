package recipe

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func sourceOf(t *testing.T, files gittest.Files) Source {
	repo := gittest.New(t)
	repo.Now = time.Date(2023, 6, 1, 0, 0, 0, 0, time.UTC)
	view := repo.View(repo.Commit("Start", files))
	return Source{Tree: view.Tree, Repo: view.Repo, Dated: view.Head}
}

func TestTheTreeChoosesItsToolchain(t *testing.T) {
	const ci = ".github/workflows/test.yml"
	for want, files := range map[string]gittest.Files{
		"python 3.11": {"setup.py": ""},
		"python 3.10": {"setup.py": "", ci: "matrix:\n  python-version: ['3.9',\n    \"3.10\", pypy-3.11]\n  os: [ubuntu-22.04]\n"},
		"python 3.9":  {"pyproject.toml": "[tool.poetry.dependencies]\npython = '~3.9'"},
		"python 3.8":  {"setup.py": "", ".tool-versions": "nodejs 18.1.0\npython 3.8.5\n", ci: "  python: '3.10'"},
		"python 3.7":  {"setup.py": "", ".travis.yml": "language: python\npython:\n  - 2.7\n  - \"3.7\"\nenv:\n  - 3.9\n"},
		"python 3.12": {"pyproject.toml": "[project]\nrequires-python = '>= 3.12'", ".python-version": "system"},
		"node 18":     {"package.json": "{}"},
		"node 14":     {"package.json": "{}", ".travis.yml": "node_js:\n  - '14'\n  - '12'\n"},
		"node 16":     {"package.json": "{}", ".nvmrc": "v16.3.0"},
		"node 20":     {"package.json": `{"engines": {"node": ">= 22 || ^20.1"}}`},
		"rust 1.75":   {"Cargo.toml": ""},
		"rust 1.60":   {"Cargo.toml": "", "rust-toolchain.toml": "[toolchain]\nchannel = '1.60.0'"},
		"rust 1.96":   {"Cargo.toml": "[package]\nrust-version.workspace = true\n[workspace.package]\nrust-version = '1.96'"},
		"go 1.24.2":   {"go.mod": "module a\ngo 1.21\nreplace b => ./b\n", "b/go.mod": "module b\ngo 1.24.2\n", "other/go.mod": "go 1.25\n"},
	} {
		s, err := SetUp(t.Context(), nil, sourceOf(t, files), "", Target{})
		require.NoError(t, err)
		require.Equal(t, want, s.Toolchains[0].String())
	}
}

func TestAPythonFromAfterTheCommitFreesTheToolsOfItsTests(t *testing.T) {
	src := sourceOf(t, gittest.Files{"setup.py": "setup(install_requires=['a==1'])", "requirements-dev.txt": "pytest==2.3.4\nb[c]<2; os_name == 'nt'"})
	for year, want := range map[int]string{2013: "b[c]; os_name == 'nt'\npytest", 2017: "b[c]<2; os_name == 'nt'\npytest==2.3.4"} {
		src.Dated.Time = time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
		s, err := SetUp(t.Context(), nil, src, "", Target{})
		require.NoError(t, err)
		require.Equal(t, want, s.Lists["requirements-test.txt"])
		require.Equal(t, "a==1", s.Lists["requirements-run.txt"])
	}
}

func TestPins(t *testing.T) {
	src := sourceOf(t, gittest.Files{"setup.py": "", "go.mod": "module a\n"})
	declared := map[string]config.Recipe{"python": {Environment: verdict.Pins{Toolchain: "3.8", Packages: []string{"numpy<2"}}}}
	s, err := SetUp(t.Context(), declared, src, "python", Target{Pins: verdict.Pins{Toolchain: "3.9.1", Packages: []string{"six"}}})
	require.NoError(t, err)
	require.Equal(t, "python 3.9.1", s.Toolchains[0].String())
	require.Equal(t, "numpy<2\nsix", s.Lists["requirements-run.txt"])

	for _, pins := range []verdict.Pins{
		{Toolchain: "3.9; sh"}, {Date: "yesterday"}, {Packages: []string{"--index-url=x"}}, {Packages: []string{"a\n-e ."}},
		{Packages: []string{"user/repo"}}, {Packages: []string{"a@https://host.test/a"}}, {Packages: []string{"a.whl"}},
	} {
		_, err := SetUp(t.Context(), nil, src, "python", Target{Pins: pins})
		require.True(t, Refused(err), pins)
	}
	_, err = SetUp(t.Context(), nil, src, "go", Target{Pins: verdict.Pins{Packages: []string{"six"}}})
	require.ErrorContains(t, err, "only from the project's manifests")
}
