package s3

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/minio/minio-go/v7"

	"github.com/catalogchain/catalogchain/gateway/lake"
)

// The lake reads in pieces far smaller than a request is worth, and in each column's place by turns.
const (
	blockSize   = 1 << 20
	blocksAhead = 3
	blocksHeld  = 32
)

// object reads one version of a file, in blocks.
type object struct {
	store *Store
	ctx   context.Context
	stop  context.CancelFunc
	name  string
	info  minio.ObjectInfo

	mu      sync.Mutex
	held    []*block // the oldest first
	fetched []bool   // ever, by number
}

type block struct {
	number int64
	ready  chan struct{}
	data   []byte
	err    error
	served int
}

// Open implements lake.Store. Reading fails once the file has been replaced or removed.
func (s *Store) Open(ctx context.Context, name string) (lake.Object, int64, error) {
	info, err := s.stat(ctx, name)
	if err != nil {
		return nil, 0, err
	}
	o := &object{store: s, name: name, info: info, fetched: make([]bool, (info.Size+blockSize-1)/blockSize)}
	o.ctx, o.stop = context.WithCancel(ctx)
	return o, info.Size, nil
}

func (o *object) Close() error {
	o.stop()
	return nil
}

func (o *object) ReadAt(p []byte, offset int64) (read int, err error) {
	for read < len(p) {
		at := offset + int64(read)
		if at < 0 || at >= o.info.Size {
			return read, io.EOF
		}
		b := o.block(at/blockSize, len(p)-read, int(at%blockSize))
		if <-b.ready; b.err != nil {
			o.mu.Lock()
			o.drop(b)
			o.mu.Unlock()
			return read, b.err
		}
		read += copy(p[read:], b.data[at%blockSize:])
	}
	return read, nil
}

// block returns a block that is there or on its way, of which the caller takes up to want bytes from an offset.
func (o *object) block(number int64, want, offset int) *block {
	o.mu.Lock()
	defer o.mu.Unlock()
	var b *block
	if i := slices.IndexFunc(o.held, func(b *block) bool { return b.number == number }); i >= 0 {
		b = o.held[i]
	} else {
		b = o.fetch(number)
	}
	// A reader that has come to a block's end is going through the file, and has no more need of the block.
	if b.served += min(want, blockSize-offset); offset+want >= blockSize {
		if b.served >= blockSize {
			o.drop(b)
		}
		for next := number + 1; next <= number+blocksAhead && next < int64(len(o.fetched)); next++ {
			if !o.fetched[next] {
				o.fetch(next)
			}
		}
	}
	return b
}

func (o *object) drop(b *block) {
	o.held = slices.DeleteFunc(o.held, func(held *block) bool { return held == b })
}

func (o *object) fetch(number int64) *block {
	b := &block{number: number, ready: make(chan struct{})}
	if len(o.held) == blocksHeld {
		o.drop(o.held[0])
	}
	o.held, o.fetched[number] = append(o.held, b), true
	go func() {
		defer close(b.ready)
		b.data = make([]byte, min(blockSize, o.info.Size-number*blockSize))
		b.err = failed(o.ctx, o.name, o.get(b.data, number*blockSize))
	}()
	return b
}

func (o *object) get(into []byte, offset int64) error {
	var options minio.GetObjectOptions
	if err := options.SetRange(offset, offset+int64(len(into))-1); err != nil {
		return err
	}
	if err := options.SetMatchETag(o.info.ETag); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(o.ctx, requestTimeout)
	defer cancel()
	body, _, _, err := o.store.core.GetObject(ctx, o.store.bucket, o.store.key(o.name), options)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	_, err = io.ReadFull(body, into)
	return err
}
