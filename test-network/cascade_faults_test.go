package testnetwork

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/network/pki"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/proto/nodepb"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func init() {
	cascadeParts["faults in a transfer"] = cascadeFaults
	cascadeParts["no grant"] = cascadeWithoutGrant
	cascadeParts["retired node"] = cascadeRetired
}

func cascadeFaults(t *testing.T, c *cascadeChain) {
	e, who := c.Minhang.publishOpen(t), c.Xuhui.Consumer.Cataloger
	rows := make([]string, 10_000)
	for i := range rows { // which do not compress, so that the file has several chunks
		rows[i] = fmt.Sprintf("%d,310112,%s", i, rand.Text()+rand.Text()+rand.Text()+rand.Text())
	}
	e.collect("rows.csv", "编号,区划,姓名\n"+strings.Join(rows, "\n")+"\n")
	meddle := func(t *testing.T, with func(in *nodepb.FetchRequest, offset int64, piece []byte) error) {
		c.tap.meddle.Store(&with)
		t.Cleanup(func() { c.tap.meddle.Store(nil) })
	}
	// interrupt holds a delivery's transfer in the middle of a file, does something, and lets it go on.
	// It returns the delivery's path, and where it then notes the offset that the file is asked for from.
	interrupt := func(t *testing.T, grant string, meanwhile func()) (string, *atomic.Int64) {
		var held atomic.Bool
		resumed, release := new(atomic.Int64), make(chan struct{})
		meddle(t, func(in *nodepb.FetchRequest, offset int64, _ []byte) error {
			if resumed.CompareAndSwap(0, in.Offset); offset == 0 || !held.CompareAndSwap(false, true) {
				return nil
			}
			<-release
			return errors.New("the sender is gone")
		})
		id := who.In(t).Call("POST /grants/"+grant+"/deliveries", nil).Text("id")
		harness.Eventually(t, "the transfer to be under way", held.Load)
		func() {
			defer close(release)
			meanwhile()
		}()
		return "/deliveries/" + id, resumed
	}
	arrives := func(t *testing.T, grant, delivery string) {
		who.In(t).Await(delivery, "state=ready")
		wantRows(t, strings.Join(strings.Fields(harness.Unmarked(t, string(who.In(t).Download("GET "+delivery+"/file", nil))))[1:], " "), strings.Join(rows, " "))
		if sent := who.In(t).Get("/transfers?grant="+grant).Want(t, "total=1"); sent.Text("items.0.received_at") == "" {
			t.Errorf("the transfer is not acknowledged: %s", sent)
		}
	}

	for name, file := range map[string]bool{"the sender alters a file": true, "the sender alters the manifest": false} {
		t.Run(name, func(t *testing.T) {
			grant := c.Xuhui.grant(t, e, harness.Fields{}, nil)
			meddle(t, func(in *nodepb.FetchRequest, offset int64, piece []byte) error {
				if file && offset > 0 || !file && len(in.Files) == 0 {
					piece[len(piece)/2] ^= 1
				}
				return nil
			})
			if _, err := delivered(who.In(t), "POST /grants/"+grant+"/deliveries", harness.Fields{}); !client.HasCode(err, "transfer.altered") {
				t.Fatalf("got %v", err)
			}
			who.In(t).Get("/transfers?grant="+grant).Want(t, "total=1", "items.0.received_at=")
			who.In(t).Get("/deliveries?grant="+grant).Want(t, "total=0")
			c.tap.meddle.Store(nil)
			arrives(t, grant, "/deliveries/"+who.In(t).Call("POST /grants/"+grant+"/deliveries", nil).Text("id"))
		})
	}
	t.Run("the sender is killed", func(t *testing.T) {
		grant := c.Xuhui.grant(t, e, harness.Fields{}, nil)
		delivery, resumed := interrupt(t, grant, c.Minhang.Kill)
		who.In(t).Get(delivery+"?wait=1").Want(t, "state=preparing")
		alertOfNode := func(want ...string) {
			admin := c.Xuhui.Admin.In(t)
			admin.Call("POST /monitor/checks", nil)
			admin.Get("/alerts?kind=node_down&firing=true").Want(t, want...)
		}
		alertOfNode("total=1", "items.0.link=/nodes")
		c.Minhang.Start()
		if arrives(t, grant, delivery); resumed.Load() == 0 {
			t.Error("the file was fetched again from its start")
		}
		alertOfNode("total=0")
	})
	t.Run("the receiver is killed", func(t *testing.T) {
		grant := c.Xuhui.grant(t, e, harness.Fields{"filter": []harness.Fields{{"item": "区划", "op": "filled"}}}, nil)
		delivery, _ := interrupt(t, grant, c.Xuhui.Kill)
		c.Xuhui.Start()
		arrives(t, grant, delivery)
	})
	t.Run("the grant is revoked", func(t *testing.T) {
		grant := c.Xuhui.grant(t, e, harness.Fields{}, nil)
		delivery, _ := interrupt(t, grant, func() { e.Provider.Approver.In(t).CLI("grant", "revoke", grant, "--reason", "超范围使用") })
		who.In(t).Await(delivery, "state=failed", "failure.code=grant.not_active")
		harness.Eventually(t, "what had arrived to be deleted", func() bool { return !c.Xuhui.holds(grant) })
	})
}

// cascadeWithoutGrant has a member's gateway ask the city for what belongs to another district.
func cascadeWithoutGrant(t *testing.T, c *cascadeChain) {
	e := c.City.publish(t)
	e.collect("rows.csv", residents)
	grant := c.Xuhui.grant(t, e, harness.Fields{}, nil)
	relayed := c.Xuhui.grant(t, e, harness.Fields{"mode": "interface", "app": c.Xuhui.App}, nil)
	c.Xuhui.download(t, grant)
	transfer := c.Xuhui.Consumer.Cataloger.In(t).Get("/transfers?grant=" + grant).Text("items.0.id")
	as := func(certificate tls.Certificate) nodepb.Client {
		conn, err := dialNode(t.Context(), c.City.Node, certificate)
		if err != nil {
			t.Fatal(err)
		}
		return nodepb.Client{Conn: conn}
	}
	refused := func(code string) func(any, error) {
		return func(_ any, err error) {
			t.Helper()
			if details := status.Convert(err).Details(); len(details) != 1 || !strings.Contains(fmt.Sprint(details[0]), code) {
				t.Errorf("got %v, want %s", err, code)
			}
		}
	}
	ctx, other, own := t.Context(), as(gatewayCertificate(t, c.Minhang.Node)), as(gatewayCertificate(t, c.Xuhui.Node))
	refused("transfer.no_grant")(other.Offer(ctx, &nodepb.OfferRequest{Grant: grant}))
	refused("transfer.no_grant")(other.Offer(ctx, &nodepb.OfferRequest{Grant: "313-999"}))
	refused("transfer.no_grant")(nil, other.Fetch(ctx, &nodepb.FetchRequest{Transfer: transfer}, io.Discard))
	refused("transfer.no_grant")(other.Call(ctx, &nodepb.CallRequest{Grant: relayed, Operation: "rows", Application: c.Xuhui.App}))
	refused("grant.other_mode")(own.Offer(ctx, &nodepb.OfferRequest{Grant: relayed}))

	profile, err := ledger.ReadProfile(c.Minhang.Profile())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	chain, err := ledger.Dial(profile)
	must(err)
	defer func() { _ = chain.Close() }()
	c.Minhang.sees(t, c.City)
	records, err := chain.Read(ctx, ledgerpb.GrantKey(grant))
	must(err)
	refused("not_found")(other.Note(ctx, &nodepb.NoteRequest{Key: ledgerpb.GrantKey(grant), Digest: records[0].GetGrant().Application}))

	e.Provider.Approver.In(t).CLI("grant", "suspend", grant, "--reason", "待整改")
	refused("grant.not_active")(own.Offer(ctx, &nodepb.OfferRequest{Grant: grant}))
	refused("grant.not_active")(nil, own.Fetch(ctx, &nodepb.FetchRequest{Transfer: transfer}, io.Discard))

	e.Provider.Approver.In(t).CLI("grant", "revoke", relayed, "--reason", "不再需要")
	refused("grant.not_active")(own.Call(ctx, &nodepb.CallRequest{Grant: relayed, Operation: "proxy.json"}))

	// An organization that only calls itself the district is not let in at all.
	authority, err := pki.NewAuthority("district")
	must(err)
	stranger, err := authority.Issue("gateway.district", pki.Gateway)
	must(err)
	if _, err := as(stranger.TLSCertificate()).Status(ctx, new(nodepb.StatusRequest)); err == nil {
		t.Error("the city answered a stranger")
	}
}

// cascadeRetired has the founder put a district out of service while its connections are open, and then back.
func cascadeRetired(t *testing.T, c *cascadeChain) {
	down, up := c.City.publishOpen(t), c.Xuhui.publishOpen(t)
	grants := map[cascadeNode]string{}
	for to, e := range map[cascadeNode]*sharedEntry{c.Xuhui: down, c.City: up} {
		e.collect("rows.csv", "编号,区划,姓名\n1,310104,甲\n")
		grants[to] = to.grant(t, e, harness.Fields{}, nil)
		to.download(t, grants[to])
	}
	conn, err := dialNode(t.Context(), c.City.Node, gatewayCertificate(t, c.Xuhui.Node))
	if err != nil {
		t.Fatal(err)
	}
	district, admin := nodepb.Client{Conn: conn}, c.City.Admin.In(t)
	if _, err := district.Status(t.Context(), new(nodepb.StatusRequest)); err != nil {
		t.Fatal(err)
	}
	admin.Refused("node.retire_self", "PATCH /nodes/city", harness.Fields{"retired": true})
	admin.CLIJSON("node", "retire", "district").Want(t, "state=retired")
	defer func() {
		admin.CLI("node", "restore", "district")
		c.Xuhui.sees(t, c.City)
		wantRows(t, c.Xuhui.download(t, grants[c.Xuhui]), "1,310104,甲")
	}()
	if _, err := district.Offer(t.Context(), &nodepb.OfferRequest{Grant: grants[c.Xuhui]}); !strings.Contains(fmt.Sprint(status.Convert(err).Details()), "node.unregistered") {
		t.Errorf("a retired node's offer: %v", err)
	}
	if conn, err = dialNode(t.Context(), c.City.Node, gatewayCertificate(t, c.Xuhui.Node)); err == nil {
		_, err = nodepb.Client{Conn: conn}.Status(t.Context(), new(nodepb.StatusRequest))
	}
	if status.Code(err) != codes.Unavailable {
		t.Errorf("a retired node's new connection: %v", err)
	}
	c.Xuhui.sees(t, c.City)
	for to, grant := range grants {
		to.Consumer.Cataloger.In(t).Refused("node.unregistered", "POST /grants/"+grant+"/deliveries", nil)
	}
}
