package collection_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// desk is an agency with one published entry, on a running node.
type desk struct {
	*gatewaytest.Node
	t      *testing.T
	agency gatewaytest.Agency
	code   string
}

func newDesk(t *testing.T, items ...*ledgerpb.Item) *desk {
	t.Helper()
	t.Parallel()
	d := &desk{Node: gatewaytest.Start(t), t: t}
	d.agency = d.Agency("市场监管局")
	_, err := d.Catalog.SaveCodeList(t.Context(), gatewaytest.Reviewer, catalog.CodeList{
		Name: "经营状态", Values: []*ledgerpb.CodeValue{{Code: "01", Label: "存续"}, {Code: "02", Label: "注销"}},
	})
	d.Must(err)
	if items == nil {
		items = []*ledgerpb.Item{{Name: "编号", Field: "id", Key: true}, {Name: "名称", Field: "name"}}
	}
	d.code = d.Publish(d.agency, gatewaytest.Content("企业登记信息", items...))
	return d
}

func (d *desk) start(mode string) string {
	d.t.Helper()
	task, err := d.Collection.Start(d.t.Context(), d.agency.Cataloger, collection.TaskRequest{Entry: d.code, Mode: mode})
	d.Must(err)
	return task.ID
}

func (d *desk) send(task, file string, options ...collection.Options) collection.Run {
	d.t.Helper()
	run, err := d.Collection.Upload(d.t.Context(), d.agency.Cataloger, task, "rows.csv", strings.NewReader(file), append(options, collection.Options{})[0])
	d.Must(err)
	return run
}

func (d *desk) await(run collection.Run, state string) collection.Run {
	d.t.Helper()
	run, err := d.Collection.Wait(d.t.Context(), d.agency.Cataloger, run.ID, collection.MaxWait)
	d.Must(err)
	if run.State != state {
		d.t.Fatalf("the run is %s, not %s: %v %v", run.State, state, run.Report.Failure, run.Report.Problems)
	}
	return run
}

func (d *desk) collect(task, file string, options ...collection.Options) collection.Run {
	d.t.Helper()
	return d.await(d.send(task, file, options...), collection.Succeeded)
}

// refused uploads a file that must fail, and wants its problems as "cell code".
func (d *desk) refused(task, file string, want ...string) collection.Run {
	d.t.Helper()
	before := d.files("lake")
	run := d.await(d.send(task, file), collection.Failed)
	problems := run.Report.Problems
	if len(problems) == 0 {
		problems = []*fault.Error{run.Report.Failure}
	}
	var got []string
	for _, problem := range problems {
		got = append(got, strings.TrimSpace(problem.Field+" "+problem.Code))
	}
	if want != nil && !slices.Equal(got, want) {
		d.t.Errorf("got %q, want %q", got, want)
	}
	if after := d.files("lake"); !slices.Equal(before, after) {
		d.t.Errorf("a refused file changed the lake from %v to %v", before, after)
	}
	return run
}

func (d *desk) files(folder string) (paths []string) {
	_ = filepath.WalkDir(filepath.Join(d.Dir, folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// data returns the entry's current rows, each with its values joined by "|".
func (d *desk) data() (rows []string) {
	d.t.Helper()
	records, err := d.CurrentBatches(d.t.Context(), d.code)
	d.Must(err)
	for _, record := range records {
		d.Must(d.Lake.Verify(d.t.Context(), record))
	}
	state, err := d.Lake.State(d.t.Context(), records)
	d.Must(err)
	for row, err := range state.Rows(d.t.Context()) {
		d.Must(err)
		var texts []string
		for _, value := range row.Values {
			if value.Null {
				value.Text = "∅"
			}
			texts = append(texts, value.Text)
		}
		rows = append(rows, strings.Join(texts, "|"))
	}
	return rows
}

func (d *desk) wantData(want ...string) {
	d.t.Helper()
	if got := d.data(); !slices.Equal(got, want) {
		d.t.Errorf("the data is %q, want %q", got, want)
	}
}

func wantFault(t *testing.T, err error, want *fault.Definition) {
	t.Helper()
	if !want.Is(err) {
		t.Errorf("got %v, want %s", err, want.Code)
	}
}

func TestReplaceMergeAndAppend(t *testing.T) {
	d := newDesk(t)
	replace, merge, add := d.start(rules.ModeReplace), d.start(rules.ModeMerge), d.start(rules.ModeAppend)
	d.collect(replace, "编号,名称\n01,甲\n02,乙\n")
	d.wantData("01|甲", "02|乙")

	run := d.collect(merge, "NAME,id\n丙,03\n旧,02\n新,02\n")
	if run.Batch.Number != 2 || run.Batch.Received != 3 || run.Report.Repeated != 1 {
		t.Errorf("got %+v with %d repeated", run.Batch, run.Report.Repeated)
	}
	d.wantData("01|甲", "03|丙", "02|新")

	d.refused(add, "编号,名称\n04,丁\n02,重\n", "A3 row.key_exists")
	d.collect(add, "编号,名称\n04,丁\n2,戊\n")
	d.wantData("01|甲", "03|丙", "02|新", "04|丁", "2|戊")

	d.refused(replace, "编号,名称\n", "upload.no_rows")
	d.collect(replace, "编号,名称\n", collection.Options{AllowEmpty: true})
	d.wantData()
	batches, err := d.Collection.Batches(t.Context(), gatewaytest.Auditor, replace, page.Request{})
	d.Must(err)
	if batches.Total != 2 || batches.Items[0].Number != 4 {
		t.Errorf("got %+v", batches)
	}
}

func TestAnEntrysUploadsKeepTheirOrder(t *testing.T) {
	d := newDesk(t)
	tasks := []string{d.start(rules.ModeMerge), d.start(rules.ModeMerge)}
	var runs []collection.Run
	for i := range 8 {
		runs = append(runs, d.send(tasks[i%2], fmt.Sprintf("编号,名称\n1,第%d次\n", i+1)))
	}
	for i, run := range runs {
		if number := d.await(run, collection.Succeeded).Batch.Number; int(number) != i+1 {
			t.Errorf("upload %d became batch %d", i+1, number)
		}
	}
	d.wantData("1|第8次")
}

func TestARepeatedRequestCollectsOnce(t *testing.T) {
	d := newDesk(t, &ledgerpb.Item{Name: "名称"})
	task := d.start(rules.ModeAppend)
	for _, name := range []string{"甲", "甲", "乙"} {
		run, err := d.Collection.Upload(ledger.WithKey(t.Context(), "one key"), d.agency.Cataloger, task, "a.csv",
			strings.NewReader("名称\n"+name+"\n"), collection.Options{})
		d.Must(err)
		d.await(run, collection.Succeeded)
	}
	d.wantData("甲", "乙")
}

func TestOnlyTheAgencyFeedsItsTaskAndSeesItsCells(t *testing.T) {
	d := newDesk(t)
	ctx, c, other, task := t.Context(), d.Collection, d.Agency("民政局"), d.start(rules.ModeReplace)
	run := d.refused(task, "编号,名称,多余\n1,甲,x\n")

	_, err := c.Start(ctx, other.Cataloger, collection.TaskRequest{Entry: d.code, Mode: rules.ModeAppend})
	wantFault(t, err, rules.ErrOtherAgency)
	_, err = c.Upload(ctx, other.Cataloger, task, "a.csv", strings.NewReader("x"), collection.Options{})
	wantFault(t, err, rules.ErrOtherAgency)
	_, err = c.Upload(ctx, d.agency.Approver, task, "a.csv", strings.NewReader("x"), collection.Options{})
	wantFault(t, err, fault.ErrRole)
	_, err = c.Run(ctx, other.Approver, run.ID)
	wantFault(t, err, rules.ErrOtherAgency)
	_, err = c.Close(ctx, other.Cataloger, task)
	wantFault(t, err, rules.ErrOtherAgency)
	_, err = c.Tasks(ctx, gatewaytest.SysAdmin, collection.TaskQuery{})
	wantFault(t, err, fault.ErrRole)
	for _, q := range []collection.TaskQuery{{}, {Entry: d.code}} {
		if tasks, err := c.Tasks(ctx, other.Cataloger, q); err != nil || tasks.Total != 0 {
			t.Errorf("another agency lists %v, %v", tasks, err)
		}
	}
	seen, err := c.Run(ctx, gatewaytest.Reviewer, run.ID)
	d.Must(err)
	if !strings.Contains(run.Report.Failure.Error(), "多余") || strings.Contains(fmt.Sprint(seen.Report), "多余") {
		t.Errorf("the agency sees %v, and the reviewer %v", run.Report, seen.Report)
	}
}

func TestATaskFollowsItsEntry(t *testing.T) {
	d := newDesk(t)
	ctx, who, task := t.Context(), d.agency.Cataloger, d.start(rules.ModeMerge)
	d.collect(task, "编号,名称\n1,甲\n")
	want := func(state string, refusal *fault.Definition) {
		t.Helper()
		if tasks, err := d.Collection.Tasks(ctx, who, collection.TaskQuery{State: state}); err != nil || tasks.Total != 1 {
			t.Errorf("%s tasks: %v, %v", state, tasks, err)
		}
		_, err := d.Collection.Upload(ctx, who, task, "a.csv", strings.NewReader("编号,名称\n2,乙\n"), collection.Options{})
		wantFault(t, err, refusal)
	}
	d.Review(d.agency, d.code, rules.RequestOffline)
	want(collection.Suspended, rules.ErrNotLive)

	d.revise(func(c *ledgerpb.Content) { c.Items = append(c.Items, &ledgerpb.Item{Name: "地址", Type: "string"}) })
	want(collection.Outdated, rules.ErrTaskOutdated)
	_, err := d.Collection.Close(ctx, d.agency.Approver, task)
	d.Must(err)
	want(collection.Closed, rules.ErrTaskClosed)

	d.collect(d.start(rules.ModeMerge), "编号,名称,地址\n2,乙,浦东\n")
	d.wantData("2|乙|浦东")
}

func (d *desk) revise(change func(*ledgerpb.Content)) {
	d.t.Helper()
	entry, err := d.Catalog.Get(d.t.Context(), d.agency.Cataloger, d.code)
	d.Must(err)
	change(entry.Content)
	_, err = d.Catalog.Save(d.t.Context(), d.agency.Cataloger, catalog.Draft{Code: d.code, Revision: entry.Revision, Content: entry.Content})
	d.Must(err)
	d.Review(d.agency, d.code, rules.Submit)
}

func TestSensitiveValuesAreNowhereInPlain(t *testing.T) {
	d := newDesk(t, &ledgerpb.Item{Name: "姓名", Length: 20}, &ledgerpb.Item{Name: "生日", Type: "date"})
	task := d.start(rules.ModeAppend)
	if run := d.collect(task, "姓名,生日\nplanted-one,2000-01-01\n"); !run.Batch.Encrypted {
		t.Error("ungraded items were stored plain")
	}
	d.refused(task, "姓名,生日\n甲,planted-two\n", "B2 row.type")
	d.Stop()
	for _, path := range d.files("") {
		if data, err := os.ReadFile(path); err != nil || bytes.Contains(data, []byte("planted-")) {
			t.Errorf("%s shows a value (%v)", path, err)
		}
	}
	if left := d.files("staging"); left != nil {
		t.Errorf("still staged: %v", left)
	}
}

func TestVerificationLooksAtTheLake(t *testing.T) {
	d := newDesk(t, &ledgerpb.Item{Name: "名称", Grade: rules.GradeGeneral1})
	want := func(copyResult, resource string) *catalog.Verification {
		t.Helper()
		found, err := d.Catalog.Verify(t.Context(), gatewaytest.Reviewer, d.code)
		d.Must(err)
		if found.Copy != copyResult || found.Resource != resource {
			t.Fatalf("got %+v", found)
		}
		return found
	}
	want(rules.Passed, rules.NotChecked)
	d.collect(d.start(rules.ModeReplace), "名称\n甲\n")
	want(rules.Passed, rules.Passed)

	path := d.files("lake")[0]
	data, err := os.ReadFile(path)
	d.Must(err)
	data[len(data)/2] ^= 1
	d.Must(os.WriteFile(path, data, 0o600))
	if found := want(rules.Failed, rules.Passed); !strings.Contains(found.Findings.Err().Error(), "accepted-1-00001.parquet is damaged") {
		t.Errorf("got %v", found.Findings)
	}

	// A batch of another shape can reach the chain only by going round collection.
	task := d.start(rules.ModeReplace)
	w, err := d.Lake.Create(t.Context(), lake.Spec{ID: "odd", Entry: d.code, Mode: lake.Replace, Columns: lake.Columns{{Name: "其他", Type: lake.Text}}})
	d.Must(err)
	defer w.Close()
	batch, err := w.Commit(t.Context())
	d.Must(err)
	record := batch.Record()
	record.Task, record.Number, record.Version = task, 2, 1
	_, err = d.Ledger.Do(t.Context(), d.agency.Cataloger, nil, func() (*ledgerpb.Command, error) {
		return &ledgerpb.Command{Body: &ledgerpb.Command_RecordBatch{RecordBatch: record}}, nil
	})
	d.Must(err)
	wantFault(t, want(rules.Passed, rules.Failed).Findings.Err(), collection.ErrStructure)
}
