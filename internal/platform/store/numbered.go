package store

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/storekey"
)

// ByNumber reads every [storekey.Numbered] key below prefix.
func ByNumber[T any](ctx context.Context, s *Store, prefix string) (map[int]T, error) {
	keys, err := s.Keys(ctx, prefix)
	if err != nil {
		return nil, err
	}
	values, byNumber := make([]T, len(keys)), make(map[int]T, len(keys))
	err = ForEach(ctx, len(keys), func(ctx context.Context, i int) error { return s.GetJSON(ctx, keys[i], &values[i]) })
	for i, key := range keys {
		byNumber[storekey.NumberOf(prefix, key)] = values[i]
	}
	return byNumber, err
}
