package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Sandbox is where a grant's data is used, and whether it can be now.
type Sandbox struct {
	Grant string `json:"grant"`
	sharing.Parties
	Environment string    `json:"environment" enum:"production,development"`
	State       string    `json:"state" enum:"none,loading,open,locked,dropping"`
	ExpiresAt   time.Time `json:"expires_at"`
	CreatedAt   time.Time `json:"created_at,omitzero"`
	Host        string    `json:"host,omitempty"`
	Port        int       `json:"port,omitempty"`
	Database    string    `json:"database,omitempty"`
	User        string    `json:"user,omitempty"`
	Table       string    `json:"table,omitempty" doc:"Holds the granted rows"`
	Delivery    string    `json:"delivery,omitempty" doc:"The last that reached the table"`
	Rows        uint64    `json:"rows"`
	HolderName  string    `json:"holder_name,omitempty" doc:"Who was given the password"`
	// Problem is why it is locked, or why its last load failed.
	Problem *fault.Error `json:"-"`
}

// find returns a grant in sandbox mode to whoever may see it.
func (s *Service) find(p access.Principal, id string) (*ledgerpb.Grant, sharing.Parties, error) {
	grant, parties, err := s.sharing.Find(p, id)
	if err == nil && grant.Mode != rules.DeliverSandbox {
		err = rules.ErrNoSandbox.New(id)
	}
	return grant, parties, err
}

// admit checks one of the consumer's people against the grant as the ledger has it now.
func (s *Service) admit(ctx context.Context, p access.Principal, grant string, calls uint64) (*sharing.Permit, error) {
	if _, _, err := s.sharing.Find(p, grant); err != nil {
		return nil, err
	}
	return s.sharing.Permit(ctx, sharing.Use{Grant: grant, Mode: rules.DeliverSandbox, Who: p, Address: access.Address(ctx), Calls: calls})
}

// Get returns a grant's sandbox, in the state None if it has none.
func (s *Service) Get(ctx context.Context, p access.Principal, id string) (Sandbox, error) {
	grant, parties, err := s.find(p, id)
	if err != nil {
		return Sandbox{}, err
	}
	b, err := s.box(ctx, id)
	shown := Sandbox{Grant: id, Parties: parties, Environment: cmp.Or(b.environment, grant.Terms.GetEnvironment()), State: b.stage, ExpiresAt: instant(grant.ExpiresAt)}
	if err != nil || b.stage == None {
		return shown, err
	}
	server, err := s.server(ctx, b.environment)
	feed, feedErr := s.sharing.Feeding(ctx, id)
	names, namesErr := s.accounts.Names(ctx, b.holder.Account)
	last, lastErr := s.platform.Index.Get(ledgerpb.DeliveryKey(feed.Delivered))
	if err := cmp.Or(err, feedErr, namesErr, lastErr); err != nil {
		return Sandbox{}, err
	}
	shown.CreatedAt, shown.HolderName, shown.Problem = instant(b.created), names[b.holder.Account], feed.Problem
	shown.Host, shown.Port, shown.Database, shown.User, shown.Table = server.Host, server.Port, b.name, b.name, grantedTable
	shown.Delivery, shown.Rows = feed.Delivered, last.GetDelivery().GetHeld()
	switch _, refusal := s.standing(ctx, b); {
	case refusal == nil:
	case b.stage == Dropping, ErrDropping.Is(refusal):
		shown.State = Dropping
	case ErrLoading.Is(refusal):
		shown.State = Loading
	default:
		shown.State, shown.Problem = Locked, fault.From(refusal)
	}
	return shown, nil
}

// standing returns a sandbox's permit, or why nobody may be inside.
func (s *Service) standing(ctx context.Context, b box) (*sharing.Permit, error) {
	permit, err := s.sharing.InForce(ctx, b.grant)
	if err != nil {
		return nil, err
	}
	return permit, s.checkReady(b, permit)
}

// List pages the sandboxes that the caller may see, newest first.
func (s *Service) List(ctx context.Context, p access.Principal, r page.Request) (page.Of[Sandbox], error) {
	if err := p.Require(Readers...); err != nil {
		return page.Of[Sandbox]{}, err
	}
	grants, err := store.All(ctx, s.platform.DB, store.Value[string], "SELECT grant_id FROM sandboxes ORDER BY created_at DESC, grant_id")
	if err != nil {
		return page.Of[Sandbox]{}, err
	}
	seen := page.Gather[string](r)
	for _, grant := range grants {
		if _, _, err := s.sharing.Find(p, grant); err == nil {
			seen.Add(grant)
		} else if !fault.ErrNotFound.Is(err) {
			return page.Of[Sandbox]{}, err
		}
	}
	return page.Map(seen.Of, func(grant string) (Sandbox, error) { return s.Get(ctx, p, grant) })
}

// Readers may see sandboxes: an agency's people only those of its grants.
var Readers = []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor}

// Open has a grant's sandbox made and loaded. For one that exists, it tries a failed load again.
func (s *Service) Open(ctx context.Context, p access.Principal, grant string) (Sandbox, error) {
	permit, err := s.admit(ctx, p, grant, 0)
	if err != nil {
		return Sandbox{}, err
	}
	environment := permit.Grant.Terms.GetEnvironment()
	if _, err := s.server(ctx, environment); err != nil {
		return Sandbox{}, err
	} else if err := permit.CheckAttached(); err != nil {
		return Sandbox{}, err
	}
	// The suffix keeps apart two chains that share a server.
	name := fmt.Sprintf("%s%s_%.3x", rolePrefix, strings.ReplaceAll(grant, "-", "_"), s.platform.Keys.Derive("sandbox name "+grant))
	_, err = s.platform.DB.ExecContext(ctx, `INSERT INTO sandboxes (grant_id, environment, name, stage, created_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (grant_id) DO NOTHING`, grant, environment, name, Loading, time.Now().UnixMilli())
	b, readErr := s.box(ctx, grant)
	if err := cmp.Or(err, readErr); err != nil {
		return Sandbox{}, err
	} else if err := s.checkReady(b, permit); ErrDropping.Is(err) {
		return Sandbox{}, err
	}
	if err := s.sharing.Feed(ctx, permit); err != nil {
		return Sandbox{}, err
	}
	return s.Get(ctx, p, grant)
}

// Drop has a sandbox deleted with all that is in it. Its consumer or a reviewer may; the grant stays.
func (s *Service) Drop(ctx context.Context, p access.Principal, id string) (Sandbox, error) {
	grant, _, err := s.find(p, id)
	if err := cmp.Or(p.Require(access.Cataloger, access.Approver, access.Reviewer), err); err != nil {
		return Sandbox{}, err
	} else if p.Role.InAgency() && p.Agency != grant.Consumer {
		return Sandbox{}, rules.ErrOtherAgency.New()
	}
	if _, err := s.platform.DB.ExecContext(ctx, "UPDATE sandboxes SET stage = $2 WHERE grant_id = $1", id, Dropping); err != nil {
		return Sandbox{}, err
	}
	defer s.tidySoon()
	return s.Get(ctx, p, id)
}

func instant(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }
