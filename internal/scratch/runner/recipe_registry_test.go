package runner_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// realProject has a dependency from a registry. Its test takes a statement,
// and a number in place of #N.
type realProject struct {
	files            gittest.Files
	path, name, test string
	pass, fail, exit string
}

func nodeProject(dev, header string) realProject {
	return realProject{
		files: gittest.Files{
			"package.json": `{"name":"calc","version":"1.0.0","dependencies":{"is-number":"7.0.0"},"devDependencies":{` + dev + `},
				"scripts":{"build":"node calc.js","preinstall":"exit 1"}}`,
			".npmrc":  "dry-run=true\n", // obeyed by the fetch, it would install nothing
			"calc.js": "exports.ok = require('is-number')(1)\n",
		},
		path: "calc#N.test.js", name: "is a number", test: header + "\nit('is a number', () => {\n%s\n})\n",
		pass: "if (!require('./calc.js').ok) throw 1", fail: "throw new Error('sum is wrong')", exit: "process.exit(0)",
	}
}

func mavenProject(artifact, header string) realProject {
	return realProject{
		files: gittest.Files{
			"pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>calc</artifactId><version>1</version>
				<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
				<dependencies><dependency>` + artifact + `<scope>test</scope></dependency></dependencies></project>`,
			"src/main/java/calc/Calc.java": "package calc; public class Calc { static int two() { return 2; } }",
		},
		path: "src/test/java/calc/Calc#NTest.java", name: "adds", test: "package calc;\npublic class Calc#NTest { @" + header + " public void adds() {\n%s\n} }",
		pass: "if (Calc.two() != 2) throw new Error();", fail: `throw new IllegalStateException("sum is wrong");`, exit: "System.exit(0);",
	}
}

func TestRecipesWithTheirRegistries(t *testing.T) {
	if os.Getenv("SKEPTIC_TEST_REGISTRIES") == "" {
		t.Skip("set SKEPTIC_TEST_REGISTRIES=1 to fetch from PyPI, npm, crates.io and Maven Central")
	}
	for name, p := range map[string]realProject{
		"python": {
			files: gittest.Files{
				"pyproject.toml":       "[project]\nname = 'calc'\nversion = '1'\ndependencies = ['six>=1.16']\n",
				"src/calc/__init__.py": "import six\nok = six.PY3\n",
			},
			path: "tests/test_calc#N.py", name: "test_ok", test: "import calc, os\ndef test_ok():\n    %s\n",
			pass: "assert calc.ok", fail: "assert not calc.ok, 'sum is wrong'", exit: "os._exit(0)",
		},
		"rust": {
			files: gittest.Files{
				"Cargo.toml": "[package]\nname = 'calc'\nversion = '1.0.0'\nedition = '2021'\n[dependencies]\nitoa = '1'\n",
				"src/lib.rs": "pub fn two() -> String { itoa::Buffer::new().format(2).into() }",
			},
			path: "tests/two#N.rs", name: "two", test: "#[test]\nfn two() {\n%s\n}",
			pass: `assert_eq!(calc::two(), "2");`, fail: `panic!("sum is wrong");`, exit: "std::process::exit(0);",
		},
		"node":   nodeProject("", "const {it} = require('node:test')"),
		"mocha":  nodeProject(`"mocha":"10"`, ""),
		"jest":   nodeProject(`"jest":"29"`, ""),
		"vitest": nodeProject(`"vitest":"2"`, "import {it} from 'vitest'"),
		"junit4": mavenProject("<groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>", "org.junit.Test"),
		"junit5": mavenProject("<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.14.5</version>", "org.junit.jupiter.api.Test"),
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			var names []string
			for i, statement := range []string{p.pass, p.fail, p.exit} {
				number := strings.NewReplacer("#N", strconv.Itoa(i))
				path := number.Replace(p.path)
				p.files[path] = fmt.Sprintf(number.Replace(p.test), statement)
				names = append(names, path+"::"+p.name)
			}
			head := repo.Commit("start", p.files)
			r := newRunner(t, repo)
			t.Run("tests", func(t *testing.T) {
				attempts, err := r.Tests(t.Context(), runner.Checkout{Commit: head}, names)
				require.NoError(t, err)
				log := logOf(r, attempts[2])
				require.Equal(t, protocol.Passed, attempts[0].Outcome, log)
				require.Equal(t, protocol.FailedOtherwise, attempts[1].Outcome, log)
				require.Contains(t, log, "sum is wrong")
				require.Contains(t, []protocol.AttemptOutcome{protocol.DidNotBuild, protocol.FailedOtherwise}, attempts[2].Outcome, log)
			})
			t.Run("build", func(t *testing.T) { expect(t, r, head, runner.Request{Kind: verdict.PlanBuild}, protocol.Passed) })
		})
	}
}
