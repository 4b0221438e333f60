package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Kinds are the kinds of event. Each is also how its records' keys start.
var Kinds = []string{"version", "entry", "verification", "task", "batch", "grant", "delivery", "benefit", "export", "negative", "objection", "erasure"}

// Event is one revision of one record about an entry.
type Event struct {
	Entry     string     `json:"entry"`
	EntryName string     `json:"entry_name"`
	Time      time.Time  `json:"time"`
	Kind      string     `json:"kind" enum:"version,entry,verification,task,batch,grant,delivery,benefit,export,negative,objection,erasure"`
	Action    string     `json:"action"`
	Summary   fault.Text `json:"summary"`
	Actor     Actor      `json:"actor"`
	// Reason is kept off chain, and so is known only on the node where it was given.
	Reason string `json:"reason,omitempty"`

	// Version and Changes are a version's number, and its differences from the one before.
	Version      uint32                 `json:"version,omitempty"`
	Changes      []catalog.Change       `json:"changes,omitempty"`
	Verification *ledgerpb.Verification `json:"verification,omitempty"`
	Task         *ledgerpb.Task         `json:"task,omitempty"`
	Batch        *ledgerpb.Batch        `json:"batch,omitempty"`
	Grant        *ledgerpb.Grant        `json:"grant,omitempty"`
	Delivery     *ledgerpb.Delivery     `json:"delivery,omitempty"`
	Objection    *ledgerpb.Objection    `json:"objection,omitempty"`
	Export       *ledgerpb.Export       `json:"export,omitempty"`

	Record      string `json:"record" doc:"The key on the ledger"`
	Revision    uint64 `json:"revision"`
	Provable    bool   `json:"provable" doc:"Whether a receipt for the record would show this revision"`
	Digest      string `json:"digest"`
	Block       uint64 `json:"block"`
	Transaction string `json:"transaction"`
	// Origin is set for an imported record. Block and Transaction are then those of the import.
	Origin *index.Place `json:"origin,omitempty" doc:"Where it was first written, on the earlier chain"`
}

// Actor is who did something. The chain has only the opaque account; its own node knows the name.
type Actor struct {
	Account    string `json:"account"`
	Name       string `json:"name,omitempty"`
	Role       string `json:"role"`
	Agency     string `json:"agency,omitempty"`
	AgencyName string `json:"agency_name,omitempty"`
	Node       string `json:"node"`
	NodeName   string `json:"node_name"`
}

// ProvenanceRequest chooses part of an entry's provenance.
type ProvenanceRequest struct {
	Kind string `query:"kind" enum:"version,entry,verification,task,batch,grant,delivery,benefit,export,negative,objection,erasure" doc:"Only events of this kind"`
	page.Request
}

// Provenance pages all that has happened to an entry, oldest first.
func (s *Service) Provenance(ctx context.Context, who access.Principal, code string, in ProvenanceRequest) (page.Of[Event], error) {
	if in.Kind != "" && !slices.Contains(Kinds, in.Kind) {
		return page.Of[Event]{}, fault.ErrChoice.New(in.Kind, strings.Join(Kinds, ", ")).At("kind")
	}
	v, err := s.view(who, code)
	if err != nil {
		return page.Of[Event]{}, err
	}
	var failed error
	items, err := s.platform.Index.Timeline(v.entry.EntryCode(), in.Request, func(e index.Event) bool {
		kind := kindOf(e.Key)
		if !slices.Contains(Kinds, kind) || kind != cmp.Or(in.Kind, kind) {
			return false
		}
		if v.insider && kind != "entry" && kind != "task" {
			return true
		}
		item, err := s.platform.Index.Revision(e.Key, e.Revision)
		failed = cmp.Or(failed, err)
		return item.Found() && !echo(item) && v.sees(item)
	})
	if err := cmp.Or(err, failed); err != nil {
		return page.Of[Event]{}, err
	}
	return page.Map(items, func(item index.Item) (Event, error) { return v.event(ctx, item) })
}

func kindOf(key string) string {
	if strings.HasPrefix(key, ledgerpb.AcknowledgementKey("")) || strings.HasPrefix(key, ledgerpb.ResultKey("")) {
		return "delivery"
	}
	kind, _, _ := strings.Cut(key, "/")
	return kind
}

// echo reports whether a revision only keeps count of a version or a batch, which has an event of its own.
func echo(item index.Item) bool {
	action := item.Stamp.GetAction()
	return item.GetEntry() != nil && (action == rules.Create || action == rules.Edit) || item.GetTask() != nil && action == rules.Collect
}

func (v *view) event(ctx context.Context, item index.Item) (Event, error) {
	e := Event{
		Entry: v.entry.EntryCode(), EntryName: v.entryName(),
		Time: item.Time(), Kind: kindOf(item.Key), Action: item.Stamp.GetAction(), Summary: v.summary(item),
		Verification: item.GetVerification(), Task: item.GetTask(), Batch: item.GetBatch(), Grant: item.GetGrant(), Delivery: item.GetDelivery(),
		Export: item.GetExport(), Objection: item.GetObjection(),
		Record: item.Key, Revision: item.Revision, Digest: lake.NameDigest(item.Hash()),
		Block: item.Place.Block, Transaction: item.Place.Transaction,
	}
	if origin := item.Origin; origin != nil {
		e.Origin = &index.Place{Block: origin.Block, Index: int(origin.Index), Transaction: origin.Transaction}
	}
	if version := item.GetVersion(); version != nil {
		e.Version = version.Number
		e.Changes = catalog.Compare(v.reader.Content(version.Code, &ledgerpb.VersionRef{Number: version.Number - 1}), version.Content)
	}
	var err error
	shown := v.insider || e.Kind != "entry"
	if e.Actor, err = v.actor(ctx, item.Stamp, shown); err != nil || !shown {
		return e, cmp.Or(err, v.reader.Err)
	}
	e.Provable = v.reader.Item(item.Key).GetRevision() == item.Revision
	e.Reason, err = v.reason(ctx, item)
	return e, cmp.Or(err, v.reader.Err)
}

func (s *Service) actor(ctx context.Context, stamp *ledgerpb.Stamp, named bool) (Actor, error) {
	by, reader := stamp.GetActor(), s.platform.Index.Reader()
	actor := Actor{
		Account: by.GetAccount(), Role: by.GetRole(), Agency: by.GetAgency(), AgencyName: reader.AgencyName(by.GetAgency()),
		Node: stamp.GetNode(), NodeName: reader.Record(ledgerpb.NodeKey(stamp.GetNode())).GetNode().GetName(),
	}
	if !named || actor.Node != s.platform.NodeID {
		return actor, reader.Err
	}
	names, err := s.accounts.Names(ctx, actor.Account)
	actor.Name = names[actor.Account]
	return actor, cmp.Or(err, reader.Err)
}

// reason returns the one given with this step. A record carries the last reason on until another replaces it.
func (v *view) reason(ctx context.Context, item index.Item) (string, error) {
	note := func(item index.Item) string {
		return cmp.Or(item.GetEntry().GetReason(), item.GetGrant().GetReason(), item.GetBatch().GetReason(), item.GetExport().GetReason(),
			item.GetNegative().GetReason(), item.GetSandboxResult().GetReason())
	}
	if note(item) == "" {
		return "", nil
	}
	before, err := v.platform.Index.Revision(item.Key, item.Revision-1)
	if err != nil || note(before) == note(item) {
		return "", err
	}
	return v.platform.Notes.Text(ctx, note(item))
}
