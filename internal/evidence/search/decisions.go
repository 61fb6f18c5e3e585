package search

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/harness"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// Passage is a few lines that may record a decision.
type Passage struct {
	// Path and Line say where Text starts, at the view's commit.
	Path string
	Line int
	// Commit is set instead when Text is from a revert's message.
	Commit string
	// Text is as its source has it, with LF line ends; the last line may be cut.
	Text string
}

const (
	maxPassages = 8
	// filesRead is how many of the best files of each kind are opened.
	filesRead = 8
	// maxReverts bounds the reverts that are searched, the newest first.
	maxReverts = 2000
)

// fileKind is a kind of file in which a decision may be written down.
type fileKind struct {
	holds func(file) bool
	// spans lists the runs of lines that are worth scoring.
	spans func(lines []string) []span
	// floor is the least share of the topic that a passage must cover.
	floor float64
	// whole scores a file by all of its text too, which suits a file about one decision.
	whole bool
	limit int
}

var (
	recordFolder = regexp.MustCompile(`(?i)(^|/)\.?(adrs?|madr|rfcs?|([a-z]+[-_])*decisions?([-_]?(records?|logs?))?)/`)
	recordName   = regexp.MustCompile(`(?i)^(adr[-_]?\d|(design[-_])?decisions?\.)`)
)

func isRecord(f file, globs []string) bool {
	return f.role == roleDoc && (recordFolder.MatchString(f.path) || recordName.MatchString(path.Base(f.path))) ||
		glob.List(globs).Match(f.path)
}

// fileKinds returns the kinds, the most authoritative first.
func fileKinds(globs, rules []string) []fileKind {
	of := func(r role) func(file) bool {
		return func(f file) bool { return f.role == r && !isRecord(f, globs) && !slices.Contains(rules, f.path) }
	}
	return []fileKind{
		{holds: func(f file) bool { return isRecord(f, globs) }, spans: paragraphs, floor: 0.25, whole: true, limit: 3},
		{holds: func(f file) bool { return slices.Contains(rules, f.path) && !isRecord(f, globs) }, spans: paragraphs, floor: 0.25, limit: 2},
		{holds: of(roleDoc), spans: paragraphs, floor: 0.35, limit: 2},
		{holds: of(roleSource), spans: comments, floor: 0.35, limit: 2},
		{holds: of(roleTest), spans: comments, floor: 0.35, limit: 1},
	}
}

// Decisions returns at most eight passages that may record the reported behaviour as
// intended. Decision records come first, led by those that name a hook or a skill of the
// report. Then come the rules for agents, docs, code comments, tests and the messages of
// reverts among the commit's ancestors. globs match more files to treat as decision
// records. A weak match is left out, so an empty list proves nothing.
func (x *Index) Decisions(ctx context.Context, view *gitrepo.View, report intake.Report, globs []string) ([]Passage, error) {
	s, err := x.snapshot(ctx, view)
	if err != nil {
		return nil, err
	}
	topic := newTopic(report, s.contents)
	matches := newScan(topic.words, s.contents).matches()
	rules, err := harness.Of(view).Rules(ctx)
	if err != nil {
		return nil, err
	}
	parts, err := harness.Of(view).Named(ctx, report.Statements())
	if err != nil {
		return nil, err
	}
	named, err := namedRecords(ctx, view.Repo, subset.Of(s.files, func(f file) bool { return len(parts) > 0 && isRecord(f, globs) }), parts, topic)
	if err != nil {
		return nil, fmt.Errorf("reading decisions at %.7s: %w", view.Head.Hash, err)
	}
	passages := append([]Passage{}, named...)
	for _, kind := range fileKinds(globs, rules) {
		var found []int
		for i, f := range s.files {
			if matches[i].best > 0 && kind.holds(f) {
				found = append(found, i)
			}
		}
		var files []file
		for _, i := range top(found, filesRead, func(i, j int) int { return cmp.Compare(matches[j].best, matches[i].best) }) {
			files = append(files, s.files[i])
		}
		best, err := kind.read(ctx, view.Repo, files, topic)
		if err != nil {
			return nil, fmt.Errorf("reading decisions at %.7s: %w", view.Head.Hash, err)
		}
		passages = append(passages, subset.Of(best, func(p Passage) bool { return !slices.Contains(named, p) })...)
	}
	reverts, err := x.revertPassages(ctx, view, topic)
	if err != nil {
		return nil, fmt.Errorf("reading reverts before %.7s: %w", view.Head.Hash, err)
	}
	return append(passages[:min(len(passages), maxPassages-len(reverts))], reverts...), nil
}

type scoredPassage struct {
	Passage
	score float64
}

// strongest returns the best passages among those that reach floor.
func strongest(found []scoredPassage, floor float64, limit int) []Passage {
	var passages []Passage
	for _, p := range top(found, limit, func(a, b scoredPassage) int { return cmp.Compare(b.score, a.score) }) {
		if p.score >= floor {
			passages = append(passages, p.Passage)
		}
	}
	return passages
}

// read returns the best passages of files, at most one from each.
func (k fileKind) read(ctx context.Context, repo *gitrepo.Repo, files []file, topic topic) ([]Passage, error) {
	ids, paths := []string{}, map[string]string{}
	for _, f := range files {
		if paths[f.blob] == "" {
			ids, paths[f.blob] = append(ids, f.blob), f.path
		}
	}
	var found []scoredPassage
	err := repo.Blobs(ctx, ids, maxBlobBytes, func(id string, data []byte) error {
		lines := gitrepo.Lines(data)
		best := topic.bestPassage(lines, k.spans(lines))
		if best.Text == "" {
			return nil
		}
		if best.Path = paths[id]; k.whole {
			best.score = (best.score + topic.share(best.Path+"\n"+string(data))) / 2
		}
		found = append(found, best)
		return nil
	})
	return strongest(found, k.floor, k.limit), err
}

func (x *Index) revertPassages(ctx context.Context, view *gitrepo.View, topic topic) ([]Passage, error) {
	reverts, err := x.reverts.Get(keyOf(view), func() ([]gitrepo.Commit, error) {
		query := gitrepo.LogQuery{From: []string{view.Head.Hash}, Message: []string{"revert"}, Max: maxReverts}
		commits, err := view.Repo.Log(ctx, query)
		return slices.DeleteFunc(commits, func(c gitrepo.Commit) bool { return !isRevert(c) }), err
	})
	var found []scoredPassage
	for _, commit := range reverts {
		text := excerpt(strings.Split(commit.Message, "\n"))
		found = append(found, scoredPassage{Passage{Commit: commit.Hash, Text: text}, topic.share(text)})
	}
	return strongest(found, 0.25, 2), err
}

func isRevert(c gitrepo.Commit) bool {
	return strings.Contains(strings.ToLower(c.Subject()), "revert") || strings.Contains(c.Message, "This reverts commit")
}
