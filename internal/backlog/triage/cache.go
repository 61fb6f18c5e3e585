package triage

import (
	"context"
	"time"

	"github.com/skeptic/skeptic/internal/platform/store"
)

// settledAfter is the age from which a key's time shows every later write. A store's clock
// may count in whole seconds.
const settledAfter = 2 * time.Second

// cache holds what was read from some of a store's keys.
type cache[T any] map[string]cached[T]

type cached[T any] struct {
	value T
	// modified is zero for a value that is to be read again.
	modified time.Time
}

// update makes c hold exactly the listed keys. It loads those that have changed.
func (c *cache[T]) update(ctx context.Context, listed []store.Object, load func(context.Context, store.Object) (T, error)) error {
	next := make(cache[T], len(listed))
	var changed []store.Object
	for _, object := range listed {
		if old, ok := (*c)[object.Key]; ok && old.modified.Equal(object.Modified) {
			next[object.Key] = old
		} else {
			changed = append(changed, object)
		}
	}
	loaded := make([]cached[T], len(changed))
	if err := store.ForEach(ctx, len(changed), func(ctx context.Context, i int) (err error) {
		if time.Since(changed[i].Modified) > settledAfter {
			loaded[i].modified = changed[i].Modified
		}
		loaded[i].value, err = load(ctx, changed[i])
		return err
	}); err != nil {
		return err
	}
	for i, object := range changed {
		next[object.Key] = loaded[i]
	}
	*c = next
	return nil
}
