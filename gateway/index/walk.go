package index

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2"
)

// stretch is how many things one goroutine of a walk takes at a time.
const stretch = 256

// Walk is for work on a great many things, best in the order of their keys. It runs read for several at once,
// each with a reader that leaves alone what is remembered, and gives use the results in order.
func Walk[T, R any](ctx context.Context, x *Index, things []T, read func(*Reader, T) (R, error), use func(R) error) error {
	type done struct {
		results []R
		err     error
	}
	var reading sync.WaitGroup
	defer reading.Wait()
	var ahead []chan done
	useNext := func() error {
		next := <-ahead[0]
		ahead = ahead[1:]
		err := cmp.Or(next.err, ctx.Err())
		for i := 0; i < len(next.results) && err == nil; i++ {
			err = use(next.results[i])
		}
		return err
	}
	for some := range slices.Chunk(things, stretch) {
		out := make(chan done, 1)
		reading.Go(func() {
			results, err := readEach(x, some, read)
			out <- done{results, err}
		})
		// Half of the processors are left to other requests.
		if ahead = append(ahead, out); len(ahead) > max(runtime.GOMAXPROCS(0)/2, 2) {
			if err := useNext(); err != nil {
				return err
			}
		}
	}
	for len(ahead) > 0 {
		if err := useNext(); err != nil {
			return err
		}
	}
	return nil
}

func readEach[T, R any](x *Index, things []T, read func(*Reader, T) (R, error)) (results []R, err error) {
	c := cursors{x.db.NewSnapshot(), map[string]*pebble.Iterator{}}
	defer func() {
		if cause := recover(); cause != nil { // the request's own recovery does not reach this goroutine
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		err = cmp.Or(err, c.close())
	}()
	reader := &Reader{index: x, get: c.get}
	results = make([]R, len(things))
	for i := 0; i < len(things) && err == nil; i++ {
		results[i], err = read(reader, things[i])
		err = cmp.Or(err, reader.Err)
	}
	return results, err
}

// cursors keeps its place among the records of each kind. Moving on from there is quicker than a lookup.
type cursors struct {
	from   *pebble.Snapshot
	byKind map[string]*pebble.Iterator
}

func (c cursors) get(key string) (_ Item, err error) {
	kind, _, _ := strings.Cut(key, "/")
	it := c.byKind[kind]
	if it == nil {
		if it, err = c.from.NewIter(nil); err != nil {
			return Item{}, err
		}
		c.byKind[kind] = it
	}
	if at := []byte(currentKeys + key); !it.SeekGE(at) || !bytes.Equal(it.Key(), at) {
		return Item{}, it.Error()
	}
	return decode(key, bytes.Clone(it.Value()))
}

func (c cursors) close() (err error) {
	for _, it := range c.byKind {
		err = errors.Join(err, it.Close())
	}
	return errors.Join(err, c.from.Close())
}
