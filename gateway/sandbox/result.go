package sandbox

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// reviewDays is the provider's time for a result, in working days. No rule sets one.
const reviewDays = 5

// Result is a table that a consumer asks to take out of its sandbox.
type Result struct {
	ID    string `json:"id"`
	Grant string `json:"grant"`
	sharing.Parties
	State     string      `json:"state" enum:"submitted,released,refused,withdrawn"`
	Table     string      `json:"table"`
	Purpose   string      `json:"purpose"`
	Rows      uint64      `json:"rows"`
	Size      int64       `json:"size"`
	File      string      `json:"file" doc:"The file's digest, before any encryption"`
	Reason    string      `json:"reason,omitempty" doc:"Of the last step"`
	ActorName string      `json:"actor_name,omitempty" doc:"Who took the last step"`
	UpdatedAt time.Time   `json:"updated_at"`
	Place     index.Place `json:"place"`
	Kept      bool        `json:"kept" doc:"Whether the node still has the file"`
	Actions   []string    `json:"actions" doc:"The steps that the caller may take now"`
}

// Result returns a result to whoever may see its grant.
func (s *Service) Result(ctx context.Context, p access.Principal, id string) (Result, error) {
	if err := p.Require(Readers...); err != nil {
		return Result{}, err
	}
	item, err := s.platform.Find(ledgerpb.ResultKey, rules.ResultNoun, id)
	if err != nil {
		return Result{}, err
	}
	r := item.GetSandboxResult()
	grant, parties, err := s.sharing.Find(p, r.Grant)
	if fault.ErrNotFound.Is(err) {
		return Result{}, fault.ErrNotFound.New(rules.ResultNoun, id)
	}
	var said statement
	_, saidErr := s.platform.Notes.Get(ctx, r.Statement, &said)
	reason, reasonErr := s.platform.Notes.Text(ctx, r.Reason)
	actor := item.Stamp.GetActor().GetAccount()
	names, namesErr := s.accounts.Names(ctx, actor)
	kept, keptErr := s.file(ctx, id)
	if err := cmp.Or(err, saidErr, reasonErr, namesErr, keptErr); err != nil {
		return Result{}, err
	}
	shown := Result{
		ID: id, Grant: r.Grant, Parties: parties, State: r.State, Table: said.Table, Purpose: said.Purpose, Rows: r.Rows, Size: said.Size, File: said.File,
		Reason: reason, ActorName: names[actor], UpdatedAt: item.Time(), Place: item.Place, Kept: kept.id != "", Actions: []string{},
	}
	for _, action := range rules.ResultSteps.Values() {
		if _, err := rules.MayStepResult(r, grant, ledger.Actor(p), action); err == nil && (shown.Kept || action != rules.ReleaseResult) {
			shown.Actions = append(shown.Actions, action)
		}
	}
	return shown, nil
}

// Results pages a grant's results, the latest change first.
func (s *Service) Results(ctx context.Context, p access.Principal, grant string, r page.Request) (page.Of[Result], error) {
	if _, _, err := s.find(p, grant); err != nil {
		return page.Of[Result]{}, err
	}
	items, err := s.platform.Index.Page(index.ResultsOf(grant), r, nil)
	if err != nil {
		return page.Of[Result]{}, err
	}
	return page.Map(items, func(item index.Item) (Result, error) { return s.Result(ctx, p, item.GetSandboxResult().Id) })
}

// Step decides on a result.
type Step struct {
	Action string `json:"action" enum:"release,refuse,withdraw"`
	Reason string `json:"reason,omitempty" doc:"Required to refuse"`
}

// Step releases, refuses or withdraws a result. The file of one that will not leave is deleted.
func (s *Service) Step(ctx context.Context, p access.Principal, id string, in Step) (Result, error) {
	result, err := s.Result(ctx, p, id)
	if err := cmp.Or(p.Require(access.Cataloger, access.Approver), err); err != nil {
		return Result{}, err
	}
	_, err = s.platform.Ledger.Do(ctx, p, []any{id, in}, func() (_ *ledgerpb.Command, err error) {
		x, step, reason := s.platform.Index.Reader(), &ledgerpb.StepSandboxResult{Id: id, Action: in.Action}, strings.TrimSpace(in.Reason)
		var problems fault.List
		checkText(&problems, "reason", reason, in.Action == rules.Refuse)
		_, err = rules.MayStepResult(x.Record(ledgerpb.ResultKey(id)).GetSandboxResult(), x.Record(ledgerpb.GrantKey(result.Grant)).GetGrant(), ledger.Actor(p), in.Action)
		if err = cmp.Or(x.Err, err, problems.Err()); err == nil && in.Action == rules.ReleaseResult && !result.Kept {
			err = ErrGone.New(id)
		}
		if err == nil && reason != "" {
			step.Reason, err = s.platform.Notes.Save(ctx, reason)
		}
		return &ledgerpb.Command{Body: &ledgerpb.Command_StepResult{StepResult: step}}, err
	})
	if err == nil && in.Action != rules.ReleaseResult {
		err = s.removeFile(ctx, id)
	}
	if err != nil {
		return Result{}, err
	}
	if result, err = s.Result(ctx, p, id); err != nil || in.Action == rules.Withdraw {
		return result, err
	}
	return result, s.inbox.Post(ctx, inbox.Notice{
		Agency: result.Consumer, Kind: "result." + result.State, Cause: ledgerpb.ResultKey(id), Entry: result.Entry, Link: link(id),
		Text: fault.Textf("Result %s from your sandbox of “%s”: %s", "“%[2]s”的专库结果 %[1]s：%[3]s", id, result.EntryName, rules.ResultStates.Label(result.State)),
	})
}

func link(result string) string { return "/results/" + result }

// track gives the provider's approver a task for each result that waits.
func track(change index.Change, x *index.Reader) []inbox.Task {
	r := change.GetSandboxResult()
	if r == nil {
		return nil
	} else if r.State != rules.ResultSubmitted {
		return []inbox.Task{{Subject: change.Key}}
	}
	return []inbox.Task{{
		Subject: change.Key, Kind: "result.review", Agency: r.Provider, Role: access.Approver, Entry: r.Entry, Link: link(r.Id),
		Since: instant(r.Since), Days: reviewDays, Lapses: instant(x.Record(ledgerpb.GrantKey(r.Grant)).GetGrant().GetExpiresAt()),
		Text: fault.Textf("Review what %s wants to take out of its sandbox of “%s”", "审核%s从“%s”专库导出的结果",
			x.AgencyName(r.Consumer), x.Record(ledgerpb.EntryKey(r.Entry)).GetEntry().GetLive().GetName()),
	}}
}
