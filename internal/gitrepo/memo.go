package gitrepo

import "sync"

// memoSize bounds a memo, so that a long-lived worker does not keep every tree
// that it ever read.
const memoSize = 32

// memo keeps a few values that never change once computed.
type memo[T any] struct {
	mu     sync.Mutex
	values map[string]T
}

// get returns the value kept for key, or computes and keeps it. Failures are
// not kept.
func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if value, ok := m.values[key]; ok {
		return value, nil
	}
	value, err := compute()
	if err != nil {
		return value, err
	}
	if m.values == nil || len(m.values) >= memoSize {
		m.values = map[string]T{}
	}
	m.values[key] = value
	return value, nil
}
