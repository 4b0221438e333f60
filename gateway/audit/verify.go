package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Chain yields a chain's blocks from the first to the last, each time that it is ranged over.
type Chain = iter.Seq2[*common.Block, error]

// Subject is what [Verify] checks. A server may be using all of it.
type Subject struct {
	// Dir is the data folder, Lake the lake in it, and Node the MSP id of the node that they belong to.
	Dir  string
	Lake *lake.Lake
	Node string

	Chain     Chain
	Chaincode string
	// StateDir holds the embedded node's state, if that is to be checked.
	StateDir string
	// Earlier returns the chain that this one was founded on, or nil if it is not at hand. founder says that this
	// node did the founding, and so ought to have it.
	Earlier func(founder bool) Chain
	// Checkpoint, if set, is from an earlier report, and the chain must still lead through it.
	Checkpoint string
	// Progress, if set, is shown the report after each block and each batch.
	Progress func(*Report)
}

// verification is one run. It trusts block 0 alone, and builds a state and an index of its own to compare with.
type verification struct {
	Subject
	*Report
	scratch string
	state   *blocks.State
	index   *index.Index
	// due holds what is to be compared when the replay reaches a height.
	due []comparison
}

type comparison struct {
	name   fault.Text
	height uint64
	run    func()
}

// Verify checks a node's chain, the links between its records, its index and its lake, and changes none of them.
// Damage is in the report; an error means that the check itself could not be made.
func Verify(ctx context.Context, subject Subject) (report *Report, err error) {
	height, hash, err := parseCheckpoint(subject.Checkpoint)
	if err != nil {
		return nil, err
	}
	v := &verification{Subject: subject, Report: newReport()}
	if v.scratch, err = os.MkdirTemp("", "catalogchain-verify-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(v.scratch)
	if v.state, err = blocks.OpenState(filepath.Join(v.scratch, "state")); err != nil {
		return nil, err
	}
	defer v.state.Close()
	if v.index, err = index.Open(filepath.Join(v.scratch, "index"), slog.New(slog.DiscardHandler)); err != nil {
		return nil, err
	}
	defer v.index.Close()

	// The stores are copied before the chain is read, so that the chain is never behind them.
	closeCopies, err := v.copyStores()
	if err != nil {
		return nil, err
	}
	defer closeCopies()
	v.expectCheckpoint(height, hash)
	whole, err := v.replay(ctx)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(v.checkEarlier(ctx, whole), v.checkLake(ctx, whole), ctx.Err()); err != nil {
		return nil, err
	}
	v.noteLimits()
	v.Passed = v.Damaged == 0
	return v.Report, nil
}

// replay reports whether it reached the end of the chain.
func (v *verification) replay(ctx context.Context) (whole bool, err error) {
	for block, err := range v.Chain {
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		if err == nil {
			err = v.add(block)
		}
		if err != nil {
			if _, placed := errors.AsType[*blocks.Error](err); !placed {
				err = fmt.Errorf("block %d could not be read: %w", v.Blocks, err)
			}
			v.found(PartChain, say("%[2]v", "区块 %d 未通过核验：%v", v.Blocks, err))
			v.skipped(say("block %d and all after it, and whatever they record", "区块 %d 及其后的区块，以及其中记录的内容", v.Blocks))
			return false, nil
		}
		for _, due := range v.due {
			if due.height == v.Blocks {
				due.run()
			}
		}
		v.progress()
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
	v.Report.Checkpoint = checkpoint(v.Blocks, v.state.Head().Hash)
	v.checked(say("%d blocks and %d transactions: links, orderer signatures, endorsements, and validity worked out afresh",
		"%d 个区块、%d 笔交易：哈希链接、排序节点签名、背书，并重新判定交易有效性", v.Blocks, v.Transactions))
	v.checked(say("%d records: each revision and version links to the one before",
		"%d 条记录：每次修订、每个版本均与前一个哈希相连", v.Records))
	return true, nil
}

func (v *verification) add(block *common.Block) error {
	transactions, err := blocks.Verifier{State: v.state}.Add(block)
	if err != nil {
		return err
	}
	if err := v.checkRecords(block.Header.Number, transactions); err != nil {
		return err
	}
	if _, err := v.index.Apply(block, v.Chaincode); err != nil {
		return err
	}
	v.Blocks, v.Transactions = v.Blocks+1, v.Transactions+uint64(len(transactions))
	return nil
}

func (v *verification) progress() {
	if v.Progress != nil {
		v.Progress(v.Report)
	}
}

func (v *verification) expectCheckpoint(height uint64, hash []byte) {
	if height == 0 {
		v.skipped(say("whether those who hold the keys have rewritten the whole chain; give a checkpoint kept from an earlier report",
			"密钥持有者是否重写了整条链；如需核验，请提供以往报告中留存的检查点"))
		return
	}
	v.due = append(v.due, comparison{say("the checkpoint", "检查点"), height, func() {
		if now := v.state.Head().Hash; !bytes.Equal(now, hash) {
			v.found(PartChain, say("the chain was rewritten at or before block %d: its hash is %x, and the checkpoint has %x",
				"链在区块 %d 或之前被重写：现哈希为 %x，检查点为 %x", height-1, now, hash))
			return
		}
		v.checked(say("the chain still leads through the checkpoint at height %d", "链仍经过高度为 %d 的检查点", height))
	}})
}

func (v *verification) noteLimits() {
	v.skipped(say("the contract's rules, which endorsers applied and this does not run again, and administrators' signatures on configuration changes",
		"合约规则（由背书节点执行，此处不重放），以及配置变更上的管理员签名"))
	v.skipped(say("the database (accounts, jobs and off-chain notes), uploads in staging, and the search cache",
		"数据库（账号、作业、链下附注）、暂存区的上传文件和检索缓存"))
}

// PeerChain reads the chain from a running peer of either host, as far as it goes when the reading starts.
func PeerChain(ctx context.Context, conn *ledger.Conn) Chain {
	return func(yield func(*common.Block, error) bool) {
		height, err := conn.Height(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		for block, err := range conn.Blocks(ctx, 0) {
			if !yield(block, err) || err != nil || block.GetHeader().GetNumber()+1 >= height {
				return
			}
		}
	}
}
