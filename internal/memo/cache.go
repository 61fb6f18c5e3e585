package memo

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache keeps the values last used, up to a total size. Unlike a [Memo] it suits
// values that differ much in size. It is safe for concurrent use.
type Cache[T any] struct {
	mu      sync.Mutex
	limit   int
	total   int
	entries *simplelru.LRU[string, sized[T]]
}

type sized[T any] struct {
	value T
	bytes int
}

// overhead is about what the cache itself spends on an entry.
const overhead = 200

// NewCache returns a cache of at most limit bytes.
func NewCache[T any](limit int) *Cache[T] {
	c := &Cache[T]{limit: limit}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, gone sized[T]) { c.total -= gone.bytes }) // fails only for a size below 1
	return c
}

// Get returns the value kept for key, if there is one.
func (c *Cache[T]) Get(key string) (T, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries.Get(key)
	return e.value, ok
}

// Add keeps a value of so many bytes, unless it alone is over the limit.
func (c *Cache[T]) Add(key string, value T, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if bytes += len(key) + overhead; bytes > c.limit || c.entries.Contains(key) {
		return
	}
	c.entries.Add(key, sized[T]{value, bytes})
	for c.total += bytes; c.total > c.limit; {
		c.entries.RemoveOldest()
	}
}
