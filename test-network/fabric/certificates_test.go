package fabric_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestFabricCertificatesExpireAndAreRenewed(t *testing.T) {
	network := harness.Fabric(t, fabrictest.Options{})
	o, city := operator{t, network.Machine}, harness.Gateway(t, network.Network, "city")
	agency := city.Agency("市民政局")
	code := city.Publish(agency, "养老机构名录")
	receipt, trust := filepath.Join(o.Dir, "receipt.json"), filepath.Join(o.Dir, "trust.json")

	// The receipt has to be signed under certificates that then expire. A slow machine gets longer ones.
	var end time.Time
	for life, signed := 15*time.Second, false; !signed; life *= 2 {
		if life > 2*time.Minute {
			t.Fatal("got no receipt")
		}
		_, err := o.try(fmt.Sprint("renew --valid-for ", life))
		end = time.Now().Add(life)
		warning, _ := o.try("status --check")
		for err == nil && !signed && time.Now().Before(end) {
			signed = agency.Cataloger.Run("", "receipt", "get", code, "--output", receipt).Status == 0
		}
		if signed && !strings.Contains(warning, "a certificate of city expires in 0 days") {
			t.Errorf("there was no warning:\n%s", warning)
		}
	}
	time.Sleep(time.Until(end))

	o.refused("status --check", "expired at")
	o.refused("up", "run `network renew`")
	peer := dialOwnPeer(t, network.Node("city"))
	if _, err := peer.Height(peer.patience()); !strings.Contains(fmt.Sprint(err), "expired") {
		t.Errorf("with expired certificates the peer answers %v", err)
	}

	o.do("renew")
	o.do("up")
	o.do("status --check")
	entry := agency.Cataloger.Get(harness.EntryPath(code))
	agency.Cataloger.Call("PUT "+harness.EntryPath(code), harness.Fields{"revision": entry.Int("revision"), "content": harness.PlainEntry("养老服务机构名录")}).
		Want(t, fmt.Sprint("revision=", entry.Int("revision")+1), "stage=draft", "node=city")
	city.As(access.Auditor, "").CLI("receipt", "trust", "--output", trust)
	if result := harness.Run(t, "receipt", "verify", receipt, "--trust", trust); result.Status != 0 {
		t.Errorf("the old receipt no longer verifies:\n%s", result)
	}
}

// Renewal leaves the channel alone, so one day its copies of the orderers' certificates have all expired.
func TestFabricRunsOnRenewedOrderers(t *testing.T) {
	for _, consensus := range []string{"raft", "bft"} {
		t.Run(consensus, func(t *testing.T) {
			o := newOperator(t)
			o.do("init city --name city --kind city --prefix 310 --orderers 4 --valid-for 1ns")
			o.do("found city.request.json --consensus " + consensus)
			o.refused("join invitation.json --yes --no-gateways", "expired at")
			o.do("renew")
			o.do("up --no-gateways")
			o.change("add-orderer")
		})
	}
}
