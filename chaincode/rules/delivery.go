package rules

import (
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Deliver is the action that records a delivery.
const Deliver = "deliver"

// recordDelivery is sent by the node that holds the data. The entry, the parties and
// the version come from the ledger, whatever the command says.
func (t *transaction) recordDelivery(delivery *ledgerpb.Delivery) (*stored, error) {
	grant, entry, err := t.grant(delivery.Grant)
	if err != nil {
		return nil, err
	}
	if Tests(grant.Mode) {
		return nil, ErrNoRows.New(grant.Id)
	}
	if err := t.checkHolder(entry, delivery); err != nil {
		return nil, err
	}
	if err := actsFor(t.actor, grant.Consumer, cataloger, approver, worker); err != nil {
		return nil, err
	}
	if consumer := t.get(ledgerpb.AgencyKey(grant.Consumer)).GetAgency(); consumer.GetDisabled() {
		return nil, ErrDisabled.New(consumer.Name)
	}
	if err := t.checkDeliverable(grant, entry); err != nil {
		return nil, err
	}
	if err := t.current(ledgerpb.GrantKey(grant.Id), delivery.GrantRevision); err != nil {
		return nil, err
	}
	key := ledgerpb.DeliveryKey(delivery.Id)
	if err := t.newID(delivery.Id, key, DeliveryNoun); err != nil {
		return nil, err
	}
	if err := t.checkDelivered(entry, delivery); err != nil {
		return nil, err
	}
	if err := checkDelivery(delivery, grant.Mode); err != nil {
		return nil, err
	}
	delivery.Mode = grant.Mode
	delivery.Entry, delivery.Version = entry.Code, entry.Live.Number
	delivery.Provider, delivery.Consumer = grant.Provider, grant.Consumer
	return t.put(key, Deliver, &ledgerpb.Record{Body: &ledgerpb.Record_Delivery{Delivery: delivery}}), nil
}

// checkDelivered ties a delivery to its batches and to the earlier deliveries that it names. One
// without batches empties the consumer's copy after the last of them was withdrawn.
func (t *transaction) checkDelivered(entry *ledgerpb.Entry, d *ledgerpb.Delivery) error {
	for _, earlier := range []string{d.Since, d.Replays} {
		if earlier != "" && t.get(ledgerpb.DeliveryKey(earlier)).GetDelivery().GetGrant() != d.Grant {
			return fault.ErrNotFound.New(DeliveryNoun, clip(earlier))
		}
	}
	if d.FirstBatch == 0 && d.LastBatch == 0 && d.Rows == d.Deleted {
		return nil
	}
	return t.checkSpan(entry, d.FirstBatch, d.LastBatch)
}

func checkDelivery(d *ledgerpb.Delivery, mode string) error {
	var c checker
	c.needDigest("row_root", d.RowRoot)
	c.need("file", d.File != "" || mode != DeliverFile)
	c.digest("file", d.File)
	c.digest("plain", d.Plain)
	c.digest("view", d.View)
	c.digest("holding", d.Holding)
	c.digest("watermark", d.Watermark)
	c.needText("format", d.Format)
	c.text("format", d.Format, MaxTag)
	if len(d.Key) > 80 || len(d.Destination) > 80 || !keyForm.MatchString("-"+d.Key+d.Destination) {
		c.add("destination", ErrForm.New("[A-Za-z0-9_.:-]{0,80}"))
	}
	c.need("changes", d.Changes || d.Since == "" && d.Deleted == 0)
	c.need("rows", d.Rows >= d.Deleted)
	c.skipped(d.FirstBatch, d.LastBatch, d.Skipped)
	return c.err()
}
