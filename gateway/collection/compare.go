package collection

import (
	"cmp"
	"context"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Rows gives a source's rows to a function, which may keep their text but not their Values.
type Rows func(write func(lake.Row) error) error

// copyName starts the name of a task's copy of its source, which a crash may leave behind.
const copyName = "copy-"

// copyOf keeps rows in the lake's folder, encrypted, while use compares them. They may have more
// columns than the entry.
func (p *Pull) copyOf(ctx context.Context, rows Rows, use func(*lake.Batch) error, more ...lake.Column) (err error) {
	l, spec := p.service.Lake, p.spec(copyName+p.Task.Id, true)
	spec.Columns = append(spec.Columns, more...)
	spec.Plain, spec.Distinct = false, true // only the comparison looks for repeats
	if err := l.Remove(ctx, spec.ID); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, l.Remove(context.WithoutCancel(ctx), spec.ID)) }()
	w, err := l.Create(ctx, spec)
	if err != nil {
		return err
	}
	defer w.Close()
	w.Quick, w.Barred = true, p.barred
	if err := rows(func(row lake.Row) error { return w.Write(ctx, row) }); err != nil {
		return err
	}
	batch, err := w.Commit(ctx)
	if err != nil {
		return err
	}
	return use(batch)
}

// NextBatch is the number that the entry's next batch will have.
func (p *Pull) NextBatch() (uint64, error) {
	item, err := p.service.Index.Get(ledgerpb.ResourceKey(p.Task.Entry))
	return item.GetResource().GetLastBatch() + 1, err
}

// CollectLate collects those of some rows that the entry's batches from a number on have not seen,
// and moves the cursor. A withdrawn batch has seen its rows, so they stay out.
func (p *Pull) CollectLate(ctx context.Context, period string, since uint64, rows Rows, cursor any) error {
	s := p.service
	item, err := s.Index.Get(ledgerpb.ResourceKey(p.Task.Entry))
	if err != nil {
		return err
	}
	resource := item.GetResource()
	records, err := s.Platform.Batches(ctx, p.Task.Entry, max(since, cmp.Or(resource.BaseBatch, resource.LastBatch+1)), resource.LastBatch)
	if err != nil {
		return err
	}
	return p.copyOf(ctx, rows, func(copied *lake.Batch) error {
		load, err := p.Begin(ctx, Part{Period: period, Late: true, Distinct: true})
		if err != nil {
			return err
		}
		defer load.Close()
		if err := s.Lake.Unseen(ctx, records, copied, func(row *lake.Row) error { return load.Write(ctx, *row, nil) }); err != nil {
			return err
		}
		_, err = load.Commit(ctx, cursor)
		return err
	})
}

// Compare is the deep check: it lists in the run's report the keys whose rows differ between a
// source and the entry's data. In a deep repair it also takes the source's rows over, and if the
// source is whole, deletes those that it lacks.
func (p *Pull) Compare(ctx context.Context, rows Rows, whole bool) error {
	s, report := p.service, &p.run.Report
	records, err := s.CurrentBatches(ctx, p.Task.Entry)
	if err != nil {
		return err
	}
	records = slices.DeleteFunc(records, func(b *ledgerpb.Batch) bool { return !rules.Sound(b) })
	var read uint64
	counted := func(write func(lake.Row) error) error {
		return rows(func(row lake.Row) error {
			read++
			return cmp.Or(write(row), p.count(ctx, read, 0))
		})
	}
	return p.copyOf(ctx, counted, func(copied *lake.Batch) error {
		load, err := p.Begin(ctx, Part{Period: Repair, Distinct: true})
		if err != nil {
			return err
		}
		defer load.Close()
		err = s.Lake.Differences(ctx, records, copied, func(kind lake.Difference, row *lake.Row) error {
			if report.Different++; len(report.Differences) < MaxProblems {
				report.Differences = append(report.Differences, Difference{p.keyOf(row), kind})
			}
			// Without an order, these rows win over whatever the lake has.
			switch {
			case !p.Deep || kind == lake.Extra && !whole:
				return nil
			case kind == lake.Extra:
				return load.Write(ctx, lake.Row{Values: row.Values, Op: lake.Delete}, nil)
			}
			return load.Write(ctx, lake.Row{Values: row.Values, Note: row.Note}, nil)
		})
		if err != nil {
			return err
		}
		_, err = load.Commit(ctx, p.memory.Cursor)
		return err
	})
}
