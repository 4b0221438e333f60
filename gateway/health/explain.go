package health

import (
	"errors"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Outages that any request may meet.
var (
	ErrDiskFull = fault.Define(fault.Unavailable, "disk.full",
		"the node's disk is full; once its operator has made room, repeat the request with the same idempotency key",
		"节点磁盘已满；请在运维人员清理空间后，使用相同的幂等键重试")
	ErrDatabase = fault.Define(fault.Unavailable, "database.unreachable",
		"the node's database is out of reach; repeat the request with the same idempotency key", "节点数据库暂时无法访问；请使用相同的幂等键重试")
)

// Explain is fault.From, except that it names an outage instead of calling it an internal error, or a gateway that is behind.
func Explain(err error) *fault.Error {
	e := fault.From(err)
	if !fault.ErrInternal.Is(e) && !cluster.ErrBehind.Is(e) {
		return e
	}
	if local, ok := errors.AsType[*sqlite.Error](err); errors.Is(err, syscall.ENOSPC) || ok && local.Code() == sqlite3.SQLITE_FULL {
		return ErrDiskFull.New().Because(err)
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return ErrDatabase.New().Because(err)
	}
	return e
}

// DiskFull reports whether the data folder's disk has too little room for even a small job.
func (c *Checker) DiskFull() bool {
	const least = 32 << 20
	disk, err := c.Disk()
	return err == nil && disk.Size > 0 && disk.Free < least
}
