package sink

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
)

// alteration gives a table another structure in place, which keeps what the consumer has built on it:
// columns, indexes, views and privileges.
type alteration struct {
	added, dropped Structure
	types          []string // of the added columns
}

// planAlteration gives nil unless the structures differ only by ordinary columns that come or go.
func (l *load) planAlteration(ctx context.Context) (*alteration, error) {
	last, err := l.lastEntry(ctx, l.name)
	if err != nil || l.Table.comment != "#"+comment(l.grant, last.structure) {
		return nil, err
	}
	var old Structure
	if err := json.Unmarshal([]byte(last.structure), &old); err != nil {
		return nil, err
	}
	a := &alteration{added: l.structure.without(old), dropped: old.without(l.structure)}
	for _, c := range slices.Concat(a.added, a.dropped) {
		if c.Key || a.added.has(c.Field) && a.dropped.has(c.Field) {
			return nil, nil
		}
	}
	a.types = slices.Concat(old, a.added).sqlTypes(l.mysql)[len(old):]
	return a, nil
}

func (s Structure) without(others Structure) Structure {
	return slices.DeleteFunc(slices.Clone(s), func(c Column) bool {
		return slices.ContainsFunc(others, func(other Column) bool {
			other.Constant = c.Constant // which is not stored
			return other == c
		})
	})
}

func (s Structure) has(field string) bool {
	return slices.ContainsFunc(s, func(c Column) bool { return strings.EqualFold(c.Field, field) })
}

// alterPostgres belongs in the delivery's transaction.
func (l *load) alterPostgres() (statements []string) {
	alter := "ALTER TABLE " + l.Qualify(l.name)
	for _, c := range slices.Concat(l.alter.added, l.alter.dropped) {
		statements = append(statements, alter+" DROP IF EXISTS "+l.Quote(c.Field)+l.cascade())
	}
	for i, c := range l.alter.added {
		statements = append(statements, alter+" ADD "+l.Quote(c.Field)+" "+l.alter.types[i])
	}
	return append(statements, l.commentsPostgres()...)
}

// alterMySQL gives the statements for before the delivery's transaction and after it, since either would
// commit it. The first only add empty columns, so a delivery that fails leaves the earlier one whole.
func (l *load) alterMySQL(ctx context.Context) (before, after []string, err error) {
	present, err := l.Rows(ctx, "SELECT column_name FROM information_schema.columns WHERE table_schema = database() AND table_name = "+l.literal(l.name))
	exists := func(c Column) bool {
		return slices.ContainsFunc(present, func(row []string) bool { return strings.EqualFold(row[0], c.Field) })
	}
	alter := "ALTER TABLE " + l.Qualify(l.name)
	for i, c := range l.alter.added {
		verb := " ADD "
		if exists(c) { // from an attempt that failed
			verb = " MODIFY "
		}
		before = append(before, alter+verb+l.defineMySQL(&c, l.alter.types[i]))
	}
	alter += " COMMENT = " + l.literal(l.comment)
	l.alter.dropped = slices.DeleteFunc(l.alter.dropped, func(c Column) bool { return !exists(c) })
	for _, c := range l.alter.dropped {
		alter += ", DROP " + l.Quote(c.Field)
	}
	return before, []string{alter}, err
}
