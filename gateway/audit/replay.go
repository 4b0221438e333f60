package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/network/blocks"
)

// blocksAhead is how far one stage of a replay may be before the next. A block may hold megabytes.
const blocksAhead = 4

// ahead runs a sequence in a goroutine of its own, which has ended when the loop over the result has.
func ahead[T any](seq iter.Seq2[T, error]) iter.Seq2[T, error] {
	type result struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		results, stop := make(chan result, blocksAhead), make(chan struct{})
		go func() {
			defer close(results)
			for value, err := range seq {
				select {
				case results <- result{value, err}:
				case <-stop:
					return
				}
			}
		}()
		defer func() {
			close(stop)
			for range results { //nolint:revive // waits for the goroutine
			}
		}()
		for r := range results {
			if !yield(r.value, r.err) {
				return
			}
		}
	}
}

// step is a block that has passed Fabric's rules.
type step struct {
	header *common.BlockHeader
	hash   []byte
	// The rest is absent for a block that an earlier run replayed.
	transactions []blocks.Transaction
	items        []index.Item
	// before and after differ if the block changes the configuration.
	before, after *blocks.Config
	// seen, if set, is closed to let the state move on from this height.
	seen chan struct{}
}

// validate is the first stage of a replay. It alone writes to the state.
func (v *verification) validate(ctx context.Context) iter.Seq2[step, error] {
	return func(yield func(step, error) bool) {
		var height uint64
		var hash []byte
		for block, err := range ahead(v.Chain) {
			var s step
			if err == nil {
				s, err = v.validateBlock(block, height, hash)
			}
			if height, hash = height+1, s.hash; slices.ContainsFunc(v.due, func(c comparison) bool { return c.height == height }) {
				s.seen = make(chan struct{})
			}
			if !yield(s, err) || err != nil {
				return
			}
			if s.seen != nil {
				select {
				case <-s.seen:
				case <-ctx.Done():
					return
				}
			}
		}
	}
}

func (v *verification) validateBlock(block *common.Block, number uint64, previous []byte) (s step, err error) {
	s = step{header: block.GetHeader(), hash: blocks.HeaderHash(block.GetHeader())}
	if number < v.kept.height {
		return s, blocks.CheckLink(block, previous)
	}
	s.before = v.state.Head().Config
	if s.transactions, err = (blocks.Verifier{State: v.state}).Add(block); err != nil {
		return s, err
	}
	s.after = v.state.Head().Config
	s.items, err = index.Items(number, s.transactions, v.Chaincode)
	return s, err
}

// replay reports whether it reached the end of the chain.
func (v *verification) replay(ctx context.Context) (whole bool, err error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	for s, err := range ahead(v.validate(running)) {
		if err == nil && ctx.Err() == nil {
			err = v.add(s)
		}
		if err != nil || ctx.Err() != nil {
			stop() // before the loop waits for the first stage
			if passing(err) {
				return false, err
			}
			v.stopAt(err)
			return false, ctx.Err()
		}
	}
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	for _, due := range v.due {
		if due.height > v.Blocks {
			v.found(PartChain, say("blocks are missing: the chain ends before block %d, and %s shows that it had %d",
				"区块缺失：链在区块 %d 之前中断，而%s显示曾有 %d 个区块", v.Blocks, due.name, due.height))
		}
	}
	if v.Blocks == 0 {
		v.found(PartChain, say("the chain has no blocks", "链上没有区块"))
		return false, nil
	}
	v.Report.Checkpoint = checkpoint(v.Blocks, v.hash)
	v.checked(say("%d blocks and %d transactions: links, configuration changes, orderer signatures, endorsements, and validity worked out afresh",
		"%d 个区块、%d 笔交易：哈希链接、配置变更、排序节点签名、背书，并重新判定交易有效性", v.Blocks, v.Transactions))
	if !v.has(PartRecord) {
		v.checked(say("%d records: each was written by a node that owns it, and links to its earlier revision and to what it rests on",
			"%d 条记录：均由有权的节点写入，并与前一次修订及所依据的记录相连", v.Records))
	}
	return true, nil
}

var errDeparts = errors.New("the chain departs from the one that was replayed before")

func (v *verification) stopAt(err error) {
	if _, placed := errors.AsType[*blocks.Error](err); !placed {
		err = fmt.Errorf("block %d could not be read: %w", v.Blocks, err)
	}
	if !errors.Is(err, errDeparts) { // its checkpoint has said so
		v.found(PartChain, say("%[2]v", "区块 %d 未通过核验：%v", v.Blocks, err))
	}
	v.skipped(say("block %d and all after it, and whatever they record", "区块 %d 及其后的区块，以及其中记录的内容", v.Blocks))
}

// add is the second stage.
func (v *verification) add(s step) error {
	if v.Blocks >= v.kept.height {
		if err := v.checkRecords(s.transactions, s.items); err != nil {
			return err
		}
		if err := v.index.Extend(s.header, s.items); err != nil {
			return err
		}
		if s.before != s.after {
			v.Configurations = append(v.Configurations, describe(s.after))
		}
	}
	if v.Blocks == 0 {
		v.Genesis = fmt.Sprintf("%x", s.hash)
	}
	v.hash, v.Blocks, v.Transactions = s.hash, v.Blocks+1, v.Transactions+uint64(len(s.transactions))
	departs := v.Blocks == v.kept.height && !bytes.Equal(v.hash, v.state.Head().Hash)
	for _, due := range v.due {
		if due.height == v.Blocks && due.start != nil {
			go func() { _, _ = due.start() }() // run has the result
		}
	}
	for _, due := range v.due {
		if due.height == v.Blocks {
			due.run()
		}
	}
	if departs {
		return errDeparts
	}
	if v.progress(); s.seen != nil {
		close(s.seen)
	}
	return nil
}
