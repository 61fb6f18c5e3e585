package requirements_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/scratch/recipe/requirements"
)

type files map[string]string

func (f files) read(dir string) requirements.Project {
	return requirements.Read(requirements.Tree{Paths: slices.Sorted(maps.Keys(f)), Read: func(name string) string { return f[name] }}, dir)
}

func TestRead(t *testing.T) {
	for name, c := range map[string]struct {
		files          files
		dir, run, test string
	}{
		"nothing but names": {files: files{
			"pyproject.toml":   "[project]\ndependencies = ['a>=1', 'b @ https://host.test/b.zip']\n",
			"requirements.txt": "\uFEFFg==1 \\\r\n  --hash=sha256:00\r\n-e .\n--index-url http://host.test\n./local\nlocal.tar.gz\n-e git+https://host.test/x\nh # why\n",
		}, run: "a>=1", test: "g==1|h"},
		"groups that include groups": {files: files{"pyproject.toml": `[project]
			name = "My_Lib"
			optional-dependencies = {test = ["my-lib[fast]", "t"], fast = ["f"], docs = ["sphinx"]}
			[dependency-groups]
			tests = ["c", {include-group = "More"}]
			more = ["m", {include-group = "tests"}]
			dev = ["ruff"]`}, test: "c|f|m|t"},
		"only a group for development": {files: files{"pyproject.toml": "[dependency-groups]\ndev = ['d']\n[tool.uv]\ndev-dependencies = ['u']"}, test: "d|u"},
		"poetry": {files: files{"pyproject.toml": `[tool.poetry.dependencies]
			python = "^3.8"
			a = "^0.2.3"
			b = {version = "~1.2", extras = ["x"], python = "<3.9"}
			c = {version = "*", optional = true}
			d = {git = "https://host.test/d"}
			e = "1.0 || 2.0"
			[tool.poetry.group.test.dependencies]
			t = "2.1"`}, run: "a>=0.2.3,<0.3|b[x]>=1.2,<1.3; (python_full_version < '3.9')|e", test: "t==2.1"},
		"hatch": {files: files{"pyproject.toml": "[project.optional-dependencies]\nx = ['f']\n[tool.hatch.envs.default]\ndependencies = ['h']\nfeatures = ['x']"}, test: "f|h"},
		"setup.cfg": {files: files{"setup.cfg": "[options]\ninstall_requires =\n    f\n    g; python_version < '3.8'\npackages = find:\n" +
			"[options.extras_require]\ntesting =  # why\n    t\n"}, run: "f|g; python_version < '3.8'", test: "t"},
		"setup.py": {files: files{"more.txt": "m", "setup.py": `
			base = ["d[extra]<2",  # "no"
				'mp>=%s' % least]
			base.append("late") if old else base.extend(["later"])
			extras = {"socks": ["s"], "tests": ["t"] + helpers, ':python_version < "3"': ["old"]}
			helpers = ("h",)
			setup(name="x", install_requires=base + open("more.txt", encoding="utf8").read().split("\n"), extras_require=extras, tests_require=["unused"])`,
		}, run: `d[extra]<2|late|later|m|mp|old; python_version < "3"`, test: "h|t"},
		"files that include files": {files: files{
			"requirements/base.txt": "b", "requirements/tests.txt": "-r common/more.txt\n-r tests.txt\nt", "requirements/common/more.txt": "m",
			"requirements/docs.txt": "sphinx", "requirements-dev.txt": "ruff",
		}, run: "b", test: "m|t"},
		"tox": {files: files{
			"tox.ini": "[testenv]\ndeps =\n  -r{toxinidir}/ci/a.txt\n  old: six\n  t\nextras = x\n[testenv:docs]\ndeps = sphinx\n", "ci/a.txt": "a",
			"pyproject.toml": "[project.optional-dependencies]\nx = ['e']",
		}, test: "a|e|t"},
		"nox": {files: files{"ci.txt": "c", "noxfile.py": "def lint(session):\n  session.install('ruff')\n" +
			"def tests(session):\n  session.install('-r', 'ci.txt', 'n', '--index-url', 'mirror', silent='no')\n  session.run('pytest')\n"}, test: "c|n"},
		"a workspace": {dir: "app", files: files{
			"pyproject.toml":          "[dependency-groups]\ndev = ['d']\n[tool.uv.sources]\ncore = {workspace = true}",
			"app/pyproject.toml":      "[project]\nname = 'app'\ndependencies = ['core', 'a']",
			"lib/core/pyproject.toml": "[project]\nname = 'core'\ndependencies = ['c']",
		}, run: "a|c", test: "d"},
	} {
		p := c.files.read(cmp.Or(c.dir, "."))
		require.Equal(t, c.run, strings.Join(p.Run, "|"), name)
		require.Equal(t, c.test, strings.Join(p.Test, "|"), name)
	}
}

func TestReadTheLockfileAndThePython(t *testing.T) {
	p := files{
		"uv.lock":            "[[package]]\nname = 'six'\nversion = '1.14.0'\n[[package]]\nname = 'six'\nversion = '1.15.0'\n[[package]]\nname = 'own'\n",
		"app/setup.py":       "setup(name='app', python_requires='>=3.7', classifiers=['Programming Language :: Python :: 3.8'])",
		"app/tox.ini":        "[tox]\nenvlist = py39, py310, docs",
		"app/pyproject.toml": "not = [toml",
	}.read("app")
	require.Equal(t, requirements.Project{
		Own: []string{"app"}, Python: ">=3.7", Tested: []string{"3.8", "3.9", "3.10"}, Locked: []string{"six==1.15.0"},
		Sources: []string{"app/pyproject.toml", "app/setup.py", "app/tox.ini", "uv.lock"},
	}, p)
}
