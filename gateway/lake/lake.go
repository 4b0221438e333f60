// Package lake keeps collected rows as immutable Parquet files with a manifest for each batch.
//
// A batch is opened by its ledger record, and no byte is used before it has been checked against
// that record: the record holds the manifest's digest, and the manifest those of each file, chunk
// by chunk. Everything streams. docs/lake.md describes the stored format.
package lake

import (
	"context"
	"fmt"
	"io/fs"
	"path"

	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The lake's faults. Files are named by their path within the lake.
var (
	ErrDamaged = fault.Define(fault.Conflict, "lake.damaged",
		"the lake file %s is damaged: %s", "数据湖文件 %s 已损坏：%s")
	ErrNewer = fault.Define(fault.Conflict, "lake.newer",
		"the lake file %s was written by a newer version of catalogchain", "数据湖文件 %s 由更新版本的 catalogchain 写入")
	ErrRowTooLarge = fault.Define(fault.TooLarge, "lake.row_too_large",
		"a row may hold at most %d MB", "单行数据不能超过 %d MB")
)

// Lake is one node's data. It is safe for concurrent use.
type Lake struct {
	store   Store
	ring    *keys.Ring
	scratch string
	limits  limits
	common  bool
}

// Common is the same lake, but gives accepted rows with each typed value in its standard spelling,
// or null if it is blank.
func (l *Lake) Common() *Lake {
	common := *l
	common.common = true
	return &common
}

// limits bound the memory that any job needs. None of them is part of the stored format.
type limits struct {
	blockRows, blockBytes int // rows handled in one step
	groupRows, groupBytes int // a Parquet row group, which is built and read in memory
	fileGroups            int // row groups in one file, whose footer is held in memory
	keysInMemory          int
}

var defaultLimits = limits{
	blockRows: 2048, blockBytes: 2 << 20,
	groupRows: 128 << 10, groupBytes: 24 << 20,
	fileGroups: 32, keysInMemory: 400_000,
}

// New returns the lake in a store. Work too large for memory spills into the folder scratch.
func New(store Store, ring *keys.Ring, scratch string) *Lake {
	return &Lake{store: store, ring: ring, scratch: scratch, limits: defaultLimits}
}

// Remove deletes whatever was written for a batch. It is for one that the ledger does not hold.
func (l *Lake) Remove(ctx context.Context, id string) error {
	dir, err := within("batches", id)
	if err != nil {
		return err
	}
	return l.store.Remove(ctx, dir)
}

// within refuses a name that would leave its folder. Ids come from the ledger, which others write.
func within(folder, name string) (string, error) {
	if name == "." || !fs.ValidPath(name) {
		return "", fmt.Errorf("%q cannot name anything in the lake", name)
	}
	return path.Join(folder, name), nil
}

// damaged says what is wrong with a file. The messages are formats over the same arguments.
func damaged(file, english, chinese string, args ...any) *fault.Error {
	return ErrDamaged.New(file, fault.Text{EN: fmt.Sprintf(english, args...), ZH: fmt.Sprintf(chinese, args...)})
}
