package tables

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/front"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/gateway/watermark"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The standard's limits (DB31/T 1240, 6.2.2 c).
const (
	maxName      = 128
	maxPrecision = 38
)

// Ways in which front tables fall short.
var (
	ErrNoTable = fault.Define(fault.Invalid, "table.missing",
		"there is no table %q, or the user may not read it", "表 %q 不存在，或该用户无权读取")
	ErrNoColumn = fault.Define(fault.Invalid, "table.column_missing",
		"%s has no column %s", "表 %s 缺少字段 %s")
	ErrExtraColumn = fault.Define(fault.Invalid, "table.column_extra",
		"the column %s is not an item of the entry", "字段 %s 不是目录的信息项")
	ErrColumnType = fault.Define(fault.Invalid, "table.column_type",
		"the column %s is %s, which does not fit %s", "字段 %s 的类型为 %s，与%s不符")
	ErrReserved = fault.Define(fault.Invalid, "table.reserved",
		"the item %s has the name of one of the convention's columns; give it another field name", "信息项 %s 与规范的扩展字段同名，请修改其字段名")
	ErrKey = fault.Define(fault.Invalid, "table.key",
		"the primary key is (%s), and must be (%s)", "主键为（%s），应为（%s）")
	ErrName = fault.Define(fault.Invalid, "table.name",
		"the name %.40q… has more than %d characters", "名称 %.40q… 超过 %d 个字符")
	ErrPrecision = fault.Define(fault.Invalid, "table.precision",
		"the column %s has %d digits, where %d are allowed", "字段 %s 的精度为 %d 位，最多允许 %d 位")
	ErrEncoding = fault.Define(fault.Invalid, "table.encoding",
		"%s is encoded as %s, and must be UTF-8", "%s 的字符编码为 %s，应为 UTF-8")
	ErrNarrowState = fault.Define(fault.Invalid, "table.narrow_state",
		"the column %s is %s, which cannot hold -1; widen it", "字段 %s 的类型为 %s，无法保存 -1，请加宽")
	ErrLogSetting = fault.Define(fault.Invalid, "table.log_setting",
		"collecting by log needs: %s", "按日志归集需要：%s")
	ErrNoLog = fault.Define(fault.Invalid, "table.no_log",
		"the log of %s cannot be read; choose another method", "不支持读取 %s 的日志，请选择其他方式")
)

// checkEntry finds what no table could mend.
func checkEntry(kind string, s Settings, items []*ledgerpb.Item) (problems fault.List) {
	if s.Method != Full && !slices.ContainsFunc(items, (*ledgerpb.Item).GetKey) {
		problems.Add(rules.ErrNoKey.New().At("entry"))
	}
	if s.Method == Log && kind != source.Protocol(kind) {
		problems.Add(ErrNoLog.New(kind).At("method"))
	}
	names := []string{s.Table, s.ReportTable}
	for _, item := range items {
		names = append(names, item.Field)
		name := strings.ToLower(columnName(kind, item))
		if s.Method == Shandong && slices.Contains(front.Shandong, name) && (name != front.RecordID || !item.Key) {
			problems.Add(ErrReserved.New(item.Name))
		}
	}
	for _, name := range names {
		if utf8.RuneCountInString(name) > maxName {
			problems.Add(ErrName.New(name, maxName))
		}
	}
	return problems
}

// inspection gathers the faults of a task's tables while it works out their layout.
type inspection struct {
	*source.Session
	problems fault.List
}

// inspect returns a layout that may be used only if there are no problems.
func inspect(ctx context.Context, session *source.Session, s Settings, items []*ledgerpb.Item) (*layout, fault.List, error) {
	in := &inspection{session, checkEntry(session.Settings.Kind, s, items)}
	l := &layout{Session: session, settings: s, items: len(items), reports: map[string]string{}}
	var err error
	if l.table, err = in.table(ctx, s.Table, "table"); err != nil {
		return nil, nil, err
	}
	if l.table != nil {
		in.columns(l, items)
		in.key(l, items)
		if err := cmp.Or(in.encoding(ctx, l), in.log(ctx, l)); err != nil {
			return nil, nil, err
		}
	}
	if s.reports() {
		err = in.reportTable(ctx, l)
	}
	return l, in.problems, err
}

func (in *inspection) table(ctx context.Context, name, field string) (*source.Table, error) {
	table, err := in.Table(ctx, source.FitName(in.Settings.Kind, name))
	if table == nil && err == nil {
		in.problems.Add(ErrNoTable.New(name).At(field))
	}
	return table, err
}

// find prefers a name's own spelling, and otherwise takes it in any case.
func find(columns []source.Column, names ...string) int {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, name := range names {
			if i := slices.IndexFunc(columns, func(c source.Column) bool { return same(c.Name, name) }); i >= 0 {
				return i
			}
		}
	}
	return -1
}

// need returns a table's column for an item, and notes if it is missing or of another type.
func (in *inspection) need(table *source.Table, item *ledgerpb.Item, spare bool, names ...string) (source.Column, bool) {
	i := find(table.Columns, names...)
	if i < 0 {
		if !spare {
			in.problems.Add(ErrNoColumn.New(table.Name, names[0]))
		}
		return source.Column{}, false
	}
	column := table.Columns[i]
	if !fits(item, column) {
		label, size := rules.ItemTypes.Label(cmp.Or(item.Type, "string")), ""
		if item.Length > 0 {
			size = strings.Replace(fmt.Sprintf("(%d,%d)", item.Length, item.Scale), ",0)", ")", 1)
		}
		in.problems.Add(ErrColumnType.New(column.Name, column.Declared,
			fault.Text{EN: label.EN + size, ZH: label.ZH + size}))
	}
	return column, true
}

// fits reports whether a column's type is that of an item, and no roomier. Front tables often hold
// numbers and dates as text, which passes here and is checked row by row.
func fits(item *ledgerpb.Item, c source.Column) bool {
	shape, own := view.Shape(item), item.Name == "" // the conventions' columns may have any size
	switch c.Class {
	case source.Text, source.LongText:
		return shape.Type != lake.Binary && (own || shape.Type != lake.Text || item.Length == 0 || c.Length <= item.Length)
	case source.Integer:
		return shape.Type == lake.Decimal || shape.Type == lake.Float || shape.Type == lake.Boolean || own && shape.Type == lake.Text
	case source.Decimal, source.Money:
		return shape.Type == lake.Float || shape.Type == lake.Decimal &&
			(own || c.Length > maxPrecision || int(c.Scale) <= shape.Scale && int(c.Length)-int(c.Scale) <= shape.Precision-shape.Scale)
	case source.Float, source.Double:
		return shape.Type == lake.Float
	case source.Boolean:
		return shape.Type == lake.Boolean || item == flag
	case source.Date:
		return shape.Type == lake.Date || own && shape.Type == lake.DateTime
	case source.DateTime:
		return shape.Type == lake.DateTime
	}
	return shape.Type == lake.Binary
}

func (in *inspection) columns(l *layout, items []*ledgerpb.Item) {
	kind := in.Settings.Kind
	for _, item := range items {
		column, _ := in.need(l.table, item, false, columnName(kind, item), source.FitName(kind, item.Name))
		l.columns = append(l.columns, column)
	}
	// Shanghai's columns may be in any table, whichever way it is read.
	spares := []wanted{{name: front.Deleted, item: flag, spare: true}}
	for _, extra := range append(l.settings.extras(), spares...) {
		if find(l.columns, extra.name) < 0 || extra.name == l.settings.axis() {
			if column, ok := in.need(l.table, extra.item, extra.spare, extra.name); ok && find(l.columns, column.Name) < 0 {
				l.columns = append(l.columns, column)
			}
		}
	}
	for _, column := range l.table.Columns {
		// A table that another installation has delivered has its watermark.
		known := slices.Contains(front.Shanghai, strings.ToLower(column.Name)) || column.Name == "_"+watermark.ColumnName
		if find(l.columns, column.Name) < 0 && !known {
			in.problems.Add(ErrExtraColumn.New(column.Name))
		}
		if column.Class == source.Decimal && column.Length > maxPrecision {
			in.problems.Add(ErrPrecision.New(column.Name, column.Length, maxPrecision))
		}
	}
}

func (in *inspection) key(l *layout, items []*ledgerpb.Item) {
	var has, entry []string
	l.distinct = true
	for i, item := range items {
		if item.Key {
			entry = append(entry, strings.ToLower(cmp.Or(l.columns[i].Name, item.Name)))
			// The texts 7 and 007 are two keys in the table, and one as numbers.
			l.distinct = l.distinct && (l.columns[i].Class != source.Text || view.Shape(item).Type == lake.Text)
		}
	}
	for _, column := range l.table.Columns {
		if column.Key {
			has, l.key = append(has, strings.ToLower(column.Name)), append(l.key, find(l.columns, column.Name))
		}
	}
	slices.Sort(has)
	slices.Sort(entry)
	want := entry
	if l.settings.Method == Shandong {
		want = []string{front.RecordID}
	}
	if l.distinct = l.distinct && slices.Equal(has, entry); l.settings.Method != Full && len(want) > 0 && !slices.Equal(has, want) {
		in.problems.Add(ErrKey.New(strings.Join(has, ", "), strings.Join(want, ", ")))
	}
}

func (in *inspection) encoding(ctx context.Context, l *layout) error {
	query := "SELECT current_database(), current_setting('server_encoding')"
	if l.mysql() {
		query = `SELECT column_name, character_set_name FROM information_schema.columns
			WHERE table_schema = database() AND character_set_name IS NOT NULL AND table_name = ` + l.literal(l.table.Name)
	}
	rows, err := in.Rows(ctx, query)
	for _, row := range rows {
		if set := strings.ToLower(row[1]); !strings.HasPrefix(set, "utf8") && set != "ascii" {
			in.problems.Add(ErrEncoding.New(row[0], row[1]))
		}
	}
	return err
}

func (in *inspection) log(ctx context.Context, l *layout) error {
	if l.settings.Method != Log || in.Settings.Kind != source.Protocol(in.Settings.Kind) {
		return nil
	}
	table, publication := in.Qualify(l.table.Name), publicationName(l.settings.Table)
	needs := [][2]string{
		{"wal_level = logical", "current_setting('wal_level') = 'logical'"},
		{"ALTER ROLE … REPLICATION", "(SELECT rolreplication OR rolsuper FROM pg_roles WHERE rolname = current_user)"},
		{"ALTER TABLE " + table + " REPLICA IDENTITY FULL", "(SELECT relreplident = 'f' FROM pg_class WHERE oid = " + l.literal(table) + "::regclass)"},
		{"no generated column", "NOT EXISTS (SELECT 1 FROM pg_attribute WHERE attgenerated <> '' AND attrelid = " + l.literal(table) + "::regclass)"},
		{"CREATE PUBLICATION " + publication + " FOR TABLE " + table, fmt.Sprintf(`EXISTS (SELECT 1 FROM pg_publication JOIN pg_publication_tables USING (pubname)
			WHERE pubname = '%s' AND schemaname = %s AND tablename = %s AND pubinsert AND pubupdate AND pubdelete AND pubtruncate)`,
			publication, l.literal(in.Settings.Schema), l.literal(l.table.Name))},
		// Through JSON, because a server before version 15 has no such column.
		{"a publication without a row filter", fmt.Sprintf(`NOT EXISTS (SELECT 1 FROM pg_publication_tables t
			WHERE pubname = '%s' AND to_jsonb(t)->>'rowfilter' IS NOT NULL)`, publication)},
	}
	if l.mysql() {
		needs = [][2]string{{"log_bin = ON", "@@log_bin"}, {"binlog_format = ROW", "@@global.binlog_format = 'ROW'"}, {"binlog_row_image = FULL", "@@global.binlog_row_image = 'FULL'"}}
	}
	for _, need := range needs {
		if met, err := in.Value(ctx, "SELECT "+need[1]); err != nil {
			return err
		} else if met != "t" && met != "1" {
			in.problems.Add(ErrLogSetting.New(need[0]))
		}
	}
	return nil
}

// HoldsState reports whether a reconciliation table's column has room for -1.
func HoldsState(c source.Column) bool {
	return (c.Class != source.Text || c.Length != 1) && !strings.Contains(c.Declared, "unsigned")
}

func (in *inspection) reportTable(ctx context.Context, l *layout) error {
	table, err := in.table(ctx, l.settings.ReportTable, "report_table")
	if table == nil {
		return err
	}
	l.reportTable = in.Qualify(table.Name)
	for _, want := range reportTables[l.settings.Method].columns {
		column, ok := in.need(table, want.item, want.spare, l.settings.reportColumn(want.name))
		if ok {
			l.reports[want.name] = in.Quote(column.Name)
		}
		if want.name == reportState && !HoldsState(column) {
			in.problems.Add(ErrNarrowState.New(column.Name, column.Declared))
		}
	}
	return nil
}
