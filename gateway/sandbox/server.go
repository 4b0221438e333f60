package sandbox

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// patience is how long the server may keep one step waiting.
const patience = 2 * time.Minute

// Faults in keeping servers.
var (
	ErrNoServer = fault.Define(fault.Conflict, "sandbox.no_server",
		"this node has no sandbox server for the environment %q; a reviewer can register one", "本节点尚未登记“%s”的专库服务器，请联系主管部门")
	ErrServerInUse = fault.Define(fault.Conflict, "sandbox.server_in_use",
		"the server of the environment %q still holds sandboxes; delete them first", "“%s”的服务器上仍有专库，请先将其销毁")
)

// ServerReaders may see the servers.
var ServerReaders = []access.Role{access.Reviewer, access.Auditor, access.SysAdmin, access.SecAdmin}

// Address says where a server is.
type Address struct {
	Host     string `json:"host"`
	Port     int    `json:"port,omitempty" doc:"5432 by default"`
	Database string `json:"database,omitempty" doc:"Any that the account can connect to; postgres by default"`
	CA       string `json:"ca,omitempty" doc:"PEM certificates to verify it by; the system's by default"`
}

// Registration gives a server with an account that may create databases and roles.
type Registration struct {
	Address
	source.Credentials
}

// Server holds one environment's sandboxes.
type Server struct {
	Environment string `json:"environment" enum:"production,development"`
	Address
	SavedAt time.Time `json:"saved_at"`

	sealed []byte
}

const selectServers = "SELECT environment, settings, credentials, saved_at FROM sandbox_servers "

func scanServer(row store.Row) (server Server, err error) {
	var address []byte
	var saved int64
	if err := row.Scan(&server.Environment, &address, &server.sealed, &saved); err != nil {
		return Server{}, err
	}
	server.SavedAt = instant(saved)
	return server, json.Unmarshal(address, &server.Address)
}

func (s *Service) server(ctx context.Context, environment string) (Server, error) {
	server, err := scanServer(s.platform.DB.QueryRowContext(ctx, selectServers+"WHERE environment = $1", environment))
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNoServer.New(rules.Environments.Label(environment))
	}
	return server, err
}

// purpose ties sealed credentials to the stored address, so that no edit can send them elsewhere.
func purpose(address string) string { return "sandbox server " + address }

// catalogSchema is in every database.
const catalogSchema = "pg_catalog"

func (s *Service) dial(ctx context.Context, at Address, database, schema string, c source.Credentials) (*source.Session, error) {
	session, err := s.sources.ConnectTo(ctx, source.Settings{
		Name: "sandbox", Kind: source.PostgreSQL, Host: at.Host, Port: at.Port, Database: database, Schema: schema, TLS: source.TLSVerify, CA: at.CA,
	}, c)
	if err == nil {
		session.Patience = patience
	}
	return session, err
}

// connect signs in with the node's account, to the server's own database unless another is named.
func (s *Service) connect(ctx context.Context, environment, database, schema string) (*source.Session, error) {
	server, err := s.server(ctx, environment)
	if err != nil {
		return nil, err
	}
	plain, err := s.platform.Keys.Unseal(purpose(store.JSON(server.Address)), server.sealed)
	if err != nil {
		return nil, source.ErrCredentialsAgain.New()
	}
	user, password, _ := strings.Cut(string(plain), "\x00")
	return s.dial(ctx, server.Address, cmp.Or(database, server.Database), cmp.Or(schema, catalogSchema), source.Credentials{User: user, Password: password})
}

// exec runs statements with the node's account, each in its own transaction.
func (s *Service) exec(ctx context.Context, environment, database string, statements ...string) error {
	session, err := s.connect(ctx, environment, database, "")
	if err != nil {
		return err
	}
	defer session.Disconnect()
	return session.Exec(ctx, statements...)
}

func mayKeep(p access.Principal, environment string) error {
	// Whoever knows the account could read every sandbox, so this is not for an administrator.
	if err := p.Require(access.Reviewer); err != nil {
		return err
	} else if rules.Environments.Rank(environment) < 0 {
		return fault.ErrChoice.New(environment, strings.Join(rules.Environments.Values(), ", ")).At("environment")
	}
	return nil
}

// SetServer registers an environment's server, once it has been found fit. While there are
// sandboxes, only the address or account of the server that holds them can be changed.
func (s *Service) SetServer(ctx context.Context, p access.Principal, environment string, in Registration) (Server, error) {
	if err := mayKeep(p, environment); err != nil {
		return Server{}, err
	}
	in.Database = cmp.Or(strings.TrimSpace(in.Database), "postgres")
	session, err := s.dial(ctx, in.Address, in.Database, catalogSchema, in.Credentials)
	if err != nil {
		return Server{}, err
	}
	defer session.Disconnect()
	in.Host, in.Port = session.Settings.Host, session.Settings.Port
	held, err := store.All(ctx, s.platform.DB, store.Value[string], "SELECT name FROM sandboxes WHERE environment = $1 AND stage = $2", environment, Open)
	if err != nil {
		return Server{}, err
	}
	if err := s.vet(ctx, session, environment, in, held); err != nil {
		return Server{}, err
	}
	address := store.JSON(in.Address)
	_, err = s.platform.DB.ExecContext(ctx, `INSERT INTO sandbox_servers (environment, settings, credentials, saved_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (environment) DO UPDATE SET settings = $2, credentials = $3, saved_at = $4`,
		environment, address, s.platform.Keys.Seal(purpose(address), []byte(in.User+"\x00"+in.Password)), time.Now().UnixMilli())
	if err != nil {
		return Server{}, err
	}
	return s.server(ctx, environment)
}

// RemoveServer forgets a server that holds no sandbox. If it is lost, its sandboxes are forgotten
// too, with nothing deleted there.
func (s *Service) RemoveServer(ctx context.Context, p access.Principal, environment string, lost bool) error {
	if err := mayKeep(p, environment); err != nil {
		return err
	}
	var grants []string
	err := store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) (err error) {
		if grants, err = store.All(ctx, tx, store.Value[string], "DELETE FROM sandboxes WHERE environment = $1 RETURNING grant_id", environment); err != nil {
			return err
		} else if len(grants) > 0 && !lost {
			return ErrServerInUse.New(rules.Environments.Label(environment))
		}
		_, err = tx.ExecContext(ctx, "DELETE FROM sandbox_servers WHERE environment = $1", environment)
		return err
	})
	for _, grant := range grants {
		if err == nil {
			err = s.sharing.StopFeeding(ctx, grant)
		}
	}
	return err
}

// Servers pages the servers.
func (s *Service) Servers(ctx context.Context, p access.Principal, r page.Request) (page.Of[Server], error) {
	if err := p.Require(ServerReaders...); err != nil {
		return page.Of[Server]{}, err
	}
	return store.Page(ctx, s.platform.DB, r, scanServer, selectServers+"ORDER BY environment DESC")
}
