package history

import (
	"context"

	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// LastWorking returns the commit of the newest visible release that the thread says is
// free of the symptom, or "" if there is none. A search for the commit that broke
// something starts there.
func LastWorking(ctx context.Context, view *gitrepo.View, repo string, report intake.Report) (string, error) {
	r := resolver{view: view, project: NewProject(repo), report: report, releases: releases(view.Tags)}
	for _, version := range report.Versions {
		if version.Role == intake.Affected {
			continue
		}
		version.Role = intake.Affected // the resolver looks up no others
		if err := r.addVersion(ctx, version); err != nil {
			return "", err
		}
	}
	var last versionMention
	for _, s := range r.mentions {
		if s.tagged && (last.Commit == "" || s.number.compare(last.number) > 0) {
			last = s
		}
	}
	return last.Commit, nil
}
