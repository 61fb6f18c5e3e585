package search

import (
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/evidence/harness"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// maxNamedRecords bounds the passages that are found by a name alone.
const maxNamedRecords = 3

// namedRecords returns a passage from each decision record that names one of parts, however
// little else it shares with the report.
func namedRecords(ctx context.Context, repo *gitrepo.Repo, records []file, parts []harness.Part, topic topic) ([]Passage, error) {
	if len(parts) == 0 {
		return nil, nil
	}
	ids, paths := []string{}, map[string]string{}
	for _, f := range records {
		if paths[f.blob] == "" {
			ids, paths[f.blob] = append(ids, f.blob), f.path
		}
	}
	names := func(text string) bool {
		return slices.ContainsFunc(parts, func(p harness.Part) bool { return p.In(text) })
	}
	var found []scoredPassage
	err := repo.Blobs(ctx, ids, maxBlobBytes, func(id string, data []byte) error {
		lines := gitrepo.Lines(data)
		if i := slices.IndexFunc(lines, names); i >= 0 || names(paths[id]) {
			from := max(i-1, 0)
			found = append(found, scoredPassage{Passage{Path: paths[id], Line: from + 1, Text: excerpt(lines[from:])}, topic.share(string(data))})
		}
		return nil
	})
	return strongest(found, 0, maxNamedRecords), err
}
