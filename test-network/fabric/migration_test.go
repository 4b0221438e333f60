package fabric_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestMigrationToFabric(t *testing.T) {
	o := newOperator(t)
	t.Setenv("CATALOGCHAIN_HOST", "embedded")
	old := harness.Serve(t, harness.Level3, "--prefix", "311") // which the local network's district would otherwise take
	a, auditor := old.History(), old.As(access.Auditor, "")
	provenance := harness.EntryPath(a.Code) + "/provenance"
	before := auditor.Get(provenance)
	oldReceipt, ledgerDir := filepath.Join(o.Dir, "old.json"), filepath.Join(old.Dir, "ledger")
	auditor.CLI("receipt", "get", a.Code, "--output", oldReceipt)

	migrate := "migrate --from " + old.Dir
	o.refused(migrate, "stop its server first")
	old.Stop()
	head := harness.Parse(t, harness.Run(t, "verify", "--data", old.Dir, "--json").Stdout).Text("checkpoint")
	undo := harness.ChangeByte(t, filepath.Join(ledgerDir, embedded.ChainFile), "养老机构名录")
	o.refused(migrate, "does not verify")
	undo()
	o.do(migrate+" --no-gateways", "Moved")
	if refusal := old.TryStart(); !strings.Contains(refusal, "frozen") {
		t.Fatalf("the old server said %q", refusal)
	}
	newOperator(t).refused(migrate, "has moved already")
	o.do(migrate, "Moved") // a second run has nothing left to import, and starts the gateways

	network := o.network()
	city := old.Moved(network, "city")
	auditor, a.Agency.Cataloger = city.As(access.Auditor, ""), city.As(access.Cataloger, a.Agency.ID)
	after := auditor.Get(provenance)
	for was, is := range map[string]string{
		"time": "time", "digest": "digest", "summary": "summary", "actor": "actor", "changes": "changes",
		"block": "origin.block", "transaction": "origin.transaction",
	} {
		if want, got := before.Column("items", was), after.Column("items", is); !slices.Equal(want, got) {
			t.Errorf("each %s was %q, and is %q", was, want, got)
		}
	}
	auditor.Get("/audit/status").Want(t, "earlier="+head)
	a.Collect()
	a.Agency.Cataloger.Call("POST "+harness.EntryPath(a.Code)+"/submit", nil)
	district := harness.Gateway(t, network, "district")
	district.As(access.Auditor, "").Get(harness.EntryPath(a.Code)).Want(t, "state=published")

	receipt, trust := filepath.Join(o.Dir, "new.json"), filepath.Join(o.Dir, "trust.json")
	auditor.CLI("receipt", "get", a.Code, "--output", receipt)
	district.As(access.Auditor, "").CLI("receipt", "trust", "--output", trust)
	proof := harness.Parse(t, harness.Run(t, "receipt", "verify", receipt, "--trust", trust, "--json").Stdout).Want(t, "imported=true")
	if len(proof.List("endorsers")) < 2 {
		t.Errorf("the receipt is endorsed by %s", proof.Text("endorsers"))
	}
	harness.Run(t, "receipt", "verify", oldReceipt, "--trust", trust).Want(t, 1, "does not hold")
	harness.Run(t, "receipt", "verify", oldReceipt, "--trust", filepath.Join(ledgerDir, "trust.json")).Want(t, 0, proof.Text("digest"))
	auditor.Run("", "audit", "check").Want(t, 0, "Passed", "2 batches")

	o.do("down")
	verify := func(dir string, flags ...string) harness.Result {
		return harness.Run(t, append([]string{"verify", "--data", dir}, flags...)...)
	}
	_, hash, _ := strings.Cut(head, ":")
	verify(old.Dir).Want(t, 0, "blocks ending in "+hash, "2 batches", "the index: equal")
	verify(district.Dir).Want(t, 0, "which city keeps")
	verify(district.Dir, "--earlier", ledgerDir).Want(t, 0, "blocks ending in "+hash)

	undo = harness.ChangeByte(t, filepath.Join(ledgerDir, embedded.ChainFile), "养老机构名录")
	verify(old.Dir).Want(t, 1, "the earlier chain: block ")
	undo()
	if err := os.Rename(ledgerDir, ledgerDir+".lost"); err != nil {
		t.Fatal(err)
	}
	verify(city.Dir).Want(t, 1, "the earlier chain")
	blockFile := filepath.Join(fabric.PeerDataOf(network.Node("district").Profile()), "ledgersData", "chains", "chains", "catalog", "blockfile_000000")
	harness.ChangeByte(t, blockFile, "养老机构名录")
	verify(district.Dir).Want(t, 1, "do not match the hash in its header")
}

func TestMigrationOntoANetworkFoundedByHand(t *testing.T) {
	o := newOperator(t)
	t.Setenv("CATALOGCHAIN_HOST", "embedded")
	old := harness.Serve(t, harness.Level3)
	code := old.Publish(old.Agency("市民政局"), "养老机构名录")
	old.Stop()
	found := func(o operator, prefix string) {
		o.do("init city --name 市级节点 --kind city --orderers 1 --prefix " + prefix)
		o.do("init pudong --name 浦东新区 --prefix 315")
		o.do("found city.request.json pudong.request.json")
		o.do("join invitation.json --yes --for-migration")
	}
	mistaken := newOperator(t)
	found(mistaken, "320")
	mistaken.refused("migrate --from "+old.Dir, "must keep its kind city and its prefix 310")
	harness.Run(t, "serve", "--data", old.Dir, "--listen", "127.0.0.1:0", "--fabric", mistaken.network().Node("city").Profile()).
		Want(t, 1, "holds an embedded ledger")
	mistaken.do("down")
	old.Start() // a refusal freezes nothing
	old.Stop()

	found(o, "310")
	o.do("up", "kept empty") // as a timer would
	o.do("migrate --node city --from "+old.Dir, "Moved")
	o.do("up --node pudong")
	harness.Gateway(t, o.network(), "pudong").As(access.Auditor, "").Get(harness.EntryPath(code)).Want(t, "state=published")
	old.Moved(o.network(), "city").As(access.Cataloger, "").Get(harness.EntryPath(code)).Want(t, "state=published")
}
