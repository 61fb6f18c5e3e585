package sweep

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

const (
	// sampleSize is how many earlier runs are enough for an estimate, and maxLookedAt is how
	// many are read to find them.
	sampleSize  = 200
	maxLookedAt = 5000
)

// Spent is what one earlier run took.
type Spent struct {
	Model  string
	Layers verdict.Layers
	// Skeptics is the part of All that the last panel used.
	All, Skeptics verdict.Usage
	// Took is 0 if it is not known.
	Took time.Duration
}

// Earlier returns a sample of what the stored runs of a repository took, whether a sweep
// started them or not. Slug starts the names of its lineages. The runs with that model and
// those layers are preferred, then those with that model, and then those with any other.
// A run with no model says nothing of one with a model, and the reverse.
func Earlier(ctx context.Context, s *store.Store, source verdict.Source, slug, model string, layers verdict.Layers) ([]Spent, error) {
	keys, err := s.Keys(ctx, storekey.Prefix(storekey.Lineage(slug+"-")))
	if err != nil {
		return nil, err
	}
	// A name ends in a digest, so this order favours no issue.
	digest := func(key string) string { return key[strings.LastIndex(key, "-"):] }
	slices.SortFunc(keys, func(a, b string) int { return cmp.Compare(digest(a), digest(b)) })
	var same, sameModel, other []Spent
	for keys := range slices.Chunk(keys[:min(len(keys), maxLookedAt)], sampleSize) {
		found := make([]*Spent, len(keys))
		if err := store.ForEach(ctx, len(keys), func(ctx context.Context, i int) (err error) {
			found[i], err = spentIn(ctx, s, source, keys[i])
			return err
		}); err != nil {
			return nil, err
		}
		for _, run := range found {
			switch {
			case run == nil:
			case run.Model == model && run.Layers == layers:
				same = append(same, *run)
			case run.Model == model:
				sameModel = append(sameModel, *run)
			case run.Model != "" && model != "":
				other = append(other, *run)
			}
		}
		if len(same) >= sampleSize {
			break
		}
	}
	for _, runs := range [][]Spent{same, sameModel} {
		if len(runs) > 0 {
			return runs, nil
		}
	}
	return other, nil
}

// spentIn reads the newest run of a lineage. It returns nil for one that is of another
// repository, is damaged, or did not do all its work.
func spentIn(ctx context.Context, s *store.Store, source verdict.Source, key string) (*Spent, error) {
	runs, err := store.Intact[lineage](ctx, s, key)
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	r, err := store.Intact[verdict.Record](ctx, s, storekey.Result(runs[0].Run))
	if err != nil || r.Run == "" || !r.Reusable() || storekey.RepoFolder(r.Host, r.Repo) != storekey.RepoFolder(source.Host, source.Repo) {
		return nil, err
	}
	return &Spent{Model: r.Model, Layers: r.Layers, All: r.Usage, Skeptics: r.Ratification.Usage, Took: runs[0].Took}, nil
}
