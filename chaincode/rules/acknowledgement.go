package rules

import (
	"slices"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Acknowledge is the action by which a consumer confirms that it received a delivery.
const Acknowledge = "acknowledge"

// Why receipt cannot be confirmed.
var (
	ErrAcknowledged = fault.Define(fault.Conflict, "delivery.acknowledged",
		"receipt of delivery %s is already confirmed", "交付 %s 已确认收到")
	ErrNotAsDelivered = fault.Define(fault.Conflict, "delivery.differs",
		"what you hold is not delivery %s as the ledger has it", "所持数据与链上记录的交付 %s 不一致")
)

// Attests reports whether a digest is one of those that a delivery's record has for its content.
func Attests(delivery *ledgerpb.Delivery, digest string) bool {
	return slices.Contains(Attested(delivery), digest)
}

// Attested lists the digests by which a delivery is known.
func Attested(delivery *ledgerpb.Delivery) []string {
	return slices.DeleteFunc([]string{delivery.File, delivery.Plain, delivery.Holding, delivery.RowRoot}, func(digest string) bool { return digest == "" })
}

// acknowledge is sent by the consumer's node, also after the grant has ended.
func (t *transaction) acknowledge(a *ledgerpb.Acknowledgement) (*stored, error) {
	delivery := t.get(ledgerpb.DeliveryKey(a.Delivery)).GetDelivery()
	if delivery == nil {
		return nil, fault.ErrNotFound.New(DeliveryNoun, clip(a.Delivery))
	}
	// The grant names the agency that has since taken the consumer over, if any has.
	consumer := t.get(ledgerpb.GrantKey(delivery.Grant)).GetGrant().GetConsumer()
	if err := t.workFor(consumer, cataloger, approver, worker); err != nil {
		return nil, err
	}
	key := ledgerpb.AcknowledgementKey(a.Delivery)
	switch {
	case !Attests(delivery, a.Digest):
		return nil, ErrNotAsDelivered.New(a.Delivery)
	case t.get(key) != nil:
		return nil, ErrAcknowledged.New(a.Delivery)
	}
	a.Entry, a.Consumer = delivery.Entry, consumer
	return t.put(key, Acknowledge, &ledgerpb.Record{Body: &ledgerpb.Record_Acknowledgement{Acknowledgement: a}}), nil
}
