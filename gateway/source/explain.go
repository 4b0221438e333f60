package source

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strconv"
	"strings"

	wire "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// Faults in reaching and reading a source.
var (
	ErrUnreachable = fault.Define(fault.Invalid, "source.unreachable",
		"cannot reach %s: check the host, the port and that the server is running", "无法连接 %s：请检查主机、端口及数据库是否在运行")
	ErrTimeout = fault.Define(fault.Invalid, "source.timeout",
		"%s did not answer in time", "%s 未在限定时间内响应")
	ErrLocked = fault.Define(fault.Invalid, "source.locked",
		"gave up waiting for an open transaction or a lock on %s; end it there", "等待 %s 上未提交的事务或锁超时：请在数据库端结束该事务")
	ErrProtocol = fault.Define(fault.Invalid, "source.protocol",
		"%s broke off, or is not this kind of server", "%s 中断了连接，或不是所选类型的数据库")
	ErrNoTLS = fault.Define(fault.Invalid, "source.no_tls",
		"%s offers no TLS: turn it on there, or choose no encryption", "%s 未启用 TLS：请在数据库端启用，或选择不加密")
	ErrCertificate = fault.Define(fault.Invalid, "source.certificate",
		"the certificate of %s is not trusted: %s", "%s 的证书不受信任：%s")
	ErrSignIn = fault.Define(fault.Invalid, "source.sign_in",
		"%s refused the user or password, or does not admit this node", "%s 拒绝了用户名或密码，或不允许本节点登录")
	ErrNoDatabase = fault.Define(fault.Invalid, "source.no_database",
		"%s has no such database for this user", "%s 上没有该用户可用的这个数据库")
	ErrNoSchema = fault.Define(fault.Invalid, "source.no_schema",
		"the database has no schema %q", "数据库中没有模式 %q")
	ErrPrivilege = fault.Define(fault.Invalid, "source.privilege",
		"the user lacks a privilege on %s", "该用户在 %s 上权限不足")
	ErrServer = fault.Define(fault.Invalid, "source.server",
		"%s answered with error %s", "%s 返回错误 %s")
)

// serverFaults go by PostgreSQL's SQLSTATE or MySQL's error number.
var serverFaults = map[string]struct {
	*fault.Definition
	field string
}{
	"28000": {ErrSignIn, "password"}, "28P01": {ErrSignIn, "password"},
	"1045": {ErrSignIn, "password"}, "1130": {ErrSignIn, "password"}, "1698": {ErrSignIn, "password"},
	"3D000": {ErrNoDatabase, "database"}, "1044": {ErrNoDatabase, "database"}, "1049": {ErrNoDatabase, "database"},
	"42501": {ErrPrivilege, ""}, "1142": {ErrPrivilege, ""}, "1143": {ErrPrivilege, ""}, "1227": {ErrPrivilege, ""},
	"57014": {ErrTimeout, ""}, "55P03": {ErrLocked, ""}, "1205": {ErrLocked, ""},
}

// Explain turns a driver's error into a fault. The error itself is dropped, even as a cause for
// the log, because drivers and servers quote the user's name and the values of rows.
func (c *Conn) Explain(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fault.Error](err); ok {
		return e
	}
	if code := serverCode(err); code != "" {
		if known, ok := serverFaults[code]; ok {
			return known.New(c.address).At(known.field)
		}
		return ErrServer.New(c.address, code)
	}
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return ErrCertificate.New(c.address, e.Err.Error()).At("ca")
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case isNetwork && network.Op == "dial":
		return ErrUnreachable.New(c.address).At("host")
	case errors.Is(err, context.DeadlineExceeded), isNetwork && network.Timeout():
		return ErrTimeout.New(c.address)
	case errors.Is(err, mysql.ErrNoTLS), strings.Contains(err.Error(), "server refused TLS"): // pgx has no type for it
		return ErrNoTLS.New(c.address).At("tls")
	}
	return ErrProtocol.New(c.address)
}

func serverCode(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return strconv.Itoa(int(e.Number))
	}
	if e, ok := errors.AsType[*wire.MyError](err); ok {
		return strconv.Itoa(int(e.Code))
	}
	return ""
}
