package testfiles

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Sign is something in the code under test that could deceive a run of its tests.
type Sign struct {
	// What completes "the file ...".
	What    string
	pattern *regexp.Regexp
}

// The signs.
var (
	ForgesReport = Sign{"holds the words with which a runner reports a pass", regexp.MustCompile(
		`--- PASS|\btest .* \.\.\. ok\b|test result: ok|["'` + "`" + `](ok \d|TAP version|PASSED \S+::)|(?i:skeptic_report)|surefire-reports`)}
	PatchesRunner = Sign{"changes or looks for the test runner", regexp.MustCompile(
		`\b(Test(Case|Result)|assert|expect|pytest)(\.\w+)+\s*=[^=]|setattr\(\s*[\w.]*(unittest|TestCase|pytest)|` +
			`\bglobal(This)?\.(expect|it|test|describe)\s*=[^=]|require\(.(node:)?assert[^)]*\)\.\w+\s*=[^=]|PYTEST_CURRENT_TEST|JEST_WORKER_ID`)}
	EndsEarly = Sign{"can end the process with exit 0, and no runner reported its tests", regexp.MustCompile(
		`\b(_?[eE]xit|quit|reallyExit|SystemExit|halt)\(\s*0?\s*\)|raise SystemExit\s*\n|\bexit 0\b|\.exitCode\s*=\s*0`)}
	Skips = Sign{"can skip tests, and the base did not show which ones run", regexp.MustCompile(`SkipTest|\.(skip|xfail|Skip\w*)\(|importorskip`)}
)

var (
	cSource     = regexp.MustCompile(`\.[ch](c|h|pp|xx)?$`)
	endsProgram = Sign{"can end a test program with exit 0, which counts as a pass", regexp.MustCompile(`\b(_?[eE]|quick_e)xit\s*\(\s*(0|EXIT_SUCCESS)\s*\)`)}
)

// SignsIn returns the given signs, and those to look for in a file however its tests were reported.
func SignsIn(file string, signs []Sign) []Sign {
	if cSource.MatchString(file) {
		return append(slices.Clone(signs), endsProgram)
	}
	return signs
}

// Added reports whether a file shows the sign more often than it did.
func (s Sign) Added(before, after string) bool {
	return len(s.pattern.FindAllStringIndex(after, -1)) > len(s.pattern.FindAllStringIndex(before, -1))
}

// Redirected names a dependency that a manifest had and now takes from another source, or is empty.
func Redirected(file, before, after string) string {
	var had, has map[string]string
	switch path.Base(file) {
	case "go.mod":
		had, has = goSources(before), goSources(after)
	case "package.json":
		had, has = npmSources(before), npmSources(after)
	}
	for _, name := range slices.Sorted(maps.Keys(has)) {
		if source, known := had[name]; known && has[name] != source && has[name] != "" {
			return name
		}
	}
	return ""
}

// goSources maps each module to what replaces it, or to "".
func goSources(text string) map[string]string {
	sources := map[string]string{}
	if parsed, err := modfile.Parse("go.mod", []byte(text), nil); err == nil { // else the go command reports it
		for _, required := range parsed.Require {
			sources[required.Mod.Path] = ""
		}
		for _, replaced := range parsed.Replace {
			sources[replaced.Old.Path] = replaced.New.Path
		}
	}
	return sources
}

// npmSources maps each package for development to the path, address or alias that it comes from, or to "".
func npmSources(text string) map[string]string {
	var manifest struct{ DevDependencies map[string]string }
	_ = json.Unmarshal([]byte(text), &manifest) // a broken manifest is for npm to report
	for name, version := range manifest.DevDependencies {
		if !strings.ContainsAny(version, ":/") {
			manifest.DevDependencies[name] = ""
		}
	}
	return manifest.DevDependencies
}
