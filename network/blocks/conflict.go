package blocks

import (
	"slices"

	"github.com/hyperledger/fabric-protos-go-apiv2/ledger/rwset/kvrwset"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/protobuf/proto"
)

// Read is the line of a read set that records having seen entry, which is nil for a key that did not exist.
func Read(key string, entry *Entry) *kvrwset.KVRead {
	read := &kvrwset.KVRead{Key: key}
	if entry != nil {
		read.Version = &kvrwset.Version{BlockNum: entry.Version.Block, TxNum: uint64(entry.Version.Index)}
	}
	return read
}

func sameRead(a, b *kvrwset.KVRead) bool {
	return a.Key == b.Key && (a.Version == nil) == (b.Version == nil) &&
		a.Version.GetBlockNum() == b.Version.GetBlockNum() && a.Version.GetTxNum() == b.Version.GetTxNum()
}

// space is the namespace under which the state keeps a set's keys. No chaincode's name holds a dollar sign.
func (s keySet) space() string {
	if s.collection == "" {
		return s.namespace
	}
	return s.namespace + "$" + s.collection
}

// checkReads is Fabric's multi-version concurrency control: what a transaction read, by key or by range, must not
// have changed since, in an earlier block or earlier in this one.
func (u *Update) checkReads(set keySet) (peer.TxValidationCode, error) {
	for _, read := range set.Reads {
		if u.written[[2]string{set.space(), read.Key}] {
			return peer.TxValidationCode_MVCC_READ_CONFLICT, nil
		}
		entry, err := View{u.state.db}.Get(set.space(), read.Key)
		if err != nil || !sameRead(read, Read(read.Key, entry)) {
			return peer.TxValidationCode_MVCC_READ_CONFLICT, err
		}
	}
	for _, query := range set.RangeQueriesInfo {
		if same, err := u.sameRange(set.space(), query); !same {
			return peer.TxValidationCode_PHANTOM_READ_CONFLICT, err
		}
	}
	return peer.TxValidationCode_VALID, nil
}

func (u *Update) sameRange(namespace string, query *kvrwset.RangeQueryInfo) (bool, error) {
	end := query.EndKey
	if !query.ItrExhausted && end != "" {
		end += "\x00" // the chaincode stopped early, and the end is the last key it was given
	}
	var reads []*kvrwset.KVRead
	for entry, err := range u.pending().Range(namespace, query.StartKey, end) {
		if err != nil {
			return false, err
		}
		reads = append(reads, Read(entry.Key, entry))
	}
	summary := query.GetReadsMerkleHashes()
	if summary == nil {
		return slices.EqualFunc(reads, query.GetRawReads().GetKvReads(), sameRead), nil
	}
	fresh, err := summarize(reads, summary.MaxDegree)
	return err == nil && proto.Equal(fresh, summary), err
}

// summarize condenses a long range as Fabric's peers do: reads are hashed in runs of degree+1, and so are those
// hashes, level by level, until no more than degree are left. A run of one hash moves up unchanged.
func summarize(reads []*kvrwset.KVRead, degree uint32) (*kvrwset.QueryReadsMerkleSummary, error) {
	summary := &kvrwset.QueryReadsMerkleSummary{MaxDegree: degree, MaxLevel: 1}
	run := int(max(degree, 2)) + 1
	for leaf := range slices.Chunk(reads, run) {
		raw, err := proto.Marshal(&kvrwset.QueryReads{KvReads: leaf})
		if err != nil {
			return nil, err
		}
		summary.MaxLevelHashes = append(summary.MaxLevelHashes, digest(raw))
	}
	for len(summary.MaxLevelHashes) >= run {
		var above [][]byte
		for hashes := range slices.Chunk(summary.MaxLevelHashes, run) {
			if len(hashes) > 1 {
				hashes = [][]byte{digest(hashes...)}
			}
			above = append(above, hashes[0])
		}
		summary.MaxLevelHashes = above
		summary.MaxLevel++
	}
	return summary, nil
}
