// Package blocks holds Hyperledger Fabric's formats, signatures and validation rules, for both hosts of the ledger.
//
// A reader that trusts its peer needs only [CheckLink] and [Transactions]. A [Verifier] trusts nothing but block 0:
// it replays the chain into a [State] and works out every signature and validity flag afresh.
package blocks

import (
	"bytes"
	"crypto/sha256"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/encoding/protowire"
)

// Error places a fault in the chain.
type Error struct {
	Block uint64
	// Index is the transaction's position in the block, or -1 when the fault is the block's own.
	Index int
	TxID  string
	Err   error
}

func (e *Error) Error() string {
	switch {
	case e.Index < 0:
		return fmt.Sprintf("block %d: %v", e.Block, e.Err)
	case e.TxID == "":
		return fmt.Sprintf("block %d, transaction %d: %v", e.Block, e.Index, e.Err)
	}
	return fmt.Sprintf("block %d, transaction %d (%s): %v", e.Block, e.Index, e.TxID, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func blockError(block *common.Block, err error) error {
	return &Error{Block: block.GetHeader().GetNumber(), Index: -1, Err: err}
}

// HeaderHash returns the hash by which the next block refers to this one.
func HeaderHash(header *common.BlockHeader) []byte {
	return digest(headerBytes(header))
}

// headerBytes is the DER form of a header, which is what orderers sign and blocks link by.
func headerBytes(header *common.BlockHeader) []byte {
	der, _ := asn1.Marshal(struct { // an integer and two byte strings always encode
		Number         *big.Int
		Previous, Data []byte
	}{new(big.Int).SetUint64(header.GetNumber()), header.GetPreviousHash(), header.GetDataHash()})
	return der
}

// CheckLink checks that a block's transactions match its header and, unless previousHash is nil, that it follows
// the block with that hash.
func CheckLink(block *common.Block, previousHash []byte) error {
	header, envelopes := block.GetHeader(), block.GetData().GetData()
	switch {
	case header == nil || len(envelopes) == 0:
		return blockError(block, errors.New("it has no header or no transactions"))
	case previousHash != nil && !bytes.Equal(header.PreviousHash, previousHash):
		return blockError(block, fmt.Errorf("it follows a block with hash %x, but the block before it has %x",
			header.PreviousHash, previousHash))
	case !bytes.Equal(header.DataHash, digest(envelopes...)):
		return blockError(block, errors.New("its transactions do not match the hash in its header"))
	}
	// The data hash runs over the envelopes end to end, so it would not show two of them merged into one.
	for i, envelope := range envelopes {
		if !singleEnvelope(envelope, len(envelopes) == 1) {
			return &Error{Block: header.Number, Index: i, Err: errors.New("it is not exactly one signed envelope")}
		}
	}
	return nil
}

// singleEnvelope reports whether raw is a payload followed by a signature and nothing else.
func singleEnvelope(raw []byte, mayBeUnsigned bool) bool {
	for field := protowire.Number(1); field <= 2; field++ {
		number, kind, n := protowire.ConsumeField(raw)
		if n < 0 || number != field || kind != protowire.BytesType {
			return false
		}
		if raw = raw[n:]; len(raw) == 0 {
			return field == 2 || mayBeUnsigned
		}
	}
	return false
}

// digest is the SHA-256 of the parts end to end.
func digest(parts ...[]byte) []byte {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
	}
	return hash.Sum(nil)
}

func metadata(block *common.Block, index common.BlockMetadataIndex) []byte {
	if all := block.GetMetadata().GetMetadata(); int(index) < len(all) {
		return all[index]
	}
	return nil
}
