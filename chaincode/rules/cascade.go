package rules

import (
	"regexp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The actions of the records that concern more than one node.
const (
	Announce    = "announce"
	SetBackflow = "set_backflow"
	Transfer    = "transfer"
)

// TransferNoun is what a transfer is called in a message.
var TransferNoun = fault.Text{EN: "transfer", ZH: "级联传输"}

// ErrNotReceived refuses a node's delivery of another's data that no acknowledged transfer brought.
var ErrNotReceived = fault.Define(fault.Conflict, "transfer.not_received",
	"this node has not acknowledged a transfer of these batches under the grant", "本节点尚未确认收到该授权下这些批次的级联传输")

// ErrNotCopied keeps rows on their node under a grant that gives only answers.
var ErrNotCopied = fault.Define(fault.Conflict, "transfer.mode",
	"the data is on another node, and leaves it only under a grant by file, table or queue, which %s is not",
	"数据存放于其他节点，只有文件、库表或消息队列方式的授权才能传输，而 %s 不是")

var (
	addressForm  = regexp.MustCompile(`^([A-Za-z0-9][A-Za-z0-9.-]{0,252}|\[[0-9A-Fa-f:.]{2,45}\]):[0-9]{1,5}$`)
	divisionForm = regexp.MustCompile(`^([0-9]{6})?$`)
)

// Copied reports whether a grant of a mode lets the consumer's node hold a copy of the rows.
func Copied(mode string) bool {
	return mode == DeliverFile || mode == DeliverTable || mode == DeliverQueue
}

// announce records where the sending node answers the others.
func (t *transaction) announce(endpoint *ledgerpb.Endpoint) (*stored, error) {
	if err := t.as(worker); err != nil {
		return nil, err
	}
	if !addressForm.MatchString(endpoint.Address) {
		return nil, ErrForm.New("host:port").At("address")
	}
	endpoint.Node = t.Node
	return t.put(ledgerpb.EndpointKey(t.Node), Announce, &ledgerpb.Record{Body: &ledgerpb.Record_Endpoint{Endpoint: endpoint}}), nil
}

// setBackflow is the provider's decision, like the grants that it narrows.
func (t *transaction) setBackflow(b *ledgerpb.Backflow) (*stored, error) {
	entry := t.get(ledgerpb.EntryKey(b.Entry)).GetEntry()
	if entry.GetLive() == nil {
		return nil, fault.ErrNotFound.New(EntryNoun, clip(b.Entry))
	}
	if err := t.workFor(entry.Agency, approver); err != nil {
		return nil, err
	}
	live := t.get(ledgerpb.VersionKey(entry.Code, entry.Live.Number)).GetVersion().GetContent()
	if b.Item != "" && !HasItem(live, b.Item) {
		return nil, fault.ErrNotFound.New(fault.Text{EN: "item", ZH: "信息项"}, clip(b.Item)).At("item")
	}
	return t.put(ledgerpb.BackflowKey(b.Entry), SetBackflow, &ledgerpb.Record{Body: &ledgerpb.Record_Backflow{Backflow: b}}), nil
}

// ReturnedTo gives the district to whose own rows a mark keeps a consumer, or nil.
func ReturnedTo(mark *ledgerpb.Backflow, entry *ledgerpb.Entry, consumer *ledgerpb.Agency, get Lookup) *ledgerpb.Node {
	if mark.GetItem() == "" || consumer.GetNode() == entry.GetNode() {
		return nil
	}
	if node := get(ledgerpb.NodeKey(consumer.GetNode())).GetNode(); node.GetKind() == NodeDistrict {
		return node
	}
	return nil
}

// recordTransfer is sent by the node that holds the data. The parties come from the ledger.
func (t *transaction) recordTransfer(transfer *ledgerpb.Transfer) (*stored, error) {
	grant, entry, err := t.grant(transfer.Grant)
	if err != nil {
		return nil, err
	}
	consumer := t.get(ledgerpb.AgencyKey(grant.Consumer)).GetAgency()
	if entry.Node != t.Node || consumer.GetNode() == t.Node {
		return nil, ErrOtherNode.New()
	}
	key := ledgerpb.TransferKey(transfer.Id)
	for _, err := range []error{
		t.as(worker), t.checkDeliverable(grant, entry), t.current(ledgerpb.GrantKey(grant.Id), transfer.GrantRevision),
		t.newID(transfer.Id, key, TransferNoun), checkTransfer(transfer),
	} {
		if err != nil {
			return nil, err
		}
	}
	if consumer.GetDisabled() {
		return nil, ErrDisabled.New(consumer.Name)
	}
	if !Copied(grant.Mode) {
		return nil, ErrNotCopied.New(grant.Id)
	}
	if since := transfer.Since; since != "" && t.get(ledgerpb.TransferKey(since)).GetTransfer().GetGrant() != grant.Id {
		return nil, fault.ErrNotFound.New(TransferNoun, clip(since))
	}
	// One without batches empties the copy after the last of them was withdrawn.
	if transfer.FirstBatch != 0 || transfer.LastBatch != 0 {
		if err := t.checkSpan(entry, transfer.FirstBatch, transfer.LastBatch); err != nil {
			return nil, err
		}
	}
	transfer.Entry, transfer.Sender, transfer.Receiver, transfer.ReceivedAt = entry.Code, t.Node, consumer.GetNode(), 0
	return t.put(key, Transfer, &ledgerpb.Record{Body: &ledgerpb.Record_Transfer{Transfer: transfer}}), nil
}

func checkTransfer(transfer *ledgerpb.Transfer) error {
	var c checker
	c.needDigest("digest", transfer.Digest)
	c.needDigest("scope", transfer.Scope)
	if extract := transfer.Extract; extract != nil {
		c.needDigest("manifest", extract.Manifest)
		c.text("mode", extract.Mode, MaxTag)
	}
	c.skipped(transfer.FirstBatch, transfer.LastBatch, transfer.Skipped)
	return c.err()
}

// skipped checks that batches lie, in order, between two others.
func (c *checker) skipped(first, last uint64, skipped []uint64) {
	for _, number := range skipped {
		c.need("skipped", first < number && number < last)
		first = number
	}
}

// receiveTransfer is the receiver's word that it holds what was recorded, also after the grant has ended.
func (t *transaction) receiveTransfer(c *ledgerpb.ReceiveTransfer) (*stored, error) {
	key := ledgerpb.TransferKey(c.Id)
	before := t.get(key).GetTransfer()
	switch {
	case before == nil:
		return nil, fault.ErrNotFound.New(TransferNoun, clip(c.Id))
	case before.Receiver != t.Node:
		return nil, ErrOtherNode.New()
	case before.Digest != c.Digest:
		return nil, ErrNotAsDelivered.New(c.Id)
	case before.ReceivedAt != 0:
		return nil, ErrAcknowledged.New(c.Id)
	}
	if err := t.as(worker); err != nil {
		return nil, err
	}
	transfer := proto.CloneOf(before)
	transfer.ReceivedAt = t.Time
	return t.put(key, Acknowledge, &ledgerpb.Record{Body: &ledgerpb.Record_Transfer{Transfer: transfer}}), nil
}

// checkHolder lets a node record a delivery of its own data, or of what it has acknowledged receiving.
func (t *transaction) checkHolder(entry *ledgerpb.Entry, d *ledgerpb.Delivery) error {
	if d.Transfer == "" && entry.Node == t.Node {
		return nil
	}
	transfer := t.get(ledgerpb.TransferKey(d.Transfer)).GetTransfer()
	if transfer.GetReceiver() != t.Node {
		return ErrOtherNode.New()
	}
	if transfer.ReceivedAt == 0 || transfer.Grant != d.Grant ||
		transfer.FirstBatch != d.FirstBatch || transfer.LastBatch != d.LastBatch || !slices.Equal(transfer.Skipped, d.Skipped) {
		return ErrNotReceived.New()
	}
	return nil
}
