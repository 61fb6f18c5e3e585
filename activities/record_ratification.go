package activities

import (
	"context"

	"github.com/skeptic/skeptic/internal/store"
	"github.com/skeptic/skeptic/internal/verdict"
)

// RecordRatification stores the judgement of a result, and returns its key.
func (a *Activities) RecordRatification(ctx context.Context, r verdict.Ratification) (string, error) {
	key := store.ResultKey(r.Run)
	return key, a.Store.PutJSON(ctx, key, r)
}
