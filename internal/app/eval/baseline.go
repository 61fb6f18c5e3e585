package eval

import (
	"cmp"
	"context"
	"hash/maphash"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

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

// baseline searches with plain BM25, the issue's title and body being the query.
// It is safe for concurrent use.
type baseline struct {
	blobs *lru.Cache[string, bag]
}

// newBaseline returns a baseline that has read no file yet.
func newBaseline() *baseline {
	blobs, _ := lru.New[string, bag](blobsKept) // only a size below 1 fails
	return &baseline{blobs}
}

// Ranking is what one search found, best first.
type Ranking struct {
	Files  []string
	Issues []int
}

// rank searches the older issues of a case and, if its label names one of them,
// the source files of its commit that are not tests.
func (l *baseline) rank(ctx context.Context, repo *gitrepo.Repo, c Case) (found Ranking, err error) {
	query := issueBag(c.Input.Issue)
	var numbers []int
	var issues []bag
	for _, other := range c.Input.Others {
		numbers, issues = append(numbers, other.Number), append(issues, issueBag(other))
	}
	found.Issues = bm25(query, numbers, issues)
	if len(c.Truth.scoredFiles()) > 0 {
		found.Files, err = l.files(ctx, repo, c.Input.At, query)
	}
	return found, err
}

func (l *baseline) files(ctx context.Context, repo *gitrepo.Repo, commit string, query bag) ([]string, error) {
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

// This BM25 is the textbook's, and shares nothing with package search: a yardstick
// must not move when the thing that it measures does.
const (
	k1 = 1.2
	b  = 0.75
)

var seed = maphash.MakeSeed()

// bag counts the words of a text: its runs of letters and digits, in lower case.
type bag struct {
	// words are hashes, sorted.
	words  []uint64
	counts []uint32
	length int
}

func newBag(text string) bag {
	var all []uint64
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		all = append(all, maphash.String(seed, word))
	}
	slices.Sort(all)
	g := bag{length: len(all)}
	for i, word := range all {
		if i == 0 || word != all[i-1] {
			g.words, g.counts = append(g.words, word), append(g.counts, 0)
		}
		g.counts[len(g.counts)-1]++
	}
	return g
}

func issueBag(issue verdict.Issue) bag { return newBag(issue.Title + "\n" + issue.Body) }

func (g bag) count(word uint64) float64 {
	if i, ok := slices.BinarySearch(g.words, word); ok {
		return float64(g.counts[i])
	}
	return 0
}

// bm25 returns the keys of the ten documents that best match the query, best first.
func bm25[K any](query bag, keys []K, documents []bag) []K {
	n, total := float64(len(documents)), 0.0
	for _, d := range documents {
		total += float64(d.length)
	}
	scores, counts := make([]float64, len(documents)), make([]float64, len(documents))
	for q, word := range query.words {
		with := 0.0
		for i, d := range documents {
			if counts[i] = d.count(word); counts[i] > 0 {
				with++
			}
		}
		weight := float64(query.counts[q]) * math.Log(1+(n-with+0.5)/(with+0.5))
		for i, count := range counts {
			if count > 0 {
				scores[i] += weight * count * (k1 + 1) / (count + k1*(1-b+b*float64(documents[i].length)*n/total))
			}
		}
	}
	var order []int
	for i, score := range scores {
		if score > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
	var best []K
	for _, i := range order[:min(len(order), 10)] {
		best = append(best, keys[i])
	}
	return best
}
