package cascade

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/nodes"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/proto/nodepb"
)

const statusWait = 3 * time.Second

// Why a node cannot be admitted or changed.
var (
	ErrNoHost = fault.Define(fault.Conflict, "node.no_host",
		"only a node that serves its embedded ledger with --ledger-listen admits others; on Fabric, use the network commands",
		"只有以 --ledger-listen 开放内置账本的节点才能接纳其他节点；在 Fabric 上请使用 network 命令")
	ErrDivisionTaken = fault.Define(fault.Conflict, "node.division_taken",
		"the node %q has this division code", "节点 %q 已使用该区划代码")
	ErrRetireSelf   = fault.Define(fault.Conflict, "node.retire_self", "a node cannot retire itself", "节点不能停用自身")
	ErrOrganization = fault.Define(fault.Invalid, "node.organization",
		"the ledger cannot admit this organization: %s", "账本无法接纳该组织：%s")
)

var nodeNoun = fault.Text{EN: "node", ZH: "节点"}

// Node is a member of the chain, as this node sees it now.
type Node struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Prefix   string `json:"prefix"`
	Division string `json:"division,omitempty"`
	Address  string `json:"address,omitempty" doc:"Where it answers other nodes"`
	State    string `json:"state" enum:"self,up,down,silent,retired" doc:"A silent node has announced no address"`
	Height   uint64 `json:"height,omitempty" doc:"The blocks that it has applied"`
	Lag      uint64 `json:"lag" doc:"The blocks that it has yet to apply"`
	// Problem is why it is down.
	Problem *fault.Error `json:"-"`
}

// JoinRequest is a district's wish to join an embedded ledger. It holds no secret.
type JoinRequest struct {
	ID          string `json:"id" required:"true" doc:"Its organization's MSP id"`
	Name        string `json:"name" required:"true"`
	Prefix      string `json:"prefix" required:"true"`
	Division    string `json:"division,omitempty"`
	RootCert    string `json:"root_cert" required:"true"`
	TLSRootCert string `json:"tls_root_cert" required:"true"`
}

// NodeInvitation tells an admitted node how to reach the ledger. It holds no secret.
type NodeInvitation struct {
	Address     string `json:"address"`
	MSPID       string `json:"msp_id"`
	TLSRootCert string `json:"tls_root_cert"`
}

// Host is an embedded ledger that other nodes can reach.
type Host interface {
	Admit(request JoinRequest) error
	Invitation() NodeInvitation
}

// NodeChange is what the founder may change of a node. What it leaves out stays.
type NodeChange struct {
	Name     string `json:"name,omitempty"`
	Division string `json:"division,omitempty" doc:"Six digits, by GB/T 2260"`
	Retired  *bool  `json:"retired,omitempty" doc:"A retired node writes nothing, and no data passes to or from it"`
}

// Nodes pages the chain's nodes, and asks each one for its height.
func (s *Service) Nodes(ctx context.Context, p access.Principal, r page.Request) (page.Of[Node], error) {
	all, err := s.platform.Index.All(ledgerpb.NodeKey(""))
	if err := cmp.Or(p.Require(access.Roles...), err); err != nil {
		return page.Of[Node]{}, err
	}
	top, err := s.platform.Ledger.Conn().Height(ctx)
	if err != nil { // the page matters most when the ledger is out of reach
		top = s.platform.Index.Head().Height
	}
	shown, err := page.Map(page.Slice(all, r), func(item index.Item) (Node, error) { return s.show(item.GetNode()), nil })
	ctx, cancel := context.WithTimeout(ctx, statusWait)
	defer cancel()
	var asking sync.WaitGroup
	for i := range shown.Items {
		asking.Go(func() { s.probe(ctx, &shown.Items[i], top) })
	}
	asking.Wait()
	return shown, err
}

func (s *Service) show(n *ledgerpb.Node) Node {
	shown := Node{ID: n.Id, Name: n.Name, Kind: n.Kind, Prefix: n.Prefix, Division: n.Division, Address: s.addressOf(n.Id), State: "up"}
	switch {
	case n.Id == s.platform.NodeID:
		shown.State, shown.Height = "self", s.platform.Index.Head().Height
	case n.Retired:
		shown.State = "retired"
	case shown.Address == "":
		shown.State = "silent"
	}
	return shown
}

func (s *Service) probe(ctx context.Context, n *Node, top uint64) {
	if n.State == "up" {
		err := s.peers.Ask(ctx, n.ID, func(c nodepb.Client) error {
			status, err := c.Status(ctx, new(nodepb.StatusRequest))
			n.Height = status.GetHeight()
			return err
		})
		if err != nil {
			n.State, n.Problem = "down", fault.From(err)
		}
	}
	if n.Height > 0 {
		n.Lag = top - min(n.Height, top)
	}
}

// Admit lets a district join this node's embedded ledger.
func (s *Service) Admit(ctx context.Context, p access.Principal, in JoinRequest) (Node, error) {
	if _, err := s.Invitation(ctx, p, struct{}{}); err != nil {
		return Node{}, err
	}
	node, conn := &ledgerpb.Node{Id: in.ID, Name: in.Name, Kind: rules.NodeDistrict, Prefix: in.Prefix, Division: in.Division}, s.platform.Ledger.Conn()
	if s.platform.Index.Reader().Item(ledgerpb.NodeKey(in.ID)).Found() {
		return Node{}, rules.ErrExists.New(nodeNoun, in.ID)
	}
	// An organization cannot be put out of the embedded ledger again, so all else is checked first.
	if err := cmp.Or(s.checkDivision(node), nodes.Check(ctx, conn.Network().GetContract(conn.Chaincode), node)); err != nil {
		return Node{}, err
	}
	if err := s.Host.Admit(in); err != nil {
		return Node{}, ErrOrganization.New(err.Error())
	}
	return s.register(ctx, p, node)
}

// Invitation is for the administrator of a node that can admit others.
func (s *Service) Invitation(_ context.Context, p access.Principal, _ struct{}) (NodeInvitation, error) {
	if err := p.Require(access.SysAdmin); err != nil {
		return NodeInvitation{}, err
	} else if s.Host == nil {
		return NodeInvitation{}, ErrNoHost.New()
	}
	return s.Host.Invitation(), nil
}

// Change renames, retires or restores a node, or sets its division code. The chaincode takes this only from the founder.
func (s *Service) Change(ctx context.Context, p access.Principal, id string, in NodeChange) (Node, error) {
	item, err := s.platform.Find(ledgerpb.NodeKey, nodeNoun, id)
	if err := cmp.Or(p.Require(access.SysAdmin), err); err != nil {
		return Node{}, err
	}
	node := proto.CloneOf(item.GetNode())
	node.Name, node.Division = cmp.Or(strings.TrimSpace(in.Name), node.Name), cmp.Or(strings.TrimSpace(in.Division), node.Division)
	if node.Retired = *cmp.Or(in.Retired, &node.Retired); node.Retired && node.Id == s.platform.NodeID {
		return Node{}, ErrRetireSelf.New().At("retired")
	}
	if err := s.checkDivision(node); err != nil {
		return Node{}, err
	}
	return s.register(ctx, p, node)
}

func (s *Service) checkDivision(node *ledgerpb.Node) error {
	return s.platform.Index.Each(ledgerpb.NodeKey(""), func(item index.Item) error {
		if other := item.GetNode(); other.Id != node.Id && !other.Retired && node.Division != "" && other.Division == node.Division {
			return ErrDivisionTaken.New(other.Name).At("division")
		}
		return nil
	})
}

func (s *Service) register(ctx context.Context, p access.Principal, node *ledgerpb.Node) (Node, error) {
	_, err := s.platform.Ledger.Do(ctx, p, node, func() (*ledgerpb.Command, error) {
		return &ledgerpb.Command{Body: &ledgerpb.Command_RegisterNode{RegisterNode: node}}, nil
	})
	return s.show(node), err
}
