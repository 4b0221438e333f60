package sink

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/catalogchain/catalogchain/gateway/lake"
)

// mySQL fills a new structure under another name, because its DDL would commit the transaction. A
// crash before the renaming leaves a reconciliation row that does not fit the table, so the next
// delivery sends all rows again.
func (l *load) mySQL(ctx context.Context, rows Rows) error {
	sum := sha256.Sum256([]byte(l.name))
	filled, spare, old := l.name, fmt.Sprintf("catalogchain_new_%x", sum[:6]), l.Qualify(fmt.Sprintf("catalogchain_old_%x", sum[:6]))
	var before, after []string
	var err error
	if l.alter != nil {
		if before, after, err = l.alterMySQL(ctx); err != nil {
			return err
		}
	}
	create := func(structure Structure, comment string) []string {
		var statement string
		statement, err = l.createMySQL(ctx, spare, structure, comment)
		return []string{"DROP TABLE IF EXISTS " + l.Qualify(spare) + ", " + old, statement, "START TRANSACTION"}
	}
	start, sentKeys := []string{"START TRANSACTION"}, ""
	switch {
	case l.fresh:
		filled, start = spare, create(l.structure, l.comment)
	case l.record.Changes:
	case l.structure.Columns().Keyed():
		// Rows are updated in place, as in PostgreSQL. A temporary table for their keys would take a further privilege.
		sentKeys, start = l.Qualify(spare), create(slices.DeleteFunc(slices.Clone(l.structure), func(c Column) bool { return !c.Key }), "")
		after = append(after, "DROP TABLE "+sentKeys)
	default:
		start = append(start, "DELETE FROM "+l.Qualify(filled))
	}
	if err != nil {
		return err
	}
	if err := l.Exec(ctx, append(before, start...)...); err != nil {
		return err
	}
	if err := l.writeMySQL(ctx, l.Qualify(filled), sentKeys, rows); err != nil {
		return err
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

func (l *load) createMySQL(ctx context.Context, name string, structure Structure, comment string) (string, error) {
	// utf8mb4_bin would take "a" and "a " for one key.
	collation, err := l.Value(ctx, "SELECT collation_name FROM information_schema.collations WHERE collation_name IN ('utf8mb4_nopad_bin', 'utf8mb4_0900_bin')")
	types := structure.sqlTypes(true)
	columns := structure.join(", ", func(i int, c *Column) string { return l.defineMySQL(c, types[i]) })
	if key := structure.fields(l.kind, true); key != "" {
		columns += ", PRIMARY KEY (" + key + ")"
	}
	return fmt.Sprintf("CREATE TABLE %s (%s) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = %s COMMENT = %s",
		l.Qualify(name), columns, l.Quote(cmp.Or(collation, "utf8mb4_bin")), l.literal(comment)), err
}

func (l *load) defineMySQL(c *Column, sqlType string) string {
	return l.Quote(c.Field) + " " + sqlType + " COMMENT " + l.literal(unfit.ReplaceAllString(c.Name, "_"))
}

// statement gathers rows between a head and a tail.
type statement struct {
	head, tail string
	onlyKey    bool
	rows       []byte
}

// writeMySQL applies the rows. Given an empty table for their keys, it also deletes every row that is not among them.
func (l *load) writeMySQL(ctx context.Context, table, sentKeys string, rows Rows) error {
	key := l.structure.fields(l.kind, true)
	put := &statement{head: "INSERT INTO " + table + " (" + l.structure.fields(l.kind, false) + ") VALUES "}
	gone := &statement{head: "DELETE FROM " + table + " WHERE (" + key + ") IN (", tail: ")", onlyKey: true}
	sent := &statement{head: "INSERT INTO " + sentKeys + " VALUES ", onlyKey: true}
	if !l.fresh {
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
	statements := map[lake.Op][]*statement{lake.Put: {put}, lake.Delete: {gone}}
	if sentKeys != "" {
		statements[lake.Put] = []*statement{put, sent}
	}
	for row, err := range rows {
		if err != nil {
			return err
		}
		l.rows++
		for _, s := range statements[row.Op] {
			if s.rows = l.appendTuple(append(s.rows, ','), row, s.onlyKey); len(s.rows) >= chunkSize {
				if err := run(s); err != nil {
					return err
				}
			}
		}
	}
	for _, s := range []*statement{gone, put, sent} {
		if err := run(s); err != nil {
			return err
		}
	}
	if sentKeys == "" {
		return nil
	}
	return l.Exec(ctx, "DELETE FROM "+table+" WHERE NOT EXISTS (SELECT 1 FROM "+sentKeys+" sent WHERE "+l.structure.join(" AND ", func(_ int, c *Column) string {
		if !c.Key {
			return ""
		}
		return fmt.Sprintf("sent.%s = %s.%[1]s", l.Quote(c.Field), table)
	})+")")
}

func (l *load) appendTuple(b []byte, row *lake.Row, onlyKey bool) []byte {
	b = append(b, '(')
	for i, value := range row.Values {
		switch c := &l.structure[i]; {
		case onlyKey && !c.Key:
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
