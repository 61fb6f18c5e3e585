package store

import (
	"context"
	"errors"
)

// Optional returns the zero value for a key that the store lacks.
func Optional[T any](ctx context.Context, s *Store, key string) (value T, err error) {
	if err = s.GetJSON(ctx, key, &value); errors.Is(err, ErrNotFound) {
		err = nil
	}
	return value, err
}

// Intact is [optional] for what can be made again: a damaged value counts as none.
func Intact[T any](ctx context.Context, s *Store, key string) (none T, err error) {
	value, err := Optional[T](ctx, s, key)
	if errors.Is(err, ErrDamaged) {
		return none, nil
	}
	return value, err
}
