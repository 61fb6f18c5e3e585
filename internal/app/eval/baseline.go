package eval

import (
	"context"
	"regexp"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

const (
	maxSourceBytes = 1 << 20
	blobsKept      = 10_000
)

var (
	sourceFile = regexp.MustCompile(`\.(go|py|[cm]?[jt]sx?|rs|java|kt|scala|[ch](pp)?|cc|cs|swift|rb|php|lua|dart|exs?|erl|hs|zig|sh)$`)
	testFile   = regexp.MustCompile(`(^|/)(tests?|__tests__|spec|testdata)/|(^|/)test_|[._](test|spec)\.|Tests?\.`)
)

// searchable reports whether the baseline would search a file of that name.
func searchable(path string) bool { return sourceFile.MatchString(path) && !testFile.MatchString(path) }

// Baseline searches with plain BM25, the issue's title and body being the query.
// It is safe for concurrent use.
type Baseline struct {
	blobs *lru.Cache[string, bag]
}

// NewBaseline returns a baseline that has read no file yet.
func NewBaseline() *Baseline {
	blobs, _ := lru.New[string, bag](blobsKept) // only a size below 1 fails
	return &Baseline{blobs}
}

// Ranking is what one search found, best first.
type Ranking struct {
	Files  []string
	Issues []int
}

// Rank searches the older issues of a case and, if its label names one of them,
// the source files of its commit that are not tests.
func (l *Baseline) Rank(ctx context.Context, repo *gitrepo.Repo, c Case) (found Ranking, err error) {
	text := func(issue verdict.Issue) bag { return newBag(issue.Title + "\n" + issue.Body) }
	query := text(c.Input.Issue)
	var numbers []int
	var issues []bag
	for _, other := range c.Input.Others {
		numbers, issues = append(numbers, other.Number), append(issues, text(other))
	}
	found.Issues = bm25(query, numbers, issues)
	if len(c.Truth.scoredFiles()) > 0 {
		found.Files, err = l.files(ctx, repo, c.Input.At, query)
	}
	return found, err
}

func (l *Baseline) files(ctx context.Context, repo *gitrepo.Repo, commit string, query bag) ([]string, error) {
	tree, err := repo.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	var paths, ids, unread []string
	read := map[string]bag{}
	for _, entry := range tree.Entries {
		if !entry.Regular() || !searchable(entry.Path) {
			continue
		}
		paths, ids = append(paths, entry.Path), append(ids, entry.ID)
		var kept bool
		if read[entry.ID], kept = l.blobs.Get(entry.ID); !kept {
			unread = append(unread, entry.ID)
		}
	}
	err = repo.Blobs(ctx, unread, maxSourceBytes, func(id string, data []byte) error {
		read[id] = newBag(string(data))
		l.blobs.Add(id, read[id])
		return nil
	})
	documents := make([]bag, len(ids))
	for i, id := range ids {
		documents[i] = read[id]
	}
	return bm25(query, paths, documents), err
}
