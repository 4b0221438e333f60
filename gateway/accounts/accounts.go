// Package accounts keeps the people who may use a node, and how they prove who they are.
//
// No account is ever given a password: its holder chooses one through a one-time link. Names stay
// here, off chain; the ledger knows an account only by its opaque id.
package accounts

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Agencies is what accounts need to know of agencies.
type Agencies interface {
	// Active returns the id of this node's agency that has the given id or name. It returns a
	// fault if there is none, or if it is disabled or merged. It runs on every request.
	Active(ctx context.Context, idOrName string) (id string, err error)
}

// Service holds the use cases for accounts.
type Service struct {
	// PublicURL starts every link, as in "https://catalog.example:8443". Set it before serving.
	PublicURL string

	db       *sql.DB
	agencies Agencies
	known    knownCredentials
	hasher   *hasher
	now      func() time.Time
}

// New returns the accounts kept in db.
func New(db *sql.DB, agencies Agencies) *Service {
	return &Service{db: db, agencies: agencies, hasher: newHasher(), now: time.Now}
}

// State says whether an account can be used.
type State string

// The states of an account.
const (
	Invited  State = "invited" // it has no password until its link is used
	Active   State = "active"
	Locked   State = "locked" // by failed sign-ins; its tokens and sessions still work
	Disabled State = "disabled"
)

// Account is one person in one role.
type Account struct {
	ID        string      `json:"id" doc:"The opaque id that the ledger records"`
	Username  string      `json:"username"`
	Name      string      `json:"name"`
	Role      access.Role `json:"role"`
	Agency    string      `json:"agency,omitempty" doc:"The agency's id; absent for the node's own roles"`
	State     State       `json:"state" enum:"invited,active,locked,disabled"`
	CreatedAt time.Time   `json:"created_at"`

	password string // the hash
}

// Principal returns the account as a caller of use cases.
func (a Account) Principal() access.Principal {
	return access.Principal{Account: a.ID, Name: a.Name, Role: a.Role, Agency: a.Agency}
}

// overseers may see every account and its history.
var overseers = []access.Role{access.SysAdmin, access.SecAdmin, access.Auditor}

const selectAccounts = `
	SELECT id, username, name, role, agency, disabled, password, created_at, coalesce(attempts, 0), coalesce(expires_at, 0)
	FROM accounts LEFT JOIN sign_in_attempts ON subject = 'user:' || username `

func (s *Service) scan(row store.Row) (Account, error) {
	var (
		a                             Account
		disabled                      bool
		created, attempts, countUntil int64
	)
	err := row.Scan(&a.ID, &a.Username, &a.Name, &a.Role, &a.Agency, &disabled, &a.password, &created, &attempts, &countUntil)
	a.CreatedAt = instant(created)
	switch {
	case disabled:
		a.State = Disabled
	case a.password == "":
		a.State = Invited
	case attempts >= MaxFailures && countUntil > s.now().UnixMilli():
		a.State = Locked
	default:
		a.State = Active
	}
	return a, err
}

// find reads an account by id or username. Ids have capital letters, which usernames never do.
func (s *Service) find(ctx context.Context, q store.Querier, who string) (Account, error) {
	account, err := s.scan(q.QueryRowContext(ctx, selectAccounts+"WHERE id = $1 OR username = $2 ORDER BY id <> $1", who, foldUsername(who)))
	if errors.Is(err, sql.ErrNoRows) {
		return Account{}, fault.ErrNotFound.New(fault.Text{EN: "account", ZH: "账号"}, who)
	}
	return account, err
}

// Get returns an account, by id or username, to its holder or to an overseer.
func (s *Service) Get(ctx context.Context, p access.Principal, who string) (Account, error) {
	account, err := s.find(ctx, s.db, who)
	if err == nil && account.ID == p.Account {
		return account, nil
	}
	if refusal := p.Require(overseers...); refusal != nil {
		return Account{}, refusal
	}
	return account, err
}

// Filter narrows a list of accounts.
type Filter struct {
	page.Request
	Text   string      `query:"text" doc:"Part of the username or name"`
	Role   access.Role `query:"role"`
	Agency string      `query:"agency" doc:"An agency's id, or an active one's name"`
}

// List returns accounts by username.
func (s *Service) List(ctx context.Context, p access.Principal, f Filter) (page.Of[Account], error) {
	if err := p.Require(overseers...); err != nil {
		return page.Of[Account]{}, err
	}
	if f.Role != "" && !slices.Contains(access.Roles, f.Role) {
		return page.Of[Account]{}, fault.ErrChoice.New(f.Role, roleList()).At("role")
	}
	if id, err := s.agencies.Active(ctx, f.Agency); err == nil {
		f.Agency = id
	}
	// replace finds plain text, where LIKE would read % and _ as wildcards.
	return store.Page(ctx, s.db, f.Request, s.scan, selectAccounts+`
		WHERE ($1 = '' OR replace(username || ' ' || lower(name), $1, '') <> username || ' ' || lower(name))
		AND $2 IN ('', role) AND $3 IN ('', agency) ORDER BY username`, foldUsername(f.Text), f.Role, f.Agency)
}

// Members returns the enabled accounts that have a role in an agency, or on the node if the agency
// is "". It serves other use cases, and checks no caller.
func (s *Service) Members(ctx context.Context, agency string, role access.Role) ([]Account, error) {
	return store.All(ctx, s.db, s.scan, selectAccounts+"WHERE agency = $1 AND role = $2 AND NOT disabled ORDER BY username", agency, role)
}

// Names returns the display name of each id that is an account of this node. It serves other use
// cases, and checks no caller.
func (s *Service) Names(ctx context.Context, ids ...string) (map[string]string, error) {
	names, asked := map[string]string{}, map[string]bool{}
	for _, id := range ids {
		if asked[id] {
			continue
		}
		asked[id] = true
		name, err := store.Value[string](s.db.QueryRowContext(ctx, "SELECT name FROM accounts WHERE id = $1", id))
		if err == nil {
			names[id] = name
		} else if !errors.Is(err, sql.ErrNoRows) {
			return nil, err
		}
	}
	return names, nil
}

// write runs a transaction that may end someone's access, so what was known of credentials goes.
func (s *Service) write(ctx context.Context, work func(tx *sql.Tx) error) error {
	defer s.known.forget()
	return store.Tx(ctx, s.db, work)
}

func instant(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }
