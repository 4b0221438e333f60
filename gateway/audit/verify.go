package audit

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/hyperledger/fabric-protos-go-apiv2/common"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/notes"
	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Chain yields a chain's blocks from the first to the last, each time that it is ranged over.
type Chain = iter.Seq2[*common.Block, error]

// Subject is what [Verify] checks. A server may be using all of it.
type Subject struct {
	Chain     Chain
	Chaincode string

	// Dir is a node's data folder, Lake the lake in it, and Node its MSP id. An outside auditor has none of them.
	Dir  string
	Lake *lake.Lake
	Node string
	// StateDir holds the embedded node's state. Without it the state is read from Peer, if that is set.
	StateDir string
	Peer     Peer
	// Earlier returns the chain that this one was founded on, or nil if it is not at hand. founder says that this
	// node did the founding, and so ought to have it.
	Earlier func(founder bool) Chain
	// Holds, if set, reports whether the node's database agrees with one of its anchors.
	Holds func(context.Context, *ledgerpb.Anchor) (bool, error)
	// Notes, if set, are the node's.
	Notes *notes.Store

	// Evidence, if set, is held against the chain.
	Evidence *Evidence
	// Trust, if set, pins the first block, and with it everyone who may sign the rest.
	Trust *Trust
	// Checkpoint, if set, is from an earlier report, and the chain must still lead through it.
	Checkpoint string
	// Last, if set, is the same for the node's own last check.
	Last string
	// Keep, if set, is a folder of the auditor's. A run goes on from where the last one left it.
	Keep string
	// Progress, if set, is shown the report after each block, batch and part of a log.
	Progress func(*Report)
}

// verification is one run. It trusts block 0 alone, and builds a state and an index of its own to compare with.
type verification struct {
	Subject
	*Report
	scratch string
	state   *blocks.State
	index   *index.Index
	links   *links
	// kept is what earlier runs have replayed, and hash that of the last block so far.
	kept kept
	hash []byte
	// due holds what is to be compared when the replay reaches a height.
	due []comparison
	// writtenOff has the finding for each key that one writes off, and losses how many of each finding's are gone.
	writtenOff map[string]string
	losses     map[string]int
}

type comparison struct {
	name   fault.Text
	height uint64
	// start, if set, is slow work that run waits for. That of one height goes on side by side.
	start func() (string, error)
	run   func()
}

// Verify checks a chain, the links between its records, and what a node or its evidence holds, and changes none of
// them. Damage is in the report; an error means that the check itself could not be made.
func Verify(ctx context.Context, subject Subject) (report *Report, err error) {
	height, hash, err := parseCheckpoint(subject.Checkpoint)
	lastHeight, lastHash, lastErr := parseCheckpoint(subject.Last)
	if err := errors.Join(err, lastErr); err != nil {
		return nil, err
	} else if subject.Trust != nil && subject.Trust.Genesis == "" {
		return nil, ErrUnpinned.New()
	}
	v := &verification{Subject: subject, Report: newReport()}
	if v.scratch, err = os.MkdirTemp("", "catalogchain-verify-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(v.scratch)
	if err := v.resume(); err != nil {
		return nil, err
	}
	defer v.closeReplay()
	v.links = newLinks(v.index)

	// The stores are copied before the chain is read, so that the chain is never behind them.
	closeCopies, err := v.copyStores()
	if err != nil {
		return nil, err
	}
	defer closeCopies()
	v.expectTrust()
	v.expectCheckpoint(say("the checkpoint", "检查点"), height, hash)
	v.expectCheckpoint(say("the last check's checkpoint", "上次核验的检查点"), lastHeight, lastHash)
	whole, err := v.replay(ctx)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(v.keep(), v.checkPeer(ctx, whole), v.checkEarlier(ctx, whole), v.checkLake(ctx, whole), v.checkEvidence(ctx, whole), ctx.Err()); err != nil {
		return nil, err
	}
	v.noteLimits()
	v.Passed = v.Damaged == 0
	return v.Report, nil
}

func (v *verification) openReplay(dir string, tuning ...func(*pebble.Options)) (err error) {
	if v.state, err = blocks.OpenState(filepath.Join(dir, "state"), tuning...); err != nil {
		return err
	}
	if v.index, err = index.Open(filepath.Join(dir, "index"), slog.New(slog.DiscardHandler), tuning...); err != nil {
		return errors.Join(err, v.state.Close())
	}
	return nil
}

// throwAway suits a store that is written in one go and then deleted.
func throwAway(o *pebble.Options) {
	o.DisableWAL, o.MemTableSize = true, 64<<20
	o.L0CompactionThreshold, o.L0StopWritesThreshold = 16, 64
}

// closeReplay loses nothing: what is to be kept has been synced.
func (v *verification) closeReplay() { _, _ = v.state.Close(), v.index.Close() }

func (v *verification) progress() {
	if v.Progress != nil {
		v.Progress(v.Report)
	}
}

func (v *verification) noteLimits() {
	if v.Trust == nil {
		v.skipped(say("who made the first block, %s; pin it with a trust file", "首个区块（%s）由谁生成；可用信任文件锁定", v.Genesis))
	}
	if v.Subject.Checkpoint == "" && v.Last == "" && v.kept.Checkpoint == "" {
		v.skipped(say("whether those who hold the keys have rewritten the whole chain; give a checkpoint kept from an earlier report",
			"密钥持有者是否重写了整条链；如需核验，请提供以往报告中留存的检查点"))
	}
	if config := v.state.Head().Config; config != nil && config.Solo() {
		v.skipped(say("anyone's word but the operator's, who holds every key of the embedded ledger",
			"运营方之外的任何背书：内置账本的全部密钥均由运营方持有"))
	}
	v.skipped(say("the rest of the contract's rules, such as the order of review steps, which rest on the endorsers' signatures",
		"其余合约规则（如审核步骤的先后），这些以背书节点的签名为准"))
	if v.Dir == "" {
		v.skipped(say("any node's index, lake and database", "各节点的索引、数据湖和数据库"))
		return
	}
	v.skipped(say("accounts, jobs and off-chain notes in the database, uploads in staging, queues, and the search and serving caches",
		"数据库中的账号、作业和链下附注，暂存区的上传文件，消息队列，以及检索与接口缓存"))
}

// passing reports whether an error is trouble with the means of checking. Calling that damage would
// put a finding on the ledger that nobody can withdraw.
func passing(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	known, isFault := errors.AsType[*fault.Error](err)
	return network || isFault && known.Kind == fault.Unavailable || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE)
}
