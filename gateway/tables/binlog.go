package tables

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/catalogchain/catalogchain/gateway/source"
)

// binlog is the binary log of MySQL or MariaDB. The server keeps it for a set time, whoever reads it.
type binlog struct {
	*source.Session
	id uint32

	replica *replication.BinlogSyncer // nil until the first read that has something to read
	stream  *replication.BinlogStreamer
	at      mysql.Position
	// caseless says that the server takes names in any case, so the log may spell them otherwise.
	caseless bool
}

func parsePosition(place string) mysql.Position {
	i := strings.LastIndexByte(place, ':')
	offset, _ := strconv.ParseUint(place[i+1:], 10, 32) // formatPosition wrote it
	return mysql.Position{Name: place[:max(i, 0)], Pos: uint32(offset)}
}

func formatPosition(p mysql.Position) string { return fmt.Sprint(p.Name, ":", p.Pos) }

func (b *binlog) end(ctx context.Context) (string, error) {
	rows, err := b.Rows(ctx, "SHOW MASTER STATUS")
	if source.ErrServer.Is(err) { // MySQL 8.4 knows only the new wording
		rows, err = b.Rows(ctx, "SHOW BINARY LOG STATUS")
	}
	if err != nil || len(rows) == 0 || len(rows[0]) < 4 {
		return "", cmp.Or(err, stopped(ErrLogSetting.New("log_bin = ON")))
	}
	lists := func(databases string) bool {
		return slices.ContainsFunc(strings.Split(databases, ","), func(name string) bool { return strings.EqualFold(name, b.Settings.Database) })
	}
	// A database that the server keeps out of its log would look as if it never changed.
	if only, ignored := rows[0][2], rows[0][3]; only != "" && !lists(only) || only == "" && lists(ignored) {
		return "", stopped(ErrLogSetting.New("binlog_do_db = " + b.Settings.Database))
	}
	return rows[0][0] + ":" + rows[0][1], nil
}

// identity never changes, since the log has the statements that alter a table.
func (b *binlog) identity(context.Context, *layout) (string, error) { return "", nil }

// start locks the table for a moment, since a commit is in the log a little before others can see it.
func (b *binlog) start(ctx context.Context, l *layout) (string, error) {
	if err := b.Exec(ctx, "LOCK TABLES "+b.Qualify(l.table.Name)+" READ"); err != nil {
		return "", err
	}
	place, err := b.end(ctx)
	return place, cmp.Or(err, b.Exec(ctx, "UNLOCK TABLES"))
}

func (b *binlog) release(context.Context, string) error { return nil }

func (b *binlog) retire(context.Context) error { return nil }

func (b *binlog) lag(ctx context.Context, from string) (int64, error) {
	files, err := b.Rows(ctx, "SHOW BINARY LOGS")
	at := parsePosition(from)
	first := slices.IndexFunc(files, func(file []string) bool { return file[0] == at.Name })
	if err != nil || first < 0 {
		return 0, cmp.Or(err, errReload)
	}
	lag := -int64(at.Pos)
	for _, file := range files[first:] {
		size, _ := strconv.ParseInt(file[1], 10, 64)
		lag += size
	}
	if lag < 0 { // the log was reset
		return 0, errReload
	}
	return lag, nil
}

func (b *binlog) close() {
	if b.replica != nil {
		b.replica.Close()
		b.replica = nil
	}
}

func (b *binlog) connect(ctx context.Context, from string) error {
	if _, err := b.lag(ctx, from); err != nil {
		return err
	}
	server, err := b.Rows(ctx, "SELECT version(), @@lower_case_table_names")
	if err != nil || len(server) == 0 {
		return cmp.Or(err, error(source.ErrProtocol.New(b.Settings.Address())))
	}
	b.replica, b.at, b.caseless = b.Replica(b.id, server[0][0]), parsePosition(from), server[0][1] != "0"
	b.stream, err = b.replica.StartSync(b.at)
	return b.Explain(err)
}

// read goes up to where the log ends now, which is always between two transactions.
func (b *binlog) read(ctx context.Context, l *layout, from string, use change) (string, bool, error) {
	to, err := b.end(ctx)
	if err != nil || to == from {
		return from, false, err
	}
	if b.replica == nil {
		if err := b.connect(ctx, from); err != nil {
			return "", false, err
		}
	}
	for end := parsePosition(to); b.at.Compare(end) < 0; {
		event, err := b.stream.GetEvent(ctx)
		if err != nil {
			return "", false, b.Explain(err)
		}
		switch rotation, rotates := event.Event.(*replication.RotateEvent); {
		case rotates:
			b.at = mysql.Position{Name: string(rotation.NextLogName), Pos: uint32(rotation.Position)}
		case event.Header.EventType != replication.FORMAT_DESCRIPTION_EVENT:
			b.at.Pos = max(b.at.Pos, event.Header.LogPos)
		}
		if err := b.apply(l, event, use); err != nil {
			return "", false, err
		}
	}
	return formatPosition(b.at), false, nil
}

// changing matches the statements that may change a table without the log having its rows.
var changing = regexp.MustCompile(`(?is)^(\s|/\*.*?\*/|(--|#)[^\n]*\n)*(truncate|alter|drop|rename|create\s+or\s+replace|insert|update|delete|replace|load)\b`)

func (b *binlog) names(logged []byte, name string) bool {
	return string(logged) == name || b.caseless && strings.EqualFold(string(logged), name)
}

func (b *binlog) apply(l *layout, event *replication.BinlogEvent, use change) error {
	switch e := event.Event.(type) {
	case *replication.TransactionPayloadEvent:
		for _, inner := range e.Events {
			if err := b.apply(l, inner, use); err != nil {
				return err
			}
		}
	case *replication.QueryEvent:
		if changing.Match(e.Query) && regexp.MustCompile(`(?i)(^|[^\pL\d_])`+regexp.QuoteMeta(l.table.Name)+`($|[^\pL\d_])`).Match(e.Query) {
			return errReload
		}
	case *replication.RowsEvent:
		if b.names(e.Table.Schema, l.Settings.Database) && b.names(e.Table.Table, l.table.Name) {
			return l.applyRows(e, use)
		}
	}
	return nil
}

func (l *layout) applyRows(e *replication.RowsEvent, use change) error {
	if int(e.ColumnCount) != len(l.table.Columns) || slices.ContainsFunc(e.SkippedColumns, func(skipped []int) bool { return len(skipped) > 0 }) {
		return errReload
	}
	places := make([]int, len(l.columns))
	for i, column := range l.columns {
		places[i] = find(l.table.Columns, column.Name)
	}
	var before [][]byte
	for n, row := range e.Rows {
		values := make([][]byte, len(places))
		var err error
		for i, place := range places {
			if values[i], err = spell(l.columns[i], row[place]); err != nil {
				return err
			}
		}
		switch kind := e.Type(); {
		case kind == replication.EnumRowsEventTypeInsert:
			err = use(nil, values)
		case kind == replication.EnumRowsEventTypeDelete:
			err = use(values, nil)
		case kind != replication.EnumRowsEventTypeUpdate:
			err = errReload
		case n%2 == 0:
			before = values
		default:
			err = use(before, values)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
