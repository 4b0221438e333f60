package tables

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/front"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// report is what the provider has declared of one period, in one row of its table or more.
type report struct {
	period      string
	declared    uint64
	rows        int    // of the reconciliation table
	fresh       bool   // one of them is in the state New
	own         string // selects those rows
	where       string // selects the period's rows in the data table
	from, until string // on the axis
}

func (l *layout) ownReports() string {
	return "lower(" + l.reports[reportTable] + ") = lower(" + l.literal(l.table.Name) + ")"
}

// pending lists, in order, the reports that are not marked as collected, or else all of them.
func (v *visit) pending(ctx context.Context, all bool) ([]report, error) {
	columns := []string{v.reports[reportBatch]}
	if v.settings.Method == Shanghai {
		columns = []string{v.reports[reportStart], v.reports[reportEnd]}
	}
	open, fresh := "1", "0"
	if state := v.reports[reportState]; state != "" {
		open = fmt.Sprintf("CASE WHEN %s = '%s' THEN 0 ELSE 1 END", state, front.Collected)
		fresh = fmt.Sprintf("CASE WHEN %s IN ('%s', '%s') THEN 0 ELSE 1 END", state, front.Collected, front.Mismatched)
	}
	if all {
		open = "1"
	}
	rows, err := v.Rows(ctx, fmt.Sprintf("SELECT sum(CAST(%[1]s AS decimal(20))), count(*), max(%[2]s), %[3]s FROM %[4]s WHERE %[5]s GROUP BY %[3]s HAVING max(%[6]s) = 1 ORDER BY %[3]s",
		v.reports[reportCount], fresh, strings.Join(columns, ", "), v.reportTable, v.ownReports(), open))
	var reports []report
	for _, row := range rows {
		r := report{own: v.ownReports(), fresh: row[2] == "1"}
		for i, column := range columns {
			r.own += " AND " + column + " = " + v.literal(row[3+i])
		}
		if _, unread := fmt.Sscan(row[0]+" "+row[1], &r.declared, &r.rows); unread == nil && v.place(&r, row[3:]) {
			reports = append(reports, r)
			continue
		}
		name := fmt.Sprintf("%.60s", strings.ToValidUTF8(strings.Join(row[3:], "/"), "?"))
		err = cmp.Or(err, v.pull.Tell(ctx, alerts.Report, name, fault.Textf(
			"the report %q was passed over: its period or its count cannot be read", "对账记录 %q 的周期、批次号或条数无法识别，未予归集", name)))
	}
	return reports, err
}

// place works out which rows a report is about, if it names a period properly.
func (l *layout) place(r *report, values []string) bool {
	if l.settings.Method == Shandong {
		number, ok := front.ParseBatch(values[0])
		r.period, r.from, r.until, r.where = values[0], values[0], (number + 1).String(), l.axis()+" = "+l.literal(values[0])
		return ok
	}
	start, startOK := lake.Moment(values[0])
	end, endOK := lake.Moment(values[1])
	r.period = clock(start) + "/" + clock(end)
	// Providers end a window either where the next starts, or on its own last second.
	const second = 1_000_000
	if start == end || (end+second)%(60*second) == 0 {
		end += second
	}
	r.from, r.until = clock(start), clock(end)
	r.where = l.between(r.from, r.until)
	return startOK && endOK && start < end
}

func (v *visit) byReports(ctx context.Context) error {
	asked := v.pull.Period
	reports, err := v.pending(ctx, asked != "")
	if err != nil {
		return err
	}
	if asked != "" && !slices.ContainsFunc(reports, func(r report) bool { return r.period == asked }) {
		return collection.ErrNoPeriod.New(asked)
	}
	// A period that is owed its state goes first, before another takes its place in the cursor.
	if i := slices.IndexFunc(reports, func(r report) bool { return r.period == v.cursor.Owed }); i > 0 {
		reports = slices.Concat(reports[i:i+1], reports[:i], reports[i+1:])
	}
	for _, r := range reports {
		if err := v.answer(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

// answer collects a report's period unless it stands as it was last found, and writes the result back.
func (v *visit) answer(ctx context.Context, r report) error {
	last, err := v.pull.Reconciled(ctx, r.period)
	if err != nil {
		return err
	}
	matched := last != nil && last.Result == rules.Matched
	again := last == nil || *last.Declared != r.declared || r.period == v.pull.Period
	switch {
	case again:
	case matched:
		again = r.fresh && v.cursor.Owed != r.period
	case v.pull.Trigger == collection.Repair:
		again = true
	default:
		now, err := v.count(ctx, r.where)
		if again = now != last.Read; err != nil {
			return err
		}
	}
	if again {
		if err := v.tellOf(ctx, r, matched); err != nil {
			return err
		}
		next, err := v.extended(r.until)
		if err != nil {
			return err
		}
		next.Owed = r.period
		part := collection.Part{Period: r.period, Declared: &r.declared, Expected: r.declared}
		if matched, err = v.load(ctx, part, r.where, r.declared > v.checkpointRows(), next); err != nil {
			return err
		}
	}
	return v.writeBack(ctx, r, matched)
}

// writeBack tells the provider of a result that the ledger has.
func (v *visit) writeBack(ctx context.Context, r report, matched bool) error {
	column, state := v.reports[reportState], front.Mismatched
	if column == "" {
		return nil
	}
	if matched {
		state = front.Collected
	}
	set := fmt.Sprintf("%s = '%s'", column, state)
	if exchanged := v.reports[reportTime]; exchanged != "" {
		set += fmt.Sprintf(", %s = '%s'", exchanged, platform.Clock(time.Now()))
	}
	err := v.Exec(ctx, fmt.Sprintf("UPDATE %s SET %s WHERE %s AND (%[4]s IS NULL OR %[4]s <> '%[5]s')", v.reportTable, set, r.own, column, state))
	if err != nil || v.cursor.Owed != r.period {
		return err
	}
	v.cursor.Owed = ""
	return v.pull.Save(ctx, v.cursor)
}

// tellOf raises the alerts about a report that is about to be collected.
func (v *visit) tellOf(ctx context.Context, r report, collected bool) error {
	if r.rows > 1 || collected && r.fresh {
		err := v.pull.Tell(ctx, alerts.Reuse, r.period, fault.Textf(
			"%s is reported more than once; its rows are reconciled against the sum of its reports", "%s 被重复使用；将按其各条对账记录的合计条数对账", r.period))
		if err != nil {
			return err
		}
	}
	end := v.cursor.end()
	if r.from <= end {
		return nil
	}
	if v.settings.Method == Shanghai {
		return v.tellOfWindows(ctx, end, r)
	}
	number, _ := front.ParseBatch(r.period)
	after, _ := strconv.ParseInt(end, 10, 64) // 0 before the first
	first := number.Skipped(front.BatchNumber(after - 1))
	if first >= number {
		return nil
	}
	// Tables that share a reconciliation table may share its numbers too.
	used, err := v.Value(ctx, fmt.Sprintf("SELECT count(DISTINCT %[1]s) FROM %[2]s WHERE %[1]s >= '%[3]s' AND %[1]s < '%[4]s'", v.reports[reportBatch], v.reportTable, first, number))
	if err != nil || used == fmt.Sprint(int64(number-first)) {
		return err
	}
	return v.pull.Tell(ctx, alerts.Gap, first.String(), fault.Textf("batch numbers are missing from %s to %s", "批次号 %s 至 %s 存在缺号", first, number-1))
}

// tellOfWindows passes over the moments between two pushes: a gap counts if it has rows, or is as long as a window.
func (v *visit) tellOfWindows(ctx context.Context, end string, r report) error {
	if end == "" {
		return nil
	}
	var at [3]int64
	for i, text := range []string{end, r.from, r.until} {
		at[i], _ = lake.Moment(text) // clock wrote it
	}
	rows, err := v.count(ctx, v.between(end, r.from))
	if err != nil || rows == 0 && at[1]-at[0] < at[2]-at[1] {
		return err
	}
	return v.pull.Tell(ctx, alerts.Gap, end, fault.Textf("the period from %s to %s has no report; rows in it: %d", "%s 至 %s 没有对账记录，其间有 %d 行数据", end, r.from, rows))
}
