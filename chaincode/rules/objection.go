package rules

import (
	"slices"
	"strconv"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The states of an objection. It ends in one of the last three.
const (
	ObjectionRaised    = "raised"
	ObjectionAccepted  = "accepted"
	ObjectionRejected  = "rejected"
	ObjectionCorrected = "corrected"
	ObjectionConfirmed = "confirmed"
	ObjectionWithdrawn = "withdrawn"
	ObjectionDismissed = "dismissed"
)

// What an objection is about.
const (
	SubjectBatch    = "batch"
	SubjectRows     = "rows"
	SubjectSetAside = "set_aside"
)

// AnswerDays is how many working days a provider has to answer, from AskedAt.
const AnswerDays = 10

// RaiseObjection is the action that starts an objection.
const RaiseObjection = "raise"

// The vocabularies of an objection.
var (
	ObjectionStates = Vocabulary{
		NewTerm(ObjectionRaised, "Awaiting the provider", "待提供方答复"),
		NewTerm(ObjectionAccepted, "Being corrected", "待更正"),
		NewTerm(ObjectionRejected, "Contested", "提供方不认可"),
		NewTerm(ObjectionCorrected, "Awaiting confirmation", "待提出方确认"),
		NewTerm(ObjectionConfirmed, "Settled", "已办结"),
		NewTerm(ObjectionWithdrawn, "Withdrawn", "已撤回"),
		NewTerm(ObjectionDismissed, "Dismissed", "裁定不成立"),
	}
	ObjectionSubjects = Vocabulary{
		NewTerm(SubjectBatch, "The whole batch", "整批数据"),
		NewTerm(SubjectRows, "Some rows", "部分数据行"),
		NewTerm(SubjectSetAside, "The rows set aside", "问题数据"),
	}
)

// ObjectionNoun is what an objection is called in a message.
var ObjectionNoun = fault.Text{EN: "objection", ZH: "异议"}

// ErrNotReceiver refuses an objection by an agency that cannot have the data.
var ErrNotReceiver = fault.Define(fault.Forbidden, "objection.no_grant",
	"only an agency that was granted an entry's data can object to it", "只有获得该目录共享授权的部门才能提出异议")

// ObjectionOpen reports whether an objection still awaits a step.
func ObjectionOpen(o *ledgerpb.Objection) bool {
	return o.State != ObjectionConfirmed && o.State != ObjectionWithdrawn && o.State != ObjectionDismissed
}

// MayObjectUnder reports whether a grant lets an agency object to an entry's data. One that has
// ended does, since the agency may still hold the rows.
func MayObjectUnder(grant *ledgerpb.Grant, entry, agency string) bool {
	return grant.GetEntry() == entry && grant.Consumer == agency && wasApproved(grant)
}

// wasApproved reports whether a grant is or has been in force.
func wasApproved(grant *ledgerpb.Grant) bool {
	// A request can be withdrawn unapproved after an answer only if that answer returned it.
	gaveUp := grant.State == GrantWithdrawn && grant.AnsweredAt != 0 && !grant.Returned && grant.Amendment == nil
	return gaveUp || grant.State == GrantActive || grant.State == GrantSuspended || grant.State == GrantRevoked
}

func objectionRecord(o *ledgerpb.Objection) *ledgerpb.Record {
	return &ledgerpb.Record{Body: &ledgerpb.Record_Objection{Objection: o}}
}

// raiseObjection takes the objector from the actor: a consumer's people object for their agency,
// and the entry's own node for the platform.
func (t *transaction) raiseObjection(c *ledgerpb.Objection) (*stored, error) {
	entry, err := t.entry(c.Entry)
	if err != nil {
		return nil, err
	}
	o := &ledgerpb.Objection{
		Id: c.Id, Entry: entry.Code, Batch: c.Batch, Subject: c.Subject, Rows: c.Rows, Items: c.Items, Dimension: c.Dimension,
		Statement: c.Statement, Provider: entry.Agency, State: ObjectionRaised, AskedAt: t.Time,
	}
	if err := t.objector(o, entry, c.Grant); err != nil {
		return nil, err
	}
	key := ledgerpb.ObjectionKey(o.Id)
	if err := t.newID(o.Id, key, ObjectionNoun); err != nil {
		return nil, err
	}
	batch := t.get(ledgerpb.BatchKey(o.Entry, o.Batch)).GetBatch()
	if batch == nil {
		return nil, fault.ErrNotFound.New(BatchNoun, strconv.FormatUint(o.Batch, 10)).At("batch")
	}
	var check checker
	check.needChoice("subject", o.Subject, ObjectionSubjects)
	check.choice("dimension", o.Dimension, Dimensions)
	check.needDigest("statement", o.Statement)
	switch o.Subject {
	case SubjectBatch:
		o.Rows = batch.Accepted
	case SubjectSetAside:
		o.Rows = batch.SetAside
	}
	check.need("rows", o.Rows > 0 || o.Subject == SubjectBatch)
	content := t.get(ledgerpb.VersionKey(o.Entry, batch.Version)).GetVersion().GetContent()
	each(&check, "items", o.Items, MaxItems, itself, func(name string) {
		if !HasItem(content, name) {
			check.add("", fault.ErrNotFound.New(fault.Text{EN: "item", ZH: "信息项"}, clip(name)))
		}
	})
	if err := check.err(); err != nil {
		return nil, err
	}
	return t.put(key, RaiseObjection, objectionRecord(o)), nil
}

func (t *transaction) objector(o *ledgerpb.Objection, entry *ledgerpb.Entry, grant string) error {
	if !slices.Contains([]string{cataloger, approver}, t.actor.GetRole()) {
		if entry.Node != t.Node {
			return ErrOtherNode.New()
		}
		return t.as(cataloger, approver, reviewer, worker)
	}
	o.Objector, o.Grant = t.actor.Agency, grant
	if !MayObjectUnder(t.get(ledgerpb.GrantKey(grant)).GetGrant(), entry.Code, o.Objector) {
		return ErrNotReceiver.New()
	}
	return t.working(o.Objector)
}
