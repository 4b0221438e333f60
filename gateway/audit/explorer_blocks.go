package audit

import (
	"context"
	"encoding/hex"
	"slices"
	"strconv"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/proto/fault"
)

var transactionNoun = fault.Text{EN: "transaction", ZH: "交易"}

// LedgerBlock is a block's header, with what it holds in figures.
type LedgerBlock struct {
	Number       uint64    `json:"number"`
	Time         time.Time `json:"time" doc:"Of its first transaction, as the sender stated it"`
	Hash         string    `json:"hash"`
	PreviousHash string    `json:"previous_hash"`
	DataHash     string    `json:"data_hash"`
	Bytes        int64     `json:"bytes"`
	Transactions int       `json:"transactions"`
	Invalid      int       `json:"invalid" doc:"The transactions that had no effect"`
	Config       bool      `json:"config" doc:"Whether it configures the channel"`
}

// LedgerTransaction is one transaction of a block.
type LedgerTransaction struct {
	ID     string      `json:"id"`
	Block  uint64      `json:"block"`
	Index  int         `json:"index" doc:"Its place in the block, from 0"`
	Time   time.Time   `json:"time"`
	Node   string      `json:"node" doc:"The organization that sent it"`
	Valid  bool        `json:"valid"`
	Code   string      `json:"code" doc:"Fabric's validation code"`
	Reason *fault.Text `json:"reason,omitempty" doc:"That code in words, if it is invalid"`
	Config bool        `json:"config" doc:"Whether it configures the channel"`
	Writes bool        `json:"writes" doc:"Whether it wrote records, and so can be fetched by its id"`
}

// BlockContents is a block with a page of its transactions.
type BlockContents struct {
	Block        LedgerBlock                `json:"block"`
	Latest       bool                       `json:"latest" doc:"Whether no block follows it yet"`
	Transactions page.Of[LedgerTransaction] `json:"transactions"`
}

// TransactionContents is a transaction with a page of the records that it wrote.
type TransactionContents struct {
	Transaction LedgerTransaction     `json:"transaction"`
	Endorsers   []string              `json:"endorsers" doc:"The organizations that signed it"`
	Records     page.Of[LedgerRecord] `json:"records" doc:"Those that the caller may see"`
}

// Blocks pages the chain, the latest block first. Each is fetched whole from a peer.
func (s *Service) Blocks(ctx context.Context, who access.Principal, r page.Request) (page.Of[LedgerBlock], error) {
	if err := who.Require(Overseers...); err != nil {
		return page.Of[LedgerBlock]{}, err
	}
	r = r.Clamp()
	found := page.Of[LedgerBlock]{Total: int(s.platform.Index.Head().Height), Items: []LedgerBlock{}}
	end := found.Total - r.Offset
	if end <= 0 {
		return found, nil
	}
	err := s.eachBlock(ctx, uint64(max(end-r.Limit, 0)), uint64(end-1), func(b *common.Block, all []blocks.Transaction) {
		found.Items = append(found.Items, blockOf(b, all))
	})
	slices.Reverse(found.Items)
	return found, err
}

// Block returns a block by its number.
func (s *Service) Block(ctx context.Context, who access.Principal, number string, r page.Request) (found BlockContents, err error) {
	if err := who.Require(Overseers...); err != nil {
		return found, err
	}
	n, ok := s.blockNumber(number)
	if !ok {
		return found, fault.ErrNotFound.New(blockNoun, number)
	}
	err = s.eachBlock(ctx, n, n, func(b *common.Block, all []blocks.Transaction) {
		transactions := page.Gather[LedgerTransaction](r)
		for _, tx := range all {
			transactions.Add(s.transactionOf(n, tx))
		}
		found = BlockContents{blockOf(b, all), n+1 == s.platform.Index.Head().Height, transactions.Of}
	})
	return found, err
}

// Transaction returns one that wrote records. For an agency it exists only if the agency may see one of them.
func (s *Service) Transaction(ctx context.Context, who access.Principal, id string, r page.Request) (found TransactionContents, err error) {
	absent := fault.ErrNotFound.New(transactionNoun, id)
	n, known, err := s.platform.Index.BlockOf(id)
	if err != nil {
		return found, err
	} else if !known {
		return found, absent
	}
	var tx blocks.Transaction
	var raw []byte
	if err := s.eachBlock(ctx, n, n, func(b *common.Block, all []blocks.Transaction) {
		// An id can come again in a block, as an invalid transaction.
		if i := slices.IndexFunc(all, func(t blocks.Transaction) bool { return t.ID == id && t.Code == peer.TxValidationCode_VALID }); i >= 0 {
			tx, raw = all[i], b.Data.Data[i]
		}
	}); err != nil {
		return found, err
	} else if raw == nil {
		return found, absent
	}
	items, err := index.Items(n, []blocks.Transaction{tx}, s.platform.Ledger.Conn().Chaincode)
	if err != nil {
		return found, err
	}
	records, err := s.records(ctx, who, items, r)
	if err != nil {
		return found, err
	} else if records.Total == 0 && !who.Is(Overseers...) {
		return found, absent
	}
	endorsers, err := endorsersOf(raw)
	return TransactionContents{s.transactionOf(n, tx), endorsers, records}, err
}

// blockNumber reads the number of a block that this node has applied.
func (s *Service) blockNumber(text string) (uint64, bool) {
	n, err := strconv.ParseUint(text, 10, 64)
	return n, err == nil && n < s.platform.Index.Head().Height
}

// eachBlock fetches the blocks from first to last.
func (s *Service) eachBlock(ctx context.Context, first, last uint64, visit func(*common.Block, []blocks.Transaction)) error {
	ctx, cancel := context.WithTimeout(ctx, ledgerTimeout)
	defer cancel()
	for block, err := range s.platform.Ledger.Conn().Blocks(ctx, first) {
		if err != nil {
			return ledger.ErrUnreachable.New().Because(err)
		}
		transactions, err := blocks.Transactions(block)
		if err != nil {
			return err
		}
		if visit(block, transactions); block.GetHeader().GetNumber() >= last {
			break
		}
	}
	return nil
}

func blockOf(b *common.Block, all []blocks.Transaction) LedgerBlock {
	block := LedgerBlock{
		Number: b.Header.Number, Hash: hex.EncodeToString(blocks.HeaderHash(b.Header)),
		PreviousHash: hex.EncodeToString(b.Header.PreviousHash), DataHash: hex.EncodeToString(b.Header.DataHash), Transactions: len(all),
	}
	for i, tx := range all {
		if i == 0 {
			block.Time, block.Config = tx.Time, tx.Config
		}
		if block.Bytes += int64(len(b.Data.Data[i])); tx.Code != peer.TxValidationCode_VALID {
			block.Invalid++
		}
	}
	return block
}

func (s *Service) transactionOf(block uint64, tx blocks.Transaction) LedgerTransaction {
	return LedgerTransaction{
		ID: tx.ID, Block: block, Index: tx.Index, Time: tx.Time, Node: tx.CreatorMSP,
		Valid: tx.Code == peer.TxValidationCode_VALID, Code: tx.Code.String(), Reason: invalidity(tx.Code), Config: tx.Config,
		Writes: slices.ContainsFunc(tx.Writes, func(w blocks.Write) bool { return w.Namespace == s.platform.Ledger.Conn().Chaincode }),
	}
}

// endorsersOf takes the peer's word that the signatures hold. Verify checks them.
func endorsersOf(transaction []byte) ([]string, error) {
	envelope, err := blocks.ParseEnvelope(transaction)
	if err != nil {
		return nil, err
	}
	names := []string{}
	for _, endorsement := range envelope.Action.Endorsements {
		var identity msp.SerializedIdentity
		if err := proto.Unmarshal(endorsement.Endorser, &identity); err != nil {
			return nil, err
		}
		names = append(names, identity.Mspid)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
