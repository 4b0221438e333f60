package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/hyperledger/fabric-gateway/pkg/client"

	"github.com/catalogchain/catalogchain/gateway/nodes"
	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// nodeRegistry joins the network, which knows no catalog concept, to the ledger's list of nodes.
type nodeRegistry struct{}

func (nodeRegistry) Check(ctx context.Context, contract *client.Contract, node fabric.Description) error {
	return markRefusal(node.ID, nodes.Check(ctx, contract, ledgerNode(node)))
}

func (nodeRegistry) Register(ctx context.Context, contract *client.Contract, node fabric.Description) error {
	return markRefusal(node.ID, nodes.Register(ctx, contract, ledgerNode(node)))
}

func (nodeRegistry) Retire(ctx context.Context, contract *client.Contract, id string) error {
	return markRefusal(id, nodes.Retire(ctx, contract, id))
}

func (nodeRegistry) Confirm(ctx context.Context, contract *client.Contract, id string) error {
	return nodes.Confirm(ctx, contract, id)
}

func ledgerNode(node fabric.Description) *ledgerpb.Node {
	return &ledgerpb.Node{Id: node.ID, Name: node.Name, Kind: node.Kind, Prefix: node.Prefix}
}

func markRefusal(id string, err error) error {
	if _, refused := errors.AsType[*fault.Error](err); refused {
		return fmt.Errorf("the ledger %w the node %s: %w", fabric.ErrRefused, id, err)
	}
	return err
}
