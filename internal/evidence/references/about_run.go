package references

import (
	"regexp"
	"strings"

	"github.com/skeptic/skeptic/internal/evidence/intake"
)

var (
	aboutBuild = anyOf(`build\w*|compil\w+`)
	aboutTest  = anyOf(`test`)
	testName   = regexp.MustCompile(`\b[Tt]est[A-Z_]\w*(\.\w)?`)
)

// OnlyAboutRun reports whether the thread is about nothing but one build or test that
// fails. test is that test's name, and printed is the error. Either may be empty.
func OnlyAboutRun(report intake.Report, test, printed string) bool {
	about := topic{words: aboutBuild, texts: []string{test, printed}}
	if test != "" {
		about.words = aboutTest
	}
	for _, m := range testName.FindAllStringSubmatch(report.Text(), -1) {
		if isFile := m[1] != ""; !isFile && m[0] != test && !strings.Contains(printed, m[0]) {
			return false
		}
	}
	return isPlainComplaint(report) && about.alone(report, true)
}
