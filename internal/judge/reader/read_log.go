package reader

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// ReadLog is what a model's tools really showed it. Code keeps it, so a model
// cannot claim to have read something.
type ReadLog struct {
	spans   []span
	looks   []lookup
	commits []string
	issues  []int
}

// span is a range of lines. Its source is a commit, or the hash of something
// that the store keeps.
type span struct {
	source, path string
	first, last  int
}

// lookup is a search for text, or with no text a look for path itself.
type lookup struct{ commit, path, text string }

// Saw records that the lines first..last of path in source were shown.
func (t *ReadLog) Saw(source, path string, first, last int) {
	if first <= last {
		t.spans = append(t.spans, span{source, path, first, last})
	}
}

func (t *ReadLog) looked(commit, path, text string) {
	t.looks = append(t.looks, lookup{commit, path, text})
}

// sawPatch records a commit, and the lines of it that its hunks show.
func (t *ReadLog) sawPatch(commit, patch string) {
	if patch != "" {
		t.commits = append(t.commits, commit)
	}
	path, next := "", 0
	for line := range strings.Lines(patch) {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			path, next = "", 0
		case next == 0 && strings.HasPrefix(line, "+++ b/"):
			path = strings.TrimRight(line[len("+++ b/"):], "\t\n")
		case strings.HasPrefix(line, "@@ "):
			_, added, _ := strings.Cut(line, " +")
			next, _ = strconv.Atoi(added[:max(strings.IndexAny(added, ", "), 0)]) // 0 records nothing
		case next > 0 && (line[0] == ' ' || line[0] == '+'):
			t.Saw(commit, path, next, next)
			next++
		}
	}
}

// Reopened reports whether the model was shown the place that e cites: any of
// its lines up to lastLine, or any line of the file if it names none.
func (t *ReadLog) Reopened(e verdict.Evidence, lastLine int) bool {
	shows := func(source string) bool {
		return slices.ContainsFunc(t.spans, func(s span) bool {
			return s.source == source && s.path == e.Path && (e.Line == 0 || s.first <= max(e.Line, lastLine) && e.Line <= s.last)
		})
	}
	switch e.Type {
	case verdict.EvidenceQuote, verdict.EvidenceExists:
		return shows(e.Commit)
	case verdict.EvidenceFile, verdict.EvidenceRun:
		return shows(e.SHA256)
	case verdict.EvidenceCommit:
		return slices.Contains(t.commits, e.Commit)
	case verdict.EvidenceIssue:
		return slices.Contains(t.issues, e.Issue)
	case verdict.EvidenceAbsent:
		return slices.ContainsFunc(t.looks, func(l lookup) bool { return l.covers(e) })
	}
	return false
}

// covers reports whether the look would have found what e says is absent.
func (l lookup) covers(e verdict.Evidence) bool {
	within := l.path == "" || l.path == e.Path || strings.HasPrefix(e.Path, l.path+"/")
	if l.commit != e.Commit || !within {
		return false
	}
	if l.text == "" {
		return e.Quote == "" || e.Path != "" && l.path == e.Path
	}
	return e.Quote != "" && (strings.Contains(e.Quote, l.text) || strings.Contains(l.text, e.Quote))
}
