package testnetwork

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// backedUp is a node that has done the main job and takes pushes, and the operator's key.
type backedUp struct {
	*job
	pushes  *pushTask
	network *fabrictest.Network // nil on the embedded ledger
	// identity is the private key's file.
	identity, key, shelf string
}

func newOperatorKey(t *testing.T) (identity, key string) {
	identity = filepath.Join(t.TempDir(), "operator.key")
	return identity, strings.TrimSpace(harness.Run(t, "key", "new", "-o", identity).Want(t, 0).Stdout)
}

func TestBackupRestore(t *testing.T) {
	t.Parallel()
	b := &backedUp{shelf: t.TempDir()}
	b.identity, b.key = newOperatorKey(t)
	flags := []string{"--backup-dir", b.shelf, "--backup-key", b.key}
	if os.Getenv("CATALOGCHAIN_HOST") == "fabric" {
		b.network = harness.Fabric(t, fabrictest.Options{NoGateways: true})
		flags = append(flags, "--fabric", b.network.Node("city").Profile())
	}
	a := newPushingAgency(t, flags...)
	b.job = &job{t: t, node: a.Node, provider: a.agency, consumer: a.Agency("税务局"), reviewer: a.As(access.Reviewer, "")}
	b.catalog()
	b.collect()
	b.share()
	b.pushes = a.start(t, true)

	t.Run("by the server", b.byTheServer)
	archive, before, after := b.amidWrites()
	t.Run("refusals", func(t *testing.T) { b.refusals(t, archive) })
	if b.network == nil {
		t.Run("to its moment", func(t *testing.T) { b.toItsMoment(t, archive, before, after) })
	}
	b.behindTheLedger(archive)
}

func (b *backedUp) backup(t *testing.T, flags ...string) harness.Result {
	t.Helper()
	return harness.Run(t, slices.Concat([]string{"backup", "--data", b.node.Dir, "--backup-key", b.key}, b.node.Ledger, flags)...)
}

func (b *backedUp) restore(t *testing.T, archive, dir string, flags ...string) harness.Result {
	t.Helper()
	return harness.Run(t, append([]string{"restore", archive, "--identity", b.identity, "--data", dir}, flags...)...)
}

// place gives a data folder in which either kind of node can be restored.
func place(t *testing.T) string { return filepath.Join(t.TempDir(), "city", "gateway", "data") }

func (b *backedUp) byTheServer(t *testing.T) {
	admin, auditor := b.node.Admin.In(t), b.node.As(access.Auditor, "").In(t)
	admin.Await("/backups", "total=1", "items.0.origin=schedule", "items.0.state=done")
	auditor.Refused("access.role", "POST /backups", nil)
	b.provider.Cataloger.In(t).Refused("access.role", "GET /backups", nil)
	made := admin.CLIJSON("backup", "start").Want(t, "state=done", "started_by=admin")
	made.Want(t, fmt.Sprintf("digest=sha256:%x", sha256.Sum256(fileContent(t, made.Text("file")))), "bytes="+made.Text("total"))
	auditor.CLIJSON("backup", "status").Want(t, "plan.dir="+b.shelf, "last.id=2")
	auditor.Run("", "backup", "list").Want(t, 0, "schedule", "request")
	b.restore(t, made.Text("file"), place(t)).Want(t, 0, "Passed", "every byte and row root of 4 batches")
}

// amidWrites backs up while entries are drafted and rows pushed, each in order. It gives the number
// of pushes that were acknowledged before it began, and after it ended.
func (b *backedUp) amidWrites() (archive string, before, after int64) {
	t, p := b.t, b.pushes
	var pushed, drafted atomic.Int64
	var stop atomic.Bool
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop.Store(true)
	writers.Go(func() {
		for i := int64(1); !stop.Load() && i <= 900; i++ {
			row := fmt.Sprintf(`{"id": %d, "name": "企业%[1]d"}`, i)
			if status, _, answer := p.try(p.guide.Text("addresses.0.url"), p.datas(row), "Idempotency-Key", fmt.Sprint(i)); status/100 != 2 {
				t.Errorf("a push during the backup: %d %s", status, answer)
				return
			}
			pushed.Store(i)
		}
	})
	writers.Go(func() {
		for ; !stop.Load(); drafted.Add(1) {
			if _, err := b.provider.Cataloger.Try("POST /entries", harness.Fields{"content": harness.PlainEntry(fmt.Sprint("草稿", drafted.Load()))}); err != nil {
				t.Errorf("a draft during the backup: %v", err)
				return
			}
		}
	})
	harness.Eventually(t, "writes to be under way", func() bool { return t.Failed() || pushed.Load() > 10 && drafted.Load() > 0 })
	before = pushed.Load()
	piped := b.backup(t, "-o", "-").Want(t, 0)
	after = pushed.Load() + 1
	for _, planted := range []string{"上海市企业法人登记信息", "PRIVATE KEY", "admin"} {
		if strings.Contains(piped.Stdout, planted) {
			t.Errorf("the archive shows %s", planted)
		}
	}
	return harness.File(t, "node.backup", piped.Stdout), before, after
}

func (b *backedUp) refusals(t *testing.T, archive string) {
	whole := fileContent(t, archive)
	altered := bytes.Clone(whole)
	altered[len(whole)-100] ^= 1
	other, _ := newOperatorKey(t)
	for _, c := range []struct {
		content []byte
		flags   []string
		want    string
	}{
		{whole[:len(whole)-1], nil, "cut short or altered"},
		{whole[:len(whole)/2], nil, "cut short or altered"},
		{altered, nil, "cut short or altered"},
		{[]byte("编号,名称\n"), nil, "not a backup"},
		{whole, []string{"--identity", other}, "encrypted to another key"},
		{whole, []string{"--later-ledger", t.TempDir()}, "--later-ledger"},
	} {
		dir := place(t)
		b.restore(t, harness.File(t, "bad.backup", string(c.content)), dir, c.flags...).Want(t, 1, c.want)
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s: the folder was left", c.want)
		}
	}
	b.restore(t, archive, b.node.Dir, b.node.Ledger...).Want(t, 1, "is not empty")
	b.backup(t, "-o", archive).Want(t, 1, "exists")
	b.backup(t, "--backup-dir", filepath.Join(b.node.Dir, "backups")).Want(t, 1, "would be lost with it")
	harness.Run(t, "backup", "--data", t.TempDir(), "--backup-key", b.key).Want(t, 1, "not a node's data folder")

	half := t.TempDir()
	b.must(nil, os.Mkdir(filepath.Join(half, ".restoring"), 0o700))
	harness.Run(t, "serve", "--data", half, "--listen", "127.0.0.1:0").Want(t, 1, "restore that was cut off")
}

// toItsMoment runs the copy beside the original.
func (b *backedUp) toItsMoment(t *testing.T, archive string, before, after int64) {
	dir := place(t)
	b.restore(t, archive, dir).Want(t, 0, "Passed", "The ledger ends with the backup")
	copied := b.node.At(t, dir)
	b.stillDelivers(t, copied)
	clerk := copied.As(access.Cataloger, b.provider.ID)
	clerk.Await(b.pushes.path+"/pushes?state=queued", "total=0")
	var rows int64
	for _, batch := range clerk.Get(b.pushes.path + "/batches?limit=200").List("items") {
		rows += int64(batch.Int("received"))
	}
	if pushes := int64(clerk.Get(b.pushes.path + "/pushes").Int("total")); rows != pushes || rows < before || rows > after {
		t.Errorf("the copy has %d rows from %d pushes; %d were acknowledged before the backup, and at most %d by its end", rows, pushes, before, after)
	}
	copied.As(access.Auditor, "").Run("", "audit", "check").Want(t, 0, "Passed")
	copied.As(access.Auditor, "").Await("/audit/log?q=restore", "total=1")
	copied.Stop()
}

// stillDelivers needs the accounts, the sealed notes, the keys, the lake and a ledger that takes writes.
func (b *backedUp) stillDelivers(t *testing.T, n *harness.Node) (file string) {
	consumer := n.As(access.Cataloger, b.consumer.ID)
	consumer.Get("/grants/"+b.grant).Want(t, "scenario=核对税务登记")
	if file = consumer.CLI("grant", "download", b.grant, "-o", "-"); !strings.Contains(file, "003,𠮷祥商行") {
		t.Errorf("the copy delivers %q", file)
	}
	return file
}

// behindTheLedger loses the node after an erasure and a further batch, which only the ledger then knows.
func (b *backedUp) behindTheLedger(archive string) {
	t, n := b.t, b.node
	b.pushes.drained()
	b.erase("002")
	lost, table := sharedList(t, n, b.provider, 3)
	unknown := b.pushes.start(t, true)
	n.Stop()

	dir, flags := place(t), []string{"--later-ledger", n.Dir}
	if b.network != nil {
		dir, flags = b.loseFabricNode(), nil
	}
	b.restore(t, archive, dir, flags...).Want(t, 0, "Passed", "applied its erasures", "batch 1 of "+lost+": 3 rows")
	if b.network != nil {
		b.rejoin()
	}
	copied := n.At(t, dir, n.Ledger...)
	if file := b.stillDelivers(t, copied); strings.Contains(file, "乙集团") {
		t.Errorf("the erased row is back: %s", file)
	}
	// What is lost stays lost, but the erased batches are as the ledger has them.
	report := copied.Verify().Want(t, 1, "batch/"+lost+"/")
	if strings.Contains(report.String(), "batch/"+b.code+"/") {
		t.Errorf("the erased entry is damaged:\n%s", report)
	}
	b.writeOff(copied, lost)

	// Collection goes on: in a task that the backup knows, in one that it does not, and after one whose settings are lost.
	clerk, program := copied.As(access.Cataloger, b.provider.ID), copied.Anonymous()
	program.Token = b.pushes.secret
	push := program.Call("POST /push", client.Bytes(b.pushes.datas(`{"id": 9999, "name": "恢复之后"}`)))
	clerk.Await(b.pushes.path+"/pushes/"+push.Text("id"), "state=collected")
	task := clerk.Get("/ledger/records?key=" + ledgerpb.BatchKey(lost, 1)).Text("items.0.content.task")
	clerk.CLIJSON("task", "upload", task, harness.File(t, "rows.csv", table)).Want(t, "batch.number=2", "batch.accepted=3")
	clerk.Get(unknown.path).Want(t, "entry="+unknown.code)
	clerk.Call("POST "+unknown.path+"/close", nil)
	clerk.CLI("push", "start", unknown.code, "--application", "登记系统")
}

// writeOff settles a lost batch, which takes the auditor, the node and the batch's provider.
func (b *backedUp) writeOff(n *harness.Node, code string) {
	t, auditor, clerk := b.t, n.As(access.Auditor, ""), n.As(access.Cataloger, b.provider.ID)
	filed := auditor.CLIJSON("finding", "file", "恢复时缺失", "--lost")
	id := filed.Text("id")
	if lost := filed.Text("lost"); !strings.Contains(lost, "batch/"+code+"/") || strings.Contains(lost, "batch/"+b.code+"/") {
		t.Fatalf("the finding names %s", lost)
	}
	n.Admin.CLI("finding", "answer", id, "磁盘损坏，已从备份恢复")
	n.Verify().Want(t, 1, "batch/"+code+"/")
	auditor.CLI("finding", "close", id)
	n.Verify().Want(t, 1, "its entry's data needs it")
	for _, key := range filed.List("lost") { // pushes were collected after the backup too
		if strings.HasPrefix(key.String(), "batch/") {
			batch := clerk.Get("/ledger/records?key=" + key.String()).At("items.0.content")
			clerk.CLI("task", "withdraw", batch.Text("task"), batch.Text("number"), "--reason", "恢复时缺失")
		}
	}
	n.Verify().Want(t, 0, "finding "+id+" has written off")
	auditor.Run("", "audit", "check").Want(t, 0, "Passed")
	auditor.Refused("finding.nothing_lost", "POST /findings", harness.Fields{"summary": "再次核销", "lost": true})
}

// loseFabricNode takes the city's peer, orderer and keys away, while the others go on.
func (b *backedUp) loseFabricNode() (data string) {
	city := b.network.Node("city")
	_, err := b.network.Machine.Run(b.t.Context(), "down", "--node", "city")
	b.must(nil, err)
	b.must(nil, os.RemoveAll(city.Dir))
	return city.GatewayData()
}

func (b *backedUp) rejoin() {
	ctx := b.t.Context()
	if leader, found := b.network.Leader(ctx); found {
		b.must(nil, leader.Stop(ctx))
	}
	_, err := b.network.Machine.Run(ctx, "up", "--no-gateways")
	b.must(nil, err)
	for _, part := range b.network.Parts() {
		if part.Node == "city" && part.Kind != "gateway" && !part.Running() {
			b.t.Fatalf("%s is not running; see %s", part, part.Log())
		}
	}
}

func (b *backedUp) erase(key string) {
	erasure := "/erasures/" + b.provider.Cataloger.Call("POST /erasures", harness.Fields{
		"entry": b.code, "item": "注册号", "values": []string{key}, "ground": "request", "reason": "申请第 1 号",
	}).Text("id")
	b.provider.Approver.Call("POST "+erasure+"/steps", harness.Fields{"action": "approve"})
	b.provider.Approver.Await(erasure, "state=done")
}

// A district's archive has no blocks, and needs nothing else to find its ledger again.
func TestBackupRestoreOfADistrict(t *testing.T) {
	t.Parallel()
	if os.Getenv("CATALOGCHAIN_HOST") == "fabric" {
		t.Skip("on Fabric a district has a peer, as the city does")
	}
	nodes := harness.Chain(t, harness.District{Division: "310104"})
	b := &backedUp{job: &job{t: t, node: nodes[1]}}
	b.identity, b.key = newOperatorKey(t)
	provider, archive := b.node.Agency("区民政局"), filepath.Join(t.TempDir(), "district.backup")
	b.node.As(access.Reviewer, "")
	b.backup(t, "-o", archive).Want(t, 0, "Saved "+archive)
	lost, _ := sharedList(t, b.node, provider, 2)
	b.node.Stop()
	b.must(nil, os.RemoveAll(b.node.Dir))

	b.restore(t, archive, b.node.Dir).Want(t, 0, "Passed", "has no blocks", "batch 1 of "+lost+": 2 rows")
	b.node.Start()
	b.node.Publish(provider, "恢复之后的目录")
	nodes[0].Stop()
	b.restore(t, archive, place(t)).Want(t, 1, "restored to", "could not be verified", "No peer answers")
}
