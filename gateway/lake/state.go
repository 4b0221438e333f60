package lake

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// State is an entry's data after a series of batches. It holds one manifest at a time, and one bit
// for each row.
type State struct {
	// Records are the batches that make up the state, oldest first. There may be none.
	Records []*ledgerpb.Batch
	Columns Columns

	lake     *Lake
	distinct bool // no two rows can share a key
}

// State opens the data that batches leave behind, given their ledger records, oldest first. It
// starts at the last one that replaces, and stops before one that is not reconciled. Withdrawn
// batches are passed over.
func (l *Lake) State(ctx context.Context, records []*ledgerpb.Batch) (*State, error) {
	s := &State{lake: l}
	records = slices.DeleteFunc(slices.Clone(records), func(b *ledgerpb.Batch) bool { return b.WithdrawnAt != 0 })
	// Going backwards spares the manifests of all that has been replaced.
	start, end := len(records), len(records)
	var first *Batch
	for start > 0 && (first == nil || first.Mode != Replace) {
		start--
		batch, err := l.Batch(ctx, records[start])
		switch {
		case err != nil:
			return nil, err
		case !batch.Reconciled() || !rules.Sound(records[start]):
			end, first = start, nil
			continue
		case first == nil:
			s.Columns = batch.Columns
		case !slices.EqualFunc(batch.Columns, s.Columns, alike):
			return nil, fmt.Errorf("the batches %s and %s differ in structure", batch.ID, first.ID)
		}
		first = batch
	}
	if first == nil {
		return &State{lake: l, distinct: true}, nil
	}
	s.Records = records[start:end]
	s.distinct = !s.Columns.Keyed() || len(s.Records) == 1 && first.Repeated == 0
	return s, nil
}

// alike lets a column outside the key change its type, as values are given back as text anyway.
func alike(a, b Column) bool {
	return a.Name == b.Name && a.Key == b.Key && (!a.Key || a.Type == b.Type)
}

// Rows streams the live rows, in the order of their arrival; no two have the same key. They are
// reused and checked as Batch.Rows says.
func (s *State) Rows(ctx context.Context) iter.Seq2[*Row, error] { return s.rows(ctx, false) }

// RowsAndTombstones is Rows with, for each deleted key, the row that deleted it.
func (s *State) RowsAndTombstones(ctx context.Context) iter.Seq2[*Row, error] {
	return s.rows(ctx, true)
}

func (s *State) rows(ctx context.Context, tombstones bool) iter.Seq2[*Row, error] {
	return eachRow(func(use func(*Row) error) error {
		outdated, err := s.outdated(ctx)
		if err != nil {
			return err
		}
		return s.lake.scanAll(ctx, s.Records, Accepted, false, func(row *Row, ordinal uint64) error {
			if outdated.Test(uint(ordinal)) || row.Op == Delete && !tombstones {
				return nil
			}
			return use(row)
		})
	})
}

// outdated marks, by their ordinals, the rows that another has replaced or deleted.
func (s *State) outdated(ctx context.Context) (*bitset.BitSet, error) {
	outdated := new(bitset.BitSet)
	if s.distinct {
		return outdated, nil
	}
	return outdated, s.lake.meetKeys(ctx, s.Columns, s.Records, func(standing, arriving *keyedRow) {
		if arriving.replaces(standing) {
			outdated.Set(uint(standing.ordinal))
		} else {
			outdated.Set(uint(arriving.ordinal))
		}
	})
}

// Collisions streams those accepted rows of a further batch whose key is live in the state. Of
// several such rows with one key, it may give only the first.
func (s *State) Collisions(ctx context.Context, further *Batch) iter.Seq2[*Row, error] {
	return eachRow(func(use func(*Row) error) error {
		if len(s.Records) == 0 || !further.Columns.Keyed() {
			return nil
		}
		own := uint64(0) // the first ordinal of the further batch
		for _, record := range s.Records {
			own += record.GetReceived()
		}
		added := []*ledgerpb.Batch{further.Record()}
		var colliding bitset.BitSet
		err := s.lake.meetKeys(ctx, further.Columns, slices.Concat(s.Records, added), func(standing, arriving *keyedRow) {
			if standing.ordinal < own && arriving.ordinal >= own && !standing.deleted && !arriving.deleted {
				colliding.Set(uint(arriving.ordinal - own))
			}
		})
		if err != nil || colliding.None() {
			return err
		}
		return s.lake.scanAll(ctx, added, Accepted, false, func(row *Row, ordinal uint64) error {
			if !colliding.Test(uint(ordinal)) {
				return nil
			}
			return use(row)
		})
	})
}

// meetKeys reads only the keys of several batches, and calls meet as keySet.resolve does.
func (l *Lake) meetKeys(ctx context.Context, columns Columns, records []*ledgerpb.Batch, meet func(standing, arriving *keyedRow)) error {
	keys := l.newKeySet(columns)
	defer keys.close()
	if err := l.scanAll(ctx, records, Accepted, true, keys.add); err != nil {
		return err
	}
	return keys.resolve(ctx, meet)
}

// scanAll passes on a view's rows of several batches. A row's ordinal counts, from 0, the rows
// received before it.
func (l *Lake) scanAll(ctx context.Context, records []*ledgerpb.Batch, view View, keysOnly bool, use func(row *Row, ordinal uint64) error) error {
	var before uint64
	for _, record := range records {
		batch, err := l.Batch(ctx, record)
		if err != nil {
			return err
		}
		err = batch.scanRows(ctx, view, keysOnly, func(row *Row) error {
			return use(row, before+uint64(row.Position-1))
		})
		if err != nil {
			return err
		}
		before += batch.Received
	}
	return nil
}
