package index

import (
	"iter"
	"sync"
)

const (
	// memoryBudget is about how many bytes each half of a memory holds.
	memoryBudget = 16 << 20
	// overhead is what a key or a row takes beside its text.
	overhead = 160
	// decodedTimes is how much a record takes with its decoded form, against its bytes alone.
	decodedTimes = 4
)

// memory keeps what was lately read from the database, until a block changes it.
type memory[T any] struct {
	mu sync.Mutex
	// era goes up before and after each write, so it is odd during one.
	era uint64
	// When recent is full it becomes older, and what was not used since the last time is dropped.
	recent, older map[string]remembered[T]
	size          int
}

type remembered[T any] struct {
	value T
	size  int
	era   uint64
}

// now gives the era. A reader takes it before it looks at the database.
func (m *memory[T]) now() uint64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.era
}

// recall returns a value that has not changed since an era, or else what load gives with its size.
func (m *memory[T]) recall(key string, era uint64, load func() (T, int, error)) (T, error) {
	if held, found := m.find(key); found && held.era <= era {
		return held.value, nil
	}
	value, size, err := load()
	m.mu.Lock()
	defer m.mu.Unlock()
	if size += len(key) + overhead; err == nil && era == m.era && era%2 == 0 && size <= memoryBudget {
		m.put(key, remembered[T]{value, size, era})
	}
	return value, err
}

func (m *memory[T]) find(key string) (remembered[T], bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	held, found := m.recent[key]
	if !found {
		if held, found = m.older[key]; found {
			m.put(key, held)
		}
	}
	return held, found
}

func (m *memory[T]) put(key string, held remembered[T]) {
	m.drop(key)
	if m.recent == nil || m.size+held.size > memoryBudget {
		m.recent, m.older, m.size = map[string]remembered[T]{}, m.recent, 0
	}
	m.recent[key] = held
	m.size += held.size
}

func (m *memory[T]) drop(key string) {
	m.size -= m.recent[key].size
	delete(m.recent, key)
	delete(m.older, key)
}

// change forgets the keys that a write is about to change, or given nil all, and takes nothing in until done is called.
func (m *memory[T]) change(keys iter.Seq[string]) (done func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.era++; keys == nil {
		m.recent, m.older, m.size = nil, nil, 0
	} else if len(m.recent)+len(m.older) > 0 {
		for key := range keys {
			m.drop(key)
		}
	}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.era++
	}
}
