package bench

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

const (
	ledgerClients = 1000
	loneWrites    = 40
)

// BenchmarkLedger creates full entries through the HTTPS API, one per request.
func BenchmarkLedger(b *testing.B) {
	var ours, baseline float64
	b.Run("fabric", func(b *testing.B) {
		network := harness.Fabric(b, fabrictest.Options{NoGateways: true})
		write := plainWriter(b, network)
		plainLone := lone(b, write)
		baseline = plainRate(b, write)
		var ourLone float64
		ours, ourLone = createEntries(b, harness.Serve(b, "--fabric", network.Node("city").Profile()), scaled(30_000))
		say("Fabric: %.0f entries/s, %.1fx; a lone write takes %.1f ms, %.2fx the baseline's %.1f ms",
			ours, ours/baseline, ourLone, ourLone/plainLone, plainLone)
	})
	b.Run("embedded", func(b *testing.B) {
		rate, lone := createEntries(b, harness.Serve(b), scaled(30_000))
		say("embedded node: %.0f entries/s; a lone write takes %.1f ms", rate, lone)
	})
	b.Run("twenty", func(b *testing.B) {
		network := harness.Fabric(b, fabrictest.Options{NoGateways: true, Members: 20, Idle: true})
		_, lone := createEntries(b, harness.Serve(b, "--fabric", network.Node("city").Profile()), 0)
		say("twenty organizations in the channel, three with peers running: a lone write takes %.1f ms", lone)
	})
	if baseline > 0 {
		report(b, ours, baseline, "records/s", ours/baseline)
	}
}

// lone returns the median time of a write to an idle ledger, in milliseconds.
func lone(b *testing.B, write func(int) error) float64 {
	b.Helper()
	_, took := drive(b, loneWrites, 1, write)
	return took.quantile(0.5)
}

// createEntries returns the rate from many clients, and the time of a lone write.
func createEntries(b *testing.B, node *harness.Node, count int) (rate, loneTime float64) {
	b.Helper()
	cataloger := node.Agency(agencyName(0)).Cataloger
	bodies := make([][]byte, count+loneWrites)
	for i := range bodies {
		var err error
		bodies[i], err = json.Marshal(catalog.Draft{Content: entryContent(i)})
		must(b, err)
	}
	post := poster(b, node, cataloger, "/entries")
	loneTime = lone(b, func(i int) error { return post(bodies[count+i]) })
	// The first requests open the connections, as the baseline's is open before its clock starts.
	warm := min(count, ledgerClients)
	drive(b, warm, ledgerClients, func(i int) error { return post(bodies[i]) })
	rate, _ = drive(b, count-warm, ledgerClients, func(i int) error { return post(bodies[warm+i]) })
	cataloger.In(b).Get("/entries?q=统一社会信用代码").Want(b, fmt.Sprint("total=", len(bodies)))
	node.Stop()
	return rate, loneTime
}

// poster returns a call that posts JSON as a user, over a connection for each concurrent caller. It
// reads the answer without decoding it, since the clients share the processors with the server.
func poster(b *testing.B, node *harness.Node, user *harness.User, path string) func(body []byte) error {
	b.Helper()
	authority, err := os.ReadFile(node.CA)
	must(b, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, MaxIdleConnsPerHost: ledgerClients}
	b.Cleanup(transport.CloseIdleConnections)
	client := &http.Client{Transport: transport, Timeout: time.Minute}
	return func(body []byte) error {
		request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, node.URL+"/api/v1"+path, bytes.NewReader(body))
		if err != nil {
			return err
		}
		request.Header = http.Header{"Authorization": {"Bearer " + user.Token}, "Content-Type": {"application/json"}}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		if response.StatusCode >= http.StatusMultipleChoices {
			text, _ := io.ReadAll(response.Body)
			return fmt.Errorf("%s: %s", response.Status, text)
		}
		_, err = io.Copy(io.Discard, response.Body)
		return err
	}
}
