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
	table, held := l.Qualify(l.name), ""
	into := table + " (" + l.structure.fields(l.kind, false) + ")"
	var err error
	switch {
	case l.fresh:
		if err = l.Exec(ctx, l.createPostgres()...); err == nil {
			held, err = l.copy(ctx, into, ", FREEZE", false, rows)
		}
		// An index is built much faster from a full table than row by row.
		if key := l.structure.fields(l.kind, true); err == nil && key != "" {
			err = l.Exec(ctx, "SET LOCAL maintenance_work_mem = '256MB'", "ALTER TABLE "+table+" ADD PRIMARY KEY ("+key+")")
		}
	case !l.record.Changes: // TRUNCATE would keep readers out, and show an earlier snapshot an empty table
		if err = l.Exec(ctx, "DELETE FROM "+table); err == nil {
			held, err = l.copy(ctx, into, "", false, rows)
		}
	default:
		if l.structure.Columns().Keyed() {
			err = l.mergePostgres(ctx, rows)
		} else {
			_, err = l.copy(ctx, into, "", false, rows)
		}
		if err == nil {
			held, err = l.count(ctx, l.name)
		}
	}
	if err != nil {
		return err
	}
	return l.finish(ctx, held)
}

func (l *load) createPostgres() []string {
	table, types := l.Qualify(l.name), l.structure.sqlTypes(false)
	drop := "DROP TABLE IF EXISTS " + table
	if l.Cascade {
		drop += " CASCADE"
	}
	statements := []string{drop, "CREATE TABLE " + table + " (" + l.structure.join(", ", func(i int, c *Column) string {
		if c.Key && c.Type == lake.Text { // keys are compared by their bytes, which also sorts fastest
			return l.Quote(c.Field) + " " + types[i] + ` COLLATE "C" NOT NULL`
		} else if c.Key {
			return l.Quote(c.Field) + " " + types[i] + " NOT NULL"
		}
		return l.Quote(c.Field) + " " + types[i]
	}) + ")", "COMMENT ON TABLE " + table + " IS " + l.literal(l.comment)}
	for _, c := range l.structure {
		statements = append(statements, "COMMENT ON COLUMN "+table+"."+l.Quote(c.Field)+" IS "+l.literal(c.Name))
	}
	return statements
}

// mergePostgres updates rows in place, so that columns which the consumer has added keep their values.
func (l *load) mergePostgres(ctx context.Context, rows Rows) error {
	const changes = "pg_temp.catalogchain_changes"
	table, types := l.Qualify(l.name), l.structure.sqlTypes(false)
	columns := l.structure.join(", ", func(i int, _ *Column) string { return fmt.Sprintf("c%d %s", i, types[i]) })
	if err := l.Exec(ctx, "CREATE TEMPORARY TABLE catalogchain_changes ("+columns+", gone boolean)"); err != nil {
		return err
	}
	if _, err := l.copy(ctx, changes, "", true, rows); err != nil {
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
	statements := []string{"ANALYZE " + changes, fmt.Sprintf("DELETE FROM %s t USING %s n WHERE n.gone AND %s", table, changes, same)}
	if set := pairs(", ", "", false); set != "" {
		statements = append(statements, fmt.Sprintf("UPDATE %s t SET %s FROM %s n WHERE NOT n.gone AND %s", table, set, changes, same))
	}
	return l.Exec(ctx, append(statements, fmt.Sprintf("INSERT INTO %[1]s (%s) SELECT %s FROM %s n WHERE NOT n.gone AND NOT EXISTS (SELECT 1 FROM %[1]s t WHERE %[5]s)",
		table, l.structure.fields(l.kind, false), l.structure.join(", ", func(i int, _ *Column) string { return fmt.Sprintf("n.c%d", i) }), changes, same),
		"DROP TABLE "+changes)...)
}
