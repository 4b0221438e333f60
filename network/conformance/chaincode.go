package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
)

// Chaincode is what a host must run for the suite. Each argument is one step, and the result is what the steps read,
// separated by spaces:
//
//	get KEY...             read keys, several in one message
//	put KEY VALUE          write a key; without a value, delete it
//	fill KEY SIZE          write SIZE bytes
//	range START END LIMIT  count up to LIMIT keys
//	batch                  send the later writes in batches
//	event NAME             emit an event
//	fail MESSAGE           return an error
type Chaincode struct{}

// Init does nothing.
func (Chaincode) Init(shim.ChaincodeStubInterface) *peer.Response { return shim.Success(nil) }

// Invoke runs the steps.
func (Chaincode) Invoke(stub shim.ChaincodeStubInterface) *peer.Response {
	var seen [][]byte
	for _, text := range stub.GetStringArgs() {
		name, rest, _ := strings.Cut(text, " ")
		values, err := step(stub, name, rest)
		if err != nil {
			return shim.Error(err.Error())
		}
		seen = append(seen, values...)
	}
	return shim.Success(bytes.Join(seen, []byte(" ")))
}

func step(stub shim.ChaincodeStubInterface, name, rest string) ([][]byte, error) {
	key, value, several := strings.Cut(rest, " ")
	switch name {
	case "get":
		if several {
			return stub.GetMultipleStates(strings.Fields(rest)...)
		}
		found, err := stub.GetState(key)
		return [][]byte{found}, err
	case "put":
		if value == "" {
			return nil, stub.DelState(key)
		}
		return nil, stub.PutState(key, []byte(value))
	case "fill":
		size, err := strconv.Atoi(value)
		return nil, errors.Join(err, stub.PutState(key, bytes.Repeat([]byte("x"), size)))
	case "range":
		return countRange(stub, rest)
	case "batch":
		stub.StartWriteBatch()
		return nil, nil
	case "event":
		return nil, stub.SetEvent(rest, []byte(rest))
	case "fail":
		return nil, errors.New(rest)
	}
	return nil, fmt.Errorf("unknown step %q", name)
}

func countRange(stub shim.ChaincodeStubInterface, text string) ([][]byte, error) {
	var start, end string
	var count, limit int
	if _, err := fmt.Sscan(text, &start, &end, &limit); err != nil {
		return nil, err
	}
	keys, err := stub.GetStateByRange(start, end)
	if err != nil {
		return nil, err
	}
	for ; err == nil && count < limit && keys.HasNext(); count++ {
		_, err = keys.Next()
	}
	return [][]byte{[]byte(strconv.Itoa(count))}, errors.Join(err, keys.Close())
}
