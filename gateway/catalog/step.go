package catalog

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Step is one move in an entry's lifecycle.
type Step struct {
	Action string `json:"action" required:"true" enum:"submit,republish,request_offline,sign,publish,take_offline,return,withdraw,discard"`
	Reason string `json:"reason,omitempty" doc:"Required to return or to ask to go offline. Kept off chain"`
}

func (step Step) check() error {
	switch {
	case step.Action == "":
		return fault.ErrRequired.New().At("action")
	case rules.Steps.Check(step.Action) != nil:
		return rules.Steps.Check(step.Action).At("action")
	case step.Reason == "" && rules.NeedsReason(step.Action):
		return fault.ErrRequired.New().At("reason")
	case utf8.RuneCountInString(step.Reason) > rules.MaxText:
		return fault.ErrTooLong.New(rules.MaxText).At("reason")
	}
	return nil
}

// Step takes one step on one entry.
func (s *Service) Step(ctx context.Context, p access.Principal, ref Ref, step Step) (Entry, error) {
	results, err := s.StepAll(ctx, p, []Ref{ref}, step)
	return s.one(ctx, p, results, err)
}

// StepAll takes the same step on many entries. Publishing verifies each one first.
func (s *Service) StepAll(ctx context.Context, p access.Principal, refs []Ref, step Step) ([]Result, error) {
	step.Reason = strings.TrimSpace(step.Reason)
	if err := cmp.Or(p.Require(access.Cataloger, access.Approver, access.Reviewer), checkBulk("entries", len(refs)), step.check()); err != nil {
		return nil, err
	}
	b := bulk{service: s, who: p}
	var reason string
	var chain chainCopies
	var err error
	if step.Reason != "" {
		reason, err = b.note(step.Reason)
	}
	if err == nil && step.Action == rules.Publish && p.Is(access.Reviewer) {
		chain, err = s.readChain(ctx, p, refs, rules.Proposed)
	}
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		b.add(ctx, ref.Code, []any{ref, step}, func() (*ledgerpb.Command, error) {
			command := &ledgerpb.StepEntry{Action: step.Action, Reason: reason}
			return &ledgerpb.Command{Body: &ledgerpb.Command_StepEntry{StepEntry: command}}, b.fillStep(ctx, command, ref, chain)
		})
	}
	return b.commit(ctx)
}

func (b *bulk) fillStep(ctx context.Context, command *ledgerpb.StepEntry, ref Ref, chain chainCopies) error {
	item, err := b.service.findOwn(b.who, ref.Code)
	if err != nil {
		return err
	}
	entry := item.GetEntry()
	command.Code = entry.Code
	if command.Revision, err = ref.revision(item); err != nil {
		return err
	}
	if err := rules.MayStep(entry, ledger.Actor(b.who), command.Action); err != nil {
		return err
	}
	if command.Action == rules.Submit || command.Action == rules.Republish || command.Action == rules.Publish {
		reader := b.service.platform.Index.Reader()
		if err := rules.CheckPublishable(entry, reader.Record); reader.Err != nil || err != nil {
			return cmp.Or(reader.Err, err)
		}
	}
	if command.Action == rules.Publish {
		command.Verification, err = b.inspect(ctx, entry, rules.Proposed(entry), chain)
	}
	return err
}
