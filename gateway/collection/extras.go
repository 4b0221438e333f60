package collection

import (
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/front"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrDelete is the problem of a row that deletes, where nothing can be deleted.
var ErrDelete = fault.Define(fault.Invalid, "row.delete",
	"row %d deletes a row, which needs an entry with key items and a task that does not append", "第 %d 行为删除操作，要求目录含有主键信息项，且任务不是追加方式")

// What the conventions' columns say of a row.
const (
	extraTime = iota
	extraDeleted
	extraOperation
	extraBatch
	extraPath
	extraID
	extraKinds
)

// The conventions' columns by tabular.Key. Shandong's also go by their names in its table 1.
var (
	shanghaiExtras = map[string]int{front.UpdateTime: extraTime, front.Deleted: extraDeleted, front.FilePath: extraPath}
	shandongExtras = map[string]int{
		front.RecordID: extraID, front.Batch: extraBatch, front.Operation: extraOperation, front.Time: extraTime,
		"记录id": extraID, "批次号": extraBatch, "业务操作标识": extraOperation, "更新时间": extraTime,
	}
)

// extras is where a file has the conventions' columns.
type extras struct {
	any     bool
	columns [extraKinds]int
	cells   [extraKinds]lake.Value
	marks   front.Marks
	shape   lake.Columns
	wanted  []wantedFile
	told    bool // that the paths are not followed
}

type wantedFile struct {
	mark, path string
	line       int64
}

// findExtras is given, for each of the file's columns, the field of its item or "" if it has none.
// Shanghai's columns count even if they are items. Shandong's have such common names that they count
// only if they are not, and only if the batch and the operation are both there.
func (f *fileFeed) findExtras(fields []string) {
	e, names := &f.extras, make([]string, extraKinds)
	shandong := map[int]int{}
	for kind := range e.columns {
		e.columns[kind] = absent
	}
	for column, name := range f.table.Columns {
		for _, key := range []string{tabular.Key(name), tabular.Key(fields[column])} {
			if kind, ok := shanghaiExtras[key]; ok && e.columns[kind] == absent {
				e.columns[kind], names[kind] = column, name
			}
		}
		if kind, ok := shandongExtras[tabular.Key(name)]; ok && fields[column] == "" {
			shandong[kind] = column
		}
	}
	_, hasBatch := shandong[extraBatch]
	if _, hasOperation := shandong[extraOperation]; hasBatch && hasOperation {
		for kind, column := range shandong {
			e.columns[kind], names[kind] = column, f.table.Columns[column]
		}
	}
	e.any, e.shape, e.marks = slices.Max(e.columns[:]) != absent, columnsOf(f.plan.content.Items), front.None(names)
	e.marks.Time, e.marks.Deleted, e.marks.Batch = extraTime, extraDeleted, extraBatch
	if e.columns[extraOperation] != absent {
		e.marks.Operation = extraOperation
	}
}

func (f *fileFeed) applyExtras(row *lake.Row, found tabular.Row) *fault.Error {
	e := &f.extras
	for kind, column := range e.columns {
		e.cells[kind].Text = found.Cell(column)
	}
	problem := e.marks.Apply(row, e.cells[:])
	if row.Op == lake.Delete && (!e.shape.Keyed() || f.plan.task.Mode == rules.ModeAppend) {
		row.Op, problem = lake.Put, ErrDelete.New(row.Line)
	}
	text := e.cells[extraPath].Text
	if f.attach == nil && text != "" && !e.told && text != f.name {
		e.told = true
		f.note("attachments", fault.Textf("%s names files, which were not collected: no attachments were sent or asked for",
			"%s 列填有文件路径，但未提供或未启用附件，相应文件未予归集", front.FilePath))
	}
	if f.attach == nil || problem != nil || row.Op == lake.Delete {
		return problem
	}
	path, problem := front.AttachmentPath(row.Line, text)
	if problem == nil && len(e.wanted) <= lake.MaxAttachments { // the lake refuses one more
		e.wanted = append(e.wanted, wantedFile{e.shape.Mark(row), strings.Clone(path), row.Line})
	}
	return problem
}

// nameByOrder names the fields of a row that has no header: the items in order, with Shanghai's
// columns after them or Shandong's on either side, as far as the row shows them.
func nameByOrder(items, cells []string) []string {
	isShandong := func(at int) bool {
		_, ok := front.ParseBatch(cells[at+1])
		return ok && len(cells[at+2]) == 1
	}
	n := len(items)
	switch four := len(cells) >= n+len(front.Shandong); {
	case four && isShandong(n):
		return slices.Concat(items, front.Shandong)
	case four && isShandong(0):
		return slices.Concat(front.Shandong, items)
	case len(cells) <= n:
		return items
	}
	if _, ok := lake.Moment(cells[n]); !ok {
		return items
	}
	names, rest := append(slices.Clone(items), front.UpdateTime), cells[n+1:]
	if len(rest) > 0 && (rest[0] == "0" || rest[0] == "1") {
		names, rest = append(names, front.Deleted), rest[1:]
	}
	if len(rest) > 0 && (rest[0] == "" || rest[0][0] == '/') {
		names = append(names, front.FilePath)
	}
	return names
}
