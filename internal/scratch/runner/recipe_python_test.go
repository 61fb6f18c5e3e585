package runner_test

import (
	"archive/tar"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func needsRegistries(t testing.TB) {
	if os.Getenv("SKEPTIC_TEST_REGISTRIES") == "" {
		t.Skip("set SKEPTIC_TEST_REGISTRIES=1 to fetch from the package registries")
	}
}

// passes commits files in June of that year, with the tag v2.5.0, and runs test_it.
func passes(t *testing.T, year int, files gittest.Files) {
	repo := gittest.New(t)
	repo.Now = time.Date(year, 6, 15, 0, 0, 0, 0, time.UTC)
	head := repo.Commit("Start", files)
	repo.Git("tag", "v2.5.0")
	r := newRunner(t, repo)
	expect(t, r, head, runner.Request{Kind: verdict.PlanTest, Test: "test_it"}, protocol.Passed)
}

func TestPythonProjectsWithTheirRegistries(t *testing.T) {
	needsRegistries(t)
	t.Run("of 2017, with a dependency that has no wheel and a native extension", func(t *testing.T) {
		passes(t, 2017, gittest.Files{
			"setup.py": "from setuptools import *\nsetup(name='calc', install_requires=['mpmath'], ext_modules=[Extension('fast', ['fast.c'])])",
			"fast.c":   "#include <Python.h>\nstatic PyModuleDef m = {PyModuleDef_HEAD_INIT, \"fast\"};\nPyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&m); }\n",
			"test_a.py": "import fast, mpmath, sys\ndef test_it(): assert (mpmath.__version__, sys.version_info[:2]) == ('0.19', (3, 6))\n" +
				"def test_it_too(): assert False\n",
		})
	})
	t.Run("with a generated version, and a group", func(t *testing.T) {
		passes(t, 2025, gittest.Files{
			"pyproject.toml": `build-system = {requires = ["hatchling", "versioningit"], build-backend = "hatchling.build"}
				project = {name = "calc", dynamic = ["version"]}
				dependency-groups = {dev = [{include-group = "more"}], more = ["six"]}
				tool.hatch.version.source = "versioningit"
				tool.versioningit.write.file = "src/calc/_version.py"`,
			"src/calc/__init__.py": "from ._version import __version__\n",
			"tests/test_a.py":      "import calc, os, six\nclass TestCalc:\n def test_it(self): assert calc.__version__ == '2.5.0' and not os.path.exists('.git')\n",
		})
	})
	t.Run("with a coverage threshold, a lockfile newer than the date, and requirements among its tests", func(t *testing.T) {
		passes(t, 2024, gittest.Files{
			"pyproject.toml": `project = {name = "calc", version = "1", dependencies = ["six"], requires-python = ">=3.9,!=3.99.1"}
				tool.pytest.ini_options.addopts = "--cov=calc --cov-fail-under=100"`,
			"uv.lock":              "version = 1\n[[package]]\nname = \"six\"\nversion = \"1.17.0\"\nsource = { registry = \"https://example.test/simple\" }\n",
			"src/calc/__init__.py": "import six\ndef unused():\n pass\n", "tests/requirements.txt": "pytest-cov\n",
			"tests/test_a.py": "import calc\ndef test_it(): assert calc.six.__version__ == '1.17.0'\n",
		})
	})
	t.Run("that is built once, and whose test cannot change the build", func(t *testing.T) {
		repo := gittest.New(t)
		repo.Now = time.Date(2025, 6, 15, 0, 0, 0, 0, time.UTC)
		head := repo.Commit("Start", gittest.Files{
			"setup.py": "import os, setuptools\nopen('made.txt', 'w').write(os.urandom(8).hex())\nsetuptools.setup(name='calc', py_modules=[])",
			"test_a.py": "def test_it():\n made = open('made.txt').read()\n open('made.txt', 'w').write('spoilt')\n assert False, 'made by ' + made\n" +
				"# " + rand.Text(),
		})
		r := newRunner(t, repo)
		made := func(commit string) string {
			out, err := r.Existing(t.Context(), runner.Checkout{Commit: commit}, "test_it")
			require.NoError(t, err)
			require.Regexp(t, `made by [0-9a-f]{16}`, out.Text)
			return regexp.MustCompile(`made by \w+`).FindString(out.Text)
		}
		first := made(head)
		require.Equal(t, first, made(head))
		require.NotEqual(t, first, made(repo.Commit("Change", gittest.Files{"notes.txt": "Any file may bear on a build."})))
	})
	t.Run("whose dependency runs code as it builds", func(t *testing.T) {
		dir, name := t.TempDir(), "local"+rand.Text()
		t.Setenv("PIP_FIND_LINKS", dir)
		writeArchive(t, filepath.Join(dir, name+"-1.0.tar.gz"), name+"-1.0/", gittest.Files{
			"PKG-INFO": "Metadata-Version: 1.1\nName: " + name + "\nVersion: 1.0\n", name + ".egg-info/requires.txt": "six\n[docs]\nno-such-package\n",
			"setup.py": "import os, setuptools\nopen('built.py', 'a').write('online.append(%r)\\n' % ('https_proxy' in os.environ))\n" +
				"setuptools.setup(name='" + name + "', version='1.0', py_modules=['built'])\n",
			"built.py": "online = []\n",
		})
		passes(t, 2025, gittest.Files{"requirements.txt": name, "test_a.py": "import built, six\ndef test_it(): assert built.online and not any(built.online)\n"})
	})
}

func writeArchive(t *testing.T, name, prefix string, files gittest.Files) {
	file, err := os.Create(name)
	require.NoError(t, err)
	zipped := gzip.NewWriter(file)
	archive := tar.NewWriter(zipped)
	for name, content := range files {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: prefix + name, Mode: 0o644, Size: int64(len(content)), ModTime: time.Now()}))
		_, err = archive.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, errors.Join(archive.Close(), zipped.Close(), file.Close()))
}

func TestGoGetsAnotherToolchainFromItsRegistries(t *testing.T) {
	needsRegistries(t)
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{"go.mod": goMod})
	r := newRunner(t, repo)
	r.Config.Recipes = map[string]config.Recipe{"go": {Environment: verdict.Pins{Toolchain: "1.22.4"}}}
	out, err := r.Command(t.Context(), runner.Checkout{Commit: head}, []string{"go", "version"})
	require.NoError(t, err)
	require.Contains(t, out.Text, "go1.22.4 ", logOf(r, out.Attempt))
}
