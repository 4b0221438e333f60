package collection

import (
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/tabular"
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
	ErrColumnTwice = fault.Define(fault.Invalid, "column.twice",
		"the columns %q and %q are both the item %q", "列 %q 和 %q 对应同一个信息项 %q")
)

// absent is the column of an item that a file leaves out.
const absent = -1

// expectedNames tells the reader what a header looks like or, with none, what the columns are.
func expectedNames(items []*ledgerpb.Item, noHeader bool) (names []string) {
	for _, item := range items {
		names = append(names, item.Name)
	}
	for _, item := range items {
		if item.Field != "" && !noHeader {
			names = append(names, item.Field)
		}
	}
	return names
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
	for column, name := range names {
		place := f.table.Place(max(f.table.HeaderLine, 1), column)
		switch i, ok := find(name); {
		case ok && f.columns[i] == absent:
			f.columns[i] = column
		case ok:
			problems.Add(ErrColumnTwice.New(names[f.columns[i]], name, items[i].Name).At(place))
		case f.input.IgnoreExtra:
			f.note("extra_column", Textf("the column %q is not an item, and was ignored", "列 %q 不是信息项，已忽略", excerpt(name)))
		default:
			problems.Add(ErrColumnUnknown.New(excerpt(name)).At(place))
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
			f.note("missing_column", Textf("there is no column for the optional item %q; it is left empty", "文件没有选填项 %q，按空值入库", item.Name))
		}
	}
	return problems.Err()
}

func (f *fileFeed) note(kind string, text fault.Text) {
	f.notes = append(f.notes, tabular.Note{Kind: kind, Text: text})
}
