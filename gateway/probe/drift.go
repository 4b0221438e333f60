package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The ways in which a table can differ from its entry.
var (
	ErrTableGone = fault.Define(fault.Conflict, "drift.table_gone",
		"the table %q is no longer there", "表 %q 已不存在")
	ErrColumnGone = fault.Define(fault.Conflict, "drift.column_gone",
		"the table has no column for this item", "表中没有该信息项对应的字段")
	ErrColumnAdded = fault.Define(fault.Conflict, "drift.column_added",
		"the entry has no item for this column (%s)", "目录中没有该字段（%s）对应的信息项")
	ErrColumnType = fault.Define(fault.Conflict, "drift.type",
		"the entry says %s%s, and the table has %s", "目录中为%s%s，表中为 %s")
	ErrKeyGone = fault.Define(fault.Conflict, "drift.key_gone",
		"part of the key in the entry, but not in the table", "在目录中是主键，在表中不是")
	ErrKeyAdded = fault.Define(fault.Conflict, "drift.key_added",
		"part of the key in the table, but not in the entry", "在表中是主键，在目录中不是")
	ErrNullable = fault.Define(fault.Conflict, "drift.nullable",
		"required in the entry, but the table allows it to be empty", "在目录中必填，在表中允许为空")
)

// itemTypes lists the item types that describe each class of column. A draft takes the first.
var itemTypes = map[source.Class][]string{
	source.Text:     {"string", "text", "memo", "general"},
	source.LongText: {"text", "string", "memo", "general"},
	source.Integer:  {"integer", "number", "boolean"},
	source.Decimal:  {"number", "currency"},
	source.Money:    {"currency", "number"},
	source.Float:    {"float", "double"},
	source.Double:   {"double", "float"},
	source.Boolean:  {"boolean"},
	source.Date:     {"date"},
	source.DateTime: {"datetime"},
	source.Binary:   {"binary", "general"},
}

// Drift lists how a table differs from an entry's items. Each difference is placed at its column.
// The order of columns, their comments and the case of their names do not count.
func Drift(items []*ledgerpb.Item, table source.Table) fault.List {
	var differences fault.List
	described := shape{Table: table}.pair(items)
	for _, item := range items {
		if !slices.Contains(described, item) {
			differences.Add(ErrColumnGone.New().At(cmp.Or(item.Field, item.Name)))
		}
	}
	for i, column := range table.Columns {
		item := described[i]
		if item == nil {
			if !bookkeeping(table, column) {
				differences.Add(ErrColumnAdded.New(column.Declared).At(column.Name))
			}
			continue
		}
		if !sameType(item, column) {
			differences.Add(ErrColumnType.New(rules.ItemTypes.Label(item.Type), size(item), column.Declared).At(column.Name))
		}
		switch {
		case table.View: // which has no constraints to compare
		case item.Key && !column.Key:
			differences.Add(ErrKeyGone.New().At(column.Name))
		case column.Key && !item.Key:
			differences.Add(ErrKeyAdded.New().At(column.Name))
		case item.Required && !column.Required:
			differences.Add(ErrNullable.New().At(column.Name))
		}
	}
	return differences
}

// pair finds each column's item, or nil. A table's column goes by the item's field, and by its name
// only if it has none, so that a renamed column shows. A file's heading goes by either.
func (s shape) pair(items []*ledgerpb.Item) []*ledgerpb.Item {
	byField, byName := map[string]*ledgerpb.Item{}, map[string]*ledgerpb.Item{}
	for _, item := range items {
		if item.Field != "" {
			byField[strings.ToLower(item.Field)] = item
		}
		if item.Field == "" || s.file {
			byName[strings.ToLower(item.Name)] = item
		}
	}
	described, used := make([]*ledgerpb.Item, len(s.Columns)), map[*ledgerpb.Item]bool{}
	for i, column := range s.Columns {
		name := strings.ToLower(column.Name)
		item := cmp.Or(byField[name], byName[name])
		if item == nil && len(byName) > 0 {
			item = byName[strings.ToLower(label(column.Comment))]
		}
		if !used[item] {
			described[i], used[item] = item, true
		}
	}
	return described
}

// sameType compares sizes only where the item gives one and the class has one.
func sameType(item *ledgerpb.Item, column source.Column) bool {
	sized := item.Length > 0 && slices.Contains([]source.Class{source.Text, source.LongText, source.Decimal}, column.Class)
	return slices.Contains(itemTypes[column.Class], item.Type) && (!sized || item.Length == column.Length && item.Scale == column.Scale)
}

func size(item *ledgerpb.Item) string {
	switch {
	case item.Scale > 0:
		return fmt.Sprintf("(%d,%d)", item.Length, item.Scale)
	case item.Length > 0:
		return fmt.Sprintf("(%d)", item.Length)
	}
	return ""
}

// bookkeeping reports a column that a front table has only for the sake of collection: Shanghai's
// jhpt_ columns, or Shandong's four when they come together.
func bookkeeping(table source.Table, column source.Column) bool {
	shandong := []string{"id", "batch", "operation", "time"}
	lacks := func(name string) bool {
		return !slices.ContainsFunc(table.Columns, func(c source.Column) bool { return strings.EqualFold(c.Name, name) })
	}
	name := strings.ToLower(column.Name)
	return strings.HasPrefix(name, "jhpt_") || slices.Contains(shandong, name) && !slices.ContainsFunc(shandong, lacks)
}
