// Package memo keeps computed values in memory. A [Memo] keeps a number of them, and a
// [Cache] keeps a number of bytes.
package memo

import (
	"cmp"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

const defaultSize = 32

// Memo keeps the values last used. The zero value is ready, and it is safe for
// concurrent use.
type Memo[T any] struct {
	// Size is how many values are kept; 0 means 32.
	Size int

	mu      sync.Mutex
	entries *lru.Cache[string, *entry[T]]
}

type entry[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
}

// Get returns the value kept for key, or computes and keeps it. Callers with
// the same key wait for one another. A failure is not kept, so one caller's
// cancellation never fails the next.
func (m *Memo[T]) Get(key string, compute func() (T, error)) (T, error) {
	e := m.entry(key)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.done {
		return e.value, nil
	}
	value, err := compute()
	if err == nil {
		e.value, e.done = value, true
	}
	return value, err
}

func (m *Memo[T]) entry(key string) *entry[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries, _ = lru.New[string, *entry[T]](cmp.Or(max(m.Size, 0), defaultSize)) // fails only for a size below 1
	}
	e, ok := m.entries.Get(key)
	if !ok {
		e = &entry[T]{}
		m.entries.Add(key, e)
	}
	return e
}
