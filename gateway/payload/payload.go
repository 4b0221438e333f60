// Package payload reads the rows in a service interface's message, which is JSON or XML.
//
// A message holds one list of flat objects whose keys are an entry's items. Values keep the text
// that they were sent as, so no number loses a digit; only timestamps are spelt out.
package payload

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/front"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/watermark"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in one row. Each starts with the row's number and the key.
var (
	ErrKeyUnknown = fault.Define(fault.Invalid, "row.unknown_key",
		"row %d, %.60s: the entry has no such item", "第 %d 行，%.60s：目录中没有这个信息项")
	ErrKeyTwice = fault.Define(fault.Invalid, "row.key_twice",
		"row %d, %.60s: the item is given twice", "第 %d 行，%.60s：该信息项重复出现")
	ErrNested = fault.Define(fault.Invalid, "row.nested",
		"row %d, %.60s: a value must be text, a number, true, false or null, and not hold others",
		"第 %d 行，%.60s：值应为文本、数字、true、false 或 null，不能嵌套")
)

// Schema says what the rows of a message are. It is safe for concurrent use.
type Schema struct {
	// IgnoreExtra skips keys that are not items.
	IgnoreExtra bool
	// Unit is that of a time sent as a number: Microseconds unless it is set.
	Unit string

	items  []*ledgerpb.Item
	names  []string // of the items, then of the marks
	types  []string
	places map[string]int
	marks  front.Marks
}

// NewSchema knows an item by its name or its field, in any case. A row may also have
// jhpt_update_time, which orders the changes to its key, and jhpt_delete.
func NewSchema(items []*ledgerpb.Item) *Schema {
	s := &Schema{items: items, places: map[string]int{}}
	for _, item := range items {
		s.names, s.types = append(s.names, item.Name), append(s.types, item.Type)
	}
	s.names, s.types = append(s.names, front.UpdateTime, front.Deleted), append(s.types, "datetime", "boolean")
	s.places[front.UpdateTime], s.places[front.Deleted] = len(items), len(items)+1
	// An exact spelling wins over one in another case, and a name over a field.
	for _, spell := range []func(string) string{strings.ToLower, strings.Clone} {
		for _, label := range []func(*ledgerpb.Item) string{(*ledgerpb.Item).GetField, (*ledgerpb.Item).GetName} {
			for i, item := range items {
				s.places[spell(label(item))] = i
			}
		}
	}
	delete(s.places, "")
	s.marks = front.None(s.names)
	s.marks.Time, s.marks.Deleted = s.places[front.UpdateTime], s.places[front.Deleted]
	return s
}

// Key is what a message calls an item, in examples and where it has left the item out.
func Key(item *ledgerpb.Item) string {
	if item.Field != "" {
		return item.Field
	}
	return item.Name
}

// nowhere is the place of a key that is not an item.
const nowhere = -1

func (s *Schema) place(key string) int {
	if i, ok := s.places[key]; ok {
		return i
	}
	if i, ok := s.places[strings.ToLower(key)]; ok {
		return i
	}
	return nowhere
}

// Record is one row of a message. Its slices are used again for the next, but not its text.
type Record struct {
	// Row has a value for each item, null where the message has none. Its Line counts from 1.
	lake.Row
	// Problems are those that reading found, each with its place.
	Problems []*fault.Error

	schema *Schema
	list   string
	cells  []lake.Value
	keys   []string // as written; empty for a cell that was left out
}

func (s *Schema) newRecord(list string) *Record {
	return &Record{schema: s, list: list, cells: make([]lake.Value, len(s.names)), keys: make([]string, len(s.names))}
}

// Has reports whether the row names an item, even as null.
func (r *Record) Has(item int) bool { return r.keys[item] != "" }

// Place says where an item's value is or belongs, as in "data[2].name". Item -1 is the whole row.
func (r *Record) Place(item int) string {
	switch {
	case item < 0:
		return fmt.Sprintf("%s[%d]", r.list, r.Line-1)
	case r.Has(item):
		return r.placeOf(r.keys[item])
	}
	return r.placeOf(Key(r.schema.items[item]))
}

func (r *Record) placeOf(key string) string { return fmt.Sprintf("%s.%.60s", r.Place(-1), key) }

// maxProblems bounds the work on a row that is all wrong keys.
const maxProblems = 10

func (r *Record) fail(kind *fault.Definition, key string, more ...any) {
	if len(r.Problems) < maxProblems {
		r.Problems = append(r.Problems, kind.New(slices.Concat([]any{r.Line, key}, more)...).At(r.placeOf(key)))
	}
}

func (r *Record) begin() {
	r.Row, r.Problems = lake.Row{Line: r.Line + 1, Values: r.cells[:len(r.schema.items)]}, nil
	for i := range r.cells {
		r.cells[i], r.keys[i] = lake.Value{Null: true}, ""
	}
}

// set takes one key of a row. nested says that its value was a list or an object.
func (r *Record) set(place int, key string, value lake.Value, nested bool) {
	switch {
	case place == nowhere:
		if !r.schema.IgnoreExtra && !watermark.IsColumn(key) {
			r.fail(ErrKeyUnknown, key)
		}
		return
	case r.keys[place] != "":
		r.fail(ErrKeyTwice, key)
	case nested:
		r.fail(ErrNested, key)
	}
	switch kind := r.schema.types[place]; kind {
	case "date", "datetime":
		value.Text = r.moment(key, value.Text, kind == "date")
		fallthrough
	case "integer", "number", "currency", "float", "double", "boolean":
		value.Null = value.Text == "" // which could not be a value
	}
	r.cells[place], r.keys[place] = value, key
}

func (r *Record) end() {
	m := &r.schema.marks
	if !r.Has(m.Time) && !r.Has(m.Deleted) {
		return
	}
	if problem := m.Apply(&r.Row, r.cells); problem != nil {
		r.Problems = append(r.Problems, problem.At(r.Place(m.Deleted)))
	}
	if stamp := r.cells[m.Time]; !stamp.Null && r.Order == 0 && r.Problems == nil {
		problem := front.ErrMark.New(r.Line, front.UpdateTime, stamp.Text, fault.Text{EN: "a time", ZH: "有效的时间"})
		r.Problems = append(r.Problems, problem.At(r.Place(m.Time)))
	}
}
