// Package accounts keeps the people who may use a node, and how they prove who they are.
//
// No account is ever given a password: its holder chooses one through a one-time link. Names stay
// here, off chain; the ledger knows an account only by its opaque id.
package accounts

import (
	"context"
	"database/sql"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/keys"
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
	// The rest are set as the node opens. Recover needs none of them.
	Config
	Keys *keys.Ring
	// Norms returns what is published that binds this node.
	Norms func() (rules.Norms, error)
	// Dial reaches the provider of single sign-on.
	Dial func(ctx context.Context, address string) (net.Conn, error)

	db        *sql.DB
	agencies  Agencies
	known     knownCredentials
	hasher    *hasher
	discovery discovery
	now       func() time.Time
	tell      func(context.Context)
}

// New returns the accounts kept in db.
func New(db *sql.DB, agencies Agencies) *Service {
	return &Service{
		db: db, agencies: agencies, hasher: newHasher(), now: time.Now,
		Norms: func() (rules.Norms, error) { return rules.Norms{}, nil }, tell: func(context.Context) {},
	}
}

// Share has a node's gateways tell each other when someone's access may have ended.
func (s *Service) Share(gateways *cluster.Cluster) {
	const topic = "accounts"
	gateways.Listen(topic, s.known.forget)
	s.tell = func(ctx context.Context) { gateways.Tell(ctx, topic) }
}

// State says whether an account can be used.
type State string

// The states of an account.
const (
	Invited  State = "invited" // it has no password until its link is used
	Pending  State = "pending" // it can do nothing until a security administrator approves it
	Active   State = "active"
	Locked   State = "locked" // by failed sign-ins; its tokens and sessions still work
	Disabled State = "disabled"
)

// States lists them.
var States = []State{Invited, Pending, Active, Locked, Disabled}

// Account is one person in one role.
type Account struct {
	ID           string      `json:"id" doc:"The opaque id that the ledger records"`
	Username     string      `json:"username"`
	Name         string      `json:"name"`
	Role         access.Role `json:"role"`
	Agency       string      `json:"agency,omitempty" doc:"The agency's id; absent for the node's own roles"`
	State        State       `json:"state" enum:"invited,pending,active,locked,disabled"`
	CreatedAt    time.Time   `json:"created_at"`
	Check        string      `json:"check,omitempty" doc:"While it is pending: the code that its holder is shown"`
	Factor       bool        `json:"factor" doc:"It has an authenticator"`
	RecoveryLeft int         `json:"recovery_codes_left"`
	SSO          bool        `json:"sso" doc:"It is connected to single sign-on"`
	PasswordAt   time.Time   `json:"password_at,omitzero"`
	SeenAt       time.Time   `json:"seen_at,omitzero" doc:"When it was last used"`

	password, earlier string // hashes
	identity          string
}

// Principal returns the account as a caller of use cases.
func (a Account) Principal() access.Principal {
	return access.Principal{Account: a.ID, Name: a.Name, Role: a.Role, Agency: a.Agency}
}

// overseers may see every account and its history.
var overseers = []access.Role{access.SysAdmin, access.SecAdmin, access.Auditor}

// guardians may stop an account. A node always keeps one of each who can sign in.
var guardians = []access.Role{access.SysAdmin, access.SecAdmin}

func (a Account) usable() bool { return a.State == Active || a.State == Locked }

const selectAccounts = `
	SELECT id, username, name, role, agency, pending, password, earlier, identity, disabled, created_at, password_at, seen_at,
		EXISTS (SELECT 1 FROM account_factors WHERE account = accounts.id),
		(SELECT count(*) FROM recovery_codes WHERE account = accounts.id),
		(SELECT coalesce(max(expires_at), 0) FROM sign_in_attempts t WHERE t.username = accounts.username AND attempts >= allowed)
	FROM accounts `

func (s *Service) scan(row store.Row) (Account, error) {
	var (
		a                                  Account
		disabled                           bool
		created, chosen, seen, lockedUntil int64
	)
	err := row.Scan(&a.ID, &a.Username, &a.Name, &a.Role, &a.Agency, &a.Check, &a.password, &a.earlier, &a.identity,
		&disabled, &created, &chosen, &seen, &a.Factor, &a.RecoveryLeft, &lockedUntil)
	a.CreatedAt, a.PasswordAt, a.SeenAt, a.SSO = store.Instant(created), store.Instant(chosen), store.Instant(seen), a.identity != ""
	a.State = stateOf(disabled, a.password == "", a.Check != "", lockedUntil > s.now().UnixMilli())
	return a, err
}

func stateOf(disabled, invited, pending, locked bool) State {
	switch {
	case disabled:
		return Disabled
	case invited:
		return Invited
	case pending:
		return Pending
	case locked:
		return Locked
	}
	return Active
}

// inState is stateOf as a condition on a row of accounts, in a form that indexes can serve.
func inState(c *store.Conditions, state State, now time.Time) string {
	const chosen = "NOT disabled AND password <> '' AND "
	switch state {
	case Disabled:
		return "disabled"
	case Invited:
		return "NOT disabled AND password = ''"
	case Pending:
		return chosen + "pending <> ''"
	}
	locked := "username IN (SELECT t.username FROM sign_in_attempts t WHERE attempts >= allowed AND expires_at > " + c.Arg(now.UnixMilli()) + ")"
	if state != Locked {
		locked = "NOT " + locked
	}
	return chosen + "pending = '' AND " + locked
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
	Text    string      `query:"text" doc:"Part of the username or name"`
	Role    access.Role `query:"role"`
	Agency  string      `query:"agency" doc:"An agency's id, or an active one's name"`
	State   State       `query:"state" enum:"invited,pending,active,locked,disabled"`
	Pending bool        `query:"pending" doc:"Only those that wait for approval"`
}

// List returns accounts by username.
func (s *Service) List(ctx context.Context, p access.Principal, f Filter) (page.Of[Account], error) {
	if err := p.Require(overseers...); err != nil {
		return page.Of[Account]{}, err
	}
	if f.Role != "" && !slices.Contains(access.Roles, f.Role) {
		return page.Of[Account]{}, fault.ErrChoice.New(f.Role, joined(access.Roles, ", ")).At("role")
	}
	if id, err := s.agencies.Active(ctx, f.Agency); err == nil {
		f.Agency = id
	}
	c := store.Where(s.db)
	if text := foldUsername(f.Text); text != "" {
		c.And("(" + c.Contains("username", text) + " OR " + c.Contains("lower(name)", text) + ")")
	}
	if f.Role != "" {
		c.And("role = " + c.Arg(f.Role))
	}
	if f.Agency != "" {
		c.And("agency = " + c.Arg(f.Agency))
	}
	if f.State != "" {
		if !slices.Contains(States, f.State) {
			return page.Of[Account]{}, fault.ErrChoice.New(f.State, joined(States, ", ")).At("state")
		}
		c.And(inState(c, f.State, s.now()))
	}
	if f.Pending {
		c.And("pending <> '' AND NOT disabled")
	}
	return store.PageCountedBy(ctx, s.db, f.Request, s.scan, "SELECT count(*) FROM accounts"+c.SQL, selectAccounts+c.SQL+" ORDER BY username", c.Args...)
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
	defer s.tell(ctx)
	defer s.known.forget()
	return store.Tx(ctx, s.db, work)
}
