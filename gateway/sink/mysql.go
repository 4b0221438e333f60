package sink

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/lake"
)

// mySQL fills a new structure under another name, because its DDL would commit the transaction. A
// crash before the renaming leaves a reconciliation row that does not fit the table, so the next
// delivery sends all rows again.
func (l *load) mySQL(ctx context.Context, rows Rows) error {
	sum := sha256.Sum256([]byte(l.name))
	filled, spare, old := l.name, fmt.Sprintf("catalogchain_new_%x", sum[:6]), l.Qualify(fmt.Sprintf("catalogchain_old_%x", sum[:6]))
	start, merges := []string{"DROP TABLE IF EXISTS " + l.Qualify(spare) + ", " + old}, !l.fresh && !l.record.Changes && l.structure.Columns().Keyed()
	var after []string
	if l.alter != nil {
		before, later, err := l.alterMySQL(ctx)
		if start, after = append(start, before...), later; err != nil {
			return err
		}
	}
	if l.fresh || merges { // a temporary table would take a further privilege
		create, err := l.createMySQL(ctx, spare)
		if filled, start = spare, append(start, create); err != nil {
			return err
		}
	}
	if start = append(start, "START TRANSACTION"); filled == l.name && !l.record.Changes {
		start = append(start, "DELETE FROM "+l.Qualify(filled))
	}
	if err := l.Exec(ctx, start...); err != nil {
		return err
	}
	if err := l.writeMySQL(ctx, l.Qualify(filled), rows); err != nil {
		return err
	}
	if merges {
		if err := l.mergeMySQL(ctx, l.Qualify(spare)); err != nil {
			return err
		}
		filled, after = l.name, append([]string{"DROP TABLE " + l.Qualify(spare)}, after...)
	}
	held, err := l.count(ctx, filled)
	if err == nil {
		err = l.finish(ctx, held)
	}
	switch table := l.Qualify(l.name); {
	case err != nil:
		return err
	case !l.fresh:
		return l.Exec(ctx, after...)
	case l.Table.comment == "":
		return l.Exec(ctx, "RENAME TABLE "+l.Qualify(filled)+" TO "+table)
	default:
		return l.Exec(ctx, "RENAME TABLE "+table+" TO "+old+", "+l.Qualify(filled)+" TO "+table, "DROP TABLE "+old)
	}
}

// mergeMySQL makes the table equal to another in place, as mergePostgres does.
func (l *load) mergeMySQL(ctx context.Context, sent string) error {
	table, fields := l.Qualify(l.name), l.structure.fields(l.kind, false)
	pairs := func(separator string, key bool) string {
		return l.structure.join(separator, func(_ int, c *Column) string {
			if c.Key != key {
				return ""
			}
			return fmt.Sprintf("%s.%s = n.%[2]s", table, l.Quote(c.Field))
		})
	}
	same, set := pairs(" AND ", true), pairs(", ", false)
	if l.alter != nil { // these columns outlast the commit
		for _, c := range l.alter.dropped {
			set += ", " + table + "." + l.Quote(c.Field) + " = NULL"
		}
	}
	statements := []string{fmt.Sprintf("DELETE FROM %s WHERE NOT EXISTS (SELECT 1 FROM %s n WHERE %s)", table, sent, same)}
	if set != "" {
		statements = append(statements, fmt.Sprintf("UPDATE %s JOIN %s n ON %s SET %s", table, sent, same, strings.TrimPrefix(set, ", ")))
	}
	return l.Exec(ctx, append(statements,
		fmt.Sprintf("INSERT INTO %[1]s (%[2]s) SELECT %[2]s FROM %[3]s n WHERE NOT EXISTS (SELECT 1 FROM %[1]s WHERE %[4]s)", table, fields, sent, same))...)
}

func (l *load) createMySQL(ctx context.Context, name string) (string, error) {
	// utf8mb4_bin would take "a" and "a " for one key.
	collation, err := l.Value(ctx, "SELECT collation_name FROM information_schema.collations WHERE collation_name IN ('utf8mb4_nopad_bin', 'utf8mb4_0900_bin')")
	types := l.structure.sqlTypes(true)
	columns := l.structure.join(", ", func(i int, c *Column) string { return l.defineMySQL(c, types[i]) })
	if key := l.structure.fields(l.kind, true); key != "" {
		columns += ", PRIMARY KEY (" + key + ")"
	}
	return fmt.Sprintf("CREATE TABLE %s (%s) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = %s COMMENT = %s",
		l.Qualify(name), columns, l.Quote(cmp.Or(collation, "utf8mb4_bin")), l.literal(l.comment)), err
}

func (l *load) defineMySQL(c *Column, sqlType string) string {
	return l.Quote(c.Field) + " " + sqlType + " COMMENT " + l.literal(unfit.ReplaceAllString(c.Name, "_"))
}

// statement gathers rows between a head and a tail.
type statement struct {
	head, tail string
	rows       []byte
}

func (l *load) writeMySQL(ctx context.Context, table string, rows Rows) error {
	put := &statement{head: "INSERT INTO " + table + " (" + l.structure.fields(l.kind, false) + ") VALUES "}
	gone := &statement{head: "DELETE FROM " + table + " WHERE (" + l.structure.fields(l.kind, true) + ") IN (", tail: ")"}
	if l.record.Changes {
		put.tail = " ON DUPLICATE KEY UPDATE " + l.structure.join(", ", func(_ int, c *Column) string {
			return fmt.Sprintf("%[1]s = VALUES(%[1]s)", l.Quote(c.Field))
		})
	}
	run := func(s *statement) error {
		if len(s.rows) == 0 {
			return nil
		}
		sql := s.head + string(s.rows[1:]) + s.tail
		s.rows = s.rows[:0]
		return l.Exec(ctx, sql)
	}
	for row, err := range rows {
		if err != nil {
			return err
		}
		s := put
		if row.Op == lake.Delete {
			s = gone
		}
		if s.rows = l.appendTuple(append(s.rows, ','), row); len(s.rows) >= chunkSize {
			if err := run(s); err != nil {
				return err
			}
		}
	}
	if err := run(gone); err != nil {
		return err
	}
	return run(put)
}

func (l *load) appendTuple(b []byte, row *lake.Row) []byte {
	l.rows++
	b = append(b, '(')
	for i, value := range row.Values {
		switch c := &l.structure[i]; {
		case row.Op == lake.Delete && !c.Key:
			continue
		case value.Null:
			b = append(b, "NULL"...)
		case c.Sealed:
			b = append(l.seal.append(append(b, '\''), value.Text), '\'')
		case c.Type == lake.Binary:
			b = append(hex.AppendEncode(append(b, "X'"...), []byte(value.Text)), '\'')
		// In quotes, a long number would be compared as a double.
		case (c.Type == lake.Integer || c.Type == lake.Decimal || c.Type == lake.Boolean) && isStandard(&c.Column, value.Text):
			b = append(b, value.Text...)
		default:
			b = append(b, l.literal(value.Text)...)
		}
		b = append(b, ',')
	}
	b[len(b)-1] = ')'
	return b
}

func isStandard(c *lake.Column, text string) bool {
	standard, ok := c.Standard(text)
	return ok && standard == text
}
