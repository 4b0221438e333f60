// Package nodes keeps the ledger's list of nodes. It calls the contract directly, because it works
// while a network comes up, before any gateway runs.
package nodes

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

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

func values(ctx context.Context, call call, keys ...string) ([][]byte, error) {
	answer, err := call(ctx, ledgerpb.Read, client.WithArguments(keys...))
	if err != nil {
		return nil, err
	}
	var found ledgerpb.Values
	if err := proto.Unmarshal(answer, &found); err != nil || len(found.Values) != len(keys) {
		return nil, fmt.Errorf("the chaincode did not answer for each of %d keys", len(keys))
	}
	return found.Values, nil
}

func read(ctx context.Context, call call, id string) (*ledgerpb.Node, error) {
	found, err := values(ctx, call, ledgerpb.NodeKey(id))
	if err != nil || len(found[0]) == 0 {
		return nil, err
	}
	record, err := ledgerpb.Decode(found[0])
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
