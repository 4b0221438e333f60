// Package nodes keeps the ledger's list of nodes. It calls the contract directly, because it works
// while a network comes up, before any gateway runs.
package nodes

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// rehearsal is a ledger in memory.
type rehearsal map[string][]byte

func (r rehearsal) GetMultipleStates(keys ...string) ([][]byte, error) {
	values := make([][]byte, len(keys))
	for i, key := range keys {
		values[i] = r[key]
	}
	return values, nil
}

// CheckFounding refuses nodes that a new ledger would not register one after another.
func CheckFounding(nodes ...*ledgerpb.Node) error {
	ledger := rehearsal{}
	for _, node := range nodes {
		_, writes, err := rules.Apply(ledger, rules.Proposal{Commands: []*ledgerpb.Command{command(node)}})
		if refusals, ok := errors.AsType[rules.Refusals](err); ok {
			err = refusals[0].Fault
		}
		if err != nil {
			return fmt.Errorf("node %s: %w", node.Id, err)
		}
		for _, write := range writes {
			ledger[write.Key] = write.Value
		}
	}
	return nil
}

// Check says whether Register would accept the node. A refusal is a *fault.Error.
func Check(ctx context.Context, contract *client.Contract, node *ledgerpb.Node) error {
	return apply(ctx, contract.EvaluateWithContext, node)
}

// Register adds a node, or restores a retired one. Only the founder may.
func Register(ctx context.Context, contract *client.Contract, node *ledgerpb.Node) error {
	known, err := read(ctx, contract.EvaluateWithContext, node.Id)
	if err != nil || known != nil && !known.Retired && known.Prefix == node.Prefix && known.Kind == node.Kind {
		return err
	}
	return apply(ctx, contract.SubmitWithContext, node)
}

// Retire ends a node's right to write. Its records and its code prefix stay.
func Retire(ctx context.Context, contract *client.Contract, id string) error {
	node, err := read(ctx, contract.EvaluateWithContext, id)
	if err != nil || node == nil || node.Retired {
		return err
	}
	node.Retired = true
	return apply(ctx, contract.SubmitWithContext, node)
}

// Confirm has a read of the node's own record endorsed, ordered and committed. That takes every
// step of a write, is open to every kind of node, and adds nothing to the state.
func Confirm(ctx context.Context, contract *client.Contract, id string) error {
	node, err := read(ctx, contract.EvaluateWithContext, id)
	if err != nil {
		return err
	}
	if node == nil || node.Retired {
		return fmt.Errorf("the founder has not registered %s", id)
	}
	_, err = read(ctx, contract.SubmitWithContext, id)
	return err
}

// call is a contract's way to evaluate or to submit.
type call func(ctx context.Context, function string, options ...client.ProposalOption) ([]byte, error)

func read(ctx context.Context, call call, id string) (*ledgerpb.Node, error) {
	answer, err := call(ctx, ledgerpb.Read, client.WithArguments(ledgerpb.NodeKey(id)))
	if err != nil {
		return nil, err
	}
	var values ledgerpb.Values
	if err := proto.Unmarshal(answer, &values); err != nil || len(values.Values) != 1 || len(values.Values[0]) == 0 {
		return nil, err
	}
	record, err := ledgerpb.Decode(values.Values[0])
	return record.GetNode(), err
}

func command(node *ledgerpb.Node) *ledgerpb.Command {
	return &ledgerpb.Command{
		Key: rand.Text(), Actor: &ledgerpb.Actor{Account: "network", Role: string(access.SysAdmin)},
		Body: &ledgerpb.Command_RegisterNode{RegisterNode: node},
	}
}

func apply(ctx context.Context, call call, node *ledgerpb.Node) error {
	commands, err := proto.Marshal(&ledgerpb.Commands{Commands: []*ledgerpb.Command{command(node)}})
	if err != nil {
		return err
	}
	_, err = call(ctx, ledgerpb.Apply, client.WithTransient(map[string][]byte{ledgerpb.CommandsField: commands}))
	for _, detail := range status.Convert(err).Details() {
		if said, ok := detail.(*gateway.ErrorDetail); ok {
			if refusals := rules.ParseRefusals(said.Message); len(refusals) > 0 {
				return refusals[0].Fault
			}
		}
	}
	return err
}
