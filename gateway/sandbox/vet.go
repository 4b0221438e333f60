package sandbox

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Why a server cannot hold sandboxes.
var (
	ErrVersion = fault.Define(fault.Invalid, "sandbox.version",
		"sandboxes need PostgreSQL 15 or later", "专库需要 PostgreSQL 15 或更高版本")
	ErrAccount = fault.Define(fault.Invalid, "sandbox.account",
		"the account needs CREATEDB and CREATEROLE", "该账号需要具有 CREATEDB 和 CREATEROLE 权限")
	ErrTrusting = fault.Define(fault.Invalid, "sandbox.trusting",
		"the server admits a wrong password, and a role would not expire there; ask for scram-sha-256 in pg_hba.conf",
		"该服务器不校验密码，专库账号到期后仍可登录；请在 pg_hba.conf 中使用 scram-sha-256")
	ErrPublic = fault.Define(fault.Invalid, "sandbox.public_database",
		"any role can connect to other databases of this server; run there: REVOKE CONNECT ON DATABASE %s FROM PUBLIC",
		"该服务器上有任何账号都能连接的数据库；请在其上执行：REVOKE CONNECT ON DATABASE %s FROM PUBLIC")
	ErrShared = fault.Define(fault.Invalid, "sandbox.shared_server",
		"this server is for the environment %q, and production and development are kept apart (DB31/T 1240, 9.4)",
		"该服务器已用于“%s”，生产环境与开发环境应分离（DB31/T 1240 第 9.4 条）")
)

// marker is a role that says which environment a server is for, under whatever name it is reached.
func marker(environment string) string { return "catalogchain_" + environment }

// vet refuses a server on which sandboxes would not be apart or would not expire, or that lacks
// those held. It marks one that is fit.
func (s *Service) vet(ctx context.Context, session *source.Session, environment string, in Registration, held []string) error {
	rows, err := session.Rows(ctx, `SELECT current_setting('server_version_num')::int >= 150000, rolsuper OR rolcreatedb AND rolcreaterole,
		(SELECT string_agg(quote_ident(datname), ', ' ORDER BY datname) FROM pg_database WHERE datallowconn AND has_database_privilege('public', oid, 'CONNECT'))
		FROM pg_roles WHERE rolname = current_user`)
	if err != nil {
		return err
	}
	roles, err := rolesOn(ctx, session)
	if err != nil {
		return err
	}
	has := func(role string) bool { return roles[role] != nil }
	var problems fault.List
	if len(rows) == 0 || rows[0][0] != "t" {
		return ErrVersion.New().At("host")
	} else if rows[0][1] != "t" {
		problems.Add(ErrAccount.New().At("user"))
	}
	if open := rows[0][2]; open != "" {
		problems.Add(ErrPublic.New(open).At("host"))
	}
	for _, other := range rules.Environments {
		if other.Value != environment && has(marker(other.Value)) {
			problems.Add(ErrShared.New(other.Label).At("host"))
		}
	}
	if slices.ContainsFunc(held, func(name string) bool { return !has(name) }) {
		problems.Add(ErrServerInUse.New(rules.Environments.Label(environment)).At("host"))
	}
	if trusted, err := s.dial(ctx, in.Address, in.Database, catalogSchema, source.Credentials{User: in.User, Password: rand.Text()}); err == nil {
		trusted.Disconnect()
		problems.Add(ErrTrusting.New().At("host"))
	}
	if err := problems.Err(); err != nil || has(marker(environment)) {
		return err
	}
	return session.Exec(ctx, "CREATE ROLE "+marker(environment))
}
