package nodes

import (
	"context"
	"errors"
	"fmt"

	"github.com/hyperledger/fabric-gateway/pkg/client"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Check says whether the founder could register the node. Any member may ask. A refusal is a *fault.Error.
func Check(ctx context.Context, contract *client.Contract, node *ledgerpb.Node) error {
	_, err := rehearse(node, func(keys ...string) ([][]byte, error) { return values(ctx, contract.EvaluateWithContext, keys...) })
	return err
}

// CheckFounding refuses nodes that a new ledger would not register one after another.
func CheckFounding(nodes ...*ledgerpb.Node) error {
	ledger := map[string][]byte{}
	get := func(keys ...string) (found [][]byte, _ error) {
		for _, key := range keys {
			found = append(found, ledger[key])
		}
		return found, nil
	}
	for _, node := range nodes {
		writes, err := rehearse(node, get)
		if err != nil {
			return fmt.Errorf("node %s: %w", node.Id, err)
		}
		for _, write := range writes {
			ledger[write.Key] = write.Value
		}
	}
	return nil
}

type store func(keys ...string) ([][]byte, error)

func (s store) GetMultipleStates(keys ...string) ([][]byte, error) { return s(keys...) }

// rehearse runs the contract's rules here, as if for the founder.
func rehearse(node *ledgerpb.Node, ledger store) ([]rules.Write, error) {
	_, writes, err := rules.Apply(ledger, rules.Proposal{Commands: []*ledgerpb.Command{command(node)}})
	if refusals, ok := errors.AsType[rules.Refusals](err); ok {
		err = refusals[0].Fault
	}
	return writes, err
}
