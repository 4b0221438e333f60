package migration_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode"
	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/migration"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

var errCut = errors.New("the connection was cut")

// unsteady commits one command and then loses the answer.
type unsteady struct{ *ledger.Conn }

func (u unsteady) Send(ctx context.Context, commands ...*ledgerpb.Command) ([]*ledgerpb.Outcome, error) {
	if _, err := u.Conn.Send(ctx, commands...); err != nil {
		return nil, err
	}
	return nil, errCut
}

func exportOf(t *testing.T, n *gatewaytest.Node, dir string) *migration.Export {
	export, err := migration.NewExport(t.Context(), embedded.ReadBlocks(dir))
	n.Must(err)
	t.Cleanup(func() { n.Must(export.Close()) })
	return export
}

// TestAChainMovesWithItsHistory moves between two embedded nodes, which run the same chaincode as Fabric's peers.
func TestAChainMovesWithItsHistory(t *testing.T) {
	n, ctx := gatewaytest.Start(t), t.Context()
	agency := n.Agency("民政局")
	code := n.Publish(agency, gatewaytest.Content("养老机构", &ledgerpb.Item{Name: "名称"}))
	var drafts []catalog.Draft
	for i := range 600 {
		content := gatewaytest.Content(fmt.Sprint("目录", i))
		content.Abstract = strings.Repeat("说明", 450)
		drafts = append(drafts, catalog.Draft{Content: content})
	}
	_, err := n.Catalog.SaveAll(ctx, agency.Cataloger, drafts)
	n.Must(err)
	n.Review(agency, code, rules.RequestOffline)
	before, err := n.Audit.Provenance(ctx, gatewaytest.Auditor, code, audit.ProvenanceRequest{})
	n.Must(err)
	stranger := exportOf(t, n, filepath.Join(gatewaytest.Start(t).Dir, "ledger"))
	if err := stranger.Accepts(ctx, n.Ledger.Conn()); err == nil {
		t.Error("a chain with records was taken for empty")
	}
	n.Stop()

	old, dir := filepath.Join(n.Dir, "old"), filepath.Join(n.Dir, "ledger")
	n.Must(os.Rename(dir, old))
	host, err := embedded.Open(embedded.Config{
		Dir: dir, Channel: ledgerpb.Channel, MSPID: n.NodeID, ChaincodeName: ledgerpb.Chaincode, Chaincode: chaincode.New(n.NodeID),
	})
	n.Must(err)
	link, err := host.Dial()
	n.Must(err)
	certificate, key := host.Gateway()
	conn, err := ledger.Local(link, n.NodeID, certificate, key)
	n.Must(err)

	export, cuts := exportOf(t, n, old), 0
	for ; ; cuts++ {
		if err := export.Import(ctx, unsteady{conn}, nil); !errors.Is(err, errCut) {
			n.Must(err)
			break
		}
		if err := stranger.Import(ctx, conn, nil); err == nil || !strings.Contains(err.Error(), "pins a chain") {
			t.Fatalf("another chain's export got %v", err)
		}
	}
	if cuts < 4 {
		t.Errorf("the import took %d steps, want the founding, several chunks and the seal", cuts)
	}
	n.Must(errors.Join(conn.Close(), host.Close()))

	n.Resume()
	after, err := n.Audit.Provenance(ctx, gatewaytest.Auditor, code, audit.ProvenanceRequest{})
	n.Must(err)
	for i := range after.Items {
		e := &after.Items[i]
		e.Block, e.Transaction, e.Origin = e.Origin.Block, e.Origin.Transaction, nil
	}
	if !reflect.DeepEqual(before, after) {
		t.Errorf("the provenance was %+v\nand is %+v", before, after)
	}
	n.Review(agency, code, rules.Republish)

	for earlier, want := range map[string]bool{old: true, dir: false, t.TempDir(): false} {
		report, err := audit.Verify(ctx, audit.Subject{
			Dir: n.Dir, Lake: n.Lake, Node: n.NodeID, Chaincode: ledgerpb.Chaincode, Chain: embedded.ReadBlocks(dir),
			Earlier: func(bool) audit.Chain { return embedded.ReadBlocks(earlier) },
		})
		n.Must(err)
		if report.Passed != want || !want && report.Findings[0].Part != audit.PartEarlier {
			t.Errorf("with the earlier chain in %s: %+v", earlier, report)
		}
	}
}
