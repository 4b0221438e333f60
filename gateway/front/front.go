// Package front knows the two conventions for what an agency puts on its front machine (前置机):
// the extra columns of each, in a table or a file alike, and Shandong's batch numbers.
package front

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Shanghai's columns (DB31/T 1240, 6.2.2 and 6.3.2).
const (
	UpdateTime = "jhpt_update_time"
	Deleted    = "jhpt_delete"
	FilePath   = "jhpt_file_path"
)

// Shandong's columns (DB37/T 4646.1, 6.1.2), as Yancheng's appendix A names them. Names match in any case.
const (
	RecordID  = "id"
	Batch     = "batch"
	Operation = "operation"
	Time      = "time"
)

// The extra columns of each convention.
var (
	Shanghai = []string{UpdateTime, Deleted, FilePath}
	Shandong = []string{RecordID, Batch, Operation, Time}
)

// The states of a report, which the node writes back.
const (
	New        = "0"
	Collected  = "1"
	Mismatched = "-1"
)

// ErrMark is a problem in one of a row's extra columns.
var ErrMark = fault.Define(fault.Invalid, "row.mark", "row %d, %s: %.40q is not %s", "第 %d 行，%s：%.40q 不是%s")

// Marks says where a row's extra values are among its cells; -1 stands for nowhere.
type Marks struct {
	Time, Deleted, Operation, Batch int

	names []string
}

// None starts the marks of cells with those names. The caller sets the places that it has.
func None(names []string) Marks { return Marks{-1, -1, -1, -1, names} }

// Apply gives a row the operation and order that its cells say.
func (m *Marks) Apply(row *lake.Row, cells []lake.Value) *fault.Error {
	cell := func(i int) string {
		if i < 0 {
			return ""
		}
		return strings.TrimSpace(cells[i].Text)
	}
	wrong := func(i int, english, chinese string) *fault.Error {
		return ErrMark.New(row.Line, m.names[i], cell(i), fault.Text{EN: english, ZH: chinese})
	}
	// A row without a usable time is ordered by its arrival.
	if micros, ok := lake.Moment(cell(m.Time)); ok {
		row.Order = micros
		// Times are in seconds. Within one, the later batch is the newer, whichever is collected first.
		if number, ok := ParseBatch(cell(m.Batch)); ok && micros%1e6 == 0 {
			row.Order += min(number.Serial(), 1e6-1)
		}
	}
	switch cell(m.Deleted) {
	case "", "0", "false":
	case "1", "true":
		row.Op = lake.Delete
	default:
		return wrong(m.Deleted, "0 or 1", " 0 或 1")
	}
	if m.Operation < 0 {
		return nil
	}
	switch cell(m.Operation) {
	case "I", "i":
		row.Op = lake.Insert
	case "U", "u":
		row.Op = lake.Update
	case "D", "d":
		row.Op = lake.Delete
	default:
		return wrong(m.Operation, "I, U or D", " I、U 或 D")
	}
	return nil
}

// BatchNumber is a date as YYYYMMDD, then eight digits that count that day's batches from 1.
type BatchNumber int64

// ParseBatch reads a batch number.
func ParseBatch(text string) (BatchNumber, bool) {
	if len(text) != 16 {
		return 0, false
	}
	_, dateErr := time.Parse("20060102", text[:8])
	n, err := strconv.ParseUint(text, 10, 63)
	return BatchNumber(n), dateErr == nil && err == nil && n%1e8 > 0
}

// Serial is the batch's place in its day.
func (n BatchNumber) Serial() int64 { return int64(n % 1e8) }

func (n BatchNumber) String() string { return fmt.Sprintf("%016d", int64(n)) }

// Skipped gives the first of the numbers that should have come between an earlier batch, or 0, and
// n. If none should have, it is n or more.
func (n BatchNumber) Skipped(earlier BatchNumber) BatchNumber {
	return max(earlier, n-n%1e8) + 1
}
