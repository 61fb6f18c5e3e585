package reader

import (
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// ReadLog records what a model's tools really showed it. Code keeps the log, so a
// model cannot claim to have read something.
type ReadLog struct {
	spans   []span
	lookups []lookup
	commits []string
	issues  []int
}

// span is a range of lines. Its source is a commit, or the hash of something
// that the store keeps.
type span struct {
	source, path string
	first, last  int
}

// lookup is a search for text under path. With no text, it asks whether path exists.
type lookup struct{ commit, path, text string }

// Saw records that the lines first..last of path in source were shown.
func (r *ReadLog) Saw(source, path string, first, last int) {
	if first <= last {
		r.spans = append(r.spans, span{source, path, first, last})
	}
}

func (r *ReadLog) looked(commit, path, text string) {
	r.lookups = append(r.lookups, lookup{commit, path, text})
}

// Reopened reports whether the model was shown the place that e cites. One line
// from e.Line to lastLine is enough. If e names no line, any line of the file is.
func (r *ReadLog) Reopened(e verdict.Evidence, lastLine int) bool {
	shows := func(source string) bool {
		return slices.ContainsFunc(r.spans, func(s span) bool {
			return s.source == source && s.path == e.Path && (e.Line == 0 || s.first <= max(e.Line, lastLine) && e.Line <= s.last)
		})
	}
	switch e.Type {
	case verdict.EvidenceQuote, verdict.EvidenceExists:
		return shows(e.Commit)
	case verdict.EvidenceFile, verdict.EvidenceRun:
		return shows(e.SHA256)
	case verdict.EvidenceCommit:
		return slices.Contains(r.commits, e.Commit)
	case verdict.EvidenceIssue:
		return slices.Contains(r.issues, e.Issue)
	case verdict.EvidenceAbsent:
		return slices.ContainsFunc(r.lookups, func(l lookup) bool { return l.covers(e) })
	}
	return false
}

// covers reports whether the lookup would have found what e says is absent.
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
