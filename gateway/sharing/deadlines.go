package sharing

import (
	"cmp"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Working days for the steps whose time the rules do not give. The law sets only deliverDays.
const (
	deliverDays  = 20
	completeDays = 10
	disputeDays  = 10
	assignDays   = 5
	listingDays  = 5
)

// track keeps the inbox's tasks in step with grants, demands and the negative list.
func (s *Service) track(change index.Change, reader *index.Reader) (tasks []inbox.Task) {
	switch body := change.Body.(type) {
	case *ledgerpb.Record_Grant:
		tasks = append(tasks, grantTask(body.Grant, reader))
	case *ledgerpb.Record_Demand:
		tasks = append(tasks, demandTask(body.Demand, reader))
	case *ledgerpb.Record_Negative:
		tasks = append(tasks, negativeTask(body.Negative, reader))
	case *ledgerpb.Record_Resource:
		if body.Resource.BaseBatch == 0 || change.Before.GetResource().GetBaseBatch() != 0 {
			return nil
		}
		reader.Err = cmp.Or(reader.Err, s.platform.Index.Since(index.GrantsOf(body.Resource.Entry), 0, func(item index.Item) error {
			if item.GetGrant().State == rules.GrantActive { // its data is there
				tasks = append(tasks, inbox.Task{Subject: item.Key})
			}
			return nil
		}))
	}
	return tasks
}

// mayBeProxied reports whether a grant's data may come from the provider's own interface, of which
// the chain knows nothing.
func mayBeProxied(grant *ledgerpb.Grant) bool { return grant.Mode == rules.DeliverInterface }

// reviewersOf addresses a task to the reviewers of an agency's node.
func reviewersOf(reader *index.Reader, agency string, t *inbox.Task) {
	t.Agency, t.Role, t.Node = "", "", reader.Record(ledgerpb.AgencyKey(agency)).GetAgency().GetNode()
}

// grantTask is what a grant waits for, on whichever node.
func grantTask(grant *ledgerpb.Grant, reader *index.Reader) inbox.Task {
	who := parties(reader, grant.Entry, grant.Provider, grant.Consumer)
	t := inbox.Task{
		Subject: ledgerpb.GrantKey(grant.Id), Entry: grant.Entry, Link: "/grants/" + grant.Id, Agency: grant.Provider, Role: access.Approver,
		Since: instant(grant.Since), Lapses: instant(rules.GrantEnd(grant)),
	}
	what := fault.Textf("the application of %s for “%s”", "%s对“%s”的共享申请", who.ConsumerName, who.EntryName)
	if kind := grant.Amendment.GetKind(); kind != "" {
		what = fault.Textf("the request of %s about “%s” (%s)", "%s对“%s”的%s申请", who.ConsumerName, who.EntryName, rules.Amendments.Label(kind))
	}
	switch grant.State {
	case rules.GrantApplied:
		t.Kind, t.Agency, t.Days, t.Text = "grant.sign", grant.Consumer, inbox.SignDays, fault.Textf("Sign off %s", "签批%s", what)
	case rules.GrantSigned:
		t.Kind, t.Days, t.Text = "grant.reply", rules.ReplyDays(grant), fault.Textf("Reply to %s", "答复%s", what)
	case rules.GrantReturned:
		t.Kind, t.Days, t.Text = "grant.complete", completeDays, fault.Textf("Complete %s", "补正%s", what)
		t.Agency, t.Role = grant.Consumer, access.Cataloger
	case rules.GrantDisputed:
		t.Kind, t.Days, t.Text = "grant.dispute", disputeDays, fault.Textf("Settle the dispute over %s", "协调%s", what)
		reviewersOf(reader, grant.Provider, &t)
	case rules.GrantSuspended:
		if grant.RectifyBy != 0 {
			t.Kind, t.Due = "grant.rectify", instant(grant.RectifyBy)
			t.Text = fault.Textf("Resume or revoke the grant of %s on “%s”", "复核%s对“%s”的整改情况，恢复或撤销授权", who.ConsumerName, who.EntryName)
		}
		if grant.SuspendedBy == string(access.Reviewer) {
			reviewersOf(reader, grant.Provider, &t)
		}
	case rules.GrantActive:
		entry, resource := reader.Record(ledgerpb.EntryKey(grant.Entry)).GetEntry(), reader.Record(ledgerpb.ResourceKey(grant.Entry)).GetResource()
		if entry != nil && resource.GetBaseBatch() == 0 {
			t.Kind, t.Role, t.Days, t.Manual = "grant.deliver", "", deliverDays, mayBeProxied(grant)
			t.Text = fault.Textf("Provide the data of “%s” for %s", "为%[2]s提供“%[1]s”的数据", who.EntryName, who.ConsumerName)
		}
	}
	return t
}

func demandTask(demand *ledgerpb.Demand, reader *index.Reader) inbox.Task {
	t := inbox.Task{Subject: ledgerpb.DemandKey(demand.Id), Link: "/lists/demands/" + demand.Id, Since: instant(demand.Since)}
	what := fault.Textf("the demand of %s for “%s”", "%s的数据需求“%s”", reader.AgencyName(demand.Consumer), demand.Name)
	switch demand.State {
	case rules.DemandFiled:
		t.Kind, t.Agency, t.Role, t.Days, t.Text = "demand.sign", demand.Consumer, access.Approver, inbox.SignDays, fault.Textf("Sign off %s", "签批%s", what)
	case rules.DemandSigned, rules.DemandDeclined:
		t.Kind, t.Days, t.Text = "demand.assign", assignDays, fault.Textf("Assign %s", "分派%s", what)
		reviewersOf(reader, demand.Consumer, &t)
	case rules.DemandAssigned, rules.DemandAccepted:
		t.Kind, t.Agency, t.Since, t.Days = "demand.meet", demand.Provider, instant(demand.AssignedAt), rules.DemandDays
		t.Text = fault.Textf("Catalog and share data for %s", "编目并共享%s", what)
	}
	return t
}

func negativeTask(negative *ledgerpb.Negative, reader *index.Reader) inbox.Task {
	entry := reader.Record(ledgerpb.EntryKey(negative.Entry)).GetEntry()
	t := inbox.Task{Subject: ledgerpb.NegativeKey(negative.Entry), Entry: negative.Entry, Link: inbox.NegativeLink(negative.Entry), Since: instant(negative.Since)}
	what := fault.Textf("the proposal about “%s” on the negative list", "“%s”的负面清单申请", entry.GetLive().GetName())
	switch negative.Stage {
	case rules.StateSubmitted:
		t.Kind, t.Agency, t.Role, t.Days, t.Text = "negative.sign", entry.GetAgency(), access.Approver, inbox.SignDays, fault.Textf("Sign off %s", "签批%s", what)
	case rules.StateSigned:
		t.Kind, t.Days, t.Text = "negative.review", listingDays, fault.Textf("Review %s", "审核%s", what)
		reviewersOf(reader, entry.GetAgency(), &t)
	}
	return t
}
