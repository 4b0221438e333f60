package erasure

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/notes"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Limits on a request.
const (
	MaxValues = 10_000
	maxValue  = 200 // characters
)

const (
	// Lift is the step that lets an entry take the erased values again. It is not on the ledger.
	Lift = "lift"
	// approvalDays is when an approver is reminded. No rule sets it.
	approvalDays = 5
	countWait    = 20 * time.Second
)

// Why an erasure cannot be approved yet, or at all.
var (
	ErrCounting = fault.Define(fault.Conflict, "erasure.counting",
		"the rows that this would erase have not been counted yet; approve it once they are", "拟删除的数据行尚未统计完毕，请在统计完成后再审批")
	ErrTooWide = fault.Define(fault.TooLarge, "erasure.too_many_rows",
		"this would erase %d stored rows, and one erasure may take %d; name fewer values", "该申请将删除 %d 行存储数据，单次上限为 %d 行；请减少取值")
)

// Request names the people whose rows are to go, by the values of one item.
type Request struct {
	Entry      string   `json:"entry" required:"true"`
	Item       string   `json:"item" required:"true" doc:"The item that tells who a row is about, such as 公民身份号码"`
	Values     []string `json:"values" required:"true"`
	Ground     string   `json:"ground" required:"true" doc:"request, expired, unlawful or order"`
	Reason     string   `json:"reason" required:"true" doc:"Kept off chain for good, so it should cite a file's number rather than a name"`
	AllowLater bool     `json:"allow_later,omitempty" doc:"Take rows with these values that arrive afterwards; by default they are erased as they come"`
}

// subjects is the part of a request that is deleted with the rows.
type subjects struct {
	Item       string   `json:"item"`
	Values     []string `json:"values"`
	AllowLater bool     `json:"allow_later,omitempty"`
}

// Request asks for an erasure. A reviewer does so only for an agency that is disabled.
func (s *Service) Request(ctx context.Context, who access.Principal, in Request) (Erasure, error) {
	if err := who.Require(access.Cataloger, access.Approver, access.Reviewer); err != nil {
		return Erasure{}, err
	}
	code, x := catalog.ParseCode(in.Entry), s.platform.Index.Reader()
	entry := s.entry(code)
	if entry.GetLive() == nil {
		return Erasure{}, fault.ErrNotFound.New(rules.EntryNoun, fmt.Sprintf("%.40s", code)).At("entry")
	}
	if orphan := x.Record(ledgerpb.AgencyKey(entry.Agency)).GetAgency().GetDisabled(); who.Agency != entry.Agency && (who.Role.InAgency() || !orphan) {
		return Erasure{}, cmp.Or[error](x.Err, rules.ErrOtherAgency.New())
	}
	named, err := in.check(x.Content(code, entry.Live))
	if err := cmp.Or(x.Err, err); err != nil {
		return Erasure{}, err
	}
	reason, reasonErr := notes.New(strings.TrimSpace(in.Reason))
	secret, err := notes.New(named)
	if err := cmp.Or(reasonErr, err); err != nil {
		return Erasure{}, err
	}
	outcome, err := s.platform.Ledger.Do(ctx, who, in, func() (*ledgerpb.Command, error) {
		e := &ledgerpb.Erasure{Entry: code, Ground: in.Ground, Reason: reason.Digest, Subjects: secret.Digest}
		if e.Id, err = s.platform.NewID(ctx, ledgerpb.ErasureKey); err == nil {
			err = s.platform.Notes.Put(ctx, reason, secret)
		}
		return &ledgerpb.Command{Body: &ledgerpb.Command_RequestErasure{RequestErasure: e}}, err
	})
	if err != nil && ctx.Err() == nil && fault.From(err).Kind < fault.Internal { // refused, and so never to be recorded
		return Erasure{}, cmp.Or(s.platform.Notes.Forget(ctx, secret.Digest), err)
	} else if err != nil {
		return Erasure{}, err
	}
	written, err := s.platform.Written(outcome)
	if err == nil && written.GetErasure().Subjects != secret.Digest { // the request was a repeat
		err = s.platform.Notes.Forget(ctx, secret.Digest)
	}
	if err != nil {
		return Erasure{}, err
	}
	return s.Get(ctx, who, written.GetErasure().Id)
}

func (in Request) check(live *ledgerpb.Content) (subjects, error) {
	if live.GetDerivation() != nil {
		return subjects{}, rules.ErrEraseDerived.New().At("entry")
	}
	var problems fault.List
	named := subjects{Item: strings.TrimSpace(in.Item), AllowLater: in.AllowLater}
	for _, value := range in.Values {
		if value = strings.TrimSpace(value); utf8.RuneCountInString(value) > maxValue {
			return named, fault.ErrTooLong.New(maxValue).At("values")
		} else if value != "" {
			named.Values = append(named.Values, value)
		}
	}
	switch slices.Sort(named.Values); {
	case len(named.Values) == 0:
		problems.Add(fault.ErrRequired.New().At("values"))
	case len(named.Values) > MaxValues:
		problems.Add(fault.ErrTooMany.New(MaxValues).At("values"))
	}
	if named.Values = slices.Compact(named.Values); !rules.HasItem(live, named.Item) {
		problems.Add(fault.ErrNotFound.New(fault.Text{EN: "item", ZH: "信息项"}, fmt.Sprintf("%.40s", named.Item)).At("item"))
	}
	if rules.ErasureGrounds.Rank(in.Ground) < 0 {
		problems.Add(cmp.Or(rules.ErasureGrounds.Check(in.Ground), fault.ErrRequired.New()).At("ground"))
	}
	if problem := checkReason(in.Reason); problem != nil {
		problems.Add(problem)
	}
	return named, problems.Err()
}

func checkReason(reason string) *fault.Error {
	if strings.TrimSpace(reason) == "" {
		return fault.ErrRequired.New().At("reason")
	} else if utf8.RuneCountInString(reason) > rules.MaxText {
		return fault.ErrTooLong.New(rules.MaxText).At("reason")
	}
	return nil
}

// marks gives the hashes of the named values, and the subjects that they make.
func (s *Service) marks(code string, named subjects) (set *lake.Subjects, marks []string) {
	column := lake.Column{Type: lake.Text}
	for _, c := range view.Columns(s.platform.Index.Reader().Content(code, s.entry(code).GetLive()).GetItems()) {
		if c.Name == named.Item {
			column = c
		}
	}
	set = s.collection.NoSubjects(code)
	for _, value := range named.Values {
		marks = append(marks, set.Mark(column, value))
		set.Add(named.Item, marks[len(marks)-1])
	}
	return set, marks
}

// Step is a decision on an erasure.
type Step struct {
	Action string `json:"action" required:"true" enum:"approve,reject,withdraw,lift" doc:"lift lets the entry take the erased values again"`
	Reason string `json:"reason,omitempty" doc:"Needed to reject"`
}

// Step takes one. An approval waits a little for the count of the rows, and cannot be taken back.
func (s *Service) Step(ctx context.Context, who access.Principal, id string, in Step) (Erasure, error) {
	item, err := s.find(who, id, access.Cataloger, access.Approver, access.Reviewer)
	if err != nil {
		return Erasure{}, err
	}
	e := item.GetErasure()
	switch {
	case in.Action != Lift:
		_, err = s.platform.Ledger.Do(ctx, who, []any{id, in}, func() (*ledgerpb.Command, error) { return s.stepping(ctx, who, e, in) })
	case !who.Is(access.Approver):
		err = who.Require(access.Approver)
	case e.State != rules.ErasureDone:
		err = rules.ErrErasureState.New(id, rules.ErasureStates.Label(e.State))
	default:
		access.Concerns(ctx, item.Key+" "+Lift)
		err = cmp.Or(s.platform.Notes.Forget(ctx, e.Subjects), s.collection.Bar(ctx, e.Entry, id, "", nil))
	}
	if err != nil {
		return Erasure{}, err
	}
	return s.Get(ctx, who, id)
}

func (s *Service) stepping(ctx context.Context, who access.Principal, e *ledgerpb.Erasure, in Step) (_ *ledgerpb.Command, err error) {
	step := &ledgerpb.StepErasure{Id: e.Id, Action: in.Action}
	switch {
	case !slices.Contains(s.actions(who, e, false), in.Action): // the ledger says why
	case in.Action == rules.ErasureApprove:
		err = s.awaitCount(ctx, e.Id)
	case in.Action == rules.ErasureReject:
		if problem := checkReason(in.Reason); problem != nil {
			return nil, problem
		}
		step.Reason, err = s.platform.Notes.Save(ctx, strings.TrimSpace(in.Reason))
	}
	return &ledgerpb.Command{Body: &ledgerpb.Command_StepErasure{StepErasure: step}}, err
}

func (s *Service) awaitCount(ctx context.Context, id string) error {
	for deadline := time.Now().Add(countWait); ; time.Sleep(50 * time.Millisecond) {
		switch p, err := s.progress(ctx, id); {
		case err != nil:
			return err
		case p.matches > rules.MaxErased:
			return ErrTooWide.New(p.matches, rules.MaxErased)
		case p.matches >= 0:
			return nil
		case p.problem != nil || time.Now().After(deadline):
			return ErrCounting.New()
		}
	}
}

// track asks the agency's approver for a decision or, if that is who asked, the reviewers.
func track(change index.Change, x *index.Reader) []inbox.Task {
	e := change.GetErasure()
	if e == nil {
		return nil
	}
	task, entry := inbox.Task{Subject: change.Key}, x.Record(ledgerpb.EntryKey(e.Entry)).GetEntry()
	if e.State == rules.ErasureRequested {
		task.Kind, task.Entry, task.Link, task.Since, task.Days = "erasure.approve", e.Entry, "/erasures/"+e.Id, change.Time(), approvalDays
		task.Text = fault.Textf("Decide on erasure %s from “%s”", "审批数据删除申请 %s（“%s”）", e.Id, entry.GetLive().GetName())
		if task.Node = entry.GetNode(); change.Stamp.GetActor().GetRole() == string(access.Cataloger) {
			task.Agency, task.Role = entry.GetAgency(), access.Approver
		}
	}
	return []inbox.Task{task}
}
