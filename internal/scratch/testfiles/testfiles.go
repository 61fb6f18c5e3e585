// Package testfiles tells a tree's tests from the code that they test. Here "tests"
// includes the data that they expect and the settings of their runners. It goes by the
// conventions of each language, so it can miss some. A run's report of its tests then
// shows what a missed file changed.
//
// Start at [IsTest]. mixed.go handles files that hold both code and tests, commands.go
// reads what a command starts, and signs.go finds code that could deceive a run.
package testfiles

import (
	"path"
	"regexp"
	"strings"
)

var (
	source = regexp.MustCompile(`\.(go|pyx?|[cm]?[jt]sx?|vue|svelte|rs|java|kts?|scala|groovy|[ch](c|h|pp|xx)?|mm?|cs|fs|swift|rb|php|p[lm]|lua|[rR]|jl|dart|exs?|erl|hs|ml|clj|zig|nim|(ba|z)?sh|ps1)$`)

	testFolder = regexp.MustCompile(`(?i)(^|/)(tests?|__\w*(tests|mocks|fixtures|snapshots)__|test[_-]?(data|utils?|helpers?|support|fixtures)|e2e)/`)
	testSource = regexp.MustCompile(`^(test[_-].*|tests?|run[_-]?tests?|cases|expected|golden|.*[._-]tests?(-d)?|spec_helper|.*[a-z0-9](Tests?|IT))\.\w+$|([._-]s|[a-z]S)pec\.(rb|lua|scala|[cm]?[jt]sx?)$`)
	// dataFolder matches folders of test data. Programs use these names for their own
	// code too, so source files in them do not count.
	dataFolder = regexp.MustCompile(`(?i)(^|/)(fixtures?|snapshots?|goldens?|expected|baselines?|cassettes)/`)
	testData   = regexp.MustCompile(`(?i)\.(snap|ambr|bats|t|feature)$|(^|[._-])(golden|expected|want|approved|fixtures?)([._-]|$)`)

	runnerSettings = regexp.MustCompile(`(^|/)(` + strings.Join([]string{
		`conftest\.py`, `\.?pytest\.(ini|toml)`, `\.coveragerc`, `(site|user)customize\.py`, `\.rspec`, `phpunit\.xml(\.dist)?`, `nextest\.toml`,
		`(jest|vitest|ava|karma|playwright)\.(conf|config|setup|workspace)\b[^/]*`, `setupTests\.\w+`, `\.(mocha|tap|nyc|c8)rc[^/]*`, `go\.work`,
	}, "|") + `)$|^(src/)?(_?pytest|unittest|doctest)(\.py$|/)`)
	toolSettings = regexp.MustCompile(`(^|/)(` + strings.Join([]string{
		`(GNUm|M|m)akefile`, `[^/]+\.(mk|cmake|gradle(\.kts)?)`, `CMakeLists\.txt`, `Makefile\.(am|in)`, `configure\.(ac|in)`,
		`[Jj]ustfile`, `Taskfile\.ya?ml`, `Rakefile`, `tox\.(ini|toml)`, `noxfile\.py`,
		`\.npmrc`, `node_modules/.*`, `\.cargo/config(\.toml)?`, `\.mvn/.*`,
		`\.(` + linters + `)[^/]*`, `(` + linters + `)(rc|\.config\.\w+|\.(toml|ini|jsonc?))`,
	}, "|") + `)$`)
)

const linters = `eslint|prettier|biome|stylelint|golangci|ruff|flake8|pylint|mypy|pyright|clippy|rustfmt|markdownlint|yamllint|shellcheck`

// IsSource reports whether a file is written in a programming language.
func IsSource(file string) bool { return source.MatchString(file) }

// IsTest reports whether a file is a test, a test's helper, or data that tests expect.
func IsTest(file string) bool {
	switch name := path.Base(file); {
	case testFolder.MatchString(file):
		return true
	case IsSource(file):
		return testSource.MatchString(name)
	default:
		return dataFolder.MatchString(file) || testData.MatchString(name)
	}
}

// IsRunnerSettings reports whether a file tells a test runner what to run, or can stand in for one.
func IsRunnerSettings(file string) bool { return runnerSettings.MatchString(file) }

// IsToolSettings reports whether a file tells a build tool what a target runs, or a linter what to accept.
func IsToolSettings(file string) bool { return toolSettings.MatchString(file) }

var document = regexp.MustCompile(`(?i)^(readme|changelog|changes|history|license|version|dockerfile)[^/]*$|(^|/)\.[^/]*$|\n`)

// MayBeFixture reports whether a file could be data for tests, although its name does
// not say so.
func MayBeFixture(file string) bool {
	return !IsSource(file) && !IsTest(file) && !IsManifest(file) && !document.MatchString(file)
}

// Mention returns a POSIX pattern for where code names a file or a folder.
func Mention(name string) string {
	if path.Ext(name) == "" { // it may be an ordinary word
		return "(^|[^[])[\"'`/]" + regexp.QuoteMeta(name) + "[\"'`/]|[ =]" + regexp.QuoteMeta(name) + "/"
	}
	return `(^|[^[:alnum:]_.-])` + regexp.QuoteMeta(name) + `($|[^[:alnum:]_-])`
}

// IsSuite reports whether suite stands for file. A runner names a suite by a path or
// by a dotted name.
func IsSuite(suite, file string) bool {
	return suite == file || suite != "" && IsSource(file) && path.Ext(file) != ".go" &&
		strings.HasSuffix("/"+strings.TrimSuffix(file, path.Ext(file)), "/"+strings.ReplaceAll(suite, ".", "/"))
}

var comment = regexp.MustCompile(`^\s*(#|//|/?\*)`)

// IsComment reports whether a line of source is a comment.
func IsComment(line string) bool { return comment.MatchString(line) }
