package recipe

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAStrayManifestDoesNotChooseTheRecipe(t *testing.T) {
	for _, c := range []struct{ paths, at, want string }{
		{"CMakeLists.txt package.json requirements.txt a.c a.h gen.py", ".", "cmake"},
		{"configure.ac pyproject.toml a.c tests/test_a.py tests/b.py", ".", "autotools"},
		{"build.gradle package.json src/main/java/A.java", ".", "gradle"},
		{"Makefile setup.py a.c b.c a.py", ".", "python"},
		{"Makefile package.json a.js b.js a.c", ".", "node"},
		{"go.mod a.go docs/Makefile", "docs", "go"},
		{"setup.py ext/a.c", "ext/a.c", "python"},
		{"pom.xml plugin/build.gradle", "plugin/src/test/java/ATest.java", "gradle"},
		{"Makefile a.sh", ".", ""},
	} {
		files := gittest.Files{}
		for name := range strings.FieldsSeq(c.paths) {
			files[name] = "x\n"
		}
		name, _, err := Resolve(nil, sourceOf(t, files), "", c.at)
		require.Equal(t, c.want, name, c.paths)
		require.Equal(t, c.want == "", Refused(err), c.paths)
	}
}

func TestTheOnlyRecipeOfAConfigComesBeforeMake(t *testing.T) {
	name, _, err := Resolve(map[string]config.Recipe{"own": {}}, sourceOf(t, gittest.Files{"Makefile": "", "a.c": ""}), "", "a.c")
	require.NoError(t, err)
	require.Equal(t, "own", name)
}
