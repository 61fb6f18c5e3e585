package recipe

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAJavaTreeChoosesItsJDK(t *testing.T) {
	const ci, wrapper = ".github/workflows/test.yml", "gradle/wrapper/gradle-wrapper.properties"
	for _, c := range []struct {
		want  string
		files gittest.Files
	}{
		{"[jdk 17 maven]", gittest.Files{"pom.xml": "<maven.compiler.source>1.8</maven.compiler.source>"}},
		{"[jdk 11 maven]", gittest.Files{"pom.xml": "<source>1.6</source> <release>9</release>"}},
		{"[jdk 21 maven]", gittest.Files{"pom.xml": "<java.version>21</java.version>"}},
		{"[jdk 8 maven]", gittest.Files{"pom.xml": "", ci: "with:\n  java-version: 1.8\n"}},
		{"[jdk 8 maven]", gittest.Files{"pom.xml": "", ".travis.yml": "jdk:\n  - oraclejdk8\n"}},
		{"[jdk 17 gradle 7]", gittest.Files{"build.gradle": ""}},
		{"[jdk 11 gradle 6]", gittest.Files{"build.gradle": "", wrapper: "distributionUrl=a/gradle-4.10-all.zip"}},
		{"[jdk 11 gradle 8]", gittest.Files{"build.gradle.kts": "kotlin { jvmToolchain(11) }", wrapper: "distributionUrl=a/gradle-8.1-bin.zip"}},
	} {
		s, err := SetUp(t.Context(), nil, sourceOf(t, c.files), "", Target{})
		require.NoError(t, err)
		require.Equal(t, c.want, fmt.Sprint(s.Toolchains), c.files)
	}
}

func TestJavaTestsComeBeforeHelpers(t *testing.T) {
	require.Equal(t, []string{"adds", "testOld", "helps"}, jvmTests("", `
		@BeforeEach void setUp() {}
		private void check(int n) {}
		void helps() {}
		@Test
		@DisplayName("one (and) \" one")
		void adds() {}
		public void testOld() {}`))
}

func TestMavenRunsFromThePomThatListsTheModule(t *testing.T) {
	src := sourceOf(t, gittest.Files{"pom.xml": "<module>libs</module>", "libs/pom.xml": "<module>a</module>", "libs/a/pom.xml": "", "apart/pom.xml": ""})
	for dir, want := range map[string]string{"libs/a": ".", ".": ".", "apart": "apart"} {
		top, _, err := outermostPom(t.Context(), src, dir)
		require.NoError(t, err)
		require.Equal(t, want, top)
	}
}
