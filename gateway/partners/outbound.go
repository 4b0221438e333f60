package partners

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrFiltered keeps one applicant from rows that were fetched for another.
var ErrFiltered = fault.Define(fault.Conflict, "partner.filtered",
	"the partner gives only some rows; the head of its agency here must set that filter and approve by hand",
	"对接平台只提供部分数据行，须由其对应部门的负责人设置行范围后手工审批")

// Relayed is an application that has passed to or from a partner.
type Relayed struct {
	Grant        string      `json:"grant"`
	Inbound      bool        `json:"inbound" doc:"It came from the partner"`
	OutsideID    string      `json:"outside_id"`
	State        string      `json:"state" doc:"Here"`
	OutsideState string      `json:"outside_state,omitempty" doc:"Of one that we sent"`
	Problem      *fault.Text `json:"problem,omitempty"`
}

const relayedColumns = "grant_id, inbound, outside, state, problem"

func (s *Service) scanRelayed(row store.Row) (r Relayed, err error) {
	var problem string
	if err := row.Scan(&r.Grant, &r.Inbound, &r.OutsideID, &r.OutsideState, &problem); err != nil {
		return r, err
	}
	item, err := s.platform.Index.Get(ledgerpb.GrantKey(r.Grant))
	if item.Found() {
		r.State = rules.GrantState(item.GetGrant(), time.Now().UnixMilli())
	}
	return r, cmp.Or(err, json.Unmarshal([]byte(problem), &r.Problem))
}

// Applications pages those that were relayed, the ones with a problem first.
func (s *Service) Applications(ctx context.Context, who access.Principal, id string, r page.Request) (page.Of[Relayed], error) {
	if _, err := s.Get(ctx, who, id); err != nil {
		return page.Of[Relayed]{}, err
	}
	return store.Page(ctx, s.platform.DB, r, s.scanRelayed,
		"SELECT "+relayedColumns+" FROM partner_applications WHERE partner = $1 ORDER BY problem = 'null', length(grant_id) DESC, grant_id DESC", id)
}

func (s *Service) link(ctx context.Context, p Partner, r Relayed, problem error) error {
	_, err := s.platform.DB.ExecContext(ctx, `INSERT INTO partner_applications (partner, `+relayedColumns+`) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (partner, grant_id) DO UPDATE SET outside = $4, state = $5, problem = $6`, p.ID, r.Grant, r.Inbound, r.OutsideID, r.OutsideState, why(problem))
	return err
}

// relayAll sends on the applications for a partner's entries, and follows each until it has ended on both sides.
func (s *Service) relayAll(ctx context.Context, p Partner) (relayed int, err error) {
	var grants []*ledgerpb.Grant
	err = s.platform.Index.Since(index.GrantsOf(p.ID), 0, func(item index.Item) error {
		if grant := item.GetGrant(); grant.Provider == p.ID && grant.AskedAt != 0 {
			grants = append(grants, grant)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	for _, grant := range grants {
		r, err := s.scanRelayed(s.platform.DB.QueryRowContext(ctx,
			"SELECT "+relayedColumns+" FROM partner_applications WHERE partner = $1 AND grant_id = $2", p.ID, grant.Id))
		unsent, now := errors.Is(err, sql.ErrNoRows), time.Now().UnixMilli()
		if err != nil && !unsent {
			return relayed, err
		}
		over := !rules.GrantOpen(grant, now)
		if unsent && rules.GrantState(grant, now) != rules.GrantSigned || over && ended(r.OutsideState) {
			continue
		}
		r.Grant = grant.Id
		problem := s.relay(ctx, p, &r, over)
		if err := s.link(ctx, p, r, problem); err != nil || ErrUnreachable.Is(problem) {
			return relayed, cmp.Or(err, problem)
		}
		relayed++
	}
	return relayed, nil
}

func ended(state string) bool {
	return slices.Contains([]string{rules.GrantRefused, rules.GrantRevoked, rules.GrantWithdrawn, rules.GrantExpired, rules.GrantEffected}, state)
}

func (s *Service) relay(ctx context.Context, p Partner, r *Relayed, over bool) error {
	head := p.actor(access.Approver)
	grant, err := s.sharing.Get(ctx, head, r.Grant)
	if err != nil {
		return err
	}
	entry, err := store.Value[string](s.platform.DB.QueryRowContext(ctx, "SELECT outside FROM partner_entries WHERE code = $1", grant.Entry))
	if errors.Is(err, sql.ErrNoRows) {
		return fault.ErrNotFound.New(rules.EntryNoun, grant.Entry)
	} else if err != nil {
		return err
	}
	answer, err := s.ask(ctx, p, Application{
		ID: grant.ID, Entry: entry, Applicant: grant.ConsumerName, Basis: grant.Basis, Scenario: grant.Scenario, Items: grant.Items,
		Mode: grant.Mode, ExpiresAt: grant.ExpiresAt.Format(time.RFC3339Nano), Withdrawn: over,
		Amends: grant.Amends, Kind: grant.Kind, Why: grant.Why,
	})
	if err != nil {
		return err
	}
	r.OutsideID, r.OutsideState = cmp.Or(answer.Grant, r.OutsideID), answer.State
	step, err := follow(grant, answer)
	if step.Action == rules.ResumeGrant {
		if theirs, err := s.suspendedBy(head, grant.ID); !theirs {
			return err
		}
	}
	if err == nil && step.Action != "" {
		step.Reason = strings.TrimSpace(p.Name + "（" + r.OutsideID + "）" + rules.GrantStates.Label(answer.State).ZH + " " + answer.Reason)
		_, err = s.sharing.Step(ctx, head, grant.ID, step)
	}
	return err
}

// suspendedBy tells who last suspended a grant: a partner cannot lift what someone here imposed.
func (s *Service) suspendedBy(who access.Principal, grant string) (did bool, err error) {
	revisions, err := s.platform.Index.History(ledgerpb.GrantKey(grant))
	for _, revision := range revisions {
		if revision.Stamp.GetAction() == rules.Suspend {
			did = revision.Stamp.GetActor().GetAccount() == who.Account
		}
	}
	return did, err
}

// ask puts an application in the partner's words, and its answer in ours.
func (s *Service) ask(ctx context.Context, p Partner, a Application) (answer Answer, err error) {
	request := new(element)
	for field, value := range map[string]string{
		"id": a.ID, "entry": a.Entry, "applicant": a.Applicant, "basis": a.Basis, "scenario": a.Scenario, "mode": a.Mode, "expires_at": a.ExpiresAt,
		"amends": a.Amends, "kind": a.Kind, "why": a.Why,
	} {
		p.put(request, "application."+field, value)
	}
	for _, item := range a.Items {
		e := request.add(p.path("application.items"))
		e.Text, e.listed = item, true
	}
	p.putFlag(request, "application.withdrawn", a.Withdrawn)
	encoded, _ := json.Marshal(request.tree()) // strings always encode
	text, err := s.call(ctx, p, "/applications", "application/json", bytes.NewReader(encoded))
	if err != nil {
		return answer, err
	}
	e, err := parseJSON(text)
	if err != nil {
		return answer, ErrDocument.New("JSON", err.Error())
	}
	answer = Answer{
		p.one(e, "application.grant"), p.one(e, "application.state"), p.one(e, "application.reason"), p.all(e, "application.items"),
		p.one(e, "application.expires_at"), p.all(e, "application.masks"), p.flag(e, "application.filtered"),
	}
	if rules.GrantStates.Rank(answer.State) < 0 {
		return answer, cmp.Or(rules.GrantStates.Check(answer.State), fault.ErrRequired.New()).At("application.state")
	}
	return answer, nil
}

// follow gives the step, if any, that brings a grant into line with the partner's answer.
func follow(grant sharing.Grant, answer Answer) (step sharing.Step, err error) {
	may := func(action string) bool { return slices.Contains(grant.Actions, action) }
	switch active := answer.State == rules.GrantActive || answer.State == rules.GrantEffected; {
	case active && may(rules.Approve) && grant.Kind == rules.Renew: // the grant's own answer has its items and masks
		step, _, err = narrowed(grant, answer)
		step = sharing.Step{Action: rules.Approve, ExpiresAt: step.ExpiresAt}
	case active && may(rules.Approve):
		if answer.Filtered {
			return step, ErrFiltered.New()
		} else if grant.Kind == rules.Change {
			answer.ExpiresAt = ""
		}
		step, _, err = narrowed(grant, answer)
		step.Action = rules.Approve
	case active && may(rules.ResumeGrant):
		step.Action = rules.ResumeGrant
	case active && may(rules.Restrict):
		var less bool
		if step, less, err = narrowed(grant, answer); less {
			step.Action = rules.Restrict
		}
	case answer.State == rules.GrantSuspended && may(rules.Suspend):
		step.Action = rules.Suspend
	case ended(answer.State) && may(rules.Revoke):
		step.Action = rules.Revoke
	case (ended(answer.State) || answer.State == rules.GrantReturned) && may(rules.Refuse):
		step.Action = rules.Refuse
	}
	return step, err
}

// narrowed takes from an answer whatever gives less than the grant does, and never more.
func narrowed(grant sharing.Grant, answer Answer) (step sharing.Step, less bool, err error) {
	step.Items = slices.DeleteFunc(slices.Clone(grant.Items), func(item string) bool { return answer.Items != nil && !slices.Contains(answer.Items, item) })
	if answer.ExpiresAt != "" {
		end, err := time.Parse(time.RFC3339, answer.ExpiresAt)
		if err != nil {
			end, err = time.ParseInLocation(time.DateOnly, answer.ExpiresAt, platform.Zone)
			end = end.AddDate(0, 0, 1)
		}
		if err != nil {
			return step, false, rules.ErrForm.New(time.DateOnly).At("application.expires_at")
		} else if end.Before(grant.ExpiresAt) {
			step.ExpiresAt = answer.ExpiresAt
		}
	}
	masks := map[string]string{}
	for _, pair := range answer.Masks {
		if at := strings.LastIndexByte(pair, '='); at > 0 && slices.Contains(step.Items, pair[:at]) && grant.Terms.Masks[pair[:at]] == "" && pair[at+1:] != rules.Unmasked {
			masks[pair[:at]], step.Terms = pair[at+1:], &sharing.Terms{Masks: masks}
		}
	}
	return step, len(step.Items) < len(grant.Items) || step.ExpiresAt != "" || step.Terms != nil, nil
}
