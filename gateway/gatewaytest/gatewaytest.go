// Package gatewaytest runs a real node in the test's own process: the gateway, the chaincode and
// the embedded ledger.
package gatewaytest

import (
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode"
	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const mspID = "city"

// The node's own people. Use cases trust a principal, so these need no accounts.
var (
	Reviewer = access.Principal{Account: "reviewer", Name: "审核员", Role: access.Reviewer}
	SysAdmin = access.Principal{Account: "sysadmin", Name: "系统管理员", Role: access.SysAdmin}
	Auditor  = access.Principal{Account: "auditor", Name: "审计员", Role: access.Auditor}
)

// Node is a running node, which stops with the test.
type Node struct {
	*gateway.Gateway
	Host *embedded.Node
	// Queue chooses the broker from the next Resume on.
	Queue broker.Config
	// Stores says where the database and the lake are, likewise.
	Stores gateway.Stores

	t    testing.TB
	dir  string
	conn *ledger.Conn
}

// Start runs a node on a new chain.
func Start(t testing.TB) *Node {
	t.Helper()
	n := &Node{t: t, dir: t.TempDir(), Stores: newStores(t)}
	n.Resume()
	t.Cleanup(n.Stop)
	return n
}

// Resume runs a stopped node again.
func (n *Node) Resume() {
	n.t.Helper()
	log := slog.New(slog.NewTextHandler(n.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	host, err := embedded.Open(embedded.Config{
		Dir: filepath.Join(n.dir, "ledger"), Channel: ledgerpb.Channel, MSPID: mspID,
		ChaincodeName: ledgerpb.Chaincode, Chaincode: chaincode.New(mspID), Log: log,
	})
	n.Must(err)
	link, err := host.Dial()
	n.Must(err)
	certificate, key := host.Gateway()
	n.conn, err = ledger.Local(link, mspID, certificate, key)
	n.Must(err)
	n.Gateway, err = gateway.Open(n.t.Context(), gateway.Config{
		Dir: n.dir, Conn: n.conn, Queue: n.Queue, Stores: n.Stores, Log: log, Node: &ledgerpb.Node{Name: "市级节点", Kind: rules.NodeCity, Prefix: "310"},
		SignIn: accounts.Config{Basic: true},
	})
	n.Must(err)
	n.Host = host
}

// Stop stops the node and keeps its data.
func (n *Node) Stop() {
	if n.Host != nil {
		err := errors.Join(n.Close(), n.conn.Close(), n.Host.Close())
		n.Host = nil
		n.Must(err)
	}
}

// Restart stops and resumes the node.
func (n *Node) Restart() {
	n.t.Helper()
	n.Stop()
	n.Resume()
}

// Must ends the test on an error.
func (n *Node) Must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

// Eventually waits for something that the node does by itself, and ends the test if it never happens.
func (n *Node) Eventually(what string, holds func() bool) {
	n.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			n.t.Fatal("gave up waiting: ", what)
		}
	}
}

// Agency is an agency with its two people.
type Agency struct {
	ID                  string
	Cataloger, Approver access.Principal
}

// Agency creates an agency.
func (n *Node) Agency(name string) Agency {
	n.t.Helper()
	agency, err := n.Agencies.Create(n.t.Context(), SysAdmin, agencies.Profile{Name: name})
	n.Must(err)
	return Agency{
		agency.ID,
		access.Principal{Account: "cataloger-" + agency.ID, Name: name + "经办人", Role: access.Cataloger, Agency: agency.ID},
		access.Principal{Account: "approver-" + agency.ID, Name: name + "负责人", Role: access.Approver, Agency: agency.ID},
	}
}

// Content returns a data entry that can be published. An item without a type is a string.
func Content(name string, items ...*ledgerpb.Item) *ledgerpb.Content {
	for _, item := range items {
		if item.Type == "" {
			item.Type = "string"
		}
	}
	grade := rules.HighestGrade(items)
	if grade == "" {
		grade = rules.GradeGeneral1
	}
	return &ledgerpb.Content{
		Name: name, Abstract: name + "的说明", Category: "部门信息资源", Format: "database", Cycle: "daily",
		Sharing: rules.ShareOnCondition, SharingConditions: "用于履行法定职责", SharingModes: []string{rules.DeliverFile},
		Opening: rules.OpenNever, Grade: grade, SecrecyAssessed: true, PrivacyAssessed: true, Items: items,
	}
}

// Publish creates a data entry, takes it through review, and returns its code.
func (n *Node) Publish(a Agency, content *ledgerpb.Content) string {
	n.t.Helper()
	entry, err := n.Catalog.Save(n.t.Context(), a.Cataloger, catalog.Draft{Content: content})
	n.Must(err)
	n.Review(a, entry.Code, rules.Submit)
	return entry.Code
}

// Review makes a request (submit, republish or request_offline) and has it signed and granted.
func (n *Node) Review(a Agency, code, request string) {
	n.t.Helper()
	last := rules.Publish
	if request == rules.RequestOffline {
		last = rules.TakeOffline
	}
	for i, who := range []access.Principal{a.Cataloger, a.Approver, Reviewer} {
		step := catalog.Step{Action: []string{request, rules.Sign, last}[i], Reason: "同意"}
		_, err := n.Catalog.Step(n.t.Context(), who, catalog.Ref{Code: code}, step)
		n.Must(err)
	}
}
