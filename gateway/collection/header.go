package collection

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/front"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/gateway/watermark"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in a file's columns.
var (
	ErrColumnUnknown = fault.Define(fault.Invalid, "column.unknown",
		"the column %q is not an item of the entry; rename it, or choose to ignore extra columns",
		"列 %q 不是该目录的信息项；请修改列名，或选择忽略多余的列")
	ErrColumnMissing = fault.Define(fault.Invalid, "column.missing",
		"the file has no column for the item %q", "文件缺少信息项 %q 对应的列")
	ErrColumnPath = fault.Define(fault.Invalid, "column.no_path",
		"the file has no column %s, which names each row's attachment", "文件缺少 %s 列，无法确定各行的附件")
	ErrColumnTwice = fault.Define(fault.Invalid, "column.twice",
		"the columns %q and %q are both the item %q", "列 %q 和 %q 对应同一个信息项 %q")
)

// absent is the column of an item that a file leaves out.
const absent = -1

// start finds the file's table and its columns, or closes the file.
func (f *fileFeed) start() error {
	items := f.plan.content.Items
	f.values = make([]lake.Value, len(items))
	err := f.findTable(items)
	if err == nil {
		f.table.ReuseCells()
		err = f.matchColumns(items, f.plan.task.Mode)
	}
	if err != nil {
		f.close()
	}
	return err
}

func (f *fileFeed) read(noHeader bool, names []string) (*tabular.Table, error) {
	o := f.options
	return tabular.Read(f, f.file.Size(), tabular.Options{
		Sheet: o.Sheet, Encoding: o.Encoding, Separator: o.Separator, HeaderLine: o.HeaderLine, NoHeader: noHeader, Columns: names,
	})
}

// findTable takes a file to have no header if its first line names no item and reads as a row.
func (f *fileFeed) findTable(items []*ledgerpb.Item) (err error) {
	var names, fields []string
	for _, item := range items {
		names, fields = append(names, item.Name), append(fields, cmp.Or(item.Field, item.Name))
	}
	find := itemFinder(items)
	isItem := func(name string) bool { _, ok := find(name); return ok }
	f.table, err = f.read(f.options.NoHeader, slices.Concat(names, fields))
	switch {
	case err != nil && !tabular.ErrRepeatedColumn.Is(err) && !tabular.ErrStackedHeader.Is(err), err == nil && f.table.Format == tabular.JSON:
		return err
	case !f.options.NoHeader && (f.options.HeaderLine != 0 || err == nil && slices.ContainsFunc(f.table.Columns, isItem) && f.table.HeaderLine != 0):
		return err
	}
	lines, readErr := f.read(true, nil)
	if readErr != nil {
		return readErr
	}
	first, _ := lines.Next() // an error comes again with the rows
	names = nameByOrder(names, first.Cells)
	if !f.options.NoHeader {
		if slices.ContainsFunc(first.Cells, isItem) || !readsAsRow(items, names, first) {
			return err
		}
		f.note("no_header", fault.Text{EN: "there is no header, so the fields were read in the order of the items", ZH: "文件没有表头，各字段按信息项的顺序读取"})
	}
	f.table, err = f.read(true, names)
	return err
}

var longNumber = regexp.MustCompile(`\d{5}`)

// readsAsRow asks for something that no header has: a date or a number where an item needs one, a
// code, or a convention's columns. Words alone might be a header with other names.
func readsAsRow(items []*ledgerpb.Item, names []string, first tabular.Row) bool {
	if len(names) > len(items) || first.Filled() < min(2, len(items)) { // the second is a title
		return len(names) > len(items)
	}
	for i, item := range items {
		cell := strings.TrimSpace(first.Cell(i))
		if longNumber.MatchString(cell) || cell != "" && quality.Typed(item) && new(view.Shape(item)).Accepts(cell) {
			return true
		}
	}
	return false
}

// itemFinder knows an item by its name or its field. An exact spelling wins over one that differs
// in case, width or spaces, and a name over a field.
func itemFinder(items []*ledgerpb.Item) func(column string) (int, bool) {
	exact, folded := map[string]int{}, map[string]int{}
	for _, label := range []func(*ledgerpb.Item) string{(*ledgerpb.Item).GetField, (*ledgerpb.Item).GetName} {
		for i, item := range items {
			if name := label(item); name != "" {
				exact[name], folded[tabular.Key(name)] = i, i
			}
		}
	}
	return func(column string) (int, bool) {
		i, ok := exact[column]
		if !ok {
			i, ok = folded[tabular.Key(column)]
		}
		return i, ok
	}
}

// matchColumns finds the file's column for each item.
func (f *fileFeed) matchColumns(items []*ledgerpb.Item, mode string) error {
	var problems fault.List
	find, names := itemFinder(items), f.table.Columns
	f.columns = slices.Repeat([]int{absent}, len(items))
	if len(names) == 0 {
		if _, err := f.table.Next(); errors.Is(err, io.EOF) { // a JSON list without rows
			return nil
		}
	}
	fields := make([]string, len(names))
	for column, name := range names {
		if i, ok := find(name); ok {
			fields[column] = cmp.Or(items[i].Field, items[i].Name)
		}
	}
	if f.findExtras(fields); f.attach != nil && f.extras.columns[extraPath] == absent {
		problems.Add(ErrColumnPath.New(front.FilePath))
	}
	for column, name := range names {
		place := f.table.Place(max(f.table.HeaderLine, 1), column)
		switch i, ok := find(name); {
		case ok && f.columns[i] == absent:
			f.columns[i] = column
		case ok:
			problems.Add(ErrColumnTwice.New(names[f.columns[i]], name, items[i].Name).At(place))
		case slices.Contains(f.extras.columns[:], column):
		case f.options.IgnoreExtra, watermark.IsColumn(name):
			f.note("extra_column", fault.Textf("the column %q is not an item, and was ignored", "列 %q 不是信息项，已忽略", quality.Excerpt(name)))
		default:
			problems.Add(ErrColumnUnknown.New(quality.Excerpt(name)).At(place))
		}
	}
	// A merge replaces whole rows, so a column left out would wipe the values that are there.
	needsAll := mode == rules.ModeMerge || slices.Max(f.columns) == absent
	for i, item := range items {
		switch {
		case f.columns[i] != absent:
		case item.Required || item.Key || needsAll:
			problems.Add(ErrColumnMissing.New(item.Name))
		default:
			f.note("missing_column", fault.Textf("there is no column for the optional item %q; it is left empty", "文件没有选填项 %q，按空值入库", item.Name))
		}
	}
	return problems.Err()
}

// noteDepartures adds what the standards ask only of a front machine's files.
func (f *fileFeed) noteDepartures() {
	if len(f.table.Columns) == 0 {
		return
	}
	present := slices.DeleteFunc(slices.Clone(f.columns), func(column int) bool { return column == absent })
	if !slices.IsSorted(present) && f.table.Format != tabular.JSON {
		f.note("column_order", fault.Text{EN: "the columns are not in the order of the items, and were matched by name", ZH: "字段顺序与编目顺序不一致，已按列名对应"})
	}
	if f.table.Merged() {
		f.note("merged", fault.Text{EN: "the sheet has merged cells; one that spans rows gives its value to each", ZH: "工作表含有合并单元格，跨行合并的值已计入各行"})
	}
	if f.extras.columns[extraTime] == absent {
		f.note("no_time", fault.Text{
			EN: "there is no jhpt_update_time, nor TIME with BATCH and OPERATION, so the row that arrives last wins",
			ZH: "文件没有 jhpt_update_time 或 BATCH、OPERATION、TIME 字段，同一主键以后到的数据为准",
		})
	}
}

func (f *fileFeed) note(kind string, text fault.Text) {
	f.notes = append(f.notes, tabular.Note{Kind: kind, Text: text})
}
