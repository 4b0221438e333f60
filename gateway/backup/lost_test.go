package backup_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/erasure"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/rotation"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestALakeThatLacksBatches(t *testing.T) {
	t.Parallel()
	n, ctx, officer := gatewaytest.Start(t), t.Context(), access.Principal{Account: "secadmin", Role: access.SecAdmin}
	folder, local := n.Lake.Store().(lake.Folder)
	if !local {
		t.Skip("the lake is not on a disk")
	}
	a := n.Agency("民政局")
	code := n.Publish(a, gatewaytest.Content("名单", &ledgerpb.Item{Name: "姓名", Key: true, Grade: rules.GradeGeneral4, Personal: rules.PersonalSensitive}))
	task := must(n.Collection.Start(ctx, a.Cataloger, collection.TaskRequest{Entry: code, Mode: rules.ModeReplace}))
	for _, rows := range []string{"姓名\n甲\n乙\n", "姓名\n甲\n丙\n"} {
		run := must(n.Collection.Upload(ctx, a.Cataloger, task.ID, "rows.csv", strings.NewReader(rows), collection.Options{}))
		if run = must(n.Collection.Wait(ctx, a.Cataloger, run.ID, time.Minute)); run.State != collection.Succeeded {
			t.Fatal(run.Report.Failure)
		}
	}
	batches := filepath.Join(string(folder), "batches")

	// A batch that is lost, and was replaced, stops neither an erasure nor the destruction of a key.
	n.Must(os.RemoveAll(filepath.Join(batches, must(n.Batches(ctx, code, 1, 1))[0].LakeId)))
	second := filepath.Join(batches, must(n.Batches(ctx, code, 2, 2))[0].LakeId)
	rowsFile := must(filepath.Glob(filepath.Join(second, "*.parquet*")))[0]
	unerased := must(os.ReadFile(rowsFile))
	e := must(n.Erasures.Request(ctx, a.Cataloger, erasure.Request{Entry: code, Item: "姓名", Values: []string{"甲"}, Ground: "order", Reason: "决定书"}))
	must(n.Erasures.Step(ctx, a.Approver, e.ID, erasure.Step{Action: rules.ErasureApprove}))
	n.Eventually("the erasure", func() bool {
		e = must(n.Erasures.Get(ctx, a.Approver, e.ID))
		return e.State == rules.ErasureDone
	})
	if e.Rows != 1 {
		t.Errorf("%d rows were erased", e.Rows)
	}

	// A backup that begins during the deletion may copy a file, and miss the manifest that named it.
	gone := func() bool {
		_, err := os.Stat(rowsFile)
		return os.IsNotExist(err)
	}
	if !gone() {
		t.Fatal("the erasure left", rowsFile)
	}
	n.Stop()
	n.Must(os.WriteFile(rowsFile, unerased, 0o600))
	n.Resume()
	n.Eventually("the copied file to go", gone)

	// Current data that is out of reach keeps its key, until its disk is linked in.
	disk := filepath.Join(t.TempDir(), "disk")
	n.Must(os.Rename(batches, disk))
	must(n.Rotation.Rotate(ctx, officer, rotation.Rotation{}))
	ring := must(n.Rotation.Destroy(ctx, officer, struct{}{}))
	n.Eventually("the search", func() bool {
		ring = must(n.Rotation.Status(ctx, officer, struct{}{}))
		return ring.State == rotation.Settled || ring.Problem != nil
	})
	if ring.State == rotation.Settled || !strings.Contains(ring.Problem.EN, "batch 2 of "+code) {
		t.Fatalf("with the batches out of reach: %+v", ring)
	}
	n.Must(os.Symlink(disk, batches))
	must(n.Rotation.Destroy(ctx, officer, struct{}{}))
	n.Eventually("the keys to go", func() bool { return !n.Keys.Keys()[0].DestroyedAt.IsZero() })
	n.Must(n.Lake.Verify(ctx, must(n.Batches(ctx, code, 2, 2))[0]))
}
