package sharing

import (
	"context"
	"fmt"
	"slices"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// sink is where one way of delivering puts rows. It must hold them back from the consumer until
// the delivery is on the ledger.
type sink interface {
	// Write takes a row and keeps nothing of the slice. If the sink cannot carry a value as it is,
	// it changes the value to what it does carry, and the row root covers that.
	Write(values []lake.Value) error
	Close() error
}

// reader is the only way from the lake to a consumer. It gives an entry's current rows, checked
// against the ledger's digests and cut down to a grant's items.
type reader struct {
	// columns are the granted items, in the entry's order.
	columns lake.Columns

	terms *terms
	state *lake.State
	picks []int // each column's place in the lake's rows
}

// newReader takes terms that come from permit.
func (s *Service) newReader(ctx context.Context, t *terms) (*reader, error) {
	if err := t.checkAttached(); err != nil {
		return nil, err
	}
	batches, err := s.soundBatches(ctx, t.entry.Code, t.resource.BaseBatch, t.resource.LastBatch)
	if err != nil {
		return nil, err
	}
	r := &reader{terms: t}
	if r.state, err = s.platform.Lake.State(ctx, batches); err != nil {
		return nil, err
	}
	if len(r.state.Records) == 0 {
		return nil, ErrNoData.New(t.entry.Code)
	}
	for i, column := range r.state.Columns {
		if slices.Contains(t.grant.Items, column.Name) {
			r.columns, r.picks = append(r.columns, column), append(r.picks, i)
		}
	}
	if len(r.picks) != len(t.grant.Items) {
		return nil, fmt.Errorf("the batches of %s lack an item of the grant %s", t.entry.Code, t.grant.Id)
	}
	return r, nil
}

// soundBatches returns the ledger's records of a run of batches, after checking every byte that
// the lake holds for them, whether or not a delivery would read it.
func (s *Service) soundBatches(ctx context.Context, code string, first, last uint64) ([]*ledgerpb.Batch, error) {
	batches, err := s.platform.Batches(ctx, code, first, last)
	if err != nil {
		return nil, err
	}
	for _, batch := range batches {
		if batch.WithdrawnAt != 0 {
			continue
		}
		stored, err := s.platform.Lake.Batch(ctx, batch)
		if err != nil {
			return nil, err
		}
		if err := stored.CheckFiles(ctx); err != nil {
			return nil, err
		}
	}
	return batches, nil
}

// send puts every row into a sink and closes it. It returns the delivery's record, to which the
// caller adds the id and what it knows of the container.
func (r *reader) send(ctx context.Context, to sink, seed [32]byte) (*ledgerpb.Delivery, error) {
	var tree lake.Tree
	salts := lake.NewSalts(seed)
	sent := lake.Row{Values: make([]lake.Value, len(r.picks))}
	for row, err := range r.state.Rows(ctx) {
		if err != nil {
			return nil, err
		}
		for i, pick := range r.picks {
			sent.Values[i] = row.Values[pick]
		}
		if err := to.Write(sent.Values); err != nil {
			return nil, err
		}
		sent.Salt = salts.Next()
		tree.Add(&sent)
	}
	batches := r.state.Records
	return &ledgerpb.Delivery{
		Grant: r.terms.grant.Id, GrantRevision: r.terms.revision, Rows: tree.Rows(), RowRoot: tree.Root(),
		FirstBatch: batches[0].Number, LastBatch: batches[len(batches)-1].Number,
	}, to.Close()
}

// seed gives a delivery's salts. It follows from the node's keys, so it outlasts the file.
func (s *Service) seed(delivery string) [32]byte {
	return [32]byte(s.platform.Keys.Derive("delivery salts " + delivery))
}
