package memo

import (
	"cmp"
	"math"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache keeps the values last used, up to a total size. Unlike a [Memo] it suits
// values that differ much in size. The zero value is ready, and it is safe for
// concurrent use.
type Cache[T any] struct {
	// Limit is how many bytes are kept; 0 means 16 MiB.
	Limit int

	mu      sync.Mutex
	total   int
	entries *simplelru.LRU[string, sized[T]]
}

type sized[T any] struct {
	value T
	bytes int
}

// overhead is about what the cache itself spends on an entry.
const overhead = 200

const defaultLimit = 16 << 20

func (c *Cache[T]) lock() {
	c.mu.Lock()
	if c.entries == nil {
		c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, gone sized[T]) { c.total -= gone.bytes }) // fails only for a size below 1
	}
}

// Get returns the value kept for key, if there is one.
func (c *Cache[T]) Get(key string) (T, bool) {
	c.lock()
	defer c.mu.Unlock()
	e, ok := c.entries.Get(key)
	return e.value, ok
}

// Add keeps a value of so many bytes, unless it alone is over the limit.
func (c *Cache[T]) Add(key string, value T, bytes int) {
	c.lock()
	defer c.mu.Unlock()
	limit := cmp.Or(c.Limit, defaultLimit)
	if bytes += len(key) + overhead; bytes > limit || c.entries.Contains(key) {
		return
	}
	c.entries.Add(key, sized[T]{value, bytes})
	for c.total += bytes; c.total > limit; {
		c.entries.RemoveOldest()
	}
}

// Func returns compute with a [Cache] before it. It suits a small answer that is costly
// to find and often asked for, such as what patterns say of a path.
func Func[T any](compute func(string) T) func(string) T {
	var cache Cache[T]
	return func(key string) T {
		value, ok := cache.Get(key)
		if !ok {
			value = compute(key)
			cache.Add(strings.Clone(key), value, 0)
		}
		return value
	}
}
