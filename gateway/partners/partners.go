// Package partners joins a node to platforms that are not on the chain, such as the national one.
//
// An agency of the node stands for each partner. The partner's entries are that agency's entries,
// and its applications that agency's grants, so data moves through the usual workers and leaves the
// usual records. This package keeps the two sides in step.
package partners

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const sealPurpose = "partner settings"

var (
	partnerNoun = fault.Text{EN: "partner", ZH: "对接平台"}

	// ErrCityOnly also keeps two nodes from each bringing in the same catalog.
	ErrCityOnly = fault.Define(fault.Forbidden, "partner.city_only",
		"only the city's node connects to outside platforms (DB31/T 1240, 5.1.5)", "只有市级节点可以对接链外平台（DB31/T 1240 第 5.1.5 条）")
	// ErrAgencyInUse keeps a partner from speaking for a real agency.
	ErrAgencyInUse = fault.Define(fault.Conflict, "partner.agency_in_use",
		"this agency has entries of its own; create one just for the partner", "该部门已有自己的目录，请为对接平台单独新建一个部门")
)

// Readers see the partners and what has passed.
var Readers = []access.Role{access.Reviewer, access.Auditor}

// Service holds the use cases of partners.
type Service struct {
	// Address gives the node's public address, for links in what it sends.
	Address func() string

	platform *platform.Platform
	agencies *agencies.Service
	catalog  *catalog.Service
	sharing  *sharing.Service
	dial     inbox.Dial
}

// New registers the schedule. Call it before the queue starts.
func New(p *platform.Platform, a *agencies.Service, c *catalog.Service, grants *sharing.Service, dial inbox.Dial) *Service {
	s := &Service{platform: p, agencies: a, catalog: c, sharing: grants, dial: dial}
	jobs.Handle(p.Jobs, s.syncDue)
	p.Jobs.Every(time.Minute, syncArgs{})
	return s
}

// Partner is a platform off the chain.
type Partner struct {
	ID   string `json:"id" doc:"That of its agency"`
	Name string `json:"name"`
	Settings
	SyncedAt time.Time   `json:"synced_at,omitzero"`
	Problem  *fault.Text `json:"problem,omitempty" doc:"Why the last exchange failed"`

	token       string
	taken, sent string // cursors
}

// actor is the principal under which the node records a step that was taken at the partner.
func (p Partner) actor(role access.Role) access.Principal {
	who := access.Principal{Account: "partner:" + p.ID + ":" + string(role), Name: p.Name, Role: role}
	if role.InAgency() {
		who.Agency = p.ID
	}
	return who
}

const partnerColumns = "agency, settings, taken, sent, synced_at, problem"

func (s *Service) scan(row store.Row) (p Partner, err error) {
	var sealed []byte
	var problem string
	var synced int64
	if err := row.Scan(&p.ID, &sealed, &p.taken, &p.sent, &synced, &problem); err != nil {
		return p, err
	}
	settings, err := s.platform.Keys.Unseal(sealPurpose, sealed)
	err = cmp.Or(err, json.Unmarshal(settings, &p.Settings), json.Unmarshal([]byte(problem), &p.Problem))
	if p.Name, p.token, p.Token = s.agencies.Name(p.ID), p.Token, ""; synced != 0 {
		p.SyncedAt = time.UnixMilli(synced).UTC()
	}
	return p, err
}

func (s *Service) load(ctx context.Context, id string) (Partner, error) {
	p, err := s.scan(s.platform.DB.QueryRowContext(ctx, "SELECT "+partnerColumns+" FROM partners WHERE agency = $1", id))
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.ErrNotFound.New(partnerNoun, id)
	}
	return p, err
}

// admit returns a partner to the partner itself, which signs in as a cataloger of its agency, or to
// a reviewer who carries files for it.
func (s *Service) admit(ctx context.Context, who access.Principal, id string) (Partner, error) {
	if err := who.Require(access.Cataloger, access.Reviewer); err != nil {
		return Partner{}, err
	} else if who.Is(access.Cataloger) && who.Agency != id {
		return Partner{}, rules.ErrOtherAgency.New()
	}
	p, err := s.load(ctx, id)
	if err == nil {
		_, err = s.agencies.Active(ctx, id)
	}
	return p, err
}

// Get returns a partner, without its token.
func (s *Service) Get(ctx context.Context, who access.Principal, id string) (Partner, error) {
	if err := who.Require(Readers...); err != nil {
		return Partner{}, err
	}
	return s.load(ctx, id)
}

// List pages the partners.
func (s *Service) List(ctx context.Context, who access.Principal, r page.Request) (page.Of[Partner], error) {
	if err := who.Require(Readers...); err != nil {
		return page.Of[Partner]{}, err
	}
	return store.Page(ctx, s.platform.DB, r, s.scan, "SELECT "+partnerColumns+" FROM partners ORDER BY agency")
}

// Save makes an agency, given by id or name, stand for a partner, or replaces its settings. The next
// exchange starts from the beginning, since the same documents may now mean something else.
func (s *Service) Save(ctx context.Context, who access.Principal, agency string, in Settings) (Partner, error) {
	node, err := s.platform.Node()
	if err := cmp.Or(who.Require(access.Reviewer), err, in.check()); err != nil {
		return Partner{}, err
	} else if node.Kind != rules.NodeCity {
		return Partner{}, ErrCityOnly.New()
	}
	id, err := s.agencies.Active(ctx, agency)
	if err != nil {
		return Partner{}, fault.From(err).At("agency")
	}
	before, err := s.load(ctx, id)
	if fault.ErrNotFound.Is(err) {
		var owned []string
		if owned, err = s.platform.Index.Owned(id); len(owned) > 0 {
			err = ErrAgencyInUse.New().At("agency")
		}
	}
	if err != nil {
		return Partner{}, err
	}
	if in.URL == before.URL { // a token never follows to another address
		in.Token = cmp.Or(in.Token, before.token)
	}
	settings, _ := json.Marshal(in) // sealed just below; strings always encode
	err = store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO partners (agency, settings, due_at) VALUES ($1, $2, $3)
			ON CONFLICT (agency) DO UPDATE SET settings = $2, taken = '', sent = '', due_at = $3, problem = 'null'`,
			id, s.platform.Keys.Seal(sealPurpose, settings), in.next())
		if err == nil {
			_, err = tx.ExecContext(ctx, "UPDATE partner_entries SET pending = TRUE WHERE partner = $1", id)
		}
		return err
	})
	if err != nil {
		return Partner{}, err
	}
	return s.load(ctx, id)
}

// why is an error as it is stored.
func why(err error) string {
	if err == nil {
		return "null"
	}
	problem := fault.From(err)
	encoded, _ := json.Marshal(fault.Text{EN: problem.In("en"), ZH: problem.In("zh")}) // strings always encode
	return string(encoded)
}
