package files

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/front"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/remote"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrFiles is a batch with another number of files than was declared.
var ErrFiles = fault.Define(fault.Invalid, "files.count",
	"%s has %d files of this batch, where %d were declared", "%s 中本批次的文件有 %d 个，申报为 %d 个")

// report is a row of the file reconciliation table.
type report struct {
	id, path     string
	unstructured bool
	count        uint64
	size         string // in KB, or empty

	// Only one of these is set, by the survey.
	candidates []candidate
	described  []described
}

// within reads a path as a table has it, and reports whether it lies in the task's folder.
func (v *visit) within(text string) (string, bool) {
	clean, err := remote.Clean("/" + strings.TrimSpace(text))
	return clean, err == nil && under(v.settings.Folder, clean)
}

func under(folder, name string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(folder, "/")+"/")
}

// pending gives, by batch, the task's reports that are not marked as collected, with any others of their batches.
func (v *visit) pending(ctx context.Context) (map[string][]*report, error) {
	t := v.tables.report
	rows, err := v.tables.Rows(ctx, fmt.Sprintf("SELECT %s FROM %s WHERE %[3]s = %[4]s OR %[3]s IN (SELECT %[3]s FROM %[2]s WHERE %[5]s IS NULL OR %[5]s <> '%[6]s') ORDER BY 1",
		t.list("id", "file_path", "ud_sd", "file_batch", "file_count", "file_size"), t.name, t.columns["file_batch"],
		v.tables.literal(cmp.Or(v.Period, "0")), t.columns["file_state"], front.Collected))
	batches := map[string][]*report{}
	for _, row := range rows {
		name, own := v.within(row[1])
		kind, batch := strings.ToUpper(strings.TrimSpace(row[2])), strings.TrimSpace(row[3])
		_, numbered := front.ParseBatch(batch)
		count, uncounted := strconv.ParseUint(strings.TrimSpace(row[4]), 10, 63)
		switch {
		case own && numbered && uncounted == nil && (kind == "SD" || kind == "UD" && v.settings.Attachments):
			batches[batch] = append(batches[batch], &report{id: row[0], path: name, unstructured: kind == "UD", count: count, size: strings.TrimSpace(row[5])})
		case own || under(v.settings.Folder, row[1]):
			id := fmt.Sprintf("%.64s", strings.ToValidUTF8(row[0], "?"))
			err = cmp.Or(err, v.Tell(ctx, alerts.Report, id, fault.Textf(
				"the report %q was passed over: its path, batch number or count cannot be read, or UD_SD is not SD (or UD, for a task with attachments)",
				"对账记录 %q 的路径、批次号或个数无法识别，或 UD_SD 不是 SD（启用附件的任务还可以是 UD），未予归集", id)))
		}
	}
	return batches, err
}

// shandong collects in the order of the batch numbers, and returns the one that it had to stop at.
func (v *visit) shandong(ctx context.Context) (held string, err error) {
	batches, err := v.pending(ctx)
	if err != nil {
		return "", err
	} else if v.Period != "" && batches[v.Period] == nil {
		return "", collection.ErrNoPeriod.New(v.Period)
	}
	batchOf := map[string]string{}
	for _, batch := range slices.Sorted(maps.Keys(batches)) {
		p, err := v.survey(ctx, batch, batches[batch], batchOf)
		if err != nil {
			return "", err
		}
		if matched, err := v.settle(ctx, p); err != nil || !matched {
			return batch, err
		}
	}
	return "", nil
}

// survey looks at a batch's files without fetching any.
func (v *visit) survey(ctx context.Context, batch string, reports []*report, batchOf map[string]string) (*period, error) {
	p := &period{mark: mark{Name: batch, Period: batch}}
	var facts []any
	for _, r := range reports {
		p.declared, facts = p.declared+r.count, append(facts, r.id, r.path, r.unstructured, r.count, r.size)
	}
	p.answer = func(ctx context.Context, matched bool) error { return v.writeBack(ctx, reports, matched) }
	// Once a batch is in, only a change in its reports brings it in again: its folder goes on filling.
	if p.Stamp = stampOf(facts...); v.marks[batch].Matched && strings.HasPrefix(v.marks[batch].Stamp, p.Stamp) && batch != v.Period {
		p.Stamp = v.marks[batch].Stamp
		return p, nil
	}
	reports = summed(reports)
	for _, r := range reports {
		var err error
		if r.unstructured {
			r.described, err = v.describe(ctx, batch, r.path)
		} else if r.count > 0 {
			r.candidates, err = v.candidates(batch, r.path)
		}
		if facts = append(facts, r.described, r.candidates); err != nil {
			return nil, err
		}
	}
	p.Stamp += stampOf(facts...)
	p.collect = func(ctx context.Context) error { return v.collectBatch(ctx, p, reports, batchOf) }
	return p, nil
}

// summed makes one report of those about the same files.
func summed(reports []*report) (sums []*report) {
	for _, r := range reports {
		i := slices.IndexFunc(sums, func(s *report) bool { return s.path == r.path && s.unstructured == r.unstructured })
		if i < 0 {
			sums = append(sums, new(*r))
			continue
		}
		a, aErr := strconv.ParseFloat(sums[i].size, 64)
		b, bErr := strconv.ParseFloat(r.size, 64)
		if sums[i].count, sums[i].size = sums[i].count+r.count, fmt.Sprint(a+b); aErr != nil || bErr != nil {
			sums[i].size = ""
		}
	}
	return sums
}

func (v *visit) collectBatch(ctx context.Context, p *period, reports []*report, batchOf map[string]string) error {
	var fetched []*collection.Fetched
	var marks []mark
	defer func() {
		for _, file := range fetched {
			file.Remove()
		}
	}()
	for _, r := range reports {
		count, size := len(r.described), int64(0)
		for _, d := range r.described {
			if size += d.bytes; d.flaw.EN != "" {
				return ErrDescription.New(d.id, d.flaw)
			}
		}
		for _, c := range r.candidates {
			file, err := v.fetchIfOf(ctx, p.Period, c, batchOf)
			if err != nil {
				return err
			} else if file != nil {
				fetched, count, size = append(fetched, file), count+1, size+file.Size
				marks = append(marks, mark{Name: c.path, Period: p.Period, Stamp: c.stamp, Content: file.Digest, Matched: true, At: p.At})
				v.checkNames(c.path, p.Period)
			}
		}
		if p.found += uint64(count); uint64(count) != r.count {
			return ErrFiles.New(r.path, count, r.count)
		}
		// A deletion has no file whose size could be held against the sum.
		if !slices.ContainsFunc(r.described, described.deletes) {
			if err := checkKB(r.path, size, r.size, count); err != nil {
				return err
			}
		}
	}
	if err := v.tellOfGap(ctx, p.Period); err != nil {
		return err
	}
	var rows *uint64 // known only if each file is a row
	if len(fetched) == 0 {
		rows = &p.declared
	}
	return v.commit(ctx, p, rows, func(load *collection.Load) error {
		for _, file := range fetched {
			// A batch whose reports have grown is read again, which only appending would turn into double rows.
			if v.Task.Mode == lake.Append && v.marks[file.Path].Content == file.Digest && v.marks[file.Path].Period == p.Period && v.Period != p.Period {
				continue
			}
			if err := load.Read(ctx, file); err != nil {
				return err
			}
		}
		for _, r := range reports {
			if err := v.loadDescribed(ctx, load, p.Period, r.described); err != nil {
				return err
			}
		}
		return nil
	}, marks...)
}

// tellOfGap looks for the number before a batch's own, which any task that shares the table may have used.
func (v *visit) tellOfGap(ctx context.Context, batch string) error {
	number, _ := front.ParseBatch(batch) // pending has read it
	if number.Serial() == 1 {
		return nil
	}
	t, before := v.tables.report, (number - 1).String()
	used, err := v.tables.Value(ctx, fmt.Sprintf("SELECT count(*) FROM %s WHERE %s = '%s'", t.name, t.columns["file_batch"], before))
	if err != nil || used != "0" {
		return err
	}
	return v.Tell(ctx, alerts.Gap, before, fault.Textf("there is no report for batch %s, which comes before %s", "批次 %s 没有对账记录，但已收到批次 %s", before, batch))
}

// checkKB allows for each file's size having been rounded, up or down.
func checkKB(name string, bytes int64, declared string, files int) error {
	kb, err := strconv.ParseFloat(declared, 64)
	if declared != "" && (err != nil || !(math.Abs(kb-float64(bytes)/1024) < float64(max(files, 1)))) {
		return ErrSize.New(name, bytes, fmt.Sprintf("%.20s KB", declared))
	}
	return nil
}

var plainPath = regexp.MustCompile(`^(/\w+)+(\.\w+)*$`)

// checkNames notes what departs from DB37/T 4646.1, 6.2.2.
func (v *visit) checkNames(name, batch string) {
	if !plainPath.MatchString(name) {
		v.note("name", "%s: names should have only digits, English letters and _", "%s：文件夹和文件的名称应只含数字、英文字母和下划线", name)
	}
	if dir, day := path.Dir(name), "/"+batch[:4]+"/"+batch[4:6]+"/"+batch[6:8]; !strings.HasSuffix(dir, day) {
		v.note("folder", "%s: the files of batch %s should lie in /CATALOG/BUSINESS%s", "%s：批次 %s 的文件应位于 /目录名称/业务名称%s", dir, batch, day)
	}
}

// writeBack tells the provider of a result; of a good one, only once the ledger has it.
func (v *visit) writeBack(ctx context.Context, reports []*report, matched bool) error {
	t, state := v.tables.report, front.Mismatched
	if matched {
		state = front.Collected
	}
	var ids []string
	for _, r := range reports {
		ids = append(ids, v.tables.literal(r.id))
	}
	return v.tables.Exec(ctx, fmt.Sprintf("UPDATE %[1]s SET %[2]s = '%[3]s' WHERE %[4]s IN (%[5]s) AND (%[2]s IS NULL OR %[2]s <> '%[3]s')",
		t.name, t.columns["file_state"], state, t.columns["id"], strings.Join(ids, ", ")))
}
