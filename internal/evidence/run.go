package evidence

import (
	"context"
	"regexp"
	"strings"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/intake"
	"github.com/skeptic/skeptic/internal/verdict"
)

// CheckBisected is [CheckFix] for a commit that a bisection named. The runs on
// both sides of it take the place of a quote from a file that it changed.
func CheckBisected(ctx context.Context, view *gitrepo.View, baseline verdict.Baseline, rev string) (fix *verdict.Fix, whyNot string, err error) {
	const maxFiles = 8
	commit, err := view.Repo.Commit(ctx, rev)
	if err != nil || len(commit.Parents) == 0 {
		return nil, "nothing shows what " + verdict.Short(rev) + " changed", err
	}
	changes, err := view.Repo.Changes(ctx, commit.Parents[0], commit.Hash)
	if err != nil {
		return nil, "", err
	}
	// It is not known which file holds the fix, so one whose change stands will do.
	whyNot = describe(commit) + " changes no file"
	for _, change := range changes[:min(len(changes), maxFiles)] {
		changed := []verdict.Evidence{{Type: verdict.EvidenceQuote, Commit: commit.Hash, Path: change.Path}}
		if fix, whyNot, err = CheckFix(ctx, view, baseline, rev, changed); fix != nil || err != nil {
			break
		}
	}
	return fix, whyNot, err
}

var (
	aboutBuild = anyOf(`build\w*|compil\w+`)
	aboutTest  = anyOf(`test`)
	testName   = regexp.MustCompile(`\b[Tt]est[A-Z_]\w*(\.\w)?`)
)

// OnlyAboutRun reports whether all that the thread says is about one build or test
// that fails, given that test's name and the error, either of which may be empty.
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
	return plainly(report) && about.alone(report, true)
}
