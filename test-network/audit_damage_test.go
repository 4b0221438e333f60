package testnetwork

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/syndtr/goleveldb/leveldb"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// audited is a stopped node that has published, collected and shared an entry, with the files that its auditor took away.
type audited struct {
	*sharedEntry
	fabric                *fabric.Node // nil on the embedded ledger
	grant, delivery, line string
	dir                   string
}

func (a *audited) file(name string) string { return filepath.Join(a.dir, name) }

func sure[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func newAudited(t *testing.T) *audited {
	a := &audited{dir: t.TempDir()}
	var flags []string
	if os.Getenv("CATALOGCHAIN_HOST") == "fabric" {
		a.fabric = harness.Fabric(t, fabrictest.Options{NoGateways: true}).Node("city")
		flags = []string{"--fabric", a.fabric.Profile()}
	}
	a.sharedEntry = newSharingCity(t, flags...).publish(t)
	a.collect("residents.csv", residents)
	a.grant = a.decide(a.apply("file", harness.Fields{"app": ""}), "approve", nil)
	a.delivery = sure(delivered(a.Consumer.Cataloger, "POST /grants/"+a.grant+"/deliveries", harness.Fields{}))(t).Text("id")
	a.Consumer.Cataloger.Download("GET /deliveries/"+a.delivery+"/file", nil)
	_, _ = a.Anonymous().Try("POST /login", harness.Fields{"username": "admin", "password": "not the password"})

	auditor, clerk := a.As(access.Auditor, ""), a.Provider.Cataloger
	auditor.Get("/audit/log?kind=signin&refused=true").Want(t, "total=1", "items.0.name=admin", "items.0.address=127.0.0.1", "items.0.refusal=account.wrong_password")
	auditor.Get("/audit/log?kind=admin&q=allowed-hosts").Want(t, "total=1", "items.0.role=sysadmin")
	clerk.Refused("access.role", "GET /audit/log", nil)
	a.line = auditor.CLIJSON("audit", "log", "--kind", "data", "--account", a.Consumer.Cataloger.Username).
		Want(t, "total=1", "items.0.route=GET /deliveries/{id}/file", "items.0.target="+a.delivery).Text("items.0.id")
	log := auditor.CLI("audit", "export", "-o", "-")
	if !strings.Contains(log, "grant/"+a.grant) || !strings.Contains(log, " created") || strings.Contains(log, "not the password") || strings.Contains(log, clerk.Token) {
		t.Errorf("the exported log is\n%s", log)
	}

	auditor.CLI("receipt", "trust", "-o", a.file("trust"))
	auditor.CLI("audit", "prove", a.line, "-o", a.file("line"))
	clerk.CLI("receipt", "row", a.code, "--batch", "1", "--key", "002", "-o", a.file("row"))
	a.Consumer.Cataloger.Refused("access.other_agency", "POST "+harness.EntryPath(a.code)+"/row-proofs", harness.Fields{"batch": 1, "position": 1})
	for name, record := range map[string]string{"version": "", "batch": ledgerpb.BatchKey(a.code, 1), "grant": ledgerpb.GrantKey(a.grant), "delivery": ledgerpb.DeliveryKey(a.delivery)} {
		auditor.CLI("receipt", "get", a.code, "--record", record, "-o", a.file(name))
	}

	finding := auditor.CLIJSON("finding", "file", "授权未限定调用地址", "--agency", a.Provider.ID, "--record", ledgerpb.GrantKey(a.grant)).Text("id")
	a.Provider.Approver.Run("", "finding", "answer", finding, "续期时补充").Want(t, 0, "answered")
	auditor.Run("", "finding", "close", finding).Want(t, 0, "closed", "续期时补充")
	ticket := auditor.CLIJSON("audit", "ask", "--purpose", "年度审计", "--chain", "--logs", "activity,calls").Text("ticket")
	withScopes(auditor, "read").Get("/inquiries").Want(t, "total=1", "items.0.ticket=")
	a.As(access.SecAdmin, "").CLI("keys", "rotate")
	auditor.Get("/inquiries").Want(t, "items.0.ticket="+ticket)
	a.Anonymous().Run(ticket+"\n", "audit", "collect", "-o", a.file("bundle")).Want(t, 0)
	auditor.Get("/audit/log?q=/evidence&kind=data").Want(t, "total=1", "items.0.role=auditor")
	a.Stop()
	return a
}

// only returns the one file under the node's lake that fits a pattern.
func (a *audited) only(t *testing.T, pattern ...string) string {
	t.Helper()
	found := sure(filepath.Glob(filepath.Join(append([]string{a.Dir, "lake", "batches"}, pattern...)...)))(t)
	if len(found) != 1 {
		t.Fatalf("%v gives %v", pattern, found)
	}
	return found[0]
}

// rewrite changes a file until the test ends.
func rewrite(t *testing.T, path string, change func([]byte) []byte) {
	t.Helper()
	before := sure(os.ReadFile(path))(t)
	after := change(bytes.Clone(before))
	if err := os.WriteFile(path, after, 0o600); err != nil || bytes.Equal(before, after) {
		t.Fatalf("%s is not changed: %v", path, err)
	}
	t.Cleanup(func() { _ = os.WriteFile(path, before, 0o600) }) // the last run would show a failure
}

// reseal changes a lake file's plain bytes as its operator could, who has the keys.
func (a *audited) reseal(t *testing.T, path string, change func([]byte)) {
	t.Helper()
	ring := sure(keys.Load(filepath.Join(a.Dir, "keys")))(t)
	rewrite(t, path, func(stored []byte) []byte {
		opened := sure(ring.Decrypt(bytes.NewReader(stored), int64(len(stored))))(t)
		plain := make([]byte, opened.Size())
		sure(opened.ReadAt(plain, 0))(t)
		change(plain)
		var sealed bytes.Buffer
		w := ring.Encrypt(&sealed)
		sure(w.Write(plain))(t)
		sure(0, w.Close())(t)
		return sealed.Bytes()
	})
}

// swap exchanges two words of one length in a stored value, so that doing it again undoes it.
func swap(value []byte) []byte {
	return []byte(strings.NewReplacer("民政局", "民正局", "民正局", "民政局").Replace(string(value)))
}

func swapInPebble(t *testing.T, dir, key string) {
	db := sure(pebble.Open(dir, &pebble.Options{}))(t)
	value, closer, err := db.Get([]byte(key))
	value = swap(sure(value, err)(t))
	sure(0, closer.Close())(t)
	sure(0, db.Set([]byte(key), value, pebble.Sync))(t)
	sure(0, db.Close())(t)
}

// swapInState changes the ledger's own value of a key, and leaves a Fabric peer serving it.
func (a *audited) swapInState(t *testing.T, key string) {
	if a.fabric == nil {
		swapInPebble(t, filepath.Join(a.Dir, "ledger", embedded.StateDir), "v"+ledgerpb.Chaincode+"\x00"+key)
		return
	}
	sure(0, a.fabric.Peer().Stop(t.Context()))(t)
	db := sure(leveldb.OpenFile(filepath.Join(fabric.PeerDataOf(a.fabric.Profile()), "ledgersData", "stateLeveldb"), nil))(t)
	stored := []byte(ledgerpb.Channel + "\x00d" + ledgerpb.Chaincode + "\x00" + key)
	sure(0, db.Put(stored, swap(sure(db.Get(stored, nil))(t)), nil))(t)
	sure(0, db.Close())(t)
	sure(0, a.fabric.Peer().Start())(t)
}

func TestAudit(t *testing.T) {
	t.Parallel()
	a := newAudited(t)
	verify := func(t *testing.T, flags ...string) harness.Result {
		t.Helper()
		return harness.Run(t, append(append([]string{"verify", "--data", a.Dir, "--trust", a.file("trust")}, a.Ledger...), flags...)...)
	}
	caught := func(t *testing.T, part string, names ...string) {
		t.Helper()
		result := verify(t, "--json").Want(t, 1, names...)
		harness.Parse(t, result.Stdout).Want(t, "damaged=1", "findings.0.part="+part)
	}
	receipt := func(t *testing.T, name string) harness.Result {
		return harness.Run(t, "receipt", "verify", a.file(name), "--trust", a.file("trust"))
	}
	verify(t, "--keep", a.file("kept")).Want(t, 0, "Passed", "state: ", "the index: equal", "1 batches, and 1 delivered", "the logs: ", "pinned", "Not checked")
	harness.Run(t, "verify", "--bundle", a.file("bundle"), "--trust", a.file("trust")).Want(t, 0, "Passed", "the evidence: all")
	for name, shown := range map[string]string{"version": "身份证号", "batch": "2 received", "grant": "grant/" + a.grant, "delivery": "delivery/" + a.delivery, "row": "姓名: 李四", "line": "/deliveries/{id}/file"} {
		if text := receipt(t, name).Want(t, 0, "holds", shown).Stdout; strings.Contains(text, "张三") {
			t.Errorf("the %s shows another row:\n%s", name, text)
		}
	}
	agency, flip := ledgerpb.AgencyKey(a.Provider.ID), func(plain []byte) { plain[len(plain)/3] ^= 1 }
	anchor, _, _ := strings.Cut(a.line, ".")

	t.Run("block", func(t *testing.T) {
		path := filepath.Join(a.Dir, "ledger", embedded.ChainFile)
		if a.fabric != nil {
			path = filepath.Join(fabric.PeerDataOf(a.fabric.Profile()), "ledgersData", "chains", "chains", ledgerpb.Channel, "blockfile_000000")
		}
		rewrite(t, path, swap)
		caught(t, "chain", "damaged: block ")
		verify(t, "--keep", a.file("kept")).Want(t, 1, "damaged: block ")
	})
	t.Run("state value", func(t *testing.T) {
		until := func(shown string) {
			harness.Eventually(t, "verify to say "+shown, func() bool { return strings.Contains(verify(t).Stdout, shown) }) // a peer takes time to start
		}
		a.swapInState(t, agency)
		until("differs")
		caught(t, "state", agency)
		a.swapInState(t, agency)
		until("state: ")
	})
	t.Run("index row", func(t *testing.T) {
		swapInPebble(t, filepath.Join(a.Dir, "index", "records"), "c"+agency)
		defer swapInPebble(t, filepath.Join(a.Dir, "index", "records"), "c"+agency)
		caught(t, "index", agency)
	})
	t.Run("lake file", func(t *testing.T) {
		path := a.only(t, "3*", "*", "*.parquet*")
		a.reseal(t, path, flip)
		caught(t, "lake", filepath.Base(path), ledgerpb.BatchKey(a.code, 1))
	})
	t.Run("manifest", func(t *testing.T) {
		path := a.only(t, "3*", "*", "manifest*")
		a.reseal(t, path, func(plain []byte) { copy(plain[bytes.Index(plain, []byte("姓名")):], "别名") })
		caught(t, "lake", filepath.Base(path), ledgerpb.BatchKey(a.code, 1))
	})
	t.Run("log line", func(t *testing.T) {
		a.reseal(t, a.only(t, "logs", "activity", "*", anchor, "*.parquet*"), flip)
		caught(t, "log", ledgerpb.AnchorKey(anchor))
		rewrite(t, a.file("line"), func(text []byte) []byte { return bytes.Replace(text, []byte("127.0.0.1"), []byte("127.0.0.2"), 1) })
		receipt(t, "line").Want(t, 1, "not the one under the anchor "+ledgerpb.AnchorKey(anchor))
	})
	t.Run("receipt", func(t *testing.T) {
		for name, field := range map[string]string{"version": "envelope", "row": "row"} {
			rewrite(t, a.file(name), func(text []byte) []byte {
				encoded := harness.Parse(t, string(text)).Text(field)
				content := strings.NewReplacer("高龄", "低龄", "李四", "王五").Replace(string(sure(base64.StdEncoding.DecodeString(encoded))(t)))
				return bytes.Replace(text, []byte(encoded), base64.StdEncoding.AppendEncode(nil, []byte(content)), 1)
			})
			receipt(t, name).Want(t, 1, a.file(name), "does not hold")
		}
	})
	verify(t, "--keep", a.file("kept")).Want(t, 0, "Passed", "still leads through the kept checkpoint")
}
