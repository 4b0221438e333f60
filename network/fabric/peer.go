package fabric

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"sync"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/channel"
)

// lookTimeout bounds a question to a part that may be down.
const lookTimeout = 5 * time.Second

// joinPeer gives the peer block 0, unless it has it.
func (s *session) joinPeer(ctx context.Context) error {
	joined := &peer.ChannelQueryResponse{}
	if err := s.query(ctx, joined, "", "cscc", "GetChannels"); err != nil || len(joined.Channels) > 0 {
		return err
	}
	_, err := s.call(ctx, "", "cscc", "JoinChain", s.node.invitation.Genesis)
	return err
}

func (s *session) height(ctx context.Context) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	info := &common.BlockchainInfo{}
	err := s.query(ctx, info, s.channel, "qscc", "GetChainInfo", []byte(s.channel))
	return info.Height, err
}

// heights asks the other members' peers how far they are. One that does not say has height 0, and
// the reason beside it.
func (s *session) heights(ctx context.Context, config channel.Config) ([]uint64, []error) {
	heights, errs := make([]uint64, len(config.Members)), make([]error, len(config.Members))
	var group sync.WaitGroup
	for i, member := range config.Members {
		if member.MSPID == s.node.ID {
			continue
		}
		group.Go(func() {
			conn, err := dial(member.Peer.String(), trusting([]byte(member.TLSRootCert)))
			if errs[i] = err; err != nil {
				return
			}
			other := session{node: s.node, conn: conn, admin: s.admin, channel: s.channel}
			defer other.close()
			heights[i], errs[i] = other.height(ctx)
		})
	}
	group.Wait()
	return heights, errs
}

// configBlock is the newest configuration block that the peer has, encoded.
func (s *session) configBlock(ctx context.Context) ([]byte, error) {
	return s.call(ctx, "", "cscc", "GetConfigBlock", []byte(s.channel))
}

func (s *session) config(ctx context.Context) (*channel.State, error) {
	block, err := s.configBlock(ctx)
	if err != nil {
		return nil, err
	}
	return readConfig(block)
}

// configsBack walks from a configuration back to that of block 0.
func (s *session) configsBack(ctx context.Context, state *channel.State) iter.Seq2[*channel.State, error] {
	return func(yield func(*channel.State, error) bool) {
		for yield(state, nil) && state.Sequence > 0 {
			block, err := s.configBefore(ctx, state.Block.GetHeader().GetNumber())
			if err == nil {
				state, err = channel.Read(block)
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

func (s *session) configBefore(ctx context.Context, number uint64) (*common.Block, error) {
	block, err := s.block(ctx, number-1)
	if err != nil {
		return nil, err
	}
	signatures, marks := &common.Metadata{}, &common.OrdererBlockMetadata{}
	if err := proto.Unmarshal(block.Metadata.Metadata[common.BlockMetadataIndex_SIGNATURES], signatures); err != nil {
		return nil, err
	}
	if err := proto.Unmarshal(signatures.Value, marks); err != nil {
		return nil, err
	}
	return s.block(ctx, min(marks.GetLastConfig().GetIndex(), number-1))
}

func (s *session) block(ctx context.Context, number uint64) (*common.Block, error) {
	block := &common.Block{}
	err := s.query(ctx, block, s.channel, "qscc", "GetBlockByNumber", []byte(s.channel), strconv.AppendUint(nil, number, 10))
	if err != nil {
		return nil, fmt.Errorf("block %d: %w", number, err)
	}
	return block, nil
}
