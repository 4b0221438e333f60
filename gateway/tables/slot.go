package tables

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pglogrepl"

	"github.com/catalogchain/catalogchain/gateway/source"
)

// messagesAtOnce bounds what the server gathers for one read, but for the rest of a transaction.
const messagesAtOnce = 200_000

// slot is PostgreSQL's log, through a logical replication slot and the pgoutput plugin. Reading only
// peeks, so the slot keeps every change until release.
type slot struct {
	*source.Session
	name, publication string
}

func (s *slot) ask(ctx context.Context, what, condition string) (string, error) {
	return s.Value(ctx, fmt.Sprintf("SELECT %s FROM pg_replication_slots WHERE slot_name = '%s' AND %s", what, s.name, condition))
}

// identity changes when the table is replaced or rewritten, gets other columns, or joins the
// publication anew. The log has no word of any of these.
func (s *slot) identity(ctx context.Context, l *layout) (string, error) {
	return s.Value(ctx, fmt.Sprintf(`SELECT ROW(c.oid, c.relfilenode,
		(SELECT array_agg(attnum ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
		(SELECT r.oid FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid WHERE r.prrelid = c.oid AND p.pubname = '%s'))
		FROM pg_class c WHERE c.oid = to_regclass(%s)`, s.publication, l.literal(s.Qualify(l.table.Name))))
}

func (s *slot) start(ctx context.Context, _ *layout) (string, error) {
	if err := s.retire(ctx); err != nil {
		return "", err
	}
	// A new slot waits for every transaction that is writing, to whichever table.
	return s.Value(ctx, fmt.Sprintf("SELECT lsn FROM pg_create_logical_replication_slot('%s', 'pgoutput')", s.name))
}

func (s *slot) release(ctx context.Context, to string) error {
	_, err := s.ask(ctx, fmt.Sprintf("pg_replication_slot_advance(slot_name, '%s')", to), fmt.Sprintf("confirmed_flush_lsn < '%s'", to))
	return err
}

func (s *slot) lag(ctx context.Context, _ string) (int64, error) {
	text, err := s.ask(ctx, "pg_wal_lsn_diff(pg_current_wal_lsn(), confirmed_flush_lsn)", "restart_lsn IS NOT NULL AND confirmed_flush_lsn IS NOT NULL")
	if err != nil || text == "" {
		return 0, cmp.Or(err, errReload)
	}
	return strconv.ParseInt(text, 10, 64)
}

func (s *slot) retire(ctx context.Context) error {
	_, err := s.ask(ctx, "pg_drop_replication_slot(slot_name)", "true")
	return err
}

func (s *slot) close() {}

func (s *slot) read(ctx context.Context, l *layout, from string, use change) (string, bool, error) {
	// A slot that is lost, or ahead of the task as after a restore of the node, has skipped changes.
	if kept, err := s.ask(ctx, "1", fmt.Sprintf("restart_lsn IS NOT NULL AND confirmed_flush_lsn <= '%s'", from)); err != nil || kept == "" {
		return "", false, cmp.Or(err, errReload)
	}
	// A crash may have come between the ledger's commit and the release.
	if err := s.release(ctx, from); err != nil {
		return "", false, err
	}
	flushed, err := s.Value(ctx, "SELECT pg_current_wal_flush_lsn()")
	if err != nil || flushed == from {
		return from, false, err
	}
	d, messages := decoder{layout: l, use: use}, 0
	err = s.Query(ctx, fmt.Sprintf("SELECT data FROM pg_logical_slot_peek_binary_changes('%s', '%s', %d, 'proto_version', '1', 'publication_names', '%s')",
		s.name, flushed, messagesAtOnce, s.publication), func(values [][]byte) error {
		messages++
		return d.decode(values[0])
	})
	if err := cmp.Or(err, d.broken); err != nil {
		return "", false, err
	}
	if messages >= messagesAtOnce {
		return d.committed.String(), true, nil
	}
	end, err := pglogrepl.ParseLSN(flushed)
	return max(end, d.committed).String(), false, err
}

// decoder turns pgoutput's messages into changes.
type decoder struct {
	*layout
	use       change
	relation  uint32
	places    []int // of the layout's columns in the relation's
	committed pglogrepl.LSN
	// broken is kept until the last message, since stopping a query would end the session.
	broken error
}

func (d *decoder) decode(text []byte) error {
	if d.broken != nil {
		return nil //nolint:nilerr // read returns it after the last message
	}
	data, err := hex.AppendDecode(nil, bytes.TrimPrefix(text, []byte(`\x`)))
	if err != nil || len(data) == 0 {
		return source.ErrProtocol.New(d.Settings.Address())
	}
	message, err := pglogrepl.Parse(data)
	if err != nil {
		return source.ErrProtocol.New(d.Settings.Address())
	}
	switch m := message.(type) {
	case *pglogrepl.RelationMessage:
		d.describe(m)
	case *pglogrepl.CommitMessage:
		d.committed = m.TransactionEndLSN
	case *pglogrepl.TruncateMessage:
		if slices.Contains(m.RelationIDs, d.relation) {
			d.broken = errReload
		}
	case *pglogrepl.InsertMessage:
		return d.change(m.RelationID, nil, m.Tuple)
	case *pglogrepl.UpdateMessage:
		return d.change(m.RelationID, m.OldTuple, m.NewTuple)
	case *pglogrepl.DeleteMessage:
		return d.change(m.RelationID, m.OldTuple, nil)
	}
	return nil
}

func (d *decoder) describe(m *pglogrepl.RelationMessage) {
	if m.Namespace != d.Settings.Schema || m.RelationName != d.table.Name {
		return
	}
	d.relation, d.places = m.RelationID, d.places[:0]
	for _, column := range d.columns {
		i := slices.IndexFunc(m.Columns, func(c *pglogrepl.RelationMessageColumn) bool { return c.Name == column.Name })
		if d.places = append(d.places, i); i < 0 || m.ReplicaIdentity != 'f' {
			d.broken = errReload
		}
	}
}

func (d *decoder) change(relation uint32, old, fresh *pglogrepl.TupleData) error {
	if relation != d.relation {
		return nil
	}
	before := d.values(old, nil)
	after := d.values(fresh, before)
	if d.broken != nil {
		return nil //nolint:nilerr // read returns it after the last message
	}
	return d.use(before, after)
}

// values takes from the old row those long values that an update left as they were.
func (d *decoder) values(tuple *pglogrepl.TupleData, old [][]byte) [][]byte {
	if tuple == nil {
		return nil
	}
	values := make([][]byte, len(d.places))
	for i, place := range d.places {
		switch column := tuple.Columns[place]; {
		case column.DataType == pglogrepl.TupleDataTypeText:
			values[i] = append([]byte{}, column.Data...)
		case column.DataType == pglogrepl.TupleDataTypeToast && old != nil:
			values[i] = old[i]
		case column.DataType != pglogrepl.TupleDataTypeNull:
			d.broken = errReload
		}
	}
	return values
}
