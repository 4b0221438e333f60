package index

import (
	"iter"
	"sync"
	"sync/atomic"

	"github.com/catalogchain/catalogchain/gateway/recent"
)

const (
	memoryBudget = 32 << 20
	// overhead is what a row or a record takes beside its text.
	overhead = 160
	// decodedTimes is how much a record takes with its decoded form, against its bytes alone.
	decodedTimes = 4
)

// memory keeps what was lately read from the database, until a block changes it.
type memory[T any] struct {
	values *recent.Cache[string, remembered[T]]

	mu sync.Mutex // held to change values or era
	// era goes up before and after each write, so it is odd during one.
	era atomic.Uint64
}

type remembered[T any] struct {
	value T
	era   uint64
}

func newMemory[T any]() *memory[T] {
	return &memory[T]{values: recent.New[string, remembered[T]](memoryBudget)}
}

// now gives the era. A reader takes it before it looks at the database.
func (m *memory[T]) now() uint64 { return m.era.Load() }

// recall returns a value that has not changed since an era, or else what load gives with its size.
func (m *memory[T]) recall(key string, era uint64, load func() (T, int, error)) (T, error) {
	if held, found := m.values.Get(key); found && held.era <= era {
		return held.value, nil
	}
	value, size, err := load()
	m.mu.Lock()
	defer m.mu.Unlock()
	if err == nil && era == m.now() && era%2 == 0 {
		m.values.Put(key, remembered[T]{value, era}, len(key)+size)
	}
	return value, err
}

// change forgets the keys that a write is about to change, or given nil all, and takes nothing in until done is called.
func (m *memory[T]) change(keys iter.Seq[string]) (done func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.era.Add(1); keys == nil {
		m.values.Clear()
	} else {
		for key := range keys {
			m.values.Drop(key)
		}
	}
	return func() { m.era.Add(1) }
}
