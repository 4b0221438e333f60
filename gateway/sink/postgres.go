package sink

import (
	"context"
	"fmt"

	"github.com/catalogchain/catalogchain/gateway/lake"
)

func (l *load) postgres(ctx context.Context, rows Rows) error {
	if err := l.Exec(ctx, "BEGIN"); err != nil {
		return err
	}
	fill := l.changePostgres
	if l.fresh {
		fill = l.createPostgres
	}
	held, err := fill(ctx, rows)
	if err != nil {
		return err
	}
	return l.finish(ctx, held)
}

// changePostgres works on the table that is there, and gives the count of its rows.
func (l *load) changePostgres(ctx context.Context, rows Rows) (string, error) {
	table, keyed := l.Qualify(l.name), l.structure.Columns().Keyed()
	var start []string
	if l.alter != nil {
		start = l.alterPostgres()
	}
	if !keyed && !l.record.Changes { // TRUNCATE would keep readers out, and show an earlier snapshot an empty table
		start = append(start, "DELETE FROM "+table)
	}
	err := l.Exec(ctx, start...)
	if err == nil && keyed {
		err = l.mergePostgres(ctx, rows)
	} else if err == nil {
		_, err = l.copy(ctx, table+" ("+l.structure.fields(l.kind, false)+")", "", len(l.structure), false, rows)
	}
	if err != nil {
		return "", err
	}
	return l.count(ctx, l.name)
}

// createPostgres makes and fills the table, and gives the count of its rows.
func (l *load) createPostgres(ctx context.Context, rows Rows) (string, error) {
	table, types, sent := l.Qualify(l.name), l.structure.sqlTypes(false), l.structure
	drop, alter := "DROP TABLE IF EXISTS "+table+l.cascade(), "ALTER TABLE "+table
	var after []string
	// The server keeps the value of a column that is added to a full table once, not in each row.
	if last := len(sent) - 1; last > 0 && sent[last].Constant != "" {
		name := l.Quote(sent[last].Field)
		after = append(after, alter+" ADD "+name+" "+types[last]+" DEFAULT "+l.literal(sent[last].Constant), alter+" ALTER "+name+" DROP DEFAULT")
		sent = sent[:last]
	}
	after = append(after, l.commentsPostgres()...)
	// An index is built much faster from a full table than row by row.
	if key := l.structure.fields(l.kind, true); key != "" {
		after = append(after, "SET LOCAL maintenance_work_mem = '256MB'", alter+" ADD PRIMARY KEY ("+key+")")
	}
	if err := l.Exec(ctx, drop, "CREATE TABLE "+table+" ("+sent.join(", ", func(i int, c *Column) string {
		if c.Key && c.Type == lake.Text { // keys are compared by their bytes, which also sorts fastest
			return l.Quote(c.Field) + " " + types[i] + ` COLLATE "C" NOT NULL`
		} else if c.Key {
			return l.Quote(c.Field) + " " + types[i] + " NOT NULL"
		}
		return l.Quote(c.Field) + " " + types[i]
	})+")"); err != nil {
		return "", err
	}
	held, err := l.copy(ctx, table, ", FREEZE", len(sent), false, rows)
	if err != nil {
		return "", err
	}
	return held, l.Exec(ctx, after...)
}

func (l *load) commentsPostgres() []string {
	table := l.Qualify(l.name)
	statements := []string{"COMMENT ON TABLE " + table + " IS " + l.literal(l.comment)}
	for _, c := range l.structure {
		statements = append(statements, "COMMENT ON COLUMN "+table+"."+l.Quote(c.Field)+" IS "+l.literal(c.Name))
	}
	return statements
}

func (l *load) cascade() string {
	if l.Cascade {
		return " CASCADE"
	}
	return ""
}

// mergePostgres updates rows in place, also when all come again, so that the consumer's own columns
// keep their values and its foreign keys see no deletion.
func (l *load) mergePostgres(ctx context.Context, rows Rows) error {
	const changes = "pg_temp.catalogchain_changes"
	table, types := l.Qualify(l.name), l.structure.sqlTypes(false)
	columns := l.structure.join(", ", func(i int, _ *Column) string { return fmt.Sprintf("c%d %s", i, types[i]) })
	if err := l.Exec(ctx, "CREATE TEMPORARY TABLE catalogchain_changes ("+columns+", gone boolean)"); err != nil {
		return err
	}
	if _, err := l.copy(ctx, changes, "", len(l.structure), true, rows); err != nil {
		return err
	}
	pairs := func(separator, prefix string, key bool) string {
		return l.structure.join(separator, func(i int, c *Column) string {
			if c.Key != key {
				return ""
			}
			return fmt.Sprintf("%s%s = n.c%d", prefix, l.Quote(c.Field), i)
		})
	}
	same := pairs(" AND ", "t.", true)
	gone := "DELETE FROM %s t USING %s n WHERE n.gone AND %s"
	if !l.record.Changes {
		gone = "DELETE FROM %s t WHERE NOT EXISTS (SELECT 1 FROM %s n WHERE %s)"
	}
	statements := []string{"ANALYZE " + changes, fmt.Sprintf(gone, table, changes, same)}
	if set := pairs(", ", "", false); set != "" {
		statements = append(statements, fmt.Sprintf("UPDATE %s t SET %s FROM %s n WHERE NOT n.gone AND %s", table, set, changes, same))
	}
	return l.Exec(ctx, append(statements, fmt.Sprintf("INSERT INTO %[1]s (%s) SELECT %s FROM %s n WHERE NOT n.gone AND NOT EXISTS (SELECT 1 FROM %[1]s t WHERE %[5]s)",
		table, l.structure.fields(l.kind, false), l.structure.join(", ", func(i int, _ *Column) string { return fmt.Sprintf("n.c%d", i) }), changes, same),
		"DROP TABLE "+changes)...)
}
