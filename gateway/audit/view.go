package audit

import (
	"cmp"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

var recordNoun = fault.Text{EN: "record", ZH: "记录"}

// view is what one caller may see of an entry's records. Insiders see all. Others see what was published and when,
// and their own grants and deliveries.
type view struct {
	*Service
	who     access.Principal
	entry   index.Item
	insider bool
	reader  *index.Reader
}

func (s *Service) view(who access.Principal, code string) (*view, error) {
	entry, err := s.catalog.Find(who, code)
	if err != nil {
		return nil, err
	}
	return &view{s, who, entry, s.catalog.Insider(who, entry.GetEntry()), s.platform.Index.Reader()}, nil
}

func (v *view) entryName() string {
	return cmp.Or(v.entry.GetEntry().Live, v.entry.GetEntry().Latest).GetName()
}

func (v *view) sees(item index.Item) bool {
	switch {
	case v.insider:
		return true
	case item.GetEntry() != nil:
		return item.GetEntry().Live != nil && slices.Contains([]string{rules.Publish, rules.TakeOffline, rules.HandOver}, item.Stamp.GetAction())
	case item.GetBenefit() != nil:
		return v.actsFor(item.GetBenefit().Consumer)
	case item.GetGrant() != nil:
		return v.actsFor(item.GetGrant().Consumer)
	case item.GetAcknowledgement() != nil:
		return v.actsFor(item.GetAcknowledgement().Consumer)
	case item.GetSandboxResult() != nil:
		return v.actsFor(item.GetSandboxResult().Consumer)
	case item.GetObjection() != nil:
		return v.actsFor(item.GetObjection().Objector)
	case item.GetDelivery() != nil:
		return v.actsFor(item.GetDelivery().Consumer)
	}
	return false
}

func (v *view) actsFor(agency string) bool {
	if v.who.Is(access.Reviewer) {
		return v.reader.Record(ledgerpb.AgencyKey(agency)).GetAgency().GetNode() == v.platform.NodeID
	}
	return v.who.Role.InAgency() && v.who.Agency == agency
}

// mayProve reports whether the caller may have the whole of a record as it is now, which a receipt holds.
func (v *view) mayProve(key string) (bool, error) {
	item := v.reader.Item(key)
	switch {
	case !item.Found() || item.EntryCode() != v.entry.EntryCode():
		return false, v.reader.Err
	case v.insider || item.GetEntry() == nil && item.GetVersion() == nil:
		return v.sees(item), v.reader.Err
	}
	revisions, err := v.platform.Index.History(v.entry.Key)
	return slices.ContainsFunc(revisions, func(r index.Item) bool {
		live := r.GetEntry().Live
		return live != nil && live.Number == item.GetVersion().GetNumber()
	}), err
}
