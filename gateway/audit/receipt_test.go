package audit_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func trustOf(t *testing.T, n *gatewaytest.Node) audit.Trust {
	trust, err := n.Audit.Trust(t.Context(), gatewaytest.Auditor, audit.TrustRequest{})
	n.Must(err)
	return trust
}

func TestAReceiptHoldsOfflineAndOnlyUnchanged(t *testing.T) {
	c := newCity(t)
	receipt, err := c.Audit.Receipt(t.Context(), c.other.Cataloger, c.code, audit.ReceiptRequest{})
	c.Must(err)
	var receiptFile, trustFile bytes.Buffer
	c.Must(receipt.Write(&receiptFile))
	c.Must(trustOf(t, c.Node).Write(&trustFile))
	c.Stop()

	if _, err := audit.ReadReceipt(bytes.NewReader(trustFile.Bytes())); !audit.ErrDocument.Is(err) {
		t.Errorf("a trust file read as a receipt gave %v", err)
	}
	if _, err := audit.ReadReceipt(strings.NewReader(strings.Replace(receiptFile.String(), `"format": 1`, `"format": 2`, 1))); !audit.ErrNewer.Is(err) {
		t.Errorf("a later format gave %v", err)
	}
	redirected, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(receiptFile.Bytes()) // as PowerShell saves
	c.Must(err)
	receipt, err = audit.ReadReceipt(bytes.NewReader(redirected))
	c.Must(err)
	trust, err := audit.ReadTrust(&trustFile)
	c.Must(err)
	proof, err := receipt.Verify(trust)
	c.Must(err)
	if proof.Record != ledgerpb.VersionKey(c.code, 1) || proof.Name != "养老机构" || !slices.Equal(proof.Endorsers, []string{"city"}) {
		t.Errorf("the receipt proves %+v", proof)
	}

	for i := range receipt.Envelope {
		receipt.Envelope[i] ^= 1
		if _, err := receipt.Verify(trust); !audit.ErrReceipt.Is(err) {
			t.Fatalf("with byte %d changed: %v", i, err)
		}
		receipt.Envelope[i] ^= 1
	}

	twice, elsewhere := trust, trust
	twice.Needed, twice.Endorsers = 2, slices.Repeat(trust.Endorsers, 2)
	elsewhere.Chaincode = "other"
	for _, wrong := range []audit.Trust{twice, elsewhere, trustOf(t, gatewaytest.Start(t))} {
		if _, err := receipt.Verify(wrong); !audit.ErrReceipt.Is(err) {
			t.Errorf("got %v under %+v", err, wrong)
		}
	}
}

func TestOnlyAReadOfARecordIsAReceipt(t *testing.T) {
	c := newCity(t)
	write, err := proto.Marshal(&ledgerpb.Commands{Commands: []*ledgerpb.Command{{
		Key: "never-sent", Actor: ledger.Actor(c.provider.Cataloger),
		Body: &ledgerpb.Command_CloseTask{CloseTask: &ledgerpb.CloseTask{Id: "310-1"}},
	}}})
	c.Must(err)
	for words, call := range map[string][]string{
		"not a plain read": {ledgerpb.Apply},
		"of one record":    {ledgerpb.Read, ledgerpb.EntryKey(c.code), ledgerpb.NetworkKey},
		"had no record":    {ledgerpb.Read, ledgerpb.VersionKey(c.code, 9)},
	} {
		proposal, err := c.Ledger.Conn().Network().GetContract(ledgerpb.Chaincode).NewProposal(call[0], client.WithArguments(call[1:]...),
			client.WithTransient(map[string][]byte{ledgerpb.CommandsField: write}))
		c.Must(err)
		endorsed, err := proposal.Endorse()
		c.Must(err)
		encoded, err := endorsed.Bytes()
		c.Must(err)
		prepared := new(gateway.PreparedTransaction)
		c.Must(proto.Unmarshal(encoded, prepared))
		envelope, err := proto.Marshal(prepared.Envelope)
		c.Must(err)
		if _, err := (audit.Receipt{Envelope: envelope}).Verify(trustOf(t, c.Node)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestAReceiptShowsNoMoreThanItsCallerMaySee(t *testing.T) {
	c := newCity(t)
	for _, try := range []struct {
		who     access.Principal
		record  string
		allowed bool
	}{
		{c.provider.Cataloger, ledgerpb.VersionKey(c.code, 2), true},
		{gatewaytest.Auditor, ledgerpb.BatchKey(c.code, 1), true},
		{gatewaytest.Auditor, ledgerpb.NetworkKey, false},
		{c.consumer.Cataloger, ledgerpb.DeliveryKey("310-1"), true},
		{c.consumer.Cataloger, ledgerpb.VersionKey(c.code, 2), false},
		{c.consumer.Cataloger, ledgerpb.EntryKey(c.code), false},
		{c.other.Cataloger, ledgerpb.GrantKey("310-1"), false},
	} {
		_, err := c.Audit.Receipt(t.Context(), try.who, c.code, audit.ReceiptRequest{Record: try.record})
		if try.allowed && err != nil || !try.allowed && !fault.ErrNotFound.Is(err) {
			t.Errorf("%s asking for %s got %v", try.who.Name, try.record, err)
		}
	}
}
