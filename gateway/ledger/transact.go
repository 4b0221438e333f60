package ledger

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in reaching the ledger.
var (
	ErrUnreachable = fault.Define(fault.Unavailable, "ledger.unreachable",
		"the ledger cannot be reached or refuses service; the server's log has the cause", "账本无法访问或拒绝服务，原因见服务器日志")
	ErrDamaged = fault.Define(fault.Internal, "ledger.damaged",
		"the ledger's blocks have been changed on disk, so this node refuses service; `catalogchain verify` names the place",
		"账本区块已被改动，本节点拒绝服务；请运行 catalogchain verify 查看损坏位置")
	ErrUnknownOutcome = fault.Define(fault.Unavailable, "ledger.unknown_outcome",
		"the ledger did not confirm this write in time; repeat it with the same idempotency key",
		"账本未能及时确认此次写入，请使用相同的幂等键重试")
)

// unreachable explains a failed call by the given fault, unless the ledger has named its own damage.
func unreachable(otherwise *fault.Definition, cause error) error {
	if damaged(cause) {
		return ErrDamaged.New().Because(cause)
	}
	return otherwise.New().Because(cause)
}

func damaged(err error) bool { return status.Code(err) == codes.DataLoss }

// endorsed is a transaction that is ready to submit.
type endorsed struct {
	*client.Transaction
	via      *endpoint
	outcomes []*ledgerpb.Outcome
}

// refused is a proposal that the rules turned down.
type refused struct {
	rules.Refusals
	// firm is set when the refusing peer is the one that the index follows. Any other may merely
	// not have got a block that the commands depend on.
	firm bool
}

func (c *Conn) endorse(ctx context.Context, commands []*ledgerpb.Command) (*endorsed, error) {
	encoded, err := proto.Marshal(&ledgerpb.Commands{Commands: commands})
	if err != nil {
		return nil, unencodable(commands)
	}
	via := c.current.Load()
	proposal, err := via.contract.NewProposal(ledgerpb.Apply, client.WithTransient(map[string][]byte{ledgerpb.CommandsField: encoded}))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	transaction, err := proposal.EndorseWithContext(ctx)
	if err != nil {
		if refusal := refusalIn(err, via.mspID, len(commands)); refusal != nil {
			return nil, refusal
		}
		c.blame(via, err)
		return nil, err
	}
	var result ledgerpb.Outcomes
	if err := proto.Unmarshal(transaction.Result(), &result); err != nil || len(result.Outcomes) != len(commands) {
		return nil, fmt.Errorf("the chaincode did not answer each of %d commands", len(commands))
	}
	return &endorsed{transaction, via, result.Outcomes}, nil
}

// unencodable refuses the commands that hold text which is not UTF-8, the one cause for which
// encoding fails. Trying them again would hold up every other write.
func unencodable(commands []*ledgerpb.Command) *refused {
	found := &refused{firm: true}
	for i, command := range commands {
		if _, err := proto.Marshal(command); err != nil {
			found.Refusals = append(found.Refusals, rules.Refusal{Command: i, Fault: rules.ErrCharacter.New()})
		}
	}
	return found
}

func refusalIn(err error, ownMSP string, commands int) *refused {
	failure, ok := errors.AsType[*client.EndorseError](err)
	if !ok {
		return nil
	}
	found := &refused{rules.ParseRefusals(failure.GRPCStatus().Message()), true}
	for _, detail := range failure.Details() {
		if list := rules.ParseRefusals(detail.GetMessage()); list != nil && (found.Refusals == nil || !found.firm) {
			found = &refused{list, detail.GetMspId() == ownMSP}
		}
	}
	for _, refusal := range found.Refusals {
		if refusal.Command < 0 || refusal.Command >= commands || refusal.Fault == nil {
			return nil
		}
	}
	if len(found.Refusals) == 0 {
		return nil
	}
	return found
}

// blame moves to the next peer after a failure that another peer might not have.
func (c *Conn) blame(p *endpoint, err error) {
	mine := status.Code(err) == codes.Unavailable || status.Code(err) == codes.DeadlineExceeded
	if failure, ok := errors.AsType[*client.EndorseError](err); ok {
		// A peer sends transient data on only after its own organization has endorsed.
		mine = mine || strings.Contains(failure.GRPCStatus().Message(), "no endorsers found in the gateway's organization")
		for _, detail := range failure.Details() {
			mine = mine || detail.GetMspId() == p.mspID // as when its chaincode is down
		}
	}
	if mine {
		c.failOver(p)
	}
}

func (c *Conn) submit(ctx context.Context, tx *endorsed) (*client.Commit, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	commit, err := tx.SubmitWithContext(ctx)
	if err != nil {
		c.blame(tx.via, err)
	}
	return commit, err
}

// patience paces the attempts at one transaction.
type patience struct {
	delay   time.Duration
	doubted time.Time // when another peer first refused it
}

// believes reports whether a refusal is final: firm, or repeated after any peer would have caught up.
func (p *patience) believes(r *refused) bool {
	if p.doubted.IsZero() && !r.firm {
		p.doubted = time.Now()
	}
	return r.firm || time.Since(p.doubted) > 5*time.Second
}

// wait sleeps a little longer each time, and reports whether to try again.
func (p *patience) wait(ctx context.Context) bool {
	p.delay = min(max(2*p.delay, 5*time.Millisecond), time.Second)
	return wait.For(ctx, p.delay)
}

// Send commits commands in one transaction, trying until ctx ends. It serves tools that have no
// index; each command needs its own Key and Actor. A refusal is the first refused command's fault.
func (c *Conn) Send(ctx context.Context, commands ...*ledgerpb.Command) ([]*ledgerpb.Outcome, error) {
	var pace patience
	for {
		tx, err := c.endorse(ctx, commands)
		if refusal, ok := errors.AsType[*refused](err); ok && pace.believes(refusal) {
			return nil, refusal.Refusals[0].Fault
		}
		if err == nil {
			if err = c.submitAndWait(ctx, tx); err == nil {
				return tx.outcomes, nil
			}
		}
		if damaged(err) || !pace.wait(ctx) {
			return nil, unreachable(ErrUnknownOutcome, err)
		}
	}
}

func (c *Conn) submitAndWait(ctx context.Context, tx *endorsed) error {
	commit, err := c.submit(ctx, tx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	result, err := commit.StatusWithContext(ctx)
	if err != nil {
		return err
	}
	return invalid(result.Code)
}

func invalid(code peer.TxValidationCode) error {
	if code == peer.TxValidationCode_VALID {
		return nil
	}
	return fmt.Errorf("the transaction was committed as %s", code)
}
