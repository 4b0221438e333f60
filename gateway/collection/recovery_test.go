package collection_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func (d *desk) sql(statement string) {
	d.t.Helper()
	_, err := d.DB.ExecContext(d.t.Context(), statement)
	d.Must(err)
}

// interrupt uploads a file, and has the database fail the step into a state. That leaves all as a
// crash just before the step would.
func (d *desk) interrupt(task, file, state string) collection.Run {
	d.t.Helper()
	d.NeedSQLite()
	d.sql(fmt.Sprintf("CREATE TRIGGER cut BEFORE UPDATE ON runs WHEN NEW.state = '%s' BEGIN SELECT RAISE(ABORT, 'cut'); END", state))
	run := d.send(task, file)
	d.Eventually("the job has failed", func() (failed bool) {
		d.Must(d.DB.QueryRowContext(d.t.Context(), "SELECT count(*) > 0 FROM river_job WHERE kind = 'collect' AND errors IS NOT NULL").Scan(&failed))
		return failed
	})
	return run
}

func (d *desk) carryOn() {
	d.t.Helper()
	d.sql("DROP TRIGGER cut; UPDATE river_job SET state = 'running', scheduled_at = created_at WHERE kind = 'collect' AND finalized_at IS NULL")
	d.Restart()
}

func TestARunInterruptedAtAnyStepIsCollectedOnce(t *testing.T) {
	for _, state := range []string{collection.Reading, collection.Recording, collection.Succeeded} {
		t.Run("before "+state, func(t *testing.T) {
			d := newDesk(t, &ledgerpb.Item{Name: "名称"})
			task := d.start(rules.ModeAppend)
			first := d.interrupt(task, "名称\n甲\n", state)
			second := d.send(task, "名称\n乙\n")
			d.carryOn()
			d.await(first, collection.Succeeded)
			d.await(second, collection.Succeeded)
			d.wantData("甲", "乙")
			if files := d.files("lake"); len(files) != 6 {
				t.Errorf("two batches have these files: %v", files)
			}
		})
	}
}

func TestABatchOnTheLedgerSurvivesADatabaseThatForgotIt(t *testing.T) {
	d := newDesk(t, &ledgerpb.Item{Name: "名称"})
	run := d.interrupt(d.start(rules.ModeAppend), "名称\n甲\n", collection.Succeeded)
	d.sql("UPDATE runs SET state = 'reading', record = NULL")
	d.carryOn()
	d.await(run, collection.Succeeded)
	d.wantData("甲")
}

// unsent leaves a run as a crash does after its record is saved and before that is sent.
func (d *desk) unsent(task, file string) collection.Run {
	d.t.Helper()
	run := d.interrupt(task, file, collection.Recording)
	d.Must(d.Jobs.Stop(d.t.Context()))
	files := d.files("lake")
	manifest, err := os.ReadFile(files[len(files)-1])
	batch := lake.Batch{Digest: lake.Digest(manifest)}
	d.Must(errors.Join(err, json.Unmarshal(manifest, &batch.Manifest)))
	record := batch.Record()
	record.Task, record.Version = task, 1
	encoded, err := proto.Marshal(record)
	d.Must(err)
	d.sql(fmt.Sprintf("UPDATE runs SET record = x'%x'", encoded))
	return run
}

func TestABatchIsMadeAgainForAVersionPublishedMeanwhile(t *testing.T) {
	d := newDesk(t, &ledgerpb.Item{Name: "名称", Grade: rules.GradeGeneral1})
	run := d.unsent(d.start(rules.ModeAppend), "名称\n甲\n")
	d.revise(func(c *ledgerpb.Content) { c.Grade = rules.GradeGeneral4 })
	d.carryOn()
	if batch := d.await(run, collection.Succeeded).Batch; batch.Version != 2 || !batch.Encrypted || len(d.files("lake")) != 3 {
		t.Errorf("got %+v in %v", batch, d.files("lake"))
	}
	d.wantData("甲")
}

func TestABatchThatTheLedgerRefusesIsDeleted(t *testing.T) {
	d := newDesk(t, &ledgerpb.Item{Name: "名称", Grade: rules.GradeGeneral1})
	task := d.start(rules.ModeAppend)
	run := d.unsent(task, "名称\n甲\n")
	_, err := d.Collection.Close(t.Context(), d.agency.Approver, task)
	d.Must(err)
	d.carryOn()
	wantFault(t, d.await(run, collection.Failed).Report.Failure, rules.ErrTaskClosed)
	if left := d.files("lake"); left != nil {
		t.Errorf("left %v", left)
	}
}

func TestAnUploadThatBreaksOffLeavesNothing(t *testing.T) {
	d := newDesk(t)
	task := d.start(rules.ModeReplace)
	cut := io.MultiReader(strings.NewReader("编号,名称\n1,甲\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := d.Collection.Upload(t.Context(), d.agency.Cataloger, task, "a.csv", cut, collection.Options{}); err == nil {
		t.Error("half a file was taken")
	}
	runs, err := d.Collection.Runs(t.Context(), d.agency.Cataloger, task, page.Request{})
	if err != nil || runs.Total != 0 || d.files("staging") != nil {
		t.Errorf("left %v and %v (%v)", runs, d.files("staging"), err)
	}
}

func TestOnlyAbandonedStagedFilesAreSwept(t *testing.T) {
	d := newDesk(t)
	run := d.interrupt(d.start(rules.ModeReplace), "编号,名称\n1,甲\n", collection.Reading)
	needed, past := d.files("staging"), time.Now().Add(-2*time.Hour)
	staged := filepath.Dir(filepath.Dir(needed[0]))
	abandoned, arriving := filepath.Join(staged, "abandoned", "content.enc"), filepath.Join(staged, "0", ".partial-1")
	d.Must(errors.Join(durable.WriteFile(abandoned, nil), durable.WriteFile(arriving, nil),
		os.Chtimes(abandoned, past, past), os.Chtimes(needed[0], past, past), os.Chtimes(needed[1], past, past)))
	d.Restart()
	d.Eventually("the sweep", func() bool { return !slices.Contains(d.files("staging"), abandoned) })
	if left := d.files("staging"); !slices.Equal(left, append([]string{arriving}, needed...)) {
		t.Errorf("left %v", left)
	}
	d.carryOn()
	d.await(run, collection.Succeeded)
}
