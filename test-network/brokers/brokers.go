// Package brokers runs outside message brokers for tests, on loopback and over TLS: a NATS cluster,
// and kfake, which speaks Kafka's protocol in this process.
package brokers

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	nats "github.com/nats-io/nats-server/v2/server"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/server"
)

const user, password = "node", "the node's own"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// certify returns a server's TLS settings, and the file of the authority behind them.
func certify(t testing.TB) (*tls.Config, string) {
	t.Helper()
	dir := t.TempDir()
	front, err := server.Listen(server.Config{Listen: "127.0.0.1:0", AuthorityDir: dir})
	must(t, err)
	front.Close()
	return front.TLS(), filepath.Join(dir, server.AuthorityFile)
}

// Trust returns a client's TLS settings for an authority's file.
func Trust(t testing.TB, caFile string) *tls.Config {
	t.Helper()
	certificates, err := os.ReadFile(caFile)
	must(t, err)
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM(certificates)
	return config
}

// Kafka starts three brokers that check passwords and access rules.
func Kafka(t testing.TB) broker.Config {
	t.Helper()
	serving, ca := certify(t)
	cluster, err := kfake.NewCluster(kfake.TLS(serving), kfake.EnableSASL(), kfake.EnableACLs(), kfake.Superuser(broker.Mechanism, user, password))
	must(t, err)
	t.Cleanup(cluster.Close)
	return broker.Config{URL: "kafka://" + strings.Join(cluster.ListenAddrs(), ","), User: user, Password: password, CAFile: ca}
}

// NATS starts a cluster of three servers.
func NATS(t testing.TB) broker.Config {
	t.Helper()
	serving, ca := certify(t)
	var servers []*nats.Server
	var hosts []string
	var routes []*url.URL
	ports := []int{freePort(t), freePort(t), freePort(t)}
	for _, port := range ports {
		routes = append(routes, &url.URL{Scheme: "nats", Host: fmt.Sprint("127.0.0.1:", port)})
	}
	for i, port := range ports {
		s := start(t, &nats.Options{
			ServerName: fmt.Sprint("n", i), TLSConfig: serving.Clone(), TLSTimeout: 30, AuthTimeout: 30, Username: user, Password: password,
			Cluster: nats.ClusterOpts{Name: "city", Host: "127.0.0.1", Port: port}, Routes: routes,
		})
		servers, hosts = append(servers, s), append(hosts, s.Addr().String())
	}
	formed := func(s *nats.Server) bool {
		return s.JetStreamIsLeader() && len(s.JetStreamClusterPeers()) == len(ports)
	}
	for deadline := time.Now().Add(3 * time.Minute); !slices.ContainsFunc(servers, formed); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the NATS cluster did not form")
		}
	}
	return broker.Config{URL: "nats://" + strings.Join(hosts, ","), User: user, Password: password, CAFile: ca}
}

// LoneNATS starts one server without TLS, and returns its address. Unlike a cluster it tells clients
// of no other way in, so a relay in front of it can cut them off.
func LoneNATS(t testing.TB) string {
	t.Helper()
	return start(t, &nats.Options{}).Addr().String()
}

func start(t testing.TB, options *nats.Options) *nats.Server {
	t.Helper()
	options.Host, options.Port, options.NoSigs, options.NoLog = "127.0.0.1", nats.RANDOM_PORT, true, true
	options.JetStream, options.StoreDir, options.SyncAlways = true, t.TempDir(), true
	s, err := nats.NewServer(options)
	must(t, err)
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("a NATS server did not start")
	}
	return s
}

func freePort(t testing.TB) int {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	must(t, listener.Close())
	address, _ := listener.Addr().(*net.TCPAddr)
	return address.Port
}
