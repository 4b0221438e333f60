package lake

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"
)

// runReader reads one run of a batch. The blocks after the one in use are decoded side by side.
type runReader struct {
	using  *reading
	unused []Row

	ready, spare chan *reading
	stop         context.CancelFunc
	failure      error // set before ready is closed

	// These belong to the goroutine that reads the files.
	batch  *Batch
	read   func(column int) bool
	work   func(*reading) error
	made   int
	passed int64    // rows
	group  [][]byte // each column's bytes in the row group at hand
}

// reading is one block on its way out of a file.
type reading struct {
	decoder
	done errgroup.Group

	// An extract's rows, and whether they are all of the block's.
	shown block
	whole bool
}

// readRun reads some of the files' columns, and has work decode each block.
func (b *Batch) readRun(ctx context.Context, name string, read func(column int) bool, work func(*reading) error) *runReader {
	most := min(runtime.GOMAXPROCS(0), maxBusy) + 2
	r := &runReader{batch: b, read: read, work: work, ready: make(chan *reading, most), spare: make(chan *reading, most)}
	ctx, r.stop = context.WithCancel(ctx)
	go func() {
		defer close(r.ready)
		for _, file := range b.Runs[name] {
			if r.failure = r.readFile(ctx, file); r.failure != nil {
				return
			}
		}
	}()
	return r
}

// next gives the next block, or nil at the end of the run. The one before is used again.
func (r *runReader) next() (*reading, error) {
	if r.using != nil {
		r.spare <- r.using
	}
	if r.using = <-r.ready; r.using == nil {
		return nil, r.failure
	}
	return r.using, r.using.done.Wait()
}

// peek returns the rows at hand, and none at the end of the run.
func (r *runReader) peek() ([]Row, error) {
	if len(r.unused) == 0 {
		block, err := r.next()
		if block == nil || err != nil {
			return nil, err
		}
		r.unused = block.rows
	}
	return r.unused, nil
}

func (r *runReader) close() {
	r.stop()
	for block := range r.ready {
		_ = block.done.Wait()
	}
}

func (r *runReader) readFile(ctx context.Context, file File) error {
	chunks, err := r.batch.lake.openChunked(ctx, r.batch.dir, file)
	if err != nil {
		return err
	}
	defer func() { _ = chunks.plain.Close() }() // only read
	opened, err := parquet.OpenFile(chunks, file.Size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return chunks.blame(err)
	}
	kinds := r.batch.Columns.kinds()
	for _, group := range opened.Metadata().RowGroups {
		pages, err := r.readGroup(chunks, group.Columns, kinds)
		if err != nil {
			return chunks.blame(err)
		}
		for _, stored := range pages {
			if r.batch.skip > 0 {
				if r.passed += int64(stored[len(r.batch.Columns)+positionColumn].NumRows); r.passed <= r.batch.skip {
					continue
				}
			}
			block, err := r.vacant(ctx, kinds)
			if err != nil {
				return err
			}
			block.take(stored)
			block.done.Go(func() error { return unreadable(chunks.name, r.work(block)) })
			r.ready <- block
		}
	}
	return nil
}

// readGroup gives, for each block of a row group, the pages of the columns that are read.
func (r *runReader) readGroup(chunks *chunkReader, columns []format.ColumnChunk, kinds []parquet.Kind) (blocks [][]*storedPage, err error) {
	defer chunks.release()
	if len(columns) != len(kinds) {
		return nil, errors.New("its columns are not those of the manifest")
	}
	if r.group == nil {
		r.group = make([][]byte, len(kinds))
	}
	room := chunks.file.Size
	for i := range columns {
		column := &columns[i].MetaData
		if room -= column.TotalCompressedSize; room < 0 || column.TotalCompressedSize <= 0 || column.Type != format.Type(kinds[i]) {
			return nil, errPage
		} else if !r.read(i) {
			continue
		}
		r.group[i] = slices.Grow(r.group[i][:0], int(column.TotalCompressedSize))
		data := r.group[i][:column.TotalCompressedSize]
		if _, err := chunks.ReadAt(data, column.DataPageOffset); err != nil {
			return nil, err
		}
		pages, err := splitPages(data, parquet.LookupCompressionCodec(column.Codec))
		if err != nil {
			return nil, err
		} else if blocks == nil {
			for range pages {
				blocks = append(blocks, make([]*storedPage, len(columns)))
			}
		} else if len(pages) != len(blocks) {
			return nil, errPage
		}
		for n := range pages {
			blocks[n][i] = &pages[n]
		}
	}
	return blocks, nil
}

// vacant waits until there is room for another block.
func (r *runReader) vacant(ctx context.Context, kinds []parquet.Kind) (*reading, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	} else if r.made < cap(r.spare) {
		r.made++
		return &reading{decoder: decoder{columns: r.batch.Columns, kinds: kinds}}, nil
	}
	select {
	case block := <-r.spare:
		return block, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// blame prefers the reader's own failure, which Parquet does not always pass on as it is.
func (r *chunkReader) blame(err error) error {
	if r.failure != nil {
		return r.failure
	}
	return unreadable(r.name, err)
}

func unreadable(name string, err error) error {
	if err == nil {
		return nil
	}
	return damaged(name, "it cannot be read as Parquet", "无法按 Parquet 格式读取").Because(err)
}
