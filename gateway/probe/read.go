package probe

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// errUnread is the cause of a fault that is the source's and not this node's.
var errUnread = errors.New("the source could not be read")

// read reads a source's structure and stores it, or else stores why it could not. The connection
// is the caller's to close.
func (s *Service) read(ctx context.Context, id string) (*source.Conn, error) {
	began := time.Now().UnixMilli()
	conn, err := s.sources.Open(ctx, access.Node, id)
	if err == nil {
		var tables []source.Table
		if tables, err = conn.Tables(ctx); err == nil {
			err = store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
				return errors.Join(keepTables(ctx, tx, id, tables), keepReading(ctx, tx, id, began, nil))
			})
		}
		if err == nil {
			return conn, nil
		}
		conn.Close()
	}
	failure := fault.From(err)
	if failure.Kind == fault.Internal || failure.Kind == fault.NotFound {
		return nil, err
	}
	if err := keepReading(ctx, s.platform.DB, id, began, failure); err != nil {
		return nil, err
	}
	return nil, failure.At("").Because(errUnread)
}

// refresh is read for a caller that needs no connection.
func (s *Service) refresh(ctx context.Context, id string) error {
	conn, err := s.read(ctx, id)
	if err == nil {
		conn.Close()
	}
	return err
}

func keepReading(ctx context.Context, db store.Querier, id string, began int64, failure *fault.Error) error {
	encoded, err := json.Marshal(failure)
	if err != nil {
		return err
	}
	readAt := began
	if failure != nil {
		readAt = 0
	}
	_, err = db.ExecContext(ctx, `INSERT INTO probes (source, schedule, tried_at, read_at, failure) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (source) DO UPDATE SET tried_at = $3, read_at = coalesce(nullif($4, 0), probes.read_at), failure = $5`,
		id, Daily, began, readAt, string(encoded))
	return err
}

const dropForgotten = `DELETE FROM probed_tables WHERE source = $1 AND structure = 'null' AND entry IS NULL`

func keepTables(ctx context.Context, tx *sql.Tx, id string, tables []source.Table) error {
	if _, err := tx.ExecContext(ctx, `UPDATE probed_tables SET structure = 'null' WHERE source = $1`, id); err != nil {
		return err
	}
	for _, table := range tables {
		structure, err := json.Marshal(table)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO probed_tables (source, name, structure) VALUES ($1, $2, $3)
			ON CONFLICT (source, name) DO UPDATE SET structure = $3`, id, table.Name, string(structure))
		if err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, dropForgotten, id)
	return err
}

// probed is a row of probed_tables.
type probed struct {
	source, name  string
	structure     *source.Table // nil once the table has gone
	entry, raised string
}

func (s *Service) probed(ctx context.Context, where string, args ...any) ([]probed, error) {
	return store.All(ctx, s.platform.DB, func(row store.Row) (t probed, err error) {
		var structure []byte
		if err = row.Scan(&t.source, &t.name, &structure, &t.entry, &t.raised); err == nil {
			err = json.Unmarshal(structure, &t.structure)
		}
		return t, err
	}, `SELECT source, name, structure, coalesce(entry, ''), raised FROM probed_tables WHERE `+where+` ORDER BY name`, args...)
}
