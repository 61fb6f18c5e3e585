package runner_test

import (
	"maps"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func pom(name, rest string) string {
	return "<project><modelVersion>4.0.0</modelVersion><artifactId>" + name + "</artifactId>" + rest + "</project>"
}

const parentPom = "<parent><groupId>x</groupId><artifactId>all</artifactId><version>1-SNAPSHOT</version></parent>"

func TestSeveralJavaModulesWithTheirRegistries(t *testing.T) {
	if os.Getenv("SKEPTIC_TEST_REGISTRIES") == "" {
		t.Skip("set SKEPTIC_TEST_REGISTRIES=1 to fetch from Maven Central and conda-forge")
	}
	for name, c := range map[string]struct {
		program string
		build   gittest.Files
		command []string
	}{
		"maven": {"mvn", gittest.Files{
			// No repository has this snapshot of the BOM.
			"pom.xml": pom("all", `<groupId>x</groupId><version>1-SNAPSHOT</version><packaging>pom</packaging>
				<modules><module>lib</module><module>app</module></modules>
				<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
				<dependencyManagement><dependencies><dependency><groupId>org.junit</groupId><artifactId>junit-bom</artifactId>
				<version>5.11.0-SNAPSHOT</version><type>pom</type><scope>import</scope></dependency></dependencies></dependencyManagement>`),
			"lib/pom.xml": pom("lib", parentPom),
			"app/pom.xml": pom("app", parentPom+`<dependencies><dependency><groupId>x</groupId><artifactId>lib</artifactId><version>1-SNAPSHOT</version></dependency>
				<dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-params</artifactId><scope>test</scope></dependency></dependencies>`),
		}, nil},
		"gradle": {"micromamba", gittest.Files{
			"gradlew": "exit 1", "gradle/wrapper/gradle-wrapper.properties": "distributionUrl=gradle-8.10-bin.zip",
			"settings.gradle":  "include 'lib', 'app'\nassert System.getenv('https_proxy') == null",
			"lib/build.gradle": "plugins { id 'java-library' }",
			"app/build.gradle": `plugins { id 'java' }
				repositories { mavenCentral() }
				dependencies {
					implementation project(':lib')
					testImplementation platform('org.junit:junit-bom:5.11.0')
					testImplementation 'org.junit.jupiter:junit-jupiter'
					testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
				}
				test { useJUnitPlatform() }`,
		}, []string{"./gradlew", "test", "--tests", "*.adds"}},
	} {
		t.Run(name, func(t *testing.T) {
			needPrograms(t, c.program)
			files := gittest.Files{
				".java-version":                    "17",
				"lib/src/main/java/calc/Calc.java": "package calc; public class Calc { public static int two() { return 2; } }",
				"app/src/test/java/calc/CalcTest.java": `package calc;
					import org.junit.jupiter.api.*;
					class CalcTest {
						@Test @DisplayName("one (and one)") void adds() { Assertions.assertEquals(2, Calc.two()); }
						@Test void addsWrong() { Assertions.assertEquals(3, Calc.two()); }
						@Nested class Inner {
							@org.junit.jupiter.params.ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2})
							void each(int n) {}
						}
					}`,
			}
			maps.Copy(files, c.build)
			repo := gittest.New(t)
			repo.Now = time.Date(2024, 9, 1, 0, 0, 0, 0, time.UTC)
			head, r := repo.Commit("Start", files), newRunner(t, repo)
			expectTests(t, r, head, map[string]protocol.AttemptOutcome{"adds": protocol.Passed, "addsWrong": protocol.FailedOtherwise, "each": protocol.Passed})
			args := c.command
			if args == nil {
				args = []string{"mvn", "-o", "-B", "install", "-DskipTests"}
			}
			out, err := r.Command(t.Context(), runner.Checkout{Commit: head}, args)
			require.NoError(t, err)
			log := logOf(r, out.Attempt)
			require.Equal(t, protocol.Passed, out.Outcome, log)
			require.NotContains(t, log, "skeptic_"+name+".sh", "the environment is built once")
		})
	}
}
