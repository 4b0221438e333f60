package chaincode

import (
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"github.com/hyperledger/fabric-contract-api-go/v2/contractapi"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// New returns the chaincode. Any channel member may call Init, so the founding organization's MSP
// id is a setting, which must be the same on every endorser.
func New(founderMSP string) shim.Chaincode {
	contract := &Contract{founder: founderMSP}
	contract.Name = ledgerpb.Chaincode
	chaincode, err := contractapi.NewChaincode(contract)
	if err != nil {
		panic(err) // only Contract's method signatures can cause this
	}
	return guarded{chaincode}
}

// guarded fails one proposal where a panic would end the process.
type guarded struct{ inner shim.Chaincode }

func (guarded) Init(shim.ChaincodeStubInterface) *peer.Response { return shim.Success(nil) }

func (g guarded) Invoke(stub shim.ChaincodeStubInterface) (response *peer.Response) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("chaincode panicked", "transaction", stub.GetTxID(), "cause", cause, "stack", string(debug.Stack()))
			response = shim.Error(fmt.Sprint("chaincode panicked: ", cause))
		}
	}()
	return g.inner.Invoke(stub)
}
