package health

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/activity"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Parts names what is tried.
var Parts = rules.Vocabulary{
	{Value: "database", Label: fault.Text{EN: "Database", ZH: "数据库"}},
	{Value: "ledger", Label: fault.Text{EN: "Ledger", ZH: "账本"}},
	{Value: "index", Label: fault.Text{EN: "Index", ZH: "索引"}},
	{Value: "lake", Label: fault.Text{EN: "Lake", ZH: "数据湖"}},
	{Value: "disk", Label: fault.Text{EN: "Disk", ZH: "磁盘"}},
	{Value: "broker", Label: fault.Text{EN: "Message queue", ZH: "消息队列"}},
	{Value: "log", Label: fault.Text{EN: "Activity log", ZH: "操作日志"}},
}

// New returns the checker of a gateway's parts.
func New(p *platform.Platform, queue *broker.Broker, log *activity.Service) *Checker {
	c := &Checker{Fresh: 2 * time.Second, Patience: 4 * time.Second, MinFree: 256 << 20, dir: p.Dir, log: p.Log}
	c.Add("database", func(ctx context.Context) error {
		_, err := store.Value[int](p.DB.QueryRowContext(ctx, "SELECT count(*) FROM monitor_thresholds"))
		return cmp.Or(err, p.Cluster.Check(ctx))
	})
	c.Add("ledger", func(ctx context.Context) error {
		_, err := p.Ledger.Witnessed(ctx)
		return err
	})
	c.Add("index", func(ctx context.Context) error {
		brief, cancel := context.WithTimeout(ctx, c.Patience/2)
		defer cancel()
		height, err := p.Ledger.Witnessed(brief)
		if err == nil && p.Ledger.Reach(ctx, height) != nil {
			return fmt.Errorf("it has %d of the ledger's %d blocks", p.Index.Head().Height, height)
		}
		return nil // a ledger out of reach is that part's fault alone
	})
	c.Add("lake", func(ctx context.Context) error { return tryLake(ctx, p.Lake.Store()) })
	c.Add("disk", func(context.Context) error {
		disk, err := c.Disk()
		if err == nil && disk.Size > 0 && disk.Free < c.MinFree {
			err = fmt.Errorf("%d MB are free, and %d are needed", disk.Free>>20, c.MinFree>>20)
		}
		return err
	})
	c.Add("broker", queue.Ping)
	c.Add("log", log.Ready)
	return c
}

// tryLake writes a file as a batch would, and deletes it.
func tryLake(ctx context.Context, files lake.Store) error {
	name := path.Join(lake.StagingFolder, "health", rand.Text())
	upload, err := files.Create(ctx, name)
	if err != nil {
		return err
	}
	defer upload.Abort()
	if _, err := io.WriteString(upload, "catalogchain\n"); err != nil {
		return err
	}
	return errors.Join(upload.Commit(), files.Remove(ctx, name))
}

// Disk is the space, in bytes, where the data folder lies. Both are 0 on a system that does not say.
type Disk struct {
	Free uint64 `json:"free"`
	Size uint64 `json:"size"`
}
