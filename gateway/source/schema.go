package source

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Limits on reading a source.
const (
	MaxTables  = 20_000
	MaxColumns = 1_000_000 // in all tables together

	schemaTimeout = 2 * time.Minute
	sampleTimeout = 5 * time.Second
	sampleLength  = 200 // characters of a value
)

// ErrTooLarge refuses a schema past the limits.
var ErrTooLarge = fault.Define(fault.TooLarge, "source.too_large",
	"the schema has more than %d tables or %d columns", "该模式的表超过 %d 张或字段超过 %d 个")

// Table is a table or a view.
type Table struct {
	Name    string
	Comment string
	View    bool
	Columns []Column
}

// Column is one column of a table.
type Column struct {
	Name     string
	Comment  string
	Declared string // the type in the server's words
	Type
	Required bool
	Key      bool // part of the primary key
}

// Tables reads the structure of every table and view in the schema, in order of name. It takes two
// queries however many there are, and reads no rows.
func (c *Conn) Tables(ctx context.Context) ([]Table, error) {
	return c.readTables(ctx, c.tables, c.columns)
}

// Table reads the structure of one table or view, whose name may be in another case. It returns nil
// if there is none.
func (c *Conn) Table(ctx context.Context, name string) (*Table, error) {
	named := " AND lower(" + c.tableName + ") = lower(" + Literal(c.Settings.Kind, name) + ")"
	tables, err := c.readTables(ctx, c.tables+named, strings.Replace(c.columns, "ORDER BY", named+" ORDER BY", 1))
	if err != nil || len(tables) == 0 {
		return nil, err
	}
	return &tables[max(slices.IndexFunc(tables, func(t Table) bool { return t.Name == name }), 0)], nil
}

func (c *Conn) readTables(ctx context.Context, tablesQuery, columnsQuery string) ([]Table, error) {
	ctx, cancel := context.WithTimeout(ctx, schemaTimeout)
	defer cancel()
	tables, err := store.All(ctx, c.DB, func(row store.Row) (t Table, err error) {
		err = row.Scan(&t.Name, &t.Comment, &t.View)
		return t, err
	}, fmt.Sprint(tablesQuery, " LIMIT ", MaxTables+1), c.schema)
	if err != nil {
		return nil, c.Explain(err)
	}
	byTable := map[string][]Column{}
	read, err := store.All(ctx, c.DB, func(row store.Row) (struct{}, error) {
		var table string
		var column Column
		err := row.Scan(&table, &column.Name, &column.Comment, &column.Declared, &column.Required, &column.Key)
		column.Type = parseType(column.Declared)
		byTable[table] = append(byTable[table], column)
		return struct{}{}, err
	}, fmt.Sprint(columnsQuery, " LIMIT ", MaxColumns+1), c.schema)
	if err != nil {
		return nil, c.Explain(err)
	}
	if len(tables) > MaxTables || len(read) > MaxColumns {
		return nil, ErrTooLarge.New(MaxTables, MaxColumns)
	}
	for i := range tables {
		tables[i].Columns = byTable[tables[i].Name]
	}
	slices.SortFunc(tables, func(a, b Table) int { return strings.Compare(a.Name, b.Name) })
	return tables, nil
}

// Sample shows the first rows of a table to see, as text cut to 200 characters, with the number of
// each value's column. Nulls and binary columns are left out.
func (c *Conn) Sample(ctx context.Context, t Table, rows int, see func(column int, value string)) error {
	list, values, into := make([]string, len(t.Columns)), make([]sql.NullString, len(t.Columns)), make([]any, len(t.Columns))
	for i, column := range t.Columns {
		list[i], into[i] = "NULL", &values[i]
		if column.Class != Binary {
			list[i] = fmt.Sprintf("substr(CAST(%s AS %s), 1, %d)", c.Quote(column.Name), c.textType, sampleLength)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, sampleTimeout)
	defer cancel()
	_, err := store.All(ctx, c.DB, func(row store.Row) (struct{}, error) {
		err := row.Scan(into...)
		for i, value := range values {
			if err == nil && value.Valid {
				see(i, value.String)
			}
		}
		return struct{}{}, err
	}, fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(list, ", "), c.Qualify(t.Name), rows))
	return c.Explain(err)
}
