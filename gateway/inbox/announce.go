package inbox

import (
	"cmp"
	"context"
	"fmt"
	"strings"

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
	return cmp.Or(err, x.Since(index.GrantsOf(entry.Code), 0, func(item index.Item) error {
		if grant := item.GetGrant(); rules.GrantOpen(grant, change.Stamp.Time) {
			a.tell(change, kind, entry, "", grant.Consumer)
		}
		return nil
	}))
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
			Text: fault.Text{EN: fmt.Sprintf(texts[kind].EN, name), ZH: fmt.Sprintf(texts[kind].ZH, name)},
			Link: cmp.Or(link, "/entries/"+strings.Replace(entry.GetCode(), "/", "-", 1)),
		})
	}
}
