package audit_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func (c *city) path(name ...string) string { return filepath.Join(c.Dir, filepath.Join(name...)) }

func (c *city) subject() audit.Subject {
	return audit.Subject{
		Dir: c.Dir, Lake: c.Lake, Node: c.NodeID, Chaincode: ledgerpb.Chaincode,
		Chain: embedded.ReadBlocks(c.path("ledger")), StateDir: c.path("ledger", embedded.StateDir),
	}
}

func (c *city) passes(subject audit.Subject) *audit.Report {
	c.t.Helper()
	report, err := audit.Verify(c.t.Context(), subject)
	c.Must(err)
	if !report.Passed {
		c.t.Fatalf("found %+v", report.Findings)
	}
	return report
}

func (c *city) finds(subject audit.Subject, part, words string) {
	c.t.Helper()
	report, err := audit.Verify(c.t.Context(), subject)
	c.Must(err)
	if report.Passed || strings.Contains(fmt.Sprint(report), "%!") ||
		!slices.ContainsFunc(report.Findings, func(f audit.Damage) bool { return f.Part == part && strings.Contains(f.Text.EN, words) }) {
		c.t.Errorf("got %+v, want %q in the %s", report, words, part)
	}
}

// flip changes the middle byte of a file, or changes it back.
func (c *city) flip(path string) {
	content, err := os.ReadFile(path)
	c.Must(err)
	content[len(content)/2] ^= 1
	c.Must(os.WriteFile(path, content, 0o600))
}

func TestVerifyNamesEachChangedFile(t *testing.T) {
	c := newCity(t)
	c.Stop()
	report := c.passes(c.subject())
	if report.Batches != 1 || report.Deliveries != 1 || len(report.Checked) != 5 || strings.Contains(fmt.Sprint(report), "does not name") {
		t.Errorf("the report is %+v", report)
	}
	files := 0
	c.Must(fs.WalkDir(os.DirFS(c.path("lake")), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files++
			c.flip(c.path("lake", name))
			c.finds(c.subject(), audit.PartLake, name)
			c.flip(c.path("lake", name))
		}
		return err
	}))
	if files < 3 {
		t.Errorf("the lake has %d files, want rows, a manifest and a delivery", files)
	}
	c.flip(c.path("ledger", embedded.ChainFile))
	c.finds(c.subject(), audit.PartChain, embedded.ChainFile)
	c.flip(c.path("ledger", embedded.ChainFile))

	c.Must(os.WriteFile(c.path("lake", "stray"), nil, 0o600))
	if report := c.passes(c.subject()); !strings.Contains(fmt.Sprint(report.Unchecked), "such as stray") {
		t.Errorf("a file outside the ledger is not named in %+v", report.Unchecked)
	}
	c.Must(os.RemoveAll(c.path("lake", "batches")))
	c.finds(c.subject(), audit.PartLake, ledgerpb.BatchKey(c.code, 1))
}

func TestVerifyComparesTheStoresOfARunningNode(t *testing.T) {
	c := newCity(t)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		report := c.passes(c.subject())
		if strings.Count(fmt.Sprint(report.Checked), fmt.Sprintf("equal to what %d blocks give", report.Blocks)) == 2 {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the index and the state were not both compared in full: %+v", report)
		}
	}
}

func TestVerifyHoldsTheStoresAgainstTheChain(t *testing.T) {
	c := newCity(t)
	c.Stop()
	key := ledgerpb.GrantKey("310-1")
	for part, store := range map[string]struct{ dir, row string }{
		audit.PartIndex: {c.path("index", "records"), "c" + key},
		audit.PartState: {c.path("ledger", embedded.StateDir), "v" + ledgerpb.Chaincode + "\x00" + key},
	} {
		db, err := pebble.Open(store.dir, nil)
		c.Must(err)
		c.Must(db.Set([]byte(store.row), []byte("changed behind the node's back"), pebble.Sync))
		c.Must(db.Flush())
		c.Must(db.Close())
		c.finds(c.subject(), part, key)

		tables, err := filepath.Glob(filepath.Join(store.dir, "*.sst"))
		c.Must(err)
		for _, table := range tables {
			c.Must(os.Truncate(table, 100))
		}
		c.finds(c.subject(), part, "cannot be read")
		c.Must(os.RemoveAll(store.dir))
	}
	c.passes(c.subject())
}

func TestACheckpointShowsARewrittenOrShortenedChain(t *testing.T) {
	c, impostor := newCity(t), newCity(t)
	kept := c.passes(c.subject()).Checkpoint
	subject := impostor.subject()
	subject.Checkpoint = kept
	impostor.finds(subject, audit.PartChain, "rewritten")

	c.Must(os.CopyFS(c.path("backup"), os.DirFS(c.path("ledger"))))
	c.Agency("统计局")
	subject = c.subject()
	subject.Checkpoint = kept
	subject.Checkpoint = c.passes(subject).Checkpoint
	subject.Chain = embedded.ReadBlocks(c.path("backup"))
	c.finds(subject, audit.PartChain, "the checkpoint shows")

	subject.Checkpoint = "12:abc"
	if _, err := audit.Verify(t.Context(), subject); !audit.ErrCheckpoint.Is(err) {
		t.Errorf("a malformed checkpoint gave %v", err)
	}
}

// lawless stores whatever it is given, as endorsers who changed their contract could.
type lawless struct{ shim.Chaincode }

func (lawless) Invoke(stub shim.ChaincodeStubInterface) *peer.Response {
	if err := stub.PutState(string(stub.GetArgs()[0]), stub.GetArgs()[1]); err != nil {
		return shim.Error(err.Error())
	}
	return shim.Success(nil)
}

func TestVerifyChecksTheLinksBetweenRecords(t *testing.T) {
	c := newCity(t)
	reader := c.Index.Reader()
	entry, version, grant := reader.Item(ledgerpb.EntryKey(c.code)), reader.Item(ledgerpb.VersionKey(c.code, 2)), reader.Item(ledgerpb.GrantKey("310-1"))
	batch, task := reader.Item(ledgerpb.BatchKey(c.code, 1)), reader.Item(ledgerpb.TaskKey("310-1"))
	filed, err := c.Audit.File(t.Context(), gatewaytest.Auditor, audit.FindingRequest{Summary: "日志缺失"})
	c.Must(err)
	asked, err := c.Audit.Inquire(t.Context(), gatewaytest.Auditor, audit.InquiryRequest{Purpose: "年度审计", Logs: c.Audit.Logs()})
	c.Must(err)
	finding, inquiry, reassigned := reader.Item(ledgerpb.FindingKey(filed.ID)), reader.Item(ledgerpb.InquiryKey(asked.ID)), reader.Item(grant.Key)
	c.Stop()
	host, err := embedded.Open(embedded.Config{
		Dir: c.path("ledger"), Channel: ledgerpb.Channel, MSPID: c.NodeID, ChaincodeName: ledgerpb.Chaincode, Chaincode: lawless{},
	})
	c.Must(err)
	defer host.Close()
	link, err := host.Dial()
	c.Must(err)
	certificate, key := host.Gateway()
	conn, err := ledger.Local(link, c.NodeID, certificate, key)
	c.Must(err)
	defer conn.Close()
	write := func(key string, record *ledgerpb.Record, words string) {
		value, err := proto.Marshal(record)
		c.Must(err)
		_, err = conn.Network().GetContract(ledgerpb.Chaincode).SubmitTransaction(key, string(value))
		c.Must(err)
		c.finds(c.subject(), audit.PartRecord, key+": "+words)
	}

	for _, forgery := range []struct {
		index.Item
		change func(*ledgerpb.Record)
	}{
		{finding, func(r *ledgerpb.Record) { r.GetFinding().Summary = "未发现问题" }},
		{inquiry, func(r *ledgerpb.Record) { r.GetInquiry().Logs, r.GetInquiry().AnsweredAt = nil, 1 }},
		{reassigned, func(r *ledgerpb.Record) { r.Stamp.Action, r.GetGrant().ExpiresAt = rules.Reassign, 1<<50 }},
	} {
		record := proto.CloneOf(forgery.Record)
		record.Revision, record.Previous = record.Revision+1, forgery.Hash()
		forgery.change(record)
		write(forgery.Key, record, "it changes what this step must leave")
	}
	write(version.Key, version.Record, "it overwrites revision 1")
	version.GetVersion().Number = 3
	write(ledgerpb.VersionKey(c.code, 3), version.Record, "version 3 does not link")
	grant.Revision += 2
	write(grant.Key, grant.Record, "revision 5 does not link")
	entry.Revision, entry.Previous, entry.GetEntry().Live.Digest = entry.Revision+1, entry.Hash(), version.Hash()
	write(entry.Key, entry.Record, "its digest of version 1")
	batch.Revision, batch.Previous = 2, batch.Hash()
	write(batch.Key, batch.Record, "it changes a record that is written once")
	task.Revision, task.Previous, task.Stamp.Node = task.Revision+1, task.Hash(), "district"
	write(task.Key, task.Record, "it is stamped by district")

	stamp := &ledgerpb.Stamp{Node: c.NodeID}
	for key, forged := range map[string]struct {
		words  string
		record *ledgerpb.Record
	}{
		"agency/310900":   {"city may not write it", &ledgerpb.Record{Body: &ledgerpb.Record_Agency{Agency: &ledgerpb.Agency{Id: "310900", Node: "district"}}}},
		"task/311-1":      {"city may not write it", &ledgerpb.Record{Body: &ledgerpb.Record_Task{Task: &ledgerpb.Task{Id: "311-1", Entry: c.code}}}},
		"task/310-7":      {"it holds the record task/310-8", &ledgerpb.Record{Body: &ledgerpb.Record_Task{Task: &ledgerpb.Task{Id: "310-8", Entry: c.code}}}},
		"task/310-9":      {"its time is not", &ledgerpb.Record{Body: &ledgerpb.Record_Task{Task: &ledgerpb.Task{Id: "310-9", Entry: c.code}}}},
		"outcome/other/k": {"city may not write it", &ledgerpb.Record{Body: &ledgerpb.Record_Outcome{Outcome: &ledgerpb.Outcome{}}}},
		"delivery/310-8":  {"revision 1 of grant 310-1 was not in force", &ledgerpb.Record{Body: &ledgerpb.Record_Delivery{Delivery: &ledgerpb.Delivery{Id: "310-8", Grant: "310-1", GrantRevision: 1}}}},
		"anchor/310-8":    {"it rests on grant/310-8", &ledgerpb.Record{Body: &ledgerpb.Record_Anchor{Anchor: &ledgerpb.Anchor{Id: "310-8", Uses: []*ledgerpb.GrantUse{{Grant: "310-8"}}}}}},
		"finding/310-8":   {"it passes for imported", &ledgerpb.Record{Origin: &ledgerpb.Origin{}}},
		"other/310-8":     {"it is of a kind that this release does not know", &ledgerpb.Record{}},
	} {
		forged.record.Format, forged.record.Revision, forged.record.Stamp = ledgerpb.Format, 1, stamp
		write(key, forged.record, forged.words)
	}
}

func TestVerifyPassesBesideABusyServer(t *testing.T) {
	c := newCity(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var writer errgroup.Group
	writer.Go(func() (err error) {
		for i := 0; err == nil && ctx.Err() == nil && i < 300; i++ {
			_, err = c.Catalog.Save(t.Context(), c.provider.Cataloger, catalog.Draft{Content: gatewaytest.Content(fmt.Sprint("目录", i))})
		}
		return err
	})
	for range 3 {
		c.passes(c.subject())
	}
	stop()
	c.Must(writer.Wait())
}

func TestTheServerChecksItself(t *testing.T) {
	c := newCity(t)
	if _, err := c.Audit.StartCheck(t.Context(), c.provider.Approver, audit.CheckRequest{}); !fault.ErrRole.Is(err) {
		t.Errorf("an agency's approver got %v", err)
	}
	run := func() audit.Check {
		check, err := c.Audit.StartCheck(t.Context(), gatewaytest.Auditor, audit.CheckRequest{})
		for ; err == nil && check.State == audit.Running; check, err = c.Audit.Check(t.Context(), gatewaytest.Auditor, check.ID) {
			time.Sleep(10 * time.Millisecond)
		}
		c.Must(err)
		return check
	}
	status, err := c.Audit.Status(t.Context(), gatewaytest.Auditor)
	c.Must(err)
	if check := run(); check.State != audit.Passed || check.Report.Checkpoint != status.Checkpoint {
		t.Errorf("got %+v, want a pass at %s", check.Report, status.Checkpoint)
	}
	c.flip(c.path("ledger", embedded.ChainFile))
	if status, err := c.Audit.Status(t.Context(), gatewaytest.Auditor); err != nil || status.Problem == nil {
		t.Errorf("the status of a damaged ledger is %+v (%v)", status, err)
	}
	if check := run(); check.State != audit.Failed || !strings.Contains(check.Report.Findings[0].Text.ZH, embedded.ChainFile) {
		t.Errorf("got %+v, want the changed block", check.Report)
	}
}
