// Package recent keeps what was lately used, within a budget of memory. Telling whether a value is
// still right is left to its owner.
package recent

import (
	"crypto/sha256"
	"fmt"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// overhead is about how many bytes it takes to hold any value.
const overhead = 200

// Cache is safe for concurrent use. Its values are shared, and must not be changed.
type Cache[K comparable, V any] struct {
	mu           sync.Mutex
	values       *simplelru.LRU[K, sized[V]]
	used, budget int
}

type sized[V any] struct {
	value V
	bytes int
}

// New returns a cache of about so many bytes.
func New[K comparable, V any](budget int) *Cache[K, V] {
	c := &Cache[K, V]{budget: budget}
	c.values, _ = simplelru.NewLRU(math.MaxInt, func(_ K, gone sized[V]) { c.used -= gone.bytes }) // only a size below 1 fails
	return c
}

// Get returns a key's value, if it is still there.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	held, found := c.values.Get(key)
	return held.value, found
}

// Put replaces a key's value, and drops those unused for longest to make room. A value of more than
// half the budget is not kept.
func (c *Cache[K, V]) Put(key K, value V, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.values.Remove(key); bytes > c.budget/2 {
		return
	}
	c.values.Add(key, sized[V]{value, bytes + overhead})
	for c.used += bytes + overhead; c.used > c.budget; {
		c.values.RemoveOldest()
	}
}

// Drop forgets a key.
func (c *Cache[K, V]) Drop(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values.Remove(key)
}

// Clear forgets all.
func (c *Cache[K, V]) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values.Purge()
}

// Question is a key that stands for all that an answer depends on. It is small however long the
// question was, and keeps nobody's words in memory.
type Question [sha256.Size]byte

// Ask makes a question of values that hold no pointers.
func Ask(parts ...any) Question { return sha256.Sum256(fmt.Appendf(nil, "%#v", parts)) }
