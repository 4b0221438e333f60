package blocks

import (
	"crypto/rand"
	"errors"
	"slices"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// Order makes the block that follows head out of encoded envelopes, signed by one orderer and not yet flagged.
func Order(head Head, envelopes [][]byte, orderer Signer) (*common.Block, error) {
	e := new(encoder)
	header := &common.BlockHeader{Number: head.Height, PreviousHash: head.Hash, DataHash: digest(envelopes...)}
	value := e.encode(&common.OrdererBlockMetadata{LastConfig: &common.LastConfig{Index: head.Config.Block}})
	preface := e.encode(&common.SignatureHeader{Creator: orderer.Creator, Nonce: []byte(rand.Text())})
	signature, err := orderer.Sign(slices.Concat(value, preface, headerBytes(header)))
	slots := make([][]byte, len(common.BlockMetadataIndex_name))
	slots[common.BlockMetadataIndex_SIGNATURES] = e.encode(&common.Metadata{
		Value: value, Signatures: []*common.MetadataSignature{{SignatureHeader: preface, Signature: signature}},
	})
	block := &common.Block{Header: header, Data: &common.BlockData{Data: envelopes}, Metadata: &common.BlockMetadata{Metadata: slots}}
	return block, errors.Join(e.err, err)
}

// Flag records the outcome of validation in the block that the update came from.
func (u *Update) Flag(block *common.Block) {
	flags := make([]byte, len(u.Transactions))
	for i, tx := range u.Transactions {
		flags[i] = byte(tx.Code)
	}
	if block.Metadata == nil {
		block.Metadata = new(common.BlockMetadata)
	}
	for len(block.Metadata.Metadata) < len(common.BlockMetadataIndex_name) {
		block.Metadata.Metadata = append(block.Metadata.Metadata, nil)
	}
	block.Metadata.Metadata[common.BlockMetadataIndex_TRANSACTIONS_FILTER] = flags
}

// Successor makes the transaction by which a lone orderer replaces c with the configuration in template.
func (c *Config) Successor(template *common.Block, orderer Signer) (*common.Envelope, error) {
	next, err := ParseConfig(template)
	if err != nil {
		return nil, err
	}
	e, nonce := new(encoder), []byte(rand.Text())
	payload := e.encode(&common.Payload{
		Header: &common.Header{
			ChannelHeader: e.encode(&common.ChannelHeader{
				Type: int32(common.HeaderType_CONFIG), ChannelId: c.Channel,
				TxId: transactionID(nonce, orderer.Creator), Timestamp: timestamppb.Now(),
			}),
			SignatureHeader: e.encode(&common.SignatureHeader{Creator: orderer.Creator, Nonce: nonce}),
		},
		Data: e.encode(&common.ConfigEnvelope{Config: &common.Config{Sequence: c.sequence + 1, ChannelGroup: next.root}}),
	})
	signature, err := orderer.Sign(payload)
	return &common.Envelope{Payload: payload, Signature: signature}, errors.Join(e.err, err)
}
