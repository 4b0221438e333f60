package rules

import (
	"bytes"
	"crypto/sha256"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in founding a chain on an earlier one.
var (
	ErrMigrating = fault.Define(fault.Unavailable, "migration.open",
		"the chain is importing an earlier one; writes wait for the seal", "本链正在导入原链数据，封存后方可写入")
	ErrNotEmpty = fault.Define(fault.Conflict, "migration.not_empty",
		"only an empty chain can be founded on an earlier one", "只有空链可以导入原链数据")
	ErrChunk = fault.Define(fault.Conflict, "migration.chunk",
		"this is not the next chunk of the export that the founding record pins", "该数据块不是创始记录所锁定导出的下一块")
	ErrSeal = fault.Define(fault.Conflict, "migration.seal",
		"there is no fully imported export to seal", "没有已完整导入、可供封存的导出")
)

func (t *transaction) putMigration(action string, migration *ledgerpb.Migration) *stored {
	return t.put(ledgerpb.MigrationKey, action, &ledgerpb.Record{Body: &ledgerpb.Record_Migration{Migration: migration}})
}

// found pins the frozen chain's head and the export. It takes only those from its command.
func (t *transaction) found(c *ledgerpb.Migration) (*stored, error) {
	if t.get(ledgerpb.MigrationKey) != nil || t.get(ledgerpb.NetworkKey) != nil {
		return nil, ErrNotEmpty.New()
	}
	var check checker
	check.need("height", c.Height > 0)
	check.need("head", len(c.Head) == sha256.Size)
	check.need("export", len(c.Export) == sha256.Size)
	if err := check.err(); err != nil {
		return nil, err
	}
	return t.putMigration("found", &ledgerpb.Migration{Height: c.Height, Head: c.Head, Export: c.Export, Next: c.Export}), nil
}

// importChunk stores the next chunk's records as they were, each marked with its origin.
func (t *transaction) importChunk(encoded []byte) (*stored, error) {
	migration := proto.CloneOf(t.get(ledgerpb.MigrationKey).GetMigration())
	var chunk ledgerpb.Chunk
	if sum := sha256.Sum256(encoded); !bytes.Equal(sum[:], migration.GetNext()) || proto.Unmarshal(encoded, &chunk) != nil {
		return nil, ErrChunk.New()
	}
	for _, exported := range chunk.Records {
		record, err := ledgerpb.Decode(exported.Value)
		if err != nil || exported.Origin == nil || exported.Key == ledgerpb.MigrationKey {
			return nil, ErrChunk.New().At(clip(exported.Key))
		}
		exported.Origin.Digest = record.Digest(exported.Value)
		record.Origin = exported.Origin
		key := exported.Key
		if exported.Superseded {
			key = ledgerpb.PastKey(key, record.Revision)
		}
		t.stage(key, record)
	}
	migration.Next = chunk.Next
	migration.Chunks++
	migration.Records += uint64(len(chunk.Records))
	return t.putMigration("import", migration), nil
}

func (t *transaction) seal() (*stored, error) {
	migration := proto.CloneOf(t.get(ledgerpb.MigrationKey).GetMigration())
	if migration == nil || migration.Sealed || len(migration.Next) > 0 {
		return nil, ErrSeal.New()
	}
	migration.Sealed = true
	return t.putMigration("seal", migration), nil
}
