package testnetwork

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/network/pki"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestServeRefusesMistakesBeforeWritingAnything(t *testing.T) {
	t.Parallel()
	for want, flags := range map[string][]string{
		"loopback":    {"--http", "--listen", ":0"},
		"prefix":      {"--prefix", "3x"},
		"tls-key":     {"--tls-cert", "cert.pem"},
		"absent.yaml": {"--http", "--fabric", "absent.yaml"},
	} {
		dir := filepath.Join(t.TempDir(), "data")
		harness.Run(t, append([]string{"serve", "--data", dir, "--listen", "127.0.0.1:0"}, flags...)...).Want(t, 1, want)
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%v left a folder", flags)
		}
	}
}

func TestServeGuardsItsFolder(t *testing.T) {
	t.Parallel()
	if os.Getenv("CATALOGCHAIN_HOST") == "fabric" {
		t.Skip("the settings under test are the embedded ledger's")
	}
	n := harness.Serve(t, "--prefix", "3205", "--node-name", "示例节点", "--ledger-listen", "127.0.0.1:0")
	n.Admin.Call("POST /agencies", harness.Fields{"name": "民政局"}).Want(t, "id=3205001")
	another := func(verb string, flags ...string) harness.Result {
		return harness.Run(t, append([]string{verb, "--data", n.Dir, "--listen", "127.0.0.1:0"}, flags...)...)
	}

	untrusting, err := client.New(client.Config{URL: n.URL, Token: n.Admin.Token})
	if err == nil {
		err = untrusting.Call(t.Context(), "GET", "/me", nil, nil)
	}
	if err == nil || !strings.Contains(err.Error(), "CATALOGCHAIN_CA") {
		t.Errorf("without the authority: %v", err)
	}
	another("serve").Want(t, 1, "another process")

	// A second gateway reaches the embedded ledger as it would a Fabric peer.
	profile := harness.File(t, "profile.yaml", fmt.Sprintf(
		"{msp_id: city, certificate: %[1]s/gateway/%[2]s, key: %[1]s/gateway/%[3]s, peers: [{address: '%[4]s', tls_ca: %[1]s/authority/tls/%[2]s}]}",
		filepath.Join(n.Dir, "ledger", "keys"), pki.CertFile, pki.KeyFile, regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(n.Log())[1]))
	second := harness.Serve(t, "--fabric", profile)
	second.Admin.Get("/agencies").Want(t, "total=1")
	second.Stop()

	n.Stop()
	another("demo").Want(t, 1, "not a demo")
	another("serve", "--prefix", "999").Want(t, 1, "--prefix 3205")
	ledger := filepath.Join(n.Dir, "ledger")
	if err := os.Rename(ledger, ledger+".away"); err != nil {
		t.Fatal(err)
	}
	another("serve").Want(t, 1, "holds no ledger")
	if err := os.Rename(ledger+".away", ledger); err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(filepath.Join(n.Dir, "index")); err != nil {
		t.Fatal(err)
	}
	n.Start()
	n.Admin.Get("/agencies").Want(t, "total=1", "items.0.name=民政局")
}

func TestDemo(t *testing.T) {
	t.Parallel()
	n := startDemoAsTheReadmeSays(t)
	path := filepath.Join(n.Dir, "demo.json")
	before, err := os.ReadFile(path)
	if info, _ := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("demo.json: %v, %v", info, err)
	}
	demo := harness.Parse(t, string(before)).Want(t, "url="+n.URL, "accounts.0.agency=市场监督管理局")
	for _, role := range access.Roles {
		if !slices.Contains(demo.Column("accounts", "role"), string(role)) {
			t.Errorf("no %s", role)
		}
	}
	clerk := n.As(access.Cataloger, "人力资源和社会保障局")
	n.Anonymous().Call("POST /login", harness.Fields{"username": clerk.Username, "password": clerk.Password})
	clerk.CLIJSON("catalog", "search", "企业法人").Want(t, "entries.0.version=2", "entries.0.attached=true")
	clerk.Call("POST /entries", harness.Fields{"content": harness.Fields{"name": "重启之前的草稿"}})
	entries := n.As(access.Reviewer, "").Get("/entries").Text("total")

	for path, want := range map[string]string{"/healthz": "ok", "/": `type="password"`, "/api/v1/entries": "access.signed_out", "/api/v1/openapi.json": "3.1.0"} {
		response, err := http.Get(n.URL + path)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body) // a short one fails below
		if _ = response.Body.Close(); !strings.Contains(string(body), want) {
			t.Errorf("%s: %.300s", path, body)
		}
	}

	n.Restart()
	n.Admin.Await("/nodes", "items.1.name=南山区节点", "items.1.state=up")
	n.Admin.Await("/traffic", "items.0.receiver=district", "items.0.rows=2", "items.1.receiver=city", "items.1.rows=3")
	n.As(access.Reviewer, "").Get("/entries").Want(t, "total="+entries)
	if after, _ := os.ReadFile(path); string(after) != string(before) {
		t.Error("a restart changed demo.json")
	}
	harness.Run(t, "demo", "--listen", ":0").Want(t, 1, "loopback")
	t.Run("tour", func(t *testing.T) { followTheTour(t, n) })
}
