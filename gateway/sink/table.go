package sink

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Why a table takes no delivery.
var (
	ErrForeign = fault.Define(fault.Conflict, "delivery.foreign_table",
		"the table %s exists and was not made for this grant, or its comment was changed; name another, or drop it",
		"表 %s 已存在且不是为本授权创建的，或其注释已被修改；请改用其他表名，或先删除该表")
	ErrCount = fault.Define(fault.Conflict, "delivery.count",
		"the table %s would hold %s rows where the ledger says %d, so it is left as it was; replay the delivery to send all rows again",
		"表 %s 将有 %s 行，与链上记录的 %d 行不符，故未作改动；请重放该交付以重新发送全部数据")
)

// Rows is a delivery's rows. If it ends in an error, none of them takes effect.
type Rows = iter.Seq2[*lake.Row, error]

// Table is a table in a consumer's database, locked against other deliveries until its session ends.
type Table struct {
	database
	name, grant string
	comment     string // "" if there is no such table
	// Cascade lets a new structure drop the views on the table too. Otherwise they make the delivery fail.
	Cascade bool
}

// database is a session with what differs between the kinds of server.
type database struct {
	*source.Session
	kind  string
	mysql bool
}

func newDatabase(session *source.Session) database {
	return database{session, session.Settings.Kind, source.Protocol(session.Settings.Kind) == source.MySQL}
}

func (d database) literal(text string) string { return source.Literal(d.kind, text) }

// commentOf gives a table's comment after a "#", or "" if there is no such table.
func (d database) commentOf(ctx context.Context, table string) (string, error) {
	if d.mysql {
		return d.Value(ctx, "SELECT concat('#', table_comment) FROM information_schema.tables WHERE table_schema = database() AND table_name = "+d.literal(table))
	}
	return d.Value(ctx, `SELECT '#' || coalesce(pg_catalog.obj_description(c.oid, 'pg_class'), '') FROM pg_catalog.pg_class c
		JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = `+d.literal(d.Settings.Schema)+` AND c.relname = `+d.literal(table))
}

// lock waits up to a minute for whoever else works on a table of this schema.
func (d database) lock(ctx context.Context, table string) error {
	sum := sha256.Sum256([]byte(d.Qualify(table)))
	if !d.mysql {
		return d.Exec(ctx, fmt.Sprintf("SELECT pg_advisory_lock(x'%x'::bigint)", sum[:8]))
	}
	got, err := d.Value(ctx, fmt.Sprintf("SELECT get_lock('catalogchain %x', 60)", sum[:8]))
	if err == nil && got != "1" {
		return source.ErrLocked.New(d.Settings.Address())
	}
	return err
}

// OpenTable takes a table for a grant's deliveries. It refuses one that it did not make for that grant.
func OpenTable(ctx context.Context, session *source.Session, name, grant string) (t *Table, err error) {
	t = &Table{database: newDatabase(session), name: name, grant: grant}
	if t.mysql {
		// By default a server may cut a value to fit, and say nothing.
		if err := t.Exec(ctx, "SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'"); err != nil {
			return nil, err
		}
	}
	if err := t.createLog(ctx); err != nil {
		return nil, err
	}
	if err := t.lock(ctx, name); err != nil {
		return nil, err
	}
	if t.comment, err = t.commentOf(ctx, name); err == nil && t.comment != "" && !strings.HasPrefix(t.comment, "#"+commentStart(grant)) {
		return nil, ErrForeign.New(name).At("table")
	}
	return t, err
}

const (
	// timePerRow is what a statement on a whole table, which says nothing until it is done, may take for each row.
	timePerRow = 120 * time.Microsecond
	// maxHeldAllowed bounds the rows allowed for on the word of the consumer's database.
	maxHeldAllowed = 30_000_000
)

// allowFor lengthens the session's patience, if it has a limit.
func (t *Table) allowFor(rows uint64) {
	if t.Patience > 0 {
		t.Patience += time.Duration(rows) * timePerRow
	}
}

// Holds names the delivery that the table is as of. It gives "" if there is none, or if the table
// has lost or gained rows since.
func (t *Table) Holds(ctx context.Context) (string, error) {
	last, err := t.lastEntry(ctx, t.name)
	held, _ := strconv.ParseUint(last.held, 10, 64) // 0 if there is no entry
	if t.allowFor(min(held, maxHeldAllowed)); err != nil || t.comment != "#"+comment(last.Grant, last.structure) {
		return "", err
	}
	if count, err := t.count(ctx, t.name); err != nil || count != last.held {
		return "", err
	}
	return last.Delivery, nil
}

func (t *Table) count(ctx context.Context, table string) (string, error) {
	return t.Value(ctx, "SELECT count(*) FROM "+t.Qualify(table))
}

// Note names a value that the table could not take as it is.
type Note struct {
	Row  uint64 `json:"row" doc:"Its place in the delivery, from 1"`
	Item string `json:"item"`
}

// maxNotes is the most values that a delivery names.
const maxNotes = 100

// load is one delivery on its way into a table.
type load struct {
	*Table
	record    *ledgerpb.Delivery
	structure Structure
	seal      *Seal
	comment   string // that the table has afterwards
	fresh     bool   // the table is made, or made again
	alter     *alteration

	rows   uint64
	notes  []Note
	report []string // the notes with their rows' keys, for the consumer's database only
}

// Load applies a delivery with its reconciliation row, in one transaction. The record says whether
// the rows are changes or replace all others. After an error the caller ends the session, which
// undoes everything. seal may be nil if no column is sealed.
func (t *Table) Load(ctx context.Context, record *ledgerpb.Delivery, structure Structure, seal *Seal, rows Rows) ([]Note, error) {
	l := &load{Table: t, record: record, structure: structure.named(t.kind), seal: seal}
	l.comment = comment(t.grant, l.structure.encoded())
	if l.fresh = t.comment != "#"+l.comment; l.fresh && record.Changes {
		return nil, fmt.Errorf("delivery %s has changes for another structure than that of %s", record.Id, t.name)
	}
	if l.fresh {
		var err error
		if l.alter, err = l.planAlteration(ctx); err != nil {
			return nil, err
		}
		l.fresh = l.alter == nil
	}
	t.allowFor(max(record.Held, record.Rows))
	apply := l.postgres
	if t.mysql {
		apply = l.mySQL
	}
	if err := apply(ctx, rows); err != nil {
		return nil, err
	}
	return l.notes, nil
}

// finish commits, if a table now holds as many rows as the ledger says it should.
func (l *load) finish(ctx context.Context, held string) error {
	if l.rows != l.record.Rows {
		return fmt.Errorf("delivery %s has %d rows, and its record says %d", l.record.Id, l.rows, l.record.Rows)
	} else if held != strconv.FormatUint(l.record.Held, 10) {
		return ErrCount.New(l.name, held, l.record.Held)
	}
	return l.Exec(ctx, l.logEntry(), "COMMIT")
}

// Probe finds out whether deliveries could be made: it creates, changes and drops a table.
func Probe(ctx context.Context, session *source.Session) error {
	d := newDatabase(session)
	const name = "catalogchain_probe"
	if err := d.lock(ctx, name); err != nil {
		return err
	}
	table := d.Qualify(name)
	if err := d.Exec(ctx, "DROP TABLE IF EXISTS "+table, "CREATE TABLE "+table+" (n integer PRIMARY KEY)", "INSERT INTO "+table+" VALUES (1)",
		"UPDATE "+table+" SET n = 2", "DELETE FROM "+table+" WHERE n = 2", "ALTER TABLE "+table+" ADD m integer", "DROP TABLE "+table); err != nil {
		return err
	}
	return d.createLog(ctx)
}
