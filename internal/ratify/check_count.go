package ratify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/glob"
	"github.com/skeptic/skeptic/internal/reader"
	"github.com/skeptic/skeptic/internal/verdict"
)

// maxSamples is how many of the things counted are cited.
const maxSamples = 3

func bounds(c verdict.Count) (least, most int) {
	return *cmp.Or(c.Equals, c.Min, new(0)), *cmp.Or(c.Equals, c.Max, new(math.MaxInt))
}

func (c Checker) count(ctx context.Context, count verdict.Count) (verdict.CriterionResult, error) {
	var files []gitrepo.Entry
	var samples []verdict.Evidence
	for _, entry := range c.Work.View.Tree.Entries {
		if (glob.List{count.Files}).Match(entry.Path) && (count.Lines == "" || entry.Regular()) {
			files = append(files, entry)
			samples = append(samples, verdict.Evidence{Type: verdict.EvidenceQuote, Commit: c.Work.View.Head.Hash, Path: entry.Path})
		}
	}
	n, what := len(files), "files that match "+count.Files
	if count.Lines != "" {
		if len(files) == 0 {
			return found(verdict.Inconclusive, "no file matches %s, so there are no lines to count", count.Files), nil
		}
		var err error
		if n, samples, err = c.countLines(ctx, files, regexp.MustCompile(count.Lines)); err != nil {
			return verdict.CriterionResult{}, err
		}
		what = fmt.Sprintf("lines that match %q in %s", count.Lines, count.Files)
	}
	result := found(verdict.Pass, "%s: %d", what, n)
	switch least, most := bounds(count); {
	case n < least:
		result = found(verdict.Fail, "%s: %d, fewer than %d", what, n, least)
	case n > most:
		result = found(verdict.Fail, "%s: %d, more than %d", what, n, most)
	}
	return citing(result, samples[:min(len(samples), maxSamples)]...), nil
}

func (c Checker) countLines(ctx context.Context, files []gitrepo.Entry, pattern *regexp.Regexp) (n int, samples []verdict.Evidence, err error) {
	err = c.eachFile(ctx, files, func(path string, content []byte) {
		for i, line := range gitrepo.Lines(reader.AsText(content)) {
			if !pattern.MatchString(line) {
				continue
			}
			if n++; n <= maxSamples {
				samples = append(samples, verdict.Evidence{
					Type: verdict.EvidenceQuote, Commit: c.Work.View.Head.Hash, Path: path, Line: i + 1, Quote: verdict.Clip(line, 200),
				})
			}
		}
	})
	return n, samples, err
}

// eachFile reads files in order. One that cannot be read is an error, since what
// it holds might decide the check.
func (c Checker) eachFile(ctx context.Context, files []gitrepo.Entry, visit func(path string, content []byte)) error {
	ids := make([]string, len(files))
	for i, file := range files {
		ids[i] = file.ID
	}
	next := 0
	err := c.Work.Repo.Blobs(ctx, ids, gitrepo.MaxFileBytes, func(id string, content []byte) error {
		if id != ids[next] {
			return &gitrepo.UnreadableError{Path: files[next].Path}
		}
		visit(files[next].Path, content)
		next++
		return nil
	})
	if err == nil && next < len(files) {
		return &gitrepo.UnreadableError{Path: files[next].Path}
	}
	return err
}
