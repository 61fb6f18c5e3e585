package fixsearch

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// These patterns only ever weaken a lead.
var (
	openTask  = regexp.MustCompile(`(?m)^[\s>]*(?:[-*+]|\d+[.)]) +\[ \]`)
	onlyAPart = regexp.MustCompile(`(?i)\b(partial(ly)? (fix|address|resol|implement|clos|solv)\w*|partly|in part|(part|half|some) of|part \d|towards?|` +
		`(one|first|second|another) (item|step|part|half)|work ?around)\b|\(partial|(\bnot|n't) (\w+ )?(fix|close|resolve)\b`)
	seenAgain = regexp.MustCompile(`(?i)\b(still|again|persists?|same (here|issue|problem|error)|not (fixed|resolved))\b`)
)

// caveat says why a candidate cannot be the fix, or returns "". Asking takes a search of
// the history. So a faint candidate is not asked about, and the commits that a merge
// brought only if it is likely.
func (q Query) caveat(ctx context.Context, c candidate) (string, error) {
	if c.score < WorthReading {
		return "", nil
	}
	commits := []gitrepo.Commit{c.shown()}
	if c.score > unsure {
		commits = c.all()
	}
	for _, commit := range commits {
		if caveat, err := history.Caveat(ctx, q.View, commit, q.Baseline); caveat != "" || err != nil {
			return caveat, err
		}
	}
	return "", nil
}

// doubt says why a likely candidate may not be the whole fix, in words that follow "but".
// It returns "" if nothing speaks against it, or if it is not likely anyway.
func (q Query) doubt(c candidate) string {
	parts, closes := q.Report.Parts, q.closes(c.shown())
	switch {
	case c.score < unsure:
		return ""
	case q.Report.StateReason == "reopened":
		return "the issue was reopened"
	case q.Baseline.Newer:
		return "the thread reports a version newer than the checked commit"
	case len(parts) > 0 && slices.ContainsFunc(parts[1:], func(p intake.Part) bool { return p.CreatedAt.After(c.Time) && reportsAgain(p) }):
		return "the thread still reports it afterwards"
	case len(parts) > 0 && openTask.MatchString(parts[0].Text):
		return "the issue has open tasks"
	case onlyAPart.MatchString(c.message()):
		return "it may do only a part"
	case !closes && strings.HasPrefix(strings.ToLower(title(c.shown())), "revert"):
		return "it is a revert"
	case !closes && q.Baseline.Commit == "":
		return "the reporter may already have had it"
	}
	return ""
}

// reportsAgain reports whether a part says that the symptom lasts. A question does not.
func reportsAgain(p intake.Part) bool {
	return slices.ContainsFunc(p.Sentences, func(s string) bool { return seenAgain.MatchString(s) && !strings.HasSuffix(s, "?") })
}
