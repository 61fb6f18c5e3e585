package requirements

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzOnlyPlainRequirementsAreRead(f *testing.F) {
	f.Add("a>=1 ; python_version < '3'\n-r requirements.txt\n-e git+https://h.invalid/a\nb[c] \\\n  --hash=x\n")
	f.Add("A = ['a', \"b\"] + open('requirements.txt').read()\nA += A\nsetup(install_requires=A, extras_require={'test': (A, 'c')})\ndef tests(session):\n    session.install('-r', 'x', '.[test]')\n")
	f.Add("[options]\ninstall_requires =\n  a\n[options.extras_require]\ntest = b\n[testenv]\ndeps = -rrequirements.txt\nextras = test\n")
	f.Add("[project]\nname = 'p'\ndependencies = ['a']\noptional-dependencies.test = ['p[test]']\n[dependency-groups]\ntest = [{include-group = 'test'}]\n[tool.poetry.dependencies]\nb = '^1.2'\n")
	f.Add("# /// script\n# dependencies = ['a']\n# ///\n")
	f.Add("a\n-rd/a\n-c ../x\n")
	names := []string{"noxfile.py", "pyproject.toml", "requirements.txt", "setup.cfg", "setup.py", "tox.ini", "uv.lock", "x", "d/a"}
	f.Fuzz(func(t *testing.T, text string) {
		inline, _ := Inline(text)
		files := map[string]string{}
		for _, name := range names {
			files[name] = text
		}
		p := Read(Tree{Paths: names, Read: func(name string) string { return files[name] }}, ".")
		for _, requirement := range slices.Concat(inline.Run, p.Run, p.Test, p.Build, p.Locked) {
			require.Regexp(t, `^[A-Za-z0-9][^\n\r]*$`, requirement)
			require.NotContains(t, requirement, "://")
		}
	})
}
