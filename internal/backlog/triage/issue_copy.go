package triage

import (
	"fmt"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Thread returns a digest of what people have said on an issue, and of whether they
// reopened it. Decisions store it, so it must stay the same from release to release.
func Thread(issue verdict.Issue) string {
	issue = intake.Judged(issue)
	said := fmt.Appendf(nil, "%t %q %q", issue.StateReason == "reopened", issue.Title, strings.TrimSpace(issue.Body))
	for _, c := range issue.Comments {
		said = fmt.Appendf(said, " %q", strings.TrimSpace(c.Body))
	}
	return store.Hash(said)[:16]
}

// issueCopy is an issue as it was read at one time.
type issueCopy struct {
	listed verdict.Swept
	thread string
	// othersLabels and closedByOthers leave out what skeptic did.
	othersLabels   []string
	closedByOthers bool
	at             time.Time
	// key and line say where in the store its text is.
	key  string
	line tracker.Line
}

func copyOf(issue verdict.Issue, at time.Time, key string, line tracker.Line) issueCopy {
	judged := intake.Judged(issue)
	return issueCopy{sweep.Listed(issue), Thread(issue), judged.Labels, judged.State == "closed", at, key, line}
}
