package history

import (
	"context"

	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// LastWorking returns the commit of the newest visible release of repo in which
// the thread says that the symptom does not show, or "" with none. It is where a
// search for the commit that broke something starts.
func LastWorking(ctx context.Context, view *gitrepo.View, repo string, report intake.Report) (string, error) {
	r := resolver{view: view, project: NewProject(repo), report: report, releases: releases(view.Tags)}
	for _, version := range report.Versions {
		if version.Role == intake.Affected {
			continue
		}
		version.Role = intake.Affected // the resolver looks up no others
		if err := r.version(ctx, version); err != nil {
			return "", err
		}
	}
	var last versionMention
	for _, s := range r.seen {
		if s.tagged && (last.Commit == "" || s.number.compare(last.number) > 0) {
			last = s
		}
	}
	return last.Commit, nil
}
