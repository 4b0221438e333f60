package sharing

import (
	"context"
	"slices"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sink"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/watermark"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// sendTable brings a table from the delivery that it says it holds to the present.
//
// The rows are read twice: for the record, and once that is on the ledger, for the table. A
// transaction would not hold them back, since its server is the consumer's.
func (s *Service) sendTable(ctx context.Context, r *request, permit *Permit, session *source.Session) error {
	table, err := sink.OpenTable(ctx, session, r.Table, r.grant)
	if err != nil {
		return err
	}
	table.Cascade = permit.inside
	holds, err := table.Holds(ctx)
	if err != nil || holds == r.id { // an earlier attempt got this far
		return err
	}
	key, err := s.keyFor(ctx, permit)
	if err != nil {
		return err
	}
	reading, err := s.planTable(ctx, r, permit, holds, key.ID)
	if err != nil {
		return err
	}
	rows, err := s.Read(ctx, permit, reading)
	switch {
	case err != nil:
		return err
	case r.record == nil && r.subscription != "" && rows.Unchanged():
		return errUnchanged
	case r.record == nil:
		record, err := rows.Send(ctx, r.id, func(*lake.Row) error { return nil })
		if err != nil {
			return err
		}
		record.Since, record.Key = holds, key.ID
		if err := s.keepRecord(ctx, r, permit, record); err != nil {
			return err
		}
	case r.record.View != rows.Mark.View || r.record.Key != key.ID || r.record.Changes && (rows.Whole || r.record.Since != holds):
		return ErrOvertaken.New(r.id)
	}
	if err := s.Record(ctx, r.who, r.record); err != nil {
		return err
	}
	var seal *sink.Seal
	if key.ID != "" {
		recipient, err := key.Age()
		if err != nil {
			return err
		}
		if seal, err = sink.NewSeal(s.secretsIn(permit).data(key.ID), recipient); err != nil {
			return err
		}
	}
	r.notes, err = table.Load(ctx, r.record, rows.structure(), seal, rows.Rows(ctx))
	return err
}

func (s *Service) planTable(ctx context.Context, r *request, permit *Permit, holds, key string) (Reading, error) {
	held, err := s.recorded(ctx, holds)
	if err != nil {
		return Reading{}, err
	}
	// After a change of key all rows are sent, so that the old private key is no longer needed.
	if held.GetGrant() != r.grant || held.Key != key || r.Replays != "" || r.record != nil && !r.record.Changes {
		held = nil
	}
	until := r.record
	if until == nil {
		until, err = s.recorded(ctx, r.Replays)
	}
	return Reading{Since: MarkOf(held), Until: MarkOf(until), Identify: true, Watermark: true, table: &tableReading{permit.exposed(), held}}, err
}

func (r *Reader) structure() sink.Structure {
	const opaqueKeyLength = 32
	structure := make(sink.Structure, len(r.Columns))
	for i, column := range r.Columns {
		c := sink.Column{Column: column, Length: opaqueKeyLength, Sealed: slices.Contains(r.reading.table.sealed, column.Name)}
		if at := slices.IndexFunc(r.permit.Live.Items, func(item *ledgerpb.Item) bool {
			return item.Name == column.Name && slices.Contains(r.permit.Spec.Items, item.Name)
		}); at >= 0 {
			item := r.permit.Live.Items[at]
			if c.Field, c.Length = item.Field, int(item.Length); r.permit.Spec.Masks[item.Name] != "" {
				c.Length = 0
			} else if c.Length > 0 && c.Type == lake.Text && slices.Contains(r.permit.Spec.Marked, item.Name) {
				c.Length++
			}
		} else if !c.Key {
			c.Length, c.Constant = watermark.MaxLength, string(r.service.watermark(r.permit, r.reading))
		}
		structure[i] = c
	}
	return structure
}
