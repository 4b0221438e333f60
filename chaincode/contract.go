// Package chaincode is the catalog chain's contract. It adapts Fabric's shim to package rules.
package chaincode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/hyperledger/fabric-contract-api-go/v2/contractapi"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// maxKeys is the most that one read takes.
const maxKeys = 2000

// Contract has a binary and a JSON form of each function. Their arguments are read from the stub,
// because the contract API would copy each one into a string and could not take a list of keys.
type Contract struct {
	contractapi.Contract
	founder string
}

// GetEvaluateTransactions tells clients, through the contract's metadata, what not to submit.
func (*Contract) GetEvaluateTransactions() []string { return []string{"Read", "ReadJSON"} }

// Apply takes encoded Commands and returns encoded Outcomes. The commands come as transient data,
// which no block keeps: the records that they write say the same, and would be stored twice.
func (c *Contract) Apply(ctx contractapi.TransactionContextInterface) (string, error) {
	transient, err := ctx.GetStub().GetTransient()
	if err != nil {
		return "", err
	}
	var commands ledgerpb.Commands
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(transient[ledgerpb.CommandsField], &commands); err != nil {
		return "", fmt.Errorf("reading the commands: %w", err)
	}
	return c.apply(ctx, &commands, proto.Marshal)
}

// ApplyJSON is Apply in the JSON form of the same messages, with the commands as its one argument.
func (c *Contract) ApplyJSON(ctx contractapi.TransactionContextInterface) (string, error) {
	args := ctx.GetStub().GetArgs()
	if len(args) != 2 {
		return "", errors.New("this function takes one argument, the commands")
	}
	var commands ledgerpb.Commands
	if err := protojson.Unmarshal(args[1], &commands); err != nil {
		return "", fmt.Errorf("reading the commands: %w", err)
	}
	return c.apply(ctx, &commands, stableJSON)
}

func (c *Contract) apply(ctx contractapi.TransactionContextInterface, commands *ledgerpb.Commands, encode func(proto.Message) ([]byte, error)) (string, error) {
	node, err := gatewayOf(ctx)
	if err != nil {
		return "", err
	}
	if len(commands.Commands) == 0 {
		return "", errors.New("there are no commands")
	}
	stub := ctx.GetStub()
	now, err := stub.GetTxTimestamp()
	if err != nil {
		return "", err
	}
	outcomes, writes, err := rules.Apply(stub, rules.Proposal{
		Founder: c.founder, Node: node, Time: now.AsTime().UnixMilli(), Commands: commands.Commands,
	})
	if err != nil {
		return "", err
	}
	stub.StartWriteBatch() // the shim sends the batch when the function returns
	for _, write := range writes {
		if err := stub.PutState(write.Key, write.Value); err != nil {
			return "", err
		}
	}
	result, err := encode(&ledgerpb.Outcomes{Outcomes: outcomes})
	return string(result), err
}

// gatewayOf returns the caller's MSP id if it is that organization's gateway. The unit, not the
// certificate, is what counts, so renewing a certificate changes nothing.
func gatewayOf(ctx contractapi.TransactionContextInterface) (string, error) {
	certificate, err := ctx.GetClientIdentity().GetX509Certificate()
	if err != nil {
		return "", err
	}
	if certificate == nil || !slices.Contains(certificate.Subject.OrganizationalUnit, "gateway") {
		return "", errors.New("only a node's gateway may write: its certificate has OU=gateway")
	}
	return ctx.GetClientIdentity().GetMSPID()
}

// Read takes keys and returns encoded Values.
func (*Contract) Read(ctx contractapi.TransactionContextInterface) (string, error) {
	values, err := read(ctx)
	if err != nil {
		return "", err
	}
	result, err := proto.Marshal(&ledgerpb.Values{Values: values})
	return string(result), err
}

// ReadJSON takes keys and returns a JSON array of their records, with null where there is none.
func (*Contract) ReadJSON(ctx contractapi.TransactionContextInterface) (string, error) {
	values, err := read(ctx)
	if err != nil {
		return "", err
	}
	records := make([]json.RawMessage, len(values))
	for i, value := range values {
		if len(value) == 0 {
			continue
		}
		record, err := ledgerpb.Decode(value)
		if err != nil {
			return "", err
		}
		if records[i], err = stableJSON(record); err != nil {
			return "", err
		}
	}
	result, err := json.Marshal(records)
	return string(result), err
}

func read(ctx contractapi.TransactionContextInterface) ([][]byte, error) {
	keys := ctx.GetStub().GetStringArgs()[1:]
	if len(keys) > maxKeys {
		return nil, fmt.Errorf("a read takes at most %d keys", maxKeys)
	}
	return ctx.GetStub().GetMultipleStates(keys...)
}

// stableJSON removes the spaces that protojson varies between builds, which would split endorsers.
func stableJSON(message proto.Message) ([]byte, error) {
	loose, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(message)
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, loose)
	return compact.Bytes(), err
}
