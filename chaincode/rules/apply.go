// Package rules holds all that must be true across nodes: who owns what, the lifecycles of entries
// and grants, and what collection and delivery may record. It knows nothing of Fabric.
//
// Every endorser must reach the same bytes, so nothing here reads a clock or ranges over a map.
package rules

import (
	"bytes"
	"crypto/sha256"
	"regexp"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// MaxCommands is the most that one transaction carries.
const MaxCommands = 2000

// Faults in a command as a whole.
var (
	ErrKeyReused = fault.Define(fault.Conflict, "request.key_reused",
		"this idempotency key was already used for a different request", "该幂等键已用于另一个不同的请求")
	ErrCommand = fault.Define(fault.Malformed, "ledger.command",
		"the command is empty, or newer than this chaincode", "命令为空，或链码版本过旧")
)

var keyForm = regexp.MustCompile(`^[A-Za-z0-9_.:-]+$`)

// Store is the ledger's state as the transaction's snapshot has it.
type Store interface {
	// GetMultipleStates returns one value for each key, empty where there is none.
	GetMultipleStates(keys ...string) ([][]byte, error)
}

// Proposal is one transaction's commands and who sent them.
type Proposal struct {
	// Founder is the MSP id that may register nodes. It is the same on every endorser.
	Founder string
	// Node is the MSP id of the gateway that signed the proposal.
	Node     string
	Time     int64 // Unix milliseconds
	Commands []*ledgerpb.Command
}

// Write is a value to store.
type Write struct {
	Key   string
	Value []byte
}

// Apply works out what the commands do. If any is refused the error is a Refusals and nothing may
// be written, because a block would keep the refused command's text for ever.
func Apply(store Store, p Proposal) ([]*ledgerpb.Outcome, []Write, error) {
	if len(p.Commands) > MaxCommands {
		return nil, nil, fault.ErrTooMany.New(MaxCommands).At("commands")
	}
	t := newTransaction(store, p)
	t.prefetch()
	outcomes := make([]*ledgerpb.Outcome, len(p.Commands))
	var refusals Refusals
	for i, command := range p.Commands {
		var err error
		if outcomes[i], err = t.run(command); err != nil {
			refusals = append(refusals, Refusal{i, fault.From(err)})
		}
	}
	switch {
	case t.err != nil:
		return nil, nil, t.err
	case refusals != nil:
		return nil, nil, refusals
	}
	return outcomes, t.writes, nil
}

// run carries out a command once: a repeat gets the first outcome.
func (t *transaction) run(command *ledgerpb.Command) (*ledgerpb.Outcome, error) {
	t.actor, t.staged = command.Actor, t.staged[:0]
	if command.Key == "" && NamesItself(command) {
		return t.createOnce(command)
	}
	if len(command.Key) > 128 || len(command.Request) > 64 || !keyForm.MatchString(command.Key) {
		return nil, ErrForm.New("[A-Za-z0-9_.:-]{1,128}").At("key")
	}
	request := command.Request
	if len(request) == 0 {
		encoded, err := proto.Marshal(command)
		if err != nil {
			return nil, err
		}
		sum := sha256.Sum256(encoded)
		request = sum[:]
	}
	key := ledgerpb.OutcomeKey(t.Node, command.Key)
	if earlier := t.get(key).GetOutcome(); earlier != nil {
		if !bytes.Equal(earlier.Request, request) {
			return nil, ErrKeyReused.New()
		}
		return earlier, nil
	}

	if err := t.admit(command); err != nil {
		return nil, err
	}
	subject, err := t.dispatch(command)
	if err != nil {
		return nil, err
	}
	outcome := &ledgerpb.Outcome{Request: request, Key: subject.key, Revision: subject.record.Revision}
	t.stage(key, &ledgerpb.Record{Format: ledgerpb.Format, Revision: 1, Body: &ledgerpb.Record_Outcome{Outcome: outcome}})
	return outcome, t.keep()
}

// NamesItself reports whether a command needs no idempotency key. A new entry's code is as good as
// one, and spares every peer a read and a write.
func NamesItself(command *ledgerpb.Command) bool {
	return command.GetSaveEntry() != nil && command.GetSaveEntry().Revision == 0
}

func (t *transaction) createOnce(command *ledgerpb.Command) (*ledgerpb.Outcome, error) {
	if err := t.admit(command); err != nil {
		return nil, err
	}
	save := command.GetSaveEntry()
	outcome := &ledgerpb.Outcome{Key: ledgerpb.EntryKey(save.Code), Revision: 1}
	if t.get(outcome.Key) != nil {
		first := t.get(ledgerpb.VersionKey(save.Code, 1))
		if first.GetStamp().GetNode() == t.Node && proto.Equal(first.GetStamp().GetActor(), t.actor) &&
			proto.Equal(first.GetVersion().GetContent(), save.Content) {
			return outcome, nil
		}
	}
	if _, err := t.saveEntry(save); err != nil {
		return nil, err
	}
	return outcome, t.keep()
}

// dispatch returns the record that the command was about.
func (t *transaction) dispatch(command *ledgerpb.Command) (*stored, error) { //nolint:gocyclo // one plain case for each command
	switch body := command.Body.(type) {
	case *ledgerpb.Command_SaveEntry:
		return t.saveEntry(body.SaveEntry)
	case *ledgerpb.Command_StepEntry:
		return t.stepEntry(body.StepEntry)
	case *ledgerpb.Command_HandOver:
		return t.handOver(body.HandOver)
	case *ledgerpb.Command_Verify:
		return t.verify(body.Verify)
	case *ledgerpb.Command_StartTask:
		return t.startTask(body.StartTask)
	case *ledgerpb.Command_CloseTask:
		return t.closeTask(body.CloseTask)
	case *ledgerpb.Command_RecordBatch:
		return t.recordBatch(body.RecordBatch)
	case *ledgerpb.Command_PauseTask:
		return t.pauseTask(body.PauseTask)
	case *ledgerpb.Command_WithdrawBatch:
		return t.withdrawBatch(body.WithdrawBatch)
	case *ledgerpb.Command_RequestErasure:
		return t.requestErasure(body.RequestErasure)
	case *ledgerpb.Command_StepErasure:
		return t.stepErasure(body.StepErasure)
	case *ledgerpb.Command_RewriteBatches:
		return t.rewriteBatches(body.RewriteBatches)
	case *ledgerpb.Command_DiscardBatches:
		return t.discardBatches(body.DiscardBatches)
	case *ledgerpb.Command_RaiseObjection:
		return t.raiseObjection(body.RaiseObjection)
	case *ledgerpb.Command_StepObjection:
		return t.stepObjection(body.StepObjection)
	case *ledgerpb.Command_RecordExport:
		return t.recordExport(body.RecordExport)
	case *ledgerpb.Command_RecordAnchor:
		return t.recordAnchor(body.RecordAnchor)
	case *ledgerpb.Command_FileFinding:
		return t.fileFinding(body.FileFinding)
	case *ledgerpb.Command_StepFinding:
		return t.stepFinding(body.StepFinding)
	case *ledgerpb.Command_Inquire:
		return t.inquire(body.Inquire)
	case *ledgerpb.Command_AnswerInquiry:
		return t.answerInquiry(body.AnswerInquiry)
	case *ledgerpb.Command_Apply:
		return t.apply(body.Apply)
	case *ledgerpb.Command_FileDemand:
		return t.fileDemand(body.FileDemand)
	case *ledgerpb.Command_StepDemand:
		return t.stepDemand(body.StepDemand)
	case *ledgerpb.Command_StepNegative:
		return t.stepNegative(body.StepNegative)
	case *ledgerpb.Command_StepGrant:
		return t.stepGrant(body.StepGrant)
	case *ledgerpb.Command_RecordDelivery:
		return t.recordDelivery(body.RecordDelivery)
	case *ledgerpb.Command_SubmitResult:
		return t.submitResult(body.SubmitResult)
	case *ledgerpb.Command_StepResult:
		return t.stepResult(body.StepResult)
	case *ledgerpb.Command_Acknowledge:
		return t.acknowledge(body.Acknowledge)
	case *ledgerpb.Command_ReportBenefit:
		return t.reportBenefit(body.ReportBenefit)
	case *ledgerpb.Command_Announce:
		return t.announce(body.Announce)
	case *ledgerpb.Command_SetBackflow:
		return t.setBackflow(body.SetBackflow)
	case *ledgerpb.Command_RecordTransfer:
		return t.recordTransfer(body.RecordTransfer)
	case *ledgerpb.Command_ReceiveTransfer:
		return t.receiveTransfer(body.ReceiveTransfer)
	case *ledgerpb.Command_Reassign:
		return t.reassign(body.Reassign)
	case *ledgerpb.Command_RegisterNode:
		return t.registerNode(body.RegisterNode)
	case *ledgerpb.Command_SaveAgency:
		return t.saveAgency(body.SaveAgency)
	case *ledgerpb.Command_SaveCategory:
		return t.saveCategory(body.SaveCategory)
	case *ledgerpb.Command_SaveCodeList:
		return t.saveCodeList(body.SaveCodeList)
	case *ledgerpb.Command_SaveNorms:
		return t.saveNorms(body.SaveNorms)
	case *ledgerpb.Command_Countersign:
		return t.countersign(body.Countersign)
	case *ledgerpb.Command_Found:
		return t.found(body.Found)
	case *ledgerpb.Command_ImportChunk:
		return t.importChunk(body.ImportChunk)
	case *ledgerpb.Command_Seal:
		return t.seal()
	}
	return nil, ErrCommand.New()
}
