package recipe

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestOnlyTheProductChoosesARecipe(t *testing.T) {
	for paths, want := range map[string]string{
		"go.mod main.go tests/fixtures/web/package.json tests/fixtures/web/a.js":    "go",
		"Cargo.toml src/lib.rs examples/wasm/package.json docs/requirements.txt":    "rust",
		"package.json index.js __fixtures__/pom.xml spec/go.mod test-data/setup.py": "node",
		"go.mod main.go package.json .github/actions/a/index.js":                    "go",
		"CMakeLists.txt src/a.c tools/test_vectors.py":                              "cmake",
		"CMakeLists.txt configure.ac Makefile lib/a.c":                              "cmake",
		"Makefile go.mod a.go b.go c.c":                                             "go",
		"Makefile README.md":                                                        "",
		"build.gradle.kts src/main/kotlin/A.kt package.json":                        "gradle",
		"pom.xml build.gradle src/main/java/A.java":                                 "maven",
		"Makefile a.c requirements.txt scripts/plot.py tools/gen.go":                "make",
		"a.c b.c gen.py test_gen.py":                                                "",
		"go.mod main.go web/package.json web/src/app.ts":                            "go node",
		"pom.xml src/main/java/com/example/App.java integration-tests/x/Cargo.toml": "maven",
		"clock.py tests/test_clock.py":                                              "python",
		"queue.go":                                                                  "go",
		"tools/lint/package.json tools/lint/index.js":                               "node",
	} {
		repo, files := gittest.New(t), gittest.Files{}
		for name := range strings.FieldsSeq(paths) {
			files[name] = "x\n"
		}
		tree := repo.View(repo.Commit("start", files)).Tree
		var got []string
		for _, b := range Builtins {
			if b.Fits(tree) {
				got = append(got, b.Name)
			}
		}
		require.Equal(t, want, strings.Join(got, " "), paths)
	}
}
