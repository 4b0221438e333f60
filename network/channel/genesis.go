package channel

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// Genesis builds block 0. Each call gives a different block, and so founds a
// different chain.
func (c Config) Genesis() (*common.Block, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	nonce := []byte(rand.Text())
	txID := sha256.Sum256(nonce)
	envelope := encode(&common.Envelope{Payload: encode(&common.Payload{
		Header: &common.Header{
			ChannelHeader: encode(&common.ChannelHeader{
				Type: int32(common.HeaderType_CONFIG), Version: 1, ChannelId: c.Name,
				TxId: hex.EncodeToString(txID[:]), Timestamp: timestamppb.Now(),
			}),
			SignatureHeader: encode(&common.SignatureHeader{Nonce: nonce}),
		},
		Data: encode(&common.ConfigEnvelope{Config: &common.Config{ChannelGroup: c.tree()}}),
	})})
	dataHash := sha256.Sum256(envelope)
	metadata := make([][]byte, len(common.BlockMetadataIndex_name))
	metadata[common.BlockMetadataIndex_SIGNATURES] = encode(&common.Metadata{
		Value: encode(&common.OrdererBlockMetadata{LastConfig: &common.LastConfig{}}),
	})
	return &common.Block{
		Header:   &common.BlockHeader{DataHash: dataHash[:]},
		Data:     &common.BlockData{Data: [][]byte{envelope}},
		Metadata: &common.BlockMetadata{Metadata: metadata},
	}, nil
}
