package store

import (
	"context"
	"errors"
)

// Optional decodes the JSON under key. It returns the zero value if the key is
// missing.
func Optional[T any](ctx context.Context, s *Store, key string) (value T, err error) {
	if err = s.GetJSON(ctx, key, &value); errors.Is(err, ErrNotFound) {
		err = nil
	}
	return value, err
}

// Intact is [Optional] for what can be made again: a damaged value counts as missing.
func Intact[T any](ctx context.Context, s *Store, key string) (none T, err error) {
	value, err := Optional[T](ctx, s, key)
	if errors.Is(err, ErrDamaged) {
		return none, nil
	}
	return value, err
}
