package tables

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/front"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// layout is a table that fits its entry, and an open session to read it in.
type layout struct {
	*source.Session
	settings Settings
	table    *source.Table
	// columns are those read: one for each of the first so many items, and then the convention's.
	columns []source.Column
	items   int
	key     []int // the primary key, among columns; -1 for a part that is not read
	// distinct says that no two of the table's rows have one key in the entry's sense.
	distinct bool

	attachments *attachments // nil if the rows have none

	reportTable string
	reports     map[string]string // its quoted columns, by their usual names
}

func (l *layout) mysql() bool { return source.Protocol(l.Settings.Kind) == source.MySQL }

func (l *layout) literal(text string) string { return source.Literal(l.Settings.Kind, text) }

func (l *layout) from() string { return " FROM " + l.Qualify(l.table.Name) }

func (l *layout) quoted(columns []source.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = l.Quote(column.Name)
	}
	return names
}

// between selects from one value of the axis up to another, which is left out. The first period has
// no start, and takes the rows without a value too.
func (l *layout) between(from, until string) string {
	axis := l.axis()
	switch {
	case from == "":
		return fmt.Sprintf("(%[1]s < %[2]s OR %[1]s IS NULL)", axis, l.literal(until))
	case until == "":
		return axis + " >= " + l.literal(from)
	}
	return fmt.Sprintf("(%[1]s >= %[2]s AND %[1]s < %[3]s)", axis, l.literal(from), l.literal(until))
}

func (l *layout) axis() string { return l.Quote(l.columns[find(l.columns, l.settings.axis())].Name) }

func (l *layout) count(ctx context.Context, where string) (uint64, error) {
	text, err := l.Value(ctx, "SELECT count(*)"+l.from()+" WHERE "+where)
	if err != nil {
		return 0, err
	}
	return strconv.ParseUint(text, 10, 64)
}

// estimate is the server's guess at the table's rows, or 0.
func (l *layout) estimate(ctx context.Context) (uint64, error) {
	query := "SELECT reltuples::bigint FROM pg_class WHERE oid = " + l.literal(l.Qualify(l.table.Name)) + "::regclass"
	if l.mysql() {
		query = "SELECT table_rows FROM information_schema.tables WHERE table_schema = database() AND table_name = " + l.literal(l.table.Name)
	}
	text, err := l.Value(ctx, query)
	rows, _ := strconv.ParseUint(text, 10, 64)
	return rows, err
}

// resumable reports whether the text of a row's key says exactly where reading by key has come to.
func (l *layout) resumable() bool {
	return len(l.key) > 0 && !slices.ContainsFunc(l.key, func(i int) bool {
		return i < 0 || slices.Contains([]source.Class{source.Float, source.Double, source.Money}, l.columns[i].Class) ||
			slices.Contains([]string{"enu", "set", "bit"}, fmt.Sprintf("%.3s", l.columns[i].Declared))
	})
}

var number = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// exactly writes a key's value as it was read.
func (l *layout) exactly(column source.Column, value []byte) string {
	switch {
	case (column.Class == source.Integer || column.Class == source.Decimal) && number.Match(value):
		return string(value) // quoted, MySQL might compare it as a float
	case column.Class == source.Binary && l.mysql():
		return fmt.Sprintf("X'%x'", value)
	}
	return l.literal(string(value))
}

// selectRows reads in the order of the key if ordered, and then only past a key if there is one.
func (l *layout) selectRows(where string, ordered bool, after [][]byte) string {
	var key, values []string
	for i := 0; ordered && i < len(l.key); i++ {
		column := l.columns[l.key[i]]
		if key = append(key, l.Quote(column.Name)); after != nil {
			values = append(values, l.exactly(column, after[i]))
		}
	}
	query := "SELECT " + strings.Join(l.quoted(l.columns), ", ") + l.from() + " WHERE " + where
	if len(values) > 0 {
		query += " AND (" + strings.Join(key, ", ") + ") > (" + strings.Join(values, ", ") + ")"
	}
	if len(key) > 0 {
		query += " ORDER BY " + strings.Join(key, ", ")
	}
	return query
}

// arenaSize is how much text the rows share one allocation for.
const arenaSize = 256 << 10

// rowMaker turns the values of a layout's columns into rows.
type rowMaker struct {
	items   int
	marks   front.Marks
	respell []func([]byte) []byte // by column; mostly nil
	cells   []lake.Value
	arena   strings.Builder

	attachments *attachments
	path        int // among the columns
}

func (l *layout) rowMaker() *rowMaker {
	m := &rowMaker{items: l.items, cells: make([]lake.Value, len(l.columns)), respell: make([]func([]byte) []byte, len(l.columns))}
	names := make([]string, len(l.columns))
	for i, column := range l.columns {
		if names[i] = column.Name; !l.mysql() {
			m.respell[i] = postgresSpellings[column.Class]
		} else if column.Class == source.DateTime {
			m.respell[i] = trimFraction
		}
	}
	m.marks, m.attachments, m.path = front.None(names), l.attachments, find(l.columns, front.FilePath)
	switch m.marks.Deleted = find(l.columns, front.Deleted); l.settings.Method {
	case Shandong:
		m.marks.Time, m.marks.Operation, m.marks.Batch = find(l.columns, front.Time), find(l.columns, front.Operation), find(l.columns, front.Batch)
	case Shanghai, Timestamp:
		m.marks.Time = find(l.columns, l.settings.axis())
	}
	return m
}

// postgresSpellings undo what is only PostgreSQL's way of writing a value.
var postgresSpellings = map[source.Class]func([]byte) []byte{
	source.Boolean: func(b []byte) []byte { return booleans[string(b)] },
	source.Money:   func(b []byte) []byte { return []byte(currencyMarks.Replace(string(b))) },
	source.Binary: func(b []byte) []byte {
		if decoded, err := hex.AppendDecode([]byte{}, bytes.TrimPrefix(b, []byte(`\x`))); err == nil && bytes.HasPrefix(b, []byte(`\x`)) {
			return decoded
		}
		return b
	},
}

var (
	booleans      = map[string][]byte{"t": []byte("true"), "f": []byte("false")}
	currencyMarks = strings.NewReplacer("$", "", ",", "")
)

// trimFraction drops the zeros with which MySQL fills a time to its column's precision.
func trimFraction(b []byte) []byte {
	if len(b) > len(time.DateTime) {
		return bytes.TrimSuffix(bytes.TrimRight(b, "0"), []byte("."))
	}
	return b
}

// row copies the values. The row's Values are used again for the next, but its text is not.
func (m *rowMaker) row(line int64, values [][]byte) (lake.Row, *fault.Error) {
	for i, value := range values {
		if value == nil {
			m.cells[i] = lake.Value{Null: true}
			continue
		}
		if m.respell[i] != nil {
			value = m.respell[i](value)
		}
		if m.arena.Cap()-m.arena.Len() < len(value) {
			m.arena.Reset()
			m.arena.Grow(max(len(value), arenaSize))
		}
		start := m.arena.Len()
		m.arena.Write(value)
		m.cells[i] = lake.Value{Text: m.arena.String()[start:]}
	}
	row := lake.Row{Values: m.cells[:m.items], Line: line}
	problem := m.marks.Apply(&row, m.cells)
	if m.attachments != nil {
		m.attachments.note(&row, m.cells[m.path].Text)
	}
	return row, problem
}
