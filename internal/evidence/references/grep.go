package references

import (
	"bytes"
	"context"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/definition"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// These are kept by blob, so they serve every commit and clone. sketching lets one search
// at a time make sketches, since a sweep's searches mostly lack the same ones.
var (
	sketches     = memo.Cache[sketch]{Limit: 24 << 20}
	definedLists = memo.Cache[[]definition.Definition]{Limit: 4 << 20}
	sketching    = make(chan struct{}, 1)
)

// sought is one needle of a matcher.
type sought struct {
	*matcher
	needle []byte
	grams  []gram
}

// grep gives the matchers the lines that hold their texts, from the product's code
// among entries. It passes over the files that a partial clone lacks.
func grep(ctx context.Context, repo *gitrepo.Repo, entries []gitrepo.Entry, matchers []*matcher) error {
	var all []sought
	for _, m := range matchers {
		for _, needle := range m.needles {
			all = append(all, sought{m, []byte(needle), gramsOf(needle, m.symbol)})
		}
	}
	if len(all) == 0 {
		return nil
	}
	entries = subset.Of(entries, func(e gitrepo.Entry) bool { return e.Regular() && history.ProductCode(e.Path) })
	known, err := sketchAll(ctx, repo, entries)
	if err != nil && !gitrepo.Unreadable(err) {
		return err
	}
	var here []sought
	for _, entry := range entries {
		here = here[:0]
		for _, s := range all {
			unbeatable := s.symbol && s.best.score == definedThere
			if file := known[entry.ID]; file != nil && !unbeatable && file.mayHold(s.grams) {
				here = append(here, s)
			}
		}
		if len(here) == 0 {
			continue
		}
		err := repo.Blobs(ctx, []string{entry.ID}, gitrepo.MaxFileBytes, func(_ string, data []byte) error {
			content := textfile.Decode(data)
			definedAt := definitionsAmong(func() []definition.Definition { return definitionsOf(entry.ID, content) })
			for _, s := range here {
				s.rate(linesWith(entry.Path, content, s.needle), definedAt)
			}
			return nil
		})
		if err != nil && !gitrepo.Unreadable(err) {
			return err
		}
	}
	return nil
}

// sketchAll returns the sketch of each entry that can be read, by its blob.
func sketchAll(ctx context.Context, repo *gitrepo.Repo, entries []gitrepo.Entry) (map[string]sketch, error) {
	known := make(map[string]sketch, len(entries))
	lacking := func() (ids []string) {
		for _, e := range entries {
			if known[e.ID] != nil {
				continue
			}
			if known[e.ID], _ = sketches.Get(e.ID); known[e.ID] == nil {
				ids = append(ids, e.ID)
			}
		}
		return ids
	}
	if len(lacking()) == 0 {
		return known, nil
	}
	select {
	case sketching <- struct{}{}:
		defer func() { <-sketching }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return known, repo.Blobs(ctx, lacking(), gitrepo.MaxFileBytes, func(id string, data []byte) error {
		known[id] = newSketch(textfile.Decode(data))
		sketches.Add(strings.Clone(id), known[id], 8*len(known[id]))
		return nil
	})
}

func definitionsOf(blob string, content []byte) []definition.Definition {
	list, ok := definedLists.Get(blob)
	if !ok {
		list = definition.All(gitrepo.Lines(content))
		for i, d := range list { // so that the list does not keep the whole file
			list[i].Name, list[i].Owner = strings.Clone(d.Name), strings.Clone(d.Owner)
		}
		definedLists.Add(strings.Clone(blob), list, 80*cap(list))
	}
	return list
}

// linesWith returns the first [maxHitsInFile] lines that hold needle.
func linesWith(name string, content, needle []byte) (lines []gitrepo.Match) {
	for number := 1; len(lines) < maxHitsInFile; number++ {
		at := bytes.Index(content, needle)
		if at < 0 {
			break
		}
		number += bytes.Count(content[:at], []byte("\n"))
		var line []byte
		line, content, _ = bytes.Cut(content[bytes.LastIndexByte(content[:at], '\n')+1:], []byte("\n"))
		lines = append(lines, gitrepo.Match{Path: name, Line: number, Text: string(bytes.TrimSuffix(line, []byte("\r")))})
	}
	return lines
}
