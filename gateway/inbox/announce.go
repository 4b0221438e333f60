package inbox

import (
	"cmp"
	"context"
	"fmt"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// texts has each kind of notice that the chain gives rise to, as formats over the entry's name.
var texts = map[string]fault.Text{
	"entry.returned":     {EN: "“%s” was returned.", ZH: "“%s”已被退回。"},
	"entry.leaving":      {EN: "The provider of “%s” asks to take it offline.", ZH: "“%s”的提供方已申请下线。"},
	"entry.offline":      {EN: "“%s” is offline: its tasks and grants are paused.", ZH: "“%s”已下线，相关归集任务和共享授权暂停。"},
	"entry.republished":  {EN: "“%s” is published again: its tasks and grants go on.", ZH: "“%s”已重新发布，相关归集任务和共享授权恢复。"},
	"entry.restructured": {EN: "“%s” is published with a new structure: it needs a new task, and grants may have lost items.", ZH: "“%s”已按新结构发布，需重新发起归集任务，已授权的信息项可能有变化。"},
	"entry.unverified":   {EN: "“%s” failed verification.", ZH: "“%s”校验未通过。"},
	"grant.approve":      {EN: "Your application for “%s” was approved.", ZH: "“%s”的共享申请已获批准。"},
	"grant.refuse":       {EN: "Your application for “%s” was refused.", ZH: "“%s”的共享申请已被驳回。"},
	"grant.return":       {EN: "Your application for “%s” is incomplete, and was returned.", ZH: "“%s”的共享申请材料不全，已退回补正。"},
	"grant.extend":       {EN: "The provider of “%s” has extended its time to reply.", ZH: "“%s”的提供方已延长答复期限。"},
	"grant.remand":       {EN: "The reviewer has sent the refusal of “%s” back to its provider.", ZH: "主管部门已将“%s”的共享申请发回提供方重新审批。"},
	"grant.uphold":       {EN: "The reviewer has upheld the refusal of “%s”.", ZH: "主管部门维持了对“%s”共享申请的驳回。"},
	"grant.restrict":     {EN: "The terms of your grant on “%s” were adjusted.", ZH: "“%s”的共享授权条件已被调整。"},
	"grant.suspend":      {EN: "Your grant on “%s” was suspended.", ZH: "“%s”的共享授权已被暂停。"},
	"grant.resume":       {EN: "Your grant on “%s” was resumed.", ZH: "“%s”的共享授权已恢复。"},
	"negative.listed":    {EN: "“%s” is on the negative list: grants that cover what it bars deliver nothing.", ZH: "“%s”已列入负面清单，涉及的共享授权停止提供数据。"},
	"negative.lifted":    {EN: "“%s” is off the negative list.", ZH: "“%s”已移出负面清单。"},
	"negative.refused":   {EN: "The proposal about “%s” on the negative list was refused.", ZH: "“%s”的负面清单申请已被驳回。"},
	"demand.assign":      {EN: "Your demand for “%s” was assigned to a provider.", ZH: "数据需求“%s”已分派给提供方。"},
	"demand.accept":      {EN: "The provider has accepted your demand for “%s”.", ZH: "提供方已确认数据需求“%s”。"},
	"demand.meet":        {EN: "Your demand for “%s” is met: you can now apply for the data.", ZH: "数据需求“%s”已满足，现在可以申请共享。"},
	"demand.refuse":      {EN: "Your demand for “%s” was refused.", ZH: "数据需求“%s”已被驳回。"},
	"grant.revoke":       {EN: "Your grant on “%s” was revoked.", ZH: "“%s”的共享授权已被撤销。"},
}

// announcement turns one block's changes into notices for this node's agencies. Every node reads
// every block, so each tells its own people of what another node did.
type announcement struct {
	service *Service
	reader  *index.Reader
	notices []Notice
}

func (s *Service) announce(changes []index.Change) error {
	a := announcement{service: s, reader: s.platform.Index.Reader()}
	for _, change := range changes {
		if change.Origin != nil { // told on the earlier chain
			continue
		}
		switch body := change.Body.(type) {
		case *ledgerpb.Record_Entry:
			if err := a.entryChanged(change); err != nil {
				return err
			}
		case *ledgerpb.Record_Verification:
			if v := body.Verification; v.Copy == rules.Failed || v.Resource == rules.Failed {
				if entry := a.reader.Record(ledgerpb.EntryKey(v.Code)).GetEntry(); entry.GetNode() == s.platform.NodeID {
					a.tell(change, "entry.unverified", entry, "", entry.Agency, "")
				}
			}
		case *ledgerpb.Record_Grant:
			if kind := "grant." + change.Stamp.Action; texts[kind] != (fault.Text{}) {
				entry := a.reader.Record(ledgerpb.EntryKey(body.Grant.Entry)).GetEntry()
				a.tell(change, kind, entry, "/grants/"+body.Grant.Id, body.Grant.Consumer)
			}
		case *ledgerpb.Record_Demand:
			if kind := "demand." + change.Stamp.Action; texts[kind] != (fault.Text{}) {
				about := &ledgerpb.Entry{Code: body.Demand.Entry, Latest: &ledgerpb.VersionRef{Name: body.Demand.Name}}
				a.tell(change, kind, about, "/lists/demands/"+body.Demand.Id, body.Demand.Consumer)
			}
		case *ledgerpb.Record_Negative:
			if err := a.negativeChanged(change); err != nil {
				return err
			}
		}
	}
	return cmp.Or(a.reader.Err, s.Post(context.Background(), a.notices...))
}

func (a *announcement) entryChanged(change index.Change) error {
	entry, before := change.GetEntry(), change.Before.GetEntry()
	var kind string
	switch action := change.Stamp.Action; {
	case action == rules.Return:
		a.tell(change, "entry.returned", entry, "", entry.Agency)
		return nil
	case action == rules.RequestOffline:
		kind = "entry.leaving"
	case action == rules.TakeOffline:
		kind = "entry.offline"
	case action == rules.Publish && before.GetLive() != nil && before.Epoch != entry.Epoch:
		kind = "entry.restructured"
	case action == rules.Publish && before.GetOffline():
		kind = "entry.republished"
	default:
		return nil
	}
	x := a.service.platform.Index
	err := x.Since(index.TasksOf(entry.Code), 0, func(item index.Item) error {
		if task := item.GetTask(); !task.Closed && task.Epoch == before.Epoch && kind != "entry.leaving" {
			a.tell(change, kind, entry, "", entry.Agency)
		}
		return nil
	})
	return cmp.Or(err, a.tellConsumers(change, kind, entry, ""))
}

func (a *announcement) negativeChanged(change index.Change) error {
	negative, kind := change.GetNegative(), "negative.listed"
	entry, link := a.reader.Record(ledgerpb.EntryKey(negative.Entry)).GetEntry(), NegativeLink(negative.Entry)
	switch action := change.Stamp.Action; {
	case entry == nil:
		return nil
	case action == rules.Refuse:
		a.tell(change, "negative.refused", entry, link, entry.Agency)
		return nil
	case action != rules.ConfirmBar && action != rules.ListBar && action != rules.LiftBar:
		return nil
	case negative.Listed == nil:
		kind = "negative.lifted"
	}
	a.tell(change, kind, entry, link, entry.Agency)
	return a.tellConsumers(change, kind, entry, link)
}

func (a *announcement) tellConsumers(change index.Change, kind string, entry *ledgerpb.Entry, link string) error {
	return a.service.platform.Index.Since(index.GrantsOf(entry.Code), 0, func(item index.Item) error {
		if grant := item.GetGrant(); rules.GrantOpen(grant, change.Stamp.Time) {
			a.tell(change, kind, entry, link, grant.Consumer)
		}
		return nil
	})
}

// tell writes to those of the agencies that are this node's. The link is the entry's by default.
func (a *announcement) tell(change index.Change, kind string, entry *ledgerpb.Entry, link string, agencies ...string) {
	name := cmp.Or(entry.GetLive(), entry.GetLatest()).GetName()
	for _, agency := range agencies {
		if agency != "" && a.reader.Record(ledgerpb.AgencyKey(agency)).GetAgency().GetNode() != a.service.platform.NodeID {
			continue
		}
		a.notices = append(a.notices, Notice{
			Agency: agency, Cause: fmt.Sprintf("%x", change.Hash()), Time: change.Time(), Kind: kind, Entry: entry.GetCode(),
			Text: fault.Textf(texts[kind].EN, texts[kind].ZH, name),
			Link: cmp.Or(link, EntryLink(entry.GetCode())),
		})
	}
}
